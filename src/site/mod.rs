//! Results in, files in memory out: pages, navigation, links and search.

mod catalogue;
mod clashes;
mod definitions;
mod errors;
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

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::errors::Errors;
use self::library::Library;
use self::page::Renderer;
use self::theme::Theme;
use crate::diagnostic::Diagnostic;
use crate::html::{Text, put};
use crate::project::Project;
use crate::proof::Outcome;
use crate::workspace::cache::Cache;

const NOT_FOUND: &str = "404.html";
const NO_JEKYLL: &str = ".nojekyll";
const SEARCH_INDEX: &str = "assets/search-index.js";
const SITEMAP: &str = "sitemap.xml";

#[derive(Debug)]
pub enum Body {
    Bytes(Vec<u8>),
    /// Copied from this file.
    File(PathBuf),
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        Self::Bytes(text.into_bytes())
    }
}

type Files = Vec<(String, Body)>;

#[derive(Debug, Default)]
pub struct Site {
    /// By path in the output folder, with forward slashes, sorted.
    pub files: Files,
    /// Broken links, clashing URLs, and mistakes in formulas and templates.
    pub diagnostics: Vec<Diagnostic>,
}

/// Renders every page, and checks the links. Failures are shown, and so are the errors among `found` by earlier steps.
pub fn render(project: &Project, outcome: &Outcome, found: &[Diagnostic], cache: &Cache) -> Site {
    let (theme, mut diagnostics) = Theme::load(project);
    let library = Library::new(project, &outcome.laws, &theme, cache);
    diagnostics.extend(library.diagnostics());

    let render_with = |theme: &Theme<'_>, own: &[Diagnostic]| {
        let errors = Errors::new(
            project,
            found.iter().chain(&outcome.machine_faults).chain(own),
        );
        render_pages(&Renderer::new(&library, outcome, errors), theme)
    };
    // A site written in spite of errors must still be whole, so the built-in theme stands in for a broken one.
    let mut files = render_with(&theme, &diagnostics).unwrap_or_else(|errors| {
        diagnostics.extend(errors);
        render_with(&Theme::built_in(), &diagnostics)
            .expect("the built-in templates render every page")
    });
    files.push((NO_JEKYLL.into(), String::new().into()));
    files.push((SEARCH_INDEX.into(), search::index(&library, outcome).into()));
    if let Some(base_url) = &project.config.base_url {
        files.push((SITEMAP.into(), sitemap(base_url, &library).into()));
    }
    files.extend(theme::assets(project));
    files.extend(
        project
            .assets
            .iter()
            .map(|asset| (asset.route.join("/"), Body::File(asset.on_disk.clone()))),
    );
    files.retain(|(path, _)| !library.clashes.blocked.contains(path));
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files.dedup_by(|a, b| a.0 == b.0);
    Site { files, diagnostics }
}

/// Gives the diagnostics of [`render`] that can be found without rendering: all but those of a template as it runs.
pub fn check_links(project: &Project, outcome: &Outcome, cache: &Cache) -> Vec<Diagnostic> {
    let (theme, mut diagnostics) = Theme::load(project);
    diagnostics.extend(Library::new(project, &outcome.laws, &theme, cache).diagnostics());
    diagnostics
}

/// Fails with the errors of the first page that has any, whatever the threads. The pages after it are not tried.
fn render_pages(renderer: &Renderer<'_>, theme: &Theme<'_>) -> Result<Files, Vec<Diagnostic>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let render_one = |node: usize| match node < first_failure.load(Ordering::Relaxed) {
        true => renderer
            .page(node, theme)
            .inspect_err(|_| _ = first_failure.fetch_min(node, Ordering::Relaxed)),
        false => Ok(Vec::new()),
    };
    let pages: Vec<_> = (0..renderer.library.tree.nodes.len())
        .into_par_iter()
        .map(render_one)
        .collect();
    let mut files = Vec::new();
    for page in pages {
        files.extend(page?);
    }
    files.push((NOT_FOUND.into(), renderer.not_found(theme)?));
    Ok(files)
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
