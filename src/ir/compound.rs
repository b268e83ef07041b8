//! Built-in functions that are a few operations each. The operands' types are already known to fit.

use super::{Expr, Locals, Op, Stmt, Type};
use crate::units::Exponent;

/// A larger whole power goes through `pow`, which is then the more exact.
const MOST_MULTIPLIED_OUT: i16 = 64;

fn plain_like(ty: &Type) -> Type {
    ty.with_element(Type::plain())
}

pub fn clamp(value: Expr, low: Expr, high: Expr) -> Expr {
    value.with(Op::Max, low).with(Op::Min, high)
}

pub fn fract(locals: &mut Locals, value: Expr) -> Expr {
    locals.sharing([value], |[x]| {
        x.clone().with(Op::Subtract, x.unary(Op::Floor))
    })
}

/// Of floats, with the quotient rounded down.
pub fn remainder(locals: &mut Locals, dividend: Expr, divisor: Expr) -> Expr {
    locals.sharing([dividend, divisor], |[a, b]| {
        let turns = a.clone().with(Op::Divide, b.clone()).unary(Op::Floor);
        a.with(Op::Subtract, b.with(Op::Multiply, turns))
    })
}

/// This form gives each end exactly.
pub fn mix(locals: &mut Locals, operands: [Expr; 3]) -> Expr {
    locals.sharing(operands, |[from, to, share]| {
        let rest = Expr::float(1.0).with(Op::Subtract, share.clone());
        from.with(Op::Multiply, rest)
            .with(Op::Add, to.with(Op::Multiply, share))
    })
}

pub fn smoothstep(locals: &mut Locals, operands: [Expr; 3]) -> Expr {
    let share = locals.sharing(operands, |[low, high, x]| {
        let width = high.with(Op::Subtract, low.clone());
        let share = x.with(Op::Subtract, low).with(Op::Divide, width);
        clamp(share, Expr::float(0.0), Expr::float(1.0))
    });
    let plain = plain_like(&share.ty);
    locals.sharing([share.typed(plain)], |[t]| {
        let ease =
            Expr::float(3.0).with(Op::Subtract, t.clone().with(Op::Multiply, Expr::float(2.0)));
        t.clone().with(Op::Multiply, t).with(Op::Multiply, ease)
    })
}

pub fn length(locals: &mut Locals, value: Expr) -> Expr {
    if value.ty.is_scalar() {
        value.unary(Op::Abs)
    } else {
        locals.sharing([value], |[v]| norm(v))
    }
}

pub fn normalize(locals: &mut Locals, vector: Expr) -> Expr {
    let plain = plain_like(&vector.ty);
    locals.sharing([vector], |[v]| {
        v.clone().with(Op::Divide, norm(v)).typed(plain)
    })
}

fn norm(vector: Expr) -> Expr {
    let element = vector.ty.element().clone();
    Expr::apply(Op::Dot, vec![vector.clone(), vector], element).unary(Op::Sqrt)
}

pub fn outer(locals: &mut Locals, left: Expr, right: Expr, matrix: &Type) -> Expr {
    locals.sharing([left, right], |[left, right]| {
        let row = |index| {
            left.clone()
                .part(index)
                .with(Op::Multiply, right.clone())
                .typed(matrix.part(0))
        };
        Expr::compose(matrix.clone(), (0..matrix.parts()).map(row).collect())
    })
}

pub fn diagonal(locals: &mut Locals, vector: Expr, matrix: &Type) -> Expr {
    locals.sharing([vector], |[v]| {
        let entry = |i: usize, j: usize| {
            if i == j {
                v.clone().part(i)
            } else {
                Expr::zero(matrix.element())
            }
        };
        let row = |i| {
            Expr::compose(
                matrix.part(0),
                (0..matrix.parts()).map(|j| entry(i, j)).collect(),
            )
        };
        Expr::compose(matrix.clone(), (0..matrix.parts()).map(row).collect())
    })
}

/// Whole powers, halves and a third, by multiplication and roots. `None` for any other.
pub fn simple_power(locals: &mut Locals, base: &Expr, power: Exponent) -> Option<Expr> {
    let numerator = power.numer().abs();
    let denominator = *power.denom();
    let has_root = denominator <= 2 || (numerator, denominator) == (1, 3);
    if numerator > MOST_MULTIPLIED_OUT || !has_root {
        return None;
    }
    let mut statements: Vec<Stmt> = Vec::new();
    let mut square = locals.share(base.clone(), &mut statements);
    let mut product = match denominator {
        2 => Some(square.clone().unary(Op::Sqrt)),
        3 => Some(square.clone().unary(Op::Cbrt)),
        _ => None,
    };
    let mut remaining = numerator / denominator;
    while remaining > 0 {
        if remaining % 2 == 1 {
            product = Some(product.map_or(square.clone(), |product| {
                product.with(Op::Multiply, square.clone())
            }));
        }
        remaining /= 2;
        if remaining > 0 {
            square = locals.share(square.clone().with(Op::Multiply, square), &mut statements);
        }
    }
    let value = if *power.numer() < 0 {
        Expr::float(1.0).with(Op::Divide, product?)
    } else {
        product?
    };
    Some(Expr::block(statements, value))
}
