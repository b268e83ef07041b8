//! Warns of widgets that compile, yet would not do what they seem to: a key that no keyboard sends, a scene that a slip
//! has cut in two, a default that its control cannot show.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::ir::{LiveWidget, Program};
use crate::plan::WidgetKind;
use crate::syntax::ast;

/// The values of `KeyboardEvent.key` on a common keyboard that are longer than a character, and our `Space`.
#[rustfmt::skip]
const NAMED_KEYS: &[&str] = &[
    "ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp", "Backspace", "CapsLock", "Clear", "ContextMenu", "Delete", "End",
    "Enter", "Escape", "Home", "Insert", "NumLock", "PageDown", "PageUp", "Pause", "PrintScreen", "ScrollLock", "Shift",
    "Space", "Tab", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
];

/// A widget, with the expression that it was written as.
#[derive(Clone, Copy)]
struct Written<'a> {
    widget: &'a LiveWidget,
    source: &'a ast::Expr,
}

impl<'a> Written<'a> {
    fn text(self, field: &str) -> Option<&'a str> {
        self.widget.text.get(field).map(String::as_str)
    }

    /// Where a field's value stands, or the whole widget if the field is not given by name.
    fn place(self, field: &str) -> Span {
        let ast::ExprKind::Call(_, arguments) = &self.source.kind else {
            return self.source.span;
        };
        let is_it = |argument: &&ast::Argument| {
            argument
                .name
                .as_ref()
                .is_some_and(|name| name.text() == field)
        };
        arguments
            .iter()
            .find(is_it)
            .map_or(self.source.span, |argument| argument.value.span)
    }

    /// As the page's script reads them: a slider has two, of which the first may itself be a comma.
    fn keys(self) -> Vec<&'a str> {
        let Some(text) = self.text("key") else {
            return Vec::new();
        };
        let comma = text.match_indices(',').find(|(at, _)| *at > 0);
        let keys = match comma.filter(|_| self.widget.kind == WidgetKind::Slider) {
            Some((at, _)) => vec![&text[..at], &text[at + 1..]],
            None => vec![text],
        };
        let named = |key: &'a str| {
            if key.trim().is_empty() {
                "Space"
            } else {
                key.trim()
            }
        };
        keys.into_iter().map(named).collect()
    }
}

pub fn find(program: &Program, widgets: &[LiveWidget], sources: &[&ast::Expr]) -> Vec<Diagnostic> {
    let widgets: Vec<Written> = widgets
        .iter()
        .zip(sources)
        .map(|(widget, source)| Written { widget, source })
        .collect();
    let mut warnings = keys(&widgets);
    for field in ["scene", "chart", "panel"] {
        warnings.extend(groups(&widgets, field));
    }
    warnings.extend(
        widgets
            .iter()
            .filter_map(|written| default_out_of_reach(program, *written)),
    );
    warnings
}

fn keys(widgets: &[Written]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut bound: BTreeMap<&str, Span> = BTreeMap::new();
    for written in widgets {
        let place = written.place("key");
        for key in written.keys() {
            let named = NAMED_KEYS
                .iter()
                .copied()
                .find(|name| name.eq_ignore_ascii_case(key));
            if named.is_none() && key.chars().count() > 1 {
                warnings.push(unknown_key(key, place));
            } else if let Some(first) = bound.insert(named.unwrap_or(key), place) {
                let warning = Diagnostic::warning(place, format!("the key `{key}` is used twice"));
                warnings.push(warning.related(first, "it is used here too"));
            }
        }
    }
    warnings
}

fn unknown_key(key: &str, place: Span) -> Diagnostic {
    let short = key.to_lowercase();
    let is_longer_form = |name: &&str| {
        let name = name.to_lowercase();
        name.starts_with(&short) || name.ends_with(&short)
    };
    let names = NAMED_KEYS.iter().copied();
    let hint = match nearest(key, names.clone()).or_else(|| names.clone().find(is_longer_form)) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "a key is one character, or a name such as `ArrowUp`, `PageDown` or `Space`, with no modifier".into(),
    };
    Diagnostic::warning(place, format!("no key is named `{key}`")).hint(hint)
}

