//! `expect`, `print`, and the other calls that stand as statements.

use crate::check::builtins::{Builtin, Form};
use crate::check::coerce::Operand;
use crate::check::library::Class;
use crate::check::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::fingerprint::Fingerprint;
use crate::ir::{Claim, Expr, Op, Relation, Shows, Type};
use crate::syntax::ast::{self, Argument, Expect, ExprKind, Operator, Tolerance};

impl Checker<'_> {
    pub(super) fn expectation(&mut self, expect: &Expect, span: Span) -> Checked<()> {
        self.script.has_expectation = true;
        if self.script.shared.is_none() {
            let error = Diagnostic::error(span, "this `expect` stands outside any proof");
            return self.fail(error.hint(
                "put it under a heading that starts with `Curve:`, `Invariant:` or `Limit:`",
            ));
        }
        let sides = self.compared(&expect.claim);
        let filter = expect
            .filter
            .as_ref()
            .map(|filter| self.condition(filter))
            .transpose();
        let (left, relation, right) = sides?;
        let mut claim = Claim {
            left,
            relation,
            right,
            tolerance: None,
            scale: None,
            filter: filter?,
        };
        if let Some(tolerance) = &expect.tolerance {
            self.tolerate(&mut claim, tolerance)?;
        }
        let sides = self.info(&[&claim.left, &claim.right]);
        self.script.tests_law |= sides.from_law;
        if let Some(filter) = claim
            .filter
            .as_ref()
            .filter(|filter| !sides.axes.covers(self.axes(filter)))
        {
            let axis = if self.axes(filter).without(sides.axes).cases {
                "cases"
            } else {
                "steps"
            };
            let error = Diagnostic::error(
                filter.span,
                format!("this condition varies over {axis}, but what is expected does not"),
            );
            return self.fail(
                error.hint(
                    "to filter a reduction, use parentheses: `expect (sum(x) where c) == y;`",
                ),
            );
        }
        self.output(span, Shows::Expectation(Box::new(claim)));
        Ok(())
    }

    fn compared(&mut self, claim: &ast::Expr) -> Checked<(Expr, Relation, Expr)> {
        if let ExprKind::Binary {
            operator,
            left,
            right,
            ..
        } = &claim.kind
            && operator.is_comparison()
        {
            let left = self.operand(left);
            let right = self.operand(right);
            let [left, right] = [left?, right?];
            self.warn_if_same(*operator, &left, &right);
            let [left, right] = self.both_sides(*operator, left, right)?;
            let relation = match operator {
                Operator::Equal => Relation::Equal,
                Operator::NotEqual => Relation::NotEqual,
                Operator::Less => Relation::Less,
                Operator::LessOrEqual => Relation::LessOrEqual,
                Operator::Greater => Relation::Greater,
                _ => Relation::GreaterOrEqual,
            };
            return Ok((left, relation, right));
        }
        Ok((
            self.expr_as(claim, &Type::Bool, "what is expected")?,
            Relation::Holds,
            Expr::bool(true),
        ))
    }

    /// The two sides of an operator in a proof.
    pub(in crate::check) fn warn_if_same(
        &mut self,
        operator: Operator,
        left: &Operand,
        right: &Operand,
    ) {
        let noun = match operator {
            _ if operator.is_comparison() => "comparison",
            Operator::Subtract if self.info(&[&left.value]).from_law => "difference",
            Operator::Divide if self.info(&[&left.value]).from_law => "quotient",
            _ => return,
        };
        let (Some(left_syntax), Some(right_syntax)) = (left.syntax, right.syntax) else {
            return;
        };
        let [left_text, right_text] =
            [left_syntax, right_syntax].map(|side| self.spelling(side).replace(' ', ""));
        let is_enclosed = |outer: &str, inner: &str| outer == format!("({inner})");
        let is_same_text = left_text == right_text
            || is_enclosed(&left_text, &right_text)
            || is_enclosed(&right_text, &left_text);
        let is_same_value = !left.value.inputs().is_empty()
            && Fingerprint::of(&left.value) == Fingerprint::of(&right.value);
        if is_same_text || is_same_value {
            let span = left_syntax.span.to(right_syntax.span);
            let warning = Diagnostic::warning(
                span,
                format!("both sides of this {noun} are the same, so it checks nothing"),
            );
            self.report(warning.hint("compare the law with something that is known without it"));
        }
    }

    fn tolerate(&mut self, claim: &mut Claim, tolerance: &Tolerance) -> Checked<()> {
        let compared = match &claim.right.ty {
            Type::Array(element, _) => element,
            other => other,
        };
        if matches!(claim.relation, Relation::Holds | Relation::NotEqual) || !compared.is_numeric()
        {
            let error = Diagnostic::error(
                tolerance.amount.span,
                "`within` needs one comparison of numbers, with `==`, `<`, `<=`, `>` or `>=`",
            );
            return self.fail(error.hint("give each comparison an `expect` of its own"));
        }
        let unit = Type::Float(compared.unit());
        let Some(share) = tolerance.share else {
            claim.tolerance = Some(self.expr_as(&tolerance.amount, &unit, "the tolerance")?);
            return Ok(());
        };
        let amount = self.expr_as(
            &tolerance.amount,
            &Type::plain(),
            "a percentage or a number of roundings",
        )?;
        claim.tolerance = Some(self.folded(
            amount.as_constant().is_some(),
            amount.with(Op::Multiply, Expr::float(share)),
        ));
        claim.scale = Some(match &tolerance.scale {
            Some(scale) => {
                let scale = self.operand(scale)?;
                let wanted = scale.ty().with_element(unit);
                self.coerce(scale, &wanted, "the scale")?
            }
            None => claim.right.clone(),
        });
        Ok(())
    }

    /// A call that stands as a statement.
    pub(super) fn show(&mut self, call: &ast::Expr, span: Span) -> Checked<()> {
        let ExprKind::Call(path, arguments) = &call.kind else {
            return Err(Reported);
        };
        let name = path.text();
        let shows = match self.builtin_at(path).map(|(_, builtin)| builtin) {
            Some(Builtin::Form(Form::Print)) => self.print(arguments)?,
            Some(Builtin::Form(Form::Plot)) => Shows::Plot(Box::new(self.plot(arguments, span)?)),
            None if name == "assert"
                && self.declaration(Class::Callable, &path.names).is_none() =>
            {
                self.script.has_expectation = true;
                return self.error(path.span, "a claim is written `expect a == b;`");
            }
            _ => return self.expr(call).and_then(|_| self.unused_result(span)),
        };
        self.output(span, shows);
        Ok(())
    }

    fn print(&mut self, arguments: &[Argument]) -> Checked<Shows> {
        let mut text = Vec::new();
        let mut values = Vec::new();
        self.each(arguments, |checker, Argument { name, value }| {
            let name = name.as_ref().map(ast::Path::text);
            match (&value.kind, name) {
                (ExprKind::Text(words), None) => text.push(words.clone()),
                (ExprKind::Text(words), Some(name)) => text.push(format!("{name}: {words}")),
                (_, name) => values.push((
                    name.unwrap_or_else(|| checker.spelling(value)),
                    checker.expr(value)?,
                )),
            }
            Ok(())
        })?;
        Ok(Shows::Print { text, values })
    }

    /// The expression as it was written, on one line and without its `in`.
    fn spelling(&self, value: &ast::Expr) -> String {
        let span = if let ExprKind::ShownIn(inner, _) = &value.kind {
            inner.span
        } else {
            value.span
        };
        self.text_of(span)
    }

    /// A part of the cell being checked, on one line.
    pub(super) fn text_of(&self, span: Span) -> String {
        let (cell, start) = &self.script.cell;
        let written = &cell[(span.start - start) as usize..(span.end - start) as usize];
        written.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
