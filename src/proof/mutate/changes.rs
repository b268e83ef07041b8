//! The one-place changes that can be made to a law's text. Many will not compile, and are dropped later.

use crate::diagnostic::Span;
use crate::proof::Mutant;
use crate::syntax::ast::{Argument, Expr, ExprKind, ItemKind, Module, Operator, Stmt, StmtKind};

/// Exchanging the first two arguments of these changes nothing.
const SYMMETRIC: &[&str] = &["min", "max", "dot", "distance", "clamp"];
const COUNTERPARTS: &[(&str, &str)] = &[
    ("sin", "cos"),
    ("min", "max"),
    ("sinh", "cosh"),
    ("floor", "ceil"),
    ("all", "any"),
];

pub fn changes(module: &Module, text: &str) -> Vec<Mutant> {
    let mut finder = Finder {
        text,
        found: Vec::new(),
    };
    for item in &module.items {
        match &item.kind {
            ItemKind::Function(function) => finder.statements(&function.body),
            ItemKind::Constant { value, .. } => finder.expr(value),
            _ => {}
        }
    }
    finder.found.sort_by_key(|mutant| mutant.span);
    finder.found
}

pub fn changes_of_statements(statements: &[Stmt], text: &str) -> Vec<Mutant> {
    let mut finder = Finder {
        text,
        found: Vec::new(),
    };
    finder.statements(statements);
    finder.found
}

struct Finder<'t> {
    text: &'t str,
    found: Vec<Mutant>,
}

fn opposite(operator: Operator) -> Option<Operator> {
    use Operator::*;
    // `<` for `<=` is left out: between floats, no sample of cases would tell them apart.
    let pairs = [
        (Add, Subtract),
        (Multiply, Divide),
        (Less, Greater),
        (LessOrEqual, GreaterOrEqual),
        (Equal, NotEqual),
        (And, Or),
    ];
    pairs
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .find(|(from, _)| *from == operator)
        .map(|(_, to)| to)
}

fn is_zero(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Integer(number) | ExprKind::Float(number, _) => *number == 0.0,
        ExprKind::Gather(_, parts) | ExprKind::Construct(_, parts) => {
            parts.iter().all(|part| is_zero(&part.value))
        }
        _ => false,
    }
}

fn is_one(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Integer(1.0) | ExprKind::Float(1.0, None)
    )
}

