//! The build's run of a live page.

use std::collections::BTreeMap;

use super::cache::Key;
use super::engine::Shader;
use super::evaluate::{self, Abort};
use super::page::Prover;
use super::{Content, Expectation, Listing, Output, ProofResult};
use crate::codegen::{self, Effort, Request};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{ColumnId, Job, LiveProgram, Recording, lower};
use crate::plan::{Live, PAGE_WORDS};
use crate::project::{CellKind, Page, ProofKind};

const DEFAULT_STEPS: u32 = 3000;
const DEFAULT_RESTART: u32 = 100_000;

impl Prover<'_> {
    /// `program` is `None` if it has a mistake.
    pub fn live(
        &self,
        page: &Page,
        program: Option<&LiveProgram>,
    ) -> (ProofResult, Option<Live>, Option<Abort>) {
        let cell = page
            .cells
            .iter()
            .position(|cell| cell.kind == CellKind::Program);
        let span = cell.map_or(Span::new(page.file.unwrap_or_default(), 0..0), |cell| {
            page.cells[cell].element
        });
        let steps = cell
            .and_then(|cell| page.cells[cell].options.steps)
            .unwrap_or(DEFAULT_STEPS);
        let mut result = ProofResult::unproved(
            None,
            ProofKind::Live,
            &format!("the checks hold up to step {steps}"),
            span,
        );
        let Some((cell, program)) = cell.zip(program) else {
            return (result, None, None);
        };
        let (live, abort) = match self.run_live(page, cell, program, steps as usize, &mut result) {
            Ok(live) => (Some(live), None),
            Err(abort) => (None, Some(abort)),
        };
        let abort = result.conclude(abort);
        (result, live, abort)
    }

    fn run_live(
        &self,
        page: &Page,
        cell: usize,
        live: &LiveProgram,
        steps: usize,
        result: &mut ProofResult,
    ) -> Result<Live, Abort> {
        let program = &lower::program(&live.program);
        let span = result.span;
        let extents = program.extents(&BTreeMap::new());
        let request = Request {
            program,
            extents: &extents,
            recorded: &live.sampled(),
            repeats: true,
            effort: Effort::Usual,
            avoids_indexing: false,
        };
        let compiled =
            codegen::compile(&request).map_err(|message| Abort::mistake(span, message))?;
        if compiled.plan.state_words > PAGE_WORDS {
            return Err(Abort::mistake(
                span,
                "a live page's state is past the limit of 128 MiB",
            ));
        }
        let kept: Vec<ColumnId> = program
            .columns
            .indices()
            .filter(|column| !program.columns[*column].scratch)
            .collect();
        let key = Key::of(&(live, steps, self.engine.adapter().map_err(Abort::Machine)?));
        let known = self.cache.get::<Recording>(key);
        result.cached = known.is_some();
        let recording =
            known.map_or_else(|| self.record(live, &request, steps, &kept, span), Ok)?;
        if !result.cached {
            self.cache.put(key, &recording);
        }
        let counted = |column: ColumnId| {
            recording.kept[kept.binary_search(&column).expect("a counter is kept")][0] as u64
        };
        for check in &live.checks {
            let name = check.name.to_string();
            let failed = counted(check.failures);
            if failed > 0 {
                let error = Diagnostic::error(
                    check.span,
                    format!(
                        "the check `{name}` is false after step {}",
                        counted(check.failed_at)
                    ),
                );
                result
                    .failures
                    .push(error.hint(format!("it was false after {failed} of {steps} steps")));
            }
            let expectation = Expectation {
                passed: failed == 0,
                check: Some(name),
                checked: steps as u64,
                failed,
                used: None,
            };
            result.outputs.push(Output {
                cell,
                span: check.span,
                content: Content::Expectation(expectation),
            });
        }
        result.listings.push(Listing {
            name: program.name.to_string(),
            program: None,
            wgsl: compiled.plan.wgsl.clone(),
        });
        let sources = &self.compilation.project.sources;
        let faults = compiled
            .plan
            .sites
            .iter()
            .map(|site| format!("{}: {}", sources.locate(site.span), site.kind.message()))
            .collect();
        let live = codegen::live(live, &request, compiled, &recording, steps);
        let options = page.cells[cell].options;
        Ok(Live {
            faults,
            rate: options.rate.unwrap_or(live.rate),
            dt: live.dt.filter(|_| options.rate.is_none()),
            restart: options.restart.unwrap_or(DEFAULT_RESTART),
            ..live
        })
    }

    /// Runs the program, and keeps only as many frames as its longest series shows.
    fn record(
        &self,
        live: &LiveProgram,
        request: &Request,
        steps: usize,
        kept: &[ColumnId],
        span: Span,
    ) -> Result<Recording, Abort> {
        let Request {
            program, extents, ..
        } = *request;
        let recorded = request.recorded.to_vec();
        let setting = self.setting();
        evaluate::require_room(program, extents, &recorded, steps + 1, span)?;
        let state = program.initial_state(extents);
        let job = Job {
            program,
            extents: extents.clone(),
            state,
            steps: Some(steps),
            every: 1,
            recorded,
            kept: kept.to_vec(),
            deadline: setting.deadline,
        };
        let (mut recording, _) = self
            .engine
            .run(job, Shader::Published)
            .map_err(|stop| setting.stopped_run(stop, span))?;
        let shown = live
            .widgets
            .iter()
            .filter_map(|widget| widget.steps)
            .max()
            .map_or(0, |shown| steps.min(shown as usize));
        for values in &mut recording.recorded {
            values.drain(..values.len() / (steps + 1) * (steps + 1 - shown));
        }
        Ok(recording)
    }
}
