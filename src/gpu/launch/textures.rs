//! Textures to a device and back.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, CommandEncoder, TextureFormat, TextureUsages};

use crate::gpu::device::Device;
use crate::resource::Texture;

/// A buffer takes a texture's rows this many bytes apart.
fn row_bytes(texture: Texture) -> u64 {
    let bytes = u64::from(texture.size[0]) * texture.format.texel_bytes() as u64;
    bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into())
}

fn extent(texture: Texture) -> wgpu::Extent3d {
    let [width, height, depth_or_array_layers] = texture.size;
    wgpu::Extent3d {
        width,
        height,
        depth_or_array_layers,
    }
}

fn rows(texture: Texture, bytes: u64) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes as u32),
        rows_per_image: Some(texture.size[1]),
    }
}

pub fn upload(
    device: &Device,
    texture: Texture,
    texels: &[f64],
    usage: TextureUsages,
) -> wgpu::Texture {
    // WebGPU copies nothing into this format, so it is drawn.
    let is_drawn = texture.format.wgpu == TextureFormat::Depth32Float;
    let filling = if is_drawn {
        TextureUsages::RENDER_ATTACHMENT
    } else {
        TextureUsages::COPY_DST
    };
    let made = device.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(texture),
        mip_level_count: 1,
        sample_count: 1,
        dimension: texture.view.compatible_texture_dimension(),
        format: texture.format.wgpu,
        usage: usage | filling,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let bytes = texture.format.encode(texels);
    if is_drawn {
        draw_depths(device, texture, &made, &bytes);
    } else {
        let row = u64::from(texture.size[0]) * texture.format.texel_bytes() as u64;
        device.queue.write_texture(
            made.as_image_copy(),
            &bytes,
            rows(texture, row),
            extent(texture),
        );
    }
    made
}

fn draw_depths(device: &Device, texture: Texture, made: &wgpu::Texture, depths: &[u8]) {
    const SHADER: &str = "
        @group(0) @binding(0) var<storage, read> depths: array<f32>;
        override width: u32;
        override height: u32;
        struct Corner { @builtin(position) place: vec4f, @location(0) @interpolate(flat) layer: u32 }
        @vertex fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) layer: u32) -> Corner {
            return Corner(vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0), layer);
        }
        @fragment fn fill(at: Corner) -> @builtin(frag_depth) f32 {
            return depths[u32(at.place.x) + width * (u32(at.place.y) + height * at.layer)];
        }";
    let gpu = &device.device;
    let module = gpu.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let [width, height, layers] = texture.size;
    let constants = [("width", width.into()), ("height", height.into())];
    let options = || wgpu::PipelineCompilationOptions {
        constants: &constants,
        ..Default::default()
    };
    let pipeline = gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: texture.format.wgpu,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: options(),
            targets: &[],
        }),
        multiview_mask: None,
        cache: None,
    });
    let source = gpu.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: depths,
        usage: wgpu::BufferUsages::STORAGE,
    });
    let bindings = gpu.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: source.as_entire_binding(),
        }],
    });
    let mut encoder = gpu.create_command_encoder(&Default::default());
    for layer in 0..layers {
        let view = made.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let depth_ops = Some(wgpu::Operations::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, layer..layer + 1);
    }
    device.queue.submit([encoder.finish()]);
}

/// The size of the buffer that [`copy_out`] fills.
pub fn copy_bytes(texture: Texture) -> u64 {
    row_bytes(texture) * u64::from(texture.size[1]) * u64::from(texture.size[2])
}

pub fn copy_out(
    encoder: &mut CommandEncoder,
    texture: Texture,
    from: &wgpu::Texture,
    buffer: &Buffer,
) {
    let to = wgpu::TexelCopyBufferInfo {
        buffer,
        layout: rows(texture, row_bytes(texture)),
    };
    encoder.copy_texture_to_buffer(from.as_image_copy(), to, extent(texture));
}

pub fn decode(texture: Texture, copied: &[u8]) -> Vec<f64> {
    let used = texture.size[0] as usize * texture.format.texel_bytes();
    let rows = copied.chunks_exact(row_bytes(texture) as usize);
    rows.flat_map(|row| texture.format.decode(&row[..used]))
        .collect()
}
