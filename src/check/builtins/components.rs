//! The built-ins that make one value of a vector's components.

use super::exactly;
use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::ir::{Expr, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverComponents {
    AnyOf,
    AllOf,
    Least,
    Greatest,
}

impl Checker<'_> {
    pub(super) fn over_components(
        &mut self,
        name: &str,
        function: OverComponents,
        operands: Vec<Operand>,
    ) -> Checked<Expr> {
        use OverComponents::{AllOf, AnyOf, Greatest, Least};
        let [Operand { value, .. }] = exactly(operands);
        let (fits, wanted) = match function {
            AnyOf | AllOf => (
                matches!(&value.ty, Type::Array(element, _) if matches!(**element, Type::Bool)),
                "a shader's vector of `bool`, or an array of them",
            ),
            Least | Greatest => (matches!(value.ty, Type::Vector(..)), "a vector"),
        };
        if !fits {
            let message = format!("`{name}` takes {wanted}, but this is `{}`", value.ty);
            return self.error(value.span, message);
        }
        let combine = |left: Expr, right: Expr| match function {
            AnyOf => left.choose(Expr::bool(true), right),
            AllOf => left.and(right),
            Least => left.with(Op::Min, right),
            Greatest => left.with(Op::Max, right),
        };
        let mut statements = Vec::new();
        let whole = self.frame.locals.share(value, &mut statements);
        let mut parts: Vec<Expr> = (0..whole.ty.parts())
            .map(|at| whole.clone().part(at))
            .collect();
        // In pairs, so that a long array does not nest as deep as it is long.
        while parts.len() > 1 {
            let pairs = parts.chunks(2);
            parts = pairs
                .filter_map(|pair| pair.iter().cloned().reduce(combine))
                .collect();
        }
        Ok(Expr::block(statements, parts.remove(0)))
    }
}
