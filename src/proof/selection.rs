//! Which pages and proofs the filters and the shard leave.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::project::{Page, PageKind, Project};

pub struct Selection {
    /// For each page that the filters match, which of its proofs are this shard's.
    pages: Vec<Option<Range<usize>>>,
    pub is_filtered: bool,
    is_first_shard: bool,
}

/// A live page's run counts as a proof, after any others.
pub fn proofs_of(page: &Page) -> usize {
    page.proofs.len() + usize::from(page.kind == PageKind::Live)
}

impl Selection {
    pub fn new(
        project: &Project,
        filters: &[String],
        shard: Option<(usize, usize)>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut matched = vec![filters.is_empty(); project.pages.len()];
        for filter in filters {
            let matching: Vec<usize> = (0..matched.len())
                .filter(|page| matches(project, &project.pages[*page], filter))
                .collect();
            if matching.is_empty() {
                let names = project
                    .pages
                    .iter()
                    .filter_map(|page| page.route.last())
                    .map(String::as_str);
                diagnostics.push(
                    Diagnostic::error(None, format!("no page's path contains `{filter}`"))
                        .suggest(filter, names),
                );
            }
            matching.into_iter().for_each(|page| matched[page] = true);
        }
        // A shard is a run of consecutive proofs, so that those of one page mostly stay together and share pipelines.
        let total: usize = project
            .pages
            .iter()
            .zip(&matched)
            .filter(|(_, matched)| **matched)
            .map(|(page, _)| proofs_of(page))
            .sum();
        let (number, count) = shard.unwrap_or((1, 1));
        let [from, to] = [number - 1, number]
            .map(|edge| (total as u128 * edge as u128).div_ceil(count as u128) as usize);
        let mut before = 0;
        let own = |(page, matched): (&Page, bool)| {
            let (first, count) = (before, matched.then(|| proofs_of(page))?);
            before += count;
            Some(from.saturating_sub(first).min(count)..to.saturating_sub(first).min(count))
        };
        Self {
            pages: project.pages.iter().zip(matched).map(own).collect(),
            is_filtered: !filters.is_empty(),
            is_first_shard: number == 1,
        }
    }

    pub fn has_page(&self, page: usize) -> bool {
        self.pages[page].is_some()
    }

    pub fn proofs_on(&self, page: usize) -> Range<usize> {
        self.pages[page].clone().unwrap_or_default()
    }

    pub fn proofs(&self) -> usize {
        self.pages.iter().flatten().map(Range::len).sum()
    }

    /// Whether this shard does the page's work that is not a proof's: exactly one does.
    pub fn owns(&self, index: usize, page: &Page) -> bool {
        self.has_page(index)
            && if proofs_of(page) == 0 {
                self.is_first_shard
            } else {
                self.proofs_on(index).contains(&0)
            }
    }
}

/// A law's own path selects its page too, as a shell completes that just as readily.
pub fn matches(project: &Project, page: &Page, filter: &str) -> bool {
    let filter: String = filter
        .replace('\\', "/")
        .trim_start_matches("./")
        .nfc()
        .collect();
    let law = page
        .law
        .filter(|_| page.kind == PageKind::Law)
        .map(|law| &project.sources.get(project.laws[law].file).path);
    [&page.path]
        .into_iter()
        .chain(law)
        .any(|path| path.nfc().collect::<String>().contains(&filter))
}
