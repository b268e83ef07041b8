//! Operations on whole values to the machine's instructions on single numbers.

use super::Mode;
use super::compile::{Compiler, Register};
use super::machine::Instruction;
use crate::diagnostic::Span;
use crate::ir::{Expr, Op, Type, fault_of};
use crate::plan::{FaultKind, Scalar};

/// A value in consecutive registers.
#[derive(Clone, Copy)]
struct Held<'e> {
    at: Register,
    ty: &'e Type,
}

impl Held<'_> {
    fn width(self) -> u32 {
        self.ty.width() as u32
    }

    /// Of a matrix. A vector has one.
    fn columns(self) -> u32 {
        self.ty.part(0).width() as u32
    }

    /// A scalar is repeated to fit.
    fn component(self, index: u32) -> Register {
        self.at + index % self.width()
    }
}

/// Whether a NaN could enter it and leave an ordinary answer.
fn hides_nan(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Min | Max | ToInteger | Bits | Less | LessOrEqual | Greater | GreaterOrEqual | Equal
    )
}

impl Compiler {
    pub(super) fn apply(&mut self, to: Register, op: Op, operands: &[Expr], expr: &Expr) {
        let held: Vec<Held> = operands
            .iter()
            .enumerate()
            .map(|(index, operand)| Held {
                at: self.operand(op, index, operand),
                ty: &operand.ty,
            })
            .collect();
        let divides_wholes = matches!(op, Op::Quotient | Op::Remainder) && expr.ty.is_integral();
        if self.mode == Mode::Strict && (hides_nan(op) || divides_wholes) {
            held.iter()
                .for_each(|operand| self.require_finite(operand.at, operand.ty, expr.span));
        }
        let result = Held {
            at: to,
            ty: &expr.ty,
        };
        let a = held[0];
        let b = held[held.len() - 1];
        match op {
            Op::Dot => self.dot(to, (a.at, 1), (b.at, 1), a.width()),
            Op::Product => self.product(result, a, b),
            Op::Transpose => self.transpose(to, a),
            Op::Cross => self.cross(to, a, b),
            Op::Length | Op::Normalize => self.length(op, to, a),
            Op::Equal | Op::Congruent | Op::IsFinite => self.test_all(op, to, a, b, expr.span),
            Op::Reinterpret => self.reinterpret(result, a),
            Op::Watch { spoilt, field } => {
                let site = self.site(expr.span, FaultKind::State { spoilt, field });
                (a.at..a.at + a.width())
                    .for_each(|at| _ = self.emit(Instruction::Watch { at, spoilt, site }));
            }
            _ => {
                let site = fault_of(op, operands).map_or(0, |kind| self.site(expr.span, kind));
                self.component_wise(op, result, a, b, site);
            }
        }
        if self.mode == Mode::Finite {
            self.require_finite(to, &expr.ty, expr.span);
        }
    }

    fn operand(&mut self, op: Op, index: usize, operand: &Expr) -> Register {
        let mode = self.mode;
        // The slope that `Scale` takes is meant to be infinite at times.
        if (mode, op, index) == (Mode::Finite, Op::Scale, 0) {
            self.mode = Mode::Binary64;
        }
        let at = self.value(operand);
        self.mode = mode;
        at
    }

    pub(super) fn require_finite(&mut self, first: Register, ty: &Type, span: Span) {
        let site = self.site(span, FaultKind::Index);
        for (at, kind) in (first..).zip(ty.scalars()) {
            if matches!(kind, Scalar::Float | Scalar::Unsigned) {
                self.emit(Instruction::RequireFinite { at, site });
            }
        }
    }

    fn component_wise(&mut self, op: Op, result: Held, left: Held, right: Held, site: u32) {
        let is_whole = (left.ty.is_integral() && op != Op::ToFloat)
            || result.ty.is_integral()
            || matches!(op, Op::Require(_));
        let kind = result.ty.scalar();
        for index in 0..result.width() {
            let [to, a, b] = [result, left, right].map(|value| value.component(index));
            let instruction = match op {
                _ if is_whole => Instruction::Whole {
                    op,
                    kind,
                    to,
                    a,
                    b,
                    site,
                },
                Op::Add => Instruction::Add { to, a, b },
                Op::Subtract => Instruction::Subtract { to, a, b },
                Op::Multiply => Instruction::Multiply { to, a, b },
                Op::Divide => Instruction::Divide { to, a, b },
                Op::Quotient | Op::Remainder => {
                    let both = self.fresh(2);
                    self.emit(Instruction::Divided { to: both, a, b });
                    Instruction::Move {
                        to,
                        from: both + u32::from(op == Op::Remainder),
                    }
                }
                _ => Instruction::Float { op, to, a, b },
            };
            self.emit(instruction);
        }
    }

