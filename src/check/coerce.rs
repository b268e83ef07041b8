//! Fits a value to the type that its place needs, or says why it does not.

use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::ir::{Expr, Type};
use crate::syntax::ast::{self, ExprKind};

/// A checked expression that still knows how it was written, since a bare zero adapts and no other zero does.
#[derive(Clone)]
pub struct Operand<'e> {
    pub value: Expr,
    pub syntax: Option<&'e ast::Expr>,
}

impl Operand<'_> {
    pub fn is_bare_zero(&self) -> bool {
        self.syntax.is_some_and(is_bare_zero)
    }

    pub fn ty(&self) -> &Type {
        &self.value.ty
    }
}

impl From<Expr> for Operand<'_> {
    fn from(value: Expr) -> Self {
        Self {
            value,
            syntax: None,
        }
    }
}

/// A literal zero with no unit, or something built of nothing else.
fn is_bare_zero(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Integer(number) | ExprKind::Float(number, None) => *number == 0.0,
        ExprKind::Negate(inner) => is_bare_zero(inner),
        ExprKind::Gather(_, parts) => parts.iter().all(|part| is_bare_zero(&part.value)),
        ExprKind::List(items) => items.iter().all(is_bare_zero),
        _ => false,
    }
}

/// The type that several values should share: not a bare zero's, nor an integer's if there is a float.
pub fn common_type<'t>(candidates: impl IntoIterator<Item = (&'t Type, bool)>) -> Option<&'t Type> {
    let ranked = candidates.into_iter().min_by_key(|(ty, is_bare_zero)| {
        match (ty.is_integral(), is_bare_zero) {
            (false, false) => 0,
            (false, true) => 1,
            (true, _) if ty.is_unsigned() => 2,
            (true, false) => 3,
            (true, true) => 4,
        }
    });
    ranked.map(|(ty, _)| ty)
}

impl Checker<'_> {
    pub(super) fn operand<'e>(&mut self, expr: &'e ast::Expr) -> Checked<Operand<'e>> {
        Ok(Operand {
            value: self.expr(expr)?,
            syntax: Some(expr),
        })
    }

    /// `place` finishes the sentence "… must be".
    pub(super) fn expr_as(
        &mut self,
        expr: &ast::Expr,
        wanted: &Type,
        place: &str,
    ) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        self.coerce(operand, wanted, place)
    }

    pub(super) fn coerce(&mut self, operand: Operand, wanted: &Type, place: &str) -> Checked<Expr> {
        self.fit(operand, wanted).or_else(|found| {
            let (wanted_text, found_text) = describe(wanted, &found.ty);
            let verb = if differ_only_in_unit(wanted, &found.ty) {
                "be"
            } else {
                "be of type"
            };
            let message = format!("{place} must {verb} {wanted_text}, but this is {found_text}");
            self.fail(Diagnostic::error(found.span, message).maybe_hint(remedy(wanted, &found.ty)))
        })
    }

    /// Gives the value back if it does not fit.
    pub(super) fn fit(&mut self, operand: Operand, wanted: &Type) -> Result<Expr, Expr> {
        let found = operand.ty().clone();
        let fills_shape = found.same_shape(wanted) || (found.is_scalar() && wanted.is_numeric());
        if found.agrees(wanted) {
            self.warn_if_turns_meet_cycles(&operand.value, wanted);
            return Ok(operand.value.typed(wanted.clone()));
        }
        if found.is_integral() && wanted.is_integral() && found.same_shape(wanted) {
            return Ok(self.reinterpreted(operand.value, wanted.element().clone()));
        }
        if operand.is_bare_zero() && fills_shape && (found.is_integral() || !wanted.is_integral()) {
            // A proof's list of zeros has cases, which a constant would lose.
            return Ok(match operand.value.as_constant() {
                Some(_) => Expr::zero(wanted).at(operand.value.span),
                None if found.same_shape(wanted) => {
                    operand.value.into_floats().typed(wanted.clone())
                }
                None => return Err(operand.value),
            });
        }
        if found.is_integral() && found.with_element(Type::plain()).agrees(wanted) {
            return Ok(operand.value.into_floats().typed(wanted.clone()));
        }
        self.fit_parts(&operand, wanted).ok_or(operand.value)
    }

    /// A tuple or an array that is written out adapts part by part, and a conditional arm by arm.
    fn fit_parts(&mut self, operand: &Operand, wanted: &Type) -> Option<Expr> {
        let parts: Vec<&ast::Expr> = match (&operand.syntax?.kind, wanted) {
            (ExprKind::Tuple(parts), Type::Record(record)) if record.name.is_none() => {
                parts.iter().collect()
            }
            (ExprKind::Gather(_, parts), Type::Array(..))
                if matches!(operand.ty(), Type::Array(..)) =>
            {
                parts.iter().map(|part| &part.value).collect()
            }
            _ => return None,
        };
        if parts.len() != wanted.parts() {
            return None;
        }
        let part = |index: usize| match &operand.value.kind {
            crate::ir::ExprKind::Compose(values) => values[index].clone(),
            _ => operand.value.clone().part(index),
        };
        let fitted = parts.into_iter().enumerate().map(|(index, syntax)| {
            self.fit(
                Operand {
                    value: part(index),
                    syntax: Some(syntax),
                },
                &wanted.part(index),
            )
            .ok()
        });
        Some(Expr::compose(wanted.clone(), fitted.collect::<Option<_>>()?).at(operand.value.span))
    }

    /// Gives all the operands one type. `what` finishes the sentence "… differ".
    pub(super) fn unify(&mut self, operands: Vec<Operand>, what: &str) -> Checked<Vec<Expr>> {
        let shapes = common_type(
            operands
                .iter()
                .map(|operand| (operand.ty(), operand.is_bare_zero())),
        );
        let mut common = shapes.expect("there is an operand").clone();
        // A scalar zero fills any shape, so it must not be what sets the shape.
        if let Some(shaped) = operands
            .iter()
            .find(|operand| !operand.is_bare_zero() && operand.ty().is_integral())
        {
            let only_zeros_are_floats = operands
                .iter()
                .all(|other| other.is_bare_zero() || other.ty().is_integral());
            common = if only_zeros_are_floats {
                shaped.ty().with_element(common.element().clone())
            } else {
                common
            };
        }
        // Written tuples and arrays may hold zeros, so the type that the others can take is not always the first.
        if !common.is_numeric() {
            let takes_all = |checker: &mut Self, ty: &Type| {
                operands
                    .iter()
                    .all(|other| checker.fit(other.clone(), ty).is_ok())
            };
            let candidate = operands
                .iter()
                .take(2)
                .map(Operand::ty)
                .find(|ty| takes_all(self, ty));
            common = candidate.cloned().unwrap_or(common);
        }
        self.fit_all(operands, &common, |_| common.clone(), what)
    }

    /// Gives numbers and vectors one element type, each keeping its own shape.
    pub(super) fn unify_elements(
        &mut self,
        operands: Vec<Operand>,
        what: &str,
    ) -> Checked<Vec<Expr>> {
        let elements = operands
            .iter()
            .map(|operand| (operand.ty().element(), operand.is_bare_zero()));
        let element = common_type(elements).expect("there is an operand").clone();
        self.fit_all(
            operands,
            &element,
            |own| own.with_element(element.clone()),
            what,
        )
    }

    fn fit_all(
        &mut self,
        operands: Vec<Operand>,
        common: &Type,
        wanted: impl Fn(&Type) -> Type,
        what: &str,
    ) -> Checked<Vec<Expr>> {
        let is_model = |operand: &&Operand| {
            !operand.is_bare_zero() && wanted(operand.ty()).agrees(operand.ty())
        };
        let model = operands
            .iter()
            .find(is_model)
            .map(|operand| operand.value.span);
        let mut fitted = Vec::new();
        for operand in operands {
            let wanted = wanted(operand.ty());
            let operand = self.widened(operand, &wanted);
            match self.fit(operand, &wanted) {
                Ok(value) => fitted.push(value),
                Err(found) => {
                    let common = if wanted.same_shape(&found.ty) {
                        &wanted
                    } else {
                        common
                    };
                    let (common_text, found_text) = describe(common, &found.ty);
                    let message = format!(
                        "{what} differ: this is {found_text}, and the other is {common_text}"
                    );
                    let mut error = Diagnostic::error(found.span, message)
                        .maybe_hint(remedy(common, &found.ty));
                    error
                        .related
                        .extend(model.map(|span| (span, format!("this is {common_text}"))));
                    return self.fail(error);
                }
            }
        }
        Ok(fitted)
    }

    /// Fails unless the value is a number, a vector or a matrix.
    pub(super) fn require_numeric(&mut self, value: &Expr, user: &str) -> Checked<()> {
        if value.ty.is_numeric() {
            return Ok(());
        }
        let error = Diagnostic::error(
            value.span,
            format!("{user} takes numbers, but this is `{}`", value.ty),
        );
        self.fail(
            error.maybe_hint(
                matches!(value.ty, Type::Bool).then(|| "write `condition ? 1 : 0`".into()),
            ),
        )
    }
}

