//! A project through the front end: its laws, parsed once into the one table of names, and each page checked against
//! that table. Nothing here needs a GPU.

pub mod cache;
mod export;
mod laws;
mod outline;
mod page;
mod reference;
mod selection;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use index_vec::IndexVec;

pub use export::export;
pub use laws::{LawFacts, Parsed};
pub use outline::{Outline, ScriptOutline};
pub use page::LazyPage;
pub use reference::{Call, Definition, DefinitionKind, Examples, ProofPlace, reference};
pub use selection::{Selection, Shard, matches};

use crate::check::{Checker, Library, ShaderNames};
use crate::deadline::Deadline;
use crate::diagnostic::{Diagnostic, FileId};
use crate::fingerprint::Fingerprint;
use crate::project::{LawId, Project, par_map};
use crate::shader::Shaders;

pub struct Workspace<'p> {
    pub project: &'p Project,
    pub laws: IndexVec<LawId, Parsed>,
    /// Every name that the laws declare.
    pub library: Library,
    /// Of the names in the library.
    names: Fingerprint,
    /// How long the constants of one law or page may take to evaluate.
    pub timeout: Option<Duration>,
    /// Of all that decides which file an import means.
    shader_names: Fingerprint,
    law_of_file: Arc<HashMap<FileId, LawId>>,
}

impl<'p> Workspace<'p> {
    pub fn load(project: &'p Project, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let parsed = par_map(&project.laws, |_, law| {
            let mut errors = Vec::new();
            (Parsed::of(project, law, &mut errors), errors)
        });
        let laws = gather(parsed, diagnostics);
        let mut library = index(&laws, diagnostics);
        let shaders = Arc::new(Shaders::new(project.shaders.clone()));
        let shader_names = shaders.names();
        library.shaders = ShaderNames::new(shaders, project.config.defines.clone());
        let law_of_file = project
            .laws
            .iter_enumerated()
            .map(|(id, law)| (law.file, id));
        Self {
            project,
            names: library.names(),
            timeout: None,
            library,
            laws,
            shader_names,
            law_of_file: Arc::new(law_of_file.collect()),
        }
    }

    /// The same project with a change inside one law's declarations, which leaves their names as they are.
    pub fn with_law(&self, law: LawId, parsed: Parsed) -> Self {
        let mut laws = self.laws.clone();
        laws[law] = parsed;
        let mut library = index(&laws, &mut Vec::new());
        library.shaders = self.library.shaders.clone();
        Self {
            project: self.project,
            library,
            names: self.names,
            timeout: self.timeout,
            laws,
            shader_names: self.shader_names,
            law_of_file: self.law_of_file.clone(),
        }
    }

    pub fn checker<'a>(&self, layers: Vec<&'a Library>) -> Checker<'a> {
        let mut checker = Checker::new(layers);
        checker.deadline = self.timeout.map(Deadline::after);
        checker
    }

    /// The same project with a change inside one shader's definitions.
    pub fn with_shader(&self, file: FileId, text: String) -> Self {
        let mut library = self.library.clone();
        let shaders = library.shaders.shaders.with_text(file, text);
        library.shaders = library.shaders.with_shaders(shaders);
        Self {
            library,
            laws: self.laws.clone(),
            law_of_file: self.law_of_file.clone(),
            ..*self
        }
    }

    fn text_fingerprint(&self, file: FileId) -> Fingerprint {
        Fingerprint::of(&self.project.sources.get(file).text)
    }

    /// Each file with the hash of its text, as the cache keeps it.
    fn with_texts(&self, files: &BTreeSet<FileId>) -> Vec<(FileId, Fingerprint)> {
        let with_text = |file: &FileId| (*file, self.text_fingerprint(*file));
        files.iter().map(with_text).collect()
    }

    fn are_unchanged(&self, files: &[(FileId, Fingerprint)]) -> bool {
        let mut files = files.iter();
        files.all(|(file, text)| self.text_fingerprint(*file) == *text)
    }
}

/// Parts each law's result from its diagnostics.
fn gather<T>(
    results: IndexVec<LawId, (T, Vec<Diagnostic>)>,
    diagnostics: &mut Vec<Diagnostic>,
) -> IndexVec<LawId, T> {
    let (values, found): (_, Vec<_>) = results.into_iter().unzip();
    diagnostics.extend(found.into_iter().flatten());
    values
}

fn index(laws: &IndexVec<LawId, Parsed>, diagnostics: &mut Vec<Diagnostic>) -> Library {
    let mut library = Library::default();
    for parsed in laws {
        if let Parsed::Trait(module) = parsed {
            library.add(module, diagnostics);
        }
    }
    library
}

/// Keeps one of each diagnostic, since a mistake in a function is found again by each page that reaches it. A warning
/// gives way to an error that says the same, as a mounted module's does once a proof calls it.
pub fn settle(diagnostics: &mut Vec<Diagnostic>) {
    tidy(diagnostics);
    let errors = diagnostics.iter().filter(|found| found.is_error());
    let errors: BTreeSet<_> = errors
        .map(|error| (error.span, error.message.clone()))
        .collect();
    diagnostics
        .retain(|found| found.is_error() || !errors.contains(&(found.span, found.message.clone())));
}

/// Sorts the items, and keeps one of each.
pub fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
