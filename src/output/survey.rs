//! Compares the site with the output folder, and changes nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{File, FileType};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::{Error, Folder, manifest, parents};
use crate::diagnostic::Diagnostic;
use crate::fingerprint::Fingerprint;
use crate::project::paths;
use crate::site::Body;

#[derive(Debug, Default)]
pub struct Changes<'a> {
    /// The files that are new or differ.
    pub write: Vec<&'a (String, Body)>,
    /// The files that docsite wrote and the site no longer has.
    pub remove: Vec<&'a str>,
    /// The folders that only those needed, innermost first. Each goes if it ends up empty.
    pub vacate: Vec<&'a str>,
}

enum Verdict<'a> {
    Same,
    Write,
    /// Something that is not docsite's stands at this path.
    Blocked(&'a str),
}

pub fn survey<'a>(
    folder: &'a Folder,
    owned: &'a manifest::Paths,
    files: &'a [(String, Body)],
) -> Result<Changes<'a>, Error> {
    let wanted: HashSet<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
    let needed: HashSet<&str> = wanted.iter().flat_map(|path| parents(path)).collect();
    if let Some((path, _)) = files
        .iter()
        .find(|(path, _)| needed.contains(&**path) || !manifest::may_list(path))
    {
        let message = format!("the site cannot hold a file at `{path}`");
        let error = Diagnostic::error(None, message)
            .hint("a page's folder may have that name: rename one of the two");
        return Err(Error::Refused(vec![error]));
    }

    let stale: Vec<&str> = owned
        .iter()
        .map(String::as_str)
        .filter(|path| !wanted.contains(path))
        .collect();
    let emptied: BTreeSet<&str> = stale.iter().flat_map(|path| parents(path)).collect();
    let look = |path: &'a str| {
        Some((
            path,
            folder.path.join(path).symlink_metadata().ok()?.file_type(),
        ))
    };
    let all_folders: Vec<&str> = needed.iter().chain(&emptied).copied().collect();
    let folders = all_folders.into_par_iter().filter_map(look).collect();
    let mut survey = Survey {
        root: &folder.path,
        owned,
        folders,
        remove: BTreeSet::new(),
    };
    let is_file = |path: &&'a str| look(path).is_some_and(|(_, kind)| kind.is_file());
    survey.remove = stale
        .into_iter()
        .filter(|path| survey.obstacle(path).is_none())
        .filter(is_file)
        .collect();

    let verdicts: Vec<_> = files
        .par_iter()
        .map(|(path, body)| survey.judge(path, body))
        .collect();
    let mut write = Vec::new();
    let mut blocked = BTreeSet::new();
    for (file, verdict) in files.iter().zip(verdicts) {
        match verdict.map_err(|cause| folder.fault("look at", &file.0, &cause))? {
            Verdict::Same => {}
            Verdict::Write => write.push(file),
            Verdict::Blocked(path) => drop(blocked.insert(path)),
        }
    }
    if !blocked.is_empty() {
        let error = |path| {
            let message = format!(
                "`{}` stands where the site must go, and docsite did not write it",
                folder.show(path)
            );
            Diagnostic::error(None, message).hint("move it away, or delete it")
        };
        return Err(Error::Refused(blocked.into_iter().map(error).collect()));
    }
    let vacate = emptied
        .into_iter()
        .rev()
        .filter(|path| !needed.contains(path) && survey.obstacle(path).is_none());
    Ok(Changes {
        write,
        vacate: vacate.collect(),
        remove: survey.remove.into_iter().collect(),
    })
}

struct Survey<'a> {
    root: &'a Path,
    owned: &'a manifest::Paths,
    /// What stands where the old site and the new one have their folders. Links are not followed.
    folders: HashMap<&'a str, FileType>,
    remove: BTreeSet<&'a str>,
}

impl Survey<'_> {
    /// The file or link that has the place of a folder above `path`. Nothing is ever reached through a link.
    fn obstacle<'p>(&self, path: &'p str) -> Option<&'p str> {
        parents(path).find(|parent| self.folders.get(parent).is_some_and(|kind| !kind.is_dir()))
    }

    fn judge<'p>(&self, path: &'p str, body: &Body) -> io::Result<Verdict<'p>> {
        let write_if = |allowed: bool, at: &'p str| {
            Ok(if allowed {
                Verdict::Write
            } else {
                Verdict::Blocked(at)
            })
        };
        if let Some(obstacle) = self.obstacle(path) {
            return write_if(self.remove.contains(obstacle), obstacle);
        }
        let on_disk = self.root.join(path);
        let found = match on_disk.symlink_metadata() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Verdict::Write),
            found => found?,
        };
        let owned = self.owned.contains(path);
        if found.is_dir() {
            write_if(self.will_be_empty(&on_disk), path)
        } else if !owned && self.is_respelt(path) {
            Ok(Verdict::Write)
        } else if found.is_file() && holds(&on_disk, found.len(), body).unwrap_or(false) {
            Ok(Verdict::Same)
        } else {
            write_if(owned, path)
        }
    }

    fn will_be_empty(&self, folder: &Path) -> bool {
        let goes = |entry: walkdir::DirEntry| {
            entry.file_type().is_dir()
                || self
                    .remove
                    .contains(&*paths::relative(self.root, entry.path()))
        };
        WalkDir::new(folder)
            .into_iter()
            .all(|entry| entry.is_ok_and(goes))
    }

    /// On a file system that ignores letter case, what stands at `path` may be a stale file spelt another way.
    fn is_respelt(&self, path: &str) -> bool {
        let real = self.root.join(path).canonicalize();
        real.is_ok_and(|real| self.remove.contains(&*paths::relative(self.root, &real)))
    }
}

/// Whether the file, of this length, has exactly this content.
fn holds(file: &Path, length: u64, body: &Body) -> io::Result<bool> {
    match body {
        Body::Bytes { bytes, .. } if bytes.len() as u64 == length => {
            same_bytes(&bytes[..], File::open(file)?)
        }
        Body::Kept(digest) => Ok(Fingerprint::of_stream(File::open(file)?)? == *digest),
        Body::File(source) if source.metadata()?.len() == length => same_bytes(
            BufReader::with_capacity(1 << 16, File::open(source)?),
            File::open(file)?,
        ),
        _ => Ok(false),
    }
}

fn same_bytes(mut wanted: impl BufRead, mut found: File) -> io::Result<bool> {
    let mut buffer = Vec::new();
    loop {
        let chunk = wanted.fill_buf()?;
        buffer.resize(chunk.len(), 0);
        found.read_exact(&mut buffer)?;
        if chunk.is_empty() || chunk != buffer {
            return Ok(chunk.is_empty());
        }
        wanted.consume(buffer.len());
    }
}
