//! Runs whole calls and dispatches: invocations in turn, from barrier to barrier, and down every path that intervals allow.

use std::collections::BTreeMap;

use naga::BuiltIn;

use super::arithmetic::{Arithmetic, Cell};
use super::machine::{Halt, Invocation, Machine, Pause};
use super::program::{Program, Region, Space};
use super::races::{Address, Races};

/// How many ways one invocation may go between two barriers.
const MOST_PATHS: i64 = 64;

/// The order in which workgroups, and the invocations of each, take their turns. WGSL allows any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Forwards,
    Backwards,
}

impl Order {
    pub(super) fn turns(self, count: u64) -> impl Iterator<Item = u64> {
        (0..count).map(move |turn| {
            if self == Self::Forwards {
                turn
            } else {
                count - 1 - turn
            }
        })
    }
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

/// The point of a box that has this index, with x varying fastest.
fn point(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
    .map(|along| along as u32)
}

impl<A: Arithmetic> Machine<A> {
    /// From now on, reports races to the arithmetic.
    pub fn watch_for_races(&mut self) {
        self.races = Some(Races::default());
    }

    /// Whether atomics have met in such a way that another order of invocations could give other results.
    pub fn depends_on_order(&self) -> bool {
        self.races
            .as_ref()
            .is_some_and(|races| races.depends_on_order)
    }

    /// Lets it take this many instructions from now on.
    pub fn allow(&mut self, instructions: u64) {
        self.budget.instructions = instructions;
        self.unbilled = 0;
    }

    pub fn instructions_left(&self) -> u64 {
        self.budget.instructions.saturating_sub(self.unbilled)
    }

    /// Runs a program from [`super::compile_call`] once. Matrices lie by rows, here alone.
    pub fn call(
        &mut self,
        arguments: impl IntoIterator<Item = A::Cell>,
    ) -> Result<&[A::Cell], Halt> {
        let results = self.memory.last_idx();
        let room = self.memory[results - 1].scalars_mut();
        room.iter_mut()
            .zip(arguments)
            .for_each(|(cell, argument)| *cell = argument);
        let program = self.program.clone();
        self.races.iter_mut().for_each(Races::begin_workgroup);
        let mut invocation = self.invocation(&program);
        while self.advance(&program, &mut invocation)?.is_some() {}
        self.idle.push(invocation);
        self.spoil();
        self.watch_budget()?;
        Ok(self.memory[results].scalars())
    }

    /// Runs a program from [`super::compile_entry_point`].
    pub fn dispatch(&mut self, workgroups: [u32; 3], order: Order) -> Result<(), Halt> {
        let program = self.program.clone();
        self.watching_for_races(|machine| {
            for workgroup in order.turns(volume(workgroups)) {
                machine.workgroup(&program, point(workgroup, workgroups), workgroups, order)?;
            }
            machine.spoil();
            Ok(())
        })
    }

    /// Does work whose invocations nothing orders.
    pub(super) fn watching_for_races(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let before = (self.races.is_some() && !A::Cell::IS_SET).then(|| self.memory.clone());
        self.races.iter_mut().for_each(Races::begin_dispatch);
        work(self)?;
        // The earlier access of a race is known for one only afterwards, and the arithmetic must hear of both.
        if let Some(before) =
            before.filter(|_| self.races.as_ref().is_some_and(Races::has_found_any))
        {
            self.memory = before;
            self.races.iter_mut().for_each(Races::begin_dispatch);
            work(self)?;
        }
        self.races.iter_mut().for_each(Races::forget_found);
        Ok(())
    }

    fn spoil(&mut self) {
        for (region, stand_in) in self.spoiled.drain(..) {
            self.memory[region].scalars_mut().fill(stand_in);
        }
    }

    fn workgroup(
        &mut self,
        program: &Program,
        id: [u32; 3],
        workgroups: [u32; 3],
        order: Order,
    ) -> Result<(), Halt> {
        self.races.iter_mut().for_each(Races::begin_workgroup);
        for (region, space) in program.regions.iter_enumerated() {
            if matches!(space, Space::Workgroup(_)) {
                self.memory[region].scalars_mut().fill(Cell::of(0.0));
            }
        }
        let mut waiting = Vec::new();
        let mut barrier = None;
        let lanes = volume(program.workgroup_size);
        for lane in order.turns(lanes) {
            let mut invocation = self.invocation(program);
            set_built_ins(program, &mut invocation, lane, id, workgroups);
            barrier = self
                .take_turn(program, lane, invocation, &mut waiting)?
                .or(barrier);
        }
        while let Some(passed) = barrier.take() {
            let is_uniform = waiting.len() as u64 == lanes
                && waiting
                    .iter()
                    .all(|(_, lane)| lane.next == waiting[0].1.next);
            if A::Cell::IS_SET && !is_uniform {
                return Err(Halt::Undecided);
            }
            self.races.iter_mut().for_each(|races| races.pass(passed));
            for (lane, invocation) in std::mem::take(&mut waiting) {
                barrier = self
                    .take_turn(program, lane, invocation, &mut waiting)?
                    .or(barrier);
            }
        }
        Ok(())
    }

