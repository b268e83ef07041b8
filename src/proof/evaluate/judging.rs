//! Judges a claim at single elements, and screens whole stretches of them.

use std::ops::Range;
use std::sync::Arc;

use super::array::{Array, Shape};
use super::reduction::greatest;
use super::{Evaluation, Outcome};
use crate::diagnostic::Span;
use crate::interpret::is_poison;
use crate::interpret::whole::low_bits;
use crate::ir::{Claim, Expr, Relation};
use crate::plan::Scalar;
use crate::simd::vectorised;

/// How many elements are screened at once.
pub const STRETCH: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Element {
    pub step: usize,
    pub case: usize,
    pub holds: bool,
    /// It holds only modulo 2^32.
    pub wraps: bool,
    pub is_finite: bool,
    /// How far the sides are apart, or by how much an inequality is broken.
    pub distance: f64,
    pub allowed: Option<f64>,
}

impl Element {
    fn judge(relation: Relation, left: &[f64], right: &[f64], allowed: Option<f64>) -> Self {
        let distance = match relation {
            Relation::Less | Relation::LessOrEqual => left[0] - right[0],
            Relation::Greater | Relation::GreaterOrEqual => right[0] - left[0],
            _ => size(left.iter().zip(right).map(|(a, b)| a - b)),
        };
        let mut numbers = left.iter().chain(right).chain(&allowed);
        let is_finite = numbers.all(|number| number.is_finite());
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
    pub fn badness(&self) -> f64 {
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
    let scalars = || left.iter().zip(right).zip(claim.left.ty.scalars());
    is_possible && scalars().all(agree)
}

/// The parts of a claim, evaluated.
pub struct Sides<'c> {
    pub claim: &'c Claim,
    pub left: Arc<Array>,
    pub right: Arc<Array>,
    pub tolerance: Option<Arc<Array>>,
    pub scale: Option<Arc<Array>>,
    pub filter: Option<Arc<Array>>,
    pub shape: Shape,
}

/// A stretch in which every element holds.
pub struct Clean {
    pub checked: u64,
    /// The greatest share of the tolerance that one uses, if there is a tolerance.
    pub used: Option<f64>,
}

impl Evaluation<'_> {
    pub(super) fn sides<'c>(&self, claim: &'c Claim, span: Span) -> Outcome<Sides<'c>> {
        let optional = |part: &Option<Expr>| part.as_ref().map(|part| self.map(part)).transpose();
        let mut sides = Sides {
            claim,
            left: self.map(&claim.left)?,
            right: self.map(&claim.right)?,
            tolerance: optional(&claim.tolerance)?,
            scale: optional(&claim.scale)?,
            filter: optional(&claim.filter)?,
            shape: Shape::SINGLE,
        };
        sides.shape = Shape::of(sides.parts(), span)?;
        Ok(sides)
    }
}

