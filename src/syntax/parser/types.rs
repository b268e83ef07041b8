//! Types and units.

use num_traits::CheckedMul;

use super::{Kind, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Expr, Name, Operator, Type, TypeKind, Unit};
use crate::units::{Exponent, LARGEST_EXPONENT};

type Factors = Vec<(Name, Exponent)>;

impl Parser<'_> {
    pub(super) fn at_type_keyword(&self) -> bool {
        matches!(
            self.peek().text,
            "bool"
                | "integer"
                | "float"
                | "vector"
                | "matrix"
                | "array"
                | "table"
                | "lattice"
                | "auto"
        )
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.peek().span;
        let kind = self.nested(Self::type_kind)?;
        Ok(Type {
            kind,
            span: start.to(self.previous()),
        })
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        if self.eat("function") {
            return Ok(TypeKind::Function);
        }
        if self.peek().kind == Kind::Name {
            return Ok(TypeKind::Named(self.path()?));
        }
        if self.eat("(") {
            return Ok(TypeKind::Tuple(self.list(")", Self::ty)?));
        }
        if !self.at_type_keyword() {
            return self.unexpected("a type");
        }
        let word = self.next().text;
        match word {
            "bool" => return Ok(TypeKind::Bool),
            "integer" => return Ok(TypeKind::Integer),
            "auto" => return Ok(TypeKind::Auto),
            "float" if !self.is("<") => return Ok(TypeKind::Float(None)),
            _ => self.expect("<")?,
        }
        let kind = match word {
            "float" => TypeKind::Float(Some(self.unit(true)?)),
            "vector" => TypeKind::Vector(Box::new(self.ty()?), self.size()?),
            "matrix" => TypeKind::Matrix(Box::new(self.ty()?), self.size()?, self.size()?),
            "array" => TypeKind::Array(Box::new(self.ty()?), self.size()?),
            "lattice" => TypeKind::Lattice(Box::new(self.ty()?), self.size()?),
            _ => TypeKind::Table(Box::new(self.ty()?)),
        };
        self.eat(",");
        self.expect(">")?;
        Ok(kind)
    }

    /// A comma and an expression that stops before any comparison or shift, so that `>` closes the type.
    fn size(&mut self) -> Parsed<Box<Expr>> {
        if !self.eat(",") {
            return self.unexpected("`,` and a size");
        }
        Ok(Box::new(self.binary(Operator::SUM)?))
    }

    /// Between angle brackets a unit is `enclosed`. Elsewhere the first space ends it.
    pub(super) fn unit(&mut self, enclosed: bool) -> Parsed<Unit> {
        let first = self.at;
        let factors = self.unit_product(enclosed)?;
        let text = self.tokens[first..self.at]
            .iter()
            .map(|token| token.text)
            .collect();
        Ok(Unit {
            factors,
            text,
            span: self.tokens[first].span.to(self.previous()),
        })
    }

    fn unit_product(&mut self, enclosed: bool) -> Parsed<Factors> {
        let mut factors = self.unit_factor(enclosed)?;
        while self.is("*") || self.is("/") {
            let touches_both_sides =
                self.adjacent() && self.ahead(1).span.start == self.peek().span.end;
            if !enclosed && !touches_both_sides {
                break;
            }
            let divides = self.next().text == "/";
            let next = self.unit_factor(enclosed)?;
            factors.extend(
                next.into_iter()
                    .map(|(name, power)| (name, if divides { -power } else { power })),
            );
        }
        Ok(factors)
    }

    fn unit_factor(&mut self, enclosed: bool) -> Parsed<Factors> {
        let mut factors = if self.eat("1") {
            Vec::new()
        } else if self.eat("(") {
            let inner = self.nested(|parser| parser.unit_product(true))?;
            self.expect(")")?;
            inner
        } else if self.peek().kind == Kind::Name {
            vec![(self.name()?, Exponent::from(1))]
        } else {
            let error = Diagnostic::error(self.peek().span, "expected the name of a unit");
            return self.fail(error.hint(
                "a unit runs to the next space: for arithmetic, write `2 m / 3`, not `2 m/3`",
            ));
        };
        if self.is("^") && (enclosed || self.adjacent()) {
            let at = self.next().span;
            let power = self.unit_exponent()?;
            for (_, exponent) in &mut factors {
                match exponent
                    .checked_mul(&power)
                    .filter(|product| *product.numer() != i16::MIN)
                {
                    Some(product) => *exponent = product,
                    None => {
                        return self
                            .fail(Diagnostic::error(at, "this unit's exponent is too large"));
                    }
                }
            }
        }
        Ok(factors)
    }

    fn unit_exponent(&mut self) -> Parsed<Exponent> {
        let enclosed = self.eat("(");
        let sign = if self.eat("-") { -1 } else { 1 };
        let numerator = self.exponent_part(0)?;
        let denominator = if enclosed && self.eat("/") {
            self.exponent_part(1)?
        } else {
            1
        };
        if enclosed {
            self.expect(")")?;
        }
        Ok(Exponent::new(sign * numerator, denominator))
    }

    fn exponent_part(&mut self, least: i16) -> Parsed<i16> {
        match self.peek().text.parse() {
            Ok(number) if (least..=LARGEST_EXPONENT).contains(&number) => {
                self.next();
                Ok(number)
            }
            _ => self.unexpected("a unit's exponent, such as `2`, `-1` or `(1/2)`"),
        }
    }
}
