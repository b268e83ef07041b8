//! Functions that put several numbers into one word, or take bits out of one.

use naga::MathFunction;

use super::{Compiler, Scalars};
use crate::emulate::operation::IntegerOp::{
    And, Max, Min, Or, Reinterpret, ShiftLeft, ShiftRight, Subtract, Xor,
};
use crate::emulate::operation::Precision::{Half, Single};
use crate::emulate::operation::{Comparison, FloatOp, Op, Sign};
use crate::emulate::program::Register;

/// The code of 1.0 when a word holds this many fields.
fn full_scale(fields: usize, sign: Sign) -> f64 {
    let bits = 32 / fields - usize::from(sign == Sign::Signed);
    f64::from((1 << bits) - 1)
}

impl Compiler<'_> {
    /// `None` if it is no such function.
    pub(super) fn packing(
        &mut self,
        function: MathFunction,
        operands: &[Scalars],
    ) -> Option<Scalars> {
        use MathFunction::{
            Dot4I8Packed, Dot4U8Packed, Pack2x16float, Pack2x16snorm, Pack2x16unorm, Pack4x8snorm,
            Pack4x8unorm, Pack4xI8, Pack4xI8Clamp, Pack4xU8, Pack4xU8Clamp, Unpack2x16float,
            Unpack2x16snorm, Unpack2x16unorm, Unpack4x8snorm, Unpack4x8unorm, Unpack4xI8,
            Unpack4xU8,
        };
        let first = &operands[0][..];
        let sign = match function {
            Pack4x8snorm | Pack2x16snorm | Unpack4x8snorm | Unpack2x16snorm | Pack4xI8Clamp
            | Unpack4xI8 | Dot4I8Packed => Sign::Signed,
            _ => Sign::Unsigned,
        };
        Some(match function {
            Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm => {
                let codes = self.normalised_codes(first, sign);
                vec![self.packed(&codes)]
            }
            Pack2x16float => {
                let halves = self.floats(FloatOp::Convert, Half, first, first);
                let bits = self.zip(Op::ToBits(Half), &halves, &halves);
                vec![self.packed(&bits)]
            }
            Pack4xI8 | Pack4xU8 => vec![self.packed(first)],
            Pack4xI8Clamp | Pack4xU8Clamp => {
                let high = full_scale(4, sign);
                let [low, high] = [if sign == Sign::Signed { -128.0 } else { 0.0 }, high]
                    .map(|bound| self.constant(bound));
                let raised = self.zip(Op::Integer(Max, sign), first, &[low]);
                let clamped = self.zip(Op::Integer(Min, sign), &raised, &[high]);
                vec![self.packed(&clamped)]
            }
            Unpack4x8snorm | Unpack4x8unorm => self.shares(first[0], 4, sign),
            Unpack2x16snorm | Unpack2x16unorm => self.shares(first[0], 2, sign),
            Unpack2x16float => {
                let bits = self.unpacked(first[0], 2, sign);
                self.zip(Op::FromBits(Half), &bits, &bits)
            }
            Unpack4xI8 | Unpack4xU8 => self.unpacked(first[0], 4, sign),
            Dot4I8Packed | Dot4U8Packed => {
                let [a, b] = [first[0], operands[1][0]].map(|word| self.unpacked(word, 4, sign));
                vec![self.integer_dot(sign, &a, &b)]
            }
            _ => return None,
        })
    }

    fn normalised_codes(&mut self, shares: &[Register], sign: Sign) -> Scalars {
        let clamped = self.clamped(
            Single,
            shares,
            if sign == Sign::Signed { -1.0 } else { 0.0 },
        );
        let [scale, half] =
            [full_scale(shares.len(), sign), 0.5].map(|number| self.literal(Single, number));
        let scaled = self.floats(FloatOp::Multiply, Single, &clamped, &scale);
        let raised = self.floats(FloatOp::Add, Single, &scaled, &half);
        let whole = self.floats(FloatOp::Floor, Single, &raised, &raised);
        self.zip(Op::Truncate(Single, sign), &whole, &whole)
    }

    fn shares(&mut self, word: Register, fields: usize, sign: Sign) -> Scalars {
        let codes = self.unpacked(word, fields, sign);
        let [scale, least] =
            [full_scale(fields, sign), -1.0].map(|number| self.literal(Single, number));
        let shares = self.floats(FloatOp::Divide, Single, &codes, &scale);
        self.floats(FloatOp::Max, Single, &shares, &least)
    }

    /// The last bits of each field, the first field lowest.
    pub(super) fn packed(&mut self, fields: &[Register]) -> Register {
        let bits = 32 / fields.len();
        let mask = self.constant(full_scale(fields.len(), Sign::Unsigned));
        let mut word = self.constant(0.0);
        for (index, field) in fields.iter().enumerate() {
            let shift = self.constant((index * bits) as f64);
            let kept = self.unsigned(And, *field, mask);
            let moved = self.unsigned(ShiftLeft, kept, shift);
            word = self.unsigned(Or, word, moved);
        }
        word
    }

    pub(super) fn unpacked(&mut self, word: Register, fields: usize, sign: Sign) -> Scalars {
        let bits = 32 / fields;
        let count = self.constant(bits as f64);
        let field = |index: usize| {
            let offset = self.constant((index * bits) as f64);
            self.extracted(sign, word, offset, count)
        };
        (0..fields).map(field).collect()
    }

    /// For a field that is cut to fit a word: its offset, how many bits lie outside it, and whether it is empty.
    fn field(&mut self, offset: Register, count: Register) -> [Register; 3] {
        let [zero, word] = [0.0, 32.0].map(|number| self.constant(number));
        let offset = self.unsigned(Min, offset, word);
        let room = self.unsigned(Subtract, word, offset);
        let count = self.unsigned(Min, count, room);
        let outside = self.unsigned(Subtract, word, count);
        [
            offset,
            outside,
            self.apply(Op::Compare(Comparison::Equal), count, zero),
        ]
    }

    pub(super) fn extracted(
        &mut self,
        sign: Sign,
        bits: Register,
        offset: Register,
        count: Register,
    ) -> Register {
        let [offset, outside, is_empty] = self.field(offset, count);
        let above = self.unsigned(Subtract, outside, offset);
        let raised = self.apply(Op::Integer(ShiftLeft, sign), bits, above);
        let lowered = self.apply(Op::Integer(ShiftRight, sign), raised, outside);
        let zero = self.constant(0.0);
        self.select(is_empty, zero, lowered)
    }

    pub(super) fn inserted(
        &mut self,
        sign: Sign,
        [old, new, offset, count]: [Register; 4],
    ) -> Register {
        let [offset, outside, is_empty] = self.field(offset, count);
        let ones = self.constant(u32::MAX.into());
        let low_mask = self.unsigned(ShiftRight, ones, outside);
        let mask = self.unsigned(ShiftLeft, low_mask, offset);
        let moved = self.unsigned(ShiftLeft, new, offset);
        let differences = self.unsigned(Xor, old, moved);
        let changes = self.unsigned(And, differences, mask);
        let changed = self.unsigned(Xor, old, changes);
        let changed = self.apply(Op::Integer(Reinterpret, sign), changed, changed);
        self.select(is_empty, old, changed)
    }
}
