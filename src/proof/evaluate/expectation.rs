//! Counts the elements at which an expectation holds, and describes the worst one if it fails.

use super::array::Array;
use super::format::{EXACT_DIGITS, quantity};
use super::judging::{Element, STRETCH, Sides};
use super::{Abort, Evaluation, Failure, Outcome};
use crate::diagnostic::Span;
use crate::ir::{Claim, Relation, Type};
use crate::proof::Expectation;

/// What has been found of some of a claim's elements.
#[derive(Default)]
pub struct Tally {
    checked: u64,
    failed: u64,
    /// The greatest share of the tolerance among the elements that hold.
    used: Option<f64>,
    worst: Option<Complaint>,
}

/// An element that fails.
struct Complaint {
    element: Element,
    /// Which it is, among several.
    place: Option<String>,
    /// Why, where that is not plain from the two sides.
    cause: &'static str,
    /// A fault has a place of its own, which must be named instead.
    details: Outcome<Vec<String>>,
}

pub fn wrap_warning() -> Failure {
    Failure {
        message: "an `==` here holds only modulo 2^32".into(),
        details: vec!["a proof's arithmetic with an `unsigned` is exact: to wrap on purpose, write `unsigned(…)` around it".into()],
    related: Vec::new(),
}
}

impl Evaluation<'_> {
    pub(super) fn tally(&self, claim: &Claim, span: Span) -> Outcome<Tally> {
        let sides = self.sides(claim, span)?;
        let can_be_screened = sides.can_be_screened();
        let mut tally = Tally::default();
        if let Some(clean) = can_be_screened.then(|| sides.screen_bound()).flatten() {
            tally.checked = clean.checked;
            return Ok(tally);
        }
        let mut worst: Option<Element> = None;
        for first in (0..sides.shape.len()).step_by(STRETCH) {
            let positions = first..sides.shape.len().min(first + STRETCH);
            if let Some(clean) = can_be_screened
                .then(|| sides.screen(positions.clone()))
                .flatten()
            {
                tally.checked += clean.checked;
                tally.note_used(clean.used.filter(|_| clean.checked > 0));
                continue;
            }
            let elements = positions.map(|position| sides.shape.element(position));
            for element in elements.filter_map(|(step, case)| sides.element(step, case)) {
                tally.checked += 1;
                self.has_wrapped.update(|before| before || element.wraps);
                if element.holds {
                    tally.note_used(element.allowed.map(|_| element.badness()));
                    continue;
                }
                tally.failed += 1;
                if worst.is_none_or(|worst| element.badness() > worst.badness()) {
                    worst = Some(element);
                }
            }
        }
        tally.worst = worst.map(|element| Complaint::new(&sides, element));
        Ok(tally)
    }
}

impl Tally {
    fn note_used(&mut self, used: Option<f64>) {
        if used > self.used {
            self.used = used;
        }
    }

    pub fn has_failed(&self) -> bool {
        self.worst.is_some()
    }

    /// Of the element that fails worst.
    pub fn worst_case(&self) -> Option<usize> {
        self.worst.as_ref().map(|worst| worst.element.case)
    }

    /// Takes in what was found of the elements that follow its own.
    pub fn absorb(&mut self, later: Self) {
        self.checked += later.checked;
        self.failed += later.failed;
        self.note_used(later.used);
        let badness =
            |worst: &Option<Complaint>| worst.as_ref().map(|worst| worst.element.badness());
        if badness(&later.worst) > badness(&self.worst) {
            self.worst = later.worst;
        }
    }

    pub fn finish(self) -> Outcome<(Expectation, Option<Failure>)> {
        let Self {
            checked, failed, ..
        } = self;
        let used = match &self.worst {
            Some(Complaint { element, .. }) => element.allowed.map(|_| element.badness()),
            None => self.used,
        };
        let failure = match self.worst {
            Some(worst) => Some(worst.failure(failed, checked)?),
            None => (checked == 0).then(|| Failure {
                message: "this expectation is over no elements: its `where` left none".into(),
                details: Vec::new(),
                related: Vec::new(),
            }),
        };
        let expectation = Expectation {
            passed: failure.is_none(),
            check: None,
            checked,
            failed,
            used,
            search: None,
            portable: None,
        };
        Ok((expectation, failure))
    }
}

impl Complaint {
    fn new(sides: &Sides, element: Element) -> Self {
        let Element { step, case, .. } = element;
        let cause = if !element.is_finite && sides.claim.left.ty.is_unsigned() {
            ": it meets a whole number past 2^53, or one that could not be computed"
        } else if !element.is_finite {
            ": it meets a NaN or an infinity"
        } else if element.allowed.is_some_and(|allowed| allowed < 0.0) {
            ": its tolerance is negative"
        } else {
            ""
        };
        let mut details = details(sides, &element);
        let details = match sides
            .parts()
            .find_map(|part| part.require(step, case).err())
        {
            Some(Abort::Failed(fault)) if !fault.message.contains("NaN") => {
                Err(Abort::Failed(fault))
            }
            Some(_) => {
                let way = "a NaN or an infinity entered a comparison, `min`, `max` or a condition on the way";
                details.push(way.into());
                Ok(details)
            }
            None => Ok(details),
        };
        let is_one_of_several = sides.shape.len() > 1 || sides.shape.first_case > 0;
        Self {
            element,
            place: is_one_of_several.then(|| sides.shape.describe(step, case)),
            cause,
            details,
        }
    }

    fn failure(self, failed: u64, checked: u64) -> Outcome<Failure> {
        let extent = match checked {
            1 => String::new(),
            _ => format!(" for {failed} of {checked} elements"),
        };
        let subject = if failed > 1 { "the worst" } else { "it" };
        let place = self.place.map(|place| format!("{subject} is {place}"));
        Ok(Failure {
            message: format!("this expectation fails{extent}{}", self.cause),
            details: place.into_iter().chain(self.details?).collect(),
            related: Vec::new(),
        })
    }
}

/// Both sides, how far apart they are, and the calls that they come from.
fn details(sides: &Sides, element: &Element) -> Vec<String> {
    let Sides {
        claim,
        left,
        right,
        shape,
        ..
    } = sides;
    let Element { step, case, .. } = *element;
    let mut details = Vec::new();
    if claim.relation != Relation::Holds {
        let left = quantity(left.at(step, case), &claim.left.ty, EXACT_DIGITS);
        let right = quantity(right.at(step, case), &claim.right.ty, EXACT_DIGITS);
        details.extend([format!("left:  {left}"), format!("right: {right}")]);
    }
    let has_distance = claim.left.ty.holds_floats() && !matches!(claim.left.ty, Type::Record(_));
    if element.is_finite && has_distance && element.distance > 0.0 {
        let amount = |number: f64| quantity(&[number], &Type::Float(claim.left.ty.unit()), 3);
        let distance = amount(element.distance);
        details.push(match element.allowed {
            Some(allowed) => format!("off by {distance}, where {} is allowed", amount(allowed)),
            None => format!("off by {distance}; with no `within` a comparison is exact"),
        });
    }
    let mut both = Array::new(*shape, 0, Vec::new());
    both.inherit([&**left, &**right]);
    let origins = both.origins.iter();
    details.extend(origins.filter_map(|origin| origin.describe(*shape, step, case)));
    details.dedup();
    details
}
