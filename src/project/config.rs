//! `docsite.json`.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use super::{Config, ProofKind, paths};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};

pub const FILE_NAME: &str = "docsite.json";

const KEYS: [&str; 10] = [
    "title",
    "description",
    "base_url",
    "repository",
    "laws",
    "templates",
    "output",
    "adapter",
    "require",
    "skip_wgsl_without_gpu",
];

pub fn defaults() -> Config {
    Config {
        title: "Laws".into(),
        laws: "laws".into(),
        templates: "templates".into(),
        output: "site".into(),
        ..Config::default()
    }
}

/// Reads the configuration of the project at `root`. A key that is wrong keeps its default.
pub fn parse(text: &str, file: FileId, root: &Path) -> (Config, Vec<Diagnostic>) {
    let mut config = defaults();
    match serde_json::from_str(text) {
        Ok(Value::Object(_)) => {}
        Ok(_) => {
            let error = Diagnostic::error(
                Span::new(file, 0..0),
                "the configuration must be a JSON object",
            );
            return (config, vec![error.hint("`{}` is enough")]);
        }
        Err(error) => return (config, vec![syntax_error(text, file, &error)]),
    }
    let mut errors = Vec::new();
    let mut at = text.find('{').map_or(0, |brace| brace + 1);
    while let Some((Value::String(written), key_range)) = next_value(text, &mut at)
        && let Some((value, value_range)) = next_value(text, &mut at)
    {
        let key_span = Span::new(file, key_range);
        let Some(key) = KEYS.into_iter().find(|key| *key == written) else {
            let hint = match nearest(&written, KEYS) {
                Some(key) => format!("did you mean `{key}`?"),
                None => format!("the keys are {}", KEYS.join(", ")),
            };
            errors.push(Diagnostic::error(key_span, format!("unknown key `{written}`")).hint(hint));
            continue;
        };
        if let Some(first) = config.place(key) {
            errors.push(
                Diagnostic::error(key_span, format!("`{key}` is set twice"))
                    .related(first, "first here"),
            );
            continue;
        }
        let span = Span::new(file, value_range);
        config.places.push((key, span));
        errors.extend(Setting { key, value, span }.apply(&mut config, root).err());
    }
    (config, errors)
}

/// The next key or value of an object that is known to be valid, and its place.
fn next_value(text: &str, at: &mut usize) -> Option<(Value, Range<usize>)> {
    let start =
        *at + text[*at..].find(|c: char| !c.is_ascii_whitespace() && c != ':' && c != ',')?;
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
    let value = values.next()?.ok()?;
    *at = start + values.byte_offset();
    Some((value, start..*at))
}

fn syntax_error(text: &str, file: FileId, error: &serde_json::Error) -> Diagnostic {
    let line_start: usize = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let mut at = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let described = error.to_string();
    let cause = described
        .rsplit_once(" at line ")
        .map_or(described.as_str(), |(cause, _)| cause);
    let hint = match text[at..].chars().next() {
        _ if text.trim().is_empty() => Some("`{}` is enough"),
        _ if cause == "trailing comma" => {
            at = text[..at].rfind(',').unwrap_or(at);
            Some("remove this comma")
        }
        Some('/' | '#') => Some("JSON has no comments"),
        Some('\'' | '“' | '”' | '‘' | '’') => {
            Some("JSON's strings stand between plain double quotes")
        }
        Some('\u{a0}') => Some("this is a non-breaking space; use a plain one"),
        _ => None,
    };
    let span = Span::new(file, at..text.ceil_char_boundary(at + 1));
    Diagnostic::error(span, format!("this is not valid JSON: {cause}"))
        .maybe_hint(hint.map(str::to_owned))
}

struct Setting<'a> {
    key: &'a str,
    value: Value,
    span: Span,
}

impl Setting<'_> {
    fn apply(&self, config: &mut Config, root: &Path) -> Result<(), Diagnostic> {
        match self.key {
            "title" => config.title = self.text()?,
            "description" => config.description = self.text()?,
            "base_url" => config.base_url = Some(self.address()?),
            "repository" => config.repository = Some(self.address()?),
            "laws" => config.laws = self.source_folder(root)?,
            "templates" => config.templates = self.source_folder(root)?,
            "output" => config.output = self.name()?,
            "adapter" => config.adapter = Some(self.name()?),
            "skip_wgsl_without_gpu" => {
                config.skip_wgsl_without_gpu = self
                    .value
                    .as_bool()
                    .ok_or_else(|| self.must("be `true` or `false`"))?;
            }
            _ => config.require = self.kinds()?,
        }
        Ok(())
    }

    fn must(&self, rule: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("`{}` must {rule}", self.key))
    }

    fn text(&self) -> Result<String, Diagnostic> {
        self.value
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| self.must("be a string"))
    }

    fn name(&self) -> Result<String, Diagnostic> {
        match self.text()? {
            text if text.trim().is_empty() => Err(self.must("not be empty")),
            text if text.contains(char::is_control) => {
                Err(self.must("not hold a control character"))
            }
            text => Ok(text),
        }
    }

    fn address(&self) -> Result<String, Diagnostic> {
        let text = self.name()?;
        let rest = text
            .strip_prefix("https://")
            .or_else(|| text.strip_prefix("http://"));
        if rest.is_none_or(|rest| {
            rest.is_empty() || rest.starts_with('/') || rest.contains([' ', '?', '#'])
        }) {
            return Err(
                self.must("be a web address with no query, such as \"https://example.org/laws\"")
            );
        }
        Ok(text)
    }

    fn source_folder(&self, root: &Path) -> Result<String, Diagnostic> {
        let name = self.name()?;
        if !paths::resolve(&root.join(&name)).starts_with(root) {
            return Err(self.must("be a folder inside the project"));
        }
        Ok(name)
    }

    fn kinds(&self) -> Result<Vec<ProofKind>, Diagnostic> {
        let not_a_list =
            || self.must("be a list of proof kinds, such as [\"curve\", \"invariant\", \"limit\"]");
        let mut kinds = Vec::new();
        for item in self.value.as_array().ok_or_else(not_a_list)? {
            let name = item.as_str().ok_or_else(not_a_list)?;
            let kind = ProofKind::of_heading(name).ok_or_else(|| {
                Diagnostic::error(
                    self.span,
                    format!("`{name}` is not `curve`, `invariant` or `limit`"),
                )
                .suggest(name, ProofKind::HEADINGS.map(ProofKind::name))
            })?;
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        Ok(kinds)
    }
}
