//! Values that differ from row to row: columns in procedures, and `table` and `lattice` parameters in functions.
//!
//! Such a value is an ordinary expression that mentions the row being worked on. To pass one to a function, it is made
//! into a function of the row and of whatever else it reads: a [`View`].

use std::collections::BTreeSet;
use std::sync::Arc;

use super::frame::{Binding, Context};
use super::parts::bounded;
use super::{Checked, Checker, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    CollectionId, ColumnId, Expr, ExprKind, Facts, Function, LocalId, Node, Op, Shape, Stmt, Type,
    Variable,
};
use crate::syntax::ast::Argument;
use crate::units::Dimension;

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

#[derive(Clone, Debug, Hash)]
pub struct Lattice {
    pub collection: CollectionId,
    pub dimensions: usize,
    /// The bits of the spacing in metres.
    pub spacing: u64,
    pub periodic: bool,
}

impl Lattice {
    fn extent(&self, axis: usize) -> Expr {
        Expr::new(
            ExprKind::Extent(self.collection),
            Type::vector(Type::Integer, 3),
            Span::default(),
        )
        .part(axis)
    }

    fn coordinate(&self, row: &Expr, axis: usize) -> Expr {
        let line = (0..axis).fold(row.clone(), |rest, below| {
            rest.with(Op::Quotient, self.extent(below))
        });
        if axis + 1 == self.dimensions {
            line
        } else {
            line.with(Op::Remainder, self.extent(axis))
        }
    }

    /// An integer in one dimension, and a vector in more.
    fn per_axis(&self, value: impl Fn(usize) -> Expr) -> Expr {
        let ty = Type::vector(Type::Integer, self.dimensions);
        if self.dimensions == 1 {
            value(0)
        } else {
            Expr::compose(ty, (0..self.dimensions).map(value).collect())
        }
    }

    fn spacing(&self) -> Expr {
        Expr::float(f64::from_bits(self.spacing)).typed(Type::float(Dimension::LENGTH))
    }
}

/// What a `lattice` parameter stands for.
#[derive(Clone, Debug)]
pub struct Neighbourhood {
    pub lattice: Lattice,
    pub column: Expr,
    pub own_row: Expr,
}

pub fn current_row(collection: CollectionId) -> Expr {
    Expr::new(ExprKind::Row(collection), Type::Integer, Span::default())
}

pub fn row_count(collection: CollectionId) -> Expr {
    Expr::new(ExprKind::Rows(collection), Type::Integer, Span::default())
}

