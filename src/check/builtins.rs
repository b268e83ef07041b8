//! The built-in functions, most of them lowered to a few operations.

use std::sync::Arc;

use super::coerce::{Operand, as_floats};
use super::{Checked, Checker, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Op, Type};
use crate::syntax::ast::Argument;
use crate::units::{Dimension, Exponent};

/// Functions of one plain number.
#[rustfmt::skip]
const PLAIN: &[(&str, Op)] = &[
    ("floor", Op::Floor), ("ceil", Op::Ceil), ("round", Op::Round), ("exp", Op::Exp), ("log", Op::Log),
    ("log2", Op::Log2), ("log10", Op::Log10), ("sin", Op::Sin), ("cos", Op::Cos), ("tan", Op::Tan), ("asin", Op::Asin),
    ("acos", Op::Acos), ("atan", Op::Atan), ("sinh", Op::Sinh), ("cosh", Op::Cosh), ("tanh", Op::Tanh),
];

/// The others, with how many arguments each takes.
#[rustfmt::skip]
const OTHERS: &[(&str, usize)] = &[
    ("abs", 1), ("sign", 1), ("min", 2), ("max", 2), ("clamp", 3), ("fract", 1), ("mod", 2), ("div", 2), ("mix", 3),
    ("smoothstep", 3), ("sqrt", 1), ("cbrt", 1), ("pow", 2), ("atan2", 2), ("dot", 2), ("cross", 2), ("length", 1),
    ("distance", 2), ("normalize", 1), ("transpose", 1), ("outer", 2), ("diagonal", 1), ("random", 2),
];

pub fn names<'n>() -> impl Iterator<Item = &'n str> {
    PLAIN
        .iter()
        .map(|(name, _)| *name)
        .chain(OTHERS.iter().map(|(name, _)| *name))
}

pub fn is_builtin(name: &str) -> bool {
    names().any(|known| known == name)
}

fn plain_like(ty: &Type) -> Type {
    ty.with_element(Type::plain())
}

fn clamped(value: Expr, low: Expr, high: Expr) -> Expr {
    value.with(Op::Max, low).with(Op::Min, high)
}

