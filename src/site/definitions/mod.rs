//! The reference on a law's page: each function, struct and constant, with what it calls, what calls it, and its proofs.

mod comment;
mod index;

use serde::Serialize;

pub use index::{Index, anchors, may_have_anchor, summary};

use super::highlight::{self, Dialect};
use super::library::Library;
use super::links::Links;
use super::url;
use super::verdict::Verdict;
use crate::diagnostic::Span;
use crate::project::{LawId, PageId};
use crate::proof::Outcome;
use crate::workspace::{Call, Definition, DefinitionKind, ProofPlace};

/// A helper may be used by the whole library, which must not make its page grow.
const MOST_LINKS: usize = 24;
const MOST_PROOFS: usize = 8;

#[derive(Serialize)]
pub struct Entry<'a> {
    kind: &'static str,
    name: &'a str,
    full_name: &'a str,
    id: String,
    /// The file that defines it.
    file: &'a str,
    stage: Option<&'static str>,
    /// These three are HTML.
    signature: String,
    comment: String,
    pub source: String,
    lines: usize,
    calls: Vec<Link>,
    called_by: Vec<Link>,
    called_by_more: usize,
    proofs: Vec<Proof>,
    proofs_more: usize,
    /// For a function that no proof reaches, a call as HTML, or else why none can be made.
    example: Option<String>,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Link {
    title: String,
    /// From this page.
    url: String,
}

#[derive(Serialize)]
struct Proof {
    title: String,
    /// From this page.
    url: String,
    status: &'static str,
}

impl Entry<'_> {
    /// About how many bytes of its page it takes.
    pub fn size(&self) -> usize {
        let links = self.calls.len() + self.called_by.len() + self.proofs.len();
        let example = self.example.as_ref().map_or(0, String::len);
        self.signature.len() + self.comment.len() + self.source.len() + example + 100 * (links + 7)
    }
}

/// Writes the entries of one page.
pub struct Reference<'a> {
    library: &'a Library<'a>,
    outcome: &'a Outcome,
    index: &'a Index<'a>,
    links: &'a Links<'a>,
    page: PageId,
    root: String,
    /// The functions of files with no page that this page uses, which it shows itself.
    helpers: Vec<Span>,
}

impl<'a> Reference<'a> {
    pub fn new(
        library: &'a Library<'a>,
        outcome: &'a Outcome,
        index: &'a Index<'a>,
        links: &'a Links<'a>,
        page: PageId,
    ) -> Self {
        Self {
            library,
            outcome,
            index,
            links,
            page,
            root: url::root(&library.project.pages[page].route),
            helpers: index.helpers_of(library.project, outcome, page),
        }
    }

