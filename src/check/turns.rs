//! Radians a second and hertz have one dimension, and differ by 2π. Where the two meet, that is worth a warning.

use super::Checker;
use super::frame::Context;
use crate::diagnostic::Diagnostic;
use crate::ir::{Expr, Type};

impl Checker<'_> {
    pub(super) fn warn_if_turns_meet_cycles(&mut self, found: &Expr, wanted: &Type) {
        let counts = found.ty.unit().counts.zip(wanted.unit().counts);
        if counts.is_some_and(|(found, wanted)| found != wanted) {
            let message =
                "an angular speed meets a frequency here, and they differ by a factor of 2π";
            let hint = "`60 rpm` is `2 * pi` rad/s, and so is read as 6.28 Hz: divide it by `2 * pi` to count turns";
            self.report(Diagnostic::warning(found.span, message).hint(hint));
        }
    }

    /// `element` is the type of `value` times or over `factor`. It counts what the value does, unless the factor may
    /// be the 2π.
    pub(super) fn scaled_count(&self, element: Type, value: &Expr, factor: &Expr) -> Type {
        let Type::Float(mut unit) = element else {
            return element;
        };
        let may_convert = match factor.as_number() {
            Some(number) => (10.0 * number).fract() != 0.0,
            // In a function, a variable may hold a constant.
            None => self.frame.context != Context::Proof,
        };
        let is_scaled = factor.ty.dimension().is_plain() && !may_convert;
        unit.counts = value.ty.unit().counts.filter(|_| is_scaled);
        Type::Float(unit)
    }
}
