//! Checks a function for one set of argument types, inferring its template parameters.

use std::sync::Arc;

use super::calls::Passed;
use super::coerce::common_type;
use super::columns::{RowSource, View};
use super::frame::{Binding, Context, Fixed, Frame};
use super::lattices::{Lattice, Neighbourhood};
use super::library::Declaration;
use super::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{
    Boundary, CollectionId, ColumnId, Expr, ExprKind, Function, Node, Spacing, Stmt, Type,
    Variable, diverges,
};
use crate::syntax::ast::{self, ItemKind, Name, TemplateKind, TypeKind};
use crate::units::Unit;

/// How many instances of one generic function may wait on each other.
const DEEPEST_EXPANSION: usize = 32;
/// Drivers inline every call, and take minutes over a kernel with more operations than this.
pub const LARGEST_KERNEL: u64 = 500_000;

#[derive(Clone, Debug, Hash)]
pub enum Inferred {
    Unit(Unit),
    Integer(usize),
}

/// What a parameter stands for in one instance.
#[derive(Clone, Debug)]
pub enum Given {
    Value(Type),
    Function(Declaration),
    Table(View),
    Around(View, Lattice),
}

impl std::hash::Hash for Given {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match self {
            Self::Value(ty) => ty.hash(state),
            Self::Function(declaration) => declaration.key().hash(state),
            Self::Table(view) => view.hash(state),
            Self::Around(view, lattice) => (view, lattice).hash(state),
        }
    }
}

pub struct Instance {
    pub declaration: Declaration,
    pub inferred: Vec<(Name, Inferred)>,
    pub given: Vec<Given>,
    pub used_at: Option<Span>,
}

pub fn is_generic(syntax: &ast::Function) -> bool {
    let is_open = |ty: &ast::Type| matches!(ty.kind, TypeKind::Auto | TypeKind::Function);
    !syntax.template.is_empty()
        || syntax
            .parameters
            .iter()
            .any(|parameter| is_open(element_of(&parameter.ty)))
}

/// A row's type for a table or a lattice, and any other type itself.
fn element_of(ty: &ast::Type) -> &ast::Type {
    match &ty.kind {
        TypeKind::Table(element) | TypeKind::Lattice(element, _) => element,
        _ => ty,
    }
}

/// Notes what each name that stands alone in `written` would have to be.
fn deduce(
    written: &ast::Type,
    actual: &Type,
    is_bare_zero: bool,
    found: &mut Vec<(Arc<str>, Inferred)>,
) {
    let mut size = |size: &ast::Expr, actual: usize| {
        found.extend(
            size.as_name()
                .map(|name| (name.text.clone(), Inferred::Integer(actual))),
        );
    };
    match (&written.kind, actual) {
        (TypeKind::Float(Some(unit)), _) if !is_bare_zero => {
            if let [(name, power)] = &unit.factors[..]
                && *power == 1.into()
            {
                found.push((name.text.clone(), Inferred::Unit(actual.unit())));
            }
        }
        (TypeKind::Vector(element, length), Type::Vector(inner, actual))
        | (TypeKind::Array(element, length), Type::Array(inner, actual)) => {
            size(length, *actual);
            deduce(element, inner, is_bare_zero, found);
        }
        (
            TypeKind::Matrix(element, rows, columns),
            Type::Matrix(inner, actual_rows, actual_columns),
        ) => {
            size(rows, *actual_rows);
            size(columns, *actual_columns);
            deduce(element, inner, is_bare_zero, found);
        }
        (TypeKind::Tuple(parts), Type::Record(record)) => {
            parts
                .iter()
                .zip(&record.fields)
                .for_each(|(part, field)| deduce(part, &field.ty, false, found));
        }
        _ => {}
    }
}

