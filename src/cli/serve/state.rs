//! What the server is showing, shared between the builder and the requests.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use crate::cli::report::{Exit, Report};
use crate::site::Body;

#[derive(Debug, Default)]
pub struct Shown {
    /// The last good build or, until there is one, as much as the last build could render.
    pub files: Arc<BTreeMap<String, Body>>,
    was_good: bool,
    /// What is wrong with the sources as they are now. Empty if nothing is.
    pub problems: String,
    /// Changes when the files or the problems do, and only then.
    pub version: String,
}

#[derive(Debug, Default)]
pub struct State {
    /// `None` until the first build ends.
    shown: Mutex<Option<Arc<Shown>>>,
    changed: Condvar,
}

impl State {
    pub fn publish(&self, report: Report) {
        let good = report.exit() == Exit::Success;
        let problems = anstream::adapter::strip_str(&report.problems()).to_string();
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let (files, was_good) = match shown.as_deref() {
            Some(last) if !good && (last.was_good || !report.has_site()) => {
                (Arc::clone(&last.files), last.was_good)
            }
            _ => (Arc::new(report.files.into_iter().collect()), good),
        };
        let version = version(&files, &problems);
        *shown = Some(Arc::new(Shown {
            files,
            was_good,
            problems,
            version,
        }));
        self.changed.notify_all();
    }

    /// What is shown once it is not the version `known`, or `None` if that takes longer than `patience`.
    pub fn after(&self, known: &str, patience: Duration) -> Option<Arc<Shown>> {
        let is_news = |shown: &Arc<Shown>| shown.version != known;
        let shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.changed.wait_timeout_while(shown, patience, |shown| {
            !shown.as_ref().is_some_and(is_news)
        });
        waited
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .clone()
            .filter(is_news)
    }
}

fn version(files: &BTreeMap<String, Body>, problems: &str) -> String {
    let mut hasher = Xxh3::new();
    problems.hash(&mut hasher);
    for (path, body) in files {
        path.hash(&mut hasher);
        match body {
            Body::Bytes(bytes) => bytes.hash(&mut hasher),
            Body::File(file) => file
                .metadata()
                .ok()
                .map(|file| (file.len(), file.modified().ok()))
                .hash(&mut hasher),
        }
    }
    format!("{:016x}", hasher.finish())
}
