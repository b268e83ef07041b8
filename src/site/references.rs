//! Turns a page's formulas, references and citations into HTML, once every page's labels are known.

use std::collections::HashMap;
use std::ops::Range;

use index_vec::IndexVec;
use pulldown_cmark::Event;

use super::markdown::mentions::{self, Mention, label_named};
use super::markdown::runs::Run;
use super::markdown::{Events, Label, LabelKind, Outline, Pending};
use super::tree::Tree;
use super::url;
use crate::citation::{Bibliography, Citation, Inline, Voice};
use crate::diagnostic::{Diagnostic, Span};
use crate::formula::{ReferenceForm, Typeset};
use crate::html::{Text, put};
use crate::project::{PageId, Project};

/// How many names are compared with an unknown one, so that a library full of them is still quick to report.
const MOST_CANDIDATES: usize = 2000;

pub struct References<'a> {
    project: &'a Project,
    tree: &'a Tree,
    /// By name, in the order of the pages.
    labels: HashMap<&'a str, Vec<(PageId, &'a Label)>>,
    bibliography: Option<&'a Result<Bibliography, Diagnostic>>,
}

/// What a page gains.
#[derive(Default)]
pub struct Resolved {
    /// The plain text of each reference and citation, by its start in the file.
    pub spoken: HashMap<usize, String>,
    /// The `li` element of each work that it cites.
    pub works: String,
    /// Its law's `Source:` line.
    pub source: Option<Inline>,
    pub mistakes: Vec<Diagnostic>,
}

/// What a mention turns out to be.
enum Meaning<'m> {
    Text,
    Link(Inline),
    Works(&'m Citation),
}

impl<'a> References<'a> {
    pub fn new(
        project: &'a Project,
        tree: &'a Tree,
        outlines: &'a IndexVec<PageId, Outline>,
        bibliography: Option<&'a Result<Bibliography, Diagnostic>>,
    ) -> Self {
        let mut labels: HashMap<&str, Vec<_>> = HashMap::new();
        for (page, outline) in outlines.iter_enumerated() {
            for label in &outline.labels {
                labels.entry(&label.name).or_default().push((page, label));
            }
        }
        Self {
            project,
            tree,
            labels,
            bibliography,
        }
    }

    pub fn resolve(&self, page: PageId, events: &mut Events<'_>, pending: Pending) -> Resolved {
        let mut resolver = Resolver {
            all: self,
            page,
            resolved: Resolved {
                mistakes: pending.mistakes,
                ..Resolved::default()
            },
        };
        resolver.mentions(events, &pending.mentions);
        resolver.formulas(events, pending.formulas);
        resolver.resolved
    }

    fn works(&self) -> Option<&Bibliography> {
        self.bibliography?.as_ref().ok()
    }
}

struct Resolver<'a> {
    all: &'a References<'a>,
    page: PageId,
    resolved: Resolved,
}

