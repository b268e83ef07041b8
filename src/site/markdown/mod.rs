//! Reads a page's Markdown: its events, its title, and its headings with their ids.

mod ids;
pub mod math;
mod mathml;
pub mod raw_html;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use self::ids::Ids;
pub use crate::project::markdown::Events;
use crate::project::{Cell, Page, Project, markdown};

#[derive(Default)]
pub struct Outline {
    /// From the front matter or the first `#` heading.
    pub title: Option<String>,
    /// The first paragraph, as plain text.
    pub opening: String,
    pub headings: Vec<Heading>,
    /// The heading that is shown as the title, and so not where it stands.
    pub title_heading: Option<usize>,
    /// The event at which the text before the first `##` or proof ends.
    pub intro_end: usize,
    /// The ids of its headings and of its raw HTML.
    pub anchors: BTreeSet<String>,
}

pub struct Heading {
    pub level: usize,
    pub id: String,
    pub words: String,
    /// The events between its start and its end.
    pub content: Range<usize>,
    /// Its index among the page's proofs.
    pub proof: Option<usize>,
}

pub fn read<'a>(
    project: &'a Project,
    page: &Page,
    theme_ids: &HashSet<String>,
) -> (Events<'a>, Outline) {
    let mut events = parse(page.file.map_or("", |file| &project.sources.get(file).text));
    drop_front_matter(&mut events);
    let given_title = page.front_matter.title.clone();
    keep_unknown_tags_in_headings_as_text(&mut events);

    let mut ids = Ids::new(theme_ids);
    for (event, _) in &events {
        if let Event::Html(html) | Event::InlineHtml(html) = event {
            raw_html::ids(html).iter().for_each(|id| ids.take(id));
        }
    }
    let mut outline = Outline {
        intro_end: events.len(),
        ..Outline::default()
    };
    let (mut depth, mut start, mut first_title) = (0, 0, None);
    let wrappers = wrappers(&events);
    for (index, (event, range)) in events.iter().enumerate() {
        match event {
            Event::Start(tag) => {
                depth += 1;
                start = if matches!(tag, Tag::Heading { .. } | Tag::Paragraph) {
                    index
                } else {
                    start
                };
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        let content = start + 1..index;
        match event {
            Event::End(TagEnd::Paragraph) if depth == 0 && outline.opening.is_empty() => {
                outline.opening = words(page, &events[content]);
            }
            Event::End(TagEnd::Heading(level)) => {
                let (level, words) = (*level as usize, words(page, &events[content.clone()]));
                let proof = page
                    .proofs
                    .binary_search_by_key(&range.start, |proof| proof.heading.range().start)
                    .ok();
                let is_title = depth == 0 && level == 1 && proof.is_none() && !words.is_empty();
                if is_title && first_title.is_none() {
                    first_title = Some(outline.headings.len());
                } else if depth == 0 && (level <= 2 || proof.is_some()) {
                    // Raw HTML around a heading must not be cut in two.
                    let wrapper = wrappers.iter().find(|wrapper| wrapper.contains(&start));
                    let section = wrapper.map_or(start, |wrapper| wrapper.start);
                    outline.intro_end = outline.intro_end.min(section);
                }
                let id = ids.for_heading(&written_words(&events[content.clone()]));
                outline.headings.push(Heading {
                    level,
                    id,
                    words,
                    content,
                    proof,
                });
            }
            _ => {}
        }
    }
    let is_given = |&heading: &usize| {
        given_title
            .as_ref()
            .is_none_or(|title| *title == outline.headings[heading].words)
    };
    outline.title_heading = first_title.filter(is_given);
    outline.title =
        given_title.or_else(|| first_title.map(|heading| outline.headings[heading].words.clone()));
    outline.anchors = ids.into_all();
    (events, outline)
}

/// The events that each container of raw HTML holds, from the start of the block that opens it. Outer ones come first.
fn wrappers(events: &Events<'_>) -> Vec<Range<usize>> {
    let mut html = String::new();
    // For each block that lies in no other: where it ends in `html`, and its first event.
    let mut blocks: Vec<(usize, usize)> = Vec::new();
    let mut depth = 0;
    for (index, (event, _)) in events.iter().enumerate() {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Html(block) if depth == 1 => {
                html.push_str(block);
                blocks.push((html.len(), index - 1));
            }
            _ => {}
        }
    }
    let block_at = |offset: usize| {
        let block = blocks.get(blocks.partition_point(|(end, _)| *end <= offset));
        block.map_or(events.len(), |(_, event)| *event)
    };
    if blocks.is_empty() {
        return Vec::new();
    }
    // With this, one that is never closed ends past every block.
    html.push('\n');
    let containers = raw_html::containers(&html);
    containers
        .iter()
        .map(|container| block_at(container.start)..block_at(container.end - 1))
        .collect()
}

/// The page's cell that starts at `offset`, with its index.
pub fn cell_at(page: &Page, offset: usize) -> Option<(usize, &Cell)> {
    let index = page
        .cells
        .binary_search_by_key(&offset, |cell| cell.element.range().start)
        .ok()?;
    Some((index, &page.cells[index]))
}

/// The lines of an HTML block become one event, because a tag may span several.
fn parse(text: &str) -> Events<'_> {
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

/// Inline events as a reader would say them. A quoted value is not known yet, and stands as an ellipsis.
fn words(page: &Page, events: &[(Event<'_>, Range<usize>)]) -> String {
    let mut words = String::new();
    for (event, range) in events {
        match event {
            Event::Code(_) if cell_at(page, range.start).is_some() => words.push('…'),
            Event::Text(text) | Event::Code(text) => words.push_str(text),
            Event::InlineMath(latex) | Event::DisplayMath(latex) => {
                words.push_str(&math::words(latex))
            }
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            _ => {}
        }
    }
    words.trim().to_owned()
}

/// Inline events as they are written, without their marks, which is what GitHub makes an id of.
fn written_words(events: &[(Event<'_>, Range<usize>)]) -> String {
    let written = events.iter().map(|(event, _)| match event {
        Event::Text(text)
        | Event::Code(text)
        | Event::InlineMath(text)
        | Event::DisplayMath(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    });
    written.collect()
}
