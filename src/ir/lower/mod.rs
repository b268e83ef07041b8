//! The passes, from IR to IR, that leave only what the back ends take. In order:
//!
//! | Pass | Replaces | With |
//! |---|---|---|
//! | `scatter` | [`Step::Scatter`] | a sort, and a fold of each run of rows |
//! | `near` | a loop over the rows that are [`ExprKind::Near`] a point | steps that build a grid, and a search of it |
//! | `hoist` | a loop that is the same for every row | a variable, or a step before |
//! | `reductions` | [`ExprKind::Reduce`] | a loop, or two stages of loops |
//! | `derivatives` | [`ExprKind::Derivative`] | calls of a dual function |
//! | `snapshots` | [`Step::Snapshot`] | steps whose rows can run in any order |
//!
//! In tests and debug builds the IR is validated after each.

mod derivatives;
mod fold;
mod hoist;
mod near;
mod reductions;
mod reuse;
mod scatter;
mod slopes;
mod snapshots;
mod sort;
mod sums;

#[cfg(test)]
mod tests;
mod validate;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{
    Access, Code, Collection, CollectionId, Column, ColumnId, Expr, ExprKind, Extents, Facts,
    Function, Locals, Program, Shape, Step, Stmt, Type, Variable, each_leaf,
};
use crate::fingerprint::Fingerprint;
use validate::Stage;

/// A program that has been through every pass. It keeps its columns and collections, and may gain scratch ones.
#[derive(Debug)]
pub struct Lowered(Program);

impl std::ops::Deref for Lowered {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

impl Lowered {
    pub fn sized(&self) -> Extents {
        self.extents(&self.sizes)
    }
}

/// `extents` are those of the checked program's collections.
pub fn program(checked: &Program, extents: &Extents) -> Lowered {
    let mut program = checked.clone();
    program.sizes = extents
        .0
        .iter_enumerated()
        .map(|(id, size)| (id, *size))
        .collect();
    let mut lowering = Lowering::default();
    validate::program(&program, Stage::Checked);

    if any_step(&program, |step| matches!(step, Step::Scatter(_))) {
        reuse::rewrite_steps(&mut program, scatter::into_folds);
    }
    validate::program(&program, Stage::WithoutScatters);

    if any_step(&program, |step| {
        Access::of(std::slice::from_ref(step)).facts.searches
    }) {
        reuse::rewrite_steps(&mut program, near::into_searches);
    }
    validate::program(&program, Stage::WithoutScatters);

    rewrite_steps(&mut program, &mut hoist::into_steps);
    validate::program(&program, Stage::WithoutScatters);

    rewrite_steps(&mut program, &mut reductions::into_stages);
    validate::program(&program, Stage::WithoutScatters);

    rewrite_steps(&mut program, &mut |procedure, mut step| {
        if let Step::Snapshot(_, statements) | Step::Rows(_, statements) = &mut step {
            lowering.code(&[], statements);
        }
        procedure.steps.push(step);
    });
    validate::program(&program, Stage::WithoutDerivatives);

    rewrite_steps(&mut program, &mut snapshots::into_copies);
    validate::program(&program, Stage::Lowered);
    Lowered(program)
}

fn any_step(program: &Program, test: impl Fn(&Step) -> bool) -> bool {
    let mut found = false;
    for steps in [&program.start, &program.main, &program.show] {
        each_leaf(steps, &mut |step, _| found = found || test(step));
    }
    found
}

pub fn functions(checked: &[Arc<Function>]) -> Vec<Arc<Function>> {
    let mut lowering = Lowering::default();
    checked
        .iter()
        .map(|function| lowering.function(function))
        .collect()
}

/// An expression that reads no variable and no state, such as a constant's or a proof's.
pub fn expression(checked: &Expr) -> Cow<'_, Expr> {
    if !Facts::of(checked).needs_lowering {
        return Cow::Borrowed(checked);
    }
    let mut statements = [Stmt::Return(checked.clone())];
    Lowering::default().code(&[], &mut statements);
    let [Stmt::Return(lowered)] = statements else {
        unreachable!("the passes over code rewrite only expressions");
    };
    Cow::Owned(lowered)
}

/// Lowers code and each function that it reaches, once.
#[derive(Default)]
struct Lowering {
    done: HashMap<Fingerprint, Arc<Function>>,
    derivatives: derivatives::Derivatives,
}

impl Lowering {
    fn function(&mut self, function: &Arc<Function>) -> Arc<Function> {
        if !function.facts.needs_lowering {
            validate::code(&function.parameters, &function.body, Stage::Lowered);
            return function.clone();
        }
        if let Some(done) = self.done.get(&function.fingerprint) {
            return done.clone();
        }
        let mut body = function.body.clone();
        self.code(&function.parameters, &mut body);
        let lowered = function.with_body(body);
        self.done.insert(function.fingerprint, lowered.clone());
        lowered
    }

