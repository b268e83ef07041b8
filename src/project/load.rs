//! Finds a project and reads it whole.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cells::{self, Split};
use super::decode::{self, Decoded};
use super::pairing::{self, Name, Role};
use super::walk::{self, Entry};
use super::{Asset, Project, ThemeContent, ThemeFile, config, markdown, paths};
use crate::diagnostic::{Diagnostic, FileId, Span};

/// As much of a project as could be read.
#[derive(Debug, Default)]
pub struct Loaded {
    pub project: Project,
    pub diagnostics: Vec<Diagnostic>,
    /// False if the configuration or a law is missing, so that going on would only give errors that follow from it.
    pub usable: bool,
    /// The files and folders that were read by way of symbolic links, or because the configuration names them.
    pub link_targets: Vec<PathBuf>,
}

/// The project's folder: `given`, or else the nearest one upwards that holds the configuration.
pub fn find_root(given: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let start = given.unwrap_or(Path::new("."));
    let folder = start.canonicalize().map_err(|cause| {
        Diagnostic::error(
            None,
            format!("cannot open the folder `{}`: {cause}", start.display()),
        )
    })?;
    let (reach, above) = if given.is_some() {
        (1, "")
    } else {
        (usize::MAX, " or any folder above it")
    };
    let root = folder
        .ancestors()
        .take(reach)
        .find(|folder| folder.join(config::FILE_NAME).is_file());
    root.map(Path::to_owned).ok_or_else(|| {
        Diagnostic::error(
            None,
            format!(
                "there is no {} in `{}`{above}",
                config::FILE_NAME,
                folder.display()
            ),
        )
        .hint("`docsite init` starts a project")
    })
}

/// Reads only the configuration of the project that [`find_root`] found.
pub fn configure(root: &Path) -> Loaded {
    let mut project = Project {
        root: root.to_owned(),
        config: config::defaults(),
        ..Project::default()
    };
    let Decoded {
        text,
        error,
        readable,
    } = decode::read(&root.join(config::FILE_NAME), FileId(0));
    let mut diagnostics = Vec::from_iter(error);
    if readable {
        let (config, errors) = config::parse(&text, FileId(0), root);
        project.config = config;
        diagnostics.extend(errors);
    }
    project.sources.add(config::FILE_NAME, text);
    Loaded {
        project,
        usable: diagnostics.is_empty(),
        diagnostics,
        link_targets: Vec::new(),
    }
}

/// Reads the laws, pages and theme of a project that [`configure`] began.
pub fn load(mut loaded: Loaded) -> Loaded {
    if loaded.usable {
        let mut reader = Reader {
            loaded: &mut loaded,
            next_file: 1,
        };
        reader.laws();
        reader.theme();
        reader.bibliography();
    }
    loaded
}

struct Reader<'a> {
    loaded: &'a mut Loaded,
    /// The id that the next source will get, which lets files be read in parallel before they are added.
    next_file: u32,
}

