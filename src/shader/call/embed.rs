//! Changes a linked module so that it can stand inside a kernel, beside others.

use naga::proc::{CaseInsensitiveKeywordSet, NameKey, Namer};
use naga::{AddressSpace, FastHashMap, Handle, Module, Type, TypeInner};

use crate::shader::parts::unmarked;

pub(super) fn make_plain_function(module: &mut Module) -> Option<Handle<naga::Function>> {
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
pub(super) fn make_private(module: &mut Module) {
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

pub(super) fn rename(module: &mut Module, prefix: &str) {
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
pub fn change_types(module: &mut Module, change: impl Fn(Handle<Type>, &mut Type)) {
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
pub(super) fn written_names(module: &Module) -> FastHashMap<NameKey, String> {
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
