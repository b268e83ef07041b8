//! Literals, conditionals, and values built from parts.

use std::sync::Arc;

use super::builtins::exactly;
use super::coerce::Operand;
use super::frame::Context;
use super::types::LONGEST_VECTOR;
use super::{Checked, Checker, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::{Budget, Evaluator, Mode};
use crate::ir::{Expr, Node, Op, Type};
use crate::syntax::ast::{self, Aggregate, Argument, ExprKind};

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let checked = self.deeper(expr.span, |checker| checker.unplaced(expr));
        self.frame.known.broken |= checked.is_err();
        Ok(checked?.at(expr.span))
    }

    fn unplaced(&mut self, expr: &ast::Expr) -> Checked<Expr> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(value) => Ok(Expr::bool(*value)),
            ExprKind::Integer(value) => self.whole_literal(*value, span),
            ExprKind::Unsigned(value) => self.unsigned_literal(*value, span),
            ExprKind::Float(value, None) => Ok(Expr::float(*value)),
            ExprKind::Float(value, Some(unit)) => {
                let (unit, size) = self.unit(unit, true)?;
                Ok(Expr::float(size.of(*value)).typed(Type::Float(unit)))
            }
            ExprKind::Text(_) => {
                self.error(span, "a string stands only in a widget, `print` or `plot`")
            }
            ExprKind::Path(path) => self.path_value(path),
            ExprKind::Field(whole, name) => {
                self.expr(whole).and_then(|whole| self.field(whole, name))
            }
            ExprKind::Index(whole, indexes) => self.indexed(whole, indexes, span),
            ExprKind::Call(path, arguments) => self.call(path, arguments, span),
            ExprKind::Construct(ty, arguments) => self.construct(ty, arguments, span),
            ExprKind::Gather(kind, arguments) => {
                let operands = self.positional(kind.keyword(), arguments)?;
                self.aggregate(*kind, operands, span)
            }
            ExprKind::Tuple(parts) => {
                let parts = self.each(parts, Self::expr)?;
                self.require_narrow(parts.iter().map(|part| part.ty.width()).sum(), span)?;
                Ok(Expr::tuple(parts))
            }
            ExprKind::Negate(inner) => self.negation(inner),
            ExprKind::Not(inner) => {
                let inner = self.expr_as(inner, &Type::Bool, "what `!` negates")?;
                Ok(self.folded(inner.as_constant().is_some(), inner.unary(Op::Not)))
            }
            ExprKind::Complement(inner) => {
                let inner = self.expr(inner)?;
                self.require_whole(&inner, "`~`")?;
                Ok(self.folded(inner.as_constant().is_some(), inner.unary(Op::Complement)))
            }
            ExprKind::Binary {
                operator,
                at,
                left,
                right,
            } => self.binary(*operator, *at, left, right),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise)
            }
            ExprKind::ShownIn(value, unit) => self.shown_in(value, unit),
            ExprKind::Over(value, axis) => self.reduction_over(value, axis),
            ExprKind::By(reduction, target) => self.scatter(reduction, target, span),
            ExprKind::Where(value, condition) => self.filtered(value, condition),
            ExprKind::List(_) | ExprKind::Range(_) | ExprKind::Sweep { .. }
                if self.frame.context != Context::Proof =>
            {
                let error = Diagnostic::error(span, "`[…]` makes cases, which only a proof has");
                self.fail(error.hint("write `vector(…)` or `array(…)`"))
            }
            ExprKind::List(items) => self.list(items, span),
            ExprKind::Range(ends) => self.range(ends, span),
            ExprKind::Sweep {
                pattern,
                list,
                body,
            } => self.sweep(pattern, list, body, span),
        }
    }

    /// Evaluates `expr` now, in binary64, if its operands were all constant. If it faults, it is left to do so when run.
    pub(super) fn folded(&self, operands_are_constant: bool, expr: Expr) -> Expr {
        if !operands_are_constant || expr.as_constant().is_some() {
            return expr;
        }
        // Outside a proof's statements and functions, a constant that has met an infinity must still show it in the end.
        let must_be_finite =
            self.frame.home.in_proof.is_none() || self.frame.context == Context::Constant;
        let is_spoilt = must_be_finite && holds_non_finite(&expr);
        let mut evaluator = Evaluator::new(&expr, Mode::Strict, Budget::Turns(u64::MAX, None));
        let Ok(mut numbers) = evaluator.evaluate().map(<[f64]>::to_vec) else {
            return expr;
        };
        if evaluator.has_wrapped() || (is_spoilt && !expr.ty.holds_floats()) {
            return expr;
        }
        if is_spoilt && numbers.iter().all(|number| number.is_finite()) {
            numbers.fill(f64::NAN);
        }
        Expr::constant(expr.ty, numbers, expr.span)
    }

    fn negation(&mut self, inner: &ast::Expr) -> Checked<Expr> {
        if let ExprKind::Integer(value) = inner.kind {
            return self.whole_literal(-value, inner.span);
        }
        let inner = self.expr(inner)?;
        self.require_numeric(&inner, "`-`")?;
        let is_constant = inner.as_constant().is_some();
        let negated = if inner.ty.is_unsigned() {
            Expr::zero(&inner.ty).with(self.operation(Op::Subtract, &inner.ty), inner)
        } else {
            inner.unary(Op::Negate)
        };
        Ok(self.folded(is_constant, negated))
    }

    pub(super) fn condition(&mut self, condition: &ast::Expr) -> Checked<Expr> {
        self.expr_as(condition, &Type::Bool, "a condition")
    }

    fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
    ) -> Checked<Expr> {
        let condition = self.condition(condition);
        let then = self.guarded(condition.as_ref().map_err(|e| *e), |checker| {
            checker.operand(then)
        });
        let otherwise = self.unless(&condition, |checker| checker.operand(otherwise));
        let [then, otherwise] = exactly(self.unify(vec![then?, otherwise?], "the two arms")?);
        Ok(condition?.choose(then, otherwise))
    }

    /// Checks code that is evaluated only where `condition` is false.
    pub(super) fn unless<T>(
        &mut self,
        condition: &Checked<Expr>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let negated =
            condition
                .as_ref()
                .map_err(|e| *e)
                .map(|condition| match condition.as_number() {
                    Some(truth) => Expr::bool(truth == 0.0),
                    None if self.frame.context.keeps_guards() => condition.clone().unary(Op::Not),
                    None => Expr::bool(true).unary(Op::Not),
                });
        self.guarded(negated.as_ref().map_err(|e| *e), check)
    }

    fn shown_in(&mut self, value: &ast::Expr, unit: &ast::Unit) -> Checked<Expr> {
        let value = self.operand(value);
        let unit = self.unit(unit, false);
        let value = value?;
        let element = Type::Float(unit?.0);
        let wanted = match value.ty() {
            Type::Array(inner, length) => {
                Type::Array(Arc::new(inner.with_element(element)), *length)
            }
            other => other.with_element(element),
        };
        self.coerce(value, &wanted, "a value shown in this unit")
    }

    /// `vector(…)`, `matrix(…)` or `array(…)`.
    fn aggregate(&mut self, kind: Aggregate, operands: Vec<Operand>, span: Span) -> Checked<Expr> {
        let keyword = kind.keyword();
        if operands.is_empty() {
            let error = Diagnostic::error(
                span,
                format!("`{keyword}()` has nothing to take its type from"),
            );
            return self.fail(error.hint("give the type: `vector<float<m>, 3>()`"));
        }
        let (value, noun) = match kind {
            Aggregate::Array => {
                let parts = self.unify(operands, "the elements of an array")?;
                self.require_narrow(parts[0].ty.width() * parts.len(), span)?;
                return Ok(Expr::compose(
                    Type::Array(Arc::new(parts[0].ty.clone()), parts.len()),
                    parts,
                ));
            }
            Aggregate::Vector => {
                self.require_components(&operands)?;
                let parts = self.unify_elements(operands, "the components of a vector")?;
                let length = parts.iter().map(|part| part.ty.width()).sum();
                let ty = Type::vector(parts[0].ty.element().clone(), length);
                (Expr::compose(ty, parts), "component")
            }
            Aggregate::Matrix => {
                let is_row = |ty: &Type| matches!(ty, Type::Vector(..));
                self.require_parts(
                    &operands,
                    is_row,
                    "a matrix is made of vectors, one for each row",
                )?;
                let rows = self.unify(operands, "the rows of a matrix")?;
                let rows: Vec<Expr> = rows.into_iter().map(Expr::into_floats).collect();
                let ty = Type::Matrix(
                    Arc::new(rows[0].ty.element().clone()),
                    rows.len(),
                    rows[0].ty.width(),
                );
                (Expr::compose(ty, rows), "row")
            }
        };
        if value.ty.parts() > LONGEST_VECTOR {
            let size = counted(value.ty.parts(), noun);
            let message = format!("this {keyword} has {size}, and the limit is {LONGEST_VECTOR}");
            return self.fail(Diagnostic::error(span, message).hint("an `array` can be longer"));
        }
        Ok(value)
    }

    fn require_components(&mut self, operands: &[Operand]) -> Checked<()> {
        let fits = |ty: &Type| ty.is_numeric() && !matches!(ty, Type::Matrix(..));
        self.require_parts(operands, fits, "a vector is made of numbers and vectors")
    }

    fn require_parts(
        &mut self,
        operands: &[Operand],
        fits: impl Fn(&Type) -> bool,
        rule: &str,
    ) -> Checked<()> {
        match operands.iter().find(|operand| !fits(operand.ty())) {
            Some(odd) => self.error(
                odd.value.span,
                format!("{rule}, but this is `{}`", odd.ty()),
            ),
            None => Ok(()),
        }
    }

    /// A built-in type called as a function.
    fn construct(&mut self, ty: &ast::Type, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let ty = self.ty(ty);
        let operands = self.positional("a built-in type", arguments);
        let ty = ty?;
        let mut operands = operands?;
        if operands.is_empty() {
            return Ok(Expr::constant(ty.clone(), ty.default(), span));
        }
        if ty.is_scalar()
            || (operands.len() == 1 && ty.is_integral() && operands[0].ty().same_shape(&ty))
        {
            return match operands.pop().filter(|_| operands.is_empty()) {
                Some(operand) => self.convert(operand, &ty),
                None => self.error(span, format!("`{ty}(…)` takes one value")),
            };
        }
        let is_vector = matches!(ty, Type::Vector(..));
        if is_vector {
            self.require_components(&operands)?;
        }
        let given = if is_vector {
            operands.iter().map(|operand| operand.ty().width()).sum()
        } else {
            operands.len()
        };
        let noun = match ty {
            Type::Vector(..) => "component",
            Type::Matrix(..) => "row",
            _ => "element",
        };
        if given != ty.parts() {
            return self.error(
                span,
                format!(
                    "`{ty}` has {}, but this gives {given}",
                    counted(ty.parts(), noun)
                ),
            );
        }
        let parts = self.each(operands, |checker, operand| {
            let wanted = if is_vector {
                operand.ty().with_element(ty.part(0))
            } else {
                ty.part(0)
            };
            checker.coerce(operand, &wanted, &format!("each {noun}"))
        })?;
        Ok(Expr::compose(ty, parts))
    }

    /// `float(i)` and `integer(x)`, which also work on vectors.
    fn convert(&mut self, operand: Operand, ty: &Type) -> Checked<Expr> {
        if ty.is_integral() {
            return self.whole_from(operand, ty.element());
        }
        let wanted = operand.ty().with_element(ty.element().clone());
        self.coerce(operand, &wanted, &format!("what `{ty}(…)` takes"))
    }
}

fn holds_non_finite(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |node| {
        if let Node::Expr(part) = node
            && let Some(numbers) = part.as_constant()
        {
            found |= numbers.iter().any(|number| !number.is_finite());
        }
    });
    found
}
