//! Runs a shader with its bindings, as a device would.

use super::arithmetic::Arithmetic;
use super::compile::{Source, Unsupported, compile_call, compile_entry_point};
use super::dispatch::Order;
use super::machine::{Budget, Halt, Machine};
use super::program::{Program, Region};
use crate::resource::Resource;
use crate::shader::{Code, Launch, Root, Target};

pub fn compile(code: &Code) -> Result<Program, Unsupported> {
    match (code, code.linked().root) {
        (Code::Call(call), _) => compile_call(call),
        (Code::EntryPoint(linked), Root::EntryPoint(index)) => {
            compile_entry_point(Source::of(linked), index)
        }
        _ => unreachable!("only an entry point is dispatched"),
    }
}

/// Compiles the launch's code and runs it.
pub fn launch<A: Arithmetic>(
    launch: &Launch,
    resources: &mut [Resource<A::Cell>],
    arithmetic: A,
) -> Result<(), Halt> {
    let program = compile(launch.code).map_err(Halt::Unsupported)?;
    let mut machine = Machine::new(program.into(), arithmetic, Budget::until(launch.deadline));
    machine.launch(launch, resources, Order::Forwards)
}

impl<A: Arithmetic> Machine<A> {
    /// The machine's program must be that of the launch's code.
    pub fn launch(
        &mut self,
        launch: &Launch,
        resources: &mut [Resource<A::Cell>],
        order: Order,
    ) -> Result<(), Halt> {
        let region = |target| match target {
            Target::Variable(handle) => Region::new(handle.index()),
            Target::Parameter(index) => Region::new(self.program.globals + index),
        };
        let regions: Vec<Region> = launch
            .bindings
            .iter()
            .map(|bound| region(bound.target))
            .collect();
        self.exchange(&regions, resources);
        let outcome = match (launch.code, resources.last_mut()) {
            (Code::Call(_), Some(items)) => self.call_each(items.scalars_mut(), order),
            _ => self.take_steps(launch, &regions, order),
        };
        self.exchange(&regions, resources);
        outcome
    }

    fn exchange(&mut self, regions: &[Region], resources: &mut [Resource<A::Cell>]) {
        for (region, resource) in regions.iter().zip(resources) {
            std::mem::swap(&mut self.memory[*region], resource);
        }
    }

    fn take_steps(
        &mut self,
        launch: &Launch,
        regions: &[Region],
        order: Order,
    ) -> Result<(), Halt> {
        for step in 0..launch.steps {
            if let Some([a, b]) = launch.swap.filter(|_| step > 0) {
                self.memory.swap(regions[a], regions[b]);
            }
            self.dispatch(launch.workgroups, order)?;
            self.bill()?;
        }
        Ok(())
    }

    /// Each case is an invocation in a workgroup of its own.
    fn call_each(&mut self, items: &mut [A::Cell], order: Order) -> Result<(), Halt> {
        let [takes, gives] = self.call_widths();
        let width = 1 + takes + gives;
        self.watching_for_races(|machine| {
            for case in order.turns((items.len() / width) as u64) {
                let (arguments, results) =
                    items[case as usize * width..][1..width].split_at_mut(takes);
                results.copy_from_slice(machine.call(arguments.iter().copied())?);
            }
            Ok(())
        })
    }

    /// How many scalars a call takes, and how many it gives.
    fn call_widths(&self) -> [usize; 2] {
        let results = self.memory.last_idx();
        [results - 1, results].map(|region| self.memory[region].scalars().len())
    }
}
