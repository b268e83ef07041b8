//! Addresses, in the site and in the project's repository.

use std::path::{Component, Path};

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Source;
use crate::project::Project;

const IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// A path with forward slashes, as it is written in an address.
pub fn encode(path: &str) -> String {
    utf8_percent_encode(path, IN_PATHS).to_string()
}

/// The site's public address as a URL, ending in a slash. What is encoded already stays as it is.
pub fn base(written: &str) -> String {
    const NEVER_IN_URLS: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    format!(
        "{}/",
        utf8_percent_encode(written.trim_end_matches('/'), NEVER_IN_URLS)
    )
}

/// The path or fragment that part of an address means, in NFC.
pub fn decode(written: &str) -> String {
    percent_decode_str(written)
        .decode_utf8_lossy()
        .nfc()
        .collect()
}

/// A route as a folder's path: empty for the root, and otherwise ending in a slash.
pub fn folder(route: &[String]) -> String {
    route.iter().flat_map(|name| [name, "/"]).collect()
}

/// The site's root, from the page at `route`.
pub fn root(route: &[String]) -> String {
    if route.is_empty() {
        "./".into()
    } else {
        "../".repeat(route.len())
    }
}

/// Whether an address names a scheme or a host.
pub fn is_external(address: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
    };
    address.starts_with("//")
        || address
            .split_once(':')
            .is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// Where a repository's host shows the project's file at `path`.
fn in_repository(repository: &str, path: &str) -> String {
    let repository = repository.trim_end_matches('/').trim_end_matches(".git");
    // After the scheme, the host, the owner and the name, an address may already name a branch and a folder.
    let names_branch = repository
        .split('/')
        .skip(5)
        .any(|part| ["tree", "blob", "src"].contains(&part));
    let branch = match repository.split('/').nth(2).unwrap_or_default() {
        _ if names_branch => "",
        host if host.contains("gitlab") => "/-/blob/HEAD",
        "bitbucket.org" => "/src/HEAD",
        _ => "/blob/HEAD",
    };
    format!("{repository}{branch}/{}", encode(path))
}

/// A file's address in the project's repository, which a folder that is mounted from outside may be no part of.
pub fn of_source(project: &Project, source: &Source) -> Option<String> {
    let path = Path::new(source.path_on_disk());
    let is_own = |part| matches!(part, Component::Normal(name) if name != "node_modules");
    let repository = project.config.repository.as_ref()?;
    let is_inside = path.components().all(is_own);
    is_inside.then(|| in_repository(repository, source.path_on_disk()))
}

#[cfg(test)]
mod tests {
    use super::in_repository;

    #[test]
    fn a_source_link_follows_the_host_or_a_branch_that_is_given() {
        for (repository, start) in [
            (
                "https://github.com/us/src.git",
                "https://github.com/us/src/blob/HEAD",
            ),
            (
                "https://gitlab.example/us/team/laws/",
                "https://gitlab.example/us/team/laws/-/blob/HEAD",
            ),
            (
                "https://github.com/us/engine/tree/main/docs",
                "https://github.com/us/engine/tree/main/docs",
            ),
        ] {
            assert_eq!(
                in_repository(repository, "laws/c#.md"),
                format!("{start}/laws/c%23.md")
            );
        }
    }
}
