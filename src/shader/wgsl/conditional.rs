//! WESL's `@if`, `@elif` and `@else`, on declarations, members, parameters, statements and blocks.

use super::{after_attribute, after_attributes, declared_name, declares_local};
use crate::diagnostic::Diagnostic;
use crate::shader::Defines;
use crate::shader::text::condition;
use crate::shader::text::token::{Token, after_group, is_at};

const CONDITIONS: &[&str] = &["if", "elif", "else"];
/// What ends with its braces, and not with a semicolon.
const BRACED: &[&str] = &[
    "{",
    "fn",
    "struct",
    "if",
    "for",
    "while",
    "loop",
    "switch",
    "case",
    "default",
    "continuing",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Declarations,
    Statements,
    /// Members or parameters.
    List,
}

/// The inside of one pair of brackets.
struct Level {
    holds: Holds,
    /// Whether a branch of the latest `@if` here has been taken.
    is_settled: Option<bool>,
    /// Where its opening brace stands in the output, if it is a conditional block.
    block: Option<usize>,
}

/// The tokens that the defines leave, without their conditions.
pub fn choose(tokens: Vec<Token>, defines: &Defines) -> Vec<Token> {
    let is_condition = |pair: &[Token]| pair[0].is("@") && pair[1].is_any(CONDITIONS);
    if !tokens.windows(2).any(is_condition) {
        return tokens;
    }
    let mut chooser = Chooser {
        tokens: &tokens,
        defines,
        level: Level {
            holds: Holds::Declarations,
            is_settled: None,
            block: None,
        },
        outer: Vec::new(),
        output: Vec::new(),
        blocks: Vec::new(),
    };
    let mut at = 0;
    while at < tokens.len() {
        at = match tokens[at].is("@") {
            true => chooser.attributed(at),
            false => chooser.copy(at),
        };
    }
    chooser.finish()
}

struct Chooser<'t> {
    tokens: &'t [Token],
    defines: &'t Defines,
    level: Level,
    outer: Vec<Level>,
    output: Vec<Token>,
    /// The braces of each conditional block that is kept, and what it holds.
    blocks: Vec<(usize, usize, Holds)>,
}

