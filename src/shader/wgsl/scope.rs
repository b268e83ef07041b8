//! Finds the names that a definition takes from outside itself.

use std::collections::HashSet;
use std::ops::Range;

use super::{after_attribute, declared_name, declares_local};
use crate::shader::text::token::{Token, TokenKind, is_at};
use crate::shader::unit::Reference;

/// Attributes whose arguments are words of their own, not expressions.
const WORDY_ATTRIBUTES: &[&str] = &["builtin", "interpolate", "diagnostic", "early_depth_test"];
const ACCESS_MODES: &[&str] = &["read", "write", "read_write", "atomic"];

#[derive(Default)]
struct Scope<'t> {
    names: HashSet<&'t str>,
    /// The head of a `for`, which ends with the body that follows it.
    is_loop_head: bool,
}

/// `head` holds the definition's keyword and name.
pub fn references(tokens: &[Token], head: Range<usize>) -> Vec<Reference> {
    let mut references = Vec::new();
    let mut scopes: Vec<Scope> = Vec::new();
    // A name comes into scope after its declaration: a parameter with the body, a local with its semicolon.
    let mut declared: Vec<&str> = Vec::new();
    let is_function = is_at(tokens, head.start, "fn");
    let mut is_in_case = false;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let follows = |text| at > 0 && tokens[at - 1].is(text);
        let mut next = at + 1;
        match &*token.text {
            _ if head.contains(&at) => {}
            "@" if tokens
                .get(next)
                .is_some_and(|name| name.is_any(WORDY_ATTRIBUTES)) =>
            {
                next = after_attribute(tokens, at);
            }
            "{" => {
                is_in_case = false;
                scopes.push(Scope {
                    names: declared.drain(..).collect(),
                    is_loop_head: false,
                });
            }
            "}" => {
                scopes.pop();
                scopes.pop_if(|scope| scope.is_loop_head);
            }
            ";" => {
                if let Some(scope) = scopes.last_mut() {
                    scope.names.extend(declared.drain(..));
                }
            }
            _ if follows("@") || follows(".") => {}
            "for" => scopes.push(Scope {
                is_loop_head: true,
                ..Scope::default()
            }),
            "case" | "default" => is_in_case = true,
            _ if declares_local(token) => {
                if let Some(name) = declared_name(tokens, at) {
                    declared.push(&tokens[name].text);
                    next = name + 1;
                }
            }
            _ if !matches!(token.kind, TokenKind::Word | TokenKind::Quoted) => {}
            name if is_at(tokens, next, ":") && !is_in_case => {
                declared.extend(is_function.then_some(name));
            }
            _ if follows("<") && at >= 2 && tokens[at - 2].is("ptr") => {}
            _ if scopes.is_empty()
                && follows(",")
                && token.is_any(ACCESS_MODES)
                && is_at(tokens, next, ">") => {}
            name => {
                while is_at(tokens, next, "::") && tokens.get(next + 1).is_some_and(Token::is_word)
                {
                    next += 2;
                }
                let is_local = scopes.iter().any(|scope| scope.names.contains(name));
                if next > at + 1 || !is_local {
                    let names = tokens[at..next].iter().step_by(2);
                    references.push(Reference {
                        tokens: at..next,
                        path: names.map(|name| name.text.clone()).collect(),
                    });
                }
            }
        }
        at = next;
    }
    references
}
