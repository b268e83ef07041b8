//! Finds what has the look of a cell, a claim or a proof's heading, but is something else to Markdown.
//!
//! There are too many ways to hide a line to list them. So every such line is reported, unless it stands where an author
//! puts one on purpose: in a closed listing or a closed comment.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::proof_heading;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::markdown::Events;
use crate::project::{Role, fence};

/// What people type for a fence.
const MARKS: [char; 7] = ['`', '~', '\'', '"', '´', '‘', '’'];

/// What Markdown takes a line for.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// A cell or a heading, as it looks, or something that is shown or left out on purpose.
    Meant,
    /// Closed, and neither plain text nor the picture of a cell.
    Listing,
    UnclosedListing,
    IndentedListing,
    UnclosedComment,
    /// Its `-->` has more after it, and may be an arrow in the text.
    DoubtfulComment,
    Html,
    FrontMatter,
    Paragraph,
}

#[derive(Default)]
pub struct Hidden {
    pub cells: Vec<Diagnostic>,
    pub headings: Vec<Diagnostic>,
    /// The `expect` statements that stand in no cell.
    pub claims: Vec<Diagnostic>,
}

pub fn find(text: &str, file: FileId, events: &Events<'_>, role: Role) -> Hidden {
    let page = Page {
        text,
        file,
        blocks: blocks(text, events),
    };
    let cells = page.report(cell_opening, Page::hidden_cell);
    if role == Role::Live {
        return Hidden {
            cells,
            ..Hidden::default()
        };
    }
    Hidden {
        cells,
        headings: page.report(|line, _| heading_opening(line), Page::hidden_heading),
        claims: page.report(|line, _| claim_opening(line), Page::hidden_claim),
    }
}

/// A line without the marks of the lists and quotes around it, and without its indentation, visible or not.
fn content(line: &str) -> &str {
    line.trim_start_matches(|letter: char| {
        letter.is_whitespace()
            || letter.is_ascii_digit()
            || ">-+*.)\u{200b}\u{feff}".contains(letter)
    })
}

/// Where on the line a cell seems to open. `rest` is the text after the line.
fn cell_opening(line: &str, rest: &str) -> Option<usize> {
    let start = content(line);
    let info = start.trim_start_matches(MARKS);
    let marks = start[..start.len() - info.len()].chars().count();
    // With backticks after it too, it is inline code, which only a statement gives away.
    let is_fence = fence::opens_cell(start) && (!info.contains('`') || info.contains(';'));
    let is_mistyped = marks >= 2 && fence::kind(info.trim()).is_some();
    if is_fence || is_mistyped {
        return Some(line.len() - start.len());
    }
    let offset = line.find("```")?;
    let after = line[offset..].trim_start_matches('`');
    if after.starts_with("proof expect ") && after.contains(';') {
        return Some(offset);
    }
    // At the end of a sentence, it was meant as a fence if a closing one follows.
    let offset = line
        .rfind("```")
        .filter(|at| fence::kind(&line[at + 3..]).is_some())?;
    let next_fence = rest.lines().find(|line| line.contains("```"))?;
    (content(next_fence).trim_end() == "```").then_some(offset)
}

fn heading_opening(line: &str) -> Option<usize> {
    let start = content(line);
    let words = start.strip_prefix('#')?.trim_start_matches('#');
    proof_heading(words).map(|_| line.len() - start.len())
}

/// A line of prose may start with the word too, but has no comparison or does not end as a statement.
fn claim_opening(line: &str) -> Option<usize> {
    let start = content(line);
    let claim = start
        .strip_prefix("expect ")?
        .split("//")
        .next()?
        .trim_end();
    let is_code =
        claim.contains("==") || (claim.ends_with(';') && claim.contains(['<', '>', '(', '=']));
    is_code.then_some(line.len() - start.len())
}

