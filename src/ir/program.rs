//! Programs: state in columns, and procedures as steps over them.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{CollectionId, ColumnId, Expr, ExprKind, Facts, Node, Numbers, Stmt, Type};

/// The most rows of a collection, and the most cases of a value.
pub const MOST_CASES: usize = 1 << 24;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub name: Arc<str>,
    pub collections: Vec<Collection>,
    pub columns: Vec<Column>,
    pub start: Vec<Step>,
    pub main: Vec<Step>,
    /// Computes what a live page draws.
    pub show: Vec<Step>,
    pub facts: Facts,
}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            &self.name,
            &self.collections,
            &self.columns,
            &self.start,
            &self.main,
            &self.show,
        )
            .hash(state);
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Collection {
    pub name: Arc<str>,
    pub shape: Shape,
}

#[derive(Clone, Debug, Hash)]
pub enum Shape {
    Table {
        capacity: Option<usize>,
    },
    Lattice {
        dimensions: usize,
        spacing: Numbers,
        periodic: bool,
        size: Option<[usize; 3]>,
    },
    /// One row for each stretch of another collection's rows, to reduce it in parallel.
    Stretches(CollectionId),
}

#[derive(Clone, Debug, Hash)]
pub struct Column {
    /// The singleton or collection that declares it. Empty for one that the compiler made.
    pub owner: Arc<str>,
    pub name: Arc<str>,
    pub ty: Type,
    /// `None` for a singleton's field.
    pub collection: Option<CollectionId>,
    pub host: bool,
    /// It holds a value only within one run of a procedure, and nothing outside reads it.
    pub scratch: bool,
    pub default: Numbers,
    /// The values of the first rows, end to end, if the declaration lists any.
    pub listed: Numbers,
}

impl Column {
    pub fn new(name: &str, ty: Type, collection: Option<CollectionId>) -> Self {
        let (default, listed) = (Numbers(ty.default().into()), Numbers(Arc::default()));
        Self {
            owner: Arc::default(),
            name: name.into(),
            ty,
            collection,
            host: false,
            scratch: false,
            default,
            listed,
        }
    }

    pub fn initial(&self, rows: usize) -> Vec<f64> {
        let mut values = self.default.0.repeat(rows);
        let listed = self.listed.0.len().min(values.len());
        values[..listed].copy_from_slice(&self.listed.0[..listed]);
        values
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Step {
    /// Runs for each row of a collection, or once. It never loads a column that it writes, so rows run in any order.
    Rows(Option<CollectionId>, Vec<Stmt>),
    /// The condition is a singleton's field.
    If(ColumnId, Vec<Step>, Vec<Step>),
    /// Counts the first column up to the second. `turns` is how often, if that is known.
    For {
        counter: ColumnId,
        end: ColumnId,
        turns: Option<usize>,
        body: Vec<Step>,
    },
}

impl Program {
    pub fn add_column(&mut self, column: Column) -> ColumnId {
        self.columns.push(column);
        self.columns.len() - 1
    }

    pub fn state(&self, column: ColumnId) -> Expr {
        Expr::new(
            ExprKind::State(column),
            self.columns[column].ty.clone(),
            Default::default(),
        )
    }

    /// Each collection's size along x, y and z: the declared one, else the `given` one, else the default.
    pub fn extents(&self, given: &BTreeMap<CollectionId, [usize; 3]>) -> Extents {
        let mut extents: Vec<[usize; 3]> = Vec::new();
        for (id, collection) in self.collections.iter().enumerate() {
            let declared = match collection.shape {
                Shape::Table { capacity } => capacity.map(|rows| [rows, 1, 1]),
                Shape::Lattice { size, .. } => size,
                Shape::Stretches(whole) => {
                    Some([extents[whole].iter().product::<usize>().isqrt(), 1, 1])
                }
            };
            extents.push(declared.or(given.get(&id).copied()).unwrap_or([64, 1, 1]));
        }
        Extents(extents)
    }
}

#[derive(Clone, Debug)]
pub struct Extents(pub Vec<[usize; 3]>);

impl Extents {
    /// A singleton has one row.
    pub fn rows(&self, collection: Option<CollectionId>) -> usize {
        collection.map_or(1, |id| self.0[id].iter().product())
    }
}

/// The state that some steps touch.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The columns that they name in the row being worked on, whether to read or to write.
    pub named: BTreeSet<ColumnId>,
    /// Those of `named` whose earlier value they may need.
    pub reads: BTreeSet<ColumnId>,
    pub writes: BTreeSet<ColumnId>,
    pub facts: Facts,
    /// Columns that have surely been written whole.
    replaced: BTreeSet<ColumnId>,
}

impl Access {
    pub fn of(steps: &[Step]) -> Self {
        let mut access = Self::default();
        steps.iter().for_each(|step| access.add(step));
        access
    }