impl Checker<'_> {
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let user = format!("`{name}`");
        let operands = self.positional(&user, arguments)?;
        let takes = OTHERS
            .iter()
            .find(|(known, _)| *known == name)
            .map_or(1, |(_, count)| *count);
        if operands.len() != takes {
            return self.error(
                span,
                format!(
                    "{user} takes {}, but this gives {}",
                    counted(takes, "argument"),
                    operands.len()
                ),
            );
        }
        for operand in &operands {
            self.require_numeric(&operand.value, &user)?;
            if matches!(operand.ty(), Type::Matrix(..)) && !matches!(name, "transpose" | "abs") {
                return self.error(operand.value.span, format!("{user} does not take a matrix"));
            }
        }
        let is_constant = operands
            .iter()
            .all(|operand| operand.value.as_constant().is_some());
        let result = match name {
            "dot" | "cross" | "length" | "distance" | "normalize" | "transpose" | "outer"
            | "diagonal" => self.geometric(name, operands, span)?,
            _ => self.component_wise(name, operands, span)?,
        };
        Ok(self.folded(is_constant, result.at(span)))
    }

    fn plain(&mut self, operand: Operand, name: &str) -> Checked<Expr> {
        let wanted = plain_like(operand.ty());
        self.coerce(operand, &wanted, &format!("what `{name}` takes"))
    }

    /// Arguments that share a unit.
    fn alike(&mut self, operands: Vec<Operand>, name: &str) -> Checked<Vec<Expr>> {
        self.unify_elements(operands, &format!("the arguments of `{name}`"))
    }

    fn component_wise(
        &mut self,
        name: &str,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Expr> {
        let values: Vec<&Expr> = operands.iter().map(|operand| &operand.value).collect();
        let shape = self.common_shape(&values, &format!("`{name}`"), span)?;
        if let Some((_, op)) = PLAIN.iter().find(|(known, _)| *known == name) {
            return Ok(self.plain(operands.remove(0), name)?.unary(*op));
        }
        let like_first = |values: &[Expr]| shape.with_element(values[0].ty.element().clone());
        let floats = |values: Vec<Expr>| values.into_iter().map(as_floats).collect::<Vec<_>>();
        Ok(match name {
            "abs" => operands.remove(0).value.unary(Op::Abs),
            "sign" if shape.is_integral() => operands.remove(0).value.unary(Op::Sign),
            "sign" => operands
                .remove(0)
                .value
                .unary(Op::Sign)
                .typed(plain_like(&shape)),
            "fract" => {
                let value = self.plain(operands.remove(0), name)?;
                self.sharing(vec![value], |x| {
                    x[0].clone()
                        .with(Op::Subtract, x[0].clone().unary(Op::Floor))
                })
            }
            "sqrt" | "cbrt" => {
                let (op, degree) = if name == "sqrt" {
                    (Op::Sqrt, 2)
                } else {
                    (Op::Cbrt, 3)
                };
                let root = self.combined(
                    Dimension::default(),
                    shape.dimension(),
                    Exponent::new(1, degree),
                    span,
                )?;
                as_floats(operands.remove(0).value)
                    .unary(op)
                    .typed(shape.with_element(Type::float(root)))
            }
            "pow" => self.power(operands.remove(0).value, operands.remove(0), span)?,
            "mod" => self.remainder(operands.remove(0), operands.remove(0), span)?,
            "min" | "max" | "clamp" | "div" => {
                let mut values = self.alike(operands, name)?;
                let ty = like_first(&values);
                match name {
                    "min" => Expr::apply(Op::Min, values, ty),
                    "max" => Expr::apply(Op::Max, values, ty),
                    "clamp" => {
                        clamped(values.remove(0), values.remove(0), values.remove(0)).typed(ty)
                    }
                    _ if ty.is_integral() => Expr::apply(Op::Quotient, values, ty),
                    _ => Expr::apply(Op::Divide, values, plain_like(&ty)).unary(Op::Floor),
                }
            }
            "atan2" => Expr::apply(
                Op::Atan2,
                floats(self.alike(operands, name)?),
                plain_like(&shape),
            ),
            "mix" => {
                let share = self.plain(operands.remove(2), "mix")?;
                let mut values = floats(self.alike(operands, name)?);
                let ty = like_first(&values);
                values.push(share);
                // This form gives each end exactly.
                self.sharing(values, |x| {
                    let rest = Expr::float(1.0).with(Op::Subtract, x[2].clone());
                    let second = x[1].clone().with(Op::Multiply, x[2].clone());
                    x[0].clone()
                        .with(Op::Multiply, rest)
                        .with(Op::Add, second)
                        .typed(ty)
                })
            }
            "smoothstep" => {
                let values = floats(self.alike(operands, name)?);
                let share = self.sharing(values, |x| {
                    let past_start =
                        |index: usize| x[index].clone().with(Op::Subtract, x[0].clone());
                    clamped(
                        past_start(2).with(Op::Divide, past_start(1)),
                        Expr::float(0.0),
                        Expr::float(1.0),
                    )
                });
                self.sharing(vec![share.typed(plain_like(&shape))], |t| {
                    let ease = Expr::float(3.0).with(
                        Op::Subtract,
                        t[0].clone().with(Op::Multiply, Expr::float(2.0)),
                    );
                    t[0].clone()
                        .with(Op::Multiply, t[0].clone())
                        .with(Op::Multiply, ease)
                })
            }
            _ => {
                let place = "each argument of `random`";
                let integers = self.each(operands, |checker, operand| {
                    checker.coerce(operand, &Type::Integer, place)
                })?;
                Expr::apply(Op::Random, integers, Type::plain())
            }
        })
    }

    fn geometric(&mut self, name: &str, mut operands: Vec<Operand>, span: Span) -> Checked<Expr> {
        if name == "distance" {
            let mut ends = self.unify(operands, "the arguments of `distance`")?;
            operands = vec![ends.remove(0).with(Op::Subtract, ends.remove(0)).into()];
        }
        let mut values: Vec<Expr> = operands
            .into_iter()
            .map(|operand| as_floats(operand.value))
            .collect();
        let (first, last) = (values[0].ty.clone(), values[values.len() - 1].ty.clone());
        match (name, &first) {
            ("length" | "distance", _) => return Ok(self.length(values.remove(0))),
            ("transpose", Type::Matrix(element, rows, columns)) => {
                return Ok(Expr::apply(
                    Op::Transpose,
                    values,
                    Type::Matrix(element.clone(), *columns, *rows),
                ));
            }
            ("transpose", _) => {
                return self.error(
                    span,
                    format!("`transpose` takes a matrix, but this is `{first}`"),
                );
            }
            _ => {}
        }
        if let Some(odd) = values
            .iter()
            .find(|value| !matches!(value.ty, Type::Vector(..)))
        {
            let error = Diagnostic::error(
                odd.span,
                format!("`{name}` takes vectors, but this is `{}`", odd.ty),
            );
            return self.fail(error.hint("`vector(x)` is a vector of one component"));
        }
        let (rows, columns) = (first.parts(), last.parts());
        if name != "outer" && rows != columns {
            return self.error(
                span,
                format!(
                    "`{name}` takes vectors of one length, but these have {rows} and {columns}"
                ),
            );
        }
        let product = if values.len() == 2 {
            self.unit_of(&first, &last, 1, span)?
        } else {
            first.element().clone()
        };
        let matrix = Type::Matrix(Arc::new(product.clone()), rows, columns);
        Ok(match (name, rows) {
            ("dot", _) => Expr::apply(Op::Dot, values, product),
            ("cross", 2) => Expr::apply(Op::Cross, values, product),
            ("cross", 3) => Expr::apply(Op::Cross, values, Type::vector(product, 3)),
            ("cross", _) => {
                return self.error(
                    span,
                    format!("`cross` takes vectors of 2 or 3 components, not {rows}"),
                );
            }
            ("normalize", _) => self.sharing(values, |v| {
                v[0].clone()
                    .with(Op::Divide, norm(&v[0]))
                    .typed(plain_like(&first))
            }),
            ("outer", _) => self.sharing(values, |v| {
                let row = |index| {
                    v[0].clone()
                        .part(index)
                        .with(Op::Multiply, v[1].clone())
                        .typed(matrix.part(0))
                };
                Expr::compose(matrix.clone(), (0..rows).map(row).collect())
            }),
            _ => self.sharing(values, |v| {
                let entry = |i: usize, j: usize| {
                    if i == j {
                        v[0].clone().part(i)
                    } else {
                        Expr::zero(&product)
                    }
                };
                let row =
                    |i| Expr::compose(matrix.part(0), (0..rows).map(|j| entry(i, j)).collect());
                Expr::compose(matrix.clone(), (0..rows).map(row).collect())
            }),
        })
    }

    fn length(&mut self, value: Expr) -> Expr {
        if value.ty.is_scalar() {
            value.unary(Op::Abs)
        } else {
            self.sharing(vec![value], |v| norm(&v[0]))
        }
    }
}

fn norm(vector: &Expr) -> Expr {
    Expr::apply(
        Op::Dot,
        vec![vector.clone(), vector.clone()],
        vector.ty.element().clone(),
    )
    .unary(Op::Sqrt)
}
