//! The report for people: each mistake under its line of source.

use std::collections::HashMap;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::termcolor::Ansi;
use codespan_reporting::term::{self, Config};

use super::{Report, proof_name};
use crate::cli::terminal::{self, BAD};
use crate::diagnostic::{Diagnostic, FileId, Span};

/// A longer line, in bytes, would bury the message.
const LONGEST_LINE_SHOWN: usize = 400;

pub fn warnings(report: &Report) -> String {
    let mut printer = Printer::new(report);
    for warning in report
        .findings()
        .into_iter()
        .filter(|finding| !finding.is_error())
    {
        printer.print(warning, None);
    }
    printer.text
}

pub fn problems(report: &Report) -> String {
    let mut printer = Printer::new(report);
    for (_, proof) in report.proofs() {
        for failure in &proof.failures {
            printer.print(
                failure,
                Some(&format!(
                    "{} failed",
                    terminal::one_line(&quoted(&proof_name(proof)))
                )),
            );
        }
    }
    for error in report
        .findings()
        .into_iter()
        .filter(|finding| finding.is_error())
    {
        printer.print(error, None);
    }
    for mutant in report.survivors() {
        printer.text += &format!("{}\n", printable(&report.plain(&report.survival(mutant))));
    }
    if !report.survivors().is_empty() {
        printer.text += "\nStrengthen the proofs, or excuse a line with `// equivalent: reason`.\n";
    }
    printer.text
}

fn quoted(name: &str) -> String {
    format!("the proof \"{name}\"")
}

struct Printer<'a> {
    report: &'a Report,
    /// Only the files that are pointed into, since indexing a file's lines takes time.
    files: SimpleFiles<String, String>,
    ids: HashMap<FileId, usize>,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(report: &'a Report) -> Self {
        Self {
            report,
            files: SimpleFiles::new(),
            ids: HashMap::new(),
            text: String::new(),
        }
    }

    /// With a `headline`, the diagnostic's own message stands at its place in the source.
    fn print(&mut self, diagnostic: &Diagnostic, headline: Option<&str>) {
        let text = self.with_source(diagnostic, headline).unwrap_or_else(|| {
            let severity = if diagnostic.is_error() {
                format!("{BAD}error{BAD:#}")
            } else {
                "warning".into()
            };
            let headline = headline
                .map(|headline| format!("{headline}\n"))
                .unwrap_or_default();
            let body = printable(&(headline + &self.report.plain(diagnostic)));
            format!("{severity}: {}\n\n", body.replace('\n', "\n  = "))
        });
        self.text += &text;
    }

    fn with_source(&mut self, diagnostic: &Diagnostic, headline: Option<&str>) -> Option<String> {
        let (file, range) = self.place(diagnostic.span?)?;
        let message = printable(&diagnostic.message);
        let mut labels = vec![
            Label::primary(file, range).with_message(if headline.is_some() {
                &message
            } else {
                ""
            }),
        ];
        for (span, message) in &diagnostic.related {
            let (file, range) = self.place(*span)?;
            labels.push(Label::secondary(file, range).with_message(printable(message)));
        }
        let shown = if diagnostic.is_error() {
            codespan::Diagnostic::error()
        } else {
            codespan::Diagnostic::warning()
        };
        let shown = shown
            .with_message(headline.unwrap_or(&message))
            .with_labels(labels);
        let shown = shown.with_notes(
            diagnostic
                .hints
                .iter()
                .map(|hint| printable(hint))
                .collect(),
        );
        let mut out = Ansi::new(Vec::new());
        term::emit_to_write_style(&mut out, &Config::default(), &self.files, &shown).ok()?;
        String::from_utf8(out.into_inner()).ok()
    }

    /// The span as codespan names it, unless its lines are not worth showing.
    fn place(&mut self, span: Span) -> Option<(usize, std::ops::Range<usize>)> {
        let source = self.report.project.sources.get(span.file);
        let text = &source.text;
        let start = text.floor_char_boundary(span.start as usize);
        let end = text.ceil_char_boundary(span.end as usize).max(start);
        let first = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let last = text[end..].find('\n').map_or(text.len(), |at| end + at);
        if text.is_empty()
            || text[first..last]
                .lines()
                .any(|line| line.len() > LONGEST_LINE_SHOWN)
        {
            return None;
        }
        let add = || {
            self.files
                .add(terminal::one_line(source.path_on_disk()), printable(text))
        };
        Some((*self.ids.entry(span.file).or_insert_with(add), start..end))
    }
}

/// The text with no terminal escapes in it, and every other byte where it was.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_ascii_control() && c != '\n' && c != '\t',
        "?",
    )
}
