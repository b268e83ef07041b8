//! A procedure's assignments: to columns, to singletons' fields, and to single rows.

use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Code, Column, ColumnId, Expr, ExprKind, Stmt};

impl Checker<'_> {
    pub(super) fn assign_state(
        &mut self,
        places: Expr,
        mut value: Expr,
        span: Span,
    ) -> Checked<()> {
        self.require_no_host(&places)?;
        let targets = targets(&places);
        for (_, row) in &targets {
            if row.is_some_and(|row| !self.collections_of(row).is_empty()) {
                let error = Diagnostic::error(
                    places.span,
                    "one row can be assigned at a time, but this names one for each row of a column",
                );
                return self.fail(error.hint(
                    "assign the whole column a reduction: `knots.force = sum(pull) by knots[i];`",
                ));
            }
        }
        let columns = &self.program.program.columns;
        let rows_of = |(column, row): &(ColumnId, Option<&Expr>)| {
            columns[*column].collection.filter(|_| row.is_none())
        };
        let collection = rows_of(&targets[0]);
        let first = full_name(&columns[targets[0].0]);
        if let Some((other, _)) = targets.iter().find(|target| rows_of(target) != collection) {
            let message = format!(
                "{first} and {} have different rows, so one statement cannot assign both",
                full_name(&columns[*other])
            );
            return self.fail(
                Diagnostic::error(places.span, message)
                    .hint("bind the value with `let`, and assign each"),
            );
        }
        if collection.is_some() {
            self.collection_of(&[&places, &value], span)?;
        } else {
            let place = if targets[0].1.is_some() {
                format!("a row of {first}")
            } else {
                first
            };
            self.require_single(places.clone(), &place)?;
            value = self.require_single(value, &place)?;
        }
        let mut assignments = Vec::new();
        self.assign(places, value, &mut assignments);
        let mut code = Code::new(&mut self.frame.locals);
        assignments
            .into_iter()
            .for_each(|assignment| store_whole(&mut code, assignment));
        let statements = code.statements;
        self.add_step(collection, statements);
        Ok(())
    }

    pub(super) fn require_no_host(&mut self, places: &Expr) -> Checked<()> {
        let mut columns = targets(places)
            .into_iter()
            .map(|(column, _)| &self.program.program.columns[column]);
        let Some(host) = columns.find(|column| column.host) else {
            return Ok(());
        };
        let message = format!(
            "{} is a `host` field, so the program cannot assign it",
            full_name(host)
        );
        self.fail(
            Diagnostic::error(places.span, message)
                .hint("only a proof or a live page's control sets it"),
        )
    }
}

fn full_name(column: &Column) -> String {
    match &*column.owner {
        "" => format!("`{}`", column.name),
        owner => format!("`{owner}.{}`", column.name),
    }
}

/// Each column that is assigned, with its row if only one is.
fn targets(places: &Expr) -> Vec<(ColumnId, Option<&Expr>)> {
    match &places.root().kind {
        ExprKind::Compose(parts) => parts.iter().flat_map(targets).collect(),
        ExprKind::State(column) => vec![(*column, None)],
        ExprKind::Load(column, row) => vec![(*column, Some(row))],
        _ => unreachable!("a procedure's places are state"),
    }
}

/// A row's value is stored whole, so a part of one is assigned in a copy.
fn store_whole(code: &mut Code, statement: Stmt) {
    match statement {
        Stmt::Assign(mut place, value)
            if matches!(place.root().kind, ExprKind::Load(..))
                && !matches!(place.kind, ExprKind::Load(..)) =>
        {
            let root = place.root_mut();
            let stored = root.clone();
            let copy = code.var("changed", stored.clone());
            *root = copy.clone();
            code.assign(&place, value);
            code.assign(&stored, copy);
        }
        other => code.statements.push(other),
    }
}