/// Widgets with one name in `field` are shown together, so a slip in that name parts them.
fn groups(widgets: &[Written], field: &str) -> Vec<Diagnostic> {
    let mut groups: BTreeMap<&str, Vec<Written>> = BTreeMap::new();
    for &written in widgets {
        let is_member = field == "scene" && is_in_scene(written.widget);
        if let Some(name) = written.text(field).or(is_member.then_some("")) {
            groups.entry(name).or_default().push(written);
        }
    }
    let is_frame =
        |written: &&Written| field == "scene" && written.widget.kind == WidgetKind::Scene;
    // Of two names, that with a `scene` widget is the one that was meant, else the commoner, else the earlier.
    let weight = |members: &[Written]| {
        let is_framed = members.iter().any(|written| is_frame(&written));
        (
            is_framed,
            members.len(),
            std::cmp::Reverse(members[0].source.span),
        )
    };
    let mut warnings = Vec::new();
    for (name, members) in &groups {
        let place = members[0].place(field);
        let mut alike = groups.iter().filter(|(other, _)| is_slip(name, other));
        let is_blank = |written: &Written| {
            matches!(written.widget.kind, WidgetKind::Scene | WidgetKind::Pointer)
        };
        if let Some((meant, _)) = alike
            .clone()
            .find(|(_, others)| weight(others) > weight(members))
        {
            let warning = Diagnostic::warning(
                place,
                format!("`{name}` makes a {field} of its own, beside `{meant}`"),
            );
            warnings.push(warning.hint(format!(
                "did you mean `{meant}`? If not, give it a name less like that"
            )));
        } else if field == "scene" && members.iter().all(is_blank) && alike.next().is_none() {
            let warning = Diagnostic::warning(place, "nothing is drawn in this scene");
            warnings.push(warning.hint("a mark is drawn in the scene that its own `scene` names"));
        }
        let mut frames = members.iter().filter(is_frame);
        if let (Some(first), Some(second)) = (frames.next(), frames.next()) {
            let warning = Diagnostic::warning(
                second.place(field),
                "this scene has its `scene` widget already",
            );
            warnings.push(warning.related(first.place(field), "only this one is used"));
        }
    }
    warnings
}

fn is_in_scene(widget: &LiveWidget) -> bool {
    use WidgetKind::{Choice, Curve, Picture, Series, Slider, Toggle, Value};
    !matches!(
        widget.kind,
        Value | Series | Curve | Slider | Choice | Toggle | Picture
    )
}

/// Whether two names differ by a letter of a word, or by letter case. `x error` and `y error`, or `view 1` and `view 2`,
/// differ on purpose.
fn is_slip(name: &str, other: &str) -> bool {
    let words = |name: &str| -> Vec<String> {
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        words.map(str::to_lowercase).collect()
    };
    let is_near = |(one, other): (&String, &String)| {
        let is_word = |word: &str| word.chars().all(char::is_alphabetic);
        let is_long = one.chars().count().max(other.chars().count()) >= 4;
        one == other
            || (is_word(one)
                && is_word(other)
                && is_long
                && strsim::damerau_levenshtein(one, other) == 1)
    };
    let ours = words(name);
    let theirs = words(other);
    name != other && ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_near)
}

fn default_out_of_reach(program: &Program, written: Written) -> Option<Diagnostic> {
    // What the state starts with, unless it is computed.
    let initial = |name: &str| {
        let field = written.widget.fields.get(name)?;
        let column = &program.columns[field.column];
        let is_set = |steps| {
            crate::ir::Access::of(steps)
                .changes()
                .contains(&field.column)
        };
        let is_computed = [&program.start, &program.main, &program.show]
            .into_iter()
            .any(|steps| is_set(steps));
        (!is_computed).then(|| column.initial(1)[field.offset] as f32)
    };
    let (reach, control) = match written.widget.kind {
        WidgetKind::Slider => (initial("low")?..=initial("high")?, "the slider's range"),
        WidgetKind::Choice => (
            0.0..=written.text("options")?.matches(',').count() as f32,
            "the options, which count from 0",
        ),
        _ => return None,
    };
    let message = format!("this field's default lies outside {control}");
    let warning = Diagnostic::warning(written.place("quantity"), message)
        .hint("the control would show one value while the program runs with another");
    (!reach.contains(&initial("quantity")?)).then_some(warning)
}
