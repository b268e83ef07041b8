//! Looks for an adapter that WGSL allows and on which a claim fails.

use std::collections::{BTreeMap, BTreeSet};

use super::emulated::{Findings, Picks};
use super::inquiry::{Answer, Inquiry, Question};
use super::sides::Position;
use crate::diagnostic::Span;
use crate::emulate::{Fault, Lean, Order, Site};
use crate::fingerprint::Fingerprint;
use crate::proof::evaluate::array::Shape;
use crate::proof::evaluate::{Failure, Outcome};

/// How many adapters are tried whose operations lean at random.
const RANDOM_ADAPTERS: u64 = 4;
/// What an undefined result is taken to be, in turn, to see whether a claim changes.
const STAND_INS: [f64; 4] = [f64::NAN, 1e9, -1e9, 0.0];
/// The trials that explain a failure may take this many times the instructions of one trial, past any budget.
const TRIALS_TO_EXPLAIN: u64 = 40;

/// The trial that has come nearest to breaking a claim.
struct Nearest {
    shape: Shape,
    position: Position,
    strain: f64,
    /// The left side less the right, there.
    difference: Vec<f64>,
}

struct Open<'s> {
    question: Question<'s>,
    nearest: Option<Nearest>,
    /// The sites of faults that have been found not to reach it, with the same leans or others.
    harmless: BTreeSet<Site>,
    witness: Option<Failure>,
}

struct Search<'i, 's> {
    inquiry: &'i Inquiry<'s>,
    open: Vec<Open<'s>>,
    inexact: BTreeSet<Site>,
    depends_on_order: bool,
    /// Of the first trial, in instructions.
    cost: u64,
}

/// For each question, a failure that some allowed adapter gives, if one is found.
pub fn search<'s>(
    inquiry: &Inquiry<'s>,
    questions: &[Question<'s>],
) -> Outcome<Vec<Option<Failure>>> {
    let open = |question: &Question<'s>| Open {
        question: *question,
        nearest: None,
        harmless: BTreeSet::new(),
        witness: None,
    };
    let mut search = Search {
        inquiry,
        open: questions.iter().map(open).collect(),
        inexact: BTreeSet::new(),
        depends_on_order: false,
        cost: 0,
    };
    search.try_all(&Picks::default())?;
    if search.depends_on_order {
        search.try_all(&Picks {
            order: Order::Backwards,
            ..Picks::default()
        })?;
    }
    for lean in [Lean::Up, Lean::Down] {
        search.try_leans(|_| lean)?;
    }
    for seed in 0..RANDOM_ADAPTERS {
        search.try_leans(|index| {
            if Fingerprint::of(&(seed, index)).0 & 1 == 0 {
                Lean::Up
            } else {
                Lean::Down
            }
        })?;
    }
    search.try_leans(|_| Lean::Flushed)?;
    for index in 0..questions.len() {
        search.steer(index)?;
    }
    Ok(search.open.into_iter().map(|open| open.witness).collect())
}

