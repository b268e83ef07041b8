//! Writes the statements that the compiler adds to a program, with Rust's operators for the arithmetic.

use super::{Expr, ExprKind, Locals, Op, Stmt, Type};
use crate::diagnostic::Span;
use crate::plan::FaultKind;

/// A block of statements that is being written.
pub struct Code<'a> {
    pub locals: &'a mut Locals,
    pub statements: Vec<Stmt>,
}

impl<'a> Code<'a> {
    pub fn new(locals: &'a mut Locals) -> Self {
        Self {
            locals,
            statements: Vec::new(),
        }
    }

    pub fn bind(&mut self, name: &str, value: Expr) -> Expr {
        if value.as_constant().is_some() {
            return value;
        }
        let variable = self.locals.named(name.into(), value.ty.clone());
        let read = variable.read();
        self.statements.push(Stmt::Let(variable, value));
        read
    }

    pub fn var(&mut self, name: &str, value: Expr) -> Expr {
        let variable = self.locals.named(name.into(), value.ty.clone());
        let read = variable.read();
        self.statements.push(Stmt::Var(variable, value));
        read
    }

    pub fn assign(&mut self, place: &Expr, value: Expr) {
        self.statements.push(Stmt::Assign(place.clone(), value));
    }

    /// Faults at `span` unless the condition holds.
    pub fn require(&mut self, condition: Expr, kind: FaultKind, span: Span) {
        self.bind("holds", condition.unary(Op::Require(kind)).at(span));
    }

    fn nested(&mut self, fill: impl FnOnce(&mut Code)) -> Vec<Stmt> {
        let mut inner = Code::new(self.locals);
        fill(&mut inner);
        inner.statements
    }

    pub fn when(&mut self, condition: Expr, fill: impl FnOnce(&mut Code)) {
        let then = self.nested(fill);
        self.statements.push(Stmt::If(condition, then, Vec::new()));
    }

    pub fn break_if(&mut self, condition: Expr) {
        self.when(condition, |code| code.statements.push(Stmt::Break));
    }

    pub fn repeat(
        &mut self,
        name: &str,
        [from, to]: [Expr; 2],
        fill: impl FnOnce(&mut Code, Expr),
    ) {
        let to = self.locals.share(to, &mut self.statements);
        let counter = self.locals.named(name.into(), Type::Integer);
        let body = self.nested(|code| {
            fill(code, counter.read());
            // Lavapipe runs a whole turn, with every lane masked off, after the test at a loop's head has failed.
            code.break_if((counter.read() + 1).at_least(&to));
        });
        self.statements
            .push(Stmt::For(counter, Box::new([from, to]), body));
    }

    /// The statements, and then this value.
    pub fn giving(self, value: Expr) -> Expr {
        Expr::block(self.statements, value)
    }
}

impl From<i32> for Expr {
    fn from(number: i32) -> Self {
        Self::constant(Type::Integer, [f64::from(number)], Span::default())
    }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Self {
        Self::float(number)
    }
}

impl From<&Expr> for Expr {
    fn from(value: &Expr) -> Self {
        value.clone()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident,)*) => {$(
        impl<R: Into<Expr>> std::ops::$operator<R> for Expr {
            type Output = Expr;

            fn $method(self, right: R) -> Expr {
                self.with(Op::$op, right.into())
            }
        }

        impl<R: Into<Expr>> std::ops::$operator<R> for &Expr {
            type Output = Expr;

            fn $method(self, right: R) -> Expr {
                self.clone().with(Op::$op, right.into())
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    BitAnd bitand BitAnd,
    BitOr bitor BitOr,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
}

impl Expr {
    pub fn below(&self, other: impl Into<Expr>) -> Expr {
        self.clone().compared(Op::Less, other.into())
    }

    pub fn above(&self, other: impl Into<Expr>) -> Expr {
        self.clone().compared(Op::Greater, other.into())
    }

    pub fn at_least(&self, other: impl Into<Expr>) -> Expr {
        self.clone().compared(Op::GreaterOrEqual, other.into())
    }

    pub fn equals(&self, other: impl Into<Expr>) -> Expr {
        self.clone().compared(Op::Equal, other.into())
    }

    pub fn or(self, other: Expr) -> Expr {
        self.choose(Self::bool(true), other)
    }

    pub fn min(&self, other: impl Into<Expr>) -> Expr {
        self.clone().with(Op::Min, other.into())
    }

    pub fn max(&self, other: impl Into<Expr>) -> Expr {
        self.clone().with(Op::Max, other.into())
    }

    pub fn abs(&self) -> Expr {
        self.clone().unary(Op::Abs)
    }

    /// A float rounded down to an integer. It faults on a NaN.
    pub fn floored(&self) -> Expr {
        Self::apply(
            Op::ToInteger,
            vec![self.clone().unary(Op::Floor)],
            Type::Integer,
        )
    }

    /// The two sides, if it is a `&&`.
    pub fn as_conjunction(&mut self) -> Option<[&mut Expr; 2]> {
        let ExprKind::Choose(parts) = &mut self.kind else {
            return None;
        };
        let [left, right, otherwise] = &mut **parts;
        let is_false = matches!(otherwise.ty, Type::Bool) && otherwise.as_number() == Some(0.0);
        is_false.then_some([left, right])
    }
}
