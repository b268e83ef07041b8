//! All that one page is made from, and the making of it. `docs/templates.md` describes every variable.
//!
//! A draft is rendered from its own fields and the theme alone, and its key covers both. So two drafts with one key
//! give the same files, and a page that has been rendered before need not be again. The key is the hash of the
//! serialised draft, so nothing in one may be `#[serde(skip)]`.

use serde::Serialize;
use tera::Context;

use super::catalogue::Catalogue;
use super::definitions::Entry;
use super::law::{self, LISTING_BYTES, Law};
use super::markdown::{Events, Outline};
use super::navigation::{Link, Navigation};
use super::prose::{self, Prose};
use super::results::Results;
use super::standing::Badge;
use super::theme::Theme;
use super::{Files, url};
use crate::diagnostic::Diagnostic;
use crate::fingerprint::Fingerprint;
use crate::plan::AdapterInfo;
use crate::project::Page;
use crate::proof::Listing;

/// What a page's own content and its folded listings may take together, which leaves room for the theme in 150 KB.
const CONTENT_BYTES: usize = 120 << 10;

#[derive(Serialize)]
pub struct Draft<'a> {
    pub shared: &'a Shared<'a>,
    pub route: &'a [String],
    pub about: About<'a>,
    /// `None` for a folder with no page of its own.
    pub content: Option<Content<'a>>,
    pub subject: Subject<'a>,
    pub helpers: Vec<Entry<'a>>,
    pub catalogue: Option<Catalogue<'a>>,
    pub navigation: Navigation<'a>,
}

/// What every template is given.
#[derive(Serialize)]
pub struct Shared<'a> {
    pub site: Settings<'a>,
    pub adapter: Option<&'a AdapterInfo>,
}

#[derive(Serialize)]
pub struct Settings<'a> {
    pub title: &'a str,
    pub description: &'a str,
    pub base_url: Option<String>,
    pub repository: Option<&'a str>,
}

#[derive(Default, Serialize)]
pub struct About<'a> {
    pub kind: &'static str,
    pub title: &'a str,
    pub url: &'a str,
    pub summary: String,
    pub source_url: Option<String>,
    /// The worst of its verdicts.
    pub status: &'static str,
    pub verdicts: Vec<Badge>,
    /// The errors that stand under no cell, as HTML.
    pub problems: String,
    /// Whether it shows anything that was computed.
    pub has_results: bool,
}

/// A page's Markdown and results, before they are written as HTML.
#[derive(Serialize)]
pub struct Content<'a> {
    pub page: &'a Page,
    pub events: &'a Events<'a>,
    pub outline: &'a Outline,
    pub results: Results<'a>,
}

/// What only a law's page or a live page has.
#[derive(Serialize)]
pub enum Subject<'a> {
    None,
    Law {
        law: Box<Law<'a>>,
        /// Of its file.
        text: &'a str,
        ran: Vec<&'a Listing>,
        live_page: Option<Link<'a>>,
    },
    Live {
        law_page: Option<Link<'a>>,
        json: Option<String>,
    },
}

/// The variable `page`.
#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    about: &'a About<'a>,
    #[serde(flatten)]
    prose: &'a Prose,
}

impl Shared<'_> {
    pub fn context(&self) -> Context {
        let mut context = Context::new();
        context.insert("site", &self.site);
        context.insert("adapter", &self.adapter);
        context
    }
}

impl Draft<'_> {
    pub fn key(&self, theme: &Theme<'_>) -> Fingerprint {
        Fingerprint::of_data(&(theme.fingerprint, self))
    }

    /// The page's `index.html`, and any files beside it.
    pub fn render(self, theme: &Theme<'_>) -> Result<Files, Vec<Diagnostic>> {
        let prose = self
            .content
            .as_ref()
            .map_or_else(Prose::default, |content| {
                prose::write(
                    content.page,
                    content.events,
                    content.outline,
                    &content.results,
                )
            });
        let page = Written {
            about: &self.about,
            prose: &prose,
        };
        let mut context = self.shared.context();
        context.insert("catalogue", &self.catalogue);
        context.insert("navigation", &self.navigation);
        context.insert("page", &page);
        context.insert("root", &url::root(self.route));
        context.insert("helpers", &self.helpers);

        let folder = url::folder(self.route);
        let mut files = Vec::new();
        match self.subject {
            Subject::None => {}
            Subject::Law {
                mut law,
                text,
                ran,
                live_page,
            } => {
                let helpers: usize = self.helpers.iter().map(Entry::size).sum();
                let room =
                    CONTENT_BYTES.saturating_sub(prose.intro.len() + prose.body.len() + helpers);
                if let Some(name) = law.shorten(text, room) {
                    files.push((format!("{folder}{name}"), text.as_bytes().into()));
                }
                let room = room.saturating_sub(law.size()).min(LISTING_BYTES);
                context.insert("law", &law);
                context.insert("listings", &law::listings(&ran, room, &folder, &mut files));
                context.insert("live_page", &live_page);
            }
            Subject::Live { law_page, json } => {
                context.insert("law_page", &law_page);
                context.insert("live_json", &json);
            }
        }
        let html = theme.render(&format!("{}.html", self.about.kind), &context)?;
        files.push((folder + "index.html", html));
        Ok(files)
    }
}
