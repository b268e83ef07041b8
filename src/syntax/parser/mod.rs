//! A recursive-descent parser that reports a mistake and goes on at the next statement or declaration.

mod expressions;
mod items;
mod statements;
mod types;

use unicode_normalization::UnicodeNormalization;

use super::ast::{Expr, Module, Name, Path, Stmt};
use super::lexer::{Kind, Token, tokens};
use crate::diagnostic::{Diagnostic, Span};

const DEEPEST_EXPRESSION: usize = 256;
const DEEPEST_BLOCK: usize = 32;
/// A chain such as `a + b + c` is not nested to its author, but its tree is as deep as it is long.
const LONGEST_CHAIN: usize = 2048;
/// Past this many, the text is not Trait at all.
const MOST_ERRORS: usize = 50;

pub fn parse_module(code: &str, place: Span, errors: &mut Vec<Diagnostic>) -> Module {
    parse(code, place, errors, |parser| parser.module())
}

pub fn parse_proof_cell(code: &str, place: Span, errors: &mut Vec<Diagnostic>) -> Vec<Stmt> {
    parse(code, place, errors, |parser| parser.proof_cell())
}

pub fn parse_quote(code: &str, place: Span, errors: &mut Vec<Diagnostic>) -> Option<Expr> {
    parse(code, place, errors, |parser| {
        let quoted = parser.expression().ok()?;
        if parser.at_end() {
            Some(quoted)
        } else {
            parser.unexpected("the end of the quotation").ok()
        }
    })
}

/// A unit that stands in no source file.
pub fn parse_unit(text: &str) -> Option<super::ast::Unit> {
    let mut errors = Vec::new();
    let unit = parse(text, Span::default(), &mut errors, |parser| {
        parser.unit(true).ok().filter(|_| parser.at_end())
    });
    unit.filter(|_| errors.is_empty())
}

fn parse<T>(
    code: &str,
    place: Span,
    errors: &mut Vec<Diagnostic>,
    rule: impl FnOnce(&mut Parser) -> T,
) -> T {
    let mut found = Vec::new();
    let tokens = tokens(code, place, &mut found);
    let mut parser = Parser {
        tokens,
        at: 0,
        errors: found,
        nesting: 0,
        chain: 0,
        blocks: 0,
    };
    let parsed = rule(&mut parser);
    errors.extend(parser.errors.into_iter().take(MOST_ERRORS));
    parsed
}

/// The mistake has been reported.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    errors: Vec<Diagnostic>,
    nesting: usize,
    /// How many links the chains of the current statement hold.
    chain: usize,
    blocks: usize,
}

impl<'a> Parser<'a> {
    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn previous(&self) -> Span {
        self.tokens[self.at.saturating_sub(1)].span
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    /// Whether the next token follows the last with no space between.
    fn adjacent(&self) -> bool {
        self.peek().span.start == self.previous().end
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn is(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.unexpected(&format!("`{text}`"))
        }
    }

    /// A missing `;` at a line's end is reported there, and reading goes on as if it stood.
    fn semicolon(&mut self) -> Parsed<()> {
        let next = self.peek();
        if self.eat(";") {
            Ok(())
        } else if next.kind != Kind::Invalid && (next.starts_line || next.text == "}") {
            self.errors.push(Diagnostic::error(
                self.previous(),
                "a `;` is missing after this",
            ));
            Ok(())
        } else {
            self.unexpected("`;`")
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.errors.push(error);
        Err(Reported)
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let token = self.peek();
        let found = match token.kind {
            Kind::Invalid => return Err(Reported),
            // An unclosed comment or block has swallowed the rest, and that has been said.
            Kind::End if !self.errors.is_empty() => return Err(Reported),
            Kind::End => "the end of the code".into(),
            Kind::Keyword => format!("`{}`, which is a reserved word", token.text),
            _ => format!("`{}`", token.text),
        };
        self.fail(Diagnostic::error(
            token.span,
            format!("expected {wanted}, found {found}"),
        ))
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.peek().kind == Kind::Keyword {
            return self.unexpected("a name");
        }
        self.word()
    }

    /// A name where a reserved word can be one too, as a shader's field or parameter may be.
    fn word(&mut self) -> Parsed<Name> {
        if !self.is_word(0) {
            return self.unexpected("a name");
        }
        let Token { text, span, .. } = self.next();
        // An accent is one character or two, depending on the editor.
        let text = if text.is_ascii() {
            text.into()
        } else {
            text.nfc().collect::<String>().into()
        };
        Ok(Name { text, span })
    }

    fn is_word(&self, distance: usize) -> bool {
        matches!(self.ahead(distance).kind, Kind::Name | Kind::Keyword)
    }

    fn path(&mut self) -> Parsed<Path> {
        let first = self.name()?;
        self.path_from(first)
    }

    fn path_from(&mut self, first: Name) -> Parsed<Path> {
        let start = first.span;
        let mut names = vec![first];
        while self.eat(".") {
            self.link()?;
            names.push(self.word()?);
        }
        Ok(Path {
            names,
            span: start.to(self.previous()),
        })
    }

    /// Items with commas between them, and perhaps after them, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let chain_before = self.chain;
        let mut longest = self.chain;
        while !self.eat(close) {
            // Items stand side by side, so only the longest makes the tree deeper.
            self.chain = chain_before;
            items.push(item(self)?);
            longest = longest.max(self.chain);
            if !self.eat(",") && !self.is(close) {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
        }
        self.chain = longest;
        Ok(items)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting > DEEPEST_EXPRESSION {
            let message =
                format!("this is nested more than {DEEPEST_EXPRESSION} deep, which is the limit");
            return self.fail(
                Diagnostic::error(self.peek().span, message).hint("name its parts with `let`"),
            );
        }
        self.nesting += 1;
        let parsed = rule(self);
        self.nesting -= 1;
        parsed
    }

    fn link(&mut self) -> Parsed<()> {
        self.chain += 1;
        if self.chain > LONGEST_CHAIN {
            let message = format!(
                "this expression chains more than {LONGEST_CHAIN} operations, which is the limit"
            );
            return self.fail(
                Diagnostic::error(self.peek().span, message).hint("name its parts with `let`"),
            );
        }
        Ok(())
    }

    /// Skips the statement or declaration that began at the token `from`.
    fn recover(&mut self, from: usize) {
        let failed_at = std::mem::replace(&mut self.at, from);
        let mut depth = 0usize;
        // A loop written as in C has two `;` in its head.
        let mut is_loop_head = self.is("for");
        while !self.at_end() {
            if self.is("}") && depth == 0 && self.at > from {
                return;
            }
            let token = self.next();
            match token.text {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            is_loop_head &= token.text != "{" && !self.peek().starts_line;
            let goes_on = matches!(self.peek().text, "else" | ";" | "," | ")");
            let ends = (token.text == ";" && !is_loop_head) || (token.text == "}" && !goes_on);
            if ends && depth == 0 && self.at > failed_at {
                return;
            }
        }
    }
}
