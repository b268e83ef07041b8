//! Constants, structs, and whole modules.

use std::sync::Arc;

use super::frame::{Context, Frame};
use super::library::{Class, Declaration, Home, Layer};
use super::{Checked, Checker, Reported};
use crate::deadline::Deadline;
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::{Budget, Evaluator, Mode};
use crate::ir::rows::free_locals;
use crate::ir::{Expr, ExprKind, Facts, Node, Numbers, Record, RecordField, Stop, Type};
use crate::syntax::ast::{self, Argument, ItemKind, Module, Name, TypeKind};

/// How many loop turns and calls a constant may take to evaluate.
const MOST_TURNS: u64 = 10_000_000;

impl Checker<'_> {
    /// The declarations of a module that lies in the nearest layer.
    pub fn declarations(module: &Module) -> Vec<Declaration> {
        let Some(namespace) = &module.namespace else {
            return Vec::new();
        };
        let home = Home {
            layer: Layer::NEAREST,
            namespace: namespace.text().into(),
            in_proof: None,
        };
        module
            .items
            .iter()
            .map(|item| Declaration {
                item: item.clone(),
                home: home.clone(),
            })
            .collect()
    }

    /// Checks all of a module, used or not, apart from its generic functions.
    pub fn module(&mut self, module: &Module) {
        for declaration in Self::declarations(module) {
            self.warn_of_clash(&declaration);
            self.within(
                Frame::new(declaration.home.clone(), Context::Constant),
                |checker| checker.item(&declaration),
            );
        }
    }

    pub(super) fn item(&mut self, declaration: &Declaration) {
        let span = declaration.item.name.span;
        let is_sound = match &declaration.item.kind {
            ItemKind::Constant { .. } => self.constant(declaration, span).is_ok(),
            ItemKind::Struct(_) => self.structure(declaration, span).is_ok(),
            ItemKind::Version(fields) => self.version(fields, span).is_ok(),
            ItemKind::Function(ast::Function {
                result: Some(_), ..
            }) => self
                .standalone(declaration)
                .is_none_or(|function| function.is_ok_and(|function| !function.facts.broken)),
            ItemKind::Function(_) | ItemKind::State(_) | ItemKind::Widgets(_) => {
                self.part_of_program(declaration).is_ok()
            }
        };
        self.frame.known.broken |= !is_sound;
    }

    fn version(&mut self, fields: &[Argument], span: Span) -> Checked<()> {
        let number = self.matched("lusine.version", &["number"], fields, span)?[0];
        match self.constant_as(number, &Type::Integer, "the version")?[0] {
            1.0 => Ok(()),
            other => self.error(
                number.span,
                format!("this docsite reads version 1 of Trait, not version {other}"),
            ),
        }
    }

    /// Checks a constant or a struct in a frame of its own.
    fn declared<T>(
        &mut self,
        declaration: &Declaration,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.require_no_cycle(declaration.key(), &declaration.item.name, span)?;
        let mut frame = Frame::new(declaration.home.clone(), Context::Constant);
        frame.instance = Some((declaration.key(), declaration.item.name.clone()));
        self.deeper(span, |checker| {
            let (checked, frame) = checker.within(frame, check);
            checker
                .frame
                .known
                .clashes
                .extend(frame.known.clashes.iter().cloned());
            checker
                .clashes
                .insert(declaration.key(), frame.known.clashes);
            checked
        })
    }

    /// The code being checked uses a constant or a struct that has been checked before.
    fn reach_again(&mut self, declaration: &Declaration) {
        let clashes = self.clashes.get(&declaration.key()).into_iter().flatten();
        self.frame.known.clashes.extend(clashes.cloned());
    }

    pub(super) fn constant(&mut self, declaration: &Declaration, span: Span) -> Checked<Expr> {
        let ItemKind::Constant { ty, value } = &declaration.item.kind else {
            unreachable!("only a constant is asked for")
        };
        if let Some(known) = self.constants.get(&declaration.key()).cloned() {
            self.reach_again(declaration);
            return known;
        }
        let checked = self.declared(declaration, span, |checker| {
            let value = match ty.kind {
                TypeKind::Auto => checker.expr(value)?,
                _ => checker
                    .ty(ty)
                    .and_then(|ty| checker.expr_as(value, &ty, "the constant"))?,
            };
            checker.evaluated(value, "a `const`")
        });
        self.constants.insert(declaration.key(), checked.clone());
        checked
    }

    pub(super) fn constant_count(&mut self, expr: &ast::Expr, place: &str) -> Checked<f64> {
        let value = self.as_constant(|checker| checker.count(expr, place))?;
        Ok(self.evaluated(value, place)?.numbers()[0])
    }

    pub(super) fn constant_as(
        &mut self,
        expr: &ast::Expr,
        ty: &Type,
        place: &str,
    ) -> Checked<Arc<[f64]>> {
        let value = self.as_constant(|checker| checker.expr_as(expr, ty, place))?;
        Ok(self.evaluated(value, place)?.numbers().into())
    }

    pub(super) fn as_constant<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let context = std::mem::replace(&mut self.frame.context, Context::Constant);
        let checked = check(self);
        self.frame.context = context;
        checked
    }

    pub(super) fn evaluated(&mut self, value: Expr, place: &str) -> Checked<Expr> {
        let is_finite = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite());
        if value.as_constant().is_some_and(is_finite) {
            return Ok(value);
        }
        let mut varies = !free_locals(&value).is_empty();
        value.walk(&mut |node| {
            use ExprKind::{Extent, Input, Load, Row, Rows, State};
            varies |= matches!(
                node,
                Node::Expr(Expr {
                    kind: State(_) | Row(_) | Rows(_) | Extent(_) | Load(..) | Input(_),
                    ..
                })
            );
        });
        let facts = Facts::of(&value);
        if varies || facts.calls_shader || !facts.loads.is_empty() {
            let error = Diagnostic::error(
                value.span,
                format!("{place} must be a constant, but this is known only at run time"),
            );
            return self.fail(error.hint("use a literal, a `const` or a template's parameter"));
        }
        if facts.broken {
            return Err(Reported);
        }
        if self.halted {
            return Err(Reported);
        }
        let budget = Budget::Turns(MOST_TURNS, self.deadline);
        match Evaluator::new(&value, Mode::Finite, budget).evaluate() {
            Ok(numbers) => Ok(Expr::constant(value.ty, numbers, value.span)),
            Err(Stop::Fault(fault)) => {
                let error = Diagnostic::error(fault.site.span, fault.message());
                self.fail(error.related(value.span, "while evaluating this constant"))
            }
            Err(Stop::Timeout) if self.deadline.is_some_and(Deadline::has_passed) => {
                let error = Diagnostic::error(
                    value.span,
                    "evaluating constants ran past the time limit here",
                );
                self.halt(error.hint("`--timeout SECONDS` sets the limit"))
            }
            Err(Stop::NotFinite(at)) => {
                let error = Diagnostic::error(
                    value.span,
                    "evaluating this constant meets a NaN or an infinity",
                );
                let is_elsewhere = at != value.span && at != Span::default();
                self.fail(if is_elsewhere {
                    error.related(at, "here")
                } else {
                    error
                })
            }
            Err(_) => self.error(
                value.span,
                format!("this constant takes more than {MOST_TURNS} turns, which is the limit"),
            ),
        }
    }

    pub(super) fn structure(&mut self, declaration: &Declaration, span: Span) -> Checked<Type> {
        let ItemKind::Struct(fields) = &declaration.item.kind else {
            return Err(Reported);
        };
        if let Some(known) = self.structs.get(&declaration.key()).cloned() {
            self.reach_again(declaration);
            return known;
        }
        let checked = self.declared(declaration, span, |checker| {
            checker.record(declaration, fields)
        });
        self.structs.insert(declaration.key(), checked.clone());
        checked
    }

    pub(super) fn record(
        &mut self,
        declaration: &Declaration,
        fields: &[ast::Field],
    ) -> Checked<Type> {
        let distinct = self.require_distinct(fields.iter().map(|field| &field.name), "field");
        let checked = self.each(fields, |checker, field| {
            let ty = checker.ty(&field.ty)?;
            let default = match &field.default {
                Some(value) => checker
                    .constant_as(value, &ty, "a field's default")?
                    .to_vec(),
                None => ty.default(),
            };
            Ok((
                RecordField {
                    name: field.name.text.clone(),
                    ty,
                    host: field.host,
                },
                default,
            ))
        });
        let (fields, defaults): (Vec<RecordField>, Vec<Vec<f64>>) =
            distinct.and(checked)?.into_iter().unzip();
        let default = Numbers(defaults.concat().into());
        self.require_narrow(default.0.len(), declaration.item.name.span)?;
        Ok(Type::Record(Arc::new(Record {
            name: Some(declaration.full_name()),
            fields,
            default,
        })))
    }

    pub(super) fn require_distinct<'n>(
        &mut self,
        names: impl Iterator<Item = &'n Name>,
        noun: &str,
    ) -> Checked<()> {
        let mut seen = std::collections::HashSet::new();
        let mut repeated = names.filter(|name| !seen.insert(&name.text));
        repeated.next().map_or(Ok(()), |name| {
            self.error(
                name.span,
                format!("there is already a {noun} named `{}`", name.text),
            )
        })
    }

    pub(super) fn is_first_of_its_name(&self, declaration: &Declaration) -> bool {
        let item = &declaration.item;
        let first = self.declared_in(
            &declaration.home.namespace,
            Class::of(item),
            &item.name.text,
        );
        first.is_some_and(|first| Arc::ptr_eq(&first.item, item))
    }
}
