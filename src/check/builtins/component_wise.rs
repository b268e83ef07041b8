//! The built-in functions that work component by component.

use super::{exactly, plain_like};
use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{Expr, Op, Type, compound};
use crate::units::{Dimension, Exponent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentWise {
    /// Of one plain number.
    Plain(Op),
    Abs,
    Sign,
    Fract,
    Sqrt,
    Cbrt,
    Min,
    Max,
    Mod,
    Div,
    Pow,
    Atan2,
    Random,
    Clamp,
    Mix,
    Smoothstep,
}

impl ComponentWise {
    pub fn arity(self) -> usize {
        use ComponentWise::*;
        match self {
            Plain(_) | Abs | Sign | Fract | Sqrt | Cbrt => 1,
            Min | Max | Mod | Div | Pow | Atan2 | Random => 2,
            Clamp | Mix | Smoothstep => 3,
        }
    }
}

impl Checker<'_> {
    pub(super) fn component_wise(
        &mut self,
        name: &str,
        function: ComponentWise,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Expr> {
        use ComponentWise::*;
        match function {
            Abs => self.require_numeric(&operands[0].value, "`abs`")?,
            _ => self.require_numbers_or_vectors(name, &operands)?,
        }
        let values: Vec<&Expr> = operands.iter().map(|operand| &operand.value).collect();
        let shape = self.common_shape(&values, &format!("`{name}`"), span)?;
        let like = |value: &Expr| shape.with_element(value.ty.element().clone());
        Ok(match function {
            Plain(op) => self.plain(operands.remove(0), name)?.unary(op),
            Abs => operands.remove(0).value.unary(Op::Abs),
            Sign if shape.is_integral() => operands.remove(0).value.unary(Op::Sign),
            Sign => operands
                .remove(0)
                .value
                .unary(Op::Sign)
                .typed(plain_like(&shape)),
            Fract => {
                let value = self.plain(operands.remove(0), name)?;
                compound::fract(&mut self.frame.locals, value)
            }
            Sqrt => self.root(Op::Sqrt, 2, operands.remove(0).value, span)?,
            Cbrt => self.root(Op::Cbrt, 3, operands.remove(0).value, span)?,
            Pow => {
                let [base, exponent] = exactly(operands);
                self.power(base.value, exponent, span)?
            }
            Mod => {
                let [dividend, divisor] = exactly(operands);
                self.remainder(dividend, divisor, span)?
            }
            Min | Max => {
                let values = self.alike(operands, name)?;
                let ty = like(&values[0]);
                Expr::apply(if function == Min { Op::Min } else { Op::Max }, values, ty)
            }
            Clamp => {
                let [value, low, high] = exactly(self.alike(operands, name)?);
                let ty = like(&value);
                compound::clamp(value, low, high).typed(ty)
            }
            Div => {
                let values = self.alike(operands, name)?;
                let ty = if values[0].ty.is_integral() {
                    like(&values[0])
                } else {
                    plain_like(&shape)
                };
                Expr::apply(Op::Quotient, values, ty)
            }
            Atan2 => Expr::apply(
                Op::Atan2,
                self.alike_floats(operands, name)?,
                plain_like(&shape),
            ),
            Mix => {
                let share = self.plain(operands.remove(2), name)?;
                let [from, to] = exactly(self.alike_floats(operands, name)?);
                let ty = like(&from);
                compound::mix(&mut self.frame.locals, [from, to, share]).typed(ty)
            }
            Smoothstep => {
                let values = exactly(self.alike_floats(operands, name)?);
                compound::smoothstep(&mut self.frame.locals, values)
            }
            Random => {
                let integers = self.each(operands, |checker, operand| {
                    checker.coerce(operand, &Type::Integer, "each argument of `random`")
                })?;
                Expr::apply(Op::Random, integers, Type::plain())
            }
        })
    }

    fn root(&mut self, op: Op, degree: i16, value: Expr, span: Span) -> Checked<Expr> {
        let power = Exponent::new(1, degree);
        let dimension = self.combined(Dimension::default(), value.ty.dimension(), power, span)?;
        let ty = value.ty.with_element(Type::float(dimension));
        Ok(value.into_floats().unary(op).typed(ty))
    }

    fn plain(&mut self, operand: Operand, name: &str) -> Checked<Expr> {
        let wanted = plain_like(operand.ty());
        self.coerce(operand, &wanted, &format!("what `{name}` takes"))
    }

    /// Arguments that share a unit.
    fn alike(&mut self, operands: Vec<Operand>, name: &str) -> Checked<Vec<Expr>> {
        self.unify_elements(operands, &format!("the arguments of `{name}`"))
    }

    fn alike_floats(&mut self, operands: Vec<Operand>, name: &str) -> Checked<Vec<Expr>> {
        let values = self.alike(operands, name)?;
        Ok(values.into_iter().map(Expr::into_floats).collect())
    }
}
