//! What proving gives to reports and pages: plain data.

use std::sync::Arc;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::plan::{AdapterInfo, Live};
use crate::plot::Figure;
use crate::project::{LawId, PageId, ProofKind};
use crate::workspace::LawFacts;

/// What is stored of it is what a build's report tells: the fields that only pages or `check` show are skipped.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// `None` if nothing needed an adapter, or none could be had.
    pub adapter: Option<AdapterInfo>,
    /// Mistakes in the sources or the call (status 2), and warnings. Failed proofs are not among them.
    pub diagnostics: Vec<Diagnostic>,
    /// What went wrong with the machine (status 3).
    pub machine_faults: Vec<Diagnostic>,
    /// A page that a filter left out has no results.
    pub pages: IndexVec<PageId, PageResults>,
    #[serde(skip)]
    pub laws: IndexVec<LawId, LawFacts>,
    /// Whether each expectation was searched, where that applies.
    pub has_searched: bool,
    /// `Some` under `--mutate`.
    #[serde(skip)]
    pub mutation: Option<MutationReport>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PageResults {
    /// In the page's order. A shard holds only its own.
    pub proofs: Vec<ProofResult>,
    /// What the cells outside any proof print, plot and quote.
    pub notes: Vec<Output>,
    /// On a live page whose program ran.
    #[serde(skip)]
    pub live: Option<Live>,
    /// The files whose declarations the page drew on. If something could not run, the reason is in one of them.
    pub consulted: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// It could not be compiled or run: the outcome's diagnostics or machine faults say why.
    Error,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ProofResult {
    /// Its index among the page's proof sections. `None` for a live page's run.
    pub section: Option<usize>,
    pub kind: ProofKind,
    pub title: String,
    /// Its heading, or a live page's cell.
    pub span: Span,
    pub status: Status,
    pub cached: bool,
    pub outputs: Vec<Output>,
    /// Why it failed: one for each failed expectation or check, a kernel's fault, or a time-out.
    /// The hints are the lines of detail (the worst case, both sides, the law's arguments).
    pub failures: Vec<Diagnostic>,
    /// Those that only running it shows. They move to the outcome's diagnostics.
    pub warnings: Vec<Diagnostic>,
    /// What ran on the adapter. A page shows each distinct one once.
    #[serde(skip)]
    pub listings: Vec<Listing>,
}

/// Something that a statement gives, to be shown under its cell or, for a quote, in its place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    /// Its index among the page's cells.
    pub cell: usize,
    /// The statement.
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    Expectation(Expectation),
    /// One `print` statement.
    Print {
        text: Vec<String>,
        values: Vec<Printed>,
        tables: Vec<Table>,
    },
    Plot(Figure),
    Quote(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectation {
    pub passed: bool,
    /// A live page's check has its name here, and counts steps. An `expect` has none: show its source.
    pub check: Option<String>,
    pub checked: u64,
    pub failed: u64,
    /// The share of the tolerance that the worst element used. `None` if there is no tolerance.
    pub used: Option<f64>,
    /// `None` unless a search was asked for, and applies.
    pub search: Option<Search>,
    /// `None` unless it was asked for. A live page's check has none.
    pub portable: Option<Portability>,
}

/// Whether an expectation holds on every GPU that WGSL allows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Portability {
    Holds,
    Fails,
    /// With the reason.
    Unknown(String),
}

impl Portability {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Unknown(_) => "unknown",
        }
    }

    pub fn doubt(&self) -> Option<&str> {
        if let Self::Unknown(reason) = self {
            Some(reason)
        } else {
            None
        }
    }
}

/// The worst input that a search found for an expectation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub tried: u64,
    /// The share of the tolerance that it uses, if there is one.
    pub used: Option<f64>,
    pub fails: bool,
    pub inputs: Vec<SearchedInput>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchedInput {
    pub name: String,
    /// In coherent SI.
    pub values: Vec<f64>,
    /// As a page shows it, with its unit.
    pub shown: String,
}

/// A printed value whole, as the JSON report gives it: coherent SI, by step, then case, then component.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Printed {
    pub name: String,
    pub unit: String,
    pub values: Vec<f64>,
}

/// Printed values as a page shows them: formatted, and cut to a readable length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    /// A heading for each column, with its unit.
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many further rows are not shown.
    pub omitted: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The function that was called or the program that was run.
    pub name: String,
    /// For a call, the Trait program that binds the function over a lattice of cases.
    pub program: Option<String>,
    /// Empty under the interpreter.
    pub wgsl: Arc<str>,
}

#[derive(Debug, Default)]
pub struct MutationReport {
    /// How many mutants compiled and were proved.
    pub tried: usize,
    /// How many were not tried because their line is marked `// equivalent:`.
    pub excused: usize,
    /// How many have no verdict, because the driver or the machine stopped a proof of them.
    pub undecided: usize,
    pub survivors: Vec<Mutant>,
}

/// A change to a law: the text at `span` becomes `to`.
#[derive(Clone, Debug)]
pub struct Mutant {
    pub span: Span,
    pub to: String,
}