impl Resolver<'_> {
    fn formulas(&mut self, events: &mut Events<'_>, formulas: Vec<(Span, Typeset)>) {
        let mut formulas = formulas.into_iter().peekable();
        for (event, range) in events {
            if matches!(event, Event::InlineMath(_) | Event::DisplayMath(_))
                && let Some((place, mut typeset)) =
                    formulas.next_if(|(place, _)| place.range() == *range)
            {
                for reference in typeset.references.iter().rev() {
                    let link = self.link(&reference.label, reference.form, place);
                    typeset.html.insert_str(
                        reference.offset,
                        link.as_ref().map_or("??", |link| &link.html),
                    );
                }
                *event = Event::InlineHtml(typeset.html.into());
            }
        }
    }

    /// Those of the law's `Source:` line come first, as the line does on the page.
    fn mentions(&mut self, events: &mut Events<'_>, in_prose: &[(usize, Mention)]) {
        let project = self.all.project;
        let page = &project.pages[self.page];
        let law = page.own_law().map(|law| &project.laws[law]);
        let source = law.and_then(|law| Some((law.file, law.source.as_deref()?)));
        // A mounted module's comment was not written for this site, so it cites nothing.
        let citing = source.filter(|_| law.is_some_and(|law| law.mount.is_none()));
        let in_source =
            citing.map_or_else(Vec::new, |(_, line)| mentions::find(&Run::plain(line, 0)));

        let mut placed: Vec<(Span, &Mention)> = Vec::new();
        if let Some((file, line)) = source {
            let text = &project.sources.get(file).text;
            placed.extend(in_source.iter().map(|(part, mention)| {
                (
                    Span::new(file, place_in(text, &line[part.clone()])),
                    mention,
                )
            }));
        }
        if let Some(file) = page.file {
            placed.extend(
                in_prose
                    .iter()
                    .map(|(index, mention)| (Span::new(file, events[*index].1.clone()), mention)),
            );
        }
        let mut inlines = self.inlines(&placed).into_iter();

        if let Some((_, line)) = source {
            let mut whole = Inline::default();
            let mut copied = 0;
            for ((part, _), inline) in in_source.iter().zip(&mut inlines) {
                let Some(inline) = inline else { continue };
                whole.push_text(&line[copied..part.start]);
                whole.push(&inline);
                copied = part.end;
            }
            whole.push_text(&line[copied..]);
            self.resolved.source = Some(whole);
        }
        for ((index, _), inline) in in_prose.iter().zip(inlines) {
            if let Some(Inline { html, words }) = inline {
                let (event, range) = &mut events[*index];
                *event = Event::InlineHtml(html.into());
                self.resolved.spoken.insert(range.start, words);
            }
        }
    }

    /// `None` for a mention that stays text. A style sets each citation in the light of the others.
    fn inlines(&mut self, mentions: &[(Span, &Mention)]) -> Vec<Option<Inline>> {
        let meanings: Vec<Meaning> = mentions
            .iter()
            .map(|(place, mention)| self.meaning(mention, *place))
            .collect();
        let citations = meanings.iter().filter_map(|meaning| {
            if let Meaning::Works(citation) = meaning {
                Some(*citation)
            } else {
                None
            }
        });
        let mut cited = Vec::new().into_iter();
        match self
            .all
            .works()
            .map(|works| works.cite(&citations.collect::<Vec<_>>()))
        {
            Some(Ok(written)) => {
                cited = written.citations.into_iter();
                self.resolved.works = written.works;
            }
            Some(Err(error)) => self.resolved.mistakes.push(error),
            None => {}
        }
        let inline = |meaning| match meaning {
            Meaning::Text => None,
            Meaning::Link(link) => Some(link),
            Meaning::Works(_) => cited.next(),
        };
        meanings.into_iter().map(inline).collect()
    }

    fn meaning<'m>(&mut self, mention: &'m Mention, place: Span) -> Meaning<'m> {
        let citation = match mention {
            Mention::Command { label, form } => {
                return self
                    .link(label, *form, place)
                    .map_or(Meaning::Text, Meaning::Link);
            }
            Mention::Keys(citation) => citation,
        };
        let is_work = |key: &str| self.all.works().is_some_and(|works| works.has(key));
        let Some(unknown) = citation.items.iter().find(|item| !is_work(&item.key)) else {
            return Meaning::Works(citation);
        };
        if citation
            .items
            .iter()
            .all(|item| label_named(&item.key).is_some())
        {
            return self
                .links(citation, place)
                .map_or(Meaning::Text, Meaning::Link);
        }
        if citation.voice == Voice::Parenthetical {
            self.unknown_work(&unknown.key, place);
        }
        Meaning::Text
    }

    fn unknown_work(&mut self, key: &str, place: Span) {
        self.resolved.mistakes.push(match self.all.bibliography {
            None => Diagnostic::warning(place, "this is shown as text, since the project has no bibliography")
                .hint("name a BibTeX file in docsite.json, as in `\"bibliography\": \"refs.bib\"`, or write the sign as `\\@`"),
            Some(Ok(works)) => Diagnostic::error(place, format!("the bibliography has no work `{key}`"))
                .suggest(key, works.keys().take(MOST_CANDIDATES)),
            // The file's own mistake has been reported.
            Some(Err(_)) => return,
        });
    }

    /// `@eq-a`, or `[see @eq-a; -@eq-b]`.
    fn links(&mut self, citation: &Citation, place: Span) -> Option<Inline> {
        let mut whole = Inline::default();
        for item in &citation.items {
            if !whole.words.is_empty() {
                whole.push_text(", ");
            }
            if !item.prefix.is_empty() {
                whole.push_text(&format!("{} ", item.prefix));
            }
            let is_as_written = self.all.labels.contains_key(item.key.as_str());
            let name = if is_as_written {
                item.key.clone()
            } else {
                label_named(&item.key)?
            };
            let form = if item.hides_author {
                ReferenceForm::Bare
            } else {
                ReferenceForm::Named
            };
            whole.push(&self.link(&name, form, place)?);
            whole.push_text(&item.suffix);
        }
        Some(whole)
    }

    fn link(&mut self, name: &str, form: ReferenceForm, place: Span) -> Option<Inline> {
        let (page, label) = self
            .find(name, place)
            .map_err(|mistake| self.resolved.mistakes.push(mistake))
            .ok()?;
        let shown = &label.shown;
        let mut words = match (label.kind, form) {
            (LabelKind::Heading, _) | (_, ReferenceForm::Bare) => shown.clone(),
            (_, ReferenceForm::Parenthesised) => format!("({shown})"),
            (LabelKind::Equation, ReferenceForm::Named) => format!("Equation\u{a0}{shown}"),
            (LabelKind::Figure, ReferenceForm::Named) => format!("Figure\u{a0}{shown}"),
        };
        let mut address = String::new();
        if page != self.page {
            let there = self.all.tree.of_page(page);
            address = url::root(&self.all.project.pages[self.page].route) + &there.url;
            if words != there.title {
                put!(words, " in “{}”", there.title);
            }
        }
        let html = format!(
            "<a href=\"{address}#{}\">{}</a>",
            url::encode(name),
            Text(&words)
        );
        Some(Inline { html, words })
    }
}

