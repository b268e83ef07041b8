//! `docsite functions`: lists each function with the proofs that reach it, and runs nothing.

use std::io::{self, Write};

use serde::Serialize;

use super::arguments::{Common, Format};
use super::report::{Exit, Report};
use super::{pipeline, terminal};
use crate::project::{Law, Project};
use crate::workspace::{self, Definition};

#[derive(Debug, Serialize)]
pub struct Function {
    name: String,
    /// As if under the laws folder.
    file: String,
    line: usize,
    stage: Option<&'static str>,
    callable: bool,
    reason: Option<String>,
    example: Option<String>,
    proofs: usize,
    /// Its file and line as an editor finds them.
    #[serde(skip)]
    place: String,
}

pub fn list(common: &Common, filters: &[String], format: Format) -> Exit {
    let (mut report, usable) = pipeline::open(common).load(&mut |_| {});
    let mut functions = Vec::new();
    if usable {
        let project = &report.project;
        let cache_root = (!common.no_cache).then_some(&project.root);
        let laws = workspace::reference(project, filters, cache_root, &mut report.diagnostics);
        for (law, facts) in project.laws.iter().zip(&laws) {
            let own = facts.functions();
            functions.extend(own.map(|function| Function::new(project, law, function)));
        }
    }
    let exit = report.complain();
    let printed = match format {
        Format::Human => terminal::print(|out| write(&functions, out)),
        _ => Report {
            functions: Some(functions),
            ..report
        }
        .print(format),
    };
    exit.max(printed)
}

impl Function {
    fn new(project: &Project, law: &Law, definition: &Definition) -> Self {
        let at = project.sources.locate_on_disk(definition.name_span);
        let example = definition.example.clone();
        let example = example.expect("every function was asked for its example");
        Self {
            name: definition.full_name.clone(),
            file: law.path.clone(),
            line: at.line,
            stage: definition.stage.map(|stage| stage.name()),
            callable: example.is_ok(),
            reason: example.clone().err(),
            example: example.ok(),
            proofs: definition.proofs.len(),
            place: format!("{}:{}", at.path, at.line),
        }
    }
}

fn write(functions: &[Function], out: &mut dyn Write) -> io::Result<()> {
    for function in functions {
        let stage = function.stage.map(|stage| format!(" ({stage})"));
        let proofs = match function.proofs {
            0 => "no proof".to_owned(),
            1 => "1 proof".to_owned(),
            count => format!("{count} proofs"),
        };
        let name = &function.name;
        let place = &function.place;
        let heading = format!("{place}: {name}{}: {proofs}", stage.unwrap_or_default());
        writeln!(out, "{}", terminal::one_line(&heading))?;
        if let Some(reason) = &function.reason {
            writeln!(
                out,
                "    no call can be made: {}",
                terminal::one_line(reason)
            )?;
        }
        if let Some(example) = function.example.as_ref().filter(|_| function.proofs == 0) {
            writeln!(out, "    {}", terminal::one_line(example))?;
        }
    }
    let count = |test: fn(&&Function) -> bool| functions.iter().filter(test).count();
    let reached = count(|function| function.proofs > 0);
    let callable = count(|function| function.callable);
    let all = functions.len();
    writeln!(
        out,
        "Proofs reach {reached} of {all} functions; {callable} can be called."
    )
}
