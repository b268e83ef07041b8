//! Paths as the file system understands them, and as reports write them.

use std::path::{Component, Path, PathBuf};

use crate::diagnostic::Diagnostic;

/// The place that an absolute path names once its links and `..` are followed. It need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    resolved
}

/// The place that a path of the call names.
pub fn whole(path: &Path) -> Result<PathBuf, Diagnostic> {
    let absolute = std::path::absolute(path).map_err(|cause| {
        Diagnostic::error(None, format!("cannot find `{}`: {cause}", path.display()))
    })?;
    Ok(resolve(&absolute))
}

/// `path` from `base` with forward slashes, or whole if it lies elsewhere.
pub fn relative(base: &Path, path: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(rest) => rest
            .iter()
            .map(|name| name.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
        Err(_) => path.display().to_string(),
    }
}

/// Where `path` leads from `folder`, unless that is above the root.
pub fn join(folder: &[String], path: &str) -> Option<String> {
    let mut names: Vec<&str> = folder
        .iter()
        .filter(|_| !path.starts_with('/'))
        .map(String::as_str)
        .collect();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
