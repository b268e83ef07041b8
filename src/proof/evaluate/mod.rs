//! Runs a proof's script. This module owns cases and steps: everything below it sees single elements or whole programs.

mod array;
mod cases;
mod every;
mod evidence;
mod expectation;
mod figure;
mod format;
mod judging;
mod kernels;
mod map;
mod origin;
mod passes;
mod places;
mod portable;
mod print;
mod reduction;
mod resources;
mod search;
mod series;
mod statistics;
mod stream;
mod untaken;

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Content, Engine, Listing};
use crate::check::Script;
use crate::deadline::Deadline;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Claim, Expr, Instruction, Series, Shows, Slot, Source, Statement, Stop};
use array::{Array, Shape};
use evidence::Evidence;
pub use kernels::require_room;
use stream::Streams;

pub struct Setting<'a> {
    pub engine: &'a Engine,
    pub seed: u64,
    pub timeout: Duration,
    pub deadline: Deadline,
    /// Stop at the first failure.
    pub only_judges: bool,
    /// Look for the worst input of each expectation.
    pub searches: bool,
    /// Judge each expectation under the errors that WGSL allows.
    pub judges_portability: bool,
    /// Told how many of a long sweep's cases are done, of how many.
    pub on_sweep: &'a (dyn Fn(usize, usize) + Sync),
}

/// What each statement that shows something gave, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Verdict {
    pub outputs: Vec<(Content, Option<Failure>)>,
    /// Each with the position of the output at which it is shown.
    pub warnings: Vec<(usize, Failure)>,
    pub listings: Vec<Listing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub details: Vec<String>,
    /// Places in the laws. Lines may move, so a verdict that has any is not cached.
    #[serde(skip)]
    pub related: Vec<(Span, String)>,
}

/// Why a script stopped before its end.
#[derive(Clone, Debug)]
pub enum Abort {
    /// In the source, though only running it shows so.
    Mistake(Diagnostic),
    Failed(Diagnostic),
    Cut(Diagnostic),
    Machine(Diagnostic),
}

impl Abort {
    pub fn mistake(span: Span, message: impl Into<String>) -> Self {
        Self::Mistake(Diagnostic::error(span, message))
    }

    fn failed(span: Span, message: impl Into<String>) -> Self {
        Self::Failed(Diagnostic::error(span, message))
    }
}

type Outcome<T> = Result<T, Abort>;

impl Setting<'_> {
    /// `span` is what was being evaluated.
    fn stopped(&self, stop: Stop, span: Span) -> Abort {
        match stop {
            Stop::Fault(fault) => {
                let site = fault.site;
                let error = Diagnostic::error(site.span, fault.message());
                let is_inside = site.span.file == span.file
                    && span.start <= site.span.start
                    && site.span.end <= span.end;
                Abort::Failed(if is_inside {
                    error
                } else {
                    error.related(span, "reached from here")
                })
            }
            Stop::NotFinite(at) => {
                let error = Diagnostic::error(
                    at,
                    "a NaN or an infinity entered this, where it could pass for an answer",
                );
                Abort::Failed(error.hint(
                    "if those elements are not part of the claim, leave them out with `where`",
                ))
            }
            Stop::Timeout => {
                let error = Diagnostic::error(
                    span,
                    format!(
                        "the proof ran past its time limit of {} s",
                        self.timeout.as_secs_f64()
                    ),
                );
                Abort::Failed(error.hint("`--timeout SECONDS` sets the limit"))
            }
            Stop::TooLarge(message) => Abort::mistake(span, message),
            Stop::Cut => {
                let error = Diagnostic::error(
                    span,
                    "the adapter ended a loop of this kernel early, so there is no result",
                );
                Abort::Cut(error.hint("lavapipe allows an invocation 65,535 loop iterations in all: spread the work over steps or rows, or use another adapter"))
            }
            Stop::Machine(message) => Abort::Machine(Diagnostic::error(span, message)),
        }
    }

    pub fn stopped_run(&self, stop: Stop, span: Span) -> Abort {
        let Stop::Fault(fault) = stop else {
            return self.stopped(stop, span);
        };
        let when = match fault.step {
            0 => "in `start`".to_owned(),
            step => format!("in step {step}"),
        };
        match self.stopped(stop, span) {
            Abort::Failed(error) => {
                Abort::Failed(error.hint(format!("{when}, at row {}", fault.row)))
            }
            other => other,
        }
    }
}

