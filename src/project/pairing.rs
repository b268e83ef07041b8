//! What a file's name makes of it, and which law and pages belong together.

use std::collections::HashMap;
use std::sync::Arc;

use index_vec::IndexVec;
use unicode_normalization::UnicodeNormalization;

use super::cells::Split;
use super::comment::Opening;
use super::{Language, Law, LawId, Page, PageKind, Project};
use crate::diagnostic::FileId;
use crate::shader::Defines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Law(Language),
    Prose,
    Live,
    Asset,
}

/// A file's name under the laws folder, taken apart.
#[derive(Debug)]
pub struct Name {
    pub role: Role,
    /// Its folders and its name in NFC. Only an asset keeps its extension.
    pub route: Vec<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let endings = [
            (".trait", Role::Law(Language::Trait)),
            (".wgsl", Role::Law(Language::Wgsl)),
            (".live.md", Role::Live),
            (".md", Role::Prose),
        ];
        Self::with_ending(name, &endings).unwrap_or_else(|| Self::of(name, Role::Asset))
    }

    /// The name as a mounted module's, if it is a shader's.
    pub fn of_shader(name: &str) -> Option<Self> {
        let endings = [
            (".wgsl", Role::Law(Language::Wgsl)),
            (".wesl", Role::Law(Language::Wesl)),
            (".glsl", Role::Law(Language::Glsl)),
        ];
        Self::with_ending(name, &endings)
    }

    fn with_ending(name: &str, endings: &[(&str, Role)]) -> Option<Self> {
        endings.iter().find_map(|(ending, role)| {
            let (stem, found) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
            let is_match = found.eq_ignore_ascii_case(ending);
            is_match.then(|| Self::of(stem, *role))
        })
    }

    fn of(stem: &str, role: Role) -> Self {
        Self {
            role,
            route: stem.split('/').map(|part| part.nfc().collect()).collect(),
        }
    }

    /// `Some` for a law.
    pub fn language(&self) -> Option<Language> {
        match self.role {
            Role::Law(language) => Some(language),
            _ => None,
        }
    }

    /// A leading `_`, on the file or on a folder above it, means no page.
    pub fn has_page(&self) -> bool {
        !self.route.iter().any(|part| part.starts_with('_'))
    }
}

/// A law or a page that has been read.
pub struct Paired {
    pub name: Name,
    /// Under the laws folder.
    pub path: String,
    pub mount: Option<Arc<str>>,
    pub file: FileId,
    /// Empty for a law.
    pub split: Split,
}

/// Fills in the project's laws and pages from its files, which come sorted by path.
pub fn pair(project: &mut Project, files: Vec<Paired>) {
    let mut law_at: HashMap<Vec<String>, LawId> = HashMap::new();
    let mut law_routes: IndexVec<LawId, _> = IndexVec::new();
    for Paired {
        name,
        path,
        mount,
        file,
        ..
    } in &files
    {
        let Role::Law(language) = name.role else {
            continue;
        };
        let text = &project.sources.get(*file).text;
        let Opening {
            summary,
            source,
            comment,
        } = match mount {
            Some(_) => Opening::of_module(text),
            None => Opening::of_law(text),
        };
        let folders = name.route[..name.route.len() - 1].to_vec();
        law_at
            .entry(name.route.clone())
            .or_insert(project.laws.next_idx());
        law_routes.push(name.has_page().then(|| name.route.clone()));
        project.laws.push(Law {
            file: *file,
            language,
            path: path.clone(),
            mount: mount.clone(),
            folders,
            page: None,
            summary,
            comment,
            source,
        });
    }

    // Where two files want one route, each gets a page, and the site reports the clash.
    for Paired {
        name, file, split, ..
    } in files
    {
        let Name { role, mut route } = name;
        let mut law = law_at.get(&route).copied();
        let kind = match role {
            Role::Law(_) | Role::Asset => continue,
            Role::Live => {
                route.push("live".into());
                PageKind::Live
            }
            Role::Prose if law.is_some_and(|law| law_routes[law].take().is_some()) => PageKind::Law,
            Role::Prose => {
                law = None;
                if route.pop_if(|last| last == "index").is_some() {
                    PageKind::Index
                } else {
                    PageKind::Plain
                }
            }
        };
        let path = project.sources.get(file).path.clone();
        project
            .pages
            .push(page(kind, Some(file), path, route, law, split));
    }
    for (law, route) in law_routes.into_iter_enumerated() {
        let Some(route) = route else { continue };
        let path = project.sources.get(project.laws[law].file).path.clone();
        project.pages.push(page(
            PageKind::Law,
            None,
            path,
            route,
            Some(law),
            Split::default(),
        ));
    }
    project.pages.sort_by(|a, b| a.path.cmp(&b.path));
    link(project);
}

fn page(
    kind: PageKind,
    file: Option<FileId>,
    path: String,
    route: Vec<String>,
    law: Option<LawId>,
    split: Split,
) -> Page {
    let Split {
        front_matter,
        proofs,
        cells,
        incomplete,
        ..
    } = split;
    Page {
        kind,
        file,
        path,
        route,
        law,
        live: None,
        defines: Defines::default(),
        front_matter,
        proofs,
        cells,
        data: Vec::new(),
        incomplete,
    }
}

/// Points each law at its page, and that page at its live page.
fn link(project: &mut Project) {
    for (id, page) in project.pages.iter_enumerated() {
        if let Some(law) = page.own_law() {
            project.laws[law].page = Some(id);
        }
    }
    for live in project.pages.indices() {
        let Page {
            kind: PageKind::Live,
            law: Some(law),
            incomplete,
            ..
        } = project.pages[live]
        else {
            continue;
        };
        if let Some(page) = project.laws[law].page {
            project.pages[page].live = Some(live);
            // The law's proofs may run the live program.
            project.pages[page].incomplete |= incomplete;
        }
    }
}
