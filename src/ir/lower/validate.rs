//! Checks the invariants on which the passes and back ends rely, in tests and debug builds.
//!
//! A broken one is a bug in docsite, so it panics, which the command line reports as an internal error.

use crate::ir::{
    Access, CollectionId, ColumnId, Expr, ExprKind, Locals, Node, Program, Step, Stmt, Type,
    Variable,
};

/// How far lowering has come, and so which nodes may be left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Checked,
    WithoutScatters,
    /// And without `near`.
    WithoutReductions,
    WithoutDerivatives,
    Lowered,
}

const IS_ON: bool = cfg!(any(debug_assertions, test, fuzzing));

pub fn code(parameters: &[Variable], statements: &[Stmt], stage: Stage) {
    if IS_ON {
        Validator {
            stage,
            scope: parameters.iter().collect(),
            loops: 0,
        }
        .block(statements);
    }
}

pub fn program(program: &Program, stage: Stage) {
    if IS_ON {
        for procedure in [&program.start, &program.main, &program.show] {
            steps(program, procedure, stage);
        }
    }
}

fn steps(program: &Program, all: &[Step], stage: Stage) {
    let require_singleton = |column: ColumnId, ty: &Type| {
        let column = &program.columns[column];
        assert!(
            column.collection.is_none(),
            "`{}` steers a procedure, but has rows",
            column.name
        );
        require_layout(&column.ty, ty, "what steers a procedure");
    };
    for step in all {
        match step {
            Step::Snapshot(collection, statements) => {
                assert!(stage < Stage::Lowered, "a snapshot was not lowered");
                rows(program, *collection, statements, stage);
            }
            Step::Scatter(scatter) => {
                assert!(stage < Stage::WithoutScatters, "a scatter was not lowered");
                let result = &program.columns[scatter.result];
                assert!(result.collection.is_some(), "a scatter fills a singleton");
                require_layout(&scatter.value.ty, &result.ty, "a scatter's term");
                require_layout(&scatter.row.ty, &Type::Integer, "a scatter's row");
                let mut locals = Locals::default();
                let bound = |operand: &Expr| {
                    Stmt::Let(locals.temporary(operand.ty.clone()), operand.clone())
                };
                let operands: Vec<Stmt> = scatter.operands().map(bound).collect();
                for operand in operands.chunks(1) {
                    rows(program, Some(scatter.source), operand, stage);
                }
            }
            Step::Rows(collection, statements) => {
                let access = Access::of(std::slice::from_ref(step));
                assert!(
                    access.writes.is_disjoint(&access.facts.loads),
                    "a step loads a column that it writes"
                );
                assert!(
                    access.stores.is_disjoint(&access.named),
                    "a step stores to a column that it holds a row of"
                );
                rows(program, *collection, statements, stage);
            }
            Step::If(condition, then, otherwise) => {
                require_singleton(*condition, &Type::Bool);
                steps(program, then, stage);
                steps(program, otherwise, stage);
            }
            Step::For {
                counter, end, body, ..
            } => {
                require_singleton(*counter, &Type::Integer);
                require_singleton(*end, &Type::Integer);
                steps(program, body, stage);
            }
        }
    }
}

fn rows(program: &Program, collection: Option<CollectionId>, statements: &[Stmt], stage: Stage) {
    code(&[], statements, stage);
    let require_own = |other: Option<CollectionId>| {
        assert!(
            other.is_none() || other == collection,
            "a step names the row of another collection"
        );
    };
    let mut visit = |node: Node| match node {
        Node::Expr(expr) => match expr.kind {
            ExprKind::Row(other) => require_own(Some(other)),
            ExprKind::State(column) => {
                require_own(program.columns[column].collection);
                require_layout(&expr.ty, &program.columns[column].ty, "a column");
            }
            ExprKind::Load(column, _) => {
                require_layout(&expr.ty, &program.columns[column].ty, "a load")
            }
            _ => {}
        },
        Node::Stmt(Stmt::Return(_)) => panic!("a step returns a value"),
        Node::Stmt(_) => {}
    };
    statements
        .iter()
        .for_each(|statement| statement.walk(&mut visit));
}

/// Units are the checker's business, so types need only agree in their scalars.
#[track_caller]
fn require_layout(found: &Type, wanted: &Type, what: &str) {
    assert!(
        found.scalars() == wanted.scalars(),
        "{what} is `{found}` where `{wanted}` is needed"
    );
}

struct Validator<'a> {
    stage: Stage,
    scope: Vec<&'a Variable>,
    loops: usize,
}

impl<'a> Validator<'a> {
    fn scoped(&mut self, validate: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        validate(self);
        self.scope.truncate(outer);
    }