    fn code(&mut self, parameters: &[Variable], statements: &mut [Stmt]) {
        let mut locals = Locals::after(parameters, statements);
        let mut pass = |stage: Stage, change: &mut dyn FnMut(&mut Expr)| {
            statements
                .iter_mut()
                .for_each(|statement| statement.rewrite(change));
            validate::code(parameters, statements, stage);
        };
        pass(Stage::Checked, &mut |expr| match &mut expr.kind {
            ExprKind::Call(callee, _) => *callee = self.function(callee),
            ExprKind::Derivative(derivative) => {
                derivative.function = self.function(&derivative.function)
            }
            _ => {}
        });
        pass(Stage::Checked, &mut |expr| {
            hoist::out_of_reduction(expr, &mut locals)
        });
        pass(Stage::WithoutReductions, &mut |expr| {
            near::into_comparison(expr, &mut locals);
            reductions::into_loop(expr, &mut locals);
        });
        pass(Stage::WithoutDerivatives, &mut |expr| {
            self.derivatives.expand(expr, &mut locals)
        });
    }
}

/// The steps that a pass has given so far, of a procedure or of a block in one.
struct Procedure<'a> {
    program: &'a mut Program,
    steps: Vec<Step>,
}

impl Procedure<'_> {
    /// Adds a step that stores the value in a new scratch column, and gives that column.
    fn store(&mut self, name: &str, value: Expr, collection: Option<CollectionId>) -> Expr {
        let column = self
            .program
            .add_column(Column::scratch(name, value.ty.clone(), collection));
        let stored = self.program.state(column).at(value.span);
        self.steps.push(Step::Snapshot(
            collection,
            vec![Stmt::Assign(stored.clone(), value)],
        ));
        stored
    }

    fn rows(&self, collection: Option<CollectionId>) -> usize {
        self.program.extents(&self.program.sizes).rows(collection)
    }

    /// A collection of the compiler's own. Work that shares one can share its dispatches too.
    fn collection(&mut self, name: &str, rows: usize) -> CollectionId {
        let name = format!("{name}_{rows}");
        let is_made = |id: &CollectionId| !self.program.sizes.contains_key(id);
        let collections = &self.program.collections;
        let known = collections
            .indices()
            .filter(is_made)
            .find(|id| *collections[*id].name == name);
        known.unwrap_or_else(|| {
            self.program.collections.push(Collection {
                name: name.into(),
                shape: Shape::Table {
                    capacity: Some(rows),
                },
            })
        })
    }

    fn column(&mut self, name: &str, ty: Type, collection: CollectionId) -> ColumnId {
        self.program
            .add_column(Column::scratch(name, ty, Some(collection)))
    }

    /// A new column that holds the value.
    fn stored(&mut self, name: &str, value: Expr, collection: CollectionId) -> ColumnId {
        self.store(name, value, Some(collection));
        self.program.columns.last_idx()
    }

    /// The column that the value is, or else a new one that holds it.
    fn in_column(&mut self, name: &str, value: Expr, collection: CollectionId) -> ColumnId {
        match value.kind {
            ExprKind::State(column)
                if self.program.columns[column].collection == Some(collection) =>
            {
                column
            }
            _ => self.stored(name, value, collection),
        }
    }

    fn step(&mut self, collection: CollectionId, fill: impl FnOnce(&mut Code)) {
        let mut locals = Locals::default();
        let mut code = Code::new(&mut locals);
        fill(&mut code);
        self.steps
            .push(Step::Rows(Some(collection), code.statements));
    }

    /// A new column that holds what the code gives.
    fn computed(
        &mut self,
        name: &str,
        collection: CollectionId,
        fill: impl FnOnce(&mut Code) -> Expr,
    ) -> ColumnId {
        let mut locals = Locals::default();
        let mut code = Code::new(&mut locals);
        let value = fill(&mut code);
        let column = self.column(name, value.ty.clone(), collection);
        code.assign(&self.program.state(column), value);
        self.steps
            .push(Step::Rows(Some(collection), code.statements));
        column
    }
}

/// A pass over programs. It is given each step that is no `if` or `for`, and adds the steps that replace it.
type StepPass<'a> = dyn FnMut(&mut Procedure, Step) + 'a;

fn rewrite_steps(program: &mut Program, pass: &mut StepPass) {
    let start = std::mem::take(&mut program.start);
    let main = std::mem::take(&mut program.main);
    let show = std::mem::take(&mut program.show);
    program.start = rewritten(program, start, pass);
    program.main = rewritten(program, main, pass);
    program.show = rewritten(program, show, pass);
}

fn rewritten(program: &mut Program, steps: Vec<Step>, pass: &mut StepPass) -> Vec<Step> {
    let mut procedure = Procedure {
        program,
        steps: Vec::new(),
    };
    for step in steps {
        match step {
            Step::If(condition, then, otherwise) => {
                let then = rewritten(procedure.program, then, pass);
                let otherwise = rewritten(procedure.program, otherwise, pass);
                procedure.steps.push(Step::If(condition, then, otherwise));
            }
            Step::For {
                counter,
                end,
                turns,
                body,
            } => {
                let body = rewritten(procedure.program, body, pass);
                procedure.steps.push(Step::For {
                    counter,
                    end,
                    turns,
                    body,
                });
            }
            Step::Snapshot(..) | Step::Scatter(_) | Step::Rows(..) => pass(&mut procedure, step),
        }
    }
    procedure.steps
}
