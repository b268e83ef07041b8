//! How each page stands, worked out once. Its badges, its card, its folders and the totals are all sums of these, so they
//! cannot disagree.

use std::collections::BTreeMap;

use serde::Serialize;

use super::errors::Errors;
use super::library::Library;
use super::results::grouped;
use super::url;
use super::verdict::Verdict;
use crate::project::{PageId, PageKind, ProofKind};
use crate::proof::{Content, Outcome};
use crate::workspace::LawFacts;

/// The id of the element that holds a page's errors.
const ERRORS_ID: &str = "docsite-problems";

/// Of one page, or of several together.
#[derive(Clone, Default)]
pub struct Standing {
    proofs: BTreeMap<(ProofKind, Verdict), Tally>,
    errors: Option<Tally>,
    pub laws: usize,
    /// How many of the laws have no proof.
    pub unproved: usize,
    pub functions: usize,
    /// How many of the functions some proof reaches.
    pub reached: usize,
    /// How many elements the expectations checked.
    pub checked: u64,
}

#[derive(Clone)]
struct Tally {
    count: usize,
    /// Where the first of them is shown, from the site's root.
    url: String,
}

/// What is said of the proofs of one kind, or of the errors.
#[derive(Serialize)]
pub struct Badge {
    kind: &'static str,
    /// The worst among them.
    status: &'static str,
    words: &'static str,
    count: usize,
    /// All that it says: "curve: 1 of 2 fails".
    text: String,
    /// The first with that status.
    url: String,
}

impl Standing {
    fn of_page(library: &Library<'_>, outcome: &Outcome, errors: &Errors<'_>, id: PageId) -> Self {
        let page = &library.project.pages[id];
        let results = &outcome.pages[id];
        let address = &library.tree.of_page(id).url;
        let mut standing = Self::with_errors(errors.in_page(id).len(), address);

        let verdicts = Verdict::of_sections(page.proofs.len(), results);
        for heading in &library.outlines[id].headings {
            if let Some(proof) = heading.proof {
                let url = format!("{address}#{}", url::encode(&heading.id));
                standing.count(
                    (page.proofs[proof].kind, verdicts[proof]),
                    Tally { count: 1, url },
                );
            }
        }
        // A run with no check can fail, but there is nothing in it to hold.
        let is_unchecked = results
            .live
            .as_ref()
            .is_some_and(|live| live.checks.is_empty());
        if page.kind == PageKind::Live && !is_unchecked {
            let verdict = results
                .proofs
                .first()
                .map_or(Verdict::Unrun, |run| run.status.into());
            standing.count(
                (ProofKind::Live, verdict),
                Tally {
                    count: 1,
                    url: address.clone(),
                },
            );
        }

        standing.laws = usize::from(page.kind == PageKind::Law);
        standing.unproved =
            usize::from(page.wants_proofs(library.project) && page.proofs.is_empty());
        if let Some(law) = page.own_law() {
            standing.count_functions(&outcome.laws[law]);
        }
        for output in results.proofs.iter().flat_map(|proof| &proof.outputs) {
            if let Content::Expectation(expectation) = &output.content {
                standing.checked = standing.checked.saturating_add(expectation.checked);
            }
        }
        standing
    }

    fn with_errors(count: usize, address: &str) -> Self {
        let tally = || Tally {
            count,
            url: format!("{address}#{ERRORS_ID}"),
        };
        Self {
            errors: (count > 0).then(tally),
            ..Self::default()
        }
    }

    fn count(&mut self, key: (ProofKind, Verdict), tally: Tally) {
        self.proofs
            .entry(key)
            .and_modify(|known| known.count += tally.count)
            .or_insert(tally);
    }

    fn count_functions(&mut self, law: &LawFacts) {
        for function in law.functions() {
            self.functions += 1;
            self.reached += usize::from(!function.proofs.is_empty());
        }
    }

    fn add(&mut self, later: &Self) {
        for (key, tally) in &later.proofs {
            self.count(*key, tally.clone());
        }
        match (&mut self.errors, &later.errors) {
            (Some(known), Some(more)) => known.count += more.count,
            (None, more) => self.errors.clone_from(more),
            (Some(_), None) => {}
        }
        self.laws += later.laws;
        self.unproved += later.unproved;
        self.functions += later.functions;
        self.reached += later.reached;
        self.checked = self.checked.saturating_add(later.checked);
    }

