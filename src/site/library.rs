//! All that is known of the site before any result: its pages, read and linked, and where each stands.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::clashes::Clashes;
use super::links::Links;
use super::markdown::{Events, Outline, Pending, read};
use super::references::{References, Resolved};
use super::theme::{self, Theme};
use super::tree::{self, Tree};
use super::{NO_JEKYLL, NOT_FOUND, SEARCH_INDEX, SITEMAP};
use crate::citation::Bibliography;
use crate::diagnostic::Diagnostic;
use crate::project::{LawId, PageId, Project, par_map};
use crate::workspace::LawFacts;
use crate::workspace::cache::Cache;

pub struct Library<'a> {
    pub project: &'a Project,
    pub tree: Tree,
    pub clashes: Clashes,
    pub outlines: IndexVec<PageId, Outline>,
    /// For each page, its Markdown with the site's addresses in its links, and its formulas as MathML.
    pub events: IndexVec<PageId, Events<'a>>,
    /// What is wrong with links, formulas, references and the bibliography.
    mistakes: Vec<Diagnostic>,
}

impl<'a> Library<'a> {
    /// `cache` holds the formulas of pages that were read before.
    pub fn new(
        project: &'a Project,
        laws: &IndexVec<LawId, LawFacts>,
        theme: &Theme<'_>,
        cache: &Cache,
    ) -> Self {
        let pages = par_map(&project.pages, |_, page| {
            read(project, page, &theme.ids, cache)
        });
        let (mut events, mut outlines, pending): (
            IndexVec<PageId, _>,
            IndexVec<PageId, _>,
            Vec<_>,
        ) = pages.into_iter().collect();
        cache.tidy(project.pages.len());
        let tree = Tree::new(project, &outlines);

        let mut own_files: Vec<String> = theme::assets(project)
            .into_iter()
            .map(|(path, _)| path)
            .collect();
        own_files.extend([NO_JEKYLL, NOT_FOUND, SEARCH_INDEX].map(String::from));
        own_files.extend(project.config.base_url.as_ref().map(|_| SITEMAP.into()));
        let clashes = Clashes::find(project, &tree, &own_files);

        let links = Links::new(project, laws, &tree, &outlines, &theme.ids, own_files);
        let bibliography = Bibliography::of(project);
        let references = References::new(project, &tree, &outlines, bibliography.as_ref());
        let resolve = |(page, (events, mut pending)): (usize, (&mut Events<'a>, Pending))| {
            let page = PageId::new(page);
            if let Some(file) = project.pages[page].file {
                pending.mistakes.extend(links.rewrite(page, file, events));
            }
            references.resolve(page, events, pending)
        };
        let resolved: Vec<Resolved> = events
            .raw
            .par_iter_mut()
            .zip(pending)
            .enumerate()
            .map(resolve)
            .collect();

        let mut mistakes = Vec::from_iter(bibliography.and_then(Result::err));
        for ((page, outline), resolved) in outlines.iter_mut_enumerated().zip(resolved) {
            outline.spoken.extend(resolved.spoken);
            outline.works = resolved.works;
            outline.source = resolved.source;
            outline.finish(&project.pages[page], &events[page]);
            mistakes.extend(resolved.mistakes);
            mistakes.extend(tree::unusable_order(&project.pages[page]));
        }
        // Each page that cites a broken entry finds it broken.
        mistakes.sort();
        mistakes.dedup();
        Self {
            project,
            tree,
            clashes,
            outlines,
            events,
            mistakes,
        }
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.clashes.errors.iter().chain(&self.mistakes).cloned()
    }
}
