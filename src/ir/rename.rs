//! Copies of expressions with variables of their own, which can stand inside other code.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Expr, ExprKind, LocalId, Locals, Node, Stmt, Type, Variable};

impl Expr {
    /// A copy in which each variable that it declares is a new one, and each other is what `free` gives for it.
    pub fn substituted(&self, locals: &mut Locals, free: &dyn Fn(LocalId) -> Option<Expr>) -> Expr {
        let mut fresh = BTreeMap::new();
        self.walk(&mut |node: Node| {
            if let Some(id) = node.declared() {
                fresh
                    .entry(id)
                    .or_insert_with(|| locals.temporary(Type::Bool).id);
            }
        });

        let mut copy = self.clone();
        copy.rewrite(&mut |expr| match &mut expr.kind {
            ExprKind::Local(id) => match fresh.get(id) {
                Some(new) => *id = *new,
                None => free(*id)
                    .into_iter()
                    .for_each(|value| expr.kind = value.kind),
            },
            _ => expr.each_declared(&mut |variable| variable.id = fresh[&variable.id]),
        });
        copy
    }

    /// A copy of an expression that reads only its own variables.
    pub fn renumbered(&self, locals: &mut Locals) -> Expr {
        self.substituted(locals, &|_| None)
    }

    /// It hashes alike however its variables are named and numbered, and its units spelled.
    pub fn anonymous(&self) -> Expr {
        let plain = |ty: &mut Type| {
            if matches!(ty.element(), Type::Float(_)) {
                *ty = ty.with_element(Type::plain());
            }
        };
        let mut copy = self.renumbered(&mut Locals::default());
        copy.rewrite(&mut |expr| {
            plain(&mut expr.ty);
            expr.each_declared(&mut |variable| {
                variable.name = Arc::default();
                plain(&mut variable.ty);
            });
        });
        copy
    }

    /// The variables of this node, and not those of the expressions under it.
    fn each_declared(&mut self, visit: &mut dyn FnMut(&mut Variable)) {
        match &mut self.kind {
            ExprKind::Block(statements, _) => each_declared(statements, visit),
            ExprKind::Reduce(reduce) => visit(&mut reduce.row),
            _ => {}
        }
    }
}

fn each_declared(statements: &mut [Stmt], visit: &mut dyn FnMut(&mut Variable)) {
    for statement in statements {
        match statement {
            Stmt::Let(variable, _) | Stmt::Var(variable, _) => visit(variable),
            Stmt::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|arm| each_declared(arm, visit)),
            Stmt::For(counter, _, body) => {
                visit(counter);
                each_declared(body, visit);
            }
            Stmt::Assign(..) | Stmt::Break | Stmt::Continue | Stmt::Return(_) => {}
        }
    }
}
