//! Says of each argument of a call what it gives: a parameter, a variable that the function reaches, or a field of one.

use naga::{Handle, TypeInner};

use crate::check::{counted, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::shader::{Class, Global, GlobalHandle, Linked, Passing, Stage};
use crate::syntax::ast::{Argument, Name, Path, join};

/// Before a variable's name, where a parameter has that name too.
const BINDINGS: &str = "bindings";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receiver {
    /// An index into [`Linked::parameters`].
    Parameter(usize),
    /// An index into [`Linked::globals`].
    Global(usize),
}

#[derive(Clone, Debug)]
pub struct Destination {
    pub receiver: Receiver,
    /// The index of each member on the way to a field.
    pub path: Vec<u32>,
    pub ty: Handle<naga::Type>,
    /// As it is written, or the parameter's name.
    pub name: String,
    /// The index of the argument.
    pub argument: usize,
}

/// Parameters come first, and a whole value before its fields.
pub fn destinations(
    linked: &Linked,
    arguments: &[&Argument],
    call: Span,
) -> Result<Vec<Destination>, Diagnostic> {
    let mut found: Vec<Destination> = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let Some(name) = &argument.name else {
            continue;
        };
        for destination in named(linked, name, index)? {
            let is_same = |known: &Destination| {
                known.receiver == destination.receiver && known.path == destination.path
            };
            if found.iter().any(is_same) {
                let message = format!("`{}` is given twice", destination.name);
                return Err(Diagnostic::error(name.span, message));
            }
            found.push(destination);
        }
    }
    let is_named = |index| {
        found
            .iter()
            .any(|known| known.receiver == Receiver::Parameter(index))
    };
    let mut free: Vec<usize> = inputs(linked).filter(|&index| !is_named(index)).collect();
    free.reverse();
    for (index, argument) in arguments
        .iter()
        .enumerate()
        .filter(|(_, given)| given.name.is_none())
    {
        let Some(parameter) = free.pop() else {
            return Err(too_many(linked, argument));
        };
        found.push(Destination {
            receiver: Receiver::Parameter(parameter),
            path: Vec::new(),
            ty: linked.parameters[parameter].ty,
            name: linked.parameters[parameter].name.to_string(),
            argument: index,
        });
    }
    if !free.is_empty() {
        let missing = listed(
            free.iter()
                .rev()
                .map(|&index| &*linked.parameters[index].name),
        );
        let message = format!(
            "this call of `{}` gives nothing for {missing}",
            linked.name()
        );
        return Err(Diagnostic::error(call, message).hint(takes(linked)));
    }
    found.sort_by(|a, b| (a.receiver, &a.path).cmp(&(b.receiver, &b.path)));
    Ok(found)
}

/// The error of a call that leaves out a binding, or an override with no default.
pub fn unset(linked: &Linked, found: &[Destination], call: Span) -> Option<Diagnostic> {
    let is_set = |index| {
        found
            .iter()
            .any(|known| known.receiver == Receiver::Global(index))
    };
    let globals = linked.globals.iter().enumerate();
    let unset =
        globals.filter(|(index, global)| global.is_required(&linked.module) && !is_set(*index));
    let unset: Vec<_> = unset.map(|(_, global)| global).collect();
    let first = unset.first()?;
    let names = typed(linked, unset.iter().copied());
    let message = format!(
        "`{}` reaches {names}, which this call does not give",
        linked.name()
    );
    let name = &first.name;
    let hint = match (
        members(linked, first.ty).first(),
        &linked.module.types[first.ty].inner,
    ) {
        (Some((field, _)), _) => {
            format!(
                "add a named argument such as `{name}.{field} = …`; fields that are not named are zero"
            )
        }
        (_, TypeInner::Array { .. }) => {
            format!("add `{name} = …`, with cases, or with `buffer(n)` for n zeros")
        }
        (_, TypeInner::Image { .. }) => format!("add `{name} = texture(width, height, texels)`"),
        (_, TypeInner::Sampler { .. }) => format!("add `{name} = sampler()`"),
        _ => format!("add the named argument `{name} = …`"),
    };
    Some(
        Diagnostic::error(call, message)
            .related(first.span, "it is declared here")
            .hint(hint),
    )
}

fn typed<'g>(linked: &Linked, globals: impl Iterator<Item = &'g Global>) -> String {
    let each: Vec<String> = globals
        .map(|global| format!("{}: {}", global.name, linked.spelled(global.ty)))
        .collect();
    listed(each.iter().map(String::as_str))
}

/// The indices of the parameters that take an argument. A dispatch gives an entry point's itself.
pub fn inputs(linked: &Linked) -> impl Iterator<Item = usize> {
    let count = if linked.stage() == Some(Stage::Compute) {
        0
    } else {
        linked.parameters.len()
    };
    (0..count).filter(|&index| linked.parameters[index].passing != Passing::Out)
}

