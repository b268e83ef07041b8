//! Results in, files in memory out: pages, navigation, links and search.

mod catalogue;
mod clashes;
mod definitions;
mod draft;
mod errors;
mod files;
mod highlight;
mod law;
mod library;
mod links;
mod markdown;
mod navigation;
mod page;
mod prose;
mod references;
mod results;
mod search;
mod standing;
#[cfg(test)]
mod tests;
mod theme;
mod tree;
mod url;
mod verdict;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::errors::Errors;
pub use self::files::{Body, Digests, Files, Rendered};
use self::library::Library;
use self::page::Drafter;
use self::theme::Theme;
pub use self::theme::prepare as prepare_theme;
use crate::diagnostic::Diagnostic;
use crate::fingerprint::Fingerprint;
use crate::html::{Text, put};
use crate::project::Project;
use crate::proof::Outcome;
use crate::workspace::cache::Cache;

const NOT_FOUND: &str = "404.html";
const NO_JEKYLL: &str = ".nojekyll";
const SEARCH_INDEX: &str = "assets/search-index.js";
const SITEMAP: &str = "sitemap.xml";

#[derive(Debug, Default)]
pub struct Site {
    /// Sorted by path.
    pub files: Files,
    pub pages: Rendered,
    /// Broken links, clashing URLs, and mistakes in formulas and templates.
    pub diagnostics: Vec<Diagnostic>,
}

/// Renders every page, and checks the links. Failures are shown, and so are the errors among `found` by earlier steps.
///
/// A page that would come out as one of the `earlier` ones did is taken from there.
pub fn render(
    project: &Project,
    outcome: &Outcome,
    found: &[Diagnostic],
    cache: &Cache,
    earlier: &Rendered,
) -> Site {
    let (theme, mut diagnostics) = Theme::load(project);
    let library = Library::new(project, &outcome.laws, &theme, cache);
    diagnostics.extend(library.diagnostics());

    let render_with = |theme: &Theme<'_>, own: &[Diagnostic]| {
        let errors = Errors::new(
            project,
            found.iter().chain(&outcome.machine_faults).chain(own),
        );
        let drafter = Drafter::new(&library, outcome, errors);
        let pages = render_pages(&drafter, theme, earlier)?;
        Ok((pages, theme.render(NOT_FOUND, &drafter.shared.context())?))
    };
    // A site written in spite of errors must still be whole, so the built-in theme stands in for a broken one.
    let render_all = || {
        render_with(&theme, &diagnostics).unwrap_or_else(|errors: Vec<_>| {
            diagnostics.extend(errors);
            render_with(&Theme::built_in(), &diagnostics)
                .expect("the built-in templates render every page")
        })
    };
    let ((pages, not_found), index) = rayon::join(render_all, || search::index(&library, outcome));
    let mut files: Files = pages.iter().flat_map(|(_, files)| files).cloned().collect();
    files.push((NOT_FOUND.into(), not_found));
    files.push((NO_JEKYLL.into(), String::new().into()));
    files.push((SEARCH_INDEX.into(), index.into()));
    if let Some(base_url) = &project.config.base_url {
        files.push((SITEMAP.into(), sitemap(base_url, &library).into()));
    }
    files.extend(theme::assets(project));
    files.extend(assets(project));
    files.retain(|(path, _)| !library.clashes.blocked.contains(path));
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files.dedup_by(|a, b| a.0 == b.0);
    Site {
        files,
        pages: pages.into_iter().collect(),
        diagnostics,
    }
}

/// The files of a site with no mistakes: those that were `made` for this very project, and those that it copies.
pub fn restore(project: &Project, made: Digests) -> Files {
    let mut files = theme::assets(project);
    files.retain(|(_, body)| matches!(body, Body::File(_)));
    files.extend(assets(project));
    files.extend(made.into_kept());
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files
}

fn assets(project: &Project) -> impl Iterator<Item = (String, Body)> {
    let assets = project.assets.iter();
    assets.map(|asset| (asset.route.join("/"), Body::File(asset.on_disk.clone())))
}

/// Gives the diagnostics of [`render`] that can be found without rendering: all but those of a template as it runs.
pub fn check_links(project: &Project, outcome: &Outcome, cache: &Cache) -> Vec<Diagnostic> {
    let (theme, mut diagnostics) = Theme::load(project);
    diagnostics.extend(Library::new(project, &outcome.laws, &theme, cache).diagnostics());
    diagnostics
}

/// Fails with the errors of the first page that has any, whatever the threads. The pages after it are not tried.
fn render_pages(
    drafter: &Drafter<'_>,
    theme: &Theme<'_>,
    earlier: &Rendered,
) -> Result<Vec<(Fingerprint, Files)>, Vec<Diagnostic>> {
    let render_one = |node: usize| {
        let draft = drafter.draft(node);
        let key = draft.key(theme);
        match earlier.get(&key) {
            Some(files) => Ok((key, files.clone())),
            None => Ok((key, draft.render(theme)?)),
        }
    };
    let first_failure = AtomicUsize::new(usize::MAX);
    let pages: Vec<_> = (0..drafter.library.tree.nodes.len())
        .into_par_iter()
        .filter(|node| *node < first_failure.load(Ordering::Relaxed))
        .map(|node| {
            render_one(node).inspect_err(|_| _ = first_failure.fetch_min(node, Ordering::Relaxed))
        })
        .collect();
    pages.into_iter().collect()
}

fn sitemap(base_url: &str, library: &Library<'_>) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml.push_str("<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n");
    let base = url::base(base_url);
    for node in &library.tree.nodes {
        put!(xml, "<url><loc>{}{}</loc></url>\n", Text(&base), node.url);
    }
    xml + "</urlset>\n"
}
