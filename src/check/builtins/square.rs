//! The built-in functions of a square matrix.

use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{Code, Expr, Type, compound, linear};
use crate::plan::FaultKind;
use crate::units::Dimension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfSquare {
    Solve,
    Inverse,
    Determinant,
    Trace,
}

impl OfSquare {
    pub fn arity(self) -> usize {
        if self == Self::Solve { 2 } else { 1 }
    }
}

impl Checker<'_> {
    pub(super) fn of_square(
        &mut self,
        name: &str,
        function: OfSquare,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Expr> {
        let matrix = operands.remove(0).value;
        let side = match matrix.ty {
            Type::Matrix(_, rows, columns) if rows == columns => rows,
            _ => {
                return self.error(
                    matrix.span,
                    format!(
                        "`{name}` takes a square matrix, but this is `{}`",
                        matrix.ty
                    ),
                );
            }
        };
        match function {
            OfSquare::Trace => Ok(self.frame.locals.sharing([matrix], |[matrix]| {
                let entry = |index| matrix.clone().part(index).part(index);
                (1..side).fold(entry(0), |sum, index| sum + entry(index))
            })),
            OfSquare::Determinant => {
                let dimension = self.combined(
                    Dimension::default(),
                    matrix.ty.dimension(),
                    side as i16,
                    span,
                )?;
                Ok(
                    Expr::call(linear::determinant(&matrix.ty), vec![matrix], span)
                        .typed(Type::float(dimension)),
                )
            }
            OfSquare::Inverse => {
                let ones = Expr::constant(Type::vector(Type::plain(), side), vec![1.0; side], span);
                let identity = compound::diagonal(
                    &mut self.frame.locals,
                    ones,
                    &matrix.ty.with_element(Type::plain()),
                );
                self.solution(matrix, identity, span)
            }
            OfSquare::Solve => {
                let right = operands.remove(0).value.into_floats();
                if !matches!(right.ty, Type::Vector(_, length) if length == side) {
                    let message = format!(
                        "the right side of this `solve` is a vector of {side}, but this is `{}`",
                        right.ty
                    );
                    return self.error(right.span, message);
                }
                self.solution(matrix, right, span)
            }
        }
    }

    fn solution(&mut self, matrix: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let ty = right
            .ty
            .with_element(self.unit_of(&right.ty, &matrix.ty, -1, span)?);
        let solver = linear::solver(&matrix.ty, &right.ty);
        let mut code = Code::new(&mut self.frame.locals);
        let solved = code.bind("solved", Expr::call(solver, vec![matrix, right], span));
        code.require(solved.clone().part(1), FaultKind::Singular, span);
        Ok(code.giving(solved.part(0).typed(ty)))
    }
}
