//! A proof as a list of instructions, each of which works on whole values over cases and steps.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{
    CollectionId, ColumnId, Expr, ExprKind, Function, Node, Numbers, Pass, Program, Reduction,
    Slot, Type,
};
use crate::diagnostic::Span;
use crate::units::Unit;

/// The named axes over which a value varies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Axes {
    pub cases: bool,
    pub steps: bool,
}

impl Axes {
    pub const NONE: Self = Self {
        cases: false,
        steps: false,
    };
    pub const CASES: Self = Self {
        cases: true,
        steps: false,
    };
    pub const STEPS: Self = Self {
        cases: false,
        steps: true,
    };
    pub const BOTH: Self = Self {
        cases: true,
        steps: true,
    };

    pub fn union(self, other: Self) -> Self {
        Self {
            cases: self.cases || other.cases,
            steps: self.steps || other.steps,
        }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            cases: self.cases && !other.cases,
            steps: self.steps && !other.steps,
        }
    }

    pub fn covers(self, other: Self) -> bool {
        other.without(self) == Self::NONE
    }
}

/// Each [`Expr`] of an instruction is evaluated element by element over the axes of the slots that it reads.
#[derive(Clone, Debug, Hash)]
pub enum Instruction {
    Bind(Slot, Source, Span),
    Run(Box<Run>),
    Pass(Box<Pass>),
    Sweep(Box<Sweep>),
    Output(Statement),
}

#[derive(Clone, Debug, Hash)]
pub enum Source {
    Map(Expr),
    List(Vec<Expr>),
    /// Two bounds, or a mean and a deviation, and how many cases. `stream` keeps the draws of a proof apart.
    Generate {
        generator: Generator,
        operands: Box<[Expr; 3]>,
        stream: u64,
    },
    /// A tuple for each combination of cases, the first varying fastest.
    Grid(Vec<Expr>),
    /// `[a..b]` or `every_float(a, b)`.
    Every {
        domain: Domain,
        ends: Box<[Expr; 2]>,
    },
    /// `value` at the first element where `key`, which varies `over` these axes, is least or greatest.
    Extreme {
        value: Expr,
        reduction: Reduction,
        key: Expr,
        over: Axes,
    },
    Call(Box<Call>),
    Reduce {
        reduction: Reduction,
        value: Expr,
        filter: Option<Expr>,
        over: Axes,
    },
    Pick {
        value: Expr,
        axis: Axes,
        position: Expr,
    },
    Series {
        function: Series,
        operands: Vec<Expr>,
        along: Axes,
    },
    /// A column of a file, with a case for each row.
    Data(Numbers),
    Summarise {
        summary: Summary,
        value: Expr,
        filter: Option<Expr>,
        over: Axes,
    },
    Cumulative {
        value: Expr,
        along: Axes,
    },
    /// `x`, and the `xs` and `ys` of a table.
    Interpolate {
        operands: Box<[Expr; 3]>,
        along: Axes,
    },
}

/// A reduction that needs all its elements at once, and so is only for proofs.
#[derive(Clone, Debug, Hash)]
pub enum Summary {
    Deviation,
    Quantile(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// Without the second end.
    Wholes,
    /// Zero and the normal binary32 numbers, with both ends.
    Floats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generator {
    Linspace,
    Logspace,
    Uniform,
    Normal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Series {
    First,
    Last,
    Previous,
    Slope,
    Order,
    Integral,
    Period,
}

/// Where code that a proof calls is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Executor {
    /// On the adapter, in binary32.
    Adapter,
    /// The same Trait in binary64, from the same rounded arguments.
    Reference,
    /// A function of the proof cell: binary64 throughout.
    Host,
}

#[derive(Clone, Debug, Hash)]
pub struct Call {
    pub function: Arc<Function>,
    /// Binds the kernel over its cases. Its columns are the arguments in order and then the result, and its last
    /// collection holds the items.
    pub program: Arc<Program>,
    pub executor: Executor,
    /// For each parameter that takes values: its name, the argument, and the table that it fills if it takes all cases.
    pub arguments: Vec<(Arc<str>, Expr, Option<CollectionId>)>,
    pub result: Type,
    /// Only the elements for which this holds are needed.
    pub guard: Option<Expr>,
    /// The program that binds the function over its cases, in Trait.
    pub listing: Arc<str>,
}

#[derive(Clone, Debug, Hash)]
pub struct Run {
    pub program: Arc<Program>,
    pub executor: Executor,
    pub steps: Expr,
    pub every: Expr,
    pub sizes: Vec<(CollectionId, Expr)>,
    pub settings: Vec<(ColumnId, Expr)>,
    /// Receives the numbers of the recorded steps. Column `c` goes to the slot `first_slot + 1 + c`, if it is read.
    pub first_slot: Slot,
    pub span: Span,
}

/// What a proof can ask about the rows of a run's collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowFact {
    Index,
    Position,
}

impl RowFact {
    pub const ALL: [Self; 2] = [Self::Index, Self::Position];
}

impl Run {
    pub fn slot_of(&self, column: ColumnId) -> Slot {
        self.first_slot + 1 + column.index()
    }

