//! Runs a project's proofs.

mod engine;
mod evaluate;
mod live;
mod mutate;
mod page;
mod results;

use std::time::{Duration, Instant};

use index_vec::IndexVec;

pub use engine::Engine;
pub use results::*;

use crate::deadline;
use crate::plan::AdapterInfo;
use crate::project::{Project, par_map};
use crate::workspace::cache::{self, Cache};
use crate::workspace::{Examples, Selection, Shard, Workspace, settle, tidy};
use page::Prover;

/// The stack that a thread needs to compile the deepest source that the limits allow.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Hash)]
pub struct Options {
    pub seed: u64,
    /// The time that each proof may take.
    pub timeout: Duration,
    pub use_cache: bool,
    /// Parts of pages' paths. None selects every page, and one that matches nothing is an error.
    pub filters: Vec<String>,
    /// This shard's number, from 1, and how many there are.
    pub shard: Option<(usize, usize)>,
    pub mutate: bool,
    /// The laws are checked at once, but no page is proved before this.
    pub not_before: Option<Instant>,
    /// Search, even if the project's configuration does not ask for it.
    pub search: bool,
    /// Likewise, judge each expectation for every GPU.
    pub portable: bool,
}

/// Told of the work as it goes, from any thread.
pub trait Progress: Sync {
    /// A stage ("proving", "mutating") of `total` pieces of work begins.
    fn begin(&self, stage: &str, total: usize);
    /// One piece is done. `result` is `None` for a mutant.
    fn advance(&self, page: &str, result: Option<&ProofResult>);
    /// So many of a long sweep's cases are done.
    fn sweep(&self, page: &str, done: usize, cases: usize);
}

/// Tells nobody.
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &str, _: usize) {}
    fn advance(&self, _: &str, _: Option<&ProofResult>) {}
    fn sweep(&self, _: &str, _: usize, _: usize) {}
}

/// The [`Outcome::adapter`] that proving every page would give.
pub fn adapter_for(project: &Project, engine: &Engine) -> Option<AdapterInfo> {
    let has_cells = project.pages.iter().any(|page| !page.cells.is_empty());
    has_cells.then(|| engine.adapter().ok())?
}

pub fn prove(
    project: &Project,
    options: &Options,
    engine: &Engine,
    progress: &dyn Progress,
) -> Outcome {
    let mut outcome = Outcome::default();
    let shard = options
        .shard
        .map_or(Shard::WHOLE, |(number, count)| Shard { number, count });
    let selection = Selection::new(project, &options.filters, shard, &mut outcome.diagnostics);
    let has_cells = project
        .pages
        .iter_enumerated()
        .any(|(id, page)| selection.has_page(id) && !page.cells.is_empty());
    let cache_root = options.use_cache.then_some(&project.root);
    let verdicts = Cache::new(cache_root, "proofs");
    let outlines = Cache::new(cache_root, "pages");

    std::thread::scope(|scope| {
        // Loading the drivers takes longer than compiling most libraries, so the two overlap.
        if has_cells {
            scope.spawn(|| engine.adapter());
        }
        let mut workspace = Workspace::load(project, &mut outcome.diagnostics);
        workspace.timeout = Some(options.timeout);
        outcome.laws = workspace.check_laws(&selection, &outlines, &mut outcome.diagnostics);
        deadline::sleep_until(options.not_before);
        let prover = Prover {
            compilation: &workspace,
            selection: &selection,
            options,
            engine,
            cache: &verdicts,
            outlines: &outlines,
            progress,
        };
        outcome.has_searched = prover.searches();
        prove_pages(&prover, &mut outcome);
        if options.mutate {
            mutate::run(&prover, &mut outcome);
        }
    });
    verdicts.tidy(selection.proof_count());
    outlines.tidy(project.pages.len() + project.shaders.len());

    if has_cells && let Ok(adapter) = engine.adapter() {
        outcome.diagnostics.extend(engine.fallback_warning());
        outcome.adapter = Some(adapter);
    }
    settle(&mut outcome.diagnostics);
    tidy(&mut outcome.machine_faults);
    outcome
}

fn prove_pages(prover: &Prover, outcome: &mut Outcome) {
    let workspace = prover.compilation;
    let pages = &workspace.project.pages;
    prover
        .progress
        .begin("proving", prover.selection.proof_count());
    let mut outlines = IndexVec::new();
    for proved in par_map(pages, |id, _| prover.page(id)) {
        outcome.diagnostics.extend(proved.diagnostics);
        outcome.machine_faults.extend(proved.machine_faults);
        outcome.pages.push(proved.results);
        outlines.push(proved.outline);
    }
    workspace.cross_reference(&mut outcome.laws, &outlines, Examples::OfUnreached);
}
