//! Compiles Trait from a string, for the tests of the compiler's modules.

use std::sync::Arc;

use super::{Checker, Library};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::ir::{Function, Lowered, Program, lower};
use crate::syntax::parse_module;

pub struct Compiled {
    /// Those that are neither generic nor procedures, in order.
    pub functions: Vec<Arc<Function>>,
    pub program: Option<Arc<Program>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `declarations` stand in the namespace `demo`.
pub fn compile(declarations: &str) -> Compiled {
    let text = format!("namespace demo;\n{declarations}");
    let mut diagnostics = Vec::new();
    let module = parse_module(&text, Span::new(FileId(0), 0..text.len()), &mut diagnostics);
    let mut library = Library::default();
    library.add(&module, &mut diagnostics);
    let mut checker = Checker::new(vec![&library]);
    checker.module(&module);
    let functions = Checker::declarations(&module).into_iter();
    let functions = functions
        .filter_map(|function| checker.standalone(&function)?.ok())
        .collect();
    let program = checker.program_named("demo").and_then(Result::ok);
    diagnostics.append(&mut checker.diagnostics);
    Compiled {
        functions,
        program: program.map(|declared| declared.program.clone()),
        diagnostics,
    }
}

#[track_caller]
fn sound(declarations: &str) -> Compiled {
    let compiled = compile(declarations);
    assert_eq!(compiled.diagnostics, [], "{declarations}");
    compiled
}

/// The last function.
#[track_caller]
pub fn function(declarations: &str) -> Arc<Function> {
    sound(declarations)
        .functions
        .pop()
        .expect("there is a function")
}

#[track_caller]
pub fn lowered(declarations: &str) -> Lowered {
    let program = sound(declarations).program.expect("there is a program");
    lower::program(&program, &program.extents(&Default::default()))
}
