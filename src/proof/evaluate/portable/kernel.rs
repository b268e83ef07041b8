//! Trait as it is emitted: the generated kernel, run on the host a step at a time.

use std::collections::HashMap;
use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{GlobalVariable, Handle};

use super::emulated::{Bench, CellOf, Model, machine};
use crate::codegen::{self, Compiled, Effort, Request, Trace, Tuning};
use crate::emulate::{Cell, Halt, Machine, Program, Source, compile_entry_point};
use crate::ir::{ColumnId, Job, Recording, Stop};
use crate::plan::{PAGE_WORDS, Plan, Role, Routine, status};
use crate::resource::{Layout, Resource};

pub struct Kernel {
    /// By the names of the entry points.
    programs: HashMap<String, Arc<Program>>,
    /// In the order of the plan's bindings.
    variables: Vec<(Handle<GlobalVariable>, Role)>,
    control: Layout,
}

impl Kernel {
    fn new(plan: &Plan, trace: &Trace) -> Result<Self, Halt> {
        let module = naga::front::wgsl::parse_str(&plan.wgsl).expect("the generator writes WGSL");
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module);
        let info = info.expect("the generator writes valid WGSL");
        let source = Source {
            module: &module,
            info: &info,
            author: trace,
        };
        let mut programs = HashMap::new();
        for (index, entry) in module.entry_points.iter().enumerate() {
            let program = compile_entry_point(source, index).map_err(Halt::Unsupported)?;
            programs.insert(entry.name.clone(), Arc::new(program));
        }
        let variable = |number: u32| {
            let mut variables = module.global_variables.iter();
            let found = variables.find(|(_, variable)| {
                variable
                    .binding
                    .is_some_and(|bound| bound.binding == number)
            });
            found.expect("a plan's shader declares its bindings").0
        };
        let variables: Vec<_> = plan
            .bindings
            .iter()
            .map(|binding| (variable(binding.number), binding.role))
            .collect();
        let control = variables.iter().find(|(_, role)| *role == Role::Control);
        let control = module.global_variables[control.expect("a plan has a control buffer").0].ty;
        Ok(Self {
            programs,
            variables,
            control: Layout::of(&module, control),
        })
    }
}

/// The outer error is the evaluator's, and the inner one the program's own.
pub fn run<M: Model>(model: &M, bench: &Bench, job: &Job) -> Result<Result<Recording, Stop>, Halt> {
    let request = Request {
        program: job.program,
        extents: &job.extents,
        recorded: &[],
        repeats: false,
        effort: Effort::Usual,
        tuning: Tuning::default(),
    };
    let (compiled, trace) = match codegen::compile_traced(&request) {
        Ok(both) => both,
        Err(message) => return Ok(Err(Stop::TooLarge(message))),
    };
    let plan = &compiled.plan;
    let steps = job.steps.unwrap_or(1);
    if plan.step.cost * steps as f64 > bench.left() as f64 {
        return Err(Halt::Spent);
    }
    let known = bench.kernels.lock().get(&plan.wgsl).cloned();
    let kernel = known.map_or_else(|| Kernel::new(plan, &trace).map(Arc::new), Ok)?;
    bench
        .kernels
        .lock()
        .insert(plan.wgsl.clone(), kernel.clone());
    let machines = kernel
        .programs
        .iter()
        .map(|(name, program)| (&**name, machine(model, bench, program, job.deadline)));
    let mut session = Session {
        model,
        bench,
        job,
        compiled: &compiled,
        kernel: &kernel,
        machines: machines.collect(),
        memory: kernel
            .variables
            .iter()
            .map(|_| Resource::Buffer(Vec::new()))
            .collect(),
    };
    session.fill();
    let outcome = session.take_steps(steps)?;
    // The plan's own order keeps the findings in a fixed order.
    for dispatch in [&plan.start, &plan.step, &plan.show]
        .iter()
        .flat_map(|routine| &routine.dispatches)
    {
        model.conclude(
            &kernel.programs[&dispatch.entry],
            &session.machines[&*dispatch.entry],
        )?;
    }
    Ok(outcome)
}

struct Session<'s, M: Model> {
    model: &'s M,
    bench: &'s Bench,
    job: &'s Job<'s>,
    compiled: &'s Compiled,
    kernel: &'s Kernel,
    machines: HashMap<&'s str, Machine<M::Arithmetic>>,
    /// A buffer for each of the kernel's variables.
    memory: Vec<Resource<CellOf<M>>>,
}

