//! Reductions to loops over the rows, always in the same order.

use super::Procedure;
use super::sums::CompensatedSum;
use crate::ir::rows::{current_row, row_count};
use crate::ir::{
    Collection, CollectionId, Expr, ExprKind, Locals, Op, Program, Reduce, Reduction, Shape, Step,
    Stmt, Type,
};

/// A procedure reduces a collection that may be longer than this in two stages, the first in parallel.
const LONGEST_SERIAL: usize = 512;

/// What a loop leaves behind.
struct Folded {
    total: Expr,
    /// How many rows it took.
    count: Expr,
}

impl Folded {
    fn result(self, reduction: Reduction) -> Expr {
        match reduction {
            Reduction::Count => self.count,
            Reduction::Mean => {
                let divisor = self.count.with(Op::Max, Expr::integer(1));
                self.total.with(Op::Divide, divisor.into_floats())
            }
            _ => self.total,
        }
    }
}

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
    let value = reduce.value.clone();
    let total = locals.named("total".into(), value.ty.clone());
    let taken = locals.named("taken".into(), Type::Integer);
    let start = match reduce.reduction {
        Reduction::All => Expr::bool(true),
        _ => Expr::zero(&total.ty),
    };
    statements.push(Stmt::Var(total.clone(), start));
    statements.push(Stmt::Var(taken.clone(), Expr::integer(0)));

    let mut body = Vec::new();
    let mut result = total.read();
    let mut extreme = |op: Op, value: Expr| {
        let value = locals.bind(value, &mut body);
        let is_first = taken.read().compared(Op::Equal, Expr::integer(0));
        is_first.choose(value.clone(), total.read().with(op, value))
    };
    let next = match reduce.reduction {
        Reduction::Count => None,
        Reduction::Sum | Reduction::Mean if total.ty.is_integral() => {
            Some(total.read().with(Op::Add, value))
        }
        Reduction::Sum | Reduction::Mean => {
            let sum = CompensatedSum::declare(&total, locals, statements);
            sum.add(value, locals, &mut body);
            result = sum.result();
            None
        }
        Reduction::All => Some(value.and(total.read())),
        Reduction::Any => Some(value.choose(Expr::bool(true), total.read())),
        Reduction::Min => Some(extreme(Op::Min, value)),
        Reduction::Max => Some(extreme(Op::Max, value)),
    };
    body.extend(next.map(|next| Stmt::Assign(total.read(), next)));
    body.push(Stmt::Assign(
        taken.read(),
        taken.read().with(Op::Add, Expr::integer(1)),
    ));
    if let Some(filter) = &reduce.filter {
        body = vec![Stmt::If(filter.clone(), body, Vec::new())];
    }
    statements.push(Stmt::For(reduce.row.clone(), Box::new(rows), body));
    Folded {
        total: result,
        count: taken.read(),
    }
}