impl Checker<'_> {
    pub(super) fn infer(
        &mut self,
        declaration: &Declaration,
        syntax: &ast::Function,
        passed: &[Passed],
        span: Span,
    ) -> Checked<Instance> {
        let mut found = Vec::new();
        let mut types = Vec::new();
        for (parameter, passed) in syntax.parameters.iter().zip(passed) {
            let (Passed::Value(operand) | Passed::Around(operand, ..)) = passed else {
                continue;
            };
            deduce(
                element_of(&parameter.ty),
                operand.ty(),
                operand.is_bare_zero(),
                &mut found,
            );
            types.push(format!("`{}` is `{}`", parameter.name.text, operand.ty()));
            if let (TypeKind::Lattice(_, dimensions), Passed::Around(_, lattice, _)) =
                (&parameter.ty.kind, passed)
            {
                found.extend(
                    dimensions
                        .as_name()
                        .map(|name| (name.text.clone(), Inferred::Integer(lattice.dimensions))),
                );
            }
        }
        let mut inferred = Vec::new();
        for (kind, name) in &syntax.template {
            let fits = |value: &Inferred| {
                matches!(value, Inferred::Unit(_)) == (*kind == TemplateKind::Unit)
            };
            let Some((_, value)) = found
                .iter()
                .find(|(known, value)| *known == name.text && fits(value))
            else {
                let message = format!(
                    "nothing in this call decides `{}` of `{}`",
                    name.text, declaration.item.name.text
                );
                let error = Diagnostic::error(span, message).related(name.span, "declared here");
                let rule = "it is inferred where it stands alone in a parameter's type, and a bare `0` decides no unit";
                return self.fail(error.hint(rule).maybe_hint(
                    (!types.is_empty()).then(|| format!("here {}", types.join(", "))),
                ));
            };
            inferred.push((name.clone(), value.clone()));
        }
        let used_at = is_generic(syntax).then_some(span);
        Ok(Instance {
            declaration: declaration.clone(),
            inferred,
            given: Vec::new(),
            used_at,
        })
    }

    pub(super) fn instance_frame(instance: &Instance) -> Frame {
        let mut frame = Frame::new(instance.declaration.home.clone(), Context::Function);
        frame.used_at = instance.used_at.map(|span| {
            (
                span,
                format!("in this use of `{}`", instance.declaration.item.name.text),
            )
        });
        for (name, value) in &instance.inferred {
            match value {
                Inferred::Unit(unit) => frame.units.push((name.text.clone(), unit.clone())),
                Inferred::Integer(size) => frame.bind(
                    name,
                    Binding::Fixed(Expr::integer(*size), Fixed::TemplateParameter),
                ),
            }
        }
        frame
    }

    /// Each parameter's type, or its rows' type. `None` for `auto` and `function`.
    pub(super) fn parameter_types(
        &mut self,
        instance: &Instance,
        syntax: &ast::Function,
    ) -> Checked<Vec<Option<Type>>> {
        let resolve =
            |checker: &mut Self, parameter: &ast::Parameter| match element_of(&parameter.ty) {
                ast::Type {
                    kind: TypeKind::Auto,
                    ..
                } => Ok(None),
                _ if matches!(parameter.ty.kind, TypeKind::Function) => Ok(None),
                element => checker.ty(element).map(Some),
            };
        self.within(Self::instance_frame(instance), |checker| {
            checker.each(&syntax.parameters, resolve)
        })
        .0
    }

    /// Checks a function that is not generic, with tables and lattices of its own: parameter `i` is column `i`.
    pub fn standalone(&mut self, declaration: &Declaration) -> Option<Checked<Arc<Function>>> {
        let ItemKind::Function(syntax) = &declaration.item.kind else {
            return None;
        };
        if is_generic(syntax) || syntax.result.is_none() {
            return None;
        }
        let mut instance = Instance {
            declaration: declaration.clone(),
            inferred: Vec::new(),
            given: Vec::new(),
            used_at: None,
        };
        let types = self.parameter_types(&instance, syntax);
        let given =
            |checker: &mut Self,
             (index, (parameter, ty)): (usize, (&ast::Parameter, Option<Type>))| {
                let element = ty.ok_or(Reported)?;
                let collection = CollectionId::new(index);
                let view = View {
                    collection,
                    element: element.clone(),
                    source: RowSource::Column(ColumnId::new(index)),
                };
                Ok(match &parameter.ty.kind {
                    TypeKind::Table(_) => Given::Table(view),
                    TypeKind::Lattice(_, dimensions) => {
                        let frame = Frame::new(declaration.home.clone(), Context::Constant);
                        let dimensions = checker
                            .within(frame, |checker| checker.dimensions(dimensions))
                            .0?;
                        Given::Around(
                            view,
                            Lattice {
                                collection,
                                dimensions,
                                spacing: Spacing::metres(1.0),
                                boundaries: [Boundary::Wall; 3],
                            },
                        )
                    }
                    _ => Given::Value(element),
                })
            };
        Some(types.and_then(|types| {
            instance.given = self.each(syntax.parameters.iter().zip(types).enumerate(), given)?;
            self.instantiate(&instance, declaration.item.name.span)
        }))
    }

    pub(super) fn instantiate(
        &mut self,
        instance: &Instance,
        span: Span,
    ) -> Checked<Arc<Function>> {
        let inferred: Vec<&Inferred> = instance.inferred.iter().map(|(_, value)| value).collect();
        let key = Fingerprint::of(&(instance.declaration.key(), inferred, &instance.given));
        if let Some((known, levels)) = self.functions.get(&key).cloned() {
            // So that the limit does not depend on the order of a file.
            return self.descend(levels, span).and(known);
        }
        let name = &instance.declaration.item.name;
        self.require_no_cycle(key, name, span)?;
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        let checked = self.deeper(span, |checker| checker.function(instance, key));
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(deepest);
        if let (Ok(function), None) = (&checked, instance.declaration.home.in_proof) {
            self.require_small(function, name.span)?;
        }
        self.functions.insert(key, (checked.clone(), levels));
        checked
    }

    pub(super) fn require_small(&mut self, function: &Function, span: Span) -> Checked<()> {
        self.require_few_operations(function.facts.size, span)
    }

    pub(super) fn require_few_operations(&mut self, size: u64, span: Span) -> Checked<()> {
        if size <= LARGEST_KERNEL {
            return Ok(());
        }
        self.too_large(span)
    }

    pub(super) fn too_large<T>(&mut self, span: Span) -> Checked<T> {
        let message =
            format!("this expands to more than {LARGEST_KERNEL} operations, which is the limit");
        self.halt(
            Diagnostic::error(span, message)
                .hint("a GPU copies a function into each place that calls it: use a loop"),
        )
    }

    /// Fails if this declaration is already being checked, or has been entered with ever new arguments.
    pub(super) fn require_no_cycle(
        &mut self,
        key: Fingerprint,
        name: &Name,
        span: Span,
    ) -> Checked<()> {
        if self.halted {
            return Err(Reported);
        }
        let active = || {
            self.outer
                .iter()
                .chain([&self.frame])
                .filter_map(|frame| frame.instance.as_ref())
        };
        let mut cycle: Vec<&Name> = active()
            .skip_while(|(known, _)| *known != key)
            .map(|(_, name)| name)
            .collect();
        // The report is the same wherever the cycle was entered.
        if let Some(first) = (0..cycle.len()).min_by_key(|index| cycle[*index].span) {
            cycle.rotate_left(first);
            let chain: Vec<&str> = cycle
                .iter()
                .chain([&cycle[0]])
                .map(|name| &*name.text)
                .collect();
            let message = format!(
                "recursion is not allowed: `{}` depends on itself ({})",
                cycle[0].text,
                chain.join(" → ")
            );
            return self.fail(
                Diagnostic::error(cycle[0].span, message)
                    .hint("a GPU has no call stack: use a `for` loop"),
            );
        }
        if active()
            .filter(|(_, known)| known.span == name.span)
            .count()
            >= DEEPEST_EXPANSION
        {
            let message = format!(
                "`{}` expands without end: its recursion passed the limit of {DEEPEST_EXPANSION} instances",
                name.text
            );
            return self.halt(Diagnostic::error(span, message));
        }
        Ok(())
    }

    fn function(&mut self, instance: &Instance, key: Fingerprint) -> Checked<Arc<Function>> {
        let declaration = &instance.declaration;
        let ItemKind::Function(
            syntax @ ast::Function {
                result: Some(result),
                ..
            },
        ) = &declaration.item.kind
        else {
            return Err(Reported);
        };
        let name = &declaration.item.name;
        let attempt = |checker: &mut Self, decided: Option<Type>| {
            let mut frame = Self::instance_frame(instance);
            frame.instance = Some((key, name.clone()));
            checker.within(frame, |checker| {
                checker.frame.result = if matches!(result.kind, TypeKind::Auto) {
                    decided
                } else {
                    Some(checker.ty(result)?)
                };
                let parameters = checker.bind_parameters(&syntax.parameters, &instance.given)?;
                let body = checker.block(&syntax.body);
                if !diverges(&body) && !checker.frame.known.broken {
                    let error = Diagnostic::error(
                        name.span,
                        format!(
                            "`{}` can reach its end without returning a value",
                            name.text
                        ),
                    );
                    checker.report(error.hint("end every path with `return`"));
                }
                if declaration.home.in_proof.is_none() {
                    checker.require_binary32(&body);
                }
                Ok((parameters, body))
            })
        };
        let (mut checked, mut frame) = attempt(self, None);
        if frame.result.is_none() && !frame.known.broken {
            let decided = common_type(
                frame
                    .returned
                    .iter()
                    .map(|(ty, is_bare_zero)| (ty, *is_bare_zero)),
            )
            .cloned();
            // Returns that differ are converted, or reported, by a second pass that knows the type.
            if decided
                .as_ref()
                .is_some_and(|decided| frame.returned.iter().any(|(ty, _)| !ty.agrees(decided)))
            {
                (checked, frame) = attempt(self, decided);
            } else {
                frame.result = decided;
            }
        }
        let (parameters, body) = checked?;
        frame.known.functions.insert(declaration.item.name.span);
        Ok(Function::new(
            declaration.full_name(),
            parameters,
            frame.result.ok_or(Reported)?,
            body,
            frame.known,
        ))
    }

    fn bind_parameters(
        &mut self,
        declared: &[ast::Parameter],
        given: &[Given],
    ) -> Checked<Vec<Variable>> {
        self.require_distinct(
            declared.iter().map(|parameter| &parameter.name),
            "parameter",
        )?;
        let mut parameters = Vec::new();
        for (parameter, given) in declared.iter().zip(given) {
            let name = &parameter.name;
            let mut take = |checker: &mut Self, name: Arc<str>, ty: &Type| {
                parameters.push(checker.frame.locals.named(name, ty.clone()));
                parameters[parameters.len() - 1].read()
            };
            let mut column = |checker: &mut Self, view: &View| {
                view.read(
                    view.captures()
                        .iter()
                        .map(|captured| take(checker, Arc::default(), &captured.ty))
                        .collect(),
                )
            };
            let binding = match given {
                Given::Function(declaration) => {
                    self.frame
                        .declarations
                        .push((name.text.clone(), 0, declaration.clone()));
                    continue;
                }
                Given::Table(view) => Binding::Fixed(column(self, view), Fixed::Parameter),
                Given::Around(view, lattice) => {
                    self.require_dimensions(parameter, lattice)?;
                    let column = column(self, view);
                    let own_row = take(self, format!("{}_row", name.text).into(), &Type::Integer);
                    Binding::Neighbourhood(Neighbourhood {
                        lattice: lattice.clone(),
                        column,
                        own_row,
                    })
                }
                Given::Value(ty) => {
                    Binding::Fixed(take(self, name.text.clone(), ty), Fixed::Parameter)
                }
            };
            self.frame.bind(name, binding);
        }
        Ok(parameters)
    }

    pub(super) fn dimensions(&mut self, dimensions: &ast::Expr) -> Checked<usize> {
        self.size(dimensions, "a lattice's dimensions", 3)
    }

    pub(super) fn require_dimensions(
        &mut self,
        parameter: &ast::Parameter,
        lattice: &Lattice,
    ) -> Checked<()> {
        if let TypeKind::Lattice(_, dimensions) = &parameter.ty.kind
            && self.dimensions(dimensions)? != lattice.dimensions
        {
            let given = super::counted(lattice.dimensions, "dimension");
            return self.error(
                parameter.ty.span,
                format!("`{}` is given a lattice of {given}", parameter.name.text),
            );
        }
        Ok(())
    }

    /// Reports each constant of GPU code that binary32 cannot hold as a normal number.
    pub(super) fn require_binary32(&mut self, statements: &[Stmt]) {
        let mut constants = Vec::new();
        for statement in statements {
            statement.walk(&mut |node| match node {
                Node::Expr(Expr {
                    kind: ExprKind::Constant(numbers),
                    span,
                    ..
                }) => constants.push((&numbers.0, *span)),
                // A computed column is a function that was made here, and is checked nowhere else.
                Node::Expr(Expr {
                    kind: ExprKind::Call(callee, _),
                    ..
                }) if callee.is_row_function => {
                    self.require_binary32(&callee.body);
                }
                _ => {}
            });
        }
        constants
            .into_iter()
            .for_each(|(numbers, span)| self.require_normal(numbers, span));
    }

    pub(super) fn require_normal(&mut self, numbers: &[f64], span: Span) {
        if let Some(number) = numbers
            .iter()
            .find(|number| **number != 0.0 && !(**number as f32).is_normal())
        {
            let error = Diagnostic::error(
                span,
                format!("binary32 cannot hold this constant, which is {number:e} in SI"),
            );
            self.report(
                error.hint("a GPU's floats reach from 1.2e-38 to 3.4e38: regroup the factors, or scale the problem"),
            );
        }
    }
}
