//! What WGSL and GLSL share before either is parsed: tokens, directives, macros and imports.

pub mod condition;
pub mod imports;
mod macros;
pub mod preprocess;
pub mod token;
