//! The tokens of WGSL and GLSL. Each keeps its place in the user's file through every later step.

use std::sync::Arc;

use crate::diagnostic::{FileId, Span};
use crate::shader::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Symbol,
    /// A path, with its quotes.
    Quoted,
    /// Stands for a mistake, so that it stops only the declaration that holds it. Its text is the message.
    Fault,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    Line,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: Arc<str>,
    pub span: Span,
    pub kind: TokenKind,
    pub gap: Gap,
}

impl Token {
    pub fn fault(message: impl Into<Arc<str>>, span: Span) -> Self {
        Self {
            text: message.into(),
            span,
            kind: TokenKind::Fault,
            gap: Gap::Space,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one.
    pub fn nesting(&self) -> isize {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// Another word in the same place.
    pub fn renamed(&self, text: impl Into<Arc<str>>) -> Self {
        Self {
            text: text.into(),
            ..self.clone()
        }
    }
}

/// Whether there is a token at this index, with this text.
pub fn is_at(tokens: &[Token], index: usize, text: &str) -> bool {
    tokens.get(index).is_some_and(|token| token.is(text))
}

/// The index after the bracket that closes the one at `open`, or the end.
pub fn after_group(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += token.nesting();
        depth <= 0
    };
    let length = tokens[open..].iter().position(closes);
    length.map_or(tokens.len(), |length| open + length + 1)
}

/// The runs between commas that stand in no bracket.
pub fn comma_separated(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    })
}

/// The tokens on one line, spaced as they were written.
pub fn spelled(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        let is_tight = text.is_empty() || text.ends_with('(') || token.is_any(&[")", ","]);
        if token.gap != Gap::None && !is_tight {
            text.push(' ');
        }
        text.push_str(match token.kind {
            TokenKind::Fault => "?",
            _ => &token.text,
        });
    }
    text
}

/// Tokens that the user did not write, which all answer for `place`.
pub fn made_up(text: &str, place: Span) -> Vec<Token> {
    let mut tokens = lex(text, place.file, Language::Wgsl);
    for token in &mut tokens {
        token.span = place;
    }
    if let Some(first) = tokens.first_mut() {
        first.gap = Gap::Space;
    }
    tokens
}

const LONG_SYMBOLS: &[&str] = &[
    "<<=", ">>=", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

pub fn lex(text: &str, file: FileId, language: Language) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut gap = Gap::Line;
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first == '\n' {
            gap = Gap::Line;
            at += 1;
            continue;
        }
        if let Some(length) = blank_length(rest, first, language) {
            if gap == Gap::None {
                gap = Gap::Space;
            }
            at += length;
            continue;
        }
        if rest.starts_with("/*") {
            let opening = Span::new(file, at..at + 2);
            tokens.push(Token::fault("this comment never ends", opening));
            break;
        }
        let (kind, length) = measure(rest, first);
        tokens.push(Token {
            text: rest[..length].into(),
            span: Span::new(file, at..at + length),
            kind,
            gap,
        });
        gap = Gap::None;
        at += length;
    }
    tokens
}

/// The length of the space, joined line or whole comment that `rest` starts with.
fn blank_length(rest: &str, first: char, language: Language) -> Option<usize> {
    match first {
        '/' if rest.starts_with("//") => {
            Some(rest.find(language.line_breaks()).unwrap_or(rest.len()))
        }
        '/' if rest.starts_with("/*") => block_comment_length(rest, language),
        '\\' => {
            let next_line = rest[1..]
                .trim_start_matches([' ', '\t'])
                .strip_prefix('\n')?;
            Some(rest.len() - next_line.len())
        }
        '\u{200e}' | '\u{200f}' => Some(first.len_utf8()),
        _ => first.is_whitespace().then_some(first.len_utf8()),
    }
}

fn block_comment_length(rest: &str, language: Language) -> Option<usize> {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        match rest.as_bytes().get(at..at + 2)? {
            b"*/" => depth -= 1,
            b"/*" if language == Language::Wgsl => depth += 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
    Some(at)
}

fn measure(rest: &str, first: char) -> (TokenKind, usize) {
    if first == '_' || unicode_ident::is_xid_start(first) {
        let end = rest.find(|c| !unicode_ident::is_xid_continue(c));
        return (TokenKind::Word, end.unwrap_or(rest.len()));
    }
    let digits = rest.strip_prefix('.').unwrap_or(rest);
    if digits.starts_with(|c: char| c.is_ascii_digit()) {
        return (TokenKind::Number, number_length(rest.as_bytes()));
    }
    if first == '"'
        && let Some(inside) = rest[1..].find(['"', '\n'])
        && rest[1 + inside..].starts_with('"')
    {
        return (TokenKind::Quoted, inside + 2);
    }
    let long = LONG_SYMBOLS.iter().find(|long| rest.starts_with(**long));
    let length = long.map_or(first.len_utf8(), |long| long.len());
    (TokenKind::Symbol, length)
}

fn number_length(rest: &[u8]) -> usize {
    let is_hexadecimal = rest.starts_with(b"0x") || rest.starts_with(b"0X");
    let exponent = if is_hexadecimal { b'p' } else { b'e' };
    let continues = |&at: &usize| match rest[at] {
        b'+' | b'-' => rest[at - 1].to_ascii_lowercase() == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    1 + (1..rest.len()).take_while(continues).count()
}
