//! `plot` and its marks.

use crate::check::builtins::{Builtin, Form};
use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Expr, MarkKind, Plot, PlotMark, Type};
use crate::syntax::ast::{self, Argument, ExprKind};

const DEFAULT_BINS: usize = 30;
const MOST_BINS: usize = 1000;

/// What a parameter of a mark stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A number in the unit of the x axis, or of the y axis.
    X,
    Y,
    /// Like `Y`, but it may be left out.
    Error,
    Value,
    Vector,
    Colour,
    Bins,
    Label,
}

fn parameters(kind: MarkKind) -> &'static [(&'static str, Role)] {
    use Role::*;
    match kind {
        MarkKind::Line => &[("x", X), ("y", Y), ("label", Label)],
        MarkKind::Points => &[("x", X), ("y", Y), ("label", Label), ("error", Error)],
        MarkKind::Band => &[("x", X), ("low", Y), ("high", Y), ("label", Label)],
        MarkKind::Histogram => &[("x", X), ("label", Label), ("bins", Bins)],
        MarkKind::Arrows => &[("x", X), ("y", Y), ("v", Vector), ("label", Label)],
        MarkKind::Heatmap => &[("x", X), ("y", Y), ("value", Value)],
        MarkKind::Image => &[("x", X), ("y", Y), ("colour", Colour)],
    }
}

/// An operand whose unit is that of an axis, and where it goes once all such are unified.
struct OnAxis<'e> {
    axis: usize,
    operand: Operand<'e>,
    mark: usize,
    /// `None` for a histogram's density, which only has a unit to bring.
    index: Option<usize>,
}

