//! The values that pass between a shader and a proof, as runs of scalars with matrices by rows.

use naga::{ArraySize, Expression, Handle, Literal, Module, Scalar, ScalarKind, Type, TypeInner};

/// The most scalars of one argument or result.
pub const WIDEST_VALUE: usize = 4096;

/// How many scalars a type has, if all of them are of a kind that a proof can hold.
pub fn width(module: &Module, ty: Handle<Type>) -> Option<usize> {
    let is_held = |scalar: Scalar| {
        [
            Scalar::F32,
            Scalar::F16,
            Scalar::I32,
            Scalar::U32,
            Scalar::BOOL,
        ]
        .contains(&scalar)
    };
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => is_held(scalar).then_some(1),
        TypeInner::Vector { size, scalar } => is_held(scalar).then_some(size as usize),
        TypeInner::Matrix {
            columns,
            rows,
            scalar,
        } => is_held(scalar).then_some(columns as usize * rows as usize),
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => width(module, base)?.checked_mul(length.get() as usize),
        TypeInner::Struct { ref members, .. } => members.iter().try_fold(0_usize, |sum, member| {
            sum.checked_add(width(module, member.ty)?)
        }),
        _ => None,
    }
}

/// Why a value of this type cannot pass, as the end of a sentence about it.
pub fn refusal(module: &Module, ty: Handle<Type>) -> Option<String> {
    match width(module, ty) {
        None => Some("is not made of 32-bit numbers, `f16` and `bool`".into()),
        Some(..=WIDEST_VALUE) => None,
        Some(_) => Some(format!(
            "has more than {WIDEST_VALUE} numbers, which is the limit"
        )),
    }
}

pub fn scalar_name(scalar: Scalar) -> String {
    let letter = match scalar.kind {
        ScalarKind::Bool => return "bool".into(),
        ScalarKind::Sint | ScalarKind::AbstractInt => 'i',
        ScalarKind::Uint => 'u',
        ScalarKind::Float | ScalarKind::AbstractFloat => 'f',
    };
    format!("{letter}{}", scalar.width * 8)
}

/// The value of a global expression that naga has evaluated.
pub fn constant(module: &Module, expression: Handle<Expression>) -> Option<Vec<f64>> {
    Some(match module.global_expressions[expression] {
        Expression::Literal(literal) => vec![match literal {
            Literal::F32(number) => number.into(),
            Literal::F16(number) => number.into(),
            Literal::I32(number) => number.into(),
            Literal::U32(number) => number.into(),
            Literal::Bool(flag) => flag.into(),
            _ => return None,
        }],
        Expression::Constant(handle) => constant(module, module.constants[handle].init)?,
        Expression::ZeroValue(ty) => vec![0.0; width(module, ty)?],
        Expression::Splat { size, value } => constant(module, value)?.repeat(size as usize),
        Expression::Compose { ty, ref components } => {
            let parts = components.iter().map(|&part| constant(module, part));
            let scalars = parts.collect::<Option<Vec<_>>>()?.concat();
            match module.types[ty].inner {
                TypeInner::Matrix { columns, rows, .. } => {
                    let by_rows =
                        |at| scalars[at % columns as usize * rows as usize + at / columns as usize];
                    (0..scalars.len()).map(by_rows).collect()
                }
                _ => scalars,
            }
        }
        _ => return None,
    })
}
