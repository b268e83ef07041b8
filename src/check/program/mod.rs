//! Programs: a namespace's state, and its procedures as steps.

mod assignments;
mod calls;
mod checks;
mod jumps;
mod live;
mod procedures;
mod state;
mod widget_warnings;
mod widgets;

use std::sync::Arc;

pub use jumps::Exit;

use super::frame::{Context, Frame};
use super::instances::is_generic;
use super::library::{Class, Declaration, Home, Layer};
use super::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{Access, CollectionId, ColumnId, Expr, ExprKind, Program, Record, Step, Type};
use crate::syntax::ast::{self, ItemKind};

/// A singleton or a collection. Its fields are consecutive columns.
#[derive(Clone, Debug)]
pub struct Owner {
    pub declaration: Declaration,
    pub record: Arc<Record>,
    pub collection: Option<CollectionId>,
    pub first_column: ColumnId,
}

impl Owner {
    pub fn name(&self) -> &Arc<str> {
        &self.declaration.item.name.text
    }

    pub fn columns(&self) -> impl Iterator<Item = ColumnId> {
        (0..self.record.fields.len()).map(|field| self.first_column + field)
    }

    /// A struct of what `field` gives for each of its columns.
    pub fn bundle(&self, field: impl Fn(ColumnId) -> ExprKind) -> Expr {
        let fields = self.record.fields.iter().zip(self.columns());
        let parts = fields
            .map(|(known, column)| Expr::new(field(column), known.ty.clone(), Span::default()));
        Expr::new(
            ExprKind::Compose(parts.collect()),
            Type::Record(self.record.clone()),
            Span::default(),
        )
    }
}

/// The program that is being checked.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub program: Program,
    /// The layer that declares it.
    layer: Layer,
    /// It only stands in for the callers of a procedure, whose collections may be the same or not.
    pub is_standalone: bool,
    /// The lattices whose spacing a run sets.
    spaced: Vec<Arc<str>>,
    owners: Vec<Owner>,
    /// State whose declaration has a mistake.
    broken: Vec<Fingerprint>,
    /// Where statements go.
    pub steps: Vec<Step>,
    /// The procedures that have been inlined, once for each call.
    called: Vec<Fingerprint>,
}

impl Builder {
    pub fn state_of(&self, declaration: &Declaration) -> Option<Checked<Expr>> {
        let owner = self
            .owners
            .iter()
            .find(|owner| Arc::ptr_eq(&owner.declaration.item, &declaration.item));
        let state = owner.map(|owner| Ok(owner.bundle(ExprKind::State)));
        state.or_else(|| {
            self.broken
                .contains(&declaration.key())
                .then_some(Err(Reported))
        })
    }
}

#[derive(Debug)]
pub struct Declared {
    pub program: Arc<Program>,
    pub owners: Vec<Owner>,
    home: Home,
}

/// A program's layer and namespace, and the lattices whose spacing is set.
pub type Key = (Layer, Arc<str>, Vec<Arc<str>>);