    fn block(&mut self, statements: &'a [Stmt]) {
        self.scoped(|validator| {
            statements
                .iter()
                .for_each(|statement| validator.statement(statement))
        });
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Let(variable, value) | Stmt::Var(variable, value) => {
                self.expr_as(value, &variable.ty, "a variable's value");
                self.scope.push(variable);
            }
            Stmt::Assign(place, value) => {
                let is_place = matches!(place.root().kind, ExprKind::Local(_) | ExprKind::State(_))
                    || matches!(place.kind, ExprKind::Load(..));
                assert!(is_place, "what is assigned is no place");
                self.expr(place);
                self.expr_as(value, &place.ty, "a value assigned");
            }
            Stmt::If(condition, then, otherwise) => {
                self.expr_as(condition, &Type::Bool, "a condition");
                self.block(then);
                self.block(otherwise);
            }
            Stmt::For(counter, bounds, body) => self.scoped(|validator| {
                bounds
                    .iter()
                    .for_each(|bound| validator.expr_as(bound, &Type::Integer, "a loop's bound"));
                validator.scope.push(counter);
                validator.loops += 1;
                validator.block(body);
                validator.loops -= 1;
            }),
            Stmt::Break | Stmt::Continue => {
                assert!(self.loops > 0, "a jump stands outside any loop")
            }
            Stmt::Return(value) => self.expr(value),
        }
    }

    fn expr_as(&mut self, expr: &'a Expr, ty: &Type, what: &str) {
        self.expr(expr);
        require_layout(&expr.ty, ty, what);
    }

    fn arguments(&mut self, parameters: &[Variable], arguments: &'a [Expr]) {
        assert_eq!(
            parameters.len(),
            arguments.len(),
            "a call has the wrong number of arguments"
        );
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.expr_as(argument, &parameter.ty, "an argument");
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Constant(numbers) => {
                assert_eq!(numbers.0.len(), expr.ty.width(), "a constant's width")
            }
            ExprKind::Local(id) => {
                let variable = self.scope.iter().rfind(|variable| variable.id == *id);
                let variable = variable.expect("a variable is read outside its scope");
                require_layout(&expr.ty, &variable.ty, "a variable");
            }
            ExprKind::Compose(parts) => {
                parts.iter().for_each(|part| self.expr(part));
                let scalars = parts.iter().flat_map(|part| part.ty.scalars());
                assert!(
                    scalars.eq(expr.ty.scalars()),
                    "the parts do not make a `{}`",
                    expr.ty
                );
            }
            ExprKind::Part(whole, index) => {
                self.expr(whole);
                assert!(
                    *index < whole.ty.parts(),
                    "`{}` has no part {index}",
                    whole.ty
                );
                require_layout(&expr.ty, &whole.ty.part(*index), "a part");
            }
            ExprKind::Index(whole, index) => {
                self.expr(whole);
                self.expr_as(index, &Type::Integer, "an index");
                require_layout(&expr.ty, &whole.ty.part(0), "an element");
            }
            ExprKind::Apply(op, operands) => {
                operands.iter().for_each(|operand| self.expr(operand));
                let kind = |operand: &Expr| operand.ty.scalars()[0];
                let are_alike = operands
                    .iter()
                    .all(|operand| kind(operand) == kind(&operands[0]));
                assert!(are_alike, "the operands of {op:?} are of different kinds");
            }
            ExprKind::Choose(parts) => {
                self.expr_as(&parts[0], &Type::Bool, "a condition");
                parts[1..]
                    .iter()
                    .for_each(|arm| self.expr_as(arm, &expr.ty, "an arm"));
            }
            ExprKind::Shader(_, arguments) => {
                arguments.iter().for_each(|argument| self.expr(argument))
            }
            ExprKind::Call(callee, arguments) => {
                self.arguments(&callee.parameters, arguments);
                require_layout(&expr.ty, &callee.result, "a call");
                let is_lowered = !callee.facts.needs_lowering;
                assert!(
                    is_lowered || self.stage < Stage::WithoutReductions,
                    "`{}` was not lowered",
                    callee.name
                );
            }
            ExprKind::Block(statements, value) => self.scoped(|validator| {
                statements
                    .iter()
                    .for_each(|statement| validator.statement(statement));
                validator.expr_as(value, &expr.ty, "a block's value");
            }),
            ExprKind::Load(_, row) => self.expr_as(row, &Type::Integer, "a row's number"),
            ExprKind::Near(near) => {
                assert!(
                    self.stage < Stage::WithoutReductions,
                    "a `near` was not lowered"
                );
                for point in [&near.place, &near.here].into_iter().chain(&near.sides) {
                    self.expr_as(point, &near.place.ty, "a point");
                }
                self.expr_as(&near.reach, &Type::plain(), "a reach");
            }
            ExprKind::Reduce(reduce) => self.scoped(|validator| {
                assert!(
                    validator.stage < Stage::WithoutReductions,
                    "a reduction was not lowered"
                );
                validator.scope.push(&reduce.row);
                validator.expr(&reduce.value);
                reduce
                    .filter
                    .iter()
                    .for_each(|filter| validator.expr_as(filter, &Type::Bool, "a filter"));
            }),
            ExprKind::Derivative(derivative) => {
                assert!(
                    self.stage < Stage::WithoutDerivatives,
                    "a derivative was not lowered"
                );
                self.arguments(&derivative.function.parameters, &derivative.arguments);
            }
            ExprKind::State(_)
            | ExprKind::Row(_)
            | ExprKind::Rows(_)
            | ExprKind::Extent(_)
            | ExprKind::Input(_) => {}
        }
    }
}
