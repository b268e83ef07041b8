//! Adds to a program what a live page needs: a step counter, checks that latch, and pictures.

use std::sync::Arc;

use super::{Builder, Declared};
use crate::check::frame::{Context, Frame};
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Column, ColumnId, Expr, LiveField, LiveProgram, LiveWidget, Op, Shape, Step, Stmt, Type,
};
use crate::plan::{Spoilt, WidgetKind};
use crate::syntax::ast::{ItemKind, Module};
use crate::units::Dimension;

impl Checker<'_> {
    /// The program of a live page's cell, which lies in the nearest layer.
    pub fn live_program(&mut self, module: &Module) -> Checked<LiveProgram> {
        let namespace = module.namespace.as_ref().ok_or(Reported)?;
        let reported = self.diagnostics.len();
        self.module(module);
        match self.program_named(&namespace.text()) {
            Some(declared)
                if self.diagnostics[reported..]
                    .iter()
                    .all(|found| !found.is_error()) =>
            {
                let declared = declared?;
                self.warn_of_idle_checks(&declared, namespace.span);
                let clashes = &declared.program.facts.clashes;
                self.refuse_clashes(clashes.iter().cloned(), namespace.span);
                let live = self.live_version(&declared)?;
                clashes.is_empty().then_some(live).ok_or(Reported)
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
        program.watch(Spoilt::Nan);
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

    pub(super) fn counter(&mut self, name: &str) -> ColumnId {
        self.program
            .program
            .add_column(Column::new(name, Type::Integer, None))
    }

    pub(super) fn incremented(&self, counter: ColumnId) -> Stmt {
        let state = self.program.program.state(counter);
        Stmt::Assign(state.clone(), state.with(Op::Add, Expr::integer(1)))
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
