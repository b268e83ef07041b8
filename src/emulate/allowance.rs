//! The results that WGSL allows each operation to give, from the section "Floating Point Accuracy" of its specification.

use super::operation::{Blend, FloatOp, Precision};
use super::range::Range;

/// Which way to err where the allowed results cannot be given exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The range holds every allowed result, flushed or not, and every unrounded one that a fused operation may use.
    Outer,
    /// For single operands, both ends of the range are allowed results.
    Inner,
}

#[derive(Clone, Copy)]
pub struct Allowance {
    pub precision: Precision,
    pub side: Side,
}

/// The error of the binary64 functions that stand for exact ones is well below this share.
const HOST_ERROR: f64 = 1e-14;

impl Allowance {
    fn by_precision(self, single: f64, half: f64) -> f64 {
        match self.precision {
            Precision::Single => single,
            Precision::Half => half,
        }
    }

    /// With zero, if it holds a subnormal.
    #[inline]
    pub fn flushed(self, mut range: Range) -> Range {
        let least = self.precision.least_normal();
        if self.side == Side::Outer {
            if range.low > 0.0 && range.low < least {
                range.low = 0.0;
            }
            if range.high < 0.0 && range.high > -least {
                range.high = 0.0;
            }
        }
        range
    }

    /// Either neighbour of each exact result. Past the greatest float, anything may come.
    #[inline]
    fn rounded(self, exact: Range) -> Range {
        if exact.low < -self.precision.greatest() || exact.high > self.precision.greatest() {
            return Range::ANYTHING;
        }
        self.flushed(Range {
            low: self.precision.below(exact.low),
            high: self.precision.above(exact.high),
        })
    }

    /// The floats within some distance of each end.
    fn within(self, exact: Range, distance: impl Fn(f64) -> f64) -> Range {
        let reach = |end: f64| match self.side {
            Side::Outer => distance(end) + HOST_ERROR * end.abs(),
            Side::Inner => distance(end),
        };
        let reached = Range::between(exact.low - reach(exact.low), exact.high + reach(exact.high));
        let outer = self.rounded(reached);
        match self.side {
            Side::Inner if outer.is_bounded() => Range::between(
                self.precision.above(reached.low),
                self.precision.below(reached.high),
            ),
            _ => outer,
        }
    }

    fn within_ulps(self, exact: Range, ulps: f64) -> Range {
        self.within(exact, |end| {
            let gap = self.precision.gap(end);
            let size = match self.side {
                // A result just inside the range may lie past a power of two, where the gap is double.
                Side::Outer => end.abs() + ulps * gap,
                // At a power of two, the unit is the smaller gap.
                Side::Inner => end.abs().next_down(),
            };
            ulps * self.precision.gap(size)
        })
    }

    #[inline]
    fn add(self, a: Range, b: Range) -> Range {
        // A sum of two floats may need more digits than binary64 has. Knuth's two-sum gives what it loses.
        let sum = |a: f64, b: f64| {
            let sum = a + b;
            let share = sum - a;
            (sum, (a - (sum - share)) + (b - share))
        };
        let (low, lost_below) = sum(a.low, b.low);
        let (high, lost_above) = sum(a.high, b.high);
        self.rounded(Range {
            low: if lost_below < 0.0 {
                low.next_down()
            } else {
                low
            },
            high: if lost_above > 0.0 {
                high.next_up()
            } else {
                high
            },
        })
    }

    #[inline]
    fn subtract(self, a: Range, b: Range) -> Range {
        self.add(
            a,
            Range {
                low: -b.high,
                high: -b.low,
            },
        )
    }

    #[inline]
    fn multiply(self, a: Range, b: Range) -> Range {
        self.rounded(a.corners(b, |a, b| a * b))
    }

    /// Whether its sizes are those for which a division has a stated accuracy.
    fn is_divisor(self, range: Range) -> bool {
        let least = self.precision.least_normal();
        range.abs().low >= least && range.abs().high <= 1.0 / least
    }

    fn divide(self, a: Range, b: Range) -> Range {
        if !self.is_divisor(b) {
            return Range::ANYTHING;
        }
        let exact = a.corners(b, |a, b| a / b);
        keeping_sign(exact, self.within_ulps(exact, 2.5))
    }

    fn sqrt(self, a: Range) -> Range {
        let root = |a| self.divide(Range::ONE, self.unary(FloatOp::InverseSqrt, a));
        from_zero(a, self.precision, root)
    }

