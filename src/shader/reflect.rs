//! What a caller must know of a compiled function: its parameters, and the variables that it reaches.

use std::collections::HashMap;
use std::sync::Arc;

use naga::{AddressSpace, Handle, Module, TypeInner};

use super::compile::Made;
use super::parts::{PartId, Parts, StructName};
use super::{Stage, glsl};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Arc<str>,
    /// For a pointer that is passed in or out, what it points to.
    pub ty: Handle<naga::Type>,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    InOut,
    Out,
    /// A texture, a sampler, or a pointer into a binding.
    Resource,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Arc<str>,
    pub ty: Handle<naga::Type>,
    pub class: Class,
    pub handle: GlobalHandle,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlobalHandle {
    Variable(Handle<naga::GlobalVariable>),
    Override(Handle<naga::Override>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Also an immediate, and GLSL's uniforms and inputs, which are private variables in the module.
    Uniform,
    Private,
    Override,
    Workgroup,
    Storage,
    /// A texture or a sampler.
    Handle,
    /// Through which GLSL's combined samplers are read. The user never names it.
    LinearSampler,
}

impl Global {
    /// Whether a call must give it a value.
    pub fn is_required(&self, module: &Module) -> bool {
        match self.handle {
            GlobalHandle::Override(handle) => module.overrides[handle].init.is_none(),
            GlobalHandle::Variable(_) => {
                matches!(self.class, Class::Uniform | Class::Storage | Class::Handle)
            }
        }
    }
}

/// One root of a module that may hold others too.
pub struct Reflection<'c> {
    pub parts: &'c Parts,
    pub module: &'c Module,
    pub made: &'c HashMap<PartId, Made>,
    pub root: PartId,
    /// The root too.
    pub reached: &'c [PartId],
}

impl<'c> Reflection<'c> {
    fn function_of(&self, id: PartId) -> Option<&'c naga::Function> {
        match *self.made.get(&id)? {
            Made::Function(handle) => Some(&self.module.functions[handle]),
            Made::EntryPoint(index) => Some(&self.module.entry_points[index].function),
            _ => None,
        }
    }

    pub fn function(&self) -> Option<&'c naga::Function> {
        self.function_of(self.root)
    }

    pub fn functions(&self) -> impl Iterator<Item = &'c naga::Function> {
        self.reached.iter().filter_map(|&id| self.function_of(id))
    }

    pub fn stage(&self) -> Option<Stage> {
        Stage::of(&self.parts.all[self.root].tokens)
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let declared = &self.parts.all[self.root].notes.passing;
        let parameter = |(index, argument): (usize, &naga::FunctionArgument)| {
            let (ty, passing) = match self.module.types[argument.ty].inner {
                TypeInner::Pointer {
                    base,
                    space: AddressSpace::Function | AddressSpace::Private,
                } => (base, declared.get(index).copied().unwrap_or(Passing::InOut)),
                TypeInner::Pointer { .. }
                | TypeInner::Image { .. }
                | TypeInner::Sampler { .. }
                | TypeInner::BindingArray { .. } => (argument.ty, Passing::Resource),
                _ => (argument.ty, Passing::Value),
            };
            let name = argument.name.clone();
            Parameter {
                name: name.unwrap_or_else(|| format!("parameter{index}")).into(),
                ty,
                passing,
            }
        };
        let arguments = self.function().into_iter().flat_map(|root| &root.arguments);
        arguments.enumerate().map(parameter).collect()
    }

    pub fn globals(&self) -> Vec<Global> {
        self.reached
            .iter()
            .filter_map(|&id| self.global(id))
            .collect()
    }

    fn global(&self, id: PartId) -> Option<Global> {
        let part = &self.parts.all[id];
        let (handle, ty, class) = match *self.made.get(&id)? {
            Made::Override(handle) => {
                let ty = self.module.overrides[handle].ty;
                (GlobalHandle::Override(handle), ty, Class::Override)
            }
            Made::Variable(handle) => {
                let variable = &self.module.global_variables[handle];
                let class = match variable.space {
                    AddressSpace::Uniform | AddressSpace::Immediate => Class::Uniform,
                    AddressSpace::Private if part.notes.is_input => Class::Uniform,
                    AddressSpace::Private => Class::Private,
                    AddressSpace::Storage { .. } => Class::Storage,
                    AddressSpace::Handle if &*part.name == glsl::LINEAR_SAMPLER => {
                        Class::LinearSampler
                    }
                    AddressSpace::Handle => Class::Handle,
                    _ => Class::Workgroup,
                };
                (GlobalHandle::Variable(handle), variable.ty, class)
            }
            _ => return None,
        };
        Some(Global {
            name: part.name.clone(),
            ty,
            class,
            handle,
            span: part.name_span,
        })
    }

    pub fn struct_name(&self, ty: Handle<naga::Type>) -> Option<&'c StructName> {
        let is_it = |id: &&PartId| self.made.get(id) == Some(&Made::Type(ty));
        let id = self.reached.iter().find(is_it)?;
        self.parts.all[*id].structure.as_ref()
    }
}
