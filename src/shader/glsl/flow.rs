//! Rewrites the control flow that naga's GLSL front end gets wrong, or that WGSL lacks.

use std::collections::HashSet;
use std::sync::Arc;

use crate::shader::text::token::{Token, after_group, is_at, made_up};

const ASSIGNMENTS: &[&str] = &[
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=",
];
const LOOSER_THAN_OR: &[&str] = &["?", ":", ",", ";", "{", "}", "return", "else", "do"];

/// Rewrites each `a && b` and `a || b` whose right side may change something: naga evaluates both sides of
/// those, but only one arm of `?:`.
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
        at = after_group(tokens, at + 1);
    }
    at
}

/// After a `continue` in a `do` loop, naga would skip the condition. So each becomes a `for` loop.
pub fn test_after_continue(tokens: &mut Vec<Token>) {
    for at in (0..tokens.len()).rev() {
        if !tokens[at].is("do") || !is_at(tokens, at + 1, "{") {
            continue;
        }
        let keyword = after_group(tokens, at + 1);
        if !is_at(tokens, keyword, "while") || !is_at(tokens, keyword + 1, "(") {
            continue;
        }
        let end = after_group(tokens, keyword + 1);
        let text = |text: &str| made_up(text, tokens[at].span);
        let pieces = [
            &text("for (bool docsite_first = true; docsite_first ? true :"),
            &tokens[keyword + 1..end],
            &text("; docsite_first = false)"),
            &tokens[at + 1..keyword],
        ];
        let rewritten = pieces.concat();
        tokens.splice(at..end + usize::from(is_at(tokens, end, ";")), rewritten);
    }
}

/// WGSL's cases never fall through. So a `switch` only finds where to start, and the cases run in turn from there.
pub fn unfold_switches(tokens: &mut Vec<Token>) {
    for at in (0..tokens.len()).rev() {
        if !tokens[at].is("switch") || !is_at(tokens, at + 1, "(") {
            continue;
        }
        let open = after_group(tokens, at + 1);
        if is_at(tokens, open, "{") {
            let end = after_group(tokens, open);
            if let Some(unfolded) = unfolded(&tokens[at..open], &tokens[open + 1..end]) {
                tokens.splice(at..end, unfolded);
            }
        }
    }
}

/// GLSL lets a function end without a `return`, as one does after a loop or a `switch` that always returns.
pub fn end_with_return(tokens: &mut Vec<Token>, name: usize) {
    let place = tokens[name].span;
    let has_return = tokens.iter().any(|token| token.is("return"));
    if has_return && !tokens[0].is("void") && is_at(tokens, tokens.len() - 1, "}") {
        let end = tokens.len() - 1;
        let last = [&tokens[..name], &made_up(RETURN_OF_NOTHING, place)].concat();
        tokens.splice(end..end, last);
    }
}

/// Follows a function's result type.
pub const RETURN_OF_NOTHING: &str = "docsite_none; return docsite_none;";

/// `head` is `switch (…)`, and `body` ends with its closing brace.
fn unfolded(head: &[Token], body: &[Token]) -> Option<Vec<Token>> {
    let text = |text: &str| made_up(text, head[0].span);
    let body = body.split_last().filter(|(close, _)| close.is("}"))?.1;
    let mut depth = 0;
    let is_label = |&at: &usize| {
        depth += body[at].nesting();
        depth == 0 && body[at].is_any(&["case", "default"])
    };
    let labels: Vec<usize> = (0..body.len()).filter(is_label).collect();
    let ends = labels.iter().skip(1).copied().chain([body.len()]);
    let mut finding = Vec::new();
    let mut running = Vec::new();
    for (number, (&start, end)) in labels.iter().zip(ends).enumerate() {
        let colon = (start..end).find(|&at| body[at].is(":"))?;
        finding.extend_from_slice(&body[start..=colon]);
        finding.extend(text(&format!("docsite_case = {number}; break;")));
        running.extend(text(&format!("if (docsite_case <= {number}) {{")));
        running.extend_from_slice(&body[colon + 1..end]);
        running.extend(text("}"));
    }
    let pieces = [
        text(&format!("{{ int docsite_case = {};", labels.len())),
        head.to_vec(),
        text("{"),
        finding,
        text("} switch (0) { default:"),
        running,
        text("break; } }"),
    ];
    (labels.first() == Some(&0)).then(|| pieces.concat())
}

/// naga evaluates the target of `a[i++] += x` twice, so that is refused.
pub fn refuse_repeated_effects(tokens: &mut [Token]) {
    let changes = |token: &Token| token.is_any(&["++", "--"]) || token.is_any(ASSIGNMENTS);
    for open in 0..tokens.len() {
        if !tokens[open].is("[") {
            continue;
        }
        let close = after_group(tokens, open);
        let mut after = close;
        while is_at(tokens, after, ".") || is_at(tokens, after, "[") {
            after = if tokens[after].is(".") {
                after + 2
            } else {
                after_group(tokens, after)
            };
        }
        let is_updated = tokens
            .get(after)
            .is_some_and(|next| changes(next) && !next.is("="));
        if is_updated && tokens[open..close].iter().any(changes) {
            let message = "naga would evaluate this index twice, so it may not change anything";
            tokens[open + 1] = Token::fault(message, tokens[open + 1].span);
        }
    }
}
