//! What is said of a proof, and of a law's proofs together.

use std::collections::BTreeMap;

use serde::Serialize;

use super::library::Library;
use super::url;
use crate::project::{PageId, PageKind, ProofKind};
use crate::proof::{Outcome, PageResults, Status};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    /// It has no result, which is never taken for a pass.
    Unrun,
    Error,
    Failed,
}

impl Verdict {
    /// For each of a page's `sections`.
    pub fn of_sections(sections: usize, results: &PageResults) -> Vec<Self> {
        let mut verdicts = vec![Self::Unrun; sections];
        for proof in &results.proofs {
            if let Some(verdict) = proof.section.and_then(|section| verdicts.get_mut(section)) {
                *verdict = proof.status.into();
            }
        }
        verdicts
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Unrun => "unrun",
            Self::Error => "error",
            Self::Failed => "failed",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "holds",
            Self::Unrun => "not run",
            Self::Error => "could not run",
            Self::Failed => "fails",
        }
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failed,
            Status::Error => Self::Error,
        }
    }
}

/// The worst verdict among a page's proofs of one kind.
#[derive(Serialize)]
pub struct Badge {
    pub kind: &'static str,
    pub status: &'static str,
    pub words: &'static str,
    pub count: usize,
    /// The first proof with that verdict, from the site's root.
    pub url: String,
    #[serde(skip)]
    rank: (ProofKind, Verdict),
}

/// One badge for each kind, from those of many pages.
pub fn merged(badges: impl Iterator<Item = Badge>) -> Vec<Badge> {
    let mut kinds: BTreeMap<ProofKind, Badge> = BTreeMap::new();
    for badge in badges {
        let all = match kinds.remove(&badge.rank.0) {
            Some(known) if known.rank >= badge.rank => Badge {
                count: known.count + badge.count,
                ..known
            },
            Some(known) => Badge {
                count: known.count + badge.count,
                ..badge
            },
            None => badge,
        };
        kinds.insert(all.rank.0, all);
    }
    kinds.into_values().collect()
}

/// The badges of a page, and of the live page that goes with it.
pub fn badges(library: &Library<'_>, outcome: &Outcome, page: PageId) -> Vec<Badge> {
    let source = &library.project.pages[page];
    let verdicts = Verdict::of_sections(source.proofs.len(), &outcome.pages[page]);
    let badge = |kind: ProofKind, verdict: Verdict, count, url| Badge {
        kind: kind.name(),
        status: verdict.class(),
        words: verdict.words(),
        count,
        url,
        rank: (kind, verdict),
    };
    let mut badges = Vec::new();
    for kind in ProofKind::HEADINGS {
        let proofs = library.outlines[page]
            .headings
            .iter()
            .filter_map(|heading| {
                heading
                    .proof
                    .filter(|&proof| source.proofs[proof].kind == kind)
                    .map(|proof| (verdicts[proof], &heading.id))
            });
        if let Some((verdict, id)) = proofs.clone().rev().max_by_key(|(verdict, _)| *verdict) {
            let url = format!("{}#{}", library.tree.of_page(page).url, url::encode(id));
            badges.push(badge(kind, verdict, proofs.count(), url));
        }
    }
    if let Some(live) = source
        .live
        .or((source.kind == PageKind::Live).then_some(page))
    {
        let verdict = outcome.pages[live]
            .proofs
            .first()
            .map_or(Verdict::Unrun, |run| run.status.into());
        badges.push(badge(
            ProofKind::Live,
            verdict,
            1,
            library.tree.of_page(live).url.clone(),
        ));
    }
    badges
}
