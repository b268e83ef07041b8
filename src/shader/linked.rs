//! All that one item reaches, as a module of naga's.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use naga::common::wgsl::TypeContext;
use naga::valid::ModuleInfo;
use naga::{Handle, Module, Scalar, ScalarKind, TypeInner};

use super::compile::{Compiled, Made, Selection, compile};
use super::listing::Listing;
use super::parts::{PartId, Parts, unmarked};
use super::reflect::{Global, GlobalHandle, Parameter, Passing, Reflection};
use super::sift::sift;
use super::text::token::{is_at, made_up};
use super::{Kind, Language, Stage, obstacle, value, walk, wgsl};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Function(Handle<naga::Function>),
    /// Of any stage.
    EntryPoint(usize),
    Type(Handle<naga::Type>),
    /// Its type, and its value among the module's global expressions.
    Constant(Handle<naga::Type>, Handle<naga::Expression>),
}

pub struct Linked {
    /// Validated. Its functions, variables and overrides bear the user's names, and no sample picks its own level.
    pub module: Module,
    pub info: ModuleInfo,
    pub root: Root,
    pub globals: Vec<Global>,
    pub parameters: Vec<Parameter>,
    /// Where each reached function is named, the root too.
    pub functions: Vec<Span>,
    /// Covers the tokens after linking, and no comment or place.
    pub fingerprint: Fingerprint,
    parts: Parts,
    selection: Selection,
    root_part: PartId,
    listing: Listing,
    made: HashMap<PartId, Made>,
}

impl Hash for Linked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl std::fmt::Debug for Linked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.listing.text)
    }
}

impl Linked {
    pub(super) fn new(parts: Parts, root: PartId) -> Result<Self, Diagnostic> {
        let sifted = sift(&parts, &[root]);
        let reached = sifted.reach(root)?;
        let mut selection = Selection {
            parts: sifted.selection.parts.clone(),
            late: sifted.selection.late.clone(),
            ..Selection::default()
        };
        selection.parts.retain(|id| reached.contains(id));
        if parts.language == Language::Wgsl && parts.all[root].kind == Some(Kind::Constant) {
            selection.probed = Some(root);
            selection.is_probe_unsigned = compile(&parts, &selection).is_err();
        }
        if !selection.late.is_empty() && parts.all[root].kind == Some(Kind::Function) {
            selection.starter = Some(root);
        }
        let is_as_sifted = selection.probed.is_none() && selection.starter.is_none();
        if is_as_sifted && selection.parts == sifted.selection.parts {
            let compiled = sifted.compiled;
            return Self::of(parts, selection, root, compiled);
        }
        Self::compile(parts, selection, root)
    }

    fn compile(parts: Parts, selection: Selection, root: PartId) -> Result<Self, Diagnostic> {
        let place = parts.all[root].name_span;
        let compiled =
            compile(&parts, &selection).map_err(|refusal| placed(refusal.error, place))?;
        Self::of(parts, selection, root, compiled)
    }

    fn of(
        parts: Parts,
        selection: Selection,
        root_part: PartId,
        compiled: Compiled,
    ) -> Result<Self, Diagnostic> {
        let root = match compiled.made.get(&root_part) {
            Some(&Made::Function(handle)) => Root::Function(handle),
            Some(&Made::EntryPoint(index)) => Root::EntryPoint(index),
            Some(&Made::Type(handle)) => Root::Type(handle),
            Some(&Made::Value(ty, value)) => Root::Constant(ty, value),
            _ => {
                let part = &parts.all[root_part];
                let message = format!("`{}` has no value until a shader runs", part.name);
                return Err(Diagnostic::error(part.name_span, message));
            }
        };
        let reflection = Reflection {
            parts: &parts,
            module: &compiled.module,
            made: &compiled.made,
            root: root_part,
            reached: &selection.parts,
        };
        let globals = reflection.globals();
        let parameters = reflection.parameters();
        let reached = || selection.parts.iter().map(|&id| &parts.all[id]);
        let functions = reached()
            .filter(|part| part.kind == Some(Kind::Function) && !part.notes.is_supplied)
            .map(|part| part.name_span);
        let unlisted: Vec<_> = reached()
            .map(|part| (&part.structure, part.notes.is_input))
            .collect();
        let root_at = selection.parts.iter().position(|&id| id == root_part);
        Ok(Self {
            module: compiled.module,
            info: compiled.info,
            root,
            globals,
            parameters,
            functions: functions.collect(),
            fingerprint: Fingerprint::of(&(&compiled.listing.text, unlisted, root_at)),
            parts,
            selection,
            root_part,
            listing: compiled.listing,
            made: compiled.made,
        })
    }

