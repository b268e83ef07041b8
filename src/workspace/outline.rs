//! What checking a page gave, cut down to what finds its proofs in the cache and puts their results in place.
//!
//! An outline is cached too, so that a page is checked again only if that could give something else: if its own text
//! has changed, or its data, or a file whose declarations it consulted, or the names that the library declares.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key};
use super::page::CompiledPage;
use super::{LazyPage, Workspace};
use crate::check::{Checked, Script};
use crate::diagnostic::{FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::Instruction;
use crate::project::Page;

#[derive(Serialize, Deserialize)]
pub struct Outline {
    /// `None` for a proof that has a mistake.
    pub proofs: Vec<Option<ScriptOutline>>,
    /// Of the cells outside any proof, if they do anything.
    pub notes: Option<ScriptOutline>,
    pub references: Vec<(Span, FileId)>,
    /// Where each function that a live page's program reaches is named.
    live_reaches: Vec<Span>,
    /// Each file that was consulted, with the hash of its text.
    consulted: Vec<(FileId, Fingerprint)>,
}

#[derive(Serialize, Deserialize)]
pub struct ScriptOutline {
    pub fingerprint: Fingerprint,
    pub uses_adapter: bool,
    /// The place of each `expect`, `print`, `plot` and quotation.
    pub places: Vec<Span>,
    /// Where each function that it reaches is named.
    reaches: BTreeSet<Span>,
}

impl ScriptOutline {
    fn of(script: &Checked<Script>) -> Option<Self> {
        let script = script.as_ref().ok()?;
        let places = script
            .instructions
            .iter()
            .filter_map(|instruction| match instruction {
                Instruction::Output(statement) => Some(statement.span),
                _ => None,
            });
        let reached = script.on_adapter().flat_map(|facts| &facts.functions);
        Some(Self {
            fingerprint: Fingerprint::of(script),
            uses_adapter: script.uses_adapter(),
            places: places.collect(),
            reaches: reached.copied().collect(),
        })
    }
}

impl Outline {
    /// The name of each function that a proof reaches, with that proof's section, or `None` for a live page's run.
    pub(super) fn reached_functions(&self) -> Vec<(Option<usize>, Span)> {
        let mut reached: Vec<_> = self.live_reaches.iter().map(|name| (None, *name)).collect();
        for (section, script) in self.proofs.iter().enumerate() {
            let names = script.iter().flat_map(|script| &script.reaches);
            reached.extend(names.map(|name| (Some(section), *name)));
        }
        reached
    }

    pub fn consulted_files(&self) -> impl Iterator<Item = FileId> {
        self.consulted.iter().map(|(file, _)| *file)
    }

    pub fn consults(&self, file: FileId) -> bool {
        self.consulted.iter().any(|(known, _)| *known == file)
    }

    /// The cached outline if it still holds, or else that of the page as it is checked now.
    pub fn of(lazy: &LazyPage, cache: &Cache) -> Self {
        let LazyPage {
            workspace, page, ..
        } = lazy;
        let key = key(workspace, page);
        let holds = |outline: &Self| workspace.are_unchanged(&outline.consulted);
        if let Some(outline) = cache.get(key).filter(holds) {
            return outline;
        }
        let CompiledPage {
            scripts,
            live,
            diagnostics,
            references,
            consulted,
        } = lazy.compiled();
        let has_notes = scripts
            .notes
            .as_ref()
            .is_ok_and(|notes| !notes.instructions.is_empty());
        let live_programs = live.iter().flatten();
        let live_reaches = live_programs.flat_map(|live| &live.program.facts.functions);
        let outline = Self {
            proofs: scripts.proofs.iter().map(ScriptOutline::of).collect(),
            notes: ScriptOutline::of(&scripts.notes).filter(|_| has_notes),
            references: references.clone(),
            live_reaches: live_reaches.copied().collect(),
            consulted: workspace.with_texts(consulted),
        };
        // Only checking gives a page's diagnostics and its live program.
        if diagnostics.is_empty() && live.is_none() && !page.cells.is_empty() {
            cache.put(key, &outline);
        }
        outline
    }
}

fn key(workspace: &Workspace, page: &Page) -> Key {
    let law = page.law.map(|law| workspace.project.laws[law].file);
    let live_pages = workspace.live_pages_of(page).into_iter();
    let texts: Vec<_> = [page.file, law]
        .into_iter()
        .chain(live_pages.map(|live| live.file))
        .chain(
            page.data
                .iter()
                .map(|data| Some(data.found.as_ref().ok()?.file)),
        )
        .map(|file| file.map(|file| (file, workspace.text_fingerprint(file))))
        .collect();
    Key::of(&(workspace.names, &page.path, texts))
}
