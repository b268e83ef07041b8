//! The rule that differentiates each operation.

use std::f64::consts::{LN_2, LN_10};

use super::derivatives::Dual;
use crate::ir::{Expr, Op, Type, compound};

/// The change in `result`, which is `op` applied to the operands.
pub fn change_of(op: Op, operands: &[Dual], result: &Expr) -> Option<Expr> {
    use Op::*;
    let a = || operands[0].value.clone();
    let y = || result.clone();
    let b = || operands[operands.len() - 1].value.clone();
    let da = operands[0].change.clone();
    let db = operands.get(1).and_then(|second| second.change.clone());
    let number = Expr::float;
    // A scalar's change must be repeated to fit a vector's.
    let fit = |change: Expr| {
        if change.ty.same_shape(&result.ty) {
            change
        } else {
            Expr::zero(&result.ty).with(Add, change)
        }
    };
    let sum = |left: Option<Expr>, right: Option<Expr>| match (left, right) {
        (Some(left), Some(right)) => Some(left.with(Add, right)),
        (left, right) => left.or(right).map(fit),
    };
    let negated = |change: Option<Expr>| change.map(|change| change.unary(Negate));
    let squared = |value: Expr| value.clone().with(Multiply, value);
    let inverse = |value: Expr| number(1.0).with(Divide, value);
    let slope = match op {
        Negate | Transpose | Rounded | Hold => {
            return Some(Expr::apply(op, vec![da?], result.ty.clone()));
        }
        Add => return sum(da, db),
        Subtract => return sum(da, negated(db)),
        Multiply | Scale | Dot | Cross | Product => {
            let term = |left, right| Expr::apply(op, vec![left, right], result.ty.clone());
            return sum(da.map(|da| term(da, b())), db.map(|db| term(a(), db)));
        }
        // The textbook form squares the divisor, which underflows at atomic scales.
        Divide => {
            return Some(sum(da, negated(db.map(|db| y().with(Multiply, db))))?.with(Divide, b()));
        }
        Remainder => {
            let turns = || Expr::apply(Quotient, vec![a(), b()], result.ty.clone());
            return sum(da, negated(db.map(|db| turns().with(Multiply, db))));
        }
        TimesRoot => {
            let slope = || number(0.5).with(Divide, b().unary(Sqrt)).with(Scale, a());
            return sum(
                da.map(|da| da.with(TimesRoot, b())),
                db.map(|db| slope().with(Multiply, db)),
            );
        }
        Length => {
            // At zero, any divisor gives the slope of zero that is wanted there.
            let divisor = y().compared(Equal, number(0.0)).choose(number(1.0), y());
            return Some(Expr::apply(
                Dot,
                vec![a().with(Divide, divisor), da?],
                result.ty.clone(),
            ));
        }
        Normalize => {
            let da = da?;
            let along = Expr::apply(Dot, vec![y(), da.clone()], Type::plain());
            let across = da.with(Subtract, y().with(Multiply, along));
            return Some(across.with(Divide, compound::length(a())));
        }
        Min | Max => {
            // 1 where the second operand is the one taken, and 0 where the first is, or they tie.
            let second = || y().with(Subtract, a()).unary(Sign).unary(Abs);
            let first = number(1.0).with(Subtract, second());
            return sum(
                da.map(|da| da.with(Scale, first)),
                db.map(|db| db.with(Scale, second())),
            );
        }
        Pow => {
            let by_base = || {
                a().with(Pow, b().with(Subtract, number(1.0)))
                    .with(Scale, b())
            };
            let by_exponent = || a().unary(Log).with(Scale, y());
            return sum(
                da.map(|da| by_base().with(Scale, da)),
                db.map(|db| by_exponent().with(Scale, db)),
            );
        }
        Atan2 => {
            // Both are divided by the larger first, so that their squares neither overflow nor vanish.
            let larger = || a().unary(Abs).with(Max, b().unary(Abs));
            let up = || a().with(Divide, larger());
            let across = || b().with(Divide, larger());
            let turn = sum(
                da.map(|da| across().with(Multiply, da)),
                negated(db.map(|db| up().with(Multiply, db))),
            )?;
            return Some(
                turn.with(
                    Divide,
                    squared(up())
                        .with(Add, squared(across()))
                        .with(Multiply, larger()),
                ),
            );
        }
        Abs => a().unary(Sign),
        Sqrt => number(0.5).with(Divide, y()),
        Cbrt => number(1.0 / 3.0).with(Divide, squared(y())),
        Exp => y(),
        Log => inverse(a()),
        Log2 => number(1.0 / LN_2).with(Divide, a()),
        Log10 => number(1.0 / LN_10).with(Divide, a()),
        Sin => a().unary(Cos),
        Cos => a().unary(Sin).unary(Negate),
        Tan => number(1.0).with(Add, squared(y())),
        Asin | Acos => {
            let root = number(1.0)
                .with(Subtract, a())
                .with(Multiply, number(1.0).with(Add, a()))
                .unary(Sqrt);
            number(if op == Asin { 1.0 } else { -1.0 }).with(Divide, root)
        }
        Atan => inverse(number(1.0).with(Add, squared(a()))),
        Sinh => a().unary(Cosh),
        Cosh => a().unary(Sinh),
        Tanh => squared(inverse(a().unary(Cosh))),
        Sign | Floor | Ceil | Round | Quotient | ToFloat | FromBits | Random => return None,
        ToInteger
        | Reinterpret
        | Bits
        | BitAnd
        | BitOr
        | BitXor
        | Complement
        | ShiftLeft
        | ShiftRight
        | CountBits
        | Widen
        | ExactAdd
        | ExactSubtract
        | ExactMultiply
        | Bound
        | Not
        | Less
        | LessOrEqual
        | Greater
        | GreaterOrEqual
        | Equal
        | Congruent
        | IsFinite
        | Require(_)
        | Watch { .. } => {
            unreachable!("{op:?} gives no float")
        }
    };
    let can_be_infinite = matches!(op, Sqrt | Cbrt | Log | Log2 | Log10 | Asin | Acos);
    Some(slope.with(if can_be_infinite { Scale } else { Multiply }, da?))
}
