//! A call of a shader's function becomes a call of an ordinary function of the IR, whose body is that shader.

use std::sync::Arc;

use super::arguments::{Destination, Receiver, destinations, inputs, same_variable, unset};
use super::bindings::describes;
use super::fit::is_zero;
use super::{Found, trait_type};
use crate::check::calls::Prepared;
use crate::check::coerce::Operand;
use crate::check::frame::Context;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, ExprKind, Facts, Function, Locals, PassExtent, Stmt, Type, Variable};
use crate::shader::{self, Class, Code, Linked, Passing, Setting, Stage, value};
use crate::syntax::ast::Argument;

/// An argument in its destination's type.
pub(super) struct Fitted {
    destination: Destination,
    value: Expr,
}

impl Checker<'_> {
    pub(super) fn call_shader(
        &mut self,
        found: &Found,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let name = self.shader_names().full_name(found.first());
        self.require_adapter(&name, span)?;
        let mut arguments: Vec<&Argument> = arguments.iter().collect();
        if let [only] = &found.declarations[..]
            && let Ok(linked) = self.try_link(only)
        {
            arguments = self.without_unreached(&linked, found, arguments);
        }
        let arguments = &arguments[..];
        let operands = self.each(arguments.iter().copied(), |checker, given| {
            checker.operand(&given.value)
        })?;
        let linked = match &found.declarations[..] {
            [only] => self.link(only, span)?,
            _ => self.overload(found, arguments, &operands, span)?,
        };
        self.require_function(&linked, &name, span)?;
        let destinations =
            destinations(&linked, arguments, span).or_else(|error| self.fail(error))?;
        if let Some(error) = unset(&linked, &destinations, span) {
            return self.fail(error);
        }
        let is_bound = |destination: &Destination| is_resource(&linked, destination.receiver);
        let (bound, destinations): (Vec<_>, Vec<_>) = destinations.into_iter().partition(is_bound);
        // A uniform starts as zero, however large it is.
        let is_needed = |destination: &Destination| match destination.receiver {
            Receiver::Global(index) if destination.path.is_empty() => {
                linked.globals[index].class != Class::Uniform
                    || !is_zero(&operands[destination.argument])
            }
            _ => true,
        };
        let fitted = self.each(
            destinations.into_iter().filter(is_needed),
            |checker, destination| {
                let operand = operands[destination.argument].clone();
                checker.fit_argument(&linked, destination, operand)
            },
        )?;
        let mut columns = parameter_values(&linked, &fitted);
        let specialised = self.with_overrides(&linked, &fitted, span)?;
        let settings = fitted.iter().filter_map(|given| {
            let setting = setting(&linked, &specialised, &given.destination)?;
            columns.push((
                given.destination.name.replace('.', "_").into(),
                given.value.clone(),
            ));
            Some(setting)
        });
        let call = shader::Call::new(specialised.clone(), settings.collect());
        let call = call.or_else(|reason| self.cannot_call(&name, &reason, span))?;
        self.require_few_operations(call.size(), span)?;
        if bound.is_empty() {
            return self.finish_call(prepared(name, call, columns, span), span);
        }
        let bindings = self.bindings([&linked, &specialised], &bound, &operands)?;
        let extent = PassExtent::Elements {
            arguments: columns,
            guard: None,
        };
        self.bind_pass(
            name,
            Code::Call(Arc::new(call)),
            extent,
            bindings,
            result_type(&specialised),
            span,
        )
    }

    /// Fails unless it can be called from here.
    fn require_function(&mut self, linked: &Linked, name: &str, span: Span) -> Checked<()> {
        if linked.stage() == Some(Stage::Compute) {
            let error = Diagnostic::error(
                span,
                format!("`{name}` cannot be called: it is a compute entry point"),
            );
            return self.fail(error.hint(format!(
                "run it with `dispatch({}, workgroups = 1, …)`",
                linked.name()
            )));
        }
        if let Some(reason) = linked.obstacle() {
            return self.cannot_call(name, &reason, span);
        }
        let parameters = (0..linked.parameters.len())
            .map(|index| (Receiver::Parameter(index), &linked.parameters[index].name));
        let globals = (0..linked.globals.len())
            .map(|index| (Receiver::Global(index), &linked.globals[index].name));
        match parameters
            .chain(globals)
            .find(|(receiver, _)| is_resource(linked, *receiver))
        {
            Some((_, binding)) if self.frame.context != Context::Proof => {
                let reason = format!(
                    "it needs the binding `{binding}`, which only a proof's own statements can give"
                );
                self.cannot_call(name, &reason, span)
            }
            _ => Ok(()),
        }
    }

    fn cannot_call<T>(&mut self, name: &str, reason: &str, span: Span) -> Checked<T> {
        self.error(span, format!("`{name}` cannot be called: {reason}"))
    }

    fn require_adapter(&mut self, name: &str, span: Span) -> Checked<()> {
        if self.frame.home.in_proof.is_none() || self.frame.context == Context::Proof {
            return Ok(());
        }
        let message = format!("a function of a proof cell cannot call `{name}`");
        self.fail(Diagnostic::error(span, message).hint(
            "it is an independent reference: call the shader in the proof, and pass the result",
        ))
    }

    fn overload(
        &mut self,
        found: &Found,
        arguments: &[&Argument],
        operands: &[Operand],
        span: Span,
    ) -> Checked<Arc<Linked>> {
        let mut broken = Vec::new();
        let mut ranked = Vec::new();
        for declaration in &found.declarations {
            match self.try_link(declaration) {
                Err(error) => broken.push((error, declaration)),
                Ok(linked) => {
                    let distance = self.distance_of_call(&linked, arguments, operands, span);
                    ranked.extend(distance.map(|sum| ((sum, linked.parameters.len()), linked)));
                }
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let name = &found.first().name;
        // Only whole numbers are converted, so only a broken overload that takes them can be nearer than a sound one.
        let shaders = &self.shader_names().shaders;
        broken.retain(|(_, known)| {
            ranked.is_empty() || shaders.takes_whole_numbers(known, &self.defines)
        });
        let problem = match (&ranked[..], broken.into_iter().next()) {
            ([(first, _), (second, _), ..], _) if first == second => "several overloads fit",
            ([((0, _), best), ..], _) | ([(_, best), ..], None) => return Ok(best.clone()),
            (_, Some((error, declaration))) => return self.broken_shader(error, declaration, span),
            ([], None) => "no overload takes",
        };
        let types: Vec<String> = operands
            .iter()
            .map(|given| given.ty().to_string())
            .collect();
        let message = format!("of `{name}`, {problem} `({})`", types.join(", "));
        let mut error = Diagnostic::error(span, message);
        let overloads = found.declarations.iter();
        error
            .related
            .extend(overloads.map(|known| (known.name_span, "an overload".into())));
        self.fail(error)
    }

    fn distance_of_call(
        &mut self,
        linked: &Linked,
        arguments: &[&Argument],
        operands: &[Operand],
        span: Span,
    ) -> Option<usize> {
        let mut sum = 0;
        for destination in destinations(linked, arguments, span).ok()? {
            if is_resource(linked, destination.receiver) {
                let wanted = &linked.module.types[destination.ty].inner;
                let is_parameter = matches!(destination.receiver, Receiver::Parameter(_));
                if is_parameter && !describes(&operands[destination.argument].value, wanted) {
                    return None;
                }
            } else if let Receiver::Parameter(_) = destination.receiver {
                value::width(&linked.module, destination.ty)?;
                let wanted = trait_type(linked, destination.ty);
                sum += self.distance(&operands[destination.argument], &wanted)? as usize;
            }
        }
        Some(sum)
    }

    pub(super) fn fit_argument(
        &mut self,
        linked: &Linked,
        destination: Destination,
        operand: Operand,
    ) -> Checked<Fitted> {
        let name = &destination.name;
        if let Some(refusal) = value::refusal(&linked.module, destination.ty) {
            let error = Diagnostic::error(operand.value.span, format!("`{name}` {refusal}"));
            return self.fail(error.hint("give its fields one by one, or `0` for all of it"));
        }
        let wanted = trait_type(linked, destination.ty);
        let value = self.fit_to_shader(operand, &wanted, &format!("the argument `{name}`"))?;
        let value = match self.frame.context {
            Context::Proof => self.wrapped(value),
            _ => value,
        };
        Ok(Fitted { destination, value })
    }

    pub(super) fn with_overrides(
        &mut self,
        linked: &Arc<Linked>,
        fitted: &[Fitted],
        span: Span,
    ) -> Checked<Arc<Linked>> {
        if linked.module.overrides.is_empty() {
            return Ok(linked.clone());
        }
        let mut values = Vec::new();
        for Fitted { destination, value } in fitted {
            let Receiver::Global(index) = destination.receiver else {
                continue;
            };
            let name = &*linked.globals[index].name;
            match (linked.globals[index].class, value.as_number()) {
                (Class::Override, Some(number)) => values.push((name, number)),
                (Class::Override, None) => {
                    let message = format!("`{name}` is an override, so it takes one constant");
                    let error = Diagnostic::error(value.span, message);
                    return self.fail(error.hint("make one call for each of its values"));
                }
                _ => {}
            }
        }
        match linked.with_overrides(&values) {
            Ok(specialised) => Ok(Arc::new(specialised)),
            Err(error) => self.fail(error.related(span, "with the overrides of this call")),
        }
    }
}

/// The name and the value of each parameter that takes one.
fn parameter_values(linked: &Linked, fitted: &[Fitted]) -> Vec<(Arc<str>, Expr)> {
    let value = |index: usize| {
        let parameter = &linked.parameters[index];
        let given = fitted.iter();
        let given = given.filter(|given| given.destination.receiver == Receiver::Parameter(index));
        let zero = Expr::zero(&trait_type(linked, parameter.ty));
        let value = given.fold(zero, |whole, given| {
            with_field(whole, &given.destination.path, &given.value)
        });
        (parameter.name.clone(), value)
    };
    let values =
        inputs(linked).filter(|&index| linked.parameters[index].passing != Passing::Resource);
    values.map(value).collect()
}

/// Whether it takes a buffer, a texture or a sampler.
fn is_resource(linked: &Linked, receiver: Receiver) -> bool {
    match receiver {
        Receiver::Parameter(index) => linked.parameters[index].passing == Passing::Resource,
        Receiver::Global(index) => {
            matches!(linked.globals[index].class, Class::Storage | Class::Handle)
        }
    }
}

/// `None` if it only writes bindings. One output is not wrapped in a tuple.
fn result_type(linked: &Linked) -> Option<Type> {
    let mut outputs: Vec<Type> = linked.outputs().map(|ty| trait_type(linked, ty)).collect();
    if outputs.len() > 1 {
        Some(Type::tuple(outputs))
    } else {
        outputs.pop()
    }
}

fn with_field(whole: Expr, path: &[u32], value: &Expr) -> Expr {
    let Some((&changed, rest)) = path.split_first() else {
        return value.clone();
    };
    let part = |index: usize| match whole.clone().part(index) {
        part if index == changed as usize => with_field(part, rest, value),
        part => part,
    };
    Expr::compose(whole.ty.clone(), (0..whole.ty.parts()).map(part).collect())
}

fn setting(linked: &Linked, specialised: &Linked, destination: &Destination) -> Option<Setting> {
    let Receiver::Global(index) = destination.receiver else {
        return None;
    };
    let variable = same_variable(&linked.globals[index], specialised)?;
    Some(Setting::new(
        &specialised.module,
        variable,
        destination.path.clone(),
    ))
}

fn prepared(
    name: String,
    call: shader::Call,
    given: Vec<(Arc<str>, Expr)>,
    span: Span,
) -> Prepared {
    let result = result_type(&call.linked).expect("a function that gives nothing has an obstacle");
    let mut locals = Locals::default();
    let declare = |(name, value): &(Arc<str>, Expr)| locals.named(name.clone(), value.ty.clone());
    let parameters: Vec<Variable> = given.iter().map(declare).collect();
    let passed = parameters.iter().map(Variable::read).collect();
    let value = Expr::new(
        ExprKind::Shader(Arc::new(call), passed),
        result.clone(),
        span,
    );
    let items: Vec<String> = given
        .iter()
        .map(|(name, _)| format!("items.{name}"))
        .collect();
    let body = vec![Stmt::Return(value)];
    Prepared {
        spelled: format!("{name}({})", items.join(", ")),
        function: Function::new(name.into(), parameters, result, body, Facts::default()),
        arguments: given.iter().map(|(_, value)| value.clone()).collect(),
        places: (0..given.len()).map(Some).collect(),
        columns: given
            .into_iter()
            .map(|(name, value)| (name, value, None))
            .collect(),
        is_host: false,
    }
}
