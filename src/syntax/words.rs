//! The words of Trait, for the lexer, the parser and the highlighter alike.

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "break", "const", "continue", "else", "for", "if", "in", "let", "namespace", "return", "struct", "template", "var",
    "where",
];

#[rustfmt::skip]
pub const TYPES: &[&str] = &["array", "auto", "bool", "float", "integer", "lattice", "matrix", "table", "vector", "void"];

pub const BOOLEANS: &[&str] = &["false", "true"];

/// These mean something only in their places, and are names anywhere else.
pub const UNRESERVED_KEYWORDS: &[&str] = &["host", "output"];
pub const UNRESERVED_TYPES: &[&str] = &["function", "unit", "unsigned"];

/// The clauses of an `expect`. One may follow a number, so none is a unit.
pub const CLAUSES: &[&str] = &["of", "over", "roundings", "within"];

pub fn is_reserved(word: &str) -> bool {
    [KEYWORDS, TYPES, BOOLEANS]
        .iter()
        .any(|words| words.contains(&word))
}
