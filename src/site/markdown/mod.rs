//! Reads a page's Markdown: its events, its title, and its headings with their ids.

mod figures;
mod ids;
mod math;
pub mod mentions;
mod parse;
pub mod raw_html;
mod raw_latex;
pub mod runs;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use serde::Serialize;

use self::ids::Ids;
use self::mentions::Mention;
use crate::citation::Inline;
use crate::diagnostic::{Diagnostic, FileId, Span};
pub use crate::project::markdown::Events;
use crate::project::{Cell, Page, Project};
use crate::workspace::cache::Cache;

#[derive(Default, Serialize)]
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
    /// The ids of its headings, labels and raw HTML.
    pub anchors: BTreeSet<String>,
    pub labels: Vec<Label>,
    /// The plain text of each formula, reference and citation, by its start in the file.
    pub spoken: BTreeMap<usize, String>,
    /// The `li` element of each work that it cites.
    pub works: String,
    /// Its law's `Source:` line.
    pub source: Option<Inline>,
}

/// A name by which any page can refer to a place on this one. It is also the place's anchor.
#[derive(Serialize)]
pub struct Label {
    pub name: String,
    pub kind: LabelKind,
    /// A number, or a heading's words.
    pub shown: String,
    pub place: Span,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum LabelKind {
    Equation,
    Figure,
    Heading,
}

/// What becomes HTML only when every page has been read.
#[derive(Default)]
pub struct Pending {
    pub formulas: math::Formulas,
    /// Each with the index of its event.
    pub mentions: Vec<(usize, Mention)>,
    pub mistakes: Vec<Diagnostic>,
}

#[derive(Serialize)]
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
    cache: &Cache,
) -> (Events<'a>, Outline, Pending) {
    let mut outline = Outline {
        title: page.front_matter.title.clone(),
        ..Outline::default()
    };
    let Some(file) = page.file else {
        return (Events::new(), outline, Pending::default());
    };
    let text = &project.sources.get(file).text;
    let mut events = parse::events(text);
    let mut mistakes = raw_latex::find(file, text, &events);
    outline.typeset_title(page, &mut events);
    outline.labels = figures::number(page, file, text, &mut events);
    let formulas = math::typeset(project, file, &mut events, cache, &mut mistakes);
    let mentions = mentions::isolate(text, &mut events);

    for (place, formula) in &formulas {
        outline
            .spoken
            .insert(place.range().start, formula.words.clone());
        outline
            .labels
            .extend(formula.labels.iter().map(|label| Label {
                name: label.name.clone(),
                kind: LabelKind::Equation,
                shown: label.number.clone(),
                place: *place,
            }));
    }
    let mut ids = Ids::new(theme_ids);
    outline
        .labels
        .iter()
        .for_each(|label| ids.take(&label.name));
    for (event, _) in &events {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => {
                raw_html::ids(html).iter().for_each(|id| ids.take(id))
            }
            Event::Start(Tag::Heading { id: Some(id), .. }) => ids.take(id),
            _ => {}
        }
    }
    outline.read_headings(page, file, &events, &mut ids);
    outline.anchors = ids.into_all();
    mistakes.extend(outline.repeated_labels());
    (
        events,
        outline,
        Pending {
            formulas,
            mentions,
            mistakes,
        },
    )
}

impl Outline {
    /// A title with formulas becomes the first heading, unless that says the same already.
    fn typeset_title(&mut self, page: &Page, events: &mut Events<'_>) {
        let given = self
            .title
            .as_deref()
            .filter(|title| title.contains('$'))
            .zip(page.front_matter.get("title"));
        let Some(heading) =
            given.and_then(|(title, data)| parse::title_with_formulas(title, data.span.range()))
        else {
            return;
        };
        let first = blocks(events).next().map(|(block, _)| &events[block]);
        let is_repeated = first.is_some_and(|first| {
            first[0].0 == heading[0].0 && written_words(first) == written_words(&heading)
        });
        if !is_repeated {
            events.splice(..0, heading);
        }
        self.title = None;
    }

