//! `--portable`: judges each claim under the errors that WGSL allows any GPU.
//!
//! The kernels that a claim needs run again on the host. If it holds over intervals around every allowed result, it
//! `holds`. If not, adapters that err in chosen ways are tried, and one on which it breaks shows that it `fails`.

mod bounds;
mod boxes;
mod emulated;
mod inquiry;
mod kernel;
mod sample;
mod sides;
mod witness;

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Evaluation, Failure, Outcome};
use crate::emulate::Unsupported;
use crate::ir::{Executor, Instruction, Shows, Source};
use crate::proof::{Content, Portability};
pub use boxes::is_box;
use emulated::Bench;
pub use emulated::Emulated;
use inquiry::{Inquiry, Question, inputs_of, needed};

/// Of the host's instructions, for one proof's intervals and again for its trials. Unlike a time, this gives the same
/// verdicts on every machine.
const INSTRUCTIONS: u64 = 1 << 26;
const MOST_CASES: usize = 1 << 16;
/// Of a stream, the worst cases are sought among an even sample of this many.
const STREAMED_SAMPLE: usize = 1 << 20;

/// Why a claim was not shown to hold.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    Wide,
    Unbounded,
    TooLong,
    Unfollowed,
    Unsupported(Unsupported),
    TooManyCases,
    /// So many cases were tried, of so many.
    Sampled(usize, usize),
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Wide => write!(
                f,
                "the intervals are too wide, and no allowed result was found that breaks it"
            ),
            Self::Unbounded => write!(
                f,
                "an operation has no promised accuracy here, or its intervals have no bounds"
            ),
            Self::TooLong => write!(f, "it is too much work to follow on the host"),
            Self::Unfollowed => write!(
                f,
                "it passes a law's result to something that takes no intervals"
            ),
            Self::Unsupported(Unsupported(feature)) => {
                write!(f, "the host does not have {feature}")
            }
            Self::TooManyCases => write!(f, "it rests on more than {MOST_CASES} cases"),
            Self::Sampled(tried, all) => write!(
                f,
                "only {tried} of its {all} cases were tried: the worst, and an even sample"
            ),
        }
    }
}

/// What changes during a run. Only one thread does so, but an evaluation must be able to go to another.
#[derive(Default)]
pub struct Guarded<T>(Mutex<T>);

impl<T> Guarded<T> {
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

type Ruling = (Portability, Option<Failure>);

fn uses_adapter(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Bind(_, Source::Call(call), _) => call.executor == Executor::Adapter,
        Instruction::Run(run) => run.executor == Executor::Adapter,
        Instruction::Pass(pass) => pass.executor == Executor::Adapter,
        Instruction::Sweep(sweep) => sweep.body.iter().any(uses_adapter),
        _ => false,
    }
}

/// The instructions whose results may differ between adapters.
fn varying(instructions: &[Instruction]) -> Vec<&Instruction> {
    let mut varying: Vec<&Instruction> = Vec::new();
    for instruction in instructions
        .iter()
        .filter(|instruction| !instruction.outputs().is_empty())
    {
        let inputs = inputs_of(instruction);
        if uses_adapter(instruction)
            || varying
                .iter()
                .any(|earlier| inputs.range(earlier.outputs()).next().is_some())
        {
            varying.push(instruction);
        }
    }
    varying
}

