//! Binary operators, and the units that they give.

use std::sync::Arc;

use super::builtins::exactly;
use super::coerce::Operand;
use super::frame::Context;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Op, Type, compound};
use crate::syntax::ast::{self, Operator};
use crate::units::{Dimension, Unit, as_exponent};

impl Checker<'_> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        at: Span,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> Checked<Expr> {
        if matches!(operator, Operator::And | Operator::Or) {
            let place = format!("each side of `{}`", operator.symbol());
            let left = self.expr_as(left, &Type::Bool, &place);
            let check_right = |checker: &mut Self| checker.expr_as(right, &Type::Bool, &place);
            return Ok(if operator == Operator::And {
                let right = self.guarded(left.as_ref().map_err(|e| *e), check_right);
                left?.and(right?)
            } else {
                let right = self.unless(&left, check_right);
                left?.choose(Expr::bool(true), right?)
            });
        }
        let left = self.operand(left);
        let right = self.operand(right);
        let [left, right] = [left?, right?];
        if self.frame.context == Context::Proof {
            self.warn_if_same(operator, &left, &right);
        }
        self.operate(operator, at, left, right)
    }

    /// Any operator but `&&` and `||`.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        at: Span,
        left: Operand,
        right: Operand,
    ) -> Checked<Expr> {
        let is_constant = left.value.as_constant().is_some() && right.value.as_constant().is_some();
        let span = left.value.span.to(right.value.span);
        let symbol = format!("`{}`", operator.symbol());
        let on_bits = match operator {
            Operator::BitAnd => Some(Op::BitAnd),
            Operator::BitOr => Some(Op::BitOr),
            Operator::ShiftLeft => Some(Op::ShiftLeft),
            Operator::ShiftRight => Some(Op::ShiftRight),
            _ => None,
        };
        if let Some(op) = on_bits {
            let result = self.bitwise(op, &symbol, [left, right], at)?;
            return Ok(self.folded(is_constant, result.at(span)));
        }
        if !matches!(operator, Operator::Equal | Operator::NotEqual) {
            self.require_numeric(&left.value, &symbol)?;
            self.require_numeric(&right.value, &symbol)?;
        }
        let result = match operator {
            Operator::Multiply => self.product(left.value, right.value, at)?,
            Operator::Divide => self.quotient(left.value, right.value, at)?,
            Operator::Power => self.power(left.value, right, at)?,
            Operator::Remainder => self.remainder(left, right, at)?,
            _ => {
                let [left, right] = self.both_sides(operator, left, right)?;
                let ty = left.ty.clone();
                match operator {
                    Operator::Add => left.with(self.operation(Op::Add, &ty), right),
                    Operator::Subtract => left.with(self.operation(Op::Subtract, &ty), right),
                    Operator::Less => left.compared(Op::Less, right),
                    Operator::LessOrEqual => left.compared(Op::LessOrEqual, right),
                    Operator::Greater => left.compared(Op::Greater, right),
                    Operator::GreaterOrEqual => left.compared(Op::GreaterOrEqual, right),
                    Operator::Equal => left.compared(self.operation(Op::Equal, &ty), right),
                    _ => left.compared(Op::Equal, right).at(span).unary(Op::Not),
                }
            }
        };
        Ok(self.folded(is_constant, result.at(span)))
    }

    /// The operands of a sum or a comparison, in one type.
    pub(super) fn both_sides(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
    ) -> Checked<[Expr; 2]> {
        let what = format!("the two sides of `{}`", operator.symbol());
        let [left, right] = exactly(self.unify(vec![left, right], &what)?);
        let is_ordering =
            operator.is_comparison() && !matches!(operator, Operator::Equal | Operator::NotEqual);
        if is_ordering && !(left.ty.is_scalar() && left.ty.is_numeric()) {
            let message = format!(
                "`{}` compares numbers, but these are `{}`",
                operator.symbol(),
                left.ty
            );
            return self.fail(
                Diagnostic::error(left.span.to(right.span), message)
                    .hint("compare a component or a `length`"),
            );
        }
        Ok([left, right])
    }

    /// The type of a component-wise result, if a number meets anything or two vectors of one length meet.
    pub(super) fn common_shape(&mut self, values: &[&Expr], user: &str, at: Span) -> Checked<Type> {
        let mut shaped = values
            .iter()
            .map(|value| &value.ty)
            .filter(|ty| !ty.is_scalar());
        let Some(first) = shaped.next() else {
            return Ok(values[0].ty.clone());
        };
        match shaped.find(|other| !other.same_shape(first)) {
            Some(other) => self.error(
                at,
                format!(
                    "{user} works component by component, so it cannot take `{first}` and `{other}`"
                ),
            ),
            None => Ok(first.clone()),
        }
    }

    /// The unit of a product, or with `power` -1 of a quotient.
    pub(super) fn unit_of(
        &mut self,
        left: &Type,
        right: &Type,
        power: i16,
        at: Span,
    ) -> Checked<Type> {
        let left = left.unit();
        let right = right.unit();
        let dimension = self.combined(left.dimension, right.dimension, power, at)?;
        // Twice 3 N/m is still shown in N/m, but 6000 times 1 ms is better shown in seconds.
        let keeps = |unit: &Unit, other: &Unit| {
            unit.scale() == 1.0 && !unit.dimension.is_plain() && other.text().is_empty()
        };
        Ok(Type::Float(match () {
            () if keeps(&left, &right) => left,
            () if power == 1 && keeps(&right, &left) => right,
            () => dimension.into(),
        }))
    }

    pub(super) fn product(&mut self, left: Expr, right: Expr, at: Span) -> Checked<Expr> {
        if left.ty.is_integral() && right.ty.is_integral() {
            let shape = self.common_shape(&[&left, &right], "`*`", at)?;
            let factors =
                self.unify_elements(vec![left.into(), right.into()], "the two sides of `*`")?;
            let ty = shape.with_element(factors[0].ty.element().clone());
            return Ok(Expr::apply(self.operation(Op::Multiply, &ty), factors, ty));
        }
        let [left, right] = [left, right].map(Expr::into_floats);
        let element = self.unit_of(&left.ty, &right.ty, 1, at)?;
        let element = if left.ty.dimension().is_plain() {
            self.scaled_count(element, &right, &left)
        } else {
            self.scaled_count(element, &left, &right)
        };
        let (inner, outer, ty) = match (&left.ty, &right.ty) {
            (Type::Matrix(_, rows, inner), Type::Matrix(_, outer, columns)) => (
                inner,
                outer,
                Type::Matrix(Arc::new(element), *rows, *columns),
            ),
            (Type::Matrix(_, rows, inner), Type::Vector(_, outer)) => {
                (inner, outer, Type::vector(element, *rows))
            }
            (Type::Vector(_, inner), Type::Matrix(_, outer, columns)) => {
                (inner, outer, Type::vector(element, *columns))
            }
            _ => {
                let ty = self
                    .common_shape(&[&left, &right], "`*`", at)?
                    .with_element(element);
                return Ok(Expr::apply(Op::Multiply, vec![left, right], ty));
            }
        };
        if inner != outer {
            let error =
                Diagnostic::error(at, format!("`{}` cannot multiply `{}`", left.ty, right.ty));
            return self.fail(error.hint(format!(
                "the left has {inner} columns and the right {outer} rows: is a `transpose` missing?"
            )));
        }
        Ok(Expr::apply(Op::Product, vec![left, right], ty))
    }

    pub(super) fn quotient(&mut self, left: Expr, right: Expr, at: Span) -> Checked<Expr> {
        if matches!(right.ty, Type::Matrix(..)) {
            return self.error(at, "nothing can be divided by a matrix");
        }
        let [left, right] = [left, right].map(Expr::into_floats);
        let element = self.unit_of(&left.ty, &right.ty, -1, at)?;
        let element = self.scaled_count(element, &left, &right);
        let ty = self
            .common_shape(&[&left, &right], "`/`", at)?
            .with_element(element);
        Ok(Expr::apply(Op::Divide, vec![left, right], ty))
    }

    /// `%` and `mod`, which round the quotient down.
    pub(super) fn remainder(&mut self, left: Operand, right: Operand, at: Span) -> Checked<Expr> {
        let ty = self.common_shape(&[&left.value, &right.value], "a remainder", at)?;
        let operands = self.unify_elements(vec![left, right], "the two sides of a remainder")?;
        let ty = ty.with_element(operands[0].ty.element().clone());
        Ok(Expr::apply(Op::Remainder, operands, ty))
    }

    pub(super) fn power(&mut self, base: Expr, exponent: Operand, at: Span) -> Checked<Expr> {
        if matches!(base.ty, Type::Matrix(..)) || matches!(exponent.ty(), Type::Matrix(..)) {
            return self.fail(
                Diagnostic::error(at, "a matrix cannot be raised to a power")
                    .hint("multiply it out: `a * a`"),
            );
        }
        let wanted = exponent.ty().with_element(Type::plain());
        let base = base.into_floats();
        let exponent = self.coerce(exponent, &wanted, "an exponent")?;
        let rational = exponent.as_number().and_then(as_exponent);
        let dimension = match rational {
            Some(power) => self.combined(Dimension::default(), base.ty.dimension(), power, at)?,
            None if base.ty.dimension().is_plain() => Dimension::default(),
            None => {
                let unit = base.ty.unit().text();
                let message = format!(
                    "a value in `{unit}` takes only a constant rational power, such as `2` or `(3 / 2)`"
                );
                let hint = "divide it by its unit first, so that the base is a plain number";
                return self.fail(Diagnostic::error(exponent.span, message).hint(hint));
            }
        };
        let ty = self
            .common_shape(&[&base, &exponent], "`^`", at)?
            .with_element(Type::float(dimension));
        let simple = rational.filter(|_| base.as_constant().is_none());
        let simple =
            simple.and_then(|power| compound::simple_power(&mut self.frame.locals, &base, power));
        Ok(match simple {
            Some(value) => value.typed(ty),
            None => Expr::apply(Op::Pow, vec![base, exponent], ty),
        })
    }
}
