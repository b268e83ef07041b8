//! Citations in, HTML out: a BibTeX file and a CSL style, through hayagriva.

mod html;
mod locator;
mod tex;

use std::collections::HashMap;
use std::sync::LazyLock;

use hayagriva::archive::{self, ArchivedStyle};
use hayagriva::citationberg::{IndependentStyle, Locale, Style};
use hayagriva::{
    BibliographyDriver, BibliographyRequest, CitationItem, CitationRequest, CitePurpose, Entry,
    LocatorPayload, SpecificLocator,
};

pub use self::html::Inline;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::project::Project;

static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(archive::locales);

/// `[see @a, p. 12; @b]`, or `@a` in the run of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub items: Vec<Item>,
    pub voice: Voice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    /// "(Verlet, 1967)"
    Parenthetical,
    /// "Verlet (1967)"
    Narrative,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub prefix: String,
    pub key: String,
    /// All that follows the key, such as `, p. 12`.
    pub suffix: String,
    /// `-@key`
    pub hides_author: bool,
}

/// The citations of one page.
#[derive(Default)]
pub struct Cited {
    /// In the order in which they were given.
    pub citations: Vec<Inline>,
    /// The `li` element of each work.
    pub works: String,
}

pub struct Bibliography {
    file: FileId,
    entries: biblatex::Bibliography,
    style: IndependentStyle,
}

impl Bibliography {
    /// `None` if the project names none.
    pub fn of(project: &Project) -> Option<Result<Self, Diagnostic>> {
        let file = project.bibliography?;
        let entries =
            biblatex::Bibliography::parse(&project.sources.get(file).text).map_err(|error| {
                let message = format!("cannot read this bibliography: {}", error.kind);
                Diagnostic::error(Span::new(file, error.span), message)
            });
        Some(entries.and_then(|entries| {
            Ok(Self {
                file,
                entries,
                style: style(project)?,
            })
        }))
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.get(key).is_some()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys()
    }

    /// Every key must be known. A mistake in an entry counts only when the entry is cited.
    pub fn cite(&self, citations: &[&Citation]) -> Result<Cited, Diagnostic> {
        if citations.is_empty() {
            return Ok(Cited::default());
        }
        // hayagriva tells works apart by their addresses, so each is converted once.
        let mut works: HashMap<&str, Entry> = HashMap::new();
        for item in citations.iter().flat_map(|citation| &citation.items) {
            if !works.contains_key(item.key.as_str()) {
                works.insert(&item.key, self.work(&item.key)?);
            }
        }
        let mut driver = BibliographyDriver::new();
        for citation in citations {
            let items = citation
                .items
                .iter()
                .map(|item| request(item, citation.voice, &works[item.key.as_str()]));
            driver.citation(CitationRequest::from_items(
                items.collect(),
                &self.style,
                &LOCALES,
            ));
        }
        let rendered = driver.finish(BibliographyRequest::new(&self.style, None, &LOCALES));
        let listed = rendered.bibliography.map(|list| list.items);
        let written = citations.iter().zip(&rendered.citations);
        let links = if listed.is_some() {
            html::Links::ToWorks
        } else {
            html::Links::None
        };
        Ok(Cited {
            citations: written
                .map(|(citation, rendered)| html::citation(citation, &rendered.citation, links))
                .collect(),
            works: listed.iter().flatten().map(html::work).collect(),
        })
    }

    fn work(&self, key: &str) -> Result<Entry, Diagnostic> {
        let mut entry = self
            .entries
            .get(key)
            .expect("the caller has checked the key")
            .clone();
        tex::finish(&mut entry);
        Entry::try_from(&entry).map_err(|error| {
            Diagnostic::error(
                Span::new(self.file, error.span),
                format!("cannot read the entry `{key}`: {}", error.kind),
            )
        })
    }
}

fn request<'a>(item: &'a Item, voice: Voice, work: &'a Entry) -> CitationItem<'a, Entry> {
    let locator = locator::split(&item.suffix).0;
    let locator = locator.map(|(kind, value)| SpecificLocator(kind, LocatorPayload::Str(value)));
    let request = CitationItem::with_locator(work, locator);
    match voice {
        Voice::Narrative => request.kind(CitePurpose::Prose),
        Voice::Parenthetical => request,
    }
}

fn style(project: &Project) -> Result<IndependentStyle, Diagnostic> {
    let name = &project.config.citation_style;
    let error =
        |message: String| Diagnostic::error(project.config.place("citation_style"), message);
    let style = match project.citation_style {
        Some(file) => Style::from_xml(&project.sources.get(file).text)
            .map_err(|cause| error(format!("cannot read the style `{name}`: {cause}")))?,
        None => {
            let unknown = || {
                let names = ArchivedStyle::all()
                    .iter()
                    .flat_map(|style| style.names())
                    .copied();
                error(format!("unknown citation style `{name}`"))
                    .suggest(name, names)
                    .hint("name a style such as `apa`, `ieee`, `nature` or `chicago-author-date`, or a `.csl` file")
            };
            ArchivedStyle::by_name(&name.to_lowercase())
                .ok_or_else(unknown)?
                .get()
        }
    };
    match style {
        Style::Independent(style) => Ok(style),
        Style::Dependent(style) => Err(error(format!("the style `{name}` only points to another"))
            .hint(format!("use that one: {}", style.parent_link.href))),
    }
}
