//! The definitions that some roots reach, with every name resolved.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use index_vec::IndexVec;

use super::resolve::{Resolver, Target, clash};
use super::text::token::{Token, made_up};
use super::unit::{Definition, Notes, Unit};
use super::{Kind, Language, Role, Shaders, glsl, namespace};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;

index_vec::define_index_type! {
    pub struct PartId = u32;
}

/// Stands between a WGSL name and the number of its part. It is a letter, but of no script that code is written in.
pub const MARK: char = 'ˑ';

/// A definition as naga is given it.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Option<Kind>,
    pub name: Arc<str>,
    pub name_span: Span,
    /// In WGSL, each name of a part is marked with its number, so that no two modules' names meet.
    pub tokens: Vec<Token>,
    /// The index of its name among them.
    pub name_at: usize,
    pub uses: Vec<PartId>,
    pub fault: Option<Diagnostic>,
    /// An include of its module that leads nowhere, which is the likely cause of an unknown name.
    pub missing: Option<Diagnostic>,
    /// Where it stands in its module, which matters in GLSL.
    pub position: usize,
    pub notes: Notes,
    pub structure: Option<StructName>,
}

#[derive(Clone, Debug, Hash)]
pub struct StructName {
    /// With its module's namespace.
    pub full: String,
    /// What its type is called. An unmounted law's goes by its folder, as a Trait struct beside it would.
    pub of_type: String,
    /// Whether a proof can write that name.
    pub is_visible: bool,
}

#[derive(Clone, Debug)]
pub struct Parts {
    pub language: Language,
    pub all: IndexVec<PartId, Part>,
    pub enables: BTreeSet<Arc<str>>,
}

impl Parts {
    /// Also gives the part of each root, which is named by its position in `unit`.
    pub fn gather(
        shaders: &Shaders,
        resolver: &mut Resolver,
        unit: &Arc<Unit>,
        roots: &[usize],
    ) -> (Self, Vec<PartId>) {
        let mut gatherer = Gatherer {
            shaders,
            found: IndexVec::new(),
            known: HashMap::new(),
        };
        let roots = roots.iter().map(|&root| gatherer.id(unit, root)).collect();
        let mut parts = Self {
            language: unit.language,
            all: IndexVec::new(),
            enables: BTreeSet::new(),
        };
        while let Some((unit, position)) = gatherer.found.get(parts.all.next_idx()).cloned() {
            let part = gatherer.part(resolver, &unit, position, parts.all.next_idx());
            parts.enables.extend(unit.enables.iter().cloned());
            parts.all.push(part);
        }
        (parts, roots)
    }

    /// The roots and what they lead to, each once and after those that it uses.
    pub fn reach(&self, roots: &[PartId], uses: impl Fn(PartId) -> Vec<PartId>) -> Vec<PartId> {
        let mut reached = Vec::new();
        let mut seen = HashSet::new();
        let mut waiting = vec![(None, Vec::from(roots).into_iter())];
        while let Some((part, rest)) = waiting.last_mut() {
            match rest.find(|&next| seen.insert(next)) {
                Some(next) => waiting.push((Some(next), uses(next).into_iter())),
                None => {
                    reached.extend(*part);
                    waiting.pop();
                }
            }
        }
        reached
    }
}

/// A text of naga's, with the user's own names.
pub fn unmarked(text: &str) -> String {
    let mut pieces = text.split(MARK);
    let first = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    let text: String = first.chain(rest).collect();
    glsl::undisguised(&text)
}

/// The part whose marked name comes first in this text.
pub fn marked_part(text: &str) -> Option<PartId> {
    let (_, after) = text.split_once(MARK)?;
    let digits = after.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(PartId::from_raw(digits.parse().ok()?))
}

struct Gatherer<'s> {
    shaders: &'s Shaders,
    found: IndexVec<PartId, (Arc<Unit>, usize)>,
    known: HashMap<Fingerprint, PartId>,
}

impl Gatherer<'_> {
    fn id(&mut self, unit: &Arc<Unit>, position: usize) -> PartId {
        let add = || self.found.push((unit.clone(), position));
        let identity = unit.identity(position);
        *self.known.entry(identity).or_insert_with(add)
    }

    fn part(
        &mut self,
        resolver: &mut Resolver,
        unit: &Arc<Unit>,
        position: usize,
        id: PartId,
    ) -> Part {
        let definition = &unit.definitions[position];
        let name = definition.name();
        let mut part = Part {
            kind: definition.kind(),
            name: name.text.clone(),
            name_span: name.span,
            tokens: Vec::with_capacity(definition.tokens.len()),
            name_at: 0,
            uses: Vec::new(),
            fault: unit.fault.clone(),
            missing: unit.missing.first().cloned(),
            position,
            notes: definition.notes.clone(),
            structure: self.structure(definition),
        };
        part.fault = part.fault.or_else(|| definition.fault());
        part.fault = part.fault.or_else(|| clash(unit, position));
        // Each range of tokens that is written otherwise for naga.
        let mut replacements = Vec::new();
        for reference in &definition.references {
            let written = &definition.tokens[reference.tokens.clone()];
            let place = joined(written[0].span, written[written.len() - 1].span);
            let text = match resolver.resolve(unit, position, &reference.path, place) {
                Ok(Target::Definitions(home, positions)) => {
                    part.uses
                        .extend(positions.iter().map(|&at| self.id(&home, at)));
                    match (unit.language, part.uses.last()) {
                        (Language::Wgsl, Some(&used)) => {
                            marked(&home.definitions[positions[0]].name().text, used)
                        }
                        _ => continue,
                    }
                }
                Ok(Target::Text(text)) => format!("({text})"),
                Ok(Target::Unknown) => continue,
                Err(error) => {
                    part.fault.get_or_insert(error);
                    continue;
                }
            };
            replacements.push((reference.tokens.clone(), made_up(&text, place)));
        }
        part.uses.sort();
        part.uses.dedup();
        let mut tokens = definition.tokens.clone();
        if let Some((_, name_at)) = definition.declares {
            part.name_at = name_at;
            for (range, replacement) in replacements
                .iter()
                .filter(|(range, _)| range.end <= name_at)
            {
                part.name_at = part.name_at + replacement.len() - range.len();
            }
            if unit.language == Language::Wgsl {
                tokens[name_at] = name.renamed(marked(&name.text, id));
            }
        }
        let mut copied = 0;
        for (range, replacement) in replacements {
            part.tokens.extend_from_slice(&tokens[copied..range.start]);
            part.tokens.extend(replacement);
            copied = range.end;
        }
        part.tokens.extend(tokens.drain(copied..));
        part
    }

    fn structure(&self, definition: &Definition) -> Option<StructName> {
        let name = definition.name();
        let file = self.shaders.catalogue.file(name.span.file);
        if definition.kind()? != Kind::Struct {
            return None;
        }
        let module = namespace(&file.path);
        let full = format!("{module}.{}", name.text);
        let of_type = match module.rsplit_once('.') {
            _ if file.mount.is_some() => full.clone(),
            Some((folder, _)) => format!("{folder}.{}", name.text),
            None => name.text.to_string(),
        };
        Some(StructName {
            full,
            of_type,
            is_visible: file.role == Role::Module,
        })
    }
}

fn marked(name: &str, id: PartId) -> String {
    format!("{name}{MARK}{}", id.raw())
}

/// From one token to a later one, unless an include or a macro has come between them.
pub fn joined(first: Span, last: Span) -> Span {
    if first.file == last.file {
        first.to(last)
    } else {
        first
    }
}
