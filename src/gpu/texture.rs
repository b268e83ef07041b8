//! A plan's state in a storage texture, a word to a texel.

use wgpu::{Buffer, CommandEncoder, TexelCopyBufferInfo, TexelCopyBufferLayout, TextureUsages};

use super::device::Device;
use crate::plan::TEXTURE_WIDTH;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// It is copied from and to a buffer of whole rows.
pub struct StateTexture {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl StateTexture {
    pub fn new(device: &Device, words: usize) -> Self {
        let texture = device.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: TEXTURE_WIDTH as u32,
                height: words.div_ceil(TEXTURE_WIDTH) as u32,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::STORAGE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&Default::default());
        Self { texture, view }
    }

    pub fn fill(&self, encoder: &mut CommandEncoder, from: &Buffer) {
        encoder.copy_buffer_to_texture(
            in_rows(from),
            self.texture.as_image_copy(),
            self.texture.size(),
        );
    }

    pub fn copy_out(&self, encoder: &mut CommandEncoder, to: &Buffer) {
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            in_rows(to),
            self.texture.size(),
        );
    }
}

fn in_rows(buffer: &Buffer) -> TexelCopyBufferInfo<'_> {
    let layout = TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(4 * TEXTURE_WIDTH as u32),
        rows_per_image: None,
    };
    TexelCopyBufferInfo { buffer, layout }
}
