//! Stands in for the adapter: runs a proof's kernels and shaders on the host, in intervals or with chosen errors.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::boxes::Boxes;
use super::kernel::{self, Kernel};
use super::{Doubt, Guarded};
use crate::deadline::Deadline;
use crate::emulate::{
    self, Arithmetic, Budget, Choice, Chosen, Fault, Halt, Interval, Intervals, Lean, Machine,
    Order, Program, Site,
};
use crate::fingerprint::Fingerprint;
use crate::ir::{Job, Recording, Stop};
use crate::resource::{CHANNELS, Resource};
use crate::shader::Launch;

/// What preparing one launch or job costs, in instructions.
const OVERHEAD: u64 = 40_000;

/// One adapter that WGSL allows.
#[derive(Clone, Debug, Default)]
pub struct Picks {
    /// Any other site gives its nearest result.
    pub leans: BTreeMap<Site, Lean>,
    /// What comes of the undefined results at one site.
    pub stand_in: Option<(Site, f64)>,
    pub order: Order,
}

/// What a run with [`Picks`] came upon.
#[derive(Debug, Default)]
pub struct Findings {
    pub inexact: BTreeSet<Site>,
    /// In the order in which they came, each with the other site if it is a race.
    pub faults: Vec<(Site, Fault, Option<Site>)>,
    pub depends_on_order: bool,
}

/// What all the runs for one proof share.
#[derive(Default)]
pub struct Bench {
    /// How many more instructions they may take.
    instructions: Guarded<u64>,
    pub kernels: Guarded<HashMap<Arc<str>, Arc<Kernel>>>,
    programs: Guarded<HashMap<Fingerprint, Arc<Program>>>,
}

impl Bench {
    pub fn left(&self) -> u64 {
        *self.instructions.lock()
    }

    pub fn allow(&self, instructions: u64) {
        *self.instructions.lock() = instructions;
    }

    pub fn spend(&self, instructions: u64) -> Result<(), Halt> {
        let left = self.left().checked_sub(instructions);
        left.map(|left| self.allow(left)).ok_or(Halt::Spent)
    }
}

/// A kind of run, and how a proof's numbers enter and leave it.
pub trait Model {
    type Arithmetic: Arithmetic;

    fn arithmetic(&self, program: &Program) -> Self::Arithmetic;
    fn order(&self) -> Order;
    /// Takes in what a machine found.
    fn conclude(&self, program: &Program, machine: &Machine<Self::Arithmetic>) -> Result<(), Halt>;
    fn cell(&self, number: f64) -> CellOf<Self>;
    fn number(&self, cell: CellOf<Self>) -> f64;

    fn cells(&self, resource: &Resource<f64>) -> Vec<CellOf<Self>> {
        resource
            .scalars()
            .iter()
            .map(|number| self.cell(*number))
            .collect()
    }
}

pub type CellOf<M> = <<M as Model>::Arithmetic as Arithmetic>::Cell;

impl Model for Boxes {
    type Arithmetic = Intervals;

    fn arithmetic(&self, _: &Program) -> Intervals {
        Intervals::default()
    }

    fn order(&self) -> Order {
        Order::Forwards
    }

    fn conclude(&self, _: &Program, machine: &Machine<Intervals>) -> Result<(), Halt> {
        let is_open = machine.arithmetic.has_faulted || machine.depends_on_order();
        if is_open {
            Err(Halt::Undecided)
        } else {
            Ok(())
        }
    }

    fn cell(&self, number: f64) -> Interval {
        Interval::entering(self.open(number))
    }

    fn number(&self, cell: Interval) -> f64 {
        self.close(cell.number())
    }

    fn cells(&self, resource: &Resource<f64>) -> Vec<Interval> {
        let cell = |(index, number): (usize, &f64)| match resource {
            Resource::Texture(texture, _)
                if let Some(encoding) = texture.format.channels.get(index % CHANNELS) =>
            {
                Interval::texel(*encoding, self.open(*number))
            }
            _ => self.cell(*number),
        };
        resource.scalars().iter().enumerate().map(cell).collect()
    }
}

pub struct Trial<'p> {
    pub picks: &'p Picks,
    pub findings: Guarded<Findings>,
}

