//! A call of a shader's function as a pure function of scalars, and the WGSL that makes it one.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use naga::back::wgsl::WriterFlags;
use naga::proc::{CaseInsensitiveKeywordSet, NameKey, Namer};
use naga::{
    AddressSpace, ArraySize, FastHashMap, Handle, Module, Scalar, Statement, Type, TypeInner,
};

use super::compile::{last_cause, validate};
use super::parts::unmarked;
use super::{Class, GlobalHandle, Linked, Passing, Root, Target, value, walk};
use crate::fingerprint::Fingerprint;
use crate::resource::row_order;

/// A value for a uniform or private variable, or for a field of one.
#[derive(Clone, Debug, Hash)]
pub struct Setting {
    pub variable: Handle<naga::GlobalVariable>,
    /// The index of each member on the way to the field.
    pub path: Vec<u32>,
    pub ty: Handle<Type>,
}

impl Setting {
    pub fn new(module: &Module, variable: Handle<naga::GlobalVariable>, path: Vec<u32>) -> Self {
        let whole = module.global_variables[variable].ty;
        let ty = path
            .iter()
            .fold(whole, |ty, &index| member_type(module, ty, index));
        Self { variable, path, ty }
    }
}

fn member_type(module: &Module, ty: Handle<Type>, index: u32) -> Handle<Type> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
        unreachable!("a setting's path leads through structs");
    };
    members[index as usize].ty
}

/// It takes the parameters that are passed in, and then a value for each setting. It gives the result, if there is
/// one, and then each parameter that is passed out. What is not set is zero in a uniform, and as initialised in a
/// private variable, whatever earlier calls have done.
#[derive(Debug)]
pub struct Call {
    /// It has no override.
    pub linked: Arc<Linked>,
    pub settings: Vec<Setting>,
    pub fingerprint: Fingerprint,
    /// The extensions that `declarations` need.
    pub enables: Vec<String>,
    /// WGSL whose names clash with no other call's, and with none of a kernel's.
    pub declarations: String,
    names: FastHashMap<NameKey, String>,
    function: Handle<naga::Function>,
}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

/// The body of a function that makes a call.
pub struct Invocation {
    pub statements: Vec<String>,
    /// Each scalar that the call gives.
    pub outputs: Vec<String>,
}

impl Call {
    /// Fails, with the reason, if the function cannot be written as WGSL.
    pub fn new(linked: Arc<Linked>, settings: Vec<Setting>) -> Result<Self, String> {
        let fingerprint = Fingerprint::of(&(&linked, &settings));
        let prefix = prefix(fingerprint);
        let mut module = linked.module.clone();
        let function = match linked.root {
            Root::Function(handle) => handle,
            _ => make_plain_function(&mut module).ok_or("it is no function")?,
        };
        make_private(&mut module);
        rename(&mut module, &prefix);
        let info = validate(&module).map_err(|error| last_cause(error.as_inner()))?;
        let text = naga::back::wgsl::write_string(&module, &info, WriterFlags::empty());
        let text = text.map_err(|error| format!("it cannot be written as WGSL: {error}"))?;
        let (enables, declarations): (Vec<&str>, Vec<&str>) =
            text.lines().partition(|line| line.starts_with("enable "));
        // naga gives its own helpers the same names in every module.
        let declarations = declarations
            .join("\n")
            .replace("_naga_", &format!("{prefix}naga_"));
        let mut call = Self {
            linked,
            settings,
            fingerprint,
            enables: enables.into_iter().map(String::from).collect(),
            declarations: declarations.trim().into(),
            names: written_names(&module),
            function,
        };
        for (index, ty) in call.private_pointers() {
            let holder = format!(
                "\n\nvar<private> {}: {};",
                call.holder(index),
                call.type_name(ty)
            );
            call.declarations.push_str(&holder);
        }
        let holders = call.resource_holders();
        call.declarations.push_str(&holders);
        let reread = naga::front::wgsl::parse_str(&text);
        reread.map_err(|error| format!("it is not valid as WGSL: {}", error.message()))?;
        Ok(call)
    }

    /// The type of each scalar that it takes.
    pub fn inputs(&self) -> Vec<Scalar> {
        let parameters = self.linked.parameters.iter();
        let passed_in =
            parameters.filter(|known| matches!(known.passing, Passing::Value | Passing::InOut));
        let settings = self.settings.iter().map(|setting| setting.ty);
        self.scalars_of(passed_in.map(|known| known.ty).chain(settings))
    }

    /// The type of each scalar that it gives.
    pub fn outputs(&self) -> Vec<Scalar> {
        self.scalars_of(self.linked.outputs())
    }

    fn scalars_of(&self, types: impl Iterator<Item = Handle<Type>>) -> Vec<Scalar> {
        let scalars = types.flat_map(|ty| row_order(&self.linked.module, ty));
        scalars.map(|(_, scalar)| scalar).collect()
    }

    /// The variable of `declarations` that a resource is bound to.
    pub(super) fn resource_name(&self, target: Target) -> String {
        match target {
            Target::Variable(handle) => self.names[&NameKey::GlobalVariable(handle)].clone(),
            Target::Parameter(index) => self.holder(index),
        }
    }

