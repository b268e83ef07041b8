//! Checks a page's cells against the laws.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::Workspace;
use crate::check::{Checked, CheckedPage, Library, ProofCell, ProofCode, Reported};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::ir::LiveProgram;
use crate::project::{Cell, CellKind, Page, PageKind};
use crate::syntax::ast::Module;
use crate::syntax::{parse_module, parse_proof_cell, parse_quote};

pub struct CompiledPage {
    pub scripts: CheckedPage,
    pub live: Option<Checked<LiveProgram>>,
    pub diagnostics: Vec<Diagnostic>,
    pub references: Vec<(Span, FileId)>,
    pub consulted: BTreeSet<FileId>,
}

/// A page that is checked only once something needs that, which would take most of the time of one that is cached.
pub struct LazyPage<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    pub page: &'a Page,
    compiled: OnceLock<CompiledPage>,
}

impl<'a> LazyPage<'a> {
    pub fn new(workspace: &'a Workspace<'a>, page: &'a Page) -> Self {
        Self {
            workspace,
            page,
            compiled: OnceLock::new(),
        }
    }

    pub fn compiled(&self) -> &CompiledPage {
        self.compiled
            .get_or_init(|| self.workspace.compile_page(self.page))
    }

    /// None, if it has not been checked.
    pub fn diagnostics_so_far(&self) -> Vec<Diagnostic> {
        let compiled = self.compiled.get();
        compiled.map_or_else(Vec::new, |compiled| compiled.diagnostics.clone())
    }
}

impl<'p> Workspace<'p> {
    pub fn compile_page(&self, page: &Page) -> CompiledPage {
        let mut diagnostics = Vec::new();
        let mut own_names = Library::default();
        let programs = parse_programs(page, &mut diagnostics);
        for program in &programs {
            own_names.add(program, &mut diagnostics);
        }
        let mut live_names = Library::default();
        let mut live_mistakes = Vec::new();
        for live_page in self.live_pages_of(page) {
            for program in parse_programs(live_page, &mut live_mistakes) {
                live_names.add_independent(&program);
            }
        }
        let cells: Vec<ProofCell> = page
            .cells
            .iter()
            .filter_map(|cell| proof_cell(cell, &mut diagnostics))
            .collect();

        let mut checker = self.checker(vec![&own_names, &live_names, &self.library]);
        checker.defines = self.project.config.defines.with(&page.defines);
        for data in &page.data {
            let text = data
                .found
                .clone()
                .map(|found| (found.file, self.project.sources.shared(found.file)));
            checker.data.texts.insert(data.written.clone(), text);
        }
        let mut programs = programs.iter();
        let live = (page.kind == PageKind::Live).then(|| {
            let program = checker.live_program(programs.next().ok_or(Reported)?)?;
            diagnostics.is_empty().then_some(program).ok_or(Reported)
        });
        for program in programs {
            checker.module(program);
        }
        let law = page
            .own_law()
            .map(|law| (self.namespace(law).into(), self.project.laws[law].file));
        let headings: Vec<Span> = page.proofs.iter().map(|proof| proof.heading).collect();
        let scripts = checker.proofs(&cells, &headings, law);

        diagnostics.extend(checker.diagnostics);
        // A live page reports its own mistakes, but a filter may have left it out.
        if scripts
            .proofs
            .iter()
            .chain([&scripts.notes])
            .any(Result::is_err)
        {
            diagnostics.extend(live_mistakes);
        }
        CompiledPage {
            scripts,
            live,
            diagnostics,
            references: checker.references,
            consulted: checker.consulted.take(),
        }
    }

    /// A law's own live page, and those beside it that have no law and whose names are its own, `_` and more.
    pub(super) fn live_pages_of(&self, page: &Page) -> Vec<&'p Page> {
        let pages = &self.project.pages;
        let (PageKind::Law, Some((stem, _))) = (page.kind, page.path.rsplit_once('.')) else {
            return Vec::new();
        };
        let prefix = format!("{stem}_");
        let first = pages.raw.partition_point(|other| other.path < prefix);
        let further = pages.raw[first..]
            .iter()
            .take_while(|other| other.path.starts_with(&prefix))
            .filter(|other| other.kind == PageKind::Live && other.law.is_none());
        let own = page.live.map(|live| &pages[live]);
        own.into_iter().chain(further).collect()
    }
}

fn parse_programs(page: &Page, diagnostics: &mut Vec<Diagnostic>) -> Vec<Module> {
    let cells = page
        .cells
        .iter()
        .filter(|cell| cell.kind == CellKind::Program);
    cells
        .map(|cell| parse_module(&cell.code, cell.span, diagnostics))
        .collect()
}

fn proof_cell<'c>(cell: &'c Cell, diagnostics: &mut Vec<Diagnostic>) -> Option<ProofCell<'c>> {
    let code = match cell.kind {
        CellKind::Program => return None,
        CellKind::Proof => {
            ProofCode::Statements(parse_proof_cell(&cell.code, cell.span, diagnostics))
        }
        CellKind::Quote => ProofCode::Quote(parse_quote(&cell.code, cell.span, diagnostics)),
    };
    Some(ProofCell {
        code,
        text: &cell.code,
        span: cell.span,
        proof: cell.proof,
    })
}
