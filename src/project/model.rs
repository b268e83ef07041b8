//! A project as it stands on disk, read and split into laws, pages and cells.

use std::path::PathBuf;
use std::sync::Arc;

use index_vec::{Idx, IndexVec, define_index_type};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FrontMatter;
use super::measurements::DataFile;
use super::{Exclusions, Mount};
use crate::diagnostic::{FileId, Sources, Span};
use crate::fingerprint::Fingerprint;
use crate::shader::{self, Defines};

define_index_type! {
    /// Names one of [`Project::laws`].
    pub struct LawId = u32;
}

define_index_type! {
    /// Names one of [`Project::pages`].
    pub struct PageId = u32;
}

/// A result for each law or page, worked out in parallel.
pub fn par_map<'a, I: Idx, T: Sync, U: Send>(
    items: &'a IndexVec<I, T>,
    work: impl Fn(I, &'a T) -> U + Sync,
) -> IndexVec<I, U> {
    let numbered = items.raw.par_iter().enumerate();
    let results = numbered.map(|(index, item)| work(I::from_usize(index), item));
    IndexVec::from_vec(results.collect())
}

#[derive(Debug, Default)]
pub struct Project {
    pub root: PathBuf,
    pub config: Config,
    pub sources: Sources,
    /// Sorted by path.
    pub laws: IndexVec<LawId, Law>,
    /// Sorted by path. A law with no Markdown still has a page.
    pub pages: IndexVec<PageId, Page>,
    /// The laws that are shaders, and the files that they may import.
    pub shaders: Vec<shader::File>,
    pub assets: Vec<Asset>,
    pub theme: Vec<ThemeFile>,
    pub bibliography: Option<FileId>,
    /// If the configuration names a `.csl` file.
    pub citation_style: Option<FileId>,
}

impl Project {
    /// Covers all that was read, and the names of the files that are only copied.
    pub fn fingerprint(&self) -> Fingerprint {
        // What is left out follows from the sources, of which the configuration is one.
        let Self {
            root,
            config: _,
            sources,
            laws: _,
            pages,
            shaders: _,
            assets,
            theme,
            bibliography,
            citation_style,
        } = self;
        let data: Vec<_> = pages.iter().map(|page| &page.data).collect();
        let data = Fingerprint::of_data(&data);
        Fingerprint::of(&(
            root,
            sources,
            data,
            assets,
            theme,
            bibliography,
            citation_style,
        ))
    }
}

/// `docsite.json`, with its defaults filled in.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub title: String,
    pub description: String,
    pub base_url: Option<String>,
    pub repository: Option<String>,
    /// The three folders, as written: relative to the project's root.
    pub laws: String,
    pub templates: String,
    pub output: String,
    pub adapter: Option<String>,
    pub require: Vec<ProofKind>,
    /// For every formula: each name, with its backslash, and its body.
    pub macros: Vec<(String, String)>,
    /// A file, from the project's root.
    pub bibliography: Option<String>,
    /// The name of a style, or a `.csl` file.
    pub citation_style: String,
    /// Whether every run looks for the worst inputs.
    pub search: bool,
    /// Whether each expectation is judged for every GPU.
    pub portable: bool,
    pub mounts: Vec<Mount>,
    pub exclude: Exclusions,
    pub defines: Defines,
    /// The keys that the file sets, each with the place of its value.
    pub places: Vec<(&'static str, Span)>,
}

impl Config {
    /// Where a key's value stands. `None` if the key has its default.
    pub fn place(&self, key: &str) -> Option<Span> {
        self.places
            .iter()
            .find(|(set, _)| *set == key)
            .map(|(_, place)| *place)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Trait,
    Wgsl,
    Wesl,
    Glsl,
}

impl Language {
    /// As a file's name ends, and as a fence names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trait => "trait",
            Self::Wgsl => "wgsl",
            Self::Wesl => "wesl",
            Self::Glsl => "glsl",
        }
    }
}

