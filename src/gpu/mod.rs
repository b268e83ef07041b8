//! Runs plans with wgpu and no window. It knows nothing of Trait.

mod adapters;
mod device;
mod launch;
mod lavapipe;
mod pace;
mod run;
mod session;
mod texture;
#[cfg(target_os = "linux")]
mod workers;

pub use adapters::{Gpu, INSTALL_ADVICE, list};
pub use launch::{interpreter_limits, require_within};
pub use run::{Received, Work};

use crate::plan::Fault;

/// Why a plan did not run to its end.
#[derive(Debug)]
pub enum Failure {
    Fault(Fault),
    /// The adapter ended a loop early, even in a single step.
    Cut,
    Timeout,
    Machine(String),
}
