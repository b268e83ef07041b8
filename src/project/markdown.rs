//! The dialect of Markdown that pages are written in.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::formulas::{self, Formula};

/// Each event with its place in the file.
pub type Events<'a> = Vec<(Event<'a>, Range<usize>)>;

const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

/// A formula that hides the start of a fence makes the page be parsed again. Past this many, the rest stay as they are.
const MOST_PASSES: usize = 32;

/// Every reader of a page uses these events, so that all agree on where its cells stand.
pub fn events(text: &str) -> Events<'_> {
    let mut events: Events = parser(text).into_offset_iter().collect();
    let mut masks: BTreeMap<usize, Formula> = BTreeMap::new();
    let mut tried = HashSet::new();
    let mut masked = Cow::Borrowed(text);
    for _ in 0..MOST_PASSES {
        let found = formulas::find(&masked, &events).into_iter();
        let found: Vec<Formula> = found
            .filter(|formula| tried.insert(formula.whole.start))
            .collect();
        if found.is_empty() {
            break;
        }
        masks.extend(
            found
                .into_iter()
                .map(|formula| (formula.whole.start, formula)),
        );
        (*masked.to_mut(), events) = parse_masked(text, &mut masks);
    }
    for (event, range) in &mut events {
        if let Event::InlineMath(latex) | Event::DisplayMath(latex) = event
            && let Some(formula) = masks.remove(&range.start)
        {
            *latex = formula.latex.into();
        }
    }
    take_heading_ids(text, &mut events);
    events
}

/// Filled with letters, a formula holds nothing that Markdown would act on, and nothing moves. A mask that is still
/// not read as a formula is dropped, so that its letters are never shown.
fn parse_masked(text: &str, masks: &mut BTreeMap<usize, Formula>) -> (String, Events<'static>) {
    loop {
        let mut masked = text.to_owned();
        for Formula { whole, dollars, .. } in masks.values() {
            let letters = "x".repeat(whole.len() - 2 * dollars.len());
            masked.replace_range(whole.clone(), &format!("{dollars}{letters}{dollars}"));
        }
        let owned = |(event, range): (Event, _)| (event.into_static(), range);
        let events: Events = parser(&masked).into_offset_iter().map(owned).collect();
        let read = events
            .iter()
            .filter(|(event, _)| matches!(event, Event::InlineMath(_) | Event::DisplayMath(_)));
        let read: HashSet<&Range<usize>> = read.map(|(_, range)| range).collect();
        let before = masks.len();
        masks.retain(|_, formula| read.contains(&formula.whole));
        if masks.len() == before {
            return (masked, events);
        }
    }
}

/// Pandoc's `{#id .class key=value}`, of which only the id and a width mean anything here.
pub struct Attributes<'a> {
    pub id: &'a str,
    pub width: Option<&'a str>,
    /// Of all that is written, with its braces.
    pub length: usize,
}

impl<'a> Attributes<'a> {
    /// The attributes that `text` starts with, if they have an id.
    pub fn read(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix('{')?;
        let end = rest
            .find(['{', '}', '\n'])
            .filter(|&end| rest[end..].starts_with('}'))?;
        let mut words = rest[..end].split_whitespace();
        let id = words.next()?.strip_prefix('#')?;
        let is_name = id.starts_with(char::is_alphabetic)
            && id
                .chars()
                .all(|sign| sign.is_alphanumeric() || "-_:.".contains(sign));
        let width = words
            .find_map(|word| word.strip_prefix("width="))
            .map(|width| width.trim_matches(['"', '\'']));
        is_name.then_some(Self {
            id,
            width,
            length: end + 2,
        })
    }
}

/// Moves each heading's `{#id}` into its tag. pulldown-cmark's own option would also drop the end of `## The set {a, b}`.
fn take_heading_ids(text: &str, events: &mut Events<'_>) {
    let mut start = 0;
    for index in 0..events.len() {
        match events[index].0 {
            Event::Start(Tag::Heading { .. }) => start = index,
            Event::End(TagEnd::Heading(_)) => take_heading_id(text, &mut events[start..index]),
            _ => {}
        }
    }
}

fn take_heading_id(text: &str, heading: &mut [(Event<'_>, Range<usize>)]) {
    let [(Event::Start(Tag::Heading { id, .. }), whole), content @ ..] = heading else {
        return;
    };
    let Some((Event::Text(_), last)) = content.last() else {
        return;
    };
    let written = text[whole.start..last.end].trim_end();
    let Some(brace) = written
        .rfind("{#")
        .filter(|&brace| !written[..brace].ends_with('\\'))
    else {
        return;
    };
    let Some(attributes) =
        Attributes::read(&written[brace..]).filter(|read| brace + read.length == written.len())
    else {
        return;
    };
    *id = Some(attributes.id.to_owned().into());
    erase(
        text,
        content,
        whole.start + written[..brace].trim_end().len()..whole.end,
    );
}

/// Takes what stands at `gone` out of the events of text, each of which it holds, starts or ends.
pub fn erase(text: &str, events: &mut [(Event<'_>, Range<usize>)], gone: Range<usize>) {
    for (event, range) in events
        .iter_mut()
        .take_while(|(_, range)| range.start < gone.end)
    {
        if let Event::Text(words) = event
            && gone.start < range.end
        {
            *range = if range.start < gone.start {
                range.start..gone.start
            } else {
                gone.end.min(range.end)..range.end
            };
            *words = text[range.clone()].to_owned().into();
        }
    }
}

pub fn parser(text: &str) -> Parser<'_> {
    let mut options = DIALECT;
    options.set(
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS,
        text.starts_with("---"),
    );
    Parser::new_ext(text, options)
}

/// Respells the `---` rules that follow front matter as `***`, which means the same and moves nothing.
///
/// pulldown-cmark takes front matter anywhere in a file, so two rules would hide the proofs between them.
pub(super) fn protect_rules(text: &mut String) {
    if !text.starts_with("---") {
        return;
    }
    let body = match parser(text).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => range.end,
        _ => 0,
    };
    let rules: Vec<_> = Parser::new_ext(&text[body..], DIALECT)
        .into_offset_iter()
        .filter(|(event, _)| *event == Event::Rule)
        .map(|(_, range)| body + range.start..body + range.end)
        .collect();
    for rule in rules {
        let stars = text[rule.clone()].replace('-', "*");
        text.replace_range(rule, &stars);
    }
}