    fn read_headings(&mut self, page: &Page, file: FileId, events: &Events<'_>, ids: &mut Ids<'_>) {
        let wrappers = wrappers(events);
        let mut first_title = None;
        self.intro_end = events.len();
        for (block, depth) in blocks(events) {
            let (Event::Start(Tag::Heading { level, id, .. }), range) = &events[block.start] else {
                continue;
            };
            let content = block.start + 1..block.end;
            let level = *level as usize;
            let words = self.words(page, &events[content.clone()]);
            let proof = page
                .proofs
                .binary_search_by_key(&range.start, |proof| proof.heading.range().start)
                .ok();
            let is_title = depth == 0 && level == 1 && proof.is_none() && !words.is_empty();
            if is_title && first_title.is_none() {
                first_title = Some(self.headings.len());
            } else if depth == 0 && (level <= 2 || proof.is_some()) {
                // Raw HTML around a heading must not be cut in two.
                let wrapper = wrappers
                    .iter()
                    .find(|wrapper| wrapper.contains(&block.start));
                self.intro_end = self
                    .intro_end
                    .min(wrapper.map_or(block.start, |wrapper| wrapper.start));
            }
            self.labels.extend(id.as_ref().map(|id| Label {
                name: id.to_string(),
                kind: LabelKind::Heading,
                shown: words.clone(),
                place: Span::new(file, range.start..range.end - 1),
            }));
            let id = id.as_ref().map_or_else(
                || ids.for_heading(&written_words(&events[content.clone()])),
                ToString::to_string,
            );
            self.headings.push(Heading {
                level,
                id,
                words,
                content,
                proof,
            });
        }
        if let Some(first) = first_title {
            let words = &self.headings[first].words;
            let title = self.title.get_or_insert_with(|| words.clone());
            self.title_heading = (title == words).then_some(first);
        }
    }

    fn repeated_labels(&mut self) -> Vec<Diagnostic> {
        self.labels.sort_by_key(|label| label.place);
        let mut places = HashMap::new();
        let repeated = |label: &Label| {
            let earlier = places.insert(label.name.clone(), label.place)?;
            let error = Diagnostic::error(
                label.place,
                format!("this page has the label `{}` twice", label.name),
            );
            Some(error.related(earlier, "it is also here"))
        };
        self.labels.iter().filter_map(repeated).collect()
    }

    /// Reads the opening, and the headings again, now that references and citations have their words.
    pub fn finish(&mut self, page: &Page, events: &Events<'_>) {
        let is_paragraph = |(block, depth): &(Range<usize>, usize)| {
            *depth == 0 && events[block.start].0 == Event::Start(Tag::Paragraph)
        };
        let mut paragraphs = blocks(events)
            .filter(is_paragraph)
            .map(|(block, _)| self.words(page, &events[block]));
        self.opening = paragraphs
            .find(|words| !words.is_empty())
            .unwrap_or_default();
        for index in 0..self.headings.len() {
            self.headings[index].words =
                self.words(page, &events[self.headings[index].content.clone()]);
        }
    }

    /// Inline events as a reader would say them. A quoted value is not known yet, and stands as an ellipsis.
    fn words(&self, page: &Page, events: &[(Event<'_>, Range<usize>)]) -> String {
        let mut words = String::new();
        for (event, range) in events {
            match event {
                Event::Code(_) if cell_at(page, range.start).is_some() => words.push('…'),
                Event::Text(text) | Event::Code(text) => words += &text.replace('\n', " "),
                Event::InlineMath(_) | Event::DisplayMath(_) | Event::InlineHtml(_) => {
                    words.extend(self.spoken.get(&range.start).map(String::as_str))
                }
                Event::SoftBreak | Event::HardBreak => words.push(' '),
                _ => {}
            }
        }
        words.trim().to_owned()
    }
}

/// Each heading and paragraph, from the event that starts it up to the one that ends it, with how many blocks hold it.
fn blocks(events: &Events<'_>) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut depth = 0;
    let mut start = 0;
    events
        .iter()
        .enumerate()
        .filter_map(move |(index, (event, _))| {
            depth += usize::from(matches!(event, Event::Start(_)));
            depth -= usize::from(matches!(event, Event::End(_)));
            if matches!(event, Event::Start(Tag::Heading { .. } | Tag::Paragraph)) {
                start = index;
            }
            matches!(event, Event::End(TagEnd::Heading(_) | TagEnd::Paragraph))
                .then_some((start..index, depth))
        })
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
