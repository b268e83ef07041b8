//! GLSL, read just far enough to link it, and rewritten where naga's front end takes less than drivers do.

mod logic;
mod rewrite;
mod split;

pub use rewrite::{LINEAR_SAMPLER, stub};
pub use split::split;
