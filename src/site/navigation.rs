//! The ways from a page to the others. None of them grows with the library.

use serde::Serialize;

use super::standing::Standings;
use super::tree::{Node, Tree};

/// A library of no more entries is shown whole.
const WHOLE: usize = 40;
/// In a larger one, only the folders above the page are open, and each shows this many entries.
const WINDOW: usize = 12;

/// Every `url` is from the site's root.
#[derive(Serialize)]
pub struct Link<'a> {
    title: &'a str,
    url: &'a str,
}

impl<'a> From<&'a Node> for Link<'a> {
    fn from(node: &'a Node) -> Self {
        Self {
            title: &node.title,
            url: &node.url,
        }
    }
}

#[derive(Serialize)]
pub struct Entry<'a> {
    title: &'a str,
    url: &'a str,
    /// `page`, `open` or `shut` for a folder, or `more` for the link to a folder whose entries are not all shown.
    kind: &'static str,
    /// The worst verdict of the page and all that lies under it.
    status: &'static str,
    depth: usize,
    live_url: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Navigation<'a> {
    entries: Vec<Entry<'a>>,
    /// The pages above this one, from the root.
    trail: Vec<Link<'a>>,
    previous: Option<Link<'a>>,
    next: Option<Link<'a>>,
}

impl<'a> Navigation<'a> {
    pub fn new(tree: &'a Tree, standings: &Standings, node: usize) -> Self {
        let path = tree.path_to(node);
        let link = |node: usize| tree.nodes.get(node).map(Link::from);
        let trail = path[..path.len() - 1]
            .iter()
            .copied()
            .filter_map(link)
            .collect();
        let mut navigation = Self {
            entries: Vec::new(),
            trail,
            previous: node.checked_sub(1).and_then(link),
            next: link(node + 1),
        };
        navigation.list(tree, standings, &path, 0, 0);
        navigation
    }

    fn list(
        &mut self,
        tree: &'a Tree,
        standings: &Standings,
        path: &[usize],
        folder: usize,
        depth: usize,
    ) {
        let whole = tree.nodes.len() <= WHOLE;
        let all = &tree.nodes[folder].children;
        let here = path
            .get(depth + 1)
            .map_or(0, |here| all.partition_point(|child| child < here));
        let first = here
            .saturating_sub(WINDOW / 2)
            .min(all.len().saturating_sub(WINDOW));
        let shown = if whole || all.len() <= WINDOW + 1 {
            all
        } else {
            &all[first..first + WINDOW]
        };
        for &child in shown {
            let Node {
                title,
                url,
                children,
                live,
                ..
            } = &tree.nodes[child];
            let kind = match whole || path.get(depth + 1) == Some(&child) {
                _ if children.is_empty() => "page",
                true => "open",
                false => "shut",
            };
            self.entries.push(Entry {
                title,
                url,
                kind,
                status: standings.under(child).status(),
                depth,
                live_url: live.map(|live| &*tree.nodes[live].url),
            });
            if kind == "open" {
                self.list(tree, standings, path, child, depth + 1);
            }
        }
        if shown.len() < all.len() {
            let Node { title, url, .. } = &tree.nodes[folder];
            self.entries.push(Entry {
                title,
                url,
                kind: "more",
                status: "",
                depth,
                live_url: None,
            });
        }
    }
}
