//! `run(program, steps = n, state.field = value, …)`.

use std::sync::Arc;

use super::SlotInfo;
use super::resources::bundle;
use crate::check::library::Class;
use crate::check::program::{Declared, Owner};
use crate::check::{Checked, Checker, Reported, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Executor, Expr, ExprKind, Instruction, Run, Shape, Slot, Spacing, Type};
use crate::syntax::ast::{self, Argument, Name, Path};
use crate::units::Dimension;

impl Checker<'_> {
    pub(super) fn run(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let usage = "`run` is written `run(program, steps = 100, state.field = value, …)`";
        let Some((
            Argument {
                name: None,
                value:
                    ast::Expr {
                        kind: ast::ExprKind::Path(name),
                        ..
                    },
            },
            options,
        )) = arguments.split_first()
        else {
            return self.error(span, usage);
        };
        let declared = self.program_to_run(name)?;
        let declared = self.with_spacings(declared, options)?;
        let steps = Expr::bool(false);
        let every = Expr::integer(1);
        let program = declared.program.clone();
        let mut run = Run {
            program,
            executor: Executor::Adapter,
            steps,
            every,
            sizes: Vec::new(),
            settings: Vec::new(),
            first_slot: Slot::new(0),
            span,
        };
        let mut seen = Vec::new();
        self.each(options, |checker, option| {
            let Some(path) = &option.name else {
                return checker.error(option.value.span, usage);
            };
            if seen.contains(&path.text()) {
                return checker.error(path.span, format!("`{}` is given twice", path.text()));
            }
            seen.push(path.text());
            checker.run_option(&mut run, &declared, path, &option.value)
        })?;
        if !seen.iter().any(|name| name == "steps") {
            return self.fail(
                Diagnostic::error(span, "this `run` does not say how many steps to take")
                    .hint("add `steps = 100`"),
            );
        }
        run.executor = self.executor();
        let reaches_law = self
            .script
            .law
            .is_some_and(|law| declared.program.facts.reaches(law));
        let settings: Vec<&Expr> = run.settings.iter().map(|(_, value)| value).collect();
        let from_law =
            run.executor == Executor::Adapter && (reaches_law || self.info(&settings).from_law);
        run.first_slot = self.new_slot(SlotInfo {
            axes: Axes::STEPS,
            from_law,
        });
        for column in &declared.program.columns {
            self.new_slot(SlotInfo {
                axes: if column.collection.is_some() {
                    Axes::BOTH
                } else {
                    Axes::STEPS
                },
                from_law,
            });
        }
        self.note_rows(&run);
        self.frame
            .known
            .clashes
            .extend(declared.program.facts.clashes.iter().cloned());
        if run.executor == Executor::Adapter {
            self.note_roots(&run, &declared);
        }
        let result = recording(&run, &declared.owners);
        self.script
            .instructions
            .push(Instruction::Run(Box::new(run)));
        Ok(result)
    }

    fn program_to_run(&mut self, path: &Path) -> Checked<Arc<Declared>> {
        let name = path.text();
        if let Some(declared) = self.program_named(&name) {
            return declared;
        }
        if self.layers.iter().any(|library| library.incomplete)
            || self.spaces(&name).any(|(.., space)| space.incomplete)
        {
            return Err(Reported);
        }
        let programs = self
            .visible()
            .filter(|(.., space)| space.get(Class::Callable, "main").is_some());
        let known: Vec<&str> = programs.map(|(_, name, _)| &**name).collect();
        let error = Diagnostic::error(path.span, format!("there is no program named `{name}`"))
            .suggest(&name, known);
        self.fail(error.hint(
            "a program is a namespace with a `void main()`: on this page, on its live page or in a `.trait` file",
        ))
    }

    /// The program again, if the run sets a spacing that it took for a constant.
    fn with_spacings(
        &mut self,
        declared: Arc<Declared>,
        options: &[Argument],
    ) -> Checked<Arc<Declared>> {
        let is_spaced = |owner: &&Owner| {
            let shape = owner
                .collection
                .map(|collection| &declared.program.collections[collection].shape);
            let setting = format!("{}.spacing", owner.name());
            matches!(shape, Some(Shape::Lattice { .. }))
                && owner
                    .record
                    .fields
                    .iter()
                    .all(|field| &*field.name != "spacing")
                && options
                    .iter()
                    .flat_map(|option| &option.name)
                    .any(|path| path.text() == setting)
        };
        let spaced: Vec<Arc<str>> = declared
            .owners
            .iter()
            .filter(is_spaced)
            .map(|owner| owner.name().clone())
            .collect();
        self.program_spaced(&declared.program.name, spaced)
            .expect("the program was found")
    }

    fn run_option(
        &mut self,
        run: &mut Run,
        declared: &Declared,
        path: &Path,
        value: &ast::Expr,
    ) -> Checked<()> {
        let first = &path.names[0];
        let owner = declared
            .owners
            .iter()
            .find(|owner| *owner.name() == first.text);
        match (&path.names[..], &*first.text, owner) {
            ([_], "steps", _) => run.steps = self.single_integer(value, "`steps`")?,
            ([_], "every", _) => run.every = self.single_integer(value, "`every`")?,
            ([_, field], _, Some(owner)) => self.run_setting(run, owner, field, value)?,
            (_, name, Some(_)) => {
                return self.error(
                    path.span,
                    format!("a `run` sets one whole field at a time: `{name}.field = value`"),
                );
            }
            (_, name, None) => {
                let known = || declared.owners.iter().map(|owner| &**owner.name());
                let error = Diagnostic::error(
                    first.span,
                    format!("`{}` has no state named `{name}`", declared.program.name),
                );
                let error = error.suggest(name, known().chain(["steps", "every"]));
                return self.fail(
                    error.maybe_hint(
                        known()
                            .next()
                            .map(|_| format!("its state is {}", listed(known()))),
                    ),
                );
            }
        }
        Ok(())
    }

    fn run_setting(
        &mut self,
        run: &mut Run,
        owner: &Owner,
        field: &Name,
        value: &ast::Expr,
    ) -> Checked<()> {
        let name = format!("`{}.{}`", owner.name(), field.text);
        let is_size = &*field.text == "size"
            && owner
                .record
                .fields
                .iter()
                .all(|known| known.name != field.text);
        if let Some(collection) = owner.collection.filter(|_| is_size) {
            let dimensions = match run.program.collections[collection].shape {
                Shape::Lattice {
                    dimensions,
                    size: None,
                    ..
                } => dimensions,
                Shape::Table { capacity: None } => 1,
                _ => {
                    return self.error(
                        field.span,
                        format!(
                            "`{}` declares its size, so a `run` cannot set it",
                            owner.name()
                        ),
                    );
                }
            };
            let size = self.lattice_size(value, dimensions)?;
            self.require_axes(&size, Axes::NONE, &name)?;
            run.sizes.push((collection, size));
            return Ok(());
        }
        if let Some(collection) = owner.collection.filter(|_| &*field.text == "spacing")
            && let Shape::Lattice {
                spacing: Spacing::Set(column),
                ..
            } = run.program.collections[collection].shape
        {
            let spacing = self.expr_as(value, &Type::float(Dimension::LENGTH), &name)?;
            self.require_axes(&spacing, Axes::NONE, &name)?;
            run.settings.push((column, spacing));
            return Ok(());
        }
        let index = self.field_index(&owner.record, field)?;
        let value = self.expr_as(value, &owner.record.fields[index].ty, &name)?;
        let value = self.wrapped(value);
        match owner.collection {
            Some(_) => self.require_axes(&value, Axes::CASES, &name)?,
            None => self.require_axes(
                &value,
                Axes::NONE,
                &format!("{name} is a singleton's field, so it"),
            )?,
        }
        run.settings.push((owner.first_column + index, value));
        Ok(())
    }
}

/// A struct of the state's recorded fields, and `step`.
fn recording(run: &Run, owners: &[Owner]) -> Expr {
    let states = owners.iter().map(|owner| {
        (
            owner.name().clone(),
            owner.bundle(|column| ExprKind::Input(run.slot_of(column))),
        )
    });
    let step = (
        "step".into(),
        Expr::new(ExprKind::Input(run.first_slot), Type::Integer, run.span),
    );
    let name = format!("run({})", run.program.name);
    bundle(name.into(), states.chain([step]).collect(), run.span)
}
