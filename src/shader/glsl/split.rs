//! Cuts GLSL into definitions of one name each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::rewrite::{self, Samplers};
use super::supplied::SUPPLIED;
use crate::diagnostic::{FileId, Span};
use crate::shader::text::token::{
    Gap, Token, after_group, comma_separated, is_at, made_up, spelled,
};
use crate::shader::unit::{Definition, Notes, Reference};
use crate::shader::{Kind, Passing};

const INPUTS: &[&str] = &["uniform", "varying", "attribute", "in"];
const OTHER_QUALIFIERS: &[&str] = &[
    "const",
    "out",
    "buffer",
    "shared",
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "invariant",
    "readonly",
    "writeonly",
    "restrict",
    "coherent",
];
const PRECISIONS: &[&str] = &["highp", "mediump", "lowp", "precise"];

pub fn split(tokens: &[Token], file: FileId) -> Vec<Definition> {
    let own = definitions(tokens);
    let taken: HashSet<&str> = own.iter().map(|known| &*known.name().text).collect();
    let words: HashSet<&str> = tokens.iter().map(|token| &*token.text).collect();
    let mut all = Vec::new();
    for (name, text) in SUPPLIED {
        let is_wanted = words.contains(name) || *name == rewrite::LINEAR_SAMPLER;
        if is_wanted && !taken.contains(name) {
            all.extend(definitions(&made_up(&text(name), Span::new(file, 0..0))));
        }
    }
    for supplied in &mut all {
        supplied.notes.is_supplied = true;
    }
    let supplied = all.len();
    all.extend(own);
    let variables = all
        .iter()
        .filter(|known| known.kind() == Some(Kind::Variable));
    let samplers: Samplers = variables
        .flat_map(|known| rewrite::samplers(&known.tokens))
        .collect();
    let functions = all
        .iter()
        .filter(|known| known.kind() == Some(Kind::Function));
    let functions: HashSet<Arc<str>> = functions.map(|known| known.name().text.clone()).collect();
    for (position, definition) in all.iter_mut().enumerate() {
        if let Some(announced) = &mut definition.notes.announced_at {
            *announced += supplied;
        }
        rewrite::for_naga(definition, position, &samplers, &functions);
        definition.references = references(definition);
    }
    all
}

fn definitions(tokens: &[Token]) -> Vec<Definition> {
    let kept = tokens.iter().filter(|token| !token.is_any(PRECISIONS));
    let tokens = rewrite::with_array_lengths(&kept.cloned().collect::<Vec<_>>());
    let mut splitter = Splitter::default();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (first, after) = rest.split_at(length_of_definition(rest));
        splitter.add(first);
        rest = after;
    }
    splitter.definitions
}

fn length_of_definition(tokens: &[Token]) -> usize {
    let mut braces = 0;
    let mut is_function = false;
    for (at, token) in tokens.iter().enumerate() {
        match &*token.text {
            _ if braces > 0 && starts_function(&tokens[at..]) => return at,
            "{" => {
                is_function |= braces == 0 && at > 0 && tokens[at - 1].is(")");
                braces += 1;
            }
            "}" if (is_function && braces == 1) || braces == 0 => return at + 1,
            "}" => braces -= 1,
            ";" if braces == 0 => return at + 1,
            _ => {}
        }
    }
    tokens.len()
}

/// No function stands inside another, so one that starts a line ends a definition that lacks a brace.
fn starts_function(tokens: &[Token]) -> bool {
    let [result, name, open, ..] = tokens else {
        return false;
    };
    let is_name = |token: &Token| token.is_word() && !token.is_any(&["else", "do", "return"]);
    result.gap == Gap::Line
        && is_name(result)
        && is_name(name)
        && open.is("(")
        && is_at(tokens, after_group(tokens, 2), "{")
}

#[derive(Default)]
struct Splitter {
    definitions: Vec<Definition>,
    /// Where each function was announced, by its name and the types of its parameters.
    prototypes: HashMap<Vec<Arc<str>>, usize>,
}

impl Splitter {
    fn push(&mut self, tokens: Vec<Token>, declares: Option<(Kind, usize)>, notes: Notes) {
        let head = tokens.split(|token| token.is_any(&["{", "=", ";"])).next();
        self.definitions.push(Definition {
            declares,
            signature: spelled(head.unwrap_or(&tokens)),
            tokens,
            references: Vec::new(),
            notes,
        });
    }

    fn add(&mut self, tokens: &[Token]) {
        let (qualifiers, rest) = tokens.split_at(length_of_qualifiers(tokens));
        let stop = rest
            .iter()
            .position(|token| token.is_any(&["(", "{", "=", ";"]));
        match (rest, stop) {
            ([first, ..], _) if first.is_any(&[";", "precision"]) => {}
            ([keyword, name, open, ..], _) if keyword.is("struct") && open.is("{") => {
                let end = after_group(rest, 2);
                self.structure(&rest[..end]);
                self.variables(
                    qualifiers,
                    &[std::slice::from_ref(name), &rest[end..]].concat(),
                );
            }
            (_, Some(open @ 2..)) if rest[open].is("(") => self.function(rest, open),
            (_, Some(1)) if rest[1].is("{") && !qualifiers.is_empty() => {
                self.block(qualifiers, rest);
            }
            ([_, second, ..], _) if second.is_word() || second.is("[") => {
                self.variables(qualifiers, rest);
            }
            ([_, end], _) if end.is(";") && !qualifiers.is_empty() => {}
            _ => self.push(tokens.to_vec(), None, Notes::default()),
        }
    }