    /// Runs an invocation to its end, or to a barrier, which it gives.
    fn take_turn(
        &mut self,
        program: &Program,
        lane: u64,
        mut invocation: Invocation<A::Cell>,
        waiting: &mut Vec<(u64, Invocation<A::Cell>)>,
    ) -> Result<Option<naga::Barrier>, Halt> {
        self.races
            .iter_mut()
            .for_each(|races| races.lane = lane as u32);
        let barrier = self.advance(program, &mut invocation)?;
        match barrier {
            Some(_) => waiting.push((lane, invocation)),
            None => self.idle.push(invocation),
        }
        self.watch_budget()?;
        Ok(barrier)
    }

    /// The program sets every register that it reads, other than constants, so an old invocation serves as it is.
    fn invocation(&mut self, program: &Program) -> Invocation<A::Cell> {
        let mut invocation = self.idle.pop().unwrap_or_else(|| Invocation {
            registers: program
                .registers
                .iter()
                .map(|number| Cell::of(*number))
                .collect(),
            pointers: program.pointers.clone(),
            returns: Vec::new(),
            next: None,
        });
        invocation.next = program.start;
        // One whose paths forked was left inside its calls.
        invocation.returns.clear();
        invocation
    }

    fn advance(
        &mut self,
        program: &Program,
        invocation: &mut Invocation<A::Cell>,
    ) -> Result<Option<naga::Barrier>, Halt> {
        match self.run(program, invocation)? {
            Pause::End => Ok(None),
            Pause::Barrier(barrier) => Ok(Some(barrier)),
            Pause::Fork(..) => {
                self.journal = Some(Vec::new());
                let followed = self.follow_paths(program, invocation.clone());
                self.journal = None;
                followed.map(|()| None)
            }
        }
    }

    /// Runs each path to its end in turn, and leaves in memory what any of them may leave.
    fn follow_paths(&mut self, program: &Program, start: Invocation<A::Cell>) -> Result<(), Halt> {
        // Each with how many writes came before it.
        let mut pending = vec![(start, 0)];
        let mut paths = 1;
        let mut endings: Vec<BTreeMap<Address, A::Cell>> = Vec::new();
        while let Some((mut invocation, written)) = pending.pop() {
            self.undo_after(written);
            match self.run(program, &mut invocation)? {
                Pause::Barrier(_) => return Err(Halt::Undecided),
                Pause::End => {
                    let places = self
                        .journal
                        .iter()
                        .flatten()
                        .map(|(region, offset, _)| (*region, *offset));
                    endings.push(places.map(|place| (place, self.read(place))).collect());
                }
                Pause::Fork(register, integers) => {
                    paths = integers
                        .end()
                        .saturating_sub(*integers.start())
                        .saturating_add(paths);
                    if paths > MOST_PATHS {
                        return Err(Halt::Undecided);
                    }
                    for integer in integers {
                        invocation.registers[register] = Cell::of(integer as f64);
                        pending.push((
                            invocation.clone(),
                            self.journal.as_ref().map_or(0, Vec::len),
                        ));
                    }
                }
            }
        }
        self.undo_after(0);
        let mut merged = BTreeMap::new();
        for place in endings.iter().flat_map(BTreeMap::keys) {
            let left = endings.iter().map(|ending| {
                ending
                    .get(place)
                    .copied()
                    .unwrap_or_else(|| self.read(*place))
            });
            merged
                .entry(*place)
                .or_insert_with(|| left.reduce(Cell::or));
        }
        for ((region, offset), value) in merged {
            self.write(
                region,
                offset,
                value.expect("a place was written on some path"),
            );
        }
        Ok(())
    }

    fn read(&self, (region, offset): Address) -> A::Cell {
        self.memory[region].scalars()[offset as usize]
    }

    fn write(&mut self, region: Region, offset: u32, value: A::Cell) {
        self.memory[region].scalars_mut()[offset as usize] = value;
    }

    fn undo_after(&mut self, kept: usize) {
        let undone = self.journal.as_mut().map(|journal| journal.split_off(kept));
        for (region, offset, old) in undone.into_iter().flatten().rev() {
            self.write(region, offset, old);
        }
    }
}

fn set_built_ins<C: Cell>(
    program: &Program,
    invocation: &mut Invocation<C>,
    lane: u64,
    id: [u32; 3],
    workgroups: [u32; 3],
) {
    let size = program.workgroup_size;
    let local = point(lane, size);
    for (built_in, first) in &program.built_ins {
        let numbers: &[u32] = match built_in {
            BuiltIn::GlobalInvocationId => {
                &[0, 1, 2].map(|axis| id[axis] * size[axis] + local[axis])
            }
            BuiltIn::LocalInvocationId => &local,
            BuiltIn::LocalInvocationIndex => &[lane as u32],
            BuiltIn::WorkGroupId => &id,
            BuiltIn::WorkGroupSize => &size,
            BuiltIn::NumWorkGroups => &workgroups,
            _ => unreachable!("the compiler takes no other built-in value"),
        };
        for (axis, number) in numbers.iter().enumerate() {
            invocation.registers[*first + axis] = Cell::of((*number).into());
        }
    }
}
