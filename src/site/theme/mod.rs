//! The built-in templates and assets, replaced file by file from the project's own.

mod errors;
mod guard;
mod guarded;
mod script;

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};
use tera::{Context, Tera};

use self::guarded::Guarded;
use super::markdown::raw_html;
use super::{Body, Files};
use crate::diagnostic::{Diagnostic, FileId};
use crate::fingerprint::Fingerprint;
use crate::project::{PageKind, Project, ThemeContent};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

static BUILT_IN_THEME: LazyLock<Theme<'static>> = LazyLock::new(|| {
    let mut theme = Theme::default();
    theme.compile().expect("the built-in templates are tested");
    theme
});

/// Has an idle core compile the built-in templates, ahead of their use.
pub fn prepare() {
    rayon::spawn(|| _ = LazyLock::force(&BUILT_IN_THEME));
}

#[derive(Default)]
pub struct Theme<'a> {
    tera: Tera,
    /// The project's own templates, by name.
    own: BTreeMap<&'a str, (FileId, Guarded<'a>)>,
    /// The ids that its templates use, which headings must leave to them.
    pub ids: HashSet<String>,
    /// Of every template.
    pub fingerprint: Fingerprint,
}

impl<'a> Theme<'a> {
    /// The project's theme or, if that has mistakes, the built-in one and those mistakes.
    pub fn load(project: &'a Project) -> (Self, Vec<Diagnostic>) {
        let mut theme = Self::default();
        for file in &project.theme {
            if let ThemeContent::Template(source) = file.content {
                theme.own.insert(
                    &file.name,
                    (source, Guarded::new(&project.sources.get(source).text)),
                );
            }
        }
        if theme.own.is_empty() {
            return (Self::built_in(), Vec::new());
        }
        match theme.compile() {
            Ok(()) => (theme, Vec::new()),
            Err(error) => (Self::built_in(), theme.explain(&error, None)),
        }
    }

    pub fn built_in() -> Self {
        Self {
            tera: BUILT_IN_THEME.tera.clone(),
            own: BTreeMap::new(),
            ids: BUILT_IN_THEME.ids.clone(),
            fingerprint: BUILT_IN_THEME.fingerprint,
        }
    }

    fn compile(&mut self) -> Result<(), tera::Error> {
        let mut templates: BTreeMap<String, &str> = built_in_files(&BUILT_IN)
            .filter(|(name, _)| !name.starts_with("assets/"))
            .filter_map(|(name, file)| Some((name, file.contents_utf8()?)))
            .collect();
        templates.extend(
            self.own
                .iter()
                .map(|(name, (_, guarded))| (name.to_string(), guarded.text.as_str())),
        );
        self.ids = templates
            .values()
            .flat_map(|text| raw_html::ids(text))
            .collect();
        self.fingerprint = Fingerprint::of(&templates);
        guard::register(&mut self.tera);
        self.tera.add_raw_templates(templates)
    }

    pub fn render(&self, template: &str, context: &Context) -> Result<Body, Vec<Diagnostic>> {
        let html = guard::render(&self.tera, template, context);
        html.map(|html| html.as_slice().into())
            .map_err(|error| self.explain(&error, Some(template)))
    }
}

/// The files that the theme adds to the site as they are.
pub fn assets(project: &Project) -> Files {
    let has_live = project.pages.iter().any(|page| page.kind == PageKind::Live);
    let mut assets: BTreeMap<String, Body> = built_in_files(&BUILT_IN)
        .filter(|(name, _)| name.starts_with("assets/"))
        .map(|(name, file)| {
            let body = published(&name, file);
            (name, body)
        })
        .collect();
    for file in &project.theme {
        if let ThemeContent::Asset(path) = &file.content {
            assets.insert(file.name.clone(), Body::File(path.clone()));
        }
    }
    assets
        .into_iter()
        .filter(|(name, _)| has_live || !name.starts_with("assets/live/"))
        .collect()
}

fn published(name: &str, file: &File<'_>) -> Body {
    match file.contents_utf8() {
        Some(source) if name.ends_with(".js") => script::without_comments(source).into(),
        _ => file.contents().into(),
    }
}

fn built_in_files(
    folder: &'static Dir<'_>,
) -> Box<dyn Iterator<Item = (String, &'static File<'static>)>> {
    let named = |file: &'static File<'_>| (file.path().to_string_lossy().replace('\\', "/"), file);
    Box::new(
        folder
            .files()
            .map(named)
            .chain(folder.dirs().flat_map(built_in_files)),
    )
}
