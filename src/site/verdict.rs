//! What is said of a proof.

use serde::Serialize;

use crate::proof::{PageResults, Status};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Verdict {
    Passed,
    /// It has no result, which is never taken for a pass.
    Unrun,
    Error,
    Failed,
}

impl Verdict {
    /// For each of a page's `sections`.
    pub fn of_sections(sections: usize, results: &PageResults) -> Vec<Self> {
        let mut verdicts = vec![Self::Unrun; sections];
        for proof in &results.proofs {
            if let Some(verdict) = proof.section.and_then(|section| verdicts.get_mut(section)) {
                *verdict = proof.status.into();
            }
        }
        verdicts
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Unrun => "unrun",
            Self::Error => "error",
            Self::Failed => "failed",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "holds",
            Self::Unrun => "not run",
            Self::Error => "could not run",
            Self::Failed => "fails",
        }
    }

    /// As it is said of `count` proofs.
    pub fn words_for(self, count: usize) -> &'static str {
        match self {
            Self::Passed if count != 1 => "hold",
            Self::Failed if count != 1 => "fail",
            _ => self.words(),
        }
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failed,
            Status::Error => Self::Error,
        }
    }
}