    /// A live page's run counts as a proof.
    pub fn proofs(&self) -> usize {
        self.proofs.values().map(|tally| tally.count).sum()
    }

    pub fn passed(&self) -> usize {
        let passed = self
            .proofs
            .iter()
            .filter(|((_, verdict), _)| *verdict == Verdict::Passed);
        passed.map(|(_, tally)| tally.count).sum()
    }

    pub fn errors(&self) -> usize {
        self.errors.as_ref().map_or(0, |tally| tally.count)
    }

    /// The worst of it, as a class. Empty if there is nothing to judge.
    pub fn status(&self) -> &'static str {
        let verdicts = self.proofs.keys().map(|(_, verdict)| *verdict);
        let of_errors = self.errors.as_ref().map(|_| Verdict::Error);
        verdicts.chain(of_errors).max().map_or("", Verdict::class)
    }

    pub fn badges(&self) -> Vec<Badge> {
        let kinds = ProofKind::HEADINGS.into_iter().chain([ProofKind::Live]);
        let of_proofs = kinds.filter_map(|kind| self.badge(kind));
        self.errors
            .iter()
            .map(Badge::of_errors)
            .chain(of_proofs)
            .collect()
    }

    /// The badges that tell of something other than a pass.
    pub fn troubles(&self) -> Vec<Badge> {
        let mut badges = self.badges();
        badges.retain(|badge| badge.status != Verdict::Passed.class());
        badges
    }

    fn badge(&self, kind: ProofKind) -> Option<Badge> {
        let worst_first = self
            .proofs
            .range((kind, Verdict::Passed)..=(kind, Verdict::Failed))
            .rev();
        let (&(_, worst), first) = worst_first.clone().next()?;
        let count: usize = worst_first.clone().map(|(_, tally)| tally.count).sum();
        let share = |(&(_, verdict), tally): (&(ProofKind, Verdict), &Tally)| {
            let some = grouped(tally.count as u64);
            let all = grouped(count as u64);
            format!("{some} of {all} {}", verdict.words_for(tally.count))
        };
        let text = if count == 1 {
            format!("{} {}", kind.name(), worst.words())
        } else {
            let told = worst_first.filter(|((_, verdict), _)| {
                *verdict != Verdict::Passed || worst == Verdict::Passed
            });
            format!(
                "{}: {}",
                kind.name(),
                told.map(share).collect::<Vec<_>>().join(", ")
            )
        };
        Some(Badge {
            kind: kind.name(),
            status: worst.class(),
            words: worst.words(),
            count,
            text,
            url: first.url.clone(),
        })
    }
}

impl Badge {
    fn of_errors(errors: &Tally) -> Self {
        let noun = if errors.count == 1 { "error" } else { "errors" };
        Self {
            kind: "source",
            status: Verdict::Error.class(),
            words: noun,
            count: errors.count,
            text: format!("{} {noun}", grouped(errors.count as u64)),
            url: errors.url.clone(),
        }
    }
}

/// For each node of the site's tree.
pub struct Standings {
    /// Of its page, with the live page that goes with it.
    own: Vec<Standing>,
    /// Of its page and all that lie under it.
    under: Vec<Standing>,
}

impl Standings {
    pub fn new(library: &Library<'_>, outcome: &Outcome, errors: &Errors<'_>) -> Self {
        let tree = &library.tree;
        let mut own = vec![Standing::default(); tree.nodes.len()];
        own[0] = Standing::with_errors(errors.in_no_page.len(), "");
        for page in library.project.pages.indices() {
            own[tree.node_of[page]].add(&Standing::of_page(library, outcome, errors, page));
        }
        // A node comes before all that lies under it, so this goes from the leaves up.
        let mut under = own.clone();
        for (law, facts) in library.project.laws.iter().zip(&outcome.laws) {
            if law.page.is_none() {
                under[tree.nearest(&law.folders)].count_functions(facts);
            }
        }
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            let (above, below) = under.split_at_mut(index + 1);
            for child in node.live.iter().chain(&node.children) {
                above[index].add(&below[child - index - 1]);
            }
            if let Some(live) = node.live {
                let live = own[live].clone();
                own[index].add(&live);
            }
        }
        Self { own, under }
    }

    pub fn of(&self, node: usize) -> &Standing {
        &self.own[node]
    }

    pub fn under(&self, node: usize) -> &Standing {
        &self.under[node]
    }
}
