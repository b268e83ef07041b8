//! What a law's page shows of the law: its kernel, the laws around it, and what ran on the adapter.

use std::collections::HashSet;

use index_vec::{IndexVec, index_vec};
use serde::Serialize;

use super::definitions::{Entry, Reference};
use super::highlight::{self, Dialect};
use super::library::Library;
use super::navigation::Link;
use super::{Files, results, url};
use crate::html::Text;
use crate::project::{LawId, PageId};
use crate::proof::{self, Outcome};

/// A helper may be used by the whole library, which must not make its page grow.
const MOST_USERS: usize = 24;
/// The bytes of folded listings that a page may hold. The others go in files beside it.
pub const LISTING_BYTES: usize = 40 << 10;

#[derive(Serialize)]
pub struct Law<'a> {
    /// The name of its file.
    name: &'a str,
    namespace: &'a str,
    language: &'static str,
    summary: &'a str,
    /// The citation after `Source:`.
    source: Option<&'a str>,
    /// The same, with links to the works that it cites.
    source_html: Option<&'a str>,
    source_url: Option<String>,
    /// The file as HTML.
    kernel: String,
    mounted: bool,
    /// A mounted module's opening comment, as HTML.
    comment: String,
    unproved: bool,
    definitions: Vec<Entry<'a>>,
    functions: usize,
    /// How many of the functions some proof reaches.
    reached: usize,
    /// Why parts of a mounted module do not compile, as HTML.
    problems: String,
    uses: Vec<Link<'a>>,
    used_by: Vec<Link<'a>>,
    /// How many more laws use it.
    used_by_more: usize,
}

/// For each law, the pages of the laws that use it.
pub fn users(library: &Library<'_>, outcome: &Outcome) -> IndexVec<LawId, Vec<PageId>> {
    let mut users = index_vec![Vec::new(); library.project.laws.len()];
    for ((user, law), facts) in library.project.laws.iter_enumerated().zip(&outcome.laws) {
        for &(_, used) in facts.uses.iter().filter(|(_, used)| *used != user) {
            if users[used].last() != law.page.as_ref() {
                users[used].extend(law.page);
            }
        }
    }
    users
}

impl<'a> Law<'a> {
    pub fn new(
        library: &'a Library<'_>,
        outcome: &'a Outcome,
        index: LawId,
        users: &[PageId],
        reference: &Reference<'a>,
        root: &str,
    ) -> Self {
        let Library { project, tree, .. } = library;
        let law = &project.laws[index];
        let facts = &outcome.laws[index];
        let file = project.sources.get(law.file);
        let source = law
            .page
            .and_then(|page| library.outlines[page].source.as_ref());

        let uses = facts
            .uses
            .iter()
            .filter(|(span, used)| span.file == law.file && *used != index);
        let uses = uses.filter_map(|(span, used)| {
            Some((span.range(), tree.of_page(project.laws[*used].page?)))
        });
        // A call leads to its function, and any other use of a law to that law's page.
        let mut links = reference.calls_in(index);
        let to_pages = uses
            .clone()
            .map(|(range, node)| (range, format!("{root}{}", node.url)));
        links.extend(to_pages);
        links.retain(|(range, _)| !range.is_empty());
        links.sort_by_key(|(range, _)| range.start);
        let dialect = Dialect::of(law.language);
        let mut kernel = String::with_capacity(3 * file.text.len());
        highlight::kernel(&mut kernel, file.text.trim_end(), dialect, &links);

        let mut seen = HashSet::new();
        Self {
            name: file.path.rsplit('/').next().unwrap_or_default(),
            namespace: &facts.namespace,
            language: law.language.name(),
            summary: &law.summary,
            source: source.map(|source| source.words.as_str()),
            source_html: source.map(|source| source.html.as_str()),
            source_url: url::of_source(project, file),
            kernel,
            mounted: law.mount.is_some(),
            comment: reference.opening(index),
            unproved: law.page.is_none_or(|page| {
                let page = &project.pages[page];
                page.wants_proofs(project) && page.proofs.is_empty()
            }),
            definitions: reference.definitions(index),
            functions: facts.functions().count(),
            reached: facts
                .functions()
                .filter(|function| !function.proofs.is_empty())
                .count(),
            problems: results::problems(&project.sources, &Vec::from_iter(&facts.problems)),
            uses: uses
                .filter(|(_, node)| seen.insert(&node.url))
                .map(|(_, node)| node.into())
                .collect(),
            used_by: users
                .iter()
                .take(MOST_USERS)
                .map(|&page| tree.of_page(page).into())
                .collect(),
            used_by_more: users.len().saturating_sub(MOST_USERS),
        }
    }

