//! The report as GitHub Actions' workflow commands, which annotate a pull request's lines.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Report, proof_name};
use crate::diagnostic::Diagnostic;
use crate::project::paths;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let root = &report.project.root;
    let repository = repository_of(root);
    let mut annotate = |diagnostic: &Diagnostic, title: &str| {
        let place = diagnostic.span.map(|span| {
            let at = report.project.sources.locate_on_disk(span);
            format!(
                "file={},line={},col={},",
                property(&path_in_repository(repository.as_deref(), root, at.path)),
                at.line,
                at.column
            )
        });
        let place = place.unwrap_or_default();
        let severity = if diagnostic.is_error() {
            "error"
        } else {
            "warning"
        };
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

/// The checkout that holds the project, which may lie above it.
fn repository_of(root: &Path) -> Option<PathBuf> {
    let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize();
    workspace.ok().filter(|folder| root.starts_with(folder))
}

/// GitHub names files from the repository's root. `path` is from the project's.
fn path_in_repository(repository: Option<&Path>, root: &Path, path: &str) -> String {
    let Some(repository) = repository else {
        return path.to_owned();
    };
    let whole = root.join(path);
    let leaves_project = whole.components().any(|part| part.as_os_str() == "..");
    let whole = if leaves_project {
        paths::resolve(&whole)
    } else {
        whole
    };
    paths::relative(repository, &whole)
}

fn message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
