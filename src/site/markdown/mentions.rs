//! Finds what prose says of labels and of cited works: `@eq-energy`, `\eqref{eq-energy}`, `[see @verlet1967, p. 98]`.

use std::ops::Range;

use pulldown_cmark::Event;

use super::Events;
use super::runs::{self, Run};
use crate::citation::{Citation, Item, Voice};
use crate::formula::ReferenceForm;

/// So that a page full of `[` is not searched to its end for each.
const LONGEST: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Mention {
    /// LaTeX's commands, which can only mean a label.
    Command { label: String, form: ReferenceForm },
    /// Pandoc's form, whose keys may be labels or works.
    Keys(Citation),
}

/// Gives each mention an event of text to itself, and that event's index.
pub fn isolate(text: &str, events: &mut Events<'_>) -> Vec<(usize, Mention)> {
    if !text.contains('@') && !text.contains("ref{") {
        return Vec::new();
    }
    let runs = runs::with_any(&['@', '\\'], text, events);
    let mut mentions = Vec::new();
    let mut old = std::mem::take(events).into_iter().enumerate().peekable();
    for run in runs {
        let found = find(&run);
        if found.is_empty() {
            continue;
        }
        while let Some((index, event)) = old.next_if(|(index, _)| *index < run.events.end) {
            events.extend((index < run.events.start).then_some(event));
        }
        let piece = |part: Range<usize>| {
            (
                Event::Text(run.text[part.clone()].to_owned().into()),
                run.place(part),
            )
        };
        let mut copied = 0;
        for (part, mention) in found {
            events.push(piece(copied..part.start));
            copied = part.end;
            mentions.push((events.len(), mention));
            events.push(piece(part));
        }
        events.push(piece(copied..run.text.len()));
    }
    events.extend(old.map(|(_, event)| event));
    mentions
}

/// Each mention, with its place in the run's text.
pub fn find(run: &Run) -> Vec<(Range<usize>, Mention)> {
    let mut found: Vec<(Range<usize>, Mention)> = Vec::new();
    for (at, sign) in run.text.match_indices(['@', '[', '\\']) {
        if run.is_escaped(at) || found.last().is_some_and(|(last, _)| at < last.end) {
            continue;
        }
        let read = match sign {
            "@" => narrative(run, at),
            "[" => parenthetical(run, at),
            _ => command(near(run, at)),
        };
        found.extend(read.map(|(length, mention)| (at..at + length, mention)));
    }
    found
}

fn near(run: &Run, at: usize) -> &str {
    &run.text[at..run.text.floor_char_boundary(at + LONGEST)]
}

fn command(text: &str) -> Option<(usize, Mention)> {
    let (name, rest) = text.split_once('{')?;
    let form = match name {
        "\\eqref" => ReferenceForm::Parenthesised,
        "\\ref" => ReferenceForm::Bare,
        _ => return None,
    };
    let (label, _) = rest.split_once('}')?;
    Some((
        name.len() + label.len() + 2,
        Mention::Command {
            label: label.trim().to_owned(),
            form,
        },
    ))
}

/// `@key`, or `@key [p. 12]`.
fn narrative(run: &Run, at: usize) -> Option<(usize, Mention)> {
    let (key, mut length) = key_at(run, at)?;
    let after = near(run, at + length);
    let locator = after
        .strip_prefix(" [")
        .and_then(|rest| Some(rest.split_once(']')?.0));
    let locator =
        locator.filter(|locator| !locator.contains(['@', '[']) && label_named(key).is_none());
    length += locator.map_or(0, |locator| locator.len() + " []".len());
    let suffix = locator.map_or_else(String::new, |locator| format!(", {locator}"));
    let item = Item {
        key: key.to_owned(),
        suffix,
        ..Item::default()
    };
    Some((
        length,
        Mention::Keys(Citation {
            items: vec![item],
            voice: Voice::Narrative,
        }),
    ))
}

/// `[see @a, p. 12; -@b]`
fn parenthetical(run: &Run, at: usize) -> Option<(usize, Mention)> {
    let inside = near(run, at + 1);
    let inside = &inside[..inside
        .find(['[', ']'])
        .filter(|&end| inside[end..].starts_with(']'))?];
    let mut items = Vec::new();
    let mut start = at + 1;
    for part in inside.split(';') {
        let sign = part.find('@')?;
        let (key, length) = key_at(run, start + sign)?;
        let prefix = &part[..sign];
        items.push(Item {
            prefix: prefix.trim_end_matches('-').trim().replace('\n', " "),
            key: key.to_owned(),
            suffix: part.get(sign + length..)?.trim_end().replace('\n', " "),
            hides_author: prefix.ends_with('-'),
        });
        start += part.len() + 1;
    }
    Some((
        inside.len() + 2,
        Mention::Keys(Citation {
            items,
            voice: Voice::Parenthetical,
        }),
    ))
}

/// The key after the `@` at `at`, and the length of both. Punctuation belongs to a key only inside it.
fn key_at(run: &Run, at: usize) -> Option<(&str, usize)> {
    let is_letter = |sign: char| sign.is_alphanumeric() || sign == '_';
    // An e-mail address has a Latin letter there. Chinese and Japanese put no space before a citation.
    let is_address = run.text[..at]
        .ends_with(|sign: char| (is_letter(sign) && sign < '\u{3000}') || sign == '/');
    if is_address || run.is_escaped(at) {
        return None;
    }
    let rest = near(run, at + 1);
    if let Some(braced) = rest.strip_prefix('{') {
        let (key, _) = braced.split_once('}')?;
        return Some((key, key.len() + "@{}".len()));
    }
    let ends_key = |&(offset, sign): &(usize, char)| {
        let is_inner = offset > 0
            && ":.#$%&-+?<>~/".contains(sign)
            && rest[offset + 1..].starts_with(is_letter);
        !is_letter(sign) && !is_inner
    };
    let length = rest
        .char_indices()
        .find(ends_key)
        .map_or(rest.len(), |(offset, _)| offset);
    (length > 0).then(|| (&rest[..length], 1 + length))
}

/// The label that a key means, if it starts as a label does. `@Fig-wake` may start a sentence.
pub fn label_named(key: &str) -> Option<String> {
    let (kind, rest) = key.split_at(key.find(['-', ':'])?);
    let kind = kind.to_lowercase();
    ["eq", "fig", "sec"]
        .contains(&kind.as_str())
        .then(|| kind + rest)
}
