//! Runs a user's shader with its own bindings. Their contents cross to the device once, and the writable ones back once.

mod features;
mod limits;
mod memory;
mod textures;

use std::time::Instant;

use naga::{AddressSpace, StorageAccess};

use super::Failure;
use super::device::Device;
use super::pace::Pace;
use crate::fingerprint::Fingerprint;
use crate::resource::{Form, Layout, Resource};
use crate::shader::{CASES_ABREAST, Code, Kernel, Launch};
pub use features::{require_for_text, wanted as wanted_features};
pub use limits::{interpreter_limits, require_within};
use memory::Memory;

/// A launch that an adapter is known to be able to run.
pub struct Prepared<'a> {
    launch: &'a Launch<'a>,
    kernel: Kernel,
    entries: Vec<wgpu::BindGroupLayoutEntry>,
    workgroups: [u32; 3],
    /// Tells its pipeline from any other.
    pub key: Fingerprint,
}

impl<'a> Prepared<'a> {
    pub fn new(
        launch: &'a Launch,
        resources: &[Resource<f64>],
        adapter: &wgpu::Adapter,
    ) -> Result<Self, Failure> {
        let kernel = Kernel::new(launch.code, launch.bindings).map_err(|reason| {
            Failure::Machine(format!(
                "docsite made an invalid shader, which is its own fault; please report it: {reason}"
            ))
        })?;
        features::require_for_code(&kernel.module, adapter.features())?;
        let mut forms: Vec<Form> = launch.bindings.iter().map(|bound| bound.form).collect();
        let mut workgroups = launch.workgroups;
        if let Code::Call(_) = launch.code {
            let cases =
                layout(&kernel, forms.len()).elements(resources[forms.len()].scalars().len());
            forms.push(Form::Buffer(cases));
            workgroups = [(cases as u32).div_ceil(CASES_ABREAST), 1, 1];
        }
        let types =
            (0..forms.len()).map(|index| features::binding_type(&kernel, &forms, index, adapter));
        let mut types = types.collect::<Result<Vec<_>, _>>()?;
        if kernel.reports_cuts {
            types.extend(
                [
                    AddressSpace::Uniform,
                    AddressSpace::Storage {
                        access: StorageAccess::STORE,
                    },
                ]
                .map(features::buffer_type),
            );
        }
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> = types.into_iter().zip(0..).map(entry).collect();
        let key = Fingerprint::of(&(kernel.fingerprint, &entries));
        Ok(Self {
            launch,
            kernel,
            entries,
            workgroups,
            key,
        })
    }

    pub fn run(&self, device: &mut Device, resources: &mut [Resource<f64>]) -> Result<(), Failure> {
        let launch = self.launch;
        let module = self.kernel.module.clone();
        let entries = self.entries.clone();
        let pipeline = device.pipeline(self.key, launch.deadline, move |device| {
            compile(device, module, &entries)
        })?;
        let mut memory = Memory::upload(device, self, resources)?;
        let layout = pipeline.get_bind_group_layout(0);
        let even = memory.bind_group(device, &layout);
        memory.swap(launch.swap);
        let groups = [even, memory.bind_group(device, &layout)];
        if !launch.ends_swapped() {
            memory.swap(launch.swap);
        }
        let mut pace = Pace::of_unknown_cost();
        let mut done = 0;
        while done < launch.steps {
            if launch.deadline.has_passed() {
                return Err(Failure::Timeout);
            }
            let began = Instant::now();
            let steps = pace.steps().min(launch.steps - done);
            let mut encoder = device.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for step in done..done + steps {
                let [x, y, z] = self.workgroups;
                pass.set_bind_group(0, &groups[step % 2], &[]);
                pass.dispatch_workgroups(x, y, z);
            }
            drop(pass);
            memory.submit(device, encoder, launch.deadline)?;
            pace.note_time(steps, began.elapsed());
            done += steps;
        }
        memory.download(device, self, resources)
    }

    fn is_written(&self, index: usize) -> bool {
        let bound = self.launch.bindings.get(index);
        bound.is_none_or(|bound| bound.target.is_writable(self.launch.code.linked()))
    }
}

fn layout(kernel: &Kernel, index: usize) -> Layout {
    Layout::of(
        &kernel.module,
        kernel.module.global_variables[kernel.variables[index]].ty,
    )
}

fn compile(
    device: &wgpu::Device,
    module: naga::Module,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> wgpu::ComputePipeline {
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries,
    });
    let layouts = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&layout)],
        ..Default::default()
    };
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
