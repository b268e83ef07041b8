//! Proves one page: compiles it, takes each proof from the cache or runs it, and puts the results at their places.

use std::sync::OnceLock;
use std::time::Instant;

use rayon::prelude::*;

use super::cache::{Cache, Key};
use super::compilation::Compilation;
use super::evaluate::{self, Abort, Setting, Verdict};
use super::outline::{Outline, ScriptOutline};
use super::selection::Selection;
use super::{Engine, Options, Output, PageResults, Progress, ProofResult, Status};
use crate::check::{Checked, Script};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::{Page, PageKind, ProofKind};

pub struct Prover<'a> {
    pub compilation: &'a Compilation<'a>,
    pub selection: &'a Selection,
    pub options: &'a Options,
    pub engine: &'a Engine,
    pub cache: &'a Cache,
    pub outlines: &'a Cache,
    pub progress: &'a dyn Progress,
}

#[derive(Default)]
pub struct ProvedPage {
    pub results: PageResults,
    pub diagnostics: Vec<Diagnostic>,
    pub machine_faults: Vec<Diagnostic>,
    pub references: Vec<(Span, FileId)>,
}

impl ProvedPage {
    fn add(&mut self, result: ProofResult, abort: Option<Abort>) {
        self.results.proofs.push(result);
        self.note(abort);
    }

    fn note(&mut self, abort: Option<Abort>) {
        match abort {
            Some(Abort::Mistake(error) | Abort::Failed(error)) => self.diagnostics.push(error),
            Some(Abort::Machine(error) | Abort::Cut(error)) => self.machine_faults.push(error),
            None => {}
        }
    }
}

impl ProofResult {
    pub(super) fn unproved(
        section: Option<usize>,
        kind: ProofKind,
        title: &str,
        span: Span,
    ) -> Self {
        let (outputs, failures, listings) = Default::default();
        Self {
            section,
            kind,
            title: title.into(),
            span,
            status: Status::Error,
            cached: false,
            outputs,
            failures,
            listings,
        }
    }

    /// Gives its status, and back whatever stopped it that is not its own failure.
    pub(super) fn conclude(&mut self, abort: Option<Abort>) -> Option<Abort> {
        match abort {
            Some(Abort::Failed(failure)) => self.failures.push(failure),
            Some(other) => return Some(other),
            None => {}
        }
        self.status = if self.failures.is_empty() {
            Status::Passed
        } else {
            Status::Failed
        };
        None
    }
}

