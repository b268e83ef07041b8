//! The list, on the home page and on a folder's, of all that lies under it.

use serde::Serialize;

use super::library::Library;
use super::results::grouped;
use super::tree::Node;
use super::verdict::{Badge, badges, merged};
use crate::project::{PageId, PageKind};
use crate::proof::{Content, Outcome, Status};

/// A longer list has no sketches, so that it stays quick to load and to scan.
const MOST_SKETCHED: usize = 48;
/// Of more pages, a folder's stand behind one card, so that the home page stops growing with the library.
const MOST_LISTED: usize = 400;
/// In characters.
const LONGEST_SUMMARY: usize = 180;
const SHORTEST_SUMMARY: usize = 24;

#[derive(Serialize)]
pub struct Catalogue<'a> {
    groups: Vec<Group<'a>>,
    laws: usize,
    /// How many laws have no proof.
    unproved: usize,
    /// Live pages' runs count as proofs.
    proofs: usize,
    passed: usize,
    /// How many elements the expectations checked, with its thousands marked.
    checked: String,
}

/// The pages of one folder.
#[derive(Serialize)]
struct Group<'a> {
    /// Empty for the pages that stand in the catalogue's own folder.
    title: String,
    url: &'a str,
    /// The opening of the folder's own page.
    summary: String,
    cards: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    title: &'a str,
    url: &'a str,
    summary: String,
    /// It is a live page with no law.
    live: bool,
    unproved: bool,
    verdicts: Vec<Badge>,
    /// One of the page's plots, small.
    sketch: Option<String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(library: &'a Library<'_>, outcome: &Outcome, top: usize) -> Self {
        let Library { project, tree, .. } = library;
        let below = || tree.under(top).filter_map(|node| node.page);
        let laws = || {
            below()
                .map(|page| &project.pages[page])
                .filter(|page| page.kind == PageKind::Law)
        };
        let results = || below().flat_map(|page| &outcome.pages[page].proofs);
        let checked =
            results()
                .flat_map(|proof| &proof.outputs)
                .map(|output| match &output.content {
                    Content::Expectation(expectation) => expectation.checked,
                    _ => 0,
                });

        let (sketched, folded) = (
            below().count() <= MOST_SKETCHED,
            below().count() > MOST_LISTED,
        );
        let card = |&child: &usize| {
            let node = &tree.nodes[child];
            if folded && !node.children.is_empty() {
                return Some(Card::of_folder(library, outcome, child));
            }
            let page = node.page.filter(|&page| {
                project.pages[page].kind != PageKind::Index || node.children.is_empty()
            })?;
            Some(Card::new(library, outcome, node, page, sketched))
        };
        let group = |(offset, folder): (usize, &'a Node)| {
            let cards: Vec<Card<'_>> = folder.children.iter().filter_map(card).collect();
            if cards.is_empty() {
                return None;
            }
            let inner = tree
                .path_to(top + offset)
                .into_iter()
                .filter(|&node| node > top);
            let title = inner
                .map(|node| &*tree.nodes[node].title)
                .collect::<Vec<_>>()
                .join(" / ");
            let summary = folder
                .page
                .filter(|_| offset > 0)
                .map(|page| summary(library, page))
                .unwrap_or_default();
            Some(Group {
                title,
                url: &folder.url,
                summary,
                cards,
            })
        };
        Self {
            groups: tree
                .under(top)
                .enumerate()
                .take(if folded { 1 } else { usize::MAX })
                .filter_map(group)
                .collect(),
            laws: laws().count(),
            unproved: laws().filter(|page| page.proofs.is_empty()).count(),
            proofs: below().map(|page| project.pages[page].proof_count()).sum(),
            passed: results()
                .filter(|proof| proof.status == Status::Passed)
                .count(),
            checked: grouped(checked.fold(0, u64::saturating_add)),
        }
    }
}

impl<'a> Card<'a> {
    fn new(
        library: &Library<'_>,
        outcome: &Outcome,
        node: &'a Node,
        page: PageId,
        sketched: bool,
    ) -> Self {
        let (source, results) = (&library.project.pages[page], &outcome.pages[page]);
        let outputs = results
            .proofs
            .iter()
            .flat_map(|proof| &proof.outputs)
            .chain(&results.notes);
        let sketches = outputs
            .filter(|_| sketched)
            .filter_map(|output| match &output.content {
                Content::Plot(figure) => figure.to_sketch(),
                _ => None,
            });
        Self {
            title: &node.title,
            url: &node.url,
            summary: summary(library, page),
            live: source.kind == PageKind::Live,
            unproved: source.kind == PageKind::Law && source.proofs.is_empty(),
            verdicts: badges(library, outcome, page),
            // The one with most in it tells the page from its neighbours best.
            sketch: sketches.max_by_key(String::len),
        }
    }

    fn of_folder(library: &'a Library<'_>, outcome: &Outcome, folder: usize) -> Self {
        let Library { project, tree, .. } = library;
        let node = &tree.nodes[folder];
        let pages = || {
            tree.under(folder)
                .filter_map(|node| node.page)
                .map(|page| (page, &project.pages[page]))
        };
        let laws = || pages().filter(|(_, source)| source.kind == PageKind::Law);
        let count = match laws().count() {
            0 => String::new(),
            1 => "1 law. ".into(),
            count => format!("{} laws. ", grouped(count as u64)),
        };
        // A law's badges already hold its live page's.
        let badged =
            pages().filter(|(_, source)| source.kind != PageKind::Live || source.law.is_none());
        Self {
            title: &node.title,
            url: &node.url,
            summary: (count
                + &node
                    .page
                    .map(|page| summary(library, page))
                    .unwrap_or_default())
                .trim_end()
                .into(),
            live: false,
            unproved: laws().any(|(_, source)| source.proofs.is_empty()),
            verdicts: merged(badged.flat_map(|(page, _)| badges(library, outcome, page))),
            sketch: None,
        }
    }
}

/// A line or two about a page: its law's summary, or else its first paragraph.
pub fn summary(library: &Library<'_>, page: PageId) -> String {
    let source = &library.project.pages[page];
    let law = source
        .law
        .filter(|_| source.kind == PageKind::Law)
        .map(|law| &library.project.laws[law].summary);
    let whole = law
        .filter(|summary| !summary.is_empty())
        .unwrap_or(&library.outlines[page].opening);
    let Some((end, _)) = whole.char_indices().nth(LONGEST_SUMMARY) else {
        return whole.clone();
    };
    let start = &whole[..end];
    match start.rfind(". ").filter(|&stop| stop >= SHORTEST_SUMMARY) {
        Some(stop) => start[..=stop].to_owned(),
        None => {
            format!(
                "{}…",
                start
                    .rsplit_once(' ')
                    .map_or(start, |(words, _)| words)
                    .trim_end_matches([',', ';', ':'])
            )
        }
    }
}
