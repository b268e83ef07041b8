//! Trait's text to its syntax tree. One grammar serves laws, programs and proof cells.

pub mod ast;
mod lexer;
mod parser;
pub mod words;

pub use parser::{parse_module, parse_proof_cell, parse_quote};