/// The name that the argument starts with, if that is no parameter's and no reached variable's.
pub fn unknown_variable<'a>(linked: &Linked, argument: &'a Argument) -> Option<&'a str> {
    let is_reached = |name: &Name| linked.globals.iter().any(|global| global.name == name.text);
    let is_parameter =
        |name: &Name| inputs(linked).any(|index| linked.parameters[index].name == name.text);
    match &argument.name.as_ref()?.names[..] {
        [first, ..] if is_reached(first) || is_parameter(first) => None,
        [first, second, ..] if &*first.text == BINDINGS => {
            (!is_reached(second)).then_some(&*second.text)
        }
        names => Some(&names[0].text),
    }
}

/// `specialised` is the global's module without its overrides, and has handles of its own.
pub fn same_variable(
    wanted: &Global,
    specialised: &Linked,
) -> Option<Handle<naga::GlobalVariable>> {
    let mut globals = specialised.globals.iter();
    match globals
        .find(|known| known.span == wanted.span && known.name == wanted.name)?
        .handle
    {
        GlobalHandle::Variable(variable) => Some(variable),
        GlobalHandle::Override(_) => None,
    }
}

fn takes(linked: &Linked) -> String {
    let parameters = listed(inputs(linked).map(|index| &*linked.parameters[index].name));
    let globals = typed(linked, settable(linked).map(|index| &linked.globals[index]));
    match (
        inputs(linked).next().is_none(),
        settable(linked).next().is_none(),
    ) {
        (true, true) => "it takes nothing".into(),
        (false, true) => format!("it takes {parameters}"),
        (true, false) => format!("it takes, by name, {globals}"),
        (false, false) => format!("it takes {parameters} and, by name, {globals}"),
    }
}

fn settable(linked: &Linked) -> impl Iterator<Item = usize> {
    (0..linked.globals.len()).filter(|&index| match linked.globals[index].class {
        Class::LinearSampler | Class::Workgroup => false,
        Class::Private => linked.stage() != Some(Stage::Compute),
        _ => true,
    })
}

fn too_many(linked: &Linked, argument: &Argument) -> Diagnostic {
    let count = inputs(linked).count();
    let message = format!(
        "`{}` takes {}, but this is one more",
        linked.name(),
        counted(count, "argument")
    );
    let has_out = count < linked.parameters.len();
    let hint = has_out.then(|| "an `out` parameter takes no argument: the call gives it".into());
    Diagnostic::error(argument.value.span, message).maybe_hint(hint)
}

fn members(linked: &Linked, ty: Handle<naga::Type>) -> Vec<(&str, Handle<naga::Type>)> {
    let TypeInner::Struct { members, .. } = &linked.module.types[ty].inner else {
        return Vec::new();
    };
    let named = members.iter();
    named
        .filter_map(|member| Some((member.name.as_deref()?, member.ty)))
        .collect()
}

/// Two modules may each have a variable of one name, and then the argument gives both.
fn named(linked: &Linked, name: &Path, argument: usize) -> Result<Vec<Destination>, Diagnostic> {
    let globals = |name: &Name| -> Vec<(Receiver, Handle<naga::Type>)> {
        let found = settable(linked).filter(|&index| linked.globals[index].name == name.text);
        found
            .map(|index| (Receiver::Global(index), linked.globals[index].ty))
            .collect()
    };
    let first = &name.names[0];
    let parameter = inputs(linked).find(|&index| linked.parameters[index].name == first.text);
    let (receivers, used) = match (parameter, name.names.get(1)) {
        (_, Some(second)) if &*first.text == BINDINGS && !globals(second).is_empty() => {
            (globals(second), 2)
        }
        (Some(index), _) => (
            vec![(Receiver::Parameter(index), linked.parameters[index].ty)],
            1,
        ),
        (None, _) => (globals(first), 1),
    };
    if receivers.is_empty() {
        let parameters = inputs(linked).map(|index| &*linked.parameters[index].name);
        let known = parameters.chain(settable(linked).map(|index| &*linked.globals[index].name));
        let message = format!("`{}` takes nothing named `{}`", linked.name(), first.text);
        return Err(Diagnostic::error(first.span, message)
            .suggest(&first.text, known)
            .hint(takes(linked)));
    }
    let destination = |(receiver, mut ty): (Receiver, Handle<naga::Type>)| {
        if let TypeInner::Pointer { base, .. } = linked.module.types[ty].inner {
            ty = base;
        }
        let mut path = Vec::new();
        for (depth, field) in name.names.iter().enumerate().skip(used) {
            let members = members(linked, ty);
            let Some(index) = members.iter().position(|(known, _)| **known == *field.text) else {
                let message = format!(
                    "`{}` has no field `{}`",
                    join(&name.names[..depth]),
                    field.text
                );
                let known = members.iter().map(|(known, _)| *known);
                return Err(Diagnostic::error(field.span, message).suggest(&field.text, known));
            };
            path.push(index as u32);
            ty = members[index].1;
        }
        Ok(Destination {
            receiver,
            path,
            ty,
            name: name.text(),
            argument,
        })
    };
    let (fitting, errors): (Vec<_>, Vec<_>) = receivers
        .into_iter()
        .map(destination)
        .partition(Result::is_ok);
    if fitting.is_empty() { errors } else { fitting }
        .into_iter()
        .collect()
}
