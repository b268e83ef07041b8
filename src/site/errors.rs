//! The errors of a site that is written in spite of them, sorted by the page that shows each.

use std::collections::{BTreeSet, HashMap};

use index_vec::{IndexVec, index_vec};

use crate::diagnostic::{Diagnostic, FileId};
use crate::project::{PageId, Project};
use crate::proof::{PageResults, Status};

pub struct Errors<'a> {
    in_page: IndexVec<PageId, Vec<&'a Diagnostic>>,
    /// Those of `_` files, templates and the like, which the home page shows.
    pub in_no_page: Vec<&'a Diagnostic>,
    by_file: HashMap<FileId, Vec<&'a Diagnostic>>,
}

impl<'a> Errors<'a> {
    pub fn new(project: &Project, diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Self {
        let mut page_of: HashMap<FileId, PageId> = HashMap::new();
        for (id, page) in project.pages.iter_enumerated() {
            let law = page.own_law().map(|law| project.laws[law].file);
            page_of.extend(page.file.into_iter().chain(law).map(|file| (file, id)));
        }
        let mut errors = Self {
            in_page: index_vec![Vec::new(); project.pages.len()],
            in_no_page: Vec::new(),
            by_file: HashMap::new(),
        };
        let sorted: BTreeSet<&Diagnostic> = diagnostics.filter(|found| found.is_error()).collect();
        for error in sorted {
            let file = error.span.map(|span| span.file);
            match file.and_then(|file| page_of.get(&file)) {
                Some(&page) => errors.in_page[page].push(error),
                None => errors.in_no_page.push(error),
            }
            if let Some(file) = file {
                errors.by_file.entry(file).or_default().push(error);
            }
        }
        errors
    }

    /// Those in its Markdown and in its own law.
    pub fn in_page(&self, page: PageId) -> &[&'a Diagnostic] {
        &self.in_page[page]
    }

    /// If some of a page could not run, the errors in the files that it drew on.
    pub fn behind(&self, results: &PageResults) -> Vec<&'a Diagnostic> {
        if results
            .proofs
            .iter()
            .all(|proof| proof.status != Status::Error)
        {
            return Vec::new();
        }
        let in_files = results
            .consulted
            .iter()
            .filter_map(|file| self.by_file.get(file));
        in_files.flatten().copied().collect()
    }
}
