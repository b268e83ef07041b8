//! GLSL, read just far enough to link it, and rewritten where naga's front end takes less than drivers do.

mod copies;
mod flow;
mod rewrite;
mod split;
mod supplied;

pub use copies::copy_arguments;
pub use rewrite::{LINEAR_SAMPLER, stub};
pub use split::split;
