//! Highlights Trait, proof cells and shaders. Unlike the compiler's lexer, it takes any text.

use std::ops::Range;

use super::{Class, push_token};
use crate::html::{Text, push_text, put};
use crate::project::Language;
use crate::syntax::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Trait,
    Proof,
    Wgsl,
    Glsl,
}

impl Dialect {
    pub fn of(language: Language) -> Self {
        match language {
            Language::Trait => Self::Trait,
            Language::Wgsl | Language::Wesl => Self::Wgsl,
            Language::Glsl => Self::Glsl,
        }
    }
}

/// A stretch of code, and the address that it leads to.
pub type Link = (Range<usize>, String);

/// Appends `code` as HTML. `links` are in order.
pub fn highlight(html: &mut String, code: &str, dialect: Dialect, links: &[Link]) {
    let mut links = links.iter().peekable();
    let mut at = 0;
    let mut written = 0;
    while at < code.len() {
        // Half of a listing is spaces and signs that start no token.
        if matches!(code.as_bytes()[at], b' ' | b'\n' | b'('..=b'.' | b':'..=b'?' | b'[' | b']' | b'{' | b'}')
        {
            at += 1;
            continue;
        }
        while links.next_if(|(range, _)| range.start < at).is_some() {}
        let link = links.next_if(|(range, _)| range.start == at && !range.is_empty());
        if let Some((name, address)) =
            link.and_then(|(range, address)| Some((code.get(range.clone())?, address)))
        {
            push_text(html, &code[written..at]);
            put!(html, "<a href=\"{}\">{}</a>", Text(address), Text(name));
            at += name.len();
            written = at;
            continue;
        }
        let (length, class) = token(&code[..at], &code[at..], dialect);
        if class.is_some() {
            push_text(html, &code[written..at]);
            push_token(html, class, &code[at..at + length]);
            written = at + length;
        }
        at += length;
    }
    push_text(html, &code[written..]);
}

/// The length and class of what `rest` starts with.
fn token(before: &str, rest: &str, dialect: Dialect) -> (usize, Option<Class>) {
    let is_wgsl = dialect == Dialect::Wgsl;
    let is_shader = is_wgsl || dialect == Dialect::Glsl;
    match rest.as_bytes() {
        [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), Some(Class::Comment)),
        [b'/', b'*', ..] => (block_comment(rest, is_wgsl), Some(Class::Comment)),
        [b'"', ..] => (string(rest), Some(Class::String)),
        [b'@' | b'#', ..] if is_shader => (1 + word(&rest[1..]), Some(Class::Keyword)),
        _ if !is_shader && before.ends_with("float<") && unit(rest) > 0 => {
            (unit(rest), Some(Class::Number))
        }
        [b'0'..=b'9', ..] => (number(rest, !is_shader), Some(Class::Number)),
        _ => match word(rest) {
            0 => (rest.ceil_char_boundary(1), None),
            length => {
                let (name, after) = rest.split_at(length);
                let is_field = before.ends_with('.') && !before.ends_with("..");
                let class = if is_field {
                    None
                } else {
                    reserved(name, dialect)
                };
                (
                    length,
                    class.or(after.starts_with('(').then_some(Class::Function)),
                )
            }
        },
    }
}

fn reserved(name: &str, dialect: Dialect) -> Option<Class> {
    match dialect {
        Dialect::Wgsl => return reserved_in_wgsl(name),
        Dialect::Glsl => return reserved_in_glsl(name),
        Dialect::Trait | Dialect::Proof => {}
    }
    let is_among = |words: &[&str]| words.contains(&name);
    let is_of_proofs = dialect == Dialect::Proof && (name == "expect" || is_among(words::CLAUSES));
    if is_among(words::KEYWORDS) || is_among(words::UNRESERVED_KEYWORDS) || is_of_proofs {
        Some(Class::Keyword)
    } else if is_among(words::TYPES) || is_among(words::UNRESERVED_TYPES) {
        Some(Class::Type)
    } else {
        (is_among(words::BOOLEANS) || is_among(&["pi", "g0"])).then_some(Class::Number)
    }
}

