//! Source files, places in them, and what is reported about those places.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Names a file of a [`Sources`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self {
            file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self {
            end: last.end.max(self.end),
            ..self
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

// A place adds nothing to a hash, so that code which only moved keeps its fingerprint and its cached proofs.
impl Hash for Span {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A decoded file: UTF-8, no byte order mark, and `\n` line ends.
#[derive(Debug, Hash)]
pub struct Source {
    /// Relative to the project, with forward slashes.
    pub path: String,
    /// Where a mounted file really lies. Its `path` is as if under the laws folder.
    pub real_path: Option<String>,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            real_path: None,
            text: text.into(),
        }
    }

    /// The path at which an editor finds it.
    pub fn path_on_disk(&self) -> &str {
        self.real_path.as_ref().unwrap_or(&self.path)
    }
}

/// A place as people and tools name it. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: usize,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// Every file that a report may point into. Cloning is cheap.
#[derive(Clone, Debug, Default, Hash)]
pub struct Sources {
    files: Vec<Arc<Source>>,
}

impl Sources {
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<String>) -> FileId {
        self.push(Source::new(path, text))
    }

    pub fn push(&mut self, source: Source) -> FileId {
        self.files.push(Arc::new(source));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    pub fn shared(&self, file: FileId) -> Arc<Source> {
        self.files[file.0 as usize].clone()
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file)
            .text
            .get(span.range())
            .unwrap_or_default()
    }

    /// The place as an editor finds it, which for a mounted file is not under the laws folder.
    pub fn locate_on_disk(&self, span: Span) -> Location<'_> {
        Location {
            path: self.get(span.file).path_on_disk(),
            ..self.locate(span)
        }
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let source = self.get(span.file);
        let before = &source.text[..source.text.floor_char_boundary(span.start as usize)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Location {
            path: &source.path,
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Hash)]
pub enum Severity {
    Error,
    Warning,
}

/// One mistake, in the author's terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    /// `None` for a mistake that no file holds, such as one in the call.
    pub span: Option<Span>,
    pub severity: Severity,
    pub message: String,
    /// Other places that explain it, such as the use of a template.
    pub related: Vec<(Span, String)>,
    pub hints: Vec<String>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (span, message) = (span.into(), message.into());
        Self {
            span,
            severity: Severity::Error,
            message,
            related: Vec::new(),
            hints: Vec::new(),
        }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(span, message)
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Self {
        self.hints.extend(hint);
        self
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push((span, message.into()));
        self
    }

    /// Adds "did you mean" if one of `known` is near to `written`.
    pub fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.maybe_hint(nearest(written, known).map(|name| format!("did you mean `{name}`?")))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The name among `known` that `written` is most likely a slip for.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = written.chars().count();
    let allowed = if length < 2 {
        0
    } else {
        (length / 3).clamp(1, 4)
    };
    let folded = written.to_lowercase();
    known
        .into_iter()
        .filter(|name| *name != written && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| {
            (
                strsim::damerau_levenshtein(&folded, &name.to_lowercase()),
                name,
            )
        })
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}
