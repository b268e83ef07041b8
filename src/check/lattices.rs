//! Lattices: where their rows stand, and a `lattice` parameter's neighbours.

use super::frame::{Binding, Context};
use super::{Checked, Checker, counted};
use crate::diagnostic::Span;
use crate::ir::rows::current_row;
use crate::ir::{Boundary, CollectionId, Expr, ExprKind, Op, Shape, Spacing, Type};
use crate::units::Dimension;

#[derive(Clone, Debug, Hash)]
pub struct Lattice {
    pub collection: CollectionId,
    pub dimensions: usize,
    pub spacing: Spacing,
    pub boundaries: [Boundary; 3],
}

impl Lattice {
    pub fn extent(&self, axis: usize) -> Expr {
        Expr::new(
            ExprKind::Extent(self.collection),
            Type::vector(Type::Integer, 3),
            Span::default(),
        )
        .part(axis)
    }

    pub fn coordinate(&self, row: &Expr, axis: usize) -> Expr {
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
    pub fn per_axis(&self, value: impl Fn(usize) -> Expr) -> Expr {
        let ty = Type::vector(Type::Integer, self.dimensions);
        if self.dimensions == 1 {
            value(0)
        } else {
            Expr::compose(ty, (0..self.dimensions).map(value).collect())
        }
    }

    pub fn spacing(&self) -> Expr {
        let length = Type::float(Dimension::LENGTH);
        match &self.spacing {
            Spacing::Fixed(metres) => Expr::float(metres.0[0]).typed(length),
            Spacing::Set(column) => Expr::load(*column, length, Expr::integer(0)),
        }
    }

    /// Any coordinate, brought into the lattice by its boundary.
    pub fn within(&self, coordinate: Expr, axis: usize) -> Expr {
        match self.boundaries[axis] {
            Boundary::Periodic => coordinate.with(Op::Remainder, self.extent(axis)),
            Boundary::Wall => coordinate.max(0).min(self.extent(axis) - 1),
        }
    }

    /// The number of the row at these coordinates, which are within it.
    pub fn row_at(&self, coordinates: Vec<Expr>) -> Expr {
        let mut from_last = coordinates.into_iter().enumerate().rev();
        let (_, last) = from_last.next().expect("a lattice has an axis");
        from_last.fold(last, |line, (axis, coordinate)| {
            line * self.extent(axis) + coordinate
        })
    }
}

/// What a `lattice` parameter stands for.
#[derive(Clone, Debug)]
pub struct Neighbourhood {
    pub lattice: Lattice,
    pub column: Expr,
    pub own_row: Expr,
}

impl Checker<'_> {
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
            let there = if lattice.boundaries[axis] == Boundary::Periodic {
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
            boundaries,
            ..
        } = shape
        else {
            return None;
        };
        Some(Lattice {
            collection,
            dimensions: *dimensions,
            spacing: spacing.clone(),
            boundaries: *boundaries,
        })
    }

    pub(super) fn neighbourhood_named(
        &self,
        argument: &crate::syntax::ast::Expr,
    ) -> Option<Neighbourhood> {
        match self.frame.value(&argument.as_name()?.text)? {
            Binding::Neighbourhood(around) => Some(around.clone()),
            Binding::Whole(whole) => whole.lattice.clone().map(|lattice| Neighbourhood {
                column: whole.column.clone(),
                own_row: current_row(lattice.collection),
                lattice,
            }),
            _ => None,
        }
    }
}
