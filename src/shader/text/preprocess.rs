//! Follows the lines that start with `#`: conditions, defines, includes and naga_oil's imports.

use std::collections::BTreeSet;

use super::condition;
use super::imports::{self, Dialect, Import};
use super::macros::Macros;
use super::token::{Gap, Token, TokenKind, is_at, made_up, spelled};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::shader::catalogue::Catalogue;
use crate::shader::{Define, Defines, Language};

const DEEPEST_INCLUDE: usize = 64;
const MOST_TOKENS: usize = 2_000_000;

/// In WGSL, any other word after `#` is a define that stands for its value.
const DIRECTIVES: &[&str] = &[
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "elifdef",
    "elifndef",
    "else",
    "endif",
    "define",
    "undef",
    "include",
    "import",
    "define_import_path",
    "error",
    "warning",
    "pragma",
    "version",
    "extension",
    "line",
];

#[derive(Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub imports: Vec<Import>,
    /// The file itself, and all that it includes.
    pub files: BTreeSet<FileId>,
    /// A WGSL module's own `#define`s, which hold for its imports too.
    pub defined: Vec<(String, Define)>,
    /// Includes and imports that lead nowhere. Each stops only what needs a name from it.
    pub missing: Vec<Diagnostic>,
    /// A mistake that leaves it unknown which text counts, and so stops the whole module.
    pub fault: Option<Diagnostic>,
}

pub fn preprocess(catalogue: &Catalogue, file: FileId, defines: &Defines) -> Preprocessed {
    let language = catalogue.file(file).language();
    let start = Span::new(file, 0..0);
    let mut macros = Macros::default();
    if language == Language::Glsl {
        macros.set("__VERSION__", made_up("450", start));
    }
    for (name, value) in defines.iter() {
        let spelling = match value {
            Define::Flag(true) if language == Language::Glsl => Some("1".into()),
            _ => value.spelling(),
        };
        if let Some(spelling) = spelling {
            macros.set(name, made_up(&spelling, start));
        }
    }
    let mut preprocessor = Preprocessor {
        catalogue,
        language,
        macros,
        unexpanded: Vec::new(),
        open_files: Vec::new(),
        braces: 0,
        tokens_read: 0,
        done: Preprocessed::default(),
    };
    preprocessor.read(file);
    preprocessor.flush();
    preprocessor.done
}

/// Each directive of a file with what follows it on its line, whatever the defines.
pub fn directives(tokens: &[Token]) -> impl Iterator<Item = (&Token, &[Token])> {
    let starts = (0..tokens.len()).filter(|&at| is_directive(tokens, at, Language::Wgsl));
    starts.map(|at| (&tokens[at + 1], &tokens[at + 2..directive_end(tokens, at)]))
}

/// The tokens of all other lines, whatever the defines.
pub fn without_directives(tokens: &[Token], language: Language) -> impl Iterator<Item = &Token> {
    let mut resumes_at = 0;
    let is_text = move |&at: &usize| {
        if is_directive(tokens, at, language) {
            resumes_at = directive_end(tokens, at);
        }
        at >= resumes_at
    };
    (0..tokens.len()).filter(is_text).map(|at| &tokens[at])
}

/// The path of `"a/b.glsl"` or `<a/b.glsl>`.
pub fn included_path(line: &[Token]) -> Option<String> {
    let first = line.first()?;
    if first.kind == TokenKind::Quoted {
        return Some(first.text.trim_matches('"').into());
    }
    let inside = spelled(line);
    Some(inside.strip_prefix('<')?.split_once('>')?.0.into())
}

fn is_directive(tokens: &[Token], at: usize, language: Language) -> bool {
    let is_name = |name: &Token| {
        name.gap != Gap::Line && (language == Language::Glsl || name.is_any(DIRECTIVES))
    };
    tokens[at].gap == Gap::Line && tokens[at].is("#") && tokens.get(at + 1).is_some_and(is_name)
}

/// An import goes on for as long as one of its braces is open.
fn directive_end(tokens: &[Token], hash: usize) -> usize {
    let is_import = tokens[hash + 1].is("import");
    let mut depth = 0;
    let ends = |token: &Token| {
        let goes_on = is_import && depth > 0 && !token.is_any(&["#", "fn", "struct", "@"]);
        depth += token.nesting();
        token.gap == Gap::Line && !goes_on
    };
    let length = tokens[hash + 1..].iter().position(ends);
    length.map_or(tokens.len(), |length| hash + 1 + length)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// A later branch may still be taken.
    Waiting,
    Passed,
}

