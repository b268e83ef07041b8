//! `near`, `nearest` and `sample`.

use super::exactly;
use crate::check::coerce::Operand;
use crate::check::frame::Context;
use crate::check::lattices::Lattice;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Boundary, Code, Expr, ExprKind, Near, Op, Type, compound};
use crate::plan::FaultKind;
use crate::syntax::ast::{self, Argument};
use crate::units::Dimension;

/// A place is kept within this many cells of the origin, where binary32 has long lost its fraction.
const FARTHEST_CELL: f64 = (1 << 30) as f64;

impl Checker<'_> {
    pub(super) fn near(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        if self.frame.context != Context::Function {
            let error = Diagnostic::error(
                span,
                "`near` stands only in a function, where `places` is a whole column",
            );
            return self.fail(error.hint("write a function of `here` and of a `table` parameter, and pass it the column twice"));
        }
        let given = self.partly_matched("near", &["places", "here", "reach", "box"], arguments)?;
        let [Some(places), Some(here), Some(reach), sides] = given[..] else {
            return self.error(
                span,
                "`near` takes `places`, `here` and `reach`, and for a periodic box its sides",
            );
        };
        let place = self.expr(places)?.into_floats();
        let Type::Vector(length, 2 | 3) = place.ty.clone() else {
            return self.error(
                place.span,
                format!(
                    "`near` takes places of 2 or 3 components, but these are `{}`",
                    place.ty
                ),
            );
        };
        if self.collections_of(&place).is_empty() {
            let error = Diagnostic::error(
                place.span,
                "`places` is a whole column, but this is one value",
            );
            return self.fail(error.hint("take it as a `table` parameter, or compare two points with `distance(a, b) < reach`"));
        }
        let here = self.expr_as(here, &place.ty, "`here`");
        let reach = self.expr_as(reach, &length, "`reach`");
        let sides = sides
            .map(|sides| self.expr_as(sides, &place.ty, "the box"))
            .transpose();
        let near = Near {
            place,
            here: here?,
            reach: reach?,
            sides: sides?,
        };
        Ok(Expr::new(ExprKind::Near(Box::new(near)), Type::Bool, span))
    }

    pub(super) fn nearest(&mut self, operands: Vec<Operand>) -> Checked<Expr> {
        self.require_numbers_or_vectors("nearest", &operands)?;
        let [offset, sides] =
            exactly(self.unify(operands, "the arguments of `nearest`")?).map(Expr::into_floats);
        Ok(compound::nearest(&mut self.frame.locals, offset, sides))
    }

    pub(super) fn sample(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.matched("sample", &["u", "place"], arguments, span)?;
        let sampled = self.sampled(given[0]);
        let place = self.operand(given[1]);
        let (lattice, column) = sampled?;
        let place = place?;
        let length = Type::float(Dimension::LENGTH);
        let is_number = lattice.dimensions == 1 && place.ty().is_scalar();
        let wanted = if is_number {
            length
        } else {
            Type::vector(length, lattice.dimensions)
        };
        let place = self.coerce(place, &wanted, "the place")?;

        let (view, captured) = self.view(column.into_floats(), lattice.collection);
        let mut code = Code::new(&mut self.frame.locals);
        let captured = captured
            .into_iter()
            .map(|value| code.bind("", value))
            .collect();
        let column = view.read(captured);
        let place = code.bind("place", place);
        code.require(place.clone().finiteness(), FaultKind::PlaceNotFinite, span);
        let between = |axis| {
            let coordinate = if is_number {
                place.clone()
            } else {
                place.clone().part(axis)
            };
            Between::new(&mut code, &lattice, axis, coordinate)
        };
        let axes: Vec<Between> = (0..lattice.dimensions).map(between).collect();
        let at = |coordinates| {
            self.program
                .program
                .in_row(column.clone(), &lattice.row_at(coordinates))
        };
        let value = interpolated(&mut code, &axes, Vec::new(), &at);
        Ok(code.giving(value).typed(view.element))
    }

    fn sampled(&mut self, written: &ast::Expr) -> Checked<(Lattice, Expr)> {
        let (lattice, column) = match self.neighbourhood_named(written) {
            Some(around) => (Some(around.lattice), around.column.at(written.span)),
            None => {
                let column = self.expr(written)?;
                let collection = self.collection_of(&[&column], written.span)?;
                (
                    collection.and_then(|collection| self.lattice(collection)),
                    column,
                )
            }
        };
        let Some(lattice) = lattice else {
            return self.error(
                written.span,
                "`sample` takes a column of a lattice, or a `lattice` parameter",
            );
        };
        self.require_numeric(&column, "`sample`")?;
        Ok((lattice, column))
    }
}

/// The two coordinates that a place lies between on one axis, and how far it is from the first to the second.
struct Between {
    ends: [Expr; 2],
    share: Expr,
}

impl Between {
    fn new(code: &mut Code, lattice: &Lattice, axis: usize, coordinate: Expr) -> Self {
        let [least, most] = match lattice.boundaries[axis] {
            Boundary::Wall => [Expr::float(0.0), (lattice.extent(axis) - 1).into_floats()],
            Boundary::Periodic => [-FARTHEST_CELL, FARTHEST_CELL].map(Expr::float),
        };
        let cells = code.bind(
            "cells",
            compound::clamp(coordinate / lattice.spacing(), least, most),
        );
        let first = code.bind("first", lattice.within(cells.floored(), axis));
        let second = code.bind("second", lattice.within(&first + 1, axis));
        Self {
            ends: [first, second],
            share: code.bind("share", &cells - cells.clone().unary(Op::Floor)),
        }
    }
}

/// Along the axes that `chosen` has no coordinate for yet.
fn interpolated(
    code: &mut Code,
    axes: &[Between],
    chosen: Vec<Expr>,
    at: &dyn Fn(Vec<Expr>) -> Expr,
) -> Expr {
    let Some(axis) = axes.get(chosen.len()) else {
        return at(chosen);
    };
    let [from, to] = axis.ends.each_ref().map(|end| {
        interpolated(
            code,
            axes,
            [&chosen[..], std::slice::from_ref(end)].concat(),
            at,
        )
    });
    compound::mix(code.locals, [from, to, axis.share.clone()])
}
