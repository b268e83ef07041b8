//! A proof's call of a law: a program that binds the function over a lattice of cases.

use std::fmt::Write;
use std::sync::Arc;

use super::SlotInfo;
use crate::check::calls::Prepared;
use crate::check::frame::Context;
use crate::check::library::ForeignEntry;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    Axes, Call, Collection, CollectionId, Column, Executor, Expr, Function, Kernel, Program, Shape,
    Source, Step, Stmt, Type,
};
use crate::syntax::ast::{Argument, Path};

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
            .is_some_and(|law| function.facts.files.contains(&law));
        let result = function.result.clone();
        let program = binding_program(&columns, &result, Some(&function));
        let listing = listing(&columns, &result, &spelled);
        let call = Call {
            kernel: Kernel::Trait(function),
            program,
            executor,
            arguments: columns,
            result,
            guard: None,
            listing,
        };
        Ok(self.bind_call(call, reaches_law, span))
    }

    pub(in crate::check) fn call_foreign(
        &mut self,
        path: &Path,
        candidates: &[ForeignEntry],
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let name = path.text();
        if self.frame.context != Context::Proof {
            return self.error(
                path.span,
                format!(
                    "`{name}` is written in WGSL, so only a proof's own statements can call it"
                ),
            );
        }
        if self.script.references.is_some() {
            let error = Diagnostic::error(
                span,
                "a WGSL law has no `reference`: it runs only on the adapter, in binary32",
            );
            return self.fail(error.hint("write the reference as a function of the proof cell"));
        }
        let own = candidates
            .iter()
            .find(|(file, _)| Some(*file) == self.script.law);
        let Some((file, entry)) = own.or(candidates.first().filter(|_| candidates.len() == 1))
        else {
            return self.error(
                path.span,
                format!("several WGSL files of this folder declare `{name}`: rename one, or call it from its own page"),
            );
        };
        let function = entry.clone().or_else(|reason| {
            self.error(path.span, format!("a proof cannot call `{name}`: {reason}"))
        })?;
        let names: Vec<&str> = function
            .parameters
            .iter()
            .map(|parameter| &*parameter.name)
            .collect();
        let given = self.matched(&name, &names, arguments, span)?;
        let columns: Columns = self.each(
            function.parameters.iter().zip(given),
            |checker, (parameter, value)| {
                let value = checker.expr_as(
                    value,
                    &parameter.ty,
                    &format!("the argument `{}`", parameter.name),
                )?;
                Ok((parameter.name.clone(), checker.wrapped(value), None))
            },
        )?;
        let result = function.result.clone();
        let reaches_law = Some(*file) == self.script.law;
        let program = binding_program(&columns, &result, None);
        let call = Call {
            kernel: Kernel::Wgsl(function),
            program,
            executor: Executor::Adapter,
            arguments: columns,
            result,
            guard: None,
            listing: "".into(),
        };
        Ok(self.bind_call(call, reaches_law, span))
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
        let guards = self
            .frame
            .guards
            .iter()
            .filter(|guard| info.axes.covers(self.axes(guard)));
        call.guard = guards.cloned().reduce(Expr::and);
        let ty = call.result.clone();
        self.bind(Source::Call(Box::new(call)), ty, info, span)
    }
}

/// A WGSL law has no `function`, and its program only lays the values out.
fn binding_program(
    columns: &Columns,
    result: &Type,
    function: Option<&Arc<Function>>,
) -> Arc<Program> {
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
    if let Some(function) = function {
        let assignment = Stmt::Assign(
            program.state(result),
            Expr::call(function.clone(), arguments, Span::default()),
        );
        program.main = vec![Step::Rows(Some(items), vec![assignment])];
    }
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
