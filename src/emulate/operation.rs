//! The operations on scalars, and the exact result of each. A scalar of any type is held exactly in an `f64`.

use half::f16;

use crate::resource::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Half,
    Single,
}

impl Precision {
    /// How many bits follow the point.
    pub fn digits(self) -> i32 {
        match self {
            Self::Half => 10,
            Self::Single => 23,
        }
    }

    pub fn least_normal(self) -> f64 {
        match self {
            Self::Half => f16::MIN_POSITIVE.to_f64_const(),
            Self::Single => f32::MIN_POSITIVE.into(),
        }
    }

    pub fn greatest(self) -> f64 {
        match self {
            Self::Half => f16::MAX.to_f64_const(),
            Self::Single => f32::MAX.into(),
        }
    }

    /// The gap between floats just beyond `number`, away from zero.
    pub fn gap(self, number: f64) -> f64 {
        const EXPONENT: u64 = 0x7ff << 52;
        let size = number.abs().max(self.least_normal());
        f64::from_bits(size.to_bits() & EXPONENT) / f64::from(1 << self.digits())
    }

    #[inline]
    pub fn nearest(self, number: f64) -> f64 {
        match self {
            Self::Half => f16::from_f64(number).into(),
            Self::Single => (number as f32).into(),
        }
    }

    /// The greatest float that is not above `number`.
    #[inline]
    pub fn below(self, number: f64) -> f64 {
        match self {
            Self::Half => (number / self.gap(number)).floor() * self.gap(number),
            Self::Single => match number as f32 {
                nearest if f64::from(nearest) > number => nearest.next_down().into(),
                nearest => nearest.into(),
            },
        }
    }

    /// The least float that is not below `number`.
    #[inline]
    pub fn above(self, number: f64) -> f64 {
        -self.below(-number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    /// A `bool` too, as 0 or 1.
    Unsigned,
}

impl Sign {
    pub fn range(self) -> [f64; 2] {
        match self {
            Self::Signed => [i32::MIN.into(), i32::MAX.into()],
            Self::Unsigned => [0.0, u32::MAX.into()],
        }
    }

    /// The number that has the last 32 bits of this one.
    #[inline]
    pub fn wrap(self, number: i64) -> f64 {
        match self {
            Self::Signed => (number as i32).into(),
            Self::Unsigned => (number as u32).into(),
        }
    }
}

/// An operation with one operand ignores the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Float(FloatOp, Precision),
    Integer(IntegerOp, Sign),
    Compare(Comparison),
    /// From a float to an integer: towards zero, and clamped to the integers that the float's type can hold.
    Truncate(Precision, Sign),
    ToBits(Precision),
    FromBits(Precision),
    /// The exponent that `frexp` gives.
    Exponent,
    IsNan,
    IsInfinite,
    /// What a channel of a texel holds after this is stored in it.
    Encode(Encoding),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum FloatOp {
    Add, Subtract, Multiply, Divide, Remainder, Negate, Abs, Sign, Min, Max, Floor, Ceil, Round, Trunc,
    Sqrt, InverseSqrt, Cbrt, Exp, Exp2, Log, Log2, Log10, Pow, Ldexp,
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    /// A product of a value with itself, which intervals can know is never negative.
    Square,
    /// The fraction that `frexp` gives.
    Fraction,
    /// From an integer or a float of another precision.
    Convert,
    /// To `f16`, whatever the arithmetic.
    Quantize,
    /// Its operand, which is a result that WGSL promises no accuracy for.
    Unpromised,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum IntegerOp {
    Add, Subtract, Multiply, Divide, Remainder, Abs, Sign, Min, Max, And, Or, Xor, ShiftLeft, ShiftRight,
    CountOnes, LeadingZeros, TrailingZeros, FirstLeadingBit, FirstTrailingBit, ReverseBits,
    /// From an integer of the other sign, keeping its bits.
    Reinterpret,
}

/// An operation on three or four floats that an adapter may work out in several ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Mix,
    Clamp,
    /// The terms of a dot product, in any order.
    SumOfThree,
    SumOfFour,
}

impl Op {
    /// Before any rounding to the result's precision.
    #[inline]
    pub fn exact(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Float(op, _) => op.exact(a, b),
            Self::Integer(op, sign) => sign.wrap(op.unwrapped(sign, a as i64, b as i64)),
            Self::Compare(Comparison::Less) => (a < b).into(),
            Self::Compare(Comparison::LessOrEqual) => (a <= b).into(),
            Self::Compare(Comparison::Equal) => (a == b).into(),
            Self::Compare(Comparison::NotEqual) => (a != b).into(),
            Self::Truncate(precision, sign) => {
                let [least, greatest] = sign.range();
                let least = least.max(-precision.greatest());
                let greatest = precision.below(greatest).min(precision.greatest());
                a.clamp(least, greatest) as i64 as f64
            }
            Self::ToBits(Precision::Half) => f16::from_f64(a).to_bits().into(),
            Self::ToBits(Precision::Single) => (a as f32).to_bits().into(),
            Self::FromBits(Precision::Half) => f16::from_bits(a as i64 as u16).into(),
            Self::FromBits(Precision::Single) => f32::from_bits(a as i64 as u32).into(),
            Self::Exponent => exponent(a).into(),
            Self::IsNan => a.is_nan().into(),
            Self::IsInfinite => a.is_infinite().into(),
            Self::Encode(encoding) => encoding.stored(a),
        }
    }
}

/// The power of two that brings a number's size into [0.5, 1).
fn exponent(number: f64) -> i32 {
    if number.is_normal() {
        ((number.to_bits() >> 52) & 0x7ff) as i32 - 1022
    } else {
        0
    }
}

impl FloatOp {
    /// A NaN outside the domain that WGSL gives it.
    #[inline]
    pub fn exact(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply | Self::Square => a * b,
            Self::Divide => a / b,
            Self::Convert | Self::Quantize | Self::Unpromised => a,
            _ => self.exact_function(a, b),
        }
    }

