//! Hashes wide enough to stand for the value that was hashed.

use std::hash::Hash;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Fingerprint(pub u128);

impl Fingerprint {
    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }

    /// Unlike [`Self::of`], it covers floats and places in the sources.
    pub fn of_data(value: &impl Serialize) -> Self {
        let bytes = postcard::to_extend(value, Vec::with_capacity(16 << 10));
        Self::of_bytes(&bytes.expect("plain data, with nothing flattened, has a compact form"))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    /// What [`Self::of_bytes`] gives for all that there is to read.
    pub fn of_stream(mut stream: impl Read) -> io::Result<Self> {
        let mut hasher = Xxh3Default::new();
        let mut buffer = [0; 32 << 10];
        loop {
            match stream.read(&mut buffer)? {
                0 => return Ok(Self(hasher.digest128())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }
}
