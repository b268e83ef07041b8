//! Text to tokens.

use super::words;
use crate::diagnostic::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Integer,
    Float,
    Text,
    Symbol,
    /// Something that the lexer has already reported.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

const PAIRS: &[&str] = &[
    "..", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "<<",
];
// `>>` is two tokens, since it may close two types.
const SINGLES: &str = "+-*/%^!<>=?:;,.()[]{}&|~";

/// Splits `code`, which stands at `place` in its file. The last token is [`Kind::End`].
pub fn tokens<'a>(code: &'a str, place: Span, errors: &mut Vec<Diagnostic>) -> Vec<Token<'a>> {
    let span = |from: usize, to: usize| {
        Span::new(
            place.file,
            place.start as usize + from..place.start as usize + to,
        )
    };
    let mut tokens = Vec::with_capacity(code.len() / 4);
    let mut at = 0;
    let mut starts_line = true;
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let (length, scanned) = scan(rest, first);
        let text = &rest[..length];
        let kind = match scanned {
            Ok(kind) => kind,
            Err((message, hint)) => {
                let shown = text.find('\n').unwrap_or(length);
                errors.push(Diagnostic::error(span(at, at + shown), message).maybe_hint(hint));
                Some(Kind::Invalid)
            }
        };
        if let Some(kind) = kind {
            tokens.push(Token {
                kind,
                text,
                span: span(at, at + length),
                starts_line,
            });
            starts_line = false;
        } else {
            starts_line |= text.contains('\n');
        }
        at += length;
    }
    let end = code.trim_end().len();
    tokens.push(Token {
        kind: Kind::End,
        text: "",
        span: span(end, end),
        starts_line: true,
    });
    tokens
}

/// A token's kind, `None` for space and comments, or a message and a hint.
type Scanned = Result<Option<Kind>, (String, Option<String>)>;

fn scan(rest: &str, first: char) -> (usize, Scanned) {
    let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
    if first.is_whitespace() {
        (run(char::is_whitespace), Ok(None))
    } else if rest.starts_with("//") {
        (run(|c| c != '\n'), Ok(None))
    } else if let Some(comment) = rest.strip_prefix("/*") {
        match comment.find("*/") {
            Some(end) => (end + 4, Ok(None)),
            None => (
                rest.len(),
                Err((
                    "this comment is never closed".into(),
                    Some("end it with `*/`".into()),
                )),
            ),
        }
    } else if first == '_' || unicode_ident::is_xid_start(first) {
        let length = run(unicode_ident::is_xid_continue);
        (
            length,
            Ok(Some(if words::is_reserved(&rest[..length]) {
                Kind::Keyword
            } else {
                Kind::Name
            })),
        )
    } else if first.is_ascii_digit() {
        number(rest)
    } else if first == '"' {
        string(rest)
    } else if PAIRS.iter().any(|pair| rest.starts_with(pair)) {
        (2, Ok(Some(Kind::Symbol)))
    } else if SINGLES.contains(first) {
        (1, Ok(Some(Kind::Symbol)))
    } else {
        let message = format!(
            "`{}` (U+{:04X}) has no meaning in Trait",
            first.escape_debug(),
            u32::from(first)
        );
        (first.len_utf8(), Err((message, advice(first, rest))))
    }
}

fn number(rest: &str) -> (usize, Scanned) {
    let bytes = rest.as_bytes();
    let with_suffix = |end: usize| {
        let after = rest[end..].strip_prefix('u');
        let has_suffix =
            after.is_some_and(|after| !after.starts_with(unicode_ident::is_xid_continue));
        (end + usize::from(has_suffix), Ok(Some(Kind::Integer)))
    };
    if let [b'0', b'x' | b'X', digits @ ..] = bytes
        && digits.first().is_some_and(u8::is_ascii_hexdigit)
    {
        return with_suffix(
            2 + digits
                .iter()
                .take_while(|byte| byte.is_ascii_hexdigit())
                .count(),
        );
    }
    let digits_end = |from: usize| {
        from + bytes
            .iter()
            .skip(from)
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let whole = digits_end(0);
    let mut end = whole;
    if bytes.get(end) == Some(&b'.') && digits_end(end + 1) > end + 1 {
        end = digits_end(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let from = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if digits_end(from) > from {
            end = digits_end(from);
        }
    }
    if end == whole {
        with_suffix(end)
    } else {
        (end, Ok(Some(Kind::Float)))
    }
}

fn string(rest: &str) -> (usize, Scanned) {
    let line = rest.split('\n').next().unwrap_or(rest);
    let mut escaped = false;
    for (at, character) in line.char_indices().skip(1) {
        if character == '"' && !escaped {
            return (at + 1, Ok(Some(Kind::Text)));
        }
        escaped = character == '\\' && !escaped;
    }
    (
        line.len(),
        Err((
            "this string is never closed".into(),
            Some("end it with `\"` on the same line".into()),
        )),
    )
}

fn advice(character: char, rest: &str) -> Option<String> {
    let is_temperature = ["°C", "°F", "° C", "° F", "℃", "℉"]
        .iter()
        .any(|unit| rest.starts_with(unit));
    if is_temperature {
        return Some(crate::units::NO_OFFSET_UNITS.into());
    }
    plain_spelling(character).map(|plain| format!("write `{plain}`"))
}

/// What a character pasted from a typeset page, or from another language, should have been.
fn plain_spelling(character: char) -> Option<&'static str> {
    Some(match character {
        '−' | '–' | '—' | '‐' | '‑' => "-",
        '×' | '⋅' | '∗' | '·' => "*",
        '÷' | '∕' => "/",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '“' | '”' | '„' | '\'' | '‘' | '’' => "\"",
        '²' => "2` after a unit, or `^ 2",
        '³' => "3` after a unit, or `^ 3",
        '°' => "deg",

        '#' => "//",
        _ => return None,
    })
}