impl<'t> Finder<'t> {
    fn source(&self, span: Span) -> &'t str {
        &self.text[span.range()]
    }

    fn add(&mut self, span: Span, to: impl Into<String>) {
        self.found.push(Mutant {
            span,
            to: to.into(),
        });
    }

    /// The expression as one factor.
    fn enclosed(&self, expr: &Expr) -> String {
        let text = self.source(expr.span);
        match expr.kind {
            ExprKind::Binary {
                operator: Operator::Multiply | Operator::Divide | Operator::Power,
                ..
            } => text.into(),
            ExprKind::Binary { .. } | ExprKind::Conditional(..) | ExprKind::Where(..) => {
                format!("({text})")
            }
            _ => text.into(),
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Declare {
                    value: Some(value), ..
                }
                | StmtKind::Call(value) => self.expr(value),
                StmtKind::Assign {
                    target,
                    operator,
                    value,
                } => {
                    let between = Span {
                        start: target.span.end,
                        end: value.span.start,
                        ..target.span
                    };
                    if let Some(other) = operator.and_then(opposite) {
                        self.add(between, format!(" {}= ", other.symbol()));
                    }
                    self.expr(value);
                }
                StmtKind::If { arms, otherwise } => {
                    for (condition, body) in arms {
                        self.expr(condition);
                        self.statements(body);
                    }
                    self.statements(otherwise);
                }
                StmtKind::For { from, to, body, .. } => {
                    self.expr(from);
                    self.expr(to);
                    self.statements(body);
                }
                StmtKind::ForEach {
                    condition, body, ..
                } => {
                    self.expr(condition);
                    self.statements(body);
                }
                StmtKind::Block(body) => self.statements(body),
                StmtKind::Return(Some(value)) => {
                    self.scale_result(value);
                    self.expr(value);
                }
                _ => {}
            }
        }
    }

    fn scale_result(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Tuple(parts) => parts.iter().for_each(|part| self.scale_result(part)),
            ExprKind::Integer(_) | ExprKind::Float(..) => {}
            _ if is_zero(value) => {}
            _ => self.add(value.span, format!("1.1 * {}", self.enclosed(value))),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Integer(number) | ExprKind::Float(number, _) if *number != 0.0 => {
                let unit = if let ExprKind::Float(_, Some(unit)) = &expr.kind {
                    format!(" {}", unit.text)
                } else {
                    String::new()
                };
                let scaled: f64 = format!("{:.12e}", number * 1.1).parse().unwrap_or(*number);
                self.add(expr.span, format!("{scaled:?}{unit}"));
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) => {
                if !is_zero(inner) {
                    self.add(expr.span, self.source(inner.span));
                }
                self.expr(inner);
            }
            ExprKind::Binary {
                operator,
                at,
                left,
                right,
            } => self.binary(*operator, *at, left, right),
            ExprKind::Call(path, arguments) => {
                let name = path.text();
                let counterpart = COUNTERPARTS
                    .iter()
                    .flat_map(|(a, b)| [(a, b), (b, a)])
                    .find(|(from, _)| **from == name);
                counterpart
                    .into_iter()
                    .for_each(|(_, other)| self.add(path.span, *other));
                self.arguments(arguments, usize::from(SYMMETRIC.contains(&name.as_str())));
            }
            ExprKind::Gather(_, arguments) | ExprKind::Construct(_, arguments) => {
                self.arguments(arguments, 0)
            }
            ExprKind::Tuple(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::Index(whole, indexes) => [&**whole]
                .into_iter()
                .chain(indexes)
                .for_each(|part| self.expr(part)),
            ExprKind::Field(inner, _) | ExprKind::ShownIn(inner, _) => self.expr(inner),
            ExprKind::Conditional(condition, then, otherwise) => [condition, then, otherwise]
                .into_iter()
                .for_each(|part| self.expr(part)),
            ExprKind::Where(value, other) | ExprKind::By(value, other) => {
                [value, other].into_iter().for_each(|part| self.expr(part))
            }
            _ => {}
        }
    }

    fn binary(&mut self, operator: Operator, at: Span, left: &Expr, right: &Expr) {
        let is_sum = matches!(operator, Operator::Add | Operator::Subtract);
        let changes_nothing = if is_sum {
            is_zero(right)
        } else {
            matches!(operator, Operator::Multiply | Operator::Divide) && is_one(right)
        };
        if let Some(other) = opposite(operator).filter(|_| !changes_nothing) {
            self.add(at, other.symbol());
        }
        if is_sum && !is_zero(right) {
            self.add(
                Span {
                    start: left.span.end,
                    ..right.span
                },
                "",
            );
        }
        // In a longer sum the left side is itself a sum, whose terms are changed one by one.
        let is_first_term = !matches!(
            left.kind,
            ExprKind::Binary {
                operator: Operator::Add | Operator::Subtract,
                ..
            }
        );
        if is_sum && is_first_term && !is_zero(left) {
            self.add(
                Span {
                    end: right.span.start,
                    ..left.span
                },
                if operator == Operator::Add { "" } else { "-" },
            );
            if !matches!(left.kind, ExprKind::Negate(_)) {
                self.add(left.span, format!("-{}", self.source(left.span)));
            }
        }
        self.expr(left);
        self.expr(right);
    }

    /// Exchanges each pair of neighbours, from the given one on.
    fn arguments(&mut self, arguments: &[Argument], first_pair: usize) {
        for pair in arguments.windows(2).skip(first_pair) {
            let (a, b) = (pair[0].value.span, pair[1].value.span);
            let between = self.source(Span {
                start: a.end,
                end: b.start,
                ..a
            });
            if self.source(a) != self.source(b)
                && !(is_zero(&pair[0].value) && is_zero(&pair[1].value))
            {
                self.add(
                    a.to(b),
                    format!("{}{between}{}", self.source(b), self.source(a)),
                );
            }
        }
        arguments
            .iter()
            .for_each(|argument| self.expr(&argument.value));
    }
}
