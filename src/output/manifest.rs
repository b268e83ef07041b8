//! The list of the files in the output folder that are docsite's to replace or delete.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path};

use serde_json::{Value, json};

pub const FILE_NAME: &str = ".docsite-manifest.json";
const FORMAT: u64 = 1;

pub type Paths = BTreeSet<String>;

pub enum Error {
    Io(io::Error),
    /// What is wrong with it, as the end of a sentence.
    Invalid(String),
}

pub fn read(folder: &Path) -> Result<Option<Paths>, Error> {
    let path = folder.join(FILE_NAME);
    match path.symlink_metadata() {
        Ok(found) if found.is_file() => parse(&std::fs::read(path).map_err(Error::Io)?).map(Some),
        Ok(_) => Err(Error::Invalid("is not an ordinary file".into())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::Io(cause)),
    }
}

fn parse(bytes: &[u8]) -> Result<Paths, Error> {
    let damaged = || Error::Invalid("is damaged".into());
    let mut manifest: Value = serde_json::from_slice(bytes).map_err(|_| damaged())?;
    let format = manifest["format"].as_u64().ok_or_else(damaged)?;
    if format != FORMAT {
        return Err(Error::Invalid(format!(
            "is in format {format}, which this version of docsite does not know"
        )));
    }
    let paths: Paths = serde_json::from_value(manifest["files"].take()).map_err(|_| damaged())?;
    match paths.iter().find(|path| !may_list(path)) {
        Some(path) => Err(Error::Invalid(format!(
            "lists `{path}`, which docsite never writes"
        ))),
        None => Ok(paths),
    }
}

pub fn text(paths: &BTreeSet<&str>) -> String {
    format!("{:#}\n", json!({ "format": FORMAT, "files": paths }))
}

/// Whether a path stays inside the folder, and clear of `.git` and docsite's own dot files.
pub fn may_list(path: &str) -> bool {
    let plain = |part: &str| {
        let mut components = Path::new(part).components();
        let one_name = matches!(
            (components.next(), components.next()),
            (Some(Component::Normal(_)), None)
        );
        one_name && !part.starts_with('.') && !part.contains('\0')
    };
    path == ".nojekyll" || path.split('/').all(plain)
}