    fn exact_function(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Remainder => a % b,
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sign if a == 0.0 => 0.0,
            Self::Sign => a.signum(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => a.round_ties_even(),
            Self::Trunc => a.trunc(),
            Self::Sqrt => a.sqrt(),
            Self::InverseSqrt => a.sqrt().recip(),
            Self::Cbrt => a.cbrt(),
            Self::Exp => a.exp(),
            Self::Exp2 => a.exp2(),
            Self::Log => a.ln(),
            Self::Log2 => a.log2(),
            Self::Log10 => a.log10(),
            Self::Pow if (a > 0.0 && !b.is_nan()) || (a == 0.0 && b > 0.0) => a.powf(b),
            Self::Pow => f64::NAN,
            Self::Ldexp => a * 2f64.powi(b.clamp(-1000.0, 1000.0) as i32),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Asin => a.asin(),
            Self::Acos => a.acos(),
            Self::Atan => a.atan(),
            // Adding zero drops the sign of a zero, which GPUs do not keep.
            Self::Atan2 => (a + 0.0).atan2(b + 0.0),
            Self::Sinh => a.sinh(),
            Self::Cosh => a.cosh(),
            Self::Tanh => a.tanh(),
            Self::Asinh => a.asinh(),
            Self::Acosh => a.acosh(),
            Self::Atanh => a.atanh(),
            Self::Fraction => a * 2f64.powi(-exponent(a)),
            _ => self.exact(a, b),
        }
    }
}

impl IntegerOp {
    /// Its last 32 bits are the result's.
    #[inline]
    pub fn unwrapped(self, sign: Sign, a: i64, b: i64) -> i64 {
        let bits = a as u32;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            // WGSL defines both for a divisor of zero.
            Self::Divide => a.checked_div(b).unwrap_or(a),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
            Self::Abs => a.wrapping_abs(),
            Self::Sign => a.signum(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << (b & 31),
            Self::ShiftRight => a >> (b & 31),
            Self::CountOnes => bits.count_ones().into(),
            Self::LeadingZeros => bits.leading_zeros().into(),
            Self::TrailingZeros => bits.trailing_zeros().into(),
            Self::FirstLeadingBit if sign == Sign::Signed && a < 0 => {
                31 - i64::from(bits.leading_ones())
            }
            Self::FirstLeadingBit => 31 - i64::from(bits.leading_zeros()),
            Self::FirstTrailingBit if bits == 0 => -1,
            Self::FirstTrailingBit => bits.trailing_zeros().into(),
            Self::ReverseBits => bits.reverse_bits().into(),
            Self::Reinterpret => a,
        }
    }
}

impl Blend {
    /// In the plainest of the ways that WGSL allows. `apply` does one operation.
    #[inline]
    pub fn by_steps(
        self,
        [a, b, c, d]: [f64; 4],
        mut apply: impl FnMut(FloatOp, f64, f64) -> f64,
    ) -> f64 {
        match self {
            Self::Mix => {
                let rest = apply(FloatOp::Subtract, 1.0, c);
                let from = apply(FloatOp::Multiply, a, rest);
                let to = apply(FloatOp::Multiply, b, c);
                apply(FloatOp::Add, from, to)
            }
            Self::Clamp => {
                let raised = apply(FloatOp::Max, a, b);
                apply(FloatOp::Min, raised, c)
            }
            Self::SumOfThree => [b, c]
                .into_iter()
                .fold(a, |sum, term| apply(FloatOp::Add, sum, term)),
            Self::SumOfFour => [b, c, d]
                .into_iter()
                .fold(a, |sum, term| apply(FloatOp::Add, sum, term)),
        }
    }
}
