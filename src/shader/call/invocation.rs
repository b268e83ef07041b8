//! The WGSL that builds a call's arguments from scalars, makes the call, and takes its outputs apart.

use naga::proc::NameKey;
use naga::{AddressSpace, ArraySize, Handle, Scalar, Type, TypeInner};

use super::{Call, Setting, member_type, prefix};
use crate::shader::{GlobalHandle, Passing, value};

/// The body of a function that makes a call.
pub struct Invocation {
    pub statements: Vec<String>,
    /// Each scalar that the call gives.
    pub outputs: Vec<String>,
}

impl Call {
    /// `inputs` holds an `f32`, `i32`, `u32` or `bool` for each scalar that the call takes.
    pub fn invocation(&self, inputs: &[String]) -> Invocation {
        let prefix = prefix(self.fingerprint);
        let mut inputs = inputs.iter();
        let mut statements = Vec::new();
        let mut arguments = Vec::new();
        let mut given = Vec::new();
        for (index, parameter) in self.linked.parameters.iter().enumerate() {
            let value = match parameter.passing {
                Passing::Resource => {
                    let is_pointer = matches!(self.inner(parameter.ty), TypeInner::Pointer { .. });
                    arguments.push(format!(
                        "{}{}",
                        if is_pointer { "&" } else { "" },
                        self.holder(index)
                    ));
                    continue;
                }
                Passing::Out => format!("{}()", self.type_name(parameter.ty)),
                _ => self.assembled(parameter.ty, &mut inputs),
            };
            if parameter.passing == Passing::Value {
                arguments.push(value);
                continue;
            }
            let holder = self.holder(index);
            let is_private = self.private_pointers().iter().any(|(at, _)| *at == index);
            let keyword = if is_private { "" } else { "var " };
            statements.push(format!("{keyword}{holder} = {value};"));
            arguments.push(format!("&{holder}"));
            given.push((holder, parameter.ty));
        }
        let mut restored = Vec::new();
        for global in &self.linked.globals {
            if let GlobalHandle::Variable(handle) = global.handle
                && self.linked.module.global_variables[handle].space == AddressSpace::Private
            {
                let name = &self.names[&NameKey::GlobalVariable(handle)];
                let saved = format!("{prefix}0saved{}", handle.index());
                statements.push(format!("let {saved} = {name};"));
                restored.push(format!("{name} = {saved};"));
            }
        }
        for setting in &self.settings {
            let value = self.assembled(setting.ty, &mut inputs);
            statements.push(format!("{} = {value};", self.place(setting)));
        }
        let name = &self.names[&NameKey::Function(self.function)];
        let call = format!("{name}({});", arguments.join(", "));
        match self.linked.function().and_then(|root| root.result.as_ref()) {
            Some(result) => {
                statements.push(format!("let {prefix}0result = {call}"));
                given.insert(0, (format!("{prefix}0result"), result.ty));
            }
            None => statements.push(call),
        }
        statements.append(&mut restored);
        let mut outputs = Vec::new();
        for (name, ty) in given {
            self.scalars(&name, ty, &mut outputs);
        }
        Invocation {
            statements,
            outputs,
        }
    }

    pub(super) fn inner(&self, ty: Handle<Type>) -> &TypeInner {
        &self.linked.module.types[ty].inner
    }

    /// The variable that a parameter points to.
    pub(super) fn holder(&self, parameter: usize) -> String {
        format!("{}0pointee{parameter}", prefix(self.fingerprint))
    }

    /// Each parameter that points to a private variable, with that variable's type.
    pub(super) fn private_pointers(&self) -> Vec<(usize, Handle<Type>)> {
        let arguments = self
            .linked
            .function()
            .into_iter()
            .flat_map(|root| &root.arguments);
        let pointee =
            |(index, argument): (usize, &naga::FunctionArgument)| match *self.inner(argument.ty) {
                TypeInner::Pointer {
                    base,
                    space: AddressSpace::Private,
                } => Some((index, base)),
                _ => None,
            };
        arguments.enumerate().filter_map(pointee).collect()
    }

