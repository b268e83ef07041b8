//! `sum`, `mean`, `min`, `max`, `count`, `all` and `any`, with `where` and `over`.

use super::coerce::as_floats;
use super::columns::{current_row, row_count};
use super::frame::Context;
use super::library::Class;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    Axes, Collection, CollectionId, Expr, Facts, Op, Reduction, Shape, Stmt, Type, Variable,
};
use crate::syntax::ast::{self, Argument, ExprKind, Name};

pub const NAMES: [(&str, Reduction); 7] = [
    ("sum", Reduction::Sum),
    ("mean", Reduction::Mean),
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("count", Reduction::Count),
    ("all", Reduction::All),
    ("any", Reduction::Any),
];

/// A procedure reduces a collection that may be longer than this in two stages, the first in parallel.
const LONGEST_SERIAL: usize = 512;

/// `min` and `max` are reductions only with one argument.
pub fn named(name: &str, arguments: &[Argument]) -> Option<Reduction> {
    let (_, reduction) = NAMES.iter().find(|(known, _)| *known == name)?;
    (arguments.len() == 1 || !matches!(reduction, Reduction::Min | Reduction::Max))
        .then_some(*reduction)
}

impl Checker<'_> {
    /// `value where condition`: the condition goes to each outermost reduction of the value.
    pub(super) fn filtered(&mut self, value: &ast::Expr, condition: &ast::Expr) -> Checked<Expr> {
        let outer = self.frame.filter.take();
        let filter = self.unguarded(|checker| checker.condition(condition));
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
        if let ExprKind::Call(path, arguments) = &value.kind
            && self.declaration(Class::Callable, &path.names).is_none()
            && let Some(reduction) = named(&path.text(), arguments)
        {
            return self.reduction(
                &path.text(),
                reduction,
                arguments,
                Some(over),
                value.span.to(axis.span),
            );
        }
        self.error(
            value.span,
            "`over` follows a reduction, as in `max(x) over steps`",
        )
    }

    pub(super) fn reduction(
        &mut self,
        name: &str,
        reduction: Reduction,
        arguments: &[Argument],
        over: Option<Axes>,
        span: Span,
    ) -> Checked<Expr> {
        let filter = self.frame.filter.take().map(|(filter, _)| filter);
        let value = self
            .matched(name, &["value"], arguments, span)
            .and_then(|given| match (&filter, self.frame.context) {
                (_, Context::Proof) => self.unguarded(|checker| checker.expr(given[0])),
                (Some(filter), _) => self.guarded(Ok(filter), |checker| checker.expr(given[0])),
                (None, _) => self.expr(given[0]),
            });
        self.frame.filter = filter.clone().map(|filter| (filter, true));
        let value = self.reducible(name, reduction, value?)?;
        if self.frame.context == Context::Proof {
            return self.reduce_axes(reduction, value, filter, over, span);
        }
        let parts: Vec<&Expr> = [&value].into_iter().chain(&filter).collect();
        let Some(collection) = self.collection_of(&parts, span)? else {
            let error = Diagnostic::error(
                value.span,
                format!("`{name}` reduces the rows of a column, but this is one value"),
            );
            return self.fail(error.hint(match value.ty {
                Type::Vector(..) | Type::Array(..) => {
                    "to combine components, loop over them with `for`"
                }
                _ => "a function takes a column through a `table<T>` parameter",
            }));
        };
        Ok(self.reduce_rows(reduction, value, filter, collection))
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
                    as_floats(value)
                } else {
                    value
                })
            }
        }
    }

    fn reduce_rows(
        &mut self,
        reduction: Reduction,
        mut value: Expr,
        mut filter: Option<Expr>,
        collection: CollectionId,
    ) -> Expr {
        let mut statements = Vec::new();
        if reduction == Reduction::Count {
            value = Expr::integer(0);
        }
        self.hoist(&mut value, filter.is_some(), &mut statements);
        filter
            .iter_mut()
            .for_each(|filter| self.hoist(filter, false, &mut statements));
        let can_fault = [&value]
            .into_iter()
            .chain(&filter)
            .any(|part| Facts::of(part).can_fault);
        let own_step = self.frame.context == Context::Procedure
            && (self.frame.guards.is_empty() || !can_fault);
        let (total, count) = if own_step && !self.is_short(collection) {
            self.fold_in_stages(reduction, value, filter, collection, &mut statements)
        } else {
            self.fold(
                reduction,
                value,
                filter,
                [Expr::integer(0), row_count(collection)],
                &mut statements,
            )
        };
        let result = match reduction {
            Reduction::Count => count,
            Reduction::Mean => {
                total.with(Op::Divide, as_floats(count.with(Op::Max, Expr::integer(1))))
            }
            _ => total,
        };
        let result = Expr::block(statements, result);
        if own_step {
            self.snapshot("", result, None)
        } else {
            result
        }
    }

    fn is_short(&self, collection: CollectionId) -> bool {
        match self.program.program.collections[collection].shape {
            Shape::Table {
                capacity: Some(rows),
            } => rows <= LONGEST_SERIAL,
            Shape::Lattice {
                size: Some(size), ..
            } => size.iter().product::<usize>() <= LONGEST_SERIAL,
            _ => false,
        }
    }

    /// Adds a loop over some rows, and gives the reduction's total and the number of rows that it took.
    fn fold(
        &mut self,
        reduction: Reduction,
        value: Expr,
        filter: Option<Expr>,
        rows: [Expr; 2],
        statements: &mut Vec<Stmt>,
    ) -> (Expr, Expr) {
        let mut variable = |name: &str, ty: &Type| -> Variable {
            self.frame.locals.named(name.into(), ty.clone())
        };
        let (row, total, taken) = (
            variable("row", &Type::Integer),
            variable("total", &value.ty),
            variable("taken", &Type::Integer),
        );
        let (value, mut body) = (self.in_row(value, &row.read()), Vec::new());
        let start = if reduction == Reduction::All {
            Expr::bool(true)
        } else {
            Expr::zero(&total.ty)
        };
        let next = match reduction {
            Reduction::Count => None,
            Reduction::Sum | Reduction::Mean => Some(total.read().with(Op::Add, value)),
            Reduction::All => Some(value.and(total.read())),
            Reduction::Any => Some(value.choose(Expr::bool(true), total.read())),
            Reduction::Min | Reduction::Max => {
                let value = self.frame.locals.bind(value, &mut body);
                let extreme = total.read().with(
                    if reduction == Reduction::Min {
                        Op::Min
                    } else {
                        Op::Max
                    },
                    value.clone(),
                );
                Some(
                    taken
                        .read()
                        .compared(Op::Equal, Expr::integer(0))
                        .choose(value, extreme),
                )
            }
        };
        body.extend(next.map(|next| Stmt::Assign(total.read(), next)));
        body.push(Stmt::Assign(
            taken.read(),
            taken.read().with(Op::Add, Expr::integer(1)),
        ));
        if let Some(filter) = filter {
            body = vec![Stmt::If(self.in_row(filter, &row.read()), body, Vec::new())];
        }
        let result = (total.read(), taken.read());
        statements.extend([
            Stmt::Var(total, start),
            Stmt::Var(taken, Expr::integer(0)),
            Stmt::For(row, Box::new(rows), body),
        ]);
        result
    }

    /// Folds about √n stretches of √n rows each, and then their results, so that no loop is long.
    fn fold_in_stages(
        &mut self,
        reduction: Reduction,
        value: Expr,
        filter: Option<Expr>,
        whole: CollectionId,
        statements: &mut Vec<Stmt>,
    ) -> (Expr, Expr) {
        let collections = &mut self.program.program.collections;
        let known = collections
            .iter()
            .position(|known| matches!(known.shape, Shape::Stretches(of) if of == whole));
        let stretches = known.unwrap_or_else(|| {
            let name = format!("{}_stretches", collections[whole].name).into();
            collections.push(Collection {
                name,
                shape: Shape::Stretches(whole),
            });
            collections.len() - 1
        });
        let mut first_stage = Vec::new();
        let length = row_count(whole)
            .with(Op::Quotient, row_count(stretches))
            .with(Op::Add, Expr::integer(1));
        let length = self.frame.locals.bind(length, &mut first_stage);
        let from = self.frame.locals.bind(
            current_row(stretches).with(Op::Multiply, length.clone()),
            &mut first_stage,
        );
        let to = from
            .clone()
            .with(Op::Add, length)
            .with(Op::Min, row_count(whole));
        let (total, count) = self.fold(reduction, value, filter, [from, to], &mut first_stage);
        let partial = self.snapshot(
            "partial",
            Expr::block(first_stage, Expr::tuple(vec![total, count])),
            Some(stretches),
        );
        let every_stretch = || [Expr::integer(0), row_count(stretches)];
        let took_rows = partial
            .clone()
            .part(1)
            .compared(Op::Greater, Expr::integer(0));
        let (total, _) = self.fold(
            reduction,
            partial.clone().part(0),
            Some(took_rows),
            every_stretch(),
            statements,
        );
        let counts = matches!(reduction, Reduction::Count | Reduction::Mean);
        (
            total,
            if counts {
                self.fold(
                    Reduction::Sum,
                    partial.part(1),
                    None,
                    every_stretch(),
                    statements,
                )
                .0
            } else {
                Expr::integer(0)
            },
        )
    }
}
