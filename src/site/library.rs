//! All that is known of the site before any result: its pages, read and linked, and where each stands.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::clashes::Clashes;
use super::links::Links;
use super::markdown::{Events, Outline, math, read};
use super::theme::{self, Theme};
use super::tree::Tree;
use super::{NO_JEKYLL, NOT_FOUND, SEARCH_INDEX, SITEMAP};
use crate::diagnostic::Diagnostic;
use crate::project::{PageId, Project, par_map};

pub struct Library<'a> {
    pub project: &'a Project,
    pub tree: Tree,
    pub clashes: Clashes,
    pub outlines: IndexVec<PageId, Outline>,
    /// For each page, its Markdown with the site's addresses in its links, and its formulas as MathML.
    pub events: IndexVec<PageId, Events<'a>>,
    /// For each page, its broken links and formulas.
    pub mistakes: IndexVec<PageId, Vec<Diagnostic>>,
}

impl<'a> Library<'a> {
    pub fn new(project: &'a Project, theme: &Theme<'_>) -> Self {
        let pages = par_map(&project.pages, |_, page| read(project, page, &theme.ids));
        let (mut events, outlines): (IndexVec<PageId, _>, _) = pages.into_iter().unzip();
        let tree = Tree::new(project, &outlines);

        let mut own_files: Vec<String> = theme::assets(project)
            .into_iter()
            .map(|(path, _)| path)
            .collect();
        own_files.extend([NO_JEKYLL, NOT_FOUND, SEARCH_INDEX].map(String::from));
        own_files.extend(project.config.base_url.as_ref().map(|_| SITEMAP.into()));
        let clashes = Clashes::find(project, &tree, &own_files);

        let links = Links::new(project, &tree, &outlines, &theme.ids, own_files);
        let finish = |(page, events): (usize, &mut Events<'a>)| {
            let page = PageId::new(page);
            let Some(file) = project.pages[page].file else {
                return Vec::new();
            };
            let mut mistakes = links.rewrite(page, file, events);
            mistakes.extend(math::typeset(file, events));
            mistakes.sort();
            mistakes
        };
        let mistakes = events.raw.par_iter_mut().enumerate().map(finish);
        let mistakes = IndexVec::from_vec(mistakes.collect());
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
        self.clashes
            .errors
            .iter()
            .chain(self.mistakes.iter().flatten())
            .cloned()
    }
}
