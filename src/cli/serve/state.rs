//! What the server is showing, shared between the builder and the requests.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use tokio::sync::watch;
use xxhash_rust::xxh3::Xxh3;

use crate::cli::report::{Exit, Report};
use crate::site::Body;

pub type Viewer = watch::Receiver<Preview>;

#[derive(Default)]
pub struct Preview {
    /// `None` until the first build ends.
    pub shown: Option<Arc<Shown>>,
    pub is_building: bool,
}

pub struct Shown {
    pub files: Arc<BTreeMap<String, Body>>,
    pub age: Age,
    /// What is wrong with the sources as they are now. Empty if nothing is.
    pub problems: String,
    /// Changes when the files or the problems do, and only then.
    pub version: String,
    /// Whether the build that gave the files had no error, though a proof may have failed.
    is_whole: bool,
}

/// Which build the files are of.
#[derive(Clone, Copy)]
pub enum Age {
    Latest,
    Old,
}

impl Preview {
    /// A half-typed law would blank every page that uses it, so errors stand over the last whole site. A failed proof
    /// is a result, and the author needs its plot, so that build is shown.
    pub fn publish(&mut self, report: &mut Report) {
        let problems = anstream::adapter::strip_str(&report.problems()).to_string();
        let is_whole = report.exit() <= Exit::Failure;
        let has_results = is_whole || report.has_failed_proof();
        let kept = self
            .shown
            .take()
            .filter(|last| !report.has_site() || (last.is_whole && !has_results));
        let (files, age, is_whole) = match kept {
            Some(last) => (Arc::clone(&last.files), Age::Old, last.is_whole),
            None => (
                Arc::new(report.files.drain(..).collect()),
                Age::Latest,
                is_whole,
            ),
        };
        let version = version(&files, &problems);
        self.shown = Some(Arc::new(Shown {
            files,
            age,
            problems,
            version,
            is_whole,
        }));
        self.is_building = false;
    }

    /// As the page's script reads it.
    pub fn news(&self) -> String {
        let version = self.shown.as_ref().map(|shown| &shown.version);
        serde_json::json!({ "version": version, "building": self.is_building }).to_string()
    }
}

fn version(files: &BTreeMap<String, Body>, problems: &str) -> String {
    let mut hasher = Xxh3::new();
    problems.hash(&mut hasher);
    for (path, body) in files {
        path.hash(&mut hasher);
        match body {
            Body::Bytes { digest, .. } | Body::Kept(digest) => digest.hash(&mut hasher),
            Body::File(file) => file
                .metadata()
                .ok()
                .map(|file| (file.len(), file.modified().ok()))
                .hash(&mut hasher),
        }
    }
    format!("{:016x}", hasher.finish())
}
