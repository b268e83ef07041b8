//! One law under mutation, and what becomes of each of its mutants.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::changes::changes;
use super::shader;
use crate::check::{Checker, Script};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{Function, LiveProgram};
use crate::project::{LawId, PageId};
use crate::proof::evaluate::{self, Abort, Setting};
use crate::proof::page::Prover;
use crate::proof::{Mutant, Status};
use crate::syntax::ast::{ItemKind, Module};
use crate::workspace::{Parsed, Workspace};

const EXCUSE: &str = "// equivalent:";

pub enum Fate {
    /// It does not compile, or compiles to the law itself.
    NoMutant,
    Excused,
    Caught,
    Survived,
    /// No proof failed, but the driver cut a loop short in one.
    Cut,
    /// A fault of the machine stopped a proof.
    Unknown(Diagnostic),
}

/// A proof, cut down to what can fail.
#[derive(Hash)]
enum Claim {
    Script(Script),
    Live(PageId, LiveProgram),
}

/// A law as the proofs that judge it see it.
struct Compiled {
    claims: Vec<Claim>,
    /// Of the law's functions that are not generic.
    functions: Fingerprint,
    has_generics: bool,
}

pub struct Subject<'a> {
    law: LawId,
    source: &'a Source,
    /// The pages whose proofs are run on each mutant.
    judges: Vec<PageId>,
    pub mutants: Vec<Mutant>,
    original_functions: Fingerprint,
    original_claims: Vec<Fingerprint>,
    /// Neighbouring mutants tend to fall to the same proof, so the last one that caught any goes first.
    last_catcher: AtomicUsize,
}

impl<'a> Subject<'a> {
    /// `None` if the law has a mistake.
    pub fn new(workspace: &Workspace<'a>, law: LawId, judges: Vec<PageId>) -> Option<Self> {
        let project = workspace.project;
        let source = project.sources.get(project.laws[law].file);
        let original = compile(workspace, law, &judges)?;
        let mutants = match &workspace.laws[law] {
            Parsed::Trait(module) => changes(module, &source.text),
            Parsed::Shader => {
                let shaders = &workspace.library.shaders.shaders;
                let file = shaders.file(project.laws[law].file)?;
                let defines = judges.iter().map(|page| &project.pages[*page].defines);
                let defines = defines.map(|own| project.config.defines.with(own));
                let reached = original.claims.iter().flat_map(Claim::reached).collect();
                shader::changes(shaders, file, defines, &reached)
            }
        };
        Some(Self {
            law,
            source,
            judges,
            mutants,
            original_functions: original.functions,
            original_claims: original.claims.iter().map(Fingerprint::of).collect(),
            last_catcher: AtomicUsize::new(0),
        })
    }

    pub fn path(&self) -> &str {
        &self.source.path
    }

    pub fn fate(&self, prover: &Prover, mutant: &Mutant) -> Fate {
        let Some(compiled) = self.compile(prover.compilation, mutant) else {
            return Fate::NoMutant;
        };
        let is_changed = |proof: &usize| {
            Fingerprint::of(&compiled.claims[*proof]) != self.original_claims[*proof]
        };
        let mut changed: Vec<usize> = (0..compiled.claims.len()).filter(is_changed).collect();
        // A change that alters nothing may lie in a template that no proof uses, which is worth knowing.
        if changed.is_empty()
            && compiled.functions == self.original_functions
            && !compiled.has_generics
        {
            return Fate::NoMutant;
        }
        if self.excuses(mutant) {
            return Fate::Excused;
        }

        let first = self.last_catcher.load(Ordering::Relaxed);
        changed.sort_by_key(|proof| *proof < first);
        let mut fate = Fate::Survived;
        for proof in changed {
            match compiled.claims[proof].judge(prover) {
                Fate::Survived => {}
                Fate::Cut => fate = Fate::Cut,
                decided => {
                    self.last_catcher.store(proof, Ordering::Relaxed);
                    return decided;
                }
            }
        }
        fate
    }

