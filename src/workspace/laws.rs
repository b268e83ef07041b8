//! Each law by itself: its syntax tree, its own mistakes, and the other laws that it uses.

use std::sync::Arc;

use index_vec::IndexVec;

use super::{Selection, Workspace, gather};
use crate::check::Checker;

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::{Language, Law, LawId, Project, par_map};
use crate::syntax::ast::{ItemKind, Module};
use crate::syntax::parse_module;

#[derive(Clone)]
pub enum Parsed {
    Trait(Arc<Module>),
    /// It is read when it is needed, under the defines of the page that needs it.
    Shader,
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
            _ => Self::Shader,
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
            Self::Shader => Vec::new(),
        }
    }
}

impl Workspace<'_> {
    /// Empty for a Trait file that names none.
    pub(super) fn namespace(&self, law: LawId) -> String {
        match &self.laws[law] {
            Parsed::Trait(module) => module.namespace.iter().map(|path| path.text()).collect(),
            Parsed::Shader => self.library.shaders.home(self.project.laws[law].file),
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
            if matches!(self.laws[id], Parsed::Shader) && selection.has_law(id) {
                let outline = self
                    .library
                    .shaders
                    .shaders
                    .outline(self.project.laws[id].file, &self.library.shaders.defines);
                checker.diagnostics.extend(outline.problems);
            }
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
