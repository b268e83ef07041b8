//! WGSL and WESL, read just far enough to link them: naga does the parsing.

mod conditional;
mod scope;
mod split;

pub use conditional::choose;
pub use split::split;

use super::text::token::{Token, after_group, is_at};

/// The index after the attribute whose `@` stands at `at`.
fn after_attribute(tokens: &[Token], at: usize) -> usize {
    if is_at(tokens, at + 2, "(") {
        after_group(tokens, at + 2)
    } else {
        tokens.len().min(at + 2)
    }
}

/// The index of the first token from `at` on that belongs to no attribute.
pub fn after_attributes(tokens: &[Token], mut at: usize) -> usize {
    while is_at(tokens, at, "@") {
        at = after_attribute(tokens, at);
    }
    at
}

/// The index of the name that the keyword at `at` declares, past the `<…>` of a `var`.
fn declared_name(tokens: &[Token], at: usize) -> Option<usize> {
    let mut name = at + 1;
    if is_at(tokens, name, "<") {
        name += 1 + tokens[name..]
            .iter()
            .take(8)
            .position(|token| token.is(">"))?;
    }
    tokens.get(name)?.is_word().then_some(name)
}

fn declares_local(token: &Token) -> bool {
    token.is_any(&["let", "var", "const"])
}
