//! A live page's checks: every `bool` under the singleton `checks`, each with a latch that keeps its first failure.

use super::Declared;
use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Access, ColumnId, Expr, ExprKind, LiveCheck, Op, Program, Step, Stmt, Type};
use crate::syntax::ast::Name;

/// Each `bool` in the value, with its name.
fn conditions(name: String, value: Expr, found: &mut Vec<(String, Expr)>) {
    match value.ty.clone() {
        Type::Bool => found.push((name, value)),
        Type::Array(_, length) => {
            for index in 0..length {
                conditions(format!("{name}[{index}]"), value.clone().part(index), found);
            }
        }
        Type::Record(record) => {
            for (index, field) in record.fields.iter().enumerate() {
                conditions(
                    format!("{name}.{}", field.name),
                    value.clone().part(index),
                    found,
                );
            }
        }
        _ => {}
    }
}

/// The value that the step gives to the whole column, if that is all it does.
fn assigned_value(step: &Step, column: ColumnId) -> Option<&Expr> {
    let Step::Snapshot(_, statements) = step else {
        return None;
    };
    let [Stmt::Assign(place, value)] = &statements[..] else {
        return None;
    };
    matches!(place.kind, ExprKind::State(id) if id == column).then_some(value)
}

/// Whether no step could make the check false.
fn is_only_set_true(program: &Program, column: ColumnId) -> bool {
    let writes = |step: &&Step| {
        Access::of(std::slice::from_ref(*step))
            .writes
            .contains(&column)
    };
    let sets_true =
        |step| assigned_value(step, column).is_some_and(|value| value.as_number() == Some(1.0));
    program
        .start
        .iter()
        .chain(&program.main)
        .filter(writes)
        .all(sets_true)
}

/// Whether a step's verdict, or that of a loop's turn, is replaced unread.
fn is_overwritten(steps: &[Step], column: ColumnId) -> bool {
    let mut has_verdict = false;
    for step in steps {
        let access = Access::of(std::slice::from_ref(step));
        has_verdict &= !access.reads.contains(&column);
        if let Some(value) = assigned_value(step, column) {
            if has_verdict {
                return true;
            }
            has_verdict = value.as_number() != Some(1.0);
        } else if let Step::For { body, .. } = step {
            let judges = |step: &Step| {
                assigned_value(step, column).is_some_and(|value| value.as_constant().is_none())
            };
            if body.iter().any(judges) && !access.reads.contains(&column) {
                return true;
            }
        }
    }
    false
}

impl Checker<'_> {
    /// Warns of what looks like a check and is none. `page` is where to say that there are none at all.
    pub(super) fn warn_of_idle_checks(&mut self, declared: &Declared, page: Span) {
        let hint = "declare `struct { bool holds = true; } checks;` and assign it in `main`";
        let Some(owner) = declared
            .owners
            .iter()
            .find(|owner| &**owner.name() == "checks")
        else {
            return self
                .report(Diagnostic::warning(page, "this live page has no check").hint(hint));
        };
        if owner.collection.is_some() {
            let Name { span, .. } = owner.declaration.item.name;
            let warning =
                Diagnostic::warning(span, "`checks` has rows, so nothing in it is checked");
            return self.report(
                warning
                    .hint("checks are a singleton's fields: reduce the rows into one with `all`"),
            );
        }
        let program = &declared.program;
        let assigned = [&program.start, &program.main].map(|steps| Access::of(steps).writes);
        for id in owner.columns() {
            let column = &program.columns[id];
            let mut found = Vec::new();
            conditions(String::new(), program.state(id), &mut found);
            let problem = if found.is_empty() {
                "holds no `bool`, so it is not checked"
            } else if !assigned.iter().any(|columns| columns.contains(&id)) {
                "is never assigned, so it checks nothing"
            } else if is_only_set_true(program, id) {
                "is only ever set to `true`, so it checks nothing"
            } else if is_overwritten(&program.main, id) {
                "is assigned again before anything looks at it, so only its last value is checked"
            } else {
                continue;
            };
            self.report(Diagnostic::warning(
                column.span,
                format!("`checks.{}` {problem}", column.name),
            ));
        }
    }

    /// Adds statements that count each check's failures and keep the step of the first.
    pub(super) fn checks(&mut self, step: ColumnId, statements: &mut Vec<Stmt>) -> Vec<LiveCheck> {
        let program = &self.program.program;
        let assigned = [&program.start, &program.main].map(|steps| Access::of(steps).writes);
        let mut owners = self.program.owners.iter();
        let owner = owners.find(|owner| &**owner.name() == "checks" && owner.collection.is_none());
        let mut all = Vec::new();
        for id in owner.into_iter().flat_map(|owner| owner.columns()) {
            let column = &program.columns[id];
            let mut found = Vec::new();
            conditions(
                column.name.to_string(),
                program.state(id).at(column.span),
                &mut found,
            );
            // One that nothing assigns can still be false, but must not be counted among those that hold.
            let is_idle = !assigned.iter().any(|columns| columns.contains(&id));
            let initial = column.ty.scalars().into_iter().zip(column.default.0.iter());
            let starts_false = initial
                .into_iter()
                .any(|(kind, value)| kind == crate::plan::Scalar::Bool && *value == 0.0);
            if !is_idle || starts_false || column.host {
                all.extend(found);
            }
        }
        let latch = |(name, condition)| self.latch(name, condition, step, statements);
        all.into_iter().map(latch).collect()
    }

    fn latch(
        &mut self,
        name: String,
        condition: Expr,
        step: ColumnId,
        statements: &mut Vec<Stmt>,
    ) -> LiveCheck {
        let failed_at = self.counter(&format!("{name}_failed_at"));
        let failures = self.counter(&format!("{name}_failures"));
        let state = |column| self.program.program.state(column);
        let is_first = state(failed_at).compared(Op::Equal, Expr::integer(0));
        let first = is_first.choose(state(step), state(failed_at));
        let on_failure = vec![
            Stmt::Assign(state(failed_at), first),
            self.incremented(failures),
        ];
        let span = condition.span;
        statements.push(Stmt::If(condition.unary(Op::Not), on_failure, Vec::new()));
        LiveCheck {
            name: name.into(),
            span,
            failed_at,
            failures,
        }
    }
}
