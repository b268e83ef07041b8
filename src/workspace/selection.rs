//! Which pages and proofs the filters and the shard leave.

use std::ops::Range;

use index_vec::IndexVec;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::project::{Law, Page, PageId, Project};

/// One of several runs of consecutive proofs, so that those of one page mostly stay together and share pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// Its share of `total` proofs.
    fn share(self, total: usize) -> Range<usize> {
        let end_of = |shard: usize| (total as u128 * shard as u128).div_ceil(self.count as u128);
        end_of(self.number - 1) as usize..end_of(self.number) as usize
    }
}

pub struct Selection {
    /// For each page that the filters match, which of its proofs are this shard's.
    pages: IndexVec<PageId, Option<Range<usize>>>,
    is_filtered: bool,
    shard: Shard,
}

impl Selection {
    pub fn new(
        project: &Project,
        filters: &[String],
        shard: Shard,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        diagnostics.extend(filters.iter().filter_map(|filter| idle(project, filter)));
        let is_matched = |page: &Page| {
            filters.is_empty() || filters.iter().any(|filter| matches(project, page, filter))
        };
        let counts: Vec<Option<usize>> = project
            .pages
            .iter()
            .map(|page| is_matched(page).then(|| page.proof_count()))
            .collect();
        let share = shard.share(counts.iter().flatten().sum());

        let mut before = 0;
        let own_proofs = |count: Option<usize>| {
            let count = count?;
            let [start, end] =
                [share.start, share.end].map(|edge| edge.saturating_sub(before).min(count));
            before += count;
            Some(start..end)
        };
        Self {
            pages: counts.into_iter().map(own_proofs).collect(),
            is_filtered: !filters.is_empty(),
            shard,
        }
    }

    pub fn has_page(&self, page: PageId) -> bool {
        self.pages[page].is_some()
    }

    /// No filter selects a law that has no page.
    pub fn has_law(&self, law: &Law) -> bool {
        law.page
            .map_or(!self.is_filtered, |page| self.has_page(page))
    }

    pub fn proofs_on(&self, page: PageId) -> Range<usize> {
        self.pages[page].clone().unwrap_or(0..0)
    }

    pub fn proof_count(&self) -> usize {
        self.pages.iter().flatten().map(Range::len).sum()
    }

    /// Whether this shard does the page's work that is not a proof's: exactly one does.
    pub fn owns(&self, id: PageId, page: &Page) -> bool {
        match page.proof_count() {
            0 => self.has_page(id) && self.shard.number == 1,
            _ => self.proofs_on(id).contains(&0),
        }
    }
}

/// The error for a filter that selects nothing.
fn idle(project: &Project, filter: &str) -> Option<Diagnostic> {
    let pages = project.pages.iter();
    if pages.clone().any(|page| matches(project, page, filter)) {
        return None;
    }
    let names = pages.filter_map(|page| page.route.last());
    let error = Diagnostic::error(None, format!("no page's path contains `{filter}`"));
    Some(error.suggest(filter, names.map(String::as_str)))
}

/// A law's own path selects its page too, as a shell completes that just as readily.
pub fn matches(project: &Project, page: &Page, filter: &str) -> bool {
    let filter: String = filter
        .replace('\\', "/")
        .trim_start_matches("./")
        .nfc()
        .collect();
    let law_path = page
        .own_law()
        .map(|law| &project.sources.get(project.laws[law].file).path);
    [&page.path]
        .into_iter()
        .chain(law_path)
        .any(|path| path.nfc().collect::<String>().contains(&filter))
}
