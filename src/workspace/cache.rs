//! Results on disk, one file for each, named by a hash of all that they depend on.
//!
//! A file is only ever replaced whole, so builds may share the folder and shards' folders may be copied together.
//! Any trouble with it is ignored: the work is simply done again.

use std::fs;
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fingerprint::Fingerprint;
use crate::project::CACHE_FOLDER;

const CHECKSUM_BYTES: usize = 16;
/// The cache keeps this many results for each proof of the project, and some more: enough to go back and forth
/// between branches, seeds and adapters.
const KEPT_FOR_EACH_PROOF: usize = 8;
const KEPT_BESIDES: usize = 20_000;

pub struct Cache {
    folder: Option<PathBuf>,
    prepared: Once,
}

#[derive(Clone, Copy)]
pub struct Key(Fingerprint);

impl Key {
    pub fn of(inputs: &impl Hash) -> Self {
        Self(Fingerprint::of(&(env!("DOCSITE_BUILD"), inputs)))
    }

    /// It covers the key too, so that a file under another's name is not believed.
    fn checksum(self, payload: &[u8]) -> [u8; CHECKSUM_BYTES] {
        Fingerprint::of(&(self.0, payload)).0.to_le_bytes()
    }
}

impl Cache {
    /// `kind` names its folder. With no root it holds nothing.
    pub fn new(root: Option<&PathBuf>, kind: &str) -> Self {
        // Through a link, tidying would delete another folder's files.
        let is_own = |folder: &PathBuf| folder.ancestors().take(2).all(|path| !path.is_symlink());
        Self {
            folder: root
                .map(|root| root.join(CACHE_FOLDER).join(kind))
                .filter(is_own),
            prepared: Once::new(),
        }
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:032x}", key.0.0)))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let bytes = fs::read(self.path(key)?).ok()?;
        let (checksum, payload) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        (checksum == key.checksum(payload)).then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        self.try_put(key, value);
    }

    fn try_put(&self, key: Key, value: &impl Serialize) -> Option<()> {
        let folder = self.folder.as_ref()?;
        self.prepared.call_once(|| {
            _ = fs::create_dir_all(folder);
            _ = fs::File::create_new(folder.with_file_name(".gitignore"))
                .and_then(|mut file| file.write_all(b"*\n"));
        });
        let payload = postcard::to_stdvec(value).ok()?;
        let mut file = tempfile::Builder::new()
            .make_in(folder, |path| fs::File::create_new(path))
            .ok()?;
        file.write_all(&key.checksum(&payload))
            .and_then(|()| file.write_all(&payload))
            .ok()?;
        file.persist(self.path(key)?).ok().map(drop)
    }

    /// If this run has added results, deletes the oldest of those that are too many.
    pub fn tidy(&self, proofs: usize) {
        let Some(Ok(entries)) = self
            .folder
            .as_ref()
            .filter(|_| self.prepared.is_completed())
            .map(fs::read_dir)
        else {
            return;
        };
        let mut entries: Vec<fs::DirEntry> = entries.flatten().collect();
        let Some(excess) = entries
            .len()
            .checked_sub(proofs * KEPT_FOR_EACH_PROOF + KEPT_BESIDES)
        else {
            return;
        };
        entries.sort_by_cached_key(|entry| {
            entry
                .metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        });
        entries
            .iter()
            .take(excess + KEPT_BESIDES / 2)
            .for_each(|entry| _ = fs::remove_file(entry.path()));
    }
}
