//! Runs one invocation's instructions.

use std::ops::RangeInclusive;
use std::sync::Arc;

use index_vec::IndexVec;

use super::arithmetic::{Arithmetic, Cell, Fault};
use super::compile::Unsupported;
use super::operation::{Comparison, FloatOp, Op, Precision};
use super::program::{
    Instruction, Label, Pointer, PointerRegister, Program, Region, Register, Sample, SiteId, Space,
    Transfer, Update,
};
use super::races::Races;
use super::sampling::Lookup;
use crate::deadline::Deadline;
use crate::resource::{CHANNELS, Resource};

const INSTRUCTIONS_BETWEEN_CHECKS: u64 = 1 << 16;

/// How long code may run.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub deadline: Deadline,
    /// How many are left. Unlike a time, this gives the same outcome on every machine.
    pub instructions: u64,
}

impl Budget {
    pub fn until(deadline: Deadline) -> Self {
        Self {
            deadline,
            instructions: u64::MAX,
        }
    }
}

/// Why code did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Timeout,
    /// The budget's instructions are used up.
    Spent,
    /// Intervals leave too many ways for the code to go.
    Undecided,
    Unsupported(Unsupported),
}

#[derive(Clone)]
pub(super) struct Invocation<C> {
    pub registers: IndexVec<Register, C>,
    pub pointers: IndexVec<PointerRegister, Pointer>,
    pub returns: Vec<Label>,
    /// `None` once it has ended.
    pub next: Option<Label>,
}

/// Where an invocation stopped.
pub(super) enum Pause {
    End,
    Barrier(naga::Barrier),
    /// Its next instruction needs this register to hold one integer, and it may hold any of these.
    Fork(Register, RangeInclusive<i64>),
}

pub struct Machine<A: Arithmetic> {
    pub(super) program: Arc<Program>,
    pub arithmetic: A,
    pub budget: Budget,
    pub(super) memory: IndexVec<Region, Resource<A::Cell>>,
    pub(super) races: Option<Races>,
    /// While paths are being followed one by one: each write's place, and what it replaced.
    pub(super) journal: Option<Vec<(Region, u32, A::Cell)>>,
    /// Regions that a write out of range may have changed anywhere, and what to leave in them.
    pub(super) spoiled: Vec<(Region, A::Cell)>,
    /// Invocations that have ended, kept for their registers.
    pub(super) idle: Vec<Invocation<A::Cell>>,
    /// Instructions since the budget was last brought up to date.
    pub(super) unbilled: u64,
}

impl<A: Arithmetic> Machine<A> {
    pub fn new(program: Arc<Program>, arithmetic: A, budget: Budget) -> Self {
        let empty = |space: &Space| match space {
            Space::Workgroup(count) | Space::Call(count) => {
                Resource::Buffer(vec![Cell::of(0.0); *count as usize])
            }
            _ => Resource::Buffer(Vec::new()),
        };
        Self {
            memory: program.regions.iter().map(empty).collect(),
            program,
            arithmetic,
            budget,
            races: None,
            journal: None,
            spoiled: Vec::new(),
            idle: Vec::new(),
            unbilled: 0,
        }
    }

    /// What is bound to a global variable. Each that the code reaches must be set, to fit its type, before a run.
    pub fn binding(
        &mut self,
        variable: naga::Handle<naga::GlobalVariable>,
    ) -> &mut Resource<A::Cell> {
        &mut self.memory[Region::new(variable.index())]
    }

    pub(super) fn bill(&mut self) -> Result<(), Halt> {
        let left = self
            .budget
            .instructions
            .checked_sub(std::mem::take(&mut self.unbilled));
        self.budget.instructions = left.unwrap_or(0);
        match left {
            None => Err(Halt::Spent),
            Some(_) if self.budget.deadline.has_passed() => Err(Halt::Timeout),
            Some(_) => Ok(()),
        }
    }

