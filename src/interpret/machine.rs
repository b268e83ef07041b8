//! A register machine. Trait has no recursion, so every variable of every function has a fixed register.

use index_vec::IndexSlice;

use super::compile::Register;
use super::scalar::{divided, on_floats, round_to_binary32};
use super::shader::Callee;
use super::whole::{low_bits, on_wholes};
use crate::deadline::Deadline;
use crate::diagnostic::Span;
use crate::ir::{CollectionId, ColumnId, Op, Stop};
use crate::plan::{Fault, Scalar, Site, Spoilt};

/// Fills an element of a proof's value whose evaluation stopped at a NaN. Strict code that reads one stops too, so the
/// proof fails unless a later `where` leaves the element out.
pub const POISON: f64 = f64::from_bits(0x7ff8_0000_dead_0001);

pub fn is_poison(number: f64) -> bool {
    number.to_bits() == POISON.to_bits()
}

/// How long code may run.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Until(Deadline),
    /// Loop turns and calls. Unlike a time, it gives the same verdict on every machine. A time may bound it too.
    Turns(u64, Option<Deadline>),
}

const TURNS_BETWEEN_CHECKS: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Move {
        to: Register,
        from: Register,
    },
    Copy {
        to: Register,
        from: Register,
        count: u32,
    },
    Add {
        to: Register,
        a: Register,
        b: Register,
    },
    Subtract {
        to: Register,
        a: Register,
        b: Register,
    },
    Multiply {
        to: Register,
        a: Register,
        b: Register,
    },
    Divide {
        to: Register,
        a: Register,
        b: Register,
    },
    Float {
        op: Op,
        to: Register,
        a: Register,
        b: Register,
    },
    /// Gives the quotient of two floats in `to`, and the remainder in the register after.
    Divided {
        to: Register,
        a: Register,
        b: Register,
    },
    /// Gives a power of two that brings the largest of `count` registers near to 1.
    Scaling {
        to: Register,
        from: Register,
        count: u32,
    },
    Congruent {
        to: Register,
        a: Register,
        b: Register,
    },
    /// `kind` is that of its result. `site` is used if it faults.
    Whole {
        op: Op,
        kind: Scalar,
        to: Register,
        a: Register,
        b: Register,
        site: u32,
    },
    /// Copies from `offset` registers past `from`.
    Gather {
        to: Register,
        from: Register,
        offset: Register,
        count: u32,
    },
    Scatter {
        to: Register,
        offset: Register,
        from: Register,
        count: u32,
    },
    Load {
        to: Register,
        column: ColumnId,
        row: Register,
        count: u32,
    },
    Store {
        column: ColumnId,
        row: Register,
        from: Register,
        count: u32,
    },
    Extent {
        to: Register,
        collection: CollectionId,
    },
    RequireFinite {
        at: Register,
        site: u32,
    },
    /// Notes that the input which starts at this register has been read, and stops if it is poisoned.
    ReadInput {
        at: Register,
        site: u32,
    },
    /// Faults if the register is spoilt.
    Watch {
        at: Register,
        spoilt: Spoilt,
        site: u32,
    },
    Jump(u32),
    JumpUnless {
        condition: Register,
        to: u32,
    },
    JumpUnlessLess {
        a: Register,
        b: Register,
        to: u32,
    },
    /// Adds one to a loop's counter and goes back.
    Repeat {
        counter: Register,
        to: u32,
    },
    Call(u32),
    Return,
    /// Calls one of the machine's shaders, whose arguments lie end to end.
    Shader {
        callee: u32,
        to: Register,
        from: Register,
    },
}

pub struct Memory<'a> {
    pub columns: &'a mut IndexSlice<ColumnId, [Vec<f64>]>,
    pub extents: &'a IndexSlice<CollectionId, [[usize; 3]]>,
}

impl Memory<'_> {
    /// For code outside any program.
    pub fn none() -> Self {
        Self {
            columns: IndexSlice::from_slice_mut(&mut []),
            extents: IndexSlice::from_slice(&[]),
        }
    }
}

pub struct Machine {
    pub code: Vec<Instruction>,
    pub registers: Vec<f64>,
    pub sites: Vec<Site>,
    pub shaders: Vec<Callee>,
    pub rounds: bool,
    pub budget: Budget,
    pub turns: u64,
    pub returns: Vec<usize>,
    pub has_wrapped: bool,
    /// For each register, whether an input that starts there has been read.
    pub was_read: Vec<bool>,
}

impl Machine {
    pub fn write(&mut self, to: Register, numbers: &[f64]) {
        // Values are short, so a loop beats a call to `memcpy`.
        self.registers[to as usize..]
            .iter_mut()
            .zip(numbers)
            .for_each(|(register, number)| *register = *number);
    }

    pub fn run(&mut self, entry: usize, memory: &mut Memory) -> Result<(), Stop> {
        self.returns.clear();
        if self.rounds {
            self.execute::<true>(entry, memory)
        } else {
            self.execute::<false>(entry, memory)
        }
    }

