//! The report as JUnit XML: a suite for each page, a case for each proof.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, proof_name};
use crate::diagnostic::Diagnostic;
use crate::proof::Status;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: BTreeMap<&str, TestSuite> = BTreeMap::new();
    let mut names = HashSet::new();
    let mut add = |suite, name: &str, status| {
        // CI services take the cases of one name for one case, and may show only the one that passed.
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let mut candidates = [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .map(|name| xml_text(&name));
        let name = candidates.find(|name| names.insert((suite, name.clone())));
        let mut case = TestCase::new(name.expect("the numbers have no end"), status);
        case.set_classname(xml_text(suite));
        suites
            .entry(suite)
            .or_insert_with(|| TestSuite::new(xml_text(suite)))
            .add_test_case(case);
    };
    let not_run = [Diagnostic::error(
        None,
        "it could not be run: see the other errors",
    )];
    for (page, proof) in report.proofs() {
        let status = match proof.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed => unsuccessful(report, NonSuccessKind::Failure, &proof.failures),
            Status::Error => unsuccessful(report, NonSuccessKind::Error, &not_run),
        };
        add(&page.path, &proof_name(proof), status);
    }
    // Errors and mutants are cases too, or a project that does not compile would give an empty, green report.
    let errors = report
        .findings()
        .into_iter()
        .filter(|finding| finding.is_error());
    let errors = errors.map(|error| (NonSuccessKind::Error, error.clone()));
    let survivors = report
        .survivors()
        .iter()
        .map(|mutant| (NonSuccessKind::Failure, report.survival(mutant)));
    for (kind, diagnostic) in errors.chain(survivors) {
        let suite = diagnostic.span.map_or("docsite", |span| {
            &report.project.sources.get(span.file).path
        });
        let told = report.plain(&diagnostic);
        let name = told.split_once('\n').map_or(&*told, |(first, _)| first);
        add(suite, name, unsuccessful(report, kind, &[diagnostic]));
    }
    let mut document = quick_junit::Report::new("docsite");
    document.add_test_suites(suites.into_values());
    out.write_all(document.to_string().map_err(io::Error::other)?.as_bytes())
}

fn unsuccessful(report: &Report, kind: NonSuccessKind, reasons: &[Diagnostic]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(xml_text(
        reasons.first().map_or("", |reason| &reason.message),
    ));
    let described: Vec<_> = reasons.iter().map(|reason| report.plain(reason)).collect();
    status.set_description(xml_text(&described.join("\n\n")));
    status
}

/// quick-junit drops the control characters that XML cannot hold, but not these two.
fn xml_text(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
