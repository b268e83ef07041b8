//! Lets a pass make a sort or a grid once, for as long as what it is made from stays the same.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Procedure;
use crate::fingerprint::Fingerprint;
use crate::ir::{
    Access, CollectionId, ColumnId, Expr, ExprKind, Facts, Locals, Program, Step, Stmt,
};

/// A `let` with more operations than this is not looked through.
const LARGEST_DEFINITION: u64 = 200;

/// What is true until one of the columns that it rests on changes.
#[derive(Clone)]
struct Until<T> {
    fact: T,
    columns: BTreeSet<ColumnId>,
}

/// What is known at a point of a procedure.
#[derive(Clone)]
struct Known<T> {
    /// The value of a scratch column, in terms of others.
    definitions: BTreeMap<ColumnId, Until<Expr>>,
    made: HashMap<Fingerprint, Until<T>>,
}

impl<T> Known<T> {
    fn nothing() -> Self {
        Self {
            definitions: BTreeMap::new(),
            made: HashMap::new(),
        }
    }

    fn forget(&mut self, changed: &BTreeSet<ColumnId>) {
        self.definitions.retain(|column, known| {
            !changed.contains(column) && known.columns.is_disjoint(changed)
        });
        self.made
            .retain(|_, known| known.columns.is_disjoint(changed));
    }
}

pub struct Reuse<T> {
    known: Known<T>,
    /// The columns that no step changes and no control sets. `None` within `start`.
    steady: Option<BTreeSet<ColumnId>>,
    /// What has been made from those alone, and the steps that make it, which go at the end of `start`.
    made_once: HashMap<Fingerprint, T>,
    prelude: Vec<Step>,
}

type Pass<T> = fn(&mut Procedure, &mut Reuse<T>, Step);

/// As [`super::rewrite_steps`], for a pass that makes things of type `T`.
pub fn rewrite_steps<T: Clone>(program: &mut Program, pass: Pass<T>) {
    let mut reuse = Reuse {
        known: Known::nothing(),
        steady: None,
        made_once: HashMap::new(),
        prelude: Vec::new(),
    };
    let start = std::mem::take(&mut program.start);
    program.start = reuse.block(program, start, pass);

    let changing = &Access::of(&program.main).changes() | &Access::of(&program.show).changes();
    let is_steady = |id: &ColumnId| {
        let column = &program.columns[*id];
        let is_control = column.host && column.collection.is_none();
        !changing.contains(id) && !is_control
    };
    reuse.steady = Some(program.columns.indices().filter(is_steady).collect());
    let main = std::mem::take(&mut program.main);
    let show = std::mem::take(&mut program.show);
    [program.main, program.show] = [main, show].map(|steps| {
        reuse.known = Known::nothing();
        reuse.block(program, steps, pass)
    });
    program.start.append(&mut reuse.prelude);
}

impl<T: Clone> Reuse<T> {
    /// What `make` builds from these values, which are columns of `collection` or the same for all its rows.
    pub fn shared(
        &mut self,
        procedure: &mut Procedure,
        collection: CollectionId,
        values: Vec<Expr>,
        make: impl FnOnce(&mut Procedure, Vec<Expr>) -> T,
    ) -> T {
        let resolved: Vec<Expr> = values.iter().map(|value| self.resolved(value)).collect();
        let key = Fingerprint::of(&(
            collection,
            resolved.iter().map(Expr::anonymous).collect::<Vec<_>>(),
        ));
        let columns: BTreeSet<ColumnId> = resolved.iter().flat_map(Access::columns_of).collect();

        // A fault belongs to the step that meets it.
        let can_fault = resolved.iter().any(|value| Facts::of(value).can_fault);
        if !can_fault
            && self
                .steady
                .as_ref()
                .is_some_and(|steady| columns.is_subset(steady))
        {
            let made = self.made_once.entry(key).or_insert_with(|| {
                let mut start = Procedure {
                    program: procedure.program,
                    steps: Vec::new(),
                };
                let made = make(&mut start, resolved);
                self.prelude.append(&mut start.steps);
                made
            });
            return made.clone();
        }
        let made = self.known.made.entry(key).or_insert_with(|| Until {
            fact: make(procedure, values),
            columns,
        });
        made.fact.clone()
    }

    /// The value with each `let` replaced by its definition, if that still holds.
    fn resolved(&self, value: &Expr) -> Expr {
        let mut locals = Locals::default();
        let mut resolved = value.renumbered(&mut locals);
        resolved.rewrite(&mut |expr| {
            if let ExprKind::State(column) = expr.kind
                && let Some(definition) = self.known.definitions.get(&column)
            {
                *expr = definition.fact.renumbered(&mut locals);
            }
        });
        resolved
    }

    fn block(&mut self, program: &mut Program, steps: Vec<Step>, pass: Pass<T>) -> Vec<Step> {
        let mut procedure = Procedure {
            program,
            steps: Vec::new(),
        };
        for mut step in steps {
            let changed = Access::of(std::slice::from_ref(&step)).changes();
            let definition = self.definition(procedure.program, &step);
            match &mut step {
                Step::If(_, then, otherwise) => {
                    for arm in [then, otherwise] {
                        self.inner_block(procedure.program, arm, pass);
                    }
                    procedure.steps.push(step);
                }
                Step::For { body, .. } => {
                    self.known.forget(&changed);
                    self.inner_block(procedure.program, body, pass);
                    procedure.steps.push(step);
                }
                _ => pass(&mut procedure, self, step),
            }
            self.known.forget(&changed);
            self.known.definitions.extend(definition);
        }
        procedure.steps
    }

    /// It may not run, so nothing that it makes is known after it.
    fn inner_block(&mut self, program: &mut Program, steps: &mut Vec<Step>, pass: Pass<T>) {
        let outer = self.known.clone();
        *steps = self.block(program, std::mem::take(steps), pass);
        self.known = outer;
    }

    fn definition(&self, program: &Program, step: &Step) -> Option<(ColumnId, Until<Expr>)> {
        let Step::Snapshot(collection, statements) = step else {
            return None;
        };
        let [
            Stmt::Assign(
                Expr {
                    kind: ExprKind::State(column),
                    ..
                },
                value,
            ),
        ] = &statements[..]
        else {
            return None;
        };
        // A column that is given one value must still be told from that value.
        let has_its_rows = program.collections_of(value).first() == collection.as_ref();
        if !program.columns[*column].scratch || !has_its_rows {
            return None;
        }
        let fact = self.resolved(value);
        let facts = Facts::of(&fact);
        let columns = Access::columns_of(&fact);
        let is_plain =
            !facts.loops && facts.size <= LARGEST_DEFINITION && !columns.contains(column);
        is_plain.then_some((*column, Until { fact, columns }))
    }
}