impl Model for Trial<'_> {
    type Arithmetic = Chosen;

    fn arithmetic(&self, program: &Program) -> Chosen {
        Chosen::new(program, |site| Choice {
            lean: self.picks.leans.get(site).copied().unwrap_or_default(),
            stand_in: self
                .picks
                .stand_in
                .filter(|(known, _)| known == site)
                .map(|(_, number)| number),
        })
    }

    fn order(&self) -> Order {
        self.picks.order
    }

    fn conclude(&self, program: &Program, machine: &Machine<Chosen>) -> Result<(), Halt> {
        let mut findings = self.findings.lock();
        let sites = program.sites.iter().zip(&machine.arithmetic.is_inexact);
        findings.inexact.extend(
            sites
                .filter(|(site, is_inexact)| **is_inexact && site.span.is_some())
                .map(|(site, _)| *site),
        );
        for &(site, fault) in &machine.arithmetic.faults {
            let site = program.sites[site];
            let rival = if let Fault::Race(rival) = fault {
                Some(program.sites[rival])
            } else {
                None
            };
            if findings.faults.iter().all(|(known, ..)| *known != site) {
                findings.faults.push((site, fault, rival));
            }
        }
        findings.depends_on_order |= machine.depends_on_order();
        Ok(())
    }

    fn cell(&self, number: f64) -> f64 {
        number
    }

    fn number(&self, cell: f64) -> f64 {
        cell
    }
}

pub enum Kind<'p> {
    Intervals(Boxes),
    Trial(Trial<'p>),
}

pub struct Emulated<'p> {
    pub bench: &'p Bench,
    pub kind: Kind<'p>,
    /// Why something could not be run to its end, since this was last taken.
    pub doubt: Guarded<Option<Doubt>>,
}

impl Emulated<'_> {
    pub fn boxes(&self) -> Option<&Boxes> {
        match &self.kind {
            Kind::Intervals(boxes) => Some(boxes),
            Kind::Trial(_) => None,
        }
    }

    /// Gives a stop that no side of a condition can excuse.
    pub fn give_up(&self, doubt: Doubt) -> Stop {
        *self.doubt.lock() = Some(doubt);
        Stop::Machine(doubt.to_string())
    }

    fn halted(&self, halt: Halt) -> Stop {
        match halt {
            Halt::Timeout => Stop::Timeout,
            Halt::Spent => self.give_up(Doubt::TooLong),
            Halt::Undecided => self.give_up(Doubt::Wide),
            Halt::Unsupported(feature) => self.give_up(Doubt::Unsupported(feature)),
        }
    }

    pub fn run(&self, job: &Job) -> Result<Recording, Stop> {
        let outcome = self.bench.spend(OVERHEAD).and_then(|()| match &self.kind {
            Kind::Intervals(boxes) => kernel::run(boxes, self.bench, job),
            Kind::Trial(trial) => kernel::run(trial, self.bench, job),
        });
        outcome.map_err(|halt| self.halted(halt))?
    }

    pub fn launch(&self, launch: &Launch, resources: &mut [Resource<f64>]) -> Result<(), Stop> {
        let outcome = self.bench.spend(OVERHEAD).and_then(|()| match &self.kind {
            Kind::Intervals(boxes) => launch_in(boxes, self.bench, launch, resources),
            Kind::Trial(trial) => launch_in(trial, self.bench, launch, resources),
        });
        outcome.map_err(|halt| self.halted(halt))
    }
}

pub fn machine<M: Model>(
    model: &M,
    bench: &Bench,
    program: &Arc<Program>,
    deadline: Deadline,
) -> Machine<M::Arithmetic> {
    let budget = Budget {
        deadline,
        instructions: bench.left(),
    };
    Machine::new(program.clone(), model.arithmetic(program), budget)
}

fn launch_in<M: Model>(
    model: &M,
    bench: &Bench,
    launch: &Launch,
    resources: &mut [Resource<f64>],
) -> Result<(), Halt> {
    let key = Fingerprint::of(launch.code);
    let known = bench.programs.lock().get(&key).cloned();
    let program = known
        .map_or_else(|| emulate::compile(launch.code).map(Arc::new), Ok)
        .map_err(Halt::Unsupported)?;
    bench.programs.lock().insert(key, program.clone());
    bench.spend(
        resources
            .iter()
            .map(|resource| resource.scalars().len() as u64)
            .sum(),
    )?;
    let mut cells: Vec<_> = resources
        .iter()
        .map(|resource| resource.with(model.cells(resource)))
        .collect();
    let mut machine = machine(model, bench, &program, launch.deadline);
    machine.watch_for_races();
    let outcome = machine.launch(launch, &mut cells, model.order());
    bench.allow(machine.instructions_left());
    outcome.and_then(|()| model.conclude(&program, &machine))?;
    for (index, (resource, cells)) in resources.iter_mut().zip(cells).enumerate() {
        if launch
            .bindings
            .get(index)
            .is_none_or(|bound| bound.target.is_writable(launch.code.linked()))
        {
            *resource = cells.with(
                cells
                    .scalars()
                    .iter()
                    .map(|cell| model.number(*cell))
                    .collect(),
            );
        }
    }
    Ok(())
}
