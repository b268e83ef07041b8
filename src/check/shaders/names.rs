//! Which item of which shader a name means.
//!
//! An item `f` of `a/b/stem.wgsl` is `a.b.stem.f`, and `a.b.f` where no other module of its folder has one.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::library::{self, Class};
use crate::check::{Checked, Checker, listed};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};
use crate::shader::{self, Declaration, Defines, Kind, Role, Shaders};
use crate::syntax::ast::{Name, join};

/// A project's shaders by their namespaces. What each declares depends on the defines, and is read when needed.
#[derive(Clone, Debug, Default)]
pub struct ShaderNames {
    pub shaders: Arc<Shaders>,
    /// The project's own.
    pub defines: Defines,
    index: Arc<Index>,
}

#[derive(Debug, Default)]
struct Index {
    by_module: BTreeMap<String, Vec<FileId>>,
    by_folder: BTreeMap<String, Vec<FileId>>,
}

/// What a name means: one item, or a function's overloads.
pub struct Found {
    pub declarations: Vec<Declaration>,
    pub is_mounted: bool,
}

impl Found {
    pub fn first(&self) -> &Declaration {
        &self.declarations[0]
    }

    /// An unmounted law's structs and constants hide no other name, since pages were written without them.
    pub fn yields(&self) -> bool {
        !self.is_mounted && self.first().kind != Kind::Function
    }
}

impl ShaderNames {
    pub fn new(shaders: Arc<Shaders>, defines: Defines) -> Self {
        let mut index = Index::default();
        for file in shaders
            .files()
            .iter()
            .filter(|file| file.role == Role::Module)
        {
            let module = shader::namespace(&file.path);
            let folder = folder_of(&module);
            index
                .by_folder
                .entry(folder.into())
                .or_default()
                .push(file.id);
            index.by_module.entry(module).or_default().push(file.id);
        }
        Self {
            shaders,
            defines,
            index: Arc::new(index),
        }
    }

    /// The same names for the same files, with other texts.
    pub fn with_shaders(&self, shaders: Shaders) -> Self {
        Self {
            shaders: Arc::new(shaders),
            ..self.clone()
        }
    }

    fn file(&self, id: FileId) -> &shader::File {
        self.shaders.file(id).expect("the file is a shader")
    }

    pub(super) fn is_mounted(&self, id: FileId) -> bool {
        self.shaders
            .file(id)
            .is_some_and(|file| file.mount.is_some())
    }

    /// The namespace in which a module's page looks short names up.
    pub fn home(&self, id: FileId) -> String {
        let module = shader::namespace(&self.file(id).path);
        match self.is_mounted(id) {
            true => module,
            false => folder_of(&module).into(),
        }
    }

    fn modules(&self, namespace: &str) -> &[FileId] {
        self.index
            .by_module
            .get(namespace)
            .map_or(&[], Vec::as_slice)
    }