impl<'a> Resolver<'a> {
    fn find(&self, name: &str, place: Span) -> Result<(PageId, &'a Label), Diagnostic> {
        let labels = &self.all.labels;
        let Some(found) = labels.get(name) else {
            let message = format!("no equation, figure or heading has the label `{name}`");
            if labels.is_empty() {
                return Err(Diagnostic::warning(place, message));
            }
            let known = labels
                .keys()
                .copied()
                .filter(|_| labels.len() <= MOST_CANDIDATES);
            return Err(Diagnostic::error(place, message).suggest(name, known));
        };
        if let Some(own) = found.iter().find(|(page, _)| *page == self.page) {
            return Ok(*own);
        }
        let (page, first) = found[0];
        match found.iter().find(|(other, _)| *other != page) {
            None => Ok((page, first)),
            Some((_, second)) => Err(Diagnostic::error(
                place,
                format!("more than one page has the label `{name}`"),
            )
            .related(first.place, "it is here")
            .related(second.place, "and here")
            .hint("give one of them another label")),
        }
    }
}

/// Where a law's file holds `written`, or its first word if a line's end has come between.
fn place_in(text: &str, written: &str) -> Range<usize> {
    let first_word = written.split(' ').next().unwrap_or(written);
    let find = |part: &str| text.find(part).map(|start| start..start + part.len());
    find(written)
        .or_else(|| find(first_word))
        .expect("the `Source:` line is part of its file")
}
