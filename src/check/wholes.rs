//! `integer` and `unsigned`: their literals, how they meet, and their bits.
//!
//! An `unsigned` wraps in functions and programs. In a proof's own statements it is exact, and is wrapped only where it
//! leaves them for a function or a program.

use super::builtins::exactly;
use super::coerce::Operand;
use super::frame::Context;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Op, Type};
use crate::syntax::ast;

impl Checker<'_> {
    fn is_exact(&self) -> bool {
        self.frame.context == Context::Proof
    }

    /// A whole number with no suffix.
    pub(super) fn whole_literal(&mut self, value: f64, span: Span) -> Checked<Expr> {
        if (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value) {
            return Ok(Expr::constant(Type::Integer, [value + 0.0], span));
        }
        self.unsigned_literal(value, span)
    }

    pub(super) fn unsigned_literal(&mut self, value: f64, span: Span) -> Checked<Expr> {
        if value.abs() > f64::from(u32::MAX) || (value < 0.0 && !self.is_exact()) {
            let error = Diagnostic::error(span, "this integer does not fit in 32 bits");
            return self.fail(error.hint(format!("write it as a float: `{value:e}`")));
        }
        Ok(Expr::constant(Type::Unsigned, [value], span))
    }

    pub(super) fn reinterpreted(&self, value: Expr, kind: Type) -> Expr {
        self.folded(value.as_constant().is_some(), value.reinterpreted(kind))
    }

    /// In a proof, an `integer` that meets an `unsigned` keeps its value.
    pub(super) fn widened<'e>(&self, operand: Operand<'e>, met: &Type) -> Operand<'e> {
        let is_integer = matches!(operand.ty().element(), Type::Integer);
        if !(self.is_exact() && is_integer && met.is_unsigned() && met.same_shape(operand.ty())) {
            return operand;
        }
        let is_constant = operand.value.as_constant().is_some();
        self.folded(
            is_constant,
            operand.value.unary(Op::Widen).typed(met.clone()),
        )
        .into()
    }

    /// A proof's value as a function or a program must get it.
    pub(super) fn wrapped(&self, value: Expr) -> Expr {
        if !value.ty.holds_unsigned() {
            return value;
        }
        self.folded(value.as_constant().is_some(), value.unary(Op::Reinterpret))
    }

    /// The operation that adds, subtracts, multiplies or compares values of this type here.
    pub(super) fn operation(&self, op: Op, ty: &Type) -> Op {
        match op {
            _ if !(self.is_exact() && ty.holds_unsigned()) => op,
            Op::Add => Op::ExactAdd,
            Op::Subtract => Op::ExactSubtract,
            Op::Multiply => Op::ExactMultiply,
            Op::Equal => Op::Congruent,
            _ => op,
        }
    }

    /// A single whole number of either kind, such as a count, which keeps its value.
    pub(super) fn count(&mut self, expr: &ast::Expr, place: &str) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        match operand.ty() {
            Type::Unsigned => Ok(operand.value),
            _ => self.coerce(operand, &Type::Integer, place),
        }
    }

    /// A loop's bound. One too large for an `integer` must not turn negative, and so skip the loop.
    pub(super) fn loop_bound(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let bound = self.count(expr, "a loop's bound")?;
        if !bound.ty.is_unsigned() {
            return Ok(bound);
        }
        let is_constant = bound.as_constant().is_some();
        let largest = Expr::integer(i32::MAX as usize).typed(Type::Unsigned);
        Ok(self.folded(
            is_constant,
            bound.with(Op::Min, largest).reinterpreted(Type::Integer),
        ))
    }

    pub(super) fn require_whole(&mut self, value: &Expr, user: &str) -> Checked<()> {
        if value.ty.is_integral() {
            return Ok(());
        }
        let error = Diagnostic::error(
            value.span,
            format!("{user} takes whole numbers, but this is `{}`", value.ty),
        );
        self.fail(error.maybe_hint(match value.ty.element() {
            Type::Bool => Some("conditions take `&&`, `||`, `!=` and `!`".into()),
            Type::Float(_) => {
                Some("`bits(x)` gives a float's pattern, and `integer(x)` truncates".into())
            }
            _ => None,
        }))
    }

    /// An operation on the bits of two whole numbers.
    pub(super) fn bitwise(
        &mut self,
        op: Op,
        user: &str,
        [left, right]: [Operand; 2],
        at: Span,
    ) -> Checked<Expr> {
        self.require_whole(&left.value, user)?;
        self.require_whole(&right.value, user)?;
        let shape = self.common_shape(&[&left.value, &right.value], user, at)?;
        let [left, right] = match op {
            // The count does not decide the kind of what is shifted.
            Op::ShiftLeft | Op::ShiftRight => {
                let count = self.reinterpreted(right.value, left.ty().element().clone());
                [left.value, count]
            }
            _ => exactly(
                self.unify_elements(vec![left, right], &format!("the two sides of {user}"))?,
            ),
        };
        let ty = shape.with_element(left.ty.element().clone());
        Ok(Expr::apply(op, vec![left, right], ty))
    }

    /// `integer(x)` and `unsigned(x)`, which also work on vectors.
    pub(super) fn whole_from(&mut self, operand: Operand, kind: &Type) -> Checked<Expr> {
        if operand.ty().is_integral() {
            return Ok(self.reinterpreted(operand.value, kind.clone()));
        }
        let floats = match operand.ty() {
            vector @ Type::Vector(..) => vector.with_element(Type::plain()),
            _ => Type::plain(),
        };
        let value = self.coerce(operand, &floats, &format!("what `{kind}(…)` takes"))?;
        let is_constant = value.as_constant().is_some();
        let truncated = Expr::apply(
            Op::ToInteger,
            vec![value],
            floats.with_element(kind.clone()),
        );
        Ok(self.folded(is_constant, truncated))
    }
}
