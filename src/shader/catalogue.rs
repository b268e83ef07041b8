//! The files that shaders can name, and which of them a path means.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::text::imports::Import;
use super::text::preprocess::{directives, included_path};
use super::text::token::{Token, lex};
use super::{File, Language};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};
use crate::fingerprint::Fingerprint;

/// A file's tokens as WGSL and as GLSL, since an included file is read in the language of its includer.
type Lexed = [OnceLock<Arc<[Token]>>; 2];

#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    pub files: Vec<File>,
    lexed: Vec<Arc<Lexed>>,
    index: Arc<Index>,
}

#[derive(Debug, Default)]
struct Index {
    by_id: HashMap<FileId, usize>,
    by_path: BTreeMap<Arc<str>, FileId>,
    by_file_name: HashMap<String, Vec<FileId>>,
    /// By `#define_import_path`.
    by_declared_path: BTreeMap<String, Vec<FileId>>,
    /// Each mount, by the name that an import gives it.
    packages: BTreeMap<String, Arc<str>>,
}

impl Catalogue {
    pub fn new(files: Vec<File>) -> Self {
        let mut index = Index::default();
        let declared: Vec<Vec<String>> = files.par_iter().map(declared_paths).collect();
        for (position, (file, paths)) in files.iter().zip(declared).enumerate() {
            index.by_id.insert(file.id, position);
            index.by_path.insert(file.path.clone(), file.id);
            let name = split_folder(&file.path).1.to_owned();
            index.by_file_name.entry(name).or_default().push(file.id);
            for path in paths {
                index
                    .by_declared_path
                    .entry(path)
                    .or_default()
                    .push(file.id);
            }
            if let Some(mount) = &file.mount {
                let package = mount.split('/').map(name_of).collect::<Vec<_>>().join("::");
                index.packages.insert(package, mount.clone());
            }
        }
        Self {
            lexed: files.iter().map(|_| Arc::default()).collect(),
            files,
            index: Arc::new(index),
        }
    }

    /// The same names, with another text for one file.
    pub fn with_file(&self, file: File) -> Self {
        let mut changed = self.clone();
        let position = self.index.by_id[&file.id];
        changed.files[position] = file;
        changed.lexed[position] = Arc::default();
        changed
    }

    pub fn names(&self) -> Fingerprint {
        let files = self.files.iter();
        let files = files.map(|file| (file.id, &file.path, &file.mount, file.role));
        Fingerprint::of(&(files.collect::<Vec<_>>(), &self.index.by_declared_path))
    }

    pub fn get(&self, file: FileId) -> Option<&File> {
        Some(&self.files[*self.index.by_id.get(&file)?])
    }

    pub fn file(&self, file: FileId) -> &File {
        &self.files[self.index.by_id[&file]]
    }

    pub fn tokens(&self, file: FileId, language: Language) -> Arc<[Token]> {
        let lexed = &self.lexed[self.index.by_id[&file]][language as usize];
        let text = &self.file(file).source.text;
        lexed
            .get_or_init(|| lex(text, file, language).into())
            .clone()
    }

    /// The file that a path in quotes means, on the line at `place`.
    pub fn included(&self, path: &str, place: Span) -> Result<FileId, Diagnostic> {
        let candidates = candidates(self.file(place.file), path);
        let mut known = candidates.iter();
        let found = known.find_map(|path| self.index.by_path.get(path.as_str()));
        found.copied().ok_or_else(|| {
            Diagnostic::error(place, format!("there is no shader `{path}`"))
                .hint("an import reads only files inside the mounted folders and `laws/`")
        })
    }

    /// The file `name.wgsl` of the same mount, for `#import name` where no module declares that path.
    pub fn imported_text(&self, import: &Import) -> Result<Option<FileId>, Diagnostic> {
        let name = &import.path[0];
        let is_module = self.is_package(name) && import.path.len() > 1;
        if is_module || self.begins_declared_path(name) {
            return Ok(None);
        }
        let named = self.index.by_file_name.get(&format!("{name}.wgsl"));
        let mount = &self.file(import.span.file).mount;
        let beside = named.into_iter().flatten().copied();
        let beside = beside.filter(|&file| self.file(file).mount == *mount);
        self.nearest_of(beside, name, import.span)
    }

    /// The module that a path means, where it is written at `place`.
    pub fn module(&self, path: &[Arc<str>], place: Span) -> Result<Option<FileId>, Diagnostic> {
        if let [quoted] = path
            && quoted.starts_with('"')
        {
            return self.included(quoted.trim_matches('"'), place).map(Some);
        }
        let joined = path.join("::");
        if let Some(files) = self.index.by_declared_path.get(&joined) {
            return self.nearest_of(files.iter().copied(), &joined, place);
        }
        let Some(stem) = self.file_stem(path, place.file) else {
            return Ok(None);
        };
        let endings = [".wesl", ".wgsl", "/package.wesl", "/lib.wesl"];
        let file = |ending: &&str| {
            let path = format!("{stem}{ending}");
            self.index.by_path.get(path.trim_start_matches('/'))
        };
        Ok(endings.iter().find_map(file).copied())
    }

    /// Whether some module's path goes on from this one.
    pub fn holds_modules(&self, path: &[Arc<str>], from: FileId) -> bool {
        let is_folder = |stem: String| {
            let folder = format!("{stem}/");
            let mut after = self.index.by_path.range(Arc::<str>::from(&*folder)..);
            after
                .next()
                .is_some_and(|(path, _)| path.starts_with(&folder))
        };
        self.begins_declared_path(&path.join("::"))
            || self.file_stem(path, from).is_some_and(is_folder)
    }

