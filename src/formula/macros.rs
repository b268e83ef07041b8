//! The commands that define macros.
//!
//! They stand in for KaTeX's own, which forget a macro at the end of a group, refuse to define one again, and count
//! expansions but not their size, so that `\def\a#1{\a{#1#1}}` would take all memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use katex::ParseError;
use katex::macro_expander::MacroMap;
use katex::macros::{MacroContextInterface, MacroDefinition, MacroExpansion, MacroExpansionResult};
use katex::types::{ParseErrorKind, Token};

/// How many tokens the author's macros may give in one formula.
const MOST_TOKENS: usize = 32_000;

/// KaTeX's stream of tokens. It takes and gives lists of them last first.
type Input<'a, 'b> = &'a mut dyn MacroContextInterface<'b>;
type Read<T> = Result<T, Mistake>;
/// Reads the rest of a definition, after the macro's name.
type Definer = fn(Input<'_, '_>, Starred) -> Read<Macro>;

struct Mistake(String);

impl From<ParseError> for Mistake {
    fn from(error: ParseError) -> Self {
        Self(match *error.kind {
            ParseErrorKind::UnexpectedEndOfMacroArgument { expected } => {
                format!("a macro lacks an argument or a `{expected}`")
            }
            kind => kind.to_string(),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Starred {
    Yes,
    No,
}

#[derive(Default)]
struct Macro {
    /// The tokens that must follow its name.
    prefix: Vec<String>,
    /// For each parameter, the tokens that end it, if any.
    parameters: Vec<Vec<String>>,
    /// If the first parameter is optional.
    default: Option<Vec<Token>>,
    body: Vec<Token>,
}

/// What the macros have done in the current formula.
#[derive(Default)]
struct Usage {
    tokens: usize,
    /// KaTeX drops the errors of a macro, and calls it undefined.
    mistake: Option<String>,
}

#[derive(Clone, Default)]
pub struct Macros(Arc<Mutex<Usage>>);

impl Macros {
    pub fn install(&self, table: &mut MacroMap) {
        let definers: [(&str, Definer); 8] = [
            (r"\def", def),
            (r"\gdef", def),
            (r"\edef", expanded_def),
            (r"\xdef", expanded_def),
            (r"\newcommand", new_command),
            (r"\renewcommand", new_command),
            (r"\providecommand", new_command),
            (r"\DeclareMathOperator", math_operator),
        ];
        for (command, definer) in definers {
            let definition = self.command(move |macros, input| {
                let starred = if skip(input, "*")? {
                    Starred::Yes
                } else {
                    Starred::No
                };
                let name = name(input, command)?;
                let defined = definer(input, starred)?;
                if command != r"\providecommand" || !input.is_defined(&name) {
                    let definition =
                        macros.command(move |macros, input| macros.expand(&defined, input));
                    input.macros_mut().set(&name, Some(definition), true);
                }
                Ok(Vec::new())
            });
            table.insert(command.to_owned(), definition);
        }
    }

    pub fn broken(&self, message: String) -> MacroDefinition {
        self.command(move |_, _| Err(Mistake(message.clone())))
    }

    /// Fails with the first mistake that a macro met.
    pub fn finish_formula(&self) -> Result<(), String> {
        std::mem::take(&mut *self.usage())
            .mistake
            .map_or(Ok(()), Err)
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn command(
        &self,
        run: impl Fn(&Self, Input<'_, '_>) -> Read<Vec<Token>> + Send + Sync + 'static,
    ) -> MacroDefinition {
        let macros = self.clone();
        MacroDefinition::Function(Arc::new(move |input| match run(&macros, input) {
            Ok(mut tokens) => {
                tokens.reverse();
                Ok(MacroExpansionResult::Expansion(MacroExpansion {
                    tokens,
                    ..MacroExpansion::default()
                }))
            }
            Err(Mistake(message)) => {
                macros.usage().mistake.get_or_insert(message);
                Err(ParseError::new(ParseErrorKind::MacroDefinitionMismatch))
            }
        }))
    }

    fn spend(&self, tokens: usize) -> Read<()> {
        let mut usage = self.usage();
        usage.tokens += tokens;
        if usage.tokens > MOST_TOKENS {
            return Err(Mistake(format!(
                "its macros expand without end, or past the limit of {MOST_TOKENS} tokens"
            )));
        }
        Ok(())
    }

    fn expand(&self, called: &Macro, input: Input<'_, '_>) -> Read<Vec<Token>> {
        let arguments = called.arguments(input)?;
        self.spend(1 + called.body.len())?;
        let mut tokens = Vec::new();
        let mut body = called.body.iter();
        while let Some(token) = body.next() {
            if token.text() != "#" {
                tokens.push(token.clone());
                continue;
            }
            let number = body.next().map_or("", Token::text);
            if number == "#" {
                tokens.push(token.clone());
                continue;
            }
            let index = number
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1));
            let Some(argument) = index.and_then(|index| arguments.get(index)) else {
                return Err(Mistake(format!(
                    "a macro uses `#{number}`, which is not one of its parameters"
                )));
            };
            self.spend(argument.len())?;
            tokens.extend_from_slice(argument);
        }
        Ok(tokens)
    }
}

impl Macro {
    fn arguments(&self, input: Input<'_, '_>) -> Read<Vec<Vec<Token>>> {
        for expected in &self.prefix {
            if input.pop_token()?.text() != expected {
                return Err(Mistake(format!(
                    "a macro's definition asks for `{expected}` after its name"
                )));
            }
        }
        let mut arguments = Vec::new();
        if let Some(default) = &self.default {
            arguments.push(optional(input)?.unwrap_or_else(|| default.clone()));
        }
        for end in self.parameters.iter().skip(arguments.len()) {
            arguments.push(argument(input, Some(end))?);
        }
        Ok(arguments)
    }
}

/// `#1#2{body}`
fn def(input: Input<'_, '_>, _: Starred) -> Read<Macro> {
    let mut defined = Macro::default();
    while input.future_mut()?.text() != "{" {
        match input.pop_token()?.text() {
            "EOF" => return Err(Mistake(r"`\def` has no body in braces".into())),
            "#" => {
                defined.parameters.push(Vec::new());
                if input.pop_token()?.text() != defined.parameters.len().to_string() {
                    return Err(Mistake(
                        r"the parameters of `\def` must be `#1`, `#2` and so on".into(),
                    ));
                }
            }
            other => defined
                .parameters
                .last_mut()
                .unwrap_or(&mut defined.prefix)
                .push(other.to_owned()),
        }
    }
    defined.body = argument(input, None)?;
    Ok(defined)
}

fn expanded_def(input: Input<'_, '_>, starred: Starred) -> Read<Macro> {
    let mut defined = def(input, starred)?;
    defined.body.reverse();
    defined.body = input.expand_tokens(defined.body)?;
    Ok(defined)
}

/// `[count][default]{body}`
fn new_command(input: Input<'_, '_>, _: Starred) -> Read<Macro> {
    let count = match optional(input)?.as_deref() {
        None => Some(0),
        Some([digit]) => digit.text().parse::<usize>().ok(),
        Some(_) => None,
    };
    let count = count.ok_or_else(|| Mistake("a macro takes from 0 to 9 arguments".into()))?;
    Ok(Macro {
        prefix: Vec::new(),
        parameters: vec![Vec::new(); count],
        default: optional(input)?,
        body: argument(input, None)?,
    })
}

/// `{name}`
fn math_operator(input: Input<'_, '_>, starred: Starred) -> Read<Macro> {
    let command = match starred {
        Starred::Yes => r"\operatornamewithlimits",
        Starred::No => r"\operatorname",
    };
    let mut body = vec![Token::new(command, None), Token::new("{", None)];
    body.extend(argument(input, None)?);
    body.push(Token::new("}", None));
    Ok(Macro {
        body,
        ..Macro::default()
    })
}

fn name(input: Input<'_, '_>, command: &str) -> Read<String> {
    let mut tokens = argument(input, None)?;
    tokens.retain(|token| token.text() != " ");
    match &tokens[..] {
        [name] if name.text().starts_with('\\') => Ok(name.text().to_owned()),
        _ => Err(Mistake(format!(
            r"`{command}` must be followed by a name such as `\R`"
        ))),
    }
}

/// A group or one token; or, if `end` has any tokens, all up to them.
fn argument(input: Input<'_, '_>, end: Option<&Vec<String>>) -> Read<Vec<Token>> {
    let mut tokens = input.consume_arg(end)?.tokens;
    tokens.reverse();
    Ok(tokens)
}

/// An argument in square brackets.
fn optional(input: Input<'_, '_>) -> Read<Option<Vec<Token>>> {
    if !skip(input, "[")? {
        return Ok(None);
    }
    argument(input, Some(&vec!["]".to_owned()])).map(Some)
}

/// Whether the next token is `wanted`, which is then taken.
fn skip(input: Input<'_, '_>, wanted: &str) -> Read<bool> {
    input.consume_spaces()?;
    let found = input.future_mut()?.text() == wanted;
    if found {
        input.pop_token()?;
    }
    Ok(found)
}
