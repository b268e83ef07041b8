//! Judges an expectation element by element, and describes the worst one if it fails.

use super::array::{Array, Shape};
use super::format::{EXACT_DIGITS, quantity};
use super::{Abort, Evaluation, Failure, Outcome};
use crate::diagnostic::Span;
use crate::interpret::is_poison;
use crate::interpret::whole::low_bits;
use crate::ir::{Claim, Relation, Type};
use crate::plan::Scalar;
use crate::proof::{Content, Expectation};

#[derive(Clone, Copy, Default)]
struct Element {
    step: usize,
    case: usize,
    holds: bool,
    is_finite: bool,
    /// How far the sides are apart, or by how much an inequality is broken.
    distance: f64,
    allowed: Option<f64>,
}

impl Element {
    fn judge(relation: Relation, left: &[f64], right: &[f64], allowed: Option<f64>) -> Self {
        let distance = match relation {
            Relation::Less | Relation::LessOrEqual => left[0] - right[0],
            Relation::Greater | Relation::GreaterOrEqual => right[0] - left[0],
            _ => size(left.iter().zip(right).map(|(a, b)| a - b)),
        };
        let is_finite = left
            .iter()
            .chain(right)
            .chain(&allowed)
            .all(|number| number.is_finite());
        let holds = match relation {
            Relation::NotEqual => distance != 0.0,
            Relation::Less | Relation::Greater => distance < allowed.unwrap_or(0.0),
            _ => distance <= allowed.unwrap_or(0.0),
        };
        Self {
            holds: holds && is_finite,
            is_finite,
            distance,
            allowed,
            ..Self::default()
        }
    }

    /// The share of its tolerance that it uses. With none, its distance.
    fn badness(&self) -> f64 {
        match self.allowed {
            _ if !self.is_finite => f64::INFINITY,
            _ if self.distance <= 0.0 => 0.0,
            Some(allowed) => self.distance / allowed.max(0.0),
            None => self.distance,
        }
    }
}

/// A number's size, a vector's length, or the root of a matrix's summed squares.
fn size(components: impl Iterator<Item = f64>) -> f64 {
    components.map(f64::abs).reduce(f64::hypot).unwrap_or(0.0)
}

/// Whether the claim is an `==` whose sides differ only by multiples of 2^32 in an `unsigned`.
fn is_congruent(claim: &Claim, left: &[f64], right: &[f64]) -> bool {
    let agree = |((a, b), kind): ((&f64, &f64), Scalar)| match kind {
        Scalar::Unsigned => !is_poison(*a) && !is_poison(*b) && low_bits(*a) == low_bits(*b),
        _ => a == b && a.is_finite(),
    };
    let is_possible = claim.relation == Relation::Equal && claim.left.ty.holds_unsigned();
    is_possible
        && left
            .iter()
            .zip(right)
            .zip(claim.left.ty.scalars())
            .all(agree)
}

pub fn wrap_warning() -> Failure {
    Failure {
        message: "an `==` here holds only modulo 2^32".into(),
        details: vec!["a proof's arithmetic with an `unsigned` is exact: to wrap on purpose, write `unsigned(…)` around it".into()],
    }
}

