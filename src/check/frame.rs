//! What is in scope in the body that is being checked.

use std::collections::HashMap;
use std::sync::Arc;

use super::lattices::{Lattice, Neighbourhood};
use super::library::{Declaration, Home};
use super::program::Exit;
use super::{Checked, Checker};
use crate::diagnostic::Span;
use crate::fingerprint::Fingerprint;
use crate::ir::{Expr, Facts, LocalId, Locals, Type};
use crate::syntax::ast::Name;
use crate::units::Unit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Context {
    /// A constant, a default or a size, which is evaluated at once.
    #[default]
    Constant,
    Function,
    Procedure,
    Proof,
}

impl Context {
    /// Whether it takes work out of an expression, and so must know when that work is needed.
    pub fn keeps_guards(self) -> bool {
        matches!(self, Self::Proof | Self::Procedure)
    }
}

#[derive(Clone, Debug)]
pub enum Binding {
    /// What the name stands for, and why it cannot be assigned.
    Fixed(Expr, Fixed),
    Variable(Expr),
    Neighbourhood(Neighbourhood),
    Whole(Whole),
    /// Its declaration has a mistake.
    Broken,
}

/// A procedure's `table` or `lattice` parameter.
#[derive(Clone, Debug)]
pub struct Whole {
    pub column: Expr,
    /// `None` for a `table`.
    pub lattice: Option<Lattice>,
    pub is_var: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    Let,
    Parameter,
    TemplateParameter,
    Counter,
    SweptCase,
}

impl Fixed {
    pub fn described(self) -> &'static str {
        match self {
            Self::Let => "a `let`",
            Self::Parameter => "a parameter",
            Self::TemplateParameter => "a template's parameter",
            Self::Counter => "a loop's counter",
            Self::SweptCase => "a sweep's case",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub home: Home,
    pub context: Context,
    /// The instance that this is the body of, and its name, to find recursion.
    pub instance: Option<(Fingerprint, Name)>,
    /// For a generic function, the use that it is being checked for.
    pub used_at: Option<(Span, String)>,
    /// Each name's bindings, innermost last, with the place from which each holds.
    values: HashMap<Arc<str>, Vec<(u32, Binding)>>,
    bound: Vec<Arc<str>>,
    /// `function` parameters and a proof's own declarations, with the place from which each is visible.
    pub declarations: Vec<(Arc<str>, u32, Declaration)>,
    pub units: Vec<(Arc<str>, Unit)>,
    pub locals: Locals,
    /// The least and greatest value of each loop counter whose bounds are known.
    pub ranges: HashMap<LocalId, (f64, f64)>,
    /// `None` while an `auto` result is still to be worked out from `returned`.
    pub result: Option<Type>,
    /// The type of each returned value, and whether it is a bare zero.
    pub returned: Vec<(Type, bool)>,
    pub loops: usize,
    /// A procedure's body, and the loops of it that are being checked.
    pub exits: Vec<Exit>,
    /// In a proof or a procedure, the conditions under which the expression being checked is evaluated at all.
    pub guards: Vec<Expr>,
    /// It lies on a side of `?:`, `&&` or `||`.
    pub is_conditional: bool,
    /// It lies under a constant condition, so it may be dead in this instance of a template.
    pub maybe_dead: bool,
    /// The `where` that the next reduction takes, and whether one has.
    pub filter: Option<(Expr, bool)>,
    pub known: Facts,
    /// A statement could not be read, so a name that is not found may have been bound there.
    pub incomplete: bool,
}

impl Frame {
    pub fn new(home: Home, context: Context) -> Self {
        Self {
            home,
            context,
            ..Self::default()
        }
    }

    pub fn bind(&mut self, name: &Name, binding: Binding) {
        self.values
            .entry(name.text.clone())
            .or_default()
            .push((name.span.start, binding));
        self.bound.push(name.text.clone());
    }

    /// Gives a proof's `var` its next value.
    pub fn rebind(&mut self, name: &str, value: Expr) {
        if let Some((_, binding)) = self
            .values
            .get_mut(name)
            .and_then(|bindings| bindings.last_mut())
        {
            *binding = Binding::Variable(value);
        }
    }

    pub fn value(&self, name: &str) -> Option<&Binding> {
        self.value_before(name, u32::MAX)
    }

    pub fn value_before(&self, name: &str, place: u32) -> Option<&Binding> {
        self.values
            .get(name)?
            .iter()
            .rev()
            .find(|(from, _)| *from < place)
            .map(|(_, binding)| binding)
    }

    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        self.bound.iter().map(|name| &**name)
    }
}

impl Checker<'_> {
    /// Names that `check` binds end with it.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.frame.bound.len();
        let checked = check(self);
        for name in self.frame.bound.split_off(mark) {
            self.frame.values.get_mut(&name).and_then(Vec::pop);
        }
        checked
    }

    /// Checks another body, and gives back its frame too.
    pub(super) fn within<T>(
        &mut self,
        frame: Frame,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Frame) {
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        let checked = check(self);
        let outer = self.outer.pop().expect("the frame was pushed above");
        (checked, std::mem::replace(&mut self.frame, outer))
    }

    /// Checks code that is evaluated only where `condition` holds.
    pub(super) fn guarded<T>(
        &mut self,
        condition: Checked<&Expr>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_constant = condition.is_ok_and(|condition| condition.as_constant().is_some());
        let was_dead = self.frame.maybe_dead;
        self.frame.maybe_dead |= is_constant;
        let outer_guards = self.frame.guards.len();
        let guard = condition.ok().filter(|_| self.frame.context.keeps_guards());
        self.frame.guards.extend(guard.cloned());
        let was_conditional = std::mem::replace(&mut self.frame.is_conditional, true);
        let checked = check(self);
        self.frame.is_conditional = was_conditional;
        self.frame.guards.truncate(outer_guards);
        self.frame.maybe_dead = was_dead;
        checked
    }

    /// The frame of the proof that the code being checked stands in.
    pub(super) fn proof_frame(&self) -> Option<&Frame> {
        self.frame.home.in_proof?;
        std::iter::once(&self.frame)
            .chain(self.outer.iter().rev())
            .find(|frame| frame.home.in_proof == Some(Home::PROOF))
    }
}
