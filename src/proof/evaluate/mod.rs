//! Runs a proof's script. This module owns cases and steps: everything below it sees single elements or whole programs.

mod array;
mod cases;
mod evidence;
mod expectation;
mod figure;
mod format;
mod kernels;
mod origin;
mod passes;
mod places;
mod print;
mod reduction;
mod resources;
mod series;
mod statistics;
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
use crate::interpret::{Budget, Evaluator, Mode, POISON};
use crate::ir::{Expr, ExprKind, Instruction, Shows, Slot, Source, Statement, Stop};
use array::{Array, Shape};
use evidence::Evidence;
pub use kernels::require_room;

pub struct Setting<'a> {
    pub engine: &'a Engine,
    pub seed: u64,
    pub timeout: Duration,
    pub deadline: Deadline,
    /// Stop at the first failure.
    pub only_judges: bool,
}

/// What each statement that shows something gave, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Verdict {
    pub outputs: Vec<(Content, Option<Failure>)>,
    /// Each with the position of the output at which it is shown.
    pub warnings: Vec<(usize, Failure)>,
    pub listings: Vec<Listing>,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub details: Vec<String>,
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
}

pub fn run(script: &Script, setting: &Setting) -> (Verdict, Option<Abort>) {
    let mut read = BTreeSet::new();
    script
        .instructions
        .iter()
        .for_each(|instruction| instruction.add_inputs(&mut read));
    let mut evaluation = Evaluation {
        setting,
        slots: HashMap::new(),
        read,
        draws: HashMap::new(),
        verdict: Verdict::default(),
        script,
        evidence: Evidence::new(script),
        has_wrapped: Cell::new(false),
        blow_ups: Vec::new(),
    };
    let outcome = evaluation.instructions(&script.instructions);
    let mut abort = outcome.and_then(|()| evaluation.conclude()).err();
    if let Some(Abort::Failed(failure)) = &mut abort {
        failure.hints.append(&mut evaluation.blow_ups);
    }
    (evaluation.verdict, abort)
}

impl Evaluation<'_> {
    fn instructions(&mut self, instructions: &[Instruction]) -> Outcome<()> {
        for instruction in instructions {
            let outcome = self.instruction(instruction);
            self.settle(instruction, outcome)?;
            self.weigh(instruction);
            if self.setting.only_judges && matches!(self.verdict.outputs.last(), Some((_, Some(_))))
            {
                break;
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction) -> Outcome<()> {
        match instruction {
            Instruction::Bind(slot, source, span) => {
                let value = self.source(source, *span)?;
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
            Source::Reduce {
                reduction,
                value,
                filter,
                over,
            } => {
                let filter = filter.as_ref().map(|filter| self.map(filter)).transpose()?;
                reduction::reduce(
                    *reduction,
                    &*self.map(value)?,
                    value.ty.scalar(),
                    filter.as_deref(),
                    *over,
                    span,
                )?
            }
            Source::Pick {
                value,
                axis,
                position,
            } => series::pick(
                &*self.map(value)?,
                *axis,
                self.number(position)?,
                position.span,
            )?,
            Source::Series {
                function,
                operands,
                along,
            } => series::along(*function, &self.maps(operands)?, *along, span)?,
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

    /// Evaluates an expression for each element. An element at which it stops is poisoned.
    fn map(&self, expr: &Expr) -> Outcome<Arc<Array>> {
        match &expr.kind {
            ExprKind::Input(slot) => {
                self.evidence.note_read(*slot);
                return Ok(self.slots[slot].clone());
            }
            ExprKind::Constant(numbers) => {
                return Ok(Arc::new(Array::new(
                    Shape::SINGLE,
                    numbers.0.len(),
                    numbers.0.to_vec(),
                )));
            }
            _ => {}
        }
        let mut evaluator =
            Evaluator::new(expr, Mode::Strict, Budget::Until(self.setting.deadline));
        let inputs: Vec<&Array> = evaluator.inputs().map(|slot| &*self.slots[&slot]).collect();
        let shape = Shape::of(inputs.iter().copied(), expr.span)?;
        let mut result = Array::with_room(shape, expr.ty.width(), expr.span)?;
        result.inherit(inputs.iter().copied());
        let inherited = result.poison.take();
        for (step, case) in shape.elements() {
            inputs
                .iter()
                .enumerate()
                .for_each(|(input, array)| evaluator.set(input, array.at(step, case)));
            match evaluator.evaluate() {
                Ok(numbers) => result.data.extend(numbers.iter().copied()),
                Err(stop @ Stop::Timeout) => return Err(self.setting.stopped(stop, expr.span)),
                Err(stop) => {
                    result
                        .data
                        .extend(std::iter::repeat_n(POISON, result.width));
                    result.poison.get_or_insert_with(|| {
                        inherited
                            .clone()
                            .unwrap_or_else(|| self.setting.stopped(stop, expr.span))
                    });
                }
            }
        }
        for (input, slot) in evaluator.inputs().enumerate() {
            if evaluator.has_read(input) {
                self.evidence.note_read(slot)
            } else {
                self.evidence.note_unread(slot)
            }
        }
        self.has_wrapped
            .update(|before| before || evaluator.has_wrapped());
        Ok(Arc::new(result))
    }
}