impl Evaluation<'_> {
    pub(super) fn expectation(
        &self,
        claim: &Claim,
        span: Span,
    ) -> Outcome<(Content, Option<Failure>)> {
        let left = self.map(&claim.left)?;
        let right = self.map(&claim.right)?;
        let [tolerance, scale, filter] = [&claim.tolerance, &claim.scale, &claim.filter]
            .map(|part| part.as_ref().map(|part| self.map(part)));
        let tolerance = tolerance.transpose()?;
        let scale = scale.transpose()?;
        let filter = filter.transpose()?;
        let parts: Vec<&Array> = [&left, &right]
            .into_iter()
            .chain(&tolerance)
            .chain(&scale)
            .chain(&filter)
            .map(|part| &**part)
            .collect();
        let shape = Shape::of(parts.iter().copied(), span)?;
        let mut checked = 0;
        let mut failed = 0;
        let mut worst = None::<Element>;
        for (step, case) in shape.elements() {
            let kept = filter
                .as_ref()
                .map_or(1.0, |filter| filter.at(step, case)[0]);
            if kept == 0.0 {
                continue;
            }
            let scale = scale
                .as_ref()
                .map_or(1.0, |scale| size(scale.at(step, case).iter().copied()));
            let allowed = tolerance
                .as_ref()
                .map(|tolerance| tolerance.at(step, case)[0] * scale);
            let mut element = Element {
                step,
                case,
                ..Element::judge(
                    claim.relation,
                    left.at(step, case),
                    right.at(step, case),
                    allowed,
                )
            };
            if !element.holds
                && element.allowed.is_none()
                && is_congruent(claim, left.at(step, case), right.at(step, case))
            {
                self.has_wrapped.set(true);
                element = Element {
                    step,
                    case,
                    holds: true,
                    is_finite: true,
                    ..Element::default()
                };
            }
            if is_poison(kept) {
                (element.holds, element.is_finite) = (false, false);
            }
            checked += 1;
            failed += u64::from(!element.holds);
            if worst.is_none_or(|worst| {
                (!element.holds, element.badness()) > (!worst.holds, worst.badness())
            }) {
                worst = Some(element);
            }
        }
        let failure = match worst {
            None => Some(Failure {
                message: "this expectation is over no elements: its `where` left none".into(),
                details: Vec::new(),
            }),
            Some(worst) if !worst.holds => {
                let mut failure =
                    describe(claim, &worst, shape, [&left, &right], [failed, checked]);
                // A fault has a place of its own, which must be named.
                match parts.iter().find_map(|part| part.require(worst.step, worst.case).err()) {
                    Some(Abort::Failed(cause)) if !cause.message.contains("NaN") => return Err(Abort::Failed(cause)),
                    Some(_) => failure.details.push(
                        "a NaN or an infinity entered a comparison, `min`, `max` or a condition on the way".into(),
                    ),
                    None => {}
                }
                Some(failure)
            }
            Some(_) => None,
        };
        let used = worst
            .filter(|worst| worst.allowed.is_some())
            .map(|worst| worst.badness());
        Ok((
            Content::Expectation(Expectation {
                passed: failure.is_none(),
                check: None,
                checked,
                failed,
                used,
            }),
            failure,
        ))
    }
}

fn describe(
    claim: &Claim,
    worst: &Element,
    shape: Shape,
    [left, right]: [&Array; 2],
    [failed, checked]: [u64; 2],
) -> Failure {
    let Element { step, case, .. } = *worst;
    let mut message = if checked == 1 {
        "this expectation fails".into()
    } else {
        format!("this expectation fails for {failed} of {checked} elements")
    };
    if !worst.is_finite && claim.left.ty.is_unsigned() {
        message += ": it meets a whole number past 2^53, or one that could not be computed";
    } else if !worst.is_finite {
        message += ": it meets a NaN or an infinity";
    } else if worst.allowed.is_some_and(|allowed| allowed < 0.0) {
        message += ": its tolerance is negative";
    }
    let mut details = Vec::new();
    if shape.len() > 1 {
        details.push(format!(
            "{} is {}",
            if failed > 1 { "the worst" } else { "it" },
            shape.describe(step, case)
        ));
    }
    if claim.relation != Relation::Holds {
        details.push(format!(
            "left:  {}",
            quantity(left.at(step, case), &claim.left.ty, EXACT_DIGITS)
        ));
        details.push(format!(
            "right: {}",
            quantity(right.at(step, case), &claim.right.ty, EXACT_DIGITS)
        ));
    }
    if worst.is_finite
        && claim.left.ty.holds_floats()
        && !matches!(claim.left.ty, Type::Record(_))
        && worst.distance > 0.0
    {
        let amount = |number: f64| quantity(&[number], &Type::Float(claim.left.ty.unit()), 3);
        details.push(match worst.allowed {
            Some(allowed) => format!(
                "off by {}, where {} is allowed",
                amount(worst.distance),
                amount(allowed)
            ),
            None => format!(
                "off by {}; with no `within` a comparison is exact",
                amount(worst.distance)
            ),
        });
    }
    let mut both = Array::new(shape, 0, Vec::new());
    both.inherit([left, right]);
    details.extend(
        both.origins
            .iter()
            .filter_map(|origin| origin.describe(shape, step, case)),
    );
    details.dedup();
    Failure { message, details }
}
