//! A new law and its page: where they go, and what they say.

use std::path::{MAIN_SEPARATOR, Path};

use super::{NewFile, module, names};
use crate::diagnostic::Diagnostic;
use crate::project::{Language, Law, Name, Project, Role, is_skipped, paths};

/// The files of a new law at `written`, a path under the laws folder that may also start with that folder, and
/// what to do next. For a law that is there and has no Markdown, they are only its page.
pub fn plan(project: &Project, written: &str) -> Result<(Vec<NewFile>, &'static str), Diagnostic> {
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
    let path = path.strip_prefix(&format!("{folder}/")).unwrap_or(path);
    let existing = project
        .laws
        .iter_enumerated()
        .find(|(_, law)| is_named(project, law, written, path));
    let name = match existing {
        Some((_, law)) => Name::of_shader(&law.path).unwrap_or_else(|| Name::new(&law.path)),
        None => Name::new(path),
    };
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
    if let Some((id, law)) = existing
        && let Some(page) = law.page.map(|page| &project.pages[page])
        && page.file.is_none()
    {
        let next = "put real claims in place of the first ones, then `docsite check`";
        return Ok((vec![module::page(project, page, id)?], next));
    }
    let mut mounts = project.config.mounts.iter();
    if existing.is_none() && route.len() > 1 && mounts.any(|mount| *mount.name == route[0]) {
        let modules = project.laws.iter().map(|law| &*law.path);
        let error = refuse("that folder is mounted, and has no such module");
        return error.map_err(|error: Diagnostic| error.suggest(path, modules));
    }
    let pages = project.pages.iter().map(|page| (&page.route, &page.path));
    let assets = project
        .assets
        .iter()
        .map(|asset| (&asset.route, &asset.path));
    if let Some((_, path)) = pages.chain(assets).find(|(taken, _)| *taken == route) {
        return refuse(&format!("`{path}` is there already"));
    }
    let language = name.language().unwrap_or(Language::Trait);
    let next = "put your law in place of the example, then `docsite check`";
    Ok((files(project, &folder, route, language), next))
}

/// By its `path` under the laws folder, with any ending or none, or by where it really lies, as a shell completes it.
fn is_named(project: &Project, law: &Law, written: &str, path: &str) -> bool {
    let stem = law.path.rsplit_once('.').map(|(stem, _)| stem);
    let real_path = project.sources.get(law.file).real_path.as_deref();
    law.path == path
        || stem == Some(path.strip_suffix(".md").unwrap_or(path))
        || real_path == Some(written)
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
        Language::Wgsl | Language::Wesl | Language::Glsl => (
            "wgsl",
            include_str!("files/shader.wgsl"),
            include_str!("files/shader.md"),
        ),
    };
    let namespace = names::namespace(project, folders);
    let function = names::function(project, stem, language);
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
