//! Each law by itself: its syntax tree, its own mistakes, and the other laws that it uses.

use std::sync::Arc;

use index_vec::IndexVec;

use super::cache::Cache;
use super::{Definition, Selection, Workspace, gather};
use crate::diagnostic::{Diagnostic, FileId, Severity, Span};
use crate::project::{Language, Law, LawId, Project, par_map};
use crate::syntax::ast::Module;
use crate::syntax::parse_module;

const MOUNTED_MISTAKE: &str = "no proof can call what depends on this; `defines` may mend it, and `exclude` leaves a module out";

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
    /// In the file's order. `None` for a shader that the filters leave out.
    pub definitions: Option<Vec<Definition>>,
    /// Each name in the file that refers to a law, itself too, with that law, in the file's order.
    pub uses: Vec<(Span, LawId)>,
    /// Why parts of a mounted module do not compile.
    pub problems: Vec<Diagnostic>,
}

impl LawFacts {
    pub fn functions(&self) -> impl Iterator<Item = &Definition> {
        let definitions = self.definitions.iter().flatten();
        definitions.filter(|definition| definition.is_function())
    }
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
        cache: &Cache,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> IndexVec<LawId, LawFacts> {
        let checked = par_map(&self.project.laws, |id, law| {
            let mut facts = LawFacts {
                namespace: self.namespace(id),
                ..LawFacts::default()
            };
            if let Parsed::Trait(module) = &self.laws[id] {
                facts.definitions = Some(self.trait_definitions(module, &facts.namespace));
            }
            let found = match &self.laws[id] {
                _ if !selection.has_law(id) => Vec::new(),
                Parsed::Trait(module) => self.check_trait(module, law, &mut facts),
                Parsed::Shader => self.check_shader(law, cache, &mut facts),
            };
            (facts, found)
        });
        gather(checked, diagnostics)
    }

    fn check_trait(&self, module: &Module, law: &Law, facts: &mut LawFacts) -> Vec<Diagnostic> {
        let mut checker = self.checker(vec![&self.library]);
        checker.module(module);
        let own = checker
            .references
            .iter()
            .filter(|(at, _)| at.file == law.file);
        facts.uses = own
            .filter_map(|(at, target)| self.used(*at, *target))
            .collect();
        checker.diagnostics
    }

    fn check_shader(&self, law: &Law, cache: &Cache, facts: &mut LawFacts) -> Vec<Diagnostic> {
        let (definitions, problems) = self.shader_definitions(law, cache);
        let calls = definitions.iter().flat_map(|definition| &definition.calls);
        let uses = calls.filter_map(|call| self.used(call.at, call.callee.file));
        facts.uses = uses.collect();
        facts.definitions = Some(definitions);
        if law.mount.is_none() {
            return problems;
        }
        // One warning stands for the module, whose page has the rest.
        let is_own = |problem: &&Diagnostic| problem.span.is_some_and(|at| at.file == law.file);
        let first = problems.iter().find(is_own).or(problems.first());
        let warning = first.map(|problem| Diagnostic {
            severity: Severity::Warning,
            ..problem.clone().hint(MOUNTED_MISTAKE)
        });
        facts.problems = problems;
        Vec::from_iter(warning)
    }

    /// The use of a law that a reference to the file `target` is, if that file is a law.
    pub(super) fn used(&self, at: Span, target: FileId) -> Option<(Span, LawId)> {
        Some((at, *self.law_of_file.get(&target)?))
    }
}
