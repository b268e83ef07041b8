//! A module under one set of defines: its text and that of its includes, cut into definitions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::text::imports::{Import, Path};
use super::text::preprocess::{Preprocessed, preprocess};
use super::text::token::{Token, TokenKind};
use super::{Declaration, Defines, Kind, Language, Passing, glsl, wgsl};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;

/// naga recurses over expressions and blocks, so these bound its stack.
const DEEPEST_BRACKETS: isize = 120;
const LONGEST_EXPRESSION: usize = 4000;

/// A name that a definition uses and does not declare.
#[derive(Debug)]
pub struct Reference {
    pub tokens: Range<usize>,
    pub path: Path,
}

/// What a GLSL definition says that naga's module no longer shows.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// A variable that the engine sets, which naga is given as a private one.
    pub is_input: bool,
    pub has_initialiser: bool,
    /// docsite wrote it.
    pub is_supplied: bool,
    pub passing: Vec<Passing>,
    /// The position of a function's prototype.
    pub announced_at: Option<usize>,
}

/// One thing at a module's top level.
#[derive(Debug)]
pub struct Definition {
    /// What it declares, and the index of its name. An assertion declares nothing, nor does stray text.
    pub declares: Option<(Kind, usize)>,
    /// Never empty.
    pub tokens: Vec<Token>,
    pub references: Vec<Reference>,
    /// As the user wrote it, up to its body or value.
    pub signature: String,
    pub notes: Notes,
}

impl Definition {
    pub fn kind(&self) -> Option<Kind> {
        self.declares.map(|(kind, _)| kind)
    }

    /// Its name, or its first token if it has none.
    pub fn name(&self) -> &Token {
        &self.tokens[self.declares.map_or(0, |(_, name)| name)]
    }

    fn identity(&self) -> Fingerprint {
        let place = self.name().span;
        let texts: Vec<&str> = self.tokens.iter().map(|token| &*token.text).collect();
        Fingerprint::of(&(place.file, place.start, texts))
    }

    pub fn span(&self) -> Span {
        let spans = self.tokens.iter().map(|token| token.span);
        spans.fold(self.name().span, |whole, span| {
            match span.file == whole.file {
                true => Span {
                    start: whole.start.min(span.start),
                    ..whole.to(span)
                },
                false => whole,
            }
        })
    }

    /// A mistake that shows without parsing it.
    pub fn fault(&self) -> Option<Diagnostic> {
        self.fault_in_tokens().or_else(|| self.unfinished())
    }

    /// naga would read on into the next definition, and blame that one.
    fn unfinished(&self) -> Option<Diagnostic> {
        let mut open: Vec<&Token> = Vec::new();
        for token in &self.tokens {
            match (token.nesting(), open.last()) {
                (1, _) => open.push(token),
                (-1, Some(last)) if token.is(closer(last)) => _ = open.pop(),
                (-1, Some(_)) => break,
                (-1, None) => {
                    let message = format!("this `{}` closes nothing", token.text);
                    return Some(Diagnostic::error(token.span, message));
                }
                _ => {}
            }
        }
        let last = &self.tokens[self.tokens.len() - 1];
        let (token, message) = match open.pop() {
            Some(bracket) => (bracket, format!("this `{}` is never closed", bracket.text)),
            None if last.is_any(&[";", "}"]) => return None,
            None => (last, "expected `;` or a body after this".into()),
        };
        Some(Diagnostic::error(token.span, message))
    }

    fn fault_in_tokens(&self) -> Option<Diagnostic> {
        let mut depth = 0;
        let mut run = 0;
        self.tokens.iter().find_map(|token| {
            depth += token.nesting();
            run = if token.is_any(&[",", ";"]) {
                0
            } else {
                run + 1
            };
            let message = if token.kind == TokenKind::Fault {
                token.text.to_string()
            } else if depth > DEEPEST_BRACKETS {
                format!("brackets nest more than {DEEPEST_BRACKETS} deep here, which is the limit")
            } else if run > LONGEST_EXPRESSION {
                format!(
                    "this expression has more than {LONGEST_EXPRESSION} tokens, which is the limit"
                )
            } else {
                return None;
            };
            Some(Diagnostic::error(token.span, message))
        })
    }
}

fn closer(bracket: &Token) -> &'static str {
    match &*bracket.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

#[derive(Debug)]
pub struct Unit {
    pub file: FileId,
    pub language: Language,
    pub definitions: Vec<Definition>,
    /// Those that stand in the file itself.
    pub declarations: Arc<[Declaration]>,
    by_name: HashMap<Arc<str>, Vec<usize>>,
    identities: Vec<Fingerprint>,
    pub imports: Vec<Import>,
    /// The extensions that its `enable` lines name.
    pub enables: Vec<Arc<str>>,
    /// See [`Preprocessed`].
    pub files: BTreeSet<FileId>,
    pub defined: Defines,
    pub missing: Vec<Diagnostic>,
    pub fault: Option<Diagnostic>,
}

impl Unit {
    pub fn read(catalogue: &Catalogue, file: FileId, defines: &Defines) -> Self {
        let language = catalogue.file(file).language();
        let Preprocessed {
            tokens,
            mut imports,
            files,
            defined,
            mut missing,
            fault,
        } = preprocess(catalogue, file, defines);
        let defined: Defines = defined.into_iter().collect();
        let mut enables = Vec::new();
        let definitions = match language {
            Language::Glsl => glsl::split(&tokens, file),
            Language::Wgsl => {
                let chosen = wgsl::choose(tokens, &defines.with(&defined));
                let split = wgsl::split(&chosen);
                imports.extend(split.imports);
                missing.extend(split.bad_imports);
                enables = split.enables;
                split.definitions
            }
        };
        let mut by_name: HashMap<Arc<str>, Vec<usize>> = HashMap::new();
        let mut declarations = Vec::new();
        for (position, definition) in definitions.iter().enumerate() {
            let Some(kind) = definition.kind() else {
                continue;
            };
            let name = definition.name();
            by_name.entry(name.text.clone()).or_default().push(position);
            if name.span.file == file && !definition.notes.is_supplied {
                declarations.push(Declaration {
                    name: name.text.clone(),
                    kind,
                    name_span: name.span,
                    span: definition.span(),
                    position,
                });
            }
        }
        Self {
            file,
            language,
            identities: definitions.iter().map(Definition::identity).collect(),
            definitions,
            declarations: declarations.into(),
            by_name,
            imports,
            enables,
            files,
            defined,
            missing,
            fault,
        }
    }

    /// The positions of the definitions of this name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The same for one definition, whichever module includes it.
    pub fn identity(&self, position: usize) -> Fingerprint {
        self.identities[position]
    }

    pub fn names(&self) -> BTreeSet<&str> {
        self.by_name.keys().map(|name| &**name).collect()
    }

    /// Each path that its definitions use, once.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, Span)> {
        let mut seen = HashSet::new();
        let all = self.definitions.iter().flat_map(|definition| {
            let references = definition.references.iter();
            references.map(|used| (&used.path, definition.tokens[used.tokens.start].span))
        });
        all.filter(move |(path, _)| seen.insert(*path))
    }
}
