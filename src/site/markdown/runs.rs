//! Stretches of plain prose, which Markdown hands over in pieces.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::Events;

/// Neighbouring events of text and of soft breaks, outside code, links and pictures.
#[derive(Default)]
pub struct Run {
    pub events: Range<usize>,
    pub text: String,
    /// Where each event starts in `text`, and in the file.
    starts: Vec<(usize, usize)>,
    /// The places in `text` of the signs that were written with a backslash or as an entity.
    escaped: Vec<usize>,
}

impl Run {
    /// Text that is no Markdown, and stands at `start` in its file.
    pub fn plain(text: &str, start: usize) -> Self {
        Self {
            text: text.to_owned(),
            starts: vec![(0, start)],
            ..Self::default()
        }
    }

    pub fn is_escaped(&self, at: usize) -> bool {
        self.escaped.binary_search(&at).is_ok()
    }

    /// Where a part of its text stands in the file.
    pub fn place(&self, part: Range<usize>) -> Range<usize> {
        let in_file = |at: usize, piece: usize| self.starts[piece].1 + at - self.starts[piece].0;
        let first = self
            .starts
            .partition_point(|(start, _)| *start <= part.start)
            - 1;
        let last = self
            .starts
            .partition_point(|(start, _)| *start < part.end)
            .max(first + 1)
            - 1;
        in_file(part.start, first)..in_file(part.end, last)
    }
}

/// The runs that hold any of `signs`, escaped or not, or any escape at all.
pub fn with_any(signs: &[char], text: &str, events: &Events<'_>) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut hidden = 0;
    let mut is_wanted = false;
    for (index, (event, range)) in events.iter().enumerate() {
        match event {
            Event::Text(words) if hidden == 0 => {
                is_wanted |= words.contains(signs) || text[..range.start].ends_with('\\');
                continue;
            }
            Event::SoftBreak if hidden == 0 => continue,
            Event::Start(Tag::CodeBlock(_) | Tag::Link { .. } | Tag::Image { .. }) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Link | TagEnd::Image) => hidden -= 1,
            Event::InlineHtml(tag) => match tag.split([' ', '>']).next() {
                Some("<code" | "<kbd" | "<samp" | "<a")
                    if events[index..].iter().take(64).any(is_closing_tag) =>
                {
                    hidden += 1
                }
                Some("</code" | "</kbd" | "</samp" | "</a") if hidden > 0 => hidden -= 1,
                _ => {}
            },
            _ => {}
        }
        if std::mem::take(&mut is_wanted) {
            runs.push(join(text, events, start..index));
        }
        start = index + 1;
    }
    runs
}

fn is_closing_tag((event, _): &(Event<'_>, Range<usize>)) -> bool {
    matches!(event, Event::InlineHtml(tag) if ["</code>", "</kbd>", "</samp>", "</a>"].contains(&&**tag))
}

fn join(text: &str, events: &Events<'_>, joined: Range<usize>) -> Run {
    let mut run = Run {
        events: joined.clone(),
        ..Run::default()
    };
    let mut last_end = 0;
    for (event, range) in &events[joined] {
        let words = if let Event::Text(words) = event {
            words
        } else {
            "\n"
        };
        let follows_backslash = last_end != range.start && text[..range.start].ends_with('\\');
        if follows_backslash || (text[range.start..].starts_with('&') && !words.starts_with('&')) {
            run.escaped.push(run.text.len());
        }
        run.starts.push((run.text.len(), range.start));
        run.text += words;
        last_end = range.end;
    }
    run
}