    #[inline]
    pub(super) fn watch_budget(&mut self) -> Result<(), Halt> {
        if self.unbilled > INSTRUCTIONS_BETWEEN_CHECKS {
            self.bill()
        } else {
            Ok(())
        }
    }

    pub(super) fn run(
        &mut self,
        program: &Program,
        invocation: &mut Invocation<A::Cell>,
    ) -> Result<Pause, Halt> {
        let Invocation {
            registers,
            pointers,
            returns,
            next,
        } = invocation;
        let Some(mut at) = next.take() else {
            return Ok(Pause::End);
        };
        // The one integer in a register, or else a pause before this instruction.
        macro_rules! decided {
            ($register:expr) => {{
                let integers = registers[$register].integers();
                if A::Cell::IS_SET && integers.start() != integers.end() {
                    *next = Some(at - 1);
                    return Ok(Pause::Fork($register, integers));
                }
                *integers.start()
            }};
        }
        loop {
            let instruction = &program.code[at];
            at += 1;
            self.unbilled += 1;
            match *instruction {
                Instruction::Move { to, from } => registers[to] = registers[from],
                Instruction::Copy { to, from, count } => {
                    registers
                        .raw
                        .copy_within(from.index()..from.index() + count as usize, to.index());
                }
                Instruction::Clear { to, count } => {
                    registers.raw[to.index()..][..count as usize].fill(Cell::of(0.0))
                }
                Instruction::Apply { op, to, a, b, site } => {
                    registers[to] = self.arithmetic.apply(op, registers[a], registers[b], site);
                }
                Instruction::Blend {
                    blend,
                    precision,
                    to,
                    operands,
                    site,
                } => {
                    let operands = operands.map(|operand| registers[operand]);
                    registers[to] = self.arithmetic.blend(blend, precision, operands, site);
                }
                Instruction::Select {
                    to,
                    condition,
                    accept,
                    reject,
                } => {
                    registers[to] =
                        selected(registers[condition], registers[accept], registers[reject]);
                }
                Instruction::Elementary {
                    op,
                    result,
                    operands,
                    site,
                } => {
                    let operands = operands.map(|operand| registers[operand]);
                    registers[result] =
                        self.arithmetic
                            .elementary(op, operands, registers[result], site);
                }
                Instruction::Offset { to, from, by } => {
                    pointers[to] = pointers[from];
                    pointers[to].offset += by;
                }
                Instruction::Index {
                    to,
                    from,
                    index,
                    stride,
                    length,
                    site,
                } => {
                    let index = decided!(index);
                    let array = pointers[from];
                    let length = length.unwrap_or_else(|| self.array_length(array, stride));
                    let inside = index.clamp(0, i64::from(length.max(1)) - 1);
                    pointers[to] = Pointer {
                        region: array.region,
                        offset: array.offset + inside as u32 * stride,
                        strayed: array.strayed.or((inside != index).then_some(site)),
                    };
                }
                Instruction::Texel {
                    to,
                    texture,
                    at: [x, y, z, level],
                    site,
                } => {
                    let place = [decided!(x), decided!(y), decided!(z), decided!(level)];
                    pointers[to] = self.texel(pointers[texture], place, site);
                }
                Instruction::ArrayLength { to, array, stride } => {
                    registers[to] = Cell::of(self.array_length(pointers[array], stride).into());
                }
                Instruction::TextureSize { to, texture } => {
                    for (axis, side) in self.texture_size(pointers[texture]).into_iter().enumerate()
                    {
                        registers[to + axis] = Cell::of(side.into());
                    }
                }
                Instruction::Load(transfer) => {
                    self.load(pointers[transfer.pointer], transfer, &mut registers.raw)
                }
                Instruction::Store(transfer) => {
                    self.store(pointers[transfer.pointer], transfer, &mut registers.raw)
                }
                Instruction::Atomic {
                    update,
                    operand,
                    transfer,
                } => {
                    self.update(
                        pointers[transfer.pointer],
                        update,
                        operand,
                        transfer,
                        registers,
                    );
                }
                Instruction::Sample(ref sample) => self.sample(sample, pointers, registers),
                Instruction::Jump(to) => at = to,
                Instruction::JumpUnless { condition, to } => {
                    if decided!(condition) == 0 {
                        at = to;
                    }
                }
                Instruction::Repeat(to) => {
                    self.watch_budget()?;
                    at = to;
                }
                Instruction::Call(to) => {
                    self.watch_budget()?;
                    returns.push(at);
                    at = to;
                }
                Instruction::Return => match returns.pop() {
                    Some(to) => at = to,
                    None => return Ok(Pause::End),
                },
                Instruction::Barrier(barrier) => {
                    *next = Some(at);
                    return Ok(Pause::Barrier(barrier));
                }
            }
        }
    }

