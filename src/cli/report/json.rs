//! The report for programs. Keys may be added to it, never removed. A number that is not finite becomes `null`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use crate::cli::functions::Function;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::plan::AdapterInfo;
use crate::project::{Page, ProofKind};
use crate::proof::{self, Content, Printed, ProofResult, Status};

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    adapter: Option<&'a AdapterInfo>,
    diagnostics: Vec<Finding<'a>>,
    proofs: Vec<Proof<'a>>,
    mutants: Vec<Mutant<'a>>,
    mutation: Option<Mutation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<&'a [Function]>,
}

#[derive(Default, Serialize)]
struct Place<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

#[derive(Serialize)]
struct Remark<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Finding<'a> {
    severity: &'static str,
    #[serde(flatten)]
    remark: Remark<'a>,
    hints: &'a [String],
    related: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Proof<'a> {
    page: &'a str,
    line: usize,
    kind: ProofKind,
    title: &'a str,
    status: Status,
    cached: bool,
    expectations: Vec<Expectation<'a>>,
    prints: Vec<&'a Printed>,
    failures: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Expectation<'a> {
    line: usize,
    status: Status,
    checked: u64,
    failed: u64,
    used: Option<f64>,
    check: Option<&'a str>,
    search: Option<Search<'a>>,
    portable: Option<&'static str>,
    portable_doubt: Option<&'a str>,
}

#[derive(Serialize)]
struct Search<'a> {
    tried: u64,
    used: Option<f64>,
    inputs: BTreeMap<&'a str, &'a [f64]>,
}

#[derive(Serialize)]
struct Mutant<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    from: &'a str,
    to: &'a str,
}

#[derive(Serialize)]
struct Mutation {
    tried: usize,
    excused: usize,
    undecided: usize,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sources = &report.project.sources;
    let document = Document {
        format: 1,
        functions: report.functions.as_deref(),
        adapter: report.outcome.adapter.as_ref(),
        diagnostics: report
            .findings()
            .into_iter()
            .map(|diagnostic| finding(sources, diagnostic))
            .collect(),
        proofs: report
            .proofs()
            .map(|(page, result)| proof(sources, page, result))
            .collect(),
        mutants: report
            .survivors()
            .iter()
            .map(|survivor| mutant(sources, survivor))
            .collect(),
        mutation: report.outcome.mutation.as_ref().map(|all| Mutation {
            tried: all.tried,
            excused: all.excused,
            undecided: all.undecided,
        }),
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn place(sources: &Sources, span: Option<Span>) -> Place<'_> {
    let at = span.map(|span| sources.locate(span));
    at.map(|at| Place {
        file: Some(at.path),
        line: Some(at.line),
        column: Some(at.column),
    })
    .unwrap_or_default()
}

fn finding<'a>(sources: &'a Sources, diagnostic: &'a Diagnostic) -> Finding<'a> {
    let remark = |span, message| Remark {
        place: place(sources, span),
        message,
    };
    Finding {
        severity: if diagnostic.is_error() {
            "error"
        } else {
            "warning"
        },
        remark: remark(diagnostic.span, &diagnostic.message),
        hints: &diagnostic.hints,
        related: diagnostic
            .related
            .iter()
            .map(|(span, message)| remark(Some(*span), message))
            .collect(),
    }
}

fn search(found: &proof::Search) -> Search<'_> {
    let inputs = found.inputs.iter();
    Search {
        tried: found.tried,
        used: found.used,
        inputs: inputs.map(|input| (&*input.name, &*input.values)).collect(),
    }
}

fn mutant<'a>(sources: &'a Sources, mutant: &'a proof::Mutant) -> Mutant<'a> {
    Mutant {
        place: place(sources, Some(mutant.span)),
        from: sources.text(mutant.span),
        to: &mutant.to,
    }
}

fn proof<'a>(sources: &'a Sources, page: &'a Page, result: &'a ProofResult) -> Proof<'a> {
    let mut expectations = Vec::new();
    let mut prints = Vec::new();
    for output in &result.outputs {
        match &output.content {
            Content::Expectation(found) => expectations.push(Expectation {
                line: sources.locate(output.span).line,
                status: if found.passed {
                    Status::Passed
                } else {
                    Status::Failed
                },
                checked: found.checked,
                failed: found.failed,
                used: found.used,
                check: found.check.as_deref(),
                search: found.search.as_ref().map(search),
                portable: found.portable.as_ref().map(proof::Portability::name),
                portable_doubt: found.portable.as_ref().and_then(proof::Portability::doubt),
            }),
            Content::Print { values, .. } => prints.extend(values),
            Content::Plot(_) | Content::Quote(_) => {}
        }
    }
    Proof {
        page: &page.path,
        line: sources.locate(result.span).line,
        kind: result.kind,
        title: &result.title,
        status: result.status,
        cached: result.cached,
        expectations,
        prints,
        failures: result
            .failures
            .iter()
            .map(|failure| finding(sources, failure))
            .collect(),
    }
}
