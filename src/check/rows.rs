//! Rows by their numbers: gather (`knots[i]`) and scatter (`sum(x) by knots[i]`).

use super::frame::{Binding, Context};
use super::instances::LARGEST_KERNEL;
use super::parts::bounded;
use super::{Checked, Checker, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::rows::row_count;
use crate::ir::{CollectionId, Column, Expr, Facts, Reduction, Scatter, Step, Stmt, Type};
use crate::syntax::ast::{self, ExprKind};

impl Checker<'_> {
    /// The collection whose rows `[i]` picks after this value: a collection's own name, or a procedure's parameter.
    pub(super) fn rows_named(&self, written: &ast::Expr, value: &Expr) -> Option<CollectionId> {
        let ExprKind::Path(path) = &written.kind else {
            return None;
        };
        let has_rows = match self.frame.value(&path.names[0].text) {
            Some(Binding::Whole(_)) => path.single().is_some(),
            Some(_) => false,
            None => self.frame.context == Context::Procedure && value.is_bundle(),
        };
        self.collections_of(value).pop_first().filter(|_| has_rows)
    }

    pub(super) fn gather(
        &mut self,
        column: Expr,
        collection: CollectionId,
        indexes: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let row = self.row_number(collection, indexes, span)?;
        // Each field is loaded with its own copy of the row's number.
        if Facts::of(&row).size * Facts::of(&column).size > LARGEST_KERNEL {
            return self.too_large(span);
        }
        Ok(self.in_row(column, &row))
    }

    /// The number of the row that is named. It faults at `span` if there is none.
    fn row_number(
        &mut self,
        collection: CollectionId,
        indexes: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let mut operands = self.each(indexes, Self::operand)?;
        let lattice = self.lattice(collection);
        let dimensions = lattice.as_ref().map_or(1, |lattice| lattice.dimensions);
        let is_vector = matches!(&operands[..], [only] if !only.ty().is_scalar());
        let what = "a row's index";
        let mut statements = Vec::new();
        let (lattice, coordinates) = match (lattice, operands.len()) {
            (Some(lattice), 1) if is_vector => {
                let vector = self.coerce(
                    operands.remove(0),
                    &Type::vector(Type::Integer, dimensions),
                    what,
                )?;
                let vector = self.frame.locals.share(vector, &mut statements);
                (
                    lattice,
                    (0..dimensions)
                        .map(|axis| vector.clone().part(axis))
                        .collect(),
                )
            }
            (Some(lattice), given) if given == dimensions => (
                lattice,
                self.each(operands, |checker, index| {
                    checker.coerce(index, &Type::Integer, what)
                })?,
            ),
            (_, 1) => {
                let index = self.coerce(operands.remove(0), &Type::Integer, what)?;
                self.collection_of(&[&index], span)?;
                return Ok(bounded(index, row_count(collection), span));
            }
            _ => {
                let name = &self.program.program.collections[collection].name;
                let by_axis = format!(", or by {}", counted(dimensions, "coordinate"));
                let by_axis = if dimensions > 1 { &by_axis } else { "" };
                return self.error(
                    span,
                    format!("a row of `{name}` is named by its number{by_axis}"),
                );
            }
        };
        let within = coordinates
            .into_iter()
            .enumerate()
            .map(|(axis, coordinate)| lattice.within(coordinate, axis));
        let row = Expr::block(statements, lattice.row_at(within.collect()));
        self.collection_of(&[&row], span)?;
        Ok(row)
    }

    /// `reduction by target`. It becomes a step, and its value is the column that the step fills.
    pub(super) fn scatter(
        &mut self,
        reduction: &ast::Expr,
        target: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        if self.frame.context != Context::Procedure {
            let error = Diagnostic::error(
                span,
                "`by` adds into a collection's rows, so it stands only in a procedure",
            );
            return self.fail(
                error.hint(
                    "a procedure is `void`, and takes a column as a `var table<T>` parameter",
                ),
            );
        }
        let Some((name, kind, arguments)) = self.as_reduction(reduction) else {
            return self.error(
                reduction.span,
                "`by` follows a reduction, as in `sum(x) by knots[i]`",
            );
        };
        let reduced = self.reduced(name, kind, arguments, reduction.span);
        let named = self.unfiltered(|checker| checker.target(target));
        let (value, filter) = reduced?;
        let (collection, row) = named?;

        let parts: Vec<&Expr> = [&value, &row].into_iter().chain(&filter).collect();
        let Some(source) = self.collection_of(&parts, span)? else {
            return self.nothing_to_reduce(name, &value);
        };
        let can_fault = parts.iter().any(|part| Facts::of(part).can_fault);
        let needed = if can_fault {
            self.need_of_this_side(span)?
        } else {
            None
        };
        let filter = needed.into_iter().chain(filter).reduce(Expr::and);
        let value = if kind == Reduction::Count {
            Expr::integer(0)
        } else {
            value
        };

        let parts = [&value, &row].into_iter().chain(&filter);
        self.require_binary32(&parts.cloned().map(Stmt::Return).collect::<Vec<_>>());
        let program = &mut self.program.program;
        let result = program.add_column(Column::scratch(
            "gathered",
            value.ty.clone(),
            Some(collection),
        ));
        let scatter = Scatter {
            reduction: kind,
            source,
            value,
            filter,
            row,
            result,
        };
        self.program.steps.push(Step::Scatter(Box::new(scatter)));
        Ok(self.program.program.state(result))
    }

    /// The collection after `by`, and the row of it that each source names.
    fn target(&mut self, target: &ast::Expr) -> Checked<(CollectionId, Expr)> {
        if let ExprKind::Index(whole, indexes) = &target.kind {
            let column = self.expr(whole)?;
            if let Some(collection) = self.rows_named(whole, &column) {
                return Ok((
                    collection,
                    self.row_number(collection, indexes, target.span)?,
                ));
            }
        }
        let error = Diagnostic::error(
            target.span,
            "`by` takes a row of a collection, or of a `table` parameter",
        );
        self.fail(error.hint("write `sum(x) by knots[i]`, with no field"))
    }

    /// Whether any row takes the side of the conditions that is being checked. `None` if there are no conditions.
    fn need_of_this_side(&mut self, span: Span) -> Checked<Option<Expr>> {
        let mut need: Option<Expr> = None;
        for guard in self.frame.guards.clone() {
            need = Some(match need {
                Some(outer)
                    if (&self.collections_of(&outer) | &self.collections_of(&guard)).len() > 1 =>
                {
                    self.in_any_row(outer, span)?.and(guard)
                }
                Some(outer) => outer.and(guard),
                None => guard,
            });
        }
        need.map(|need| self.in_any_row(need, span)).transpose()
    }

    fn in_any_row(&mut self, condition: Expr, span: Span) -> Checked<Expr> {
        let any = match self.collection_of(&[&condition], span)? {
            Some(collection) => self.reduce_rows(Reduction::Any, condition, None, collection),
            None => condition,
        };
        self.held("needed", any)
    }

    /// Checks code whose own reductions do not take the `where` around it.
    fn unfiltered<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let filter = self.frame.filter.take();
        let checked = check(self);
        self.frame.filter = filter;
        checked
    }
}
