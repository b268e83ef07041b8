//! The trees of paths that follow naga_oil's `#import` and WESL's `import`.

use std::sync::Arc;

use super::token::{Token, TokenKind, is_at};
use crate::diagnostic::{Diagnostic, Span};

const LONGEST_PATH: usize = 64;

/// The names between `::`. The first may be a file's path, in quotes.
pub type Path = Vec<Arc<str>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Modules may not import each other in a cycle.
    Oil,
    Wesl,
}

/// One leaf of a tree: a module, or an item of one.
#[derive(Clone, Debug)]
pub struct Import {
    pub path: Path,
    /// What the importing module calls it.
    pub alias: Arc<str>,
    pub span: Span,
    pub dialect: Dialect,
}

/// `tokens` follow the keyword, which stands at `place`.
pub fn parse(tokens: &[Token], place: Span, dialect: Dialect) -> Result<Vec<Import>, Diagnostic> {
    let mut parser = Parser {
        tokens,
        at: 0,
        place,
        dialect,
        imports: Vec::new(),
    };
    parser.list(&Path::new(), 0)?;
    parser.take(";");
    if parser.at < tokens.len() {
        return Err(parser.expected("the end of the import"));
    }
    Ok(parser.imports)
}

struct Parser<'t> {
    tokens: &'t [Token],
    at: usize,
    place: Span,
    dialect: Dialect,
    imports: Vec<Import>,
}

impl<'t> Parser<'t> {
    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.tokens.get(self.at).or(self.tokens.last());
        let span = found.map_or(self.place, |token| token.span);
        Diagnostic::error(span, format!("expected {what}"))
    }

    fn take(&mut self, text: &str) -> bool {
        let is_there = is_at(self.tokens, self.at, text);
        self.at += usize::from(is_there);
        is_there
    }

    fn is_at_name(&self) -> bool {
        let next = self.tokens.get(self.at);
        next.is_some_and(|token| matches!(token.kind, TokenKind::Word | TokenKind::Quoted))
    }

    fn name(&mut self) -> Result<&'t Token, Diagnostic> {
        if !self.is_at_name() {
            return Err(self.expected("the name of a module or of an item"));
        }
        self.at += 1;
        Ok(&self.tokens[self.at - 1])
    }

    fn list(&mut self, prefix: &Path, depth: usize) -> Result<(), Diagnostic> {
        self.tree(prefix.clone(), depth)?;
        while self.take(",") && (self.is_at_name() || is_at(self.tokens, self.at, "{")) {
            self.tree(prefix.clone(), depth)?;
        }
        Ok(())
    }

    fn tree(&mut self, mut path: Path, depth: usize) -> Result<(), Diagnostic> {
        let first = self.at;
        loop {
            if path.len().max(depth) >= LONGEST_PATH {
                return Err(self.expected(&format!("a path of at most {LONGEST_PATH} names")));
            }
            if self.take("{") {
                if !is_at(self.tokens, self.at, "}") {
                    self.list(&path, depth + 1)?;
                }
                if !self.take("}") {
                    return Err(self.expected("`,` or `}`"));
                }
                return Ok(());
            }
            path.push(self.name()?.text.clone());
            if !self.take("::") {
                break;
            }
        }
        let last = &self.tokens[self.at - 1];
        let alias = if self.take("as") { self.name()? } else { last };
        // naga_oil's first releases wrote `#import a::b c, d`.
        if self.dialect == Dialect::Oil && depth == 0 && self.is_at_name() {
            return self.list(&path, depth + 1);
        }
        self.imports.push(Import {
            path,
            alias: alias.text.clone(),
            span: self.tokens[first].span.to(last.span),
            dialect: self.dialect,
        });
        Ok(())
    }
}
