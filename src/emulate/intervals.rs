//! Arithmetic on intervals that hold every result that WGSL allows.

use std::ops::RangeInclusive;

use super::allowance::{Allowance, Side};
use super::arithmetic::{Arithmetic, Cell, Fault};
use super::operation::{Blend, Comparison, FloatOp, IntegerOp, Op, Precision, Sign};
use super::program::SiteId;
use super::range::Range;
use crate::resource::Encoding;

/// Integers are tried pair by pair up to this many pairs.
const MOST_PAIRS: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interval {
    Number(Range),
    /// The bits of a binary32 in this range, as an integer. Kernels keep floats in buffers of words.
    Bits(Range),
}

fn outer(precision: Precision) -> Allowance {
    Allowance {
        precision,
        side: Side::Outer,
    }
}

fn all_of(sign: Sign) -> Range {
    let [low, high] = sign.range();
    Range { low, high }
}

/// Wraps a range of integers, which must not straddle a wrap.
fn wrapped(range: Range, sign: Sign) -> Range {
    let ends = [range.low, range.high].map(|end| sign.wrap(end as i64));
    let is_exact = range.abs().high < 2f64.powi(53);
    if is_exact && ends[1] - ends[0] == range.high - range.low {
        Range::between(ends[0], ends[1])
    } else {
        all_of(sign)
    }
}

/// The range of a function between floats and their bits, which is monotonic on each side of the sign bit.
fn across_bits(op: Op, range: Range, is_one_side: bool) -> Range {
    if range.is_bounded() && (range.is_point() || is_one_side) {
        Range::between(op.exact(range.low, 0.0), op.exact(range.high, 0.0))
    } else {
        Range::ANYTHING
    }
}

impl Interval {
    /// A proof's number, as it is rounded on its way into a kernel. An integer stays as it is.
    pub fn entering(range: Range) -> Self {
        let is_whole = |end: f64| end.fract() == 0.0 && end.abs() <= u32::MAX.into();
        let rounded = |end: f64| Precision::Single.nearest(end);
        let ends = Range::between(rounded(range.low), rounded(range.high));
        Self::Number(match range {
            _ if range.is_point() && is_whole(range.low) => range,
            _ if is_whole(range.low) && is_whole(range.high) => range.hull(ends),
            _ => outer(Precision::Single).flushed(ends),
        })
    }

    /// The numbers that it may be.
    pub fn number(self) -> Range {
        match self {
            Self::Number(range) => range,
            Self::Bits(_) => Range::ANYTHING,
        }
    }

    /// The floats that it may be, or whose bits it may be.
    pub fn float(self) -> Range {
        match self {
            Self::Number(range) | Self::Bits(range) => range,
        }
    }

    /// The floats that have these bits.
    pub fn float_of_bits(self, precision: Precision) -> Range {
        match self {
            Self::Bits(range) if precision == Precision::Single => range,
            _ => {
                let bits = self.integer(Sign::Unsigned);
                let sign_bit = if precision == Precision::Single {
                    2f64.powi(31)
                } else {
                    2f64.powi(15)
                };
                let is_one_side = (bits.low / sign_bit).floor() == (bits.high / sign_bit).floor();
                outer(precision).flushed(across_bits(Op::FromBits(precision), bits, is_one_side))
            }
        }
    }

    /// The integers of this sign that it may be.
    pub fn integer(self, sign: Sign) -> Range {
        match self {
            Self::Number(range) => wrapped(range, sign),
            Self::Bits(range) => wrapped(bits_of(range, Precision::Single), sign),
        }
    }
}

fn bits_of(range: Range, precision: Precision) -> Range {
    let is_one_side = range.low > 0.0 || range.high < 0.0;
    // Adding zero drops the sign of a zero.
    let unsigned_zero = Range {
        low: range.low + 0.0,
        high: range.high + 0.0,
    };
    match across_bits(Op::ToBits(precision), unsigned_zero, is_one_side) {
        bits if bits.is_bounded() => bits,
        _ if precision == Precision::Half => Range::between(0.0, u16::MAX.into()),
        _ => all_of(Sign::Unsigned),
    }
}

impl Cell for Interval {
    const IS_SET: bool = true;

    #[inline]
    fn of(number: f64) -> Self {
        Self::Number(outer(Precision::Single).flushed(Range::point(number)))
    }