impl Prover<'_> {
    pub fn page(&self, index: usize) -> ProvedPage {
        let page = &self.compilation.project.pages[index];
        if !self.selection.has_page(index) {
            return ProvedPage::default();
        }
        // Checking takes most of the time of a page that is cached, so it waits until something needs it.
        let checked = OnceLock::new();
        let compiled = || checked.get_or_init(|| self.compilation.page(page));
        let outline = Outline::of(self.compilation, page, self.outlines, compiled);
        let diagnostics = checked
            .get()
            .map(|compiled| compiled.diagnostics.clone())
            .unwrap_or_default();
        let mut proved = ProvedPage {
            diagnostics,
            references: outline.references,
            ..ProvedPage::default()
        };
        proved.diagnostics.extend(self.missing_proofs(page));
        let mut numbers: Vec<usize> = self.selection.proofs_on(index).collect();
        let is_skipped = |number: &mut usize| matches!(outline.proofs.get(*number), Some(Some(script)) if self.skips(script));
        proved
            .diagnostics
            .extend(numbers.extract_if(.., is_skipped).map(|number| {
                Diagnostic::warning(
                    page.proofs[number].heading,
                    "this proof was not run: a WGSL law needs a GPU adapter",
                )
            }));
        let prove = |number: usize| {
            let (result, live, abort) = match page.proofs.get(number) {
                Some(section) => {
                    let mut result = ProofResult::unproved(
                        Some(number),
                        section.kind,
                        &section.title,
                        section.heading,
                    );
                    let script = || &compiled().scripts.proofs[number];
                    let outline = outline.proofs[number].as_ref();
                    let abort =
                        outline.and_then(|outline| self.script(page, outline, script, &mut result));
                    (result, None, abort)
                }
                None => self.live(
                    page,
                    compiled().live.as_ref().and_then(|live| live.as_ref().ok()),
                ),
            };
            self.progress.advance(&page.path, Some(&result));
            (result, live, abort)
        };
        for (result, live, abort) in numbers.into_par_iter().map(prove).collect::<Vec<_>>() {
            proved.results.live = live.or(proved.results.live.take());
            proved.add(result, abort);
        }
        if let Some(outline) = outline
            .notes
            .filter(|notes| self.selection.owns(index, page) && !self.skips(notes))
        {
            let mut notes = ProofResult::unproved(None, ProofKind::Curve, "", Span::default());
            let abort = self.script(page, &outline, || &compiled().scripts.notes, &mut notes);
            proved.note(abort);
            proved.diagnostics.extend(notes.failures);
            proved.results.notes = notes.outputs;
        }
        proved
    }

    /// A proof that is skipped has no result, which its page shows as "not run".
    fn skips(&self, script: &ScriptOutline) -> bool {
        self.compilation.project.config.skip_wgsl_without_gpu
            && script.calls_wgsl
            && self.engine.has_fallen_back()
    }

    pub fn setting(&self) -> Setting<'_> {
        let Options { seed, timeout, .. } = *self.options;
        // A time-out too long for the clock is as good as none.
        let deadline = Instant::now() + timeout.min(std::time::Duration::from_secs(1 << 30));
        Setting {
            engine: self.engine,
            seed,
            timeout,
            deadline,
            only_judges: false,
        }
    }

    fn script<'s>(
        &self,
        page: &Page,
        outline: &ScriptOutline,
        script: impl FnOnce() -> &'s Checked<Script>,
        result: &mut ProofResult,
    ) -> Option<Abort> {
        let adapter = match outline
            .uses_adapter
            .then(|| self.engine.adapter())
            .transpose()
        {
            Ok(adapter) => adapter,
            Err(missing) => return Some(Abort::Machine(missing)),
        };
        let key = Key::of(&(outline.fingerprint, self.options.seed, adapter));
        let known = self.cache.get::<Verdict>(key);
        result.cached = known.is_some();
        let (verdict, abort) = match known {
            Some(verdict) => (verdict, None),
            None => evaluate::run(script().as_ref().ok()?, &self.setting()),
        };
        if !result.cached && abort.is_none() {
            self.cache.put(key, &verdict);
        }
        // A verdict holds no places, so that it still serves when the page's lines have moved.
        for (&span, (content, failure)) in outline.places.iter().zip(verdict.outputs) {
            let cell = page
                .cells
                .partition_point(|cell| cell.span.start <= span.start)
                .saturating_sub(1);
            result.outputs.push(Output {
                cell,
                span,
                content,
            });
            result.failures.extend(failure.map(|failure| Diagnostic {
                hints: failure.details,
                ..Diagnostic::error(span, failure.message)
            }));
        }
        result.listings = verdict.listings;
        result.conclude(abort)
    }

    fn missing_proofs(&self, page: &Page) -> Option<Diagnostic> {
        let project = self.compilation.project;
        let law = &project.laws[page.law.filter(|_| page.kind == PageKind::Law)?];
        let place = Span::new(page.file.unwrap_or(law.file), 0..0);
        let is_missing = |kind: &&ProofKind| page.proofs.iter().all(|proof| proof.kind != **kind);
        let missing: Vec<&str> = project
            .config
            .require
            .iter()
            .filter(is_missing)
            .map(|kind| kind.name())
            .collect();
        let advice = "a proof is a section of the law's Markdown page, with a heading such as `## Curve: …` and a `proof` cell";
        if missing.is_empty() {
            return page
                .proofs
                .is_empty()
                .then(|| Diagnostic::warning(place, "this law is unproved").hint(advice));
        }
        Some(
            Diagnostic::error(
                place,
                format!(
                    "this law has no {} proof, which `require` asks for",
                    missing.join(" or ")
                ),
            )
            .hint(advice),
        )
    }
}
