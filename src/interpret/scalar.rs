//! What each operation does to single numbers.

use crate::ir::Op;

pub fn round_to_binary32(value: f64) -> f64 {
    f64::from(value as f32)
}

/// An operation of one operand ignores `b`.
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
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round_ties_even(),
        Op::Sqrt => a.sqrt(),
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
        // `ToFloat`: an integer is held exactly, so only the caller's rounding is left to do.
        Op::ToFloat => a,
        Op::Quotient
        | Op::Remainder
        | Op::ToInteger
        | Op::Random
        | Op::Bound
        | Op::Dot
        | Op::Cross
        | Op::Product
        | Op::Transpose => unreachable!("{op:?} is not an operation on two floats"),
    }
}

/// `None` is a fault.
pub fn on_integers(op: Op, a: i32, b: i32) -> Option<f64> {
    let remainder = || match a.wrapping_rem(b) {
        rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
        rest => rest,
    };
    Some(f64::from(match op {
        Op::Negate => a.wrapping_neg(),
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::Quotient | Op::Remainder if b == 0 => return None,
        Op::Quotient => a.wrapping_div(b) - i32::from(remainder() != a.wrapping_rem(b)),
        Op::Remainder => remainder(),
        Op::Abs => a.wrapping_abs(),
        Op::Bound if !(0..b).contains(&a) => return None,
        // `ToInteger` has been done by the caller's cast, which saturates.
        Op::Bound | Op::ToInteger => a,
        Op::Random => return Some(random(a as u32, b as u32)),
        _ => return Some(on_floats(op, f64::from(a), f64::from(b))),
    }))
}

/// The same steps as `trait_random` in the shaders' library.
fn random(seed: u32, index: u32) -> f64 {
    let scramble = |bits: u32| {
        let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
        let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
        bits ^ (bits >> 16)
    };
    let key = scramble(seed.wrapping_add(0x9e37_79b9));
    f64::from(scramble(scramble(index.wrapping_add(key)) ^ key) >> 8) / f64::from(1 << 24)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integer_division_rounds_down() {
        for (a, b) in [
            (7, 2),
            (-7, 2),
            (7, -2),
            (-7, -2),
            (6, -3),
            (0, 5),
            (i32::MIN, 3),
            (i32::MAX, i32::MIN),
        ] {
            let quotient = (f64::from(a) / f64::from(b)).floor();
            assert_eq!(on_integers(Op::Quotient, a, b), Some(quotient));
            assert_eq!(
                on_integers(Op::Remainder, a, b),
                Some(f64::from(a) - f64::from(b) * quotient)
            );
        }
        assert_eq!(on_integers(Op::Quotient, 1, 0), None);
    }
}
