//! Turns the links that authors write into the site's addresses, and finds the broken ones.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use index_vec::IndexVec;
use pulldown_cmark::{Event, LinkType, Tag};
use unicode_normalization::UnicodeNormalization;

use super::markdown::{Events, Outline, raw_html};
use super::tree::Tree;
use super::{definitions, url};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};
use crate::project::paths::join;
use crate::project::{LawId, PageId, PageKind, Project};
use crate::workspace::LawFacts;

/// How many names are compared with a broken one, so that a library full of broken links is still quick to report.
const MOST_CANDIDATES: usize = 400;

#[derive(Clone, Copy)]
enum Target {
    Page {
        node: usize,
    },
    File,
    /// A folder whose `index.html` is a copied file.
    Folder,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Link,
    Picture,
    /// An attribute in raw HTML. Other tools leave those alone, so it may also be written from the page's own URL.
    Html,
}

pub struct Links<'a> {
    project: &'a Project,
    laws: &'a IndexVec<LawId, LawFacts>,
    tree: &'a Tree,
    outlines: &'a IndexVec<PageId, Outline>,
    theme_ids: &'a HashSet<String>,
    /// By the path of a source under the laws folder, or of anything in the site.
    targets: BTreeMap<String, Target>,
}

impl<'a> Links<'a> {
    pub fn new(
        project: &'a Project,
        laws: &'a IndexVec<LawId, LawFacts>,
        tree: &'a Tree,
        outlines: &'a IndexVec<PageId, Outline>,
        theme_ids: &'a HashSet<String>,
        own_files: Vec<String>,
    ) -> Self {
        let files = own_files
            .into_iter()
            .chain(project.assets.iter().map(|asset| asset.route.join("/")));
        let mut targets: BTreeMap<String, Target> =
            files.map(|path| (path, Target::File)).collect();
        for asset in &project.assets {
            if let [folder @ .., name] = &asset.route[..]
                && name == "index.html"
            {
                targets.insert(folder.join("/"), Target::Folder);
            }
        }
        for (node, page) in tree.nodes.iter().enumerate() {
            targets.insert(page.route.join("/"), Target::Page { node });
            targets.insert(
                url::folder(&page.route) + "index.html",
                Target::Page { node },
            );
        }
        for (index, page) in project.pages.iter_enumerated() {
            let law = page
                .law
                .filter(|_| page.kind == PageKind::Law)
                .map(|law| project.laws[law].file);
            for file in page.file.into_iter().chain(law) {
                let name = project
                    .sources
                    .get(file)
                    .path
                    .rsplit('/')
                    .next()
                    .unwrap_or_default();
                let path = url::folder(project.pages[index].source_folder())
                    .chars()
                    .chain(name.nfc())
                    .collect();
                targets.insert(
                    path,
                    Target::Page {
                        node: tree.node_of[index],
                    },
                );
            }
        }
        Self {
            project,
            laws,
            tree,
            outlines,
            theme_ids,
            targets,
        }
    }

