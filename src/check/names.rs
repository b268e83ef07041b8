//! Finds what a name means. Values, functions, units and namespaces are looked up apart.

use std::f64::consts::PI;
use std::sync::Arc;

use super::builtins::Builtin;
use super::frame::{Binding, Context};
use super::library::{Class, Declaration, Home, Layer, Namespace};
use super::shaders::Found;
use super::{Checked, Checker, Reported, builtins};
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{Expr, Type};
use crate::syntax::ast::{Item, ItemKind, Name, Path, join};
use crate::units::Dimension;

/// Standard gravity, in m/s², by definition.
const G0: f64 = 9.80665;

pub fn constant(name: &str) -> Option<Expr> {
    match name {
        "pi" => Some(Expr::float(PI)),
        "g0" => Some(Expr::float(G0).typed(Type::float(Dimension::ACCELERATION))),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// Every namespace that the current code can see, with its layer and name.
    pub(super) fn visible(&self) -> impl Iterator<Item = (Layer, &'a Arc<str>, &'a Namespace)> {
        let layers = self
            .layers
            .iter_enumerated()
            .skip(self.frame.home.layer.index())
            .map(|(layer, library)| (layer, *library));
        layers.flat_map(|(layer, library)| {
            library
                .namespaces
                .iter()
                .map(move |(name, space)| (layer, name, space))
        })
    }

    pub(super) fn spaces(
        &self,
        namespace: &str,
    ) -> impl Iterator<Item = (Layer, &'a Arc<str>, &'a Namespace)> {
        self.layers
            .iter_enumerated()
            .skip(self.frame.home.layer.index())
            .map(|(layer, library)| (layer, *library))
            .filter_map(move |(layer, library)| {
                library
                    .namespaces
                    .get_key_value(namespace)
                    .map(|(name, space)| (layer, name, space))
            })
    }

    pub(super) fn declared_in(
        &self,
        namespace: &str,
        class: Class,
        name: &str,
    ) -> Option<Declaration> {
        self.spaces(namespace)
            .find_map(|(layer, namespace, space)| {
                let home = Home {
                    layer,
                    namespace: namespace.clone(),
                    in_proof: None,
                };
                Some(self.consult(space.get(class, name)?, home))
            })
    }

    /// Everything that is declared in a namespace of one layer.
    pub(super) fn members(&self, home: &Home) -> Vec<Declaration> {
        let items = self.layers[home.layer]
            .namespaces
            .get(&home.namespace)
            .map(|space| &space.items);
        items
            .into_iter()
            .flatten()
            .map(|item| self.consult(item, home.clone()))
            .collect()
    }

    fn consult(&self, item: &Arc<Item>, home: Home) -> Declaration {
        self.consulted.borrow_mut().insert(item.name.span.file);
        Declaration {
            item: item.clone(),
            home,
        }
    }

    /// The declaration that a short or full name means, leaving built-in names aside.
    pub(super) fn declaration(&mut self, class: Class, names: &[Name]) -> Option<Declaration> {
        let (name, namespace) = names.split_last()?;
        let found = if namespace.is_empty() {
            let place = self.frame.home.in_proof.unwrap_or(u32::MAX);
            let frames = std::iter::once(&self.frame).chain(self.proof_frame());
            let mut own = frames.flat_map(|frame| frame.declarations.iter().rev());
            own.find(|(known, from, declared)| {
                *known == name.text && *from <= place && Class::of(&declared.item) == class
            })
            .map(|(.., declared)| declared.clone())
            .or_else(|| self.declared_in(&self.frame.home.namespace, class, &name.text))
        } else {
            self.declared_in(&join(namespace), class, &name.text)
        }?;
        if *found.item.name.text == *name.text {
            self.references
                .push((names[0].span.to(name.span), found.file()));
            self.warn_if_builtin_is_hidden(class, names, found.item.name.span);
        }
        self.note_use(&found);
        Some(found)
    }

    /// In a proof, a declaration of one of the page's `program` cells, if no other cell has one of that name.
    pub(super) fn page_declaration(&mut self, class: Class, name: &Name) -> Option<Declaration> {
        self.frame.home.in_proof?;
        let cells = self.layers[Layer::NEAREST].namespaces.keys();
        let found: Vec<Declaration> = cells
            .filter_map(|namespace| self.declared_in(namespace, class, &name.text))
            .collect();
        let [only] = &found[..] else { return None };
        self.note_use(only);
        Some(only.clone())
    }

    pub(super) fn names_a_value(&self, name: &str) -> bool {
        self.frame.value(name).is_some()
            || self
                .declared_in(&self.frame.home.namespace, Class::Value, name)
                .is_some()
    }

    /// A value and the fields that follow it.
    pub(super) fn path_value(&mut self, path: &Path) -> Checked<Expr> {
        let (mut value, used) = self.path_start(path)?;
        value.span = path.names[0].span.to(path.names[used - 1].span);
        path.names[used..]
            .iter()
            .try_fold(value, |value, field| self.field(value, field))
    }

    /// The value that a path starts with, and how many of its names that took.
    fn path_start(&mut self, path: &Path) -> Checked<(Expr, usize)> {
        let first = &path.names[0];
        match self.frame.value(&first.text) {
            Some(Binding::Fixed(value, _) | Binding::Variable(value)) => {
                return Ok((value.clone(), 1));
            }
            Some(Binding::Whole(whole)) => return Ok((whole.column.clone(), 1)),
            Some(Binding::Broken) => return Err(Reported),
            Some(Binding::Neighbourhood(around)) => {
                let own = format!(
                    "{}[{}]",
                    first.text,
                    vec!["0"; around.lattice.dimensions].join(", ")
                );
                let error = Diagnostic::error(
                    first.span,
                    format!("`{}` is a neighbourhood, not one value", first.text),
                );
                return self.fail(error.hint(format!("`{own}` is the item's own value")));
            }
            None => {}
        }
        if let Some(captured) = self.captured(first) {
            return Ok((captured?, 1));
        }
        for used in 1..=path.names.len() {
            if let Some(declaration) = self.declaration(Class::Value, &path.names[..used]) {
                return Ok((
                    self.declared_value(&declaration, &path.names[used - 1])?,
                    used,
                ));
            }
        }
        if let Some(value) = self
            .after_builtin(&path.names)
            .and_then(|name| constant(&name.text))
        {
            return Ok((value, 2));
        }
        let built_in = constant(&first.text);
        let shader = self.peek_shader(Class::Value, &path.names[..1]);
        if shader.as_ref().is_none_or(Found::yields) {
            if let Some(value) = built_in {
                self.warn_of_passed_over(shader, first);
                return Ok((value, 1));
            }
            if let Some(declaration) = self.page_declaration(Class::Value, first) {
                return Ok((self.declared_value(&declaration, first)?, 1));
            }
        }
        for used in 1..=path.names.len() {
            if let Some(found) = self.shader_item(Class::Value, &path.names[..used])? {
                let span = first.span.to(path.names[used - 1].span);
                self.warn_if_builtin_is_hidden(
                    Class::Value,
                    &path.names[..used],
                    found.first().name_span,
                );
                return Ok((self.shader_constant(&found, span)?, used));
            }
        }
        self.unknown(Class::Value, path)
    }

    /// A function of a proof cell can read the constants that the proof bound before it.
    fn captured(&mut self, name: &Name) -> Option<Checked<Expr>> {
        Some(
            match self
                .proof_frame()?
                .value_before(&name.text, self.frame.home.in_proof?)?
            {
                Binding::Fixed(value, _) if value.as_constant().is_some() => {
                    Ok(self.wrapped(value.clone()))
                }
                Binding::Broken => Err(Reported),
                _ => {
                    let message = format!(
                        "`{}` is not a constant, so a function cannot read it",
                        name.text
                    );
                    self.fail(Diagnostic::error(name.span, message).hint("pass it as an argument"))
                }
            },
        )
    }

    fn declared_value(&mut self, declaration: &Declaration, name: &Name) -> Checked<Expr> {
        let (message, hint) = match &declaration.item.kind {
            ItemKind::Constant { .. } => return self.constant(declaration, name.span),
            ItemKind::Widgets(_) => (
                "is the list of widgets, not a value",
                "read the state that a widget shows",
            ),
            _ => match self.frame.context {
                Context::Procedure => match self.program.state_of(declaration) {
                    Some(state) => return state,
                    None => (
                        "is the state of another program",
                        "a procedure works on its own program's state",
                    ),
                },
                Context::Function => (
                    "is state, and a function is pure",
                    "pass what it needs as an argument",
                ),
                Context::Constant => (
                    "is state, and a constant is needed here",
                    "declare a `const`",
                ),
                Context::Proof => ("is a program's state", "read it from the result of `run`"),
            },
        };
        self.fail(Diagnostic::error(name.span, format!("`{}` {message}", name.text)).hint(hint))
    }

    /// Reports a name that means nothing here, with the likeliest thing that was meant.
    pub(super) fn unknown<T>(&mut self, class: Class, path: &Path) -> Checked<T> {
        // A value's path may go on into fields, so its namespace is the longest start that names one.
        let depth = (1..path.names.len())
            .rev()
            .find(|&depth| self.spaces(&join(&path.names[..depth])).next().is_some());
        let namespace = depth.map_or_else(
            || self.frame.home.namespace.to_string(),
            |depth| join(&path.names[..depth]),
        );
        let may_be_hidden = self.frame.incomplete
            || self.proof_frame().is_some_and(|frame| frame.incomplete)
            || self.layers.iter().any(|library| library.incomplete)
            || self.spaces(&namespace).any(|(.., space)| space.incomplete);
        if may_be_hidden {
            return Err(Reported);
        }
        let used = if class == Class::Value {
            depth
                .max(self.shader_namespace_depth(&path.names))
                .unwrap_or(0)
                + 1
        } else {
            path.names.len()
        };
        let written = join(&path.names[..used]);
        let span = path.names[0].span.to(path.names[used - 1].span);
        let noun = if class == Class::Value {
            "value"
        } else {
            "function or struct"
        };
        let hint = self.shader_hint(class, &path.names[..used]);
        let hint = hint.or_else(|| self.likely_meaning(class, path, &written));
        self.fail(
            Diagnostic::error(span, format!("there is no {noun} named `{written}`"))
                .maybe_hint(hint),
        )
    }

    fn likely_meaning(&self, class: Class, path: &Path, written: &str) -> Option<String> {
        let last = &*path.names[path.names.len() - 1].text;
        let own = &self.frame.home.namespace;
        let mut known: Vec<String> = Vec::new();
        let mut elsewhere = None;
        for (_, namespace, space) in self.visible() {
            let items = space
                .items
                .iter()
                .filter(|item| Class::of(item) == class)
                .map(|item| &item.name.text);
            for name in items {
                known.push(format!("{namespace}.{name}"));
                known.extend((namespace == own).then(|| name.to_string()));
                elsewhere =
                    elsewhere.or_else(|| (**name == *last).then(|| format!("{namespace}.{name}")));
            }
        }
        let is_function = |name: &str| {
            builtins::is_function(name) || self.declared_in(own, Class::Callable, name).is_some()
        };
        match class {
            Class::Value if is_function(written) => {
                return Some(format!("`{written}` is a function: call it"));
            }
            Class::Value => known.extend(
                self.frame
                    .value_names()
                    .chain(["pi", "g0"])
                    .map(String::from),
            ),
            Class::Callable
                if Builtin::named(written)
                    .is_some_and(|builtin| !builtin.works_in(self.frame.context)) =>
            {
                return Some(format!(
                    "`{written}` works only in a `proof` cell, outside its functions"
                ));
            }
            Class::Callable if self.frame.value(written).is_some() => {
                return Some(format!(
                    "`{written}` is a value: to take a function, declare `function {written}`"
                ));
            }
            Class::Callable => {
                let frames = std::iter::once(&self.frame).chain(self.proof_frame());
                known.extend(
                    frames
                        .flat_map(|frame| &frame.declarations)
                        .map(|(name, ..)| name.to_string()),
                );
                let builtins =
                    Builtin::all().filter(|(_, builtin)| builtin.works_in(self.frame.context));
                known.extend(builtins.map(|(name, _)| name.to_owned()));
            }
        }
        let near = || nearest(written, known.iter().map(String::as_str)).map(String::from);
        elsewhere.or_else(near).map(|name| format!("did you mean `{name}`?")).or_else(|| match class {
            Class::Value if crate::units::lookup(written).is_some() => {
                Some(format!("a unit follows a number, with no space around its `*` or `/`: `1 {written}`, `2 m/s`"))
            }
            Class::Value if self.frame.context == Context::Proof => {
                Some("a proof sees what is bound above this place, in its own cells or outside any proof".into())
            }
            _ => None,
        })
    }
}
