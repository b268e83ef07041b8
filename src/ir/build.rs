//! Shorthand for making expressions whose types are already known to fit.

use std::sync::Arc;

use super::{ColumnId, Expr, ExprKind, Function, LocalId, Numbers, Op, Stmt, Type, Variable};
use crate::diagnostic::Span;

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn constant(ty: Type, numbers: impl Into<Arc<[f64]>>, span: Span) -> Self {
        Self::new(ExprKind::Constant(Numbers(numbers.into())), ty, span)
    }

    pub fn float(value: f64) -> Self {
        Self::constant(Type::plain(), [value], Span::default())
    }

    pub fn integer(value: usize) -> Self {
        Self::constant(Type::Integer, [value as f64], Span::default())
    }

    pub fn bool(value: bool) -> Self {
        Self::constant(Type::Bool, [f64::from(value)], Span::default())
    }

    /// All zeros, whatever defaults the type has.
    pub fn zero(ty: &Type) -> Self {
        Self::constant(ty.clone(), vec![0.0; ty.width()], Span::default())
    }

    pub fn compose(ty: Type, parts: Vec<Expr>) -> Self {
        let span = parts[0].span;
        match parts
            .iter()
            .map(Expr::as_constant)
            .collect::<Option<Vec<_>>>()
        {
            Some(constants) => Self::constant(ty, constants.concat(), span),
            None => Self::new(ExprKind::Compose(parts), ty, span),
        }
    }

    pub fn tuple(parts: Vec<Expr>) -> Self {
        Self::compose(Type::tuple(parts.iter().map(|part| part.ty.clone())), parts)
    }

    pub fn part(self, index: usize) -> Self {
        let ty = self.ty.part(index);
        let span = self.span;
        let is_bundle = self.is_bundle();
        match self.kind {
            ExprKind::Constant(numbers) => Self::constant(
                ty.clone(),
                &numbers.0[self.ty.offset(index)..][..ty.width()],
                span,
            ),
            ExprKind::Compose(mut parts) if is_bundle => parts.swap_remove(index).typed(ty),
            _ => Self::new(ExprKind::Part(Box::new(self), index), ty, span),
        }
    }

    /// Whether it only groups values that exist anyway, as a collection does its columns and a run its recordings.
    pub fn is_bundle(&self) -> bool {
        match (&self.kind, &self.ty) {
            (ExprKind::Compose(parts), Type::Record(_)) => parts.iter().all(|part| {
                part.is_atom() || part.is_bundle() || matches!(part.kind, ExprKind::Load(..))
            }),
            _ => false,
        }
    }

    pub fn index(self, index: Expr) -> Self {
        let ty = self.ty.part(0);
        let span = self.span;
        Self::new(ExprKind::Index(Box::new(self), Box::new(index)), ty, span)
    }

    pub fn load(column: ColumnId, ty: Type, row: Expr) -> Self {
        Self::new(ExprKind::Load(column, Box::new(row)), ty, Span::default())
    }

    pub fn apply(op: Op, operands: Vec<Expr>, ty: Type) -> Self {
        let span = operands[0].span;
        Self::new(ExprKind::Apply(op, operands), ty, span)
    }

    /// A component-wise operation that keeps the operand's type.
    pub fn unary(self, op: Op) -> Self {
        let ty = self.ty.clone();
        Self::apply(op, vec![self], ty)
    }

    /// A component-wise operation, typed as its wider operand. Units are not worked out.
    pub fn with(self, op: Op, other: Expr) -> Self {
        let ty = if self.ty.is_scalar() && !other.ty.is_scalar() {
            other.ty.clone()
        } else {
            self.ty.clone()
        };
        Self::apply(op, vec![self, other], ty)
    }

    pub fn compared(self, op: Op, other: Expr) -> Self {
        Self::apply(op, vec![self, other], Type::Bool)
    }

    pub fn finiteness(self) -> Self {
        Self::apply(Op::IsFinite, vec![self], Type::Bool)
    }

    pub fn choose(self, then: Expr, otherwise: Expr) -> Self {
        let ty = then.ty.clone();
        let span = self.span;
        match self.as_number() {
            // The other arm is dropped only if it is a constant, so that a mistake in it is still found.
            Some(truth) if then.as_constant().is_some() && otherwise.as_constant().is_some() => {
                if truth == 0.0 {
                    otherwise.typed(ty)
                } else {
                    then
                }
            }
            _ => Self::new(
                ExprKind::Choose(Box::new([self, then, otherwise])),
                ty,
                span,
            ),
        }
    }

    pub fn and(self, other: Expr) -> Self {
        self.choose(other, Self::bool(false))
    }

    pub fn call(function: Arc<Function>, arguments: Vec<Expr>, span: Span) -> Self {
        let ty = function.result.clone();
        Self::new(ExprKind::Call(function, arguments), ty, span)
    }

    pub fn block(statements: Vec<Stmt>, value: Expr) -> Self {
        if statements.is_empty() {
            return value;
        }
        let ty = value.ty.clone();
        let span = value.span;
        Self::new(ExprKind::Block(statements, Box::new(value)), ty, span)
    }

    /// The same scalars under another unit.
    pub fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// Integers as plain floats. Anything else is left alone.
    pub fn into_floats(self) -> Self {
        if !self.ty.is_integral() {
            return self;
        }
        let ty = self.ty.with_element(Type::plain());
        if self.as_constant().is_some() {
            self.typed(ty)
        } else {
            Self::apply(Op::ToFloat, vec![self], ty)
        }
    }

    /// A whole number, or a vector of them, as the given kind with the same 32 bits.
    pub fn reinterpreted(self, kind: Type) -> Self {
        let ty = self.ty.with_element(kind);
        // Only in a proof can an `unsigned` be out of range.
        let changes = ty.is_unsigned() || self.ty.is_unsigned();
        if changes {
            Self::apply(Op::Reinterpret, vec![self], ty)
        } else {
            self
        }
    }

    /// Moves the expression out of its place, to be replaced.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::bool(false))
    }

    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }
}

