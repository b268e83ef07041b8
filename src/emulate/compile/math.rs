//! Built-in functions. One that WGSL defines by an expression is compiled as that expression.

use naga::{Expression, Handle, MathFunction, TypeInner};

use super::types::Kind;
use super::{Compiled, Compiler, Scalars};
use crate::emulate::operation::{Blend, Comparison, FloatOp, IntegerOp, Op, Precision, Sign};
use crate::emulate::program::Register;

fn float_op(function: MathFunction) -> Option<FloatOp> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match function {
                $(MathFunction::$name => Some(FloatOp::$name),)*
                _ => None,
            }
        };
    }
    same_names!(Abs Sign Min Max Floor Ceil Round Trunc Sqrt InverseSqrt Exp Exp2 Log Log2 Pow Ldexp
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh)
}

fn integer_op(function: MathFunction) -> Option<IntegerOp> {
    Some(match function {
        MathFunction::Abs => IntegerOp::Abs,
        MathFunction::Sign => IntegerOp::Sign,
        MathFunction::Min => IntegerOp::Min,
        MathFunction::Max => IntegerOp::Max,
        MathFunction::CountOneBits => IntegerOp::CountOnes,
        MathFunction::CountLeadingZeros => IntegerOp::LeadingZeros,
        MathFunction::CountTrailingZeros => IntegerOp::TrailingZeros,
        MathFunction::FirstLeadingBit => IntegerOp::FirstLeadingBit,
        MathFunction::FirstTrailingBit => IntegerOp::FirstTrailingBit,
        MathFunction::ReverseBits => IntegerOp::ReverseBits,
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn math(
        &mut self,
        function: MathFunction,
        given: &[Handle<Expression>],
    ) -> Compiled<Scalars> {
        let operands = given.iter().map(|operand| self.scalars(*operand));
        let operands = operands.collect::<Compiled<Vec<Scalars>>>()?;
        if let Some(scalars) = self.packing(function, &operands) {
            return Ok(scalars);
        }
        Ok(match (self.kind(given[0])?, self.ty(given[0])) {
            (Kind::Float(precision), &TypeInner::Matrix { rows, .. }) => {
                self.of_matrix(function, precision, &operands[0], rows as usize)
            }
            (Kind::Float(precision), _) => self.of_floats(function, precision, &operands),
            (Kind::Integer(sign), _) => self.of_integers(function, sign, &operands),
            (Kind::Bool, _) => unreachable!("no built-in function of numbers takes a `bool`"),
        })
    }

    /// The nearest float to a number.
    pub(super) fn literal(&mut self, precision: Precision, number: f64) -> [Register; 1] {
        [self.constant(precision.nearest(number))]
    }

    pub(super) fn floats(
        &mut self,
        op: FloatOp,
        precision: Precision,
        a: &[Register],
        b: &[Register],
    ) -> Scalars {
        self.zip(Op::Float(op, precision), a, b)
    }

    fn blended(
        &mut self,
        blend: Blend,
        precision: Precision,
        operands: [&[Register]; 3],
    ) -> Scalars {
        self.each(operands, |compiler, operands| {
            compiler.blend(blend, precision, &operands)
        })
    }

    pub(super) fn clamped(&mut self, precision: Precision, x: &[Register], low: f64) -> Scalars {
        let [low, high] = [low, 1.0].map(|bound| self.literal(precision, bound));
        self.blended(Blend::Clamp, precision, [x, &low, &high])
    }

    /// Rounds to `f16`, in binary64 too.
    pub(super) fn quantized(&mut self, x: &[Register]) -> Scalars {
        self.floats(FloatOp::Quantize, Precision::Half, x, x)
    }

    fn scaled(&mut self, precision: Precision, x: &[Register], factor: f64) -> Scalars {
        // An adapter may round the factor either way.
        let exact = [self.constant(factor)];
        let factor = self.floats(FloatOp::Convert, precision, &exact, &exact);
        self.floats(FloatOp::Multiply, precision, x, &factor)
    }

    fn of_floats(
        &mut self,
        function: MathFunction,
        precision: Precision,
        operands: &[Scalars],
    ) -> Scalars {
        use FloatOp::{Add, Divide, Floor, Fraction, Multiply, Subtract, Trunc};
        let [a, b, c] = [0, 1, 2].map(|index| &operands[index.min(operands.len() - 1)][..]);
        if let Some(op) = float_op(function) {
            return self.floats(op, precision, a, b);
        }
        match function {
            MathFunction::Clamp => self.blended(Blend::Clamp, precision, [a, b, c]),
            MathFunction::Saturate => self.clamped(precision, a, 0.0),
            MathFunction::Mix => self.blended(Blend::Mix, precision, [a, b, c]),
            MathFunction::Radians => self.scaled(precision, a, 1f64.to_radians()),
            MathFunction::Degrees => self.scaled(precision, a, 1f64.to_degrees()),
            MathFunction::Step => self.zip(Op::Compare(Comparison::LessOrEqual), a, b),
            MathFunction::Fract => {
                let whole = self.floats(Floor, precision, a, a);
                self.floats(Subtract, precision, a, &whole)
            }
            MathFunction::Modf => {
                let whole = self.floats(Trunc, precision, a, a);
                [self.floats(Subtract, precision, a, &whole), whole].concat()
            }
            MathFunction::Frexp => [
                self.floats(Fraction, precision, a, a),
                self.zip(Op::Exponent, a, a),
            ]
            .concat(),
            MathFunction::Fma => {
                let product = self.floats(Multiply, precision, a, b);
                self.floats(Add, precision, &product, c)
            }
            MathFunction::SmoothStep => {
                let past = self.floats(Subtract, precision, c, a);
                let width = self.floats(Subtract, precision, b, a);
                let share = self.floats(Divide, precision, &past, &width);
                let t = self.clamped(precision, &share, 0.0);
                let square = self.floats(Multiply, precision, &t, &t);
                let twice = self.scaled(precision, &t, 2.0);
                let three = self.literal(precision, 3.0);
                let rest = self.floats(Subtract, precision, &three, &twice);
                self.floats(Multiply, precision, &square, &rest)
            }
            MathFunction::QuantizeToF16 => self.quantized(a),
            _ => self.of_vectors(function, precision, [a, b, c]),
        }
    }

    fn of_integers(&mut self, function: MathFunction, sign: Sign, operands: &[Scalars]) -> Scalars {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| &operands[index.min(operands.len() - 1)][..]);
        let integer = |op| Op::Integer(op, sign);
        if let Some(op) = integer_op(function) {
            return self.zip(integer(op), a, b);
        }
        match function {
            MathFunction::Clamp => {
                let raised = self.zip(integer(IntegerOp::Max), a, b);
                self.zip(integer(IntegerOp::Min), &raised, c)
            }
            MathFunction::Dot => vec![self.integer_dot(sign, a, b)],
            MathFunction::ExtractBits => self.each([a, b, c], |compiler, [bits, offset, count]| {
                compiler.extracted(sign, bits, offset, count)
            }),
            MathFunction::InsertBits => self.each([a, b, c, d], |compiler, operands| {
                compiler.inserted(sign, operands)
            }),
            _ => unreachable!("no other built-in function takes integers"),
        }
    }

    pub(super) fn integer_dot(&mut self, sign: Sign, a: &[Register], b: &[Register]) -> Register {
        let terms = self.zip(Op::Integer(IntegerOp::Multiply, sign), a, b);
        terms[1..].iter().fold(terms[0], |sum, term| {
            self.apply(Op::Integer(IntegerOp::Add, sign), sum, *term)
        })
    }
}
