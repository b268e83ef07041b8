//! A proof's arithmetic on ranges of numbers: each result holds what binary64 gives for every choice from the inputs.

use super::Evaluator;
use super::machine::Instruction;
use super::scalar::{divided, on_floats, round_to_binary32};
use super::whole::{low_bits, on_wholes};
use crate::emulate::{FloatOp, Range};
use crate::ir::Op;
use crate::plan::Scalar;

/// How many ways the conditions may send one evaluation, and how many instructions all of those may take.
const MOST_PATHS: usize = 32;
const MOST_INSTRUCTIONS: usize = 1 << 20;

#[derive(Clone)]
struct Path {
    registers: Vec<Range>,
    returns: Vec<usize>,
    next: usize,
}

/// What comes after an instruction.
enum Flow {
    Next,
    /// It may go on, or jump here.
    Either(usize),
    End,
}

impl Evaluator {
    /// `inputs` are in the order of [`Self::inputs`]. `None` if some choice from them may stop the evaluation, or if
    /// they leave it too many ways to go.
    pub fn evaluate_ranges(
        &self,
        inputs: impl Iterator<Item = impl Iterator<Item = Range>>,
    ) -> Option<Vec<Range>> {
        let mut registers: Vec<Range> = self
            .machine
            .registers
            .iter()
            .map(|number| Range::point(*number))
            .collect();
        // An input of which nothing is known may be poisoned.
        let mut lost = Vec::new();
        for ((_, first, _), input) in self.inputs.iter().zip(inputs) {
            let mut is_known = false;
            for (register, range) in registers[*first as usize..].iter_mut().zip(input) {
                *register = range;
                is_known |= range.is_bounded();
            }
            lost.extend((!is_known).then_some(*first));
        }
        let mut pending = vec![Path {
            registers,
            returns: Vec::new(),
            next: self.entry,
        }];
        let mut paths = 1;
        let mut result: Option<Vec<Range>> = None;
        for _ in 0..MOST_INSTRUCTIONS {
            let Some(path) = pending.last_mut() else {
                return result;
            };
            path.next += 1;
            let flow = match self.machine.code[path.next - 1] {
                Instruction::ReadInput { at, .. } if lost.contains(&at) => return None,
                Instruction::ReadInput { .. } => Flow::Next,
                instruction => path.step(instruction)?,
            };
            match flow {
                Flow::Next => {}
                Flow::Either(_) if paths == MOST_PATHS => return None,
                Flow::Either(next) => {
                    let other = Path {
                        next,
                        ..path.clone()
                    };
                    pending.push(other);
                    paths += 1;
                }
                Flow::End => {
                    let given = &path.registers[self.result.clone()];
                    let so_far = result.as_deref().unwrap_or(given);
                    result = Some(so_far.iter().zip(given).map(|(a, b)| a.hull(*b)).collect());
                    pending.pop();
                }
            }
        }
        None
    }
}

impl Path {
    fn step(&mut self, instruction: Instruction) -> Option<Flow> {
        let at = |register: u32| self.registers[register as usize];
        let exact = |register: u32| Some(at(register).low).filter(|_| at(register).is_point());
        let (to, result) = match instruction {
            Instruction::Move { to, from } => (to, at(from)),
            Instruction::Add { to, a, b } => (to, Range::of(FloatOp::Add, at(a), at(b))),
            Instruction::Subtract { to, a, b } => (to, Range::of(FloatOp::Subtract, at(a), at(b))),
            Instruction::Multiply { to, a, b } if a == b => {
                (to, Range::of(FloatOp::Square, at(a), at(a)))
            }
            Instruction::Multiply { to, a, b } => (to, Range::of(FloatOp::Multiply, at(a), at(b))),
            Instruction::Divide { to, a, b } => (to, Range::of(FloatOp::Divide, at(a), at(b))),
            Instruction::Float { op, to, a, b } => (to, on_float_ranges(op, at(a), at(b))),
            Instruction::Whole {
                op, kind, to, a, b, ..
            } => (to, on_whole_ranges(op, kind, at(a), at(b))?),
            Instruction::Congruent { to, a, b } => match exact(a).zip(exact(b)) {
                Some((a, b)) => (to, Range::point((low_bits(a) == low_bits(b)).into())),
                None => (to, Range::MAYBE),
            },
            Instruction::Divided { to, a, b } => {
                let both = divided_ranges(at(a), at(b));
                self.registers[to as usize..][..2].copy_from_slice(&both);
                return Some(Flow::Next);
            }
            Instruction::Copy { to, from, count } => return self.copy(to, from, count),
            Instruction::Gather {
                to,
                from,
                offset,
                count,
            } => return self.copy(to, from + exact(offset)? as u32, count),
            Instruction::Scatter {
                to,
                offset,
                from,
                count,
            } => return self.copy(to + exact(offset)? as u32, from, count),
            Instruction::RequireFinite { at: register, .. } => {
                return at(register).is_bounded().then_some(Flow::Next);
            }
            Instruction::JumpUnless { condition, to } => {
                return Some(self.jump_unless(at(condition), to));
            }
            Instruction::JumpUnlessLess { a, b, to } => {
                return Some(self.jump_unless(at(a).is_less(at(b)), to));
            }
            Instruction::Jump(to) => return Some(self.jump_unless(Range::ZERO, to)),
            Instruction::Repeat { counter, to } => {
                self.next = to as usize;
                (counter, Range::of(FloatOp::Add, at(counter), Range::ONE))
            }
            Instruction::Call(to) => {
                self.returns.push(self.next);
                return Some(self.jump_unless(Range::ZERO, to));
            }
            Instruction::Return => {
                let Some(caller) = self.returns.pop() else {
                    return Some(Flow::End);
                };
                self.next = caller;
                return Some(Flow::Next);
            }
            // The rest stand only in programs and in binary32.
            _ => return None,
        };
        self.registers[to as usize] = result;
        Some(Flow::Next)
    }

