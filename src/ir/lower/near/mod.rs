//! Loops over the rows that are near a point, to searches of a grid that steps before them build.
//!
//! `near` stands in a function, and its grid is built from the step's state. So the pass follows each call, knowing which
//! arguments and variables are the same for every row, and makes a copy of each function that searches.

mod cells;
mod grid;
mod search;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::reuse::Reuse;
use super::{Procedure, hoist, reductions};
use crate::ir::rows::{current_row, free_locals};
use crate::ir::{
    Code, CollectionId, Expr, ExprKind, Facts, Function, LocalId, Locals, Near, Need, Node, Step,
    Stmt, Tour, Variable, compound,
};
use grid::Grid;

/// Up to this many rows, looking at them all is quicker than a grid.
const MOST_ROWS_UNSORTED: usize = 64;
/// A value with more operations than this is not worked out again for a grid.
const LARGEST_KNOWN: u64 = 10_000;

/// What `near` means, for where no grid has answered it and for the places that one has found.
pub fn into_comparison(expr: &mut Expr, locals: &mut Locals) {
    let ExprKind::Near(near) = &mut expr.kind else {
        return;
    };
    let mut offset = near.place.take() - near.here.take();
    if let Some(sides) = near.sides.take() {
        offset = compound::nearest(locals, offset, sides);
    }
    *expr = compound::length(offset)
        .below(near.reach.take())
        .at(expr.span);
}

pub fn into_searches(procedure: &mut Procedure, reuse: &mut Reuse<Grid>, mut step: Step) {
    if let Step::Snapshot(collection, statements) | Step::Rows(collection, statements) = &mut step {
        let mut pass = Pass {
            procedure,
            reuse,
            collection: *collection,
            locals: Locals::default(),
        };
        pass.body(&[], HashMap::new(), statements, Need::Always);
    }
    procedure.steps.push(step);
}

struct Pass<'a, 'p> {
    procedure: &'a mut Procedure<'p>,
    reuse: &'a mut Reuse<Grid>,
    /// The step's own.
    collection: Option<CollectionId>,
    /// For the values that are known, so that one may stand inside another.
    locals: Locals,
}

/// The function or the step that is being rewritten.
struct Scope {
    locals: Locals,
    /// The variables that are the same for every row, in terms of the state alone.
    known: HashMap<LocalId, Expr>,
    assigned: BTreeSet<LocalId>,
}

/// The first `near` of a condition's chain of `&&`.
struct Found<'e> {
    near: &'e mut Near,
    /// The conditions before it.
    earlier: Vec<Expr>,
}

impl Pass<'_, '_> {
    fn body(
        &mut self,
        parameters: &[Variable],
        known: HashMap<LocalId, Expr>,
        statements: &mut Vec<Stmt>,
        need: Need,
    ) {
        let mut facts = Facts::default();
        let mut assigned = BTreeSet::new();
        let mut note = |node: Node| {
            facts.note(node);
            if let Node::Stmt(Stmt::Assign(place, _)) = node
                && let ExprKind::Local(id) = place.root().kind
            {
                assigned.insert(id);
            }
        };
        statements
            .iter()
            .for_each(|statement| statement.walk(&mut note));
        if facts.searches {
            let mut scope = Scope {
                locals: Locals::after(parameters, statements),
                known,
                assigned,
            };
            self.statements(&mut scope, statements, need);
        }
    }

    fn statements(&mut self, scope: &mut Scope, statements: &mut Vec<Stmt>, mut need: Need) {
        for mut statement in std::mem::take(statements) {
            match &mut statement {
                Stmt::If(condition, then, otherwise) => {
                    self.expr(scope, condition, need);
                    self.statements(scope, then, Need::Maybe);
                    self.statements(scope, otherwise, Need::Maybe);
                    need = Need::Maybe;
                }
                Stmt::For(..) => {
                    statements.extend(self.repetition(scope, statement, need));
                    need = Need::Maybe;
                    continue;
                }
                Stmt::Let(variable, value) | Stmt::Var(variable, value) => {
                    let known = self
                        .closed(scope, value, None)
                        .filter(|_| !scope.assigned.contains(&variable.id));
                    self.expr(scope, value, need);
                    scope.known.extend(known.map(|known| (variable.id, known)));
                }
                _ => statement.each_operand(&mut |operand| self.expr(scope, operand, need)),
            }
            statements.push(statement);
        }
    }

