//! `--search`: looks inside a claim's ranges for the input that comes nearest to failing.
//!
//! It explores first, with inputs at which code tends to break, and then climbs from the worst of those. Each round
//! puts its candidates in the place of the generators' cases, and runs the instructions between them and the claim.

mod candidates;
mod climb;
mod constants;
mod report;
mod shrink;
mod slice;
mod space;

use std::sync::Arc;

use super::judging::Element;
use super::{Abort, Evaluation, Failure, Outcome};
use crate::diagnostic::Span;
use crate::ir::{Claim, Instruction, Relation, Source};
use crate::proof::Search;
use candidates::Candidates;
use climb::Climb;
use slice::Slice;
use space::Point;

/// These three fix how many inputs a search tries, so that it repeats.
const EXPLORED: usize = 8192;
const ROUNDS: usize = 12;
const IN_A_ROUND: usize = 1024;
/// Code with a loop, or with more operations than this, gets a share of them.
const LONGEST_CHEAP_CODE: u64 = 2000;
const SHARE_FOR_COSTLY_CODE: usize = 4;

/// An input, and how the claim fares at it.
#[derive(Clone)]
struct Trial {
    point: Point,
    fails: bool,
    /// It grows towards failure, even where a tolerance is not touched.
    nearness: f64,
    used: Option<f64>,
}

impl Trial {
    fn new(point: Point, relation: Relation, element: Element) -> Self {
        let nearness = match element.allowed {
            _ if !element.is_finite => f64::INFINITY,
            _ if relation == Relation::NotEqual => -element.distance,
            Some(allowed) if allowed > 0.0 => element.distance / allowed,
            _ => element.distance,
        };
        Self {
            point,
            fails: !element.holds,
            nearness,
            used: element.allowed.map(|_| element.badness()),
        }
    }

    fn of_fault(point: Point) -> Self {
        Self {
            point,
            fails: true,
            nearness: f64::INFINITY,
            used: None,
        }
    }

    fn is_worse_than(&self, other: &Self) -> bool {
        (self.fails, self.nearness) > (other.fails, other.nearness)
    }
}

/// An input at which the claim fails.
pub struct Found {
    failure: Failure,
    /// They give the input, as the proof would.
    lines: Vec<String>,
}

struct Searcher<'s, 'a> {
    /// The proof's own, as it is at the claim.
    proof: &'s Evaluation<'a>,
    slice: Slice<'a>,
    claim: &'s Claim,
    span: Span,
    tried: u64,
}

impl<'a> Evaluation<'a> {
    /// `None` if the claim cannot be searched. `suspect` is a case of the proof's own at which it fails.
    pub(super) fn search(
        &self,
        claim: &Claim,
        span: Span,
        suspect: Option<usize>,
    ) -> Outcome<Option<(Search, Option<Found>)>> {
        let Some(slice) = Slice::of(&self.fork(), claim)? else {
            return Ok(None);
        };
        let mut searcher = Searcher {
            proof: self,
            slice,
            claim,
            span,
            tried: 0,
        };
        let Some(mut worst) = searcher.worst(suspect)? else {
            return Ok(None);
        };
        if worst.fails {
            worst = searcher.shrunk(worst)?;
        }
        searcher.report(&worst).map(Some)
    }
}

