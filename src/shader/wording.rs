//! Puts those of naga's messages that speak of its own data into the author's terms.

use super::parts::unmarked;

/// naga's names of GLSL's tokens.
const TOKENS: &[(&str, &str)] = &[
    ("LeftParen", "`(`"),
    ("RightParen", "`)`"),
    ("LeftBrace", "`{`"),
    ("RightBrace", "`}`"),
    ("LeftBracket", "`[`"),
    ("RightBracket", "`]`"),
    ("Semicolon", "`;`"),
    ("Comma", "`,`"),
    ("Ampersand", "`&`"),
];

pub fn plain(message: &str) -> String {
    let message = unmarked(message);
    let quoted = |start: &str, end: char| message.split_once(start)?.1.split(end).next();
    if message.starts_with("The `return` expression None") {
        return "the function can end without returning a value".into();
    }
    if message.starts_with("The `return` expression") {
        return "this is not of the type that the function returns".into();
    }
    if let Some(operator) = quoted("Incompatible operands: ", '(') {
        return format!("naga cannot apply this operator ({operator}) to values of these types");
    }
    if message.starts_with("The type of [") {
        return "this value is not of the type of the variable that it is stored in".into();
    }
    if let Some(name) = quoted("Unknown type: ", ' ') {
        return format!("nothing declares the type `{name}` above this line");
    }
    if let Some(name) = quoted("Unknown variable: ", ' ') {
        return format!("nothing declares `{name}` above this line");
    }
    if let Some(name) = quoted("Unknown function '", '\'') {
        return format!("nothing declares a function `{name}` of these arguments above this line");
    }
    let Some((expected, _)) = message
        .split_once(", found ")
        .filter(|_| message.starts_with("Expected "))
    else {
        return message;
    };
    let expected = expected.replacen("Expected", "expected", 1);
    let expected = TOKENS
        .iter()
        .fold(expected, |text, (name, symbol)| text.replace(name, symbol));
    match quoted(", found Identifier(\"", '"') {
        Some(name) => {
            format!("{expected}; if `{name}` is a type, nothing declares it above this line")
        }
        None => expected,
    }
}
