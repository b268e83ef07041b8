//! How WGSL spells each operation.

use super::Code;
use crate::ir::Op;
use crate::plan::Scalar;

#[derive(Clone, Copy)]
pub enum Form {
    Infix(&'static str),
    Prefix(&'static str),
    /// WGSL's own, which takes vectors too.
    Builtin(&'static str),
    /// A conversion or one of the library's, which takes scalars.
    Library(&'static str),
}

impl Form {
    /// For operands and a result of these kinds.
    pub fn of(op: Op, operands: Scalar, result: Scalar) -> Self {
        use Form::*;
        use Scalar::{Float, Integer, Unsigned};
        match (op, operands, result) {
            (Op::Add, ..) => Infix("+"),
            (Op::Subtract, ..) => Infix("-"),
            (Op::Multiply | Op::Product, ..) => Infix("*"),
            (Op::Divide, ..) | (Op::Quotient, Unsigned, _) => Infix("/"),
            (Op::Remainder, Unsigned, _) => Infix("%"),
            (Op::Less, ..) => Infix("<"),
            (Op::LessOrEqual, ..) => Infix("<="),
            (Op::Greater, ..) => Infix(">"),
            (Op::GreaterOrEqual, ..) => Infix(">="),
            (Op::Equal, ..) => Infix("=="),
            (Op::BitAnd, ..) => Infix("&"),
            (Op::BitOr, ..) => Infix("|"),
            (Op::BitXor, ..) => Infix("^"),
            (Op::Negate, ..) => Prefix("-"),
            (Op::Not, ..) => Prefix("!"),
            (Op::Complement, ..) => Prefix("~"),
            (Op::Rounded, ..) => Prefix(""),
            (Op::Abs, ..) => Builtin("abs"),
            (Op::Sign, Float, _) => Library("trait_sign"),
            (Op::Sign, Unsigned, _) => Library("trait_sign_unsigned"),
            (Op::Sign, ..) => Builtin("sign"),
            (Op::Min, Float, _) => Library("trait_min"),
            (Op::Max, Float, _) => Library("trait_max"),
            (Op::Min, ..) => Builtin("min"),
            (Op::Max, ..) => Builtin("max"),
            (Op::Floor, ..) => Builtin("floor"),
            (Op::Ceil, ..) => Builtin("ceil"),
            (Op::Round, ..) => Builtin("round"),
            (Op::Sqrt, ..) => Builtin("sqrt"),
            (Op::Dot, ..) => Builtin("dot"),
            (Op::Cross, ..) => Builtin("cross"),
            (Op::Transpose, ..) => Builtin("transpose"),
            (Op::CountBits, ..) => Builtin("countOneBits"),
            (Op::ToFloat, ..) => Library("f32"),
            (Op::ToInteger, _, Unsigned) => Library("trait_unsigned"),
            (Op::ToInteger, ..) => Library("trait_integer"),
            (Op::Reinterpret | Op::Bits, _, Unsigned) => Library("bitcast<u32>"),
            (Op::Reinterpret | Op::Bits, ..) => Library("bitcast<i32>"),
            (Op::FromBits, ..) => Library("bitcast<f32>"),
            (Op::ShiftLeft, Integer, _) => Library("trait_shift_left"),
            (Op::ShiftRight, Integer, _) => Library("trait_shift_right"),
            (Op::ShiftLeft, ..) => Library("trait_shift_left_unsigned"),
            (Op::ShiftRight, ..) => Library("trait_shift_right_unsigned"),
            (Op::Quotient, Float, _) => Library("trait_div"),
            (Op::Remainder, Float, _) => Library("trait_mod"),
            (Op::Quotient, ..) => Library("trait_quotient"),
            (Op::Remainder, ..) => Library("trait_remainder"),
            (Op::TimesRoot, ..) => Library("trait_times_root"),
            (Op::Cbrt, ..) => Library("trait_cbrt"),
            (Op::Pow, ..) => Library("trait_pow"),
            (Op::Exp, ..) => Library("trait_exp"),
            (Op::Log, ..) => Library("trait_log"),
            (Op::Log2, ..) => Library("trait_log2"),
            (Op::Log10, ..) => Library("trait_log10"),
            (Op::Sin, ..) => Library("trait_sin"),
            (Op::Cos, ..) => Library("trait_cos"),
            (Op::Tan, ..) => Library("trait_tan"),
            (Op::Asin, ..) => Library("trait_asin"),
            (Op::Acos, ..) => Library("trait_acos"),
            (Op::Atan, ..) => Library("trait_atan"),
            (Op::Atan2, ..) => Library("trait_atan2"),
            (Op::Sinh, ..) => Library("trait_sinh"),
            (Op::Cosh, ..) => Library("trait_cosh"),
            (Op::Tanh, ..) => Library("trait_tanh"),
            (Op::Hold, ..) => Library("trait_hold"),
            (Op::Scale, ..) => Library("trait_scale"),
            (Op::Random, ..) => Library("trait_random"),
            (Op::Require(_), ..) => Library("trait_required"),
            (Op::Bound, ..) => Library("trait_bound"),
            (Op::IsFinite | Op::Watch { .. } | Op::Length | Op::Normalize, ..) => {
                unreachable!("{op:?} is written by a function of its own")
            }
            (
                Op::Widen | Op::ExactAdd | Op::ExactSubtract | Op::ExactMultiply | Op::Congruent,
                ..,
            ) => {
                unreachable!("{op:?} stands only in a proof's own statements")
            }
        }
    }

    pub fn written(self, operands: &[Code]) -> Code {
        match self {
            Self::Infix(symbol) => operands[0].infix(symbol, &operands[1]),
            Self::Prefix(symbol) => operands[0].prefix(symbol),
            Self::Builtin(name) | Self::Library(name) => {
                Code::call(name, &operands.iter().collect::<Vec<_>>())
            }
        }
    }
}
