//! A Trait law's definitions, from its syntax tree.

use index_vec::IndexVec;

use super::example::example;
use super::{Call, Definition, DefinitionKind, Examples};
use crate::diagnostic::Span;
use crate::project::LawId;
use crate::shader;
use crate::syntax::ast::{Function, Item, ItemKind, Module};
use crate::workspace::{LawFacts, Workspace};

/// What is known of a definition only once every law and page has been checked.
pub struct Finding {
    pub calls: Vec<Call>,
    pub example: Option<Result<String, String>>,
}

/// A program's state and procedures are left out: no proof can name them by themselves.
fn listed(module: &Module) -> impl Iterator<Item = (&Item, DefinitionKind)> {
    module.items.iter().filter_map(|item| {
        let kind = match &item.kind {
            ItemKind::Function(Function {
                result: Some(_), ..
            }) => DefinitionKind::Function,
            ItemKind::Struct(_) => DefinitionKind::Struct,
            ItemKind::Constant { .. } => DefinitionKind::Constant,
            _ => return None,
        };
        Some((&**item, kind))
    })
}

impl Workspace<'_> {
    pub fn trait_definitions(&self, module: &Module, namespace: &str) -> Vec<Definition> {
        let define = |(item, kind): (&Item, DefinitionKind)| {
            let text = &self.project.sources.get(item.span.file).text;
            Definition {
                kind,
                name: item.name.text.clone(),
                full_name: format!("{namespace}.{}", item.name.text),
                name_span: item.name.span,
                span: item.span,
                signature: signature(item, text),
                comment: shader::comment_above(text, item.span.start as usize),
                stage: None,
                calls: Vec::new(),
                proofs: Vec::new(),
                example: None,
            }
        };
        listed(module).map(define).collect()
    }

    /// One for each of the law's definitions.
    pub(super) fn complete_trait(
        &self,
        module: &Module,
        facts: &LawFacts,
        laws: &IndexVec<LawId, LawFacts>,
        examples: Examples,
    ) -> Vec<Finding> {
        let mut checker = self.checker(vec![&self.library]);
        let complete = |((item, _), definition): ((&Item, _), &Definition)| {
            let is_inside =
                |(at, _): &&(Span, LawId)| (item.span.start..item.span.end).contains(&at.start);
            let uses = facts.uses.iter().filter(is_inside);
            let calls = uses.filter_map(|(at, used)| self.call_at(*at, &laws[*used]));
            let wants_example = examples == Examples::All || definition.proofs.is_empty();
            let example = match &item.kind {
                ItemKind::Function(function) if wants_example => Some(example(
                    &mut checker,
                    function,
                    definition,
                    &facts.namespace,
                )),
                _ => None,
            };
            Finding {
                calls: calls.collect(),
                example,
            }
        };
        let definitions = facts.definitions.iter().flatten();
        listed(module).zip(definitions).map(complete).collect()
    }

    /// The call that the name at `at` makes, if it names a function of the law that it uses.
    fn call_at(&self, at: Span, used: &LawFacts) -> Option<Call> {
        let name = self.project.sources.text(at).rsplit('.').next()?.trim();
        let callee = used.functions().find(|callee| *callee.name == *name)?;
        Some(Call {
            at,
            callee: callee.name_span,
        })
    }
}

/// Its text up to its body or its value, on one line.
fn signature(item: &Item, text: &str) -> String {
    let mut end = item.name.span.end as usize;
    if let ItemKind::Function(function) = &item.kind {
        let last = function.parameters.last();
        end = last.map_or(end, |parameter| parameter.name.span.end as usize);
    }
    let lines = text[item.span.start as usize..end].lines();
    let code = lines.filter_map(|line| line.split("//").next());
    let words: Vec<&str> = code.flat_map(str::split_whitespace).collect();
    let opening = words.join(" ").replace("( ", "(");
    match &item.kind {
        ItemKind::Function(function) if function.parameters.is_empty() => opening + "()",
        ItemKind::Function(_) => opening + ")",
        _ => opening,
    }
}
