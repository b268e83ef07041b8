//! The line that ends a run.

use super::{Exit, Report};
use crate::cli::terminal::{self, BAD, GOOD};
use crate::proof::{Content, MutationReport, Portability, Status};

pub fn line(report: &Report) -> String {
    let errors = report
        .findings()
        .iter()
        .filter(|finding| finding.is_error())
        .count();
    let warnings = report.findings().len() - errors;
    let parts = [
        (errors > 0).then(|| counted(errors, "error")),
        (!report.outcome.pages.is_empty() || errors == 0).then(|| proofs(report)),
        report.outcome.has_searched.then(|| searches(report)),
        portability(report),
        report.outcome.mutation.as_ref().map(mutants),
        (warnings > 0).then(|| counted(warnings, "warning")),
        report.written.map(|written| {
            let folder = &report.project.config.output;
            match (written.changed, written.removed) {
                (0, 0) => format!("`{folder}` is up to date"),
                (changed, 0) => format!("{} written to `{folder}`", counted(changed, "file")),
                (changed, removed) => format!(
                    "{} written to `{folder}`, {removed} removed",
                    counted(changed, "file")
                ),
            }
        }),
    ];
    let parts = terminal::one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join("; "));
    let (style, verdict) = if report.exit() == Exit::Success {
        (GOOD, "ok")
    } else {
        (BAD, "failed")
    };
    format!(
        "{style}{verdict}{style:#}: {parts} ({:.2} s)",
        report.elapsed.as_secs_f64()
    )
}

fn proofs(report: &Report) -> String {
    let with = |status| {
        report
            .proofs()
            .filter(|(_, proof)| proof.status == status)
            .count()
    };
    let cached = report.proofs().filter(|(_, proof)| proof.cached).count();
    let mut text = format!("{} passed", counted(with(Status::Passed), "proof"));
    for (count, what) in [
        (with(Status::Failed), "failed"),
        (with(Status::Error), "not run"),
        (cached, "cached"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    if let Some(adapter) = &report.outcome.adapter {
        text += &format!(", on {}", adapter.name);
    }
    text
}

fn searches(report: &Report) -> String {
    let outputs = report.proofs().flat_map(|(_, proof)| &proof.outputs);
    let was_searched = outputs.filter_map(|output| match &output.content {
        Content::Expectation(found) if found.check.is_none() => Some(found.search.is_some()),
        _ => None,
    });
    let (searched, others): (Vec<bool>, Vec<bool>) = was_searched.partition(|searched| *searched);
    let searched = counted(searched.len(), "expectation");
    match others.len() {
        0 => format!("{searched} searched"),
        others => format!("{searched} searched, {others} cannot be"),
    }
}

fn portability(report: &Report) -> Option<String> {
    let outputs = report.proofs().flat_map(|(_, proof)| &proof.outputs);
    let verdicts = outputs.filter_map(|output| match &output.content {
        Content::Expectation(found) => found.portable.as_ref().map(Portability::name),
        _ => None,
    });
    let verdicts: Vec<&str> = verdicts.collect();
    let count = |name| verdicts.iter().filter(|verdict| **verdict == name).count();
    let [holding, failing, unknown] = ["holds", "fails", "unknown"].map(count);
    (!verdicts.is_empty()).then(|| {
        format!("on every GPU, {holding} shown to hold, {failing} to fail, and {unknown} unknown")
    })
}

fn mutants(mutation: &MutationReport) -> String {
    let tried = counted(mutation.tried, "mutant");
    let mut text = format!("{} of {tried} survived", mutation.survivors.len());
    for (count, what) in [
        (mutation.excused, "excused"),
        (mutation.undecided, "with no verdict"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
