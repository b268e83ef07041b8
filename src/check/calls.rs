//! Calls of declared functions, and structs built by name.

use std::sync::Arc;

use super::builtins::Builtin;
use super::coerce::Operand;
use super::columns::{RowSource, View};
use super::frame::Context;
use super::instances::{Given, Instance};
use super::lattices::Lattice;
use super::library::{Class, Declaration};
use super::shaders::Found;
use super::{Checked, Checker, builtins};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::rows::current_row;
use crate::ir::{CollectionId, ColumnId, Expr, Function, Type};
use crate::syntax::ast::{self, Argument, ExprKind, ItemKind, Parameter, Path, TypeKind};

/// A call whose callee has been instantiated and whose arguments fit.
pub struct Prepared {
    pub function: Arc<Function>,

    pub arguments: Vec<Expr>,
    /// For each declared parameter that takes one value, its place among `arguments`.
    pub places: Vec<Option<usize>>,
    /// In a proof: each parameter that takes values, its argument, and its table if it takes all the cases.
    pub columns: Vec<(Arc<str>, Expr, Option<CollectionId>)>,
    /// The call as the listing of a proof's program spells it.
    pub spelled: String,
    pub is_host: bool,
}

/// An argument, before the callee's template parameters are known.
pub enum Passed<'e> {
    Value(Operand<'e>),
    Function(Declaration),
    /// A column, the lattice that it lies on, and the row that it is seen from.
    Around(Operand<'e>, Lattice, Expr),
}

impl<'e> Passed<'e> {
    pub fn operand(&self) -> Option<&Operand<'e>> {
        match self {
            Self::Value(operand) | Self::Around(operand, ..) => Some(operand),
            Self::Function(_) => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        path: &Path,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        if let Some(declaration) = self.declaration(Class::Callable, &path.names) {
            return self.call_declared(&declaration, arguments, span);
        }
        if let Some((name, builtin)) = self.builtin_at(path).filter(|_| path.single().is_none())
            && builtin.works_in(self.frame.context)
        {
            return self.builtin(name, builtin, arguments, span);
        }
        let shader = self.peek_shader(Class::Callable, &path.names);
        if let Some(name) = path
            .single()
            .filter(|_| shader.as_ref().is_none_or(Found::yields))
        {
            let builtin =
                Builtin::named(&name.text).filter(|builtin| builtin.works_in(self.frame.context));
            let may_be_of_page = builtin.is_none() || !Builtin::is_original(&name.text);
            if may_be_of_page
                && let Some(declaration) = self.page_declaration(Class::Callable, name)
            {
                return self.call_declared(&declaration, arguments, span);
            }
            if let Some(builtin) = builtin {
                return self.builtin(&name.text, builtin, arguments, span);
            }
        }
        match self.shader_item(Class::Callable, &path.names)? {
            Some(found) => {
                self.warn_if_builtin_is_hidden(
                    Class::Callable,
                    &path.names,
                    found.first().name_span,
                );
                self.call_found(&found, arguments, span)
            }
            None => self.unknown(Class::Callable, path),
        }
    }

    fn call_declared(
        &mut self,
        declaration: &Declaration,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        if matches!(declaration.item.kind, ItemKind::Struct(_)) {
            let ty = self.structure(declaration, span)?;
            return self.struct_value(&ty, arguments, span);
        }
        let prepared = self.prepare(declaration, arguments, span)?;
        self.finish_call(prepared, span)
    }

    /// A struct with some fields given and the rest at their defaults.
    pub(super) fn struct_value(
        &mut self,
        ty: &Type,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        let Type::Record(record) = ty else {
            return Ok(Expr::zero(ty));
        };
        let names: Vec<&str> = record.fields.iter().map(|field| &*field.name).collect();
        let given = self.partly_matched(&ty.to_string(), &names, arguments)?;
        let defaults = Expr::constant(ty.clone(), ty.default(), span);
        let parts = self.each(
            given.into_iter().enumerate(),
            |checker, (index, given)| match given {
                Some(value) => checker.expr_as(
                    value,
                    &ty.part(index),
                    &format!("the field `{}`", names[index]),
                ),
                None => Ok(defaults.clone().part(index)),
            },
        )?;
        Ok(Expr::compose(ty.clone(), parts))
    }

    pub(super) fn prepare(
        &mut self,
        declaration: &Declaration,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Prepared> {
        let name = &declaration.item.name.text;
        let ItemKind::Function(
            syntax @ ast::Function {
                result: Some(_), ..
            },
        ) = &declaration.item.kind
        else {
            let error =
                Diagnostic::error(span, format!("`{name}` is a procedure, and gives no value"));
            return self.fail(error.hint(
                "another procedure calls it as a statement; a proof starts a program with `run`",
            ));
        };
        let is_host = declaration.home.in_proof.is_some();
        if !is_host && self.frame.home.in_proof.is_some() && self.frame.context != Context::Proof {
            let error = Diagnostic::error(
                span,
                format!("a function of a proof cell cannot call `{name}`"),
            );
            return self.fail(error.hint(
                "it is an independent reference: call the law in the proof, and pass the result",
            ));
        }
        let names: Vec<&str> = syntax
            .parameters
            .iter()
            .map(|parameter| &*parameter.name.text)
            .collect();
        let matched = self.matched(name, &names, arguments, span)?;
        let passed = self.each(
            syntax.parameters.iter().zip(matched),
            |checker, (parameter, argument)| checker.pass(parameter, argument, is_host),
        )?;
        let mut instance = self.infer(declaration, syntax, &passed, span)?;
        let types = self.parameter_types(&instance, syntax)?;
        let mut parts = Parts::default();
        let fitted = syntax.parameters.iter().zip(passed).zip(types);
        instance.given = self.each(fitted, |checker, ((parameter, passed), ty)| {
            checker.give(parameter, passed, ty, &mut parts)
        })?;
        self.finish_preparing(instance, parts, span)
    }

    fn finish_preparing(
        &mut self,
        instance: Instance,
        parts: Parts,
        span: Span,
    ) -> Checked<Prepared> {
        let function = self.instantiate(&instance, span)?;
        let Parts {
            arguments,
            places,
            columns,
            spelled,
        } = parts;
        let spelled = format!("{}({})", function.name, spelled.join(", "));
        let is_host = instance.declaration.home.in_proof.is_some();
        Ok(Prepared {
            function,
            arguments,
            places,
            columns,
            spelled,
            is_host,
        })
    }

    fn pass<'e>(
        &mut self,
        parameter: &Parameter,
        argument: &'e ast::Expr,
        to_host: bool,
    ) -> Checked<Passed<'e>> {
        let name = &parameter.name.text;
        match (&parameter.ty.kind, self.frame.context) {
            (TypeKind::Function, _) => self
                .function_argument(name, argument, to_host)
                .map(Passed::Function),
            (TypeKind::Table(_), Context::Proof) => self
                .unguarded(|checker| checker.operand(argument))
                .map(Passed::Value),
            (TypeKind::Lattice(..), Context::Proof) => {
                let error = Diagnostic::error(
                    argument.span,
                    format!(
                        "`{name}` is a `lattice` parameter, so this function runs only inside a program"
                    ),
                );
                self.fail(error.hint("bind it over a lattice in a `program` cell, and `run` that"))
            }
            (TypeKind::Lattice(..), _) => {
                if let Some(around) = self.neighbourhood_named(argument) {
                    return Ok(Passed::Around(
                        around.column.at(argument.span).into(),
                        around.lattice,
                        around.own_row,
                    ));
                }
                let column = self.operand(argument)?;
                match self
                    .collection_of(&[&column.value], argument.span)?
                    .and_then(|id| self.lattice(id))
                {
                    Some(lattice) => Ok(Passed::Around(
                        column,
                        lattice.clone(),
                        current_row(lattice.collection),
                    )),
                    None => self.error(
                        argument.span,
                        format!("`{name}` takes a column of a lattice"),
                    ),
                }
            }
            _ => self.operand(argument).map(Passed::Value),
        }
    }

    pub(super) fn function_argument(
        &mut self,
        parameter: &str,
        argument: &ast::Expr,
        to_host: bool,
    ) -> Checked<Declaration> {
        let not_a_function = format!("`{parameter}` takes the name of a declared function");
        let ExprKind::Path(path) = &argument.kind else {
            return self.error(argument.span, not_a_function);
        };
        let found = self.declaration(Class::Callable, &path.names);
        let Some(declaration) =
            found.or_else(|| self.page_declaration(Class::Callable, path.single()?))
        else {
            let written = path.text();
            if builtins::is_function(&written) {
                let hint = format!(
                    "wrap the built-in one: `auto own_{written}(auto x) {{ return {written}(x); }}`"
                );
                return self.fail(Diagnostic::error(path.span, not_a_function).hint(hint));
            }
            if self.peek_shader(Class::Callable, &path.names).is_some() {
                let hint = "wrap the shader's function in one of Trait";
                return self.fail(Diagnostic::error(path.span, not_a_function).hint(hint));
            }
            return if self.names_a_value(&written) {
                self.error(path.span, not_a_function)
            } else {
                self.unknown(Class::Callable, path)
            };
        };
        if !matches!(declaration.item.kind, ItemKind::Function(_)) {
            return self.error(path.span, not_a_function);
        }
        if declaration.home.in_proof.is_some() && !to_host {
            let error = Diagnostic::error(
                path.span,
                "a law runs on the GPU, so it cannot take a function of a `proof` cell",
            );
            return self.fail(error.hint("declare the function in a `program` cell"));
        }
        Ok(declaration)
    }

    /// Fits an argument to its parameter's type, which is `None` for `auto` and `function`.
    fn give(
        &mut self,
        parameter: &Parameter,
        passed: Passed,
        ty: Option<Type>,
        parts: &mut Parts,
    ) -> Checked<Given> {
        let name = &parameter.name.text;
        parts.places.push(None);
        let (operand, around) = match passed {
            Passed::Function(declaration) => {
                parts.spelled.push(declaration.full_name().to_string());
                return Ok(Given::Function(declaration));
            }
            Passed::Value(operand) => (operand, None),
            Passed::Around(operand, lattice, own_row) => (operand, Some((lattice, own_row))),
        };
        let value = match ty {
            Some(ty) => self.coerce(operand, &ty, &format!("the argument `{name}`"))?,
            None => operand.value,
        };
        let value = if self.frame.context == Context::Proof {
            self.wrapped(value)
        } else {
            value
        };
        let element = value.ty.clone();
        let span = value.span;
        let is_table = matches!(parameter.ty.kind, TypeKind::Table(_));
        if self.frame.context == Context::Proof {
            let tables = parts.columns.iter().filter(|column| column.2.is_some());
            let table = is_table.then(|| CollectionId::new(tables.count()));
            parts.columns.push((name.clone(), value.clone(), table));
            parts.spelled.push(if is_table {
                format!("{name}_rows.{name}")
            } else {
                format!("items.{name}")
            });
            if let Some(collection) = table {
                return Ok(Given::Table(View {
                    collection,
                    element,
                    source: RowSource::Column(ColumnId::new(parts.columns.len() - 1)),
                }));
            }
        }
        if !is_table && around.is_none() {
            parts.places.pop();
            parts.places.push(Some(parts.arguments.len()));
            parts.arguments.push(value);
            return Ok(Given::Value(element));
        }
        let Some(collection) = self.collection_of(&[&value], span)? else {
            return self.error(
                span,
                format!("`{name}` takes a whole column, but this is one value"),
            );
        };
        let (view, captured) = self.view(value, collection);
        parts.arguments.extend(captured);
        let Some((lattice, own_row)) = around else {
            return Ok(Given::Table(view));
        };
        parts.arguments.push(own_row);
        Ok(Given::Around(view, lattice))
    }

    pub(super) fn finish_call(&mut self, prepared: Prepared, span: Span) -> Checked<Expr> {
        let facts = &prepared.function.facts;
        self.frame.known.broken |= facts.broken;
        self.frame
            .known
            .clashes
            .extend(facts.clashes.iter().cloned());
        match (self.frame.context, facts.paired.first()) {
            (Context::Procedure, Some(&(first, second))) if !self.program.is_standalone => {
                self.two_collections(first, second, span)
            }
            (Context::Proof, _)
                if !prepared.is_host || prepared.columns.len() > prepared.arguments.len() =>
            {
                self.call_over_cases(prepared, span)
            }
            _ => Ok(Expr::call(prepared.function, prepared.arguments, span)),
        }
    }
}

/// What the arguments of a call add up to: see [`Prepared`].
#[derive(Default)]
struct Parts {
    arguments: Vec<Expr>,
    places: Vec<Option<usize>>,
    columns: Vec<(Arc<str>, Expr, Option<CollectionId>)>,
    spelled: Vec<String>,
}
