//! Lattices: where their rows stand, and a `lattice` parameter's neighbours.

use super::frame::{Binding, Context};
use super::{Checked, Checker, counted};
use crate::diagnostic::Span;
use crate::ir::{CollectionId, Expr, ExprKind, Op, Shape, Type};
use crate::units::Dimension;

#[derive(Clone, Debug, Hash)]
pub struct Lattice {
    pub collection: CollectionId,
    pub dimensions: usize,
    /// The bits of the spacing in metres.
    pub spacing: u64,
    pub periodic: bool,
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
}
