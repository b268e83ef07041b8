//! What sums a stream up: a reduction, an expectation or a mark of a plot.

use super::sample::Sample;
use super::too_many;
use crate::diagnostic::Span;
use crate::ir::{Claim, Expr, Instruction, MarkKind, PlotMark, Shows, Slot, Source};
use crate::proof::evaluate::evidence::Reads;
use crate::proof::evaluate::expectation::Tally;
use crate::proof::evaluate::reduction::{Reduced, Totals};
use crate::proof::evaluate::{Evaluation, Outcome};

#[derive(Clone, Copy)]
pub struct Sink<'a> {
    kind: Kind<'a>,
    pub cases: usize,
    pub span: Span,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Reduction(Reduced<'a>),
    Claim(&'a Claim),
    Mark(&'a PlotMark),
    /// It only has the slot computed.
    Unread(Slot),
}

/// A sink is known by the address of its first expression, since those of a loop's turns share their place in the page.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SinkId(usize);

impl SinkId {
    fn of(first: &Expr) -> Self {
        Self(std::ptr::from_ref(first).addr())
    }
}

/// What a sink has made of some consecutive cases.
pub struct Summed {
    sum: Sum,
    reads: Reads,
}

enum Sum {
    Totals(Totals),
    Tally(Tally),
    Sample(Sample),
    Nothing,
}

impl<'a> Kind<'a> {
    fn expressions(self) -> Vec<&'a Expr> {
        match self {
            Self::Reduction(reduced) => [reduced.value].into_iter().chain(reduced.filter).collect(),
            Self::Claim(claim) => claim.expressions(),
            Self::Mark(mark) => mark.expressions(),
            Self::Unread(_) => Vec::new(),
        }
    }
}

impl Sink<'_> {
    pub fn unread(slot: Slot, cases: usize, span: Span) -> Self {
        Self {
            kind: Kind::Unread(slot),
            cases,
            span,
        }
    }

    pub fn id(&self) -> SinkId {
        SinkId::of(self.kind.expressions()[0])
    }

    pub fn inputs(&self) -> Vec<Slot> {
        match self.kind {
            Kind::Unread(slot) => vec![slot],
            kind => kind
                .expressions()
                .into_iter()
                .flat_map(Expr::inputs)
                .collect(),
        }
    }

    /// `stretch` holds some of the cases.
    pub fn take(&self, stretch: &Evaluation) -> Outcome<Summed> {
        let sum = match self.kind {
            Kind::Reduction(reduced) => Sum::Totals(stretch.totals(reduced)?.detached()),
            Kind::Claim(claim) => Sum::Tally(stretch.tally(claim, self.span)?),
            Kind::Mark(mark) => Sum::Sample(stretch.sample(mark, self.cases)?),
            Kind::Unread(_) => Sum::Nothing,
        };
        Ok(Summed {
            sum,
            reads: stretch.evidence.reads.take(),
        })
    }
}

impl Summed {
    /// Takes in the cases that follow its own.
    pub fn absorb(&mut self, later: Self) {
        self.reads.absorb(later.reads);
        match (&mut self.sum, later.sum) {
            (Sum::Totals(own), Sum::Totals(later)) => own.absorb(later),
            (Sum::Tally(own), Sum::Tally(later)) => own.absorb(later),
            (Sum::Sample(own), Sum::Sample(later)) => own.absorb(later),
            (Sum::Nothing, Sum::Nothing) => {}
            _ => unreachable!("a sink gives the same kind of sum for every stretch"),
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(&self.sum, Sum::Tally(tally) if tally.has_failed())
    }
}

impl<'a> Evaluation<'a> {
    /// `None` if the instruction is of no kind that sums up.
    pub(super) fn sinks(&self, instruction: &'a Instruction) -> Outcome<Option<Vec<Sink<'a>>>> {
        let span = super::span_of(instruction);
        let kinds = match instruction {
            Instruction::Bind(_, source, _) => {
                let Some(reduced) = Reduced::of(source, span) else {
                    return Ok(None);
                };
                if matches!(source, Source::Extreme { .. }) {
                    self.cases_of(&instruction.expressions(), span)?;
                }
                vec![Kind::Reduction(reduced)]
            }
            Instruction::Output(statement) => match &statement.shows {
                Shows::Expectation(claim) => vec![Kind::Claim(claim)],
                Shows::Plot(plot) => plot.marks.iter().map(Kind::Mark).collect(),
                Shows::Print { .. } | Shows::Quote(_) => return Ok(None),
            },
            _ => return Ok(None),
        };
        let mut sinks = Vec::new();
        for kind in kinds {
            let Some(cases) = self.cases_of(&kind.expressions(), span)? else {
                continue;
            };
            if matches!(kind, Kind::Mark(mark) if !matches!(mark.kind, MarkKind::Line | MarkKind::Points))
            {
                return Err(too_many(
                    span,
                    cases,
                    "can be drawn only as a line or as points",
                ));
            }
            sinks.push(Sink { kind, cases, span });
        }
        Ok(Some(sinks))
    }

    /// What a pass has found for the sink whose first expression this is.
    fn summed(&mut self, first: &Expr) -> Option<Sum> {
        let Summed { sum, reads } = self.streams.early.remove(&SinkId::of(first))?;
        self.evidence.reads.borrow_mut().absorb(reads);
        Some(sum)
    }

    /// This and the next two give `None` unless what they are asked of is streamed.
    pub(in crate::proof::evaluate) fn streamed_totals(
        &mut self,
        reduced: Reduced,
    ) -> Option<Totals> {
        match self.summed(reduced.value)? {
            Sum::Totals(totals) => Some(totals),
            _ => unreachable!("a reduction gives totals"),
        }
    }

    pub(in crate::proof::evaluate) fn streamed_tally(&mut self, claim: &Claim) -> Option<Tally> {
        match self.summed(&claim.left)? {
            Sum::Tally(tally) => Some(tally),
            _ => unreachable!("a claim gives a tally"),
        }
    }

    /// The cases that stand for all of a mark's.
    pub(in crate::proof::evaluate) fn streamed_sample(
        &mut self,
        mark: &PlotMark,
    ) -> Option<Vec<usize>> {
        match self.summed(&mark.operands[0])? {
            Sum::Sample(sample) => Some(sample.cases()),
            _ => unreachable!("a mark gives a sample"),
        }
    }
}
