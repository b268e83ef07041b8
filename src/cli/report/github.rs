//! The report as GitHub Actions' workflow commands, which annotate a pull request's lines.

use std::io::{self, Write};
use std::path::Path;

use super::{Report, proof_name};
use crate::diagnostic::Diagnostic;
use crate::project::paths;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let folder = folder_in_repository(&report.project.root);
    let mut annotate = |diagnostic: &Diagnostic, title: &str| {
        let place = diagnostic.span.map(|span| {
            let at = report.project.sources.locate(span);
            format!(
                "file={},line={},col={},",
                property(&format!("{folder}{}", at.path)),
                at.line,
                at.column
            )
        });
        let (place, severity) = (
            place.unwrap_or_default(),
            if diagnostic.is_error() {
                "error"
            } else {
                "warning"
            },
        );
        // The job's log shows only the message, so that holds the place as well.
        writeln!(
            out,
            "::{severity} {place}title={}::{}",
            property(title),
            message(&report.plain(diagnostic))
        )
    };
    for finding in report.findings() {
        annotate(finding, "docsite")?;
    }
    for (_, proof) in report.proofs() {
        proof
            .failures
            .iter()
            .try_for_each(|failure| annotate(failure, &proof_name(proof)))?;
    }
    report
        .survivors()
        .iter()
        .try_for_each(|mutant| annotate(&report.survival(mutant), "docsite"))
}

/// GitHub names files from the repository's root, which may be above the project's. Empty, or ends in a slash.
fn folder_in_repository(root: &Path) -> String {
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| Path::new(&path).canonicalize().ok());
    let above = workspace.filter(|workspace| root.starts_with(workspace) && root != workspace);
    above
        .map(|workspace| format!("{}/", paths::relative(&workspace, root)))
        .unwrap_or_default()
}

fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
