//! Reads what stands under the laws folder, or is mounted there.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::cells::{self, Split};
use super::decode::{self, Decoded};
use super::load::{Reader, no_folder};
use super::mounts::{Mounted, Mounts};
use super::pairing::{self, Name, Paired, Role};
use super::walk::Entry;
use super::{Asset, Language, markdown, paths, shader_settings};
use crate::diagnostic::{Diagnostic, FileId, Severity, Source, Span};
use crate::shader;

/// A file that has not been read yet.
struct Found {
    /// Its name is its path under the laws folder.
    entry: Entry,
    mount: Option<Arc<str>>,
    real_path: Option<String>,
}

impl From<Mounted> for Found {
    fn from(file: Mounted) -> Self {
        Self {
            entry: file.entry,
            mount: Some(file.mount),
            real_path: Some(file.real_path),
        }
    }
}

/// The files of the laws folder and the mounts, by what is done with them.
#[derive(Default)]
struct Sorted {
    /// Laws and pages.
    texts: Vec<(Name, Found)>,
    excluded: Vec<Found>,
    /// What a shader may include, by its path under the laws folder.
    others: HashMap<String, Found>,
}

impl Reader<'_> {
    pub(super) fn laws(&mut self) {
        let Some(mut sorted) = self.sort_files() else {
            return;
        };
        sorted
            .texts
            .sort_by(|(_, a), (_, b)| a.entry.name.cmp(&b.entry.name));
        let files = self.read_texts(sorted.texts);
        pairing::pair(&mut self.loaded.project, files);
        self.read_hidden(sorted.excluded);
        self.read_included(sorted.others);
        self.read_page_defines();
        self.advise_mounting();
    }

    fn sort_files(&mut self) -> Option<Sorted> {
        let root = self.loaded.project.root.clone();
        let config = self.loaded.project.config.clone();
        let mounts = Mounts::find(&root, &config)
            .map_err(|errors| errors.into_iter().for_each(|error| self.stop(error)))
            .ok()?;
        // A site of mounted shaders needs no laws folder, unless the configuration names one.
        let own = if root.join(&config.laws).is_dir() {
            self.list(&config.laws, |link| mounts.is_reached_by(link))
        } else if config.mounts.is_empty() || config.place("laws").is_some() {
            let error = Diagnostic::error(config.place("laws"), no_folder(&config.laws));
            self.stop(error.hint("`docsite new NAME` makes it, with a first law"));
            return None;
        } else {
            Vec::new()
        };

        let mut mounted = mounts.list();
        let clash = mounted.exclude_rivals(config.place("shaders"));
        self.loaded.diagnostics.extend(clash);
        for (real_path, problem) in mounted.problems {
            let file = self.add_source(Source {
                path: self.path_of(&problem.name),
                real_path: Some(real_path),
                text: String::new(),
            });
            let warning = Diagnostic::warning(Span::new(file, 0..0), problem.message);
            self.loaded.diagnostics.push(warning);
        }

        let mut sorted = Sorted::default();
        let shaders = mounted.modules.iter().map(|(_, file)| file);
        let shaders = shaders.chain(&mounted.excluded);
        let taken: HashSet<&PathBuf> = shaders.map(|file| &file.entry.on_disk).collect();
        for (path, entry) in own {
            if !taken.contains(&entry.on_disk) {
                self.sort_own_file(path, entry, &mut sorted);
            }
        }
        let modules = mounted.modules.into_iter();
        let modules = modules.map(|(name, file)| (name, file.into()));
        sorted.texts.extend(modules);
        sorted.excluded = mounted.excluded.into_iter().map(Found::from).collect();
        for file in mounted.others {
            sorted.others.insert(file.entry.name.clone(), file.into());
        }
        Some(sorted)
    }

    fn sort_own_file(&mut self, path: String, entry: Entry, sorted: &mut Sorted) {
        let name = Name::new(&entry.name);
        let found = Found {
            entry,
            mount: None,
            real_path: None,
        };
        match name.role {
            Role::Asset => {
                self.loaded.project.assets.push(Asset {
                    path,
                    on_disk: found.entry.on_disk.clone(),
                    route: name.route,
                });
                sorted.others.insert(found.entry.name.clone(), found);
            }
            Role::Prose | Role::Live if !name.has_page() => {}
            _ => sorted.texts.push((name, found)),
        }
    }

    /// How reports name the file that has this path under the laws folder.
    fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.laws_path)
            .trim_start_matches('/')
            .to_owned()
    }

    fn add_found(&mut self, found: &Found, text: String) -> FileId {
        self.add_source(Source {
            path: self.path_of(&found.entry.name),
            real_path: found.real_path.clone(),
            text,
        })
    }

    fn add_shader(&mut self, file: FileId, found: &Found, role: shader::Role) {
        let project = &mut self.loaded.project;
        project.shaders.push(shader::File {
            id: file,
            path: found.entry.name.as_str().into(),
            source: project.sources.shared(file),
            mount: found.mount.clone(),
            role,
        });
    }

    fn read_texts(&mut self, texts: Vec<(Name, Found)>) -> Vec<Paired> {
        let first = self.next_file;
        let read = |(index, (name, found)): (usize, &(Name, Found))| {
            let file = FileId(first + index as u32);
            read_and_split(&found.entry.on_disk, name.role, file)
        };
        let read: Vec<_> = texts.par_iter().enumerate().map(read).collect();

        let mut files = Vec::with_capacity(read.len());
        for ((name, found), (decoded, mut split)) in texts.into_iter().zip(read) {
            let file = self.add_found(&found, decoded.text);
            self.loaded.diagnostics.append(&mut split.diagnostics);
            if found.mount.is_some() {
                // A mounted file is often another's work, and must not stop the site.
                let warning = decoded.error.map(|error| Diagnostic {
                    severity: Severity::Warning,
                    ..error
                });
                self.loaded.diagnostics.extend(warning);
                if !decoded.readable {
                    continue;
                }
            } else {
                self.loaded.diagnostics.extend(decoded.error);
                self.loaded.usable &= decoded.readable || name.language().is_none();
            }
            if name.language().is_some_and(|it| it != Language::Trait) {
                self.add_shader(file, &found, shader::Role::Module);
            }
            files.push(Paired {
                name,
                path: found.entry.name,
                mount: found.mount,
                file,
                split,
            });
        }
        files
    }

    /// Reads shaders that can only be imported. One that cannot be read is missing to whatever imports it.
    fn read_hidden(&mut self, files: Vec<Found>) {
        let read = |found: &Found| decode::read(&found.entry.on_disk, FileId::default());
        let read: Vec<Decoded> = files.par_iter().map(read).collect();
        for (found, decoded) in files.into_iter().zip(read) {
            if decoded.readable {
                let file = self.add_found(&found, decoded.text);
                self.add_shader(file, &found, shader::Role::Hidden);
            }
        }
    }

    /// Only a file that the walk has listed can be included, so no include leads where the walk would not go.
    fn read_included(&mut self, mut others: HashMap<String, Found>) {
        let mut searched = 0;
        while searched < self.loaded.project.shaders.len() && !others.is_empty() {
            let fresh = &self.loaded.project.shaders[searched..];
            searched += fresh.len();
            let paths: Vec<String> = fresh.par_iter().flat_map(shader::included_paths).collect();
            let included = paths.iter().filter_map(|path| others.remove(path));
            let included: Vec<Found> = included.collect();
            let on_disk = included.iter().map(|found| found.entry.on_disk.clone());
            self.loaded.also_read.extend(on_disk);
            self.read_hidden(included);
        }
    }

    fn read_page_defines(&mut self) {
        for page in &mut self.loaded.project.pages {
            match page
                .front_matter
                .get("defines")
                .map(shader_settings::defines)
            {
                Some(Ok(defines)) => page.defines = defines,
                Some(Err(error)) => self.loaded.diagnostics.push(error),
                None => {}
            }
        }
    }

    /// Warns of each page that has the name of a shader which is only copied.
    fn advise_mounting(&mut self) {
        let project = &self.loaded.project;
        for asset in &project.assets {
            let Some(Name { route, .. }) = Name::of_shader(&asset.route.join("/")) else {
                continue;
            };
            let mut pages = project.pages.iter().filter(|page| page.law.is_none());
            let Some(file) = pages
                .find(|page| page.route == route)
                .and_then(|page| page.file)
            else {
                continue;
            };
            let hint = match &route[..] {
                [folder, _, ..] => {
                    let mount = serde_json::json!({ folder: self.path_of(folder) });
                    format!("add this line to docsite.json: \"shaders\": {mount}")
                }
                _ => format!(
                    "move both into a folder, and add a line to docsite.json: \"shaders\": {{\"NAME\":\"{}\"}}",
                    self.path_of("NAME")
                ),
            };
            let message = format!(
                "`{}` is not mounted, so it is only copied, and this page cannot call it",
                asset.path
            );
            let warning = Diagnostic::warning(Span::new(file, 0..0), message).hint(hint);
            self.loaded.diagnostics.push(warning);
        }
    }
}

/// The laws folder's path from the root, once its links are followed.
pub(super) fn path(root: &Path, written: &str) -> String {
    paths::relative(root, &paths::resolve(&root.join(written)))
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