impl Reader<'_> {
    fn add_source(&mut self, path: String, text: String) -> FileId {
        self.next_file += 1;
        self.loaded.project.sources.add(path, text)
    }

    /// The files under one of the project's folders, each with its path from the root.
    fn list(&mut self, written: &str) -> Vec<(String, Entry)> {
        let root = self.loaded.project.root.clone();
        let folder = paths::resolve(&root.join(written));
        if !folder.starts_with(&root) {
            self.stop(Diagnostic::error(
                None,
                format!("`{written}` is a symbolic link that leads out of the project"),
            ));
            return Vec::new();
        }
        let output = paths::resolve(&root.join(&self.loaded.project.config.output));
        let listing = walk::walk(&root, &output, &folder);
        self.loaded.link_targets.extend(listing.link_targets);
        let prefix = paths::relative(&root, &folder);
        let path_of = |name: &str| format!("{prefix}/{name}").trim_matches('/').to_owned();
        for problem in listing.problems {
            let place = Span::new(self.add_source(path_of(&problem.name), String::new()), 0..0);
            // A law or page that is left out takes its proofs with it, which must not pass for success.
            let role = Name::new(&problem.name).role;
            let report = if problem.unreadable || role != Role::Asset {
                Diagnostic::error
            } else {
                Diagnostic::warning
            };
            self.loaded.diagnostics.push(report(place, problem.message));
            self.loaded.usable &= !matches!(role, Role::Law(_));
        }
        listing
            .entries
            .into_iter()
            .map(|entry| (path_of(&entry.name), entry))
            .collect()
    }

    fn stop(&mut self, error: Diagnostic) {
        self.loaded.diagnostics.push(error);
        self.loaded.usable = false;
    }

    fn laws(&mut self) {
        let folder = self.loaded.project.config.laws.clone();
        if !self.loaded.project.root.join(&folder).is_dir() {
            let error =
                Diagnostic::error(self.loaded.project.config.place("laws"), no_folder(&folder));
            return self.stop(error.hint("`docsite new NAME` makes it, with a first law"));
        }
        let mut texts = Vec::new();
        for (path, entry) in self.list(&folder) {
            let name = Name::new(&entry.name);
            match name.role {
                Role::Asset => self.loaded.project.assets.push(Asset {
                    path,
                    on_disk: entry.on_disk,
                    route: name.route,
                }),
                Role::Prose | Role::Live if !name.has_page() => {}
                _ => texts.push((path, entry.on_disk, name)),
            }
        }
        let first = self.next_file;
        let read: Vec<_> = (texts.par_iter().enumerate())
            .map(|(index, (_, on_disk, name))| {
                read_and_split(on_disk, name.role, FileId(first + index as u32))
            })
            .collect();
        let mut files = Vec::with_capacity(read.len());
        for ((path, _, name), (decoded, mut split)) in texts.into_iter().zip(read) {
            self.loaded.usable &= decoded.readable || !matches!(name.role, Role::Law(_));
            self.loaded.diagnostics.extend(decoded.error);
            self.loaded.diagnostics.append(&mut split.diagnostics);
            files.push((name, self.add_source(path, decoded.text), split));
        }
        pairing::pair(&mut self.loaded.project, files);
    }

    fn bibliography(&mut self) {
        let config = &self.loaded.project.config;
        let works = config.bibliography.clone();
        let style = Some(config.citation_style.clone())
            .filter(|name| name.to_lowercase().ends_with(".csl"));
        self.loaded.project.bibliography =
            works.and_then(|name| self.named_file("bibliography", &name));
        self.loaded.project.citation_style =
            style.and_then(|name| self.named_file("citation_style", &name));
    }

    /// Reads the file that the configuration names under `key`.
    fn named_file(&mut self, key: &str, name: &str) -> Option<FileId> {
        let Project { root, config, .. } = &self.loaded.project;
        let on_disk = paths::resolve(&root.join(name));
        let is_inside = on_disk.starts_with(root);
        self.loaded
            .link_targets
            .extend(is_inside.then(|| on_disk.clone()));
        if !is_inside || !on_disk.is_file() {
            let error = Diagnostic::error(
                config.place(key),
                format!("the project has no file `{name}`"),
            );
            self.stop(
                error.hint("the path starts at the folder of docsite.json, and stays inside it"),
            );
            return None;
        }
        let path = paths::relative(root, &on_disk);
        let decoded = decode::read(&on_disk, FileId(self.next_file));
        self.loaded.usable &= decoded.readable;
        self.loaded.diagnostics.extend(decoded.error);
        Some(self.add_source(path, decoded.text))
    }

    fn theme(&mut self) {
        let folder = self.loaded.project.config.templates.clone();
        if !self.loaded.project.root.join(&folder).is_dir() {
            // A project needs no theme of its own, unless it names one.
            let named = self
                .loaded
                .project
                .config
                .place("templates")
                .filter(|_| folder != config::defaults().templates);
            self.loaded
                .diagnostics
                .extend(named.map(|place| Diagnostic::error(place, no_folder(&folder))));
            return;
        }
        for (path, Entry { name, on_disk }) in self.list(&folder) {
            let content = if name.ends_with(".html") && !name.starts_with("assets/") {
                let decoded = decode::read(&on_disk, FileId(self.next_file));
                self.loaded.diagnostics.extend(decoded.error);
                ThemeContent::Template(self.add_source(path, decoded.text))
            } else {
                ThemeContent::Asset(on_disk)
            };
            self.loaded.project.theme.push(ThemeFile { name, content });
        }
    }
}

fn no_folder(name: &str) -> String {
    format!("the project has no `{name}` folder")
}

fn read_and_split(on_disk: &Path, role: Role, file: FileId) -> (Decoded, Split) {
    let mut decoded = decode::read(on_disk, file);
    let split = match role {
        Role::Prose | Role::Live if decoded.readable => {
            markdown::protect_rules(&mut decoded.text);
            cells::split(&decoded.text, file, role)
        }
        _ => Split {
            incomplete: !decoded.readable,
            ..Split::default()
        },
    };
    (decoded, split)
}
