//! Why a function that compiles cannot be called.

use naga::{Expression, Statement};

use super::reflect::{Class, Passing, Reflection};
use super::{Stage, value, walk};

pub fn find(reflection: &Reflection) -> Option<String> {
    if reflection.stage() == Some(Stage::Compute) {
        return Some("it is a compute entry point".into());
    }
    let in_code = reflection.functions().find_map(in_code);
    let in_code = in_code.map(String::from);
    in_code
        .or_else(|| in_globals(reflection))
        .or_else(|| in_signature(reflection))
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
            Class::Storage | Class::Handle => Some(format!("it reaches the binding `{name}`")),
            _ => None,
        }
    })
}

fn in_signature(reflection: &Reflection) -> Option<String> {
    let module = reflection.module;
    let parameters = reflection.parameters();
    let in_parameter = parameters.iter().find_map(|parameter| {
        let refusal = match parameter.passing {
            Passing::Resource => "is a texture, a sampler or a pointer into a binding".into(),
            _ => value::refusal(module, parameter.ty)?,
        };
        Some(format!("its parameter `{}` {refusal}", parameter.name))
    });
    let has_pointer = parameters
        .iter()
        .any(|known| known.passing != Passing::Value);
    in_parameter.or_else(|| match &reflection.function()?.result {
        Some(result) => Some(format!("its result {}", value::refusal(module, result.ty)?)),
        None => (!has_pointer).then(|| "it gives nothing: it has no result and no pointer".into()),
    })
}
