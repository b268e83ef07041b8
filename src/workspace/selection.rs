//! Which pages and proofs the filters and the shard leave.

use std::ops::Range;

use index_vec::IndexVec;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::project::{Law, LawId, Page, PageId, Project};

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
    /// Whether the filters match each law.
    laws: IndexVec<LawId, bool>,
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
        let pages: IndexVec<PageId, _> = counts.into_iter().map(own_proofs).collect();
        let has_law = |law: &Law| match law.page {
            Some(page) => pages[page].is_some(),
            None => filters.is_empty() || filters.iter().any(|filter| names(project, law, filter)),
        };
        Self {
            laws: project.laws.iter().map(has_law).collect(),
            pages,
            shard,
        }
    }

    pub fn whole(project: &Project) -> Self {
        Self::new(project, &[], Shard::WHOLE, &mut Vec::new())
    }

    pub(super) fn without_mounts(mut self, project: &Project) -> Self {
        for (id, law) in project.laws.iter_enumerated() {
            self.laws[id] &= law.mount.is_none();
        }
        self
    }

    pub fn has_page(&self, page: PageId) -> bool {
        self.pages[page].is_some()
    }

    pub fn has_law(&self, law: LawId) -> bool {
        self.laws[law]
    }

    /// Whether this shard does the work on a law that is not a proof's: exactly one does.
    pub fn owns_law(&self, project: &Project, law: LawId) -> bool {
        match project.laws[law].page {
            Some(page) => self.owns(page, &project.pages[page]),
            None => self.has_law(law) && self.shard.number == 1,
        }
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
    if pages.clone().any(|page| matches(project, page, filter))
        || project.laws.iter().any(|law| names(project, law, filter))
    {
        return None;
    }
    let known = pages.filter_map(|page| page.route.last());
    let error = Diagnostic::error(None, format!("no page's path contains `{filter}`"));
    Some(error.suggest(filter, known.map(String::as_str)))
}

/// A law's own path selects its page too, as a shell completes that just as readily.
pub fn matches(project: &Project, page: &Page, filter: &str) -> bool {
    let own_law = page.own_law().map(|law| &project.laws[law]);
    contains(&page.path, filter) || own_law.is_some_and(|law| names(project, law, filter))
}

fn names(project: &Project, law: &Law, filter: &str) -> bool {
    let source = project.sources.get(law.file);
    // Only a whole real path counts, or a folder above the mount would select all of it.
    contains(&source.path, filter) || source.real_path.as_deref() == Some(filter)
}

fn contains(path: &str, filter: &str) -> bool {
    let filter = filter.replace('\\', "/");
    let filter: String = filter.trim_start_matches("./").nfc().collect();
    path.nfc().collect::<String>().contains(&filter)
}
