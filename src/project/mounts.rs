//! Lists the folders of shaders that the configuration mounts, and decides which of their files are modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pairing::Name;
use super::walk::{self, Bounds, Entry, Problem};
use super::{Config, Language, Mount, paths};
use crate::diagnostic::{Diagnostic, Span};

/// For more modules than this, the advice to exclude them uses patterns.
const MOST_NAMED: usize = 4;

/// The mounts, found on disk.
pub struct Mounts<'a> {
    root: &'a Path,
    config: &'a Config,
    /// Of each of the configuration's mounts, with its links resolved.
    folders: Vec<PathBuf>,
}

/// A file in a mounted folder.
#[derive(Debug)]
pub struct Mounted {
    /// Its name is its path as if under the laws folder.
    pub entry: Entry,
    pub mount: Arc<str>,
    /// Where it lies, from the project's root.
    pub real_path: String,
}

#[derive(Default)]
pub struct Listing {
    pub modules: Vec<(Name, Mounted)>,
    /// Shaders that have no page and no names, but can be imported.
    pub excluded: Vec<Mounted>,
    /// What is read only if a shader includes it.
    pub others: Vec<Mounted>,
    /// Shaders and folders that were left out, each with its real path.
    pub problems: Vec<(String, Problem)>,
}

/// Where each mount lies, whether or not it is there.
pub fn mount_folders(root: &Path, config: &Config) -> Vec<PathBuf> {
    let folder = |mount: &Mount| paths::resolve(&root.join(&mount.folder));
    config.mounts.iter().map(folder).collect()
}

impl<'a> Mounts<'a> {
    pub fn find(root: &'a Path, config: &'a Config) -> Result<Self, Vec<Diagnostic>> {
        let folders = mount_folders(root, config);
        let missing = |(mount, folder): (&Mount, &PathBuf)| {
            let cause = folder.read_dir().err()?;
            let message = match cause.kind() {
                std::io::ErrorKind::NotFound => format!("there is no folder `{}`", mount.folder),
                _ => format!("cannot read the folder `{}`: {cause}", mount.folder),
            };
            let error = Diagnostic::error(mount.place, message);
            Some(error.hint("a mount's folder is found from the folder that holds docsite.json"))
        };
        let errors: Vec<_> = config
            .mounts
            .iter()
            .zip(&folders)
            .filter_map(missing)
            .collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(Self {
            root,
            config,
            folders,
        })
    }

    /// Whether `link` leads to a mounted folder.
    pub fn is_reached_by(&self, link: &Path) -> bool {
        link.canonicalize()
            .is_ok_and(|target| self.folders.contains(&target))
    }

    pub fn list(&self) -> Listing {
        let own = |folder: &str| paths::resolve(&self.root.join(folder));
        let laws = own(&self.config.laws);
        let output = own(&self.config.output);
        let bounds = Bounds {
            within: self.folders.iter().cloned().chain([laws.clone()]).collect(),
            beyond: "leads out of the mounted folders",
            output: output.clone(),
            // A mount may hold the whole project.
            passed_over: vec![laws, output, own(&self.config.templates)],
        };
        let mut listing = Listing::default();
        for (mount, folder) in self.config.mounts.iter().zip(&self.folders) {
            self.add(mount, walk::walk(&bounds, folder), &mut listing);
        }
        listing
    }

    fn add(&self, mount: &Mount, found: walk::Listing, listing: &mut Listing) {
        let under_laws = |name: &str| format!("{}/{name}", mount.name);
        let real_path = |name: &str| {
            let path = format!("{}/{name}", mount.folder.trim_end_matches('/'));
            path.trim_start_matches("./").to_owned()
        };
        for Entry { name, on_disk } in found.entries {
            let file = Mounted {
                mount: mount.name.clone(),
                real_path: real_path(&name),
                entry: Entry {
                    name: under_laws(&name),
                    on_disk,
                },
            };
            match Name::of_shader(&file.entry.name) {
                None => listing.others.push(file),
                Some(_) if self.config.exclude.cover_file(&file.entry.name) => {
                    listing.excluded.push(file)
                }
                Some(name) => listing.modules.push((name, file)),
            }
        }
        for problem in found.problems {
            let name = under_laws(&problem.name);
            let is_missed = match Name::of_shader(&name) {
                Some(_) => !self.config.exclude.cover_file(&name),
                None => {
                    problem.on_disk.is_dir()
                        && !self.config.exclude.cover_file(&format!("{name}/*"))
                }
            };
            if is_missed {
                let real_path = real_path(&problem.name);
                listing
                    .problems
                    .push((real_path, Problem { name, ..problem }));
            }
        }
    }
}

impl Listing {
    /// Excludes each module whose page would have another's URL, and gives the one error that says so.
    pub fn exclude_rivals(&mut self, place: Option<Span>) -> Option<Diagnostic> {
        // A library that is written in several languages keeps the first of these.
        let preference = |name: &Name| match name.language() {
            Some(Language::Wgsl) => 0,
            Some(Language::Wesl) => 1,
            _ => 2,
        };
        let mut modules = std::mem::take(&mut self.modules);
        modules.sort_by_key(|(name, _)| preference(name));
        let mut holders: BTreeMap<String, String> = BTreeMap::new();
        let mut rivals = Vec::new();
        for (name, file) in modules {
            // Letter case counts for nothing on the usual file systems of macOS and Windows.
            let url = name.route.join("/").to_lowercase();
            let holder = holders
                .entry(url)
                .or_insert_with(|| file.entry.name.clone());
            if *holder == file.entry.name {
                self.modules.push((name, file));
            } else {
                rivals.push((holder.clone(), file));
            }
        }

        let (holder, rival) = rivals.first()?;
        let example = format!("`{}` has that of `{holder}`", rival.entry.name);
        let message = match rivals.len() {
            1 => format!("1 mounted module has the URL of another: {example}"),
            count => format!("{count} mounted modules have the URL of another, as {example}"),
        };
        let patterns = serde_json::json!(patterns_for(&rivals));
        let patterns = patterns.to_string().replace("\",\"", "\", \"");
        self.excluded
            .extend(rivals.into_iter().map(|(_, file)| file));
        let hint = format!("keep one of each, as with \"exclude\": {patterns}");
        Some(Diagnostic::error(place, message).hint(hint))
    }
}

fn patterns_for(rivals: &[(String, Mounted)]) -> BTreeSet<String> {
    let pattern = |(holder, rival): &(String, Mounted)| {
        let path = &rival.entry.name;
        match path.rsplit_once('.') {
            Some((_, ending)) if rivals.len() > MOST_NAMED && !holder.ends_with(ending) => {
                format!("{}/**/*.{ending}", rival.mount)
            }
            _ => path.clone(),
        }
    };
    rivals.iter().map(pattern).collect()
}