impl Evaluation<'_> {
    /// Gives each expectation of a proof that has run to its end a verdict.
    pub(super) fn judge_portability(&mut self) -> Outcome<()> {
        let rulings = self.rulings()?;
        let outputs = self.verdict.outputs.iter_mut();
        let expectations = outputs.filter_map(|(content, failure)| match content {
            Content::Expectation(expectation) => Some((expectation, failure)),
            _ => None,
        });
        for ((expectation, failure), (verdict, witness)) in expectations.zip(rulings) {
            // The adapter that ran the proof is a witness too.
            expectation.portable = Some(if expectation.passed {
                verdict
            } else {
                Portability::Fails
            });
            match (failure.as_mut(), witness) {
                (Some(failure), Some(witness)) => failure.related.extend(witness.related),
                (None, Some(witness)) => {
                    *failure = Some(witness);
                    expectation.passed = false;
                }
                (_, None) => {}
            }
        }
        Ok(())
    }

    fn rulings(&mut self) -> Outcome<Vec<Ruling>> {
        let claims = self
            .script
            .instructions
            .iter()
            .filter_map(|instruction| match instruction {
                Instruction::Output(statement)
                    if let Shows::Expectation(claim) = &statement.shows =>
                {
                    Some(Question {
                        claim,
                        span: statement.span,
                    })
                }
                _ => None,
            });
        let questions: Vec<Question> = claims.collect();
        let varying = varying(&self.script.instructions);
        let bench = Bench::default();
        let cases = |question: &Question| self.most_cases(&needed(&varying, question.inputs()));
        let cases: Vec<Option<usize>> = questions.iter().map(cases).collect();
        let small = questions
            .iter()
            .zip(&cases)
            .filter(|(_, cases)| matches!(cases, Some(..=MOST_CASES)));
        let small: Vec<Question> = small.map(|(question, _)| *question).collect();
        let mut of_small = self.rule_together(&small, &varying, &bench)?.into_iter();
        let mut rulings = Vec::new();
        for (question, cases) in questions.into_iter().zip(cases) {
            rulings.push(match cases {
                None => (Portability::Holds, None),
                Some(..=MOST_CASES) => of_small.next().expect("each small question has a ruling"),
                Some(all) => self.rule_on_sample(question, all, &varying, &bench)?,
            });
        }
        Ok(rulings)
    }

    fn inquiry<'s>(&'s self, varying: &'s [&'s Instruction], bench: &'s Bench) -> Inquiry<'s> {
        let mut fixed = self.slots.clone();
        fixed.retain(|slot, _| {
            varying
                .iter()
                .all(|instruction| !instruction.outputs().contains(slot))
        });
        Inquiry {
            original: self,
            fixed,
            varying,
            bench,
        }
    }

    fn rule_together(
        &self,
        questions: &[Question],
        varying: &[&Instruction],
        bench: &Bench,
    ) -> Outcome<Vec<Ruling>> {
        let inquiry = self.inquiry(varying, bench);
        bench.allow(INSTRUCTIONS);
        let doubts = inquiry.over_intervals(questions)?;
        rule(&inquiry, questions, doubts)
    }

    fn rule_on_sample(
        &mut self,
        question: Question,
        all: usize,
        varying: &[&Instruction],
        bench: &Bench,
    ) -> Outcome<Ruling> {
        let values = question.claim.expressions();
        let on_sample = |held: &mut Self| {
            let inquiry = held.inquiry(varying, bench);
            match sample::of(&inquiry, question, MOST_CASES)? {
                Some((sampled, tried)) => Ok(rule(
                    &sampled,
                    &[question],
                    vec![Some(Doubt::Sampled(tried, all))],
                )?
                .remove(0)),
                None => Ok((Portability::Unknown(Doubt::TooManyCases.to_string()), None)),
            }
        };
        match self.streamed_cases(values.iter().copied()) {
            Some(streamed) => self.gathered(
                &values,
                &Vec::from_iter(sample::evenly(STREAMED_SAMPLE, streamed)),
                on_sample,
            ),
            None => on_sample(self),
        }
    }

    /// The most cases of any value that the instructions read or gave. `None` if there is no instruction.
    fn most_cases(&self, instructions: &[&Instruction]) -> Option<usize> {
        let of_one = |instruction: &&Instruction| {
            let given = self
                .slots
                .iter()
                .filter(|(slot, _)| instruction.outputs().contains(*slot));
            let held = given.filter_map(|(_, value)| value.shape.cases).max();
            held.max(self.streamed_cases(instruction.expressions()))
                .unwrap_or(1)
        };
        instructions.iter().map(of_one).max()
    }
}

/// Looks for a witness against each question that is in doubt.
fn rule<'s>(
    inquiry: &Inquiry<'s>,
    questions: &[Question<'s>],
    doubts: Vec<Option<Doubt>>,
) -> Outcome<Vec<Ruling>> {
    let doubted = questions
        .iter()
        .zip(&doubts)
        .filter(|(_, doubt)| doubt.is_some());
    let doubted: Vec<Question> = doubted.map(|(question, _)| *question).collect();
    inquiry.bench.allow(INSTRUCTIONS);
    let mut witnesses = witness::search(inquiry, &doubted)?.into_iter();
    let ruling = |doubt: Option<Doubt>| match doubt.map(|doubt| (doubt, witnesses.next().flatten()))
    {
        None => (Portability::Holds, None),
        Some((doubt, None)) => (Portability::Unknown(doubt.to_string()), None),
        Some((doubt, Some(mut witness))) => {
            if let Doubt::Sampled(..) = doubt {
                witness
                    .details
                    .push(format!("{doubt}; cases are numbered within those"));
            }
            (Portability::Fails, Some(witness))
        }
    };
    Ok(doubts.into_iter().map(ruling).collect())
}
