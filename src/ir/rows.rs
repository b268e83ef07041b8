//! Expressions that vary over the rows of a collection, because they mention the row being worked on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{
    CollectionId, Expr, ExprKind, Facts, Function, LocalId, Locals, Need, Node, Program, Stmt,
    Type, Variable,
};
use crate::diagnostic::Span;

pub fn current_row(collection: CollectionId) -> Expr {
    Expr::new(ExprKind::Row(collection), Type::Integer, Span::default())
}

pub fn row_count(collection: CollectionId) -> Expr {
    Expr::new(ExprKind::Rows(collection), Type::Integer, Span::default())
}

impl Program {
    fn collection_named_by(&self, kind: &ExprKind) -> Option<CollectionId> {
        match kind {
            ExprKind::Row(collection) => Some(*collection),
            ExprKind::State(column) => self.columns[*column].collection,
            _ => None,
        }
    }

    /// The collections over whose rows the value varies.
    pub fn collections_of(&self, value: &Expr) -> BTreeSet<CollectionId> {
        let mut found = BTreeSet::new();
        value.walk(&mut |node| {
            if let Node::Expr(expr) = node {
                found.extend(self.collection_named_by(&expr.kind));
            }
        });
        found
    }

    /// The value in a given row, in place of the row being worked on.
    pub fn in_row(&self, mut column: Expr, row: &Expr) -> Expr {
        column.rewrite(
            &mut |expr| match (self.collection_named_by(&expr.kind), &expr.kind) {
                (Some(_), ExprKind::State(column)) => {
                    expr.kind = ExprKind::Load(*column, Box::new(row.clone()))
                }
                (Some(_), _) => *expr = row.clone(),
                (None, _) => {}
            },
        );
        column
    }

    /// Closure conversion: a function of the row that gives the column's value, and the arguments that it takes first.
    pub fn row_function(
        &self,
        name: Arc<str>,
        column: Expr,
        locals: &mut Locals,
    ) -> (Arc<Function>, Vec<Expr>) {
        let row = locals.named("row".into(), Type::Integer);
        let mut value = self.in_row(column, &row.read());
        let mut captured: Vec<(Expr, Variable)> = Vec::new();

        let mut own = declared_in(&value);
        own.insert(row.id);
        let is_invariant = |part: &Expr| free_locals(part).is_disjoint(&own);
        take_invariant_loops(&mut value, Need::Always, &is_invariant, &mut |invariant| {
            let parameter = locals.temporary(invariant.ty.clone());
            captured.push((invariant, parameter.clone()));
            parameter.read()
        });

        own.extend(captured.iter().map(|(_, parameter)| parameter.id));
        value.rewrite(&mut |expr| {
            let is_free = match expr.kind {
                ExprKind::State(_) => true,
                ExprKind::Local(id) => !own.contains(&id),
                _ => false,
            };
            if is_free {
                let known = captured
                    .iter()
                    .position(|(known, _)| is_same_variable(known, expr));
                let position = known.unwrap_or_else(|| {
                    captured.push((expr.clone(), locals.temporary(expr.ty.clone())));
                    captured.len() - 1
                });
                expr.kind = ExprKind::Local(captured[position].1.id);
            }
        });

        let (arguments, mut parameters): (Vec<Expr>, Vec<Variable>) = captured.into_iter().unzip();
        parameters.push(row);
        let result = value.ty.clone();
        let function = Function::unshared(
            name,
            parameters,
            result,
            vec![Stmt::Return(value)],
            Facts::default(),
        );
        (
            Arc::new(Function {
                is_row_function: true,
                ..function
            }),
            arguments,
        )
    }
}

fn is_same_variable(first: &Expr, second: &Expr) -> bool {
    match (&first.kind, &second.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::State(a), ExprKind::State(b)) => a == b,
        _ => false,
    }
}

/// Replaces each largest part that loops and `is_invariant` with what `keep` makes of it, so that it can run once.
/// A part that might fault stays, unless it is sure to be needed.
pub(super) fn take_invariant_loops(
    expr: &mut Expr,
    need: Need,
    is_invariant: &dyn Fn(&Expr) -> bool,
    keep: &mut dyn FnMut(Expr) -> Expr,
) {
    let facts = Facts::of(expr);
    if !facts.loops {
        return;
    }
    if is_invariant(expr) && (need == Need::Always || !facts.can_fault) {
        *expr = keep(expr.take());
        return;
    }
    expr.each_operand(&mut |operand, own| {
        take_invariant_loops(operand, need.max(own), is_invariant, keep)
    });
}

pub(super) fn declared_in(expr: &Expr) -> BTreeSet<LocalId> {
    let mut declared = BTreeSet::new();
    expr.walk(&mut |node| declared.extend(node.declared()));
    declared
}

pub fn free_locals(expr: &Expr) -> BTreeSet<LocalId> {
    let mut used = BTreeSet::new();
    expr.walk(&mut |node| {
        if let Node::Expr(Expr {
            kind: ExprKind::Local(id),
            ..
        }) = node
        {
            used.insert(*id);
        }
    });
    &used - &declared_in(expr)
}
