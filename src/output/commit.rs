//! Carries out the changes that a survey found.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::survey::Changes;
use super::{Error, Folder, interrupt, manifest, parents};
use crate::diagnostic::Diagnostic;
use crate::site::Body;

/// Inside the output folder, so that a file moves from it to its place in one step.
pub const STAGING_FOLDER: &str = ".docsite-staging";

pub fn commit(
    folder: &Folder,
    owned: &manifest::Paths,
    files: &[(String, Body)],
    changes: &Changes,
) -> Result<(), Error> {
    let before: BTreeSet<&str> = owned.iter().map(String::as_str).collect();
    let after: BTreeSet<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
    let commit = Commit {
        folder,
        changes,
        staging: folder.path.join(STAGING_FOLDER),
    };
    let guard = interrupt::hold_off();
    let mut result = commit.clear_staging();
    if result.is_ok() && (before != after || !changes.write.is_empty()) {
        result = commit.run(&before, &after).and(commit.clear_staging());
    }
    interrupt::give_way(guard);
    result
}

struct Commit<'a> {
    folder: &'a Folder,
    changes: &'a Changes<'a>,
    staging: PathBuf,
}

impl Commit<'_> {
    fn run(&self, before: &BTreeSet<&str>, after: &BTreeSet<&str>) -> Result<(), Error> {
        fs::create_dir(&self.staging).map_err(self.cannot("create", STAGING_FOLDER))?;
        let write = &self.changes.write;
        write
            .par_iter()
            .enumerate()
            .try_for_each(|(index, (path, body))| self.stage(index, path, body))?;

        // While files come and go the manifest lists both sites, so that a build killed here leaves none unlisted.
        let during = before | after;
        let opening = (during != *before)
            .then(|| self.stage_manifest("opening", &during))
            .transpose()?;
        let closing = (during != *after)
            .then(|| self.stage_manifest("closing", after))
            .transpose()?;
        if let Some(staged) = opening {
            self.place(&staged, manifest::FILE_NAME)?;
        }
        self.make_folders()?;
        self.prune()?;
        for (index, (path, _)) in write.iter().enumerate() {
            self.place(&self.staging.join(index.to_string()), path)?;
        }
        closing.map_or(Ok(()), |staged| self.place(&staged, manifest::FILE_NAME))
    }

    fn cannot<'a>(&'a self, action: &'a str, path: &'a str) -> impl Fn(io::Error) -> Error + 'a {
        move |cause| self.folder.fault(action, path, &cause)
    }

    /// Also clears what a killed build left.
    fn clear_staging(&self) -> Result<(), Error> {
        unless_absent(fs::remove_dir_all(&self.staging))
            .map_err(self.cannot("remove", STAGING_FOLDER))
    }

    fn stage(&self, index: usize, path: &str, body: &Body) -> Result<(), Error> {
        let staged = self.staging.join(index.to_string());
        let written = match body {
            Body::Bytes { bytes, .. } => copy(&bytes[..], &staged),
            Body::Kept(_) => unreachable!("the survey found each kept file in its place"),
            Body::File(source) => {
                let unreadable = |cause| {
                    Diagnostic::error(None, format!("cannot read `{}`: {cause}", source.display()))
                };
                copy(
                    File::open(source).map_err(|cause| Error::Refused(vec![unreadable(cause)]))?,
                    &staged,
                )
            }
        };
        written.map_err(self.cannot("write", path))
    }

    /// Unlike a page, a manifest lost in a power cut could not be made again, so it is flushed to the disk.
    fn stage_manifest(&self, name: &str, paths: &BTreeSet<&str>) -> Result<PathBuf, Error> {
        let staged = self.staging.join(name);
        let written = File::create(&staged).and_then(|mut file| {
            file.write_all(manifest::text(paths).as_bytes())
                .and_then(|()| file.sync_all())
        });
        written
            .map(|()| staged)
            .map_err(self.cannot("write", manifest::FILE_NAME))
    }

    /// Folders take room too, so all that can be are made before the site changes.
    fn make_folders(&self) -> Result<(), Error> {
        let folders: BTreeSet<&str> = self
            .changes
            .write
            .iter()
            .flat_map(|(path, _)| parents(path))
            .collect();
        let mut made = Vec::new();
        for name in folders {
            let path = self.folder.path.join(name);
            match fs::create_dir(&path) {
                Ok(()) => made.push(path),
                Err(cause)
                    if matches!(
                        cause.kind(),
                        io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory
                    ) => {}
                Err(cause) => {
                    made.iter()
                        .rev()
                        .for_each(|path| drop(fs::remove_dir(path)));
                    return Err(self.folder.fault("create", name, &cause));
                }
            }
        }
        Ok(())
    }

    fn prune(&self) -> Result<(), Error> {
        for path in &self.changes.remove {
            unless_absent(fs::remove_file(self.folder.path.join(path)))
                .map_err(self.cannot("remove", path))?;
        }
        for path in &self.changes.vacate {
            // This fails, as it should, for a folder that still holds someone's files.
            let _ = fs::remove_dir(self.folder.path.join(path));
        }
        Ok(())
    }

    fn place(&self, staged: &Path, path: &str) -> Result<(), Error> {
        let target = self.folder.path.join(path);
        // A file that takes a folder's place, or whose folder takes a file's, needs the way cleared first.
        let clear_the_way = || {
            if target.is_dir() {
                let inside = walkdir::WalkDir::new(&target)
                    .contents_first(true)
                    .into_iter();
                inside
                    .flatten()
                    .try_for_each(|entry| fs::remove_dir(entry.path()))?;
            }
            fs::create_dir_all(target.parent().unwrap_or(&self.folder.path))
        };
        let moved = fs::rename(staged, &target)
            .or_else(|_| clear_the_way().and_then(|()| fs::rename(staged, &target)));
        moved.map_err(self.cannot("write", path))
    }
}

/// Copies in pieces, so that Ctrl-C need not wait for a large file.
fn copy(mut from: impl Read, to: &Path) -> io::Result<()> {
    const PIECE: u64 = 16 << 20;
    let mut file = File::create(to)?;
    while !interrupt::requested() {
        if io::copy(&mut from.by_ref().take(PIECE), &mut file)? < PIECE {
            return Ok(());
        }
    }
    Err(io::ErrorKind::Interrupted.into())
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|cause| {
        if cause.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(cause)
        }
    })
}
