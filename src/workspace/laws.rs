//! Each law by itself: its syntax tree, its own mistakes, and the other laws that it uses.

use std::sync::Arc;

use index_vec::IndexVec;

use super::{Selection, Workspace, gather};
use crate::check::Checker;
use crate::codegen::foreign;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::{Language, Law, LawId, Project, par_map};
use crate::syntax::ast::{ItemKind, Module};
use crate::syntax::parse_module;

#[derive(Clone)]
pub enum Parsed {
    Trait(Arc<Module>),
    /// `None` if the file has a mistake.
    Wgsl(Option<foreign::Functions>),
}

/// What the compiler knows of a law's file.
#[derive(Debug, Default)]
pub struct LawFacts {
    pub namespace: String,
    pub functions: Vec<String>,
    /// Each name in the file that refers to another law, with that law, in the file's order.
    pub uses: Vec<(Span, LawId)>,
}

impl Parsed {
    pub(super) fn of(project: &Project, law: &Law, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let text = &project.sources.get(law.file).text;
        match law.language {
            Language::Trait => Self::of_trait(text, law.file, diagnostics),
            Language::Wgsl => {
                let functions = foreign::read(text, law.file, &law.folders.join("."));
                Self::Wgsl(functions.map_err(|error| diagnostics.push(error)).ok())
            }
        }
    }

    pub fn of_trait(text: &str, file: FileId, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let whole = Span::new(file, 0..text.len());
        Self::Trait(Arc::new(parse_module(text, whole, diagnostics)))
    }

    fn function_names(&self) -> Vec<String> {
        match self {
            Self::Trait(module) => module
                .items
                .iter()
                .filter(|item| matches!(item.kind, ItemKind::Function(_)))
                .map(|item| item.name.text.to_string())
                .collect(),
            Self::Wgsl(functions) => functions
                .iter()
                .flatten()
                .map(|(name, _)| name.to_string())
                .collect(),
        }
    }
}

impl Workspace<'_> {
    /// Empty for a Trait file that names none.
    pub(super) fn namespace(&self, law: LawId) -> String {
        match &self.laws[law] {
            Parsed::Trait(module) => module.namespace.iter().map(|path| path.text()).collect(),
            Parsed::Wgsl(_) => self.project.laws[law].folders.join("."),
        }
    }

    /// Checks each selected law by itself, so that a mistake is found even where no proof reaches it.
    pub fn check_laws(
        &self,
        selection: &Selection,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> IndexVec<LawId, LawFacts> {
        let checked = par_map(&self.project.laws, |id, _| {
            let mut checker = Checker::new(vec![&self.library]);
            if let Parsed::Trait(module) = &self.laws[id]
                && selection.has_law(id)
            {
                checker.module(module, 0);
            }
            let facts = LawFacts {
                namespace: self.namespace(id),
                functions: self.laws[id].function_names(),
                uses: self.uses(id, &checker.references),
            };
            (facts, checker.diagnostics)
        });
        gather(checked, diagnostics)
    }

    /// Those of the references that lead from this law to another.
    pub fn uses(&self, law: LawId, references: &[(Span, FileId)]) -> Vec<(Span, LawId)> {
        let own = self.project.laws[law].file;
        references
            .iter()
            .filter(|(span, target)| span.file == own && *target != own)
            .filter_map(|(span, target)| Some((*span, *self.law_of_file.get(target)?)))
            .collect()
    }
}
