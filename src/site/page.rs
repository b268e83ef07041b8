//! Gathers what a page's template is given. `docs/templates.md` describes every variable.

use std::collections::HashSet;
use std::sync::LazyLock;

use index_vec::IndexVec;
use serde::Serialize;
use tera::Context;

use super::catalogue::{self, Catalogue};
use super::definitions::{Entry, Index, Reference};
use super::errors::Errors;
use super::law::{self, LISTING_BYTES, Law};
use super::library::Library;
use super::links::Links;
use super::navigation::{Link, Navigation};
use super::prose::{self, Prose};
use super::results::{self, Results};
use super::standing::{Badge, Standings};
use super::theme::Theme;
use super::{Body, Files, NOT_FOUND, url};
use crate::diagnostic::Diagnostic;
use crate::project::{LawId, PageId, PageKind};
use crate::proof::Outcome;

/// What a page's own content and its folded listings may take together, which leaves room for the theme in 150 KB.
const CONTENT_BYTES: usize = 120 << 10;

static NO_IDS: LazyLock<HashSet<String>> = LazyLock::new(HashSet::new);

pub struct Renderer<'a> {
    pub library: &'a Library<'a>,
    outcome: &'a Outcome,
    /// What every template is given.
    shared: Context,
    users: IndexVec<LawId, Vec<PageId>>,
    errors: Errors<'a>,
    standings: Standings,
    definitions: Index<'a>,
    /// For the links in definitions' comments.
    links: Links<'a>,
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
    /// The worst of its verdicts.
    status: &'static str,
    verdicts: Vec<Badge>,
    /// The errors that stand under no cell, as HTML.
    problems: String,
    /// Whether it shows anything that was computed.
    has_results: bool,
    #[serde(flatten)]
    prose: Prose,
}

impl<'a> Renderer<'a> {
    pub fn new(library: &'a Library<'a>, outcome: &'a Outcome, errors: Errors<'a>) -> Self {
        let config = &library.project.config;
        let site = Site {
            title: &config.title,
            description: &config.description,
            base_url: config.base_url.as_deref().map(url::base),
            repository: config.repository.as_deref(),
        };
        let mut shared = Context::new();
        shared.insert("site", &site);
        shared.insert("adapter", &outcome.adapter);
        Self {
            library,
            outcome,
            shared,
            users: law::users(library, outcome),
            definitions: Index::new(library.project, outcome),
            links: Links::new(
                library.project,
                &outcome.laws,
                &library.tree,
                &library.outlines,
                &NO_IDS,
                Vec::new(),
            ),
            standings: Standings::new(library, outcome, &errors),
            errors,
        }
    }

    /// A page's `index.html`, and any files beside it.
    pub fn page(&self, index: usize, theme: &Theme<'_>) -> Result<Files, Vec<Diagnostic>> {
        let Library { project, tree, .. } = self.library;
        let node = &tree.nodes[index];
        let page = self.describe(index);
        let has_catalogue = index == 0 || !node.children.is_empty();
        let catalogue = has_catalogue
            .then(|| Catalogue::new(self.library, self.outcome, &self.standings, index));

        let mut context = self.shared.clone();
        context.insert("catalogue", &catalogue);
        context.insert("navigation", &Navigation::new(tree, &self.standings, index));
        context.insert("page", &page);
        context.insert("root", &url::root(&node.route));
        let mut files = Vec::new();
        let mut helpers = Vec::new();
        if let Some(id) = node.page {
            let reference = Reference::new(
                self.library,
                self.outcome,
                &self.definitions,
                &self.links,
                id,
            );
            helpers = reference.helpers();
            if let Some(law) = project.pages[id].own_law() {
                let prose = page.prose.intro.len() + page.prose.body.len();
                let taken = prose + helpers.iter().map(Entry::size).sum::<usize>();
                files = self.add_law(
                    &mut context,
                    id,
                    law,
                    &reference,
                    CONTENT_BYTES.saturating_sub(taken),
                );
            } else if project.pages[id].kind == PageKind::Live {
                self.add_live(&mut context, id);
            }
        }
        context.insert("helpers", &helpers);
        let html = theme.render(&format!("{}.html", page.kind), &context)?;
        files.push((url::folder(&node.route) + "index.html", html));
        Ok(files)
    }

    pub fn not_found(&self, theme: &Theme<'_>) -> Result<Body, Vec<Diagnostic>> {
        theme.render(NOT_FOUND, &self.shared)
    }

    fn describe(&self, index: usize) -> Page<'a> {
        let Library { project, tree, .. } = self.library;
        let node = &tree.nodes[index];
        let kind = match node.page.map(|page| project.pages[page].kind) {
            _ if index == 0 => "home",
            None | Some(PageKind::Index) => "folder",
            Some(PageKind::Law) => "law",
            Some(PageKind::Live) => "live",
            Some(PageKind::Plain) => "page",
        };
        let standing = self.standings.of(index);
        let mut page = Page {
            kind,
            title: &node.title,
            url: &node.url,
            status: standing.status(),
            verdicts: standing.badges(),
            ..node
                .page
                .map_or_else(Page::default, |page| self.content(page))
        };
        if index == 0 {
            page.problems += &results::problems(&project.sources, &self.errors.in_no_page);
        }
        page
    }

    fn content(&self, id: PageId) -> Page<'a> {
        let Library {
            project,
            outlines,
            events,
            ..
        } = self.library;
        let source = &project.pages[id];
        let outcome = &self.outcome.pages[id];
        let mut errors = self.errors.in_page(id).to_vec();
        errors.extend(self.errors.behind(outcome));
        let results = Results::new(&project.sources, source, outcome, &errors);
        let file = source.file.or(source.law.map(|law| project.laws[law].file));
        Page {
            summary: catalogue::summary(self.library, id),
            source_url: file.and_then(|file| url::of_source(project, project.sources.get(file))),
            problems: results.problems_elsewhere(),
            has_results: !outcome.proofs.is_empty() || !outcome.notes.is_empty(),
            prose: prose::write(source, &events[id], &outlines[id], &results),
            ..Page::default()
        }
    }

    /// Gives the listings that do not fit in `room` bytes.
    fn add_law(
        &self,
        context: &mut Context,
        page: PageId,
        law: LawId,
        reference: &Reference<'_>,
        room: usize,
    ) -> Files {
        let tree = &self.library.tree;
        let node = tree.of_page(page);
        let mut law = Law::new(
            self.library,
            self.outcome,
            law,
            &self.users[law],
            reference,
            &url::root(&node.route),
        );
        let folder = url::folder(&node.route);
        let mut files = Vec::new();
        if let Some((name, text)) = law.shorten(room) {
            files.push((format!("{folder}{name}"), text.to_owned().into()));
        }
        let room = room.saturating_sub(law.size()).min(LISTING_BYTES);
        let listings = law::listings(&self.outcome.pages[page], room, &folder, &mut files);
        context.insert("law", &law);
        context.insert("listings", &listings);
        context.insert(
            "live_page",
            &node.live.map(|live| Link::from(&tree.nodes[live])),
        );
        files
    }

    fn add_live(&self, context: &mut Context, page: PageId) {
        let Library { project, tree, .. } = self.library;
        let law_page = project.pages[page]
            .law
            .and_then(|law| project.laws[law].page);
        let json = self.outcome.pages[page].live.as_ref().map(|live| {
            let json =
                serde_json::to_string(live).expect("a live page's description is plain data");
            json.replace('<', "\\u003c")
        });
        context.insert(
            "law_page",
            &law_page.map(|page| Link::from(tree.of_page(page))),
        );
        context.insert("live_json", &json);
    }
}
