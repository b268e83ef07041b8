//! The files of a site, and those of its pages that the next build may keep.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fingerprint::Fingerprint;

#[derive(Clone, Debug)]
pub enum Body {
    Bytes {
        bytes: Arc<[u8]>,
        digest: Fingerprint,
    },
    /// The bytes with this digest, which an earlier build wrote, and which the output folder should still hold.
    Kept(Fingerprint),
    /// Copied from this file.
    File(PathBuf),
}

impl From<&[u8]> for Body {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes {
            bytes: bytes.into(),
            digest: Fingerprint::of_bytes(bytes),
        }
    }
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        text.as_bytes().into()
    }
}

/// By path in the output folder, with forward slashes.
pub type Files = Vec<(String, Body)>;

/// The files of each page, by the key of its draft.
pub type Rendered = HashMap<Fingerprint, Files>;

/// Files as the cache knows them. Those that are copied are left out, since only the project may say what is copied.
#[derive(Serialize, Deserialize)]
pub struct Digests(Vec<(String, Fingerprint)>);

impl Digests {
    pub fn of(files: &Files) -> Self {
        let digest = |(path, body): &(String, Body)| match body {
            Body::Bytes { digest, .. } | Body::Kept(digest) => Some((path.clone(), *digest)),
            Body::File(_) => None,
        };
        Self(files.iter().filter_map(digest).collect())
    }

    pub fn into_kept(self) -> Files {
        let kept = |(path, digest)| (path, Body::Kept(digest));
        self.0.into_iter().map(kept).collect()
    }
}
