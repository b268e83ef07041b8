//! Runs the machine's code for many elements at once, each instruction as one short loop that the processor vectorises.
//!
//! It handles only the common case, in which every element takes the same path and none stops. It gives up at anything
//! else, and those elements then go through the machine one by one, so the results are the machine's, bit for bit.

use super::Evaluator;
use super::compile::Register;
use super::machine::{Budget, Instruction, is_poison};
use super::scalar::on_floats;
use super::whole::{low_bits, on_wholes};
use crate::ir::Op;
use crate::simd::vectorised;

/// A register is then 2 KiB, so a short expression's stay in the nearest cache.
pub const LANES: usize = 256;
const MOST_REGISTERS: usize = 2048;
/// A longer evaluation is left to the machine, which watches the clock.
const MOST_TURNS: usize = 1 << 14;
const EVALUATIONS_BETWEEN_CHECKS: usize = 64;

type Lane = [f64; LANES];

pub struct Lanes<'a> {
    #[expect(
        clippy::vec_box,
        reason = "a register changes places with the spare, by its pointer"
    )]
    registers: Vec<Box<Lane>>,
    /// Stands in for the register of an input of width one, which is read where it lies.
    lent: Vec<Option<&'a Lane>>,
    may_meet_poison: bool,
    /// Takes each result, and then changes places with its register, which may have been an operand.
    spare: Box<Lane>,
    /// Each input that varies: its first register, its width and all its elements.
    inputs: Vec<(usize, usize, &'a [f64])>,
    returns: Vec<usize>,
}

impl Evaluator {
    /// Each of `inputs` holds one element, or all `elements`. `None` if the expression is too large for lanes.
    pub fn lanes<'a>(
        &self,
        inputs: impl Iterator<Item = &'a [f64]>,
        elements: usize,
        may_meet_poison: bool,
    ) -> Option<Lanes<'a>> {
        if self.machine.registers.len() > MOST_REGISTERS || self.machine.rounds {
            return None;
        }
        let filled = |number: &f64| Box::new([*number; LANES]);
        let mut lanes = Lanes {
            registers: self.machine.registers.iter().map(filled).collect(),
            lent: vec![None; self.machine.registers.len()],
            may_meet_poison,
            spare: filled(&0.0),
            inputs: Vec::new(),
            returns: Vec::new(),
        };
        for ((_, first, width), numbers) in self.inputs.iter().zip(inputs) {
            let first = *first as usize;
            if numbers.len() == width * elements {
                lanes.inputs.push((first, *width, numbers));
            } else {
                for (register, number) in lanes.registers[first..].iter_mut().zip(numbers) {
                    register.fill(*number);
                }
            }
        }
        Some(lanes)
    }

    /// Appends the results of [`LANES`] elements from `first` on, unless it has to give up.
    pub fn evaluate_lanes(
        &mut self,
        lanes: &mut Lanes,
        first: usize,
        results: &mut Vec<f64>,
    ) -> bool {
        let is_late = |budget| matches!(budget, Budget::Until(deadline) if deadline.has_passed());
        if (first / LANES + 1).is_multiple_of(EVALUATIONS_BETWEEN_CHECKS)
            && is_late(self.machine.budget)
        {
            return false;
        }
        lanes.load(first);
        if lanes
            .run(&self.machine.code, self.entry, &mut self.machine.was_read)
            .is_none()
        {
            return false;
        }
        let read = |register: usize| lanes.read(register as Register);
        match self.result.len() {
            1 => results.extend_from_slice(read(self.result.start)),
            _ => {
                let element = |lane| {
                    self.result
                        .clone()
                        .map(move |register| read(register)[lane])
                };
                results.extend((0..LANES).flat_map(element));
            }
        }
        true
    }
}

/// Gives each of these operations a loop of its own, in which the choice among operations is compiled away.
macro_rules! specialised {
    ($op:expr, [$($common:ident),*], |$fixed:ident| $work:expr) => {
        match $op {
            $(Op::$common => {
                let $fixed = || Op::$common;
                $work
            })*
            other => {
                let $fixed = || other;
                $work
            }
        }
    };
}

