//! A project through the front end: its laws, parsed once into the one table of names, and each page checked against
//! that table. Nothing here needs a GPU.

pub mod cache;
mod export;
mod laws;
mod outline;
mod page;
mod selection;

use std::collections::HashMap;
use std::sync::Arc;

use index_vec::IndexVec;

pub use export::export;
pub use laws::{LawFacts, Parsed};
pub use outline::{Outline, ScriptOutline};
pub use page::LazyPage;
pub use selection::{Selection, Shard, matches};

use crate::check::{Library, ShaderNames};
use crate::diagnostic::{Diagnostic, FileId};
use crate::fingerprint::Fingerprint;
use crate::project::{LawId, Project, par_map};

pub struct Workspace<'p> {
    pub project: &'p Project,
    pub laws: IndexVec<LawId, Parsed>,
    /// Every name that the laws declare.
    pub library: Library,
    /// Of the names in the library.
    names: Fingerprint,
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
        let shaders = project
            .laws
            .iter()
            .filter(|law| law.language != crate::project::Language::Trait);
        let file = |law: &crate::project::Law| {
            let source = project.sources.shared(law.file);
            let name = source.path.rsplit('/').next().unwrap_or(&source.path);
            let path = [&law.folders[..], &[name.into()]].concat().join("/");
            crate::shader::File {
                id: law.file,
                path: path.into(),
                source,
                mount: None,
                role: crate::shader::Role::Module,
            }
        };
        let shaders = Arc::new(crate::shader::Shaders::new(shaders.map(file).collect()));
        library.shaders = ShaderNames::new(shaders, Default::default());
        let law_of_file = project
            .laws
            .iter_enumerated()
            .map(|(id, law)| (law.file, id));
        Self {
            project,
            names: library.names(),
            library,
            laws,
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
            laws,
            law_of_file: self.law_of_file.clone(),
        }
    }

    fn text_fingerprint(&self, file: FileId) -> Fingerprint {
        Fingerprint::of(&self.project.sources.get(file).text)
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

/// Sorts the items, and keeps one of each.
pub fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
