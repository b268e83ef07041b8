//! Tests the proofs themselves: each small change to a law should make one of them fail.

mod changes;
mod shader;
mod subject;

use index_vec::IndexVec;
use rayon::prelude::*;

use super::page::Prover;
use super::{MutationReport, Outcome, PageResults, Silent, Status};
use crate::diagnostic::Diagnostic;
use crate::project::{LawId, PageId, par_map};
use crate::workspace::cache::Cache;
use crate::workspace::{LazyPage, Outline, Selection};
use subject::{Fate, Subject};

pub fn run(prover: &Prover, outcome: &mut Outcome) {
    let subjects = subjects(prover, &outcome.pages);
    let mutants: Vec<_> = subjects
        .iter()
        .flat_map(|subject| subject.mutants.iter().map(move |mutant| (subject, mutant)))
        .collect();
    prover.progress.begin("mutating", mutants.len());
    let uncached = Prover {
        cache: &Cache::new(None, "proofs"),
        ..*prover
    };
    let fates = mutants.par_iter().with_max_len(1).map(|(subject, mutant)| {
        let fate = subject.fate(&uncached, mutant);
        prover.progress.advance(subject.path(), None);
        fate
    });
    let fates: Vec<Fate> = fates.collect();

    let mut report = MutationReport::default();
    for (fate, (_, mutant)) in fates.into_iter().zip(mutants) {
        match fate {
            Fate::NoMutant => {}
            Fate::Excused => report.excused += 1,
            Fate::Caught => report.tried += 1,
            Fate::Survived => {
                report.tried += 1;
                report.survivors.push(mutant.clone());
            }
            Fate::Cut => {
                report.undecided += 1;
                let to = mutant.to.trim();
                let message = format!("the mutant that has `{to}` here has no verdict");
                let warning = Diagnostic::warning(mutant.span, message)
                    .hint("no proof failed, and the adapter ended a loop of it early");
                outcome.diagnostics.push(warning);
            }
            Fate::Unknown(fault) => {
                report.undecided += 1;
                outcome.machine_faults.push(fault);
            }
        }
    }
    outcome.mutation = Some(report);
}

/// The laws that this run changes, each with the pages whose proofs judge it.
fn subjects<'a>(prover: &Prover<'a>, results: &IndexVec<PageId, PageResults>) -> Vec<Subject<'a>> {
    let workspace = prover.compilation;
    let project = workspace.project;
    let owned = project.laws.indices();
    let owned: Vec<LawId> = owned
        .filter(|law| prover.selection.owns_law(project, *law))
        .collect();

    let own_page = |law: LawId| {
        let page = project.laws[law].page;
        page.filter(|page| project.pages[*page].wants_proofs(project))
    };
    let has_shared_law = owned.iter().any(|law| own_page(*law).is_none());
    let outlines = has_shared_law.then(|| {
        par_map(&project.pages, |_, page| {
            Outline::of(&LazyPage::new(workspace, page), prover.outlines)
        })
    });
    let judges_of = |law: LawId| match own_page(law) {
        Some(page) => vec![page],
        None => {
            let outlines = outlines.iter().flat_map(|all| all.iter_enumerated());
            let reaching = outlines.filter(|(_, outline)| outline.consults(project.laws[law].file));
            reaching.map(|(page, _)| page).collect()
        }
    };
    let subject = |law: LawId| {
        let judges = judges_of(law);
        // A proof that fails anyway would seem to catch every mutant.
        let all_hold = judges
            .iter()
            .all(|page| holds(prover, *page, &results[*page]));
        all_hold.then(|| Subject::new(workspace, law, judges))?
    };
    owned.into_par_iter().filter_map(subject).collect()
}

/// Whether all of a page's proofs pass. Those that a filter or a shard left out are run now.
fn holds(prover: &Prover, page: PageId, results: &PageResults) -> bool {
    let project = prover.compilation.project;
    let count = project.pages[page].proof_count();
    let all_passed = |results: &PageResults| {
        let proofs = results.proofs.iter();
        proofs
            .filter(|proof| proof.status == Status::Passed)
            .count()
            == count
    };
    if results.proofs.len() == count {
        return all_passed(results);
    }
    let unfiltered = Prover {
        selection: &Selection::whole(project),
        progress: &Silent,
        ..*prover
    };
    all_passed(&unfiltered.page(page).results)
}