impl Checker<'_> {
    fn collection_named_by(&self, kind: &ExprKind) -> Option<CollectionId> {
        match kind {
            ExprKind::Row(collection) => Some(*collection),
            ExprKind::State(column) => self.program.program.columns[*column].collection,
            _ => None,
        }
    }

    pub(super) fn collections_of(&self, value: &Expr) -> BTreeSet<CollectionId> {
        let mut found = BTreeSet::new();
        value.walk(&mut |node| {
            if let Node::Expr(expr) = node {
                found.extend(self.collection_named_by(&expr.kind));
            }
        });
        found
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
            if self.frame.context == Context::Procedure {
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
                "reduce one of them (`sum`, `max`…), or pass it whole to a `table` parameter",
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

    /// The value in a given row, in place of the row being worked on.
    pub(super) fn in_row(&self, mut column: Expr, row: &Expr) -> Expr {
        column.rewrite(
            &mut |expr| match (self.collection_named_by(&expr.kind), &expr.kind) {
                (Some(_), ExprKind::State(column)) => {
                    expr.kind = ExprKind::Load(*column, Box::new(row.clone()))
                }
                (Some(_), _) => *expr = row.clone(),
                (None, _) => {}
            },
        );
        column
    }

    /// `others[i]`.
    pub(super) fn row_of(&mut self, column: Expr, index: Expr, span: Span) -> Checked<Expr> {
        let collection = self.collection_of(&[&column], span)?.unwrap_or_default();
        let mut statements = Vec::new();
        let row = self
            .frame
            .locals
            .bind(bounded(index, row_count(collection), span), &mut statements);
        Ok(Expr::block(statements, self.in_row(column, &row)))
    }

    /// `u[1, 0]`.
    pub(super) fn neighbour(
        &mut self,
        around: &Neighbourhood,
        offsets: Vec<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let lattice = &around.lattice;
        if offsets.len() != lattice.dimensions {
            return self.error(
                span,
                format!(
                    "this neighbourhood takes {}",
                    counted(lattice.dimensions, "offset")
                ),
            );
        }
        let mut row = around.own_row.clone();
        let mut statements = Vec::new();
        for (axis, offset) in offsets
            .into_iter()
            .enumerate()
            .filter(|(_, offset)| offset.as_number() != Some(0.0))
        {
            let here = self
                .frame
                .locals
                .share(lattice.coordinate(&around.own_row, axis), &mut statements);
            let last = || lattice.extent(axis).with(Op::Subtract, Expr::integer(1));
            // The offset is brought within the lattice first, so that adding it cannot overflow.
            let there = if lattice.periodic {
                let near = if offset.as_number().is_some_and(|steps| steps.abs() < 1e9) {
                    offset
                } else {
                    offset.with(Op::Remainder, lattice.extent(axis))
                };
                here.clone()
                    .with(Op::Add, near)
                    .with(Op::Remainder, lattice.extent(axis))
            } else {
                here.clone()
                    .with(Op::Add, offset.with(Op::Min, last()))
                    .with(Op::Max, Expr::integer(0))
                    .with(Op::Min, last())
            };
            let moved = (0..axis).fold(there.with(Op::Subtract, here), |rows, below| {
                rows.with(Op::Multiply, lattice.extent(below))
            });
            row = row.with(Op::Add, moved);
        }
        let row = self.frame.locals.share(row, &mut statements);
        Ok(Expr::block(
            statements,
            self.in_row(around.column.clone(), &row),
        ))
    }

    /// The lattice of this program that a collection is, if it is one.
    pub(super) fn lattice(&self, collection: CollectionId) -> Option<Lattice> {
        let shape = &self
            .program
            .program
            .collections
            .get(collection)
            .filter(|_| self.frame.context == Context::Procedure)?
            .shape;
        let Shape::Lattice {
            dimensions,
            spacing,
            periodic,
            ..
        } = shape
        else {
            return None;
        };
        Some(Lattice {
            collection,
            dimensions: *dimensions,
            spacing: spacing.0[0].to_bits(),
            periodic: *periodic,
        })
    }

    pub(super) fn neighbourhood_named(
        &self,
        argument: &crate::syntax::ast::Expr,
    ) -> Option<Neighbourhood> {
        match self.frame.value(&argument.as_name()?.text)? {
            Binding::Neighbourhood(around) => Some(around.clone()),
            _ => None,
        }
    }

    /// `index`, `size`, `position` and `spacing`.
    pub(super) fn about_rows(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let argument = self.matched(name, &["collection"], arguments, span)?[0];
        let (collection, row, lattice) =
            match self.neighbourhood_named(argument) {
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
                        let in_proof = self.frame.context == Context::Proof;
                        return self.fail(error.maybe_hint(
                            in_proof.then(|| "`count(x)` counts a value's cases".into()),
                        ));
                    };
                    (
                        collection,
                        current_row(collection),
                        self.lattice(collection),
                    )
                }
            };
        Ok(match (name, lattice) {
            ("index", None) => row,
            ("size", None) => row_count(collection),
            (_, None) => {
                return self.error(
                    argument.span,
                    format!("`{name}` takes a lattice: a table's rows have no places"),
                );
            }
            ("index", Some(lattice)) => lattice.per_axis(|axis| lattice.coordinate(&row, axis)),
            ("size", Some(lattice)) => lattice.per_axis(|axis| lattice.extent(axis)),
            ("spacing", Some(lattice)) => lattice.spacing(),
            (_, Some(lattice)) => self.product(
                lattice.per_axis(|axis| lattice.coordinate(&row, axis)),
                lattice.spacing(),
                span,
            )?,
        })
    }

    /// Takes the loops that are the same for every row out of a column's expression, so that each runs once.
    /// They go to `statements` or, in a procedure, to steps of their own. `lazy` says that no row may need the value.
    pub(super) fn hoist(&mut self, column: &mut Expr, lazy: bool, statements: &mut Vec<Stmt>) {
        let inner = declared_in(column);
        let lazy =
            lazy || (self.frame.context == Context::Procedure && !self.frame.guards.is_empty());
        self.hoist_from(column, lazy, &inner, statements);
    }

    fn hoist_from(
        &mut self,
        expr: &mut Expr,
        lazy: bool,
        inner: &BTreeSet<LocalId>,
        statements: &mut Vec<Stmt>,
    ) {
        let facts = Facts::of(expr);
        if !facts.loops {
            return;
        }
        let stands_alone =
            self.collections_of(expr).is_empty() && free_locals(expr).is_disjoint(inner);
        if stands_alone && !(lazy && facts.can_fault) {
            let value = std::mem::replace(expr, Expr::bool(false));
            *expr = match self.frame.context {
                Context::Procedure => self.snapshot("", value, None),
                _ => self.frame.locals.bind(value, statements),
            };
            return;
        }
        let (is_choice, mut position) = (matches!(expr.kind, ExprKind::Choose(_)), 0);
        expr.each_operand(&mut |operand| {
            self.hoist_from(
                operand,
                lazy || (is_choice && position > 0),
                inner,
                statements,
            );
            position += 1;
        });
    }

    /// Makes a column into a view, and gives the values that the view must be read with.
    pub(super) fn view(
        &mut self,
        mut column: Expr,
        collection: CollectionId,
        statements: &mut Vec<Stmt>,
    ) -> (View, Vec<Expr>) {
        let view = |source| View {
            collection,
            element: column.ty.clone(),
            source,
        };
        match &column.kind {
            ExprKind::State(id) => return (view(RowSource::Column(*id)), Vec::new()),
            ExprKind::Load(id, row) if matches!(row.kind, ExprKind::Row(_)) => {
                return (view(RowSource::Column(*id)), Vec::new());
            }
            _ => {}
        }
        self.hoist(&mut column, false, statements);
        let row = self.frame.locals.named("row".into(), Type::Integer);
        let free = free_locals(&column);
        let mut column = self.in_row(column, &row.read());
        let mut captured: Vec<(Expr, Variable)> = Vec::new();
        column.rewrite(&mut |expr| {
            let same = |known: &Expr| match (&known.kind, &expr.kind) {
                (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
                (ExprKind::State(a), ExprKind::State(b)) => a == b,
                _ => false,
            };
            if matches!(expr.kind, ExprKind::State(_))
                || matches!(expr.kind, ExprKind::Local(id) if free.contains(&id))
            {
                let position = captured
                    .iter()
                    .position(|(known, _)| same(known))
                    .unwrap_or_else(|| {
                        captured.push((expr.clone(), self.frame.locals.temporary(expr.ty.clone())));
                        captured.len() - 1
                    });
                expr.kind = ExprKind::Local(captured[position].1.id);
            }
        });
        let (values, mut parameters): (Vec<Expr>, Vec<Variable>) = captured.into_iter().unzip();
        parameters.push(row);
        let owner = self
            .frame
            .instance
            .as_ref()
            .map_or("", |(_, name)| &name.text);
        let (name, element) = (
            format!("{}.{owner}_row", self.frame.home.namespace),
            column.ty.clone(),
        );
        let function = Function::new(
            name.into(),
            parameters,
            element.clone(),
            vec![Stmt::Return(column)],
            Facts::default(),
        );
        (
            View {
                collection,
                element,
                source: RowSource::Computed(function),
            },
            values,
        )
    }
}

fn declared_in(expr: &Expr) -> BTreeSet<LocalId> {
    let mut declared = BTreeSet::new();
    expr.walk(&mut |node| declared.extend(node.declared()));
    declared
}

pub fn free_locals(expr: &Expr) -> BTreeSet<LocalId> {
    let mut used = BTreeSet::new();
    expr.walk(&mut |node| {
        if let Node::Expr(Expr {
            kind: ExprKind::Local(id),
            ..
        }) = node
        {
            used.insert(*id);
        }
    });
    &used - &declared_in(expr)
}
