//! The only code that writes or deletes in the output folder.
//!
//! A write takes the folder's lock, surveys what must change, stages every new file, and only then moves them into
//! place. Whatever can be refused or can run out of room therefore comes before the first change to the site.

mod commit;
mod interrupt;
mod lock;
mod manifest;
mod survey;

use std::io;
use std::path::{Path, PathBuf};

pub use interrupt::stop_writing;
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Span};
use crate::project::{CACHE_FOLDER, Project, mount_folders, paths};
use crate::site::Body;

#[derive(Debug)]
pub enum Error {
    /// Writing would harm something that is not docsite's. Nothing was touched.
    Refused(Vec<Diagnostic>),
    Machine(Diagnostic),
}

/// What a write did, in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Written {
    pub changed: usize,
    pub removed: usize,
}

/// A project's output folder, known to lie apart from its sources. It need not exist yet.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// As the configuration spells it.
    name: String,
    setting: Option<Span>,
}

impl Folder {
    pub fn of(project: &Project) -> Result<Self, Diagnostic> {
        let config = &project.config;
        let place = |name: &str| paths::resolve(&project.root.join(name));
        let name = config.output.trim_end_matches('/').to_owned();
        let folder = Self {
            path: place(&config.output),
            name,
            setting: config.place("output"),
        };
        let apart = "set `output` to a folder of its own, such as \"site\"";
        if project.root.starts_with(&folder.path) {
            return Err(folder.objection("holds the project itself", apart));
        }
        for (what, name) in [
            ("laws", &*config.laws),
            ("templates", &*config.templates),
            ("cache", CACHE_FOLDER),
        ] {
            let other = place(name);
            let relation = match (
                folder.path.starts_with(&other),
                other.starts_with(&folder.path),
            ) {
                (true, true) => "is",
                (true, false) => "lies inside",
                (false, true) => "contains",
                (false, false) => continue,
            };
            return Err(folder.objection(&format!("{relation} the {what} folder"), apart));
        }
        for (mount, mounted) in config
            .mounts
            .iter()
            .zip(mount_folders(&project.root, config))
        {
            // A project that lies in its own mount has nowhere else to write.
            let is_inside =
                folder.path.starts_with(&mounted) && !project.root.starts_with(&mounted);
            if is_inside || mounted.starts_with(&folder.path) {
                let objection = format!("overlaps the mounted folder `{}`", mount.folder);
                return Err(folder.objection(&objection, apart));
            }
        }
        Ok(folder)
    }

    /// Refuses a folder that holds other work. It touches nothing, so it can be asked before anything is proved.
    pub fn check(&self) -> Result<(), Error> {
        self.owned_files().map(drop)
    }

    /// Makes the folder hold `files`, which are sorted by path, and none that an earlier build left.
    /// `waiting` is called if another build must finish first.
    ///
    /// Gives `None`, and touches no file, if one that was to be kept is no longer as it was written.
    pub fn write(
        &self,
        files: &[(String, Body)],
        waiting: &dyn Fn(),
    ) -> Result<Option<Written>, Error> {
        self.check()?;
        std::fs::create_dir_all(&self.path).map_err(|cause| self.fault("create", "", &cause))?;
        let _lock =
            lock::acquire(&self.path, waiting).map_err(|cause| self.fault("lock", "", &cause))?;
        let owned = self.owned_files()?;
        let changes = survey::survey(self, &owned, files)?;
        let is_lost = |(_, body): &&(String, Body)| matches!(body, Body::Kept(_));
        if changes.write.iter().any(is_lost) {
            return Ok(None);
        }
        commit::commit(self, &owned, files, &changes)?;
        Ok(Some(Written {
            changed: changes.write.len(),
            removed: changes.remove.len(),
        }))
    }

    /// Whether writing `files` would change nothing.
    pub fn holds(&self, files: &[(String, Body)]) -> bool {
        let Ok(owned) = self.owned_files() else {
            return false;
        };
        let staging = self.path.join(commit::STAGING_FOLDER);
        owned.iter().eq(files.iter().map(|(path, _)| path))
            && staging.symlink_metadata().is_err()
            && survey::survey(self, &owned, files).is_ok_and(|changes| changes.write.is_empty())
    }

    /// The files that earlier builds wrote here.
    fn owned_files(&self) -> Result<manifest::Paths, Error> {
        let nearest = self
            .path
            .ancestors()
            .find(|path| path.symlink_metadata().is_ok());
        if nearest.is_some_and(|path| !path.is_dir()) {
            let hint = "move that away, or set `output` to another folder";
            return Err(self.refuse(
                "cannot be made: a file or a broken link has its place",
                hint,
            ));
        }
        // Another build writes its manifest before its files, so looking in this order never takes those for foreign.
        let occupant = first_visible_file(&self.path);
        match (manifest::read(&self.path), occupant) {
            (Ok(Some(owned)), _) => Ok(owned),
            (Ok(None), None) => Ok(manifest::Paths::new()),
            (Ok(None), Some(file)) => Err(self.refuse(
                &format!("holds files that docsite did not write, such as `{}`", self.show(&file)),
                "move them away, or set `output` to another folder",
            )),
            (Err(manifest::Error::Io(cause)), _) => Err(self.fault("read", manifest::FILE_NAME, &cause)),
            (Err(manifest::Error::Invalid(reason)), _) => Err(self.refuse(
                &format!("has a manifest, `{}`, that {reason}", self.show(manifest::FILE_NAME)),
                "docsite cannot tell its own files from yours: keep what you need, and delete the folder",
            )),
        }
    }

    /// A path in the folder, as the author would write it.
    fn show(&self, path: &str) -> String {
        format!("{}/{path}", self.name)
    }

    fn objection(&self, reason: &str, hint: &str) -> Diagnostic {
        Diagnostic::error(
            self.setting,
            format!("the output folder `{}` {reason}", self.name),
        )
        .hint(hint)
    }

    fn refuse(&self, reason: &str, hint: &str) -> Error {
        Error::Refused(vec![self.objection(reason, hint)])
    }

    fn fault(&self, action: &str, path: &str, cause: &io::Error) -> Error {
        Error::Machine(Diagnostic::error(
            None,
            format!("cannot {action} `{}`: {cause}", self.show(path)),
        ))
    }
}

fn first_visible_file(folder: &Path) -> Option<String> {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let visible =
        entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let file = visible
        .flatten()
        .find(|entry| !entry.file_type().is_dir())?;
    Some(paths::relative(folder, file.path()))
}

/// The folders above a path of the site, outermost first.
fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}
