//! Gathers what a page's template is given. `docs/templates.md` describes every variable.

use std::collections::HashMap;

use index_vec::IndexVec;
use serde::Serialize;
use tera::Context;

use super::catalogue::{self, Catalogue};
use super::law::{self, LISTING_BYTES, Law};
use super::library::Library;
use super::navigation::{Link, Navigation};
use super::prose::{self, Prose};
use super::results::Results;
use super::theme::Theme;
use super::verdict::{Badge, badges};
use super::{Body, Files, NOT_FOUND, url};
use crate::diagnostic::{Diagnostic, FileId};
use crate::project::{LawId, PageId, PageKind};
use crate::proof::Outcome;

/// What a page's own content and its folded listings may take together, which leaves room for the theme in 150 KB.
const CONTENT_BYTES: usize = 120 << 10;

pub struct Renderer<'a> {
    pub library: &'a Library<'a>,
    outcome: &'a Outcome,
    /// What every template is given.
    shared: Context,
    users: IndexVec<LawId, Vec<PageId>>,
    errors: HashMap<FileId, Vec<&'a Diagnostic>>,
}

#[derive(Serialize)]
struct Site<'a> {
    title: &'a str,
    description: &'a str,
    base_url: Option<String>,
    repository: Option<&'a str>,
}

#[derive(Default, Serialize)]
struct Page<'a> {
    kind: &'static str,
    title: &'a str,
    url: &'a str,
    summary: String,
    source_url: Option<String>,
    verdicts: Vec<Badge>,
    /// The errors that stand under no cell, as HTML.
    problems: String,
    /// Whether it shows anything that was computed.
    has_results: bool,
    #[serde(flatten)]
    prose: Prose,
}

impl<'a> Renderer<'a> {
    pub fn new(library: &'a Library<'a>, outcome: &'a Outcome) -> Self {
        let config = &library.project.config;
        let base_url = config
            .base_url
            .as_ref()
            .map(|base| format!("{}/", base.trim_end_matches('/')));
        let repository = config.repository.as_deref();
        let mut shared = Context::new();
        shared.insert(
            "site",
            &Site {
                title: &config.title,
                description: &config.description,
                base_url,
                repository,
            },
        );
        shared.insert("adapter", &outcome.adapter);

        let mut errors: HashMap<_, Vec<_>> = HashMap::new();
        for error in outcome
            .diagnostics
            .iter()
            .chain(&outcome.machine_faults)
            .filter(|found| found.is_error())
        {
            if let Some(span) = error.span {
                errors.entry(span.file).or_default().push(error);
            }
        }
        errors.values_mut().for_each(|errors| errors.sort());
        Self {
            library,
            outcome,
            shared,
            users: law::users(library, outcome),
            errors,
        }
    }

    /// A page's `index.html`, and any files beside it.
    pub fn page(&self, index: usize, theme: &Theme<'_>) -> Result<Files, Vec<Diagnostic>> {
        let Library { project, tree, .. } = self.library;
        let node = &tree.nodes[index];
        let (root, folder) = (url::root(&node.route), url::folder(&node.route));
        let mut page = node
            .page
            .map_or_else(Page::default, |page| self.content(page));
        (page.title, page.url) = (&node.title, &node.url);
        page.kind = match node.page.map(|page| project.pages[page].kind) {
            _ if index == 0 => "home",
            None | Some(PageKind::Index) => "folder",
            Some(PageKind::Law) => "law",
            Some(PageKind::Live) => "live",
            Some(PageKind::Plain) => "page",
        };

        let mut files = Vec::new();
        let mut context = self.shared.clone();
        let has_catalogue = index == 0 || !node.children.is_empty();
        context.insert(
            "catalogue",
            &has_catalogue.then(|| Catalogue::new(self.library, self.outcome, index)),
        );
        context.insert("navigation", &Navigation::new(tree, index));
        context.insert("page", &page);
        context.insert("root", &root);
        if let Some((source, results)) = node
            .page
            .map(|page| (&project.pages[page], &self.outcome.pages[page]))
        {
            if let (PageKind::Law, Some(law)) = (source.kind, source.law) {
                let law = Law::new(self.library, self.outcome, law, &self.users[law], &root);
                let taken = page.prose.intro.len() + page.prose.body.len() + law.kernel.len();
                let room = CONTENT_BYTES.saturating_sub(taken).min(LISTING_BYTES);
                context.insert("law", &law);
                context.insert(
                    "listings",
                    &law::listings(results, room, &folder, &mut files),
                );
                context.insert(
                    "live_page",
                    &node.live.map(|live| Link::from(&tree.nodes[live])),
                );
            } else if source.kind == PageKind::Live {
                let law_page = source.law.and_then(|law| project.laws[law].page);
                let json = results
                    .live
                    .as_ref()
                    .and_then(|live| serde_json::to_string(live).ok());
                context.insert(
                    "law_page",
                    &law_page.map(|page| Link::from(tree.of_page(page))),
                );
                context.insert("live_json", &json.map(|json| json.replace('<', "\\u003c")));
            }
        }
        files.push((
            folder + "index.html",
            theme.render(&format!("{}.html", page.kind), &context)?,
        ));
        Ok(files)
    }

    pub fn not_found(&self, theme: &Theme<'_>) -> Result<Body, Vec<Diagnostic>> {
        theme.render(NOT_FOUND, &self.shared)
    }

    fn content(&self, index: PageId) -> Page<'a> {
        let Library {
            project,
            outlines,
            events,
            mistakes,
            ..
        } = self.library;
        let (source, outcome) = (&project.pages[index], &self.outcome.pages[index]);
        let files = source
            .file
            .into_iter()
            .chain(source.law.map(|law| project.laws[law].file));
        let errors = files
            .filter_map(|file| self.errors.get(&file))
            .flatten()
            .copied()
            .chain(&mistakes[index]);
        let results = Results::new(&project.sources, source, outcome, errors);
        Page {
            summary: catalogue::summary(self.library, index),
            source_url: project
                .config
                .repository
                .as_ref()
                .map(|repository| url::in_repository(repository, &source.path)),
            verdicts: badges(self.library, self.outcome, index),
            problems: results.problems_elsewhere(),
            has_results: !outcome.proofs.is_empty() || !outcome.notes.is_empty(),
            prose: prose::write(source, &events[index], &outlines[index], &results),
            ..Page::default()
        }
    }
}
