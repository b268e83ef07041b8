//! `dispatch(entry_point, workgroups = n, binding = value, …)`.

use super::arguments::{Destination, Receiver, destinations, unset};
use crate::check::library::Class;
use crate::check::{Checked, Checker, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Expr, PassBinding, PassExtent, Type};
use crate::shader::{self, Code, Stage};
use crate::syntax::ast::{self, Argument, ExprKind, Path};

const USAGE: &str =
    "`dispatch` is written `dispatch(entry_point, workgroups = 4, binding = value, …)`";

/// The arguments that are not bindings.
#[derive(Default)]
struct Options<'e> {
    workgroups: Option<&'e ast::Expr>,
    steps: Option<&'e ast::Expr>,
    swap: Option<&'e ast::Expr>,
}

impl Checker<'_> {
    pub(in crate::check) fn dispatch(
        &mut self,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let Some((
            Argument {
                name: None,
                value:
                    ast::Expr {
                        kind: ExprKind::Path(path),
                        ..
                    },
            },
            rest,
        )) = arguments.split_first()
        else {
            return self.error(span, USAGE);
        };
        let Some(found) = self.shader_item(Class::Callable, &path.names)? else {
            let error = Diagnostic::error(
                path.span,
                format!("no shader has an entry point named `{}`", path.text()),
            );
            return self.fail(error.maybe_hint(self.shader_hint(Class::Callable, &path.names)));
        };
        let name = self.shader_names().full_name(found.first());
        let linked = self.link(found.first(), span)?;
        if linked.stage() != Some(Stage::Compute) {
            let error = Diagnostic::error(path.span, format!("`{name}` is no compute entry point"));
            return self.fail(error.hint(format!("call it as a function: `{}(…)`", path.text())));
        }
        if let Some(reason) = linked.obstacle() {
            return self.error(span, format!("`{name}` cannot be dispatched: {reason}"));
        }
        let (options, given) = self.options(rest)?;
        let given = self.without_unreached(&linked, &found, given);
        let destinations = destinations(&linked, &given, span).or_else(|error| self.fail(error))?;
        if let Some(error) = unset(&linked, &destinations, span) {
            return self.fail(error);
        }
        let operands = self.each(given.iter().copied(), |checker, given| {
            checker.operand(&given.value)
        })?;
        let is_override = |destination: &Destination| matches!(destination.receiver, Receiver::Global(index) if linked.globals[index].class == shader::Class::Override);
        let (overrides, bound): (Vec<_>, Vec<_>) = destinations.into_iter().partition(is_override);
        let overrides = self.each(overrides, |checker, destination| {
            let operand = operands[destination.argument].clone();
            checker.fit_argument(&linked, destination, operand)
        })?;
        let specialised = self.with_overrides(&linked, &overrides, span)?;
        let bindings = self.bindings([&linked, &specialised], &bound, &operands)?;
        let extent = self.extent_of_dispatch(&options, &bindings, span)?;
        self.bind_pass(
            name,
            Code::EntryPoint(specialised),
            extent,
            bindings,
            None,
            span,
        )
    }

    fn options<'e>(
        &mut self,
        arguments: &'e [Argument],
    ) -> Checked<(Options<'e>, Vec<&'e Argument>)> {
        let mut options = Options::default();
        let mut others = Vec::new();
        for argument in arguments {
            let Some(name) = &argument.name else {
                return self.error(argument.value.span, USAGE);
            };
            let option = match &*name.text() {
                "workgroups" => &mut options.workgroups,
                "steps" => &mut options.steps,
                "swap" => &mut options.swap,
                _ => {
                    others.push(argument);
                    continue;
                }
            };
            if option.replace(&argument.value).is_some() {
                return self.error(name.span, format!("`{}` is given twice", name.text()));
            }
        }
        Ok((options, others))
    }

    fn extent_of_dispatch(
        &mut self,
        options: &Options,
        bindings: &[PassBinding],
        span: Span,
    ) -> Checked<PassExtent> {
        let Some(workgroups) = options.workgroups else {
            let error = Diagnostic::error(
                span,
                "this `dispatch` does not say how many workgroups to run",
            );
            return self.fail(error.hint("add `workgroups = 1`, or a vector of 2 or 3 counts"));
        };
        let workgroups = self.expr(workgroups)?;
        if !workgroups.ty.is_integral() || workgroups.ty.width() > 3 {
            let message = format!(
                "`workgroups` is an integer or a vector of 2 or 3, but this is `{}`",
                workgroups.ty
            );
            let is_float = matches!(workgroups.ty, Type::Float(_));
            let hint = is_float.then(|| "to round a quotient up, write `div(n + 63, 64)`".into());
            return self.fail(Diagnostic::error(workgroups.span, message).maybe_hint(hint));
        }
        let steps = options
            .steps
            .map_or(Ok(Expr::integer(1)), |steps| self.count(steps, "`steps`"))?;
        self.require_axes(&workgroups, Axes::NONE, "`workgroups`")?;
        self.require_axes(&steps, Axes::NONE, "`steps`")?;
        let swap = options
            .swap
            .map(|pair| self.swapped(pair, bindings))
            .transpose()?;
        Ok(PassExtent::Dispatch {
            workgroups,
            steps,
            swap,
        })
    }

    fn swapped(
        &mut self,
        pair: &ast::Expr,
        bindings: &[PassBinding],
    ) -> Checked<([usize; 2], Span)> {
        let paths: Option<Vec<&Path>> = match &pair.kind {
            ExprKind::Tuple(parts) if parts.len() == 2 => parts
                .iter()
                .map(|part| {
                    if let ExprKind::Path(path) = &part.kind {
                        Some(path)
                    } else {
                        None
                    }
                })
                .collect(),
            _ => None,
        };
        let Some(paths) = paths else {
            return self.error(
                pair.span,
                "`swap` names two bindings: `swap = (before, after)`",
            );
        };
        let names = || bindings.iter().map(|binding| &*binding.name);
        let indices = self.each(paths, |checker, path| {
            let text = path.text();
            let name = text.strip_prefix("bindings.").unwrap_or(&text);
            names()
                .position(|known| known == name)
                .ok_or(())
                .or_else(|()| {
                    let error = Diagnostic::error(
                        path.span,
                        format!("the entry point reaches no binding named `{name}`"),
                    );
                    checker.fail(
                        error
                            .suggest(name, names())
                            .hint(format!("it reaches {}", listed(names()))),
                    )
                })
        })?;
        if indices[0] == indices[1] {
            return self.error(pair.span, "`swap` names one binding twice");
        }
        Ok(([indices[0], indices[1]], pair.span))
    }
}
