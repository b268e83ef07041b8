//! Refuses a launch that is past an adapter's limits, before anything is allocated.

use naga::{AddressSpace, ImageClass, TypeInner};
use wgpu::{Limits, TextureViewDimension};

use crate::resource::{Form, Layout, Texture};
use crate::shader::{Bound, Code, Launch, Linked};

/// WebGPU's defaults, with the workgroups and the numbers of bindings that desktop GPUs allow.
pub fn interpreter_limits() -> Limits {
    Limits {
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_compute_workgroup_size_y: 1024,
        max_compute_workgroup_storage_size: 32 << 10,
        max_storage_buffers_per_shader_stage: 64,
        max_uniform_buffers_per_shader_stage: 64,
        max_sampled_textures_per_shader_stage: 64,
        max_storage_textures_per_shader_stage: 64,
        max_samplers_per_shader_stage: 64,
        ..Limits::default()
    }
}

/// `needs` finishes the sentence "this needs 70000 …".
fn within(amount: u64, limit: impl Into<u64>, needs: &str) -> Result<(), String> {
    match limit.into() {
        limit if amount <= limit => Ok(()),
        limit => Err(format!(
            "this needs {amount} {needs}, and the adapter's limit is {limit}"
        )),
    }
}

const AXES: [&str; 3] = ["x", "y", "z"];

/// Fails with a message that gives the limit.
pub fn require_within(launch: &Launch, limits: &Limits) -> Result<(), String> {
    let linked = launch.code.linked();
    if let Code::EntryPoint(_) = launch.code {
        for (count, axis) in launch.workgroups.into_iter().zip(AXES) {
            within(
                count.into(),
                limits.max_compute_workgroups_per_dimension,
                &format!("workgroups along {axis}"),
            )?;
        }
        workgroup(linked, limits)?;
    }
    for bound in launch.bindings {
        match bound.form {
            Form::Buffer(elements) => buffer(linked, bound, elements, limits)?,
            Form::Texture(texture) => texture_size(&bound.name, texture, limits)?,
            Form::Sampler(_) => {}
        }
    }
    counts(launch, limits)
}

fn workgroup(linked: &Linked, limits: &Limits) -> Result<(), String> {
    let module = &linked.module;
    let size = module.entry_points[0].workgroup_size.map(u64::from);
    let largest = [
        limits.max_compute_workgroup_size_x,
        limits.max_compute_workgroup_size_y,
        limits.max_compute_workgroup_size_z,
    ];
    for axis in 0..3 {
        within(
            size[axis],
            largest[axis],
            &format!("invocations along {} in a workgroup", AXES[axis]),
        )?;
    }
    within(
        size.iter().product(),
        limits.max_compute_invocations_per_workgroup,
        "invocations in a workgroup",
    )?;
    let shared = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
    let bytes = shared.map(|(_, variable)| {
        u64::from(module.types[variable.ty].inner.size(module.to_ctx())).next_multiple_of(16)
    });
    within(
        bytes.sum(),
        limits.max_compute_workgroup_storage_size,
        "bytes of workgroup memory",
    )
}

fn buffer(linked: &Linked, bound: &Bound, elements: usize, limits: &Limits) -> Result<(), String> {
    let module = &linked.module;
    let (ty, space) = bound.target.declared(linked);
    let limit = match space {
        AddressSpace::Uniform => limits.max_uniform_buffer_binding_size,
        _ => limits.max_storage_buffer_binding_size,
    };
    let limit = limit.min(limits.max_buffer_size);
    let needs = format!("bytes for `{}`", bound.name);
    within(
        module.types[ty].inner.size(module.to_ctx()).into(),
        limit,
        &needs,
    )?;
    within(Layout::of(module, ty).bytes(elements), limit, &needs)
}

fn texture_size(name: &str, texture: Texture, limits: &Limits) -> Result<(), String> {
    let flat = limits.max_texture_dimension_2d;
    let largest = match texture.view {
        TextureViewDimension::D1 => [limits.max_texture_dimension_1d, 1, 1],
        TextureViewDimension::D3 => [limits.max_texture_dimension_3d; 3],
        _ => [flat, flat, limits.max_texture_array_layers],
    };
    for axis in 0..3 {
        within(
            texture.size[axis].into(),
            largest[axis],
            &format!("texels along {} for `{name}`", AXES[axis]),
        )?;
    }

    let bytes = super::textures::copy_bytes(texture);
    within(
        bytes,
        limits.max_buffer_size,
        &format!("bytes to copy `{name}`"),
    )
}

fn counts(launch: &Launch, limits: &Limits) -> Result<(), String> {
    let linked = launch.code.linked();
    // A kernel with a loop has a buffer of each kind for itself, and a call has one for its cases.
    let own = u64::from(linked.has_loop());
    let mut uniforms = own;
    let mut buffers = own + u64::from(matches!(launch.code, Code::Call(_)));
    let [mut sampled, mut stored, mut samplers] = [0; 3];
    for bound in launch.bindings {
        let (ty, space) = bound.target.declared(linked);
        let count = match (space, &linked.module.types[ty].inner) {
            (AddressSpace::Uniform, _) => &mut uniforms,
            (
                _,
                TypeInner::Image {
                    class: ImageClass::Storage { .. },
                    ..
                },
            ) => &mut stored,
            (_, TypeInner::Image { .. }) => &mut sampled,
            (_, TypeInner::Sampler { .. }) => &mut samplers,
            _ => &mut buffers,
        };
        *count += 1;
    }
    within(
        uniforms,
        limits.max_uniform_buffers_per_shader_stage,
        "uniform buffers",
    )?;
    within(
        buffers,
        limits.max_storage_buffers_per_shader_stage,
        "storage buffers",
    )?;
    within(
        sampled,
        limits.max_sampled_textures_per_shader_stage,
        "sampled textures",
    )?;
    within(
        stored,
        limits.max_storage_textures_per_shader_stage,
        "storage textures",
    )?;
    within(samplers, limits.max_samplers_per_shader_stage, "samplers")
}
