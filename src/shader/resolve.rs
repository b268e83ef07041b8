//! Which definition, of which module, a name means.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::text::imports::{Dialect, Import, Path};
use super::unit::Unit;
use super::{Defines, Kind, Language, Shaders};
use crate::diagnostic::{Diagnostic, FileId, Span};

/// WESL's module of the values that the host gives.
const CONSTANTS: &str = "constants";
const LONGEST_REEXPORT: usize = 16;

pub enum Target {
    /// One, or each overload that a GLSL call may mean.
    Definitions(Arc<Unit>, Vec<usize>),
    /// The value of a define.
    Text(String),
    /// A built-in, or a mistake that naga will name.
    Unknown,
}

/// One reading of a name, as a path from the top.
struct Route {
    path: Path,
    /// The import that it goes through, or else the name itself.
    span: Span,
    dialect: Dialect,
}

pub struct Resolver<'s> {
    shaders: &'s Shaders,
    defines: Defines,
    units: HashMap<FileId, Arc<Unit>>,
    /// The modules from which each takes a name by naga_oil's imports.
    dependencies: HashMap<FileId, Arc<BTreeSet<FileId>>>,
}

impl<'s> Resolver<'s> {
    pub fn new(shaders: &'s Shaders, root: &Arc<Unit>, defines: &Defines) -> Self {
        Self {
            shaders,
            defines: defines.with(&root.defined),
            units: HashMap::from([(root.file, root.clone())]),
            dependencies: HashMap::new(),
        }
    }

    /// Every file whose text has been read so far.
    pub fn consulted(&self) -> BTreeSet<FileId> {
        let units = self.units.values();
        units.flat_map(|unit| unit.files.iter().copied()).collect()
    }

    fn unit(&mut self, file: FileId) -> Arc<Unit> {
        let read = || self.shaders.unit(file, &self.defines);
        self.units.entry(file).or_insert_with(read).clone()
    }

    /// What `path` means in the definition at `position`.
    pub fn resolve(
        &mut self,
        unit: &Arc<Unit>,
        position: usize,
        path: &Path,
        place: Span,
    ) -> Result<Target, Diagnostic> {
        if unit.language == Language::Glsl {
            let is_earlier = |&known: &usize| {
                let announced_at = unit.definitions[known].notes.announced_at;
                known != position && announced_at.unwrap_or(known) <= position
            };
            let earlier = unit.named(&path[0]).iter().copied().filter(is_earlier);
            return Ok(Target::Definitions(unit.clone(), earlier.collect()));
        }
        self.follow(unit, path, place, 0)
    }

