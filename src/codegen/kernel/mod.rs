//! A program to a plan. Each procedure takes the fastest of three forms that is right for it:
//!
//! - rows that are independent each loop over the steps in their own invocation;
//! - a small program whose rows are coupled runs whole in one invocation;
//! - any other is dispatched a phase at a time. No form needs a barrier.

mod cost;
mod looped;
mod medium;
mod memory;
mod phased;
mod quads;

use std::collections::BTreeSet;

use self::medium::Medium;
use super::layout::Layout;
use super::schedule::{self, Node};
use super::wgsl::{Trace, Writer};
use crate::ir::{Access, ByCollection, CollectionId, ColumnId, Extents, Lowered, Program, Step};
use crate::plan::{Dispatch, PAGE_WORDS, Plan, Routine, control, status};

pub const WORKGROUP_SIZE: usize = 64;
/// WebGPU allows 65,535 workgroups along an axis, so longer work goes on along y.
const WORKGROUPS_ACROSS: usize = 32_768;
/// Of WebGPU's eight storage buffers, the state may take the five that a kernel does not otherwise need.
const MOST_PAGES: usize = 5;
/// Up to this many rows in all, one invocation beats a dispatch for each phase. All-pairs work counts each pair.
const MOST_SERIAL_ROWS: usize = 160;

/// How hard to work at keeping loops short, for an adapter that ends long ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Usual,
    /// Rows and a procedure's loops are dispatched, never looped over.
    Dispatched,
    /// Innermost loops also take many turns in an iteration.
    Unrolled,
}

impl Effort {
    pub const ALL: [Self; 3] = [Self::Usual, Self::Dispatched, Self::Unrolled];
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub program: &'a Lowered,
    pub extents: &'a Extents,
    /// The columns to record on the device.
    pub recorded: &'a [ColumnId],
    /// Whether `main` may be asked for more than one step.
    pub repeats: bool,
    pub effort: Effort,
    pub tuning: Tuning,
}

/// Forms that suit one driver, and change no result. By default there are none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// It is slow to compile an array's run-time index.
    pub avoids_indexing: bool,
    /// Each access of a buffer is slow to compile and to run. It reads a texture much faster, though it writes one more slowly.
    pub has_slow_buffers: bool,
}

pub struct Compiled {
    pub plan: Plan,
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Independent,
    Serial,
    Phased,
}

/// Which of a plan's routines a procedure is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Start,
    Advance,
    Show,
}

impl Entry {
    fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Advance => "advance",
            Self::Show => "show",
        }
    }
}

struct Procedure<'a> {
    entry: Entry,
    steps: &'a [Step],
    recorded: &'a [ColumnId],
    /// It takes as many steps as the control buffer says, rather than one.
    repeats: bool,
    /// It reports its steps in the status buffer.
    counts: bool,
    form: Form,
    nodes: Vec<Node<'a>>,
}

struct Kernel<'a> {
    writer: Writer,
    program: &'a Program,
    extents: &'a Extents,
    layout: &'a Layout,
    effort: Effort,
    medium: Medium,
    /// Each collection's field of the control buffer.
    collections: ByCollection<String>,
    /// Some code reads the singletons as they were when its dispatch began.
    reads_before: bool,
    reports_faults: bool,
}

/// Fails, naming the limit, if a state of this many words is too large.
pub fn require_room(words: usize) -> Result<(), String> {
    let [needs, limit] = [words, MOST_PAGES * PAGE_WORDS].map(|words| words.div_ceil(1 << 18));
    if needs <= limit {
        Ok(())
    } else {
        Err(format!(
            "the state takes {needs} MiB, and the limit is {limit} MiB"
        ))
    }
}

pub fn compile(request: &Request) -> Result<Compiled, String> {
    compile_with(request, None).map(|(compiled, _)| compiled)
}

/// The same arithmetic, written so that each operation can be followed to its source.
pub fn compile_traced(request: &Request) -> Result<(Compiled, Trace), String> {
    let (compiled, trace) = compile_with(request, Some(Trace::default()))?;
    let mut trace = trace.expect("the writer keeps its trace");
    trace.locate(&compiled.plan.wgsl);
    Ok((compiled, trace))
}

