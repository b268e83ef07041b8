//! The optional features that a shader may need, and how each binding is laid out.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, ScalarKind, StorageAccess, TypeInner};
use wgpu::{
    BindingType, BufferBindingType, Features, FilterMode, SamplerBindingType, StorageTextureAccess,
    TextureFormatFeatureFlags as Can, TextureSampleType,
};

use crate::gpu::Failure;
use crate::resource::{Form, Texture};
use crate::shader::Kernel;

/// Each with what it lets a shader do, and its name in WebGPU or else in wgpu.
#[rustfmt::skip]
const OF_SHADERS: &[(Features, Capabilities, &str)] = &[
    (Features::SHADER_F16, Capabilities::SHADER_FLOAT16, "shader-f16"),
    (Features::SUBGROUP, Capabilities::SUBGROUP, "subgroups"),
    (Features::SUBGROUP_BARRIER, Capabilities::SUBGROUP_BARRIER, "subgroup-barrier"),
    (Features::SHADER_F64, Capabilities::FLOAT64, "shader-f64"),
    (Features::SHADER_I16, Capabilities::SHADER_INT16, "shader-i16"),
    (Features::SHADER_INT64, Capabilities::SHADER_INT64, "shader-int64"),
    (Features::SHADER_FLOAT32_ATOMIC, Capabilities::SHADER_FLOAT32_ATOMIC, "shader-float32-atomic"),
    (Features::TEXTURE_ATOMIC, Capabilities::TEXTURE_ATOMIC, "texture-atomic"),
    (Features::TEXTURE_FORMAT_16BIT_NORM, Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS, "texture-format-16bit-norm"),
];

/// Those that a device is given, if its adapter has them.
pub fn wanted() -> Features {
    let of_textures = Features::FLOAT32_FILTERABLE
        | Features::BGRA8UNORM_STORAGE
        | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    OF_SHADERS
        .iter()
        .fold(of_textures, |all, (feature, ..)| all | *feature)
}

fn lacks(what: String) -> Failure {
    Failure::Machine(format!(
        "this needs {what}, which the adapter does not have"
    ))
}

fn lacks_feature(name: &str) -> Failure {
    lacks(format!("the feature `{name}`"))
}

/// A kernel that calls a shader may need what the shader does.
pub fn require_for_text(wgsl: &str, features: Features) -> Result<(), Failure> {
    match naga::front::wgsl::parse_str(wgsl) {
        Ok(module) => require_for_code(&module, features),
        Err(_) => Ok(()),
    }
}

pub fn require_for_code(module: &naga::Module, features: Features) -> Result<(), Failure> {
    let is_valid = |capabilities| {
        Validator::new(ValidationFlags::all(), capabilities)
            .validate(module)
            .is_ok()
    };
    let is_needed =
        |capability| !is_valid(Capabilities::all() - capability) && is_valid(Capabilities::all());
    let mut absent = OF_SHADERS
        .iter()
        .filter(|(feature, ..)| !features.contains(*feature));
    absent
        .find(|(_, capability, _)| is_needed(*capability))
        .map_or(Ok(()), |(.., name)| Err(lacks_feature(name)))
}

/// How the resource of this index is bound.
pub fn binding_type(
    kernel: &Kernel,
    forms: &[Form],
    index: usize,
    adapter: &wgpu::Adapter,
) -> Result<BindingType, Failure> {
    let variable = &kernel.module.global_variables[kernel.variables[index]];
    Ok(
        match (forms[index], &kernel.module.types[variable.ty].inner) {
            (Form::Texture(texture), &TypeInner::Image { class, .. }) => {
                texture_type(texture, class, filtering(kernel, forms, index), adapter)?
            }
            (Form::Sampler(sampler), _) => BindingType::Sampler(match sampler.filter {
                _ if sampler.compare.is_some() => SamplerBindingType::Comparison,
                FilterMode::Linear => SamplerBindingType::Filtering,
                FilterMode::Nearest => SamplerBindingType::NonFiltering,
            }),
            _ => buffer_type(variable.space),
        },
    )
}

pub fn buffer_type(space: AddressSpace) -> BindingType {
    BindingType::Buffer {
        ty: match space {
            AddressSpace::Storage { access } => BufferBindingType::Storage {
                read_only: !access.contains(StorageAccess::STORE),
            },
            _ => BufferBindingType::Uniform,
        },
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

/// Linear, if some sampler through which the code reads this texture is.
fn filtering(kernel: &Kernel, forms: &[Form], texture: usize) -> FilterMode {
    let pairs = &kernel.info.get_entry_point(0).sampling_set;
    let filters = |(variable, form): (&_, &Form)| {
        matches!(form, Form::Sampler(sampler) if sampler.filter == FilterMode::Linear)
            && pairs
                .iter()
                .any(|pair| pair.image == kernel.variables[texture] && pair.sampler == *variable)
    };
    if kernel.variables.iter().zip(forms).any(filters) {
        FilterMode::Linear
    } else {
        FilterMode::Nearest
    }
}

/// What a device of this adapter can do with a format.
fn of_format(texture: Texture, adapter: &wgpu::Adapter) -> wgpu::TextureFormatFeatures {
    let features = adapter.features() & wanted();
    if features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
        adapter.get_texture_format_features(texture.format.wgpu)
    } else {
        texture.format.wgpu.guaranteed_format_features(features)
    }
}

fn texture_type(
    texture: Texture,
    class: ImageClass,
    filter: FilterMode,
    adapter: &wgpu::Adapter,
) -> Result<BindingType, Failure> {
    let format = texture.format;
    if !adapter.features().contains(format.wgpu.required_features()) {
        return Err(lacks(format!("the format `{}`", format.name)));
    }
    let can = of_format(texture, adapter).flags;
    let sample_type = match class {
        ImageClass::Storage { access, .. } => {
            let (access, needed, name) = match access {
                _ if access.contains(StorageAccess::ATOMIC) => {
                    (StorageTextureAccess::Atomic, Can::STORAGE_ATOMIC, "atomic")
                }
                StorageAccess::LOAD => (
                    StorageTextureAccess::ReadOnly,
                    Can::STORAGE_READ_ONLY,
                    "read",
                ),
                StorageAccess::STORE => (
                    StorageTextureAccess::WriteOnly,
                    Can::STORAGE_WRITE_ONLY,
                    "write",
                ),
                _ => (
                    StorageTextureAccess::ReadWrite,
                    Can::STORAGE_READ_WRITE,
                    "read_write",
                ),
            };
            if !can.contains(needed) {
                return Err(lacks(format!(
                    "`{name}` storage textures of the format `{}`",
                    format.name
                )));
            }
            return Ok(BindingType::StorageTexture {
                access,
                format: format.wgpu,
                view_dimension: texture.view,
            });
        }
        ImageClass::Depth { .. } => TextureSampleType::Depth,
        ImageClass::Sampled {
            kind: ScalarKind::Sint,
            ..
        } => TextureSampleType::Sint,
        ImageClass::Sampled {
            kind: ScalarKind::Uint,
            ..
        } => TextureSampleType::Uint,
        _ if filter == FilterMode::Linear && !can.contains(Can::FILTERABLE) => {
            return Err(lacks_feature("float32-filterable"));
        }
        _ => TextureSampleType::Float {
            filterable: filter == FilterMode::Linear,
        },
    };
    Ok(BindingType::Texture {
        sample_type,
        view_dimension: texture.view,
        multisampled: false,
    })
}