impl Checker<'_> {
    pub(super) fn plot(&mut self, arguments: &[Argument], span: Span) -> Checked<Plot> {
        let mut plot = Plot::default();
        let mut on_axes = Vec::new();
        self.each(arguments, |checker, Argument { name, value }| match name {
            Some(name) => checker.plot_option(&mut plot, name, value),
            None => checker
                .mark(value, plot.marks.len(), &mut on_axes)
                .map(|mark| plot.marks.push(mark)),
        })?;
        if plot.marks.is_empty() {
            return self.fail(
                Diagnostic::error(span, "this plot has nothing to draw")
                    .hint("add `line(x, y, \"label\")`"),
            );
        }
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let along = || on_axes.iter().filter(|placed| placed.axis == axis);
            let operands = along().map(|placed| placed.operand.clone()).collect();
            let values = self.unify(operands, &format!("the marks' units along {name}"))?;
            plot.units[axis] = values[0].ty.unit();
            for (placed, value) in along().zip(values) {
                if let Some(index) = placed.index {
                    plot.marks[placed.mark].operands[index] = value;
                }
            }
        }
        Ok(plot)
    }

    fn plot_option(&mut self, plot: &mut Plot, name: &ast::Path, value: &ast::Expr) -> Checked<()> {
        match name.text().as_str() {
            "x" => plot.labels[0] = self.text(value, "an axis's label")?,
            "y" => plot.labels[1] = self.text(value, "an axis's label")?,
            "caption" => plot.caption = self.text(value, "a caption")?,
            "id" => plot.id = Some(self.figure_id(value)?),
            "equal" => plot.equal = self.constant_as(value, &Type::Bool, "`equal`")?[0] != 0.0,
            "log" => match self.text(value, "`log`")?.as_str() {
                axes @ ("x" | "y" | "xy") => plot.log = [axes.contains('x'), axes.contains('y')],
                _ => return self.error(value.span, "`log` is \"x\", \"y\" or \"xy\""),
            },
            other => {
                let error =
                    Diagnostic::error(name.span, format!("`plot` takes nothing named `{other}`"));
                let error = error.suggest(other, ["caption", "equal", "log"]);
                return self.fail(
                    error.hint("it takes marks, `x`, `y`, `log`, `equal`, `caption` and `id`"),
                );
            }
        }
        Ok(())
    }

    fn figure_id(&mut self, value: &ast::Expr) -> Checked<String> {
        let id = self.text(value, "an `id`")?;
        if id.is_empty()
            || !id
                .chars()
                .all(|sign| sign.is_alphanumeric() || "-_:.".contains(sign))
        {
            return self.error(
                value.span,
                "an `id` is a name such as \"fig-period\", with no spaces",
            );
        }
        if self.script.figure_ids.contains(&value.span) {
            return self.error(
                value.span,
                "a plot in a loop cannot have an `id`, since each turn draws one",
            );
        }
        self.script.figure_ids.push(value.span);
        Ok(id)
    }

    /// `position` is its place among the plot's marks.
    fn mark<'e>(
        &mut self,
        call: &'e ast::Expr,
        position: usize,
        on_axes: &mut Vec<OnAxis<'e>>,
    ) -> Checked<PlotMark> {
        let marks = || {
            Builtin::all()
                .filter(|(_, builtin)| matches!(builtin, Builtin::Form(Form::Mark(_))))
                .map(|(name, _)| name)
        };
        let not_a_mark = Diagnostic::error(
            call.span,
            "a plot draws marks, such as `line(x, y, \"label\")`",
        );
        let all_marks = format!("the marks are {}", crate::check::listed(marks()));
        let ExprKind::Call(path, arguments) = &call.kind else {
            return self.fail(not_a_mark.hint(all_marks));
        };
        let name = path.text();
        let Some(Builtin::Form(Form::Mark(kind))) = Builtin::named(&name) else {
            return self.fail(not_a_mark.suggest(&name, marks()).hint(all_marks));
        };
        let names: Vec<&str> = parameters(kind).iter().map(|(name, _)| *name).collect();
        let given = self.partly_matched(&name, &names, arguments)?;

        let mut mark = PlotMark {
            kind,
            operands: Vec::new(),
            label: String::new(),
            case_label: None,
        };
        self.each(
            parameters(kind).iter().zip(given),
            |checker, (&(parameter, role), given)| {
                let operand = match (role, given) {
                    (Role::Label | Role::Error, None) => return Ok(()),
                    (Role::Label, Some(label)) => return checker.mark_label(&mut mark, label),
                    (Role::Bins, _) => {
                        let bins = given.map_or(Ok(DEFAULT_BINS), |bins| checker.bins(bins))?;
                        Expr::integer(bins).into()
                    }
                    (_, Some(value)) => checker.drawn(value, role)?,
                    (_, None) => {
                        let error = Diagnostic::error(
                            call.span,
                            format!("this `{name}` has no `{parameter}`"),
                        );
                        return checker.fail(
                            error.hint(format!("it is written `{name}({})`", names.join(", "))),
                        );
                    }
                };
                let index = Some(mark.operands.len());
                mark.operands.push(operand.value.clone());
                match role {
                    Role::X => on_axes.push(OnAxis {
                        axis: 0,
                        operand,
                        mark: position,
                        index,
                    }),
                    Role::Y | Role::Error => on_axes.push(OnAxis {
                        axis: 1,
                        operand,
                        mark: position,
                        index,
                    }),
                    _ => {}
                }
                Ok(())
            },
        )?;
        if kind == MarkKind::Histogram {
            let density = Expr::constant(
                Type::Float(mark.operands[0].ty.unit().reciprocal()),
                [1.0],
                call.span,
            );
            on_axes.push(OnAxis {
                axis: 1,
                operand: density.into(),
                mark: position,
                index: None,
            });
        }
        Ok(mark)
    }

    fn mark_label(&mut self, mark: &mut PlotMark, label: &ast::Expr) -> Checked<()> {
        if let ExprKind::Text(text) = &label.kind {
            mark.label = text.clone();
            return Ok(());
        }
        let label = self.expr(label)?;
        self.require_axes(&label, Axes::CASES, "a label")?;
        mark.case_label = Some(label);
        Ok(())
    }

    fn bins(&mut self, bins: &ast::Expr) -> Checked<usize> {
        let count = self.constant_count(bins, "`bins`")?;
        if !(1.0..=MOST_BINS as f64).contains(&count) {
            return self.error(
                bins.span,
                format!("a histogram has from 1 to {MOST_BINS} bins"),
            );
        }
        Ok(count as usize)
    }

    fn drawn<'e>(&mut self, value: &'e ast::Expr, role: Role) -> Checked<Operand<'e>> {
        let operand = self.operand(value)?;
        let ty = operand.ty();
        let (fits, wanted, hint) = match role {
            Role::Vector => (
                matches!(ty, Type::Vector(_, 2)),
                "an arrow is a vector of two numbers",
                "of a longer one, take `v.xy`",
            ),
            Role::Colour => (
                matches!(ty, Type::Vector(_, 3 | 4)) && ty.unit().dimension.is_plain(),
                "a colour is a vector of three or four plain numbers",
                "write `vector(red, green, blue)`, each from 0 to 1; for one number, use `heatmap`",
            ),
            _ => (
                ty.is_scalar(),
                "a plot draws numbers",
                "pick a component, or take a `length`",
            ),
        };
        if fits && ty.is_numeric() {
            return Ok(operand);
        }
        self.fail(Diagnostic::error(value.span, format!("{wanted}, but this is `{ty}`")).hint(hint))
    }
}