    /// These follow the columns' slots.
    pub fn slot_about(&self, collection: CollectionId, fact: RowFact) -> Slot {
        self.slot_of(self.program.columns.next_idx())
            + RowFact::ALL.len() * collection.index()
            + fact as usize
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Sweep {
    /// Of its variable or variables, as written.
    pub name: String,
    pub list: Expr,
    /// Holds one case of the list while the body runs.
    pub item: Slot,
    pub body: Vec<Instruction>,
    pub value: Expr,
    pub result: Slot,
    pub span: Span,
}

/// Something that a reader sees.
#[derive(Clone, Debug, Hash)]
pub struct Statement {
    pub span: Span,
    pub shows: Shows,
}

#[derive(Clone, Debug, Hash)]
pub enum Shows {
    Expectation(Box<Claim>),
    Print {
        text: Vec<String>,
        values: Vec<(String, Expr)>,
    },
    Plot(Box<Plot>),
    Quote(Expr),
}

#[derive(Clone, Debug, Hash)]
pub struct Claim {
    /// A condition that is not a comparison stands on the left of `== true`.
    pub left: Expr,
    pub relation: Relation,
    pub right: Expr,
    /// An absolute tolerance, or a share of a scale.
    pub tolerance: Option<Expr>,
    /// The scale, if the tolerance is a share of one.
    pub scale: Option<Expr>,
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Holds,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Plot {
    pub marks: Vec<PlotMark>,
    pub labels: [String; 2],
    pub units: [Unit; 2],
    pub log: [bool; 2],
    pub equal: bool,
    pub caption: String,
    pub id: Option<String>,
}

#[derive(Clone, Debug, Hash)]
pub struct PlotMark {
    pub kind: MarkKind,
    /// Its arguments in order, but for its label.
    pub operands: Vec<Expr>,
    pub label: String,
    /// Names each case's line.
    pub case_label: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MarkKind {
    Line,
    Points,
    Band,
    Histogram,
    Arrows,
    Heatmap,
    Image,
}

impl Claim {
    pub fn expressions(&self) -> Vec<&Expr> {
        let optional = [&self.tolerance, &self.scale, &self.filter]
            .into_iter()
            .flatten();
        [&self.left, &self.right]
            .into_iter()
            .chain(optional)
            .collect()
    }
}

impl PlotMark {
    pub fn expressions(&self) -> Vec<&Expr> {
        self.operands.iter().chain(&self.case_label).collect()
    }
}

impl Expr {
    pub fn inputs(&self) -> BTreeSet<Slot> {
        let mut slots = BTreeSet::new();
        self.walk(&mut |node| {
            if let Node::Expr(Expr {
                kind: ExprKind::Input(slot),
                ..
            }) = node
            {
                slots.insert(*slot);
            }
        });
        slots
    }
}

impl Instruction {
    /// Every expression that it evaluates itself. A sweep's body is not among them.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Bind(_, source, _) => match source {
                Source::Map(value) => vec![value],
                Source::List(items)
                | Source::Grid(items)
                | Source::Series {
                    operands: items, ..
                } => items.iter().collect(),
                Source::Generate { operands, .. } | Source::Interpolate { operands, .. } => {
                    operands.iter().collect()
                }
                Source::Data(_) => Vec::new(),
                Source::Every { ends, .. } => ends.iter().collect(),
                Source::Extreme { value, key, .. } => vec![value, key],
                Source::Cumulative { value, .. } => vec![value],
                Source::Summarise {
                    summary: Summary::Deviation,
                    value,
                    filter,
                    ..
                } => [value].into_iter().chain(filter).collect(),
                Source::Summarise {
                    summary: Summary::Quantile(share),
                    value,
                    filter,
                    ..
                } => [value, share].into_iter().chain(filter).collect(),
                Source::Call(call) => call
                    .arguments
                    .iter()
                    .map(|argument| &argument.1)
                    .chain(&call.guard)
                    .collect(),
                Source::Reduce { value, filter, .. } => [value].into_iter().chain(filter).collect(),
                Source::Pick {
                    value, position, ..
                } => vec![value, position],
            },
            Self::Pass(pass) => pass.expressions(),
            Self::Run(run) => {
                let sizes = run.sizes.iter().map(|(_, size)| size);
                let given = sizes.chain(run.settings.iter().map(|(_, value)| value));
                [&run.steps, &run.every].into_iter().chain(given).collect()
            }
            Self::Sweep(sweep) => vec![&sweep.list, &sweep.value],
            Self::Output(statement) => match &statement.shows {
                Shows::Expectation(claim) => claim.expressions(),
                Shows::Print { values, .. } => values.iter().map(|(_, value)| value).collect(),
                Shows::Plot(plot) => plot.marks.iter().flat_map(PlotMark::expressions).collect(),
                Shows::Quote(value) => vec![value],
            },
        }
    }

    /// Adds the slots that it reads, in a sweep's body too.
    pub fn add_inputs(&self, slots: &mut BTreeSet<Slot>) {
        slots.extend(self.expressions().into_iter().flat_map(Expr::inputs));
        if let Self::Sweep(sweep) = self {
            sweep
                .body
                .iter()
                .for_each(|instruction| instruction.add_inputs(slots));
        }
    }

    /// The slots that it may fill.
    pub fn outputs(&self) -> std::ops::Range<Slot> {
        match self {
            Self::Bind(slot, ..) => *slot..*slot + 1,
            Self::Run(run) => {
                run.first_slot..run.slot_about(run.program.collections.next_idx(), RowFact::Index)
            }
            Self::Pass(pass) => pass.slots.clone(),
            Self::Sweep(sweep) => sweep.result..sweep.result + 1,
            Self::Output(_) => Slot::new(0)..Slot::new(0),
        }
    }
}