    /// Declares a variable for each parameter that takes a resource. A kernel numbers their bindings afresh.
    fn resource_holders(&self) -> String {
        let parameters = self.linked.parameters.iter().enumerate();
        let holder = |(index, _)| {
            let target = Target::Parameter(index);
            let (ty, space) = target.declared(&self.linked);
            let space = match space {
                AddressSpace::Handle => "",
                _ if target.is_writable(&self.linked) => "<storage, read_write>",
                _ => "<storage, read>",
            };
            format!(
                "\n\n@group(0) @binding(0) var{space} {}: {};",
                self.holder(index),
                self.type_name(ty)
            )
        };
        parameters
            .filter(|(_, known)| known.passing == Passing::Resource)
            .map(holder)
            .collect()
    }

    /// How many operations it has once every call is inlined.
    pub fn size(&self) -> u64 {
        let module = &self.linked.module;
        let functions = module.functions.iter().map(|(_, function)| function);
        let mut sizes: Vec<u64> = Vec::new();
        for function in functions.chain(self.linked.function()) {
            let mut size = function.expressions.len() as u64;
            walk::statements(&function.body, &mut |statement| {
                if let Statement::Call { function, .. } = statement {
                    size = size.saturating_add(sizes[function.index()]);
                }
            });
            sizes.push(size);
        }
        sizes.pop().unwrap_or(0)
    }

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
            if let (Class::Private, GlobalHandle::Variable(handle)) = (global.class, global.handle)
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

    fn inner(&self, ty: Handle<Type>) -> &TypeInner {
        &self.linked.module.types[ty].inner
    }

    /// The variable that a parameter points to.
    fn holder(&self, parameter: usize) -> String {
        format!("{}0pointee{parameter}", prefix(self.fingerprint))
    }

    /// Each parameter that points to a private variable, with that variable's type.
    fn private_pointers(&self) -> Vec<(usize, Handle<Type>)> {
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

    fn type_name(&self, ty: Handle<Type>) -> String {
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

/// The generator gives no name of the user's this start, and no name of a shader's starts with a digit.
fn prefix(fingerprint: Fingerprint) -> String {
    format!("trait_{:010x}_", fingerprint.0 >> 88)
}

fn make_plain_function(module: &mut Module) -> Option<Handle<naga::Function>> {
    let mut function = module.entry_points.pop()?.function;
    for argument in &mut function.arguments {
        argument.binding = None;
    }
    if let Some(result) = &mut function.result {
        result.binding = None;
    }
    Some(module.functions.append(function, naga::Span::UNDEFINED))
}

/// A uniform may differ from case to case, so each invocation has its own.
fn make_private(module: &mut Module) {
    let is_uniform = |space| matches!(space, AddressSpace::Uniform | AddressSpace::Immediate);
    for (_, variable) in module.global_variables.iter_mut() {
        if is_uniform(variable.space) {
            variable.space = AddressSpace::Private;
            variable.binding = None;
        }
    }
    change_types(module, |_, ty| match &mut ty.inner {
        TypeInner::Pointer { space, .. } if is_uniform(*space) => *space = AddressSpace::Private,
        TypeInner::Struct { members, .. } => {
            for member in members {
                member.binding = None;
            }
        }
        _ => {}
    });
}

fn rename(module: &mut Module, prefix: &str) {
    let rename = |name: &mut Option<String>| {
        *name = Some(format!(
            "{prefix}{}",
            unmarked(name.as_deref().unwrap_or("unnamed"))
        ));
    };
    for (_, function) in module.functions.iter_mut() {
        rename(&mut function.name);
    }
    for (_, variable) in module.global_variables.iter_mut() {
        rename(&mut variable.name);
    }
    for (_, constant) in module
        .constants
        .iter_mut()
        .filter(|(_, known)| known.name.is_some())
    {
        rename(&mut constant.name);
    }
    let predeclared: Vec<_> = module
        .special_types
        .predeclared_types
        .values()
        .copied()
        .collect();
    change_types(module, |handle, ty| {
        if matches!(ty.inner, TypeInner::Struct { .. }) && !predeclared.contains(&handle) {
            rename(&mut ty.name);
        }
    });
}

/// Two types that become equal are kept apart by their names, since the arena holds each type once.
pub(super) fn change_types(module: &mut Module, change: impl Fn(Handle<Type>, &mut Type)) {
    let handles: Vec<Handle<Type>> = module.types.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        let mut ty = module.types[handle].clone();
        change(handle, &mut ty);
        while module.types.get(&ty).is_some_and(|other| other != handle) {
            ty.name.get_or_insert_default().push('x');
        }
        if module.types[handle] != ty {
            module.types.replace(handle, ty);
        }
    }
}

/// The names that naga's WGSL writer gives.
fn written_names(module: &Module) -> FastHashMap<NameKey, String> {
    let mut names = FastHashMap::default();
    Namer::default().reset(
        module,
        &naga::keywords::wgsl::RESERVED_SET,
        &naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET,
        CaseInsensitiveKeywordSet::empty(),
        &["__", "_naga"],
        &mut names,
    );
    names
}
