//! A page's formulas: which dollars make one, and what each is typeset as.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::Events;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::formula::{self, Formula, Label, Mode, Outcome, Typeset};
use crate::html::Text;
use crate::project::Project;
use crate::project::markdown::{Attributes, erase};
use crate::workspace::cache::{Cache, Key};

/// Each with its place, in the page's order.
pub type Formulas = Vec<(Span, Typeset)>;

/// Whether the dollar signs at the ends of `range` belong to prices (`$20-$30`, `5$/kg or 6$/kg`) or to a shell's
/// variables (`$HOME/$USER`).
pub fn is_prose(text: &str, range: Range<usize>) -> bool {
    let before = &text[..range.start];
    let after = &text[range.end..];
    let between = text[range].trim_matches('$');
    let is_digit = |letter: char| letter.is_ascii_digit();
    // A command or a script shows that LaTeX was meant, as in `$\pm$3` and `10$^3$`.
    let is_latex = between.starts_with(['\\', '^', '_', '`']);
    !is_latex
        && (after.starts_with(is_digit)
            || (before.ends_with(is_digit) && between.ends_with(is_digit))
            || (between.ends_with(['/', ':']) && after.starts_with(char::is_alphabetic)))
}

/// A formula with a mistake is reported, and stands as its source.
pub fn typeset(
    project: &Project,
    file: FileId,
    events: &mut Events<'_>,
    cache: &Cache,
    mistakes: &mut Vec<Diagnostic>,
) -> Formulas {
    let mut labels = take_labels(&project.sources.get(file).text, events);
    let mut places = Vec::new();
    let mut formulas = Vec::new();
    // A picture's description is plain text.
    let mut pictures = 0;
    for (event, range) in &*events {
        pictures += i32::from(matches!(event, Event::Start(Tag::Image { .. })));
        pictures -= i32::from(matches!(event, Event::End(TagEnd::Image)));
        let (latex, mode) = match event {
            Event::InlineMath(latex) if pictures == 0 => (latex, Mode::Inline),
            Event::DisplayMath(latex) if pictures == 0 => (latex, Mode::Display),
            _ => continue,
        };
        places.push(Span::new(file, range.clone()));
        formulas.push(Formula {
            latex,
            mode,
            label: labels.remove(&range.start),
        });
    }
    if formulas.is_empty() {
        return Vec::new();
    }

    let macros = &project.config.macros;
    let key = Key::of(&(&formulas, macros));
    let outcomes: Vec<Outcome> = cache.get(key).unwrap_or_else(|| {
        let outcomes = formula::typeset(&formulas, macros);
        cache.put(key, &outcomes);
        outcomes
    });
    let settle =
        |((place, formula), outcome): ((Span, Formula<'_>), Outcome)| {
            let typeset =
                outcome.unwrap_or_else(|cause| {
                    let error =
                        Diagnostic::error(place, format!("cannot typeset this formula: {cause}"));
                    let may_be_prose = project.sources.text(place).starts_with('$')
                        && formula.mode == Mode::Inline;
                    mistakes.push(error.maybe_hint(may_be_prose.then(|| {
                        "if this is not a formula, write each dollar sign as `\\$`".into()
                    })));
                    failed(formula)
                });
            (place, typeset)
        };
    places
        .into_iter()
        .zip(formulas)
        .zip(outcomes)
        .map(settle)
        .collect()
}

/// It keeps its labels, so that the references to it are not reported too.
fn failed(formula: Formula<'_>) -> Typeset {
    let inner = formula
        .latex
        .split("\\label{")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0.to_owned()));
    let mut names: Vec<String> = formula.label.into_iter().chain(inner).collect();
    names.dedup();
    Typeset {
        html: format!("<code class=\"error\">{}</code>", Text(formula.latex)),
        words: formula.latex.to_owned(),
        labels: names
            .into_iter()
            .map(|name| Label {
                name,
                number: "?".into(),
            })
            .collect(),
        references: Vec::new(),
    }
}

/// Takes the `{#eq-energy}` after each displayed formula out of the text. They are given by the start of their formula.
fn take_labels(text: &str, events: &mut Events<'_>) -> HashMap<usize, String> {
    let mut labels = HashMap::new();
    for index in 0..events.len() {
        let [(Event::DisplayMath(_), formula), after @ ..] = &mut events[index..] else {
            continue;
        };
        let rest = text[formula.end..].trim_start_matches([' ', '\t']);
        let rest = rest
            .strip_prefix('\n')
            .map_or(rest, |line| line.trim_start_matches([' ', '\t', '>']));
        if let Some(attributes) = Attributes::read(rest) {
            labels.insert(formula.start, attributes.id.to_owned());
            erase(
                text,
                after,
                formula.end..text.len() - rest.len() + attributes.length,
            );
        }
    }
    labels
}