struct Preprocessor<'c> {
    catalogue: &'c Catalogue,
    language: Language,
    macros: Macros,
    /// The text since the macros last changed.
    unexpanded: Vec<Token>,
    open_files: Vec<FileId>,
    braces: isize,
    tokens_read: usize,
    done: Preprocessed,
}

impl Preprocessor<'_> {
    fn fail(&mut self, error: Diagnostic) {
        self.done.fault.get_or_insert(error);
    }

    fn read(&mut self, file: FileId) {
        let tokens = self.catalogue.tokens(file, self.language);
        self.done.files.insert(file);
        self.open_files.push(file);
        self.tokens_read += tokens.len();
        let mut branches: Vec<(Branch, Span)> = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            let is_active = branches.last().is_none_or(|last| last.0 == Branch::Taken);
            if !is_directive(&tokens, at, self.language) {
                if is_active {
                    self.braces += tokens[at].nesting();
                    self.unexpanded.push(tokens[at].clone());
                }
                at += 1;
                continue;
            }
            let end = directive_end(&tokens, at);
            let place = tokens[at].span.to(tokens[end - 1].span);
            let name = &*tokens[at + 1].text;
            let line = &tokens[at + 2..end];
            match name {
                "if" | "ifdef" | "ifndef" if is_active => {
                    branches.push((self.branch(name, line, place), place));
                }
                "if" | "ifdef" | "ifndef" => branches.push((Branch::Passed, place)),
                "else" | "elif" | "elifdef" | "elifndef" | "endif" => match branches.last_mut() {
                    None => self.fail(Diagnostic::error(place, format!("`#{name}` has no `#if`"))),
                    Some(_) if name == "endif" => _ = branches.pop(),
                    Some((branch @ Branch::Waiting, _)) => *branch = self.branch(name, line, place),
                    Some((branch, _)) => *branch = Branch::Passed,
                },
                _ if is_active => self.obey(name, line, place),
                _ => {}
            }
            at = end;
        }
        if let Some((_, place)) = branches.pop() {
            self.fail(Diagnostic::error(place, "this condition has no `#endif`"));
        }
        self.open_files.pop();
    }

    fn branch(&mut self, name: &str, line: &[Token], place: Span) -> Branch {
        let holds = match (name.strip_prefix("el").unwrap_or(name), line) {
            ("se", [test, rest @ ..]) if test.is_any(&["if", "ifdef", "ifndef"]) => {
                return self.branch(&test.text, rest, place);
            }
            ("se", _) => Ok(true),
            ("if", _) => condition::holds(&self.replaced_in_condition(line), place),
            (test, [flag, ..]) => {
                Ok(self.macros.spelling(&flag.text).is_some() == (test == "ifdef"))
            }
            _ => Err(Diagnostic::error(place, format!("`#{name}` needs a name"))),
        };
        match holds {
            Ok(true) => Branch::Taken,
            Ok(false) => Branch::Waiting,
            Err(error) => {
                self.fail(error);
                Branch::Waiting
            }
        }
    }

    fn replaced_in_condition(&mut self, line: &[Token]) -> Vec<Token> {
        let mut tested = Vec::new();
        let mut rest = line;
        while let [first, after @ ..] = rest {
            let (flag, after) = match after {
                [open, flag, close, after @ ..]
                    if first.is("defined") && open.is("(") && close.is(")") =>
                {
                    (Some(flag), after)
                }
                [flag, after @ ..] if first.is("defined") => (Some(flag), after),
                _ => (None, after),
            };
            tested.push(match flag.map(|flag| self.macros.spelling(&flag.text)) {
                Some(value) => first.renamed(value.is_some().to_string()),
                None => first.clone(),
            });
            rest = after;
        }
        let mut expanded = Vec::new();
        self.macros.expand(tested, &mut expanded);
        expanded
    }

    fn obey(&mut self, name: &str, line: &[Token], place: Span) {
        self.flush();
        match (name, line) {
            ("define", _) => self.define(line, place),
            ("undef", [name, ..]) => self.macros.remove(&name.text),
            ("include", _) => self.include(line, place),
            ("import", _) if self.language == Language::Glsl => self.include(line, place),
            ("import", _) => self.import(line, place),
            ("version", [number, profile @ ..]) => {
                self.macros.set("__VERSION__", vec![number.clone()]);
                if is_at(profile, 0, "es") {
                    self.macros.set("GL_ES", made_up("1", place));
                }
            }
            ("error", _) => {
                let message = format!("`#error`: {}", spelled(line));
                self.fail(Diagnostic::error(place, message));
            }
            _ if DIRECTIVES.contains(&name) => {}
            _ => self.fail(Diagnostic::error(place, format!("there is no `#{name}`"))),
        }
    }

    fn define(&mut self, line: &[Token], place: Span) {
        match self.macros.define(line, place) {
            Err(error) => self.fail(error),
            Ok(_) if self.language == Language::Glsl => {}
            Ok(name) => {
                let value = match &*spelled(&line[1..]) {
                    "" | "true" => Define::Flag(true),
                    "false" => Define::Flag(false),
                    text => Define::Text(text.into()),
                };
                match value.spelling() {
                    Some(spelling) => self.macros.set(name, made_up(&spelling, place)),
                    None => self.macros.remove(name),
                }
                self.done.defined.push((name.into(), value));
            }
        }
    }

    fn include(&mut self, line: &[Token], place: Span) {
        let found = match included_path(line) {
            Some(path) => self.catalogue.included(&path, place),
            None => Err(Diagnostic::error(place, "expected a path in quotes")),
        };
        match found {
            Ok(file) => self.splice(file, place),
            Err(error) => self.done.missing.push(error),
        }
    }

    fn import(&mut self, line: &[Token], place: Span) {
        let imports = match imports::parse(line, place, Dialect::Oil) {
            Ok(imports) => imports,
            Err(error) => return self.done.missing.push(error),
        };
        for mut import in imports {
            let is_bare = import.path == [import.alias.clone()];
            match self.catalogue.imported_text(&import) {
                Ok(Some(file)) => {
                    if is_bare {
                        self.splice(file, place);
                    }
                    let path = &self.catalogue.file(file).path;
                    import.path[0] = format!("\"/{path}\"").into();
                }
                Ok(None) => {}
                Err(error) => self.done.missing.push(error),
            }
            self.done.imports.push(import);
        }
    }

    fn splice(&mut self, file: FileId, place: Span) {
        // Between braces a file holds statements or fields, which count each time.
        let is_repeated = self.braces <= 0 && self.done.files.contains(&file);
        if is_repeated || self.open_files.contains(&file) {
            return;
        }
        let excess = if self.open_files.len() > DEEPEST_INCLUDE {
            format!("includes nest more than {DEEPEST_INCLUDE} deep here")
        } else if self.tokens_read > MOST_TOKENS {
            format!("with its includes, the module has more than {MOST_TOKENS} tokens here")
        } else {
            return self.read(file);
        };
        self.fail(Diagnostic::error(place, excess + ", which is the limit"));
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.unexpanded);
        match self.language {
            Language::Glsl => self.macros.expand(text, &mut self.done.tokens),
            Language::Wgsl => self.substitute(&text),
        }
    }

    /// Replaces `#{NAME}` and `#NAME`, which may be part of a longer token, as in `#{COUNT}u`.
    fn substitute(&mut self, mut rest: &[Token]) {
        let is_part = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::Number);
        let output = &mut self.done.tokens;
        while let [first, after @ ..] = rest {
            let (name, last, after) = match after {
                [open, name, close, after @ ..]
                    if first.is("#") && open.is("{") && close.is("}") =>
                {
                    (name, close, after)
                }
                [name, after @ ..] if first.is("#") && name.is_word() => (name, name, after),
                _ => {
                    output.push(first.clone());
                    rest = after;
                    continue;
                }
            };
            rest = after;
            let place = first.span.to(last.span);
            let Some(mut text) = self.macros.spelling(&name.text) else {
                let message = format!("`{}` is not among the `defines`", name.text);
                output.push(Token::fault(message, place));
                continue;
            };
            if let Some(stem) = output.pop_if(|stem| first.gap == Gap::None && is_part(stem)) {
                text.insert_str(0, &stem.text);
            }
            if let [suffix, after @ ..] = rest
                && suffix.gap == Gap::None
                && (is_part(suffix) || suffix.is("."))
                && !after
                    .first()
                    .is_some_and(|next| suffix.is(".") && next.is_word())
            {
                text.push_str(&suffix.text);
                rest = after;
            }
            self.tokens_read += text.len();
            if self.tokens_read > MOST_TOKENS {
                let message = format!(
                    "the module has more than {MOST_TOKENS} tokens here, which is the limit"
                );
                self.done
                    .fault
                    .get_or_insert(Diagnostic::error(place, message));
                return;
            }
            output.extend(made_up(&text, place));
        }
    }
}
