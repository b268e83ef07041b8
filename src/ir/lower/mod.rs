//! The passes, from IR to IR, that leave only what the back ends take. In order:
//!
//! | Pass | Replaces | With |
//! |---|---|---|
//! | `hoist` | a loop that is the same for every row | a variable, or a step before |
//! | `reductions` | [`ExprKind::Reduce`] | a loop, or two stages of loops |
//! | `derivatives` | [`ExprKind::Derivative`] | calls of a dual function |
//! | `snapshots` | [`Step::Snapshot`] | steps whose rows can run in any order |
//!
//! In tests and debug builds the IR is validated after each.

mod derivatives;
mod hoist;
mod reductions;
mod slopes;
mod snapshots;
mod sums;

mod validate;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{
    CollectionId, Column, Expr, ExprKind, Facts, Function, Locals, Program, Step, Stmt, Variable,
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

pub fn program(checked: &Program) -> Lowered {
    let mut program = checked.clone();
    let mut lowering = Lowering::default();
    validate::program(&program, Stage::Checked);

    rewrite_steps(&mut program, &mut hoist::into_steps);
    validate::program(&program, Stage::Checked);

    rewrite_steps(&mut program, &mut reductions::into_stages);
    validate::program(&program, Stage::Checked);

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
        let lowered = Function::new(
            function.name.clone(),
            function.parameters.clone(),
            function.result.clone(),
            body,
            function.facts.declared(),
        );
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
            reductions::into_loop(expr, &mut locals)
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
            Step::Snapshot(..) | Step::Rows(..) => pass(&mut procedure, step),
        }
    }
    procedure.steps
}
