//! Finds a project and reads it whole.

use std::path::{Path, PathBuf};

use super::decode::{self, Decoded};
use super::pairing::{Name, Role};
use super::walk::{self, Bounds, Entry};
use super::{Project, ThemeContent, ThemeFile, config, laws_folder, paths};
use crate::diagnostic::{Diagnostic, FileId, Source, Span};

/// As much of a project as could be read.
#[derive(Debug, Default)]
pub struct Loaded {
    pub project: Project,
    pub diagnostics: Vec<Diagnostic>,
    /// False if the configuration or a law is missing, so that going on would only give errors that follow from it.
    pub usable: bool,
    /// The files and folders that were read by way of symbolic links or includes, or because the configuration names them.
    pub also_read: Vec<PathBuf>,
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
        also_read: Vec::new(),
    }
}

/// Reads the laws, pages and theme of a project that [`configure`] began.
pub fn load(mut loaded: Loaded) -> Loaded {
    if loaded.usable {
        let mut reader = Reader {
            laws_path: laws_folder::path(&loaded.project.root, &loaded.project.config.laws),
            loaded: &mut loaded,
            next_file: 1,
        };
        reader.laws();
        reader.theme();
        reader.bibliography();
        super::measurements::read(&mut loaded.project);
    }
    loaded
}

pub(super) struct Reader<'a> {
    pub loaded: &'a mut Loaded,
    /// The id that the next source will get, which lets files be read in parallel before they are added.
    pub next_file: u32,
    /// The laws folder, as reports name it.
    pub laws_path: String,
}

impl Reader<'_> {
    pub fn add_source(&mut self, source: Source) -> FileId {
        self.next_file += 1;
        self.loaded.project.sources.push(source)
    }

    /// The files under one of the project's folders, each with its path from the root. Nothing is said of a link that
    /// is left out, if it `is_mount`.
    pub fn list(
        &mut self,
        written: &str,
        is_mount: impl Fn(&Path) -> bool,
    ) -> Vec<(String, Entry)> {
        let root = self.loaded.project.root.clone();
        let folder = paths::resolve(&root.join(written));
        if !folder.starts_with(&root) {
            self.stop(Diagnostic::error(
                None,
                format!("`{written}` is a symbolic link that leads out of the project"),
            ));
            return Vec::new();
        }
        let bounds = Bounds {
            within: vec![root.clone()],
            beyond: "leads out of the project",
            output: paths::resolve(&root.join(&self.loaded.project.config.output)),
            passed_over: Vec::new(),
        };
        let listing = walk::walk(&bounds, &folder);
        self.loaded.also_read.extend(listing.link_targets);
        let prefix = paths::relative(&root, &folder);
        let path_of = |name: &str| format!("{prefix}/{name}").trim_matches('/').to_owned();
        for problem in listing.problems {
            if is_mount(&problem.on_disk) {
                continue;
            }
            let source = Source::new(path_of(&problem.name), String::new());
            let place = Span::new(self.add_source(source), 0..0);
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

    pub fn stop(&mut self, error: Diagnostic) {
        self.loaded.diagnostics.push(error);
        self.loaded.usable = false;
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
            .also_read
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
        Some(self.add_source(Source::new(path, decoded.text)))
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
        for (path, Entry { name, on_disk }) in self.list(&folder, |_| false) {
            let content = if name.ends_with(".html") && !name.starts_with("assets/") {
                let decoded = decode::read(&on_disk, FileId(self.next_file));
                self.loaded.diagnostics.extend(decoded.error);
                ThemeContent::Template(self.add_source(Source::new(path, decoded.text)))
            } else {
                ThemeContent::Asset(on_disk)
            };
            self.loaded.project.theme.push(ThemeFile { name, content });
        }
    }
}

pub(super) fn no_folder(name: &str) -> String {
    format!("the project has no `{name}` folder")
}