    fn sample(self) -> f64 {
        self.float().low
    }

    #[inline]
    fn integers(self) -> RangeInclusive<i64> {
        let range = self.number();
        range.low as i64..=range.high as i64
    }

    fn recast(self, op: Op) -> Self {
        Intervals::default().apply(op, self, self, SiteId::new(0))
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Self::Number(a.hull(b)),
            (Self::Bits(a), Self::Bits(b)) => Self::Bits(a.hull(b)),
            // The integer may be of either sign, which only the bits' own type would show.
            _ => {
                let [a, b] = [self, other].map(|bits| bits.float_of_bits(Precision::Single));
                Self::Bits(a.hull(b))
            }
        }
    }
}

fn on_integers(op: IntegerOp, sign: Sign, a: Range, b: Range) -> Range {
    let exact = |a: f64, b: f64| Op::Integer(op, sign).exact(a, b);
    if a.is_point() && b.is_point() {
        return Range::point(exact(a.low, b.low));
    }
    if (a.high - a.low + 1.0) * (b.high - b.low + 1.0) <= MOST_PAIRS {
        let each =
            |range: Range| (range.low as i64..=range.high as i64).map(|number| number as f64);
        let results = each(a).flat_map(|a| each(b).map(move |b| Range::point(exact(a, b))));
        return results.reduce(Range::hull).unwrap_or(all_of(sign));
    }
    let unwrapped = |a: f64, b: f64| op.unwrapped(sign, a as i64, b as i64) as f64;
    match op {
        IntegerOp::Add
        | IntegerOp::Subtract
        | IntegerOp::Min
        | IntegerOp::Max
        | IntegerOp::Sign => wrapped(a.corners(b, unwrapped), sign),
        IntegerOp::Multiply => wrapped(a.corners(b, |a, b| a * b), sign),
        IntegerOp::Divide if !b.contains(0.0) => wrapped(a.corners(b, unwrapped), sign),
        IntegerOp::ShiftLeft | IntegerOp::ShiftRight if b.is_point() => {
            wrapped(a.corners(b, unwrapped), sign)
        }
        IntegerOp::Abs => wrapped(a.abs(), sign),
        IntegerOp::And if b.low >= 0.0 => Range::between(0.0, b.high),
        IntegerOp::Remainder if a.low >= 0.0 && b.low > 0.0 => Range::between(0.0, b.high - 1.0),
        _ => all_of(sign),
    }
}

/// The ways in which code reads or sets a float's sign and exponent, which need not lose its range.
fn on_bits(op: IntegerOp, sign: Sign, float: Range, mask: Range) -> Option<Interval> {
    const SIGN_BIT: u32 = 1 << 31;
    let mask = (mask.is_point() && float.is_bounded()).then_some(mask.low as i64 as u32)?;
    let keeps_high_bits = (mask << 1).leading_ones() == mask.count_ones();
    match op {
        IntegerOp::Xor if mask == SIGN_BIT => {
            Some(Interval::Bits(Range::of(FloatOp::Negate, float, float)))
        }
        IntegerOp::And if mask == SIGN_BIT && !float.contains(0.0) => {
            Some(Interval::of(if float.low < 0.0 {
                sign.wrap(SIGN_BIT.into())
            } else {
                0.0
            }))
        }
        IntegerOp::And if mask & SIGN_BIT == 0 && keeps_high_bits => {
            let masked = |end: f64, _| ((end as f32).to_bits() & mask).into();
            Some(Interval::Number(float.abs().corners(Range::ZERO, masked)))
        }
        _ => None,
    }
}

fn encoded(encoding: Encoding, range: Range) -> Range {
    let slack = |end: f64| encoding.step(end);
    // An adapter may round either way, and may read a share of full scale back a rounding off.
    let ends = [range.low - slack(range.low), range.high + slack(range.high)];
    let stored = Range::between(encoding.stored(ends[0]), encoding.stored(ends[1]));
    match encoding {
        _ if !range.is_bounded() => Range::ANYTHING,
        // An integer that does not fit is clamped on some adapters and wraps on others.
        Encoding::Uint(_) | Encoding::Sint(_) if stored != range => Range::ANYTHING,
        _ => Interval::texel(encoding, stored).float(),
    }
}

