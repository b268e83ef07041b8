//! Why a function that compiles cannot be called.

use naga::{AddressSpace, Expression, Handle, ImageClass, Module, Statement, Type, TypeInner};

use super::launch::is_writable;
use super::reflect::{Class, GlobalHandle, Passing, Reflection};
use super::{Stage, value, walk};
use crate::resource::Format;

pub fn find(reflection: &Reflection) -> Option<String> {
    if reflection.stage() == Some(Stage::Compute) {
        return reflection
            .globals()
            .iter()
            .find_map(|global| in_binding(reflection.module, global));
    }
    let in_code = reflection.functions().find_map(in_code);
    let in_code = in_code.map(String::from);
    in_code
        .or_else(|| in_globals(reflection))
        .or_else(|| in_signature(reflection))
}

/// Why nothing can be bound to a variable or a parameter of this type, as the end of a sentence about it.
fn in_resource(module: &Module, ty: Handle<Type>) -> Option<&'static str> {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar)
        | TypeInner::Atomic(scalar)
        | TypeInner::Vector { scalar, .. }
        | TypeInner::Matrix { scalar, .. } => {
            (scalar.width != 4 && scalar != naga::Scalar::F16 && scalar != naga::Scalar::BOOL)
                .then_some("holds numbers of 64 bits, or integers of 16")
        }
        TypeInner::Array { base, .. }
        | TypeInner::Pointer {
            base,
            space: AddressSpace::Storage { .. },
        } => in_resource(module, base),
        TypeInner::Struct { ref members, .. } => members
            .iter()
            .find_map(|member| in_resource(module, member.ty)),
        TypeInner::Image { class, .. } if class.is_multisampled() => {
            Some("is a multisampled texture")
        }
        TypeInner::Image {
            class: ImageClass::External,
            ..
        } => Some("is an external texture"),
        TypeInner::Image {
            class: ImageClass::Storage { format, .. },
            ..
        } if Format::of_storage(format).is_none() => Some("has texels of 64 bits"),
        TypeInner::Image { .. } | TypeInner::Sampler { .. } => None,
        TypeInner::BindingArray { .. } => Some("is an array of bindings"),
        TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => {
            Some("points into a uniform or into workgroup memory")
        }
        _ => Some("is for tracing rays"),
    }
}

fn in_binding(module: &Module, global: &super::Global) -> Option<String> {
    let is_bound = matches!(
        global.class,
        Class::Storage | Class::Handle | Class::Uniform
    );
    let refusal = in_resource(module, global.ty).filter(|_| is_bound)?;
    Some(format!("its binding `{}` {refusal}", global.name))
}

fn in_code(function: &naga::Function) -> Option<&'static str> {
    let mut found = None;
    walk::statements(&function.body, &mut |statement| {
        found = found.or(in_statement(statement));
    });
    let mut expressions = function.expressions.iter();
    let has_derivative =
        expressions.any(|(_, known)| matches!(known, Expression::Derivative { .. }));
    found.or(has_derivative.then_some(
        "it needs a derivative, such as `dpdx` or `fwidth`, and a call has no neighbouring pixels",
    ))
}

fn in_statement(statement: &Statement) -> Option<&'static str> {
    Some(match statement {
        Statement::Kill => "it may `discard`, and a call has no pixel to drop",
        Statement::ControlBarrier(_)
        | Statement::MemoryBarrier(_)
        | Statement::WorkGroupUniformLoad { .. } => {
            "it has a barrier, so it runs only within a dispatched entry point"
        }
        Statement::SubgroupBallot { .. }
        | Statement::SubgroupGather { .. }
        | Statement::SubgroupCollectiveOperation { .. } => {
            "it has a subgroup operation, so it runs only within a dispatched entry point"
        }
        Statement::RayQuery { .. }
        | Statement::RayPipelineFunction(_)
        | Statement::HitObject { .. } => "it traces rays",

        _ => return None,
    })
}

fn in_globals(reflection: &Reflection) -> Option<String> {
    reflection.globals().iter().find_map(|global| {
        let name = &global.name;
        match global.class {
            Class::Workgroup => Some(format!(
                "it reaches the workgroup memory `{name}`, so it runs only within a dispatched entry point"
            )),
            Class::Storage | Class::Handle => in_binding(reflection.module, global),
            _ => None,
        }
    })
}

fn in_signature(reflection: &Reflection) -> Option<String> {
    let module = reflection.module;
    let parameters = reflection.parameters();
    let in_parameter = parameters.iter().find_map(|parameter| {
        let refusal = match parameter.passing {
            Passing::Resource => in_resource(module, parameter.ty)?.into(),
            _ => value::refusal(module, parameter.ty)?,
        };
        Some(format!("its parameter `{}` {refusal}", parameter.name))
    });
    in_parameter.or_else(|| match &reflection.function()?.result {
        Some(result) => Some(format!("its result {}", value::refusal(module, result.ty)?)),
        None if changes_something(reflection) => None,
        None => Some(
            "it gives nothing: it has no result, no pointer and no binding that it can write"
                .into(),
        ),
    })
}

fn changes_something(reflection: &Reflection) -> bool {
    let module = reflection.module;
    let by_parameter = reflection
        .parameters()
        .iter()
        .any(|parameter| match parameter.passing {
            Passing::Resource => {
                is_writable(&module.types[parameter.ty].inner, AddressSpace::Handle)
            }
            passing => passing != Passing::Value,
        });
    let by_binding = reflection
        .globals()
        .iter()
        .any(|global| match global.handle {
            GlobalHandle::Variable(handle) => is_writable(
                &module.types[global.ty].inner,
                module.global_variables[handle].space,
            ),
            GlobalHandle::Override(_) => false,
        });
    by_parameter || by_binding
}
