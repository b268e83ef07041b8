//! The statements of a procedure. Each becomes a step, and each `let` a column of its own.

use crate::check::frame::{Binding, Context, Fixed, Frame};
use crate::check::library::{Class, Declaration};
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{CollectionId, Column, ColumnId, Expr, ExprKind, Step, Stmt, Type};
use crate::syntax::ast::{self, Argument, ItemKind, Name, Pattern, StmtKind, TypeKind};

/// Procedures are inlined, so calls that double at each level would never end.
const MOST_CALLS: usize = 2000;

impl Checker<'_> {
    pub(super) fn inline(
        &mut self,
        procedure: &Declaration,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<()> {
        let (name, ItemKind::Function(syntax)) = (&procedure.item.name, &procedure.item.kind)
        else {
            return Err(Reported);
        };
        if *procedure.home.namespace != *self.program.program.name {
            return self.error(
                span,
                format!("`{}` is a procedure of another program", name.text),
            );
        }
        if let Some((_, parameter)) = syntax.template.first() {
            return self.error(
                parameter.span,
                "a procedure cannot be a template: its state has one type",
            );
        }
        self.require_no_cycle(procedure.key(), name, span)?;
        self.program.called.push(procedure.key());
        if self.program.called.len() > MOST_CALLS {
            return self.halt(Diagnostic::error(
                span,
                format!("procedures expand to more than {MOST_CALLS} calls, which is the limit"),
            ));
        }
        let mut frame = Frame::new(procedure.home.clone(), Context::Procedure);
        frame.instance = Some((procedure.key(), name.clone()));
        let names: Vec<&str> = syntax
            .parameters
            .iter()
            .map(|parameter| &*parameter.name.text)
            .collect();
        for (parameter, argument) in syntax
            .parameters
            .iter()
            .zip(self.matched(&name.text, &names, arguments, span)?)
        {
            if matches!(parameter.ty.kind, TypeKind::Function) {
                let function = self.function_argument(&parameter.name.text, argument, false)?;
                frame
                    .declarations
                    .push((parameter.name.text.clone(), 0, function));
                continue;
            }
            let value = self.initial_value(
                Some(&parameter.ty),
                &Pattern::Name(parameter.name.clone()),
                Some(argument),
                span,
            )?;
            frame.bind(
                &parameter.name,
                Binding::Fixed(self.held(&parameter.name.text, value)?, Fixed::Parameter),
            );
        }
        let (_, frame) = self.deeper(span, |checker| {
            Ok(checker.within(frame, |checker| checker.procedure_block(&syntax.body)))
        })?;
        self.frame.known.absorb(&frame.known);
        self.frame.known.functions.insert(procedure.item.name.span);
        Ok(())
    }

    fn procedure_block(&mut self, statements: &[ast::Stmt]) {
        self.scoped(|checker| {
            for statement in statements {
                checker.frame.known.broken |= checker.procedure_statement(statement).is_err();
            }
        });
    }

    fn procedure_statement(&mut self, statement: &ast::Stmt) -> Checked<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Declare {
                ty,
                pattern,
                value,
                mutable,
            } => {
                // A declared type is welcome on what is in effect a `let`.
                if *mutable && ty.is_none() {
                    let error =
                        Diagnostic::error(span, "a procedure has no `var`: what changes is state");
                    self.report(error.hint(
                        "use `let`, add a field to the state, or move the work into a function",
                    ));
                }
                let value = self.initial_value(ty.as_ref(), pattern, value.as_ref(), span);
                let name = pattern.names().first().map_or("", |name| &name.text);
                let value = value.and_then(|value| self.held(name, value));
                let is_var = *mutable && ty.is_none();
                self.bind_pattern(pattern, value, |_, _, part| {
                    Ok(if is_var {
                        Binding::Broken
                    } else {
                        Binding::Fixed(part, Fixed::Let)
                    })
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
            StmtKind::Block(inner) => {
                self.procedure_block(inner);
                Ok(())
            }
            StmtKind::Call(call) => {
                if let ast::ExprKind::Call(path, arguments) = &call.kind
                    && let Some(callee) = self.declaration(Class::Callable, &path.names)
                    && matches!(
                        callee.item.kind,
                        ItemKind::Function(ast::Function { result: None, .. })
                    )
                {
                    return self.inline(&callee, arguments, span);
                }
                self.expr(call)?;
                self.unused_result(span)
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                let error =
                    Diagnostic::error(span, "a procedure has no `return`, `break` or `continue`");
                self.fail(error.hint("put the statements that may be skipped in an `if`"))
            }
            StmtKind::Expect(_) | StmtKind::Item(_) | StmtKind::Broken => self.unreadable(),
        }
    }

    /// The value as it is now, whatever later statements assign.
    fn held(&mut self, name: &str, value: Expr) -> Checked<Expr> {
        if value.as_constant().is_some() {
            return Ok(value);
        }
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

    fn add_step(&mut self, collection: Option<CollectionId>, statements: Vec<Stmt>) {
        self.require_binary32(&statements);
        self.program
            .steps
            .push(Step::Snapshot(collection, statements));
    }

    fn assign_state(&mut self, places: Expr, mut value: Expr, span: Span) -> Checked<()> {
        let mut targets = Vec::new();
        columns_assigned(&places, &mut targets);
        let columns = &self.program.program.columns;
        let full_name = |column: &Column| format!("`{}.{}`", column.owner, column.name);
        let first = full_name(&columns[targets[0]]);
        let collection = columns[targets[0]].collection;
        if let Some(host) = targets
            .iter()
            .map(|target| &columns[*target])
            .find(|column| column.host)
        {
            let error = Diagnostic::error(
                places.span,
                format!(
                    "{} is a `host` field, so the program cannot assign it",
                    full_name(host)
                ),
            );
            return self.fail(error.hint("only a proof or a live page's control sets it"));
        }
        if let Some(other) = targets
            .iter()
            .map(|target| &columns[*target])
            .find(|column| column.collection != collection)
        {
            let message = format!(
                "{first} and {} have different rows, so one statement cannot assign both",
                full_name(other)
            );
            return self.fail(
                Diagnostic::error(places.span, message)
                    .hint("bind the value with `let`, and assign each"),
            );
        }
        if collection.is_some() {
            self.collection_of(&[&places, &value], span)?;
        } else {
            self.require_single(places.clone(), &first)?;
            value = self.require_single(value, &first)?;
        }
        let mut statements = Vec::new();
        self.assign(places, value, &mut statements);
        self.add_step(collection, statements);
        Ok(())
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
        let (body, ()) = self.collect_steps(|checker| {
            checker.scoped(|checker| {
                checker.frame.bind(
                    name,
                    Binding::Fixed(checker.program.program.state(counter), Fixed::Counter),
                );
                checker.procedure_block(body);
            });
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

fn columns_assigned(places: &Expr, found: &mut Vec<ColumnId>) {
    match &places.root().kind {
        ExprKind::Compose(parts) => parts.iter().for_each(|part| columns_assigned(part, found)),
        ExprKind::State(column) => found.push(*column),
        _ => {}
    }
}
