//! A project's sources through the front end: its laws once, and then each page against them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::LawFacts;
use super::selection::Selection;
use crate::check::{Checked, CheckedPage, Checker, Library, ProofCell, ProofCode, Reported};
use crate::codegen::foreign;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::LiveProgram;
use crate::project::{Cell, CellKind, Language, Law, Page, PageKind, Project};
use crate::syntax::ast::{ItemKind, Module};
use crate::syntax::{parse_module, parse_proof_cell, parse_quote};

#[derive(Clone)]
pub enum Parsed {
    Trait(Arc<Module>),
    /// `None` if the file has a mistake.
    Wgsl(Option<foreign::Functions>),
}

pub struct Compilation<'p> {
    pub project: &'p Project,
    pub laws: Vec<Parsed>,
    pub library: Library,
    /// Of the names in the library.
    pub names: Fingerprint,
    law_of_file: Arc<HashMap<FileId, usize>>,
}

pub struct CompiledPage {
    pub scripts: CheckedPage,
    pub live: Option<Checked<LiveProgram>>,
    pub diagnostics: Vec<Diagnostic>,
    pub references: Vec<(Span, FileId)>,
    pub consulted: BTreeSet<FileId>,
}

pub fn parse_law(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Parsed {
    Parsed::Trait(Arc::new(parse_module(
        text,
        Span::new(file, 0..text.len()),
        diagnostics,
    )))
}

impl<'p> Compilation<'p> {
    pub fn new(project: &'p Project, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let parse = |law: &Law| {
            let (text, mut errors) = (&project.sources.get(law.file).text, Vec::new());
            let parsed = match law.language {
                Language::Trait => parse_law(text, law.file, &mut errors),
                Language::Wgsl => Parsed::Wgsl(
                    foreign::read(text, law.file, &law.folders.join("."))
                        .map_err(|error| errors.push(error))
                        .ok(),
                ),
            };
            (parsed, errors)
        };
        let (laws, errors): (Vec<Parsed>, Vec<Vec<Diagnostic>>) =
            project.laws.par_iter().map(parse).unzip();
        diagnostics.extend(errors.into_iter().flatten());
        let law_of_file = Arc::new(
            project
                .laws
                .iter()
                .enumerate()
                .map(|(index, law)| (law.file, index))
                .collect(),
        );
        let library = index(project, &laws, diagnostics);
        Self {
            project,
            names: library.names(),
            library,
            laws,
            law_of_file,
        }
    }

    /// The same project with a change inside one law's declarations.
    pub fn with_law(&self, law: usize, parsed: Parsed) -> Self {
        let mut laws = self.laws.clone();
        laws[law] = parsed;
        Self {
            project: self.project,
            library: index(self.project, &laws, &mut Vec::new()),
            names: self.names,
            laws,
            law_of_file: self.law_of_file.clone(),
        }
    }

    fn namespace(&self, law: usize) -> String {
        match &self.laws[law] {
            Parsed::Trait(module) => module
                .namespace
                .as_ref()
                .map(|path| path.text())
                .unwrap_or_default(),
            Parsed::Wgsl(_) => self.project.laws[law].folders.join("."),
        }
    }

    /// Checks each selected law by itself, so that a mistake is found even where no proof reaches it.
    pub fn check_laws(
        &self,
        selection: &Selection,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<LawFacts> {
        let check = |(index, law): (usize, &Law)| {
            let mut checker = Checker::new(vec![&self.library]);
            let functions = match &self.laws[index] {
                Parsed::Trait(module) => {
                    if law
                        .page
                        .map_or(!selection.is_filtered, |page| selection.has_page(page))
                    {
                        checker.module(module, 0);
                    }
                    let functions = module
                        .items
                        .iter()
                        .filter(|item| matches!(item.kind, ItemKind::Function(_)));
                    functions.map(|item| item.name.text.to_string()).collect()
                }
                Parsed::Wgsl(functions) => functions
                    .iter()
                    .flatten()
                    .map(|(name, _)| name.to_string())
                    .collect(),
            };
            (
                LawFacts {
                    namespace: self.namespace(index),
                    functions,
                    uses: self.uses(index, &checker.references),
                },
                checker.diagnostics,
            )
        };
        let (facts, errors): (Vec<LawFacts>, Vec<Vec<Diagnostic>>) =
            self.project.laws.par_iter().enumerate().map(check).unzip();
        diagnostics.extend(errors.into_iter().flatten());
        facts
    }

    /// Those of the references that lead from this law to another.
    pub fn uses(&self, law: usize, references: &[(Span, FileId)]) -> Vec<(Span, usize)> {
        let own = self.project.laws[law].file;
        let outward = references
            .iter()
            .filter(|(span, target)| span.file == own && *target != own);
        outward
            .filter_map(|(span, target)| Some((*span, *self.law_of_file.get(target)?)))
            .collect()
    }

    /// A law's own live page, and those beside it that have no law and whose names are its own, `_` and more.
    pub fn live_pages_of(&self, page: &Page) -> impl Iterator<Item = &'p Page> {
        let pages = &self.project.pages;
        let stem = format!(
            "{}_",
            page.path.rsplit_once('.').map_or("", |(stem, _)| stem)
        );
        let from = if page.kind == PageKind::Law {
            pages.partition_point(|other| other.path < stem)
        } else {
            pages.len()
        };
        let further = pages[from..]
            .iter()
            .take_while(move |other| other.path.starts_with(&stem));
        page.live
            .map(|live| &pages[live])
            .into_iter()
            .chain(further.filter(|other| other.kind == PageKind::Live && other.law.is_none()))
    }

    pub fn page(&self, page: &Page) -> CompiledPage {
        let mut diagnostics = Vec::new();
        let mut own = Library::default();
        let modules = programs(page, &mut own, &mut diagnostics);
        let mut live = Library::default();
        for live_page in self.live_pages_of(page) {
            // A live page reports its own mistakes.
            programs(live_page, &mut live, &mut Vec::new());
        }
        let cells: Vec<ProofCell> = page
            .cells
            .iter()
            .filter_map(|cell| proof_cell(cell, &mut diagnostics))
            .collect();
        let mut checker = Checker::new(vec![&own, &live, &self.library]);
        let is_readable = diagnostics.is_empty();
        let live = (page.kind == PageKind::Live).then(|| {
            let program = checker.live_program(modules.first().ok_or(Reported)?)?;
            if is_readable {
                Ok(program)
            } else {
                Err(Reported)
            }
        });
        modules
            .iter()
            .skip(usize::from(live.is_some()))
            .for_each(|module| checker.module(module, 0));
        let law = page
            .law
            .filter(|_| page.kind == PageKind::Law)
            .map(|law| (self.namespace(law).into(), self.project.laws[law].file));
        let headings: Vec<Span> = page.proofs.iter().map(|proof| proof.heading).collect();
        let scripts = checker.proofs(&cells, &headings, law);
        diagnostics.extend(checker.diagnostics);
        CompiledPage {
            scripts,
            live,
            diagnostics,
            references: checker.references,
            consulted: checker.consulted.take(),
        }
    }
}