/// The blocks that are not prose, in order.
fn blocks(text: &str, events: &Events<'_>) -> Vec<(Reading, Range<usize>)> {
    let is_fenced = |event: &Event<'_>| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    };
    // A block that is not closed takes the next one's opening fence, and so on, which leaves the last one over.
    let last_fenced = events.iter().rfind(|(event, _)| is_fenced(event));
    let spare_mark = last_fenced
        .map(|(_, range)| &text[range.clone()])
        .filter(|block| !is_closed(block))
        .map(fence::mark);
    let block = |(event, range): &(Event<'_>, Range<usize>)| {
        let reading = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                fenced(&text[range.clone()], info, spare_mark)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Reading::IndentedListing,
            Event::Start(Tag::HtmlBlock) => Reading::Html,
            Event::Start(Tag::MetadataBlock(_)) => Reading::FrontMatter,
            // The lines of one that is underlined are a paragraph's.
            Event::Start(Tag::Heading { .. }) if !text[range.clone()].trim_end().contains('\n') => {
                Reading::Meant
            }
            _ => return None,
        };
        Some((reading, range.clone()))
    };
    let mut blocks: Vec<_> = events.iter().filter_map(block).collect();
    blocks.sort_by_key(|(_, range)| range.start);
    blocks
}

fn fenced(block: &str, info: &str, spare_mark: Option<&str>) -> Reading {
    let language = fence::words(info).next();
    // A cell that is misspelt or never closed has an error of its own.
    if language.is_some_and(|language| {
        fence::kind(language).is_some() || fence::intended(language).is_some()
    }) {
        return Reading::Meant;
    }
    if !is_closed(block) || spare_mark == Some(fence::mark(block)) {
        return Reading::UnclosedListing;
    }
    let is_text = matches!(language, Some("text" | "txt" | "plain" | "md" | "markdown"));
    if is_text || block.lines().any(fence::opens_cell) {
        Reading::Meant
    } else {
        Reading::Listing
    }
}

/// Whether a fenced block ends at a fence of its own. With none it runs on to the end, or to that of a later block.
fn is_closed(block: &str) -> bool {
    let mark = fence::mark(block);
    let lines = block
        .lines()
        .skip(1)
        .map(|line| line.trim_matches([' ', '\t', '>']));
    let mut fences = lines.filter(|line| line.starts_with(mark));
    fences.clone().next().is_some() && fences.all(|line| fence::mark(line) == line)
}

/// What holds the line at `offset` of an HTML block, and how far.
fn within_html(text: &str, block: Range<usize>, offset: usize) -> (Reading, Range<usize>) {
    let before = &text[block.start..offset];
    let after = &text[offset..];
    let elements = [
        ("<!--", "-->", Reading::UnclosedComment),
        ("<pre", "</pre", Reading::Html),
    ];
    for (opening, closing, unclosed) in elements {
        let Some(start) = before
            .rfind(opening)
            .filter(|at| !before[*at..].contains(closing))
        else {
            continue;
        };
        // An end that belongs to a later one does not count.
        let next = after.find(opening).unwrap_or(after.len());
        return match after[..next].find(closing) {
            Some(end) => {
                let rest_of_line = after[end + closing.len()..].lines().next().map(str::trim);
                let is_arrow = closing == "-->"
                    && rest_of_line.is_some_and(|rest| !rest.is_empty() && !rest.starts_with('<'));
                let reading = if is_arrow {
                    Reading::DoubtfulComment
                } else {
                    Reading::Meant
                };
                (reading, block.start + start..offset + end)
            }
            None => (unclosed, block.start + start..block.end),
        };
    }
    (Reading::Html, block)
}

struct Page<'a> {
    text: &'a str,
    file: FileId,
    blocks: Vec<(Reading, Range<usize>)>,
}

