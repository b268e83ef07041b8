//! naga's GLSL front end evaluates both sides of `&&` and `||`, but only one arm of `?:`.

use std::collections::HashSet;
use std::sync::Arc;

use crate::shader::text::token::{Token, made_up};

const ASSIGNMENTS: &[&str] = &[
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=",
];
const LOOSER_THAN_OR: &[&str] = &["?", ":", ",", ";", "{", "}", "return", "else", "do"];

/// Rewrites each `a && b` and `a || b` whose right side may change something.
pub fn short_circuit(tokens: &mut Vec<Token>, functions: &HashSet<Arc<str>>) {
    let has_effect = |token: &Token| {
        token.is_any(&["++", "--"]) || token.is_any(ASSIGNMENTS) || functions.contains(&token.text)
    };
    let mut at = 0;
    while at < tokens.len() {
        let operator = tokens[at].clone();
        at += 1;
        if !operator.is_any(&["&&", "||"]) {
            continue;
        }
        // What stands to the left of the same operator is part of the left operand.
        let ends_left = |token: &Token| {
            let is_looser = operator.is("&&") && token.is_any(&["||", "^^"]);
            is_looser || token.is_any(LOOSER_THAN_OR) || token.is_any(ASSIGNMENTS)
        };
        let ends_right = |token: &Token| ends_left(token) || token.is(&operator.text);
        let end = at + operand_length(tokens[at..].iter(), 1, ends_right);
        if !tokens[at..end].iter().any(has_effect) {
            continue;
        }
        let before = &tokens[..at - 1];
        let start = before.len() - operand_length(before.iter().rev(), -1, ends_left);
        let start = start + length_of_control(&before[start..]);
        let (middle, close) = match operator.is("&&") {
            true => ("?", ": false)"),
            false => ("? true :", ")"),
        };
        tokens.splice(end..end, made_up(close, operator.span));
        tokens.splice(at - 1..at, made_up(middle, operator.span));
        tokens.splice(start..start, made_up("(", operator.span));
    }
}

/// `direction` is 1 for tokens that run forwards, and -1 for those that run backwards.
fn operand_length<'t>(
    tokens: impl Iterator<Item = &'t Token>,
    direction: isize,
    ends: impl Fn(&Token) -> bool,
) -> usize {
    let mut depth = 0;
    let belongs = |token: &&Token| {
        let is_end = depth == 0 && ends(token);
        depth += direction * token.nesting();
        !is_end && depth >= 0
    };
    tokens.take_while(belongs).count()
}

/// The length of the `if (…)` and the like before a statement that has no braces.
fn length_of_control(tokens: &[Token]) -> usize {
    let mut at = 0;
    while at + 1 < tokens.len() && tokens[at].is_any(&["if", "for", "while"]) {
        at = crate::shader::text::token::after_group(tokens, at + 1);
    }
    at
}