fn reserved_in_wgsl(name: &str) -> Option<Class> {
    match name {
        "alias" | "break" | "case" | "const" | "const_assert" | "continue" | "continuing"
        | "default" | "discard" | "else" | "enable" | "fn" | "for" | "if" | "import" | "let"
        | "loop" | "override" | "return" | "struct" | "switch" | "var" | "while" => {
            Some(Class::Keyword)
        }
        "true" | "false" => Some(Class::Number),
        "array" | "atomic" | "bool" | "f16" | "f32" | "i32" | "ptr" | "sampler" | "u32" => {
            Some(Class::Type)
        }
        _ => {
            let is_shaped = matches!(
                name.as_bytes(),
                [b'v', b'e', b'c', b'2'..=b'4', ..] | [b'm', b'a', b't', b'2'..=b'4', b'x', ..]
            );
            (is_shaped || name.starts_with("texture_")).then_some(Class::Type)
        }
    }
}

fn reserved_in_glsl(name: &str) -> Option<Class> {
    match name {
        "break" | "case" | "const" | "continue" | "default" | "discard" | "do" | "else" | "for"
        | "if" | "in" | "inout" | "layout" | "out" | "precision" | "return" | "struct"
        | "switch" | "uniform" | "while" => Some(Class::Keyword),
        "true" | "false" => Some(Class::Number),
        "bool" | "float" | "int" | "uint" | "void" => Some(Class::Type),
        _ => {
            let unprefixed = name.strip_prefix(['b', 'i', 'u']).unwrap_or(name);
            let is_shaped = matches!(
                unprefixed.as_bytes(),
                [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', ..]
            );
            (is_shaped || unprefixed.starts_with("sampler")).then_some(Class::Type)
        }
    }
}

fn word(rest: &str) -> usize {
    let ascii = rest
        .bytes()
        .position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .unwrap_or(rest.len());
    if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    rest.find(|letter| !unicode_ident::is_xid_continue(letter))
        .unwrap_or(rest.len())
}

fn block_comment(rest: &str, nests: bool) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < rest.len() {
        let change = match rest.as_bytes()[at..] {
            [b'*', b'/', ..] => -1,
            [b'/', b'*', ..] if nests => 1,
            _ => 0,
        };
        depth += change;
        at += if change == 0 { 1 } else { 2 };
    }
    at
}

fn string(rest: &str) -> usize {
    let mut escaped = false;
    let ends = |letter: char| {
        let ends = letter == '\n' || (letter == '"' && !escaped);
        escaped = letter == '\\' && !escaped;
        ends
    };
    rest[1..].find(ends).map_or(rest.len(), |at| at + 2)
}

/// A number with its suffix or, if it `has_unit`, the unit after it.
fn number(rest: &str, has_unit: bool) -> usize {
    let mut length = word(rest);
    while let [last, b'.' | b'+' | b'-', b'0'..=b'9', ..] = rest.as_bytes()[length - 1..] {
        if rest.as_bytes()[length] != b'.' && !last.eq_ignore_ascii_case(&b'e') {
            break;
        }
        length += 1 + word(&rest[length + 1..]);
    }
    let after = rest[length..].trim_start_matches([' ', '\t']);
    let is_unit = after.starts_with(char::is_alphabetic)
        && reserved(&after[..word(after)], Dialect::Proof).is_none();
    if has_unit && is_unit {
        rest.len() - after.len() + unit(after)
    } else {
        length
    }
}

/// A unit is written without spaces.
fn unit(rest: &str) -> usize {
    let mut depth = 0;
    let ends = |&(at, letter): &(usize, char)| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        let opens_comment = matches!(rest.as_bytes()[at..], [b'/', b'/' | b'*', ..]);
        let is_sign = letter == '-' && rest[..at].ends_with(['^', '(']);
        depth < 0
            || opens_comment
            || !(letter.is_alphanumeric() || is_sign || "*/^()".contains(letter))
    };
    rest.char_indices()
        .find(ends)
        .map_or(rest.len(), |(at, _)| at)
}