    pub(super) fn reflection(&self) -> Reflection<'_> {
        Reflection {
            parts: &self.parts,
            module: &self.module,
            made: &self.made,
            root: self.root_part,
            reached: &self.selection.parts,
        }
    }

    /// The root's own name.
    pub fn name(&self) -> &str {
        &self.parts.all[self.root_part].name
    }

    /// The place in the user's file of something in the module.
    pub fn place(&self, span: naga::Span) -> Option<Span> {
        self.listing.place(span)
    }

    /// The root, if it is a function or an entry point.
    pub fn function(&self) -> Option<&naga::Function> {
        self.reflection().function()
    }

    pub fn stage(&self) -> Option<Stage> {
        self.reflection().stage()
    }

    /// With its module's namespace.
    pub fn struct_name(&self, ty: Handle<naga::Type>) -> Option<&str> {
        Some(&self.reflection().struct_name(ty)?.of_type)
    }

    /// A type as WGSL spells it.
    pub fn spelled(&self, ty: Handle<naga::Type>) -> String {
        unmarked(&self.module.to_ctx().type_to_string(ty))
    }

    pub fn has_loop(&self) -> bool {
        let mut has_loop = false;
        for function in self.reflection().functions() {
            walk::statements(&function.body, &mut |statement| {
                has_loop |= matches!(statement, naga::Statement::Loop { .. });
            });
        }
        has_loop
    }

    /// The types that a call gives: the result, and then each parameter that is passed out.
    pub fn outputs(&self) -> impl Iterator<Item = Handle<naga::Type>> {
        let returned = self
            .function()
            .and_then(|root| Some(root.result.as_ref()?.ty));
        let passed_out = self
            .parameters
            .iter()
            .filter(|known| matches!(known.passing, Passing::InOut | Passing::Out));
        returned.into_iter().chain(passed_out.map(|known| known.ty))
    }

    /// Why the root cannot be called or, if it is a compute entry point, dispatched.
    pub fn obstacle(&self) -> Option<String> {
        obstacle::find(&self.reflection())
    }

    /// The scalars of a root that is a constant, a matrix by rows.
    pub fn constant(&self) -> Option<Vec<f64>> {
        match self.root {
            Root::Constant(_, expression) => value::constant(&self.module, expression),
            _ => None,
        }
    }

    /// The same with every override made a constant: of the value that is given for its name, or of its default.
    pub fn with_overrides(&self, values: &[(&str, f64)]) -> Result<Self, Diagnostic> {
        let mut parts = self.parts.clone();
        for global in &self.globals {
            let GlobalHandle::Override(handle) = global.handle else {
                continue;
            };
            let mut made = self.made.iter();
            let found = made.find(|(_, made)| **made == Made::Override(handle));
            let part = &mut parts.all[*found.expect("a global is made from a part").0];
            let TypeInner::Scalar(scalar) = self.module.types[global.ty].inner else {
                unreachable!("naga validates that an override is a scalar");
            };
            let name = part.tokens[part.name_at].clone();
            let head = format!("const {}: {} =", name.text, value::scalar_name(scalar));
            let mut tokens = made_up(&head, name.span);
            let start = wgsl::after_attributes(&part.tokens, 0);
            let equals = (start..part.tokens.len()).find(|&at| is_at(&part.tokens, at, "="));
            match (
                values.iter().find(|(known, _)| **known == *global.name),
                equals,
            ) {
                (Some((_, value)), _) => {
                    tokens.extend(made_up(&format!("{};", literal(*value, scalar)), name.span));
                }
                (None, Some(equals)) => tokens.extend_from_slice(&part.tokens[equals + 1..]),
                (None, None) => {
                    let message = format!("the override `{}` has no value", global.name);
                    return Err(Diagnostic::error(global.span, message));
                }
            }
            part.tokens = tokens;
            part.name_at = 1;
            part.kind = Some(Kind::Constant);
        }
        Self::compile(parts, self.selection.clone(), self.root_part)
    }
}

fn literal(value: f64, scalar: Scalar) -> String {
    match scalar.kind {
        ScalarKind::Bool => (value != 0.0).to_string(),
        ScalarKind::Float => format!("{value:?}"),
        _ => (value as i64).to_string(),
    }
}

fn placed(mut error: Diagnostic, place: Span) -> Diagnostic {
    error.span.get_or_insert(place);
    error
}
