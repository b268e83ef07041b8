//! `sum`, `mean`, `min`, `max`, `count`, `all` and `any`, with `where` and `over`.

use super::builtins::{Builtin, Form};
use super::frame::Context;
use super::library::Class;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, CollectionId, Expr, Reduce, Reduction, Type};
use crate::syntax::ast::{self, Argument, ExprKind, Name};

impl Checker<'_> {
    /// `value where condition`: the condition goes to each outermost reduction of the value.
    pub(super) fn filtered(&mut self, value: &ast::Expr, condition: &ast::Expr) -> Checked<Expr> {
        let outer = self.frame.filter.take();
        let filter = match self.frame.context {
            Context::Proof => self.unguarded(|checker| checker.condition(condition)),
            _ => self.condition(condition),
        };
        self.frame.filter = Some((filter.clone().unwrap_or(Expr::bool(true)), false));
        let checked = self.expr(value);
        let was_taken =
            std::mem::replace(&mut self.frame.filter, outer).is_some_and(|(_, taken)| taken);
        if checked.is_ok() && !was_taken {
            let error = Diagnostic::error(
                value.span,
                "`where` follows a reduction, and there is none here",
            );
            return self.fail(error.hint("write `sum(x) where condition`, or `condition ? x : 0`"));
        }
        filter.and(checked)
    }

    /// `max(x) over steps`.
    pub(super) fn reduction_over(&mut self, value: &ast::Expr, axis: &Name) -> Checked<Expr> {
        let over = match &*axis.text {
            _ if self.frame.context != Context::Proof => {
                return self.error(axis.span, "only a proof has cases and steps to reduce over");
            }
            "steps" => Axes::STEPS,
            "cases" => Axes::CASES,
            other => {
                return self.fail(
                    Diagnostic::error(axis.span, "expected `steps` or `cases`")
                        .suggest(other, ["steps", "cases"]),
                );
            }
        };
        if let Some((name, reduction, arguments)) = self.as_reduction(value) {
            return self.reduction(
                name,
                reduction,
                arguments,
                Some(over),
                value.span.to(axis.span),
            );
        }
        if let ExprKind::Call(path, arguments) = &value.kind
            && self.declaration(Class::Callable, &path.names).is_none()
            && let Some((name, Builtin::Form(Form::Statistic(statistic)))) = self.builtin_at(path)
        {
            let span = value.span.to(axis.span);
            return self.unguarded(|checker| {
                checker.statistic(name, statistic, arguments, Some(over), span)
            });
        }
        self.error(
            value.span,
            "`over` follows a reduction, as in `max(x) over steps`",
        )
    }

    /// The name, the kind and the arguments, if it is a call of a built-in reduction.
    pub(super) fn as_reduction<'e>(
        &mut self,
        value: &'e ast::Expr,
    ) -> Option<(&'e str, Reduction, &'e [Argument])> {
        let ExprKind::Call(path, arguments) = &value.kind else {
            return None;
        };
        if self.declaration(Class::Callable, &path.names).is_some() {
            return None;
        }
        let (name, builtin) = self.builtin_at(path)?;
        Some((name, builtin.as_reduction(arguments)?, arguments))
    }

    pub(super) fn reduction(
        &mut self,
        name: &str,
        reduction: Reduction,
        arguments: &[Argument],
        over: Option<Axes>,
        span: Span,
    ) -> Checked<Expr> {
        let (value, filter) = self.reduced(name, reduction, arguments, span)?;
        if self.frame.context == Context::Proof {
            return self.reduce_axes(reduction, value, filter, over, span);
        }
        let parts: Vec<&Expr> = [&value].into_iter().chain(&filter).collect();
        match self.collection_of(&parts, span)? {
            Some(collection) => Ok(self.reduce_rows(reduction, value, filter, collection)),
            None => self.nothing_to_reduce(name, &value),
        }
    }

    /// A reduction's value, and the `where` that it takes.
    pub(super) fn reduced(
        &mut self,
        name: &str,
        reduction: Reduction,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<(Expr, Option<Expr>)> {
        let filter = self.frame.filter.take().map(|(filter, _)| filter);
        let value = self
            .matched(name, &["value"], arguments, span)
            .and_then(|given| match (&filter, self.frame.context) {
                (_, Context::Proof) => self.unguarded(|checker| checker.expr(given[0])),
                (Some(filter), _) => self.guarded(Ok(filter), |checker| checker.expr(given[0])),
                (None, _) => self.expr(given[0]),
            });
        self.frame.filter = filter.clone().map(|filter| (filter, true));
        Ok((self.reducible(name, reduction, value?)?, filter))
    }

    pub(super) fn nothing_to_reduce<T>(&mut self, name: &str, value: &Expr) -> Checked<T> {
        let error = Diagnostic::error(
            value.span,
            format!("`{name}` reduces the rows of a column, but this is one value"),
        );
        self.fail(error.hint(match value.ty {
            Type::Vector(..) | Type::Array(..) => {
                "to combine components, loop over them with `for`"
            }
            _ => "a function takes a column through a `table<T>` parameter",
        }))
    }

    fn reducible(&mut self, name: &str, reduction: Reduction, value: Expr) -> Checked<Expr> {
        match reduction {
            Reduction::All | Reduction::Any => {
                self.coerce(value.into(), &Type::Bool, &format!("what `{name}` reduces"))
            }
            Reduction::Count if matches!(value.ty, Type::Bool) => {
                let error = Diagnostic::error(
                    value.span,
                    "`count` counts every row, so a `bool` here would mislead",
                );
                self.fail(error.hint("write `count(x) where condition`"))
            }
            Reduction::Count => Ok(value),
            _ => {
                self.require_numeric(&value, &format!("`{name}`"))?;
                Ok(if reduction == Reduction::Mean {
                    value.into_floats()
                } else {
                    value
                })
            }
        }
    }

    pub(super) fn reduce_rows(
        &mut self,
        reduction: Reduction,
        value: Expr,
        filter: Option<Expr>,
        collection: CollectionId,
    ) -> Expr {
        let span = value.span;
        let row = self.frame.locals.named("row".into(), Type::Integer);
        let value = match reduction {
            Reduction::Count => Expr::integer(0),
            _ => self.in_row(value, &row.read()),
        };
        let filter = filter.map(|filter| self.in_row(filter, &row.read()));
        let ty = value.ty.clone();
        let reduce = Reduce {
            reduction,
            collection,
            row,
            value,
            filter,
        };
        Expr::new(crate::ir::ExprKind::Reduce(Box::new(reduce)), ty, span)
    }
}
