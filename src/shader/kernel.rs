//! The module that a device runs for a launch: the user's code, with its bindings numbered afresh in one group.

use std::fmt::Write;

use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, Literal, Module,
    ResourceBinding, Scalar, Statement, StorageAccess,
};

use super::compile::{last_cause, validate};
use super::{Bound, Call, Code, Target, canary, value};
use crate::fingerprint::Fingerprint;
use crate::resource::{Form, Layout};

/// How many cases of a call make a workgroup.
pub const CASES_ABREAST: u32 = 64;

pub struct Kernel {
    /// It has one entry point.
    pub module: Module,
    pub info: ModuleInfo,
    /// For each resource of the launch, its variable, whose `@binding` is its index here.
    pub variables: Vec<Handle<GlobalVariable>>,
    /// It has a loop, and so two more bindings: a uniform that holds 2, and a word that it sets if a loop was cut short.
    pub reports_cuts: bool,
    pub fingerprint: Fingerprint,
}

impl Kernel {
    pub fn new(code: &Code, bindings: &[Bound]) -> Result<Self, String> {
        let targets = bindings.iter().map(|bound| bound.target);
        let (mut module, variables) = match code {
            Code::Call(call) => around_call(call, targets)?,
            Code::EntryPoint(linked) => {
                let variable = |target| match target {
                    Target::Variable(handle) => handle,
                    Target::Parameter(_) => unreachable!("an entry point takes no resource"),
                };
                (linked.module.clone(), targets.map(variable).collect())
            }
        };
        let canary = code.linked().has_loop().then(|| canary::add(&mut module));
        for (_, variable) in module.global_variables.iter_mut() {
            // A read-only buffer takes any layout that an immediate can have, and needs no feature.
            if variable.space == AddressSpace::Immediate {
                variable.space = AddressSpace::Storage {
                    access: StorageAccess::LOAD,
                };
            }
        }
        for (handle, binding) in variables.iter().chain(canary.iter().flatten()).zip(0..) {
            module.global_variables[*handle].binding = Some(ResourceBinding { group: 0, binding });
        }
        // WebGPU binds at least a struct's padded size, which may hold more elements than a short array was given.
        let mut fixed_lengths = Vec::new();
        for (variable, bound) in variables.iter().zip(bindings) {
            if let Form::Buffer(length) = bound.form
                && Layout::of(&module, module.global_variables[*variable].ty).is_overlong(length)
            {
                let functions = module.functions.iter_mut().map(|(_, function)| function);
                for function in functions.chain([&mut module.entry_points[0].function]) {
                    fix_length(function, *variable, length as u32);
                }
                fixed_lengths.push((*variable, length));
            }
        }
        let targets: Vec<Target> = bindings.iter().map(|bound| bound.target).collect();
        let fingerprint = Fingerprint::of(&(code, targets, fixed_lengths));
        let info = validate(&module).map_err(|error| last_cause(error.as_inner()))?;
        Ok(Self {
            module,
            info,
            variables,
            reports_cuts: canary.is_some(),
            fingerprint,
        })
    }
}

/// Makes `arrayLength` of a variable a constant.
fn fix_length(function: &mut Function, variable: Handle<GlobalVariable>, length: u32) {
    let is_its_length = |(_, expression): &(_, &Expression)| matches!(expression, Expression::ArrayLength(array) if function.originating_global(*array) == Some(variable));
    let lengths: Vec<Handle<Expression>> = function
        .expressions
        .iter()
        .filter(is_its_length)
        .map(|(handle, _)| handle)
        .collect();
    for handle in &lengths {
        function.expressions[*handle] = Expression::Literal(Literal::U32(length));
    }
    leave_unemitted(&mut function.body, &lengths);
}

/// No statement may emit a literal.
fn leave_unemitted(block: &mut Block, literals: &[Handle<Expression>]) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Emit(range) => {
                for handle in range.clone().filter(|handle| !literals.contains(handle)) {
                    block.push(
                        Statement::Emit(naga::Range::new_from_bounds(handle, handle)),
                        span,
                    );
                }
                continue;
            }
            Statement::Block(inner) => leave_unemitted(inner, literals),
            Statement::If {
                accept: first,
                reject: second,
                ..
            }
            | Statement::Loop {
                body: first,
                continuing: second,
                ..
            } => {
                leave_unemitted(first, literals);
                leave_unemitted(second, literals);
            }
            Statement::Switch { cases, .. } => cases
                .iter_mut()
                .for_each(|case| leave_unemitted(&mut case.body, literals)),
            _ => {}
        }
        block.push(statement, span);
    }
}

/// An entry point that makes the call for each item of a buffer.
fn around_call(
    call: &Call,
    targets: impl Iterator<Item = Target>,
) -> Result<(Module, Vec<Handle<GlobalVariable>>), String> {
    let mut members = String::from("spare: u32");
    let mut member = |name: String, scalar: Scalar| {
        let stored = match scalar {
            Scalar::BOOL => Scalar::U32,
            Scalar::F16 => Scalar::F32,
            _ => scalar,
        };
        _ = write!(members, ", {name}: {}", value::scalar_name(stored));
        format!("trait_items[trait_case].{name}")
    };
    let input = |(index, scalar)| match member(format!("in{index}"), scalar) {
        word if scalar == Scalar::BOOL => format!("({word} != 0u)"),
        number => number,
    };
    let inputs: Vec<String> = call.inputs().into_iter().enumerate().map(input).collect();
    let invocation = call.invocation(&inputs);
    let mut statements = invocation.statements;
    for (index, (output, scalar)) in invocation.outputs.iter().zip(call.outputs()).enumerate() {
        let place = member(format!("out{index}"), scalar);
        statements.push(match scalar {
            Scalar::BOOL => format!("{place} = u32({output});"),
            _ => format!("{place} = {output};"),
        });
    }
    let text = format!(
        "{enables}
{declarations}
struct trait_item {{ {members} }}
@group(0) @binding(0) var<storage, read_write> trait_items: array<trait_item>;
@compute @workgroup_size({CASES_ABREAST})
fn trait_call(@builtin(global_invocation_id) trait_id: vec3u) {{
  let trait_case = trait_id.x;
  if (trait_case >= arrayLength(&trait_items)) {{ return; }}
  {statements}
}}",
        enables = call.enables.join("\n"),
        declarations = call.declarations,
        statements = statements.join("\n  "),
    );
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| error.message().to_owned())?;
    let variable = |name: String| {
        let mut variables = module.global_variables.iter();
        let found = variables.find(|(_, variable)| variable.name.as_ref() == Some(&name));
        found.expect("the call declares each of its resources").0
    };
    let names = targets
        .map(|target| call.resource_name(target))
        .chain(["trait_items".into()]);
    let variables = names.map(variable).collect();
    Ok((module, variables))
}
