//! The statements of a procedure. Each becomes a step, and each local a column of its own.

use super::jumps::Jump;

use crate::check::frame::{Binding, Fixed};
use crate::check::library::{Class, Declaration};
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{CollectionId, Column, ColumnId, Expr, Step, Stmt, Type};
use crate::syntax::ast::{self, Argument, ItemKind, Name, StmtKind};

/// A loop that may be left early is dispatched this share of its turns at a time, so few are dispatched in vain.
const ROUNDS_OF_A_BROKEN_LOOP: usize = 16;
const TURNS_IN_A_ROUND: [usize; 2] = [8, 32];

impl Checker<'_> {
    /// `later` are the statements after it in its block.
    pub(super) fn procedure_statement(
        &mut self,
        statement: &ast::Stmt,
        later: &[ast::Stmt],
    ) -> Checked<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Declare {
                ty,
                pattern,
                value,
                mutable,
            } => {
                let value = self.initial_value(ty.as_ref(), pattern, value.as_ref(), span);
                let Some(first) = pattern.names().first() else {
                    return self.bind_pattern(pattern, value, |_, _, _| Err(Reported));
                };
                // One with a declared type that is never assigned is in effect a `let`, and may be a constant.
                if *mutable && (ty.is_none() || self.may_assign(later, first)) {
                    return self.bind_pattern(pattern, value, |checker, name, part| {
                        Ok(Binding::Variable(checker.variable(&name.text, part)?))
                    });
                }
                let value = value.and_then(|value| self.held(&first.text, value));
                self.bind_pattern(pattern, value, |_, _, part| {
                    Ok(Binding::Fixed(part, Fixed::Let))
                })
            }
            StmtKind::Assign {
                target,
                operator,
                value,
            } => {
                let (places, value) = self.assignment(target, *operator, value)?;
                self.assign_state(places, value, span)
            }
            StmtKind::If { arms, otherwise } => self.procedure_branches(arms, otherwise),
            StmtKind::For {
                name,
                from,
                to,
                body,
            } => self.procedure_loop(name, from, to, body),
            StmtKind::ForEach { condition, .. } => self
                .expr(condition)
                .and_then(|_| self.not_a_range(condition.span)),
            StmtKind::Block(inner) => {
                self.procedure_block(inner);
                Ok(())
            }
            StmtKind::Call(call) => {
                if let Some((callee, arguments)) = self.procedure_called(call) {
                    return self.inline(&callee, arguments, span);
                }
                self.expr(call)?;
                self.unused_result(span)
            }
            StmtKind::Break => self.jump(Jump::Break, span),
            StmtKind::Continue => self.jump(Jump::Continue, span),
            StmtKind::Return(None) => self.jump(Jump::Return, span),
            StmtKind::Return(Some(value)) => {
                let error = Diagnostic::error(value.span, "a procedure returns no value");
                self.fail(error.hint("assign it to a `var` parameter"))
            }
            StmtKind::Expect(_) | StmtKind::Item(_) | StmtKind::Broken => self.unreadable(),
        }
    }

    fn procedure_called<'e>(
        &mut self,
        call: &'e ast::Expr,
    ) -> Option<(Declaration, &'e [Argument])> {
        let ast::ExprKind::Call(path, arguments) = &call.kind else {
            return None;
        };
        let callee = self.declaration(Class::Callable, &path.names)?;
        matches!(
            callee.item.kind,
            ItemKind::Function(ast::Function { result: None, .. })
        )
        .then_some((callee, arguments))
    }

    /// Whether any of the statements assigns the name, or passes it to a procedure that has a `var` parameter.
    fn may_assign(&mut self, statements: &[ast::Stmt], name: &Name) -> bool {
        statements.iter().any(|statement| match &statement.kind {
            StmtKind::Assign { target, .. } => starts_with(target, name),
            StmtKind::Call(call) => self.procedure_called(call).is_some_and(|(callee, arguments)| {
                let has_var = matches!(&callee.item.kind, ItemKind::Function(syntax) if syntax.parameters.iter().any(|parameter| parameter.is_var));
                has_var && arguments.iter().any(|argument| starts_with(&argument.value, name))
            }),
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|(_, body)| body).chain([otherwise]).any(|body| self.may_assign(body, name))
            }
            StmtKind::For { body, .. } | StmtKind::Block(body) => self.may_assign(body, name),
            _ => false,
        })
    }

    /// The value as it is now, whatever later statements assign.
    pub(in crate::check) fn held(&mut self, name: &str, value: Expr) -> Checked<Expr> {
        if value.as_constant().is_some() {
            Ok(value)
        } else {
            self.variable(name, value)
        }
    }

    /// A column, or a singleton's field, that starts with this value.
    fn variable(&mut self, name: &str, value: Expr) -> Checked<Expr> {
        let span = value.span;
        let collection = self.collection_of(&[&value], span)?;
        let column = self.scratch(name, value, collection);
        Ok(self.program.program.state(column).at(span))
    }

    fn scratch(&mut self, name: &str, value: Expr, collection: Option<CollectionId>) -> ColumnId {
        self.store(Column::scratch(name, value.ty.clone(), collection), value)
    }

    pub(super) fn store(&mut self, column: Column, value: Expr) -> ColumnId {
        let collection = column.collection;
        let column = self.program.program.add_column(column);
        self.add_step(
            collection,
            vec![Stmt::Assign(self.program.program.state(column), value)],
        );
        column
    }

    pub(super) fn add_step(&mut self, collection: Option<CollectionId>, statements: Vec<Stmt>) {
        self.require_binary32(&statements);
        self.program
            .steps
            .push(Step::Snapshot(collection, statements));
    }

    fn procedure_branches(
        &mut self,
        arms: &[(ast::Expr, Vec<ast::Stmt>)],
        otherwise: &[ast::Stmt],
    ) -> Checked<()> {
        let Some(((condition, then), rest)) = arms.split_first() else {
            self.procedure_block(otherwise);
            return Ok(());
        };
        let condition = self
            .single_condition(condition)
            .map(|condition| self.scratch("condition", condition, None));
        let (then, ()) = self.collect_steps(|checker| checker.procedure_block(then));
        let (otherwise, checked) =
            self.collect_steps(|checker| checker.procedure_branches(rest, otherwise));
        self.program
            .steps
            .push(Step::If(condition?, then, otherwise));
        checked
    }

    fn procedure_loop(
        &mut self,
        name: &Name,
        from: &ast::Expr,
        to: &ast::Expr,
        body: &[ast::Stmt],
    ) -> Checked<()> {
        let bounds = self.bounds(from, to);
        let [from, to] = bounds
            .clone()
            .unwrap_or([Expr::zero(&Type::Integer), Expr::zero(&Type::Integer)]);
        let turns = from
            .as_number()
            .zip(to.as_number())
            .map(|(from, to)| (to - from).max(0.0) as usize);
        let counter = self.scratch(&name.text, from, None);
        let end = self.scratch("end", to, None);
        let (body, exit) = self.scoped(|checker| {
            checker.frame.bind(
                name,
                Binding::Fixed(checker.program.program.state(counter), Fixed::Counter),
            );
            checker.leavable(Some([counter, end]), body)
        });
        let [fewest, most] = TURNS_IN_A_ROUND;
        let turns = turns.map(|turns| match exit.is_broken {
            true => (turns / ROUNDS_OF_A_BROKEN_LOOP)
                .clamp(fewest, most)
                .min(turns),
            false => turns,
        });
        self.program.steps.push(Step::For {
            counter,
            end,
            turns,
            body,
        });
        bounds.map(drop)
    }
}

/// Whether the name is where the place starts.
fn starts_with(place: &ast::Expr, name: &Name) -> bool {
    match &place.kind {
        ast::ExprKind::Path(path) => path.names[0].text == name.text,
        ast::ExprKind::Field(whole, _) | ast::ExprKind::Index(whole, _) => starts_with(whole, name),
        ast::ExprKind::Tuple(parts) => parts.iter().any(|part| starts_with(part, name)),
        _ => false,
    }
}
