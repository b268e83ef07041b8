//! `[a..b]` and `every_float`: cases that are counted out, and so need not be held.

use std::ops::Range;

use super::array::{Array, Shape};
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Domain, Expr};
use crate::simd::widened;

const SIGN: u32 = 1 << 31;
/// The bits of the largest subnormal, after which the normal floats follow.
const SUBNORMALS: u32 = (1 << 23) - 1;

/// Consecutive whole numbers, or consecutive floats. A float is counted by its rank: 0 for zero, 1 for the least normal
/// float above it, and so on.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub domain: Domain,
    first: i64,
    pub cases: usize,
}

/// Cases whose 32 bits go up or down by one from each to the next.
#[derive(Clone, Copy)]
pub struct Progression {
    pub first: u32,
    /// 1, or all ones to count down.
    pub step: u32,
}

impl Progression {
    fn at(self, position: usize) -> u32 {
        let offset = (position as u32).wrapping_mul(self.step);
        self.first.wrapping_add(offset)
    }
}

impl Sequence {
    fn of_wholes(from: f64, to: f64, is_unsigned: bool) -> Result<Self, String> {
        let (kind, least, most) = match is_unsigned {
            true => ("`unsigned`, from 0 up to 2^32", 0.0, 2f64.powi(32)),
            false => ("`integer`, up to 2^31", -(2f64.powi(31)), 2f64.powi(31)),
        };
        if !(least <= from && to <= most) {
            return Err(format!(
                "these cases are {kind}, but this runs from {from} to {to}"
            ));
        }
        if from >= to {
            return Err(format!(
                "there must be at least one case, but `[{from}..{to}]` has none"
            ));
        }
        Ok(Self {
            domain: Domain::Wholes,
            first: from as i64,
            cases: (to - from) as usize,
        })
    }

    fn of_floats(low: f64, high: f64) -> Result<Self, String> {
        if !(low.is_finite() && high.is_finite()) {
            return Err("a generator's arguments must be finite".into());
        }
        if low > high {
            return Err("`every_float` takes the low end first".into());
        }
        let nearest = |end: f64| (end as f32).clamp(f32::MIN, f32::MAX);
        let is_in_gap = |end: f64| end != 0.0 && !nearest(end).is_normal();
        // An end among the subnormals moves inwards.
        let first = rank(nearest(low)) + i64::from(is_in_gap(low) && low > 0.0);
        let last = rank(nearest(high)) - i64::from(is_in_gap(high) && high < 0.0);
        if first > last {
            return Err("there must be at least one case, but no normal float lies here".into());
        }
        Ok(Self {
            domain: Domain::Floats,
            first,
            cases: (last - first + 1) as usize,
        })
    }

    fn at(self, case: usize) -> f64 {
        let rank = self.first + case as i64;
        match self.domain {
            Domain::Wholes => rank as f64,
            Domain::Floats => f64::from(f32::from_bits(bits_of_rank(rank))),
        }
    }

    /// `None` if the cases are floats, and reach zero.
    pub fn progression(self, cases: &Range<usize>) -> Option<Progression> {
        let first = self.first + cases.start as i64;
        let last = first + cases.len() as i64 - 1;
        let (first, step) = match self.domain {
            Domain::Wholes => (first as u32, 1),
            Domain::Floats if first > 0 => (bits_of_rank(first), 1),
            Domain::Floats if last < 0 => (bits_of_rank(first), u32::MAX),
            Domain::Floats => return None,
        };
        Some(Progression { first, step })
    }

    pub fn stretch(self, cases: Range<usize>) -> Array {
        let numbers = match self.progression(&cases) {
            Some(bits) if self.domain == Domain::Floats => {
                widened((0..cases.len()).map(move |position| bits.at(position)))
            }
            _ => cases.clone().map(|case| self.at(case)).collect(),
        };
        Array::new(Shape::of_cases(cases), 1, numbers)
    }

    pub fn gathered(self, cases: &[usize]) -> Array {
        let numbers = cases.iter().map(|case| self.at(*case)).collect();
        let shape = Shape::of_cases(cases[0]..cases[0] + cases.len());
        Array::new(shape, 1, numbers)
    }
}

/// A subnormal has that of zero.
fn rank(float: f32) -> i64 {
    let size = i64::from(float.abs().to_bits().saturating_sub(SUBNORMALS));
    if float < 0.0 { -size } else { size }
}

fn bits_of_rank(rank: i64) -> u32 {
    match rank {
        0 => 0,
        1.. => rank as u32 + SUBNORMALS,
        _ => (rank.unsigned_abs() as u32 + SUBNORMALS) | SIGN,
    }
}

impl Evaluation<'_> {
    pub(super) fn sequence(
        &self,
        domain: Domain,
        ends: &[Expr; 2],
        span: Span,
    ) -> Outcome<Sequence> {
        let from = self.number(&ends[0])?;
        let to = self.number(&ends[1])?;
        let sequence = match domain {
            Domain::Wholes => {
                Sequence::of_wholes(from, to, ends.iter().any(|end| end.ty.is_unsigned()))
            }
            Domain::Floats => Sequence::of_floats(from, to),
        };
        sequence.map_err(|message| Abort::Mistake(Diagnostic::error(span, message)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(low: f64, high: f64) -> Vec<f64> {
        let sequence = Sequence::of_floats(low, high).unwrap();
        sequence.stretch(0..sequence.cases).data
    }

    #[test]
    fn floats_follow_one_another_with_zero_once_and_no_subnormal() {
        let least = f32::MIN_POSITIVE;
        let [one, two] = [least, least.next_up()].map(f64::from);
        assert_eq!(floats(-two, two), [-two, -one, 0.0, one, two]);
        assert_eq!(floats(-two, -1e-40), [-two, -one]);
        assert_eq!(floats(1e-60, two), [one, two]);
        assert_eq!(floats(-1e-40, 1e-40), [0.0]);
        assert_eq!(floats(0.1, 0.1), [f64::from(0.1f32)]);
        assert!(Sequence::of_floats(1e-41, 1e-40).is_err());
    }

    #[test]
    fn there_are_as_many_floats_as_the_format_has() {
        let all = Sequence::of_floats(-1e300, 1e300).unwrap();
        assert_eq!(all.cases, 2 * 254 * (1 << 23) + 1);
        assert_eq!(all.at(0), f64::from(f32::MIN));
        assert_eq!(all.at(all.cases - 1), f64::from(f32::MAX));
    }

    #[test]
    fn whole_numbers_stay_inside_their_kind() {
        let top = 2f64.powi(32);
        let all = Sequence::of_wholes(0.0, top, true).unwrap();
        assert_eq!((all.cases, all.at(all.cases - 1)), (1 << 32, top - 1.0));
        assert!(Sequence::of_wholes(-1.0, 5.0, true).is_err());
        assert!(Sequence::of_wholes(0.0, top + 1.0, true).is_err());
        assert!(Sequence::of_wholes(3.0, 3.0, false).is_err());
    }
}
