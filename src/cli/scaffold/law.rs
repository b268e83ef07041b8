//! A new law and its page: where they go, and what they say.

use std::path::{MAIN_SEPARATOR, Path};

use super::{NewFile, names};
use crate::diagnostic::Diagnostic;
use crate::project::{Language, Name, Project, Role, is_skipped, paths};

/// The files of a new law at `written`, a path under the laws folder that may also start with that folder.
pub fn plan(project: &Project, written: &str) -> Result<Vec<NewFile>, Diagnostic> {
    let refuse = |reason: &str| {
        Err(Diagnostic::error(
            None,
            format!("cannot make a law at `{written}`: {reason}"),
        ))
    };
    let laws = paths::resolve(&project.root.join(&project.config.laws));
    let folder = paths::relative(&project.root, &laws);
    let path = paths::relative(&laws, Path::new(written)).replace(MAIN_SEPARATOR, "/");
    let path = path.strip_prefix("./").unwrap_or(&path);
    let name = Name::new(path.strip_prefix(&format!("{folder}/")).unwrap_or(path));
    let route = &name.route;

    let on_disk = paths::resolve(&laws.join(route.join("/")));
    if route.iter().any(|part| part.is_empty() || part == "..") || !on_disk.starts_with(&laws) {
        return refuse(&format!(
            "give a name under `{folder}`, such as `force/drag`"
        ));
    }
    if route
        .iter()
        .any(|part| is_skipped(part.as_ref()) || part.contains(char::is_control))
        || !name.has_page()
    {
        return refuse("a name that is hidden, or starts with `_`, gets no page");
    }
    if name.role == Role::Live
        || route
            .last()
            .is_some_and(|last| last == "index" || last.ends_with(".live"))
    {
        return refuse("`index` and `.live` name other kinds of page");
    }
    let pages = project.pages.iter().map(|page| (&page.route, &page.path));
    let assets = project
        .assets
        .iter()
        .map(|asset| (&asset.route, &asset.path));
    if let Some((_, path)) = pages.chain(assets).find(|(taken, _)| *taken == route) {
        return refuse(&format!("`{path}` is there already"));
    }
    let language = if let Role::Law(language) = name.role {
        language
    } else {
        Language::Trait
    };
    Ok(files(project, &folder, route, language))
}

/// A working example with its three proofs, under names that clash with nothing in `project`.
pub fn files(
    project: &Project,
    laws_folder: &str,
    route: &[String],
    language: Language,
) -> Vec<NewFile> {
    let Some((stem, folders)) = route.split_last() else {
        return Vec::new();
    };
    let (extension, law, page) = match language {
        Language::Trait => (
            "trait",
            include_str!("files/law.trait"),
            include_str!("files/law.md"),
        ),
        Language::Wgsl => (
            "wgsl",
            include_str!("files/shader.wgsl"),
            include_str!("files/shader.md"),
        ),
    };
    let (namespace, function) = (
        names::namespace(project, folders),
        names::function(project, stem, language),
    );
    let title = names::escape_markdown(&names::title(stem));
    let fill = |text: &str| {
        text.replace("@NAMESPACE@", &namespace)
            .replace("@NAME@", &function)
            .replace("@TITLE@", &title)
    };
    let path = format!("{laws_folder}/{}", route.join("/"));
    let path = path.trim_start_matches('/');
    vec![
        (format!("{path}.{extension}"), fill(law)),
        (format!("{path}.md"), fill(page)),
    ]
}
