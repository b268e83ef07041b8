//! Programs: state in columns, and procedures as steps over them.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{
    ByCollection, ByColumn, CollectionId, ColumnId, Expr, ExprKind, Facts, Node, Numbers,
    Reduction, Stmt, Type,
};
use crate::diagnostic::Span;

/// The most rows of a collection, and the most cases of a value.
pub const MOST_CASES: usize = 1 << 24;

const DEFAULT_EXTENT: [usize; 3] = [64, 1, 1];

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub name: Arc<str>,
    pub collections: ByCollection<Collection>,
    pub columns: ByColumn<Column>,
    pub start: Vec<Step>,
    pub main: Vec<Step>,
    /// Computes what a live page draws.
    pub show: Vec<Step>,
    pub facts: Facts,
    /// The sizes for which it was lowered.
    pub sizes: BTreeMap<CollectionId, [usize; 3]>,
    /// For a column that a search loads, how best to order the rows that search.
    pub tours: BTreeMap<ColumnId, Tour>,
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

/// An order of a collection's rows in which neighbours follow each other. Rows may run in any, and this is the fastest.
#[derive(Clone, Copy, Debug)]
pub struct Tour {
    pub collection: CollectionId,
    /// It lists the rows' numbers.
    pub order: ColumnId,
}

#[derive(Clone, Debug, Hash)]
pub enum Spacing {
    /// In metres.
    Fixed(Numbers),
    /// A singleton's field, which a run sets.
    Set(ColumnId),
}

impl Spacing {
    pub fn metres(metres: f64) -> Self {
        Self::Fixed(Numbers([metres].into()))
    }
}

/// What lies past a lattice's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Boundary {
    Wall,
    Periodic,
}

#[derive(Clone, Debug, Hash)]
pub enum Shape {
    Table {
        capacity: Option<usize>,
    },
    Lattice {
        dimensions: usize,
        spacing: Spacing,
        boundaries: [Boundary; 3],
        size: Option<[usize; 3]>,
    },
    /// One row for each stretch of another collection's rows, to reduce it in parallel.
    Stretches(CollectionId),
}

impl Shape {
    /// Its size along x, y and z, if its declaration fixes that.
    pub fn declared_extent(&self) -> Option<[usize; 3]> {
        match *self {
            Self::Table { capacity } => capacity.map(|rows| [rows, 1, 1]),
            Self::Lattice { size, .. } => size,
            Self::Stretches(_) => None,
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Column {
    /// The singleton or collection that declares it. Empty for one that the compiler made.
    pub owner: Arc<str>,
    pub name: Arc<str>,
    /// Where its field is declared.
    pub span: Span,
    pub ty: Type,
    /// `None` for a singleton's field.
    pub collection: Option<CollectionId>,
    pub host: bool,
    /// The compiler made it, and nothing outside the program reads it.
    pub scratch: bool,
    pub default: Numbers,
    /// The values of the first rows, end to end, if the declaration lists any.
    pub listed: Numbers,
}

impl Column {
    pub fn new(name: &str, ty: Type, collection: Option<CollectionId>) -> Self {
        let default = Numbers(ty.default().into());
        let listed = Numbers(Arc::default());
        Self {
            owner: Arc::default(),
            name: name.into(),
            span: Span::default(),
            ty,
            collection,
            host: false,
            scratch: false,
            default,
            listed,
        }
    }

    pub fn scratch(name: &str, ty: Type, collection: Option<CollectionId>) -> Self {
        Self {
            scratch: true,
            ..Self::new(name, ty, collection)
        }
    }

    pub fn initial(&self, rows: usize) -> Vec<f64> {
        let default = &self.default.0;
        // Zeros take no memory until they are written, which in a run on an adapter they never are.
        let mut values = if default.iter().all(|number| number.to_bits() == 0) {
            vec![0.0; default.len() * rows]
        } else {
            default.repeat(rows)
        };
        let listed = self.listed.0.len().min(values.len());
        values[..listed].copy_from_slice(&self.listed.0[..listed]);
        values
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Step {
    /// A statement of a procedure, for each row of a collection or once. Every row reads the state as it was before.
    Snapshot(Option<CollectionId>, Vec<Stmt>),
    /// Lowered to a sort and a fold.
    Scatter(Box<Scatter>),
    /// Runs for each row of a collection, or once. Rows run in any order: it never loads a column that it writes in its
    /// own row, and a place that one row stores to is left alone by the others.
    Rows(Option<CollectionId>, Vec<Stmt>),
    /// The condition is a singleton's field.
    If(ColumnId, Vec<Step>, Vec<Step>),
    /// Counts the first column up to the second. `turns` is how many to dispatch at a time, if that is known.
    For {
        counter: ColumnId,
        end: ColumnId,
        turns: Option<usize>,
        body: Vec<Step>,
    },
}

/// Gives each row of a column the reduction over the rows that name it.
#[derive(Clone, Debug, Hash)]
pub struct Scatter {
    pub reduction: Reduction,
    /// The next three are columns of this.
    pub source: CollectionId,
    pub value: Expr,
    /// The others are evaluated only where this holds.
    pub filter: Option<Expr>,
    pub row: Expr,
    pub result: ColumnId,
}

impl Scatter {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.filter.iter().chain([&self.row, &self.value])
    }

    pub fn where_kept(&self, kept: Expr, otherwise: Expr) -> Expr {
        match &self.filter {
            Some(filter) => filter.clone().choose(kept, otherwise),
            None => kept,
        }
    }
}

impl Step {
    /// Visits the code of a step that is no `if` or `for`.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        match self {
            Self::Snapshot(_, statements) | Self::Rows(_, statements) => statements
                .iter()
                .for_each(|statement| statement.walk(visit)),
            Self::Scatter(scatter) => scatter.operands().for_each(|operand| operand.walk(visit)),
            Self::If(..) | Self::For { .. } => {}
        }
    }
}

impl Program {
    pub fn add_column(&mut self, column: Column) -> ColumnId {
        self.columns.push(column)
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
        let mut extents = Extents(ByCollection::new());
        for (id, collection) in self.collections.iter_enumerated() {
            let extent = match &collection.shape {
                Shape::Stretches(whole) => Some([extents.rows(Some(*whole)).isqrt(), 1, 1]),
                shape => shape.declared_extent().or(given.get(&id).copied()),
            };
            extents.0.push(extent.unwrap_or(DEFAULT_EXTENT));
        }
        extents
    }

    /// Each column's rows, end to end, as they are declared.
    pub fn initial_state(&self, extents: &Extents) -> ByColumn<Vec<f64>> {
        let initial = |column: &Column| column.initial(extents.rows(column.collection));
        self.columns.iter().map(initial).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Extents(pub ByCollection<[usize; 3]>);

impl Extents {
    /// A singleton has one row.
    pub fn rows(&self, collection: Option<CollectionId>) -> usize {
        collection.map_or(1, |id| self.0[id].iter().product())
    }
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

/// Visits each step that is no `if` or `for`, with its collection.
pub fn each_leaf<'p>(steps: &'p [Step], visit: &mut impl FnMut(&'p Step, Option<CollectionId>)) {
    for step in steps {
        match step {
            Step::Snapshot(collection, _) | Step::Rows(collection, _) => visit(step, *collection),
            Step::Scatter(scatter) => visit(step, Some(scatter.source)),
            Step::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|steps| each_leaf(steps, visit)),
            Step::For { body, .. } => each_leaf(body, visit),
        }
    }
}
