//! The site's pages as a tree, in reading order.

use std::collections::{BTreeMap, HashMap};

use index_vec::IndexVec;

use super::markdown::Outline;
use super::url;
use crate::diagnostic::Diagnostic;
use crate::project::{Page, PageId, PageKind, Project};

/// A page of the site.
pub struct Node {
    pub route: Vec<String>,
    /// From the site's root: empty, or ending in a slash.
    pub url: String,
    pub title: String,
    /// `None` for a folder with no page of its own.
    pub page: Option<PageId>,
    /// The root is its own parent.
    pub parent: usize,
    /// In order. A law's live page goes with it, and is not among them.
    pub children: Vec<usize>,
    pub live: Option<usize>,
}

pub struct Tree {
    /// Each node comes before all that lies under it, so the root is first.
    pub nodes: Vec<Node>,
    /// Two pages that clash share a node, which shows the first.
    pub node_of: IndexVec<PageId, usize>,
}

type Route<'a> = &'a [String];

impl Tree {
    pub fn new(project: &Project, outlines: &IndexVec<PageId, Outline>) -> Self {
        let mut pages: BTreeMap<Route<'_>, Option<PageId>> = BTreeMap::from([(&[][..], None)]);
        for (index, page) in project.pages.iter_enumerated() {
            pages.entry(&page.route).or_default().get_or_insert(index);
            // A live page with no law stands in its folder, with no empty page between.
            let own_names = if page.kind == PageKind::Live { 2 } else { 1 };
            for depth in 1..=page.route.len().saturating_sub(own_names) {
                pages.entry(&page.route[..depth]).or_default();
            }
        }
        let mut below: HashMap<Route<'_>, Vec<Route<'_>>> = HashMap::new();
        for &route in pages.keys() {
            let parent = (0..route.len())
                .rev()
                .map(|depth| &route[..depth])
                .find(|above| pages.contains_key(above));
            if let Some(parent) = parent {
                below.entry(parent).or_default().push(route);
            }
        }

        let mut nodes: Vec<Node> = Vec::with_capacity(pages.len());
        let mut index_of = HashMap::new();
        let mut waiting: Vec<(Route<'_>, usize)> = vec![(&[], 0)];
        while let Some((route, parent)) = waiting.pop() {
            let index = nodes.len();
            let page = pages[route];
            match nodes.get_mut(parent) {
                Some(parent)
                    if page.is_some()
                        && parent.page.and_then(|law| project.pages[law].live) == page =>
                {
                    parent.live = Some(index);
                }
                Some(parent) => parent.children.push(index),
                None => {}
            }
            let title = title(project, outlines, route, page);
            let url = url::encode(&url::folder(route));
            nodes.push(Node {
                route: route.to_vec(),
                url,
                title,
                page,
                parent,
                children: Vec::new(),
                live: None,
            });
            index_of.insert(route, index);

            let mut children = below.remove(route).unwrap_or_default();
            children.sort_by_cached_key(|child| {
                let kind = pages[child].map_or(PageKind::Index, |page| project.pages[page].kind);
                (kind == PageKind::Index, by_number(&child[route.len()]))
            });
            let order = |child: &Route<'_>| {
                pages[child]
                    .and_then(|page| order(&project.pages[page]))
                    .unwrap_or(f64::INFINITY)
            };
            children.sort_by(|a, b| order(a).total_cmp(&order(b)));
            waiting.extend(children.into_iter().rev().map(|child| (child, index)));
        }
        Self {
            nodes,
            node_of: project
                .pages
                .iter()
                .map(|page| index_of[&page.route[..]])
                .collect(),
        }
    }

    pub fn of_page(&self, page: PageId) -> &Node {
        &self.nodes[self.node_of[page]]
    }

    /// The node that has this route, or else the nearest above it.
    pub fn nearest(&self, route: &[String]) -> usize {
        let inner = |&node: &usize| {
            let mut children = self.nodes[node].children.iter().copied();
            children.find(|child| route.starts_with(&self.nodes[*child].route))
        };
        std::iter::successors(Some(0), inner).last().unwrap_or(0)
    }

    /// From the root down to `node`.
    pub fn path_to(&self, node: usize) -> Vec<usize> {
        let up = |&node: &usize| (node != 0).then(|| self.nodes[node].parent);
        let mut path: Vec<usize> = std::iter::successors(Some(node), up).collect();
        path.reverse();
        path
    }

    /// `node` and all that lies under it.
    pub fn under(&self, node: usize) -> impl Iterator<Item = &Node> + Clone {
        self.nodes[node..]
            .iter()
            .take_while(move |below| below.route.starts_with(&self.nodes[node].route))
    }
}

fn title(
    project: &Project,
    outlines: &IndexVec<PageId, Outline>,
    route: Route<'_>,
    page: Option<PageId>,
) -> String {
    let given = |page: PageId| outlines[page].title.clone();
    let page = page.map(|index| (given(index), &project.pages[index]));
    match (page, route) {
        (Some((Some(title), _)), _) => title,
        (_, []) => project.config.title.clone(),
        (Some((_, page)), [.., name, _]) if page.kind == PageKind::Live => {
            let law = page
                .law
                .and_then(|law| project.laws[law].page)
                .and_then(given);
            format!("{}, live", law.as_ref().unwrap_or(name))
        }
        (Some((_, page)), [.., name]) if page.kind != PageKind::Index => name.clone(),
        (_, [.., folder]) => {
            let mut letters = folder
                .chars()
                .map(|letter| if letter == '_' { ' ' } else { letter });
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters)
                .collect()
        }
    }
}

/// Where the front matter places a page among its siblings. Adding zero makes one number of `0` and `-0.0`.
fn order(page: &Page) -> Option<f64> {
    let number = page.front_matter.get("order")?.as_number()?;
    number.is_finite().then_some(number + 0.0)
}

pub fn unusable_order(page: &Page) -> Option<Diagnostic> {
    let written = page
        .front_matter
        .get("order")
        .filter(|_| order(page).is_none())?;
    Some(
        Diagnostic::warning(
            written.span,
            "this `order` is not a number, so it places nothing",
        )
        .hint("write a number with no quotes, as in `order: 2`"),
    )
}

/// A key that puts `step2` before `step10`, in any letter case.
fn by_number(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let padded = |run: &[char]| {
        let zeros = if run[0].is_ascii_digit() {
            20usize.saturating_sub(run.len())
        } else {
            0
        };
        "0".repeat(zeros) + &String::from_iter(run)
    };
    letters
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(padded)
        .collect()
}