impl Variable {
    pub fn read(&self) -> Expr {
        Expr::new(ExprKind::Local(self.id), self.ty.clone(), Span::default())
    }
}

/// Hands out the variables of one function.
#[derive(Clone, Debug, Default)]
pub struct Locals {
    used: usize,
}

impl Locals {
    /// For adding variables to code that already has these parameters and statements.
    pub fn after(parameters: &[Variable], statements: &[Stmt]) -> Self {
        let mut last = parameters.iter().map(|parameter| parameter.id).max();
        for statement in statements {
            statement.walk(&mut |node| last = last.max(node.declared()));
        }
        Self {
            used: last.map_or(0, |id| id.index() + 1),
        }
    }

    pub fn named(&mut self, name: Arc<str>, ty: Type) -> Variable {
        let id = LocalId::new(self.used);
        self.used += 1;
        Variable { id, name, ty }
    }

    pub fn temporary(&mut self, ty: Type) -> Variable {
        self.named(Arc::default(), ty)
    }

    /// Gives something that can be used many times in place of `value`, binding it in `statements` if need be.
    pub fn share(&mut self, value: Expr, statements: &mut Vec<Stmt>) -> Expr {
        if value.is_atom() {
            value
        } else {
            self.bind(value, statements)
        }
    }

    /// Builds an expression that uses each of `values` more than once.
    pub fn sharing<const N: usize>(
        &mut self,
        values: [Expr; N],
        build: impl FnOnce([Expr; N]) -> Expr,
    ) -> Expr {
        let mut statements = Vec::new();
        let shared = values.map(|value| self.share(value, &mut statements));
        Expr::block(statements, build(shared))
    }

    /// Takes the value as it is now, whatever is assigned later.
    pub fn bind(&mut self, value: Expr, statements: &mut Vec<Stmt>) -> Expr {
        if value.as_constant().is_some() {
            return value;
        }
        let variable = self.temporary(value.ty.clone());
        let read = variable.read().at(value.span);
        statements.push(Stmt::Let(variable, value));
        read
    }
}
