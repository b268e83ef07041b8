//! The settings that say where shaders lie and how they are preprocessed: `shaders`, `exclude` and `defines`.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::data::{Data, Entry, Value};
use super::is_skipped;
use crate::diagnostic::{Diagnostic, Span};
use crate::shader::{Define, Defines};

/// A folder of shaders that is read as if it stood at `laws/NAME/`.
#[derive(Clone, Debug)]
pub struct Mount {
    pub name: Arc<str>,
    /// As written: from the project's root, or absolute.
    pub folder: String,
    pub place: Span,
}

/// Patterns as in `.gitignore`, against paths under the laws folder.
#[derive(Clone, Debug, Default)]
pub struct Exclusions(Option<Gitignore>);

impl Exclusions {
    pub fn cover_file(&self, path: &str) -> bool {
        let Some(patterns) = &self.0 else {
            return false;
        };
        // As with git, nothing inside an excluded folder can be taken back.
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| patterns.matched(folder, true).is_ignore())
            || patterns.matched(path, false).is_ignore()
    }
}

/// Why `name` cannot be a mount's, if it cannot.
pub fn fault_of_mount_name(name: &str) -> Option<&'static str> {
    if name.trim().is_empty() || name.contains(['/', '\\']) || name.contains(char::is_control) {
        Some("a mount's name must be the name of one folder, such as `engine`")
    } else if is_skipped(name.as_ref()) {
        Some("a mount's name must not be that of a hidden file or a backup")
    } else {
        None
    }
}

pub(super) fn mounts(data: &Data) -> Result<Vec<Mount>, Diagnostic> {
    let shape = "`shaders` must give each folder a name, as in { \"engine\": \"../src/shaders\" }";
    let mount = |entry: &Entry| {
        if let Some(fault) = fault_of_mount_name(&entry.key) {
            return Err(Diagnostic::error(entry.key_span, fault));
        }
        let folder = entry.data.as_text().filter(|text| !text.trim().is_empty());
        let folder = folder.ok_or_else(|| Diagnostic::error(entry.data.span, shape))?;
        Ok(Mount {
            name: entry.key.as_str().into(),
            // A configuration written on Windows serves everywhere.
            folder: folder.replace('\\', "/"),
            place: entry.data.span,
        })
    };
    distinct_entries(data, shape)?.iter().map(mount).collect()
}

pub(super) fn exclusions(data: &Data) -> Result<Exclusions, Diagnostic> {
    let shape = "`exclude` must be a list of patterns, such as [\"engine/test/\", \"*.glsl\"]";
    let mut patterns = GitignoreBuilder::new(".");
    let items = data.as_list();
    for item in items.ok_or_else(|| Diagnostic::error(data.span, shape))? {
        let pattern = item.as_text();
        let pattern = pattern.ok_or_else(|| Diagnostic::error(item.span, shape))?;
        patterns
            .add_line(None, pattern)
            .map_err(|cause| Diagnostic::error(item.span, cause.to_string()))?;
    }
    match patterns.build() {
        Ok(patterns) => Ok(Exclusions(Some(patterns))),
        Err(cause) => Err(Diagnostic::error(data.span, cause.to_string())),
    }
}

/// Of the configuration or of a page's front matter.
pub(super) fn defines(data: &Data) -> Result<Defines, Diagnostic> {
    let shape = "`defines` must give each name a value, as in { \"SHADOWS\": true, \"LIGHTS\": 4 }";
    distinct_entries(data, shape)?.iter().map(define).collect()
}

fn define(entry: &Entry) -> Result<(String, Define), Diagnostic> {
    let name = &entry.key;
    let starts_well = name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first));
    if !starts_well || !name.chars().all(unicode_ident::is_xid_continue) {
        let message = format!("`{name}` is not a name that a shader can test");
        return Err(Diagnostic::error(entry.key_span, message));
    }
    let value = match &entry.data.value {
        Value::Bool(flag) => Define::Flag(*flag),
        Value::Integer(number) => Define::Integer(*number),
        Value::Float(number) if number.is_finite() => Define::Float(*number),
        Value::Text(text) if !text.contains('\n') => Define::Text(text.as_str().into()),
        _ => {
            let message = format!("`{name}` must be `true`, `false`, a number or one line of text");
            return Err(Diagnostic::error(entry.data.span, message));
        }
    };
    Ok((name.clone(), value))
}

fn distinct_entries<'d>(data: &'d Data, shape: &str) -> Result<&'d [Entry], Diagnostic> {
    let entries = data.as_map();
    let entries = entries.ok_or_else(|| Diagnostic::error(data.span, shape))?;
    let mut places = std::collections::HashMap::new();
    for entry in entries {
        if let Some(first) = places.insert(&entry.key, entry.key_span) {
            let error = Diagnostic::error(entry.key_span, format!("`{}` is set twice", entry.key));
            return Err(error.related(first, "first here"));
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::FileId;

    fn json(text: &str) -> Data {
        crate::project::json::parse(text, FileId(0))
            .unwrap()
            .unwrap()
    }

    #[test]
    fn patterns_follow_gitignore() {
        let patterns =
            r#"["fx/test/", "fx/**/*.glsl", "*_impl.wgsl", "!back_impl.wgsl", "/top.wgsl"]"#;
        let exclusions = exclusions(&json(patterns)).unwrap();
        for (path, is_excluded) in [
            ("fx/test/deep/a.wgsl", true),
            ("fx/test/back_impl.wgsl", true),
            ("fx/test.wgsl", false),
            ("other/fx/test/a.wgsl", false),
            ("fx/a.glsl", true),
            ("fx/a/b/c.glsl", true),
            ("gl/a.glsl", false),
            ("fx/ease/power_impl.wgsl", true),
            ("fx/ease/back_impl.wgsl", false),
            ("fx/top.wgsl", false),
        ] {
            assert_eq!(exclusions.cover_file(path), is_excluded, "{path}");
        }
    }

    #[test]
    fn a_wrong_setting_is_shown_at_its_own_place() {
        let culprit = |text: &'static str, error: Diagnostic| &text[error.span.unwrap().range()];
        for (text, wanted) in [
            (r#"["../engine"]"#, r#"["../engine"]"#),
            (r#"{"a/b": "x"}"#, r#""a/b""#),
            (r#"{"..": "x"}"#, r#""..""#),
            (r#"{"a": 3}"#, "3"),
        ] {
            assert_eq!(culprit(text, mounts(&json(text)).unwrap_err()), wanted);
        }
        for (text, wanted) in [
            (r#"{"A": null}"#, "null"),
            (r#"{"A=1": true}"#, r#""A=1""#),
            (r#"{"A": "1\n#define B"}"#, r#""1\n#define B""#),
            (r#"{"A": 1, "A": 2}"#, r#""A""#),
        ] {
            assert_eq!(culprit(text, defines(&json(text)).unwrap_err()), wanted);
        }
    }
}
