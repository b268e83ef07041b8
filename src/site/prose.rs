//! Writes a page's Markdown as HTML, with each cell's results in place.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, Tag, TagEnd, html::push_html};
use serde::Serialize;

use super::markdown::{Events, Heading, Outline, cell_at, raw_html};
use super::results::Results;
use super::verdict::Verdict;
use super::{highlight, url};
use crate::html::{Text, put};
use crate::project::{Cell, CellKind, Page};

#[derive(Default, Serialize)]
pub struct Prose {
    /// Both are empty unless a heading gave the title.
    pub title_html: String,
    pub title_id: String,
    pub intro: String,
    pub body: String,
    pub contents: Vec<Entry>,
}

/// A heading in the page's contents.
#[derive(Serialize)]
pub struct Entry {
    level: usize,
    url: String,
    html: String,
    /// Empty unless it starts a proof.
    status: &'static str,
}

pub fn write(page: &Page, events: &Events<'_>, outline: &Outline, results: &Results<'_>) -> Prose {
    let mut writer = Writer {
        page,
        events,
        outline,
        results,
        notes: Notes::default(),
        prose: Prose::default(),
    };
    writer.prose.intro = writer.html(0..outline.intro_end);
    writer.prose.body = writer.html(outline.intro_end..events.len());
    writer.works();
    writer.footnotes();
    // A licence in a comment is no introduction.
    if raw_html::is_comment(&writer.prose.intro) {
        writer
            .prose
            .body
            .insert_str(0, &std::mem::take(&mut writer.prose.intro));
    }
    writer.prose
}

#[derive(Default)]
struct Notes {
    /// By label in lower case, counted in the order of first use.
    numbers: HashMap<String, usize>,
    /// The events of each definition.
    definitions: Vec<(String, Range<usize>)>,
}

impl Notes {
    /// A note's number, and whether this is its first use.
    fn number(&mut self, label: &str) -> (usize, bool) {
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(label.to_lowercase()).or_insert(next);
        (number, number == next)
    }
}

struct Writer<'a> {
    page: &'a Page,
    events: &'a Events<'a>,
    outline: &'a Outline,
    results: &'a Results<'a>,
    notes: Notes,
    prose: Prose,
}

impl<'a> Writer<'a> {
    fn html(&mut self, range: Range<usize>) -> String {
        let events = self.adapt(range);
        let mut html = String::new();
        push_html(&mut html, events.into_iter());
        html
    }

