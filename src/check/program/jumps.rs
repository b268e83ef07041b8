//! `break`, `continue` and `return` in a procedure.
//!
//! Each loop and each procedure that is left early has a flag. A jump clears it, and the statements after one that may
//! jump stand in an `if` on it. A `break` also ends its loop's count, so the turns that it skips are never begun.

use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{Column, ColumnId, Expr, Step, Stmt, Type};
use crate::syntax::ast;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// A loop's turn, or a procedure's body.
#[derive(Clone, Debug, Default)]
pub struct Exit {
    /// A loop's counter and its end.
    bounds: Option<[ColumnId; 2]>,
    /// True until it is left. There is none before the first jump.
    going: Option<ColumnId>,
    jumps: usize,
    /// A jump ends the whole loop.
    pub is_broken: bool,
}

impl Checker<'_> {
    /// The steps of a procedure's body or, given its bounds, of a loop's.
    pub(super) fn leavable(
        &mut self,
        bounds: Option<[ColumnId; 2]>,
        body: &[ast::Stmt],
    ) -> (Vec<Step>, Exit) {
        self.frame.exits.push(Exit {
            bounds,
            ..Exit::default()
        });
        let (mut steps, ()) = self.collect_steps(|checker| checker.procedure_block(body));
        let exit = self.frame.exits.pop().expect("it was pushed above");
        if let Some(going) = exit.going {
            let begin = Stmt::Assign(self.program.program.state(going), Expr::bool(true));
            steps.insert(0, Step::Snapshot(None, vec![begin]));
        }
        (steps, exit)
    }

    pub(super) fn procedure_block(&mut self, statements: &[ast::Stmt]) {
        self.scoped(|checker| {
            let mut rest = statements;
            let mut guard = None;
            while !rest.is_empty() {
                let (steps, ()) = checker.collect_steps(|checker| checker.until_a_jump(&mut rest));
                match guard {
                    Some(going) => checker
                        .program
                        .steps
                        .push(Step::If(going, steps, Vec::new())),
                    None => checker.program.steps.extend(steps),
                }
                guard = checker.innermost_exit().going;
            }
        });
    }

    /// Takes statements up to the first that may jump.
    fn until_a_jump(&mut self, rest: &mut &[ast::Stmt]) {
        let jumps = self.innermost_exit().jumps;
        while let Some(statement) = rest.split_off_first() {
            self.frame.known.broken |= self.procedure_statement(statement, rest).is_err();
            if self.innermost_exit().jumps != jumps {
                return;
            }
        }
    }

    fn innermost_exit(&self) -> &Exit {
        self.frame
            .exits
            .last()
            .expect("a statement stands in a procedure")
    }

    pub(super) fn jump(&mut self, jump: Jump, span: Span) -> Checked<()> {
        let innermost = self.frame.exits.len() - 1;
        if jump != Jump::Return && innermost == 0 {
            return self.error(
                span,
                "`break` and `continue` stand only inside a `for` loop",
            );
        }
        let outermost = if jump == Jump::Return { 0 } else { innermost };
        let program = &mut self.program.program;
        let mut statements = Vec::new();
        for exit in &mut self.frame.exits[outermost..] {
            let going = *exit.going.get_or_insert_with(|| {
                program.add_column(Column::scratch("going", Type::Bool, None))
            });
            statements.push(Stmt::Assign(program.state(going), Expr::bool(false)));
            exit.jumps += 1;
            if let Some([counter, end]) = exit.bounds.filter(|_| jump != Jump::Continue) {
                statements.push(Stmt::Assign(program.state(end), program.state(counter)));
                exit.is_broken = true;
            }
        }
        self.program.steps.push(Step::Snapshot(None, statements));
        Ok(())
    }
}