    pub fn no_module(&self, path: &[Arc<str>], place: Span) -> Diagnostic {
        let joined = path.join("::");
        let error = Diagnostic::error(place, format!("there is no module `{joined}`"));
        let declared = self.index.by_declared_path.keys().map(String::as_str);
        match nearest(&joined, declared) {
            Some(near) => error.hint(format!("did you mean `{near}`?")),
            None => {
                error.hint("if it lies in another folder, add that to `shaders` in docsite.json")
            }
        }
    }

    fn is_package(&self, name: &str) -> bool {
        ["package", "super"].contains(&name) || self.index.packages.contains_key(name)
    }

    fn begins_declared_path(&self, start: &str) -> bool {
        let declared = &self.index.by_declared_path;
        let longer = format!("{start}::");
        let next = declared.range(longer.clone()..).next();
        declared.contains_key(start) || next.is_some_and(|(path, _)| path.starts_with(&longer))
    }

    /// WESL's reading of a module's path: its file's path, without the ending.
    fn file_stem(&self, path: &[Arc<str>], from: FileId) -> Option<String> {
        let from = self.file(from);
        let root = from.mount.as_deref().unwrap_or("");
        let parents = path.iter().take_while(|name| &***name == "super").count();
        let (start, rest) = match &**path.first()? {
            "package" => (root, &path[1..]),
            "super" => {
                let folder = (0..parents).try_fold(&*from.path, |inner, _| {
                    (inner != root).then(|| split_folder(inner).0)
                });
                (folder?, &path[parents..])
            }
            _ => (1..=path.len()).rev().find_map(|length| {
                let mount = self.index.packages.get(&path[..length].join("::"))?;
                Some((&**mount, &path[length..]))
            })?,
        };
        let names = std::iter::once(start).chain(rest.iter().map(|name| &**name));
        Some(
            names
                .filter(|name| !name.is_empty())
                .collect::<Vec<_>>()
                .join("/"),
        )
    }

    /// Of several files that answer to one name, the one that shares the most folders with the importer.
    fn nearest_of(
        &self,
        files: impl Iterator<Item = FileId>,
        name: &str,
        place: Span,
    ) -> Result<Option<FileId>, Diagnostic> {
        let own = split_folder(&self.file(place.file).path).0;
        let rank = |file: &File| {
            let folder = split_folder(&file.path).0;
            let pairs = folder.split('/').zip(own.split('/'));
            let shared = pairs.take_while(|(a, b)| a == b).count();
            (shared, folder == own, file.role == super::Role::Module)
        };
        let mut files: Vec<&File> = files.map(|file| self.file(file)).collect();
        files.sort_by_key(|file| std::cmp::Reverse(rank(file)));
        match files[..] {
            [first, second, ..] if rank(first) == rank(second) => Err(Diagnostic::error(
                place,
                format!("`{name}` may be {} or {}", first.path, second.path),
            )),
            _ => Ok(files.first().map(|file| file.id)),
        }
    }
}

fn declared_paths(file: &File) -> Vec<String> {
    if !file.source.text.contains("define_import_path") {
        return Vec::new();
    }
    let tokens = lex(&file.source.text, file.id, file.language());
    let lines = directives(&tokens).filter(|(name, _)| name.is("define_import_path"));
    let path = |(_, line): (_, &[Token])| {
        let parts = line.iter().filter(|token| !token.is(";"));
        parts.map(|token| &*token.text).collect()
    };
    let mut paths: Vec<String> = lines.map(path).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The paths that the file's includes may mean, whatever the defines.
pub fn included_paths(file: &File) -> Vec<String> {
    let text = &file.source.text;
    if !text.contains("include") && !text.contains('"') {
        return Vec::new();
    }
    let tokens = lex(text, file.id, file.language());
    directives(&tokens)
        .filter(|(name, _)| name.is_any(&["include", "import"]))
        .filter_map(|(_, line)| included_path(line))
        .flat_map(|path| candidates(file, &path))
        .collect()
}

/// From the file's folder, from its mount, and from `laws/`, where a path starts with a mount's name.
fn candidates(from: &File, path: &str) -> Vec<String> {
    let mount = from.mount.as_deref().unwrap_or("");
    let starts = match path.starts_with('/') {
        true => vec!["", mount],
        false if path.starts_with('.') => vec![split_folder(&from.path).0],
        false => vec![split_folder(&from.path).0, mount, ""],
    };
    starts
        .iter()
        .filter_map(|start| joined(start, path))
        .collect()
}

/// `None` if the path climbs out of `laws/`.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

fn split_folder(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A folder's or file's name as one name of Trait.
fn name_of(written: &str) -> String {
    let safe = |c| {
        if unicode_ident::is_xid_continue(c) {
            c
        } else {
            '_'
        }
    };
    let name: String = written.chars().map(safe).collect();
    if name.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        name
    } else {
        format!("_{name}")
    }
}

/// What a module is called in a proof: `post-fx/film.grain.wgsl` is `post_fx.film_grain`.
pub fn namespace(path: &str) -> String {
    let (folder, file) = split_folder(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let names = folder.split('/').filter(|name| !name.is_empty());
    names
        .chain([stem])
        .map(name_of)
        .collect::<Vec<_>>()
        .join(".")
}