struct Evaluation<'a> {
    setting: &'a Setting<'a>,
    slots: HashMap<Slot, Arc<Array>>,
    /// The slots that some instruction reads. No other field of a run is recorded.
    read: BTreeSet<Slot>,
    /// How often each generator has drawn: one in a sweep draws afresh for each case.
    draws: HashMap<u64, u64>,
    verdict: Verdict,
    script: &'a Script,
    evidence: Evidence<'a>,
    /// An `==` since the last output has held only modulo 2^32.
    has_wrapped: Cell<bool>,
    /// Where each run so far that was not finite first went wrong.
    blow_ups: Vec<String>,
    streams: Streams<'a>,
    /// Runs kernels in the adapter's place.
    emulated: Option<&'a portable::Emulated<'a>>,
}

pub fn run(script: &Script, setting: &Setting) -> (Verdict, Option<Abort>) {
    let mut evaluation = Evaluation::new(script, setting);
    let outcome = evaluation.instructions(&script.instructions);
    let mut abort = outcome.and_then(|()| evaluation.conclude()).err();
    if let Some(Abort::Failed(failure)) = &mut abort {
        failure.hints.append(&mut evaluation.blow_ups);
    }
    (evaluation.verdict, abort)
}

impl<'a> Evaluation<'a> {
    fn new(script: &'a Script, setting: &'a Setting<'a>) -> Self {
        let mut read = BTreeSet::new();
        script
            .instructions
            .iter()
            .for_each(|instruction| instruction.add_inputs(&mut read));
        Self {
            setting,
            slots: HashMap::new(),
            read,
            draws: HashMap::new(),
            verdict: Verdict::default(),
            script,
            evidence: Evidence::new(script),
            has_wrapped: Cell::new(false),
            blow_ups: Vec::new(),
            streams: Streams::default(),
            emulated: None,
        }
    }

    /// An evaluation with the same values, in which instructions can be run on other cases.
    fn fork(&self) -> Self {
        Self {
            setting: self.setting,
            slots: self.slots.clone(),
            read: self.read.clone(),
            draws: self.draws.clone(),
            verdict: Verdict::default(),
            script: self.script,
            evidence: self.evidence.forked(),
            has_wrapped: Cell::new(false),
            blow_ups: Vec::new(),
            streams: self.streams.forked(),
            emulated: self.emulated,
        }
    }

    /// Takes over what a fork has run on this one's behalf.
    fn adopt(&mut self, fork: Self) {
        self.evidence.absorb(fork.evidence);
        self.has_wrapped
            .update(|before| before || fork.has_wrapped.get());
        fork.verdict
            .listings
            .into_iter()
            .for_each(|listing| self.list(listing));
    }

    fn list(&mut self, listing: Listing) {
        if !self
            .verdict
            .listings
            .iter()
            .any(|known| known.wgsl == listing.wgsl)
        {
            self.verdict.listings.push(listing);
        }
    }

