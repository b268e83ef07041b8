//! The list, on the home page and on a folder's, of all that lies under it.

use serde::{Serialize, Serializer};

use super::library::Library;
use super::results::grouped;
use super::standing::{Badge, Standings};
use crate::plot::Figure;
use crate::project::{PageId, PageKind};
use crate::proof::{Content, Outcome, PageResults};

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
    errors: usize,
    functions: usize,
    /// How many of the functions some proof reaches.
    reached: usize,
    /// The worst of all that, and the badges of what does not hold.
    status: &'static str,
    verdicts: Vec<Badge>,
}

/// Pages that follow one another in one folder.
#[derive(Serialize)]
struct Group<'a> {
    /// Empty for the pages that stand in the catalogue's own folder.
    title: String,
    url: &'a str,
    /// The opening of the folder's own page.
    summary: String,
    /// Of what does not hold, in the folder's own page and under it.
    verdicts: Vec<Badge>,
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
    functions: usize,
    reached: usize,
    sketch: Option<Sketch<'a>>,
}

/// One of a page's plots, small. A template sees it drawn, or nothing if none can be.
struct Sketch<'a>(Vec<&'a Figure>);

impl<'a> Catalogue<'a> {
    pub fn new(
        library: &'a Library<'a>,
        outcome: &'a Outcome,
        standings: &'a Standings,
        top: usize,
    ) -> Self {
        let below = library.tree.under(top);
        let pages = below.filter(|node| node.page.is_some()).count();
        let lister = Lister {
            library,
            outcome,
            standings,
            top,
            pages,
        };
        let mut groups = Vec::new();
        lister.list(top, &mut groups);
        let standing = standings.under(top);
        Self {
            groups,
            laws: standing.laws,
            unproved: standing.unproved,
            proofs: standing.proofs(),
            passed: standing.passed(),
            checked: grouped(standing.checked),
            errors: standing.errors(),
            functions: standing.functions,
            reached: standing.reached,
            status: standing.status(),
            verdicts: standing.troubles(),
        }
    }
}

struct Lister<'a> {
    library: &'a Library<'a>,
    outcome: &'a Outcome,
    standings: &'a Standings,
    /// The node whose catalogue it is.
    top: usize,
    /// How many pages lie under that.
    pages: usize,
}

impl<'a> Lister<'a> {
    /// Adds the groups of `folder` and of all under it, in reading order: `order` may put a folder between its pages.
    fn list(&self, folder: usize, groups: &mut Vec<Group<'a>>) {
        let nodes = &self.library.tree.nodes;
        let is_opened =
            |child: &usize| self.pages <= MOST_LISTED && !nodes[*child].children.is_empty();
        for (index, run) in nodes[folder]
            .children
            .split_inclusive(is_opened)
            .enumerate()
        {
            let mut group = self.group(folder, run);
            if index > 0 {
                group.summary.clear();
                group.verdicts.clear();
            }
            // A folder of folders has no cards, and is listed only to be marked.
            if !group.cards.is_empty() || (!group.verdicts.is_empty() && folder != self.top) {
                groups.push(group);
            }
            if let Some(&inner) = run.last().filter(|last| is_opened(last)) {
                self.list(inner, groups);
            }
        }
    }

    fn group(&self, folder: usize, children: &[usize]) -> Group<'a> {
        let tree = &self.library.tree;
        let node = &tree.nodes[folder];
        let is_inner = folder != self.top;
        let path = tree
            .path_to(folder)
            .into_iter()
            .filter(|&above| above > self.top);
        let titles: Vec<&str> = path.map(|above| &*tree.nodes[above].title).collect();
        Group {
            title: titles.join(" / "),
            url: &node.url,
            summary: node
                .page
                .filter(|_| is_inner)
                .map_or_else(String::new, |page| summary(self.library, page)),
            verdicts: self.standings.under(folder).troubles(),
            cards: children
                .iter()
                .filter_map(|&child| self.card(child))
                .collect(),
        }
    }

    /// A folder has a group instead, unless the pages are too many to list.
    fn card(&self, index: usize) -> Option<Card<'a>> {
        let node = &self.library.tree.nodes[index];
        let is_folder = !node.children.is_empty();
        if is_folder && self.pages > MOST_LISTED {
            return Some(self.folder_card(index));
        }
        let page = node.page?;
        let kind = self.library.project.pages[page].kind;
        if is_folder && kind == PageKind::Index {
            return None;
        }
        let standing = self.standings.of(index);
        let is_sketched = self.pages <= MOST_SKETCHED;
        Some(Card {
            title: &node.title,
            url: &node.url,
            summary: summary(self.library, page),
            live: kind == PageKind::Live,
            unproved: standing.unproved > 0,
            verdicts: standing.badges(),
            functions: standing.functions,
            reached: standing.reached,
            sketch: is_sketched.then(|| Sketch::of(&self.outcome.pages[page])),
        })
    }

    fn folder_card(&self, folder: usize) -> Card<'a> {
        let node = &self.library.tree.nodes[folder];
        let standing = self.standings.under(folder);
        let mut about = match standing.laws {
            0 => String::new(),
            1 => "1 law. ".into(),
            count => format!("{} laws. ", grouped(count as u64)),
        };
        about.extend(node.page.map(|page| summary(self.library, page)));
        Card {
            title: &node.title,
            url: &node.url,
            summary: about.trim_end().into(),
            live: false,
            unproved: standing.unproved > 0,
            verdicts: standing.badges(),
            functions: standing.functions,
            reached: standing.reached,
            sketch: None,
        }
    }
}

impl<'a> Sketch<'a> {
    fn of(results: &'a PageResults) -> Self {
        let outputs = results.proofs.iter().flat_map(|proof| &proof.outputs);
        let figures = outputs
            .chain(&results.notes)
            .filter_map(|output| match &output.content {
                Content::Plot(figure) => Some(figure),
                _ => None,
            });
        Self(figures.collect())
    }
}

impl Serialize for Sketch<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The compact form only names a draft, for which nothing need be drawn.
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        // The one with most in it tells the page from its neighbours best.
        let sketches = self.0.iter().filter_map(|figure| figure.to_sketch());
        sketches.max_by_key(String::len).serialize(serializer)
    }
}

/// A line or two about a page: its law's summary, or else its first paragraph.
pub fn summary(library: &Library<'_>, page: PageId) -> String {
    let source = &library.project.pages[page];
    let law = source
        .own_law()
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