    /// Takes in a step that follows those so far.
    pub fn add(&mut self, step: &Step) {
        match step {
            Step::Rows(_, statements) => statements
                .iter()
                .for_each(|statement| self.add_statement(statement)),
            Step::If(condition, then, otherwise) => {
                self.read(*condition);
                self.add_uncertain(then);
                self.add_uncertain(otherwise);
            }
            Step::For {
                counter, end, body, ..
            } => {
                self.read(*counter);
                self.read(*end);
                self.writes.insert(*counter);
                self.facts.loops = true;
                self.add_uncertain(body);
            }
        }
    }

    fn add_uncertain(&mut self, steps: &[Step]) {
        let replaced = self.replaced.clone();
        steps.iter().for_each(|step| self.add(step));
        self.replaced = replaced;
    }

    fn add_statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assign(
                Expr {
                    kind: ExprKind::State(column),
                    ..
                },
                value,
            ) => {
                value.walk(&mut |node| self.note(node));
                for set in [&mut self.named, &mut self.writes, &mut self.replaced] {
                    set.insert(*column);
                }
            }
            _ => statement.walk(&mut |node| self.note(node)),
        }
    }

    fn read(&mut self, column: ColumnId) {
        self.named.insert(column);
        if !self.replaced.contains(&column) {
            self.reads.insert(column);
        }
    }

    fn note(&mut self, node: Node) {
        self.facts.note(node);
        match node {
            Node::Expr(Expr {
                kind: ExprKind::State(column),
                ..
            }) => self.read(*column),
            Node::Stmt(Stmt::Assign(place, _)) => {
                if let ExprKind::State(column) = place.root().kind {
                    self.writes.insert(column);
                }
            }
            _ => {}
        }
    }

    /// The columns whose stored value must be fetched first: those read, and those that may be left as they were.
    pub fn needed(&self) -> BTreeSet<ColumnId> {
        self.reads
            .iter()
            .chain(self.writes.difference(&self.replaced))
            .copied()
            .collect()
    }
}

/// A program with what a live page adds to it: checks that latch, and columns for its widgets.
#[derive(Debug, Hash)]
pub struct LiveProgram {
    pub program: Arc<Program>,
    /// Counts the steps.
    pub step: ColumnId,
    /// `settings.dt`, if there is one.
    pub dt: Option<ColumnId>,
    pub checks: Vec<LiveCheck>,
    pub widgets: Vec<LiveWidget>,
}

#[derive(Debug, Hash)]
pub struct LiveCheck {
    pub name: Arc<str>,
    pub span: crate::diagnostic::Span,
    /// The first step after which it was false, or 0.
    pub failed_at: ColumnId,
    /// After how many steps it was false.
    pub failures: ColumnId,
}

#[derive(Debug, Default, Hash)]
pub struct LiveWidget {
    pub kind: String,
    pub text: BTreeMap<String, String>,
    pub fields: BTreeMap<String, LiveField>,
    pub steps: Option<u32>,
    /// The lattice that a picture shows.
    pub lattice: Option<CollectionId>,
}

/// A column, or a part of one.
#[derive(Clone, Debug, Hash)]
pub struct LiveField {
    pub column: ColumnId,
    pub offset: usize,
    pub ty: Type,
    /// It is recorded after every step.
    pub sampled: bool,
}

/// A size along up to three axes, or why it cannot be one.
pub fn extent_of(size: &[f64]) -> Result<[usize; 3], String> {
    if size.iter().any(|along| *along < 1.0) {
        return Err("a size must be at least 1".into());
    }
    let rows: f64 = size.iter().product();
    if rows > MOST_CASES as f64 {
        return Err(format!(
            "this makes {rows} cases, and the limit is 2^24 ({MOST_CASES})"
        ));
    }
    Ok([0, 1, 2].map(|axis| size.get(axis).map_or(1, |along| *along as usize)))
}

/// Visits each `Rows` step, with its collection.
pub fn each_leaf<'p>(steps: &'p [Step], visit: &mut impl FnMut(&'p Step, Option<CollectionId>)) {
    for step in steps {
        match step {
            Step::Rows(collection, _) => visit(step, *collection),
            Step::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|steps| each_leaf(steps, visit)),
            Step::For { body, .. } => each_leaf(body, visit),
        }
    }
}
