//! Some of a proof's claims, with what is needed to evaluate them again on another adapter.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::bounds::always_holds;
use super::boxes::Boxes;
use super::emulated::{Bench, Emulated, Findings, Kind, Picks, Trial};
use super::{Doubt, Guarded};
use crate::diagnostic::Span;
use crate::ir::{Claim, Expr, Instruction, Slot};
use crate::proof::evaluate::array::Array;
use crate::proof::evaluate::judging::Sides;
use crate::proof::evaluate::{Abort, Evaluation, Failure, Outcome, Setting};

/// What the host's own work on one element costs, in instructions.
const COST_OF_AN_ELEMENT: u64 = 30;

#[derive(Clone, Copy)]
pub struct Question<'s> {
    pub claim: &'s Claim,
    pub span: Span,
}

impl Question<'_> {
    pub fn inputs(&self) -> BTreeSet<Slot> {
        self.claim
            .expressions()
            .into_iter()
            .flat_map(Expr::inputs)
            .collect()
    }
}

pub struct Inquiry<'s> {
    /// The proof as it ran on the adapter.
    pub original: &'s Evaluation<'s>,
    /// The values that are the same on every adapter.
    pub fixed: HashMap<Slot, Arc<Array>>,
    /// The instructions that give the others.
    pub varying: &'s [&'s Instruction],
    pub bench: &'s Bench,
}

/// How a claim fared with one set of picks.
pub enum Answer<'s> {
    Judged(Sides<'s>, Option<Failure>),
    /// A kernel faulted on the way, or a value could not be computed.
    Stopped(Failure),
    Unknown,
}

impl<'s> Answer<'s> {
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Judged(_, failure) => failure.as_ref(),
            Self::Stopped(failure) => Some(failure),
            Self::Unknown => None,
        }
    }

    pub fn sides(&self) -> Option<&Sides<'s>> {
        if let Self::Judged(sides, _) = self {
            Some(sides)
        } else {
            None
        }
    }
}

pub fn inputs_of(instruction: &Instruction) -> BTreeSet<Slot> {
    let mut inputs = BTreeSet::new();
    instruction.add_inputs(&mut inputs);
    inputs
}

/// Those of the instructions that the slots need, in order.
pub fn needed<'i>(
    instructions: &[&'i Instruction],
    mut slots: BTreeSet<Slot>,
) -> Vec<&'i Instruction> {
    let mut needed = Vec::new();
    for &instruction in instructions.iter().rev() {
        if slots.range(instruction.outputs()).next().is_some() {
            instruction.add_inputs(&mut slots);
            needed.push(instruction);
        }
    }
    needed.reverse();
    needed
}

/// Why a value is missing.
type Lack = Result<Abort, Doubt>;

impl<'s> Inquiry<'s> {
    /// Evaluates what the questions need, and has `judge` answer each.
    fn evaluate<T>(
        &self,
        emulated: &Emulated,
        questions: &[Question<'s>],
        judge: impl Fn(&Evaluation, Question<'s>) -> Outcome<T>,
    ) -> Outcome<Vec<Result<T, Lack>>> {
        let setting = Setting {
            only_judges: true,
            searches: false,
            ..*self.original.setting
        };
        let mut evaluation = Evaluation::new(self.original.script, &setting);
        evaluation.slots = self.fixed.clone();
        evaluation.emulated = Some(emulated);
        let lack = |abort: Abort| {
            self.original.watch_clock(self.original.script.heading)?;
            Ok(emulated.doubt.lock().take().map_or(Ok(abort), Err))
        };
        let mut lacks: Vec<(&Instruction, Lack)> = Vec::new();
        let inherited = |lacks: &[(&Instruction, Lack)], inputs: BTreeSet<Slot>| {
            let cause = lacks
                .iter()
                .find(|(lacking, _)| inputs.range(lacking.outputs()).next().is_some());
            cause.map(|(_, lack)| lack.clone())
        };
        for instruction in needed(
            self.varying,
            questions.iter().flat_map(Question::inputs).collect(),
        ) {
            if let Some(cause) = inherited(&lacks, inputs_of(instruction)) {
                lacks.push((instruction, cause));
            } else if let Err(abort) = evaluation.instructions(std::slice::from_ref(instruction)) {
                lacks.push((instruction, lack(abort)?));
            }
        }
        let elements: usize = evaluation
            .slots
            .values()
            .map(|value| value.shape.len())
            .max()
            .unwrap_or(0);
        self.bench.allow(
            self.bench
                .left()
                .saturating_sub(COST_OF_AN_ELEMENT * elements as u64),
        );
        let answer = |question: &Question<'s>| match inherited(&lacks, question.inputs()) {
            Some(cause) => Ok(Err(cause)),
            None => judge(&evaluation, *question)
                .map_or_else(|abort| lack(abort).map(Err), |answer| Ok(Ok(answer))),
        };
        questions.iter().map(answer).collect()
    }

    /// For each question, nothing if it holds over the intervals, or else why that could not be shown.
    pub fn over_intervals(&self, questions: &[Question<'s>]) -> Outcome<Vec<Option<Doubt>>> {
        let emulated = Emulated {
            bench: self.bench,
            kind: Kind::Intervals(Boxes::default()),
            doubt: Guarded::default(),
        };
        let boxes = emulated.boxes().expect("it was made with boxes");
        let answers = self.evaluate(
            &emulated,
            questions,
            |evaluation, Question { claim, span }| {
                let sides = evaluation.sides(claim, span)?;
                let is_bounded = |array: &Array| {
                    array
                        .data
                        .iter()
                        .all(|number| boxes.open(*number).is_bounded())
                };
                Ok(match always_holds(&sides, boxes) {
                    true => None,
                    false if sides.parts().all(is_bounded) => Some(Doubt::Wide),
                    false => Some(Doubt::Unbounded),
                })
            },
        )?;
        let doubt = |lack: Lack| Some(lack.err().unwrap_or(Doubt::Wide));
        Ok(answers
            .into_iter()
            .map(|answer| answer.unwrap_or_else(doubt))
            .collect())
    }

    pub fn trial(
        &self,
        picks: &Picks,
        questions: &[Question<'s>],
    ) -> Outcome<(Vec<Answer<'s>>, Findings)> {
        let trial = Trial {
            picks,
            findings: Guarded::default(),
        };
        let emulated = Emulated {
            bench: self.bench,
            kind: Kind::Trial(trial),
            doubt: Guarded::default(),
        };
        let answers = self.evaluate(
            &emulated,
            questions,
            |evaluation, Question { claim, span }| {
                let (_, failure) = evaluation.tally(claim, span)?.finish()?;
                Ok(Answer::Judged(evaluation.sides(claim, span)?, failure))
            },
        )?;
        let stopped = |lack: Lack| match lack {
            Ok(Abort::Failed(error)) => Answer::Stopped(Failure {
                related: error
                    .span
                    .map(|span| (span, error.message.clone()))
                    .into_iter()
                    .collect(),
                message: error.message,
                details: error.hints,
            }),
            _ => Answer::Unknown,
        };
        let answers = answers
            .into_iter()
            .map(|answer| answer.unwrap_or_else(stopped))
            .collect();
        let Kind::Trial(trial) = &emulated.kind else {
            unreachable!("it was made for a trial")
        };
        let findings = std::mem::take(&mut *trial.findings.lock());
        Ok((answers, findings))
    }
}
