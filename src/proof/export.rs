//! Gathers the functions that `docsite export` prints.

use std::collections::HashSet;
use std::sync::Arc;

use super::compilation::{Compilation, Parsed};
use super::selection::Selection;
use crate::check::{Checker, Script};
use crate::codegen;
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{Expr, ExprKind, Function, Instruction, Node, Source, Step, each_leaf};
use crate::project::Project;
use crate::syntax::ast::ItemKind;

/// The laws that `filters` select as one WGSL module, or `None` if the diagnostics hold an error.
pub fn export(project: &Project, filters: &[String]) -> (Option<String>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let selection = Selection::new(project, filters, None, &mut diagnostics);
    let compilation = Compilation::new(project, &mut diagnostics);
    compilation.check_laws(&selection, &mut diagnostics);
    let (mut functions, mut shaders) = (Vec::new(), Vec::new());
    for (law, parsed) in project.laws.iter().zip(&compilation.laws) {
        let Some(page) = law.page.filter(|page| selection.has_page(*page)) else {
            continue;
        };
        let Parsed::Trait(module) = parsed else {
            shaders.push(law.file);
            continue;
        };
        let mut used = None;
        for declaration in Checker::declarations(module, 0) {
            let is_function = matches!(&declaration.item.kind, ItemKind::Function(function) if function.result.is_some());
            match Checker::new(vec![&compilation.library]).standalone(&declaration) {
                Some(function) => functions.extend(function),
                None if is_function => {
                    let used = used.get_or_insert_with(|| {
                        let compiled = compilation.page(&project.pages[page]);
                        diagnostics.extend(compiled.diagnostics);
                        reached(compiled.scripts.proofs.iter().flatten())
                    });
                    let before = functions.len();
                    functions.extend(
                        used.iter()
                            .filter(|function| function.name == declaration.full_name())
                            .cloned(),
                    );
                    let message = "this template is left out, because no proof of its law uses an instance of it";
                    diagnostics.extend(
                        (functions.len() == before)
                            .then(|| Diagnostic::warning(declaration.item.name.span, message)),
                    );
                }
                None => {}
            }
        }
    }
    super::tidy(&mut diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return (None, diagnostics);
    }
    let mut module = codegen::export(&functions);
    for file in shaders {
        let text = &project.sources.get(file).text;
        let joined = format!("{module}\n{}\n", text.trim_end());
        if codegen::foreign::is_plain(text) && codegen::validate(&joined).is_ok() {
            module = joined;
        } else {
            let message = "this file is left out, because it has entry points, bindings or directives, or a name that another law has";
            diagnostics.push(
                Diagnostic::warning(Span::new(file, 0..0), message)
                    .hint("it is WGSL already: include it as it is"),
            );
        }
    }
    (Some(module), diagnostics)
}

/// Every function that the scripts run, directly or not.
fn reached<'s>(scripts: impl Iterator<Item = &'s Script>) -> Vec<Arc<Function>> {
    let mut found = Found::default();
    for instruction in scripts.flat_map(Script::all_instructions) {
        let program = match instruction {
            Instruction::Run(run) => &run.program,
            Instruction::Bind(_, Source::Call(call), _) => &call.program,
            _ => continue,
        };
        for steps in [&program.start, &program.main] {
            each_leaf(steps, &mut |step, _| {
                if let Step::Rows(_, statements) = step {
                    statements
                        .iter()
                        .for_each(|statement| statement.walk(&mut |node| found.visit(node)));
                }
            });
        }
    }
    found.functions
}

#[derive(Default)]
struct Found {
    functions: Vec<Arc<Function>>,
    seen: HashSet<Fingerprint>,
}

impl Found {
    fn visit(&mut self, node: Node) {
        if let Node::Expr(Expr {
            kind: ExprKind::Call(function, _),
            ..
        }) = node
            && self.seen.insert(function.fingerprint)
        {
            self.functions.push(function.clone());
            function
                .body
                .iter()
                .for_each(|statement| statement.walk(&mut |node| self.visit(node)));
        }
    }
}
