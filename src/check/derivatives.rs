//! `derivative(f(a, b), p)`: which parameter varies, and the type of the result.

use std::sync::Arc;

use super::library::{Class, Declaration};
use super::{Checked, Checker, builtins};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Type};
use crate::syntax::ast::{self, Argument, ExprKind, ItemKind};

impl Checker<'_> {
    /// `derivative(f(a, b), p)`.
    pub(super) fn derivative(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.matched("derivative", &["call", "parameter"], arguments, span)?;
        let not_a_call = Diagnostic::error(
            given[0].span,
            "`derivative` takes a call of a declared Trait function",
        )
        .hint("put the expression in a function, and write `derivative(f(x), x)`");
        let ExprKind::Call(path, inner) = &given[0].kind else {
            return self.fail(not_a_call);
        };
        let found = self.declaration(Class::Callable, &path.names);
        let Some(declaration) =
            found.or_else(|| self.page_declaration(Class::Callable, path.single()?))
        else {
            let is_known = builtins::is_function(&path.text())
                || self.peek_shader(Class::Callable, &path.names).is_some();
            return if is_known {
                self.fail(not_a_call)
            } else {
                self.unknown(Class::Callable, path)
            };
        };
        let ItemKind::Function(syntax) = &declaration.item.kind else {
            return self.fail(not_a_call);
        };
        let mut prepared = self.prepare(&declaration, inner, given[0].span)?;
        let parameter = self.varied_parameter(&declaration, syntax, inner, given[1])?;
        let name = &syntax.parameters[parameter].name.text;
        let is_floats =
            |ty: &Type| matches!(ty.element(), Type::Float(_)) && !matches!(ty, Type::Matrix(..));
        let place =
            prepared.places[parameter].filter(|place| is_floats(&prepared.arguments[*place].ty));
        let Some(place) = place else {
            return self.error(
                given[1].span,
                format!(
                    "a derivative is by a float or a vector of floats, and `{name}` is neither"
                ),
            );
        };
        let input = &prepared.arguments[place].ty;
        let output = &prepared.function.result;
        if !is_floats(output) {
            return self.error(
                given[0].span,
                format!("a derivative is of a float or a vector of floats, but this is `{output}`"),
            );
        }
        let element = self.unit_of(output, input, -1, span)?;
        let ty = match (output, input) {
            (Type::Vector(_, rows), Type::Vector(_, columns)) => {
                Type::Matrix(Arc::new(element), *rows, *columns)
            }
            (Type::Vector(..), _) => output.with_element(element),
            _ => input.with_element(element),
        };
        if prepared.function.facts.broken {
            return Err(super::Reported);
        }
        if prepared.function.facts.calls_shader {
            let message = "this function calls a shader, of which there is no derivative";
            return self.error(given[0].span, message);
        }
        prepared.function = prepared.function.derivative(place, ty);
        self.require_small(&prepared.function, span)?;
        prepared.spelled = format!("derivative({}, {name})", prepared.spelled);
        self.finish_call(prepared, span)
    }

    /// `by` names one of the callee's parameters, or the plain variable that is passed for one.
    fn varied_parameter(
        &mut self,
        declaration: &Declaration,
        syntax: &ast::Function,
        arguments: &[Argument],
        by: &ast::Expr,
    ) -> Checked<usize> {
        let callee = &declaration.item.name.text;
        let names: Vec<&str> = syntax
            .parameters
            .iter()
            .map(|parameter| &*parameter.name.text)
            .collect();
        let matched = self.matched(callee, &names, arguments, by.span)?;
        let written = by.as_name().map_or("", |name| &name.text);
        let is_reading = |index: &usize| {
            names[*index] == written
                || matched[*index]
                    .as_name()
                    .is_some_and(|name| *name.text == *written)
        };
        match (0..names.len()).filter(is_reading).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [first, second, ..] => {
                let message = format!(
                    "`{written}` could mean the parameter `{}` or `{}` of `{callee}`",
                    names[first], names[second]
                );
                self.fail(
                    Diagnostic::error(by.span, message).hint(
                        "bind the argument to a variable with a name of its own, and name that",
                    ),
                )
            }
            [] => {
                let error = Diagnostic::error(
                    by.span,
                    format!("this is not a parameter of `{callee}`, nor a variable passed for one"),
                );
                self.fail(error.hint(format!("its parameters are {}", super::listed(names))))
            }
        }
    }
}
