//! The steps that `build`, `check` and `serve` share: load, prove, render, write.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use super::arguments::Common;
use super::last_build::LastBuild;
use super::progress::Progress;
use super::report::{Exit, Report};
use super::terminal;
use crate::diagnostic::{Diagnostic, FileId, Severity};
use crate::output::Folder;
use crate::project::{self, Loaded, Project, paths};
use crate::proof::{self, Engine, Outcome};
use crate::site::Rendered;
use crate::workspace::cache::Cache;
use crate::{deadline, site, workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Check,
    /// Render the site into the report.
    Render,
    Write {
        keep_going: bool,
    },
}

/// Told of files and folders as the project turns out to depend on them; of folders, before they are read.
pub type Observer<'a> = &'a mut dyn FnMut(Watched);

pub enum Watched<'a> {
    /// Files, and folders in which every file counts.
    Sources(&'a [PathBuf]),
    /// Folders in which only shaders count.
    Mounts(&'a [PathBuf]),
}

/// A project of which only the configuration has been read.
pub struct Opened {
    loaded: Loaded,
    output: Option<Folder>,
}

pub fn open(common: &Common) -> Opened {
    let mut loaded = match project::find_root(common.root.as_deref()) {
        Ok(root) => project::configure(&root),
        Err(error) => Loaded {
            diagnostics: vec![error],
            ..Loaded::default()
        },
    };
    // Even a command that writes nothing would read a site inside its sources as more sources.
    let output = loaded
        .usable
        .then(|| Folder::of(&loaded.project).map_err(|error| loaded.diagnostics.push(error)));
    let output = output.and_then(Result::ok);
    loaded.usable = output.is_some();
    Opened { loaded, output }
}

impl Opened {
    pub fn is_usable(&self) -> bool {
        self.loaded.usable
    }

    /// Reads the rest, and says whether it is fit to compile.
    pub fn load(self, observer: Observer) -> (Report, bool) {
        let Project { root, config, .. } = &self.loaded.project;
        let own =
            [&config.laws, &config.templates].map(|folder| paths::resolve(&root.join(folder)));
        observer(Watched::Sources(&own));
        observer(Watched::Mounts(&project::mount_folders(root, config)));
        let Loaded {
            project,
            diagnostics,
            usable,
            also_read,
        } = project::load(self.loaded);
        observer(Watched::Sources(&also_read));
        (
            Report {
                project,
                diagnostics,
                ..Report::default()
            },
            usable,
        )
    }
}

/// Holds the adapter and the rendered pages from one run to the next.
pub struct Pipeline<'a> {
    common: &'a Common,
    options: proof::Options,
    /// What a warning counts as.
    warnings: Severity,
    /// The engine, and the choice of adapter that it was made for.
    engine: Option<(String, Engine)>,
    pages: Rendered,
}

impl<'a> Pipeline<'a> {
    pub fn new(common: &'a Common, options: proof::Options, warnings: Severity) -> Self {
        Self {
            common,
            options,
            warnings,
            engine: None,
            pages: Rendered::new(),
        }
    }

    /// The next run looks for its adapter afresh, as it must after a device is lost.
    pub fn forget_adapter(&mut self) {
        self.engine = None;
    }

    /// Makes later runs start early, while the sources may still be changing. Their proofs wait until `settled`, and
    /// one that is abandoned renders nothing.
    pub fn start_early(&mut self, settled: Option<Instant>) {
        self.options.not_before = settled;
    }

    pub fn run(&mut self, goal: Goal, observer: Observer) -> Report {
        let started = Instant::now();
        let mut report = self.steps(goal, observer);
        report.grade_warnings(self.warnings);
        report.elapsed = started.elapsed();
        report
    }

    fn steps(&mut self, goal: Goal, observer: Observer) -> Report {
        let mut opened = open(self.common);
        let output = opened.output.take();
        let refusal = match (goal, &output) {
            (Goal::Write { .. }, Some(output)) => output.check().err(),
            _ => None,
        };
        let may_prove = opened.is_usable() && refusal.is_none();
        let engine = may_prove
            .then(|| engine_for(&mut self.engine, self.common, &opened.loaded.project, goal));
        let (mut report, usable) = opened.load(observer);
        if let Some(error) = refusal {
            report.add_output_error(error);
        }
        let (Some((choice, engine)), Some(output), true) = (engine, output, usable) else {
            return report;
        };

        let run = Run {
            options: &self.options,
            warnings: self.warnings,
            choice,
            engine,
        };
        match goal {
            Goal::Check => run.check(&mut report),
            Goal::Render => run.preview(&mut report, &mut self.pages),
            Goal::Write { keep_going } => {
                let worst = if keep_going {
                    Exit::Mistake
                } else {
                    Exit::Success
                };
                run.build(&mut report, &output, worst);
            }
        }
        report
    }
}

