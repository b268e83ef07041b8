//! What each operation does to single floats.

use crate::ir::Op;

pub fn round_to_binary32(value: f64) -> f64 {
    f64::from(value as f32)
}

/// An operation of one operand ignores `b`.
#[inline(always)]
pub fn on_floats(op: Op, a: f64, b: f64) -> f64 {
    match op {
        Op::Negate => -a,
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => a / b,
        Op::Abs => a.abs(),
        Op::Sign if a == 0.0 => 0.0,
        Op::Sign => a.signum(),
        Op::Min | Op::Max if a.is_nan() || b.is_nan() => f64::NAN,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round_ties_even(),
        Op::Sqrt => a.sqrt(),
        Op::TimesRoot => a * b.sqrt(),
        Op::Cbrt => a.cbrt(),
        // The standard library gives 1 for some powers with a NaN in them, which would hide it.
        Op::Pow if a.is_nan() || b.is_nan() => f64::NAN,
        Op::Pow => a.powf(b),
        Op::Exp => a.exp(),
        Op::Log => a.ln(),
        Op::Log2 => a.log2(),
        Op::Log10 => a.log10(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Tan => a.tan(),
        Op::Asin => a.asin(),
        Op::Acos => a.acos(),
        Op::Atan => a.atan(),
        // Adding zero drops the sign of a zero, which GPUs do not keep.
        Op::Atan2 => (a + 0.0).atan2(b + 0.0),
        Op::Sinh => a.sinh(),
        Op::Cosh => a.cosh(),
        Op::Tanh => a.tanh(),
        Op::Rounded => round_to_binary32(a),
        Op::Scale if b == 0.0 => 0.0,
        Op::Scale => a * b,
        Op::Not => f64::from(a == 0.0),
        Op::Less => f64::from(a < b),
        Op::LessOrEqual => f64::from(a <= b),
        Op::Greater => f64::from(a > b),
        Op::GreaterOrEqual => f64::from(a >= b),
        Op::Equal => f64::from(a == b),
        Op::IsFinite => f64::from(a.is_finite()),
        // An integer is held exactly, so only the caller's rounding is left to do.
        Op::ToFloat | Op::Hold => a,
        _ => unreachable!("{op:?} is not an operation on two floats"),
    }
}

/// The quotient, rounded down, and a remainder that is of the divisor's sign and smaller than it. These are the steps of
/// `trait_divided` in the shaders' library, each rounded to binary32 if `ROUNDS`.
pub fn divided<const ROUNDS: bool>(a: f64, b: f64) -> [f64; 2] {
    let round = |value: f64| {
        if ROUNDS {
            round_to_binary32(value)
        } else {
            value
        }
    };
    let size = b.abs();
    if !(a.is_finite() && b.is_finite()) || size == 0.0 {
        return [(a / b).floor(), f64::NAN];
    }
    let largest = if ROUNDS {
        f64::from((size as f32).next_down())
    } else {
        size.next_down()
    };
    let guess = round(a.abs() / size).floor();
    let rough = round(a.abs() - round(size * guess));
    let correction = f64::from(rough >= size) - f64::from(rough < 0.0);
    let turns = round(guess + correction);
    let rest = round(rough - size * correction).clamp(0.0, largest);
    let [quotient, rest] = match ((a < 0.0) != (b < 0.0), rest > 0.0) {
        (false, _) => [turns, rest],
        (true, false) => [-turns, rest],
        (true, true) => [round(-turns - 1.0), round(size - rest).min(largest)],
    };
    [quotient, rest.copysign(b)]
}