    fn logarithm(self, op: FloatOp, a: Range) -> Range {
        let part =
            |low: f64, high: f64| Range::between(a.low.clamp(low, high), a.high.clamp(low, high));
        let exact = |part| Range::of(op, part, part);
        let error = self.by_precision(2f64.powi(-21), 2f64.powi(-7));
        let parts = [
            (a.low < 0.5).then(|| self.within_ulps(exact(part(f64::MIN, 0.5)), 3.0)),
            (a.low <= 2.0 && a.high >= 0.5).then(|| self.within(exact(part(0.5, 2.0)), |_| error)),
            (a.high > 2.0).then(|| self.within_ulps(exact(part(2.0, f64::MAX)), 3.0)),
        ];
        parts
            .into_iter()
            .flatten()
            .reduce(Range::hull)
            .unwrap_or(Range::ANYTHING)
    }

    #[inline]
    fn unary(self, op: FloatOp, a: Range) -> Range {
        self.of(op, a, a)
    }

    /// An operation of one operand takes it twice.
    #[inline]
    pub fn of(self, op: FloatOp, a: Range, b: Range) -> Range {
        if !(a.is_bounded() && b.is_bounded()) {
            return Range::ANYTHING;
        }
        let (a, b) = (self.flushed(a), self.flushed(b));
        match op {
            FloatOp::Add => self.add(a, b),
            FloatOp::Subtract => self.subtract(a, b),
            FloatOp::Multiply => self.multiply(a, b),
            FloatOp::Square => self.multiply(a.abs(), a.abs()),
            _ => self.function(op, a, b),
        }
    }

    fn function(self, op: FloatOp, a: Range, b: Range) -> Range {
        use FloatOp::*;
        let exact = || Range::of(op, a, b);
        let half = Range::point(0.5);
        let other_side = || {
            self.unary(
                Sqrt,
                self.subtract(Range::ONE, self.multiply(a.abs(), a.abs())),
            )
        };
        let or_within = |single, half, defined: Range| {
            defined.hull(self.within(exact(), |_| self.by_precision(single, half)))
        };
        match op {
            Divide => self.divide(a, b),
            Remainder => {
                let whole = self.unary(Trunc, self.divide(a, b));
                self.subtract(a, self.of(Multiply, b, whole))
            }
            Sqrt => self.sqrt(a),
            InverseSqrt => self.within_ulps(exact(), 2.0),
            Exp | Exp2 => {
                self.within_ulps(exact(), self.by_precision(3.0, 1.0) + 2.0 * a.abs().high)
            }
            Log | Log2 => self.logarithm(op, a),
            Pow => {
                let power = |a| self.unary(Exp2, self.of(Multiply, b, self.unary(Log2, a)));
                if b.low > 0.0 {
                    from_zero(a, self.precision, power)
                } else {
                    power(a)
                }
            }
            Sin | Cos if a.abs().high > self.precision.nearest(std::f64::consts::PI) => {
                Range::ANYTHING
            }
            Sin | Cos => self.within(exact(), |_| {
                self.by_precision(2f64.powi(-11), 2f64.powi(-7))
            }),
            Tan => self.of(Divide, self.unary(Sin, a), self.unary(Cos, a)),
            Atan2 if !self.is_divisor(b) || a.abs().low < self.precision.least_normal() => {
                Range::ANYTHING
            }
            Atan | Atan2 => self.within_ulps(exact(), self.by_precision(4096.0, 5.0)),
            Asin => or_within(6.81e-5, 3.91e-3, self.of(Atan2, a, other_side())),
            Acos => or_within(6.77e-5, 3.91e-3, self.of(Atan2, other_side(), a)),
            Sinh | Cosh => {
                let grown = self.unary(Exp, a);
                let shrunk = self.unary(Exp, self.unary(Negate, a));
                let twice = self.of(if op == Sinh { Subtract } else { Add }, grown, shrunk);
                self.of(Multiply, twice, half)
            }
            Tanh => or_within(
                1e-5,
                1e-5,
                self.of(Divide, self.unary(Sinh, a), self.unary(Cosh, a)),
            ),
            Asinh | Acosh => {
                let square = self.multiply(a.abs(), a.abs());
                let shifted = self.of(if op == Asinh { Add } else { Subtract }, square, Range::ONE);
                self.unary(Log, self.of(Add, a, self.unary(Sqrt, shifted)))
            }
            Atanh => {
                let ratio = self.of(
                    Divide,
                    self.add(Range::ONE, a),
                    self.subtract(Range::ONE, a),
                );
                self.of(Multiply, self.unary(Log, ratio), half)
            }
            Cbrt | Log10 | Unpromised => Range::ANYTHING,
            Add | Subtract | Multiply | Square | Negate | Abs | Sign | Min | Max | Floor | Ceil
            | Round | Trunc | Ldexp | Fraction | Convert | Quantize => self.rounded(exact()),
        }
    }

