//! The forms that make cases, pick from them, and work along them.

use super::SlotInfo;
use crate::check::builtins::{Form, exactly};
use crate::check::frame::{Binding, Fixed};
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    Axes, Expr, ExprKind, Generator, Instruction, Op, Reduction, Series, Source, Sweep, Type,
};
use crate::syntax::ast::{self, Argument, Pattern};

/// Sets the random draws of cells outside any proof apart from a proof's own.
const SHARED_STREAMS: u64 = 1 << 31;

impl Checker<'_> {
    pub(in crate::check) fn form(
        &mut self,
        name: &str,
        form: Form,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        // These two work element by element, so they are needed only where the conditions around them hold.
        match form {
            Form::Reference => return self.reference(arguments, span),
            Form::Rounded => return self.rounded(arguments, span),
            _ => {}
        }
        self.unguarded(|checker| match form {
            Form::Generate(generator) => checker.generate(name, generator, arguments, span),
            Form::EveryFloat => checker.every_float(arguments, span),
            Form::Grid => checker.grid(arguments, span),
            Form::Csv => checker.csv(arguments, span),
            Form::Statistic(statistic) => checker.statistic(name, statistic, arguments, None, span),
            Form::Cumulative => checker.cumulative(arguments, span),
            Form::Interpolate => checker.interpolate(arguments, span),
            Form::Run => checker.run(arguments, span),
            Form::Dispatch => checker.dispatch(arguments, span),
            Form::Buffer => checker.buffer(arguments, span),
            Form::Texture => checker.texture(arguments, span),
            Form::Sampler => checker.sampler(arguments, span),
            Form::At => checker.pick(arguments, span),
            Form::Series(function) => checker.series(name, function, arguments, span),
            Form::Print | Form::Plot => {
                checker.error(span, format!("`{name}` is a statement, and gives no value"))
            }
            Form::Mark(_) => checker.error(
                span,
                format!("`{name}` is a mark: it stands only inside `plot(…)`"),
            ),
            Form::Reference | Form::Rounded => unreachable!("they were taken above"),
        })
    }

    /// Fails if the value varies over more than `allowed`.
    pub(in crate::check) fn require_axes(
        &mut self,
        value: &Expr,
        allowed: Axes,
        what: &str,
    ) -> Checked<()> {
        let extra = self.axes(value).without(allowed);
        let (axis, hint) = match extra {
            Axes::NONE => return Ok(()),
            Axes::STEPS => (
                "steps",
                "pick one with `last(x)` or `at(x, step = n)`, or reduce `over steps`",
            ),
            _ => (
                "cases",
                "pick one with `at(x, case = n)`, reduce `over cases`, or sweep: `[for (x in xs) …]`",
            ),
        };
        self.fail(
            Diagnostic::error(
                value.span,
                format!("{what} cannot vary over {axis}, but this does"),
            )
            .hint(hint),
        )
    }

    /// Fails unless the value varies over cases and nothing else.
    fn require_cases(&mut self, value: &Expr, what: &str) -> Checked<()> {
        self.require_axes(value, Axes::CASES, what)?;
        if self.axes(value).cases {
            return Ok(());
        }
        self.fail(
            Diagnostic::error(value.span, format!("{what} must have cases"))
                .hint("make them with `[a, b, c]` or `linspace`"),
        )
    }

    pub(super) fn single_integer(&mut self, value: &ast::Expr, what: &str) -> Checked<Expr> {
        let value = self.count(value, what)?;
        self.require_axes(&value, Axes::NONE, what).map(|()| value)
    }

    pub(super) fn with_cases(&self, values: &[&Expr]) -> SlotInfo {
        let info = self.info(values);
        SlotInfo {
            axes: info.axes.union(Axes::CASES),
            ..info
        }
    }

    pub(in crate::check) fn list(&mut self, items: &[ast::Expr], span: Span) -> Checked<Expr> {
        if items.is_empty() {
            return self.error(span, "a list needs at least one case");
        }
        let operands = self.unguarded(|checker| checker.each(items, Self::operand))?;
        let items = self.unify(operands, "the cases of a list")?;
        self.each(&items, |checker, item| {
            checker.require_axes(item, Axes::STEPS, "one case of a list")
        })?;
        let ty = items[0].ty.clone();
        let info = self.with_cases(&items.iter().collect::<Vec<_>>());
        Ok(self.bind(Source::List(items), ty, info, span))
    }

    pub(in crate::check) fn sweep(
        &mut self,
        pattern: &Pattern,
        list: &ast::Expr,
        body: &ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let name = match pattern {
            Pattern::Name(name) => name.text.to_string(),
            Pattern::Tuple(names) => {
                let names: Vec<&str> = names.iter().map(|name| &*name.text).collect();
                format!("({})", names.join(", "))
            }
        };
        let list = self.unguarded(|checker| checker.expr(list))?;
        self.require_cases(&list, "what a sweep runs over")?;
        let item = self.new_slot(SlotInfo {
            axes: Axes::NONE,
            ..self.info(&[&list])
        });
        let outer = std::mem::take(&mut self.script.instructions);
        let value = self.scoped(|checker| {
            let case = Expr::new(ExprKind::Input(item), list.ty.clone(), list.span);
            checker.bind_pattern(pattern, Ok(case), |_, _, part| {
                Ok(Binding::Fixed(part, Fixed::SweptCase))
            })?;
            checker.unguarded(|checker| checker.expr(body))
        });
        let body = std::mem::replace(&mut self.script.instructions, outer);
        let value = value?;
        self.require_axes(&value, Axes::STEPS, "a sweep's expression")?;
        let result = self.new_slot(self.with_cases(&[&value]));
        let ty = value.ty.clone();
        self.script
            .instructions
            .push(Instruction::Sweep(Box::new(Sweep {
                name,
                list,
                item,
                body,
                value,
                result,
                span,
            })));
        Ok(Expr::new(ExprKind::Input(result), ty, span))
    }

    fn generate(
        &mut self,
        name: &str,
        generator: Generator,

        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let parameters = match generator {
            Generator::Linspace | Generator::Logspace => ["from", "to", "cases"],
            Generator::Uniform => ["low", "high", "cases"],
            Generator::Normal => ["mean", "deviation", "cases"],
        };
        let given = self.matched(name, &parameters, arguments, span)?;
        let bounds = self.each(&given[..2], |checker, bound| {
            let operand = checker.operand(bound)?;
            checker.require_numeric(&operand.value, &format!("`{name}`"))?;
            checker
                .require_axes(
                    &operand.value,
                    Axes::NONE,
                    &format!("an argument of `{name}`"),
                )
                .map(|()| operand)
        });
        let count = self.single_integer(given[2], "the number of cases");
        let bounds = self.unify_elements(bounds?, &format!("the arguments of `{name}`"))?;
        let [first, second] = exactly(bounds).map(Expr::into_floats);
        let ty = self.common_shape(&[&first, &second], &format!("`{name}`"), span)?;
        let stream = self.script.draws
            + if self.script.shared.is_none() {
                SHARED_STREAMS
            } else {
                0
            };
        self.script.draws += u64::from(matches!(generator, Generator::Uniform | Generator::Normal));
        let info = self.with_cases(&[&first, &second]);
        let source = Source::Generate {
            generator,
            operands: Box::new([first, second, count?]),
            stream,
        };
        let cases = self.bind(source, ty, info, span);
        self.name_by_text(&cases);
        Ok(cases)
    }

    fn grid(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let values: Vec<Expr> = self
            .positional("`grid`", arguments)?
            .into_iter()
            .map(|operand| operand.value)
            .collect();
        if values.len() < 2 {
            return self.error(span, "`grid` takes at least two lists of cases");
        }
        self.each(&values, |checker, value| {
            checker.require_cases(value, "an argument of `grid`")
        })?;
        let ty = Type::tuple(values.iter().map(|value| value.ty.clone()));
        let info = self.info(&values.iter().collect::<Vec<_>>());
        let cases = self.bind(Source::Grid(values), ty, info, span);
        self.name_by_text(&cases);
        Ok(cases)
    }

    fn rounded(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let value = self.matched("rounded", &["x"], arguments, span)?[0];
        let value = self.expr(value)?;
        self.require_numeric(&value, "`rounded`")?;
        Ok(if value.ty.is_integral() {
            value
        } else {
            self.folded(value.as_constant().is_some(), value.unary(Op::Rounded))
        })
    }

    fn reference(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let inner = self.matched("reference", &["call"], arguments, span)?[0];
        let outer = self.script.references.replace(0);
        let value = self.expr(inner);
        let reached = self.script.references.expect("it was set above");
        self.script.references = outer.map(|before| before + reached);
        if value.is_ok() && reached == 0 {
            let error = Diagnostic::error(
                inner.span,
                "`reference` takes a call of a law, a `run` or a `dispatch`",
            );
            return self.fail(error.hint("write the call itself inside it: `reference(law(x))`"));
        }
        value
    }

    pub(in crate::check) fn reduce_axes(
        &mut self,
        reduction: Reduction,
        value: Expr,
        filter: Option<Expr>,
        over: Option<Axes>,
        span: Span,
    ) -> Checked<Expr> {
        let axes = self
            .info(&[&value].into_iter().chain(&filter).collect::<Vec<_>>())
            .axes;
        if let Some(over) = over.filter(|over| !axes.covers(*over)) {
            return self.error(
                value.span,
                format!(
                    "this does not vary over {}",
                    if over.steps { "steps" } else { "cases" }
                ),
            );
        }
        if axes == Axes::NONE && !value.ty.is_scalar() {
            let error = Diagnostic::error(
                value.span,
                "a reduction works over cases and steps, and this has neither",
            );
            return self.fail(error.hint(
                "it does not combine components: for those, use `length`, `dot` or a function",
            ));
        }
        let over = over.unwrap_or(axes);
        // Over billions of cases an `integer` would wrap, and in a proof an `unsigned` is exact.
        let whole = if self.script.may_stream {
            Type::Unsigned
        } else {
            Type::Integer
        };
        let value = match (reduction, &value.ty) {
            (Reduction::Sum, Type::Integer) => value.typed(whole.clone()),
            _ => value,
        };
        let ty = match reduction {
            Reduction::Count => whole,
            _ => value.ty.clone(),
        };
        let info = SlotInfo {
            axes: axes.without(over),
            ..self.info(&[&value])
        };
        Ok(self.bind(
            Source::Reduce {
                reduction,
                value,
                filter,
                over,
            },
            ty,
            info,
            span,
        ))
    }

    fn pick(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.partly_matched("at", &["x", "case", "step", "max", "min"], arguments)?;
        let is_named = arguments
            .iter()
            .filter(|argument| argument.name.is_none())
            .count()
            <= 1
            && arguments.len() > 1;
        let Some(value) = given[0].filter(|_| is_named) else {
            return self.error(
                span,
                "`at` is written `at(x, case = 2)`, `at(x, step = 100)` or `at(x, max = error)`",
            );
        };
        match (given[3], given[4], arguments.len()) {
            (None, None, _) => {}
            (Some(key), None, 2) => return self.at_extreme(value, Reduction::Max, key, span),
            (None, Some(key), 2) => return self.at_extreme(value, Reduction::Min, key, span),
            _ => return self.error(
                span,
                "`at` takes `max` or `min` alone: for another pick, put one `at` inside another",
            ),
        }
        let mut value = self.expr(value)?;
        for (position, axis, name) in [
            (given[1], Axes::CASES, "case"),
            (given[2], Axes::STEPS, "step"),
        ] {
            let Some(position) = position else { continue };
            let position = self.single_integer(position, &format!("`{name}`"))?;
            let ty = value.ty.clone();
            let info = self.info(&[&value]);
            if !info.axes.covers(axis) {
                return self.error(value.span, format!("this does not vary over {name}s"));
            }
            value = self.bind(
                Source::Pick {
                    value,
                    axis,
                    position,
                },
                ty,
                SlotInfo {
                    axes: info.axes.without(axis),
                    ..info
                },
                span,
            );
        }
        Ok(value)
    }

    fn series(
        &mut self,
        name: &str,
        function: Series,

        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let parameters: &[&str] = match function {
            Series::First | Series::Last | Series::Previous => &["x"],
            Series::Slope | Series::Integral => &["y", "x"],
            Series::Order => &["error", "h"],
            Series::Period => &["y", "t"],
        };
        let given = self.matched(name, parameters, arguments, span)?;
        let operands = self.each(given, Self::expr)?;
        let info = self.info(&operands.iter().collect::<Vec<_>>());
        let along = if info.axes.steps {
            Axes::STEPS
        } else {
            Axes::CASES
        };
        for (position, operand) in operands.iter().enumerate() {
            let may_be_shaped =
                position == 0 && matches!(function, Series::Slope | Series::Integral);
            if operands.len() == 2
                && !(operand.ty.is_numeric() && (operand.ty.is_scalar() || may_be_shaped))
            {
                let error = Diagnostic::error(
                    operand.span,
                    format!("`{name}` takes a number here, but this is `{}`", operand.ty),
                );
                return self.fail(error.hint("pick a component, or take a `length`"));
            }
            if position + 1 == operands.len() && !self.axes(operand).covers(along) {
                let axis = if info.axes.steps {
                    "steps"
                } else {
                    "steps or cases"
                };
                return self.error(
                    operand.span,
                    format!("`{name}` works along {axis}, and this has none"),
                );
            }
        }
        let y = &operands[0].ty;
        let x = &operands[operands.len() - 1].ty;
        let ty = match function {
            Series::First | Series::Last | Series::Previous => y.clone(),
            Series::Slope => y.with_element(self.unit_of(y, x, -1, span)?),
            Series::Integral => y.with_element(self.unit_of(y, x, 1, span)?),
            Series::Order => Type::plain(),
            Series::Period => Type::Float(x.unit()),
        };
        let axes = if function == Series::Previous {
            info.axes
        } else {
            info.axes.without(along)
        };
        Ok(self.bind(
            Source::Series {
                function,
                operands,
                along,
            },
            ty,
            SlotInfo { axes, ..info },
            span,
        ))
    }
}
