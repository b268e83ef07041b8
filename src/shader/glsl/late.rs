//! Globals whose initialisers naga cannot evaluate. It would leave those to `main`, which no call runs, so the function
//! that is called sets them first.

use super::split::length_of_qualifiers;
use crate::shader::text::token::{Token, after_group, made_up};

fn setter(name: &str) -> String {
    format!("docsite_start_{name}")
}

/// A variable with no initialiser, and a function that gives it its value.
pub fn with_setter(tokens: &[Token], name_at: usize) -> Vec<Token> {
    let name = &tokens[name_at];
    let text = |text: &str| made_up(text, name.span);
    let start = length_of_qualifiers(tokens).min(name_at);
    let equals = (name_at..tokens.len()).find(|&at| tokens[at].is("="));
    let pieces = [
        &tokens[start..equals.unwrap_or(tokens.len())],
        &text(&format!("; void {}() {{", setter(&name.text))),
        &tokens[start..name_at],
        &text("docsite_value"),
        &tokens[name_at + 1..],
        &text(&format!("{} = docsite_value; }}", name.text)),
    ];
    pieces.concat()
}

/// A function that starts by setting each of these variables.
pub fn with_start(tokens: &[Token], name_at: usize, variables: &[&str]) -> Vec<Token> {
    let body = tokens.len().min(after_group(tokens, name_at + 1) + 1);
    let calls: String = variables.iter().map(|name| setter(name) + "();").collect();
    [
        &tokens[..body],
        &made_up(&calls, tokens[name_at].span),
        &tokens[body..],
    ]
    .concat()
}