    /// Replaces the events that need more than pulldown-cmark's own HTML.
    fn adapt(&mut self, range: Range<usize>) -> Vec<Event<'a>> {
        let mut adapted = Vec::with_capacity(range.len());
        let mut next = range.start;
        let mut pictures = 0;
        while let Some((event, place)) = self.events[..range.end].get(next) {
            let start = next;
            next += 1;
            let mut content = || {
                next = self.end_of(start) + 1;
                start + 1..next - 1
            };
            let html = match event {
                Event::Start(Tag::Heading { .. }) => {
                    let content = content();
                    self.heading(content)
                }
                Event::Start(Tag::CodeBlock(kind)) => self.code_block(kind, place.start, content()),
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    let content = content();
                    self.notes.definitions.push((label.to_string(), content));
                    continue;
                }
                Event::FootnoteReference(label) if pictures == 0 => {
                    let (number, first) = self.notes.number(label);
                    let id = if first {
                        format!(" id=\"use:{number}\"")
                    } else {
                        String::new()
                    };
                    format!(
                        "<sup><a{id} href=\"#note:{number}\" role=\"doc-noteref\">{number}</a></sup>"
                    )
                }
                Event::Code(_) if let Some((index, cell)) = cell_at(self.page, place.start) => {
                    let expression = Text(cell.code.trim());
                    match self.results.quote(index) {
                        Some(value) if pictures > 0 => value.to_owned(),
                        Some(value) => format!(
                            "<span class=\"quote\" title=\"{expression}\">{}</span>",
                            Text(value)
                        ),
                        None => format!(
                            "<code class=\"error\" title=\"This has no value\">{expression}</code>"
                        ),
                    }
                }
                Event::Start(Tag::BlockQuote(Some(kind))) => {
                    let name = alert_name(*kind);
                    format!(
                        "<div class=\"alert {}\" role=\"note\"><p class=\"label\">{name}</p>",
                        name.to_lowercase()
                    )
                }
                Event::End(TagEnd::BlockQuote(Some(_))) => "</div>\n".into(),
                Event::TaskListMarker(true) => {
                    "<input type=\"checkbox\" aria-label=\"Done\" disabled checked> ".into()
                }
                Event::TaskListMarker(false) => {
                    "<input type=\"checkbox\" aria-label=\"Done\" disabled> ".into()
                }
                Event::Start(Tag::Table(_)) => {
                    adapted.extend([
                        Event::Html("<div class=\"table\" tabindex=\"0\">".into()),
                        event.clone(),
                    ]);
                    continue;
                }
                Event::End(TagEnd::Table) => {
                    adapted.push(event.clone());
                    "</div>\n".into()
                }
                _ => {
                    pictures += i32::from(matches!(event, Event::Start(Tag::Image { .. })));
                    pictures -= i32::from(matches!(event, Event::End(TagEnd::Image)));
                    adapted.push(event.clone());
                    continue;
                }
            };
            adapted.push(Event::InlineHtml(html.into()));
        }
        adapted
    }

    /// The event that ends the one at `start`.
    fn end_of(&self, start: usize) -> usize {
        let mut depth = 0;
        let closes = |(event, _): &(Event<'_>, _)| {
            depth += i32::from(matches!(event, Event::Start(_)))
                - i32::from(matches!(event, Event::End(_)));
            depth == 0
        };
        start
            + self.events[start..]
                .iter()
                .position(closes)
                .expect("every element has its end")
    }

    fn heading(&mut self, content: Range<usize>) -> String {
        let index = self
            .outline
            .headings
            .partition_point(|heading| heading.content.start < content.start);
        let Heading {
            level,
            id,
            words,
            proof,
            ..
        } = &self.outline.headings[index];
        let inner = self.html(content);
        if self.outline.title_heading == Some(index) {
            self.prose.title_html = inner;
            self.prose.title_id = id.clone();
            return String::new();
        }
        let address = format!("#{}", url::encode(id));
        let verdict = proof.map(|proof| self.results.verdicts[proof]);
        if (*level <= 3 || proof.is_some()) && !words.is_empty() {
            // An entry is itself a link, and no id may stand twice.
            let plain = inner.contains("<a") || !raw_html::ids(&inner).is_empty();
            let html = if plain {
                Text(words).to_string()
            } else {
                inner.clone()
            };
            let status = verdict.map_or("", Verdict::class);
            self.prose.contents.push(Entry {
                level: (*level).clamp(2, 3),
                url: address.clone(),
                html,
                status,
            });
        }

        let anchor = format!(
            "<a class=\"anchor\" href=\"{address}\" aria-label=\"Link to this section\"></a>"
        );
        let (Some(proof), Some(verdict)) = (proof, verdict) else {
            return format!("<h{level} id=\"{id}\">{inner}{anchor}</h{level}>\n");
        };
        let inner = match inner.split_once(':') {
            Some((kind, title)) if !kind.contains('<') => {
                format!("<span class=\"kind\">{kind}:</span>{title}")
            }
            _ => inner,
        };
        let mut html =
            format!("<div class=\"claim\"><h{level} id=\"{id}\">{inner}{anchor}</h{level}>");
        put!(
            html,
            " <span class=\"verdict badge {}\">{}</span></div>\n",
            verdict.class(),
            verdict.words()
        );
        self.results.write_section(&mut html, *proof);
        html
    }

    fn code_block(&self, kind: &CodeBlockKind<'_>, offset: usize, content: Range<usize>) -> String {
        let lines = self.events[content].iter().map(|(event, _)| {
            if let Event::Text(line) = event {
                &**line
            } else {
                ""
            }
        });
        let code: String = lines.collect();
        let cell = cell_at(self.page, offset);
        let language = match (cell, kind) {
            (Some((_, cell)), _) if cell.kind == CellKind::Program => "program",
            (Some(_), _) => "proof",
            (None, CodeBlockKind::Fenced(info)) => {
                info.split([' ', '\t', ',']).next().unwrap_or_default()
            }
            (None, CodeBlockKind::Indented) => "",
        };
        let mut html = String::with_capacity(3 * code.len() + 200);
        let class = if cell.is_some() {
            "listing cell"
        } else {
            "listing"
        };
        put!(
            html,
            "<div class=\"{class}\" data-language=\"{}\"><pre tabindex=\"0\"><code>",
            Text(language)
        );
        highlight::fenced(&mut html, language, &code);
        html.push_str("</code></pre>");
        if let Some((index, cell)) = cell {
            self.write_data_links(&mut html, cell);
            self.results
                .write_cell(&mut html, index, &self.outline.labels);
        }
        html + "</div>\n"
    }

    fn write_data_links(&self, html: &mut String, cell: &Cell) {
        let read_here = self
            .page
            .data
            .iter()
            .filter(|data| cell.span.range().contains(&data.place.range().start));
        let link = |route: &str| {
            let name = route.rsplit('/').next().unwrap_or(route);
            format!(
                "<a href=\"{}{}\">{}</a>",
                url::root(&self.page.route),
                url::encode(route),
                Text(name)
            )
        };
        let links: BTreeSet<String> = read_here
            .filter_map(|data| Some(link(&data.found.as_ref().ok()?.route)))
            .collect();
        if !links.is_empty() {
            put!(
                html,
                "<p class=\"data\">Data: {}</p>",
                Vec::from_iter(links).join(", ")
            );
        }
    }

    /// As in Pandoc, a heading with nothing under it at the page's end is the list's own.
    fn works(&mut self) {
        if self.outline.works.is_empty() {
            return;
        }
        let body = &mut self.prose.body;
        let is_headed = matches!(
            self.events.last(),
            Some((Event::End(TagEnd::Heading(_)), _))
        ) && !body.is_empty();
        if !is_headed {
            body.push_str("<h2 id=\"docsite-references\">References</h2>");
        }
        put!(body, "<ul class=\"works\">{}</ul>\n", self.outline.works);
    }

    /// Puts the notes at the end. One that is never used is shown too, because it may hold a cell.
    fn footnotes(&mut self) {
        let mut notes = Vec::new();
        while notes.len() < self.notes.definitions.len() {
            let (label, content) = self.notes.definitions[notes.len()].clone();
            notes.push((label, self.html(content)));
        }
        if notes.is_empty() {
            return;
        }
        let used = self.notes.numbers.len();
        let mut notes: Vec<_> = notes
            .into_iter()
            .map(|(label, html)| (self.notes.number(&label).0, html))
            .collect();
        notes.sort_by_key(|(number, _)| *number);
        let body = &mut self.prose.body;
        body.push_str("<section class=\"footnotes\" aria-label=\"Notes\"><ol>");
        for note in notes.chunk_by(|a, b| a.0 == b.0) {
            let number = note[0].0;
            put!(body, "<li id=\"note:{number}\" value=\"{number}\">");
            body.extend(note.iter().map(|(_, html)| html.as_str()));
            if number <= used {
                put!(
                    body,
                    " <a href=\"#use:{number}\" role=\"doc-backlink\" aria-label=\"Back to the text\">↑</a>"
                );
            }
            body.push_str("</li>");
        }
        body.push_str("</ol></section>\n");
    }
}

fn alert_name(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}
