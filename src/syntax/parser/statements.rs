//! Statements of functions, procedures and proof cells.

use std::sync::Arc;

use super::{DEEPEST_BLOCK, DEEPEST_EXPRESSION, Kind, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Expect, ExprKind, Operator, Pattern, Stmt, StmtKind, Tolerance};

/// One rounding of binary32, as a share of the scale.
const ROUNDING: f64 = f32::EPSILON as f64;

impl Parser<'_> {
    pub(super) fn proof_cell(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        while !self.at_end() {
            statements.push(self.recovering(|parser| {
                if parser.is("expect") && parser.ahead(1).text != "=" {
                    parser.expectation()
                } else if parser.at_item() {
                    Ok(StmtKind::Item(Arc::new(parser.item()?)))
                } else {
                    parser.statement()
                }
            }));
        }
        statements
    }

    fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<StmtKind>) -> Stmt {
        let from = self.at;
        let start = self.peek().span;
        self.chain = 0;
        let kind = rule(self).unwrap_or_else(|_| {
            self.recover(from);
            StmtKind::Broken
        });
        Stmt {
            kind,
            span: start.to(self.previous()),
        }
    }

    /// Statements in braces, or one without.
    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        // A function's own braces do not count as nesting.
        if self.blocks > DEEPEST_BLOCK {
            let message = format!(
                "blocks are nested more than {DEEPEST_BLOCK} deep here, which is the limit"
            );
            return self.fail(
                Diagnostic::error(self.peek().span, message)
                    .hint("move some of them into a function"),
            );
        }
        self.blocks += 1;
        let statements = if self.is("{") {
            self.braced()
        } else {
            Ok(vec![self.recovering(Self::statement)])
        };
        self.blocks -= 1;
        statements
    }

    fn braced(&mut self) -> Parsed<Vec<Stmt>> {
        let open = self.next().span;
        let errors_before = self.errors.len();
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.at_end() || self.at_function() {
                if self.errors.len() == errors_before
                    && self.tokens[self.at - 1].kind != Kind::Invalid
                {
                    self.errors
                        .push(Diagnostic::error(open, "this `{` is never closed"));
                }
                statements.push(Stmt {
                    kind: StmtKind::Broken,
                    span: open,
                });
                break;
            }
            statements.push(self.recovering(Self::statement));
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<StmtKind> {
        let token = self.peek();
        let kind = match token.text {
            "{" => return Ok(StmtKind::Block(self.block()?)),
            "if" => return self.branches(),
            "for" => return self.repetition(),
            "while" if self.ahead(1).text == "(" => {
                let error =
                    Diagnostic::error(token.span, "Trait has no `while`: every loop has a bound");
                return self.fail(error.hint("write `for (i in 0..n)` and leave it with `break`"));
            }
            "expect" if matches!(self.ahead(1).kind, Kind::Name | Kind::Integer | Kind::Float) => {
                return self.fail(Diagnostic::error(
                    token.span,
                    "`expect` stands only at the top of a `proof` cell",
                ));
            }
            "break" | "continue" | "return" => match self.next().text {
                "break" => StmtKind::Break,
                "continue" => StmtKind::Continue,
                _ => StmtKind::Return(if self.is(";") {
                    None
                } else {
                    Some(self.expression()?)
                }),
            },
            "let" | "var" => {
                self.next();
                let pattern = self.pattern()?;
                self.expect("=")?;
                StmtKind::Declare {
                    mutable: token.text == "var",
                    ty: None,
                    pattern,
                    value: Some(self.expression()?),
                }
            }
            _ if self.is("const")
                || self.at_type_keyword()
                || self.after_type_and_name().is_some() =>
            {
                let mutable = !self.eat("const");
                let ty = self.ty()?;
                let name = self.name()?;
                let value = if self.eat("=") {
                    Some(self.expression()?)
                } else {
                    None
                };
                StmtKind::Declare {
                    mutable,
                    ty: Some(ty),
                    pattern: Pattern::Name(name),
                    value,
                }
            }
            _ => self.assignment_or_call()?,
        };
        self.semicolon()?;
        Ok(kind)
    }

    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        Ok(if self.eat("(") {
            Pattern::Tuple(self.list(")", Self::name)?)
        } else {
            Pattern::Name(self.name()?)
        })
    }

    fn assignment_or_call(&mut self) -> Parsed<StmtKind> {
        let target = self.expression()?;
        let operator = match self.peek().text {
            "=" => None,
            "+=" => Some(Operator::Add),
            "-=" => Some(Operator::Subtract),
            "*=" => Some(Operator::Multiply),
            "/=" => Some(Operator::Divide),
            _ if matches!(target.kind, ExprKind::Call(..)) => return Ok(StmtKind::Call(target)),
            _ => {
                let error = Diagnostic::error(target.span, "this value is not used");
                return self.fail(error.hint("bind it with `let`, assign it, or `return` it"));
            }
        };
        self.next();
        Ok(StmtKind::Assign {
            target,
            operator,
            value: self.expression()?,
        })
    }

    fn branches(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        loop {
            let at = self.next().span;
            if arms.len() == DEEPEST_EXPRESSION {
                let message = format!(
                    "this `if` has more than {DEEPEST_EXPRESSION} arms, which is the limit"
                );
                return self
                    .fail(Diagnostic::error(at, message).hint("look the values up in an `array`"));
            }
            self.expect("(")?;
            let condition = self.expression()?;
            self.expect(")")?;
            arms.push((condition, self.block()?));
            if !self.eat("else") {
                return Ok(StmtKind::If {
                    arms,
                    otherwise: Vec::new(),
                });
            }
            if !self.is("if") {
                return Ok(StmtKind::If {
                    arms,
                    otherwise: self.block()?,
                });
            }
        }
    }

    fn repetition(&mut self) -> Parsed<StmtKind> {
        let at = self.next().span;
        if !self.eat("(") || self.ahead(1).text != "in" {
            return self.fail(Diagnostic::error(
                at,
                "a loop is written `for (i in 0..n) { … }`",
            ));
        }
        let name = self.name()?;
        self.next();
        let from = self.expression()?;
        if self.is(")") && !matches!(from.kind, ExprKind::Integer(_)) {
            self.next();
            return Ok(StmtKind::ForEach {
                name,
                condition: from,
                body: self.block()?,
            });
        }
        self.expect("..")?;
        let to = self.expression()?;
        self.expect(")")?;
        Ok(StmtKind::For {
            name,
            from,
            to,
            body: self.block()?,
        })
    }

    fn expectation(&mut self) -> Parsed<StmtKind> {
        self.next();
        let claim = self.unfiltered()?;
        let tolerance = if self.eat("within") {
            Some(self.tolerance()?)
        } else {
            None
        };
        let filter = if self.eat("where") {
            Some(self.unfiltered()?)
        } else {
            None
        };
        if self.is("within") {
            return self.fail(Diagnostic::error(
                self.peek().span,
                "`within` comes before `where`",
            ));
        }
        self.semicolon()?;
        Ok(StmtKind::Expect(Box::new(Expect {
            claim,
            tolerance,
            filter,
        })))
    }

    fn tolerance(&mut self) -> Parsed<Tolerance> {
        let amount = self.unfiltered()?;
        let share = if self.eat("%") {
            Some(0.01)
        } else {
            self.eat("roundings").then_some(ROUNDING)
        };
        let scale = if share.is_some() && self.eat("of") {
            Some(self.unfiltered()?)
        } else {
            None
        };
        Ok(Tolerance {
            amount,
            share,
            scale,
        })
    }
}
