//! `deviation`, `quantile`, `cumulative` and `interpolate`.

use super::SlotInfo;
use crate::check::builtins::{Statistic, exactly};
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Expr, Source, Summary, Type};
use crate::syntax::ast::Argument;

impl Checker<'_> {
    /// `over` is the axis that follows the call.
    pub(in crate::check) fn statistic(
        &mut self,
        name: &str,
        statistic: Statistic,
        arguments: &[Argument],
        over: Option<Axes>,
        span: Span,
    ) -> Checked<Expr> {
        let parameters: &[&str] = match statistic {
            Statistic::Deviation => &["x"],
            Statistic::Quantile => &["x", "p"],
        };
        // As for any reduction, a `where` around it is its own, and not that of the reductions inside it.
        let filter = self.frame.filter.take().map(|(filter, _)| filter);
        let checked = self
            .matched(name, parameters, arguments, span)
            .and_then(|given| {
                let value = self.unguarded(|checker| checker.expr(given[0]))?;
                let share = given
                    .get(1)
                    .map(|share| self.expr_as(share, &Type::plain(), "`p`"))
                    .transpose()?;
                Ok((value, share))
            });
        self.frame.filter = filter.clone().map(|filter| (filter, true));
        let (value, share) = checked?;
        self.require_numeric(&value, &format!("`{name}`"))?;
        if let Some(share) = &share {
            self.require_axes(share, Axes::NONE, "`p`")?;
        }

        let axes = self
            .info(&[&value].into_iter().chain(&filter).collect::<Vec<_>>())
            .axes;
        let over = over.unwrap_or(axes);
        if axes == Axes::NONE || !axes.covers(over) {
            let axis = match over {
                Axes::STEPS => "steps",
                Axes::CASES => "cases",
                _ => "cases or steps",
            };
            return self.error(value.span, format!("this does not vary over {axis}"));
        }
        let value = value.into_floats();
        let ty = value.ty.clone();
        let info = SlotInfo {
            axes: axes.without(over),
            ..self.info(&[&value])
        };
        let summary = share.map_or(Summary::Deviation, Summary::Quantile);
        Ok(self.bind(
            Source::Summarise {
                summary,
                value,
                filter,
                over,
            },
            ty,
            info,
            span,
        ))
    }

    pub(super) fn cumulative(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let value = self.matched("cumulative", &["x"], arguments, span)?[0];
        let value = self.expr(value)?;
        self.require_numeric(&value, "`cumulative`")?;
        let along = self.axis_along("cumulative", &[&value])?;
        let value = value.into_floats();
        let ty = value.ty.clone();
        let info = self.info(&[&value]);
        Ok(self.bind(Source::Cumulative { value, along }, ty, info, span))
    }

    pub(super) fn interpolate(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.matched("interpolate", &["x", "xs", "ys"], arguments, span)?;
        let [x, xs, ys] = exactly(self.each(given, Self::operand)?);
        self.require_numeric(&ys.value, "`interpolate`")?;
        for place in [&x, &xs] {
            if !place.ty().is_scalar() || !place.ty().is_numeric() {
                let error = Diagnostic::error(
                    place.value.span,
                    format!(
                        "`interpolate` takes a number here, but this is `{}`",
                        place.ty()
                    ),
                );
                return self.fail(error.hint("pick a component, or take a `length`"));
            }
        }
        let [xs, x] = exactly(self.unify(vec![xs, x], "`xs` and `x`")?).map(Expr::into_floats);
        let ys = ys.value.into_floats();
        let along = self.axis_along("interpolate", &[&xs, &ys])?;
        let axes = self
            .info(&[&xs, &ys])
            .axes
            .without(along)
            .union(self.axes(&x));
        let info = SlotInfo {
            axes,
            ..self.info(&[&x, &xs, &ys])
        };
        let ty = ys.ty.clone();
        Ok(self.bind(
            Source::Interpolate {
                operands: Box::new([x, xs, ys]),
                along,
            },
            ty,
            info,
            span,
        ))
    }

    /// Steps, or cases if there are none. Every one of `values` must vary along it.
    fn axis_along(&mut self, name: &str, values: &[&Expr]) -> Checked<Axes> {
        let (along, axis) = if self.info(values).axes.steps {
            (Axes::STEPS, "steps")
        } else {
            (Axes::CASES, "steps or cases")
        };
        match values.iter().find(|value| !self.axes(value).covers(along)) {
            Some(value) => self.error(
                value.span,
                format!("`{name}` works along {axis}, and this has none"),
            ),
            None => Ok(along),
        }
    }
}
