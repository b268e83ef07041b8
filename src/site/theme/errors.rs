//! Puts tera's errors at their place in the author's templates.

use tera::ErrorKind;

use super::Theme;
use crate::diagnostic::{Diagnostic, Span};

impl Theme<'_> {
    /// `rendering` is the page's template, if one was running.
    pub(super) fn explain(&self, error: &tera::Error, rendering: Option<&str>) -> Vec<Diagnostic> {
        let one = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let place = report.span();
                self.at(
                    report.filename(),
                    place.start_line,
                    place.start_col,
                    report.message(),
                )
            }
            ErrorKind::CircularInclude {
                include_chain: chain,
                ..
            } => self.cycle("include", chain),
            ErrorKind::CircularExtend {
                tpl,
                inheritance_chain,
            } => self.cycle(
                "extends",
                &[std::slice::from_ref(tpl), inheritance_chain].concat(),
            ),
            ErrorKind::MissingParent { current, parent } => Diagnostic::error(
                self.mention(current, parent),
                format!("there is no template `{parent}` to extend"),
            ),
            other => return self.explain_text(other, rendering),
        };
        vec![one]
    }

    /// For an error that has no place, or has its places only in its text.
    fn explain_text(&self, error: &ErrorKind, rendering: Option<&str>) -> Vec<Diagnostic> {
        let text = error.to_string();
        let reports: Vec<_> = text
            .split("\n\n")
            .filter_map(|report| self.reported(report))
            .collect();
        if !reports.is_empty() {
            return reports;
        }
        let cause = match error {
            ErrorKind::Io(_) => super::guard::TOO_LARGE,
            _ => &text,
        };
        let subject = rendering.map_or("the templates".into(), |name| {
            format!("the template `{name}`")
        });
        let first_own = self.own.keys().next().copied();
        let suspect = rendering
            .filter(|name| self.own.contains_key(name))
            .or(first_own);
        let place = suspect.and_then(|name| self.mention(name, ""));
        vec![Diagnostic::error(
            place,
            format!("cannot use {subject}: {cause}"),
        )]
    }

    /// Errors about unknown names come only as text: `error: MESSAGE`, then `--> NAME:LINE:COLUMN`.
    fn reported(&self, report: &str) -> Option<Diagnostic> {
        let mut lines = report.lines();
        let message = lines.next()?.strip_prefix("error: ")?;
        let mut place = lines.next()?.trim().strip_prefix("--> ")?.rsplitn(3, ':');
        let column: usize = place.next()?.parse().ok()?;
        let line = place.next()?.parse().ok()?;
        Some(self.at(place.next()?, line, column.saturating_sub(1), message))
    }

    fn at(&self, name: &str, line: usize, column: usize, message: &str) -> Diagnostic {
        let Some((file, guarded)) = self.own.get(name) else {
            let error = Diagnostic::error(
                None,
                format!("in the built-in template `{name}`, line {line}: {message}"),
            );
            return error
                .hint("one of the project's templates lacks what this one needs, or uses it where it cannot work");
        };
        let offset = guarded.offset_in_source(line, column);
        Diagnostic::error(
            Span::new(*file, offset..offset),
            format!("in this template: {message}"),
        )
    }

    fn cycle(&self, tag: &str, chain: &[String]) -> Diagnostic {
        let place = chain
            .windows(2)
            .find_map(|pair| self.mention(&pair[0], &pair[1]));
        Diagnostic::error(
            place,
            format!(
                "this template expands without end, by `{tag}`: {}",
                chain.join(" → ")
            ),
        )
    }

    /// Where one of the project's templates first has `words`.
    fn mention(&self, name: &str, words: &str) -> Option<Span> {
        let (file, guarded) = self.own.get(name)?;
        let quoted = ['"', '\'', '`']
            .iter()
            .find_map(|quote| guarded.source.find(&format!("{quote}{words}{quote}")));
        Some(Span::new(
            *file,
            quoted
                .filter(|_| !words.is_empty())
                .map_or(0..0, |at| at..at + words.len() + 2),
        ))
    }
}
