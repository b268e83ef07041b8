//! Tests the proofs themselves: each small change to a law should make one of them fail.

mod changes;

use std::sync::atomic::{AtomicUsize, Ordering};

use index_vec::IndexVec;
use rayon::prelude::*;

use super::evaluate::{self, Abort, Setting};
use super::page::Prover;
use super::{Mutant, MutationReport, PageResults, Status};
use crate::check::{Checker, Script};
use crate::diagnostic::Diagnostic;
use crate::fingerprint::Fingerprint;
use crate::project::{LawId, Page, PageId};
use crate::workspace::{Parsed, Workspace};

const EXCUSE: &str = "// equivalent:";

enum Fate {
    /// It does not compile, or compiles to the law itself.
    NoMutant,
    Excused,
    Caught,
    Survived,
    Unknown(Diagnostic),
}

/// A law as its proofs see it.
struct Compiled {
    claims: Vec<Script>,
    /// Of its functions that are not generic, and of its proofs.
    fingerprint: Fingerprint,
    has_generics: bool,
}

struct Subject<'a> {
    law: LawId,
    page: &'a Page,
    text: &'a str,
    original: Compiled,
    /// Neighbouring mutants tend to fall to the same proof, so the last one that caught any goes first.
    last_catcher: AtomicUsize,
}

pub fn run(
    prover: &Prover,
    results: &IndexVec<PageId, PageResults>,
    machine_faults: &mut Vec<Diagnostic>,
) -> MutationReport {
    let (compilation, project) = (prover.compilation, prover.compilation.project);
    let mut subjects = Vec::new();
    for ((law, known), parsed) in project.laws.iter_enumerated().zip(&compilation.laws) {
        let (Some(index), Parsed::Trait(module)) = (known.page, parsed) else {
            continue;
        };
        let (page, text) = (
            &project.pages[index],
            project.sources.get(known.file).text.as_str(),
        );
        // A proof that fails anyway would seem to catch every mutant.
        let holds = results[index]
            .proofs
            .iter()
            .all(|proof| proof.status == Status::Passed);
        if let Some(original) = (holds && prover.selection.owns(index, page))
            .then(|| compile(compilation, law, page))
            .flatten()
        {
            subjects.push((
                Subject {
                    law,
                    page,
                    text,
                    original,
                    last_catcher: AtomicUsize::new(0),
                },
                changes::changes(module, text),
            ));
        }
    }
    let all: Vec<(&Subject, &Mutant)> = subjects
        .iter()
        .flat_map(|(subject, mutants)| mutants.iter().map(move |mutant| (subject, mutant)))
        .collect();
    prover.progress.begin("mutating", all.len());
    let judged = all.par_iter().with_max_len(1).map(|(subject, mutant)| {
        let fate = subject.fate(prover, mutant);
        prover.progress.advance(&subject.page.path, None);
        fate
    });
    let mut report = MutationReport::default();
    for (fate, (_, mutant)) in judged.collect::<Vec<_>>().into_iter().zip(&all) {
        report.tried += usize::from(matches!(fate, Fate::Caught | Fate::Survived));
        match fate {
            Fate::Excused => report.excused += 1,
            Fate::Survived => report.survivors.push((*mutant).clone()),
            Fate::Unknown(fault) => machine_faults.push(fault),
            Fate::NoMutant | Fate::Caught => {}
        }
    }
    report
}

/// `None` if the law or its page has a mistake.
fn compile(compilation: &Workspace, law: LawId, page: &Page) -> Option<Compiled> {
    let Parsed::Trait(module) = &compilation.laws[law] else {
        return None;
    };
    let mut checker = Checker::new(vec![&compilation.library]);
    checker.module(module, 0);
    let compiled = (!checker.diagnostics.iter().any(Diagnostic::is_error))
        .then(|| compilation.compile_page(page))?;
    let claims = compiled
        .scripts
        .proofs
        .iter()
        .map(|script| script.as_ref().ok().map(Script::claims))
        .collect::<Option<Vec<_>>>()?;
    let functions = Checker::declarations(module, 0)
        .into_iter()
        .filter(|known| matches!(known.item.kind, crate::syntax::ast::ItemKind::Function(_)));
    let functions: Vec<_> = functions
        .map(|function| checker.standalone(&function).and_then(Result::ok))
        .collect();
    Some(Compiled {
        fingerprint: Fingerprint::of(&(&functions, &claims)),
        has_generics: functions.iter().any(Option::is_none),
        claims,
    })
}

impl Subject<'_> {
    fn fate(&self, prover: &Prover, mutant: &Mutant) -> Fate {
        let (before, after) = (
            &self.text[..mutant.span.start as usize],
            &self.text[mutant.span.end as usize..],
        );
        let mut errors = Vec::new();
        let parsed = Parsed::of_trait(
            &format!("{before}{}{after}", mutant.to),
            mutant.span.file,
            &mut errors,
        );
        let compiled = errors.is_empty().then(|| {
            compile(
                &prover.compilation.with_law(self.law, parsed),
                self.law,
                self.page,
            )
        });
        // A change that alters nothing may lie in a template that no proof uses, which is worth knowing.
        let is_mutant = |compiled: &Compiled| {
            compiled.fingerprint != self.original.fingerprint || compiled.has_generics
        };
        let Some(compiled) = compiled.flatten().filter(is_mutant) else {
            return Fate::NoMutant;
        };
        let lines_end = mutant.span.end as usize + after.find('\n').unwrap_or(after.len());
        let mut lines = self.text[before.len()..lines_end].lines();
        if lines.any(|line| {
            line.split_once(EXCUSE)
                .is_some_and(|(_, reason)| !reason.trim().is_empty())
        }) {
            return Fate::Excused;
        }
        let (count, first) = (
            compiled.claims.len(),
            self.last_catcher.load(Ordering::Relaxed),
        );
        for proof in (0..count).map(|turn| (first + turn) % count) {
            if Fingerprint::of(&compiled.claims[proof])
                == Fingerprint::of(&self.original.claims[proof])
            {
                continue;
            }
            match evaluate::run(
                &compiled.claims[proof],
                &Setting {
                    only_judges: true,
                    ..prover.setting()
                },
            ) {
                (_, Some(Abort::Machine(fault))) => return Fate::Unknown(fault),
                (verdict, None) if verdict.outputs.iter().all(|(_, failure)| failure.is_none()) => {
                }
                _ => {
                    self.last_catcher.store(proof, Ordering::Relaxed);
                    return Fate::Caught;
                }
            }
        }
        Fate::Survived
    }
}
