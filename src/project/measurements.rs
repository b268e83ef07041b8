//! Reads the files that pages name in `csv("…")`, so that the checker needs no I/O and the cache knows their content.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use serde::Serialize;

use super::{Asset, CellKind, Page, Project, decode};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::syntax;

/// A file that a page's cell names.
#[derive(Debug, Serialize)]
pub struct DataFile {
    pub written: String,
    pub place: Span,
    /// A mistake is reported by the checker, at the call.
    pub found: Result<Found, Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub file: FileId,
    /// Its path in the site.
    pub route: String,
}

pub(super) fn read(project: &mut Project) {
    let Project {
        pages,
        assets,
        sources,
        config,
        ..
    } = project;
    let mut read: HashMap<String, Result<Found, Diagnostic>> = HashMap::new();
    for page in pages {
        let cells = page
            .cells
            .iter()
            .filter(|cell| cell.kind != CellKind::Program);
        let named: Vec<(String, Span)> = cells
            .flat_map(|cell| syntax::data_paths(&cell.code, cell.span))
            .collect();
        for (written, place) in named {
            let found = find(page, &written, assets, &config.laws).and_then(|asset| {
                let route = asset.route.join("/");
                let load = || match decode::read_data(&asset.on_disk) {
                    Ok(text) => Ok(Found {
                        file: sources.add(&asset.path, text),
                        route: route.clone(),
                    }),
                    Err(cause) => Err(Diagnostic::error(
                        None,
                        format!("cannot read `{}`: {cause}", asset.path),
                    )),
                };
                read.entry(route.clone()).or_insert_with(load).clone()
            });
            page.data.push(DataFile {
                written,
                place,
                found,
            });
        }
    }
}

/// Only a file that the site publishes can be read, so no page shows numbers from anywhere else.
fn find<'a>(
    page: &Page,
    written: &str,
    assets: &'a [Asset],
    laws: &str,
) -> Result<&'a Asset, Diagnostic> {
    let path: String = written.replace('\\', "/").nfc().collect();
    let Some(route) = super::paths::join(page.source_folder(), &path) else {
        let error = Diagnostic::error(
            None,
            format!("`{written}` leads out of `{laws}`, and a proof reads only that folder"),
        );
        return Err(error.hint("move the file into it"));
    };
    assets
        .iter()
        .find(|asset| asset.route.iter().eq(route.split('/')))
        .ok_or_else(|| {
            let name = route.rsplit('/').next().unwrap_or(&route);
            let names = assets
                .iter()
                .filter_map(|asset| asset.route.last())
                .map(String::as_str);
            Diagnostic::error(None, format!("there is no file `{laws}/{route}`"))
                .suggest(name, names)
                .hint("the path starts at the page's folder")
        })
}