impl Lanes<'_> {
    fn read(&self, register: Register) -> &Lane {
        self.lent[register as usize].unwrap_or(&self.registers[register as usize])
    }

    fn load(&mut self, first: usize) {
        for &(register, width, numbers) in &self.inputs {
            let numbers = &numbers[first * width..][..LANES * width];
            if width == 1 {
                self.lent[register] = numbers.first_chunk();
                continue;
            }
            for (component, register) in self.registers[register..][..width].iter_mut().enumerate()
            {
                let column = numbers[component..].iter().step_by(width);
                register
                    .iter_mut()
                    .zip(column)
                    .for_each(|(lane, number)| *lane = *number);
            }
        }
    }

    #[inline(always)]
    fn apply(
        &mut self,
        to: Register,
        a: Register,
        b: Register,
        mut work: impl FnMut(f64, f64) -> f64,
    ) {
        /// As parameters, the three are known not to overlap.
        #[inline(always)]
        fn each(results: &mut Lane, a: &Lane, b: &Lane, work: &mut impl FnMut(f64, f64) -> f64) {
            for lane in 0..LANES {
                results[lane] = work(a[lane], b[lane]);
            }
        }
        // As `read`, which would borrow the spare too.
        let read = |at: Register| self.lent[at as usize].unwrap_or(&self.registers[at as usize]);
        let [a, b] = [read(a), read(b)];
        vectorised(
            #[inline(always)]
            || each(&mut self.spare, a, b, &mut work),
        );
        self.lent[to as usize] = None;
        std::mem::swap(&mut self.spare, &mut self.registers[to as usize]);
    }

    /// In how many lanes the test holds.
    #[inline(always)]
    fn count(&self, a: Register, b: Register, test: impl Fn(f64, f64) -> bool) -> usize {
        let [a, b] = [self.read(a), self.read(b)];
        vectorised(
            #[inline(always)]
            || {
                let mut count = 0;
                for lane in 0..LANES {
                    count += usize::from(test(a[lane], b[lane]));
                }
                count
            },
        )
    }

    /// Whether the test holds, if every lane agrees.
    fn agreed(&self, a: Register, b: Register, test: impl Fn(f64, f64) -> bool) -> Option<bool> {
        let count = self.count(a, b, test);
        (count == 0 || count == LANES).then_some(count > 0)
    }

    fn run(&mut self, code: &[Instruction], mut next: usize, was_read: &mut [bool]) -> Option<()> {
        self.returns.clear();
        let mut turns = 0..MOST_TURNS;
        loop {
            let instruction = code[next];
            next += 1;
            match instruction {
                Instruction::ReadInput { at, .. } => {
                    was_read[at as usize] = true;
                    // A NaN is quicker to look for than its bits.
                    if self.may_meet_poison && self.count(at, at, |number, _| number.is_nan()) > 0 {
                        (self.count(at, at, |number, _| is_poison(number)) == 0).then_some(())?;
                    }
                }
                Instruction::Jump(to) => next = to as usize,
                Instruction::JumpUnless { condition, to } => {
                    if self.agreed(condition, condition, |truth, _| truth == 0.0)? {
                        next = to as usize;
                    }
                }
                Instruction::JumpUnlessLess { a, b, to } => {
                    if self.agreed(a, b, |a, b| a >= b)? {
                        next = to as usize;
                    }
                }
                Instruction::Repeat { counter, to } => {
                    turns.next()?;
                    self.apply(counter, counter, counter, |count, _| count + 1.0);
                    next = to as usize;
                }
                Instruction::Call(to) => {
                    turns.next()?;
                    self.returns.push(std::mem::replace(&mut next, to as usize));
                }
                Instruction::Return => match self.returns.pop() {
                    Some(caller) => next = caller,
                    None => return Some(()),
                },
                _ => self.compute(instruction)?,
            }
        }
    }

    fn compute(&mut self, instruction: Instruction) -> Option<()> {
        match instruction {
            Instruction::Move { to, from } => self.apply(to, from, from, |number, _| number),
            Instruction::Copy { to, from, count } if to.abs_diff(from) >= count => {
                for offset in 0..count {
                    self.apply(to + offset, from + offset, from, |number, _| number);
                }
            }
            Instruction::Add { to, a, b } => self.apply(to, a, b, |a, b| a + b),
            Instruction::Subtract { to, a, b } => self.apply(to, a, b, |a, b| a - b),
            Instruction::Multiply { to, a, b } => self.apply(to, a, b, |a, b| a * b),
            Instruction::Divide { to, a, b } => self.apply(to, a, b, |a, b| a / b),
            Instruction::Float { op, to, a, b } => specialised!(
                op,
                [
                    Negate,
                    Abs,
                    Sqrt,
                    TimesRoot,
                    Min,
                    Max,
                    Not,
                    Less,
                    LessOrEqual,
                    Greater,
                    GreaterOrEqual,
                    Equal,
                    IsFinite,
                    ToFloat,
                    Rounded
                ],
                |op| self.apply(to, a, b, |a, b| on_floats(op(), a, b))
            ),
            Instruction::Whole {
                op, kind, to, a, b, ..
            } => {
                let mut has_faulted = false;
                let mut checked = |result: Option<f64>| {
                    has_faulted |= result.is_none();
                    result.unwrap_or(0.0)
                };
                specialised!(
                    op,
                    [
                        Add,
                        Subtract,
                        Multiply,
                        Reinterpret,
                        Widen,
                        BitAnd,
                        ShiftRight,
                        Bits,
                        FromBits,
                        Less,
                        Equal
                    ],
                    |op| self.apply(to, a, b, |a, b| checked(on_wholes(op(), kind, a, b)))
                );
                (!has_faulted).then_some(())?;
            }
            Instruction::Congruent { to, a, b } => {
                let wraps = |a: f64, b: f64| a != b && low_bits(a) == low_bits(b);
                (self.count(a, b, wraps) == 0).then_some(())?;
                self.apply(to, a, b, |a, b| f64::from(a == b));
            }
            Instruction::RequireFinite { at, .. } => {
                (self.count(at, at, |number, _| number.is_finite()) == LANES).then_some(())?;
            }
            _ => return None,
        }
        Some(())
    }
}
