//! Statements that read the state as it was when they began, to steps whose rows can run in any order.

use std::collections::BTreeMap;

use super::Procedure;
use crate::ir::{Access, Column, ColumnId, ExprKind, Step, Stmt};

/// A column that the step reads across rows is written to a copy, which replaces it in a step of its own.
pub fn into_copies(procedure: &mut Procedure, step: Step) {
    let access = Access::of(std::slice::from_ref(&step));
    let Step::Snapshot(collection, mut statements) = step else {
        return procedure.steps.push(step);
    };
    let program = &mut *procedure.program;
    let mut copies = BTreeMap::new();
    for &column in access.writes.intersection(&access.facts.loads) {
        let original = &program.columns[column];
        let copy = Column::scratch(
            &format!("next_{}", original.name),
            original.ty.clone(),
            collection,
        );
        copies.insert(column, program.add_column(copy));
    }
    for statement in &mut statements {
        statement.rewrite(&mut |expr| {
            if let ExprKind::State(column) = &mut expr.kind
                && let Some(copy) = copies.get(column)
            {
                *column = *copy;
            }
        });
    }

    let transfer =
        |to: ColumnId, from: ColumnId| Stmt::Assign(program.state(to), program.state(from));
    let fill = copies.iter().map(|(column, copy)| transfer(*copy, *column));
    procedure
        .steps
        .push(Step::Rows(collection, fill.chain(statements).collect()));
    if !copies.is_empty() {
        let replace = copies.iter().map(|(column, copy)| transfer(*column, *copy));
        procedure
            .steps
            .push(Step::Rows(collection, replace.collect()));
    }
}
