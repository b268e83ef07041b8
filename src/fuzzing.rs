//! What the targets under `fuzz/` call. It is compiled only by `cargo fuzz`, and panics at whatever must never happen.

use std::time::Duration;

use crate::check::{Checker, Library};
use crate::codegen;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::ir::Function;
use crate::proof::{self, Engine, Silent};
use crate::{project, site, syntax};

fn on_large_stack(work: impl FnOnce() + Send) {
    static POOL: std::sync::LazyLock<rayon::ThreadPool> = std::sync::LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .stack_size(proof::STACK_BYTES)
            .build()
            .unwrap()
    });
    POOL.install(work);
}

fn assert_valid(wgsl: &str) {
    codegen::validate(wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
}

/// Compiles a law's file as far as it goes, and gives its sound functions.
fn compile(text: &str) -> Vec<std::sync::Arc<Function>> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let module = syntax::parse_module(text, Span::new(FileId(0), 0..text.len()), &mut diagnostics);
    let mut library = Library::default();
    library.add(&module, &mut diagnostics);
    let mut checker = Checker::new(vec![&library]);
    checker.module(&module);
    let declarations = Checker::declarations(&module);
    let mut functions: Vec<_> = declarations
        .iter()
        .filter_map(|declaration| checker.standalone(declaration)?.ok())
        .collect();
    let declared = functions.len();
    functions.retain(|function| !function.facts.broken);
    diagnostics.append(&mut checker.diagnostics);
    assert!(
        functions.len() == declared || diagnostics.iter().any(Diagnostic::is_error),
        "a mistake went unreported"
    );
    for span in diagnostics.iter().filter_map(|diagnostic| diagnostic.span) {
        assert!(
            text.get(span.range()).is_some(),
            "{span:?} is not a place in the text"
        );
    }
    assert_valid(&codegen::export(&functions));
    if let Ok(live) = checker.live_program(&module) {
        let tuned = codegen::Tuning {
            avoids_indexing: true,
            has_slow_buffers: true,
        };
        for (effort, tuning) in [
            (codegen::Effort::Usual, codegen::Tuning::default()),
            (codegen::Effort::Dispatched, tuned),
        ] {
            let program = &crate::ir::lower::program(
                &live.program,
                &live.program.extents(&Default::default()),
            );
            let recorded = &live.sampled();
            let request = codegen::Request {
                program,
                extents: &program.sized(),
                recorded,
                repeats: true,
                effort,
                tuning,
            };
            codegen::compile(&request)
                .iter()
                .for_each(|compiled| assert_valid(&compiled.plan.wgsl));
        }
    }
    functions
}

pub fn law(text: &str) {
    on_large_stack(|| drop(compile(text)));
}

/// Any unit that is accepted must be shown in a form that is read back as the same.
pub fn unit(text: &str) {
    on_large_stack(|| {
        compile(&format!(
            "namespace a; auto f(float x) {{ return x * 2 {text}; }}"
        ));
        let dimension = |unit: &str| {
            let functions = compile(&format!(
                "namespace a; auto f(float<{unit}> x) {{ return x; }}"
            ));
            functions
                .first()
                .map(|function| function.result.dimension())
        };
        if let Some(read) = dimension(text).filter(|read| !read.is_plain()) {
            assert_eq!(dimension(&read.to_string()), Some(read));
        }
    });
}

/// Loads, proves on the interpreter and renders a page, as a live page if it has widgets.
pub fn page(bytes: &[u8]) {
    static ROOT: std::sync::LazyLock<tempfile::TempDir> =
        std::sync::LazyLock::new(|| tempfile::tempdir().unwrap());
    let is_live = String::from_utf8_lossy(bytes).contains("lusine.widget");
    let path = ROOT.path().join(if is_live {
        "laws/page.live.md"
    } else {
        "laws/page.md"
    });
    std::fs::create_dir_all(ROOT.path().join("laws")).unwrap();
    std::fs::write(ROOT.path().join("docsite.json"), "{}").unwrap();
    std::fs::write(&path, bytes).unwrap();
    on_large_stack(|| {
        let loaded = project::load(project::configure(ROOT.path()));
        let timeout = Duration::from_millis(20);
        let options = proof::Options {
            seed: 0,
            timeout,
            use_cache: false,
            filters: Vec::new(),
            shard: None,
            mutate: false,
            not_before: None,
            search: false,
        };
        let outcome = proof::prove(
            &loaded.project,
            &options,
            &Engine::new("interpreter", true),
            &Silent,
        );
        let proofs = || outcome.pages.iter().flat_map(|page| &page.proofs);
        proofs()
            .flat_map(|proof| &proof.listings)
            .for_each(|listing| assert_valid(&listing.wgsl));
        let is_explained = loaded
            .diagnostics
            .iter()
            .chain(&outcome.diagnostics)
            .any(Diagnostic::is_error);
        assert!(
            is_explained || proofs().all(|proof| proof.status != proof::Status::Error),
            "a mistake went unreported"
        );
        let cache = crate::workspace::cache::Cache::new(None, "formulas");
        site::render(
            &loaded.project,
            &outcome,
            &outcome.diagnostics,
            &cache,
            &site::Rendered::new(),
        );
    });
    std::fs::remove_file(path).unwrap();
}

/// Links modules of any dialect of WGSL, or of GLSL, by the ending of their files.
pub fn shader(text: &str, ending: &str) {
    on_large_stack(|| crate::shader::fuzz::exercise(text, ending));
}

pub fn csv(text: &str) {
    on_large_stack(|| crate::data::exercise(text));
}
