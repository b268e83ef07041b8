//! Pages for results that are awkward to get from a real run. The rest is tested through the binary.

use super::{Body, Rendered, render};
use crate::diagnostic::{Diagnostic, Span};
use crate::plan::{AdapterInfo, AdapterKind};
use crate::project::{self, Project};
use crate::proof::{
    Content, Expectation, Listing, Outcome, Output, PageResults, ProofResult, Status,
};
use crate::workspace::cache::Cache;

const PAGE: &str = "# Drag\n\n## Curve: one\n\n```proof\nexpect a == b // why\n  within 1%;\n```\n\n\
                    ## Limit: two\n\n```proof\nexpect c;\n```\n";

fn project(files: &[(&str, &str)]) -> Project {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files.iter().chain(&[("docsite.json", "{}")]) {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    project::load(project::configure(&folder.path().canonicalize().unwrap())).project
}

fn drag() -> Project {
    project(&[
        ("laws/drag.trait", "namespace air;"),
        ("laws/drag.md", PAGE),
    ])
}

/// An outcome in which the first page has these proofs.
fn outcome(project: &Project, proofs: Vec<ProofResult>) -> Outcome {
    let mut pages: index_vec::IndexVec<_, _> = project
        .pages
        .iter()
        .map(|_| PageResults::default())
        .collect();
    pages[0].proofs = proofs;
    Outcome {
        pages,
        laws: project.laws.iter().map(|_| Default::default()).collect(),
        ..Outcome::default()
    }
}

/// The result of a section whose one cell holds one expectation.
fn proof(project: &Project, section: usize, status: Status, failed: u64, used: f64) -> ProofResult {
    let heading = &project.pages[0].proofs[section];
    let cell = &project.pages[0].cells[section];
    let expectation = Expectation {
        passed: failed == 0,
        check: None,
        search: None,
        portable: None,
        checked: 12_000,
        failed,
        used: Some(used),
    };
    ProofResult {
        warnings: Vec::new(),
        section: Some(section),
        kind: heading.kind,
        title: heading.title.clone(),
        span: heading.heading,
        status,
        cached: false,
        outputs: vec![Output {
            cell: section,
            span: cell.span,
            content: Content::Expectation(expectation),
        }],
        failures: Vec::new(),
        listings: Vec::new(),
    }
}

fn file(project: &Project, outcome: &Outcome, path: &str) -> String {
    let site = render(
        project,
        outcome,
        &outcome.diagnostics,
        &Cache::new(None, "formulas"),
        &Rendered::new(),
    );
    assert_eq!(site.diagnostics, []);
    match site.files.into_iter().find(|(found, _)| found == path) {
        Some((_, Body::Bytes { bytes, .. })) => String::from_utf8(bytes.to_vec()).unwrap(),
        _ => panic!("{path} is not written"),
    }
}

/// The page's words, with single spaces.
fn text(html: &str) -> String {
    let text: String = html
        .split('<')
        .filter_map(|piece| Some(piece.split_once('>')?.1))
        .collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_proof_with_no_result_is_never_shown_as_holding() {
    let project = drag();
    let outcome = outcome(&project, vec![proof(&project, 0, Status::Passed, 0, 0.434)]);
    let page = text(&file(&project, &outcome, "drag/index.html"));
    assert!(
        page.contains("holds a == b within 1% 12,000 elements 43% of tolerance"),
        "{page}"
    );
    assert!(
        page.contains("curve holds limit not run") && page.contains("Limit: two not run"),
        "{page}"
    );
    assert!(text(&file(&project, &outcome, "index.html")).contains("1 of 2 proofs hold"));
}

#[test]
fn failures_and_errors_stand_where_they_belong() {
    let project = drag();
    let cells = &project.pages[0].cells;
    let mut failed = proof(&project, 0, Status::Failed, 3, 1.001);
    let fault = Diagnostic::error(Span::new(project.laws[0].file, 10..13), "a fault");
    failed.failures = vec![
        Diagnostic::error(cells[0].span, "too far").hint("left: <1 m>"),
        fault,
    ];
    let broken = ProofResult {
        outputs: Vec::new(),
        ..proof(&project, 1, Status::Error, 0, 0.0)
    };
    let mut outcome = outcome(&project, vec![failed, broken]);
    outcome
        .diagnostics
        .push(Diagnostic::error(cells[1].span, "no such name"));

    let page = text(&file(&project, &outcome, "drag/index.html"));
    for wanted in [
        "Curve: one fails a fault laws/drag.trait:1:11",
        "3 of 12,000 elements 101% of tolerancetoo far laws/drag.md:6:1left: &lt;1 m&gt;",
        "Limit: two could not run expect c; no such name laws/drag.md:13:1",
    ] {
        assert!(page.contains(wanted), "{wanted} is not in: {page}");
    }
}

#[test]
fn each_listing_is_shown_once_and_a_large_one_gets_a_file() {
    let project = drag();
    let large = "fn large() { let a = 1.0; }\n".repeat(10_000);
    let listing = |wgsl: &str| Listing {
        name: "drag".into(),
        program: None,
        wgsl: wgsl.into(),
    };
    let listings = vec![listing("fn small() {}"), listing(&large)];
    let proofs = (0..2).map(|section| ProofResult {
        listings: listings.clone(),
        ..proof(&project, section, Status::Passed, 0, 0.0)
    });
    let outcome = outcome(&project, proofs.collect());

    let page = file(&project, &outcome, "drag/index.html");
    assert_eq!(
        (
            page.matches("WGSL for").count(),
            text(&page).matches("fn small").count()
        ),
        (2, 1)
    );
    let name = page
        .split('"')
        .find(|part| part.ends_with(".wgsl.txt"))
        .unwrap();
    assert_eq!(file(&project, &outcome, &format!("drag/{name}")), large);
    assert!(page.len() < 20_000);
}

#[test]
fn a_page_names_its_adapter_and_every_page_owns_up_to_the_interpreter() {
    let project = drag();
    let mut outcome = outcome(&project, vec![proof(&project, 0, Status::Passed, 0, 0.0)]);
    let adapter = |kind| AdapterInfo {
        name: "Card <9>".into(),
        backend: "metal".into(),
        kind,
        driver: String::new(),
    };
    outcome.adapter = Some(adapter(AdapterKind::Hardware));
    let page = file(&project, &outcome, "drag/index.html");
    assert!(page.contains("Card &lt;9&gt;, a hardware GPU") && !page.contains("interpreter"));

    outcome.adapter = Some(adapter(AdapterKind::Interpreter));
    for path in ["index.html", "drag/index.html"] {
        assert!(
            file(&project, &outcome, path).contains("interpreter, not on a GPU"),
            "{path}"
        );
    }
}
