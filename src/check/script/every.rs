//! `[a..b]`, `every_float` and `at(x, max = e)`: every input, and the worst of them.

use super::SlotInfo;
use crate::check::builtins::exactly;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Domain, Expr, Reduction, Source, Type};
use crate::syntax::ast::{self, Argument, ExprKind};

/// One past the greatest `unsigned`.
const ALL_UNSIGNED: f64 = (1u64 << 32) as f64;

impl Checker<'_> {
    pub(in crate::check) fn range(&mut self, ends: &[ast::Expr; 2], span: Span) -> Checked<Expr> {
        let ends = self.unguarded(|checker| checker.each(ends, Self::end_of_range))?;
        let ty = match ends.iter().any(|end| end.ty.is_unsigned()) {
            true => Type::Unsigned,
            false => Type::Integer,
        };
        Ok(self.every(Domain::Wholes, exactly(ends), ty, span))
    }

    /// It may be 2^32, which no whole number holds, and a constant such as `2 ^ 24`, which is a float.
    fn end_of_range(&mut self, end: &ast::Expr) -> Checked<Expr> {
        let what = "an end of a range";
        let value = match end.kind {
            ExprKind::Integer(ALL_UNSIGNED) | ExprKind::Unsigned(ALL_UNSIGNED) => {
                Expr::float(ALL_UNSIGNED).at(end.span)
            }
            _ => self.expr(end)?,
        };
        self.require_axes(&value, Axes::NONE, what)?;
        match (&value.ty, value.as_number()) {
            (Type::Integer | Type::Unsigned, _) => Ok(value),
            (Type::Float(_), Some(number))
                if value.ty.dimension().is_plain() && number.fract() == 0.0 =>
            {
                let is_large = number > f64::from(i32::MAX);
                Ok(value.typed(if is_large {
                    Type::Unsigned
                } else {
                    Type::Integer
                }))
            }
            (ty, _) => {
                let error = Diagnostic::error(
                    end.span,
                    format!("{what} must be a whole number, but this is `{ty}`"),
                );
                self.fail(error.hint("for floats, use `linspace` or `every_float`"))
            }
        }
    }

    pub(super) fn every_float(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.matched("every_float", &["low", "high"], arguments, span)?;
        let ends = self.each(given, |checker, end| {
            let operand = checker.operand(end)?;
            checker.require_numeric(&operand.value, "`every_float`")?;
            checker.require_axes(&operand.value, Axes::NONE, "an argument of `every_float`")?;
            if !operand.value.ty.is_scalar() {
                return checker.error(end.span, "an end of `every_float` must be a single number");
            }
            Ok(operand)
        })?;
        let ends = self.unify_elements(ends, "the arguments of `every_float`")?;
        let ends: [Expr; 2] = exactly(ends).map(Expr::into_floats);
        let ty = ends[0].ty.clone();
        Ok(self.every(Domain::Floats, ends, ty, span))
    }

    fn every(&mut self, domain: Domain, ends: [Expr; 2], ty: Type, span: Span) -> Expr {
        self.script.may_stream = true;
        let info = self.with_cases(&[&ends[0], &ends[1]]);
        let ends = Box::new(ends);
        self.bind(Source::Every { domain, ends }, ty, info, span)
    }

    /// `at(value, max = key)` or `at(value, min = key)`.
    pub(super) fn at_extreme(
        &mut self,
        value: &ast::Expr,
        reduction: Reduction,
        key: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let value = self.expr(value);
        let key = self.expr(key)?;
        let value = value?;
        if !(key.ty.is_numeric() && key.ty.is_scalar()) {
            let error = Diagnostic::error(
                key.span,
                format!(
                    "`at` looks for the extreme of a number, but this is `{}`",
                    key.ty
                ),
            );
            return self.fail(error.hint("pick a component, or take a `length`"));
        }
        let over = self.axes(&key);
        if over == Axes::NONE {
            return self.error(key.span, "this does not vary over cases or steps");
        }
        // Which element is picked depends on the law if the key does.
        let info = SlotInfo {
            axes: self.axes(&value).without(over),
            ..self.info(&[&value, &key])
        };
        let ty = value.ty.clone();
        let source = Source::Extreme {
            value,
            reduction,
            key,
            over,
        };
        Ok(self.bind(source, ty, info, span))
    }
}