impl<M: Model> Session<'_, M> {
    fn buffer(&self, role: Role) -> Option<usize> {
        self.kernel
            .variables
            .iter()
            .position(|(_, known)| *known == role)
    }

    fn state(&self) -> usize {
        self.buffer(Role::State).expect("a plan has a state")
    }

    fn fill(&mut self) {
        let Compiled { plan, layout } = self.compiled;
        let zero = Cell::of(0.0);
        let mut words = vec![zero; plan.state_words];
        for (column, values) in self.job.state.iter_enumerated() {
            let Some(region) = layout.state.column(column) else {
                continue;
            };
            let kinds = self.job.program.columns[column].ty.scalars();
            for (row, values) in words[region.at..]
                .chunks_mut(region.stride)
                .zip(values.chunks_exact(kinds.len()))
            {
                for ((word, value), kind) in row.iter_mut().zip(values).zip(&kinds) {
                    *word = self.model.cell(*value).to_word(*kind);
                }
            }
        }
        let mut control = vec![0.0; self.kernel.control.head.len()];
        self.kernel
            .control
            .decode(bytemuck::cast_slice(&plan.control), &mut control);
        let mut pages = words.chunks(PAGE_WORDS);
        for (buffer, (_, role)) in self.memory.iter_mut().zip(&self.kernel.variables) {
            *buffer = Resource::Buffer(match role {
                Role::Control => control.iter().map(|number| Cell::of(*number)).collect(),
                Role::Status => vec![zero; plan.status_words],
                Role::Before => vec![zero; plan.before_words],
                Role::State => pages.next().map_or_else(Vec::new, <[_]>::to_vec),
                Role::Record | Role::Texture => {
                    unreachable!("this kernel is neither recorded nor tuned")
                }
            });
        }
    }

    fn take_steps(&mut self, steps: usize) -> Result<Result<Recording, Stop>, Halt> {
        let job = self.job;
        let plan = &self.compiled.plan;
        let mut recording = Recording {
            recorded: vec![Vec::new(); job.recorded.len()],
            kept: vec![Vec::new(); job.kept.len()],
        };
        for step in 0..=steps {
            let routine = if step == 0 { &plan.start } else { &plan.step };
            if let Some(stop) = self.finish(routine, step)? {
                return Ok(Err(stop));
            }
            if step % job.every == 0 {
                self.read(&job.recorded, &mut recording.recorded)?;
            }
        }
        self.read(&job.kept, &mut recording.kept)?;
        Ok(Ok(recording))
    }

    /// Submits the routine until it has taken one step, or has faulted.
    fn finish(&mut self, routine: &Routine, step: usize) -> Result<Option<Stop>, Halt> {
        let status = self.buffer(Role::Status).expect("a plan has a status");
        while !routine.dispatches.is_empty() {
            self.submit(routine)?;
            let words = self.memory[status].scalars();
            let exact = |word: &CellOf<M>| word.exact_word().ok_or(Halt::Undecided);
            if exact(&words[status::LAYOUT.faults])? != 0 {
                let mut words = words
                    .iter()
                    .map(exact)
                    .collect::<Result<Vec<u32>, Halt>>()?;
                // The host keeps no padding, and a word of it follows the count of faults.
                words.insert(status::LAYOUT.faults + 1, 0);
                return Ok(
                    status::first_fault(&words, &self.compiled.plan.sites, step).map(Stop::Fault)
                );
            }
            if exact(&words[status::LAYOUT.steps])? != 0 {
                self.memory[status].scalars_mut()[status::LAYOUT.steps] = Cell::of(0.0);
                break;
            }
        }
        Ok(None)
    }

    fn submit(&mut self, routine: &Routine) -> Result<(), Halt> {
        if let Some(before) = self.buffer(Role::Before) {
            let singletons =
                &self.memory[self.state()].scalars()[..self.compiled.plan.before_words];
            self.memory[before] = Resource::Buffer(singletons.to_vec());
        }
        for dispatch in &routine.dispatches {
            let machine = self
                .machines
                .get_mut(&*dispatch.entry)
                .expect("a plan's shader has its entry points");
            let mut exchange = |machine: &mut Machine<M::Arithmetic>| {
                for (buffer, (variable, _)) in self.memory.iter_mut().zip(&self.kernel.variables) {
                    std::mem::swap(machine.binding(*variable), buffer);
                }
            };
            let [x, y] = dispatch.workgroups;
            machine.allow(self.bench.left());
            exchange(machine);
            let outcome = machine.dispatch([x, y, 1], self.model.order());
            exchange(machine);
            self.bench.allow(machine.instructions_left());
            outcome?;
            self.bench.spend(1)?;
        }
        Ok(())
    }

    fn read(&self, columns: &[ColumnId], values: &mut [Vec<f64>]) -> Result<(), Halt> {
        let state = self.state();
        let word =
            |index: usize| self.memory[state + index / PAGE_WORDS].scalars()[index % PAGE_WORDS];
        for (column, values) in columns.iter().zip(values) {
            let region = self
                .compiled
                .layout
                .state
                .column(*column)
                .expect("a column that is read back has a place");
            let kinds = self.job.program.columns[*column].ty.scalars();
            self.bench.spend((region.rows * kinds.len()) as u64)?;
            for start in (0..region.rows).map(|row| region.at + row * region.stride) {
                let row = kinds
                    .iter()
                    .zip(start..)
                    .map(|(kind, index)| word(index).of_word(*kind));
                values.extend(row.map(|cell| self.model.number(cell)));
            }
        }
        Ok(())
    }
}
