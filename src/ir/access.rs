//! The state that a procedure's steps read and write.

use std::collections::BTreeSet;

use super::{ColumnId, Expr, ExprKind, Facts, Node, Step, Stmt};

/// The state that some steps touch.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The columns that they name in the row being worked on, whether to read or to write.
    pub named: BTreeSet<ColumnId>,
    /// Those of `named` whose earlier value they may need.
    pub reads: BTreeSet<ColumnId>,
    pub writes: BTreeSet<ColumnId>,
    /// The columns that they assign in rows that they pick. Those count as loaded too.
    pub stores: BTreeSet<ColumnId>,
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
            Step::Snapshot(_, statements) | Step::Rows(_, statements) => statements
                .iter()
                .for_each(|statement| self.add_statement(statement)),
            Step::Scatter(scatter) => {
                step.walk(&mut |node| self.note(node));
                self.replace(scatter.result);
            }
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
                self.replace(*column);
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

    fn replace(&mut self, column: ColumnId) {
        for set in [&mut self.named, &mut self.writes, &mut self.replaced] {
            set.insert(column);
        }
    }

    fn note(&mut self, node: Node) {
        self.facts.note(node);
        match node {
            Node::Expr(Expr {
                kind: ExprKind::State(column),
                ..
            }) => self.read(*column),
            Node::Stmt(Stmt::Assign(place, _)) => match place.root().kind {
                ExprKind::State(column) => _ = self.writes.insert(column),
                ExprKind::Load(column, _) => _ = self.stores.insert(column),
                _ => {}
            },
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

    /// The columns that they change in any row.
    pub fn changes(&self) -> BTreeSet<ColumnId> {
        &self.writes | &self.stores
    }

    /// The columns that a value reads in any row.
    pub fn columns_of(value: &Expr) -> BTreeSet<ColumnId> {
        let mut access = Self::default();
        value.walk(&mut |node| access.note(node));
        &access.named | &access.facts.loads
    }
}
