//! Written types and units to their meaning.

use std::sync::Arc;

use super::library::Class;
use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Type;
use crate::syntax::ast::{self, ItemKind, Name, TypeKind};
use crate::units::{self, Dimension, Exponent, LARGEST_EXPONENT, Size, Unit};

/// The most components of a vector, and rows or columns of a matrix.
pub const LONGEST_VECTOR: usize = 16;
/// The most scalars in one value. A GPU holds a value in an invocation's private memory.
pub const WIDEST_VALUE: usize = 4096;

impl Checker<'_> {
    pub(super) fn ty(&mut self, ty: &ast::Type) -> Checked<Type> {
        let resolved = match &ty.kind {
            TypeKind::Bool => Type::Bool,
            TypeKind::Integer => Type::Integer,
            TypeKind::Float(None) => Type::plain(),
            TypeKind::Float(Some(unit)) => Type::Float(self.unit(unit, false)?.0),
            TypeKind::Vector(element, length) => {
                let element = self.number_type(element, true);
                let length = self.size(length, "a vector", LONGEST_VECTOR);
                Type::vector(element?, length?)
            }
            TypeKind::Matrix(element, rows, columns) => {
                let element = self.number_type(element, false);
                let [rows, columns] =
                    [rows, columns].map(|size| self.size(size, "a matrix", LONGEST_VECTOR));
                Type::Matrix(Arc::new(element?), rows?, columns?)
            }
            TypeKind::Array(element, length) => {
                let element = self.ty(element);
                let length = self.size(length, "an array", WIDEST_VALUE);
                Type::Array(Arc::new(element?), length?)
            }
            TypeKind::Tuple(parts) if parts.len() < 2 => {
                return self.error(ty.span, "a tuple has at least two parts");
            }
            TypeKind::Tuple(parts) => {
                let parts = self.each(parts, Self::ty)?;
                self.require_narrow(parts.iter().map(Type::width).sum(), ty.span)?;
                Type::tuple(parts)
            }
            TypeKind::Named(path) => return self.named_type(path),
            TypeKind::Table(_) | TypeKind::Lattice(..) => {
                return self.error(
                    ty.span,
                    "a table or a lattice is only a program's state or a whole parameter",
                );
            }
            TypeKind::Auto => {
                return self.error(
                    ty.span,
                    "`auto` stands only for a whole parameter, result or variable",
                );
            }
            TypeKind::Function => {
                return self.error(ty.span, "only a parameter can be a `function`");
            }
        };
        self.require_narrow(resolved.width(), ty.span)?;
        Ok(resolved)
    }

    pub(super) fn require_narrow(&mut self, width: usize, span: Span) -> Checked<()> {
        if width <= WIDEST_VALUE {
            return Ok(());
        }
        let message = format!("this value holds {width} numbers, and the limit is {WIDEST_VALUE}");
        self.fail(Diagnostic::error(span, message).hint("keep long lists in a `table`"))
    }

    fn named_type(&mut self, path: &ast::Path) -> Checked<Type> {
        let found = self.declaration(Class::Callable, &path.names);
        match found.or_else(|| self.page_declaration(Class::Callable, path.single()?)) {
            Some(declaration) if matches!(declaration.item.kind, ItemKind::Struct(_)) => {
                self.structure(&declaration, path.span)
            }
            Some(_) if path.text() == "unsigned" => Ok(Type::Unsigned),
            Some(_) => self.error(
                path.span,
                format!("`{}` is a function, not a type", path.text()),
            ),
            None if self
                .builtin_at(path)
                .is_some_and(|(name, _)| name == "unsigned") =>
            {
                Ok(Type::Unsigned)
            }
            None => {
                if let Some(found) = self.shader_item(Class::Callable, &path.names)? {
                    return self.shader_type(&found, path.span);
                }
                let written = path.text();
                let meant = match written.as_str() {
                    "int" | "i32" | "long" => Some("integer"),
                    "u32" | "uint" => Some("unsigned"),
                    "double" | "f32" | "f64" | "real" => Some("float"),
                    "vec2" | "float2" | "vec2f" => Some("vector<float, 2>"),
                    "vec3" | "float3" | "vec3f" => Some("vector<float, 3>"),
                    "vec4" | "float4" | "vec4f" => Some("vector<float, 4>"),
                    other => crate::diagnostic::nearest(
                        other,
                        ["float", "integer", "unsigned", "bool", "auto", "function"],
                    ),
                };
                let Some(meant) = meant else {
                    return self.unknown(Class::Callable, path);
                };
                let error =
                    Diagnostic::error(path.span, format!("there is no type named `{written}`"));
                self.fail(error.hint(format!("did you mean `{meant}`?")))
            }
        }
    }

    fn number_type(&mut self, element: &ast::Type, may_be_integer: bool) -> Checked<Type> {
        match self.ty(element)? {
            ty @ Type::Float(_) => Ok(ty),
            ty @ (Type::Integer | Type::Unsigned) if may_be_integer => Ok(ty),
            other => {
                let holds = if may_be_integer {
                    "a vector holds floats or integers"
                } else {
                    "a matrix holds floats"
                };
                self.fail(
                    Diagnostic::error(element.span, format!("{holds}, not `{other}`"))
                        .hint("an `array` holds any type"),
                )
            }
        }
    }

    /// A constant integer from 1 to `most`.
    pub(super) fn size(&mut self, size: &ast::Expr, of: &str, most: usize) -> Checked<usize> {
        let number = self.constant_count(size, "a size")?;
        if !(1.0..=most as f64).contains(&number) {
            return self.error(
                size.span,
                format!("the size of {of} is from 1 to {most}, not {number}"),
            );
        }
        Ok(number as usize)
    }

    /// A unit and its size in SI. After a number, it may have swallowed what was meant as arithmetic.
    pub(super) fn unit(&mut self, unit: &ast::Unit, after_number: bool) -> Checked<(Unit, Size)> {
        let mut dimension = Dimension::default();
        let mut size = Size::ONE;
        let mut generic = None;
        for (position, (name, power)) in unit.factors.iter().enumerate() {
            let stem = name.text.trim_end_matches(|c: char| c.is_ascii_digit());
            let parameter = |text: &str| {
                self.frame
                    .units
                    .iter()
                    .find(|(known, _)| **known == *text)
                    .map(|known| &known.1)
            };
            let (stem, digits) = match parameter(&name.text) {
                Some(_) => (&*name.text, Some(1)),
                None if stem.len() == name.text.len() => (stem, Some(1)),
                None => (
                    stem,
                    name.text[stem.len()..]
                        .parse::<i16>()
                        .ok()
                        .filter(|digits| *digits > 0),
                ),
            };
            generic = parameter(stem).cloned().or(generic);
            let found = parameter(stem)
                .map(|unit| (unit.dimension, Size::ONE))
                .or_else(|| units::lookup(stem));
            let Some((factor, factor_size)) = found else {
                return self.unknown_unit(name, stem, after_number, position > 0);
            };
            if after_number && position > 0 && self.names_a_value(&name.text) {
                let message = format!(
                    "`{}` is read as a unit here, but it also names a value",
                    name.text
                );
                self.report(
                    Diagnostic::warning(name.span, message)
                        .hint("for the value, put spaces around the operator"),
                );
            }
            let power = digits.and_then(|digits| {
                num_traits::CheckedMul::checked_mul(power, &Exponent::from(digits))
            });
            let Some(power) = power else {
                return self.exponent_too_large(name.span);
            };
            dimension = self.combined(dimension, factor, power, name.span)?;
            size = size.times(factor_size, power);
        }
        if !size.of(1.0).is_normal() {
            return self.error(unit.span, "the size of this unit is beyond even binary64");
        }
        let resolved = match generic {
            Some(parameter) if parameter.dimension == dimension => parameter,
            Some(_) => dimension.into(),
            None => Unit::spelled(dimension, &unit.text, size),
        };
        Ok((resolved, size))
    }

    fn unknown_unit<T>(
        &mut self,
        name: &Name,
        stem: &str,
        after_number: bool,
        is_later: bool,
    ) -> Checked<T> {
        let text = &name.text;
        let is_other = self.names_a_value(text)
            || super::builtins::is_function(text)
            || matches!(&**text, "pi" | "g0");
        let spaces = format!(
            "a unit runs to the next space: for arithmetic, write `* {text}` or `/ {text}` with spaces"
        );
        let hint = match (after_number && is_other, is_later) {
            (true, true) => Some(spaces),
            (true, false) => Some(format!("to multiply by `{text}`, write `* {text}`")),
            _ => units::advice(stem).or((after_number && is_later).then_some(spaces)),
        };
        self.fail(
            Diagnostic::error(name.span, format!("there is no unit named `{text}`"))
                .maybe_hint(hint),
        )
    }

    /// One dimension times another to a power.
    pub(super) fn combined(
        &mut self,
        first: Dimension,
        second: Dimension,
        power: impl Into<Exponent>,
        span: Span,
    ) -> Checked<Dimension> {
        first
            .times(second, power.into())
            .map_or_else(|| self.exponent_too_large(span), Ok)
    }

    fn exponent_too_large<T>(&mut self, span: Span) -> Checked<T> {
        self.error(
            span,
            format!("an exponent of this unit is past the limit of {LARGEST_EXPONENT}"),
        )
    }
}
