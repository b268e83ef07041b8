//! Values with too many cases to hold.
//!
//! An instruction that works on such a stream case by case is put off. One that sums a stream up, a [`Sink`], sets off
//! a pass, which runs the instructions that were put off on one stretch of cases at a time, with the very code that
//! runs them on whole values. Every later sink that is ready rides along, so most proofs need one pass.

mod pass;
mod sample;
mod sink;
mod swept;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::array::{Array, Shape};
use super::every::Sequence;
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Instruction, MOST_CASES, PassExtent, Series, Slot, Source};
use sink::{Sink, SinkId, Summed};

/// What an evaluation has put off, and what it has found ahead of time.
#[derive(Default)]
pub struct Streams<'a> {
    /// By the first slot that each fills, which is the order in which they run.
    deferred: BTreeMap<Slot, Deferred<'a>>,
    early: HashMap<SinkId, Summed>,
}

#[derive(Clone, Copy)]
struct Deferred<'a> {
    instruction: &'a Instruction,
    cases: usize,
    /// If it is a generator.
    sequence: Option<Sequence>,
}

/// What an instruction has to do with streams.
enum Role<'a> {
    Unrelated,
    Deferred(Deferred<'a>),
    /// It takes what it needs with [`Evaluation::summed`] or [`Evaluation::gathered`].
    Reader(Vec<Sink<'a>>),
}

impl Streams<'_> {
    pub fn forked(&self) -> Self {
        Self {
            deferred: self.deferred.clone(),
            early: HashMap::new(),
        }
    }
}

impl<'a> Evaluation<'a> {
    /// Puts the instruction off and says so, or else runs any pass that it needs. `later` are those that follow it.
    pub(super) fn defers(
        &mut self,
        instruction: &'a Instruction,
        later: &'a [Instruction],
    ) -> Outcome<bool> {
        let slot = instruction.outputs().start;
        if !instruction.outputs().is_empty() {
            // In a sweep, it may have been a stream for the last case.
            self.streams.deferred.remove(&slot);
        }
        match self.role(instruction)? {
            Role::Unrelated => Ok(false),
            Role::Reader(sinks) => {
                for sink in sinks {
                    self.ensure(sink, later)?;
                }
                Ok(false)
            }
            Role::Deferred(deferred) => {
                self.streams.deferred.insert(slot, deferred);
                // It may fault even though nothing reads it.
                if deferred.sequence.is_none() && !self.read.contains(&slot) {
                    self.pass_over(&[Sink::unread(slot, deferred.cases, span_of(instruction))])?;
                }
                Ok(true)
            }
        }
    }

    /// How many cases the streams have that these read, if they read any.
    pub(super) fn streamed_cases<'e>(
        &self,
        values: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<usize> {
        if self.streams.deferred.is_empty() {
            return None;
        }
        let mut slots = values.into_iter().flat_map(Expr::inputs);
        slots.find_map(|slot| Some(self.streams.deferred.get(&slot)?.cases))
    }

    /// The same, but it fails unless all else that they read is a single value.
    fn cases_of(&self, values: &[&Expr], span: Span) -> Outcome<Option<usize>> {
        let Some(cases) = self.streamed_cases(values.iter().copied()) else {
            return Ok(None);
        };
        for slot in values.iter().flat_map(|value| value.inputs()) {
            let shape = match self.streams.deferred.get(&slot) {
                Some(other) => Shape::of_cases(0..other.cases),
                None => self.slots[&slot].shape,
            };
            if Shape::of_cases(0..cases).meet(shape, span)?.steps.is_some() {
                let error = too_many(span, cases, "cannot also vary over steps");
                return Err(error);
            }
        }
        Ok(Some(cases))
    }