    fn follow(
        &mut self,
        unit: &Arc<Unit>,
        path: &[Arc<str>],
        place: Span,
        depth: usize,
    ) -> Result<Target, Diagnostic> {
        if let [name] = path
            && let Some(&first) = unit.named(name).first()
        {
            return Ok(Target::Definitions(unit.clone(), vec![first]));
        }
        let mut first_error = None;
        for route in routes(unit, path, place) {
            match self.along(unit, &route, depth) {
                Ok(Target::Unknown) => {}
                Ok(target) => return Ok(target),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map_or(Ok(Target::Unknown), Err)
    }

    fn along(&mut self, unit: &Unit, route: &Route, depth: usize) -> Result<Target, Diagnostic> {
        let catalogue = &self.shaders.catalogue;
        let (name, module_path) = route.path.split_last().expect("a path has a name");
        let is_module = || matches!(catalogue.module(&route.path, route.span), Ok(Some(_)));
        let Some(file) = catalogue.module(module_path, route.span)? else {
            return match module_path {
                [only] if &**only == CONSTANTS => match self.defines.spelling(name) {
                    Some(text) => Ok(Target::Text(text)),
                    None => Err(Diagnostic::error(
                        route.span,
                        format!("`{name}` is not among the `defines`"),
                    )),
                },
                _ if module_path.is_empty() || is_module() => Ok(Target::Unknown),
                _ => Err(catalogue.no_module(module_path, route.span)),
            };
        };
        let module = self.unit(file);
        if let Some(fault) = &module.fault {
            return Err(fault.clone());
        }
        let is_declared = !module.named(name).is_empty();
        if is_declared && route.dialect == Dialect::Oil && self.leads_back(file, unit.file) {
            let other = &catalogue.file(file).path;
            let message = format!("this import makes a cycle: {other} leads back to this module");
            return Err(Diagnostic::error(route.span, message)
                .hint("move what both modules need into a third"));
        }
        let is_passed_on = |import: &Import| import.alias == *name;
        if is_declared || (depth < LONGEST_REEXPORT && module.imports.iter().any(is_passed_on)) {
            return self.follow(&module, std::slice::from_ref(name), route.span, depth + 1);
        }
        let is_whole_file = |import: &Import| is_whole_file(import) && import.span == route.span;
        if is_module() || unit.imports.iter().any(is_whole_file) {
            return Ok(Target::Unknown);
        }
        let other = &catalogue.file(file).path;
        let error = Diagnostic::error(route.span, format!("{other} has no `{name}`"));
        Err(error.suggest(name, module.names()))
    }

    fn leads_back(&mut self, from: FileId, to: FileId) -> bool {
        let mut seen = HashSet::from([from]);
        let mut waiting = vec![from];
        while let Some(file) = waiting.pop().filter(|_| from != to) {
            let next = self.dependencies(file);
            if next.contains(&to) {
                return true;
            }
            waiting.extend(next.iter().filter(|&&file| seen.insert(file)));
        }
        false
    }

    fn dependencies(&mut self, file: FileId) -> Arc<BTreeSet<FileId>> {
        let unit = self.unit(file);
        let catalogue = &self.shaders.catalogue;
        let find = || {
            let is_own = |path: &Path| path.len() == 1 && !unit.named(&path[0]).is_empty();
            let foreign = unit.paths().filter(|(path, _)| !is_own(path));
            let routes = foreign.flat_map(|(path, place)| routes(&unit, path, place));
            let modules = routes
                .filter(|route| route.dialect == Dialect::Oil)
                .filter_map(|route| {
                    catalogue
                        .module(route.path.split_last()?.1, route.span)
                        .ok()?
                });
            Arc::new(modules.collect())
        };
        self.dependencies.entry(file).or_insert_with(find).clone()
    }

    /// The error of an import that names no module, whether or not anything uses it.
    pub fn check(&self, import: &Import) -> Result<(), Diagnostic> {
        let catalogue = &self.shaders.catalogue;
        let parent = &import.path[..import.path.len() - 1];
        let is_found = &*import.path[0] == CONSTANTS
            || catalogue.module(&import.path, import.span)?.is_some()
            || catalogue.module(parent, import.span)?.is_some()
            || catalogue.holds_modules(&import.path, import.span.file);
        let path = if parent.is_empty() {
            &import.path
        } else {
            parent
        };
        match is_found {
            true => Ok(()),
            false => Err(catalogue.no_module(path, import.span)),
        }
    }
}

/// `#import "file"` with no item and no other name offers all that the file defines.
fn is_whole_file(import: &Import) -> bool {
    import.alias.starts_with('"')
}

fn routes(unit: &Unit, path: &[Arc<str>], place: Span) -> Vec<Route> {
    let through = |import: &Import, rest: &[Arc<str>]| Route {
        path: [&import.path, rest].concat(),
        span: import.span,
        dialect: import.dialect,
    };
    let named = unit.imports.iter().filter(|import| import.alias == path[0]);
    let mut routes: Vec<Route> = named.map(|import| through(import, &path[1..])).collect();
    if path.len() == 1 {
        let files = unit.imports.iter().filter(|import| is_whole_file(import));
        routes.extend(files.map(|import| through(import, path)));
    } else {
        let dialect = unit.imports.first().map(|import| import.dialect);
        routes.push(Route {
            path: path.to_vec(),
            span: place,
            dialect: dialect.unwrap_or(Dialect::Wesl),
        });
    }
    routes
}

/// The error of a WGSL name, or a GLSL one that is no function's, that its module defines twice.
pub fn clash(unit: &Unit, position: usize) -> Option<Diagnostic> {
    let definition = &unit.definitions[position];
    let may_overload = unit.language == Language::Glsl && definition.kind()? == Kind::Function;
    let name = &definition.name().text;
    let [first, second, ..] = *unit.named(name) else {
        return None;
    };
    let place = |position: usize| unit.definitions[position].name().span;
    let error = Diagnostic::error(place(second), format!("`{name}` is declared twice"));
    (!may_overload).then(|| error.related(place(first), "first declared here"))
}
