//! The IR to WGSL: plans for programs, WGSL laws in, and exports out.

mod export;

mod kernel;
mod layout;
mod live;
mod schedule;
mod wgsl;

pub use export::export;
pub use kernel::{Compiled, Effort, Request, compile, require_room};
pub use live::live;

/// Checks generated WGSL as wgpu will. An error is a fault of docsite's.
pub fn validate(wgsl: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::empty(),
    );
    validator
        .validate(&module)
        .map(drop)
        .map_err(|error| error.emit_to_string(wgsl))
}
