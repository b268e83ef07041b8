//! Declarations of singletons, tables and lattices.

use super::Owner;
use crate::check::library::Declaration;
use crate::check::{Checked, Checker, Reported, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Boundary, Collection, Column, Expr, MOST_CASES, Numbers, Shape, Spacing, Type};
use crate::syntax::ast::{self, Argument, Row, State, StateShape, TypeKind};
use crate::units::Dimension;

impl Checker<'_> {
    pub(super) fn declare_state(
        &mut self,
        declaration: &Declaration,
        state: &State,
    ) -> Checked<()> {
        let name = &declaration.item.name;
        let (ty, shape, rows) = match &state.shape {
            StateShape::Singleton(fields) => (self.record(declaration, fields)?, None, Vec::new()),
            StateShape::Collection { ty, options, rows } => {
                let (TypeKind::Table(element) | TypeKind::Lattice(element, _)) = &ty.kind else {
                    return Err(Reported);
                };
                let element = self.row_type(element);
                let shape = self.shape(ty, options, rows, name.span);
                let element = element?;
                let rows = self.each(rows, |checker, row| {
                    let value = checker.struct_value(&element, &row.fields, row.span)?;
                    checker.evaluated(value.at(row.span), "a listed row")
                });
                (element, Some(shape?), rows?)
            }
        };
        let Type::Record(record) = &ty else {
            return Err(Reported);
        };
        for value in rows
            .iter()
            .chain([&Expr::constant(ty.clone(), ty.default(), name.span)])
        {
            self.require_normal(value.numbers(), value.span);
        }
        let program = &mut self.program.program;
        let collection = shape.map(|shape| {
            program.collections.push(Collection {
                name: name.text.clone(),
                shape,
            })
        });
        let first_column = program.columns.next_idx();
        for (index, field) in record.fields.iter().enumerate() {
            let span = match &state.shape {
                StateShape::Singleton(fields) => fields[index].name.span,
                StateShape::Collection { .. } => name.span,
            };
            let part = |whole: &[f64]| whole[ty.offset(index)..][..field.ty.width()].to_vec();
            program.add_column(Column {
                owner: name.text.clone(),
                span,
                host: field.host || state.host,
                default: Numbers(part(&record.default.0).into()),
                listed: Numbers(rows.iter().map(Expr::numbers).flat_map(part).collect()),
                ..Column::new(&field.name, field.ty.clone(), collection)
            });
        }
        if let Some(collection) = collection.filter(|_| self.program.spaced.contains(&name.text)) {
            let program = &mut self.program.program;
            let length = Type::float(Dimension::LENGTH);
            let setting = program.add_column(Column {
                owner: name.text.clone(),
                host: true,
                ..Column::new("spacing", length, None)
            });
            if let Shape::Lattice { spacing, .. } = &mut program.collections[collection].shape {
                *spacing = Spacing::Set(setting);
            }
        }
        self.program.owners.push(Owner {
            declaration: declaration.clone(),
            record: record.clone(),
            collection,
            first_column,
        });
        Ok(())
    }

    fn row_type(&mut self, element: &ast::Type) -> Checked<Type> {
        match self.ty(element)? {
            Type::Record(record) if record.name.is_some() => Ok(Type::Record(record)),
            other => {
                let error = Diagnostic::error(
                    element.span,
                    format!("a collection's rows are structs, not `{other}`"),
                );
                self.fail(error.hint(format!("declare one: `struct item {{ {other} value; }};`")))
            }
        }
    }

    fn shape(
        &mut self,
        ty: &ast::Type,
        options: &[Argument],
        rows: &[Row],
        span: Span,
    ) -> Checked<Shape> {
        let (shape, capacity) = match &ty.kind {
            TypeKind::Lattice(_, dimensions) => self.lattice_shape(dimensions, options, span)?,
            _ => {
                let capacity = match self.partly_matched("table", &["capacity"], options)?[0] {
                    Some(capacity) => Some(self.size(capacity, "a table", MOST_CASES)?),
                    None => (!rows.is_empty()).then_some(rows.len()),
                };
                (Shape::Table { capacity }, capacity)
            }
        };
        match capacity.and_then(|capacity| Some((capacity, rows.get(capacity)?))) {
            Some((capacity, extra)) => self.error(
                extra.span,
                format!("there is room for only {}", counted(capacity, "row")),
            ),
            None => Ok(shape),
        }
    }

    /// The shape, and its number of rows if it is fixed.
    fn lattice_shape(
        &mut self,
        dimensions: &ast::Expr,
        options: &[Argument],
        span: Span,
    ) -> Checked<(Shape, Option<usize>)> {
        let dimensions = self.dimensions(dimensions)?;
        let [Some(spacing), Some(boundary), size] =
            self.partly_matched("lattice", &["spacing", "boundary", "size"], options)?[..]
        else {
            let error = Diagnostic::error(span, "a lattice needs its `spacing` and its `boundary`");
            return self.fail(error.hint("write `(spacing = 1 m, boundary = wall)`"));
        };
        let boundaries = self.boundaries(boundary, dimensions)?;
        let length = self.constant_as(spacing, &Type::float(Dimension::LENGTH), "the spacing")?;
        if length[0] <= 0.0 {
            return self.error(spacing.span, "the spacing must be greater than zero");
        }
        self.require_normal(&length, spacing.span);
        let size = size.map(|size| {
            let value = self.lattice_size(size, dimensions)?;
            let value = self.evaluated(value, "a lattice's size")?;
            crate::ir::extent_of(value.numbers()).or_else(|message| self.error(size.span, message))
        });
        let size = size.transpose()?;
        Ok((
            Shape::Lattice {
                dimensions,
                spacing: Spacing::Fixed(Numbers(length)),
                boundaries,
                size,
            },
            size.map(|size| size.iter().product()),
        ))
    }

    /// One for all the axes, or a tuple with one for each.
    fn boundaries(&mut self, written: &ast::Expr, dimensions: usize) -> Checked<[Boundary; 3]> {
        let ast::ExprKind::Tuple(parts) = &written.kind else {
            return Ok([self.boundary(written)?; 3]);
        };
        if parts.len() != dimensions {
            let message = format!(
                "this gives {} boundaries, but the lattice has {}",
                parts.len(),
                counted(dimensions, "dimension")
            );
            return self.error(written.span, message);
        }
        let mut boundaries = [Boundary::Wall; 3];
        boundaries[..dimensions].copy_from_slice(&self.each(parts, Self::boundary)?);
        Ok(boundaries)
    }

    fn boundary(&mut self, written: &ast::Expr) -> Checked<Boundary> {
        match written.as_name().map_or("", |name| &name.text) {
            "wall" => Ok(Boundary::Wall),
            "periodic" => Ok(Boundary::Periodic),
            other => {
                let error = Diagnostic::error(written.span, "a boundary is `wall` or `periodic`");
                self.fail(error.suggest(other, ["wall", "periodic"]))
            }
        }
    }

    pub(in crate::check) fn lattice_size(
        &mut self,
        size: &ast::Expr,
        dimensions: usize,
    ) -> Checked<Expr> {
        let size = self.operand(size)?;
        let ty = if dimensions == 1 && size.ty().is_scalar() {
            Type::Integer
        } else {
            Type::vector(Type::Integer, dimensions)
        };
        self.coerce(size, &ty, "the size")
    }
}
