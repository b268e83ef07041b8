//! The reference: what each law defines, what each function calls, and which proofs reach it.

mod example;
mod of_shader;
mod of_trait;

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::IndexVec;

use super::cache::Cache;
use super::{LawFacts, LazyPage, Outline, Parsed, Selection, Shard, Workspace, tidy};
use crate::diagnostic::{Diagnostic, Span};
use crate::project::{LawId, PageId, Project, par_map};
use crate::shader::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    Struct,
    Constant,
}

#[derive(Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub name: Arc<str>,
    /// The name that reaches it from any page.
    pub full_name: String,
    /// This tells it from every other definition of the project.
    pub name_span: Span,
    pub span: Span,
    /// On one line.
    pub signature: String,
    /// The comment above it, as Markdown.
    pub comment: String,
    pub stage: Option<Stage>,
    pub calls: Vec<Call>,
    /// Those that reach a function, directly or not, in the order of their pages.
    pub proofs: Vec<ProofPlace>,
    /// A call of a function that runs on any page, or why none can be made. It may be missing if a proof reaches it.
    pub example: Option<Result<String, String>>,
}

impl Definition {
    pub fn is_function(&self) -> bool {
        self.kind == DefinitionKind::Function
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// The callee's name in the caller's text. It is empty where a macro or an alias hides that.
    pub at: Span,
    /// The callee's [`Definition::name_span`].
    pub callee: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProofPlace {
    pub page: PageId,
    /// `None` for a live page's run.
    pub section: Option<usize>,
}

/// Which of Trait's functions get an example, each of which has to be checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Examples {
    All,
    OfUnreached,
}

/// The facts of the laws that `filters` select, from checking every page and running none.
pub fn reference(
    project: &Project,
    filters: &[String],
    cache_root: Option<&std::path::PathBuf>,
    diagnostics: &mut Vec<Diagnostic>,
) -> IndexVec<LawId, LawFacts> {
    let cache = Cache::new(cache_root, "pages");
    let selection = Selection::new(project, filters, Shard::WHOLE, diagnostics);
    let workspace = Workspace::load(project, diagnostics);
    let mut laws = workspace.check_laws(&selection, &cache, diagnostics);
    let pages = par_map(&project.pages, |_, page| {
        let lazy = LazyPage::new(&workspace, page);
        (Outline::of(&lazy, &cache), lazy.diagnostics_so_far())
    });
    let mut outlines = IndexVec::new();
    for (page, (outline, found)) in pages.into_iter_enumerated() {
        if selection.has_page(page) {
            diagnostics.extend(found);
        }
        outlines.push(Some(outline));
    }
    workspace.cross_reference(&mut laws, &outlines, Examples::All);
    for (law, facts) in laws.iter_mut_enumerated() {
        if !selection.has_law(law) {
            facts.definitions = None;
        }
    }
    super::settle(diagnostics);
    laws
}

impl Workspace<'_> {
    /// Adds what only the pages show: the uses inside templates, and the proofs that reach each function.
    pub fn cross_reference(
        &self,
        laws: &mut IndexVec<LawId, LawFacts>,
        outlines: &IndexVec<PageId, Option<Outline>>,
        examples: Examples,
    ) {
        let mut reach: BTreeMap<Span, Vec<ProofPlace>> = BTreeMap::new();
        for (page, outline) in outlines.iter_enumerated() {
            let Some(outline) = outline else { continue };
            for (span, target) in &outline.references {
                if let Some(user) = self.law_of_file.get(&span.file) {
                    laws[*user].uses.extend(self.used(*span, *target));
                }
            }
            for (section, function) in outline.reached_functions() {
                let place = ProofPlace { page, section };
                reach.entry(function).or_default().push(place);
            }
        }
        for facts in laws.iter_mut() {
            tidy(&mut facts.uses);
            for definition in facts.definitions.iter_mut().flatten() {
                definition.proofs = reach.remove(&definition.name_span).unwrap_or_default();
                tidy(&mut definition.proofs);
            }
        }

        let findings = par_map(laws, |law, facts| match &self.laws[law] {
            Parsed::Trait(module) => self.complete_trait(module, facts, laws, examples),
            Parsed::Shader => Vec::new(),
        });
        for (facts, findings) in laws.iter_mut().zip(findings) {
            for (definition, found) in facts.definitions.iter_mut().flatten().zip(findings) {
                definition.calls = found.calls;
                definition.example = found.example;
            }
        }
    }
}