    fn copy(&mut self, to: u32, from: u32, count: u32) -> Option<Flow> {
        let from = self
            .registers
            .get(from as usize..(from + count) as usize)?
            .to_vec();
        self.registers
            .get_mut(to as usize..(to + count) as usize)?
            .copy_from_slice(&from);
        Some(Flow::Next)
    }

    fn jump_unless(&mut self, condition: Range, to: u32) -> Flow {
        if condition == Range::ZERO {
            self.next = to as usize;
        }
        if condition.is_point() {
            Flow::Next
        } else {
            Flow::Either(to as usize)
        }
    }
}

fn on_float_ranges(op: Op, a: Range, b: Range) -> Range {
    if a.is_point() && b.is_point() {
        return Range::point(on_floats(op, a.low, b.low));
    }
    macro_rules! by_name {
        ($($name:ident)*) => {
            match op {
                $(Op::$name => return Range::of(FloatOp::$name, a, b),)*
                _ => {}
            }
        };
    }
    by_name!(Negate Add Subtract Multiply Divide Abs Sign Min Max Floor Ceil Round Sqrt Cbrt Exp Log Log2 Log10
        Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh);
    match op {
        Op::Pow => a.power(b),
        Op::TimesRoot => Range::of(FloatOp::Multiply, a, Range::of(FloatOp::Sqrt, b, b)),
        Op::Scale if b == Range::ZERO => b,
        Op::Scale => Range::of(FloatOp::Multiply, a, b),
        Op::Rounded => a.corners(a, |number, _| round_to_binary32(number)),
        Op::ToFloat | Op::Hold => a,
        Op::Not if a.is_bounded() => a.negation(),
        Op::Less => a.is_less(b),
        Op::LessOrEqual => a.is_less_or_equal(b),
        Op::Greater => b.is_less(a),
        Op::GreaterOrEqual => b.is_less_or_equal(a),
        Op::Equal => a.is_equal(b),
        Op::IsFinite if a.is_bounded() => Range::ONE,
        Op::IsFinite => Range::MAYBE,
        _ => Range::ANYTHING,
    }
}

/// `None` if it may fault.
fn on_whole_ranges(op: Op, kind: Scalar, a: Range, b: Range) -> Option<Range> {
    if a.is_point() && b.is_point() {
        return on_wholes(op, kind, a.low, b.low).map(Range::point);
    }
    let unwrapped = match op {
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual | Op::Equal | Op::Not => {
            return Some(on_float_ranges(op, a, b));
        }
        Op::Negate
        | Op::Add
        | Op::Subtract
        | Op::Multiply
        | Op::Abs
        | Op::Sign
        | Op::Min
        | Op::Max => on_float_ranges(op, a, b),
        Op::ExactAdd => Range::of(FloatOp::Add, a, b),
        Op::ExactSubtract => Range::of(FloatOp::Subtract, a, b),
        Op::ExactMultiply => Range::of(FloatOp::Multiply, a, b),
        Op::ToInteger => Range::of(FloatOp::Trunc, a, a),
        Op::Widen | Op::Reinterpret => a,
        _ => return None,
    };
    let least = if kind == Scalar::Unsigned {
        0.0
    } else {
        i32::MIN.into()
    };
    (unwrapped.low >= least && unwrapped.high < least + 2f64.powi(32)).then_some(unwrapped)
}

/// The quotient, rounded down, and the remainder.
fn divided_ranges(a: Range, b: Range) -> [Range; 2] {
    if !(a.is_bounded() && b.is_point()) {
        return [Range::ANYTHING; 2];
    }
    let [low, high] = [a.low, a.high].map(|end| divided::<false>(end, b.low));
    let remainder = if low[0] == high[0] {
        Range::between(low[1], high[1])
    } else {
        b.hull(Range::ZERO)
    };
    [Range::between(low[0], high[0]), remainder]
}