impl Page<'_> {
    /// Judges each line in which `opening` finds something. A block that hides several is one mistake.
    fn report(
        &self,
        opening: impl Fn(&str, &str) -> Option<usize>,
        judge: impl Fn(&Self, Range<usize>, Reading, Range<usize>) -> Option<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let mut judged_until = 0;
        let mut next = 0;
        for whole in self.text.split_inclusive('\n') {
            let start = next;
            next += whole.len();
            let line = whole.trim_end();
            if start >= judged_until
                && let Some(offset) = opening(line, &self.text[next..])
            {
                let (reading, block) = self.reading(start + offset);
                judged_until = block.end;
                found.extend(judge(
                    self,
                    start + offset..start + line.len(),
                    reading,
                    block,
                ));
            }
        }
        found
    }

    /// With the block that makes it so.
    fn reading(&self, offset: usize) -> (Reading, Range<usize>) {
        let index = self
            .blocks
            .partition_point(|(_, block)| block.end <= offset);
        match self
            .blocks
            .get(index)
            .filter(|(_, block)| block.start <= offset)
        {
            Some((Reading::Html, block)) => within_html(self.text, block.clone(), offset),
            Some(found) => found.clone(),
            None => (Reading::Paragraph, offset..offset),
        }
    }

    fn hidden_cell(
        &self,
        line: Range<usize>,
        reading: Reading,
        block: Range<usize>,
    ) -> Option<Diagnostic> {
        let is_mistyped = fence::mark(&self.text[line.clone()]).len() < 3;
        let place = Span::new(self.file, line);
        let lost = |cause: &str, hint: &str| {
            let error =
                Diagnostic::error(place, format!("this cell would never run: {cause}")).hint(hint);
            match self.text[block.clone()].lines().next() {
                Some(first) => {
                    let opening = Span::new(self.file, block.start..block.start + first.len());
                    error.related(opening, "it starts here")
                }
                None => error,
            }
        };
        Some(match reading {
            Reading::Meant | Reading::Listing => return None,
            Reading::DoubtfulComment => {
                let end = Span::new(self.file, block.end..block.end + "-->".len());
                Diagnostic::warning(place, "this cell lies in a comment that may be closed only by chance")
                    .related(end, "this ends it")
                    .hint("end the comment above the cell, or with a `-->` that ends its line")
            }
            Reading::IndentedListing => Diagnostic::warning(place, "this cell is indented too far to run")
                .hint("indent it by fewer than four spaces; to only show a cell, put it inside a longer fence"),
            Reading::UnclosedListing => lost(
                "it lies in a block that is never closed",
                &fence::how_to_close(fence::mark(&self.text[block.clone()])),
            ),
            Reading::UnclosedComment => lost("it lies in a comment that is never closed", "end the comment with `-->`"),
            Reading::Html => lost(
                "Markdown is not read inside HTML",
                "leave a blank line before the cell's fence, and close any `<pre>`, `<script>` or `<style>` above it",
            ),
            Reading::FrontMatter => lost(
                "it lies in what is taken for front matter",
                "end the front matter with a line of `---`; for a rule at the top of a page, write `***`",
            ),
            Reading::Paragraph if is_mistyped => lost("a fence is three backticks", "open and close it with ```"),
            Reading::Paragraph => lost(
                "Markdown takes it for part of a paragraph",
                "give its fence a line of its own, indented with plain spaces just as far as the text above it",
            ),
        })
    }

    /// The cells under it still run, as part of the proof before.
    fn hidden_heading(
        &self,
        line: Range<usize>,
        reading: Reading,
        _: Range<usize>,
    ) -> Option<Diagnostic> {
        let hint = match reading {
            Reading::Paragraph => {
                "a heading is one to six `#` marks and a plain space, indented no further than the text above it"
            }
            Reading::Html => "leave a blank line between the HTML and it",
            Reading::FrontMatter => "end the front matter above it with a line of `---`",
            // Where these hide a proof, they hide its cell too.
            _ => return None,
        };
        let message = "this is not a heading, so it does not start a proof";
        Some(Diagnostic::warning(Span::new(self.file, line), message).hint(hint))
    }

    fn hidden_claim(
        &self,
        line: Range<usize>,
        reading: Reading,
        _: Range<usize>,
    ) -> Option<Diagnostic> {
        let warning = Diagnostic::warning(
            Span::new(self.file, line),
            "this `expect` is in no cell, so it never runs",
        )
        .hint(
            "to run it, put it in a fence marked `proof`; to only show it, mark the fence `text`",
        );
        (reading != Reading::Meant).then_some(warning)
    }
}