impl Chooser<'_> {
    fn enter(&mut self, holds: Holds, block: Option<usize>) {
        let inner = Level {
            holds,
            is_settled: None,
            block,
        };
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn copy(&mut self, at: usize) -> usize {
        let token = &self.tokens[at];
        let opens_struct = at >= 2 && self.tokens[at - 2].is("struct");
        match token.nesting() {
            1 if token.is("{") && !opens_struct => self.enter(Holds::Statements, None),
            1 => self.enter(Holds::List, None),
            -1 => {
                if let Some(open) = self.level.block {
                    self.blocks
                        .push((open, self.output.len(), self.level.holds));
                }
                if let Some(outer) = self.outer.pop() {
                    self.level = outer;
                }
            }
            _ => {}
        }
        self.output.push(token.clone());
        at + 1
    }

    /// Reads a run of attributes, and skips what follows it if one of them is a condition that fails.
    fn attributed(&mut self, first: usize) -> usize {
        let tokens = self.tokens;
        let node = after_attributes(tokens, first);
        let mut others = Vec::new();
        let mut verdict = None;
        let mut at = first;
        while at < node {
            let end = after_attribute(tokens, at);
            match &tokens[at..end] {
                [_, name, test @ ..] if name.is_any(CONDITIONS) => {
                    // What an `@else` has ruled out, an `@if` after it cannot bring back.
                    if verdict != Some(false) {
                        verdict = Some(self.decide(name, test).unwrap_or_else(|error| {
                            others.push(Token::fault(error.message, name.span));
                            true
                        }));
                    }
                }
                attribute => others.extend_from_slice(attribute),
            }
            at = end;
        }
        if verdict == Some(false) {
            return self.after_node(node);
        }
        self.output.append(&mut others);
        if verdict.is_some() && is_at(tokens, node, "{") {
            self.enter(self.level.holds, Some(self.output.len()));
            self.output.push(tokens[node].clone());
            return node + 1;
        }
        node
    }

    fn decide(&mut self, name: &Token, test: &[Token]) -> Result<bool, Diagnostic> {
        match self.level.is_settled {
            _ if name.is("if") => {}
            Some(true) => return Ok(false),
            Some(false) => {}
            None => {
                let message = format!("`@{}` has no `@if`", name.text);
                return Err(Diagnostic::error(name.span, message));
            }
        }
        let flag = |token: &Token| match token.is_word() && self.is_defined(token) {
            true => token.renamed("true"),
            false => token.clone(),
        };
        let test: Vec<Token> = test.iter().map(flag).collect();
        if let Some(operator) = test
            .iter()
            .find(|token| !token.is_word() && !token.is_any(&["(", ")", "!", "&&", "||"]))
        {
            let message = format!(
                "`@if` combines flags, so it cannot have `{}`",
                operator.text
            );
            return Err(Diagnostic::error(operator.span, message));
        }
        let holds = name.is("else") || condition::holds(&test, name.span)?;
        self.level.is_settled = Some(holds);
        Ok(holds)
    }

    fn is_defined(&self, flag: &Token) -> bool {
        self.defines.spelling(&flag.text).is_some()
    }

    /// The index after the declaration, member, parameter or statement that starts at `start`.
    fn after_node(&self, start: usize) -> usize {
        let tokens = self.tokens;
        let is_braced = tokens.get(start).is_some_and(|first| first.is_any(BRACED));
        let is_listed = self.level.holds == Holds::List;
        let mut templates = 0;
        let mut at = start;
        while let Some(token) = tokens.get(at) {
            match &*token.text {
                ")" | "]" | "}" => return at,
                "(" | "[" | "{" => {
                    at = after_group(tokens, at);
                    if is_braced && token.is("{") && !is_at(tokens, at, "else") {
                        return at;
                    }
                    continue;
                }
                ";" => return at + 1,
                "," if is_listed && templates <= 0 => return at + 1,
                "<" => templates += 1,
                ">" => templates -= 1,
                ">>" => templates -= 2,
                _ => {}
            }
            at += 1;
        }
        at
    }

    /// A conditional block is no scope of its own where the code after it uses what it declares.
    fn finish(mut self) -> Vec<Token> {
        let mut output: Vec<Option<Token>> = self.output.into_iter().map(Some).collect();
        self.blocks
            .sort_by_key(|&(open, ..)| std::cmp::Reverse(open));
        for (open, close, holds) in self.blocks {
            if holds != Holds::Statements || declares_for_later(&output, open, close) {
                output[open] = None;
                output[close] = None;
            }
        }
        output.into_iter().flatten().collect()
    }
}

fn declares_for_later(output: &[Option<Token>], open: usize, close: usize) -> bool {
    let inside: Vec<Token> = output[open + 1..close].iter().flatten().cloned().collect();
    let mut depth = 0;
    let declared = inside.iter().enumerate().filter_map(|(at, token)| {
        depth += token.nesting();
        (depth == 0 && declares_local(token)).then(|| declared_name(&inside, at))?
    });
    let names: Vec<usize> = declared.collect();
    names
        .into_iter()
        .any(|name| is_used(&inside[name].text, &output[close + 1..]))
}

/// Whether the rest of a function uses this name where it has not declared it anew.
fn is_used(name: &str, rest: &[Option<Token>]) -> bool {
    let mut depth = 0;
    let mut hidden_from = None;
    let mut previous: Option<&Token> = None;
    for token in rest.iter().flatten().take_while(|token| !token.is("fn")) {
        depth += isize::from(token.is("{")) - isize::from(token.is("}"));
        hidden_from = hidden_from.filter(|&from| from <= depth);
        if token.is(name) && hidden_from.is_none() {
            match previous {
                Some(keyword) if declares_local(keyword) => hidden_from = Some(depth),
                Some(dot) if dot.is(".") => {}
                _ => return true,
            }
        }
        previous = Some(token);
    }
    false
}
