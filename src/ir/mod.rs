//! The typed intermediate representation that the checker makes and both back ends read.
//!
//! Generic functions are monomorphised by now, and `auto`, `function` and `table` parameters are gone. Reductions,
//! derivatives and snapshots are nodes, until the passes of [`lower`] replace them with plain loops, calls and steps.
//! Every value is a flat run of numbers, so a type is also a layout.

mod access;
mod build;
mod code;
pub mod compound;
mod expr;
mod function;
mod handles;
mod job;
pub mod linear;
mod live;
pub mod lower;
mod pass;
mod program;
mod rename;
pub mod rows;
mod script;
mod types;
mod walk;
mod watch;

pub use access::Access;
pub use build::*;
pub use code::Code;
pub use expr::*;
pub use function::*;
pub use handles::*;
pub use job::*;
pub use live::*;
pub use lower::Lowered;
pub use pass::*;
pub use program::*;
pub use script::*;
pub use types::*;
pub use walk::{Need, Node};