    fn expr(&mut self, scope: &mut Scope, expr: &mut Expr, need: Need) {
        if !Facts::of(expr).searches {
            return;
        }
        if let ExprKind::Reduce(reduce) = &expr.kind
            && reduce
                .filter
                .as_ref()
                .is_some_and(|filter| Facts::of(filter).searches)
        {
            hoist::out_of_reduction(expr, &mut scope.locals);
            let reduction = match &mut expr.kind {
                ExprKind::Block(_, value) => value,
                _ => &mut *expr,
            };
            reductions::into_loop(reduction, &mut scope.locals);
        }
        match &mut expr.kind {
            ExprKind::Block(statements, value) => {
                self.statements(scope, statements, need);
                return self.expr(scope, value, need);
            }
            ExprKind::Call(callee, arguments) => self.specialise(scope, callee, arguments, need),
            ExprKind::Derivative(derivative) => {
                self.specialise(scope, &mut derivative.function, &derivative.arguments, need)
            }
            _ => {}
        }
        expr.each_operand(&mut |operand, own| self.expr(scope, operand, need.max(own)));
    }

    fn specialise(
        &mut self,
        scope: &Scope,
        function: &mut Arc<Function>,
        arguments: &[Expr],
        need: Need,
    ) {
        if !function.facts.searches {
            return;
        }
        let given = function.parameters.iter().zip(arguments);
        let known = given.filter_map(|(parameter, argument)| {
            Some((parameter.id, self.closed(scope, argument, None)?))
        });
        let known = known.collect();
        let mut body = function.body.clone();
        self.body(&function.parameters, known, &mut body, need);
        *function = function.with_body(body);
    }

    /// The value in terms of the state alone, if it is the same for every row of the step. `row` is a variable that
    /// stands for the row of a collection.
    fn closed(
        &mut self,
        scope: &Scope,
        value: &Expr,
        row: Option<(LocalId, CollectionId)>,
    ) -> Option<Expr> {
        let free = free_locals(value);
        let is_known =
            |id: &LocalId| scope.known.contains_key(id) || row.is_some_and(|(own, _)| own == *id);
        if !free.iter().all(is_known) || !self.procedure.program.collections_of(value).is_empty() {
            return None;
        }
        let closed = value.substituted(&mut self.locals, &|id| match row {
            Some((own, collection)) if own == id => Some(current_row(collection)),
            _ => scope.known.get(&id).cloned(),
        });
        (Facts::of(&closed).size <= LARGEST_KNOWN).then_some(closed)
    }

    /// Gives what replaces a `for`.
    fn repetition(&mut self, scope: &mut Scope, mut statement: Stmt, need: Need) -> Vec<Stmt> {
        let Stmt::For(row, bounds, body) = &mut statement else {
            unreachable!("only a loop is given")
        };
        bounds
            .iter_mut()
            .for_each(|bound| self.expr(scope, bound, need));
        let mut searched = None;
        if let (Some(0.0), ExprKind::Rows(collection)) = (bounds[0].as_number(), &bounds[1].kind)
            && let [Stmt::If(condition, _, otherwise)] = &mut body[..]
            && otherwise.is_empty()
            && self.procedure.rows(Some(*collection)) > MOST_ROWS_UNSORTED
            && Facts::of(condition).searches
        {
            let collection = *collection;
            inline_columns(&mut body[0], row.id, &mut scope.locals);
            searched = self
                .grid_for(scope, &mut body[0], (row.id, collection), need)
                .map(|grid| (grid, collection));
        }
        self.statements(scope, body, Need::Maybe);
        let Some((grid, collection)) = searched else {
            return vec![statement];
        };
        if self.collection == Some(collection) {
            self.procedure.program.tours.insert(
                grid.sketches,
                Tour {
                    collection,
                    order: grid.sorted.order,
                },
            );
        }
        let mut code = Code::new(&mut scope.locals);
        write_search(&mut code, &grid, row, body.remove(0));
        code.statements
    }

    /// The grid that can answer the `near` of a loop's test, if one can.
    fn grid_for(
        &mut self,
        scope: &Scope,
        test: &mut Stmt,
        row: (LocalId, CollectionId),
        need: Need,
    ) -> Option<Grid> {
        let Found { near, earlier } = Found::in_test(test)?;
        if !free_locals(&near.place).contains(&row.0) || free_locals(&near.here).contains(&row.0) {
            return None;
        }
        let mut place = self.closed(scope, &near.place, Some(row))?;
        let program = &self.procedure.program;
        if let ExprKind::Load(column, own) = &place.kind
            && matches!(own.kind, ExprKind::Row(_))
            && program.columns[*column].collection == Some(row.1)
        {
            place = program.state(*column);
        }
        let scales = [&near.reach]
            .into_iter()
            .chain(&near.sides)
            .map(|scale| self.closed(scope, scale, None));
        let values: Vec<Expr> = [Some(place)]
            .into_iter()
            .chain(scales)
            .collect::<Option<_>>()?;
        // A grid must not meet a fault that the loop would not.
        let is_sure = need == Need::Always && earlier.is_empty();
        if !is_sure && values.iter().any(|value| Facts::of(value).can_fault) {
            return None;
        }
        let build = |procedure: &mut Procedure, values| Grid::build(procedure, row.1, values);
        Some(self.reuse.shared(self.procedure, row.1, values, build))
    }
}

