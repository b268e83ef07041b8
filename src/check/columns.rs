//! Values that differ from row to row: columns in procedures, and `table` and `lattice` parameters in functions.
//!
//! Such a value is an ordinary expression that mentions the row being worked on. To pass one to a function, it is made
//! into a function of the row and of whatever else it reads: a [`View`].

use std::collections::BTreeSet;
use std::sync::Arc;

use super::builtins::AboutRows;
use super::frame::Context;
use super::parts::bounded;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::rows::{current_row, row_count};
use crate::ir::{CollectionId, ColumnId, Expr, ExprKind, Function, Type, Variable};
use crate::syntax::ast::Argument;

#[derive(Clone, Debug, Hash)]
pub struct View {
    pub collection: CollectionId,
    pub element: Type,
    pub source: RowSource,
}

#[derive(Clone, Debug, Hash)]
pub enum RowSource {
    Column(ColumnId),
    /// It takes the captured values and then the row.
    Computed(Arc<Function>),
}

impl View {
    pub fn captures(&self) -> &[Variable] {
        match &self.source {
            RowSource::Column(_) => &[],
            RowSource::Computed(function) => &function.parameters[..function.parameters.len() - 1],
        }
    }

    /// The column's value in the row being worked on.
    pub fn read(&self, mut captured: Vec<Expr>) -> Expr {
        let row = current_row(self.collection);
        let kind = match &self.source {
            RowSource::Column(column) => ExprKind::Load(*column, Box::new(row)),
            RowSource::Computed(function) => {
                captured.push(row);
                ExprKind::Call(function.clone(), captured)
            }
        };
        Expr::new(kind, self.element.clone(), Span::default())
    }
}

impl Checker<'_> {
    pub(super) fn collections_of(&self, value: &Expr) -> BTreeSet<CollectionId> {
        self.program.program.collections_of(value)
    }

    /// The collection over whose rows the values vary, if they do.
    pub(super) fn collection_of(
        &mut self,
        values: &[&Expr],
        span: Span,
    ) -> Checked<Option<CollectionId>> {
        let found: BTreeSet<CollectionId> = values
            .iter()
            .flat_map(|value| self.collections_of(value))
            .collect();
        let Some(&first) = found.first() else {
            return Ok(None);
        };
        for &other in found.iter().skip(1) {
            if self.frame.context == Context::Procedure && !self.program.is_standalone {
                return self.two_collections(first, other, span);
            }
            // Whether a function's two tables may meet is for its caller to say.
            self.frame.known.paired.insert((first, other));
        }
        Ok(Some(first))
    }

    pub(super) fn two_collections<T>(
        &mut self,
        first: CollectionId,
        second: CollectionId,
        span: Span,
    ) -> Checked<T> {
        let [first, second] =
            [first, second].map(|id| self.program.program.collections[id].name.clone());
        let error = Diagnostic::error(
            span,
            format!("columns of `{first}` and `{second}` cannot meet row by row"),
        );
        self.fail(
            error.hint(
                "reduce one of them (`sum`, `max`…), pick its rows by number (`rows[i]`), or pass it whole to a `table` parameter",
            ),
        )
    }

    /// In a function, fails if a place that holds one value is given a column.
    pub(super) fn require_single(&mut self, value: Expr, place: &str) -> Checked<Expr> {
        if self.collections_of(&value).is_empty() {
            return Ok(value);
        }
        let error = Diagnostic::error(
            value.span,
            format!("{place} is one value, but this has one for each row"),
        );
        self.fail(error.hint("reduce it with `sum`, `mean`, `min`, `max`, `count`, `all` or `any`"))
    }

    pub(super) fn in_row(&self, column: Expr, row: &Expr) -> Expr {
        self.program.program.in_row(column, row)
    }

    /// `others[i]`.
    pub(super) fn row_of(&mut self, column: Expr, index: Expr, span: Span) -> Checked<Expr> {
        let collection = self.collection_of(&[&column], span)?;
        let collection = collection.expect("only a column has rows to read");
        let mut statements = Vec::new();
        let row = self
            .frame
            .locals
            .bind(bounded(index, row_count(collection), span), &mut statements);
        Ok(Expr::block(statements, self.in_row(column, &row)))
    }

    /// `index`, `size`, `position` and `spacing`.
    pub(super) fn about_rows(
        &mut self,
        name: &str,
        question: AboutRows,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let argument = self.matched(name, &["collection"], arguments, span)?[0];
        if self.frame.context == Context::Proof {
            return self.about_run(name, question, argument);
        }
        let (collection, row, lattice) = match self.neighbourhood_named(argument) {
            Some(around) => (
                around.lattice.collection,
                around.own_row,
                Some(around.lattice),
            ),
            None => {
                let column = self.expr(argument)?;
                let Some(collection) = self.collection_of(&[&column], span)? else {
                    let error = Diagnostic::error(
                        argument.span,
                        format!("`{name}` takes a table or a lattice"),
                    );
                    return self.fail(error);
                };
                (
                    collection,
                    current_row(collection),
                    self.lattice(collection),
                )
            }
        };
        Ok(match (question, lattice) {
            (AboutRows::Index, None) => row,
            (AboutRows::Size, None) => row_count(collection),
            (_, None) => {
                return self.error(
                    argument.span,
                    format!("`{name}` takes a lattice: a table's rows have no places"),
                );
            }
            (AboutRows::Index, Some(lattice)) => {
                lattice.per_axis(|axis| lattice.coordinate(&row, axis))
            }
            (AboutRows::Size, Some(lattice)) => lattice.per_axis(|axis| lattice.extent(axis)),
            (AboutRows::Spacing, Some(lattice)) => lattice.spacing(),
            (AboutRows::Position, Some(lattice)) => self.product(
                lattice.per_axis(|axis| lattice.coordinate(&row, axis)),
                lattice.spacing(),
                span,
            )?,
        })
    }

    /// Makes a column into a view, and gives the values that the view must be read with.
    pub(super) fn view(&mut self, column: Expr, collection: CollectionId) -> (View, Vec<Expr>) {
        let element = column.ty.clone();
        let (source, captured) = match &column.kind {
            ExprKind::State(id) => (RowSource::Column(*id), Vec::new()),
            ExprKind::Load(id, row) if matches!(row.kind, ExprKind::Row(_)) => {
                (RowSource::Column(*id), Vec::new())
            }
            _ => {
                let owner = self
                    .frame
                    .instance
                    .as_ref()
                    .map_or("", |(_, name)| &name.text);
                let name = format!("{}.{owner}_row", self.frame.home.namespace);
                let program = &self.program.program;
                let (function, captured) =
                    program.row_function(name.into(), column, &mut self.frame.locals);
                (RowSource::Computed(function), captured)
            }
        };
        (
            View {
                collection,
                element,
                source,
            },
            captured,
        )
    }
}
