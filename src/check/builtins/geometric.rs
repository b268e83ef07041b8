//! The built-in functions of whole vectors and matrices.

use std::sync::Arc;

use super::exactly;
use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Op, Type, compound};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometric {
    Length,
    Normalize,
    Transpose,
    Diagonal,
    Distance,
    Dot,
    Cross,
    Outer,
}

impl Geometric {
    pub fn arity(self) -> usize {
        use Geometric::*;
        match self {
            Length | Normalize | Transpose | Diagonal => 1,
            Distance | Dot | Cross | Outer => 2,
        }
    }
}

impl Checker<'_> {
    pub(super) fn geometric(
        &mut self,
        name: &str,
        function: Geometric,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Expr> {
        use Geometric::*;
        match function {
            Transpose => self.require_numeric(&operands[0].value, "`transpose`")?,
            _ => self.require_numbers_or_vectors(name, &operands)?,
        }
        Ok(match function {
            Length => compound::length(operands.remove(0).value.into_floats()),
            Distance => {
                let [from, to] = exactly(self.unify(operands, "the arguments of `distance`")?);
                compound::length(from.into_floats().with(Op::Subtract, to.into_floats()))
            }
            Transpose => {
                let matrix = operands.remove(0).value.into_floats();
                let Type::Matrix(element, rows, columns) = matrix.ty.clone() else {
                    return self.error(
                        span,
                        format!("`transpose` takes a matrix, but this is `{}`", matrix.ty),
                    );
                };
                Expr::apply(
                    Op::Transpose,
                    vec![matrix],
                    Type::Matrix(element, columns, rows),
                )
            }
            Normalize => {
                let [vector] = self.vectors(name, operands)?;
                compound::normalize(vector)
            }
            Diagonal => {
                let [vector] = self.vectors(name, operands)?;
                let side = vector.ty.parts();
                let matrix = Type::Matrix(Arc::new(vector.ty.element().clone()), side, side);
                compound::diagonal(&mut self.frame.locals, vector, &matrix)
            }
            Outer => {
                let [left, right] = self.vectors(name, operands)?;
                let element = self.unit_of(&left.ty, &right.ty, 1, span)?;
                let matrix = Type::Matrix(Arc::new(element), left.ty.parts(), right.ty.parts());
                compound::outer(&mut self.frame.locals, left, right, &matrix)
            }
            Dot => {
                let (vectors, product) = self.factors(name, operands, span)?;
                Expr::apply(Op::Dot, vectors, product)
            }
            Cross => {
                let (vectors, product) = self.factors(name, operands, span)?;
                let ty = match vectors[0].ty.parts() {
                    2 => product,
                    3 => Type::vector(product, 3),
                    other => {
                        return self.error(
                            span,
                            format!("`cross` takes vectors of 2 or 3 components, not {other}"),
                        );
                    }
                };
                Expr::apply(Op::Cross, vectors, ty)
            }
        })
    }

    fn vectors<const N: usize>(
        &mut self,
        name: &str,
        operands: Vec<Operand>,
    ) -> Checked<[Expr; N]> {
        let values = exactly(operands).map(|operand| operand.value.into_floats());
        if let Some(odd) = values
            .iter()
            .find(|value| !matches!(value.ty, Type::Vector(..)))
        {
            let error = Diagnostic::error(
                odd.span,
                format!("`{name}` takes vectors, but this is `{}`", odd.ty),
            );
            return self.fail(error.hint("`vector(x)` is a vector of one component"));
        }
        Ok(values)
    }

    /// Two vectors of one length, and the type of their components' product.
    fn factors(
        &mut self,
        name: &str,
        operands: Vec<Operand>,
        span: Span,
    ) -> Checked<(Vec<Expr>, Type)> {
        let [left, right] = self.vectors(name, operands)?;
        if left.ty.parts() != right.ty.parts() {
            let lengths = format!("{} and {}", left.ty.parts(), right.ty.parts());
            return self.error(
                span,
                format!("`{name}` takes vectors of one length, but these have {lengths}"),
            );
        }
        let product = self.unit_of(&left.ty, &right.ty, 1, span)?;
        Ok((vec![left, right], product))
    }
}