    fn execute<const ROUNDS: bool>(
        &mut self,
        mut next: usize,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let Self {
            code,
            registers,
            sites,
            shaders,
            budget,
            turns,
            returns,
            has_wrapped,
            was_read,
            ..
        } = self;
        let code = code.as_slice();
        let r = registers.as_mut_slice();
        let round = |value: f64| {
            if ROUNDS {
                round_to_binary32(value)
            } else {
                value
            }
        };
        let span = |site: u32| -> Span { sites[site as usize].span };
        let mut turn = || {
            *turns += 1;
            let spent = turns.is_multiple_of(TURNS_BETWEEN_CHECKS)
                && match *budget {
                    Budget::Until(deadline) => deadline.has_passed(),
                    Budget::Turns(most, deadline) => {
                        *turns > most || deadline.is_some_and(Deadline::has_passed)
                    }
                };
            if spent { Err(Stop::Timeout) } else { Ok(()) }
        };
        turn()?;
        loop {
            let instruction = code[next];
            next += 1;
            match instruction {
                Instruction::Move { to, from } => r[to as usize] = r[from as usize],
                Instruction::Copy { to, from, count } => copy(r, to as usize, from as usize, count),
                Instruction::Add { to, a, b } => {
                    r[to as usize] = round(r[a as usize] + r[b as usize])
                }
                Instruction::Subtract { to, a, b } => {
                    r[to as usize] = round(r[a as usize] - r[b as usize])
                }
                Instruction::Multiply { to, a, b } => {
                    r[to as usize] = round(r[a as usize] * r[b as usize])
                }
                Instruction::Divide { to, a, b } => {
                    r[to as usize] = round(r[a as usize] / r[b as usize])
                }
                Instruction::Float { op, to, a, b } => {
                    r[to as usize] = round(on_floats(op, r[a as usize], r[b as usize]))
                }
                Instruction::Divided { to, a, b } => {
                    let both = divided::<ROUNDS>(r[a as usize], r[b as usize]);
                    r[to as usize..][..2].copy_from_slice(&both);
                }
                Instruction::Scaling { to, from, count } => {
                    r[to as usize] = scaling(&r[from as usize..][..count as usize])
                }
                Instruction::Congruent { to, a, b } => {
                    let [a, b] = [a, b].map(|at| r[at as usize]);
                    let holds = low_bits(a) == low_bits(b);
                    *has_wrapped |= holds && a != b;
                    r[to as usize] = f64::from(holds);
                }
                Instruction::Whole {
                    op,
                    kind,
                    to,
                    a,
                    b,
                    site,
                } => {
                    let [a, b] = [a, b].map(|at| r[at as usize]);
                    let Some(result) = on_wholes(op, kind, a, b) else {
                        let numbers = Some([a as i32, b as i32]);
                        return Err(Stop::Fault(Fault {
                            site: sites[site as usize],
                            step: 0,
                            row: 0,
                            numbers,
                        }));
                    };
                    r[to as usize] = result;
                }
                Instruction::Gather {
                    to,
                    from,
                    offset,
                    count,
                } => {
                    copy(
                        r,
                        to as usize,
                        from as usize + r[offset as usize] as usize,
                        count,
                    );
                }
                Instruction::Scatter {
                    to,
                    offset,
                    from,
                    count,
                } => {
                    copy(
                        r,
                        to as usize + r[offset as usize] as usize,
                        from as usize,
                        count,
                    );
                }
                Instruction::Load {
                    to,
                    column,
                    row,
                    count,
                } => {
                    let count = count as usize;
                    let row = r[row as usize] as usize;
                    r[to as usize..][..count]
                        .copy_from_slice(&memory.columns[column][row * count..][..count]);
                }
                Instruction::Store {
                    column,
                    row,
                    from,
                    count,
                } => {
                    let count = count as usize;
                    let row = r[row as usize] as usize;
                    memory.columns[column][row * count..][..count]
                        .copy_from_slice(&r[from as usize..][..count]);
                }
                Instruction::Extent { to, collection } => {
                    r[to as usize..][..3]
                        .copy_from_slice(&memory.extents[collection].map(|size| size as f64));
                }
                Instruction::RequireFinite { at, site } if !r[at as usize].is_finite() => {
                    return Err(Stop::NotFinite(span(site)));
                }
                Instruction::ReadInput { at, site } => {
                    was_read[at as usize] = true;
                    if is_poison(r[at as usize]) {
                        return Err(Stop::NotFinite(span(site)));
                    }
                }
                Instruction::Watch { at, spoilt, site } => {
                    if spoilt.holds_of(r[at as usize]) {
                        return Err(Stop::Fault(Fault {
                            site: sites[site as usize],
                            step: 0,
                            row: 0,
                            numbers: None,
                        }));
                    }
                }
                Instruction::JumpUnless { condition, to } if r[condition as usize] == 0.0 => {
                    next = to as usize
                }
                Instruction::JumpUnlessLess { a, b, to } if r[a as usize] >= r[b as usize] => {
                    next = to as usize
                }
                Instruction::RequireFinite { .. }
                | Instruction::JumpUnless { .. }
                | Instruction::JumpUnlessLess { .. } => {}
                Instruction::Jump(to) => next = to as usize,
                Instruction::Repeat { counter, to } => {
                    turn()?;
                    r[counter as usize] += 1.0;
                    next = to as usize;
                }
                Instruction::Call(to) => {
                    turn()?;
                    returns.push(std::mem::replace(&mut next, to as usize));
                }
                Instruction::Shader { callee, to, from } => {
                    let results = shaders[callee as usize].call(&r[from as usize..])?;
                    r[to as usize..][..results.len()].copy_from_slice(results);
                }
                Instruction::Return => match returns.pop() {
                    Some(caller) => next = caller,
                    None => return Ok(()),
                },
            }
        }
    }
}

fn copy(registers: &mut [f64], to: usize, from: usize, count: u32) {
    registers.copy_within(from..from + count as usize, to);
}

fn scaling(components: &[f64]) -> f64 {
    let largest = components
        .iter()
        .fold(0.0, |largest, component| component.abs().max(largest));
    let exponent = (largest as f32).to_bits() & 0x7000_0000;
    f64::from(f32::from_bits(0x7700_0000 - exponent))
}
