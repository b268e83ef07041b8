//! Two definitions of one full name, and definitions that hide a built-in or the page's law.
//!
//! Two definitions never replace or merge with each other. They are a warning until a proof reaches the name.

use super::builtins::Builtin;
use super::library::{Class, Declaration, Home};
use super::{Checker, names};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Clash;
use crate::syntax::ast::{Name, Path};

const RENAME: &str = "rename one of them, or give it a namespace of its own";

impl Checker<'_> {
    fn clash(&self, declaration: &Declaration) -> Option<Clash> {
        let item = &declaration.item;
        let others = self
            .layers
            .iter()
            .filter(|_| declaration.home.in_proof.is_none());
        let mut spaces =
            others.filter_map(|library| library.namespaces.get(&declaration.home.namespace));
        let in_trait = spaces.find_map(|space| space.other_than(item));
        let other = in_trait.or_else(|| self.shader_of_same_name(declaration))?;
        self.consulted.borrow_mut().insert(other.file);
        Some(Clash {
            name: declaration.full_name(),
            places: [item.name.span, other],
        })
    }

    pub(super) fn warn_of_clash(&mut self, declaration: &Declaration) {
        if let Some(Clash {
            name,
            places: [own, other],
        }) = self.clash(declaration)
        {
            let warning = Diagnostic::warning(
                own,
                format!("`{name}` is defined twice, so no proof can use it"),
            );
            self.diagnostics
                .push(warning.related(other, "the other is here").hint(RENAME));
        }
    }

    /// A law's live pages are each checked alone, so only the law's page sees them side by side.
    pub(super) fn warn_of_clashes_between_live_pages(&mut self) {
        for (layer, library) in self.layers.clone().into_iter_enumerated() {
            for (namespace, space) in library
                .namespaces
                .iter()
                .filter(|(_, space)| space.has_twins())
            {
                let home = Home {
                    layer,
                    namespace: namespace.clone(),
                    in_proof: None,
                };
                self.members(&home)
                    .iter()
                    .filter(|member| space.other_than(&member.item).is_some())
                    .for_each(|member| self.warn_of_clash(member));
            }
        }
    }

    /// The code being checked uses this declaration.
    pub(super) fn note_use(&mut self, declaration: &Declaration) {
        let clash = self.clash(declaration);
        self.frame.known.clashes.extend(clash);
    }

    /// A proof or a live page has reached these at `span`.
    pub(super) fn refuse_clashes(&mut self, clashes: impl IntoIterator<Item = Clash>, span: Span) {
        for Clash { name, places } in clashes {
            let error = Diagnostic::error(
                span,
                format!("this reaches `{name}`, which is defined twice"),
            );
            self.report(
                error
                    .related(places[0], "one is here")
                    .related(places[1], "and one is here")
                    .hint(RENAME),
            );
        }
    }

    /// In a proof, a built-in's name has reached a definition at `place`.
    pub(super) fn warn_if_builtin_is_hidden(&mut self, class: Class, names: &[Name], place: Span) {
        let ([name], Some(_)) = (names, self.frame.home.in_proof) else {
            return;
        };
        // A law may be named as the built-in that it stands for, and a page's own definitions are in plain sight.
        let is_hidden = match class {
            Class::Value => names::constant(&name.text).is_some(),
            Class::Callable => {
                Builtin::named(&name.text).is_some() && Some(place.file) != self.script.law()
            }
        };
        if is_hidden && place.file != name.span.file {
            let warning = Diagnostic::warning(
                name.span,
                format!(
                    "`{}` is not the built-in here, but the project's own",
                    name.text
                ),
            );
            let hint = format!(
                "write `builtin.{}` for the built-in, or the other's full name",
                name.text
            );
            self.report(warning.related(place, "it is defined here").hint(hint));
        }
    }

    /// A proof cell declares a function or a struct of this name.
    pub(super) fn warn_if_law_is_hidden(&mut self, name: &Name) {
        let namespace = &self.frame.home.namespace;
        let in_trait = self
            .declared_in(namespace, Class::Callable, &name.text)
            .map(|found| found.item.name.span);
        let in_shader = || {
            let found = self.peek_shader(Class::Callable, std::slice::from_ref(name))?;
            (!found.yields()).then(|| found.first().name_span)
        };
        if let Some(place) = in_trait
            .or_else(in_shader)
            .filter(|place| Some(place.file) == self.script.law())
        {
            let warning = Diagnostic::warning(
                name.span,
                format!("this hides the law's own `{}` from the proof", name.text),
            );
            self.report(
                warning
                    .related(place, "the law's is here")
                    .hint("give the reference another name"),
            );
        }
    }

    /// The `f` of `builtin.f`, unless the project has a namespace `builtin`.
    pub(super) fn after_builtin<'n>(&self, names: &'n [Name]) -> Option<&'n Name> {
        let [first, name, ..] = names else {
            return None;
        };
        let is_free = || {
            self.spaces("builtin").next().is_none() && self.shader_namespace_depth(names).is_none()
        };
        (&*first.text == "builtin" && is_free()).then_some(name)
    }

    /// The built-in that the path would name if nothing hid it.
    pub(super) fn builtin_at<'p>(&self, path: &'p Path) -> Option<(&'p str, Builtin)> {
        let name = match &path.names[..] {
            [name] => name,
            [_, _] => self.after_builtin(&path.names)?,
            _ => return None,
        };
        Some((&name.text, Builtin::named(&name.text)?))
    }
}