    pub fn rewrite(&self, page: PageId, file: FileId, events: &mut Events<'_>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let mut resolve = |written: &str, usage: Use, place: Range<usize>| {
            let placed = |error| {
                errors.push(Diagnostic {
                    span: Some(Span::new(file, place)),
                    ..error
                })
            };
            self.resolve(page, written, usage)
                .map_err(placed)
                .unwrap_or_else(|()| written.to_owned())
        };
        for (event, range) in events {
            match event {
                Event::Start(Tag::Link {
                    link_type: LinkType::Email,
                    ..
                }) => {}
                Event::Start(Tag::Link { dest_url, .. }) => {
                    *dest_url = resolve(dest_url, Use::Link, range.clone()).into()
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    *dest_url = resolve(dest_url, Use::Picture, range.clone()).into();
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    // The marks of a list or quote around the HTML are in the file but not in the event.
                    let mut from = range.start;
                    let rewritten = raw_html::rewrite_addresses(html, |written| {
                        let rest = &self.project.sources.get(file).text[from..range.end];
                        let place = rest
                            .find(written)
                            .map_or(from..from, |at| from + at..from + at + written.len());
                        from = place.end;
                        resolve(written, Use::Html, place)
                    });
                    *html = rewritten.into();
                }
                _ => {}
            }
        }
        errors
    }

    /// The address of a link as written on a page, unless it is broken.
    pub fn address(&self, page: PageId, written: &str) -> Option<String> {
        self.resolve(page, written, Use::Link).ok()
    }

    fn resolve(&self, page: PageId, written: &str, usage: Use) -> Result<String, Diagnostic> {
        if url::is_external(written) {
            return Ok(written.to_owned());
        }
        let (address, fragment) = written.split_at(written.find('#').unwrap_or(written.len()));
        let (path, query) = address.split_at(address.find('?').unwrap_or(address.len()));
        let route = &self.project.pages[page].route;
        let noun = if usage == Use::Picture {
            "picture"
        } else {
            "link"
        };
        let broken =
            |cause: String| Diagnostic::error(None, format!("broken {noun} `{written}`: {cause}"));

        let (target, address) = match path {
            "" => (
                Target::Page {
                    node: self.tree.node_of[page],
                },
                String::new(),
            ),
            _ => {
                let (path, target) = self.find(page, &url::decode(path), usage, broken)?;
                let from_root = match target {
                    Target::Page { node } => self.tree.nodes[node].url.clone(),
                    Target::File => url::encode(&path),
                    Target::Folder => url::encode(&path) + "/",
                };
                (target, url::root(route) + &from_root)
            }
        };
        let Target::Page { node } = target else {
            return Ok(address + query + fragment);
        };
        if usage == Use::Picture {
            return Err(broken("it names a page, not a picture".into()));
        }
        let anchor = url::decode(fragment.trim_start_matches('#'));
        let anchors = self.tree.nodes[node]
            .page
            .map(|page| &self.outlines[page].anchors);
        if anchor.is_empty() {
            return Ok(address + query + fragment);
        }
        let law = self.tree.nodes[node]
            .page
            .and_then(|page| self.project.pages[page].own_law());
        if anchor == "top"
            || law.is_some_and(|law| definitions::may_have_anchor(&self.laws[law], &anchor))
            || self.theme_ids.contains(&anchor)
            || anchors.is_some_and(|all| all.contains(&anchor))
        {
            return Ok(format!("{address}{query}#{}", url::encode(&anchor)));
        }
        let known = anchors
            .into_iter()
            .flatten()
            .take(MOST_CANDIDATES)
            .map(String::as_str);
        let hint = nearest(&anchor, known).map(|anchor| format!("did you mean `#{anchor}`?"));
        Err(broken(format!("the page has no heading or anchor `{anchor}`")).maybe_hint(hint))
    }

    fn find(
        &self,
        page: PageId,
        path: &str,
        usage: Use,
        broken: impl Fn(String) -> Diagnostic,
    ) -> Result<(String, Target), Diagnostic> {
        let laws = &self.project.config.laws;
        let from_source = join(self.project.pages[page].source_folder(), path);
        let from_page = join(&self.project.pages[page].route, path).filter(|_| usage == Use::Html);
        let mut readings = from_source.iter().chain(&from_page);
        if let Some((path, target)) = readings.find_map(|path| self.targets.get_key_value(path)) {
            return Ok((path.clone(), *target));
        }
        let Some(path) = from_source else {
            let error = broken(format!(
                "it leads out of `{laws}`, and only that folder is published"
            ));
            return Err(error.hint("move the file into it, or link to its full address"));
        };
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let beside = self
            .targets
            .range(folder.to_owned()..)
            .map_while(|(path, _)| path.strip_prefix(folder));
        let error = broken(format!(
            "there is no page or published file `{laws}/{path}`"
        ));
        Err(error.suggest(name, beside.take(MOST_CANDIDATES)))
    }
}