    fn place(&self, setting: &Setting) -> String {
        let mut place = self.names[&NameKey::GlobalVariable(setting.variable)].clone();
        let mut ty = self.linked.module.global_variables[setting.variable].ty;
        for &index in &setting.path {
            place = format!("{place}.{}", self.names[&NameKey::StructMember(ty, index)]);
            ty = member_type(&self.linked.module, ty, index);
        }
        place
    }

    pub(super) fn type_name(&self, ty: Handle<Type>) -> String {
        match *self.inner(ty) {
            TypeInner::Scalar(scalar) => value::scalar_name(scalar),
            TypeInner::Vector { size, scalar } => {
                format!("vec{}<{}>", size as u8, value::scalar_name(scalar))
            }
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => format!(
                "mat{}x{}<{}>",
                columns as u8,
                rows as u8,
                value::scalar_name(scalar)
            ),
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => format!("array<{}, {length}>", self.type_name(base)),
            TypeInner::Array { base, .. } => format!("array<{}>", self.type_name(base)),
            TypeInner::Struct { .. } => self.names[&NameKey::Type(ty)].clone(),
            _ => self.linked.spelled(ty),
        }
    }

    fn assembled(&self, ty: Handle<Type>, inputs: &mut std::slice::Iter<String>) -> String {
        let mut take = |count: usize, scalar: Scalar| -> Vec<String> {
            let taken = inputs.by_ref().take(count);
            match scalar {
                Scalar::F16 => taken.map(|input| format!("f16({input})")).collect(),
                _ => taken.cloned().collect(),
            }
        };
        let parts: Vec<String> = match *self.inner(ty) {
            TypeInner::Scalar(scalar) => return take(1, scalar).remove(0),
            TypeInner::Vector { size, scalar } => take(size as usize, scalar),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let by_rows = take(columns as usize * rows as usize, scalar);
                let column = |first| by_rows.iter().skip(first).step_by(columns as usize);
                (0..columns as usize).flat_map(column).cloned().collect()
            }
            _ => {
                let parts = self.parts(ty).into_iter();
                parts
                    .map(|(_, part)| self.assembled(part, inputs))
                    .collect()
            }
        };
        format!("{}({})", self.type_name(ty), parts.join(", "))
    }

    fn scalars(&self, whole: &str, ty: Handle<Type>, outputs: &mut Vec<String>) {
        let (scalar, accessors): (Scalar, Vec<String>) = match *self.inner(ty) {
            TypeInner::Scalar(scalar) => (scalar, vec![String::new()]),
            TypeInner::Vector { size, scalar } => (
                scalar,
                (0..size as u8).map(|at| format!("[{at}]")).collect(),
            ),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let row = |row| (0..columns as u8).map(move |column| format!("[{column}][{row}]"));
                (scalar, (0..rows as u8).flat_map(row).collect())
            }
            _ => {
                for (accessor, part) in self.parts(ty) {
                    self.scalars(&format!("{whole}{accessor}"), part, outputs);
                }
                return;
            }
        };
        outputs.extend(accessors.iter().map(|accessor| match scalar {
            Scalar::F16 => format!("f32({whole}{accessor})"),
            _ => format!("{whole}{accessor}"),
        }));
    }

    /// How each element of an array, or member of a struct, is reached, and its type.
    fn parts(&self, ty: Handle<Type>) -> Vec<(String, Handle<Type>)> {
        match *self.inner(ty) {
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => (0..length.get())
                .map(|at| (format!("[{at}]"), base))
                .collect(),
            TypeInner::Struct { ref members, .. } => {
                let name = |index| &self.names[&NameKey::StructMember(ty, index)];
                let members = members.iter().zip(0..);
                members
                    .map(|(member, index)| (format!(".{}", name(index)), member.ty))
                    .collect()
            }
            _ => unreachable!("a call with such a value has an obstacle"),
        }
    }
}