    /// The results of every way in which an adapter may work it out.
    pub fn blend(self, blend: Blend, [a, b, c, d]: [Range; 4]) -> Range {
        use FloatOp::{Add, Max, Min, Multiply, Subtract};
        let add = |a, b| self.of(Add, a, b);
        let three = |a, b, c| {
            add(add(a, b), c)
                .hull(add(add(a, c), b))
                .hull(add(add(b, c), a))
        };
        match blend {
            Blend::Mix => {
                let from = self.of(Multiply, a, self.of(Subtract, Range::ONE, c));
                let defined = add(from, self.of(Multiply, b, c));
                // Drivers use this form too, and WebGPU's conformance suite accepts it.
                defined.hull(add(a, self.of(Multiply, self.of(Subtract, b, a), c)))
            }
            Blend::Clamp => {
                let by_steps = self.of(Min, self.of(Max, a, b), c);
                let median = self.of(Max, self.of(Min, a, b), by_steps);
                by_steps.hull(median)
            }
            Blend::SumOfThree => three(a, b, c),
            Blend::SumOfFour => [
                add(three(b, c, d), a),
                add(three(a, c, d), b),
                add(three(a, b, d), c),
                add(add(a, b), add(c, d)),
                add(add(a, c), add(b, d)),
                add(add(a, d), add(b, c)),
            ]
            .into_iter()
            .fold(add(three(a, b, c), d), Range::hull),
        }
    }

    /// Every result of one of Trait's elementary functions, as `library.wgsl` computes it under the allowances above.
    pub fn elementary(self, op: FloatOp, a: Range, b: Range) -> Range {
        let (a, b) = (self.flushed(a), self.flushed(b));
        let exact = if op == FloatOp::Pow {
            a.power(b)
        } else {
            Range::of(op, a, b)
        };
        let size = exact.abs().high;
        // Each bound is in roundings: a share of the result, and an absolute part.
        let (share, absolute) = match op {
            FloatOp::Sin | FloatOp::Cos if a.abs().high < 0.78 => (4.0, 0.0),
            FloatOp::Sin | FloatOp::Cos => (0.0, 4.0),
            FloatOp::Tan if size > 1e4 => return Range::ANYTHING,
            FloatOp::Tan => (4.0, 8.0 * (1.0 + size * size)),
            FloatOp::Sinh | FloatOp::Cosh if a.abs().high > 87.0 => return Range::ANYTHING,
            FloatOp::Atan | FloatOp::Atan2 if !self.is_safe_ratio(op, a, b) => {
                return Range::ANYTHING;
            }
            FloatOp::Pow => {
                let least = a.abs().low.max(self.precision.least_normal());
                let logarithm = least.ln().abs().max(a.abs().high.max(least).ln().abs());
                (8.0 + 12.0 * b.abs().high * logarithm, 0.0)
            }
            FloatOp::Exp => (4.0, 0.0),
            _ => (16.0, 0.0),
        };
        let rounding = f64::from(f32::EPSILON);
        if share * rounding > 1e-2 {
            return Range::ANYTHING;
        }
        // A result that is nearly subnormal may be lost on the way.
        let lost = 4.0 * self.precision.least_normal();
        let allowed = self.within(exact, |end| {
            rounding * (share * end.abs() + absolute) + lost
        });
        // Where an argument is flushed, an odd function is left with its higher terms, whose sign may be either.
        let is_odd = matches!(
            op,
            FloatOp::Sin
                | FloatOp::Asin
                | FloatOp::Atan
                | FloatOp::Atan2
                | FloatOp::Sinh
                | FloatOp::Tanh
        );
        let may_cross = is_odd && exact.abs().low < lost && exact != Range::ZERO;
        if absolute == 0.0 && !may_cross {
            keeping_sign(exact, allowed)
        } else {
            allowed
        }
    }

    /// Whether the division inside Trait's arc tangent has a stated accuracy.
    fn is_safe_ratio(self, op: FloatOp, y: Range, x: Range) -> bool {
        let x = if op == FloatOp::Atan { Range::ONE } else { x };
        let larger = Range::of(FloatOp::Max, y.abs(), x.abs());
        larger.low > 1e-30 && larger.high < 1e37
    }
}

/// No adapter turns a zero into a subnormal, or changes a sign, where it multiplies by a reciprocal.
fn keeping_sign(exact: Range, mut allowed: Range) -> Range {
    if allowed.is_bounded() && exact.low >= 0.0 {
        allowed.low = allowed.low.max(0.0);
    }
    if allowed.is_bounded() && exact.high <= 0.0 {
        allowed.high = allowed.high.min(0.0);
    }
    allowed
}

/// A rising function that every adapter takes to be zero at zero, though its defining expression has no value there.
fn from_zero(a: Range, precision: Precision, function: impl Fn(Range) -> Range) -> Range {
    if a == Range::ZERO {
        Range::ZERO
    } else if a.low == 0.0 {
        function(Range::point(a.high.max(precision.least_normal()))).hull(Range::ZERO)
    } else {
        function(a)
    }
}
