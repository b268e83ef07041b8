//! Numbers the pictures and plots that have a label.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Events, Label, LabelKind, written_words};
use crate::diagnostic::{FileId, Span};
use crate::html::Text;
use crate::project::markdown::{Attributes, erase};
use crate::project::{CellKind, Page};
use crate::syntax;

/// Puts each `![A caption](wake.png){#fig-wake}` in a figure, and gives the labels of all the page's figures.
pub fn number(page: &Page, file: FileId, text: &str, events: &mut Events<'_>) -> Vec<Label> {
    let pictures = labelled_pictures(text, events);
    let named = |picture: &Picture<'_>| {
        (
            picture.attributes.id.to_owned(),
            Span::new(file, events[picture.events.start].1.clone()),
        )
    };
    let cells = page
        .cells
        .iter()
        .filter(|cell| cell.kind == CellKind::Proof);
    let plots = cells.flat_map(|cell| syntax::plot_ids(&cell.code, cell.span));
    let mut figures: Vec<(String, Span)> = pictures.iter().map(named).chain(plots).collect();
    figures.sort_by_key(|(_, place)| *place);

    for picture in pictures.iter().rev() {
        let start = events[picture.events.start].1.start;
        let number = 1 + figures.partition_point(|(_, place)| place.range().start < start);
        picture.frame(number, text, events);
    }
    let label = |((name, place), number): (_, usize)| Label {
        name,
        place,
        kind: LabelKind::Figure,
        shown: number.to_string(),
    };
    figures.into_iter().zip(1..).map(label).collect()
}

struct Picture<'a> {
    /// From its start to its end, both included.
    events: Range<usize>,
    attributes: Attributes<'a>,
}

fn labelled_pictures<'a>(text: &'a str, events: &Events<'_>) -> Vec<Picture<'a>> {
    let mut pictures = Vec::new();
    let mut open = Vec::new();
    for (index, (event, range)) in events.iter().enumerate() {
        match event {
            Event::Start(Tag::Image { .. }) => open.push(index),
            Event::End(TagEnd::Image) => {
                if let Some(start) = open.pop()
                    && open.is_empty()
                    && let Some(attributes) = Attributes::read(&text[range.end..])
                {
                    pictures.push(Picture {
                        events: start..index + 1,
                        attributes,
                    });
                }
            }
            _ => {}
        }
    }
    pictures
}

impl Picture<'_> {
    fn frame(&self, number: usize, text: &str, events: &mut Events<'_>) {
        let Range { start, end } = self.events;
        let place = events[start].1.clone();
        erase(
            text,
            &mut events[end..],
            place.end..place.end + self.attributes.length,
        );
        let is_blank = |(event, _): &&(Event<'_>, _)| matches!(event, Event::Text(text) if text.trim().is_empty());
        let after = end + events[end..].iter().take_while(is_blank).count();
        let is_paragraph = matches!(
            (&events[start - 1].0, &events[after].0),
            (Event::Start(Tag::Paragraph), Event::End(TagEnd::Paragraph))
        );
        // A `figure` element would end the paragraph around it.
        let (replaced, figure, caption) = match is_paragraph {
            true => (start - 1..after + 1, "figure", "figcaption"),
            false => (start..end, "span", "span"),
        };

        let words = &events[start + 1..end - 1];
        let html = |html: String| (Event::InlineHtml(html.into()), place.clone());
        let colon = if words.is_empty() { "" } else { ": " };
        let mut framed = vec![
            html(format!(
                "<{figure} class=\"figure\" id=\"{}\"{}>",
                Text(self.attributes.id),
                self.style()
            )),
            events[start].clone(),
            (
                Event::Text(written_words(words).replace('\\', "").into()),
                place.clone(),
            ),
            events[end - 1].clone(),
            html(format!(
                "<{caption} class=\"caption\"><b>Figure {number}{colon}</b>"
            )),
        ];
        framed.extend_from_slice(words);
        framed.push(html(format!("</{caption}></{figure}>")));
        events.splice(replaced, framed);
    }

    fn style(&self) -> String {
        let is_length = |width: &&str| {
            width
                .bytes()
                .all(|sign| sign.is_ascii_alphanumeric() || b".%".contains(&sign))
        };
        match self.attributes.width.filter(is_length) {
            Some(pixels) if pixels.parse::<f32>().is_ok() => {
                format!(" style=\"--width:{pixels}px\"")
            }
            Some(width) => format!(" style=\"--width:{width}\""),
            None => String::new(),
        }
    }
}
