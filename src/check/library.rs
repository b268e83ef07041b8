//! An index of declarations by namespace and name.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::ShaderNames;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;

use crate::syntax::ast::{Item, ItemKind, Module};

/// Names of different classes never clash. A struct is called to build it, so it shares a class with functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Callable,
    Value,
}

impl Class {
    pub fn of(item: &Item) -> Self {
        if matches!(item.kind, ItemKind::Function(_) | ItemKind::Struct(_)) {
            Self::Callable
        } else {
            Self::Value
        }
    }
}

index_vec::define_index_type! {
    /// One of the libraries that a checker is given, nearest first.
    pub struct Layer = u8;
    DEFAULT = Layer::NEAREST;
}

impl Layer {
    pub const NEAREST: Self = Self::from_raw_unchecked(0);
}

/// Where a piece of code looks names up.
#[derive(Clone, Debug, Default)]
pub struct Home {
    pub layer: Layer,
    pub namespace: Arc<str>,
    /// For code in a proof cell, its place in the page: it sees what the proof has bound before that.
    pub in_proof: Option<u32>,
}

impl Home {
    /// The place of a proof's own statements, which see all that it has bound so far.
    pub const PROOF: u32 = u32::MAX;
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub item: Arc<Item>,
    pub(super) home: Home,
}

impl Declaration {
    pub fn full_name(&self) -> Arc<str> {
        match self.home.in_proof {
            Some(_) => self.item.name.text.clone(),
            None => format!("{}.{}", self.home.namespace, self.item.name.text).into(),
        }
    }

    pub fn file(&self) -> FileId {
        self.item.name.span.file
    }

    /// Tells it from every other declaration of the project.
    pub(super) fn key(&self) -> Fingerprint {
        Fingerprint::of(&(self.file(), self.item.name.span.start))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Namespace {
    /// In the order of their files, and within a file as written.
    pub items: Vec<Arc<Item>>,
    by_name: [HashMap<Arc<str>, usize>; 2],
    /// Second definitions that are no mistake in themselves, because they lie on separate live pages.
    twins: Vec<Arc<Item>>,

    /// A file of it has a mistake that may hide a declaration.
    pub incomplete: bool,
}

impl Namespace {
    pub fn get(&self, class: Class, name: &str) -> Option<&Arc<Item>> {
        self.by_name[class as usize]
            .get(name)
            .map(|&index| &self.items[index])
    }

    /// Where it has another definition of this item's name.
    pub fn other_than(&self, item: &Item) -> Option<Span> {
        let class = Class::of(item);
        let is_namesake =
            |twin: &&Arc<Item>| Class::of(twin) == class && twin.name.text == item.name.text;
        let all = self
            .get(class, &item.name.text)
            .into_iter()
            .chain(self.twins.iter().filter(is_namesake));
        // A second definition in one file is already an error.
        all.map(|other| other.name.span)
            .find(|other| other.file != item.name.span.file)
    }

    pub fn has_twins(&self) -> bool {
        !self.twins.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Library {
    pub(super) namespaces: BTreeMap<Arc<str>, Namespace>,
    /// A file's namespace is not known, so any name may have been declared there.
    pub(super) incomplete: bool,
    /// Only the library of the laws has any.
    pub shaders: ShaderNames,
}

impl Library {
    /// Covers all that can be learnt of it without consulting a declaration: which names it has, and in which files.
    pub fn names(&self) -> Fingerprint {
        let names = |space: &Namespace| {
            let items = space
                .items
                .iter()
                .map(|item| (&item.name.text, Class::of(item) as u8, item.name.span.file));
            Fingerprint::of(&(items.collect::<Vec<_>>(), space.incomplete))
        };
        let namespaces: Vec<_> = self
            .namespaces
            .iter()
            .map(|(name, space)| (name, names(space)))
            .collect();
        let shaders = (self.shaders.shaders.names(), &self.shaders.defines);
        Fingerprint::of(&(namespaces, self.incomplete, shaders))
    }

    pub fn add(&mut self, module: &Module, diagnostics: &mut Vec<Diagnostic>) {
        let Some(name) = &module.namespace else {
            self.incomplete = true;
            return;
        };
        let namespace = self.namespaces.entry(name.text().into()).or_default();
        namespace.incomplete |= module.incomplete;
        for item in module
            .items
            .iter()
            .filter(|item| !matches!(item.kind, ItemKind::Version(_)))
        {
            let class = Class::of(item);
            if let Some(first) = namespace.get(class, &item.name.text) {
                let message = format!(
                    "`{}` is declared twice in `{}`",
                    item.name.text,
                    name.text()
                );
                let error = Diagnostic::error(item.name.span, message)
                    .related(first.name.span, "first declared here");
                diagnostics.push(error.hint(match &*item.name.text {
                    "main" | "start" => {
                        "a namespace holds one program: give this one a namespace of its own"
                    }
                    _ => "there is no overloading: rename one, or write one `template` for both",
                }));
                continue;
            }
            namespace.by_name[class as usize].insert(item.name.text.clone(), namespace.items.len());
            namespace.items.push(item.clone());
        }
    }

    /// Adds a module that is checked elsewhere, and whose names need not differ from those already here.
    pub fn add_independent(&mut self, module: &Module) {
        self.add(module, &mut Vec::new());
        let Some(namespace) = module
            .namespace
            .as_ref()
            .and_then(|name| self.namespaces.get_mut(&*name.text()))
        else {
            return;
        };
        let is_twin = |item: &&Arc<Item>| namespace.other_than(item).is_some();
        let twins: Vec<Arc<Item>> = module.items.iter().filter(is_twin).cloned().collect();
        namespace.twins.extend(twins);
    }
}
