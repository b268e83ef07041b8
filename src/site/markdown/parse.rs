//! A page's events, as the site needs them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Tag, TagEnd};

use super::{Events, math, raw_html};
use crate::project::markdown;

pub fn events(text: &str) -> Events<'_> {
    let mut events = joined(text);
    drop_front_matter(&mut events);
    keep_unknown_tags_in_headings_as_text(&mut events);
    with_math_fences_as_formulas(events)
}

fn with_math_fences_as_formulas(events: Events<'_>) -> Events<'_> {
    let mut read = Events::with_capacity(events.len());
    let mut events = events.into_iter();
    while let Some((event, range)) = events.next() {
        if !matches!(&event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.eq_ignore_ascii_case("math"))
        {
            read.push((event, range));
            continue;
        }
        let lines = events.by_ref().map_while(|(event, _)| {
            if let Event::Text(line) = event {
                Some(line.into_string())
            } else {
                None
            }
        });
        let block: String = lines.collect();
        // GitHub allows the dollars too.
        let latex = block
            .trim()
            .strip_prefix("$$")
            .and_then(|rest| rest.strip_suffix("$$"))
            .unwrap_or(&block);
        let formula = Event::DisplayMath(latex.to_owned().into());
        let paragraph = [
            Event::Start(Tag::Paragraph),
            formula,
            Event::End(TagEnd::Paragraph),
        ];
        read.extend(paragraph.map(|event| (event, range.clone())));
    }
    read
}

/// A title of the front matter as a heading that stands at `place`, if it holds a formula. Nothing else in it is Markdown.
pub fn title_with_formulas(title: &str, place: Range<usize>) -> Option<Events<'static>> {
    let heading = Tag::Heading {
        level: HeadingLevel::H1,
        id: None,
        classes: Vec::new(),
        attrs: Vec::new(),
    };
    let mut events = vec![(Event::Start(heading.clone()), place.clone())];
    let piece = |text: &str| (Event::Text(text.to_owned().into()), place.clone());
    let mut copied = 0;
    let formulas = joined(title)
        .into_iter()
        .filter(|(event, _)| matches!(event, Event::InlineMath(_)));
    for (formula, range) in formulas {
        events.push(piece(&title[copied..range.start]));
        // A formula is known by its start, which need only be its own and on the right line.
        events.push((
            formula.into_static(),
            place.start + range.start..place.start + range.end,
        ));
        copied = range.end;
    }
    events.extend([
        piece(&title[copied..]),
        (Event::End(heading.to_end()), place.clone()),
    ]);
    (copied > 0).then_some(events)
}

/// The lines of an HTML block become one event, because a tag may span several.
fn joined(text: &str) -> Events<'_> {
    let mut events = Events::new();
    for (event, range) in markdown::events(text) {
        match (events.last_mut(), event) {
            (Some((Event::Html(block), whole)), Event::Html(line)) => {
                *block =
                    (std::mem::replace(block, CowStr::Borrowed("")).into_string() + &line).into();
                whole.end = range.end;
            }
            (_, Event::InlineMath(between)) if math::is_prose(text, range.clone()) => {
                events.extend(between_dollars(text, &between, range));
            }
            (_, event) => events.push((event, range)),
        }
    }
    events
}

/// Reads again, as prose, what was taken for a formula.
fn between_dollars<'a>(text: &'a str, between: &str, range: Range<usize>) -> Events<'a> {
    // On a further line stand the marks of the lists and quotes around it.
    if text[range.clone()].contains('\n') {
        return vec![(Event::Text(format!("${between}$").into()), range)];
    }
    let last = range.end - 1;
    (markdown::parser(&text[range.start..last]).into_offset_iter())
        .filter(|(event, _)| {
            !matches!(
                event,
                Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)
            )
        })
        .map(|(event, place)| (event, range.start + place.start..range.start + place.end))
        .chain([(Event::Text("$".into()), last..range.end)])
        .collect()
}

fn drop_front_matter(events: &mut Events<'_>) {
    let mut inside = false;
    events.retain(|(event, _)| {
        inside |= matches!(event, Event::Start(Tag::MetadataBlock(_)));
        let is_kept = !inside;
        inside &= !matches!(event, Event::End(TagEnd::MetadataBlock(_)));
        is_kept
    });
}

/// A heading is a title, where `table<bob>` means what it says.
fn keep_unknown_tags_in_headings_as_text(events: &mut Events<'_>) {
    let mut in_heading = false;
    for (event, _) in events {
        match event {
            Event::Start(Tag::Heading { .. }) => in_heading = true,
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::InlineHtml(tag) if in_heading && !raw_html::is_formatting(tag) => {
                *event = Event::Text(tag.clone())
            }
            _ => {}
        }
    }
}
