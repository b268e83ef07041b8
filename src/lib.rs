//! A documentation-site generator that proves GPU kernels before it publishes them.

mod check;
mod citation;
mod cli;
mod codegen;
mod data;
mod deadline;
mod diagnostic;
mod emulate;
mod fingerprint;
mod formula;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod gpu;
mod html;
mod interpret;
mod ir;
mod output;
mod plan;
mod plot;
mod project;
mod proof;
mod resource;
mod shader;
mod simd;
mod site;
mod syntax;
mod units;
mod workspace;

pub use cli::run;
