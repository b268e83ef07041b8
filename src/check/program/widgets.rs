//! Checks a live page's widgets, and gives each of their fields a place in the state.

use crate::check::coerce::{Operand, common_type};
use crate::check::{Checked, Checker, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Column, ColumnId, Expr, ExprKind, LiveField, LiveWidget, Numbers, Step, Type};
use crate::syntax::ast;

/// What a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Text,
    Steps,
    /// A number, a vector or a `bool`.
    Shown,
    /// A number along one axis of its chart.
    Axis(&'static str),
    /// A point of its scene, a length in it, or a direction.
    Point,
    Length,
    Direction,
    Colour,
    Number,
    Integer,
    Bool,
    /// In the type of its slider's quantity.
    Bound,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// One value is read.
    Once,
    /// One value is read after every step.
    Sampled,
    /// A value is read for each row.
    Rows,
    /// The page sets it.
    Set,
}

/// A field's name, ending in `?` if it may be left out.
type Field = (&'static str, Role, Use);

use Role::*;
use Use::*;

const CHART: Field = ("chart?", Text, Once);
const SCENE: Field = ("scene?", Text, Once);
const KEY: Field = ("key?", Text, Once);
const POSITION: Field = ("position", Point, Rows);
const COLOUR: Field = ("colour?", Colour, Rows);
const RADIUS: Field = ("radius?", Length, Rows);

#[rustfmt::skip]
const KINDS: &[(&str, &[Field])] = &[
    ("value", &[("quantity", Shown, Once)]),
    ("series", &[CHART, ("quantity", Axis("y"), Sampled), ("against?", Axis("x"), Sampled), ("steps?", Steps, Once)]),
    ("curve", &[CHART, ("x", Axis("x"), Rows), ("y", Axis("y"), Rows)]),
    ("scene", &[SCENE, ("centre", Point, Once), ("width", Length, Once)]),
    ("points", &[SCENE, POSITION, COLOUR, RADIUS]),
    ("path", &[SCENE, POSITION, COLOUR, RADIUS]),
    ("segments", &[SCENE, ("from", Point, Rows), ("to", Point, Rows), COLOUR]),
    ("darts", &[SCENE, POSITION, ("direction", Direction, Rows), COLOUR, RADIUS]),
    ("circle", &[SCENE, POSITION, ("radius", Length, Rows), COLOUR]),
    ("slider", &[("quantity", Number, Set), ("low", Bound, Once), ("high", Bound, Once), ("step?", Bound, Once), KEY]),
    ("choice", &[("quantity", Integer, Set), ("options", Text, Once), KEY]),
    ("toggle", &[("quantity", Bool, Set), KEY]),
    ("pointer", &[SCENE, ("position", Point, Set), ("pressed?", Bool, Set)]),
];

const DEFAULT_SERIES_STEPS: u32 = 1000;
const MOST_SERIES_STEPS: usize = 100_000;

/// A field's expression, checked but not yet fitted to the other widgets of its chart or scene.
struct Pending<'e> {
    widget: usize,
    field: Field,
    operand: Operand<'e>,
    /// What its reductions need done first.
    steps: Vec<Step>,
    /// Fields of one group share a unit.
    group: Option<(&'static str, String)>,
}

impl Checker<'_> {
    pub(super) fn widgets(&mut self, written: &[&ast::Expr]) -> Checked<Vec<LiveWidget>> {
        let mut pending = Vec::new();
        let widgets = self.each(written.iter().enumerate(), |checker, (index, widget)| {
            checker.widget(index, widget, &mut pending)
        });
        let fields = self.each(&pending, |checker, field| {
            let value = checker.fitted(field, &pending)?;
            checker.placed(field, value)
        });
        let (mut widgets, fields) = (widgets?, fields?);
        for (pending, field) in pending.iter().zip(fields) {
            widgets[pending.widget]
                .fields
                .insert(pending.field.0.trim_end_matches('?').into(), field);
        }
        self.each(widgets.iter().zip(written), |checker, (widget, written)| {
            checker.require_consistent(widget, written.span)
        })?;
        Ok(widgets)
    }

    fn widget<'e>(
        &mut self,
        index: usize,
        written: &'e ast::Expr,
        pending: &mut Vec<Pending<'e>>,
    ) -> Checked<LiveWidget> {
        let ast::ExprKind::Call(path, arguments) = &written.kind else {
            return self.error(
                written.span,
                "a widget is written `lusine.KIND { { field = value, … } }`",
            );
        };
        let name = path.text();
        let Some((kind, own_fields)) = KINDS
            .iter()
            .find(|(kind, _)| name.strip_prefix("lusine.") == Some(kind))
        else {
            let known: Vec<String> = KINDS
                .iter()
                .map(|(kind, _)| format!("lusine.{kind}"))
                .collect();
            let error = Diagnostic::error(path.span, format!("there is no widget named `{name}`"));
            let error = error.suggest(&name, known.iter().map(String::as_str));
            return self.fail(error.hint(format!(
                "the kinds are {}",
                listed(KINDS.iter().map(|(kind, _)| *kind))
            )));
        };
        let fields: Vec<Field> = [("panel?", Text, Once), ("label?", Text, Once)]
            .iter()
            .chain(*own_fields)
            .copied()
            .collect();
        let names: Vec<&str> = fields
            .iter()
            .map(|field| field.0.trim_end_matches('?'))
            .collect();
        let given = self.partly_matched(&name, &names, arguments)?;
        let mut widget = LiveWidget {
            kind: (*kind).into(),
            steps: (*kind == "series").then_some(DEFAULT_SERIES_STEPS),
            ..Default::default()
        };
        self.each(
            fields.iter().zip(&names).zip(given),
            |checker, ((field, own_name), given)| {
                match (given, field.1) {
                    (None, _) if field.0.ends_with('?') => {}
                    (None, _) => {
                        return checker
                            .error(path.span, format!("`{name}` needs its `{own_name}`"));
                    }
                    (Some(value), Text) => {
                        _ = widget.text.insert(
                            (*own_name).into(),
                            checker.text(value, &format!("`{own_name}`"))?,
                        )
                    }
                    (Some(value), Steps) => {
                        widget.steps =
                            Some(checker.size(value, "a series", MOST_SERIES_STEPS)? as u32)
                    }
                    (Some(value), role) => {
                        let (steps, operand) =
                            checker.collect_steps(|checker| checker.operand(value));
                        let named = |key: &str| widget.text.get(key).cloned().unwrap_or_default();
                        let group = match role {
                            Axis(axis) => Some((axis, named("chart"))),
                            Point | Length => Some(("scene", named("scene"))),
                            Number | Bound => Some(("slider", index.to_string())),
                            _ => None,
                        };
                        pending.push(Pending {
                            widget: index,
                            field: *field,
                            operand: operand?,
                            steps,
                            group,
                        });
                    }
                }
                Ok(())
            },
        )?;
        Ok(widget)
    }

    fn fitted(&mut self, pending: &Pending, all: &[Pending]) -> Checked<Expr> {
        let (name, role, usage) = pending.field;
        let (name, own) = (name.trim_end_matches('?'), pending.operand.ty());
        let peers = || all.iter().filter(|other| other.group == pending.group);
        let shared = || {
            // What the page sets cannot be converted, so it decides the type.
            let set = peers()
                .find(|other| other.field.2 == Set)
                .map(|other| other.operand.ty().element());
            let common = common_type(
                peers().map(|other| (other.operand.ty().element(), other.operand.is_bare_zero())),
            );
            set.or(common)
                .filter(|ty| ty.is_numeric())
                .cloned()
                .unwrap_or_else(Type::plain)
        };
        let floats = || Type::Float(shared().unit());
        let dimensions = |ty: &Type| {
            if matches!(ty, Type::Vector(_, 3)) {
                3
            } else {
                2
            }
        };
        let wanted = match role {
            Shown
                if matches!(
                    own,
                    Type::Bool | Type::Integer | Type::Float(_) | Type::Vector(..)
                ) =>
            {
                own.clone()
            }
            Shown => {
                return self.error(
                    pending.operand.value.span,
                    format!("a `value` shows a number, a vector or a `bool`, not `{own}`"),
                );
            }
            Axis(_) | Length => floats(),
            Point => {
                let first = peers()
                    .find(|other| other.field.1 == Point)
                    .map_or(own, |other| other.operand.ty());
                Type::vector(floats(), dimensions(first))
            }
            Direction => Type::vector(Type::Float(own.unit()), dimensions(own)),
            Colour => Type::vector(Type::plain(), if own.parts() == 3 { 3 } else { 4 }),
            Number | Bound => shared(),
            Integer => Type::Integer,
            Bool | Text | Steps => Type::Bool,
        };
        let place = match &pending.group {
            Some(("scene", _)) => format!("`{name}`, like the rest of its scene,"),
            Some(("x" | "y", _)) => format!("`{name}`, like the rest of its chart,"),
            _ => format!("`{name}`"),
        };
        let value = self.coerce(pending.operand.clone(), &wanted, &place)?;
        if usage == Rows {
            Ok(value)
        } else {
            self.require_single(value, &format!("`{name}`"))
        }
    }

    /// Finds the value in the state, or adds a column for it.
    fn placed(&mut self, pending: &Pending, mut value: Expr) -> Checked<LiveField> {
        let (usage, ty, span) = (pending.field.2, value.ty.clone(), value.span);
        let field = |(column, offset)| LiveField {
            column,
            offset,
            ty: ty.clone(),
            sampled: usage == Sampled,
        };
        let stored =
            stored_at(&value).filter(|(column, _)| !self.program.program.columns[*column].scratch);
        if usage == Set {
            let Some(place) =
                stored.filter(|(column, _)| self.program.program.columns[*column].host)
            else {
                let error = Diagnostic::error(
                    span,
                    "a control sets a singleton's `host` field, or a component of one",
                );
                return self.fail(error.hint(
                    "mark the field `host`, or the whole singleton: `host struct { … } settings;`",
                ));
            };
            return Ok(field(place));
        }
        if let Some(place) = stored {
            return Ok(field(place));
        }
        let collection = self.collection_of(&[&value], span)?;
        let mut column = Column::new(
            &format!("shown_{}", pending.field.0.trim_end_matches('?')),
            ty.clone(),
            collection,
        );
        if let Some(numbers) = value.as_constant() {
            self.require_normal(numbers, span);
            column.default = Numbers(numbers.into());
            return Ok(field((self.program.program.add_column(column), 0)));
        }
        let (steps, column) = self.collect_steps(|checker| {
            checker.program.steps.extend(pending.steps.iter().cloned());
            checker.hoist(&mut value, false, &mut Vec::new());
            checker.store(column, value)
        });
        self.frame.known.broken |= crate::ir::Access::of(&steps).facts.broken;
        let program = &mut self.program.program;
        if usage == Sampled {
            &mut program.main
        } else {
            &mut program.show
        }
        .extend(steps);
        Ok(field((column, 0)))
    }

    /// The rules that span a widget's fields.
    fn require_consistent(&mut self, widget: &LiveWidget, span: Span) -> Checked<()> {
        let columns = &self.program.program.columns;
        let mut collections = widget
            .fields
            .values()
            .filter_map(|field| columns[field.column].collection);
        if let Some(first) = collections.next()
            && let Some(second) = collections.find(|other| *other != first)
        {
            return self.two_collections(first, second, span);
        }
        let constant = |name: &str| {
            let column = &columns[widget.fields.get(name)?.column];
            let is_computed = |steps: &[Step]| {
                crate::ir::Access::of(steps)
                    .writes
                    .contains(&widget.fields[name].column)
            };
            (column.owner.is_empty() && !is_computed(&self.program.program.show))
                .then(|| column.default.0[0])
        };
        let entries = |name: &str| {
            widget.text.get(name).map(|list| {
                list.split(',')
                    .filter(|entry| !entry.trim().is_empty())
                    .count()
            })
        };
        let problem = match widget.kind.as_str() {
            "slider"
                if constant("low")
                    .zip(constant("high"))
                    .is_some_and(|(low, high)| low >= high) =>
            {
                "`low` must be less than `high`"
            }
            "slider" if constant("step").is_some_and(|step| step <= 0.0) => {
                "a slider's `step` must be greater than zero"
            }
            "slider" if entries("key").is_some_and(|keys| keys != 2) => {
                "a slider's `key` names two keys, down and up: \"PageDown, PageUp\""
            }
            "choice" if entries("options") == Some(0) => {
                "`options` lists the choices with commas: \"a, b, c\""
            }
            "scene" if constant("width").is_some_and(|width| width <= 0.0) => {
                "a scene's `width` must be greater than zero"
            }
            _ => return Ok(()),
        };
        self.error(span, problem)
    }
}

/// The column that holds the value as it is, and how far into a row of it the value starts.
fn stored_at(value: &Expr) -> Option<(ColumnId, usize)> {
    match &value.kind {
        ExprKind::State(column) => Some((*column, 0)),
        ExprKind::Part(whole, index) => {
            stored_at(whole).map(|(column, offset)| (column, offset + whole.ty.offset(*index)))
        }
        _ => None,
    }
}
