//! Closed ranges of real numbers, and the range of each function over them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::operation::FloatOp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    /// Any number, an infinity or a NaN. It is the only range that is not finite.
    pub const ANYTHING: Self = Self {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };
    pub const ZERO: Self = Self {
        low: 0.0,
        high: 0.0,
    };
    pub const ONE: Self = Self {
        low: 1.0,
        high: 1.0,
    };
    /// A truth value that is not known.
    pub const MAYBE: Self = Self {
        low: 0.0,
        high: 1.0,
    };

    /// From the lesser to the greater.
    #[inline]
    pub fn between(a: f64, b: f64) -> Self {
        match a.is_finite() && b.is_finite() {
            true if a <= b => Self { low: a, high: b },
            true => Self { low: b, high: a },
            false => Self::ANYTHING,
        }
    }

    #[inline]
    pub fn point(number: f64) -> Self {
        Self::between(number, number)
    }

    #[inline]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline]
    pub fn is_bounded(self) -> bool {
        self.low.is_finite()
    }

    #[inline]
    pub fn contains(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// The range of its numbers' sizes.
    pub fn abs(self) -> Self {
        let ends = Self::between(self.low.abs(), self.high.abs());
        if self.contains(0.0) {
            ends.hull(Self::ZERO)
        } else {
            ends
        }
    }

    pub fn widened(self, by: f64) -> Self {
        Self::between(self.low - by, self.high + by)
    }

    /// The range of a function that, with either operand fixed, only rises or only falls.
    #[inline]
    pub fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let along = |a| Self::between(function(a, other.low), function(a, other.high));
        along(self.low).hull(along(self.high))
    }

    /// Whether `self < other`.
    pub fn is_less(self, other: Self) -> Self {
        self.compared(other, self.high < other.low, self.low >= other.high)
    }

    pub fn is_less_or_equal(self, other: Self) -> Self {
        self.compared(other, self.high <= other.low, self.low > other.high)
    }

    pub fn is_equal(self, other: Self) -> Self {
        let are_apart = self.high < other.low || other.high < self.low;
        self.compared(other, self.is_point() && self == other, are_apart)
    }

    /// The opposite of a truth value.
    pub fn negation(self) -> Self {
        Self::between(1.0 - self.low, 1.0 - self.high)
    }

    fn compared(self, other: Self, always: bool, never: bool) -> Self {
        match (always, never) {
            _ if !(self.is_bounded() && other.is_bounded()) => Self::MAYBE,
            (true, _) => Self::ONE,
            (_, true) => Self::ZERO,
            _ => Self::MAYBE,
        }
    }

    /// Whether it holds `phase` plus some whole number of periods.
    fn meets(self, phase: f64, period: f64) -> bool {
        let slack = 1e-15 * self.abs().high;
        let first = ((self.low - slack - phase) / period).ceil();
        phase + first * period <= self.high + slack
    }

    /// The range of an operation as binary64 computes it. An operation of one operand takes it twice.
    pub fn of(op: FloatOp, a: Self, b: Self) -> Self {
        if !(a.is_bounded() && b.is_bounded()) {
            return Self::ANYTHING;
        }
        if a.is_point() && b.is_point() {
            return Self::point(op.exact(a.low, b.low));
        }
        let ends = |of: Self| Self::between(op.exact(of.low, of.low), op.exact(of.high, of.high));
        let corners = || a.corners(b, |a, b| op.exact(a, b));
        match op {
            FloatOp::Divide if b.contains(0.0) => Self::ANYTHING,
            // Across the negative x axis the angle jumps by a turn.
            FloatOp::Atan2 if a.contains(0.0) && b.low <= 0.0 => Self::between(-PI, PI),
            FloatOp::Add
            | FloatOp::Subtract
            | FloatOp::Multiply
            | FloatOp::Divide
            | FloatOp::Min
            | FloatOp::Max
            | FloatOp::Pow
            | FloatOp::Ldexp
            | FloatOp::Atan2 => corners(),
            FloatOp::Remainder => Self::ANYTHING,
            FloatOp::Fraction => Self::between(-1.0, 1.0),
            FloatOp::Abs | FloatOp::Square | FloatOp::Cosh => ends(a.abs()),
            FloatOp::Tan if a.meets(FRAC_PI_2, PI) => Self::ANYTHING,
            FloatOp::Sin | FloatOp::Cos => {
                let crest = if op == FloatOp::Sin { FRAC_PI_2 } else { 0.0 };
                let ends = ends(a);
                Self {
                    low: if a.meets(crest + PI, TAU) {
                        -1.0
                    } else {
                        ends.low
                    },
                    high: if a.meets(crest, TAU) { 1.0 } else { ends.high },
                }
            }
            // Each of the others only rises, or only falls.
            _ => ends(a),
        }
    }

    /// The range of a power, where a negative base may take a whole exponent and `0 ^ 0` is 1.
    pub fn power(self, exponent: Self) -> Self {
        let is_whole = exponent.is_point() && exponent.low.fract() == 0.0;
        if !is_whole || !self.is_bounded() {
            return Self::of(FloatOp::Pow, self, exponent);
        }
        let ends = self.corners(exponent, f64::powf);
        match self.contains(0.0) {
            true if exponent.low < 0.0 => Self::ANYTHING,
            true if exponent.low > 0.0 => ends.hull(Self::ZERO),
            _ => ends,
        }
    }
}
