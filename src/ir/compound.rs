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

/// This form gives each end exactly.
pub fn mix(locals: &mut Locals, operands: [Expr; 3]) -> Expr {
    locals.sharing(operands, |[from, to, share]| {
        // A compiler would drop a product with a constant zero, and a NaN with it.
        let is_an_end = |share: &f64| *share == 0.0 || *share == 1.0;
        let has_end = share
            .as_constant()
            .is_some_and(|shares| shares.iter().any(is_an_end));
        let share = if has_end {
            share.unary(Op::Hold)
        } else {
            share
        };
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

pub fn length(value: Expr) -> Expr {
    if value.ty.is_scalar() {
        return value.unary(Op::Abs);
    }
    let element = value.ty.element().clone();
    Expr::apply(Op::Length, vec![value], element)
}

pub fn normalize(vector: Expr) -> Expr {
    let plain = plain_like(&vector.ty);
    vector.unary(Op::Normalize).typed(plain)
}

/// The offset's nearest image in a periodic box, of which a side of zero is open.
pub fn nearest(locals: &mut Locals, offset: Expr, sides: Expr) -> Expr {
    let along = |offset: Expr, side: Expr| {
        let wrapped = &offset - &side * (&offset / &side).unary(Op::Round);
        side.equals(0.0).choose(offset, wrapped)
    };
    locals.sharing([offset, sides], |[offset, sides]| {
        if offset.ty.is_scalar() {
            return along(offset, sides);
        }
        let parts = (0..offset.ty.parts())
            .map(|axis| along(offset.clone().part(axis), sides.clone().part(axis)));
        Expr::compose(offset.ty.clone(), parts.collect())
    })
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
    let base = locals.share(base.clone(), &mut statements);
    let mut square = base.clone();
    let mut product: Option<Expr> = None;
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
    let size = match (product, denominator) {
        (product, 1) => product?,
        (Some(product), _) => product.with(Op::TimesRoot, base),
        (None, 2) => base.unary(Op::Sqrt),
        (None, _) => base.unary(Op::Cbrt),
    };
    let value = if *power.numer() < 0 {
        Expr::float(1.0).with(Op::Divide, size)
    } else {
        size
    };
    Some(Expr::block(statements, value))
}
