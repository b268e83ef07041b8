//! Gathers a page's draft from the whole library.

use std::collections::HashSet;
use std::sync::LazyLock;

use index_vec::IndexVec;

use super::catalogue::{self, Catalogue};
use super::definitions::{Index, Reference};
use super::draft::{About, Content, Draft, Settings, Shared, Subject};
use super::errors::Errors;
use super::law::{self, Law};
use super::library::Library;
use super::links::Links;
use super::navigation::{Link, Navigation};
use super::results::{self, Results};
use super::standing::Standings;
use super::url;
use crate::project::{LawId, PageId, PageKind};
use crate::proof::Outcome;

static NO_IDS: LazyLock<HashSet<String>> = LazyLock::new(HashSet::new);

pub struct Drafter<'a> {
    pub library: &'a Library<'a>,
    outcome: &'a Outcome,
    pub shared: Shared<'a>,
    users: IndexVec<LawId, Vec<PageId>>,
    errors: Errors<'a>,
    standings: Standings,
    definitions: Index<'a>,
    /// For the links in definitions' comments.
    links: Links<'a>,
}

impl<'a> Drafter<'a> {
    pub fn new(library: &'a Library<'a>, outcome: &'a Outcome, errors: Errors<'a>) -> Self {
        let config = &library.project.config;
        let site = Settings {
            title: &config.title,
            description: &config.description,
            base_url: config.base_url.as_deref().map(url::base),
            repository: config.repository.as_deref(),
        };
        let shared = Shared {
            site,
            adapter: outcome.adapter.as_ref(),
        };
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

    pub fn draft(&self, index: usize) -> Draft<'_> {
        let Library { project, tree, .. } = self.library;
        let node = &tree.nodes[index];
        let has_catalogue = index == 0 || !node.children.is_empty();
        let mut draft = Draft {
            shared: &self.shared,
            route: &node.route,
            about: self.about(index),
            content: None,
            subject: Subject::None,
            helpers: Vec::new(),
            catalogue: has_catalogue
                .then(|| Catalogue::new(self.library, self.outcome, &self.standings, index)),
            navigation: Navigation::new(tree, &self.standings, index),
        };
        if let Some(id) = node.page {
            let content = self.content(id);
            draft.about.problems += &content.results.elsewhere;
            draft.content = Some(content);
            let reference = Reference::new(
                self.library,
                self.outcome,
                &self.definitions,
                &self.links,
                id,
            );
            draft.helpers = reference.helpers();
            if let Some(law) = project.pages[id].own_law() {
                draft.subject = self.law(id, law, &reference);
            } else if project.pages[id].kind == PageKind::Live {
                draft.subject = self.live(id);
            }
        }
        if index == 0 {
            draft.about.problems += &results::problems(&project.sources, &self.errors.in_no_page);
        }
        draft
    }

    fn about(&self, index: usize) -> About<'a> {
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
        let mut about = About {
            kind,
            title: &node.title,
            url: &node.url,
            status: standing.status(),
            verdicts: standing.badges(),
            ..About::default()
        };
        if let Some(id) = node.page {
            let page = &project.pages[id];
            let results = &self.outcome.pages[id];
            let file = page.file.or(page.law.map(|law| project.laws[law].file));
            about.summary = catalogue::summary(self.library, id);
            about.source_url =
                file.and_then(|file| url::of_source(project, project.sources.get(file)));
            about.has_results = !results.proofs.is_empty() || !results.notes.is_empty();
        }
        about
    }

    fn content(&self, id: PageId) -> Content<'_> {
        let library = self.library;
        let page = &library.project.pages[id];
        let results = &self.outcome.pages[id];
        let mut errors = self.errors.in_page(id).to_vec();
        errors.extend(self.errors.behind(results));
        Content {
            page,
            events: &library.events[id],
            outline: &library.outlines[id],
            results: Results::new(&library.project.sources, page, results, &errors),
        }
    }

    fn law<'d>(&'d self, page: PageId, law: LawId, reference: &Reference<'d>) -> Subject<'d> {
        let Library { project, tree, .. } = self.library;
        let node = tree.of_page(page);
        let text = &project.sources.get(project.laws[law].file).text;
        let law = Law::new(
            self.library,
            self.outcome,
            law,
            &self.users[law],
            reference,
            &url::root(&node.route),
        );
        let proofs = self.outcome.pages[page].proofs.iter();
        Subject::Law {
            law: Box::new(law),
            text,
            ran: proofs.flat_map(|proof| &proof.listings).collect(),
            live_page: node.live.map(|live| Link::from(&tree.nodes[live])),
        }
    }

    fn live(&self, page: PageId) -> Subject<'a> {
        let Library { project, tree, .. } = self.library;
        let law_page = project.pages[page]
            .law
            .and_then(|law| project.laws[law].page);
        let json = self.outcome.pages[page].live.as_ref().map(|live| {
            let json =
                serde_json::to_string(live).expect("a live page's description is plain data");
            json.replace('<', "\\u003c")
        });
        Subject::Live {
            law_page: law_page.map(|page| Link::from(tree.of_page(page))),
            json,
        }
    }
}
