//! Resolves the names, types and units of a syntax tree, which gives the IR.
//!
//! One checker serves a law's file or a page. It checks a declaration when it is first used, once for each instance,
//! and goes on after a mistake: a failed check gives [`Reported`], which passes up in silence, so that one mistake
//! makes one message.

mod arguments;
mod builtins;
mod calls;
mod clashes;
mod coerce;
mod columns;
mod declarations;
mod derivatives;
mod expressions;
mod frame;
mod instances;
mod lattices;
mod library;
mod names;
mod operators;
mod parts;
mod program;
mod reductions;
mod rows;
mod script;
mod shaders;
mod statements;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod turns;
mod types;
mod wholes;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use library::Library;
pub use script::{CheckedPage, DataFiles, Named, ProofCell, ProofCode, Root, Script};
pub use shaders::ShaderNames;

use crate::deadline::Deadline;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{Clash, Expr, Function, Type};
use crate::shader::Defines;
use frame::Frame;
use index_vec::IndexVec;
use library::Layer;

/// The mistake has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// Expressions and the calls between them, taken together, may nest this deep. It bounds the stack of every later pass.
const DEEPEST_CHECK: usize = 4096;

pub struct Checker<'a> {
    /// What is declared, nearest first: a page's cells, its live page's, the laws. Code sees its own layer and those after.
    layers: IndexVec<Layer, &'a Library>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each name that was found to mean a declaration, with the file that declares it.
    pub references: Vec<(Span, FileId)>,
    /// Each file of which more was read than the names that it declares. The cache relies on this being complete.
    pub consulted: RefCell<BTreeSet<FileId>>,
    /// With which shaders are read: the project's, unless a page has its own.
    pub defines: Defines,
    pub data: DataFiles,
    frame: Frame,
    /// The frames that wait for this one, outermost first.
    outer: Vec<Frame>,
    /// Each instance, with how deep its expressions and calls nest.
    functions: HashMap<Fingerprint, (Checked<Arc<Function>>, usize)>,
    constants: HashMap<Fingerprint, Checked<Expr>>,
    structs: HashMap<Fingerprint, Checked<Type>>,
    /// What each constant and struct reaches that is defined twice. A function keeps that among its facts.
    clashes: HashMap<Fingerprint, BTreeSet<Clash>>,
    /// When the evaluation of constants must end.
    pub deadline: Option<Deadline>,
    programs: HashMap<program::Key, Checked<Arc<program::Declared>>>,
    program: program::Builder,
    script: script::Builder,
    depth: usize,
    /// The greatest depth that the function being checked has reached.
    deepest: usize,
    /// A limit has been reached, so nothing more is expanded.
    halted: bool,
}

impl<'a> Checker<'a> {
    pub fn new(layers: Vec<&'a Library>) -> Self {
        Self {
            defines: layers[layers.len() - 1].shaders.defines.clone(),
            layers: layers.into(),
            diagnostics: Vec::new(),
            references: Vec::new(),
            consulted: RefCell::default(),
            data: DataFiles::default(),
            frame: Frame::default(),
            outer: Vec::new(),
            functions: HashMap::new(),
            constants: HashMap::new(),
            structs: HashMap::new(),
            clashes: HashMap::new(),
            deadline: None,
            programs: HashMap::new(),

            program: program::Builder::default(),
            script: script::Builder::default(),
            depth: 0,
            deepest: 0,
            halted: false,
        }
    }

    /// Records a mistake, with the uses of the generic functions that it lies in.
    fn report(&mut self, mut diagnostic: Diagnostic) {
        let generic = std::iter::once(&self.frame)
            .chain(self.outer.iter().rev())
            .map_while(|frame| frame.used_at.clone());
        let uses: Vec<(Span, String)> = generic.collect();
        // In a long chain, the nearest use and the one that began it are what matter.
        diagnostic.related.extend(
            uses.first()
                .into_iter()
                .chain(uses.iter().skip(1).last())
                .cloned(),
        );
        self.frame.known.broken |= diagnostic.is_error();
        self.diagnostics.push(diagnostic);
    }

    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Checked<T> {
        self.report(diagnostic);
        Err(Reported)
    }

    fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.fail(Diagnostic::error(span, message))
    }

    /// Fails at a limit, once.
    fn halt<T>(&mut self, diagnostic: Diagnostic) -> Checked<T> {
        if std::mem::replace(&mut self.halted, true) {
            Err(Reported)
        } else {
            self.fail(diagnostic)
        }
    }

    /// Notes that code nests this much below the present depth.
    fn descend(&mut self, levels: usize, span: Span) -> Checked<()> {
        if self.depth + levels > DEEPEST_CHECK {
            let message = format!(
                "expressions and calls nest more than {DEEPEST_CHECK} deep here, which is the limit"
            );
            return self.halt(Diagnostic::error(span, message));
        }
        self.deepest = self.deepest.max(self.depth + levels);
        Ok(())
    }

    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.descend(1, span)?;
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        checked
    }

    /// Checks every item, so that each reports its own mistakes, and fails if any did.
    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let checked: Vec<Checked<T>> = items.into_iter().map(|item| check(self, item)).collect();
        checked.into_iter().collect()
    }
}

/// "1 row", "2 rows".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`".
fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.pop() {
        None => "nothing".into(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}