fn compile_with(
    request: &Request,
    trace: Option<Trace>,
) -> Result<(Compiled, Option<Trace>), String> {
    let Request {
        program,
        extents,
        recorded,
        ..
    } = *request;
    let procedures =
        [Entry::Start, Entry::Advance, Entry::Show].map(|entry| request.procedure(entry));
    let mut carried = BTreeSet::new();
    for procedure in &procedures {
        schedule::carried(&procedure.nodes, &mut carried);
        carried.extend(Access::of(procedure.steps).facts.loads);
    }
    let in_quads = quads::suit(request, &procedures);
    let alignment = if in_quads { quads::QUAD_WORDS } else { 1 };
    let layout = Layout::new(program, extents, &carried, recorded, alignment);
    let step = &procedures[Entry::Advance as usize];
    let medium = match Medium::choose(request.tuning, step, layout.state.words) {
        Medium::Buffer if in_quads => Medium::Quads,
        medium => medium,
    };
    require_room(layout.state.words)?;
    let mut kernel = Kernel {
        writer: Writer::default(),
        program,
        extents,
        layout: &layout,
        effort: request.effort,
        medium,
        collections: ByCollection::new(),
        reads_before: false,
        reports_faults: false,
    };
    kernel.writer.unrolling = if request.effort == Effort::Unrolled {
        32
    } else {
        1
    };
    kernel.writer.avoids_indexing = request.tuning.avoids_indexing;
    kernel.writer.trace = trace;
    kernel.reach_collections(&procedures);
    let [start, step, show] = procedures.map(|procedure| kernel.routine(procedure));
    let bindings = kernel.bindings();
    let plan = Plan {
        wgsl: kernel.writer.finish(&kernel.declarations(&bindings)).into(),
        bindings,
        steps_word: control::Word::Steps as usize,
        start,
        step,
        show,
        control: layout.control(extents),
        state_words: layout.state.words,
        before_words: layout.state.region(None).stride,
        // The buffer's struct holds vectors, so its size is a whole number of them.
        status_words: (status::LAYOUT.sites + kernel.writer.sites.len().max(1)).next_multiple_of(4),
        status: status::LAYOUT,
        frame_words: layout.frame.words,
        sites: kernel.writer.sites,
    };
    let trace = kernel.writer.trace;
    Ok((Compiled { plan, layout }, trace))
}

impl<'a> Request<'a> {
    fn procedure(&self, entry: Entry) -> Procedure<'a> {
        let program: &'a Program = self.program;
        let steps = match entry {
            Entry::Start => &program.start,
            Entry::Advance => &program.main,
            Entry::Show => &program.show,
        };
        let recorded = if entry == Entry::Advance {
            self.recorded
        } else {
            &[]
        };
        let repeats = entry == Entry::Advance && self.repeats;
        let is_usual = self.effort == Effort::Usual;
        let has_control_flow = steps.iter().any(|step| !matches!(step, Step::Rows(..)));
        let form = if schedule::rows_are_independent(steps) && (is_usual || !has_control_flow) {
            Form::Independent
        } else if is_usual && cost::visits(steps, self.program, self.extents) <= MOST_SERIAL_ROWS {
            Form::Serial
        } else {
            Form::Phased
        };
        let mut nodes = Vec::new();
        if form != Form::Independent {
            nodes = schedule::schedule(steps, !is_usual);
            schedule::add_recording(&mut nodes, self.program, recorded);
        }
        Procedure {
            entry,
            steps,
            recorded,
            repeats,
            counts: entry != Entry::Show,
            form,
            nodes,
        }
    }
}

pub fn dispatch(entry: &str, invocations: usize) -> Dispatch {
    let groups = invocations.div_ceil(WORKGROUP_SIZE);
    Dispatch {
        entry: entry.into(),
        workgroups: [
            groups.min(WORKGROUPS_ACROSS) as u32,
            groups.div_ceil(WORKGROUPS_ACROSS) as u32,
        ],
    }
}

