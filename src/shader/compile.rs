//! Has naga parse and validate some parts, and ties what it makes, or its error, to them.

use std::collections::{HashMap, HashSet};
use std::panic::catch_unwind;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Handle, Module, SampleLevel};

use super::call::change_types;
use super::listing::Listing;
use super::parts::{Part, PartId, Parts, marked_part, unmarked};
use super::text::token::made_up;
use super::wording::plain;
use super::{Kind, Language, glsl};
use crate::diagnostic::Diagnostic;

/// What a part has become in naga's module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Made {
    Function(Handle<naga::Function>),
    EntryPoint(usize),
    Type(Handle<naga::Type>),
    Variable(Handle<naga::GlobalVariable>),
    Override(Handle<naga::Override>),
    /// A constant's type and value.
    Value(Handle<naga::Type>, Handle<Expression>),
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub module: Module,
    pub info: ModuleInfo,
    pub listing: Listing,
    pub made: HashMap<PartId, Made>,
}

/// An error, and the part that holds it if naga says where it is.
pub struct Refusal {
    pub part: Option<PartId>,
    pub error: Diagnostic,
}

/// Which parts to compile, in order.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub parts: Vec<PartId>,
    /// GLSL functions of which only the signature is given.
    pub stubs: HashSet<PartId>,
    /// A WGSL constant whose value is wanted. naga keeps none of an abstract type, so a variable is given it.
    pub probed: Option<PartId>,
    /// The constant is too large for an `i32`, which an abstract integer becomes unless it is told otherwise.
    pub is_probe_unsigned: bool,
    /// GLSL globals whose initialisers naga cannot evaluate, and the function that is to set them.
    pub late: HashSet<PartId>,
    pub starter: Option<PartId>,
}

pub fn validate(
    module: &Module,
) -> Result<ModuleInfo, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(module)
}

/// An error's causes run from the whole function down to the mistake itself.
pub fn last_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(cause) => last_cause(cause),
        None => error.to_string(),
    }
}

pub fn compile(parts: &Parts, selection: &Selection) -> Result<Compiled, Box<Refusal>> {
    let listing = match parts.language {
        Language::Wgsl => list_wgsl(parts, selection),
        Language::Glsl => list_glsl(parts, selection),
    };
    let run = || {
        let mut module = match parts.language {
            Language::Wgsl => parse_wgsl(&listing)?,
            Language::Glsl => parse_glsl(&listing)?,
        };
        sample_first_level(&mut module);
        flatten_integers(&mut module);
        let info = validate(&module).map_err(|error| {
            let spans: Vec<naga::Span> = error.spans().map(|(span, _)| *span).collect();
            let place = spans.iter().rev().find_map(|&span| listing.place(span));
            let holder = spans.iter().find_map(|&span| listing.part(span));
            Box::new(Refusal {
                part: marked_part(&error.to_string()).or(holder),
                error: Diagnostic::error(place, plain(&last_cause(error.as_inner()))),
            })
        })?;
        Ok((module, info))
    };
    // naga's GLSL front end panics on some programs, and one of them must not stop a library.
    let (mut module, info) = catch_unwind(run).unwrap_or_else(|_| {
        let error = Diagnostic::error(None, "naga, which compiles shaders, fails on this");
        Err(Box::new(Refusal { part: None, error }))
    })?;
    let made = claim(&mut module, &listing, parts, selection);
    Ok(Compiled {
        module,
        info,
        listing,
        made,
    })
}

fn list_wgsl(parts: &Parts, selection: &Selection) -> Listing {
    let mut listing = Listing::default();
    for line in parts.enables.iter().map(|name| format!("enable {name};\n")) {
        // What uses an extension that naga lacks gets its own error.
        if naga::front::wgsl::parse_str(&line).is_ok() {
            listing.text.push_str(&line);
        }
    }
    for &id in &selection.parts {
        let part = &parts.all[id];
        listing.add(&part.tokens, id);
        if selection.probed == Some(id) {
            let name = &part.tokens[part.name_at];
            let ty = if selection.is_probe_unsigned {
                ": u32"
            } else {
                ""
            };
            let probe = format!("var<private> {0}_value{ty} = {0};", name.text);
            listing.add(&made_up(&probe, name.span), id);
        }
    }
    listing
}

fn list_glsl(parts: &Parts, selection: &Selection) -> Listing {
    let mut listing = Listing::default();
    listing.text.push_str("#version 450\n");
    let late = selection
        .parts
        .iter()
        .filter(|id| selection.late.contains(id));
    let late: Vec<&str> = late.map(|&id| &*parts.all[id].name).collect();
    for &id in &selection.parts {
        let Part {
            tokens, name_at, ..
        } = &parts.all[id];
        let tokens = if selection.stubs.contains(&id) {
            &glsl::stub(tokens, *name_at)
        } else if selection.late.contains(&id) {
            &glsl::with_setter(tokens, *name_at)
        } else if selection.starter == Some(id) {
            &glsl::with_start(tokens, *name_at, &late)
        } else {
            tokens
        };
        listing.add(&glsl::disguised(tokens), id);
    }
    listing.text.push_str("\nvoid main() {}\n");
    listing
}

