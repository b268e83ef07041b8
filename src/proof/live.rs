//! The build's run of a live page.

use std::collections::BTreeMap;

use super::cache::Key;
use super::engine::Shader;
use super::evaluate::{self, Abort};
use super::page::Prover;
use super::{Content, Expectation, Listing, Output, ProofResult};
use crate::codegen::{self, Effort, Request};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{ColumnId, Job, LiveProgram, Recording, Stop, lower};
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
        let title = match program {
            Some(program) if program.checks.is_empty() => {
                format!("it runs up to step {steps}, with no check")
            }
            _ => format!("the checks hold up to step {steps}"),
        };
        let mut result = ProofResult::unproved(None, ProofKind::Live, &title, span);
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
        let program = &lower::program(&live.program, &live.program.extents(&BTreeMap::new()));
        let span = result.span;
        let extents = program.sized();
        let request = Request {
            program,
            extents: &extents,
            recorded: &live.sampled(),
            repeats: true,
            effort: Effort::Usual,
            tuning: codegen::Tuning::default(),
        };
        let compile = |effort| {
            let compiled = codegen::compile(&Request { effort, ..request })
                .map_err(|message| Abort::mistake(span, message))?;
            if compiled.plan.state_words > PAGE_WORDS {
                return Err(Abort::mistake(
                    span,
                    "a live page's state is past the limit of 128 MiB",
                ));
            }
            Ok(compiled)
        };
        let mut compiled = compile(Effort::Usual)?;
        let kept: Vec<ColumnId> = program
            .columns
            .indices()
            .filter(|column| !program.columns[*column].scratch)
            .collect();
        let key = Key::of(&(live, steps, self.engine.adapter().map_err(Abort::Machine)?));
        let known = self.cache.get::<(Recording, Fingerprint)>(key);
        result.cached = known.is_some();
        let run = known.map_or_else(|| self.record(live, &request, steps, &kept, span), Ok)?;
        if !result.cached {
            self.cache.put(key, &run);
        }
        let (recording, shader) = run;
        // The page gets the very shader that ran, which is of another form if the adapter cut the usual one's loops.
        let mut other_efforts = Effort::ALL.into_iter().skip(1);
        while Fingerprint::of(&compiled.plan.wgsl) != shader {
            compiled = compile(
                other_efforts
                    .next()
                    .expect("the run had one of these forms"),
            )?;
        }
        result
            .warnings
            .extend(variables_warning(&compiled.plan.wgsl, span));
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
                search: None,
                portable: None,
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
            .map(|site| {
                let spoilt = program.spoilt_field(site.kind);
                spoilt.unwrap_or_else(|| {
                    format!("{}: {}", sources.locate(site.span), site.kind.message())
                })
            })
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

    /// Runs the program, and keeps only as many frames as its longest series shows. Gives the shader's hash too.
    fn record(
        &self,
        live: &LiveProgram,
        request: &Request,
        steps: usize,
        kept: &[ColumnId],
        span: Span,
    ) -> Result<(Recording, Fingerprint), Abort> {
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
        let stopped = |stop: Stop| match &stop {
            Stop::Fault(fault) if let Some(message) = program.describe_spoilt(fault) => {
                Abort::Failed(Diagnostic::error(fault.site.span, message))
            }
            _ => setting.stopped_run(stop, span),
        };
        let (mut recording, wgsl) = self.engine.run(job, Shader::Published).map_err(stopped)?;
        let shown = live
            .widgets
            .iter()
            .filter_map(|widget| widget.steps)
            .max()
            .map_or(0, |shown| steps.min(shown as usize));
        for values in &mut recording.recorded {
            values.drain(..values.len() / (steps + 1) * (steps + 1 - shown));
        }
        Ok((recording, Fingerprint::of(&wgsl)))
    }
}

fn variables_warning(wgsl: &str, span: Span) -> Option<Diagnostic> {
    let bytes = codegen::variable_bytes(wgsl);
    let limit = codegen::PORTABLE_VARIABLE_BYTES;
    let message = format!(
        "a function of this page's shader has {bytes} bytes of variables, and a browser may refuse more than {limit}"
    );
    (bytes > limit).then(|| Diagnostic::warning(span, message).hint("keep long lists in a `table`"))
}