    /// Puts a link in place of as much code as `room` cannot hold, and gives the name of the file that it leads to,
    /// which must hold `text`.
    ///
    /// The code stands twice, whole and by definition. A module's page is its reference, and any other law's is its kernel,
    /// so those go last.
    pub fn shorten(&mut self, text: &str, room: usize) -> Option<String> {
        let mut excess = self.size().checked_sub(room)?;
        let name = file_name(text, self.language);
        let link = format!(
            "<a href=\"{name}\">Read it in {}</a>, which is too long for this page.",
            Text(self.name)
        );
        let mut listings: Vec<&mut String> = self
            .definitions
            .iter_mut()
            .map(|entry| &mut entry.source)
            .collect();
        listings.sort_by_key(|html| std::cmp::Reverse(html.len()));
        listings.insert(
            if self.mounted { 0 } else { listings.len() },
            &mut self.kernel,
        );
        for html in listings.into_iter().filter(|html| html.len() > link.len()) {
            if excess > 0 {
                excess = excess.saturating_sub(html.len() - link.len());
                html.clone_from(&link);
            }
        }
        Some(name)
    }

    /// About how many bytes of its page it takes.
    pub fn size(&self) -> usize {
        self.kernel.len() + self.definitions.iter().map(Entry::size).sum::<usize>()
    }
}

/// A program that bound a function over its cases, or the WGSL that ran.
#[derive(Serialize)]
pub struct Listing<'a> {
    /// The function that was called or the program that was run.
    name: &'a str,
    language: &'static str,
    /// From 1, among those of its name and language: a generic function has one for each instance.
    instance: usize,
    lines: usize,
    /// Empty if it is in a file.
    html: String,
    /// That file's name, beside the page.
    file: Option<String>,
}

/// Browsers show a text file, where they would download a `.wgsl` one.
fn file_name(code: &str, language: &str) -> String {
    format!(
        "{:016x}.{language}.txt",
        xxhash_rust::xxh3::xxh3_64(code.as_bytes())
    )
}

/// Each distinct listing of a page once, programs first. Those past the `room` go among `files`, under `folder`.
pub fn listings<'a>(
    ran: &[&'a proof::Listing],
    mut room: usize,
    folder: &str,
    files: &mut Files,
) -> Vec<Listing<'a>> {
    let all = || ran.iter().copied();
    let programs =
        all().filter_map(|listing| Some((&listing.name, "trait", listing.program.as_deref()?)));
    let shaders = all().map(|listing| (&listing.name, "wgsl", &*listing.wgsl));
    let mut seen = HashSet::new();
    let mut listings: Vec<Listing> = Vec::new();
    for (name, language, code) in programs.chain(shaders) {
        if code.is_empty() || !seen.insert(code) {
            continue;
        }
        let mut html = String::new();
        let mut file = None;
        if code.len() <= room {
            highlight::fenced(&mut html, language, code.trim_end());
        }
        if html.is_empty() || html.len() > room {
            html.clear();
            let name = file.insert(file_name(code, language));
            files.push((format!("{folder}{name}"), code.to_owned().into()));
        }
        room -= html.len();
        let instance = 1 + listings
            .iter()
            .filter(|other| (other.name, other.language) == (name, language))
            .count();
        listings.push(Listing {
            name,
            language,
            instance,
            lines: code.lines().count(),
            html,
            file,
        });
    }
    listings
}