fn index(project: &Project, laws: &[Parsed], diagnostics: &mut Vec<Diagnostic>) -> Library {
    let mut library = Library::default();
    for (law, parsed) in project.laws.iter().zip(laws) {
        match parsed {
            Parsed::Trait(module) => library.add(module, diagnostics),
            Parsed::Wgsl(functions) => {
                library.add_foreign(&law.folders.join("."), law.file, functions.as_deref())
            }
        }
    }
    library
}

/// Parses a page's `program` cells, and adds them to `library`.
fn programs(page: &Page, library: &mut Library, diagnostics: &mut Vec<Diagnostic>) -> Vec<Module> {
    let cells = page
        .cells
        .iter()
        .filter(|cell| cell.kind == CellKind::Program);
    let modules: Vec<Module> = cells
        .map(|cell| parse_module(&cell.code, cell.span, diagnostics))
        .collect();
    modules
        .iter()
        .for_each(|module| library.add(module, diagnostics));
    modules
}

fn proof_cell<'c>(cell: &'c Cell, diagnostics: &mut Vec<Diagnostic>) -> Option<ProofCell<'c>> {
    let code = match cell.kind {
        CellKind::Program => return None,
        CellKind::Proof => {
            ProofCode::Statements(parse_proof_cell(&cell.code, cell.span, diagnostics))
        }
        CellKind::Quote => ProofCode::Quote(parse_quote(&cell.code, cell.span, diagnostics)),
    };
    Some(ProofCell {
        code,
        text: &cell.code,
        span: cell.span,
        proof: cell.proof,
    })
}
