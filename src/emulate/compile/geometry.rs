//! Functions of whole vectors and matrices. A matrix lies by columns.

use naga::{MathFunction, TypeInner};

use super::{Compiler, Scalars};
use crate::emulate::operation::FloatOp::{
    Add, Divide, Max, Multiply, Negate, Sqrt, Subtract, Unpromised,
};
use crate::emulate::operation::{Blend, Comparison, Op, Precision};
use crate::emulate::program::Register;

fn transposed(matrix: &[Register], rows: usize) -> Scalars {
    (0..rows)
        .flat_map(|row| matrix.iter().skip(row).step_by(rows))
        .copied()
        .collect()
}

/// A square matrix without one column and one row.
fn minor(matrix: &[Register], column: usize, row: usize) -> Scalars {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|index| index / side != column && index % side != row);
    kept.map(|index| matrix[index]).collect()
}

impl Compiler<'_> {
    fn dot(&mut self, precision: Precision, a: &[Register], b: &[Register]) -> Register {
        let terms = self.floats(Multiply, precision, a, b);
        match terms[..] {
            [only] => only,
            [first, second] => self.float(Add, precision, first, second),
            [_, _, _] => self.blend(Blend::SumOfThree, precision, &terms),
            _ => self.blend(Blend::SumOfFour, precision, &terms),
        }
    }

    fn length(&mut self, precision: Precision, vector: &[Register]) -> Register {
        let square = self.dot(precision, vector, vector);
        self.float(Sqrt, precision, square, square)
    }

    /// `None` unless one is a matrix and the other no scalar.
    pub(super) fn product(
        &mut self,
        precision: Precision,
        (left, a): (&TypeInner, &[Register]),
        (right, b): (&TypeInner, &[Register]),
    ) -> Option<Scalars> {
        let rows = match (left, right) {
            (
                TypeInner::Matrix { rows, .. },
                TypeInner::Matrix { .. } | TypeInner::Vector { .. },
            ) => *rows as usize,
            (TypeInner::Vector { .. }, TypeInner::Matrix { .. }) => 1,
            _ => return None,
        };
        let inner = a.len() / rows;
        let by_rows = transposed(a, rows);
        let pairs = b
            .chunks(inner)
            .flat_map(|column| by_rows.chunks(inner).map(move |row| (row, column)));
        Some(
            pairs
                .map(|(row, column)| self.dot(precision, row, column))
                .collect(),
        )
    }

    pub(super) fn of_vectors(
        &mut self,
        function: MathFunction,
        precision: Precision,
        [a, b, c]: [&[Register]; 3],
    ) -> Scalars {
        match function {
            MathFunction::Dot => vec![self.dot(precision, a, b)],
            MathFunction::Length => vec![self.length(precision, a)],
            MathFunction::Distance => {
                let difference = self.floats(Subtract, precision, a, b);
                vec![self.length(precision, &difference)]
            }
            MathFunction::Normalize => {
                let length = self.length(precision, a);
                self.floats(Divide, precision, a, &[length])
            }
            MathFunction::Outer => b
                .iter()
                .flat_map(|factor| self.floats(Multiply, precision, a, &[*factor]))
                .collect(),
            MathFunction::Cross => {
                let forwards = self.floats(
                    Multiply,
                    precision,
                    &[a[1], a[2], a[0]],
                    &[b[2], b[0], b[1]],
                );
                let backwards = self.floats(
                    Multiply,
                    precision,
                    &[a[2], a[0], a[1]],
                    &[b[1], b[2], b[0]],
                );
                self.floats(Subtract, precision, &forwards, &backwards)
            }
            MathFunction::FaceForward => {
                let facing = self.dot(precision, b, c);
                let reversed = self.floats(Negate, precision, a, a);
                self.if_negative(facing, a, &reversed)
            }
            MathFunction::Reflect => {
                let along = self.dot(precision, a, b);
                let twice = self.float(Add, precision, along, along);
                let change = self.floats(Multiply, precision, &[twice], b);
                self.floats(Subtract, precision, a, &change)
            }
            MathFunction::Refract => self.refracted(precision, a, b, c[0]),
            _ => unreachable!("no other built-in function takes floats"),
        }
    }

    fn if_negative(
        &mut self,
        number: Register,
        accept: &[Register],
        reject: &[Register],
    ) -> Scalars {
        let zero = self.constant(0.0);
        let is_negative = self.apply(Op::Compare(Comparison::Less), number, zero);
        self.each([accept, reject], |compiler, [accept, reject]| {
            compiler.select(is_negative, accept, reject)
        })
    }

    fn refracted(
        &mut self,
        precision: Precision,
        incident: &[Register],
        normal: &[Register],
        ratio: Register,
    ) -> Scalars {
        let [zero, one] = [0.0, 1.0].map(|number| self.constant(number));
        let cosine = self.dot(precision, normal, incident);
        let mut float = |op, a, b| self.float(op, precision, a, b);
        let cosine_squared = float(Multiply, cosine, cosine);
        let sine_squared = float(Subtract, one, cosine_squared);
        let ratio_squared = float(Multiply, ratio, ratio);
        let bent = float(Multiply, ratio_squared, sine_squared);
        let k = float(Subtract, one, bent);
        let radicand = float(Max, k, zero);
        let root = float(Sqrt, radicand, radicand);
        let scaled = float(Multiply, ratio, cosine);
        let factor = float(Add, scaled, root);
        let along = self.floats(Multiply, precision, &[ratio], incident);
        let across = self.floats(Multiply, precision, &[factor], normal);
        let refracted = self.floats(Subtract, precision, &along, &across);
        self.if_negative(k, &[zero], &refracted)
    }

    pub(super) fn of_matrix(
        &mut self,
        function: MathFunction,
        precision: Precision,
        matrix: &[Register],
        rows: usize,
    ) -> Scalars {
        let computed = match function {
            MathFunction::Transpose => return transposed(matrix, rows),
            MathFunction::Determinant => vec![self.determinant(precision, matrix)],
            MathFunction::Inverse => {
                let determinant = self.determinant(precision, matrix);
                let cofactors = (0..matrix.len())
                    .map(|index| self.cofactor(precision, matrix, index % rows, index / rows));
                let adjugate: Scalars = cofactors.collect();
                self.floats(Divide, precision, &adjugate, &[determinant])
            }
            _ => unreachable!("no other built-in function takes a matrix"),
        };
        self.floats(Unpromised, precision, &computed, &computed)
    }

    fn cofactor(
        &mut self,
        precision: Precision,
        matrix: &[Register],
        column: usize,
        row: usize,
    ) -> Register {
        let determinant = self.determinant(precision, &minor(matrix, column, row));
        if (column + row).is_multiple_of(2) {
            determinant
        } else {
            self.float(Negate, precision, determinant, determinant)
        }
    }

    fn determinant(&mut self, precision: Precision, matrix: &[Register]) -> Register {
        if let [only] = *matrix {
            return only;
        }
        let side = matrix.len().isqrt();
        let cofactors: Scalars = (0..side)
            .map(|row| self.cofactor(precision, matrix, 0, row))
            .collect();
        self.dot(precision, &matrix[..side], &cofactors)
    }
}
