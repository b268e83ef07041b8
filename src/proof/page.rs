//! Proves one page: compiles it, takes each proof from the cache or runs it, and puts the results at their places.

use std::ops::Range;

use rayon::prelude::*;

use super::evaluate::{self, Abort, Setting, Verdict};
use super::{Engine, Options, Output, PageResults, Progress, ProofResult, Status};
use crate::check::{Checked, Script};
use crate::deadline::Deadline;
use crate::diagnostic::{Diagnostic, Span};
use crate::project::{Page, PageId, ProofKind};
use crate::workspace::cache::{Cache, Key};
use crate::workspace::{LazyPage, Outline, ScriptOutline, Selection, Workspace};

pub struct Prover<'a> {
    pub compilation: &'a Workspace<'a>,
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
    /// `None` for a page that the filters leave out.
    pub outline: Option<Outline>,
}

impl ProvedPage {
    fn add(&mut self, mut result: ProofResult, abort: Option<Abort>) {
        self.diagnostics.append(&mut result.warnings);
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
        Self {
            section,
            kind,
            title: title.into(),
            span,
            status: Status::Error,
            cached: false,
            outputs: Vec::new(),
            failures: Vec::new(),
            warnings: Vec::new(),
            listings: Vec::new(),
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
    pub fn page(&self, id: PageId) -> ProvedPage {
        let mut proved = ProvedPage::default();
        if !self.selection.has_page(id) {
            return proved;
        }
        let workspace = self.compilation;
        let page = &workspace.project.pages[id];
        let lazy = LazyPage::new(workspace, page);
        let outline = Outline::of(&lazy, self.outlines);
        // A page that has diagnostics has no cached outline, so it has been checked by now.
        proved.diagnostics = lazy.diagnostics_so_far();
        proved.diagnostics.extend(self.missing_proofs(page));

        let selected = self.selection.proofs_on(id);
        // A live page's run comes after its sections.
        let runs_live = selected.contains(&page.proofs.len());
        let sections = selected.start..selected.end.min(page.proofs.len());
        self.prove_sections(&lazy, &outline, sections, &mut proved);
        if runs_live {
            self.prove_live(&lazy, &mut proved);
        }
        if self.selection.owns(id, page) {
            self.run_notes(&lazy, &outline, &mut proved);
        }
        proved.results.consulted = outline.consulted_files().collect();
        proved.outline = Some(outline);
        proved
    }

    fn prove_sections(
        &self,
        lazy: &LazyPage,
        outline: &Outline,
        sections: Range<usize>,
        proved: &mut ProvedPage,
    ) {
        let page = lazy.page;
        let prove = |number: usize| {
            let section = &page.proofs[number];
            let mut result =
                ProofResult::unproved(Some(number), section.kind, &section.title, section.heading);
            let script = || &lazy.compiled().scripts.proofs[number];
            let abort = outline.proofs[number]
                .as_ref()
                .and_then(|outline| self.script(page, outline, script, &mut result));
            self.progress.advance(&page.path, Some(&result));
            (result, abort)
        };
        let results: Vec<_> = sections.into_par_iter().map(prove).collect();
        for (result, abort) in results {
            proved.add(result, abort);
        }
    }

    fn prove_live(&self, lazy: &LazyPage, proved: &mut ProvedPage) {
        let program = lazy.compiled().live.iter().flatten().next();
        let (result, live, abort) = self.live(lazy.page, program);
        self.progress.advance(&lazy.page.path, Some(&result));
        proved.results.live = live;
        proved.add(result, abort);
    }

    /// Runs the cells outside any proof.
    fn run_notes(&self, lazy: &LazyPage, outline: &Outline, proved: &mut ProvedPage) {
        let Some(outline) = outline.notes.as_ref() else {
            return;
        };
        let mut notes = ProofResult::unproved(None, ProofKind::Curve, "", Span::default());
        let script = || &lazy.compiled().scripts.notes;
        let abort = self.script(lazy.page, outline, script, &mut notes);
        proved.note(abort);
        proved.diagnostics.extend(notes.failures);
        proved.diagnostics.extend(notes.warnings);
        proved.results.notes = notes.outputs;
    }

    pub fn setting(&self) -> Setting<'_> {
        let Options { seed, timeout, .. } = *self.options;
        let deadline = Deadline::after(timeout);
        Setting {
            engine: self.engine,
            seed,
            timeout,
            deadline,
            only_judges: false,
            searches: self.searches(),
            judges_portability: self.judges_portability(),
            on_sweep: &|_, _| {},
        }
    }

    fn judges_portability(&self) -> bool {
        self.options.portable || self.compilation.project.config.portable
    }

    pub fn searches(&self) -> bool {
        self.options.search || self.compilation.project.config.search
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
        let key = Key::of(&(
            outline.fingerprint,
            self.options.seed,
            self.searches(),
            self.judges_portability(),
            adapter,
        ));
        let known = self.cache.get::<Verdict>(key);
        result.cached = known.is_some();
        let (verdict, abort) = match known {
            Some(verdict) => (verdict, None),
            None => {
                let script = script().as_ref().ok()?;
                let setting = Setting {
                    on_sweep: &|done, cases| self.progress.sweep(&page.path, done, cases),
                    ..self.setting()
                };
                evaluate::run(script, &setting)
            }
        };
        let mut failures = verdict
            .outputs
            .iter()
            .filter_map(|(_, failure)| failure.as_ref());
        let has_places = failures.any(|failure| !failure.related.is_empty());
        if !result.cached && abort.is_none() && !has_places {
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
                related: failure.related,
                ..Diagnostic::error(span, failure.message)
            }));
        }
        for (output, warning) in verdict.warnings {
            result.warnings.push(Diagnostic {
                hints: warning.details,
                ..Diagnostic::warning(outline.places[output], warning.message)
            });
        }
        result.listings = verdict.listings;
        result.conclude(abort)
    }

    fn missing_proofs(&self, page: &Page) -> Option<Diagnostic> {
        let project = self.compilation.project;
        let law = page.own_law().filter(|_| page.wants_proofs(project))?;
        let law = &project.laws[law];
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
        let missing = missing.join(" or ");
        let message = format!("this law has no {missing} proof, which `require` asks for");
        Some(Diagnostic::error(place, message).hint(advice))
    }
}
