//! Runs shaders on the host. naga's IR is compiled to scalar instructions, which a machine runs in any [`Arithmetic`]:
//! binary32, binary64, intervals around every result that WGSL allows, or one chosen set of allowed results.

mod allowance;
mod arithmetic;
mod chosen;
mod compile;
mod dispatch;
mod intervals;
mod launch;
mod machine;
mod operation;
mod program;
mod races;
mod range;
mod sampling;
#[cfg(test)]
mod tests;

pub use arithmetic::{Arithmetic, Binary32, Binary64, Cell, Fault};
pub use chosen::{Choice, Chosen, Lean};
pub use compile::{Author, Role, Source, Unsupported, compile_call, compile_entry_point};
pub use dispatch::Order;
pub use intervals::{Interval, Intervals};
pub use launch::{compile, launch};
pub use machine::{Budget, Halt, Machine};
pub use operation::FloatOp;
pub use program::{Program, Site};
pub use range::Range;
