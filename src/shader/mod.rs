//! Reads shaders as they stand, in WGSL, naga_oil's dialect, WESL and GLSL, and links them into modules of naga's.
//!
//! Linking works on tokens, which keep their places in the user's files. A module is preprocessed and cut into
//! definitions (`unit`); the definitions that a root reaches have their names resolved (`parts`); naga parses and
//! validates only those (`compile`), and each error sets one of them aside (`sift`). Nothing here reads a file.

mod call;
mod canary;
mod catalogue;
mod comment;
mod compile;
mod defines;
mod example;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod glsl;
mod kernel;
mod launch;
mod linked;
mod listing;
mod obstacle;
mod outline;
mod parts;
mod reflect;
mod resolve;
mod selects;
mod sift;
#[cfg(test)]
mod tests;
mod text;
mod unit;
pub mod value;
pub mod walk;
mod wgsl;
mod wording;
mod written;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

pub use call::{Call, Setting};
pub use catalogue::{included_paths, namespace};
pub use comment::above as comment_above;
pub use defines::{Define, Defines};

pub use kernel::{CASES_ABREAST, Kernel};
pub use launch::{Bound, Code, Launch, Target};
pub use linked::{Linked, Root};
pub use outline::{Item, Outline};
pub use reflect::{Class, Global, GlobalHandle, Passing};
pub use selects::without_indexing;
pub use text::token::{Token, TokenKind};

use crate::diagnostic::{Diagnostic, FileId, Source, Span};
use crate::fingerprint::Fingerprint;
use catalogue::Catalogue;
use parts::Parts;
use resolve::Resolver;

use unit::Unit;

#[derive(Clone, Debug)]
pub struct File {
    pub id: FileId,
    /// As if under `laws/`, and without that.
    pub path: Arc<str>,
    pub source: Arc<Source>,
    /// The name of its mount, with which its path starts.
    pub mount: Option<Arc<str>>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It has names and a page.
    Module,
    /// It can only be imported or included.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    /// With any of its dialects.
    Wgsl,
    Glsl,
}

impl Language {
    fn line_breaks(self) -> &'static [char] {
        match self {
            Self::Wgsl => &[
                '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
            ],
            Self::Glsl => &['\n', '\r'],
        }
    }
}

impl File {
    fn language(&self) -> Language {
        match self.path.rsplit_once('.') {
            Some((_, ending)) if ending.eq_ignore_ascii_case("glsl") => Language::Glsl,
            _ => Language::Wgsl,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub name: Arc<str>,
    pub kind: Kind,
    pub name_span: Span,
    /// From its attributes to its end.
    pub span: Span,
    /// Among its module's definitions, under the defines that it was found with.
    position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Struct,
    Constant,
    Override,
    Variable,
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
        }
    }

    /// By a definition's attributes.
    fn of(tokens: &[Token]) -> Option<Self> {
        let attributes = tokens[..wgsl::after_attributes(tokens, 0)].windows(2);
        let mut names = attributes.filter(|pair| pair[0].is("@"));
        names.find_map(|pair| match &*pair[1].text {
            "compute" => Some(Self::Compute),
            "vertex" => Some(Self::Vertex),
            "fragment" => Some(Self::Fragment),
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub linked: Result<Arc<Linked>, Diagnostic>,
    /// It holds while these files, the defines and [`Shaders::names`] stay the same.
    pub consulted: BTreeSet<FileId>,
}

/// A project's shaders. Each is read when it is first needed, and once for each set of defines.
#[derive(Debug, Default)]
pub struct Shaders {
    catalogue: Catalogue,
    units: Memo<(FileId, Fingerprint), Arc<Unit>>,
    links: Memo<(FileId, Fingerprint, usize), Link>,
}

impl Shaders {
    pub fn new(files: Vec<File>) -> Self {
        Self {
            catalogue: Catalogue::new(files),
            ..Self::default()
        }
    }

    /// The same shaders with a change inside the functions of one file.
    pub fn with_text(&self, file: FileId, text: String) -> Self {
        let mut changed = self.catalogue.file(file).clone();
        changed.source = Arc::new(Source::new(&changed.source.path, text));
        Self {
            catalogue: self.catalogue.with_file(changed),
            ..Self::default()
        }
    }

    pub fn files(&self) -> &[File] {
        &self.catalogue.files
    }

    pub fn file(&self, id: FileId) -> Option<&File> {
        self.catalogue.get(id)
    }

    /// Covers all that decides which file an import means.
    pub fn names(&self) -> Fingerprint {
        self.catalogue.names()
    }

    /// What the file itself declares.
    pub fn declarations(&self, file: FileId, defines: &Defines) -> Arc<[Declaration]> {
        self.unit(file, defines).declarations.clone()
    }

    /// The files that decide what it declares: itself, and those that it includes.
    pub fn included(&self, file: FileId, defines: &Defines) -> BTreeSet<FileId> {
        self.unit(file, defines).files.clone()
    }

    /// Whether a GLSL function has a parameter of an integer type, which can be told even if it does not compile.
    pub fn takes_whole_numbers(&self, function: &Declaration, defines: &Defines) -> bool {
        let unit = self.unit(function.name_span.file, defines);
        let head = unit.definitions[function.position].tokens.iter();
        let mut parameters = head
            .take_while(|token| !token.is("{"))
            .skip_while(|token| !token.is("("));
        parameters.any(|word| {
            word.is_any(&["int", "uint"])
                || word.text.starts_with("ivec")
                || word.text.starts_with("uvec")
        })
    }

    pub fn outline(&self, file: FileId, defines: &Defines) -> Outline {
        outline::outline(self, file, defines)
    }

    /// `item` is one of the [`Self::declarations`] under the same defines.
    pub fn link(&self, item: &Declaration, defines: &Defines) -> Link {
        let file = item.name_span.file;
        let key = (file, Fingerprint::of(defines), item.position);
        self.links.get(key, || {
            let unit = self.unit(file, defines);
            let mut resolver = Resolver::new(self, &unit, defines);
            let (parts, roots) = Parts::gather(self, &mut resolver, &unit, &[item.position]);
            Link {
                linked: Linked::new(parts, roots[0]).map(Arc::new),
                consulted: resolver.consulted(),
            }
        })
    }

    fn unit(&self, file: FileId, defines: &Defines) -> Arc<Unit> {
        let read = || Arc::new(Unit::read(&self.catalogue, file, defines));
        self.units.get((file, Fingerprint::of(defines)), read)
    }
}

/// Values that are each made once, by the first thread that asks.
#[derive(Debug)]
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = cells.entry(key).or_default().clone();
        drop(cells);
        cell.get_or_init(make).clone()
    }
}
