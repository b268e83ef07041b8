//! Kahan's summation, whose error is about two roundings of the sum of magnitudes however many terms there are.

use crate::ir::{Expr, Locals, Op, Stmt, Variable};

pub struct CompensatedSum {
    /// The plain sum. It stands in where a term is not finite, which spoils the others.
    plain: Variable,
    total: Variable,
    /// By how much rounding has made `total` too large.
    excess: Variable,
}

impl CompensatedSum {
    /// `plain` has been declared, as zero.
    pub fn declare(plain: &Variable, locals: &mut Locals, statements: &mut Vec<Stmt>) -> Self {
        let [total, excess] = ["compensated", "excess"].map(|name| {
            let variable = locals.named(name.into(), plain.ty.clone());
            statements.push(Stmt::Var(variable.clone(), Expr::zero(&plain.ty)));
            variable
        });
        Self {
            plain: plain.clone(),
            total,
            excess,
        }
    }

    pub fn add(&self, term: Expr, locals: &mut Locals, statements: &mut Vec<Stmt>) {
        let Self {
            plain,
            total,
            excess,
        } = self;
        let term = locals.bind(term, statements);
        statements.push(Stmt::Assign(
            plain.read(),
            plain.read().with(Op::Add, term.clone()),
        ));
        let corrected = locals.bind(term.with(Op::Subtract, excess.read()), statements);
        // Without these holds, a compiler would simplify the excess to zero.
        let next = total
            .read()
            .with(Op::Add, corrected.clone())
            .unary(Op::Hold);
        let next = locals.bind(next, statements);
        let added = next
            .clone()
            .with(Op::Subtract, total.read())
            .unary(Op::Hold);
        statements.push(Stmt::Assign(
            excess.read(),
            added.with(Op::Subtract, corrected),
        ));
        statements.push(Stmt::Assign(total.read(), next));
    }

    pub fn result(&self) -> Expr {
        self.total
            .read()
            .finiteness()
            .choose(self.total.read(), self.plain.read())
    }
}
