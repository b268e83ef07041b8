//! Lists the files under a folder, following only the links that are safe to publish.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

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
    pub on_disk: PathBuf,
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

/// Where a walk may go. Every path has had its links resolved.
pub struct Bounds {
    /// The folders into which a link may lead.
    pub within: Vec<PathBuf>,
    /// What is said of a link that leads elsewhere.
    pub beyond: &'static str,
    pub output: PathBuf,
    /// Folders that are not entered.
    pub passed_over: Vec<PathBuf>,
}

/// `folder` has had its links resolved.
pub fn walk(bounds: &Bounds, folder: &Path) -> Listing {
    let mut walker = Walker {
        bounds,
        top: folder,
        followed: HashSet::new(),
        listing: Listing::default(),
    };
    walker.folder(folder, "");
    walker.listing.entries.sort_by(|a, b| a.name.cmp(&b.name));
    walker.listing
}

struct Walker<'a> {
    bounds: &'a Bounds,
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
        let passed_over = &self.bounds.passed_over;
        let is_wanted = |entry: &DirEntry| {
            !is_skipped(entry.file_name()) && !passed_over.iter().any(|over| over == entry.path())
        };
        for entry in entries.filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    let cause = error
                        .io_error()
                        .map_or_else(|| error.to_string(), ToString::to_string);
                    self.unreadable(name_of(path), path, format!("cannot read this: {cause}"));
                    continue;
                }
            };
            let path = entry.path();
            let kind = entry.file_type();
            if kind.is_dir() {
                continue;
            }
            let is_utf8 = path
                .strip_prefix(folder)
                .ok()
                .and_then(Path::to_str)
                .is_some();
            if !is_utf8 {
                self.unreadable(name_of(path), path, "this file's name is not UTF-8".into());
            } else if kind.is_symlink() {
                self.link(name_of(path), path);
            } else {
                self.file(name_of(path), kind.is_file(), entry.into_path());
            }
        }
    }

    fn file(&mut self, name: String, is_ordinary: bool, on_disk: PathBuf) {
        if is_ordinary {
            self.listing.entries.push(Entry { name, on_disk });
        } else {
            self.leave_out(name, &on_disk, "this is not an ordinary file");
        }
    }

    fn link(&mut self, name: String, link: &Path) {
        match self.follow(link) {
            Ok((target, kind)) if kind.is_dir() => self.folder(&target, &format!("{name}/")),
            Ok((target, kind)) => self.file(name, kind.is_file(), target),
            Err(reason) => self.leave_out(name, link, &format!("this symbolic link {reason}")),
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
        let within = self.bounds.within.iter().map(PathBuf::as_path);
        let mut folders = [self.top].into_iter().chain(within);
        let inside = folders.find_map(|folder| target.strip_prefix(folder).ok());
        if inside.ok_or(self.bounds.beyond)?.iter().any(is_skipped) {
            return Err("leads to a hidden file");
        }
        if target.starts_with(&self.bounds.output) {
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

    fn unreadable(&mut self, name: String, on_disk: &Path, message: String) {
        self.listing.problems.push(Problem {
            name,
            on_disk: on_disk.to_owned(),
            message,
            unreadable: true,
        });
    }

    fn leave_out(&mut self, name: String, on_disk: &Path, reason: &str) {
        self.listing.problems.push(Problem {
            name,
            on_disk: on_disk.to_owned(),
            message: format!("{reason}, so it is left out"),
            unreadable: false,
        });
    }
}