impl<'e> Found<'e> {
    fn in_test(test: &'e mut Stmt) -> Option<Self> {
        let Stmt::If(condition, ..) = test else {
            return None;
        };
        let mut earlier = Vec::new();
        let near = first_near(condition, &mut earlier)?;
        Some(Self { near, earlier })
    }
}

fn first_near<'e>(condition: &'e mut Expr, earlier: &mut Vec<Expr>) -> Option<&'e mut Near> {
    if condition.as_conjunction().is_some() {
        let [left, right] = condition.as_conjunction()?;
        return first_near(left, earlier).or_else(|| first_near(right, earlier));
    }
    if !matches!(condition.kind, ExprKind::Near(_)) {
        earlier.push(condition.clone());
    }
    match &mut condition.kind {
        ExprKind::Near(near) => Some(near),
        _ => None,
    }
}

/// Writes out the `let`s of columns that are read in this row, which shows their `near` and their loads.
fn inline_columns(test: &mut Stmt, row: LocalId, locals: &mut Locals) {
    fn inline(expr: &mut Expr, row: LocalId, locals: &mut Locals) {
        let ExprKind::Call(callee, arguments) = &expr.kind else {
            return;
        };
        let is_own_row = arguments
            .last()
            .is_some_and(|last| matches!(last.kind, ExprKind::Local(id) if id == row));
        let (true, [Stmt::Return(value)]) =
            (callee.is_row_function && is_own_row, &callee.body[..])
        else {
            return;
        };
        if !arguments.iter().all(Expr::is_atom) {
            return;
        }
        let argument = |id| {
            Some(
                arguments[callee
                    .parameters
                    .iter()
                    .position(|parameter| parameter.id == id)?]
                .clone(),
            )
        };
        *expr = value.substituted(locals, &argument).typed(expr.ty.clone());
        expr.rewrite(&mut |inner| inline(inner, row, locals));
    }
    test.rewrite(&mut |expr| inline(expr, row, locals));
}

/// Runs `test`, with its body, for each row that the grid finds.
fn write_search(code: &mut Code, grid: &Grid, row: &Variable, mut test: Stmt) {
    let Found { near, earlier } =
        Found::in_test(&mut test).expect("a grid was built for its `near`");
    // `here` is worked out once, so what might spare it a fault is asked first.
    let guards = earlier
        .into_iter()
        .filter(|condition| !free_locals(condition).contains(&row.id));
    let guard = guards.reduce(Expr::and).unwrap_or(Expr::bool(true));

    let place = code.locals.named("place".into(), near.place.ty.clone());
    let original = std::mem::replace(&mut near.place, place.read());
    let mut fixed = Code::new(code.locals);
    near.here = fixed.bind("here", near.here.take());
    near.reach = fixed.bind("reach", near.reach.take());
    near.sides = near.sides.take().map(|sides| fixed.bind("sides", sides));
    let fixed = fixed.statements;
    let [here, reach] = [&near.here, &near.reach].map(Expr::clone);

    let own_column = |expr: &Expr| match &expr.kind {
        ExprKind::Load(column, own) if matches!(own.kind, ExprKind::Local(id) if id == row.id) => {
            Some(*column)
        }
        _ => None,
    };
    test.rewrite(&mut |expr| {
        if own_column(expr).is_some_and(|column| Some(column) == own_column(&original)) {
            expr.kind = ExprKind::Local(place.id);
        }
    });
    let mut needs_row = false;
    test.walk(&mut |node| {
        needs_row |=
            matches!(node, Node::Expr(Expr { kind: ExprKind::Local(id), .. }) if *id == row.id)
    });

    code.when(guard, |code| {
        code.statements.extend(fixed);
        search::each_slot(code, grid, &here, &reach, |code, slot| {
            code.statements
                .extend(needs_row.then(|| Stmt::Let(row.clone(), grid.sorted.row_in(slot))));
            let copy = Expr::load(grid.places, place.ty.clone(), slot.clone());
            code.statements.extend([Stmt::Let(place, copy), test]);
        });
    });
}
