//! Reads a shader's expressions into Trait's syntax tree, so that both get the same mutants.
//!
//! It takes an expression wherever one can start. What it misreads, such as a type in angle brackets, gives mutants
//! that do not compile, and those are dropped.

use std::collections::BTreeSet;

use super::changes::changes_of_statements;
use crate::diagnostic::Span;
use crate::proof::Mutant;
use crate::shader::{Defines, File, Kind, Shaders, Token, TokenKind};
use crate::syntax::ast::{Argument, Expr, ExprKind, Name, Operator, Path, Stmt, StmtKind};

const KEYWORDS: &[&str] = &[
    "let", "var", "const", "if", "else", "for", "while", "loop", "switch", "case", "return",
    "break", "do",
];
/// The starts of the names that take a type in angle brackets.
const TEMPLATES: &[&str] = &["vec", "mat", "array", "bitcast", "ptr"];
const DEEPEST_EXPRESSION: usize = 256;

/// From the loosest to the tightest. An operator with no counterpart is changed no more than Trait's `%` is.
const OPERATORS: &[&[(&str, Operator)]] = &[
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("|", Operator::Remainder),
        ("^", Operator::Remainder),
        ("&", Operator::Remainder),
        ("^^", Operator::Remainder),
    ],
    &[("==", Operator::Equal), ("!=", Operator::NotEqual)],
    &[
        ("<", Operator::Less),
        ("<=", Operator::LessOrEqual),
        (">", Operator::Greater),
        (">=", Operator::GreaterOrEqual),
    ],
    &[("<<", Operator::Remainder), (">>", Operator::Remainder)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[
        ("*", Operator::Multiply),
        ("/", Operator::Divide),
        ("%", Operator::Remainder),
    ],
];

/// Of the file's constants, and of those of its functions that are reached, under each set of defines.
pub fn changes(
    shaders: &Shaders,
    file: &File,
    defines: impl Iterator<Item = Defines>,
    reached: &BTreeSet<Span>,
) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for defines in defines {
        for item in shaders.declarations(file.id, &defines).iter() {
            if item.kind == Kind::Constant || reached.contains(&item.name_span) {
                let statements = statements(&shaders.written(item, &defines));
                mutants.extend(changes_of_statements(&statements, &file.source.text));
            }
        }
    }
    mutants.sort_by(|a, b| (a.span, &a.to).cmp(&(b.span, &b.to)));
    mutants.dedup_by(|a, b| a.span == b.span && a.to == b.to);
    mutants
}

fn statements(tokens: &[Token]) -> Vec<Stmt> {
    let mut reader = Reader {
        tokens,
        at: 0,
        depth: 0,
    };
    let mut statements = Vec::new();
    while let Some(first) = tokens.get(reader.at) {
        let start = reader.at;
        match reader.statement() {
            Some(kind) => statements.push(Stmt {
                kind,
                span: reader.since(first.span),
            }),
            None => reader.at = start + 1,
        }
    }
    statements
}

struct Reader<'t> {
    tokens: &'t [Token],
    at: usize,
    depth: usize,
}

