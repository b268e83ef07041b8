//! A call of a shader's function as a pure function of scalars, and the WGSL that makes it one.

mod embed;
mod invocation;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use naga::back::wgsl::WriterFlags;
use naga::proc::NameKey;
use naga::{AddressSpace, FastHashMap, Handle, Module, Scalar, Statement, Type, TypeInner};

pub(super) use embed::change_types;

use super::compile::{last_cause, validate};
use super::{Linked, Passing, Root, Target, walk};
use crate::fingerprint::Fingerprint;
use crate::resource::row_order;
use embed::{make_plain_function, make_private, rename, written_names};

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
            .replace("_naga_", &format!("{prefix}naga_"))
            // Its decimals for the largest float round up, which browsers refuse.
            .replace(&format!("{}f", f32::MAX), "0x1.fffffep127f");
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
}

/// The generator gives no name of the user's this start, and no name of a shader's starts with a digit.
fn prefix(fingerprint: Fingerprint) -> String {
    format!("trait_{:010x}_", fingerprint.0 >> 88)
}
