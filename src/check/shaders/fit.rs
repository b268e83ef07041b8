//! Fits a value to a shader's type, in which a struct is known by its fields' names.

use crate::check::coerce::Operand;
use crate::check::{Checked, Checker, listed};
use crate::diagnostic::Diagnostic;
use crate::ir::{Expr, Record, Type, short_name};
use crate::syntax::ast::Argument;

/// How far an argument is from its parameter's type. An overload is chosen by the sum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Same = 0,
    /// Numbers of another kind, or a struct of the same fields.
    Converted = 1,
    /// A `0` that stands for a larger value.
    Filled = 100,
}

/// A bare `0` is the zero of any of a shader's types.
pub fn is_zero(operand: &Operand) -> bool {
    operand.is_bare_zero() && operand.value.as_number().is_some()
}

fn field_names(record: &Record) -> impl Iterator<Item = &str> {
    record.fields.iter().map(|field| &*field.name)
}

/// For each field of `wanted`, the index of the field of that name.
fn by_name(found: &Record, wanted: &Record) -> Option<Vec<usize>> {
    let index = |name| field_names(found).position(|known| known == name);
    let indices = field_names(wanted).map(index).collect::<Option<Vec<_>>>();
    indices.filter(|_| found.fields.len() == wanted.fields.len())
}

fn holds_structs(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => holds_structs(element),
        _ => matches!(ty, Type::Record(_)),
    }
}

/// Whether the types are one, down to the names of their fields.
fn is_same(found: &Type, wanted: &Type) -> bool {
    found.agrees(wanted)
        && match (found, wanted) {
            (Type::Array(found, _), Type::Array(wanted, _)) => is_same(found, wanted),
            (Type::Record(found), Type::Record(wanted)) => {
                let mut pairs = found.fields.iter().zip(&wanted.fields);
                pairs.all(|(a, b)| a.name == b.name && is_same(&a.ty, &b.ty))
            }
            _ => true,
        }
}

impl Checker<'_> {
    /// `None` if the operand cannot stand for a `wanted`.
    pub(super) fn distance(&mut self, operand: &Operand, wanted: &Type) -> Option<Distance> {
        let found = operand.ty();
        match (found, wanted) {
            _ if is_same(found, wanted) => Some(Distance::Same),
            _ if is_zero(operand) && !wanted.is_scalar() => Some(Distance::Filled),
            (Type::Record(found), Type::Record(wanted)) => {
                by_name(found, wanted).map(|_| Distance::Converted)
            }
            _ => self
                .fit(operand.clone(), wanted)
                .ok()
                .map(|_| Distance::Converted),
        }
    }

    /// `place` finishes the sentence "… must be".
    pub(in crate::check) fn fit_to_shader(
        &mut self,
        operand: Operand,
        wanted: &Type,
        place: &str,
    ) -> Checked<Expr> {
        let span = operand.value.span;
        if is_zero(&operand) && !matches!(wanted, Type::Bool) {
            return Ok(Expr::zero(wanted).at(span));
        }
        let indices = match (operand.ty(), wanted) {
            (found, _) if is_same(found, wanted) => return Ok(operand.value.typed(wanted.clone())),
            (Type::Record(found), Type::Record(wanted)) => {
                self.matched_fields(found, wanted, &operand)?
            }
            (Type::Array(_, found), Type::Array(_, length))
                if found == length && holds_structs(wanted) =>
            {
                (0..*length).collect()
            }
            _ => return self.coerce(operand, wanted, place),
        };
        let mut statements = Vec::new();
        let whole = self.frame.locals.share(operand.value, &mut statements);
        let mut parts = Vec::new();
        for (index, from) in indices.into_iter().enumerate() {
            let place = match wanted {
                Type::Record(record) => format!("the field `{}`", record.fields[index].name),
                _ => place.to_owned(),
            };
            let part = whole.clone().part(from).at(span);
            parts.push(self.fit_to_shader(part.into(), &wanted.part(index), &place)?);
        }
        Ok(Expr::block(statements, Expr::compose(wanted.clone(), parts)).at(span))
    }

    fn matched_fields(
        &mut self,
        found: &Record,
        wanted: &Record,
        operand: &Operand,
    ) -> Checked<Vec<usize>> {
        if let Some(indices) = by_name(found, wanted) {
            return Ok(indices);
        }
        let span = operand.value.span;
        let [found_name, wanted_name] =
            [found, wanted].map(|record| record.name.as_deref().map(short_name));
        let difference = format!(
            "this struct has {}, but the shader's `{}` has {}",
            listed(field_names(found)),
            wanted_name.unwrap_or("struct"),
            listed(field_names(wanted)),
        );
        let hint = "use the shader's own struct, or give yours the same fields";
        if found_name != wanted_name || found.fields.len() != wanted.fields.len() {
            return self.fail(Diagnostic::error(span, difference).hint(hint));
        }
        let message = format!("{difference}, so its fields are matched by position");
        self.report(Diagnostic::warning(span, message).hint(hint));
        Ok((0..found.fields.len()).collect())
    }

    /// A shader's struct with some fields given and the rest zero.
    pub(super) fn shader_struct_value(
        &mut self,
        ty: &Type,
        arguments: &[Argument],
    ) -> Checked<Expr> {
        let Type::Record(record) = ty else {
            unreachable!("a struct is a record");
        };
        let names: Vec<&str> = field_names(record).collect();
        let given = self.partly_matched(&ty.to_string(), &names, arguments)?;
        let parts = self.each(given.into_iter().enumerate(), |checker, (index, given)| {
            let Some(value) = given else {
                return Ok(Expr::zero(&ty.part(index)));
            };
            let operand = checker.operand(value)?;
            let place = format!("the field `{}`", names[index]);
            checker.fit_to_shader(operand, &ty.part(index), &place)
        })?;
        Ok(Expr::compose(ty.clone(), parts))
    }
}