/// Whether two types would agree if their units did.
fn differ_only_in_unit(wanted: &Type, found: &Type) -> bool {
    match (wanted, found) {
        (Type::Array(wanted, m), Type::Array(found, n)) => {
            m == n && differ_only_in_unit(wanted, found)
        }
        _ => wanted.same_shape(found) && !wanted.is_integral(),
    }
}

/// Both types in words: just their units if that is all that differs.
fn describe(wanted: &Type, found: &Type) -> (String, String) {
    let unit = |ty: &Type| match ty.unit() {
        unit if unit.text().is_empty() => "a plain number".to_owned(),
        unit => format!("in {}", unit.described()),
    };
    if differ_only_in_unit(wanted, found) {
        (unit(wanted), unit(found))
    } else {
        (format!("`{wanted}`"), format!("`{found}`"))
    }
}

fn remedy(wanted: &Type, found: &Type) -> Option<String> {
    if differ_only_in_unit(wanted, found) {
        // A name such as `Pa` for what is merely N/m over m would mislead.
        let ratio = wanted.dimension().times(found.dimension(), (-1).into())?;
        let factor = if found.dimension().is_plain() {
            wanted.unit().text()
        } else {
            ratio.in_base_units()
        };
        return Some(match factor.strip_prefix("1/") {
            Some(divisor) => format!(
                "a factor of `{factor}` is missing: divide this by something in `{divisor}`"
            ),
            None => format!(
                "a factor of `{factor}` is missing: multiply this by something in `{factor}`"
            ),
        });
    }
    match (wanted, found) {
        (Type::Integer | Type::Unsigned, Type::Float(_)) => {
            Some("`/` and `^` always give a float: `div(a, b)` divides integers, and `integer(x)` truncates".into())
        }
        (Type::Bool, Type::Integer | Type::Unsigned | Type::Float(_)) => Some("compare it with something: `x != 0`".into()),
        (Type::Vector(..), Type::Integer | Type::Unsigned | Type::Float(_)) => Some("build a vector with `vector(x, y, …)`".into()),
        _ => None,
    }
}
