//! Gathers the functions that `docsite export` prints.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::cache::Cache;
use super::{Parsed, Selection, Shard, Workspace, tidy};
use crate::check::{Checker, Script};
use crate::codegen;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{ExprKind, Function, Instruction, Node, Source, each_leaf};
use crate::project::{Page, Project};
use crate::syntax::ast::{ItemKind, Module};

/// The laws that `filters` select as one WGSL module, or `None` if the diagnostics hold an error.
pub fn export(project: &Project, filters: &[String]) -> (Option<String>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let selection =
        Selection::new(project, filters, Shard::WHOLE, &mut diagnostics).without_mounts(project);
    let workspace = Workspace::load(project, &mut diagnostics);
    workspace.check_laws(&selection, &Cache::new(None, "pages"), &mut diagnostics);

    let mut functions = Vec::new();
    let mut shaders = Vec::new();
    for ((id, law), parsed) in project.laws.iter_enumerated().zip(&workspace.laws) {
        let Some(page) = law.page.filter(|_| selection.has_law(id)) else {
            continue;
        };
        match parsed {
            Parsed::Trait(module) => {
                let page = &project.pages[page];
                functions.extend(functions_of(&workspace, module, page, &mut diagnostics));
            }
            Parsed::Shader => shaders.push(law.file),
        }
    }
    tidy(&mut diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return (None, diagnostics);
    }

    let mut wgsl = codegen::export(&functions);
    for file in shaders {
        match with_shader(&wgsl, project, file) {
            Ok(joined) => wgsl = joined,
            Err(warning) => diagnostics.push(warning),
        }
    }
    (Some(wgsl), diagnostics)
}

/// A law's functions, and of its templates the instances that its page's proofs use.
fn functions_of(
    workspace: &Workspace,
    module: &Module,
    page: &Page,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Arc<Function>> {
    let mut page_diagnostics = Vec::new();
    let used = LazyCell::new(|| {
        let compiled = workspace.compile_page(page);
        page_diagnostics = compiled.diagnostics;
        reached(compiled.scripts.proofs.iter().flatten())
    });
    let mut functions = Vec::new();
    let mut checker = workspace.checker(vec![&workspace.library]);
    for declaration in Checker::declarations(module) {
        if let Some(function) = checker.standalone(&declaration) {
            functions.extend(function);
            continue;
        }
        let item = &declaration.item;
        if !matches!(&item.kind, ItemKind::Function(function) if function.result.is_some()) {
            continue;
        }
        let name = declaration.full_name();
        let before = functions.len();
        functions.extend(used.iter().filter(|used| used.name == name).cloned());
        if functions.len() == before {
            let message =
                "this template is left out, because no proof of its law uses an instance of it";
            diagnostics.push(Diagnostic::warning(item.name.span, message));
        }
    }
    drop(used);
    diagnostics.extend(page_diagnostics);
    functions
}

/// The module with a WGSL law after it, or the warning that says why that cannot be.
fn with_shader(wgsl: &str, project: &Project, file: FileId) -> Result<String, Diagnostic> {
    let text = &project.sources.get(file).text;
    let joined = format!("{wgsl}\n{}\n", text.trim_end());
    if is_plain(text) && codegen::validate(&joined).is_ok() {
        return Ok(joined);
    }
    let message = "this file is left out, because it has entry points, bindings or directives, or a name that another law has";
    Err(Diagnostic::warning(Span::new(file, 0..0), message)
        .hint("it is WGSL already: include it as it is"))
}

/// Whether it is WGSL with no entry point and no binding.
fn is_plain(text: &str) -> bool {
    naga::front::wgsl::parse_str(text).is_ok_and(|module| {
        let mut variables = module.global_variables.iter();
        module.entry_points.is_empty() && variables.all(|(_, known)| known.binding.is_none())
    })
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
                step.walk(&mut |node| found.visit(node))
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
        let Node::Expr(expr) = node else { return };
        let function = match &expr.kind {
            ExprKind::Call(function, _) => function,
            ExprKind::Derivative(derivative) => &derivative.function,
            _ => return,
        };
        if self.seen.insert(function.fingerprint) {
            self.functions.push(function.clone());
            for statement in &function.body {
                statement.walk(&mut |node| self.visit(node));
            }
        }
    }
}
