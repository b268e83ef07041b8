//! What stands under each cell: verdicts, printed values, plots and failures.

use serde::Serialize;

use super::highlight::{self, Dialect};
use super::markdown::Label;
use super::verdict::Verdict;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::html::{Text, put};
use crate::project::{Cell, CellKind, Page};
use crate::proof::{Content, Expectation, Output, PageResults, Portability, Search, Table};

/// In one place. The report has them all.
const MOST_PROBLEMS: usize = 20;
/// Under a proof that could not run, of the errors that the top of its page lists.
const MOST_CAUSES: usize = 3;

/// A page's results, sorted by where they are shown, with all that they quote of the sources.
#[derive(Serialize)]
pub struct Results<'a> {
    /// For each proof section.
    pub verdicts: Vec<Verdict>,
    cells: Vec<UnderCell<'a>>,
    /// For each proof section, the failures that stand in no cell, such as a fault in a law, as HTML.
    sections: Vec<String>,
    /// The errors that belong to no cell or proof, as HTML.
    pub elsewhere: String,
}

#[derive(Clone, Default, Serialize)]
struct UnderCell<'a> {
    /// Each with the text of its statement.
    outputs: Vec<(&'a Output, &'a str)>,
    problems: Vec<Problem>,
}

#[derive(Clone, Serialize)]
struct Problem {
    span: Option<Span>,
    html: String,
}

fn holds(outer: Span, inner: Option<Span>) -> bool {
    inner.is_some_and(|inner| {
        inner.file == outer.file && outer.range().contains(&inner.range().start)
    })
}

