//! C's macros. What a macro's body adds answers for the place where the macro is used.

use std::collections::HashMap;
use std::sync::Arc;

use super::token::{Gap, Token, TokenKind, after_group, comma_separated, is_at, made_up, spelled};
use crate::diagnostic::{Diagnostic, Span};

const MOST_TOKENS_OF_A_USE: usize = 100_000;
const MOST_TOKENS_OF_A_MODULE: usize = 1_000_000;
const DEEPEST_EXPANSION: usize = 128;
const LONGEST_PASTED_TOKEN: usize = 1024;

struct Macro {
    /// `None` if it is used without parentheses.
    parameters: Option<Vec<Arc<str>>>,
    body: Vec<Token>,
}

#[derive(Default)]
pub struct Macros {
    known: HashMap<Arc<str>, Macro>,
    spent: usize,
}

impl Macros {
    pub fn set(&mut self, name: &str, body: Vec<Token>) {
        let parameters = None;
        self.known.insert(name.into(), Macro { parameters, body });
    }

    /// Reads what follows `#define`, and gives the macro's name.
    pub fn define<'t>(&mut self, line: &'t [Token], place: Span) -> Result<&'t str, Diagnostic> {
        let Some(name) = line.first().filter(|name| name.is_word()) else {
            return Err(Diagnostic::error(place, "`#define` needs a name"));
        };
        if !is_at(line, 1, "(") || line[1].gap != Gap::None {
            self.set(&name.text, line[1..].to_vec());
            return Ok(&name.text);
        }
        let end = after_group(line, 1);
        if !line[end - 1].is(")") {
            return Err(Diagnostic::error(line[1].span, "this `(` is never closed"));
        }
        let names = comma_separated(&line[2..end - 1]).filter_map(<[Token]>::first);
        let defined = Macro {
            parameters: Some(names.map(|name| name.text.clone()).collect()),
            body: line[end..].to_vec(),
        };
        self.known.insert(name.text.clone(), defined);
        Ok(&name.text)
    }

    pub fn remove(&mut self, name: &str) {
        self.known.remove(name);
    }

    /// The macro's body, if it is defined.
    pub fn spelling(&self, name: &str) -> Option<String> {
        Some(spelled(&self.known.get(name)?.body))
    }

    /// A use that cannot be expanded leaves a fault in its place.
    pub fn expand(&mut self, input: Vec<Token>, output: &mut Vec<Token>) {
        let mut input = Input {
            written: input.into_iter(),
            replaced: Vec::new(),
        };
        while let Some(token) = input.written.next() {
            if !self.known.contains_key(&token.text) {
                output.push(token);
                continue;
            }
            let mut expansion = Expansion {
                known: &self.known,
                name: token.clone(),
                active: Vec::new(),
                depth: 0,
                spent: 0,
                spent_before: self.spent,
            };
            input.replaced = vec![Piece::Token(token.clone())];
            match expansion.rescan(&mut input) {
                Ok(pieces) => output.extend(pieces.into_iter().filter_map(Piece::into_token)),
                Err(message) => output.push(Token::fault(message, token.span)),
            }
            self.spent += expansion.spent;
        }
    }
}

#[derive(Clone)]
enum Piece {
    Token(Token),
    /// A macro's name inside its own expansion, which is never expanded.
    Final(Token),
    /// The end of the innermost active macro.
    End,
}

impl Piece {
    fn into_token(self) -> Option<Token> {
        match self {
            Self::Token(token) | Self::Final(token) => Some(token),
            Self::End => None,
        }
    }
}

struct Input {
    /// What is still to be scanned again, last first.
    replaced: Vec<Piece>,
    /// The text after it, from which a macro may take its arguments.
    written: std::vec::IntoIter<Token>,
}

impl Input {
    fn opens_arguments(&self) -> bool {
        let mut waiting = self.replaced.iter().rev();
        match waiting.find(|piece| !matches!(piece, Piece::End)) {
            Some(piece) => matches!(piece, Piece::Token(token) if token.is("(")),
            None => is_at(self.written.as_slice(), 0, "("),
        }
    }
}

/// One use of a macro in the text, with all that it leads to.
struct Expansion<'m> {
    known: &'m HashMap<Arc<str>, Macro>,
    name: Token,
    active: Vec<Arc<str>>,
    depth: usize,
    spent: usize,
    spent_before: usize,
}

