//! Adds to a program what a live page needs: a step counter, checks that latch, and pictures.

use std::sync::Arc;

use super::{Builder, Declared};
use crate::check::frame::{Context, Frame};
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Column, ColumnId, Expr, LiveCheck, LiveField, LiveProgram, LiveWidget, Op, Shape, Step, Stmt,
    Type,
};
use crate::plan::WidgetKind;
use crate::syntax::ast::{ItemKind, Module, StateShape};
use crate::units::Dimension;

impl Checker<'_> {
    /// The program of a live page's cell, which lies in the nearest layer.
    pub fn live_program(&mut self, module: &Module) -> Checked<LiveProgram> {
        let namespace = module.namespace.as_ref().ok_or(Reported)?;
        let reported = self.diagnostics.len();
        self.module(module, 0);
        match self.program_named(&namespace.text()) {
            Some(declared)
                if self.diagnostics[reported..]
                    .iter()
                    .all(|found| !found.is_error()) =>
            {
                self.live_version(&*declared?)
            }
            None if self.diagnostics.len() == reported && !module.incomplete => {
                let error = Diagnostic::error(
                    namespace.span,
                    "a live page's program needs state and a `void main()`",
                );
                self.fail(error.hint("`main` is one step of the program"))
            }
            _ => Err(Reported),
        }
    }

    pub(super) fn live_version(&mut self, declared: &Declared) -> Checked<LiveProgram> {
        self.program = Builder {
            program: (*declared.program).clone(),
            owners: declared.owners.clone(),
            ..Builder::default()
        };
        let (widgets, frame) = self.within(
            Frame::new(declared.home.clone(), Context::Procedure),
            |checker| {
                let members = checker.members(&declared.home);
                let lists = members.iter().filter_map(|member| match &member.item.kind {
                    ItemKind::Widgets(list) => Some(list),
                    _ => None,
                });
                checker.widgets(&lists.flatten().collect::<Vec<_>>())
            },
        );
        if frame.known.broken {
            return Err(Reported);
        }
        let widgets = self.pictures().into_iter().chain(widgets?).collect();
        let step = self.counter("step");
        let mut statements = vec![self.incremented(step)];
        let checks = self.checks(step, &mut statements);
        let mut program = std::mem::take(&mut self.program.program);
        program.main.push(Step::Rows(None, statements));
        let is_time = |ty: &Type| ty.agrees(&Type::float(Dimension::TIME));
        let is_dt = |column: &Column| {
            (&*column.owner, &*column.name, column.collection) == ("settings", "dt", None)
                && is_time(&column.ty)
        };
        Ok(LiveProgram {
            dt: program.columns.position(is_dt),
            program: Arc::new(program),
            step,
            checks,
            widgets,
        })
    }

    fn counter(&mut self, name: &str) -> ColumnId {
        self.program
            .program
            .add_column(Column::new(name, Type::Integer, None))
    }

    fn incremented(&self, counter: ColumnId) -> Stmt {
        let state = self.program.program.state(counter);
        Stmt::Assign(state.clone(), state.with(Op::Add, Expr::integer(1)))
    }

    /// Adds statements that count each check's failures and keep the step of the first.
    fn checks(&mut self, step: ColumnId, statements: &mut Vec<Stmt>) -> Vec<LiveCheck> {
        let Some(owner) = self
            .program
            .owners
            .iter()
            .find(|owner| &**owner.name() == "checks")
            .cloned()
        else {
            return Vec::new();
        };
        let ItemKind::State(crate::syntax::ast::State {
            shape: StateShape::Singleton(fields),
            ..
        }) = &owner.declaration.item.kind
        else {
            return Vec::new();
        };
        let mut checks = Vec::new();
        for (field, column) in fields.iter().zip(owner.columns()) {
            if !matches!(self.program.program.columns[column].ty, Type::Bool) {
                continue;
            }
            let name = &field.name.text;
            let failed_at = self.counter(&format!("{name}_failed_at"));
            let failures = self.counter(&format!("{name}_failures"));
            let state = |column| self.program.program.state(column);
            let first = state(failed_at)
                .compared(Op::Equal, Expr::integer(0))
                .choose(state(step), state(failed_at));
            let on_failure = vec![
                Stmt::Assign(state(failed_at), first),
                self.incremented(failures),
            ];
            statements.push(Stmt::If(
                state(column).unary(Op::Not),
                on_failure,
                Vec::new(),
            ));
            checks.push(LiveCheck {
                name: name.clone(),
                span: field.name.span,
                failed_at,
                failures,
            });
        }
        checks
    }

    fn pictures(&self) -> Vec<LiveWidget> {
        let program = &self.program.program;
        let picture = |(id, column): (ColumnId, &Column)| {
            let collection = &program.collections[column.collection?];
            let is_colour = &*column.name == "colour"
                && !column.scratch
                && [3, 4]
                    .iter()
                    .any(|&size| column.ty.agrees(&Type::vector(Type::plain(), size)));
            (is_colour
                && matches!(collection.shape, Shape::Lattice { dimensions: 2, .. })
                && !column.owner.is_empty())
            .then(|| LiveWidget {
                kind: WidgetKind::Picture,
                text: [("label".into(), collection.name.to_string())].into(),
                fields: [(
                    "colour".into(),
                    LiveField {
                        column: id,
                        offset: 0,
                        ty: column.ty.clone(),
                        sampled: false,
                    },
                )]
                .into(),
                lattice: column.collection,
                steps: None,
            })
        };
        program
            .columns
            .iter_enumerated()
            .filter_map(picture)
            .collect()
    }
}