    pub fn definitions(&self, law: LawId) -> Vec<Entry<'a>> {
        let definitions = self.outcome.laws[law].definitions.iter().flatten();
        let entry = |definition: &'a Definition| self.entry(definition, law);
        definitions.map(entry).collect()
    }

    pub fn helpers(&self) -> Vec<Entry<'a>> {
        let known = self.helpers.iter().filter_map(|name| self.index.get(*name));
        known
            .map(|known| self.entry(known.definition, known.law))
            .collect()
    }

    /// A mounted module's opening comment as HTML, unless that is the comment of its first definition.
    pub fn opening(&self, law: LawId) -> String {
        let comment = &self.library.project.laws[law].comment;
        let first = self.outcome.laws[law].definitions.iter().flatten().next();
        if first.is_some_and(|first| {
            first
                .comment
                .split_whitespace()
                .eq(comment.split_whitespace())
        }) {
            return String::new();
        }
        comment::html(comment, |written| self.links.address(self.page, written))
    }

    /// The calls in a law's file that lead to something shown, with their addresses, in the file's order.
    pub fn calls_in(&self, law: LawId) -> Vec<highlight::Link> {
        let definitions = self.outcome.laws[law].definitions.iter().flatten();
        definitions
            .flat_map(|definition| self.calls_from(definition, 0))
            .collect()
    }

    /// Their places are counted from the byte `start` of the file.
    fn calls_from(&self, caller: &Definition, start: usize) -> Vec<highlight::Link> {
        let link = |call: &Call| {
            let range = call.at.start as usize - start..call.at.end as usize - start;
            Some((range, self.address(call.callee)?))
        };
        caller.calls.iter().filter_map(link).collect()
    }

    /// Where a definition is shown, from this page.
    fn address(&self, name: Span) -> Option<String> {
        let known = self.index.get(name)?;
        let anchor = url::encode(&known.anchor);
        match self.library.project.laws[known.law].page {
            Some(page) if page == self.page => Some(format!("#{anchor}")),
            Some(page) => {
                let url = &self.library.tree.of_page(page).url;
                Some(format!("{}{url}#{anchor}", self.root))
            }
            None => self.helpers.contains(&name).then(|| format!("#{anchor}")),
        }
    }

    fn link_to(&self, name: Span, from: LawId) -> Option<Link> {
        let known = self.index.get(name)?;
        let title = match known.law == from {
            true => known.definition.name.to_string(),
            false => known.definition.full_name.clone(),
        };
        Some(Link {
            title,
            url: self.address(name)?,
        })
    }

    fn entry(&self, definition: &'a Definition, law: LawId) -> Entry<'a> {
        let project = self.library.project;
        let known = self.index.get(definition.name_span);
        let known = known.expect("the index has every definition");
        let dialect = Dialect::of(project.laws[law].language);
        let highlighted = |code: &str, dialect, links: &[highlight::Link]| {
            let mut html = String::with_capacity(3 * code.len());
            highlight::kernel(&mut html, code, dialect, links);
            html
        };
        let code = project.sources.text(definition.span);
        let calls = self.calls_from(definition, definition.span.start as usize);

        let mut callees: Vec<Span> = definition.calls.iter().map(|call| call.callee).collect();
        callees.sort();
        callees.dedup();
        let links = |names: &[Span]| {
            let links = names.iter().filter_map(|name| self.link_to(*name, law));
            let mut links: Vec<Link> = links.take(MOST_LINKS).collect();
            // One link stands for a function's overloads.
            links.dedup_by(|later, earlier| later.title == earlier.title);
            links
        };
        let called_by = links(&known.callers);
        let example = definition.example.as_ref();
        let example = example.filter(|_| definition.proofs.is_empty());
        let resolve = |written: &str| self.links.address(project.laws[law].page?, written);
        Entry {
            kind: match definition.kind {
                DefinitionKind::Function => "function",
                DefinitionKind::Struct => "struct",
                DefinitionKind::Constant => "constant",
            },
            name: &definition.name,
            full_name: &definition.full_name,
            id: known.anchor.clone(),
            file: &project.laws[law].path,
            stage: definition.stage.map(|stage| stage.name()),
            signature: highlighted(&definition.signature, dialect, &[]),
            comment: comment::html(&definition.comment, resolve),
            source: highlighted(code, dialect, &calls),
            lines: code.lines().count(),
            calls: links(&callees),
            called_by_more: known.callers.len().saturating_sub(MOST_LINKS),
            called_by,
            proofs: self.proofs(&definition.proofs),
            proofs_more: definition.proofs.len().saturating_sub(MOST_PROOFS),
            example: example
                .and_then(|example| example.as_ref().ok())
                .map(|call| highlighted(call, Dialect::Proof, &[])),
            reason: example.and_then(|example| example.as_ref().err().map(String::as_str)),
        }
    }

    /// This page's own come first.
    fn proofs(&self, places: &[ProofPlace]) -> Vec<Proof> {
        let own = places.iter().filter(|place| place.page == self.page);
        let others = places.iter().filter(|place| place.page != self.page);
        let shown = own.chain(others).take(MOST_PROOFS);
        shown.map(|place| self.proof(*place)).collect()
    }

    fn proof(&self, ProofPlace { page, section }: ProofPlace) -> Proof {
        let node = self.library.tree.of_page(page);
        let mut results = self.outcome.pages[page].proofs.iter();
        let result = results.find(|result| result.section == section);
        let verdict = result.map_or(Verdict::Unrun, |result| result.status.into());

        let mut headings = self.library.outlines[page].headings.iter();
        let heading = headings.find(|heading| section.is_some() && heading.proof == section);
        let fragment = heading.map(|heading| format!("#{}", url::encode(&heading.id)));
        let address = format!("{}{}", self.root, node.url);
        let link = match heading.zip(fragment) {
            Some((heading, url)) if page == self.page => Link {
                title: heading.words.clone(),
                url,
            },
            Some((heading, fragment)) => Link {
                title: format!("{} ({})", heading.words, node.title),
                url: address + &fragment,
            },
            None => Link {
                title: node.title.clone(),
                url: address,
            },
        };
        Proof {
            title: link.title,
            url: link.url,
            status: verdict.class(),
        }
    }
}