impl<'t> Reader<'t> {
    fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.at - 1].span)
    }

    fn take(&mut self, text: &str) -> Option<&'t Token> {
        let token = self.tokens.get(self.at).filter(|token| token.is(text))?;
        self.at += 1;
        Some(token)
    }

    fn statement(&mut self) -> Option<StmtKind> {
        if self.take("return").is_some() {
            return Some(StmtKind::Return(Some(self.expression()?)));
        }
        if self.take("@").is_some() {
            // An attribute's condition is no expression of the function.
            self.at += 1;
            self.take("(")?;
            self.arguments()?;
            return Some(StmtKind::Block(Vec::new()));
        }
        let target = self.expression()?;
        let mut operators = OPERATORS.iter().copied().flatten();
        let compound = operators.find(|(symbol, _)| self.take(&format!("{symbol}=")).is_some());
        Some(match compound {
            Some(&(_, operator)) => StmtKind::Assign {
                target,
                operator: Some(operator),
                value: self.expression()?,
            },
            None => StmtKind::Call(target),
        })
    }

    fn expression(&mut self) -> Option<Expr> {
        let condition = self.binary(0)?;
        if self.take("?").is_none() {
            return Some(condition);
        }
        let then = self.nested(Self::expression)?;
        self.take(":")?;
        let otherwise = self.nested(Self::expression)?;
        Some(Expr {
            span: self.since(condition.span),
            kind: ExprKind::Conditional(condition.into(), then.into(), otherwise.into()),
        })
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        self.depth += 1;
        let expr = (self.depth < DEEPEST_EXPRESSION).then(|| read(self));
        self.depth -= 1;
        expr?
    }

    fn binary(&mut self, level: usize) -> Option<Expr> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.nested(Self::unary);
        };
        let mut left = self.binary(level + 1)?;
        while let Some((token, operator)) = operators
            .iter()
            .find_map(|(symbol, operator)| Some((self.take(symbol)?, *operator)))
        {
            let right = self.binary(level + 1)?;
            left = Expr {
                span: self.since(left.span),
                kind: ExprKind::Binary {
                    operator,
                    at: token.span,
                    left: left.into(),
                    right: right.into(),
                },
            };
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Expr> {
        let Some(sign) = ["-", "!", "+", "*", "&", "~"]
            .iter()
            .find_map(|sign| self.take(sign))
        else {
            return self.postfix();
        };
        let inner = self.nested(Self::unary)?;
        let kind = match &*sign.text {
            "-" => ExprKind::Negate(inner.into()),
            "!" => ExprKind::Not(inner.into()),
            _ => ExprKind::Index(inner.into(), Vec::new()),
        };
        Some(Expr {
            kind,
            span: self.since(sign.span),
        })
    }

    fn postfix(&mut self) -> Option<Expr> {
        let mut whole = self.primary()?;
        loop {
            let span = whole.span;
            let kind = if self.take(".").is_some() {
                ExprKind::Field(whole.into(), self.name()?)
            } else if self.take("[").is_some() {
                let index = self.expression()?;
                self.take("]")?;
                ExprKind::Index(whole.into(), vec![index])
            } else {
                return Some(whole);
            };
            whole = Expr {
                kind,
                span: self.since(span),
            };
        }
    }

    fn name(&mut self) -> Option<Name> {
        let token = self
            .tokens
            .get(self.at)
            .filter(|token| token.is_word() && !token.is_any(KEYWORDS))?;
        self.at += 1;
        Some(Name {
            text: token.text.clone(),
            span: token.span,
        })
    }

    fn primary(&mut self) -> Option<Expr> {
        let first = self.tokens.get(self.at)?;
        let kind = if first.kind == TokenKind::Number {
            self.at += 1;
            number(&first.text)
        } else if self.take("(").is_some() {
            let inner = self.expression()?;
            self.take(")")?;
            // In parentheses, a sum is one term of whatever stands around it.
            ExprKind::Index(inner.into(), Vec::new())
        } else if self.take("#").is_some() {
            let is_braced = self.take("{").is_some();
            self.name()?;
            self.at += usize::from(is_braced && self.at < self.tokens.len());
            ExprKind::Text(String::new())
        } else {
            self.named()?
        };
        Some(Expr {
            kind,
            span: self.since(first.span),
        })
    }

    fn named(&mut self) -> Option<ExprKind> {
        let mut names = vec![self.name()?];
        while self.take("::").is_some() {
            names.push(self.name()?);
        }
        let path = Path {
            span: self.since(names[0].span),
            names,
        };
        if TEMPLATES
            .iter()
            .any(|start| path.names[0].text.starts_with(start))
        {
            self.skip_template();
        }
        Some(match self.take("(") {
            Some(_) => ExprKind::Call(path, self.arguments()?),
            None => ExprKind::Path(path),
        })
    }

    /// Passes `<…>`, if it holds only what a type can.
    fn skip_template(&mut self) {
        let mut depth = 0;
        for (length, token) in self.tokens[self.at..].iter().enumerate() {
            match &*token.text {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                _ if depth > 0
                    && (token.kind != TokenKind::Symbol || token.is_any(&[",", "::"])) => {}
                _ => return,
            }
            if depth <= 0 {
                self.at += if length > 0 && depth == 0 {
                    length + 1
                } else {
                    0
                };
                return;
            }
        }
    }

    /// What follows the opening parenthesis.
    fn arguments(&mut self) -> Option<Vec<Argument>> {
        let mut arguments = Vec::new();
        while self.take(")").is_none() {
            let value = self.expression()?;
            arguments.push(Argument { name: None, value });
            self.take(",");
        }
        Some(arguments)
    }
}

/// An unsigned or hexadecimal number has no mutant, since a tenth more of it is no whole number.
fn number(text: &str) -> ExprKind {
    match text.trim_end_matches(['f', 'F', 'h']).parse() {
        Ok(value) => ExprKind::Float(value, None),
        Err(_) => ExprKind::Text(String::new()),
    }
}