    fn array_length(&self, array: Pointer, stride: u32) -> u32 {
        let region = array
            .region
            .expect("a runtime-sized array lies in a buffer");
        (self.memory[region].scalars().len() as u32 - array.offset) / stride
    }

    fn resource(&self, handle: Pointer) -> &Resource<A::Cell> {
        &self.memory[handle.region.expect("a texture or a sampler has a region")]
    }

    fn texture_size(&self, texture: Pointer) -> [u32; 3] {
        match self.resource(texture) {
            Resource::Texture(texture, _) => texture.size,
            _ => unreachable!("a texture is bound where a shader reads one"),
        }
    }

    fn texel(&self, texture: Pointer, [x, y, z, level]: [i64; 4], site: SiteId) -> Pointer {
        let [width, height, depth] = self.texture_size(texture).map(i64::from);
        let is_inside = (0..width).contains(&x)
            && (0..height).contains(&y)
            && (0..depth).contains(&z)
            && level == 0;
        let texel = if is_inside {
            x + width * (y + height * z)
        } else {
            0
        };
        Pointer {
            region: texture.region,
            offset: texel as u32 * CHANNELS as u32,
            strayed: (!is_inside).then_some(site),
        }
    }

    /// Reports a pointer that was taken out of range, and gives what the arithmetic would have there.
    fn stray(&mut self, pointer: Pointer, site: SiteId) -> Option<A::Cell> {
        let is_texel = pointer
            .region
            .is_some_and(|region| matches!(self.memory[region], Resource::Texture(..)));
        self.arithmetic
            .fault(if is_texel { Fault::Texel } else { Fault::Index }, site)
    }

    /// Reports an access that is part of a race, and gives what the arithmetic would have there.
    fn watch(&mut self, region: Region, offset: u32, transfer: Transfer) -> Option<A::Cell> {
        let space = self.program.regions[region];
        let rival =
            self.races
                .as_mut()?
                .touch((region, offset), space, transfer.access, transfer.site)?;
        self.arithmetic.fault(Fault::Race(rival), transfer.site)
    }

    /// Out of range, a variable gives its nearest element and a binding gives zero, as on most adapters.
    #[inline]
    fn load(&mut self, pointer: Pointer, transfer: Transfer, registers: &mut [A::Cell]) {
        let to = transfer.registers.index()..transfer.registers.index() + transfer.count as usize;
        let from = pointer.offset as usize..(pointer.offset + transfer.count) as usize;
        if let Some(site) = pointer.strayed {
            let stand_in = self
                .stray(pointer, site)
                .or(pointer.region.map(|_| Cell::of(0.0)));
            if let Some(stand_in) = stand_in {
                return registers[to].fill(stand_in);
            }
        }
        let Some(region) = pointer.region else {
            return registers.copy_within(from, to.start);
        };
        registers[to.clone()].copy_from_slice(&self.memory[region].scalars()[from.clone()]);
        if self.races.is_some() {
            for (register, offset) in registers[to].iter_mut().zip(from) {
                *register = self
                    .watch(region, offset as u32, transfer)
                    .unwrap_or(*register);
            }
        }
    }

