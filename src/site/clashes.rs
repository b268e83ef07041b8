//! Finds sources that want the same place in the site.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::tree::Tree;
use super::url;
use crate::diagnostic::{Diagnostic, Span};
use crate::project::{Page, Project};

#[derive(Default)]
pub struct Clashes {
    pub errors: Vec<Diagnostic>,
    /// Files that cannot be written, because another has their place.
    pub blocked: HashSet<String>,
}

/// A file of the site, and what asks for it.
struct Claim {
    path: String,
    source: String,
    span: Option<Span>,
}

impl Clashes {
    pub fn find(project: &Project, tree: &Tree, own_files: &[String]) -> Self {
        let claims = claims(project, tree, own_files);
        let mut clashes = Self::default();
        // Letter case counts for nothing on the usual file systems of macOS and Windows.
        let mut files: HashMap<String, &Claim> = HashMap::new();
        for claim in &claims {
            let first = match files.entry(claim.path.to_lowercase()) {
                Entry::Occupied(first) => *first.get(),
                Entry::Vacant(free) => {
                    free.insert(claim);
                    continue;
                }
            };
            let [one, other] =
                [first, claim].map(|claim| claim.path.trim_end_matches("index.html"));
            if first.path == claim.path {
                clashes.report(first, claim, &format!("have the same URL, `/{one}`"));
            } else {
                clashes.blocked.insert(claim.path.clone());
                clashes.report(
                    first,
                    claim,
                    &format!("have URLs that differ only in case, `/{one}` and `/{other}`"),
                );
            }
        }
        for claim in &claims {
            let path = claim.path.to_lowercase();
            for file in path
                .match_indices('/')
                .filter_map(|(end, _)| files.get(&path[..end]))
            {
                if clashes.blocked.insert(file.path.clone()) {
                    clashes.report(
                        file,
                        claim,
                        &format!("need `/{}` to be both a file and a folder", file.path),
                    );
                }
            }
        }
        clashes
    }

    fn report(&mut self, first: &Claim, second: &Claim, trouble: &str) {
        let message = format!("{} and {} {trouble}", first.source, second.source);
        self.errors.push(
            Diagnostic::error(second.span.or(first.span), message)
                .hint("rename or remove one of them"),
        );
    }
}

fn claims(project: &Project, tree: &Tree, own_files: &[String]) -> Vec<Claim> {
    let start = |page: &Page| {
        page.file
            .or(page.law.map(|law| project.laws[law].file))
            .map(|file| Span::new(file, 0..0))
    };
    let index = |route: &[String]| url::folder(route) + "index.html";

    let mut claims = Vec::new();
    for page in &project.pages {
        claims.push(Claim {
            path: index(&page.route),
            source: format!("`{}`", page.path),
            span: start(page),
        });
    }
    for folder in tree.nodes.iter().filter(|node| node.page.is_none()) {
        let source = format!(
            "the page of the folder `{}/{}`",
            project.config.laws,
            url::folder(&folder.route)
        );
        claims.push(Claim {
            path: index(&folder.route),
            source,
            span: None,
        });
    }
    let replaced: HashSet<&String> = project.theme.iter().map(|file| &file.name).collect();
    for path in own_files {
        let source = match replaced.contains(path) {
            true => format!("`{}/{path}`", project.config.templates),
            false => format!("docsite's own `{path}`"),
        };
        claims.push(Claim {
            path: path.clone(),
            source,
            span: None,
        });
    }
    for asset in &project.assets {
        claims.push(Claim {
            path: asset.route.join("/"),
            source: format!("`{}`", asset.path),
            span: None,
        });
    }
    claims
}
