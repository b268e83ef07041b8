//! Trait's text to its syntax tree. One grammar serves laws, programs and proof cells.

pub mod ast;
mod labels;
mod lexer;
mod parser;
#[cfg(test)]
mod tests;
pub mod words;

pub use labels::{data_paths, plot_ids};
pub use parser::{parse_module, parse_proof_cell, parse_quote, parse_unit};
