//! A page for a law that exists, with a call of each of its functions.

use std::fmt::Write;

use super::{NewFile, names};
use crate::diagnostic::Diagnostic;
use crate::project::{LawId, Page, Project};
use crate::workspace::{self, Definition};

const OPENING: &str = "\
Each proof below calls one function, and only claims that its result is finite. Put a stronger claim in its place:
a value that you know, a symmetry, or a limit.
";

/// `page` is the law's own, and has no Markdown yet.
pub fn page(project: &Project, page: &Page, law: LawId) -> Result<NewFile, Diagnostic> {
    let source = project.sources.get(project.laws[law].file);
    let filter = [source.path.clone()];
    let mut diagnostics = Vec::new();
    let laws = workspace::reference(project, &filter, None, &mut diagnostics);
    let functions: Vec<&Definition> = laws[law].functions().collect();
    let is_callable = |function: &&Definition| matches!(function.example, Some(Ok(_)));
    if !functions.iter().any(is_callable)
        && let Some(problem) = laws[law].problems.first()
    {
        return Err(problem
            .clone()
            .hint("no function of this module can be called until this is mended"));
    }

    let stem = page.route.last().expect("a law has a name");
    let mut text = format!(
        "# {}\n\n{OPENING}",
        names::escape_markdown(&names::title(stem))
    );
    let mut left_out = String::new();
    for function in functions {
        let name = &function.name;
        match &function.example {
            Some(Ok(call)) => text += &proof(function, call),
            Some(Err(reason)) => {
                _ = writeln!(left_out, "- `{name}`: {}", names::escape_markdown(reason))
            }
            None => unreachable!("every function was asked for its example"),
        }
    }
    if !left_out.is_empty() {
        text += &format!("\n## What cannot be called\n\n{left_out}");
    }
    let (path, _) = source
        .path
        .rsplit_once('.')
        .expect("a law's file has an ending");
    Ok((format!("{path}.md"), text))
}

fn proof(function: &Definition, call: &str) -> String {
    let name = &function.name;
    format!(
        "\n## Limit: `{name}` is finite at one input\n\n```proof\nlet result = {call};\nprint(result);\n\
         expect is_finite(result);\n```\n"
    )
}
