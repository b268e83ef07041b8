//! What the cache keeps of the last build that was written, so that the next does only what has changed.
//!
//! Nothing here is believed of the output folder: each file that is kept is first read back and compared with its digest.

use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::report::{Exit, Report};
use crate::diagnostic::Diagnostic;
use crate::fingerprint::Fingerprint;
use crate::output::{Folder, Written};
use crate::proof::{self, Engine, Outcome};
use crate::site::{self, Digests, Rendered};
use crate::workspace::cache::{Cache, Key};

pub struct LastBuild {
    cache: Cache,
    /// Of all that this build's report and site follow from, but the adapter.
    inputs: Fingerprint,
}

/// A build that passed. It borrows its findings to be stored, and owns them when it is read.
#[derive(Serialize, Deserialize)]
struct Passed<Findings> {
    inputs: Fingerprint,
    files: Digests,
    findings: Findings,
}

impl LastBuild {
    /// `loaded` holds the project, and nothing of its proofs yet. `call` is all else that the build is given.
    pub fn new(cache: Cache, loaded: &Report, call: &impl Hash) -> Self {
        let project = loaded.project.fingerprint();
        let diagnostics = Fingerprint::of_data(&loaded.diagnostics);
        Self {
            cache,
            inputs: Fingerprint::of(&(project, diagnostics, call)),
        }
    }

    /// Completes the report, if these same inputs have passed on this adapter and their site still stands in `output`.
    pub fn repeat(&self, report: &mut Report, engine: &Engine, output: &Folder) -> bool {
        let passed = self.cache.get(Key::of(&"passed"));
        let Some(Passed::<(Outcome, Vec<Diagnostic>)> {
            files,
            findings: (mut outcome, warnings),
            ..
        }) = passed.filter(|passed: &Passed<_>| passed.inputs == self.inputs)
        else {
            return false;
        };
        let project = &report.project;
        let (adapter, is_intact) = rayon::join(
            || proof::adapter_for(project, engine),
            || output.holds(&site::restore(project, files)),
        );
        if adapter != outcome.adapter || !is_intact {
            return false;
        }
        for proof in outcome.pages.iter_mut().flat_map(|page| &mut page.proofs) {
            proof.cached = true;
        }
        report.outcome = outcome;
        report.diagnostics = warnings;
        report.written = Some(Written::default());
        true
    }

    /// The pages that it wrote.
    pub fn pages(&self) -> Rendered {
        let pages = self
            .cache
            .get::<Vec<(Fingerprint, Digests)>>(Key::of(&"pages"));
        let pages = pages.into_iter().flatten();
        pages.map(|(key, files)| (key, files.into_kept())).collect()
    }

    /// Makes this the last build, once it has been written.
    pub fn replace(&self, report: &Report, pages: &Rendered) {
        let pages = pages.iter().map(|(key, files)| (key, Digests::of(files)));
        self.cache.put(Key::of(&"pages"), &Vec::from_iter(pages));
        // A failure may be a time-out or the machine's, which the next build must try again.
        if report.exit() == Exit::Success {
            let passed = Passed {
                inputs: self.inputs,
                files: Digests::of(&report.files),
                findings: (&report.outcome, &report.diagnostics),
            };
            self.cache.put(Key::of(&"passed"), &passed);
        }
    }
}
