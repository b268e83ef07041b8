//! Writes functions, statements and expressions as WGSL that a person can read.

mod expressions;
mod lengths;
mod library;
mod names;
mod operations;
mod parameters;
mod selects;
mod shaders;
mod spelling;
mod statements;
mod trace;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::fingerprint::Fingerprint;
use crate::ir::{CollectionId, ColumnId, Function, LocalId};
use crate::plan::Site;
pub use expressions::Code;
use names::Names;
pub use trace::Trace;

/// How the code being written reaches a program's collections.
#[derive(Default)]
pub struct Tables {
    /// The function that gives a column's value in any row.
    pub loaders: BTreeMap<ColumnId, String>,
    /// The function that assigns it in any row.
    pub storers: BTreeMap<ColumnId, String>,
    /// What gives each collection's number of rows, and its size along the axes.
    pub sizes: BTreeMap<CollectionId, [String; 2]>,
}

/// The function that is being written.
#[derive(Default)]
struct Body {
    text: String,
    depth: usize,
    locals: HashMap<LocalId, String>,
    /// The variable that holds each column's value in the row being worked on.
    state: HashMap<ColumnId, String>,
}

pub struct Suspended(Body, names::Scope);

#[derive(Default)]
pub struct Writer {
    names: Names,
    /// Structs and functions, each after those that it uses.
    items: String,
    records: HashMap<String, types::Record>,
    functions: HashMap<Fingerprint, String>,
    /// The calls of shaders whose declarations have been written, and the `enable` lines that those need.
    shaders: HashSet<Fingerprint>,
    enables: BTreeSet<String>,
    helpers: HashSet<String>,
    body: Body,
    pub tables: Tables,
    pub sites: Vec<Site>,
    /// How many turns of an innermost loop to write in each of its iterations, for adapters that limit iterations.
    pub unrolling: usize,
    /// Whether to reach the elements of large arrays by selects.
    pub avoids_indexing: bool,
    /// `Some` for a kernel that is to run on the host.
    pub trace: Option<Trace>,
}

impl Writer {
    /// The module: `head`, the library's functions that are used, and then everything that has been written.
    pub fn finish(&self, head: &str) -> String {
        let enables: String = self
            .enables
            .iter()
            .map(|line| format!("{line}\n"))
            .collect();
        format!(
            "{enables}{head}{}{}",
            library::used_by(&[head, &self.items]),
            self.items.trim_end()
        ) + "\n"
    }

    /// Whether anything written so far needs this item of the library.
    pub fn uses(&self, item: &str) -> bool {
        library::reaches(&[&self.items, &self.body.text], item)
    }

    pub fn global_name(&mut self, wanted: &str) -> String {
        self.names.global(wanted)
    }

    pub fn local_name(&mut self, wanted: &str) -> String {
        self.names.local(wanted)
    }

    pub fn item(&mut self, text: &str) {
        self.items.push_str(text);
        self.items.push_str("\n\n");
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.body
            .text
            .extend(std::iter::repeat_n("  ", self.body.depth).chain([line.as_ref(), "\n"]));
    }

    /// Writes `head {` and goes one level in.
    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{").trim_start());
        self.body.depth += 1;
    }

    pub fn close(&mut self) {
        self.body.depth -= 1;
        self.line("}");
    }

    pub fn block(&mut self, head: impl AsRef<str>, fill: impl FnOnce(&mut Self)) {
        self.open(head.as_ref());
        fill(self);
        self.close();
    }

    /// What `fill` writes, one level further in, without adding it.
    fn indented<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let outer = std::mem::take(&mut self.body.text);
        self.body.depth += 1;
        let filled = fill(self);
        self.body.depth -= 1;
        (std::mem::replace(&mut self.body.text, outer), filled)
    }

    /// Sets the current function aside to write another.
    pub fn begin(&mut self) -> Suspended {
        Suspended(
            std::mem::replace(
                &mut self.body,
                Body {
                    depth: 1,
                    ..Body::default()
                },
            ),
            self.names.enter(),
        )
    }

    /// Adds the function that has been written, under this heading, and goes back to the one before.
    pub fn end(&mut self, outer: Suspended, head: &str) {
        let body = self.resume(outer);
        self.item(&format!("{head} {{\n{body}}}"));
    }

    /// Writes a function of the compiler's own the first time that it is named. `body` gives its signature.
    fn helper(&mut self, name: String, body: impl FnOnce(&mut Self) -> String) -> String {
        if self.helpers.insert(name.clone()) {
            let outer = self.begin();
            let signature = body(self);
            self.end(outer, &format!("fn {name}{signature}"));
        }
        name
    }

    fn resume(&mut self, Suspended(body, scope): Suspended) -> String {
        self.names.leave(scope);
        std::mem::replace(&mut self.body, body).text
    }

    /// Puts a line before all that the current function holds so far.
    pub fn prepend(&mut self, line: &str) {
        self.body.text.insert_str(0, &format!("  {line}\n"));
    }

    pub fn hold_state(&mut self, column: ColumnId, variable: String) {
        self.body.state.insert(column, variable);
    }

    pub fn state(&self, column: ColumnId) -> String {
        self.body.state[&column].clone()
    }

    /// The function's name, writing it first if need be.
    pub fn function(&mut self, function: &Arc<Function>) -> String {
        // The same code reads other tables in an export, where each law has its own.
        let tables: Vec<_> = function
            .facts
            .loads
            .iter()
            .map(|column| self.tables.loaders.get(column))
            .collect();
        let key = Fingerprint::of(&(function.fingerprint, tables));
        if let Some(name) = self.functions.get(&key) {
            return name.clone();
        }
        let outer = self.begin();
        let parameters = self.parameters(&function.parameters);
        self.statements(&function.body);
        let signature = format!("({parameters}) -> {}", self.ty(&function.result));
        // Instances of a template that differ only in their units are one function here.
        let text = Fingerprint::of(&(&function.name, &signature, &self.body.text));
        let name = self.functions.get(&text).cloned();
        let is_new = name.is_none();
        let name = name.unwrap_or_else(|| self.names.global(&function.name));
        let body = self.resume(outer);
        if is_new {
            self.item(&format!("fn {name}{signature} {{\n{body}}}"));
        }
        self.functions
            .extend([(key, name.clone()), (text, name.clone())]);
        name
    }
}
