//! The search index: a script, because a page opened from disk may load one but not fetch JSON.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Tag, TagEnd};
use rayon::prelude::*;

use super::definitions;
use super::library::Library;
use super::markdown::{cell_at, raw_html};
use super::tree::Node;
use crate::project::PageId;
use crate::proof::Outcome;

/// A heading's id, its words and the text under it. The first section of a page has no heading.
type Section<'a> = (&'a str, &'a str, String);

/// A function or other declaration: its full name, the id under which its page shows it, and a line about it.
type Definition = (String, String, String);

pub fn index(library: &Library<'_>, outcome: &Outcome) -> String {
    let entry = |node: &Node| {
        let sections = node.page.map(|page| sections(library, page));
        let definitions = node.page.map(|page| definitions(library, outcome, page));
        let entry = serde_json::json!([
            node.url,
            node.title,
            node.route.join(" "),
            Vec::from_iter(sections.into_iter().flatten()),
            Vec::from_iter(definitions.into_iter().flatten()),
        ]);
        entry.to_string().replace('<', "\\u003c")
    };
    let entries: Vec<String> = library.tree.nodes.par_iter().map(entry).collect();
    format!(
        "window.docsiteSearchIndex = [\n{}\n];\n",
        entries.join(",\n")
    )
}

fn definitions(library: &Library<'_>, outcome: &Outcome, page: PageId) -> Vec<Definition> {
    let Some(law) = library.project.pages[page].own_law() else {
        return Vec::new();
    };
    let anchors = definitions::anchors(&outcome.laws[law]).into_iter();
    anchors
        .map(|(found, anchor)| (found.full_name.clone(), anchor, definitions::summary(found)))
        .collect()
}

fn sections<'a>(library: &'a Library<'_>, index: PageId) -> Vec<Section<'a>> {
    let page = &library.project.pages[index];
    let outline = &library.outlines[index];
    let mut sections = vec![("", "", String::new())];
    let mut headings = outline.headings.iter().enumerate();
    let mut in_heading = false;
    let mut in_code = false;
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
            Event::InlineHtml(_) if let Some(words) = outline.spoken.get(&place.start) => {
                sections[current].2 += words
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                sections[current].2 += &raw_html::text(html)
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

    if let Some(law) = page.own_law() {
        let law = &library.project.laws[law];
        for about in
            std::iter::once(&law.summary).chain(outline.source.as_ref().map(|source| &source.words))
        {
            sections[0].2 += &format!(" {about}");
        }
        code_names[0].extend(compound_names(&library.project.sources.get(law.file).text));
    }
    for ((_, _, text), names) in sections.iter_mut().zip(code_names) {
        *text = text
            .split_whitespace()
            .chain(names)
            .collect::<Vec<_>>()
            .join(" ");
    }
    sections
}

fn compound_names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|name| name.contains('_'))
}