/// The invocation's number, from its `id`.
pub fn invocation() -> String {
    format!("i32(id.x + id.y * {}u)", WORKGROUPS_ACROSS * WORKGROUP_SIZE)
}

impl Kernel<'_> {
    fn routine(&mut self, procedure: Procedure) -> Routine {
        // A step of nothing must still be counted and recorded.
        if procedure.steps.is_empty() && procedure.entry != Entry::Advance {
            return Routine::default();
        }
        let cost = cost::usual(procedure.steps, self.program, self.extents);
        let cautious_cost = match self.effort {
            Effort::Usual => cost::cautious(procedure.steps, self.program, self.extents),
            _ => f64::INFINITY,
        };
        let repeats = procedure.form == Form::Phased;
        let dispatches = match procedure.form {
            Form::Independent => vec![self.independent(&procedure)],
            Form::Serial => vec![self.serial(&procedure)],
            Form::Phased => self.phased(procedure),
        };
        Routine {
            dispatches,
            repeats,
            cost,
            cautious_cost,
        }
    }

    /// Writes an entry point around `fill`, with what finds its row before and what reports its mishaps after.
    fn entry(&mut self, name: &str, workgroup_size: usize, fill: impl FnOnce(&mut Self) -> Ending) {
        let outer = self.writer.begin();
        self.writer.line(format!("trait_row = {};", invocation()));
        let Ending {
            step,
            loops,
            can_fault,
        } = fill(self);
        if can_fault {
            self.writer.line(format!("trait_report_fault({step});"));
            self.reports_faults = true;
        }
        if loops {
            self.writer.line("trait_report_cut();");
        }
        if self.writer.uses("trait_zero") {
            self.writer.prepend("trait_zero = control.zero;");
        }
        if self.copies_control() {
            self.writer.prepend("control = trait_control;");
        }
        let head = format!(
            "@compute @workgroup_size({workgroup_size})\nfn {name}(@builtin(global_invocation_id) id: vec3u)"
        );
        self.writer.end(outer, &head);
    }

    /// Writes steps on the variables that hold their state. `guard` gives the condition under which a collection's run.
    fn steps<'s>(
        &mut self,
        steps: impl IntoIterator<Item = &'s Step>,
        guard: &dyn Fn(&Self, CollectionId) -> Option<String>,
    ) {
        for step in steps {
            match step {
                Step::Snapshot(..) | Step::Scatter(_) => {
                    unreachable!("the program has been lowered")
                }
                Step::Rows(collection, statements) => {
                    let condition = collection.and_then(|collection| guard(self, collection));
                    self.when(condition, |kernel| kernel.writer.statements(statements));
                }
                Step::If(condition, then, otherwise) => {
                    self.branch(
                        *condition,
                        |kernel| kernel.steps(then, guard),
                        |kernel| kernel.steps(otherwise, guard),
                    );
                }
                Step::For {
                    counter, end, body, ..
                } => self.repeat(*counter, *end, |kernel| kernel.steps(body, guard)),
            }
        }
    }

    fn block(&mut self, head: &str, fill: impl FnOnce(&mut Self)) {
        self.writer.open(head);
        fill(self);
        self.writer.close();
    }

    fn when(&mut self, condition: Option<String>, fill: impl FnOnce(&mut Self)) {
        match condition {
            Some(condition) => self.block(&format!("if ({condition})"), fill),
            None => fill(self),
        }
    }

    fn branch(
        &mut self,
        condition: ColumnId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        // The condition is a snapshot, so neither arm changes it.
        let condition = self.writer.state(condition);
        self.when(Some(condition.clone()), then);
        self.when(Some(format!("!{condition}")), otherwise);
    }

    fn repeat(&mut self, counter: ColumnId, end: ColumnId, body: impl FnOnce(&mut Self)) {
        let counter = self.writer.state(counter);
        let end = self.writer.state(end);
        self.block(&format!("for (; {counter} < {end}; {counter}++)"), body);
    }
}

/// What an entry point must report when its work is done.
struct Ending {
    /// The number of the step in which it stopped.
    step: String,
    loops: bool,
    can_fault: bool,
}
