//! Fields, swizzles and indexes.

use super::frame::Context;
use super::{Checked, Checker, counted, listed};
use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::ir::{Expr, ExprKind, Op, Record, Type};
use crate::syntax::ast::{self, Name};

impl Checker<'_> {
    pub(super) fn field(&mut self, whole: Expr, name: &Name) -> Checked<Expr> {
        let span = whole.span.to(name.span);
        match whole.ty.clone() {
            Type::Record(record) if record.name.is_some() => {
                self.require_column(&record, name)?;
                Ok(whole.part(self.field_index(&record, name)?).at(span))
            }
            Type::Vector(_, length) => Ok(self.swizzle(whole, length, name)?.at(span)),
            other => {
                let error =
                    Diagnostic::error(name.span, format!("`{other}` has no field `{}`", name.text));
                self.fail(error.maybe_hint(match other {
                    Type::Record(_) => Some("take a tuple apart with `let (a, b) = …;`".into()),
                    Type::Matrix(..) | Type::Array(..) => Some("pick a part with `[i]`".into()),
                    _ => None,
                }))
            }
        }
    }

    pub(super) fn field_index(&mut self, record: &Record, name: &Name) -> Checked<usize> {
        record
            .fields
            .iter()
            .position(|field| field.name == name.text)
            .map_or_else(
                || {
                    let names = || record.fields.iter().map(|field| &*field.name);
                    let hint = match nearest(&name.text, names()) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => format!("it has {}", listed(names())),
                    };
                    let owner = record
                        .name
                        .as_deref()
                        .expect("a tuple has no fields to name");
                    self.fail(
                        Diagnostic::error(
                            name.span,
                            format!("`{owner}` has no field `{}`", name.text),
                        )
                        .hint(hint),
                    )
                },
                Ok,
            )
    }

    fn swizzle(&mut self, whole: Expr, length: usize, name: &Name) -> Checked<Expr> {
        let picked_from = |letters: &str| -> Option<Vec<usize>> {
            name.text
                .chars()
                .map(|letter| letters.find(letter))
                .collect()
        };
        let picked = picked_from("xyzw").or_else(|| picked_from("rgba"));
        let Some(picked) = picked.filter(|picked| picked.len() <= super::types::LONGEST_VECTOR)
        else {
            let error =
                Diagnostic::error(name.span, format!("a vector has no field `{}`", name.text));
            return self.fail(error.hint(
                "its parts are `.x`, `.y`, `.z`, `.w` and `[i]`, and its length is `length(v)`",
            ));
        };
        if picked.iter().any(|index| *index >= length) {
            let message = format!(
                "`.{}` is past the end of a vector of {}",
                name.text,
                counted(length, "component")
            );
            return self.error(name.span, message);
        }
        if let [index] = picked[..] {
            return Ok(whole.part(index));
        }
        let mut statements = Vec::new();
        let ty = Type::vector(whole.ty.element().clone(), picked.len());
        let whole = self.frame.locals.share(whole, &mut statements);
        Ok(Expr::block(
            statements,
            Expr::compose(
                ty,
                picked
                    .iter()
                    .map(|index| whole.clone().part(*index))
                    .collect(),
            ),
        ))
    }

    pub(super) fn indexed(
        &mut self,
        whole: &ast::Expr,
        indexes: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let around = self.neighbourhood_named(whole);
        let written = whole;
        let whole = if around.is_some() {
            Ok(Expr::bool(false))
        } else {
            self.expr(whole)
        };
        if let Ok(column) = &whole
            && let Some(collection) = self.rows_named(written, column)
        {
            return self.gather(whole?, collection, indexes, span);
        }
        let indexes = self.each(indexes, |checker, index| {
            checker.expr_as(index, &Type::Integer, "an index")
        });
        let mut value = whole?;
        let indexes = indexes?;
        if let Some(around) = around {
            return self.neighbour(&around, indexes, span);
        }
        let most = if matches!(value.ty, Type::Matrix(..)) {
            2
        } else {
            1
        };
        let is_column =
            self.frame.context == Context::Function && !self.collections_of(&value).is_empty();
        if indexes.is_empty() || indexes.len() > if is_column { 1 } else { most } {
            let takes = if most == 2 && !is_column {
                "one index or two"
            } else {
                "one index"
            };
            return self.error(span, format!("`{}` takes {takes}", value.ty));
        }
        for index in indexes {
            value = if is_column {
                self.row_of(value, index, span)?
            } else {
                self.part_at(value, index, span)?
            };
        }
        Ok(value)
    }

    fn part_at(&mut self, whole: Expr, index: Expr, span: Span) -> Checked<Expr> {
        if !matches!(
            whole.ty,
            Type::Vector(..) | Type::Matrix(..) | Type::Array(..)
        ) {
            let hint = match (self.frame.context, &whole.ty) {
                (_, Type::Record(record)) if record.name.is_none() => {
                    Some("take a tuple apart with `let (a, b) = …;`")
                }
                (Context::Proof, _) => {
                    Some("`[i]` reads a component: pick a case with `at(x, case = i)`")
                }
                (Context::Procedure, _) => {
                    Some("here `[i]` reads a component: a row is `rows[i].field`")
                }
                _ => None,
            };
            let error = Diagnostic::error(span, format!("`{}` has no parts to index", whole.ty));
            return self.fail(error.maybe_hint(hint.map(String::from)));
        }
        let length = whole.ty.parts();
        let in_range = self
            .range_of(&index)
            .is_some_and(|(least, most)| least >= 0.0 && most < length as f64);
        match index.as_number() {
            Some(number) if in_range => Ok(whole.part(number as usize)),
            Some(number) if !self.frame.maybe_dead => self.error(
                index.span,
                format!(
                    "the index {number} is out of range: `{}` has 0 to {}",
                    whole.ty,
                    length - 1
                ),
            ),
            _ if in_range => Ok(whole.index(index)),
            _ => Ok(whole.index(bounded(index, Expr::integer(length), span))),
        }
    }

    /// The least and greatest value of an integer, if they are known. An index known to be in range needs no check.
    pub(super) fn range_of(&self, expr: &Expr) -> Option<(f64, f64)> {
        let (least, most) = match &expr.kind {
            ExprKind::Local(id) => return self.frame.ranges.get(id).copied(),
            ExprKind::Apply(op, operands)
                if operands.len() == 2 && matches!(operands[1].ty, Type::Integer) =>
            {
                let (c, d) = self.range_of(&operands[1])?;
                if *op == Op::Remainder && c > 0.0 {
                    return Some((0.0, d - 1.0));
                }
                let (a, b) = self.range_of(&operands[0])?;
                match op {
                    Op::Add => (a + c, b + d),
                    Op::Subtract => (a - d, b - c),
                    Op::Multiply if a >= 0.0 && c >= 0.0 => (a * c, b * d),
                    Op::Quotient if a >= 0.0 && c > 0.0 => ((a / d).floor(), (b / c).floor()),
                    _ => return None,
                }
            }
            _ => return expr.as_number().map(|number| (number, number)),
        };
        // Past these it would wrap.
        (least >= f64::from(i32::MIN) && most <= f64::from(i32::MAX)).then_some((least, most))
    }
}

/// The index, or a fault at `span` if it is not below `length`.
pub fn bounded(index: Expr, length: Expr, span: Span) -> Expr {
    Expr::apply(Op::Bound, vec![index, length], Type::Integer).at(span)
}
