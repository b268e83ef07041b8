use super::validate::{self, Stage};
use crate::check::testing;
use crate::ir::{Access, Expr, Locals, Node, Op, Program, Shape, Step, Stmt, Type};

/// How deep loops nest, through calls too.
fn loop_depth(statements: &[Stmt]) -> usize {
    let mut deepest = 0;
    let mut visit = |node: Node| match node {
        Node::Stmt(Stmt::For(_, _, body)) => deepest = deepest.max(1 + loop_depth(body)),
        Node::Expr(Expr {
            kind: crate::ir::ExprKind::Call(callee, _),
            ..
        }) => deepest = deepest.max(loop_depth(&callee.body)),
        _ => {}
    };
    statements
        .iter()
        .for_each(|statement| statement.walk(&mut visit));
    deepest
}

fn lowered_depth(source: &str) -> usize {
    let lowered = super::functions(&[testing::function(source)]).remove(0);
    assert!(!lowered.facts.needs_lowering);
    loop_depth(&lowered.body)
}

fn program(main: &str) -> Program {
    let source = format!(
        "struct row {{ float x; float y; }}; table<row> few(capacity = 8); table<row> many(capacity = 10000);
         struct {{ float z; integer i; }} one;
         float at(table<float> rows, integer i) {{ return rows[i]; }}
         void main() {{ {main} }}"
    );
    (*testing::lowered(&source)).clone()
}

#[test]
fn a_reduction_inside_another_runs_once() {
    assert_eq!(
        lowered_depth("float f(table<float> x) { return sum((x - mean(x)) ^ 2); }"),
        1
    );
    assert_eq!(
        lowered_depth(
            "float f(table<float> x) { let gap = x - mean(x); return max(gap) - min(gap); }"
        ),
        1
    );
}

#[test]
fn one_that_may_fault_stays_behind_its_filter() {
    let source = "integer f(table<integer> x) { return sum(x + sum(div(1, x))) where x > 0; }";
    assert_eq!(lowered_depth(source), 2);
}

#[test]
fn a_procedures_reduction_gets_a_step_before_the_rows() {
    let steps = program("few.x -= mean(few.x);").main;
    assert!(matches!(
        steps[..],
        [Step::Rows(None, _), Step::Rows(Some(_), _)]
    ));
    assert!(!Access::of(&steps[1..]).facts.loops);
}

#[test]
fn only_many_rows_are_reduced_in_stages() {
    let has_stretches = |main: &str| {
        program(main)
            .collections
            .iter()
            .any(|collection| matches!(collection.shape, Shape::Stretches(_)))
    };
    assert!(!has_stretches("one.z = sum(few.x);"));
    assert!(has_stretches("one.z = sum(many.x);"));
}

#[test]
fn only_a_column_that_is_read_across_rows_and_written_is_copied() {
    let copies = |main: &str| {
        program(main)
            .columns
            .iter()
            .filter(|column| column.scratch)
            .count()
    };
    assert_eq!(copies("few.x = at(few.y, 0) + few.x;"), 0);
    assert_eq!(copies("few.x = at(few.x, 0);"), 1);
}

#[test]
#[should_panic = "outside its scope"]
fn the_validator_refuses_a_variable_that_was_never_declared() {
    let variable = Locals::default().temporary(Type::Integer);
    validate::code(&[], &[Stmt::Return(variable.read())], Stage::Checked);
}

#[test]
#[should_panic = "different kinds"]
fn the_validator_refuses_operands_that_do_not_fit() {
    let sum = Expr::float(1.0).with(Op::Add, Expr::integer(1));
    validate::code(&[], &[Stmt::Return(sum)], Stage::Checked);
}

#[test]
#[should_panic = "was not lowered"]
fn the_validator_refuses_a_node_that_a_pass_left() {
    let function = testing::function("float f(table<float> x) { return sum(x); }");
    validate::code(&function.parameters, &function.body, Stage::Lowered);
}

#[test]
#[should_panic = "loads a column that it writes"]
fn the_validator_refuses_a_race() {
    let mut racing = program("");
    let column = racing.columns.indices().next().unwrap();
    let first = racing.in_row(racing.state(column), &Expr::integer(0));
    let collection = racing.columns[column].collection;
    racing.main = vec![Step::Rows(
        collection,
        vec![Stmt::Assign(racing.state(column), first)],
    )];
    validate::program(&racing, Stage::Lowered);
}
