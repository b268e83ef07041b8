//! `docsite.json`.

use std::path::Path;

use super::data::{Data, Entry};
use super::{Config, ProofKind, json, paths, shader_settings};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};

pub const FILE_NAME: &str = "docsite.json";

const KEYS: &[&str] = &[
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
    "macros",
    "bibliography",
    "citation_style",
    "search",
    "portable",
    "shaders",
    "exclude",
    "defines",
];

pub fn defaults() -> Config {
    Config {
        title: "Laws".into(),
        laws: "laws".into(),
        templates: "templates".into(),
        output: "site".into(),
        citation_style: "apa".into(),
        ..Config::default()
    }
}

/// Reads the configuration of the project at `root`. A key that is wrong keeps its default.
pub fn parse(text: &str, file: FileId, root: &Path) -> (Config, Vec<Diagnostic>) {
    let mut config = defaults();
    let document = match json::parse(text, file) {
        Ok(document) => document,
        Err(error) => return (config, vec![error]),
    };
    let Some(entries) = document.as_ref().and_then(Data::as_map) else {
        let error = Diagnostic::error(
            Span::new(file, 0..0),
            "the configuration must be a JSON object",
        );
        return (config, vec![error.hint("`{}` is enough")]);
    };
    let errors = entries
        .iter()
        .filter_map(|entry| set(&mut config, entry, root).err())
        .collect();
    (config, errors)
}

fn set(config: &mut Config, entry: &Entry, root: &Path) -> Result<(), Diagnostic> {
    let Some(&key) = KEYS.iter().find(|key| **key == entry.key) else {
        let hint = match nearest(&entry.key, KEYS.iter().copied()) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys are {}", KEYS.join(", ")),
        };
        return Err(
            Diagnostic::error(entry.key_span, format!("unknown key `{}`", entry.key)).hint(hint),
        );
    };
    if let Some(first) = config.place(key) {
        let error = Diagnostic::error(entry.key_span, format!("`{key}` is set twice"));
        return Err(error.related(first, "first here"));
    }
    config.places.push((key, entry.data.span));
    Setting {
        key,
        data: &entry.data,
    }
    .apply(config, root)
}

struct Setting<'a> {
    key: &'a str,
    data: &'a Data,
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
            "require" => config.require = self.kinds()?,
            // The interpreter runs shaders, so there is nothing to skip.
            "skip_wgsl_without_gpu" => _ = self.flag()?,
            "macros" => config.macros = self.macros()?,
            "bibliography" => config.bibliography = Some(self.name()?),
            "citation_style" => config.citation_style = self.name()?,
            "portable" => config.portable = self.flag()?,
            "search" => config.search = self.flag()?,
            "shaders" => config.mounts = shader_settings::mounts(self.data)?,
            "exclude" => config.exclude = shader_settings::exclusions(self.data)?,
            "defines" => config.defines = shader_settings::defines(self.data)?,
            key => unreachable!("`{key}` is among the keys, but is never read"),
        }
        Ok(())
    }

    fn must(&self, rule: &str) -> Diagnostic {
        Diagnostic::error(self.data.span, format!("`{}` must {rule}", self.key))
    }

    fn flag(&self) -> Result<bool, Diagnostic> {
        self.data
            .as_bool()
            .ok_or_else(|| self.must("be `true` or `false`"))
    }

    fn text(&self) -> Result<String, Diagnostic> {
        self.data
            .as_text()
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
        let host = rest.and_then(|rest| rest.split('/').next());
        let has_host = host.is_some_and(|host| !host.is_empty() && !host.contains(' '));
        if !has_host || text.contains(['?', '#']) || text.ends_with(' ') {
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

    fn macros(&self) -> Result<Vec<(String, String)>, Diagnostic> {
        let not_a_map = || self.must(r#"be an object such as { "\\R": "\\mathbb{R}" }"#);
        let read = |entry: &Entry| {
            let name = entry.key.strip_prefix('\\').unwrap_or(&entry.key);
            let is_word =
                !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_alphabetic());
            let is_sign = name.len() == 1 && entry.key.len() == 2;
            let body = entry.data.as_text().ok_or_else(|| {
                Diagnostic::error(entry.data.span, "a macro's body must be a string")
            })?;
            // JSON reads the start of `\frac` or `\beta` as a control character.
            let doubled = "JSON needs each backslash twice";
            if !is_word && !is_sign {
                return Err(Diagnostic::error(
                    entry.key_span,
                    "a macro's name is a backslash and letters",
                )
                .hint(doubled));
            }
            if body.contains(char::is_control) {
                return Err(Diagnostic::error(
                    entry.data.span,
                    "this macro holds a control character",
                )
                .hint(doubled));
            }
            Ok((format!("\\{name}"), body.to_owned()))
        };
        self.data
            .as_map()
            .ok_or_else(not_a_map)?
            .iter()
            .map(read)
            .collect()
    }

    fn kinds(&self) -> Result<Vec<ProofKind>, Diagnostic> {
        let not_a_list =
            || self.must("be a list of proof kinds, such as [\"curve\", \"invariant\", \"limit\"]");
        let mut kinds = Vec::new();
        for item in self.data.as_list().ok_or_else(not_a_list)? {
            let name = item.as_text().ok_or_else(not_a_list)?;
            let kind = ProofKind::of_heading(name).ok_or_else(|| {
                Diagnostic::error(
                    item.span,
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
