//! Calls of procedures. Each is written out where it stands, with its parameters bound to columns.

use std::collections::BTreeSet;

use super::Builder;
use crate::check::calls::Passed;
use crate::check::frame::{Binding, Context, Fixed, Frame, Whole};
use crate::check::instances::Instance;
use crate::check::library::Declaration;
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::rows::current_row;
use crate::ir::{
    Access, Boundary, Collection, CollectionId, Column, ColumnId, Expr, ExprKind, Shape, Spacing,
    Type,
};
use crate::syntax::ast::{self, Argument, ItemKind, Parameter, TypeKind};

/// Procedures are inlined, so calls that double at each level would never end.
const MOST_CALLS: usize = 2000;

/// What a parameter stands for in the body.
enum Bound {
    Function(Declaration),
    Value(Expr),
}

impl Checker<'_> {
    pub(super) fn inline(
        &mut self,
        procedure: &Declaration,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<()> {
        let name = &procedure.item.name;
        let ItemKind::Function(syntax) = &procedure.item.kind else {
            return Err(Reported);
        };
        if *procedure.home.namespace != *self.program.program.name && syntax.parameters.is_empty() {
            return self.error(
                span,
                format!("`{}` is a procedure of another program", name.text),
            );
        }
        self.require_no_cycle(procedure.key(), name, span)?;
        self.program.called.push(procedure.key());
        if self.program.called.len() > MOST_CALLS {
            let message =
                format!("procedures expand to more than {MOST_CALLS} calls, which is the limit");
            return self.halt(Diagnostic::error(span, message));
        }

        let names: Vec<&str> = syntax
            .parameters
            .iter()
            .map(|parameter| &*parameter.name.text)
            .collect();
        let matched = self.matched(&name.text, &names, arguments, span)?;
        let passed = self.each(
            syntax.parameters.iter().zip(matched),
            |checker, (parameter, argument)| checker.pass_to_procedure(parameter, argument),
        )?;
        let instance = self.infer(procedure, syntax, &passed, span)?;
        let types = self.parameter_types(&instance, syntax)?;

        // A procedure that cannot see the program changes only what it is given as `var`.
        let changed = (procedure.home.layer > self.program.layer).then(|| {
            let given = syntax
                .parameters
                .iter()
                .zip(&passed)
                .filter(|(parameter, _)| parameter.is_var);
            given
                .filter_map(|(_, passed)| passed.operand())
                .flat_map(|operand| Access::columns_of(&operand.value))
                .collect()
        });
        let fitted = syntax.parameters.iter().zip(passed).zip(types);
        let bound = self.each(fitted, |checker, ((parameter, passed), ty)| {
            checker.bound(parameter, passed, ty, changed.as_ref())
        })?;
        self.procedure_body(&instance, syntax, bound, span)
    }

    fn pass_to_procedure<'e>(
        &mut self,
        parameter: &Parameter,
        argument: &'e ast::Expr,
    ) -> Checked<Passed<'e>> {
        let name = &parameter.name.text;
        if matches!(parameter.ty.kind, TypeKind::Function) {
            return self
                .function_argument(name, argument, false)
                .map(Passed::Function);
        }
        let operand = match parameter.is_var {
            true => self.var_argument(name, argument)?.into(),
            false => self.operand(argument)?,
        };
        let collection = self.collection_of(&[&operand.value], argument.span)?;
        match (
            &parameter.ty.kind,
            collection.and_then(|collection| self.lattice(collection)),
        ) {
            (TypeKind::Lattice(..), Some(lattice)) => {
                let own_row = current_row(lattice.collection);
                Ok(Passed::Around(operand, lattice, own_row))
            }
            (TypeKind::Lattice(..), None) => self.error(
                argument.span,
                format!("`{name}` takes a column of a lattice"),
            ),
            (TypeKind::Table(_), _) if collection.is_none() => self.error(
                argument.span,
                format!("`{name}` takes a whole column, but this is one value"),
            ),
            _ => Ok(Passed::Value(operand)),
        }
    }

    fn var_argument(&mut self, name: &str, argument: &ast::Expr) -> Checked<Expr> {
        let is_named = matches!(
            argument.kind,
            ast::ExprKind::Path(_) | ast::ExprKind::Field(..) | ast::ExprKind::Index(..)
        );
        let place = is_named.then(|| self.place(argument)).transpose()?;
        let Some(place) = place.filter(is_fixed_place) else {
            let error = Diagnostic::error(
                argument.span,
                format!("`{name}` is `var`, so its argument must be assignable"),
            );
            return self.fail(error.hint(
                "pass a column, a singleton's field, or a local that is declared with `var`",
            ));
        };
        self.require_no_host(&place)?;
        Ok(place)
    }

    /// `changed` is all that the procedure can change, if that is known.
    fn bound(
        &mut self,
        parameter: &Parameter,
        passed: Passed,
        ty: Option<Type>,
        changed: Option<&BTreeSet<ColumnId>>,
    ) -> Checked<Bound> {
        let name = &parameter.name.text;
        let operand = match passed {
            Passed::Function(declaration) => return Ok(Bound::Function(declaration)),
            Passed::Value(operand) | Passed::Around(operand, ..) => operand,
        };
        let given = operand.ty().clone();
        let value = match ty {
            Some(ty) => self.coerce(operand, &ty, &format!("the argument `{name}`"))?,
            None => operand.value,
        };
        if parameter.is_var && !given.agrees(&value.ty) {
            return self.error(value.span, format!("`{name}` is `var`, so its argument must be `{}` exactly, but this is `{given}`", value.ty));
        }
        let stays = is_fixed_place(&value)
            && changed.is_some_and(|changed| changed.is_disjoint(&Access::columns_of(&value)));
        Ok(Bound::Value(if parameter.is_var || stays {
            value
        } else {
            self.held(name, value)?
        }))
    }

    fn procedure_body(
        &mut self,
        instance: &Instance,
        syntax: &ast::Function,
        bound: Vec<Bound>,
        span: Span,
    ) -> Checked<()> {
        let procedure = &instance.declaration;
        let mut frame = Self::instance_frame(instance);
        frame.context = Context::Procedure;
        frame.instance = Some((procedure.key(), procedure.item.name.clone()));
        let check = |checker: &mut Self| {
            checker.each(
                syntax.parameters.iter().zip(bound),
                |checker, (parameter, bound)| checker.bind_parameter(parameter, bound),
            )?;
            let (steps, _) = checker.leavable(None, &syntax.body);
            checker.program.steps.extend(steps);
            Ok(())
        };
        let (checked, frame) = self.deeper(span, |checker| Ok(checker.within(frame, check)))?;
        self.frame.known.absorb(&frame.known);
        self.frame.known.functions.insert(procedure.item.name.span);
        checked
    }

    fn bind_parameter(&mut self, parameter: &Parameter, bound: Bound) -> Checked<()> {
        let Parameter { name, ty, is_var } = parameter;
        let column = match bound {
            Bound::Value(value) => value,
            Bound::Function(declaration) => {
                self.frame
                    .declarations
                    .push((name.text.clone(), 0, declaration));
                return Ok(());
            }
        };
        let binding = match &ty.kind {
            TypeKind::Table(_) => Binding::Whole(Whole {
                column,
                lattice: None,
                is_var: *is_var,
            }),
            TypeKind::Lattice(..) => {
                let collection = self.collections_of(&column).pop_first();
                let lattice = collection
                    .and_then(|collection| self.lattice(collection))
                    .expect("a lattice was passed");
                self.require_dimensions(parameter, &lattice)?;
                Binding::Whole(Whole {
                    column,
                    lattice: Some(lattice),
                    is_var: *is_var,
                })
            }
            _ if *is_var => Binding::Variable(column),
            _ => Binding::Fixed(column, Fixed::Parameter),
        };
        self.frame.bind(name, binding);
        Ok(())
    }

    /// Checks a procedure that is not generic with no call of it, on collections of its own.
    pub(super) fn standalone_procedure(
        &mut self,
        procedure: &Declaration,
        syntax: &ast::Function,
    ) -> Checked<()> {
        let instance = Instance {
            declaration: procedure.clone(),
            inferred: Vec::new(),
            given: Vec::new(),
            used_at: None,
        };
        let types = self.parameter_types(&instance, syntax)?;
        self.program = Builder {
            layer: procedure.home.layer,
            is_standalone: true,
            ..Builder::default()
        };
        let lattice = |dimensions| Shape::Lattice {
            dimensions,
            spacing: Spacing::metres(1.0),
            boundaries: [Boundary::Wall; 3],
            size: None,
        };
        let shapes = (1..=3)
            .map(lattice)
            .chain([Shape::Table { capacity: None }]);
        self.program.program.collections = shapes
            .map(|shape| Collection {
                name: "rows".into(),
                shape,
            })
            .collect();

        let bound = self.each(
            syntax.parameters.iter().zip(types),
            |checker, (parameter, ty)| {
                let collection = match &parameter.ty.kind {
                    TypeKind::Lattice(_, dimensions) => {
                        let frame = Frame::new(procedure.home.clone(), Context::Constant);
                        Some(CollectionId::new(
                            checker
                                .within(frame, |checker| checker.dimensions(dimensions))
                                .0?
                                - 1,
                        ))
                    }
                    TypeKind::Table(_) => Some(checker.program.program.collections.last_idx()),
                    _ => None,
                };
                let program = &mut checker.program.program;
                let column = program.add_column(Column::new(
                    &parameter.name.text,
                    ty.ok_or(Reported)?,
                    collection,
                ));
                Ok(Bound::Value(program.state(column)))
            },
        );
        let checked = bound.and_then(|bound| {
            self.procedure_body(&instance, syntax, bound, procedure.item.name.span)
        });
        self.program = Builder::default();
        checked
    }
}

/// Whether it is state, and the same part of it whatever else is assigned.
fn is_fixed_place(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::State(_) => true,
        ExprKind::Part(whole, _) => is_fixed_place(whole),
        ExprKind::Compose(parts) => value.is_bundle() && parts.iter().all(is_fixed_place),
        _ => false,
    }
}
