//! Operations on whole numbers, which are held exactly in binary64.
//!
//! In a proof's own statements an `unsigned` is exact, and so may be negative or past 32 bits. Past 2^53 binary64
//! cannot hold it. It is then a NaN that carries its low 32 bits: it can still be wrapped, and is never a wrong number.

use super::scalar::on_floats;
use crate::ir::Op;
use crate::plan::Scalar;

const LARGEST_EXACT: i128 = 1 << 53;
const TOO_LARGE: u64 = 0x7ff8_0001_0000_0000;

pub fn low_bits(number: f64) -> u32 {
    if number.is_nan() {
        number.to_bits() as u32
    } else {
        number as i64 as u32
    }
}

fn of_bits(bits: u32, kind: Scalar) -> f64 {
    match kind {
        Scalar::Unsigned => f64::from(bits),
        _ => f64::from(bits.cast_signed()),
    }
}

/// `op` is one of the exact ones.
pub fn exactly(op: Op, a: f64, b: f64) -> f64 {
    let [x, y] = [a, b].map(|number| {
        if number.is_nan() {
            i128::from(low_bits(number))
        } else {
            number as i128
        }
    });
    let result = match op {
        Op::ExactAdd => x + y,
        Op::ExactSubtract => x - y,
        _ => x * y,
    };
    if a.is_nan() || b.is_nan() || result.abs() > LARGEST_EXACT {
        return f64::from_bits(TOO_LARGE | u64::from(result as u32));
    }
    result as f64
}

/// Gives a number of the given `kind`, unless `op` compares or hashes. `None` is a fault.
#[inline(always)]
pub fn on_wholes(op: Op, kind: Scalar, a: f64, b: f64) -> Option<f64> {
    let [x, y] = [a, b].map(low_bits);
    let bits = match op {
        Op::Negate => x.wrapping_neg(),
        Op::Add => x.wrapping_add(y),
        Op::Subtract => x.wrapping_sub(y),
        Op::Multiply => x.wrapping_mul(y),
        Op::Abs if kind == Scalar::Integer => x.cast_signed().unsigned_abs(),
        Op::Reinterpret => x,
        Op::BitAnd => x & y,
        Op::BitOr => x | y,
        Op::BitXor => x ^ y,
        Op::Complement => !x,
        Op::ShiftLeft => x.wrapping_shl(y),
        Op::ShiftRight if kind == Scalar::Integer => {
            x.cast_signed().wrapping_shr(y).cast_unsigned()
        }
        Op::ShiftRight => x.wrapping_shr(y),
        Op::CountBits => x.count_ones(),
        Op::Bits => (a as f32).to_bits(),
        Op::ToInteger if a.is_nan() => return None,
        Op::ToInteger if kind == Scalar::Integer => (a as i32).cast_unsigned(),
        Op::ToInteger => a as u32,
        Op::Require(_) => return (x != 0).then_some(a),
        Op::Bound => return (x < y).then_some(a),
        Op::Quotient | Op::Remainder => return divided(op, kind, a as i64, b as i64),
        Op::Widen => return Some(a),
        Op::ExactAdd | Op::ExactSubtract | Op::ExactMultiply => return Some(exactly(op, a, b)),
        Op::FromBits => return Some(f64::from(f32::from_bits(x))),
        Op::Random => return Some(random(x, y)),
        _ => return Some(on_floats(op, a, b)),
    };
    Some(of_bits(bits, kind))
}

fn divided(op: Op, kind: Scalar, a: i64, b: i64) -> Option<f64> {
    let towards_zero = a.checked_div(b)?;
    let quotient = towards_zero - i64::from(a % b != 0 && (a < 0) != (b < 0));
    Some(match (op, kind) {
        (Op::Remainder, _) => (a - quotient * b) as f64,
        (_, Scalar::Integer) => f64::from(quotient as i32),
        _ => quotient as f64,
    })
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
    fn division_rounds_down() {
        let on = |op, a, b| on_wholes(op, Scalar::Integer, a, b);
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
            let [a, b] = [a, b].map(f64::from);
            let quotient = (a / b).floor();
            assert_eq!(on(Op::Quotient, a, b), Some(quotient));
            assert_eq!(on(Op::Remainder, a, b), Some(a - b * quotient));
        }
        assert_eq!(on(Op::Quotient, 1.0, 0.0), None);
    }

    #[test]
    fn a_product_too_large_to_hold_is_no_number_but_keeps_its_low_bits() {
        let product = exactly(Op::ExactMultiply, 4_000_000_001.0, 4_000_000_003.0);
        let sum = exactly(Op::ExactAdd, product, 5.0);
        assert!(sum.is_nan());
        assert_eq!(
            low_bits(sum),
            (4_000_000_001_u64 * 4_000_000_003 + 5) as u32
        );
    }
}