impl Checker<'_> {
    fn procedure_named(&self, namespace: &str, name: &str) -> Option<Declaration> {
        let declaration = self.declared_in(namespace, Class::Callable, name)?;
        matches!(
            declaration.item.kind,
            ItemKind::Function(ast::Function { result: None, .. })
        )
        .then_some(declaration)
    }

    /// The program of a namespace, if it has a `main`.
    pub(super) fn program_named(&mut self, namespace: &str) -> Option<Checked<Arc<Declared>>> {
        self.program_spaced(namespace, Vec::new())
    }

    /// The same, in which the spacing of these lattices is no constant but a setting.
    pub(super) fn program_spaced(
        &mut self,
        namespace: &str,
        spaced: Vec<Arc<str>>,
    ) -> Option<Checked<Arc<Declared>>> {
        let main = self.procedure_named(namespace, "main")?;
        let key = (main.home.layer, main.home.namespace.clone(), spaced.clone());
        if !self.programs.contains_key(&key) {
            let frame = Frame::new(main.home.clone(), Context::Procedure);
            let checked = self
                .within(frame, |checker| checker.build_program(&main, spaced))
                .0;
            self.programs.insert(key.clone(), checked);
        }
        self.programs.get(&key).cloned()
    }

    /// Checks state, a procedure or widgets, as part of the program that they belong to.
    pub(super) fn part_of_program(&mut self, declaration: &Declaration) -> Checked<()> {
        let name = &declaration.item.name;
        let namespace = &declaration.home.namespace;
        if declaration.home.in_proof.is_some() {
            return self.error(name.span, "a procedure belongs in a `program` cell");
        }
        let Some(declared) = self.program_named(namespace) else {
            let belongs = |other: &&Declaration| match &other.item.kind {
                ItemKind::Function(function) => {
                    function.result.is_none() && function.parameters.is_empty()
                }
                other => matches!(other, ItemKind::State(_) | ItemKind::Widgets(_)),
            };
            let first = self
                .members(&declaration.home)
                .iter()
                .find(belongs)
                .map(Declaration::key);
            if let (None, ItemKind::Function(syntax)) = (first, &declaration.item.kind) {
                return if is_generic(syntax) {
                    Ok(())
                } else {
                    self.standalone_procedure(declaration, syntax)
                };
            }
            let is_first = first == Some(declaration.key());
            if is_first && self.spaces(namespace).all(|(.., space)| !space.incomplete) {
                let message = format!(
                    "`{}` is part of a program, but `{namespace}` has no `void main()`",
                    name.text
                );
                return self.fail(
                    Diagnostic::error(name.span, message).hint("`main` is one step of the program"),
                );
            }
            return Err(Reported);
        };
        if matches!(declaration.item.kind, ItemKind::Widgets(_))
            && self.is_first_of_its_name(declaration)
        {
            self.live_version(&*declared?)?;
        }
        Ok(())
    }

    fn build_program(
        &mut self,
        main: &Declaration,
        spaced: Vec<Arc<str>>,
    ) -> Checked<Arc<Declared>> {
        self.program = Builder {
            layer: main.home.layer,
            spaced,
            ..Builder::default()
        };
        self.program.program.name = main.home.namespace.clone();
        let members = self.members(&main.home);
        self.note_use(main);
        for member in &members {
            if let ItemKind::State(state) = &member.item.kind
                && self
                    .as_constant(|checker| checker.declare_state(member, state))
                    .is_err()
            {
                self.program.broken.push(member.key());
                self.frame.known.broken = true;
            }
        }
        if let Some(start) = self
            .procedure_named(&main.home.namespace, "start")
            .filter(|start| start.home.layer == main.home.layer)
        {
            self.note_use(&start);
            self.program.program.start = self.entry_steps(&start);
        }
        self.program.program.main = self.entry_steps(main);
        let Builder {
            mut program,
            owners,
            ..
        } = self.program.clone();
        // A procedure that nothing calls may still hold a mistake.
        for member in &members {
            let is_plain = matches!(&member.item.kind, ItemKind::Function(syntax) if syntax.result.is_none() && syntax.parameters.is_empty());
            if is_plain && !self.program.called.contains(&member.key()) {
                self.entry_steps(member);
            }
        }
        program.facts = self.frame.known.clone();
        for steps in [&program.start, &program.main] {
            program.facts.absorb(&Access::of(steps).facts);
        }
        if program.facts.broken {
            return Err(Reported);
        }
        Ok(Arc::new(Declared {
            program: Arc::new(program),
            owners,
            home: main.home.clone(),
        }))
    }

    fn entry_steps(&mut self, procedure: &Declaration) -> Vec<Step> {
        let (steps, inlined) =
            self.collect_steps(|checker| checker.inline(procedure, &[], procedure.item.name.span));
        self.frame.known.broken |= inlined.is_err();
        steps
    }

    fn collect_steps<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (Vec<Step>, T) {
        let outer = std::mem::take(&mut self.program.steps);
        let checked = check(self);
        (std::mem::replace(&mut self.program.steps, outer), checked)
    }
}