impl<'a> Results<'a> {
    pub fn new(
        sources: &'a Sources,
        page: &Page,
        results: &'a PageResults,
        errors: &[&'a Diagnostic],
    ) -> Self {
        let mut cells = vec![UnderCell::default(); page.cells.len()];
        for output in results
            .notes
            .iter()
            .chain(results.proofs.iter().flat_map(|proof| &proof.outputs))
        {
            if let Some(cell) = cells.get_mut(output.cell) {
                cell.outputs.push((output, sources.text(output.span)));
            }
        }
        let mut in_cells = vec![Vec::new(); page.cells.len()];
        let mut sections = vec![Vec::new(); page.proofs.len()];
        let mut elsewhere = Vec::new();
        let failures = results.proofs.iter().flat_map(|proof| {
            proof
                .failures
                .iter()
                .map(|failure| (proof.section, failure))
        });
        for (section, problem) in failures.chain(errors.iter().map(|error| (None, *error))) {
            let is_block = |cell: &Cell| cell.kind != CellKind::Quote;
            let cell = page
                .cells
                .iter()
                .position(|cell| is_block(cell) && holds(cell.element, problem.span));
            let place = match (cell, section.and_then(|section| sections.get_mut(section))) {
                (Some(cell), _) => &mut in_cells[cell],
                (None, Some(section)) => section,
                (None, None) => &mut elsewhere,
            };
            // Proofs that share a cell share its failures.
            if place.len() < MOST_PROBLEMS && !place.contains(&problem) {
                place.push(problem);
            }
        }
        let verdicts = Verdict::of_sections(page.proofs.len(), results);
        // A proof that could not run, for no mistake of its own cells, is given those of the laws.
        let is_in_a_law =
            |error: &&&Diagnostic| error.span.is_some_and(|span| Some(span.file) != page.file);
        for (section, _) in verdicts
            .iter()
            .enumerate()
            .filter(|(_, verdict)| **verdict == Verdict::Error)
        {
            let mut own_cells = page
                .cells
                .iter()
                .zip(&in_cells)
                .filter(|(cell, _)| cell.proof == Some(section));
            if own_cells.all(|(_, problems)| problems.is_empty()) {
                sections[section].extend(elsewhere.iter().filter(is_in_a_law).take(MOST_CAUSES));
            }
        }
        let written = |problem: &Diagnostic| Problem {
            span: problem.span,
            html: problems(sources, &[problem]),
        };
        for (cell, found) in cells.iter_mut().zip(in_cells) {
            cell.problems = found.into_iter().map(written).collect();
        }
        let sections = sections.iter().map(|found| problems(sources, found));
        Self {
            verdicts,
            cells,
            sections: sections.collect(),
            elsewhere: problems(sources, &elsewhere),
        }
    }

    pub fn quote(&self, cell: usize) -> Option<&str> {
        let quoted = |(output, _): &(&'a Output, _)| {
            if let Content::Quote(value) = &output.content {
                Some(&**value)
            } else {
                None
            }
        };
        self.cells[cell].outputs.iter().find_map(quoted)
    }

    pub fn write_section(&self, html: &mut String, section: usize) {
        *html += &self.sections[section];
    }

    /// `labels` give the numbers of its plots.
    pub fn write_cell(&self, html: &mut String, cell: usize, labels: &[Label]) {
        let UnderCell { outputs, problems } = &self.cells[cell];
        if outputs.is_empty() && problems.is_empty() {
            return;
        }
        let mut problems = Vec::from_iter(problems);
        html.push_str("<div class=\"results\">");
        for (output, statement) in outputs {
            match &output.content {
                Content::Expectation(expectation) => {
                    Self::write_expectation(html, expectation, statement);
                    let is_its_own = |problem: &mut &Problem| {
                        !expectation.passed && holds(output.span, problem.span)
                    };
                    problems
                        .extract_if(.., is_its_own)
                        .take(1)
                        .for_each(|problem| html.push_str(&problem.html));
                }
                Content::Print { text, tables, .. } => {
                    text.iter()
                        .for_each(|line| put!(html, "<p class=\"printed\">{}</p>", Text(line)));
                    tables.iter().for_each(|table| write_table(html, table));
                }
                Content::Plot(figure) => {
                    let label = labels
                        .iter()
                        .find(|label| Some(&label.name) == figure.id.as_ref());
                    html.push_str(&figure.to_html(label.map(|label| label.shown.as_str())));
                }
                Content::Quote(_) => {}
            }
        }
        problems
            .iter()
            .for_each(|problem| html.push_str(&problem.html));
        html.push_str("</div>");
    }

    fn write_expectation(html: &mut String, expectation: &Expectation, statement: &str) {
        let Expectation {
            passed,
            check,
            checked,
            failed,
            used,
            search,
            portable,
        } = expectation;
        let verdict = if *passed {
            Verdict::Passed
        } else {
            Verdict::Failed
        };
        put!(
            html,
            "<div class=\"expectation {0}\"><span class=\"verdict {0}\">{1}</span> <code>",
            verdict.class(),
            verdict.words()
        );
        match check {
            Some(name) => put!(html, "{}", Text(name)),
            None => highlight::kernel(html, &claim(statement), Dialect::Proof, &[]),
        }
        let noun = if check.is_some() { "step" } else { "element" };
        let some = if *failed > 0 && check.is_none() {
            format!("{} of ", grouped(*failed))
        } else {
            String::new()
        };
        put!(
            html,
            "</code> <span class=\"extent\">{some}{} {noun}{}",
            grouped(*checked),
            if *checked == 1 { "" } else { "s" }
        );
        if let Some(used) = used.filter(|used| !used.is_nan()) {
            let filled = (used * 100.0).clamp(0.0, 100.0);
            put!(
                html,
                " <span class=\"used\" style=\"--used:{filled:.0}%\">{} tolerance</span>",
                share(used)
            );
        }
        html.push_str("</span>");
        if let Some(search) = search {
            write_search(html, search);
        }
        if let Some(verdict) = portable {
            write_portability(html, verdict);
        }
        html.push_str("</div>");
    }
}

pub fn problems(sources: &Sources, problems: &[&Diagnostic]) -> String {
    let mut html = String::new();
    for problem in problems.iter().take(MOST_PROBLEMS) {
        write_problem(&mut html, sources, problem);
    }
    html
}

fn write_problem(html: &mut String, sources: &Sources, problem: &Diagnostic) {
    put!(
        html,
        "<div class=\"problem\"><p><strong>{}</strong>",
        Text(&problem.message)
    );
    if let Some(span) = problem.span {
        put!(
            html,
            " <span>{}</span>",
            Text(&sources.locate(span).to_string())
        );
    }
    html.push_str("</p>");
    if !problem.hints.is_empty() {
        put!(html, "<pre>{}</pre>", Text(&problem.hints.join("\n")));
    }
    html.push_str("</div>");
}

fn write_portability(html: &mut String, verdict: &Portability) {
    let sentence = match verdict {
        Portability::Holds => "It holds on every GPU that WGSL allows".into(),
        Portability::Fails => "It fails on a GPU that WGSL allows".into(),
        Portability::Unknown(reason) => format!("On other GPUs it is unknown: {reason}"),
    };
    put!(
        html,
        "<span class=\"portable\" data-portable=\"{}\">{}.</span>",
        verdict.name(),
        Text(&sentence)
    );
}

fn write_search(html: &mut String, search: &Search) {
    let tried = grouped(search.tried);
    match search.fails {
        true => put!(
            html,
            "<span class=\"searched\">A search of {tried} inputs found that it fails at "
        ),
        false => put!(
            html,
            "<span class=\"searched\">The worst of {tried} searched inputs is "
        ),
    }
    let inputs = search.inputs.iter();
    let inputs: Vec<String> = inputs
        .map(|input| format!("{} = {}", input.name, input.shown))
        .collect();
    put!(html, "<code>{}</code>", Text(&inputs.join(", ")));
    if let Some(used) = search.used.filter(|used| used.is_finite()) {
        put!(html, ", which uses {} tolerance", share(used));
    }
    html.push_str(".</span>");
}

/// What an `expect` statement claims, on one line and without its comments.
fn claim(statement: &str) -> String {
    let lines = statement
        .lines()
        .map(|line| line.split("//").next().unwrap_or_default());
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
    let claim = words.join(" ");
    claim
        .strip_prefix("expect")
        .unwrap_or(&claim)
        .trim_end_matches(';')
        .trim()
        .to_owned()
}

/// How much of a tolerance was used, to be followed by that word.
fn share(used: f64) -> String {
    match used {
        ..=0.0 => "0% of".into(),
        ..0.01 => "under 1% of".into(),
        ..=1.0 => format!("{:.0}% of", used * 100.0),
        ..10.0 => format!("{:.0}% of", (used * 100.0).ceil()),
        ..1e6 => format!("{} × the", grouped(used as u64)),
        _ => "far past the".into(),
    }
}

/// A count with its thousands marked.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

fn write_table(html: &mut String, table: &Table) {
    html.push_str("<div class=\"table values\" tabindex=\"0\"><table><thead><tr>");
    table
        .headings
        .iter()
        .for_each(|heading| put!(html, "<th>{}</th>", Text(heading)));
    html.push_str("</tr></thead><tbody>");
    for row in &table.rows {
        html.push_str("<tr>");
        row.iter()
            .for_each(|value| put!(html, "<td>{}</td>", Text(value)));
        html.push_str("</tr>");
    }
    html.push_str("</tbody></table>");
    if table.omitted > 0 {
        put!(
            html,
            "<p>and {} more {}</p>",
            grouped(table.omitted),
            if table.omitted == 1 { "row" } else { "rows" }
        );
    }
    html.push_str("</div>");
}