    #[inline]
    fn store(&mut self, pointer: Pointer, transfer: Transfer, registers: &mut [A::Cell]) {
        let from = transfer.registers.index()..transfer.registers.index() + transfer.count as usize;
        let stand_in = pointer.strayed.and_then(|site| self.stray(pointer, site));
        match (pointer.region, stand_in) {
            (None, None) => registers.copy_within(from, pointer.offset as usize),
            (None, Some(stand_in)) => {
                registers[pointer.offset as usize..][..from.len()].fill(stand_in)
            }
            (Some(region), Some(stand_in)) => {
                if !self.spoiled.iter().any(|(known, _)| *known == region) {
                    self.spoiled.push((region, stand_in));
                    self.memory[region].scalars_mut().fill(stand_in);
                }
            }
            (Some(_), None) if pointer.strayed.is_some() => {}
            (Some(region), None) => {
                for (value, offset) in registers[from].iter().zip(pointer.offset..) {
                    let value = self.watch(region, offset, transfer).unwrap_or(*value);
                    let old = std::mem::replace(
                        &mut self.memory[region].scalars_mut()[offset as usize],
                        value,
                    );
                    if let Some(journal) = &mut self.journal {
                        journal.push((region, offset, old));
                    }
                }
            }
        }
    }

    fn update(
        &mut self,
        pointer: Pointer,
        update: Update,
        operand: Register,
        transfer: Transfer,
        registers: &mut IndexVec<Register, A::Cell>,
    ) {
        let Transfer {
            registers: result,
            site,
            ..
        } = transfer;
        self.load(pointer, transfer, &mut registers.raw);
        let old = registers[result];
        let new = match update {
            Update::Apply(op) => self.arithmetic.apply(op, old, registers[operand], site),
            Update::Exchange => registers[operand],
            Update::ExchangeIf(expected) => {
                let matches = self.arithmetic.apply(
                    Op::Compare(Comparison::Equal),
                    old,
                    registers[expected],
                    site,
                );
                selected(matches, registers[operand], old)
            }
        };
        registers[result] = new;
        self.store(pointer, transfer, &mut registers.raw);
        registers[result] = old;
    }

    fn sample(
        &mut self,
        sample: &Sample,
        pointers: &IndexVec<PointerRegister, Pointer>,
        registers: &mut IndexVec<Register, A::Cell>,
    ) {
        let bound = [sample.texture, sample.sampler].map(|handle| self.resource(pointers[handle]));
        let [
            Resource::Texture(texture, texels),
            Resource::Sampler(sampler),
        ] = bound
        else {
            unreachable!("a texture and a sampler are bound where a shader samples");
        };
        let number = |register: &Register| registers[*register].sample();
        let axes =
            |given: &[Register]| std::array::from_fn(|axis| given.get(axis).map_or(0.0, number));
        let lookup = Lookup {
            texture,
            sampler,
            coordinates: axes(&sample.coordinates),
            offset: axes(&sample.offset),
            layer: sample.layer.as_ref().map_or(0.0, number),
            depth: sample.depth.as_ref().map(number),
            stays_inside: sample.stays_inside,
        };
        let found = match sample.gather {
            Some(component) => lookup.gather(texels, component),
            None => lookup.filter(texels),
        };
        // WebGPU states no accuracy for a sampler, nor for its choice of texels.
        let is_float = texture.format.kind() == naga::ScalarKind::Float;
        for (channel, number) in found.into_iter().enumerate() {
            let exact = Cell::of(number);
            registers[sample.to + channel] = if is_float || A::Cell::IS_SET {
                self.arithmetic.apply(
                    Op::Float(FloatOp::Unpromised, Precision::Single),
                    exact,
                    exact,
                    sample.site,
                )
            } else {
                exact
            };
        }
    }
}

#[inline]
fn selected<C: Cell>(condition: C, accept: C, reject: C) -> C {
    match condition.integers().into_inner() {
        (0, 0) => reject,
        (low, high) if C::IS_SET && low != high => accept.or(reject),
        _ => accept,
    }
}
