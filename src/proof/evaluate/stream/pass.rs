//! One pass over a stream, on several threads.
//!
//! The adapter gets a batch of cases at a time, which is enough to keep it busy. The host takes each batch in
//! stretches that fit its cache. Batches are summed in their order, so the result does not depend on the threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::sink::{Sink, Summed};
use super::swept::{Batch, SweptCall};
use super::{Deferred, Streams};
use crate::ir::{Executor, Instruction, Slot, Source};
use crate::proof::STACK_BYTES;
use crate::proof::evaluate::{Evaluation, Outcome};

const STRETCH_CASES: usize = 1 << 13;
/// Where each stretch goes to the adapter and back, a longer one hides more of that.
const UPLOADED_STRETCH_CASES: usize = 1 << 16;
const SHORTEST_STRETCH: usize = 1 << 8;
/// Of all the values of a stretch, and of all the results of a batch. These bound the memory.
const MOST_STRETCH_NUMBERS: usize = 1 << 19;
const MOST_BATCH_WORDS: usize = 1 << 19;
/// Each has a device of its own.
const MOST_HELPERS: usize = 5;

/// How many more threads the passes of all proofs may start. They are not rayon's, where a thread that waits takes on
/// other proofs, whose time would then count against this one's limit.
static FREE_HELPERS: LazyLock<AtomicUsize> = LazyLock::new(|| {
    let others = rayon::current_num_threads() - 1;
    AtomicUsize::new(others.min(MOST_HELPERS))
});

struct Helpers(usize);

impl Drop for Helpers {
    fn drop(&mut self) {
        FREE_HELPERS.fetch_add(self.0, Ordering::Relaxed);
    }
}

struct Pass<'p, 'a> {
    sinks: &'p [Sink<'a>],
    steps: Vec<Step<'a>>,
    cases: usize,
    stretch: usize,
    batch: usize,
    next_batch: AtomicUsize,
    folded: Mutex<Folded>,
}

struct Step<'a> {
    slot: Slot,
    deferred: Deferred<'a>,
    swept: Option<SweptCall<'a>>,
}

#[derive(Default)]
struct Folded {
    /// Of the first so many batches.
    batches: usize,
    sum: Option<Outcome<Vec<Summed>>>,
    /// Batches that were done before one that precedes them.
    waiting: BTreeMap<usize, Outcome<Vec<Summed>>>,
}