    fn compile(&self, workspace: &Workspace, mutant: &Mutant) -> Option<Compiled> {
        let mut text = self.source.text.clone();
        text.replace_range(mutant.span.range(), &mutant.to);
        if let Parsed::Shader = workspace.laws[self.law] {
            let changed = workspace.with_shader(mutant.span.file, text);
            return compile(&changed, self.law, &self.judges);
        }
        let mut errors = Vec::new();
        let parsed = Parsed::of_trait(&text, mutant.span.file, &mut errors);
        if !errors.is_empty() {
            return None;
        }
        compile(
            &workspace.with_law(self.law, parsed),
            self.law,
            &self.judges,
        )
    }

    /// Whether one of the mutant's lines ends in an excuse that gives a reason.
    fn excuses(&self, mutant: &Mutant) -> bool {
        let text = &self.source.text;
        let range = mutant.span.range();
        let rest_of_line = text[range.end..].split('\n').next().map_or(0, str::len);
        text[range.start..range.end + rest_of_line]
            .lines()
            .filter_map(|line| line.split_once(EXCUSE))
            .any(|(_, reason)| !reason.trim().is_empty())
    }
}

impl Claim {
    /// Where each function that it runs is named.
    fn reached(&self) -> Vec<Span> {
        let facts = match self {
            Self::Script(script) => script.on_adapter().collect(),
            Self::Live(_, live) => vec![&live.program.facts],
        };
        facts
            .iter()
            .flat_map(|facts| facts.functions.iter().copied())
            .collect()
    }

    fn judge(&self, prover: &Prover) -> Fate {
        let (holds, abort) = match self {
            Self::Script(script) => {
                let setting = Setting {
                    only_judges: true,
                    ..prover.setting()
                };
                let (verdict, abort) = evaluate::run(script, &setting);
                let mut outputs = verdict.outputs.iter();
                (outputs.all(|(_, failure)| failure.is_none()), abort)
            }
            Self::Live(page, program) => {
                let page = &prover.compilation.project.pages[*page];
                let (result, _, abort) = prover.live(page, Some(program));
                (result.status == Status::Passed, abort)
            }
        };
        match abort {
            Some(Abort::Machine(fault)) => Fate::Unknown(fault),
            Some(Abort::Cut(_)) => Fate::Cut,
            None if holds => Fate::Survived,
            None | Some(Abort::Failed(_) | Abort::Mistake(_)) => Fate::Caught,
        }
    }
}

/// `None` if the law or one of the pages has a mistake.
fn compile(workspace: &Workspace, law: LawId, pages: &[PageId]) -> Option<Compiled> {
    // A shader's function counts only as far as a claim reaches it.
    let functions = match &workspace.laws[law] {
        Parsed::Trait(module) => functions(workspace, module)?,
        Parsed::Shader => Vec::new(),
    };
    let mut claims = Vec::new();
    for &page in pages {
        let compiled = workspace.compile_page(&workspace.project.pages[page]);
        for script in compiled.scripts.proofs {
            claims.push(Claim::Script(script.ok()?.claims()));
        }
        if let Some(program) = compiled.live {
            claims.push(Claim::Live(page, program.ok()?));
        }
    }
    Some(Compiled {
        claims,
        functions: Fingerprint::of(&functions),
        has_generics: functions.iter().any(Option::is_none),
    })
}

/// Each function of a Trait law, or `None` for one that is generic. Fails if the law has a mistake.
fn functions(workspace: &Workspace, module: &Module) -> Option<Vec<Option<Arc<Function>>>> {
    let mut checker = workspace.checker(vec![&workspace.library]);
    checker.module(module);
    if checker.diagnostics.iter().any(Diagnostic::is_error) {
        return None;
    }
    let declarations = Checker::declarations(module);
    let functions = declarations
        .iter()
        .filter(|declaration| matches!(declaration.item.kind, ItemKind::Function(_)))
        .map(|function| checker.standalone(function).and_then(Result::ok));
    Some(functions.collect())
}
