//! Highlights every other language, with syntect's grammars.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::{Class, push_token};

/// Longer code is data, and would only slow the build.
const LONGEST_BLOCK: usize = 64 << 10;
const LONGEST_LINE: usize = 1000;

/// Loaded only if a page has such a fence.
static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// The first that fits a scope gives its class.
static CLASSES: LazyLock<Vec<(Scope, Option<Class>)>> = LazyLock::new(|| {
    let classes = [
        ("comment", Some(Class::Comment)),
        ("string.unquoted.plain", None),
        ("string", Some(Class::String)),
        ("constant", Some(Class::Number)),
        ("keyword.operator", None),
        ("keyword", Some(Class::Keyword)),
        ("storage", Some(Class::Keyword)),
        ("markup.heading", Some(Class::Keyword)),
        ("markup.inserted", Some(Class::String)),
        ("markup.deleted", Some(Class::Number)),
        ("entity.name.function", Some(Class::Function)),
        ("support.function", Some(Class::Function)),
        ("variable.function", Some(Class::Function)),
        ("entity", Some(Class::Type)),
        ("support", Some(Class::Type)),
    ];
    classes
        .into_iter()
        .filter_map(|(name, class)| Some((Scope::new(name).ok()?, class)))
        .collect()
});

/// A grammar that is near enough, for the common languages that syntect lacks.
fn stand_in(language: &str) -> &str {
    match language {
        "glsl" | "hlsl" | "metal" | "cuda" | "slang" => "cpp",
        "ts" | "typescript" | "jsx" | "tsx" | "mjs" => "js",
        "shell" | "console" => "sh",
        "jsonc" | "json5" => "json",
        "toml" | "ini" => "python",
        "csharp" => "cs",
        other => other,
    }
}

pub fn highlight(language: &str, code: &str) -> Option<String> {
    if code.len() > LONGEST_BLOCK || code.lines().any(|line| line.len() > LONGEST_LINE) {
        return None;
    }
    let mut parser = ParseState::new(GRAMMARS.find_syntax_by_token(stand_in(language))?);
    let mut scopes = ScopeStack::new();
    let mut html = String::new();
    let mut run = String::new();
    let mut run_class = None;
    for line in code.split_inclusive('\n') {
        let changes = parser.parse_line(line, &GRAMMARS).ok()?;
        for (text, change) in ScopeRegionIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            let class_of =
                |scope: &Scope| CLASSES.iter().find(|(known, _)| known.is_prefix_of(*scope));
            let class = scopes
                .as_slice()
                .iter()
                .rev()
                .find_map(class_of)
                .and_then(|(_, class)| *class);
            if class != run_class && !text.is_empty() {
                push_token(&mut html, run_class, &std::mem::take(&mut run));
                run_class = class;
            }
            run.push_str(text);
        }
    }
    push_token(&mut html, run_class, &run);
    Some(html)
}
