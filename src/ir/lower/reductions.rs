//! Reductions to loops over the rows, always in the same order.

use super::Procedure;
use super::fold::{Fold, Folded};
use crate::ir::rows::{current_row, row_count};
use crate::ir::{
    Code, Collection, CollectionId, Expr, ExprKind, Locals, Op, Program, Reduce, Reduction, Shape,
    Step, Stmt, Type,
};

/// A procedure reduces a collection that may be longer than this in two stages, the first in parallel.
const LONGEST_SERIAL: usize = 512;

pub fn into_loop(expr: &mut Expr, locals: &mut Locals) {
    let ExprKind::Reduce(reduce) = &expr.kind else {
        return;
    };
    let mut statements = Vec::new();
    let folded = fold(reduce, all_rows(reduce.collection), locals, &mut statements);
    let result = folded.result(reduce.reduction).typed(expr.ty.clone());
    *expr = Expr::block(statements, result).at(expr.span);
}

/// Where a step stores a reduction of many rows, folds about √n stretches of √n rows each and then their results, so
/// that no loop is long.
pub fn into_stages(procedure: &mut Procedure, mut step: Step) {
    if let Step::Snapshot(None, statements) = &mut step {
        let mut locals = Locals::after(&[], statements);
        if let [Stmt::Assign(_, value)] = &mut statements[..]
            && let ExprKind::Reduce(reduce) = &value.kind
            && !is_short(procedure.program, reduce.collection)
        {
            *value = in_stages(procedure, reduce, &mut locals).typed(value.ty.clone());
        }
    }
    procedure.steps.push(step);
}

fn in_stages(procedure: &mut Procedure, reduce: &Reduce, locals: &mut Locals) -> Expr {
    let stretches = stretches_of(procedure.program, reduce.collection);
    let rows = || row_count(reduce.collection);

    let mut first_stage = Vec::new();
    let length = rows()
        .with(Op::Quotient, row_count(stretches))
        .with(Op::Add, Expr::integer(1));
    let length = locals.bind(length, &mut first_stage);
    let from = current_row(stretches).with(Op::Multiply, length.clone());
    let from = locals.bind(from, &mut first_stage);
    let to = from.clone().with(Op::Add, length).with(Op::Min, rows());
    let Folded { total, count } = fold(reduce, [from, to], locals, &mut first_stage);
    let partial = Expr::block(first_stage, Expr::tuple(vec![total, count]));
    let partial = procedure.store("partial", partial, Some(stretches));

    let row = locals.named("row".into(), Type::Integer);
    let partial = procedure.program.in_row(partial, &row.read());
    let took_rows = partial
        .clone()
        .part(1)
        .compared(Op::Greater, Expr::integer(0));
    let mut second_stage = Vec::new();
    let mut fold_stretches = |reduction, value, filter| {
        let reduce = Reduce {
            reduction,
            collection: stretches,
            row: row.clone(),
            value,
            filter,
        };
        fold(&reduce, all_rows(stretches), locals, &mut second_stage).total
    };
    let total = fold_stretches(reduce.reduction, partial.clone().part(0), Some(took_rows));
    let count = match reduce.reduction {
        Reduction::Count | Reduction::Mean => fold_stretches(Reduction::Sum, partial.part(1), None),
        _ => Expr::integer(0),
    };
    Expr::block(
        second_stage,
        Folded { total, count }.result(reduce.reduction),
    )
}

fn all_rows(collection: CollectionId) -> [Expr; 2] {
    [Expr::integer(0), row_count(collection)]
}

fn is_short(program: &Program, collection: CollectionId) -> bool {
    let extent = program.collections[collection].shape.declared_extent();
    extent.is_some_and(|extent| extent.iter().product::<usize>() <= LONGEST_SERIAL)
}

fn stretches_of(program: &mut Program, whole: CollectionId) -> CollectionId {
    let is_wanted = |known: &Collection| matches!(known.shape, Shape::Stretches(of) if of == whole);
    program.collections.position(is_wanted).unwrap_or_else(|| {
        let name = format!("{}_stretches", program.collections[whole].name).into();
        program.collections.push(Collection {
            name,
            shape: Shape::Stretches(whole),
        })
    })
}

/// Adds a loop over the rows from one bound up to the other.
fn fold(
    reduce: &Reduce,
    rows: [Expr; 2],
    locals: &mut Locals,
    statements: &mut Vec<Stmt>,
) -> Folded {
    let mut code = Code::new(locals);
    let fold = Fold::declare(&mut code, reduce.reduction, &reduce.value.ty);
    statements.append(&mut code.statements);
    let add = |code: &mut Code| fold.add(code, reduce.value.clone());
    match &reduce.filter {
        Some(filter) => code.when(filter.clone(), add),
        None => add(&mut code),
    }
    statements.push(Stmt::For(
        reduce.row.clone(),
        Box::new(rows),
        code.statements,
    ));
    fold.folded()
}