impl<'a> Evaluation<'a> {
    /// What each sink makes of its stream. They all have as many cases.
    pub(super) fn pass_over(&mut self, sinks: &[Sink<'a>]) -> Outcome<Vec<Summed>> {
        let pass = Pass::new(self, sinks)?;
        let helpers = Helpers(FREE_HELPERS.swap(0, Ordering::Relaxed));
        let worker = || Evaluation {
            streams: Streams::default(),
            ..self.fork()
        };
        let workers = std::thread::scope(|scope| {
            let help = |_| {
                let worker = worker();
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                // Without a helper the pass is only slower.
                thread.spawn_scoped(scope, || pass.work(worker)).ok()
            };
            let threads: Vec<_> = (0..helpers.0).filter_map(help).collect();
            let mut workers = vec![pass.work(worker())];
            for thread in threads {
                workers.push(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            workers
        });
        let swept = pass.steps.iter().filter_map(|step| step.swept.as_ref());
        swept.for_each(|call| self.list(call.listing()));
        workers.into_iter().for_each(|worker| self.adopt(worker));
        let folded = pass
            .folded
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        folded.sum.expect("a stream has a batch")
    }
}

impl<'p, 'a> Pass<'p, 'a> {
    fn new(evaluation: &Evaluation<'a>, sinks: &'p [Sink<'a>]) -> Outcome<Self> {
        let mut steps = Vec::new();
        for (slot, deferred) in evaluation.needed_for(sinks.iter().flat_map(Sink::inputs)) {
            let swept = SweptCall::new(evaluation, deferred.instruction)?;
            steps.push(Step {
                slot,
                deferred,
                swept,
            });
        }
        let longest = match steps.iter().any(Step::is_uploaded) {
            true => UPLOADED_STRETCH_CASES,
            false => STRETCH_CASES,
        };
        let fitting = |numbers: usize, width: usize| 1 << (numbers / width.max(1)).max(1).ilog2();
        let width = steps.iter().map(Step::width).sum();
        let stretch = usize::clamp(
            fitting(MOST_STRETCH_NUMBERS, width),
            SHORTEST_STRETCH,
            longest,
        );
        let swept_width = steps
            .iter()
            .filter(|step| step.swept.is_some())
            .map(Step::width)
            .sum();
        Ok(Self {
            sinks,
            cases: sinks[0].cases,
            stretch,
            batch: stretch.max(fitting(MOST_BATCH_WORDS, swept_width)),
            steps,
            next_batch: AtomicUsize::new(0),
            folded: Mutex::default(),
        })
    }

    fn work(&self, mut worker: Evaluation<'a>) -> Evaluation<'a> {
        let batches = self.cases.div_ceil(self.batch);
        loop {
            let batch = self.next_batch.fetch_add(1, Ordering::Relaxed);
            if batch >= batches {
                return worker;
            }
            let first = batch * self.batch;
            let sums = self.run_batch(&mut worker, first..self.cases.min(first + self.batch));
            let is_decided = sums.as_ref().map_or(true, |sums| {
                worker.setting.only_judges && sums.iter().any(Summed::has_failed)
            });
            if is_decided {
                // Every earlier batch has been taken, so the first failure is still found.
                self.next_batch.fetch_max(batches, Ordering::Relaxed);
            }
            let mut folded = self.folded.lock().unwrap_or_else(PoisonError::into_inner);
            folded.add(batch, sums);
            (worker.setting.on_sweep)(self.cases.min(folded.batches * self.batch), self.cases);
        }
    }

    fn run_batch(&self, worker: &mut Evaluation<'a>, cases: Range<usize>) -> Outcome<Vec<Summed>> {
        let run_swept = |step: &Step| step.swept.as_ref()?.run(worker.setting, &cases);
        let results: Vec<Option<Batch>> = self.steps.iter().map(run_swept).collect();
        let mut sums = Vec::new();
        for first in cases.clone().step_by(self.stretch) {
            worker.watch_clock(self.sinks[0].span)?;
            let stretch = first..cases.end.min(first + self.stretch);
            for (step, batch) in self.steps.iter().zip(&results) {
                let instruction = step.deferred.instruction;
                let array = match (
                    step.deferred.sequence,
                    step.swept.as_ref().zip(batch.as_ref()),
                ) {
                    (Some(sequence), _) => sequence.stretch(stretch.clone()),
                    (_, Some((call, batch))) => call.stretch(worker, batch, stretch.clone())?,
                    _ => {
                        worker.instructions(std::slice::from_ref(instruction))?;
                        continue;
                    }
                };
                worker.slots.insert(step.slot, Arc::new(array));
                worker.weigh(instruction);
            }
            let taken = self.sinks.iter().map(|sink| sink.take(worker));
            absorb(&mut sums, taken.collect::<Outcome<_>>()?);
        }
        Ok(sums)
    }
}

impl Step<'_> {
    fn width(&self) -> usize {
        match self.deferred.instruction {
            Instruction::Bind(_, Source::Map(value), _) => value.ty.width(),
            Instruction::Bind(_, Source::Call(call), _) => call.result.width(),
            _ => 1,
        }
    }

    /// Whether its arguments go to the adapter with each stretch.
    fn is_uploaded(&self) -> bool {
        match self.deferred.instruction {
            Instruction::Bind(_, Source::Call(call), _) => {
                call.executor == Executor::Adapter && self.swept.is_none()
            }
            other => matches!(other, Instruction::Pass(_)),
        }
    }
}

impl Folded {
    fn add(&mut self, batch: usize, sums: Outcome<Vec<Summed>>) {
        self.waiting.insert(batch, sums);
        while let Some(next) = self.waiting.remove(&self.batches) {
            self.batches += 1;
            match (self.sum.get_or_insert(Ok(Vec::new())), next) {
                (Ok(sums), Ok(later)) => absorb(sums, later),
                (sum @ Ok(_), Err(abort)) => *sum = Err(abort),
                (Err(_), _) => {}
            }
        }
    }
}

fn absorb(sums: &mut Vec<Summed>, later: Vec<Summed>) {
    if sums.is_empty() {
        *sums = later;
    } else {
        sums.iter_mut()
            .zip(later)
            .for_each(|(sum, later)| sum.absorb(later));
    }
}
