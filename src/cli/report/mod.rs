//! What a run found, and the forms in which it is told.

mod github;
mod human;
mod json;
mod junit;
mod summary;

use std::collections::BTreeSet;
use std::time::Duration;

use super::arguments::Format;
use super::functions::Function;
use super::terminal;
use crate::diagnostic::{Diagnostic, Severity};
use crate::output::{self, Written};
use crate::project::{Page, Project};
use crate::proof::{Mutant, Outcome, ProofResult, Status};
use crate::site::Body;

/// The exit status. Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// A proof, a live check or a surviving mutant.
    Failure = 1,
    /// The sources, the configuration or the call.
    Mistake = 2,
    Machine = 3,
    Interrupted = 130,
}

#[derive(Debug, Default)]
pub struct Report {
    pub project: Project,
    pub outcome: Outcome,
    /// The mistakes and warnings of every step.
    pub diagnostics: Vec<Diagnostic>,
    /// What went wrong with the machine, in every step.
    pub faults: Vec<Diagnostic>,
    /// The site, if it was rendered.
    pub files: Vec<(String, Body)>,
    /// What `docsite functions` found.
    pub functions: Option<Vec<Function>>,
    pub written: Option<Written>,
    pub elapsed: Duration,
}

/// What is said when docsite itself panics.
pub fn internal_fault() -> Diagnostic {
    Diagnostic::error(None, "docsite stopped on a bug of its own")
        .hint("please report it, with the sources that cause it")
}

impl Report {
    pub fn of_mistake(error: Diagnostic) -> Self {
        Self {
            diagnostics: vec![error],
            ..Self::default()
        }
    }

    pub fn of_fault(fault: Diagnostic) -> Self {
        Self {
            faults: vec![fault],
            ..Self::default()
        }
    }

    pub fn add(&mut self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.extend(diagnostics);
    }

    /// Gives each warning so far this severity.
    pub fn grade_warnings(&mut self, severity: Severity) {
        for warning in self
            .diagnostics
            .iter_mut()
            .filter(|found| found.severity > severity)
        {
            warning.severity = severity;
            warning
                .hints
                .push("`--deny-warnings` makes this warning an error".into());
        }
    }

    pub fn add_output_error(&mut self, error: output::Error) {
        match error {
            output::Error::Refused(errors) => self.add(errors),
            output::Error::Machine(fault) => self.faults.push(fault),
        }
    }

    /// Whether every page was rendered, even if some show failures.
    pub fn has_site(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn has_failed_proof(&self) -> bool {
        self.proofs()
            .any(|(_, proof)| proof.status == Status::Failed)
    }

    pub fn exit(&self) -> Exit {
        let has_unrun_proof = self
            .proofs()
            .any(|(_, proof)| proof.status == Status::Error);
        if !self.faults.is_empty() {
            Exit::Machine
        } else if self.diagnostics.iter().any(Diagnostic::is_error) || has_unrun_proof {
            Exit::Mistake
        } else if self.has_failed_proof() || !self.survivors().is_empty() {
            Exit::Failure
        } else {
            Exit::Success
        }
    }

    /// Prints the report on standard output and the rest on standard error, and gives the exit status.
    pub fn deliver(&self, format: Format) -> Exit {
        match format {
            Format::Human => note_unless_empty(&human::warnings(self)),
            // These two are for a program to read, and whoever reads the log needs the reasons too.
            Format::Json | Format::Junit => _ = self.complain(),
            Format::Github => {}
        }
        let printed = self.print(format);
        if format != Format::Human {
            terminal::note(&summary::line(self));
        }
        self.exit().max(printed)
    }

    /// Prints only what belongs on standard output.
    pub fn print(&self, format: Format) -> Exit {
        match format {
            Format::Human => {
                terminal::print_styled(&format!("{}{}\n", self.problems(), summary::line(self)))
            }
            Format::Json => terminal::print(|out| json::write(self, out)),
            Format::Junit => terminal::print(|out| junit::write(self, out)),
            Format::Github => terminal::print(|out| github::write(self, out)),
        }
    }

    /// Tells everything on standard error, for a command whose standard output is something else.
    pub fn complain(&self) -> Exit {
        note_unless_empty(&(human::warnings(self) + &self.problems()));
        self.exit()
    }

    /// Every error, failed proof and surviving mutant, as styled text.
    pub fn problems(&self) -> String {
        human::problems(self)
    }

    /// The diagnostics and the faults, each once, in the order of their places.
    fn findings(&self) -> BTreeSet<&Diagnostic> {
        self.diagnostics.iter().chain(&self.faults).collect()
    }

    fn proofs(&self) -> impl Iterator<Item = (&Page, &ProofResult)> {
        let pages = self.project.pages.iter().zip(&self.outcome.pages);
        pages.flat_map(|(page, results)| results.proofs.iter().map(move |proof| (page, proof)))
    }

    fn survivors(&self) -> &[Mutant] {
        self.outcome
            .mutation
            .as_ref()
            .map_or(&[], |mutation| &mutation.survivors)
    }

    /// A surviving mutant, told as an error at its place.
    fn survival(&self, mutant: &Mutant) -> Diagnostic {
        let squeezed = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
        let from = squeezed(self.project.sources.text(mutant.span));
        let to = squeezed(&mutant.to);
        Diagnostic::error(
            mutant.span,
            format!("a mutant survived: `{from}` -> `{to}`"),
        )
    }

    /// A diagnostic without its source line: its place and message, then a line for each related place and hint.
    fn plain(&self, diagnostic: &Diagnostic) -> String {
        let at = |span| terminal::one_line(&self.project.sources.locate_on_disk(span).to_string());
        let place = diagnostic
            .span
            .map(|span| format!("{}: ", at(span)))
            .unwrap_or_default();
        let related = diagnostic
            .related
            .iter()
            .map(|(span, message)| format!("{}: {message}", at(*span)));
        let lines = [format!("{place}{}", diagnostic.message)]
            .into_iter()
            .chain(related);
        lines
            .chain(diagnostic.hints.iter().cloned())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// A proof as reports name it: "curve: the period".
fn proof_name(proof: &ProofResult) -> String {
    format!("{}: {}", proof.kind.name(), proof.title)
}

fn note_unless_empty(text: &str) {
    if let Some(text) = text.strip_suffix('\n') {
        terminal::note(text);
    }
}