impl<'a> Searcher<'_, 'a> {
    /// `None` if the claim's `where` keeps no input at all.
    fn worst(&mut self, suspect: Option<usize>) -> Outcome<Option<Trial>> {
        let is_costly = self.slice.instructions.iter().any(|step| is_costly(step));
        let share = if is_costly { SHARE_FOR_COSTLY_CODE } else { 1 };
        let space = self.slice.space.clone();
        let constants = constants::of(&self.slice.instructions, self.claim);
        let mut candidates = Candidates::new(&space, &constants, self.proof.setting.seed);

        let mut points = Vec::from_iter(suspect.map(|case| space.point_of_case(case)));
        candidates.explore(&mut points, EXPLORED / share);
        let explored = self.judge(points)?;
        let mut climb = Climb::new(&space, explored.into_iter().flatten().collect());
        for round in 0..ROUNDS {
            if climb.worst().is_none_or(|worst| worst.fails) {
                break;
            }
            let points = climb.propose(&mut candidates, IN_A_ROUND / share);
            climb.advance(self.judge(points)?, round);
        }
        Ok(climb.worst().cloned())
    }

    /// A trial for each point, except those that the `where` leaves out, and those after the first that faults.
    fn judge(&mut self, points: Vec<Point>) -> Outcome<Vec<Option<Trial>>> {
        let mut trials = Vec::with_capacity(points.len());
        let mut length = points.len();
        while trials.len() < points.len() {
            let rest = &points[trials.len()..];
            let some = &rest[..length.min(rest.len())];
            match self.judge_together(some) {
                Ok(judged) => trials.extend(judged),
                // Running out of time is no input's doing.
                Err(abort @ Abort::Failed(_)) if self.proof.setting.deadline.has_passed() => {
                    return Err(abort);
                }
                Err(Abort::Failed(_)) if some.len() > 1 => length = some.len().div_ceil(2),
                Err(Abort::Failed(_)) => {
                    trials.push(Some(Trial::of_fault(some[0].clone())));
                    trials.resize(points.len(), None);
                }
                Err(other) => return Err(other),
            }
        }
        self.tried += trials.iter().flatten().count() as u64;
        Ok(trials)
    }

    fn judge_together(&self, points: &[Point]) -> Outcome<Vec<Option<Trial>>> {
        let kept = self.kept(points)?;
        let mut trials = vec![None; points.len()];
        if kept.is_empty() {
            return Ok(trials);
        }
        let inside: Vec<&Point> = kept.iter().map(|position| &points[*position]).collect();
        let at_points = self.evaluate(&inside, &self.slice.instructions)?;
        let sides = at_points.sides(self.claim, self.span)?;
        for (case, position) in kept.into_iter().enumerate() {
            let trial =
                |element| Trial::new(points[position].clone(), self.claim.relation, element);
            trials[position] = sides.element(0, case).map(trial);
        }
        Ok(trials)
    }

    /// The positions of the points that the claim's `where` keeps. No other is given to the law.
    fn kept(&self, points: &[Point]) -> Outcome<Vec<usize>> {
        let all = 0..points.len();
        let Some(filter) = &self.claim.filter else {
            return Ok(all.collect());
        };
        let at_points = self.evaluate(&Vec::from_iter(points), &self.slice.for_filter)?;
        let kept = at_points.map(filter)?;
        Ok(all.filter(|case| kept.at(0, *case)[0] != 0.0).collect())
    }

    fn evaluate(
        &self,
        points: &[&Point],
        instructions: &[&'a Instruction],
    ) -> Outcome<Evaluation<'a>> {
        let mut at_points = self.proof.fork();
        for (slot, cases) in self.slice.space.cases(points) {
            at_points.slots.insert(slot, Arc::new(cases));
        }
        for instruction in instructions {
            at_points.instructions(std::slice::from_ref(*instruction))?;
        }
        Ok(at_points)
    }
}

/// An expectation that fails on its own cases says so, and then gives the lines of the input that the search found.
pub fn joined(own: Option<Failure>, found: Option<Found>) -> Option<Failure> {
    match (own, found) {
        (Some(mut own), Some(found)) => {
            own.details
                .push("the search shortened a failing input to:".into());
            own.details.extend(found.lines);
            Some(own)
        }
        (None, Some(Found { mut failure, lines })) => {
            failure.details.splice(..0, lines);
            Some(failure)
        }
        (own, None) => own,
    }
}

fn is_costly(instruction: &Instruction) -> bool {
    let facts = match instruction {
        Instruction::Bind(_, Source::Call(call), _) => &call.function.facts,
        Instruction::Pass(pass) => &pass.facts,
        _ => return false,
    };
    facts.loops || facts.size > LONGEST_CHEAP_CODE
}
