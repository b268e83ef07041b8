//! Cuts a module into its definitions, so that a mistake in one leaves the others whole.

use std::sync::Arc;

use super::{after_attribute, after_attributes, declared_name, scope};
use crate::diagnostic::Diagnostic;
use crate::shader::Kind;
use crate::shader::text::imports::{self, Dialect, Import};
use crate::shader::text::token::{Token, is_at, spelled};
use crate::shader::unit::{Definition, Notes};

/// Words that may stand before a declaration, and change nothing here.
const MODIFIERS: &[&str] = &["virtual", "public", "private"];

#[derive(Default)]
pub struct Split {
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    pub bad_imports: Vec<Diagnostic>,
    pub enables: Vec<Arc<str>>,
}

pub fn split(tokens: &[Token]) -> Split {
    let mut split = Split::default();
    let mut start = 0;
    while start < tokens.len() {
        let after = after_attributes(tokens, start);
        let is_modified = tokens.get(after).is_some_and(|word| word.is_any(MODIFIERS));
        let keyword = after + usize::from(is_modified);
        let end = end_of_definition(tokens, keyword);
        match &tokens[keyword..end] {
            [word, rest @ ..] if word.is("import") => {
                match imports::parse(rest, word.span, Dialect::Wesl) {
                    Ok(imports) => split.imports.extend(imports),
                    Err(error) => split.bad_imports.push(error),
                }
            }
            [word, rest @ ..] if word.is("enable") => {
                let names = rest.iter().filter(|token| token.is_word());
                split.enables.extend(names.map(|name| name.text.clone()));
            }
            [word, ..] if word.is_any(&[";", "requires", "diagnostic"]) => {}
            [] => split
                .definitions
                .push(definition(tokens[start..].to_vec(), 0)),
            rest => {
                let own = [&tokens[start..after], rest].concat();
                split.definitions.push(definition(own, after - start));
            }
        }
        start = end;
    }
    split
}

/// Neither `fn` nor `struct` can stand inside anything, so either ends a definition that lacks a bracket.
fn end_of_definition(tokens: &[Token], keyword: usize) -> usize {
    let starts_braced = |at: usize| is_at(tokens, at, "fn") || is_at(tokens, at, "struct");
    let is_braced = starts_braced(keyword);
    let mut braces = 0;
    let mut at = keyword;
    while let Some(token) = tokens.get(at) {
        let next = after_attributes(tokens, at);
        if at > keyword && starts_braced(next) {
            return at;
        }
        match &*token.text {
            "@" => {
                at = next;
                continue;
            }
            "{" => braces += 1,
            "}" if is_braced && braces <= 1 => return at + 1,
            "}" => braces -= 1,
            ";" if braces <= 0 => return at + 1,
            _ => {}
        }
        at += 1;
    }
    tokens.len()
}

fn definition(tokens: Vec<Token>, keyword: usize) -> Definition {
    let kind = match &*tokens[keyword].text {
        "fn" => Some(Kind::Function),
        "struct" => Some(Kind::Struct),
        "const" => Some(Kind::Constant),
        "override" => Some(Kind::Override),
        "var" => Some(Kind::Variable),
        "alias" => Some(Kind::Alias),
        _ => None,
    };
    let declares = kind.zip(declared_name(&tokens, keyword));
    let after_name = declares.map_or(keyword, |(_, name)| name + 1);
    Definition {
        declares,
        references: scope::references(&tokens, keyword..after_name),
        signature: signature(&tokens[keyword..]),
        notes: Notes::default(),
        tokens,
    }
}

/// Without attributes, body or value.
fn signature(tokens: &[Token]) -> String {
    let mut shown: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at).filter(|next| !next.is_any(&["{", "=", ";"])) {
        if token.is("@") {
            at = after_attribute(tokens, at);
            continue;
        }
        shown.pop_if(|last| last.is(",") && token.is(")"));
        shown.push(token.clone());
        at += 1;
    }
    spelled(&shown)
}