impl Sides<'_> {
    pub fn parts(&self) -> impl Iterator<Item = &Array> {
        let optional = [&self.tolerance, &self.scale, &self.filter];
        let parts = [&self.left, &self.right].into_iter();
        parts
            .chain(optional.into_iter().flatten())
            .map(|part| &**part)
    }

    /// `None` if the claim's `where` leaves it out.
    pub fn element(&self, step: usize, case: usize) -> Option<Element> {
        let number = |part: &Arc<Array>| part.at(step, case)[0];
        let kept = self.filter.as_ref().map_or(1.0, number);
        if kept == 0.0 {
            return None;
        }
        let size_of = |scale: &Arc<Array>| size(scale.at(step, case).iter().copied());
        let scale = self.scale.as_ref().map_or(1.0, size_of);
        let allowed = self.tolerance.as_ref().map(|share| number(share) * scale);
        let left = self.left.at(step, case);
        let right = self.right.at(step, case);

        let mut element = Element::judge(self.claim.relation, left, right, allowed);
        if !element.holds && allowed.is_none() && is_congruent(self.claim, left, right) {
            element = Element {
                holds: true,
                wraps: true,
                is_finite: true,
                ..Element::default()
            };
        }
        if is_poison(kept) {
            element.holds = false;
            element.is_finite = false;
        }
        Some(Element {
            step,
            case,
            ..element
        })
    }

    /// Whether each part is one number for each element, or one for all.
    pub fn can_be_screened(&self) -> bool {
        let is_flat =
            |part: &Array| part.width == 1 && [1, self.shape.len()].contains(&part.data.len());
        self.shape.len() >= 2 * STRETCH && self.parts().all(is_flat)
    }

    /// The quickest way to judge every element, for a plain bound such as `error < 0.002`. `None` unless each holds.
    pub fn screen_bound(&self) -> Option<Clean> {
        let (None, None, [bound]) = (&self.tolerance, &self.filter, &self.right.data[..]) else {
            return None;
        };
        let extreme = |sign: f64| Some(sign * greatest(&self.left.data, sign)?);
        let holds = match self.claim.relation {
            Relation::Less => extreme(1.0)? < *bound,
            Relation::LessOrEqual => extreme(1.0)? <= *bound,
            Relation::Greater => extreme(-1.0)? > *bound,
            Relation::GreaterOrEqual => extreme(-1.0)? >= *bound,
            _ => false,
        };
        (holds && bound.is_finite()).then_some(Clean {
            checked: self.shape.len() as u64,
            used: None,
        })
    }

    /// The quick way to judge [`STRETCH`] elements. `None` unless each is finite and holds, when
    /// [`Self::element`] has to say which.
    pub fn screen(&self, positions: Range<usize>) -> Option<Clean> {
        let mut spread = [[0.0; STRETCH]; 2];
        let [first, second] = &mut spread;
        let left = stretch(&self.left, &positions, first)?;
        let right = stretch(&self.right, &positions, second)?;
        let mut distances: [f64; STRETCH] = match self.claim.relation {
            Relation::Less | Relation::LessOrEqual => each(left, right, |a, b| a - b),
            Relation::Greater | Relation::GreaterOrEqual => each(left, right, |a, b| b - a),
            Relation::Equal | Relation::Holds => each(left, right, |a, b| (a - b).abs()),
            // Like `<`, this then holds below zero.
            Relation::NotEqual if self.tolerance.is_none() => {
                each(left, right, |a, b| -(a - b).abs())
            }
            Relation::NotEqual => return None,
        };
        let mut allowed = None;
        if let Some(tolerance) = &self.tolerance {
            let share = stretch(tolerance, &positions, first)?;
            allowed = Some(match &self.scale {
                Some(scale) => each(
                    share,
                    stretch(scale, &positions, second)?,
                    |share, scale| share * scale.abs(),
                ),
                None => *share,
            });
        }
        let mut checked = STRETCH;
        if let Some(filter) = &self.filter {
            let kept = stretch(filter, &positions, first)?;
            greatest(kept, 1.0)?;
            checked = kept.iter().filter(|kept| **kept != 0.0).count();
            // What is left out becomes an element that holds, and uses nothing.
            distances = each(
                &distances,
                kept,
                |distance, kept| if kept == 0.0 { -1.0 } else { distance },
            );
            allowed = allowed.map(|allowed| {
                each(
                    &allowed,
                    kept,
                    |allowed, kept| if kept == 0.0 { 0.0 } else { allowed },
                )
            });
        }

        let excess = match &allowed {
            Some(allowed) => greatest(
                &each(&distances, allowed, |distance, allowed| distance - allowed),
                1.0,
            )?,
            None => greatest(&distances, 1.0)?,
        };
        let is_strict = matches!(
            self.claim.relation,
            Relation::Less | Relation::Greater | Relation::NotEqual
        );
        if excess > 0.0 || (is_strict && excess == 0.0) {
            return None;
        }
        let share = |distance: f64, allowed: f64| {
            if distance > 0.0 {
                distance / allowed
            } else {
                0.0
            }
        };
        let used = match &allowed {
            Some(allowed) => Some(greatest(&each(&distances, allowed, share), 1.0)?),
            None => None,
        };
        Some(Clean {
            checked: checked as u64,
            used,
        })
    }
}

/// The part's numbers at these positions. A single one is spread over `room`.
fn stretch<'a>(
    part: &'a Array,
    positions: &Range<usize>,
    room: &'a mut [f64; STRETCH],
) -> Option<&'a [f64; STRETCH]> {
    if let [only] = part.data[..] {
        room.fill(only);
        return (positions.len() == STRETCH).then_some(room);
    }
    part.data[positions.clone()].try_into().ok()
}

#[inline(always)]
fn each(a: &[f64; STRETCH], b: &[f64; STRETCH], work: impl Fn(f64, f64) -> f64) -> [f64; STRETCH] {
    let mut results = [0.0; STRETCH];
    vectorised(
        #[inline(always)]
        || {
            for at in 0..STRETCH {
                results[at] = work(a[at], b[at]);
            }
        },
    );
    results
}
