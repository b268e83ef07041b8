//! Compiles a project and runs its proofs.

mod cache;
mod compilation;
mod engine;
mod evaluate;
mod export;
mod live;
mod mutate;
mod outline;
mod page;
mod results;
mod selection;

use std::time::Duration;

use rayon::prelude::*;

pub use engine::Engine;
pub use export::export;
pub use results::*;
pub use selection::matches;

use crate::project::Project;
use cache::Cache;
use compilation::Compilation;
use page::Prover;
use selection::Selection;

/// The stack that a thread needs to compile the deepest source that the limits allow.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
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
}

/// Told of the work as it goes, from any thread.
pub trait Progress: Sync {
    /// A stage ("proving", "mutating") of `total` pieces of work begins.
    fn begin(&self, stage: &str, total: usize);
    /// One piece is done. `result` is `None` for a mutant.
    fn advance(&self, page: &str, result: Option<&ProofResult>);
}

pub fn prove(
    project: &Project,
    options: &Options,
    engine: &Engine,
    progress: &dyn Progress,
) -> Outcome {
    let mut outcome = Outcome::default();
    let selection = Selection::new(
        project,
        &options.filters,
        options.shard,
        &mut outcome.diagnostics,
    );
    let has_cells = project
        .pages
        .iter()
        .enumerate()
        .any(|(index, page)| selection.has_page(index) && !page.cells.is_empty());
    let [cache, outlines] = ["proofs", "pages"]
        .map(|kind| Cache::new(options.use_cache.then_some(&project.root), kind));
    std::thread::scope(|scope| {
        // Loading the drivers takes longer than compiling most libraries, so the two overlap.
        if has_cells {
            scope.spawn(|| engine.adapter());
        }
        let compilation = Compilation::new(project, &mut outcome.diagnostics);
        outcome.laws = compilation.check_laws(&selection, &mut outcome.diagnostics);
        progress.begin("proving", selection.proofs());
        let prover = Prover {
            compilation: &compilation,
            selection: &selection,
            options,
            engine,
            cache: &cache,
            outlines: &outlines,
            progress,
        };
        let pages: Vec<_> = (0..project.pages.len())
            .into_par_iter()
            .map(|page| prover.page(page))
            .collect();
        for (page, proved) in project.pages.iter().zip(pages) {
            outcome.diagnostics.extend(proved.diagnostics);
            outcome.machine_faults.extend(proved.machine_faults);
            if let Some(law) = page.law {
                outcome.laws[law]
                    .uses
                    .extend(compilation.uses(law, &proved.references));
            }
            outcome.pages.push(proved.results);
        }
        if options.mutate {
            outcome.mutation = Some(mutate::run(
                &prover,
                &outcome.pages,
                &mut outcome.machine_faults,
            ));
        }
    });
    cache.tidy(selection.proofs());
    outlines.tidy(project.pages.len());
    if has_cells && let Ok(adapter) = engine.adapter() {
        outcome.diagnostics.extend(engine.fallback_warning());
        outcome.adapter = Some(adapter);
    }
    // A mistake in a function is found again by each page that reaches it.
    tidy(&mut outcome.diagnostics);
    tidy(&mut outcome.machine_faults);
    outcome.laws.iter_mut().for_each(|law| tidy(&mut law.uses));
    outcome
}

fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
