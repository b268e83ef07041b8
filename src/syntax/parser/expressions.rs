//! Expressions, loosest first.

use super::{Kind, Parsed, Parser};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Aggregate, Argument, Expr, ExprKind, Operator};
use crate::syntax::words;

impl Parser<'_> {
    fn since(&self, start: Span, kind: ExprKind) -> Expr {
        Expr {
            kind,
            span: start.to(self.previous()),
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let value = self.unfiltered()?;
        if !self.eat("where") {
            return Ok(value);
        }
        let condition = self.unfiltered()?;
        Ok(self.since(start, ExprKind::Where(Box::new(value), Box::new(condition))))
    }

    /// An expression that leaves a following `where` to its caller.
    pub(super) fn unfiltered(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let value = self.nested(Self::conditional)?;
        if !self.eat("in") {
            return Ok(value);
        }
        let unit = self.unit(false)?;
        Ok(self.since(start, ExprKind::ShownIn(Box::new(value), unit)))
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::conditional)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(self.since(
            start,
            ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)),
        ))
    }

    /// Operators that bind at least as tightly as `loosest`.
    pub(super) fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut left = self.unary()?;
        let mut compared = false;
        while let Some((operator, binding)) = self.operator() {
            let is_percent =
                self.is("%") && (matches!(self.ahead(1).text, ";" | "where" | "of" | ""));
            if binding < loosest || is_percent {
                break;
            }
            let mut at = self.next().span;
            if operator == Operator::ShiftRight {
                at = at.to(self.next().span);
            }
            if compared && binding == Operator::COMPARISON {
                let error = Diagnostic::error(at, "comparisons cannot be chained");
                return self.fail(
                    error.hint("write `a < b && b < c`, or put one comparison in parentheses"),
                );
            }
            compared = binding == Operator::COMPARISON;
            self.link()?;
            let right = Box::new(self.binary(binding + 1)?);
            left = self.since(
                start,
                ExprKind::Binary {
                    operator,
                    at,
                    left: Box::new(left),
                    right,
                },
            );
        }
        Ok(left)
    }

    /// The binary operator that stands next, and how tightly it binds.
    fn operator(&self) -> Option<(Operator, u8)> {
        let first = self.peek();
        let second = self.ahead(1);
        let is_shift =
            first.text == ">" && second.text == ">" && first.span.end == second.span.start;
        let symbol = if is_shift { ">>" } else { first.text };
        let row = Operator::TABLE.iter().find(|row| row.1 == symbol)?;
        Some((row.0, row.2))
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let wrap = match self.peek().text {
            "-" => ExprKind::Negate,
            "!" => ExprKind::Not,
            "~" => ExprKind::Complement,
            _ => return self.power(),
        };
        self.next();
        let operand = self.nested(Self::unary)?;
        Ok(self.since(start, wrap(Box::new(operand))))
    }

    fn power(&mut self) -> Parsed<Expr> {
        let start = self.peek();
        let base = self.postfix()?;
        if !self.is("^") {
            return Ok(base);
        }
        let at = self.next().span;
        if let (ExprKind::Float(_, Some(unit)), Kind::Integer | Kind::Float) =
            (&base.kind, start.kind)
        {
            let number = start.text;
            let unit = &unit.text;
            let error = Diagnostic::error(
                at,
                "it is unclear whether this power is of the unit or of the whole value",
            );
            return self.fail(error.hint(format!(
                "use parentheses, `({number} {unit}) ^ 2`, or for the unit alone no spaces, `{number} {unit}^2`"
            )));
        }
        let right = Box::new(self.nested(Self::unary)?);
        Ok(self.since(
            start.span,
            ExprKind::Binary {
                operator: Operator::Power,
                at,
                left: Box::new(base),
                right,
            },
        ))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut value = self.primary()?;
        loop {
            let kind = if self.eat(".") {
                ExprKind::Field(Box::new(value), self.word()?)
            } else if self.eat("[") {
                ExprKind::Index(Box::new(value), self.list("]", Self::expression)?)
            } else if self.at_by(&value) {
                ExprKind::By(Box::new(value), Box::new(self.named_row()?))
            } else if self.eat("over") {
                ExprKind::Over(Box::new(value), self.name()?)
            } else {
                return Ok(value);
            };
            self.link()?;
            value = self.since(start, kind);
        }
    }

    /// `by` is a keyword only between a call and a name. Whether the call is a reduction is for the checker to say.
    fn at_by(&self, value: &Expr) -> bool {
        matches!(value.kind, ExprKind::Call(..))
            && self.is("by")
            && self.ahead(1).kind == Kind::Name
    }

    /// `by knots[i]`.
    fn named_row(&mut self) -> Parsed<Expr> {
        self.next();
        let start = self.peek().span;
        let path = self.path()?;
        let rows = self.since(start, ExprKind::Path(path));
        self.expect("[")?;
        let indexes = self.list("]", Self::expression)?;
        Ok(self.since(start, ExprKind::Index(Box::new(rows), indexes)))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let is_called = self.ahead(1).text == "(";
        let kind = match (token.kind, token.text) {
            (Kind::Integer | Kind::Float, _) => self.number()?,
            (Kind::Text, _) => ExprKind::Text(unescaped(self.next().text)),
            (Kind::Name, _) => self.named()?,
            (_, "true" | "false") => ExprKind::Bool(self.next().text == "true"),
            (_, "vector") if is_called => self.aggregate(Aggregate::Vector)?,
            (_, "matrix") if is_called => self.aggregate(Aggregate::Matrix)?,
            (_, "array") if is_called => self.aggregate(Aggregate::Array)?,
            (Kind::Keyword, _)
                if self.at_type_keyword() && matches!(self.ahead(1).text, "(" | "<") =>
            {
                ExprKind::Construct(self.ty()?, self.arguments("(", ")")?)
            }
            (_, "(") => self.parenthesised()?,
            (_, "[") => self.bracketed()?,
            (_, ".") if self.ahead(1).kind == Kind::Integer => {
                let error = Diagnostic::error(token.span, "a number needs a digit before its `.`");
                return self.fail(error.hint(format!("write `0.{}`", self.ahead(1).text)));
            }
            _ => return self.unexpected("a value"),
        };
        Ok(self.since(token.span, kind))
    }

    fn aggregate(&mut self, kind: Aggregate) -> Parsed<ExprKind> {
        self.next();
        Ok(ExprKind::Gather(kind, self.arguments("(", ")")?))
    }

    fn number(&mut self) -> Parsed<ExprKind> {
        let token = self.next();
        let digits = token.text;
        let next = self.peek();
        let whole = digits.trim_end_matches('u');
        let hexadecimal = whole.strip_prefix("0x").or(whole.strip_prefix("0X"));
        if let Some(hexadecimal) = hexadecimal {
            let places = hexadecimal.chars().filter_map(|digit| digit.to_digit(16));
            let value = places.fold(0.0, |value, digit| 16.0 * value + f64::from(digit));
            return Ok(if whole == digits {
                ExprKind::Integer(value)
            } else {
                ExprKind::Unsigned(value)
            });
        }
        let value = whole.parse::<f64>().expect("the lexer read a number");
        if whole != digits {
            return Ok(ExprKind::Unsigned(value));
        }
        if next.text == "." && self.adjacent() {
            let error = Diagnostic::error(
                token.span.to(next.span),
                "a number needs a digit after its `.`",
            );
            return self.fail(error.hint(format!("write `{digits}.0`")));
        }
        if value == f64::INFINITY
            || (value == 0.0 && digits.split(['e', 'E']).take(1).any(has_nonzero_digit))
        {
            return self.fail(Diagnostic::error(
                token.span,
                "this number is beyond even binary64",
            ));
        }
        if next.kind != Kind::Name || next.starts_line || words::CLAUSES.contains(&next.text) {
            return Ok(if token.kind == Kind::Integer {
                ExprKind::Integer(value)
            } else {
                ExprKind::Float(value, None)
            });
        }
        if self.adjacent() {
            let error =
                Diagnostic::error(token.span.to(next.span), "a number cannot run into a name");
            return self.fail(error.hint(match next.text {
                "f" | "u" | "i" => format!("write `{digits}`: the one suffix is the `u` of `7u`"),
                name => format!(
                    "write `{digits} {name}` for a unit, or `{digits} * {name}` for a product"
                ),
            }));
        }
        Ok(ExprKind::Float(value, Some(self.unit(false)?)))
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let path = self.path()?;
        if self.is("(") {
            Ok(ExprKind::Call(path, self.arguments("(", ")")?))
        } else if self.is("{") && self.ahead(1).text == "{" {
            Ok(ExprKind::Call(path, self.double_braced()?))
        } else {
            Ok(ExprKind::Path(path))
        }
    }

    /// `{ { field = value, … } }`.
    pub(super) fn double_braced(&mut self) -> Parsed<Vec<Argument>> {
        self.expect("{")?;
        let fields = self.arguments("{", "}")?;
        self.eat(",");
        self.expect("}")?;
        Ok(fields)
    }

    fn parenthesised(&mut self) -> Parsed<ExprKind> {
        self.next();
        if self.is(")") {
            return self.unexpected("a value");
        }
        let mut items = self.list(")", Self::expression)?;
        Ok(if items.len() == 1 {
            items.remove(0).kind
        } else {
            ExprKind::Tuple(items)
        })
    }

    fn bracketed(&mut self) -> Parsed<ExprKind> {
        self.next();
        if !self.eat("for") {
            return self.list_or_range();
        }
        self.expect("(")?;
        let pattern = self.pattern()?;
        self.expect("in")?;
        let list = Box::new(self.expression()?);
        self.expect(")")?;
        let body = Box::new(self.expression()?);
        self.expect("]")?;
        Ok(ExprKind::Sweep {
            pattern,
            list,
            body,
        })
    }

    fn list_or_range(&mut self) -> Parsed<ExprKind> {
        let item = |parser: &mut Self| {
            let from = parser.expression()?;
            let to = parser.eat("..").then(|| parser.expression()).transpose()?;
            Ok((from, to))
        };
        let (mut items, ends): (Vec<Expr>, Vec<Option<Expr>>) =
            self.list("]", item)?.into_iter().unzip();
        match ends.into_iter().flatten().next() {
            None => Ok(ExprKind::List(items)),
            Some(to) if items.len() == 1 => Ok(ExprKind::Range(Box::new([items.remove(0), to]))),
            Some(to) => self.fail(Diagnostic::error(
                to.span,
                "a range stands alone in its brackets, as in `[0..n]`",
            )),
        }
    }

    pub(super) fn arguments(&mut self, open: &str, close: &str) -> Parsed<Vec<Argument>> {
        self.expect(open)?;
        self.list(close, |parser| {
            let name = if parser.after_path().is_some_and(|next| next.text == "=") {
                let first = parser.word()?;
                let name = parser.path_from(first)?;
                parser.next();
                Some(name)
            } else {
                None
            };
            Ok(Argument {
                name,
                value: parser.expression()?,
            })
        })
    }

    /// The token after the dotted name that starts here, if one does.
    pub(super) fn after_path(&self) -> Option<super::Token<'_>> {
        let mut distance = 0;
        while self.is_word(distance) {
            if self.ahead(distance + 1).text != "." {
                return Some(self.ahead(distance + 1));
            }
            distance += 2;
        }
        None
    }
}

fn has_nonzero_digit(text: &str) -> bool {
    text.bytes().any(|byte| (b'1'..=b'9').contains(&byte))
}

/// A string's contents. A backslash escapes only a quote or another backslash.
fn unescaped(literal: &str) -> String {
    let pieces: Vec<String> = literal[1..literal.len() - 1]
        .split("\\\\")
        .map(|part| part.replace("\\\"", "\""))
        .collect();
    pieces.join("\\")
}
