//! GLSL, read just far enough to link it, and rewritten where naga's front end takes less than drivers do.

mod copies;
mod flow;
mod late;
mod rewrite;
mod split;
mod supplied;
mod words;

pub use copies::copy_arguments;
pub use late::{with_setter, with_start};
pub use rewrite::{LINEAR_SAMPLER, stub};
pub use split::split;
pub use words::{disguised, restore_names, undisguised};
