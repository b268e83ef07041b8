//! The statements of a function, and the parts of them that procedures and proofs share.

use super::coerce::Operand;
use super::frame::{Binding, Context, Fixed};
use super::{Checked, Checker, Reported, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::rows::row_count;
use crate::ir::{CollectionId, Expr, ExprKind, Stmt, Type, Variable, diverges};
use crate::syntax::ast::{self, Name, Operator, Pattern, StmtKind, TypeKind};

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        self.scoped(|checker| {
            let mut reachable = Vec::new();
            let mut unreachable = Vec::new();
            for statement in statements {
                let out = if diverges(&reachable) {
                    &mut unreachable
                } else {
                    &mut reachable
                };
                checker.frame.known.broken |= checker.statement(statement, out).is_err();
            }
            reachable
        })
    }

    fn statement(&mut self, statement: &ast::Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Declare {
                mutable,
                ty,
                pattern,
                value,
            } => {
                let value = self.initial_value(ty.as_ref(), pattern, value.as_ref(), span);
                let value = value.map(|value| match pattern {
                    Pattern::Tuple(_) if self.collections_of(&value).is_empty() => {
                        self.frame.locals.share(value, out)
                    }
                    _ => value,
                });
                return self.bind_pattern(pattern, value, |checker, name, value| {
                    checker.local(name, value, *mutable, out)
                });
            }
            StmtKind::Assign {
                target,
                operator,
                value,
            } => {
                let (places, value) = self.assignment(target, *operator, value)?;
                self.require_single(places.clone(), "a variable")?;
                let value = self.require_single(value, "a variable")?;
                self.assign(places, value, out);
            }
            StmtKind::If { arms, otherwise } => out.extend(self.branches(arms, otherwise)?),
            StmtKind::For {
                name,
                from,
                to,
                body,
            } => {
                let bounds = self.bounds(from, to);
                let counter = self.frame.locals.named(name.text.clone(), Type::Integer);
                if let Ok([Some((least, _)), Some((_, end))]) = bounds
                    .as_ref()
                    .map(|bounds| bounds.each_ref().map(|bound| self.range_of(bound)))
                {
                    self.frame.ranges.insert(counter.id, (least, end - 1.0));
                }
                let body = self.loop_body(name, &counter, body);
                out.push(Stmt::For(counter, Box::new(bounds?), body));
            }
            StmtKind::ForEach {
                name,
                condition,
                body,
            } => {
                let counter = self.frame.locals.named(name.text.clone(), Type::Integer);
                let rows = self.rows_where(condition, &counter, out);
                let body = self.loop_body(name, &counter, body);
                let (rows, test) = rows?;
                out.push(Stmt::For(
                    counter,
                    Box::new([Expr::integer(0), rows]),
                    vec![Stmt::If(test, body, Vec::new())],
                ));
            }
            StmtKind::Block(inner) => out.extend(self.block(inner)),
            StmtKind::Break | StmtKind::Continue if self.frame.loops == 0 => {
                return self.error(
                    span,
                    "`break` and `continue` stand only inside a `for` loop",
                );
            }
            StmtKind::Break => out.push(Stmt::Break),
            StmtKind::Continue => out.push(Stmt::Continue),
            StmtKind::Return(None) => return self.error(span, "a function must return a value"),
            StmtKind::Return(Some(value)) => {
                let operand = self.operand(value)?;
                self.frame
                    .returned
                    .push((operand.ty().clone(), operand.is_bare_zero()));
                let value = match self.frame.result.clone() {
                    Some(ty) => self.coerce(operand, &ty, "the result")?,
                    None => operand.value,
                };
                out.push(Stmt::Return(
                    self.require_single(value, "a function's result")?,
                ));
            }
            StmtKind::Call(call) => {
                self.expr(call)?;
                return self.unused_result(span);
            }
            StmtKind::Expect(_) | StmtKind::Item(_) | StmtKind::Broken => return self.unreadable(),
        }
        Ok(())
    }

    fn loop_body(&mut self, name: &Name, counter: &Variable, body: &[ast::Stmt]) -> Vec<Stmt> {
        self.frame.loops += 1;
        let body = self.scoped(|checker| {
            checker
                .frame
                .bind(name, Binding::Fixed(counter.read(), Fixed::Counter));
            checker.block(body)
        });
        self.frame.loops -= 1;
        body
    }

    /// How many rows a column of conditions has, and its value in one of them, from its operands as they are now.
    fn rows_where(
        &mut self,
        condition: &ast::Expr,
        row: &Variable,
        out: &mut Vec<Stmt>,
    ) -> Checked<(Expr, Expr)> {
        let condition = self.expr(condition)?;
        let collection = self.collection_of(&[&condition], condition.span)?;
        let Some(collection) = collection.filter(|_| matches!(condition.ty, Type::Bool)) else {
            return self.not_a_range(condition.span);
        };
        let condition = self.held_column(condition, collection, out);
        Ok((row_count(collection), self.in_row(condition, &row.read())))
    }

    pub(super) fn not_a_range<T>(&mut self, span: Span) -> Checked<T> {
        let error = Diagnostic::error(span, "a loop is written `for (i in 0..n) { … }`");
        self.fail(
            error
                .hint("a function may also loop over rows: `for (j in near(places, here, reach))`"),
        )
    }

    /// The column is computed where it is used, from its other operands as they are now.
    fn held_column(&mut self, column: Expr, collection: CollectionId, out: &mut Vec<Stmt>) -> Expr {
        let (view, captured) = self.view(column, collection);
        view.read(
            captured
                .into_iter()
                .map(|value| self.frame.locals.bind(value, out))
                .collect(),
        )
    }

    pub(super) fn unused_result<T>(&mut self, span: Span) -> Checked<T> {
        let error = Diagnostic::error(
            span,
            "the result of this call is not used, and a function has no other effect",
        );
        self.fail(error.hint("bind it with `let`, or assign it"))
    }

    /// Stands for a statement that the parser has reported.
    pub(super) fn unreadable<T>(&mut self) -> Checked<T> {
        self.frame.incomplete = true;
        Err(Reported)
    }

    pub(super) fn bounds(&mut self, from: &ast::Expr, to: &ast::Expr) -> Checked<[Expr; 2]> {
        let [from, to] = [from, to].map(|bound| {
            let bound = self.loop_bound(bound)?;
            self.require_single(bound, "a loop's bound")
        });
        Ok([from?, to?])
    }

    pub(super) fn single_condition(&mut self, condition: &ast::Expr) -> Checked<Expr> {
        let condition = self.condition(condition)?;
        self.require_single(condition, "the condition of an `if`")
    }

    fn branches(
        &mut self,
        arms: &[(ast::Expr, Vec<ast::Stmt>)],
        otherwise: &[ast::Stmt],
    ) -> Checked<Vec<Stmt>> {
        let Some(((condition, then), rest)) = arms.split_first() else {
            return Ok(self.block(otherwise));
        };
        let condition = self.single_condition(condition);
        let then = self.guarded(condition.as_ref().map_err(|e| *e), |checker| {
            checker.block(then)
        });
        let otherwise = self.unless(&condition, |checker| checker.branches(rest, otherwise));
        Ok(vec![Stmt::If(condition?, then, otherwise?)])
    }

    pub(super) fn initial_value(
        &mut self,
        ty: Option<&ast::Type>,
        pattern: &Pattern,
        value: Option<&ast::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        match (ty.filter(|ty| !matches!(ty.kind, TypeKind::Auto)), value) {
            (None, Some(value)) => self.expr(value),
            (None, None) => self.error(span, "`auto` needs a value to take its type from"),
            (Some(ty), None) => self
                .ty(ty)
                .map(|ty| Expr::constant(ty.clone(), ty.default(), span)),
            (Some(ty), Some(value)) => {
                let ty = self.ty(ty);
                let value = self.operand(value);
                self.coerce(value?, &ty?, &format!("`{}`", pattern.names()[0].text))
            }
        }
    }

    /// Binds each name to what `hold` makes of its part of the value. After a mistake, uses of the names are silent.
    pub(super) fn bind_pattern(
        &mut self,
        pattern: &Pattern,
        value: Checked<Expr>,
        mut hold: impl FnMut(&mut Self, &Name, Expr) -> Checked<Binding>,
    ) -> Checked<()> {
        let parts = value.and_then(|value| match (pattern, &value.ty) {
            (Pattern::Name(_), _) => Ok(vec![value]),
            (Pattern::Tuple(names), Type::Record(record))
                if record.name.is_none() && record.fields.len() == names.len() =>
            {
                self.require_distinct(names.iter(), "variable")?;
                Ok((0..names.len())
                    .map(|index| value.clone().part(index))
                    .collect())
            }
            (Pattern::Tuple(names), other) => self.error(
                value.span,
                format!(
                    "`{other}` cannot be taken apart into {}",
                    counted(names.len(), "name")
                ),
            ),
        });
        let held = parts.and_then(|parts| {
            self.each(
                pattern.names().iter().zip(parts),
                |checker, (name, part)| hold(checker, name, part),
            )
        });
        for (index, name) in pattern.names().iter().enumerate() {
            self.frame.bind(
                name,
                held.as_ref()
                    .map_or(Binding::Broken, |held| held[index].clone()),
            );
        }
        held.map(drop)
    }

    fn local(
        &mut self,
        name: &Name,
        value: Expr,
        mutable: bool,
        out: &mut Vec<Stmt>,
    ) -> Checked<Binding> {
        if !mutable && let Some(collection) = self.collection_of(&[&value], value.span)? {
            return Ok(Binding::Fixed(
                self.held_column(value, collection, out),
                Fixed::Let,
            ));
        }
        let value = self.require_single(value, "a `var`")?;
        let variable = self.frame.locals.named(name.text.clone(), value.ty.clone());
        let read = variable.read();
        if mutable {
            out.push(Stmt::Var(variable, value));
            return Ok(Binding::Variable(read));
        }
        if let (Type::Integer, Some(range)) = (&value.ty, self.range_of(&value)) {
            self.frame.ranges.insert(variable.id, range);
        }
        out.push(Stmt::Let(variable, value));
        Ok(Binding::Fixed(read, Fixed::Let))
    }

    /// The place, or a tuple or struct of places, and a value that fits it.
    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        operator: Option<Operator>,
        value: &ast::Expr,
    ) -> Checked<(Expr, Expr)> {
        let places = self.place(target);
        let value = self.operand(value);
        let places = places?;
        let mut value = value?;
        if let Some(operator) = operator {
            value = Operand::from(self.operate(
                operator,
                target.span.to(value.value.span),
                places.clone().into(),
                value,
            )?);
        }
        let value = self.coerce(value, &places.ty, "the value assigned")?;
        Ok((places, value))
    }

    pub(super) fn place(&mut self, target: &ast::Expr) -> Checked<Expr> {
        if let ast::ExprKind::Tuple(parts) = &target.kind {
            let places = self.each(parts, Self::place)?;
            let ty = Type::tuple(places.iter().map(|place| place.ty.clone()));
            return Ok(Expr::new(ExprKind::Compose(places), ty, target.span));
        }
        let mut root = target;
        while let ast::ExprKind::Field(whole, _) | ast::ExprKind::Index(whole, _) = &root.kind {
            root = whole;
        }
        let ast::ExprKind::Path(path) = &root.kind else {
            return self.error(
                target.span,
                "only a variable or a part of one can be assigned",
            );
        };
        let name = &path.names[0];
        let fixed = match self.frame.value(&name.text) {
            Some(Binding::Fixed(_, fixed)) => Some(*fixed),
            Some(Binding::Whole(whole)) if !whole.is_var => Some(Fixed::Parameter),
            _ => None,
        };
        if let Some(fixed) = fixed {
            let what = fixed.described();
            let error = Diagnostic::error(
                name.span,
                format!("`{}` is {what}, so it cannot be assigned", name.text),
            );
            return self.fail(error.hint(match (self.frame.context, fixed) {
                (Context::Procedure, Fixed::Parameter) | (_, Fixed::Let) => {
                    "declare it with `var`".to_owned()
                }
                _ => format!("copy it into a variable: `var copy = {};`", name.text),
            }));
        }
        let is_variable = matches!(self.frame.value(&name.text), Some(Binding::Variable(_)));
        let place = self.expr(target)?;
        match &place.root().kind {
            _ if is_variable && self.frame.context == Context::Proof => Ok(place),
            ExprKind::Local(_) | ExprKind::State(_) => Ok(place),
            ExprKind::Load(..) if self.frame.context == Context::Procedure => Ok(place),
            ExprKind::Compose(_) if place.is_bundle() => Ok(place),
            ExprKind::Compose(_) | ExprKind::Block(..) => self.fail(
                Diagnostic::error(target.span, "a swizzle can be read but not assigned")
                    .hint("assign each component: `(v.y, v.x) = (a, b);`"),
            ),
            _ => self.error(
                target.span,
                format!("`{}` is a constant, so it cannot be assigned", path.text()),
            ),
        }
    }

    /// The whole value, and every index, is worked out before any place changes.
    pub(super) fn assign(&mut self, mut places: Expr, value: Expr, out: &mut Vec<Stmt>) {
        if !matches!(places.kind, ExprKind::Compose(_)) {
            return out.push(Stmt::Assign(places, value));
        }
        let value = self.frame.locals.bind(value, out);
        self.fix_indexes(&mut places, out);
        assign_parts(places, value, out);
    }

    fn fix_indexes(&mut self, place: &mut Expr, out: &mut Vec<Stmt>) {
        match &mut place.kind {
            ExprKind::Compose(places) => places
                .iter_mut()
                .for_each(|place| self.fix_indexes(place, out)),
            ExprKind::Part(whole, _) => self.fix_indexes(whole, out),
            ExprKind::Load(_, row) => **row = self.frame.locals.bind(row.take(), out),
            ExprKind::Index(whole, index) => {
                self.fix_indexes(whole, out);
                **index = self.frame.locals.bind((**index).clone(), out);
            }
            _ => {}
        }
    }
}

fn assign_parts(places: Expr, value: Expr, out: &mut Vec<Stmt>) {
    match places.kind {
        ExprKind::Compose(places) => {
            places
                .into_iter()
                .enumerate()
                .for_each(|(index, place)| assign_parts(place, value.clone().part(index), out));
        }
        _ => out.push(Stmt::Assign(places, value)),
    }
}
