//! What must be known of a proof cell before it is compiled: the labels of its plots, and the files that it reads.

use super::ast::ExprKind;
use super::lexer::{Kind, Token, tokens};
use super::parser::parse_quote;
use crate::diagnostic::Span;

/// Each `id = "…"` among the arguments of a `plot`, with its place. Other pages refer to them whether or not this
/// one is compiled or run, so they are read from its tokens.
pub fn plot_ids(code: &str, place: Span) -> Vec<(String, Span)> {
    if !code.contains("plot") || !code.contains("id") {
        return Vec::new();
    }
    let tokens = tokens(code, place, &mut Vec::new());
    let mut ids = Vec::new();
    for statement in
        tokens.split(|token| token.kind == Kind::Symbol && [";", "{", "}"].contains(&token.text))
    {
        if statement.first().is_none_or(|first| first.text != "plot") {
            continue;
        }
        for [name, equals, value] in statement.array_windows() {
            if (name.text, equals.text, value.kind) == ("id", "=", Kind::Text) {
                ids.push(text(value));
            }
        }
    }
    ids
}

/// The path in each `csv("…")`, with its place.
pub fn data_paths(code: &str, place: Span) -> Vec<(String, Span)> {
    if !code.contains("csv") {
        return Vec::new();
    }
    let tokens = tokens(code, place, &mut Vec::new());
    let calls = tokens
        .array_windows()
        .filter(|[name, open, path]| (name.text, open.text, path.kind) == ("csv", "(", Kind::Text));
    calls.map(|[.., path]| text(path)).collect()
}

fn text(literal: &Token<'_>) -> (String, Span) {
    match parse_quote(literal.text, literal.span, &mut Vec::new()).map(|parsed| parsed.kind) {
        Some(ExprKind::Text(text)) => (text, literal.span),
        _ => unreachable!("a string is an expression"),
    }
}