impl Expansion<'_> {
    fn rescan(&mut self, input: &mut Input) -> Result<Vec<Piece>, String> {
        let mut output = Vec::new();
        while let Some(piece) = input.replaced.pop() {
            match piece {
                Piece::End => _ = self.active.pop(),
                Piece::Token(token) if self.active.contains(&token.text) => {
                    output.push(Piece::Final(token));
                }
                Piece::Token(token) => match self.known.get(&token.text) {
                    Some(used) if used.parameters.is_none() || input.opens_arguments() => {
                        self.replace(&token, used, input)?;
                    }
                    _ => output.push(Piece::Token(token)),
                },
                Piece::Final(_) => output.push(piece),
            }
        }
        Ok(output)
    }

    fn spend(&mut self, tokens: usize) -> Result<(), String> {
        self.spent += tokens;
        let name = &self.name.text;
        let excess = if self.spent > MOST_TOKENS_OF_A_USE {
            format!("`{name}` expands to more than {MOST_TOKENS_OF_A_USE} tokens")
        } else if self.spent_before + self.spent > MOST_TOKENS_OF_A_MODULE {
            format!("this module's macros expand to more than {MOST_TOKENS_OF_A_MODULE} tokens")
        } else if self.active.len() + self.depth > DEEPEST_EXPANSION {
            format!("the macros of `{name}` nest more than {DEEPEST_EXPANSION} deep")
        } else {
            return Ok(());
        };
        Err(excess + ", which is the limit")
    }

    fn replace(&mut self, name: &Token, used: &Macro, input: &mut Input) -> Result<(), String> {
        self.spend(1 + used.body.len())?;
        let parameters = used.parameters.as_deref().unwrap_or(&[]);
        let arguments = match used.parameters {
            Some(_) => self.arguments(name, parameters.len(), input)?,
            None => Vec::new(),
        };
        let mut pieces: Vec<Piece> = Vec::new();
        // Whether the operand before a `##` left a token to paste on to.
        let mut has_left = false;
        for (at, token) in used.body.iter().enumerate() {
            if token.is("##") {
                continue;
            }
            let follows_paste = at > 0 && used.body[at - 1].is("##");
            let is_pasted = follows_paste || is_at(&used.body, at + 1, "##");
            let mut added = match parameters.iter().position(|name| *name == token.text) {
                Some(index) if is_pasted => arguments[index].clone(),
                Some(index) => self.expanded(arguments[index].clone())?,
                None => vec![Piece::Token(Token {
                    span: self.name.span,
                    gap: if at == 0 { name.gap } else { token.gap },
                    ..token.clone()
                })],
            };
            self.spend(added.len().saturating_sub(1))?;
            let is_empty = added.is_empty();
            if follows_paste && has_left && !is_empty {
                let operands = [pieces.pop(), Some(added.remove(0))];
                pieces.extend(self.pasted(operands)?);
            }
            has_left = !is_empty || (follows_paste && has_left);
            pieces.append(&mut added);
        }
        self.active.push(name.text.clone());
        input.replaced.push(Piece::End);
        input.replaced.extend(pieces.into_iter().rev());
        Ok(())
    }

    fn pasted(&self, operands: [Option<Piece>; 2]) -> Result<Vec<Piece>, String> {
        let tokens = operands.into_iter().flatten().filter_map(Piece::into_token);
        let text: String = tokens.map(|token| token.text.to_string()).collect();
        if text.len() > LONGEST_PASTED_TOKEN {
            return Err(format!(
                "`##` makes a token of more than {LONGEST_PASTED_TOKEN} bytes, which is the limit"
            ));
        }
        let tokens = made_up(&text, self.name.span);
        Ok(tokens.into_iter().map(Piece::Token).collect())
    }

    fn expanded(&mut self, mut argument: Vec<Piece>) -> Result<Vec<Piece>, String> {
        argument.reverse();
        let mut input = Input {
            replaced: argument,
            written: Vec::new().into_iter(),
        };
        self.depth += 1;
        let pieces = self.rescan(&mut input);
        self.depth -= 1;
        pieces
    }

    fn arguments(
        &mut self,
        name: &Token,
        wanted: usize,
        input: &mut Input,
    ) -> Result<Vec<Vec<Piece>>, String> {
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        loop {
            let next = input.replaced.pop();
            let next = next.or_else(|| input.written.next().map(Piece::Token));
            let piece =
                next.ok_or_else(|| format!("the arguments of `{}` never end", name.text))?;
            self.spend(1)?;
            let symbol = match &piece {
                Piece::End => {
                    self.active.pop();
                    continue;
                }
                Piece::Token(token) if token.kind == TokenKind::Symbol => &*token.text,
                _ => "",
            };
            depth += isize::from(symbol == "(") - isize::from(symbol == ")");
            match (symbol, depth) {
                ("(", 1) => {}
                (",", 1) | (")", 0) => arguments.push(std::mem::take(&mut argument)),
                _ => argument.push(piece),
            }
            if depth == 0 {
                break;
            }
        }
        let has_none = arguments.len() == 1 && arguments[0].is_empty();
        if arguments.len() == wanted || (wanted == 0 && has_none) {
            return Ok(arguments);
        }
        Err(format!(
            "the macro `{}` has {wanted} parameters, but is given {}",
            name.text,
            arguments.len()
        ))
    }
}
