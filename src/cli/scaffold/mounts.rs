//! The `shaders` setting that `init --shaders` writes.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::project::paths;

/// As JSON, unless there is nothing to mount. The folders are as the call gave them, and `root` is absolute.
pub fn setting(root: &Path, shaders: &[(String, PathBuf)]) -> Result<Option<String>, Diagnostic> {
    let mut entries = Vec::new();
    for (position, (name, folder)) in shaders.iter().enumerate() {
        if shaders[..position].iter().any(|(other, _)| other == name) {
            return Err(Diagnostic::error(
                None,
                format!("two mounts are named `{name}`"),
            ));
        }
        if !folder.is_dir() {
            let message = format!("there is no folder `{}`", folder.display());
            return Err(Diagnostic::error(None, message));
        }
        let [name, folder] = [name, &from_root(root, folder)?].map(|text| serde_json::json!(text));
        entries.push(format!("{name}: {folder}"));
    }
    Ok((!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", "))))
}

/// The call names a folder from where it was made, and the configuration from the project.
fn from_root(root: &Path, folder: &Path) -> Result<String, Diagnostic> {
    if folder.is_absolute() || paths::whole(Path::new("."))? == root {
        return Ok(folder
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"));
    }
    // The folder itself may be a link that a package manager moves, so only the way to it is resolved.
    let whole = match folder.parent().zip(folder.file_name()) {
        Some((parent, name)) => paths::whole(&Path::new(".").join(parent))?.join(name),
        None => paths::whole(folder)?,
    };
    let mut above = root.ancestors().enumerate();
    let Some((steps, shared)) = above.find(|(_, above)| whole.starts_with(above)) else {
        return Ok(whole.display().to_string());
    };
    let path = "../".repeat(steps) + &paths::relative(shared, &whole);
    Ok(match path.trim_end_matches('/') {
        "" => ".".to_owned(),
        path => path.to_owned(),
    })
}
