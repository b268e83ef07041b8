//! Lists the files under a folder of the project, following only the links that are safe to publish.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths;

#[derive(Debug)]
pub struct Entry {
    /// Relative to the folder that was walked, with forward slashes.
    pub name: String,
    pub on_disk: PathBuf,
}

/// Something that was left out.
#[derive(Debug)]
pub struct Problem {
    pub name: String,
    pub message: String,
    /// Whether it could not be read, as opposed to being left out on purpose.
    pub unreadable: bool,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    /// Where the links that were followed lead.
    pub link_targets: Vec<PathBuf>,
}

/// Whether a file or folder of this name is no part of a project: it is hidden, or an editor's backup.
pub fn is_skipped(name: &OsStr) -> bool {
    matches!(
        name.as_encoded_bytes(),
        [b'.', ..] | [.., b'~'] | [b'#', .., b'#']
    )
}

/// `root`, `output` and `folder` have had their links resolved.
pub fn walk(root: &Path, output: &Path, folder: &Path) -> Listing {
    let mut walker = Walker {
        root,
        output,
        top: folder,
        followed: HashSet::new(),
        listing: Listing::default(),
    };
    walker.folder(folder, "");
    walker.listing.entries.sort_by(|a, b| a.name.cmp(&b.name));
    walker.listing
}

struct Walker<'a> {
    root: &'a Path,
    output: &'a Path,
    top: &'a Path,
    /// Each link to a folder is followed once, which bounds the walk however links lead to each other.
    followed: HashSet<PathBuf>,
    listing: Listing,
}

impl Walker<'_> {
    fn folder(&mut self, folder: &Path, prefix: &str) {
        let name_of = |path: &Path| format!("{prefix}{}", paths::relative(folder, path));
        let entries = WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter();
        for entry in entries.filter_entry(|entry| !is_skipped(entry.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry)
                    if entry
                        .path()
                        .strip_prefix(folder)
                        .is_ok_and(|name| name.to_str().is_none()) =>
                {
                    self.problem(
                        name_of(entry.path()),
                        "this file's name is not UTF-8".into(),
                        true,
                    );
                }
                Ok(entry) if entry.file_type().is_symlink() => {
                    self.link(name_of(entry.path()), entry.path())
                }
                Ok(entry) => self.file(
                    name_of(entry.path()),
                    entry.file_type().is_file(),
                    entry.into_path(),
                ),
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or_else(|| error.to_string(), ToString::to_string);
                    self.problem(
                        name_of(error.path().unwrap_or(folder)),
                        format!("cannot read this: {cause}"),
                        true,
                    );
                }
            }
        }
    }

    fn file(&mut self, name: String, ordinary: bool, on_disk: PathBuf) {
        if ordinary {
            self.listing.entries.push(Entry { name, on_disk });
        } else {
            self.problem(
                name,
                "this is not an ordinary file, so it is left out".into(),
                false,
            );
        }
    }

    fn link(&mut self, name: String, link: &Path) {
        match self.follow(link) {
            Ok((target, kind)) if kind.is_dir() => self.folder(&target, &format!("{name}/")),
            Ok((target, kind)) => self.file(name, kind.is_file(), target),
            Err(reason) => self.problem(
                name,
                format!("this symbolic link {reason}, so it is left out"),
                false,
            ),
        }
    }

    fn follow(&mut self, link: &Path) -> Result<(PathBuf, FileType), &'static str> {
        let reached = link
            .canonicalize()
            .and_then(|target| Ok((target.metadata()?.file_type(), target)));
        let (kind, target) = reached.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory => "leads to nothing",
            std::io::ErrorKind::PermissionDenied => "leads where docsite may not read",
            _ => "leads round in a loop",
        })?;
        let inside = target
            .strip_prefix(self.top)
            .or(target.strip_prefix(self.root));
        if inside
            .map_err(|_| "leads out of the project")?
            .iter()
            .any(is_skipped)
        {
            return Err("leads to a hidden file");
        }
        if target.starts_with(self.output) {
            return Err("leads into the output folder");
        }
        if kind.is_dir() && (link.starts_with(&target) || self.top.starts_with(&target)) {
            return Err("leads round in a loop");
        }
        if kind.is_dir() && !self.followed.insert(link.to_owned()) {
            return Err("has been followed already, by way of another link");
        }
        self.listing.link_targets.push(target.clone());
        Ok((target, kind))
    }

    fn problem(&mut self, name: String, message: String, unreadable: bool) {
        self.listing.problems.push(Problem {
            name,
            message,
            unreadable,
        });
    }
}
