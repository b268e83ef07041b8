//! Visits every expression and statement under a node, parents first.

use super::{Expr, ExprKind, LocalId, Near, Reduce, Stmt};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

/// Whether evaluating some code is sure to evaluate a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    Maybe,
}

/// Hands the direct children of a node to two closures. One macro serves shared and mutable references.
macro_rules! children {
    (expr [$($borrow:tt)+] $kind:expr, $iter:ident, $on_expr:expr, $on_stmt:expr) => {
        match $($borrow)+ $kind {
            ExprKind::Compose(parts) | ExprKind::Apply(_, parts) | ExprKind::Call(_, parts) | ExprKind::Shader(_, parts) => {
                parts.$iter().for_each($on_expr)
            }
            ExprKind::Part(inner, _) | ExprKind::Load(_, inner) => $on_expr(inner),
            ExprKind::Index(whole, index) => {
                $on_expr(whole);
                $on_expr(index);
            }
            ExprKind::Choose(parts) => parts.$iter().for_each($on_expr),
            ExprKind::Near(near) => {
                let Near { place, here, reach, sides } = $($borrow)+ **near;
                [place, here, reach].into_iter().chain(sides).for_each($on_expr);
            }
            ExprKind::Reduce(reduce) => {
                let Reduce { value, filter, .. } = $($borrow)+ **reduce;
                filter.$iter().for_each($on_expr);
                $on_expr(value);
            }
            ExprKind::Derivative(derivative) => derivative.arguments.$iter().for_each($on_expr),
            ExprKind::Block(statements, value) => {
                statements.$iter().for_each($on_stmt);
                $on_expr(value);
            }
            _ => {}
        }
    };
    (stmt $statement:expr, $iter:ident, $on_expr:expr, $on_stmt:expr) => {
        match $statement {
            Stmt::Let(_, value) | Stmt::Var(_, value) | Stmt::Return(value) => $on_expr(value),
            Stmt::Assign(place, value) => {
                $on_expr(place);
                $on_expr(value);
            }
            Stmt::If(condition, then, otherwise) => {
                $on_expr(condition);
                then.$iter().chain(otherwise).for_each($on_stmt);
            }
            Stmt::For(_, bounds, body) => {
                bounds.$iter().for_each($on_expr);
                body.$iter().for_each($on_stmt);
            }
            Stmt::Break | Stmt::Continue => {}
        }
    };
}

impl Expr {
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(Node::Expr(self));
        children!(
            expr [&] self.kind,
            iter,
            |expr: &'a Expr| Expr::walk(expr, visit),
            |stmt| Stmt::walk(stmt, visit)
        );
    }

    /// Hands over its operands and, of a block, the values that it binds before any control flow.
    pub fn each_operand(&mut self, visit: &mut dyn FnMut(&mut Expr, Need)) {
        // The first operand of these decides whether the others are evaluated.
        let is_conditional = match &self.kind {
            ExprKind::Choose(_) => true,
            ExprKind::Reduce(reduce) => reduce.filter.is_some(),
            _ => false,
        };
        let mut need = Need::Always;
        let mut on_operand = |operand: &mut Expr| {
            visit(operand, need);
            if is_conditional {
                need = Need::Maybe;
            }
        };
        children!(expr [&mut] self.kind, iter_mut, |expr: &mut Expr| on_operand(expr), |stmt| {
            if let Stmt::Let(_, value) = stmt {
                on_operand(value);
            }
        });
    }

    /// Children first, so that what `change` puts in is not visited again.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        children!(
            expr [&mut] self.kind,
            iter_mut,
            |expr: &mut Expr| Expr::rewrite(expr, change),
            |stmt| Stmt::rewrite(stmt, change)
        );
        change(self);
    }
}

impl Node<'_> {
    /// The variable that it declares.
    pub fn declared(self) -> Option<LocalId> {
        match self {
            Self::Stmt(
                Stmt::Let(variable, _) | Stmt::Var(variable, _) | Stmt::For(variable, ..),
            ) => Some(variable.id),
            Self::Expr(Expr {
                kind: ExprKind::Reduce(reduce),
                ..
            }) => Some(reduce.row.id),
            _ => None,
        }
    }
}

impl Stmt {
    /// Hands over the expressions of a statement that has no control flow.
    pub fn each_operand(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        children!(stmt self, iter_mut, |expr: &mut Expr| visit(expr), |_| ());
    }
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(Node::Stmt(self));
        children!(stmt self, iter, |expr: &'a Expr| Expr::walk(expr, visit), |stmt| Stmt::walk(stmt, visit));
    }

    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        children!(
            stmt self,
            iter_mut,
            |expr: &mut Expr| Expr::rewrite(expr, change),
            |stmt| Stmt::rewrite(stmt, change)
        );
    }
}