/// A `.trait` or `.wgsl` file, or a mounted module.
#[derive(Debug)]
pub struct Law {
    pub file: FileId,
    pub language: Language,
    /// Under the laws folder.
    pub path: String,
    /// The name of the mount that holds it.
    pub mount: Option<Arc<str>>,
    /// The folders between the laws folder and the file. Joined by dots, they are a WGSL law's namespace.
    pub folders: Vec<String>,
    /// `None` if a leading `_` hides it.
    pub page: Option<PageId>,
    /// The opening comment, as plain text, without its `Source:` line.
    pub summary: String,
    /// A mounted module's opening comment, line by line.
    pub comment: String,
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum PageKind {
    Law,
    Live,
    /// A folder's `index.md`.
    Index,
    Plain,
}

#[derive(Debug, Serialize)]
pub struct Page {
    pub kind: PageKind,
    /// The Markdown, if there is any.
    pub file: Option<FileId>,
    /// The path that reports and filters use: the Markdown's, else the law's.
    pub path: String,
    /// The folders, in NFC, under which its `index.html` is written.
    pub route: Vec<String>,
    /// On a law's page and on its live page.
    pub law: Option<LawId>,
    /// On a law's page, its live page.
    pub live: Option<PageId>,
    pub front_matter: FrontMatter,
    /// Those of its front matter, which override the project's.
    pub defines: Defines,
    pub proofs: Vec<ProofSection>,
    /// In the order in which they stand.
    pub cells: Vec<Cell>,
    /// The files that its cells read.
    pub data: Vec<DataFile>,
    /// Some of its cells could not be read, which has been reported. What it seems to lack is no further mistake.
    pub incomplete: bool,
}

impl Page {
    /// The folders between the laws folder and its source.
    pub fn source_folder(&self) -> &[String] {
        let own_names = match self.kind {
            PageKind::Index => 0,
            PageKind::Law | PageKind::Plain => 1,
            PageKind::Live => 2,
        };
        &self.route[..self.route.len().saturating_sub(own_names)]
    }

    /// The law whose own page this is.
    pub fn own_law(&self) -> Option<LawId> {
        self.law.filter(|_| self.kind == PageKind::Law)
    }

    /// A mounted module's page that has no Markdown only documents it: no proof is asked of it.
    pub fn wants_proofs(&self, project: &Project) -> bool {
        self.own_law()
            .is_some_and(|law| self.file.is_some() || project.laws[law].mount.is_none())
    }

    /// A live page's run counts as a proof, after any others.
    pub fn proof_count(&self) -> usize {
        self.proofs.len() + usize::from(self.kind == PageKind::Live)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProofKind {
    Curve,
    Invariant,
    Limit,
    /// The build's run of a live page. No heading has this kind.
    Live,
}

impl ProofKind {
    /// The kinds that a heading can have.
    pub const HEADINGS: [Self; 3] = [Self::Curve, Self::Invariant, Self::Limit];

    /// The kind that `word` names, in any letter case.
    pub fn of_heading(word: &str) -> Option<Self> {
        Self::HEADINGS
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(word))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Curve => "curve",
            Self::Invariant => "invariant",
            Self::Limit => "limit",
            Self::Live => "live",
        }
    }
}

/// A section whose heading starts with a proof's kind.
#[derive(Debug, Serialize)]
pub struct ProofSection {
    pub kind: ProofKind,
    /// The heading's plain text after the colon.
    pub title: String,
    pub heading: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum CellKind {
    Program,
    Proof,
    /// An inline `{proof} expression`.
    Quote,
}

#[derive(Debug, Serialize)]
pub struct Cell {
    pub kind: CellKind,
    /// The whole element in the Markdown, fences or backticks included.
    pub element: Span,
    /// Where `code` stands in the file.
    pub span: Span,
    /// The file's text at `span`, byte for byte, except that a block quote's `>` marks are turned into spaces.
    pub code: String,
    /// The innermost proof that holds it, as an index in [`Page::proofs`].
    pub proof: Option<usize>,
    pub options: LiveOptions,
}

/// What a live page's fence may set.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct LiveOptions {
    pub steps: Option<u32>,
    pub rate: Option<f64>,
    pub restart: Option<u32>,
}

/// A file that is copied as it is.
#[derive(Debug, Hash)]
pub struct Asset {
    /// Relative to the project, as reports name it.
    pub path: String,
    pub on_disk: PathBuf,
    /// Its folders and its name in the site, in NFC.
    pub route: Vec<String>,
}

/// A file of the project's templates folder, which replaces the built-in file of the same name or adds to them.
#[derive(Debug, Hash)]
pub struct ThemeFile {
    /// Relative to the templates folder, with forward slashes.
    pub name: String,
    pub content: ThemeContent,
}

#[derive(Debug, Hash)]
pub enum ThemeContent {
    /// A page template (`.html` outside `assets/`), held among the project's sources.
    Template(FileId),
    Asset(PathBuf),
}