impl<'s> Search<'_, 's> {
    fn can_afford(&self, trials: u64) -> bool {
        self.cost.saturating_mul(trials) < self.inquiry.bench.left()
    }

    fn try_leans(&mut self, lean: impl Fn(usize) -> Lean) -> Outcome<()> {
        if self.inexact.is_empty() {
            return Ok(());
        }
        let leans = self
            .inexact
            .iter()
            .enumerate()
            .map(|(index, site)| (*site, lean(index)));
        self.try_all(&Picks {
            leans: leans.collect(),
            ..Picks::default()
        })
    }

    /// Tries one adapter on every claim that has no witness yet.
    fn try_all(&mut self, picks: &Picks) -> Outcome<()> {
        let indices: Vec<usize> = (0..self.open.len())
            .filter(|index| self.open[*index].witness.is_none())
            .collect();
        if indices.is_empty() || !self.can_afford(1) {
            return Ok(());
        }
        let questions: Vec<Question> = indices
            .iter()
            .map(|index| self.open[*index].question)
            .collect();
        let bench = self.inquiry.bench;
        let before = bench.left();
        let (answers, findings) = self.inquiry.trial(picks, &questions)?;
        let left = bench.left();
        self.cost = before - left;
        self.inexact.extend(&findings.inexact);
        self.depends_on_order |= findings.depends_on_order;
        for (index, answer) in indices.into_iter().zip(answers) {
            bench.allow(self.cost.saturating_mul(TRIALS_TO_EXPLAIN));
            self.note(index, picks, &answer, &findings)?;
        }
        bench.allow(left);
        Ok(())
    }

    fn ask(&self, index: usize, picks: &Picks) -> Outcome<Answer<'s>> {
        let (mut answers, _) = self.inquiry.trial(picks, &[self.open[index].question])?;
        Ok(answers.remove(0))
    }

    fn note(
        &mut self,
        index: usize,
        picks: &Picks,
        answer: &Answer<'s>,
        findings: &Findings,
    ) -> Outcome<()> {
        for &(site, fault, rival) in &findings.faults {
            if self.open[index].harmless.insert(site)
                && let Some(details) = self.reach(index, picks, answer, site)?
            {
                self.open[index].witness = Some(undefined(site, fault, rival, picks, details));
                return Ok(());
            }
        }
        if let Some(failure) = answer.failure() {
            self.open[index].witness = Some(self.explain(index, picks, answer, failure)?);
        } else if let Some(sides) = answer.sides() {
            let open = &mut self.open[index];
            let (position, strain) = sides.most_strained();
            if open
                .nearest
                .as_ref()
                .is_none_or(|nearest| strain > nearest.strain)
            {
                open.nearest = Some(Nearest {
                    shape: sides.shape,
                    position,
                    strain,
                    difference: sides.difference(position).collect(),
                });
            }
        }
        Ok(())
    }

    /// Describes an element whose values change with what an undefined result is taken to be, if there is one.
    fn reach(
        &self,
        index: usize,
        picks: &Picks,
        answer: &Answer<'s>,
        site: Site,
    ) -> Outcome<Option<Vec<String>>> {
        for number in STAND_INS {
            let other = self.ask(
                index,
                &Picks {
                    stand_in: Some((site, number)),
                    ..picks.clone()
                },
            )?;
            match (answer, &other) {
                (Answer::Judged(sides, _), Answer::Judged(other, _))
                    if let Some(position) = sides.first_change(other) =>
                {
                    return Ok(Some(sides.describe(position)));
                }
                (Answer::Judged(..), Answer::Stopped(failure))
                | (Answer::Stopped(failure), Answer::Judged(..)) => {
                    return Ok(Some(failure.details.clone()));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Finds which way each site moves the element that is nearest to failing, and then leans all of them one way.
    fn steer(&mut self, index: usize) -> Outcome<()> {
        let open = &self.open[index];
        let Some(nearest) = open.nearest.as_ref().filter(|_| open.witness.is_none()) else {
            return Ok(());
        };
        if !self.can_afford(2 * self.inexact.len() as u64 + 2) {
            return Ok(());
        }
        let mut leans = BTreeMap::new();
        for site in &self.inexact {
            let along = |lean: Lean| -> Outcome<f64> {
                let answer = self.ask(
                    index,
                    &Picks {
                        leans: [(*site, lean)].into(),
                        ..Picks::default()
                    },
                )?;
                let moved = answer
                    .sides()
                    .filter(|sides| sides.shape == nearest.shape)
                    .into_iter()
                    .flat_map(|sides| sides.difference(nearest.position));
                // With no difference yet to enlarge, any direction will do.
                Ok(moved
                    .zip(&nearest.difference)
                    .map(|(moved, known)| moved * if *known == 0.0 { 1.0 } else { *known })
                    .sum())
            };
            leans.insert(
                *site,
                if along(Lean::Up)? >= along(Lean::Down)? {
                    Lean::Up
                } else {
                    Lean::Down
                },
            );
        }
        let opposite = leans
            .iter()
            .map(|(site, lean)| {
                (
                    *site,
                    if *lean == Lean::Up {
                        Lean::Down
                    } else {
                        Lean::Up
                    },
                )
            })
            .collect();
        for leans in [leans, opposite] {
            self.try_all(&Picks {
                leans,
                ..Picks::default()
            })?;
        }
        Ok(())
    }

    fn explain(
        &self,
        index: usize,
        picks: &Picks,
        answer: &Answer<'s>,
        failure: &Failure,
    ) -> Outcome<Failure> {
        let mut explained = failure.clone();
        explained.message = format!("on a GPU that WGSL allows, {}", failure.message);
        if picks.order == Order::Backwards {
            explained.details.push("it depends on the order in which invocations reach an atomic: here they ran backwards".into());
        } else if let Some(span) = self.blame(index, picks, answer)? {
            let is_flushed = picks.leans.values().any(|lean| *lean == Lean::Flushed);
            let label = if is_flushed {
                "this may flush a subnormal to zero"
            } else {
                "the error that WGSL allows here matters most"
            };
            explained.related.push((span, label.into()));
        } else {
            explained.details.push(
                "it fails where each operation gives the float nearest to its exact result".into(),
            );
        }
        Ok(explained)
    }

    /// The operation whose error does most, found by halving.
    fn blame(&self, index: usize, picks: &Picks, answer: &Answer<'s>) -> Outcome<Option<Span>> {
        let worst = answer
            .sides()
            .map(|sides| (sides.shape, sides.most_strained().0));
        let harm = |leans: BTreeMap<Site, Lean>| -> Outcome<(bool, f64)> {
            let answer = self.ask(
                index,
                &Picks {
                    leans,
                    ..Picks::default()
                },
            )?;
            let strain = answer
                .sides()
                .zip(worst)
                .filter(|(sides, (shape, _))| sides.shape == *shape);
            Ok((
                answer.failure().is_some(),
                strain.map_or(0.0, |(sides, (_, position))| sides.strain(position)),
            ))
        };
        let spans: BTreeSet<Span> = picks.leans.keys().filter_map(|site| site.span).collect();
        let mut suspects = &Vec::from_iter(spans)[..];
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            let leans_where = |is_leaning: &dyn Fn(&Span) -> bool| {
                let leans = picks
                    .leans
                    .iter()
                    .filter(|(site, _)| site.span.as_ref().is_some_and(is_leaning));
                leans.map(|(site, lean)| (*site, *lean)).collect()
            };
            let mut harms = [
                harm(leans_where(&|span| first.contains(span)))?,
                harm(leans_where(&|span| second.contains(span)))?,
            ];
            // Where neither half does anything alone, the one that the others cannot do without matters more.
            if harms[0] == harms[1] {
                harms = [
                    harm(leans_where(&|span| !second.contains(span)))?,
                    harm(leans_where(&|span| !first.contains(span)))?,
                ];
            }
            suspects = if harms[0] >= harms[1] { first } else { second };
        }
        Ok(suspects.first().copied())
    }
}

fn undefined(
    site: Site,
    fault: Fault,
    rival: Option<Site>,
    picks: &Picks,
    mut details: Vec<String>,
) -> Failure {
    let (what, label, advice) = match fault {
        Fault::Domain => (
            "a result that WGSL leaves undefined",
            "an operand here is outside the function's domain",
            "a GPU may give any value for it",
        ),
        Fault::DivisionByZero => (
            "a division by zero",
            "this divides by zero",
            "a GPU may give any value for it",
        ),
        Fault::Overflow => (
            "an overflow",
            "this overflows",
            "a GPU may give any value for it",
        ),
        Fault::Index => (
            "an index out of range",
            "this index is out of range",
            "a GPU may read or write any element in its place, or none",
        ),
        Fault::Texel => (
            "a texel out of range",
            "this texel is outside the texture",
            "a GPU may read or write any texel in its place, or none",
        ),
        Fault::Race(_) => (
            "a race",
            "one invocation touches a place here",
            "no barrier orders the two, and one of them writes",
        ),
    };
    let mut related: Vec<(Span, String)> = site
        .span
        .map(|span| (span, label.into()))
        .into_iter()
        .collect();
    match rival.and_then(|rival| rival.span) {
        Some(span) if Some(span) == site.span => {
            related[0].1 = "several invocations write one place here".into()
        }
        Some(span) => related.push((span, "another touches it here".into())),
        None => {}
    }
    details.push(advice.into());
    if !picks.leans.is_empty() {
        details.push("it comes about where earlier operations err as WGSL allows".into());
    }
    Failure {
        message: format!("this expectation rests on {what}"),
        details,
        related,
    }
}