    fn role(&self, instruction: &'a Instruction) -> Outcome<Role<'a>> {
        if let Instruction::Bind(_, Source::Every { domain, ends }, span) = instruction {
            let sequence = self.sequence(*domain, ends, *span)?;
            return Ok(match sequence.cases {
                cases if cases > MOST_CASES => Role::Deferred(Deferred {
                    instruction,
                    cases,
                    sequence: Some(sequence),
                }),
                _ => Role::Unrelated,
            });
        }
        let all = instruction.expressions();
        let Some(cases) = self.streamed_cases(all.iter().copied()) else {
            return Ok(Role::Unrelated);
        };
        let span = span_of(instruction);
        if let Some(varying) = case_by_case(instruction) {
            let is_table = |value: &&Expr| !varying.iter().any(|own| std::ptr::eq(*own, *value));
            let tables = all.into_iter().filter(is_table);
            let has_steps = |slot: Slot| {
                self.slots
                    .get(&slot)
                    .is_none_or(|table| table.shape.steps.is_some())
            };
            if tables.flat_map(Expr::inputs).any(has_steps) {
                return Err(too_many(
                    span,
                    cases,
                    "can be no table, and meet none that varies over steps",
                ));
            }
            self.cases_of(&varying, span)?;
            return Ok(Role::Deferred(Deferred {
                instruction,
                cases,
                sequence: None,
            }));
        }
        match instruction {
            Instruction::Bind(_, Source::Pick { .. }, _)
            | Instruction::Bind(
                _,
                Source::Series {
                    function: Series::First | Series::Last,
                    ..
                },
                _,
            ) => {
                self.cases_of(&all, span)?;
                Ok(Role::Reader(Vec::new()))
            }
            _ => match self.sinks(instruction)? {
                Some(sinks) => Ok(Role::Reader(sinks)),
                None if matches!(instruction, Instruction::Output(_)) => {
                    Err(too_many(span, cases, "are too many to print"))
                }
                None => Err(too_many(
                    span,
                    cases,
                    "are never held together, as this needs",
                )),
            },
        }
    }

    /// Runs a pass for the sink, unless an earlier one has served it.
    fn ensure(&mut self, sink: Sink<'a>, later: &'a [Instruction]) -> Outcome<()> {
        if self.streams.early.contains_key(&sink.id()) {
            return Ok(());
        }
        let (mut scout, mut sinks) = self.look_ahead(later);
        sinks.retain(|other| {
            other.cases == sink.cases && !self.streams.early.contains_key(&other.id())
        });
        sinks.insert(0, sink);
        let summed = scout.pass_over(&sinks);
        self.adopt(scout);
        self.streams
            .early
            .extend(sinks.iter().map(Sink::id).zip(summed?));
        Ok(())
    }

    /// The later sinks whose inputs can be had now, and an evaluation that has those.
    fn look_ahead(&self, later: &'a [Instruction]) -> (Self, Vec<Sink<'a>>) {
        let mut scout = self.fork();
        // In a sweep, these still hold the last case's values.
        for outputs in later.iter().map(Instruction::outputs) {
            scout.slots.retain(|slot, _| !outputs.contains(slot));
            scout
                .streams
                .deferred
                .retain(|slot, _| !outputs.contains(slot));
        }
        let mut sinks = Vec::new();
        for instruction in later {
            let mut inputs = BTreeSet::new();
            instruction.add_inputs(&mut inputs);
            let is_known =
                |slot| scout.slots.contains_key(slot) || scout.streams.deferred.contains_key(slot);
            if !inputs.iter().all(is_known) {
                continue;
            }
            let is_single = |slot| {
                scout
                    .slots
                    .get(slot)
                    .is_some_and(|value| value.shape.len() == 1)
            };
            let is_cheap = inputs.iter().all(is_single)
                && matches!(
                    instruction,
                    Instruction::Bind(_, Source::Map(_) | Source::Call(_), _)
                );
            // Whatever goes wrong here does so again when the instruction's turn comes.
            match scout.role(instruction) {
                Ok(Role::Deferred(deferred)) => {
                    _ = scout
                        .streams
                        .deferred
                        .insert(instruction.outputs().start, deferred)
                }
                Ok(Role::Reader(own)) => sinks.extend(own),
                Ok(Role::Unrelated) if is_cheap => {
                    _ = scout.instructions(std::slice::from_ref(instruction))
                }
                Ok(Role::Unrelated) | Err(_) => {}
            }
        }
        (scout, sinks)
    }

    /// The instructions that were put off, and that these slots need.
    fn needed_for(&self, slots: impl IntoIterator<Item = Slot>) -> Vec<(Slot, Deferred<'a>)> {
        let mut wanted: BTreeSet<Slot> = slots.into_iter().collect();
        let mut needed = Vec::new();
        for (slot, deferred) in self.streams.deferred.iter().rev() {
            if wanted.contains(slot) {
                deferred.instruction.add_inputs(&mut wanted);
                needed.push((*slot, *deferred));
            }
        }
        needed.reverse();
        needed
    }

    /// Does `work` on an evaluation in which the streams that `values` read hold only these of their cases.
    pub(super) fn gathered<T>(
        &mut self,
        values: &[&Expr],
        cases: &[usize],
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut part = self.fork();
        part.streams = Streams::default();
        for (slot, deferred) in self.needed_for(values.iter().flat_map(|value| value.inputs())) {
            match deferred.sequence {
                Some(sequence) => _ = part.slots.insert(slot, Arc::new(sequence.gathered(cases))),
                None => part.instructions(std::slice::from_ref(deferred.instruction))?,
            }
        }
        let done = work(&mut part);
        self.evidence
            .reads
            .borrow_mut()
            .absorb(part.evidence.reads.take());
        self.adopt(part);
        done
    }

    /// One case of a stream.
    pub(super) fn streamed_case(&mut self, value: &Expr, case: usize) -> Outcome<Array> {
        let only = self.gathered(&[value], &[case], |part| part.map(value))?;
        Ok(super::series::slice(&only, crate::ir::Axes::CASES, 0))
    }
}

/// If each case of what the instruction gives follows from the same case of some expressions, those.
pub fn case_by_case(instruction: &Instruction) -> Option<Vec<&Expr>> {
    match instruction {
        Instruction::Bind(_, Source::Map(value), _) => Some(vec![value]),
        Instruction::Bind(_, Source::Interpolate { operands, .. }, _) => Some(vec![&operands[0]]),
        Instruction::Bind(_, Source::Call(call), _) => {
            let values = call.arguments.iter().filter(|(.., table)| table.is_none());
            Some(
                values
                    .map(|(_, value, _)| value)
                    .chain(&call.guard)
                    .collect(),
            )
        }
        Instruction::Pass(pass) => match &pass.extent {
            PassExtent::Elements { arguments, guard } if pass.readings.is_empty() => Some(
                arguments
                    .iter()
                    .map(|(_, value)| value)
                    .chain(guard)
                    .collect(),
            ),
            _ => None,
        },
        _ => None,
    }
}

fn span_of(instruction: &Instruction) -> Span {
    match instruction {
        Instruction::Bind(.., span) => *span,
        Instruction::Pass(pass) => pass.span,
        Instruction::Run(run) => run.span,
        Instruction::Sweep(sweep) => sweep.span,
        Instruction::Output(statement) => statement.span,
    }
}

fn too_many(span: Span, cases: usize, trouble: &str) -> Abort {
    let error = Diagnostic::error(
        span,
        format!("these {cases} cases are streamed, so they {trouble}"),
    );
    Abort::Mistake(error.hint(
        "past 2^24 cases, a proof takes arithmetic, calls, reductions, `where`, `at`, expectations, lines and points",
    ))
}