    fn structure(&mut self, tokens: &[Token]) {
        let end = made_up(";", tokens[tokens.len() - 1].span);
        self.push(
            [tokens, &end].concat(),
            Some((Kind::Struct, 1)),
            Notes::default(),
        );
    }

    fn function(&mut self, tokens: &[Token], open: usize) {
        let end = after_group(tokens, open);
        let list = tokens.get(open + 1..end - 1).unwrap_or(&[]);
        let parameters = comma_separated(list).filter(|words| match words {
            [only] => !only.is("void"),
            _ => !words.is_empty(),
        });
        let mut overload = vec![tokens[open - 1].text.clone()];
        let mut passing = Vec::new();
        for parameter in parameters {
            let has = |word| parameter.iter().any(|token| token.is(word));
            passing.push(match () {
                _ if has("out") => Passing::Out,
                _ if has("inout") => Passing::InOut,
                _ => Passing::Value,
            });
            let mut words = parameter.iter();
            let ty = words.find(|word| !word.is_any(&["const", "in", "out", "inout"]));
            overload.extend(ty.map(|ty| ty.text.clone()));
        }
        if is_at(tokens, end, ";") {
            self.prototypes
                .entry(overload)
                .or_insert(self.definitions.len());
            return;
        }
        let notes = Notes {
            passing,
            announced_at: self.prototypes.get(&overload).copied(),
            ..Notes::default()
        };
        self.push(tokens.to_vec(), Some((Kind::Function, open - 1)), notes);
    }

    /// `uniform Name { … } instance;` is a struct and a variable, or a variable for each field if it has no instance.
    fn block(&mut self, qualifiers: &[Token], tokens: &[Token]) {
        let end = after_group(tokens, 1);
        let fields = tokens.get(2..end - 1).unwrap_or(&[]);
        let has_instance = tokens.get(end).is_some_and(Token::is_word);
        if has_instance && !qualifiers.iter().any(|word| word.is("buffer")) {
            self.structure(&[&made_up("struct", tokens[0].span), &tokens[..end]].concat());
            self.variables(qualifiers, &[&tokens[..1], &tokens[end..]].concat());
        } else if has_instance {
            let name = qualifiers.len() + end;
            let whole = [qualifiers, tokens].concat();
            self.push(whole, Some((Kind::Variable, name)), Notes::default());
        } else {
            for field in fields.split_inclusive(|token| token.is(";")) {
                self.variables(qualifiers, &field[length_of_qualifiers(field)..]);
            }
        }
    }

    /// `tokens` hold a type, and the names that are declared with it.
    fn variables(&mut self, qualifiers: &[Token], tokens: &[Token]) {
        let mut after_type = tokens.len().min(1);
        while is_at(tokens, after_type, "[") {
            after_type = after_group(tokens, after_type);
        }
        let (ty, names) = tokens.split_at(after_type);
        let Some((last, before)) = names.split_last() else {
            return;
        };
        let end = made_up(";", last.span);
        let names = if last.is(";") { before } else { names };
        let is_constant = qualifiers.iter().any(|word| word.is("const"));
        let kind = if is_constant {
            Kind::Constant
        } else {
            Kind::Variable
        };
        for declarator in comma_separated(names).filter(|declarator| !declarator.is_empty()) {
            let has_initialiser = declarator.iter().any(|token| token.is("="));
            let notes = Notes {
                is_input: !has_initialiser && qualifiers.iter().any(|word| word.is_any(INPUTS)),
                has_initialiser,
                ..Notes::default()
            };
            let name = qualifiers.len() + ty.len();
            self.push(
                [qualifiers, ty, declarator, &end].concat(),
                Some((kind, name)),
                notes,
            );
        }
    }
}

pub fn length_of_qualifiers(tokens: &[Token]) -> usize {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if token.is("layout") && is_at(tokens, at + 1, "(") {
            at = after_group(tokens, at + 1);
        } else if token.is_any(INPUTS) || token.is_any(OTHER_QUALIFIERS) {
            at += 1;
        } else {
            break;
        }
    }
    at
}

/// Every word that may be another definition's name. naga tells later which overloads and variables are meant.
fn references(definition: &Definition) -> Vec<Reference> {
    let tokens = &definition.tokens;
    let own = definition.declares.map(|(_, name)| name);
    let mut seen = HashSet::new();
    let is_use = |&at: &usize| {
        let is_field = at > 0 && tokens[at - 1].is(".");
        tokens[at].is_word() && Some(at) != own && !is_field && seen.insert(&tokens[at].text)
    };
    let reference = |at: usize| Reference {
        tokens: at..at + 1,
        path: vec![tokens[at].text.clone()],
    };
    (0..tokens.len()).filter(is_use).map(reference).collect()
}
