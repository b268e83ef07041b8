//! Evaluates the condition of an `#if` or an `@if` by C's rules, once its names have been replaced.

use super::token::{Token, TokenKind};
use crate::diagnostic::{Diagnostic, Span};

const DEEPEST_CONDITION: usize = 64;

/// From the loosest to the tightest.
const OPERATORS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A name that is left counts as 0.
pub fn holds(tokens: &[Token], directive: Span) -> Result<bool, Diagnostic> {
    let mut reader = Reader {
        rest: tokens,
        directive,
        depth: 0,
    };
    let value = reader.binary(0)?;
    match reader.rest {
        [] if value.is_nan() => Err(Diagnostic::error(
            directive,
            "this condition divides by zero",
        )),
        [] => Ok(value != 0.0),
        _ => Err(reader.unexpected()),
    }
}

struct Reader<'t> {
    rest: &'t [Token],
    directive: Span,
    depth: usize,
}

impl<'t> Reader<'t> {
    fn unexpected(&self) -> Diagnostic {
        match self.rest.first() {
            None => Diagnostic::error(self.directive, "this condition ends too soon"),
            Some(token) if token.kind == TokenKind::Fault => {
                Diagnostic::error(token.span, &*token.text)
            }
            Some(token) => Diagnostic::error(
                token.span,
                format!("a condition cannot have `{}` here", token.text),
            ),
        }
    }

    fn take(&mut self, texts: &[&str]) -> Option<&'t str> {
        let token = self.rest.first().filter(|token| token.is_any(texts))?;
        self.rest = &self.rest[1..];
        Some(&token.text)
    }

    fn binary(&mut self, level: usize) -> Result<f64, Diagnostic> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<f64, Diagnostic> {
        if self.depth == DEEPEST_CONDITION {
            let message = format!(
                "this condition nests more than {DEEPEST_CONDITION} deep, which is the limit"
            );
            return Err(Diagnostic::error(self.directive, message));
        }
        self.depth += 1;
        let value = match self.take(&["!", "-", "+", "~", "("]) {
            Some("!") => apply("==", self.operand()?, 0.0),
            Some("-") => -self.operand()?,
            Some("+") => self.operand()?,
            Some("~") => -1.0 - self.operand()?,
            Some(_) => {
                let inner = self.binary(0)?;
                self.take(&[")"]).ok_or_else(|| self.unexpected())?;
                inner
            }
            None => {
                let value = self.rest.first().and_then(literal);
                let value = value.ok_or_else(|| self.unexpected())?;
                self.rest = &self.rest[1..];
                value
            }
        };
        self.depth -= 1;
        Ok(value)
    }
}

fn literal(token: &Token) -> Option<f64> {
    match token.kind {
        TokenKind::Word => Some(token.is("true").into()),
        TokenKind::Number => {
            let text = token.text.to_ascii_lowercase();
            let text = text.trim_end_matches(['u', 'i', 'l']);
            let whole = |digits, radix| u64::from_str_radix(digits, radix).ok();
            match text.strip_prefix("0x") {
                Some(digits) => Some(whole(digits, 16)? as f64),
                None if text.starts_with('0') && !text.contains(['.', 'e']) => {
                    Some(whole(text, 8)? as f64)
                }
                None => text.trim_end_matches('f').parse().ok(),
            }
        }
        _ => None,
    }
}

/// A division by zero gives NaN, which passes through all but the unused side of `&&` and `||`.
fn apply(operator: &str, left: f64, right: f64) -> f64 {
    let bits = |combine: fn(i64, i64) -> i64| combine(left as i64, right as i64) as f64;
    match operator {
        _ if left.is_nan() => left,
        "||" if left != 0.0 => 1.0,
        "&&" if left == 0.0 => 0.0,
        _ if right.is_nan() => right,
        "||" | "&&" => (right != 0.0).into(),
        "|" => bits(|a, b| a | b),
        "^" => bits(|a, b| a ^ b),
        "&" => bits(|a, b| a & b),
        "<<" => bits(|a, b| a.wrapping_shl(b as u32)),
        ">>" => bits(|a, b| a.wrapping_shr(b as u32)),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "%" => left % right,
        _ if right == 0.0 => f64::NAN,
        _ if left.fract() == 0.0 && right.fract() == 0.0 => (left / right).trunc(),
        _ => left / right,
    }
}