/// All that a run is given besides its project.
struct Run<'a> {
    options: &'a proof::Options,
    warnings: Severity,
    /// The choice of adapter, as it was written.
    choice: &'a str,
    engine: &'a Engine,
}

impl Run<'_> {
    fn cache(&self, project: &Project, kind: &str) -> Cache {
        Cache::new(self.options.use_cache.then_some(&project.root), kind)
    }

    fn prove(&self, report: &mut Report) {
        site::prepare_theme();
        report.outcome = proof::prove(&report.project, self.options, self.engine, &Progress::new());
        drop_follow_on_errors(&report.project, &mut report.outcome.diagnostics);
        report.faults.clone_from(&report.outcome.machine_faults);
        report.add(report.outcome.diagnostics.clone());
    }

    fn render(&self, report: &mut Report, earlier: &Rendered) -> Rendered {
        // Warnings that are denied show in the site, and those of rendering must stop it too.
        report.grade_warnings(self.warnings);
        let site = site::render(
            &report.project,
            &report.outcome,
            &report.diagnostics,
            &self.cache(&report.project, "formulas"),
            earlier,
        );
        report.add(site.diagnostics);
        report.grade_warnings(self.warnings);
        report.files = site.files;
        site.pages
    }

    fn check(&self, report: &mut Report) {
        self.prove(report);
        report.add(link_errors(
            &report.project,
            &report.outcome,
            &self.options.filters,
            &self.cache(&report.project, "formulas"),
        ));
    }

    fn preview(&self, report: &mut Report, pages: &mut Rendered) {
        self.prove(report);
        if self.options.not_before.is_some() && deadline::is_abandoned() {
            return;
        }
        // A preview is served from its own root, wherever the site will be.
        let base_url = &mut report.project.config.base_url;
        *base_url = base_url.as_ref().map(|_| "/".into());
        *pages = self.render(report, pages);
    }

    /// `worst` is the worst status with which the site is still written.
    fn build(&self, report: &mut Report, output: &Folder, worst: Exit) {
        let call = (self.options, self.warnings, self.choice);
        let last = LastBuild::new(self.cache(&report.project, "site"), report, &call);
        if last.repeat(report, self.engine, output) {
            return;
        }
        self.prove(report);
        let before_rendering = report.diagnostics.len();
        // If the output folder has lost a page that was to be kept, all are rendered.
        for earlier in [last.pages(), Rendered::new()] {
            report.diagnostics.truncate(before_rendering);
            let pages = self.render(report, &earlier);
            if report.exit() > worst {
                return;
            }
            let say_waiting = || terminal::note("waiting for another build of this site");
            match output.write(&report.files, &say_waiting) {
                Ok(Some(written)) => {
                    report.written = Some(written);
                    return last.replace(report, &pages);
                }
                Ok(None) => {}
                Err(error) => return report.add_output_error(error),
            }
        }
        unreachable!("a site with no kept page cannot have lost one");
    }
}

fn engine_for<'e>(
    kept: &'e mut Option<(String, Engine)>,
    common: &Common,
    project: &Project,
    goal: Goal,
) -> &'e (String, Engine) {
    // clap has already put the flag before the environment, in which an empty value means none.
    let called = common
        .adapter
        .as_deref()
        .filter(|choice| !choice.is_empty());
    let choice = called
        .or(project.config.adapter.as_deref())
        .unwrap_or("auto");
    kept.take_if(|(made_for, _)| made_for != choice);
    kept.get_or_insert_with(|| (choice.to_owned(), Engine::new(choice, goal != Goal::Check)))
}

/// On a page that lost a cell, a missing name or expectation is the same mistake over again.
fn drop_follow_on_errors(project: &Project, diagnostics: &mut Vec<Diagnostic>) {
    let incomplete: HashSet<FileId> = project
        .pages
        .iter()
        .filter(|page| page.incomplete)
        .filter_map(|page| page.file)
        .collect();
    diagnostics.retain(|diagnostic| {
        diagnostic
            .span
            .is_none_or(|span| !incomplete.contains(&span.file))
    });
}

/// What is wrong with the links and URLs of the pages that `filters` select.
fn link_errors(
    project: &Project,
    outcome: &Outcome,
    filters: &[String],
    formulas: &Cache,
) -> Vec<Diagnostic> {
    let mut errors = site::check_links(project, outcome, formulas);
    if !filters.is_empty() {
        let pages = project.pages.iter().filter(|page| {
            filters
                .iter()
                .any(|part| workspace::matches(project, page, part))
        });
        let files: HashSet<FileId> = pages.filter_map(|page| page.file).collect();
        errors.retain(|error| {
            let mut places = error
                .span
                .iter()
                .chain(error.related.iter().map(|(span, _)| span));
            places.any(|span| files.contains(&span.file))
        });
    }
    errors
}
