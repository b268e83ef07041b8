//! What a shader binds, as plain data: the shapes of textures, samplers, and the bytes of texels and of buffers.

mod format;
mod layout;
mod scalars;

pub use format::{Encoding, Format};
pub use layout::Layout;
pub use scalars::{element_width, field, row_order, runtime_array, width};

use wgpu::{AddressMode, CompareFunction, FilterMode, TextureViewDimension};

/// A texel is held as four numbers, whatever its format.
pub const CHANNELS: usize = 4;

/// A texture with one level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub view: TextureViewDimension,
    /// Its width, its height, and its depth or its layers. Each face of a cube is a layer.
    pub size: [u32; 3],
    pub format: Format,
}

impl Texture {
    pub fn texels(&self) -> usize {
        let sides = self.size.iter().map(|side| *side as usize);
        sides.fold(1, usize::saturating_mul)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub filter: FilterMode,
    pub address: AddressMode,
    pub compare: Option<CompareFunction>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            filter: FilterMode::Nearest,
            address: AddressMode::ClampToEdge,
            compare: None,
        }
    }
}

/// What is bound to one of a shader's variables. `C` holds one scalar.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource<C> {
    /// Its scalars end to end, with no padding, and a matrix by columns.
    Buffer(Vec<C>),
    /// [`CHANNELS`] scalars for each texel, with x varying fastest.
    Texture(Texture, Vec<C>),
    Sampler(Sampler),
}

impl<C> Resource<C> {
    pub fn scalars(&self) -> &[C] {
        match self {
            Self::Buffer(scalars) | Self::Texture(_, scalars) => scalars,
            Self::Sampler(_) => &[],
        }
    }

    /// The same resource with other scalars.
    pub fn with<D>(&self, scalars: Vec<D>) -> Resource<D> {
        match self {
            Self::Buffer(_) => Resource::Buffer(scalars),
            Self::Texture(texture, _) => Resource::Texture(*texture, scalars),
            Self::Sampler(sampler) => Resource::Sampler(*sampler),
        }
    }

    pub fn scalars_mut(&mut self) -> &mut [C] {
        match self {
            Self::Buffer(scalars) | Self::Texture(_, scalars) => scalars,
            Self::Sampler(_) => &mut [],
        }
    }
}

/// A resource without its contents, which is enough to tell whether an adapter has room for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// With the length of its runtime-sized array, or zero.
    Buffer(usize),
    Texture(Texture),
    Sampler(Sampler),
}