fn parse_wgsl(listing: &Listing) -> Result<Module, Box<Refusal>> {
    naga::front::wgsl::parse_str(&listing.text).map_err(|error| {
        let mut labels = error.labels();
        let first = labels.next().map(|(span, _)| span);
        let place = first.and_then(|span| listing.place(span));
        let mut diagnostic = Diagnostic::error(place, plain(error.message()));
        let related =
            labels.filter_map(|(span, label)| Some((listing.place(span)?, unmarked(label))));
        diagnostic.related.extend(related);
        Box::new(Refusal {
            part: first.and_then(|span| listing.part(span)),
            error: diagnostic,
        })
    })
}

fn parse_glsl(listing: &Listing) -> Result<Module, Box<Refusal>> {
    let options = naga::ShaderStage::Fragment.into();
    let parsed = naga::front::glsl::Frontend::default().parse(&options, &listing.text);
    let mut module = parsed.map_err(|errors| {
        let first = &errors.errors[0];
        let message = plain(&first.kind.to_string());
        Box::new(Refusal {
            part: listing.part(first.meta),
            error: Diagnostic::error(listing.place(first.meta), message),
        })
    })?;
    // The empty `main`, which comes last, was only there because naga asks for one.
    module.entry_points.clear();
    let mut functions: Vec<_> = module.functions.drain().collect();
    functions.pop();
    for (_, function, span) in functions {
        module.functions.append(function, span);
    }
    glsl::copy_arguments(&mut module);
    glsl::restore_names(&mut module);
    Ok(module)
}

/// A call has no derivatives by which to pick a texture's level.
fn sample_first_level(module: &mut Module) {
    let entry_points = module
        .entry_points
        .iter_mut()
        .map(|entry| &mut entry.function);
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(entry_points) {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::ImageSample { level, .. } = expression
                && matches!(level, SampleLevel::Auto | SampleLevel::Bias(_))
            {
                *level = SampleLevel::Zero;
            }
        }
    }
}

/// Engines on earlier releases of naga leave out the `@interpolate(flat)` of an integer, which a call has no use for.
fn flatten_integers(module: &mut Module) {
    let flatten = |binding: &mut Option<naga::Binding>| {
        if let Some(naga::Binding::Location { interpolation, .. }) = binding {
            interpolation.get_or_insert(naga::Interpolation::Flat);
        }
    };
    if module.entry_points.is_empty() {
        return;
    }
    for entry in &mut module.entry_points {
        for argument in &mut entry.function.arguments {
            flatten(&mut argument.binding);
        }
    }
    change_types(module, |_, ty| {
        if let naga::TypeInner::Struct { members, .. } = &mut ty.inner {
            for member in members {
                flatten(&mut member.binding);
            }
        }
    });
}

/// Finds what each part has become, and gives all but types the user's names back.
fn claim(
    module: &mut Module,
    listing: &Listing,
    parts: &Parts,
    selection: &Selection,
) -> HashMap<PartId, Made> {
    let spelling = |&id: &PartId| {
        let part = &parts.all[id];
        (&*part.tokens[part.name_at].text, id)
    };
    let by_name: HashMap<&str, PartId> = selection.parts.iter().map(spelling).collect();
    let named = |name: &Option<String>| by_name.get(name.as_deref()?).copied();
    let mut made = HashMap::new();
    let mut record = |id: Option<PartId>, name: &mut Option<String>, what| {
        if let Some(id) = id.filter(|id| !selection.late.contains(id)) {
            *name = Some(parts.all[id].name.to_string());
            made.insert(id, what);
        }
    };
    for (handle, function, span) in module.functions.iter_mut_span() {
        record(
            listing.part(*span),
            &mut function.name,
            Made::Function(handle),
        );
    }
    for (index, entry) in module.entry_points.iter_mut().enumerate() {
        let id = by_name.get(&*entry.name).copied();
        record(id, &mut entry.function.name, Made::EntryPoint(index));
        entry.name = unmarked(&entry.name);
    }
    for (handle, known) in module.overrides.iter_mut() {
        record(named(&known.name), &mut known.name, Made::Override(handle));
    }
    for (_, known) in module.constants.iter_mut() {
        record(
            named(&known.name),
            &mut known.name,
            Made::Value(known.ty, known.init),
        );
    }
    for (handle, known, span) in module.global_variables.iter_mut_span() {
        let is_variable = |&id: &PartId| parts.all[id].kind != Some(Kind::Function);
        let id = named(&known.name)
            .or(listing.part(*span))
            .filter(is_variable);
        let what = match (id.and_then(|id| parts.all[id].kind), known.init) {
            (Some(Kind::Constant), Some(value)) => Made::Value(known.ty, value),
            _ => Made::Variable(handle),
        };
        record(id, &mut known.name, what);
    }
    for (handle, known) in module.types.iter() {
        let id = named(&known.name).filter(|&id| parts.all[id].kind == Some(Kind::Struct));
        record(id, &mut None, Made::Type(handle));
    }
    made
}
