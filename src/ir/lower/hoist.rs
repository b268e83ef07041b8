//! Takes the loops that are the same for every row out of a row's work, so that each runs once.

use std::collections::HashMap;

use super::Procedure;
use crate::fingerprint::Fingerprint;
use crate::ir::rows::{declared_in, free_locals, take_invariant_loops};
use crate::ir::{Expr, ExprKind, Facts, Locals, Need, Program, Step};

/// Binds such loops of a reduction to variables before it.
pub fn out_of_reduction(expr: &mut Expr, locals: &mut Locals) {
    if !matches!(expr.kind, ExprKind::Reduce(_)) {
        return;
    }
    let own = declared_in(expr);
    let is_invariant = |part: &Expr| free_locals(part).is_disjoint(&own);
    let mut before = Vec::new();
    expr.each_operand(&mut |operand, need| {
        take_invariant_loops(operand, need, &is_invariant, &mut |invariant| {
            locals.bind(invariant, &mut before)
        });
    });
    *expr = Expr::block(before, expr.take());
}

/// Gives each reduction of a procedure's statement, and each other such loop, a step of its own before it.
pub fn into_steps(procedure: &mut Procedure, mut step: Step) {
    if let Step::Snapshot(collection, statements) = &mut step {
        let mut hoister = Hoister {
            procedure,
            stored: HashMap::new(),
        };
        for statement in statements {
            statement.each_operand(&mut |expr| {
                hoister.reductions(expr, Need::Always);
                if collection.is_some() {
                    hoister.loops(expr, Need::Always);
                }
            });
        }
    }
    procedure.steps.push(step);
}

struct Hoister<'a, 'p> {
    procedure: &'a mut Procedure<'p>,
    /// One `where` may stand in several reductions, and what it computes is stored once.
    stored: HashMap<Fingerprint, Expr>,
}

impl Hoister<'_, '_> {
    /// Innermost first.
    fn reductions(&mut self, expr: &mut Expr, need: Need) {
        expr.each_operand(&mut |operand, own| self.reductions(operand, need.max(own)));
        if !matches!(expr.kind, ExprKind::Reduce(_)) {
            return;
        }
        expr.each_operand(&mut |operand, own| self.loops(operand, need.max(own)));
        let may_run_anyway = need == Need::Always || !Facts::of(expr).can_fault;
        if may_run_anyway && stands_alone(self.procedure.program, expr) {
            *expr = self.store(expr.take());
        }
    }

    fn loops(&mut self, expr: &mut Expr, need: Need) {
        if !Facts::of(expr).loops {
            return;
        }
        // Storing adds columns, and only those that there are now are asked about.
        let columns = Program {
            columns: self.procedure.program.columns.clone(),
            ..Program::default()
        };
        take_invariant_loops(
            expr,
            need,
            &|part| stands_alone(&columns, part),
            &mut |part| self.store(part),
        );
    }

    fn store(&mut self, value: Expr) -> Expr {
        let stored = self.stored.entry(Fingerprint::of(&value));
        stored
            .or_insert_with(|| self.procedure.store("", value, None))
            .clone()
    }
}

/// Whether it needs neither a row nor a variable of its statement.
fn stands_alone(program: &Program, expr: &Expr) -> bool {
    program.collections_of(expr).is_empty() && free_locals(expr).is_empty()
}