    fn folder(&self, namespace: &str) -> &[FileId] {
        self.index
            .by_folder
            .get(namespace)
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn full_name(&self, item: &Declaration) -> String {
        let module = shader::namespace(&self.file(item.name_span.file).path);
        format!("{module}.{}", item.name)
    }
}

fn folder_of(module: &str) -> &str {
    module.rsplit_once('.').map_or("", |(folder, _)| folder)
}

fn class_of(declaration: &Declaration) -> Option<Class> {
    match declaration.kind {
        Kind::Function | Kind::Struct => Some(Class::Callable),
        Kind::Constant => Some(Class::Value),
        Kind::Override | Kind::Variable | Kind::Alias => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn shader_names(&self) -> &'a ShaderNames {
        &self.layers[self.layers.len() - 1].shaders
    }

    fn items_of(&self, file: FileId) -> Arc<[Declaration]> {
        let shaders = &self.shader_names().shaders;
        self.consulted
            .borrow_mut()
            .extend(shaders.included(file, &self.defines));
        shaders.declarations(file, &self.defines)
    }

    /// The modules in which a name of this namespace is looked for, group by group. A short name has no namespace.
    fn modules_in_reach(&self, namespace: &[Name]) -> Vec<Vec<FileId>> {
        let names = self.shader_names();
        let parted = |files: &[FileId]| -> (Vec<FileId>, Vec<FileId>) {
            files.iter().partition(|file| names.is_mounted(**file))
        };
        if namespace.is_empty() {
            let own = self.own_law().filter(|&law| names.is_mounted(law));
            let (_, unmounted) = parted(names.folder(&self.frame.home.namespace));
            return vec![own.map_or(unmounted, |own| vec![own])];
        }
        let namespace = join(namespace);
        let (mounted, unmounted) = parted(names.modules(&namespace));
        vec![mounted, names.folder(&namespace).to_vec(), unmounted]
    }

    /// The page's own law, for code that stands in a proof cell.
    fn own_law(&self) -> Option<FileId> {
        self.frame.home.in_proof.and(self.script.law())
    }

    /// One for each module of the nearest group that has an item of this name.
    fn shader_candidates(&self, class: Class, names: &[Name]) -> Vec<Found> {
        let Some((name, namespace)) = names.split_last() else {
            return Vec::new();
        };
        let of_file = |&file: &FileId| {
            let items = self.items_of(file);
            let named = items.iter().filter(|item| item.name == name.text);
            let named = named.filter(|item| class_of(item) == Some(class));
            let declarations: Vec<Declaration> = named.cloned().collect();
            (!declarations.is_empty()).then(|| Found {
                declarations,
                is_mounted: self.shader_names().is_mounted(file),
            })
        };
        let groups = self.modules_in_reach(namespace).into_iter();
        let mut groups = groups.map(|files| files.iter().filter_map(of_file).collect::<Vec<_>>());
        let mut candidates = groups.find(|found| !found.is_empty()).unwrap_or_default();
        let is_own = |found: &Found| {
            !found.is_mounted && Some(found.first().name_span.file) == self.own_law()
        };
        if candidates.iter().any(|found| !found.yields()) {
            candidates.retain(|found| !found.yields());
        }
        if candidates.iter().any(is_own) {
            candidates.retain(is_own);
        }
        candidates
    }

    /// The shader's item of this name that would be used, were there no other.
    pub(in crate::check) fn peek_shader(&self, class: Class, names: &[Name]) -> Option<Found> {
        self.shader_candidates(class, names).into_iter().next()
    }

    /// Fails if several modules have an item of this name.
    pub(in crate::check) fn shader_item(
        &mut self,
        class: Class,
        names: &[Name],
    ) -> Checked<Option<Found>> {
        let mut candidates = self.shader_candidates(class, names);
        let span = span_of(names);
        if candidates.len() <= 1 {
            let found = candidates.pop();
            let file = found.as_ref().map(|found| found.first().name_span.file);
            self.references.extend(file.map(|file| (span, file)));
            return Ok(found);
        }
        let full_name = |found: &Found| self.shader_names().full_name(found.first());
        let full_names: Vec<String> = candidates.iter().map(full_name).collect();
        let mut error =
            Diagnostic::error(span, format!("several shaders declare `{}`", join(names)));
        for found in &candidates {
            error = error.related(found.first().name_span, "one is here");
        }
        let choices = listed(full_names.iter().map(String::as_str));
        self.fail(error.hint(format!("their full names are {choices}")))
    }

    /// Warns that a built-in is used although an unmounted shader has a constant of its name.
    pub(in crate::check) fn warn_of_passed_over(&mut self, constant: Option<Found>, name: &Name) {
        let Some(constant) = constant.filter(|_| self.frame.home.in_proof.is_some()) else {
            return;
        };
        let message = format!(
            "`{}` is the built-in here, not the shader's constant",
            name.text
        );
        let hint = format!(
            "write `builtin.{}` or `{}`",
            name.text,
            self.shader_names().full_name(constant.first())
        );
        let warning = Diagnostic::warning(name.span, message);
        self.report(
            warning
                .related(constant.first().name_span, "the shader's")
                .hint(hint),
        );
    }

    /// Where a shader's function has the full name of this Trait declaration.
    pub(in crate::check) fn shader_of_same_name(&self, own: &library::Declaration) -> Option<Span> {
        let names = self.shader_names();
        let namespace = &own.home.namespace;
        let mounted = names
            .modules(namespace)
            .iter()
            .filter(|file| names.is_mounted(**file));
        let unmounted = names
            .folder(namespace)
            .iter()
            .filter(|file| !names.is_mounted(**file));
        let is_same =
            |item: &&Declaration| item.kind == Kind::Function && item.name == own.item.name.text;
        let find = |file: &FileId| Some(self.items_of(*file).iter().find(is_same)?.name_span);
        let is_comparable = own.home.in_proof.is_none() && Class::of(&own.item) == Class::Callable;
        mounted
            .chain(unmounted)
            .filter(|_| is_comparable)
            .find_map(find)
    }

    /// How many of the names, at most, make a namespace of shaders.
    pub(in crate::check) fn shader_namespace_depth(&self, names: &[Name]) -> Option<usize> {
        let is_namespace = |depth: &usize| {
            let groups = self.modules_in_reach(&names[..*depth]);
            groups.iter().any(|files| !files.is_empty())
        };
        (1..names.len()).rev().find(is_namespace)
    }

    /// What a name that means nothing may have been meant for, among the shaders.
    pub(in crate::check) fn shader_hint(&self, class: Class, names: &[Name]) -> Option<String> {
        let (name, namespace) = names.split_last()?;
        let index = &self.shader_names().index;
        let files: Vec<FileId> = self.modules_in_reach(namespace).concat();
        if files.is_empty() && !namespace.is_empty() {
            let known = index.by_module.keys().chain(index.by_folder.keys());
            let near = nearest(&join(namespace), known.map(String::as_str))?;
            return Some(format!("did you mean `{near}.{}`?", name.text));
        }
        let items: Vec<Arc<[Declaration]>> =
            files.iter().map(|file| self.items_of(*file)).collect();
        let items = || items.iter().flat_map(|items| items.iter());
        if items().any(|item| item.name == name.text && class_of(item).is_none()) {
            let name = &name.text;
            return Some(format!(
                "a call sets a shader's variable or override: `f(…, {name} = …)`"
            ));
        }
        let known = items().filter(|item| class_of(item) == Some(class));
        if let Some(near) = nearest(&name.text, known.map(|item| &*item.name)) {
            let start: String = namespace
                .iter()
                .map(|name| format!("{}.", name.text))
                .collect();
            return Some(format!("did you mean `{start}{near}`?"));
        }
        let heading = format!(" {}(", name.text);
        let mut files = files.iter().map(|file| self.shader_names().file(*file));
        let file = files.find(|file| file.source.text.contains(&heading))?;
        Some(format!(
            "{} does not define it under these `defines`; an imported function goes by its own module's name",
            file.path
        ))
    }
}

fn span_of(names: &[Name]) -> Span {
    names[0].span.to(names[names.len() - 1].span)
}