impl Interval {
    /// What an adapter may read from a channel that has been filled with these numbers.
    pub fn texel(encoding: Encoding, given: Range) -> Self {
        if !given.is_bounded() {
            return Self::Number(given);
        }
        let stored = Range::between(encoding.stored(given.low), encoding.stored(given.high));
        let error = match encoding {
            Encoding::Unorm(_) | Encoding::Snorm(_) => {
                3.0 * Precision::Single.gap(stored.abs().high)
            }
            Encoding::Srgb => encoding.step(stored.high),
            _ => 0.0,
        };
        let is_end = stored.is_point() && stored.low.fract() == 0.0;
        let read = if is_end {
            stored
        } else {
            stored.widened(error)
        };
        let floats = match encoding {
            Encoding::Uint(_) | Encoding::Sint(_) => read,
            _ => outer(Precision::Single).of(FloatOp::Convert, read, read),
        };
        Self::Number(floats)
    }
}

#[derive(Default)]
pub struct Intervals {
    /// Memory was touched out of range or in a race, so no result can be relied on.
    pub has_faulted: bool,
}

impl Arithmetic for Intervals {
    type Cell = Interval;

    #[inline]
    fn apply(&mut self, op: Op, a: Interval, b: Interval, _: SiteId) -> Interval {
        let number = Interval::number;
        Interval::Number(match (op, a) {
            (Op::Float(op, precision), _) => outer(precision).of(op, number(a), number(b)),
            (Op::Integer(IntegerOp::Reinterpret, _), Interval::Bits(_)) => return a,
            (Op::Integer(IntegerOp::Reinterpret, sign), _) => a.integer(sign),
            (Op::Integer(IntegerOp::Xor | IntegerOp::Or, _), _)
                if b == Interval::Number(Range::ZERO) =>
            {
                return a;
            }
            (Op::Integer(op, sign), Interval::Bits(range))
                if let Some(result) = on_bits(op, sign, range, number(b)) =>
            {
                return result;
            }
            (Op::Integer(op, sign), _) => on_integers(op, sign, a.integer(sign), b.integer(sign)),
            (Op::Compare(Comparison::Less), _) => number(a).is_less(number(b)),
            (Op::Compare(Comparison::LessOrEqual), _) => number(a).is_less_or_equal(number(b)),
            (Op::Compare(Comparison::Equal), _) => number(a).is_equal(number(b)),
            (Op::Compare(Comparison::NotEqual), _) => number(a).is_equal(number(b)).negation(),
            (Op::Truncate(..), _) => number(a).corners(Range::ZERO, |a, b| op.exact(a, b)),
            (Op::ToBits(Precision::Single), _) if !number(a).is_point() => {
                return Interval::Bits(number(a));
            }
            (Op::ToBits(precision), _) => bits_of(outer(precision).flushed(number(a)), precision),
            (Op::FromBits(precision), _) => a.float_of_bits(precision),
            (Op::Exponent, _) if number(a).is_point() || number(a).abs().low > 0.0 => {
                number(a).corners(Range::ZERO, |a, b| op.exact(a, b))
            }
            (Op::Exponent, _) => all_of(Sign::Signed),
            (Op::IsNan | Op::IsInfinite, _) if number(a).is_bounded() => Range::ZERO,
            (Op::IsNan | Op::IsInfinite, _) => Range::MAYBE,
            (Op::Encode(encoding), _) => encoded(encoding, number(a)),
        })
    }

    fn blend(
        &mut self,
        blend: Blend,
        precision: Precision,
        operands: [Interval; 4],
        _: SiteId,
    ) -> Interval {
        Interval::Number(outer(precision).blend(blend, operands.map(Interval::float)))
    }

    /// The function's own code works on its argument's bits, which only a single number has.
    fn elementary(
        &mut self,
        op: FloatOp,
        [a, b]: [Interval; 2],
        result: Interval,
        _: SiteId,
    ) -> Interval {
        let bound = outer(Precision::Single).elementary(op, a.float(), b.float());
        let computed = result.float();
        let is_closer = bound.contains(computed.low) && bound.contains(computed.high);
        Interval::Number(if is_closer { computed } else { bound })
    }

    fn fault(&mut self, _: Fault, _: SiteId) -> Option<Interval> {
        self.has_faulted = true;
        None
    }
}
