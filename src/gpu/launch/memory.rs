//! A launch's buffers, textures and samplers on a device.

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, Buffer, BufferUsages, CommandEncoder, TextureUsages};

use super::{Prepared, layout, textures};
use crate::deadline::Deadline;
use crate::gpu::Failure;
use crate::gpu::device::{Device, mapped};
use crate::resource::Resource;

enum Held {
    Buffer(Buffer),
    Texture(wgpu::Texture, wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub struct Memory {
    /// One for each binding of the kernel.
    held: Vec<Held>,
    /// Holds 2, which no driver can know when it compiles.
    two: Buffer,
    /// Not zero once the adapter has ended a loop early.
    cut: Buffer,
}

fn filled(device: &Device, contents: &[u8]) -> Buffer {
    // A swap may put any buffer behind either kind of binding.
    let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
    device
        .device
        .create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
}

fn staging(device: &Device, size: u64) -> Buffer {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    device.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Submits the commands, and maps the buffers that they fill.
fn finish<'b>(
    device: &mut Device,
    encoder: CommandEncoder,
    read: impl IntoIterator<Item = &'b Buffer>,
    deadline: Deadline,
) -> Result<(), Failure> {
    let commands = encoder.finish();
    device.check()?;
    device.queue.submit([commands]);
    device.check()?;
    read.into_iter()
        .for_each(|buffer| buffer.map_async(wgpu::MapMode::Read, .., drop));
    device.wait(deadline)
}

fn texture_usage(prepared: &Prepared, index: usize) -> TextureUsages {
    let own = |index: usize| match prepared.entries[index].ty {
        BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::Atomic,
            ..
        } => {
            TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC | TextureUsages::COPY_SRC
        }
        BindingType::StorageTexture { .. } => {
            TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC
        }
        _ => TextureUsages::TEXTURE_BINDING,
    };
    match prepared.launch.swap {
        Some([a, b]) if index == a || index == b => own(a) | own(b),
        _ => own(index),
    }
}

impl Memory {
    pub fn upload(
        device: &Device,
        prepared: &Prepared,
        resources: &[Resource<f64>],
    ) -> Result<Self, Failure> {
        let hold = |(index, resource): (usize, &Resource<f64>)| match resource {
            Resource::Buffer(scalars) => Held::Buffer(filled(
                device,
                &layout(&prepared.kernel, index).encode(scalars),
            )),
            Resource::Texture(texture, texels) => {
                let made =
                    textures::upload(device, *texture, texels, texture_usage(prepared, index));
                let view = made.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(texture.view),
                    ..Default::default()
                });
                Held::Texture(made, view)
            }
            Resource::Sampler(sampler) => {
                Held::Sampler(device.device.create_sampler(&wgpu::SamplerDescriptor {
                    address_mode_u: sampler.address,
                    address_mode_v: sampler.address,
                    address_mode_w: sampler.address,
                    mag_filter: sampler.filter,
                    min_filter: sampler.filter,
                    compare: sampler.compare,
                    ..Default::default()
                }))
            }
        };
        let mut held: Vec<Held> = resources.iter().enumerate().map(hold).collect();
        let [two, cut] = [2u32, 0].map(|word| filled(device, &word.to_le_bytes()));
        if prepared.kernel.reports_cuts {
            held.extend([two.clone(), cut.clone()].map(Held::Buffer));
        }
        device.check().map(|()| Self { held, two, cut })
    }

    pub fn swap(&mut self, pair: Option<[usize; 2]>) {
        if let Some([a, b]) = pair {
            self.held.swap(a, b);
        }
    }

    pub fn bind_group(&self, device: &Device, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let entries = self
            .held
            .iter()
            .zip(0..)
            .map(|(held, binding)| wgpu::BindGroupEntry {
                binding,
                resource: match held {
                    Held::Buffer(buffer) => buffer.as_entire_binding(),
                    Held::Texture(_, view) => BindingResource::TextureView(view),
                    Held::Sampler(sampler) => BindingResource::Sampler(sampler),
                },
            });
        let entries: Vec<_> = entries.collect();
        device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    /// Waits for some steps, and fails unless they ran to their end.
    pub fn submit(
        &self,
        device: &mut Device,
        mut encoder: CommandEncoder,
        deadline: Deadline,
    ) -> Result<(), Failure> {
        let status = staging(device, 8);
        encoder.copy_buffer_to_buffer(&self.cut, 0, &status, 0, 4);
        // The last command is the mark of completion.
        encoder.copy_buffer_to_buffer(&self.two, 0, &status, 4, 4);
        finish(device, encoder, [&status], deadline)?;
        match mapped(&status)?[..] {
            [0, 0, 0, 0, 2, ..] => Ok(()),
            [_, _, _, _, 2, ..] => Err(Failure::Cut),
            _ => Err(Failure::Machine(
                "the adapter dropped a dispatch without running it".into(),
            )),
        }
    }

    pub fn download(
        &self,
        device: &mut Device,
        prepared: &Prepared,
        resources: &mut [Resource<f64>],
    ) -> Result<(), Failure> {
        let mut encoder = device.device.create_command_encoder(&Default::default());
        let mut copies = Vec::new();
        for index in (0..resources.len()).filter(|index| prepared.is_written(*index)) {
            let copy = match (&self.held[index], &resources[index]) {
                (Held::Texture(from, _), Resource::Texture(texture, _)) => {
                    let copy = staging(device, textures::copy_bytes(*texture));
                    textures::copy_out(&mut encoder, *texture, from, &copy);
                    copy
                }
                (Held::Buffer(from), _) => {
                    let copy = staging(device, from.size());
                    encoder.copy_buffer_to_buffer(from, 0, &copy, 0, from.size());
                    copy
                }
                _ => unreachable!("a sampler is not written"),
            };
            copies.push((index, copy));
        }
        finish(
            device,
            encoder,
            copies.iter().map(|(_, copy)| copy),
            prepared.launch.deadline,
        )?;
        for (index, copy) in &copies {
            let bytes = mapped(copy)?;
            match &mut resources[*index] {
                Resource::Texture(texture, texels) => *texels = textures::decode(*texture, &bytes),
                resource => layout(&prepared.kernel, *index).decode(&bytes, resource.scalars_mut()),
            }
        }
        Ok(())
    }
}