    fn reinterpret(&mut self, result: Held, value: Held) {
        for (index, kind) in (0..).zip(result.ty.scalars()) {
            let [to, a] = [result, value].map(|value| value.at + index);
            self.emit(match kind {
                Scalar::Integer | Scalar::Unsigned => Instruction::Whole {
                    op: Op::Reinterpret,
                    kind,
                    to,
                    a,
                    b: a,
                    site: 0,
                },
                Scalar::Float | Scalar::Bool => Instruction::Move { to, from: a },
            });
        }
    }

    /// Whether the test holds of every scalar.
    fn test_all(&mut self, op: Op, to: Register, left: Held, right: Held, span: Span) {
        let each = self.fresh(1);
        for (index, kind) in (0..).zip(left.ty.scalars()) {
            let [a, b] = [left, right].map(|value| value.at + index);
            let holds = if index == 0 { to } else { each };
            if (op, kind) == (Op::Congruent, Scalar::Float) {
                [a, b]
                    .into_iter()
                    .for_each(|at| self.require_finite(at, &Type::plain(), span));
            }
            self.emit(match (op, kind) {
                (Op::Congruent, Scalar::Unsigned) => Instruction::Congruent { to: holds, a, b },
                (Op::Congruent, _) => Instruction::Float {
                    op: Op::Equal,
                    to: holds,
                    a,
                    b,
                },
                _ => Instruction::Float {
                    op,
                    to: holds,
                    a,
                    b,
                },
            });
            if index > 0 {
                self.emit(Instruction::Multiply { to, a: to, b: each });
            }
        }
    }

    /// In binary32 the vector is first scaled by a power of two, as it is in a shader.
    fn length(&mut self, op: Op, to: Register, vector: Held) {
        let count = vector.width();
        let scale = self.number(1.0);
        let mut scaled = vector.at;
        if self.mode == Mode::Binary32 {
            scaled = self.fresh(count as usize);
            self.emit(Instruction::Scaling {
                to: scale,
                from: vector.at,
                count,
            });
            for index in 0..count {
                self.emit(Instruction::Multiply {
                    to: scaled + index,
                    a: vector.at + index,
                    b: scale,
                });
            }
        }
        let root = self.fresh(1);
        self.dot(root, (scaled, 1), (scaled, 1), count);
        self.emit(Instruction::Float {
            op: Op::Sqrt,
            to: root,
            a: root,
            b: root,
        });
        if op == Op::Length {
            self.emit(Instruction::Divide {
                to,
                a: root,
                b: scale,
            });
            return;
        }
        for index in 0..count {
            self.emit(Instruction::Divide {
                to: to + index,
                a: scaled + index,
                b: root,
            });
        }
    }

    /// A vector is a row on the left and a column on the right.
    fn product(&mut self, result: Held, left: Held, right: Held) {
        let inner = right.ty.parts() as u32;
        let across = right.columns();
        for index in 0..result.width() {
            let row = (left.at + index / across * inner, 1);
            let column = (right.at + index % across, across);
            self.dot(result.at + index, row, column, inner);
        }
    }

    fn transpose(&mut self, to: Register, matrix: Held) {
        let rows = matrix.ty.parts() as u32;
        let across = matrix.columns();
        for index in 0..rows * across {
            self.copy(
                to + index % across * rows + index / across,
                matrix.at + index,
                1,
            );
        }
    }

    fn cross(&mut self, to: Register, left: Held, right: Held) {
        let pairs: &[(u32, u32)] = if left.width() == 2 {
            &[(0, 1)]
        } else {
            &[(1, 2), (2, 0), (0, 1)]
        };
        let other = self.fresh(1);
        for (to, &(i, j)) in (to..).zip(pairs) {
            self.emit(Instruction::Multiply {
                to,
                a: left.at + i,
                b: right.at + j,
            });
            self.emit(Instruction::Multiply {
                to: other,
                a: left.at + j,
                b: right.at + i,
            });
            self.emit(Instruction::Subtract {
                to,
                a: to,
                b: other,
            });
        }
    }

    /// Each operand is a first register and a stride.
    fn dot(&mut self, to: Register, a: (Register, u32), b: (Register, u32), count: u32) {
        let term = self.fresh(1);
        self.emit(Instruction::Multiply { to, a: a.0, b: b.0 });
        for index in 1..count {
            self.emit(Instruction::Multiply {
                to: term,
                a: a.0 + index * a.1,
                b: b.0 + index * b.1,
            });
            self.emit(Instruction::Add { to, a: to, b: term });
        }
    }
}
