//! The IR to WGSL: plans for programs, WGSL laws in, and exports out.

mod export;

mod kernel;
mod layout;
mod live;
mod schedule;
#[cfg(test)]
mod tests;
mod wgsl;

pub use export::export;
pub use kernel::{Compiled, Effort, Request, Tuning, compile, compile_traced, require_room};
pub use layout::{from_word, to_word};
pub use live::live;
pub use wgsl::Trace;

/// Checks generated WGSL as wgpu will. An error is a fault of docsite's.
pub fn validate(wgsl: &str) -> Result<(), String> {
    validate_with(wgsl, naga::valid::Capabilities::empty())
}

/// For a device with these optional features.
pub fn validate_with(wgsl: &str, capabilities: naga::valid::Capabilities) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
    validator
        .validate(&module)
        .map(drop)
        .map_err(|error| error.emit_to_string(wgsl))
}

/// The most bytes of a function's variables, or of the private ones, that every WGSL compiler must accept.
pub const PORTABLE_VARIABLE_BYTES: u32 = 8192;

/// The most bytes that the variables of any one function, or the private variables, take together.
pub fn variable_bytes(wgsl: &str) -> u32 {
    let module = naga::front::wgsl::parse_str(wgsl).expect("the shader has been run");
    let size = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx());
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module
        .functions
        .iter()
        .map(|(_, function)| function)
        .chain(entry_points);
    let locals = functions.map(|function| {
        function
            .local_variables
            .iter()
            .map(|(_, local)| size(local.ty))
            .sum()
    });
    let globals = module.global_variables.iter().map(|(_, global)| global);
    let private = globals.filter(|global| global.space == naga::AddressSpace::Private);
    locals.fold(private.map(|global| size(global.ty)).sum(), u32::max)
}
