//! Checks a live page's widgets, and gives each of their fields a place in the state.

use crate::check::coerce::{Operand, common_type};
use crate::check::{Checked, Checker, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Column, ColumnId, Expr, ExprKind, LiveField, LiveWidget, Numbers, Step, Type};
use crate::plan::WidgetKind;
use crate::syntax::ast;

/// What a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Text,
    Steps,
    /// A number, a vector or a `bool`.
    Shown,
    /// A number along one axis of its chart.
    Axis(Along),
    /// A point of its scene, a length in it, or a direction.
    Point,
    Length,
    Direction,
    Colour,
    Number,
    Integer,
    Bool,
    /// In the type of its widget's quantity.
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

#[derive(Clone, Copy)]
struct Field {
    name: &'static str,
    role: Role,
    usage: Use,
    is_required: bool,
}

const fn required(name: &'static str, role: Role, usage: Use) -> Field {
    Field {
        name,
        role,
        usage,
        is_required: true,
    }
}

const fn optional(name: &'static str, role: Role, usage: Use) -> Field {
    Field {
        name,
        role,
        usage,
        is_required: false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Along {
    X,
    Y,
}

/// Fields of one group share a unit.
#[derive(PartialEq, Eq)]
enum Group {
    Chart(Along, Option<String>),
    Scene(Option<String>),
    /// The widget's position in the list.
    Range(usize),
}

use Role::*;
use Use::*;

const COMMON: [Field; 2] = [optional("panel", Text, Once), optional("label", Text, Once)];
const CHART: Field = optional("chart", Text, Once);
const SCENE: Field = optional("scene", Text, Once);
const KEY: Field = optional("key", Text, Once);
const POSITION: Field = required("position", Point, Rows);
const COLOUR: Field = optional("colour", Colour, Rows);
const RADIUS: Field = optional("radius", Length, Rows);

const KINDS: &[(&str, WidgetKind, &[Field])] = &[
    (
        "value",
        WidgetKind::Value,
        &[required("quantity", Shown, Once)],
    ),
    (
        "series",
        WidgetKind::Series,
        &[
            CHART,
            required("quantity", Axis(Along::Y), Sampled),
            optional("against", Axis(Along::X), Sampled),
            optional("steps", Steps, Once),
        ],
    ),
    (
        "curve",
        WidgetKind::Curve,
        &[
            CHART,
            required("x", Axis(Along::X), Rows),
            required("y", Axis(Along::Y), Rows),
        ],
    ),
    (
        "scene",
        WidgetKind::Scene,
        &[
            SCENE,
            required("centre", Point, Once),
            required("width", Length, Once),
            optional("height", Length, Once),
        ],
    ),
    (
        "points",
        WidgetKind::Points,
        &[SCENE, POSITION, COLOUR, RADIUS],
    ),
    ("path", WidgetKind::Path, &[SCENE, POSITION, COLOUR, RADIUS]),
    (
        "segments",
        WidgetKind::Segments,
        &[
            SCENE,
            required("from", Point, Rows),
            required("to", Point, Rows),
            COLOUR,
        ],
    ),
    (
        "darts",
        WidgetKind::Darts,
        &[
            SCENE,
            POSITION,
            required("direction", Direction, Rows),
            COLOUR,
            RADIUS,
        ],
    ),
    (
        "circle",
        WidgetKind::Circle,
        &[SCENE, POSITION, required("radius", Length, Rows), COLOUR],
    ),
    (
        "triangles",
        WidgetKind::Triangles,
        &[
            SCENE,
            required("a", Point, Rows),
            required("b", Point, Rows),
            required("c", Point, Rows),
            COLOUR,
        ],
    ),
    (
        "image",
        WidgetKind::Image,
        &[
            SCENE,
            COLOUR,
            optional("quantity", Number, Rows),
            optional("low", Bound, Once),
            optional("high", Bound, Once),
        ],
    ),
    (
        "slider",
        WidgetKind::Slider,
        &[
            required("quantity", Number, Set),
            required("low", Bound, Once),
            required("high", Bound, Once),
            optional("step", Bound, Once),
            KEY,
        ],
    ),
    (
        "choice",
        WidgetKind::Choice,
        &[
            required("quantity", Integer, Set),
            required("options", Text, Once),
            KEY,
        ],
    ),
    (
        "toggle",
        WidgetKind::Toggle,
        &[required("quantity", Bool, Set), KEY],
    ),
    (
        "pointer",
        WidgetKind::Pointer,
        &[
            SCENE,
            required("position", Point, Set),
            optional("pressed", Bool, Set),
        ],
    ),
];

const DEFAULT_SERIES_STEPS: u32 = 1000;
const MOST_SERIES_STEPS: usize = 100_000;

/// A field's expression, checked but not yet fitted to the other widgets of its chart or scene.
struct Pending<'e> {
    widget: usize,
    field: Field,
    operand: Operand<'e>,
    /// What must run before it: its scatters.
    steps: Vec<Step>,
    group: Option<Group>,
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
        let mut widgets = widgets?;
        let fields = fields?;
        for (pending, field) in pending.iter().zip(fields) {
            widgets[pending.widget]
                .fields
                .insert(pending.field.name.into(), field);
        }
        self.each(widgets.iter().zip(written), |checker, (widget, written)| {
            checker.require_consistent(widget, written.span)
        })?;
        let warnings = super::widget_warnings::find(&self.program.program, &widgets, written);
        self.diagnostics.extend(warnings);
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
        let is_named = |known: &str| name.strip_prefix("lusine.") == Some(known);
        let Some(&(_, kind, own_fields)) = KINDS.iter().find(|(known, ..)| is_named(known)) else {
            let kinds = || KINDS.iter().map(|(kind, ..)| *kind);
            let known: Vec<String> = kinds().map(|kind| format!("lusine.{kind}")).collect();
            let error = Diagnostic::error(path.span, format!("there is no widget named `{name}`"));
            let error = error.suggest(&name, known.iter().map(String::as_str));
            return self.fail(error.hint(format!("the kinds are {}", listed(kinds()))));
        };
        let fields = [&COMMON, own_fields].concat();
        let names: Vec<&str> = fields.iter().map(|field| field.name).collect();
        let given = self.partly_matched(&name, &names, arguments)?;
        let mut widget = LiveWidget {
            kind,
            text: Default::default(),
            fields: Default::default(),
            steps: (kind == WidgetKind::Series).then_some(DEFAULT_SERIES_STEPS),
            lattice: None,
        };
        self.each(fields.into_iter().zip(given), |checker, (field, given)| {
            match (given, field.role) {
                (None, _) if field.is_required => {
                    return checker
                        .error(path.span, format!("`{name}` needs its `{}`", field.name));
                }
                (None, _) => {}
                (Some(value), Text) => {
                    let text = checker.text(value, &format!("`{}`", field.name))?;
                    widget.text.insert(field.name.into(), text);
                }
                (Some(value), Steps) => {
                    widget.steps = Some(checker.size(value, "a series", MOST_SERIES_STEPS)? as u32)
                }
                (Some(value), role) => {
                    let named = |key: &str| {
                        widget
                            .text
                            .get(key)
                            .filter(|name| !name.is_empty())
                            .cloned()
                    };
                    let group = match role {
                        Axis(along) => Some(Group::Chart(along, named("chart"))),
                        Point | Length => Some(Group::Scene(named("scene"))),
                        Number | Bound => Some(Group::Range(index)),
                        _ => None,
                    };
                    let (steps, operand) = checker.collect_steps(|checker| checker.operand(value));
                    pending.push(Pending {
                        widget: index,
                        field,
                        operand: operand?,
                        steps,
                        group,
                    });
                }
            }
            Ok(())
        })?;
        if kind == WidgetKind::Image {
            self.place_image(&mut widget, index, written.span, pending)?;
        }
        Ok(widget)
    }

    /// Finds an image's lattice, and gives its spacing as one more field, which must fit its scene.
    fn place_image(
        &mut self,
        image: &mut LiveWidget,
        index: usize,
        span: Span,
        pending: &mut Vec<Pending>,
    ) -> Checked<()> {
        let field = |name: &str| {
            let own = pending
                .iter()
                .find(|field| field.widget == index && field.field.name == name);
            own.map(|field| &field.operand.value)
        };
        let shown = match (
            field("colour"),
            field("quantity"),
            field("low").or(field("high")),
        ) {
            (Some(shown), None, None) | (None, Some(shown), _) => shown,
            (Some(_), None, Some(bound)) => {
                return self.error(
                    bound.span,
                    "`low` and `high` are the ends of a `quantity`, and a `colour` has none",
                );
            }
            _ => {
                return self.error(
                    span,
                    "an `image` needs exactly one of `colour` and `quantity`",
                );
            }
        };
        let collection = self.collection_of(&[shown], shown.span)?;
        let lattice = collection.and_then(|collection| self.lattice(collection));
        let Some(lattice) = lattice.filter(|lattice| lattice.dimensions == 2) else {
            return self.error(
                shown.span,
                "an `image` shows a column of a lattice of two dimensions",
            );
        };
        image.lattice = Some(lattice.collection);
        pending.push(Pending {
            widget: index,
            field: required("spacing", Length, Once),
            operand: lattice.spacing().at(span).into(),
            steps: Vec::new(),
            group: Some(Group::Scene(
                image
                    .text
                    .get("scene")
                    .filter(|name| !name.is_empty())
                    .cloned(),
            )),
        });
        Ok(())
    }

    fn fitted(&mut self, pending: &Pending, all: &[Pending]) -> Checked<Expr> {
        let Field {
            name, role, usage, ..
        } = pending.field;
        let own = pending.operand.ty();
        let peers = || all.iter().filter(|other| other.group == pending.group);
        let shared = || {
            // What the page sets cannot be converted, so it decides the type.
            let set = peers()
                .find(|other| other.field.usage == Set)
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
                    Type::Bool | Type::Integer | Type::Unsigned | Type::Float(_) | Type::Vector(..)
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
                    .find(|other| other.field.role == Point)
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
            Some(Group::Scene(_)) => format!("`{name}`, like the rest of its scene,"),
            Some(Group::Chart(..)) => format!("`{name}`, like the rest of its chart,"),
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
    fn placed(&mut self, pending: &Pending, value: Expr) -> Checked<LiveField> {
        let usage = pending.field.usage;
        let ty = value.ty.clone();
        let span = value.span;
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
            &format!("shown_{}", pending.field.name),
            ty.clone(),
            collection,
        );
        if let Some(numbers) = value.as_constant() {
            self.require_normal(numbers, span);
            column.default = Numbers(numbers.into());
            return Ok(field((self.program.program.add_column(column), 0)));
        }
        let (own, column) = self.collect_steps(|checker| checker.store(column, value));
        let steps = [pending.steps.clone(), own].concat();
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
        let problem = match widget.kind {
            WidgetKind::Slider | WidgetKind::Image
                if constant("low")
                    .zip(constant("high"))
                    .is_some_and(|(low, high)| low >= high) =>
            {
                "`low` must be less than `high`"
            }
            WidgetKind::Slider if constant("step").is_some_and(|step| step <= 0.0) => {
                "a slider's `step` must be greater than zero"
            }
            WidgetKind::Slider if entries("key").is_some_and(|keys| keys != 2) => {
                "a slider's `key` names two keys, down and up: \"PageDown, PageUp\""
            }
            WidgetKind::Choice if entries("options") == Some(0) => {
                "`options` lists the choices with commas: \"a, b, c\""
            }
            WidgetKind::Scene if constant("width").is_some_and(|width| width <= 0.0) => {
                "a scene's `width` must be greater than zero"
            }
            WidgetKind::Scene if constant("height").is_some_and(|height| height <= 0.0) => {
                "a scene's `height` must be greater than zero"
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
