//! A shader's definitions, from its outline.

use serde::{Deserialize, Serialize};

use super::{Call, Definition, DefinitionKind};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::project::Law;
use crate::shader::{self, Item, Kind};
use crate::workspace::Workspace;
use crate::workspace::cache::{Cache, Key};

#[derive(Serialize, Deserialize)]
struct Cached {
    items: Vec<Item>,
    /// Each file that was consulted, with the hash of its text.
    consulted: Vec<(FileId, Fingerprint)>,
}

impl Workspace<'_> {
    /// Under the project's defines. The diagnostics are the mistakes in it and in what it imports.
    pub fn shader_definitions(
        &self,
        law: &Law,
        cache: &Cache,
    ) -> (Vec<Definition>, Vec<Diagnostic>) {
        let (items, problems) = self.shader_items(law.file, cache);
        let namespace = shader::namespace(&law.path);
        let definitions = items.into_iter().map(|item| self.define(item, &namespace));
        (definitions.collect(), problems)
    }

    fn shader_items(&self, file: FileId, cache: &Cache) -> (Vec<Item>, Vec<Diagnostic>) {
        let defines = &self.project.config.defines;
        let text = self.text_fingerprint(file);
        let key = Key::of(&("shader", self.shader_names, defines, file, text));
        let known = cache.get::<Cached>(key);
        if let Some(known) = known.filter(|known| self.are_unchanged(&known.consulted)) {
            return (known.items, Vec::new());
        }
        let outline = self.library.shaders.shaders.outline(file, defines);
        let found = Cached {
            items: outline.items,
            consulted: self.with_texts(&outline.consulted),
        };
        if outline.problems.is_empty() {
            cache.put(key, &found);
        }
        (found.items, outline.problems)
    }

    fn define(&self, item: Item, namespace: &str) -> Definition {
        let declaration = &item.declaration;
        let full_name = format!("{namespace}.{}", declaration.name);
        let callees = item.callees.iter();
        let calls = callees.flat_map(|callee| self.calls_of(*callee, declaration));
        let mut calls: Vec<Call> = calls.collect();
        calls.sort();
        Definition {
            kind: match declaration.kind {
                Kind::Function => DefinitionKind::Function,
                Kind::Struct => DefinitionKind::Struct,
                Kind::Constant => DefinitionKind::Constant,
                other => unreachable!("an outline lists no {other:?}"),
            },
            name: declaration.name.clone(),
            name_span: declaration.name_span,
            span: declaration.span,
            signature: item.signature,
            comment: item.comment,
            stage: item.stage,
            calls,
            proofs: Vec::new(),
            example: item.call.map(|call| Ok(call?.call(&full_name))),
            full_name,
        }
    }

    /// Each place in the caller's body at which the callee's name stands before a bracket.
    fn calls_of(&self, callee: Span, caller: &shader::Declaration) -> Vec<Call> {
        let sources = &self.project.sources;
        let name = sources.text(callee);
        let body = Span {
            start: caller.name_span.end,
            ..caller.span
        };
        let text = sources.text(body);
        let is_call = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(unicode_ident::is_xid_continue)
                && text[at + name.len()..].trim_start().starts_with('(')
        };
        let call = |at: usize, length: usize| {
            let start = body.start as usize + at;
            Call {
                at: Span::new(body.file, start..start + length),
                callee,
            }
        };
        let places = text.match_indices(name).filter(is_call);
        let mut calls: Vec<Call> = places.map(|(at, _)| call(at, name.len())).collect();
        if calls.is_empty() {
            calls.push(call(0, 0));
        }
        calls
    }
}