    fn instructions(&mut self, instructions: &'a [Instruction]) -> Outcome<()> {
        for (position, instruction) in instructions.iter().enumerate() {
            self.require_followed(instruction)?;
            let outcome = match self.defers(instruction, &instructions[position + 1..]) {
                Ok(true) => continue,
                Ok(false) => self.instruction(instruction),
                Err(abort) => Err(abort),
            };
            self.settle(instruction, outcome)?;
            self.weigh(instruction);
            if self.setting.only_judges && matches!(self.verdict.outputs.last(), Some((_, Some(_))))
            {
                break;
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &'a Instruction) -> Outcome<()> {
        match instruction {
            Instruction::Bind(slot, source, span) => {
                let ranges = self.source_of_ranges(instruction);
                let value = ranges.unwrap_or_else(|| self.source(source, *span))?;
                self.slots.insert(*slot, value);
            }
            Instruction::Pass(pass) => self.pass(pass)?,
            Instruction::Run(run) => self.run(run)?,
            Instruction::Sweep(sweep) => self.sweep(sweep)?,
            Instruction::Output(statement) => {
                let (content, mut failure) = self.output(statement)?;
                if let Some(failure) = &mut failure {
                    failure.details.extend(self.blow_ups.iter().cloned());
                }
                if self.has_wrapped.take() {
                    self.verdict
                        .warnings
                        .push((self.verdict.outputs.len(), expectation::wrap_warning()));
                }
                self.verdict.outputs.push((content, failure));
            }
        }
        Ok(())
    }

    fn conclude(&mut self) -> Outcome<()> {
        let is_claim = |(content, _): &(Content, _)| matches!(content, Content::Expectation(_));
        let first_claim = self.verdict.outputs.iter().position(is_claim);
        let warning = self.evidence.conclusion()?;
        self.verdict.warnings.extend(first_claim.zip(warning));
        if self.setting.judges_portability && !self.setting.only_judges {
            self.judge_portability()?;
        }
        Ok(())
    }

    fn source(&mut self, source: &Source, span: Span) -> Outcome<Arc<Array>> {
        self.watch_clock(span)?;
        Ok(Arc::new(match source {
            Source::Map(value) => return self.map(value),
            Source::List(items) => cases::stacked(&self.maps(items)?, span)?,
            Source::Generate {
                generator,
                operands,
                stream,
            } => self.generate(*generator, operands, *stream, span)?,
            Source::Data(numbers) => {
                let shape = Shape {
                    cases: Some(numbers.0.len()),
                    ..Shape::SINGLE
                };
                Array::new(shape, 1, numbers.0.to_vec())
            }
            Source::Summarise {
                summary,
                value,
                filter,
                over,
            } => self.summarise(summary, value, filter.as_ref(), *over, span)?,
            Source::Cumulative { value, along } => self.cumulative(value, *along)?,
            Source::Interpolate { operands, along } => self.interpolate(operands, *along, span)?,
            Source::Grid(lists) => cases::grid(&self.maps(lists)?, span)?,
            Source::Call(call) => self.call(call, span)?,
            Source::Every { domain, ends } => {
                let sequence = self.sequence(*domain, ends, span)?;
                sequence.stretch(0..sequence.cases)
            }
            Source::Reduce { .. } | Source::Extreme { .. } => self.reduce(source, span)?,
            Source::Pick {
                value,
                axis,
                position,
            } => {
                let number = self.number(position)?;
                match self.streamed_cases([value]) {
                    Some(cases) => self
                        .streamed_case(value, series::case_among(cases, number, position.span)?)?,
                    None => series::pick(&*self.map(value)?, *axis, number, position.span)?,
                }
            }
            Source::Series {
                function,
                operands,
                along,
            } => match (function, self.streamed_cases(operands)) {
                (Series::First, Some(_)) => self.streamed_case(&operands[0], 0)?,
                (Series::Last, Some(cases)) => self.streamed_case(&operands[0], cases - 1)?,
                _ => series::along(*function, &self.maps(operands)?, *along, span)?,
            },
        }))
    }

    fn output(
        &mut self,
        Statement { span, shows }: &Statement,
    ) -> Outcome<(Content, Option<Failure>)> {
        let content = match shows {
            Shows::Expectation(claim) => return self.expectation(claim, *span),
            Shows::Print { text, values } => self.print(text, values)?,
            Shows::Plot(plot) => Content::Plot(self.figure(plot, *span)?),
            Shows::Quote(value) => Content::Quote(print::quoted(&*self.sound(value)?, &value.ty)),
        };
        Ok((content, None))
    }

    fn expectation(&mut self, claim: &Claim, span: Span) -> Outcome<(Content, Option<Failure>)> {
        let tally = match self.streamed_tally(claim) {
            Some(tally) => tally,
            None => self.tally(claim, span)?,
        };
        let suspect = tally.worst_case();
        let (mut expectation, mut failure) = tally.finish()?;
        let is_decided = self.setting.only_judges && failure.is_some();
        if self.setting.searches
            && !is_decided
            && let Some((search, found)) = self.search(claim, span, suspect)?
        {
            expectation.passed &= !search.fails;
            expectation.search = Some(search);
            failure = search::joined(failure, found);
        }
        Ok((Content::Expectation(expectation), failure))
    }

    fn watch_clock(&self, span: Span) -> Outcome<()> {
        if self.setting.deadline.has_passed() {
            Err(self.setting.stopped(Stop::Timeout, span))
        } else {
            Ok(())
        }
    }

    fn maps<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Outcome<Vec<Arc<Array>>> {
        exprs.into_iter().map(|expr| self.map(expr)).collect()
    }

    /// A value of which every element is needed.
    fn sound(&self, expr: &Expr) -> Outcome<Arc<Array>> {
        let value = self.map(expr)?;
        value.require_sound().map(|()| value)
    }

    fn number(&self, expr: &Expr) -> Outcome<f64> {
        Ok(self.sound(expr)?.data[0])
    }
}
