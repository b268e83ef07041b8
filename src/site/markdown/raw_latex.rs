//! Finds the LaTeX that is in no formula, and so would be published as it is written.

use std::ops::Range;

use pulldown_cmark::Event;

use super::runs::{self, Run};
use super::{Events, raw_html};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::formulas::{environment, has_command, starts_line};

/// How far a closing delimiter is looked for.
const LONGEST: usize = 4000;

pub fn find(file: FileId, text: &str, events: &Events<'_>) -> Vec<Diagnostic> {
    let page = Page { file, text };
    let mut found = Vec::new();
    for run in runs::with_any(&['$', '\\'], text, events) {
        let signs = run.text.match_indices(['$', '\\', '(', '[']);
        // After one, the rest of its paragraph may be misread.
        found.extend(
            signs
                .into_iter()
                .find_map(|(at, _)| page.in_prose(&run, at)),
        );
    }
    for (event, range) in events {
        if let Event::Html(html) = event {
            found.extend(page.in_html(html, range));
        }
    }
    found
}

struct Page<'a> {
    file: FileId,
    text: &'a str,
}

impl Page<'_> {
    fn in_prose(&self, run: &Run, at: usize) -> Option<Diagnostic> {
        let start = run.place(at..at + 1).start;
        let rest = self
            .text
            .get(start..self.text.floor_char_boundary(start + LONGEST))?;
        let place = |length: usize| Span::new(self.file, start..start + length);
        if run.is_escaped(at) {
            return self.escaped_bracket(start, rest);
        }
        if let Some(name) = environment(rest) {
            let place = place("\\begin{}".len() + name.len());
            return Some(match starts_line(self.text, start) {
                true => Diagnostic::error(place, "this formula is never closed")
                    .hint(format!("end it with `\\end{{{name}}}`")),
                false => Diagnostic::warning(place, "this LaTeX is shown as it is written")
                    .hint("start a line with it, or put it between `$$`"),
            });
        }
        if let Some(after) = rest
            .strip_prefix('$')
            .filter(|after| !after.starts_with('$'))
        {
            let warning = || {
                Diagnostic::warning(place(1), "this `$` starts no formula, so its LaTeX is shown as it is written")
                    .hint("end it with a `$` in the same paragraph, with no digit after it, or write the sign as `\\$`")
            };
            return opens_latex(after).then(warning);
        }
        let line = rest.strip_prefix("$$")?.lines().next().unwrap_or("");
        let is_formula = (has_command(line) && !line.contains('$'))
            || (line.trim().is_empty() && starts_line(self.text, start));
        is_formula.then(|| {
            Diagnostic::error(place(2), "this formula is never closed")
                .hint("end it with `$$`, or write each dollar sign as `\\$`")
        })
    }

    /// `rest` starts at the bracket of a `\(` or a `\[`.
    fn escaped_bracket(&self, start: usize, rest: &str) -> Option<Diagnostic> {
        let (closer, dollars) = match rest.chars().next()? {
            '(' => ("\\)", "$"),
            '[' => ("\\]", "$$"),
            _ => return None,
        };
        let (latex, _) = rest[1..]
            .split_once(closer)
            .filter(|(latex, _)| has_command(latex) && !latex.contains('`'))?;
        let place = Span::new(self.file, start - 1..start + 1 + latex.len() + closer.len());
        let message = format!(
            "`\\{}` is an escape in Markdown, so this is not typeset",
            &rest[..1]
        );
        let latex = latex.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(Diagnostic::warning(place, message).hint(format!("write `{dollars}{latex}{dollars}`")))
    }

    fn in_html(&self, html: &str, range: &Range<usize>) -> Option<Diagnostic> {
        if !html.contains('$')
            || !has_command(html)
            || html.contains("<pre")
            || html.contains("<code")
        {
            return None;
        }
        let shown = raw_html::text(html).replace("$$", "$");
        let pieces: Vec<&str> = shown.split('$').collect();
        let latex = pieces[..pieces.len() - 1]
            .iter()
            .skip(1)
            .step_by(2)
            .find(|latex| has_command(latex))?;
        let start = range.start + self.text[range.clone()].find(latex).unwrap_or(0);
        let warning = Diagnostic::warning(
            Span::new(self.file, start..start),
            "a formula in a block of HTML is not typeset",
        );
        Some(
            warning.hint(
                "put a blank line between the tag and the text, which is then read as Markdown",
            ),
        )
    }
}

/// Whether a dollar sign before `text` is meant to open a formula, and is no price or shell's variable.
fn opens_latex(text: &str) -> bool {
    let line = text.split(['\n', '$', '`']).next().unwrap_or(text);
    let first_word = line.bytes().take_while(u8::is_ascii_alphabetic).count();
    let starts_well = line.starts_with('\\') || first_word == 1;
    starts_well && has_command(line)
}
