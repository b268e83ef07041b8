//! The search index: a script, because a page opened from disk may load one but not fetch JSON.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Tag, TagEnd};
use rayon::prelude::*;

use super::library::Library;
use super::markdown::{cell_at, math, raw_html};
use super::tree::Node;
use crate::project::{PageId, PageKind};
use crate::proof::Outcome;

/// A heading's id, its words and the text under it. The first section of a page has no heading.
type Section<'a> = (&'a str, &'a str, String);

pub fn index(library: &Library<'_>, outcome: &Outcome) -> String {
    let entry = |node: &Node| {
        let (names, sections) = node
            .page
            .map(|page| read(library, outcome, page))
            .unwrap_or_default();
        let names = node
            .route
            .iter()
            .map(String::as_str)
            .chain(names)
            .collect::<Vec<_>>()
            .join(" ");
        serde_json::json!([node.url, node.title, names, sections])
            .to_string()
            .replace('<', "\\u003c")
    };
    let entries: Vec<String> = library.tree.nodes.par_iter().map(entry).collect();
    format!(
        "window.docsiteSearchIndex = [\n{}\n];\n",
        entries.join(",\n")
    )
}

/// The names that a page's law declares, and the page's sections.
fn read<'a>(
    library: &'a Library<'_>,
    outcome: &'a Outcome,
    index: PageId,
) -> (Vec<&'a str>, Vec<Section<'a>>) {
    let (page, outline) = (&library.project.pages[index], &library.outlines[index]);
    let mut sections = vec![("", "", String::new())];
    let mut headings = outline.headings.iter().enumerate();
    let (mut in_heading, mut in_code) = (false, false);
    // Of code, only compound names are worth finding. They come last, to stay out of the excerpts.
    let mut code_names = vec![BTreeSet::new()];
    for (event, place) in &library.events[index] {
        let current = sections.len() - 1;
        match event {
            Event::Start(Tag::Heading { .. }) => {
                in_heading = true;
                if let Some((_, heading)) = headings
                    .next()
                    .filter(|(at, _)| outline.title_heading != Some(*at))
                {
                    sections.push((&heading.id, &heading.words, String::new()));
                    code_names.push(BTreeSet::new());
                }
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            _ if in_heading => {}
            Event::Start(Tag::CodeBlock(_)) => in_code = cell_at(page, place.start).is_some(),
            Event::Text(code) if in_code => code_names[current].extend(compound_names(code)),
            Event::Code(_) if cell_at(page, place.start).is_some() => sections[current].2.push('…'),
            Event::Text(text) | Event::Code(text) => sections[current].2.push_str(text),
            Event::InlineHtml(html) if let Some(words) = math::typeset_words(html) => {
                sections[current].2 += &words
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                sections[current].2.extend(text_of(html))
            }
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak => {
                in_code = false;
                sections[current].2.push(' ');
            }
            _ => {}
        }
    }

    let mut names = Vec::new();
    if let (PageKind::Law, Some(index)) = (page.kind, page.law) {
        let (law, facts) = (&library.project.laws[index], &outcome.laws[index]);
        names.extend(
            std::iter::once(&facts.namespace)
                .chain(&facts.functions)
                .map(String::as_str),
        );
        sections[0].2 += &format!(
            " {} {}",
            law.summary,
            law.source.as_deref().unwrap_or_default()
        );
        code_names[0].extend(compound_names(&library.project.sources.get(law.file).text));
    }
    for ((_, _, text), names) in sections.iter_mut().zip(code_names) {
        *text = text
            .split_whitespace()
            .chain(names)
            .collect::<Vec<_>>()
            .join(" ");
    }
    (names, sections)
}

fn compound_names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|name| name.contains('_'))
}

/// The text between the tags of raw HTML.
fn text_of(html: &str) -> impl Iterator<Item = String> {
    let shown = |(tag, _): &(&str, &str)| {
        !["script", "style", "!--"]
            .iter()
            .any(|hidden| tag.starts_with(hidden))
    };
    let pieces = html
        .split('<')
        .filter_map(|piece| piece.split_once('>'))
        .filter(shown);
    pieces.map(|(_, text)| raw_html::unescape(text))
}
