//! A proof's call of a law: a program that binds the function over a lattice of cases.

use std::fmt::Write;
use std::sync::Arc;

use super::SlotInfo;
use crate::check::calls::Prepared;

use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{
    Axes, Call, Collection, CollectionId, Column, Executor, Expr, Function, Program, Shape, Source,
    Step, Stmt, Type,
};

type Columns = Vec<(Arc<str>, Expr, Option<CollectionId>)>;

impl Checker<'_> {
    /// Where a law or a program that is named here runs.
    pub(super) fn executor(&mut self) -> Executor {
        self.script
            .references
            .as_mut()
            .map_or(Executor::Adapter, |reached| {
                *reached += 1;
                Executor::Reference
            })
    }

    pub(in crate::check) fn call_over_cases(
        &mut self,
        prepared: Prepared,
        span: Span,
    ) -> Checked<Expr> {
        let Prepared {
            function,
            columns,
            spelled,
            is_host,
            ..
        } = prepared;
        let executor = if is_host {
            Executor::Host
        } else {
            self.executor()
        };
        let reaches_law = self
            .script
            .law
            .is_some_and(|law| function.facts.reaches(law));
        let result = function.result.clone();
        let program = binding_program(&columns, &result, &function);
        let listing = listing(&columns, &result, &spelled);
        let call = Call {
            function,
            program,
            executor,
            arguments: columns,
            result,
            guard: None,
            listing,
        };
        Ok(self.bind_call(call, reaches_law, span))
    }

    /// The conditions around this code, as far as a value over these axes can follow them.
    pub(super) fn guard_over(&self, axes: Axes) -> Option<Expr> {
        let guards = self.frame.guards.iter();
        let guards = guards.filter(|guard| axes.covers(self.axes(guard)));
        guards.cloned().reduce(Expr::and)
    }

    fn bind_call(&mut self, mut call: Call, reaches_law: bool, span: Span) -> Expr {
        let mut info = SlotInfo {
            axes: Axes::NONE,
            from_law: reaches_law,
        };
        for (_, argument, table) in &call.arguments {
            let own = self.info(&[argument]);
            info.axes = info.axes.union(if table.is_some() {
                own.axes.without(Axes::CASES)
            } else {
                own.axes
            });
            info.from_law |= own.from_law;
        }
        info.from_law &= call.executor != Executor::Reference;
        call.guard = self.guard_over(info.axes);
        let is_root =
            call.executor == Executor::Adapter && (reaches_law || self.script.law.is_none());
        if is_root {
            self.script
                .roots
                .insert(self.script.slots.next_idx(), super::Root::CALL);
        }
        let ty = call.result.clone();
        self.bind(Source::Call(Box::new(call)), ty, info, span)
    }
}

fn binding_program(columns: &Columns, result: &Type, function: &Arc<Function>) -> Arc<Program> {
    let collection = |name: String| Collection {
        name: name.into(),
        shape: Shape::Table { capacity: None },
    };
    let tables = columns.iter().filter(|column| column.2.is_some());
    let mut program = Program {
        name: "probe".into(),
        ..Program::default()
    };
    program.collections = tables
        .map(|(name, ..)| collection(format!("{name}_rows")))
        .chain([collection("items".into())])
        .collect();
    let items = program.collections.last_idx();
    let mut arguments = Vec::new();
    for (name, argument, table) in columns {
        let column = program.add_column(Column::new(
            name,
            argument.ty.clone(),
            table.or(Some(items)),
        ));
        arguments.extend(table.is_none().then(|| program.state(column)));
    }
    let result = program.add_column(Column::new("result", result.clone(), Some(items)));
    let call = Expr::call(function.clone(), arguments, Span::default());
    let assignment = Stmt::Assign(program.state(result), call);
    program.main = vec![Step::Rows(Some(items), vec![assignment])];
    Arc::new(program)
}

/// The same program as its reader would write it.
fn listing(columns: &Columns, result: &Type, call: &str) -> Arc<str> {
    let mut text = String::from("namespace probe;\n\n");
    let mut fields = String::new();
    for (name, argument, table) in columns {
        let field = format!("host {} {name};", argument.ty);
        _ = match table {
            Some(_) => writeln!(
                text,
                "struct {name}_row {{ {field} }};\ntable<{name}_row> {name}_rows;\n"
            ),
            None => writeln!(fields, "  {field}"),
        };
    }
    _ = write!(
        text,
        "struct item {{\n{fields}  {result} result;\n}};\nlattice<item, 1> items(spacing = 1 m, boundary = wall);\n\n\
         void main()\n{{\n  items.result = {call};\n}}\n"
    );
    text.into()
}
