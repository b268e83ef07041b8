//! Identifiers and titles made from file names.

use std::collections::HashSet;

use crate::project::{Language, Project};

/// Words that Trait keeps for itself, and the built-in functions that the new files call, which a law would hide.
const TAKEN: &str = "namespace const struct template unit function auto void bool integer float vector matrix array \
    table lattice host output let var if else for in break continue return true false where within of over roundings \
    expect derivative reference run print plot line points linspace uniform sqrt pow lusine main start";

/// `text` with whatever an identifier cannot hold turned into `_`.
fn identifier(text: &str, language: Language) -> String {
    let words = text
        .split(|c: char| c == '_' || !unicode_ident::is_xid_continue(c))
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    // WGSL reserves some two hundred words, so its own parser is asked.
    let not_wgsl = || {
        naga::front::wgsl::parse_str(&format!(
            "fn {name}() {{ let x: f32 = clamp(1.0, 0.0, 1.0); }}"
        ))
        .is_err()
    };
    if !name.starts_with(unicode_ident::is_xid_start) {
        format!("law_{name}").trim_end_matches('_').to_owned()
    } else if TAKEN.split_whitespace().any(|word| word == name)
        || (language == Language::Wgsl && not_wgsl())
    {
        format!("{name}_law")
    } else {
        name
    }
}

/// The namespace of the folder's other laws, or else one made from its path.
pub fn namespace(project: &Project, folders: &[String]) -> String {
    let neighbours = project
        .laws
        .iter()
        .filter(|law| law.language == Language::Trait && law.folders == folders);
    let mut lines = neighbours.flat_map(|law| project.sources.get(law.file).text.lines());
    let shared =
        lines.find_map(|line| Some(line.strip_prefix("namespace ")?.split_once(';')?.0.trim()));
    match shared {
        Some(namespace) => namespace.to_owned(),
        None if folders.is_empty() => "laws".to_owned(),
        None => folders
            .iter()
            .map(|folder| identifier(folder, Language::Trait))
            .collect::<Vec<_>>()
            .join("."),
    }
}

/// The file's name as an identifier, numbered if any law already has a function of that name.
pub fn function(project: &Project, stem: &str, language: Language) -> String {
    let code = project
        .laws
        .iter()
        .flat_map(|law| project.sources.get(law.file).text.lines());
    let code = code.filter_map(|line| line.split("//").next());
    let before_brackets = code.flat_map(|line| {
        line.match_indices(['(', '{'])
            .map(|(at, _)| line[..at].trim_end())
    });
    let called = before_brackets
        .filter_map(|text| text.rsplit(|c| !unicode_ident::is_xid_continue(c)).next());
    let taken: HashSet<&str> = called.collect();
    let name = identifier(stem, language);
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.clone())
        .chain(numbered)
        .find(|name| !taken.contains(name.as_str()))
        .expect("the numbers have no end")
}

/// `thrown_ball` becomes "Thrown ball".
pub fn title(stem: &str) -> String {
    let words = stem.replace(['_', '-'], " ");
    let mut letters = if words.trim().is_empty() {
        stem.chars()
    } else {
        words.trim().chars()
    };
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

pub fn escape_markdown(text: &str) -> String {
    // A title such as "Limit: x" would start a proof, escaped or not.
    let characters = text.chars().map(|c| if c == ':' { ',' } else { c });
    characters
        .flat_map(|c| {
            "\\`*[]<>&#$~"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}
