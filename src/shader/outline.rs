//! What the reference says of a module.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::example::Example;
use super::parts::{PartId, Parts};
use super::reflect::Reflection;
use super::resolve::Resolver;
use super::sift::sift;
use super::{Declaration, Defines, Kind, Shaders, Stage, comment, obstacle};
use crate::diagnostic::{Diagnostic, FileId, Span};

/// Roots are compiled together, which is faster, but each mistake among them costs another pass over all of them.
const ROOTS_AT_ONCE: usize = 48;

#[derive(Clone, Debug)]
pub struct Outline {
    /// Its functions, each overload too, structs and constants, as they stand in the file.
    pub items: Vec<Item>,
    /// Errors, each once.
    pub problems: Vec<Diagnostic>,
    /// It holds while these files, the defines and [`Shaders::names`] stay the same.
    pub consulted: BTreeSet<FileId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub declaration: Declaration,
    /// On one line, without attributes, body or value.
    pub signature: String,
    /// The comment above it, without its markers.
    pub comment: String,
    pub stage: Option<Stage>,
    /// Where the functions that it calls are named.
    pub callees: Vec<Span>,
    /// For a function, a call of it or the reason why none can be made.
    pub call: Option<Result<Example, String>>,
}

/// What compiling shows of one root.
struct Finding {
    uses: Vec<PartId>,
    /// Its own mistake, or the first in what it reaches.
    fault: Option<Diagnostic>,
    call: Option<Result<Example, String>>,
}

pub fn outline(shaders: &Shaders, file: FileId, defines: &Defines) -> Outline {
    let unit = shaders.unit(file, defines);
    let mut resolver = Resolver::new(shaders, &unit, defines);
    let is_own = |&position: &usize| {
        let definition = &unit.definitions[position];
        definition.name().span.file == file && !definition.notes.is_supplied
    };
    let positions: Vec<usize> = (0..unit.definitions.len()).filter(is_own).collect();
    let (parts, roots) = Parts::gather(shaders, &mut resolver, &unit, &positions);
    let findings = roots
        .chunks(ROOTS_AT_ONCE)
        .flat_map(|some| examine(&parts, some));
    let mut findings: HashMap<usize, Finding> = positions.iter().copied().zip(findings).collect();

    let mut problems: Vec<Diagnostic> = findings
        .values()
        .filter_map(|found| found.fault.clone())
        .collect();
    let imports = unit
        .imports
        .iter()
        .filter_map(|import| resolver.check(import).err());
    for error in unit
        .missing
        .iter()
        .chain(&unit.fault)
        .cloned()
        .chain(imports)
    {
        if !problems.iter().any(|known| known.span == error.span) {
            problems.push(error);
        }
    }
    problems.sort();
    problems.dedup_by(|a, b| a.span == b.span && a.message == b.message);

    let text = &shaders.catalogue.file(file).source.text;
    let is_listed =
        |known: &&Declaration| matches!(known.kind, Kind::Function | Kind::Struct | Kind::Constant);
    let item = |declaration: &Declaration| {
        let definition = &unit.definitions[declaration.position];
        let finding = findings.remove(&declaration.position);
        let finding = finding.expect("each of the file's definitions is a root");
        let used = finding.uses.iter().map(|&id| &parts.all[id]);
        let callees =
            used.filter(|part| part.kind == Some(Kind::Function) && !part.notes.is_supplied);
        let call = match &finding.fault {
            Some(fault) => Some(Err(reason(shaders, fault))),
            None => finding.call,
        };
        Item {
            declaration: declaration.clone(),
            signature: definition.signature.clone(),
            comment: comment::above(text, declaration.span.start as usize),
            stage: Stage::of(&definition.tokens),
            callees: callees.map(|part| part.name_span).collect(),
            call: call.filter(|_| declaration.kind == Kind::Function),
        }
    };
    Outline {
        items: unit
            .declarations
            .iter()
            .filter(is_listed)
            .map(item)
            .collect(),
        problems,
        consulted: resolver.consulted(),
    }
}

fn examine(parts: &Parts, roots: &[PartId]) -> Vec<Finding> {
    let sifted = sift(parts, roots);
    let finding = |&root: &PartId| {
        let reached = match sifted.reach(root) {
            Ok(reached) => reached,
            Err(fault) => {
                return Finding {
                    uses: parts.all[root].uses.clone(),
                    fault: Some(fault),
                    call: None,
                };
            }
        };
        let reflection = Reflection {
            parts,
            module: &sifted.compiled.module,
            made: &sifted.compiled.made,
            root,
            reached: &reached,
        };
        let call =
            |_| obstacle::find(&reflection).map_or_else(|| Ok(Example::of(&reflection)), Err);
        Finding {
            uses: sifted.uses(root),
            fault: None,
            call: reflection.function().map(call),
        }
    };
    roots.iter().map(finding).collect()
}

fn reason(shaders: &Shaders, fault: &Diagnostic) -> String {
    let place = fault.span.map(|span| {
        let file = shaders.catalogue.file(span.file);
        let line = file.source.text[..span.start as usize]
            .matches('\n')
            .count()
            + 1;
        format!(" ({}, line {line})", file.path)
    });
    format!(
        "it does not compile: {}{}",
        fault.message,
        place.unwrap_or_default()
    )
}
