//! One device: its pipelines, and its errors turned into messages.

use std::collections::{HashMap, VecDeque};
use std::panic;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use super::Failure;
use crate::deadline::Deadline;
use crate::fingerprint::Fingerprint;
use crate::plan::{Binding, BindingType, Plan};

/// Enough for a page's proofs to share, and few enough that a large library does not fill the memory.
const MOST_SHADERS: usize = 24;
/// How long past its deadline a submission may run before its device is given up.
const GRACE: Duration = Duration::from_millis(500);

/// naga and the drivers recurse over a shader's calls and expressions.
const COMPILER_STACK_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Shader {
    wgsl: Arc<str>,
    pub layout: wgpu::BindGroupLayout,
    pub pipelines: Arc<HashMap<String, wgpu::ComputePipeline>>,
}

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The most recently used last.
    shaders: VecDeque<Shader>,
    /// Likewise, for launches.
    pipelines: VecDeque<(Fingerprint, wgpu::ComputePipeline)>,
    /// The first thing that went wrong. wgpu would panic if nothing took its errors.
    error: Arc<Mutex<Option<String>>>,
    /// It may never answer again: a submission is long past its deadline, or wgpu has given up on it.
    pub is_stuck: bool,
}

impl Device {
    pub fn new(adapter: &wgpu::Adapter) -> Result<Self, Failure> {
        let mut wanted = super::launch::wanted_features();
        // Its memory is the host's, so results can be read where they lie.
        wanted.set(
            wgpu::Features::MAPPABLE_PRIMARY_BUFFERS,
            adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        );
        let descriptor = wgpu::DeviceDescriptor {
            // The generator keeps to WebGPU's defaults, but a user's own shader may need all that the adapter has.
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Failure::Machine(format!("the adapter would not start: {error}")))?;
        let error = Arc::<Mutex<Option<String>>>::default();
        let keeper = || {
            let error = error.clone();
            move |message: String| {
                _ = error
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .get_or_insert(message)
            }
        };
        let on_error = keeper();
        let on_loss = keeper();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error(match error {
                wgpu::Error::OutOfMemory { .. } => "the adapter is out of memory".into(),
                other => format!("the adapter refused the work: {other}"),
            });
        }));
        device.set_device_lost_callback(move |_, reason| {
            on_loss(format!("the device was lost: {reason}"))
        });
        Ok(Self {
            device,
            queue,
            shaders: VecDeque::new(),
            pipelines: VecDeque::new(),
            error,
            is_stuck: false,
        })
    }

    pub fn check(&self) -> Result<(), Failure> {
        let error = self
            .error
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        error.map_or(Ok(()), |message| Err(Failure::Machine(message)))
    }

    /// Waits for all that has been submitted.
    pub fn wait(&mut self, deadline: Deadline) -> Result<(), Failure> {
        self.check()?;
        match self.poll(deadline.remaining() + GRACE)? {
            Ok(_) => self.check(),
            Err(wgpu::PollError::Timeout) => {
                self.is_stuck = true;
                Err(Failure::Timeout)
            }
            Err(error) => self.check().and(Err(Failure::Machine(format!(
                "the device stopped answering: {error}"
            )))),
        }
    }

    /// wgpu panics if a device is lost while it is waited for. This turns that into a failure.
    fn poll(
        &mut self,
        timeout: Duration,
    ) -> Result<Result<wgpu::PollStatus, wgpu::PollError>, Failure> {
        let wait = wgpu::PollType::Wait {
            submission_index: None,
            timeout: Some(timeout),
        };
        panic::catch_unwind(panic::AssertUnwindSafe(|| self.device.poll(wait))).map_err(|_| {
            self.is_stuck = true;
            Failure::Machine("the device was lost".into())
        })
    }

    pub fn has_compiled(&self, wgsl: &str) -> bool {
        self.shaders.iter().any(|shader| *shader.wgsl == *wgsl)
    }

    /// Has the driver do some work that cannot be stopped, such as compiling, and gives the device up if it is late.
    pub fn in_time<T: Send + 'static>(
        &mut self,
        deadline: Deadline,
        work: impl FnOnce(&wgpu::Device) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let device = self.device.clone();
        let (sender, receiver) = mpsc::channel();
        let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
        let worker = thread
            .spawn(move || _ = sender.send(work(&device)))
            .map_err(|error| Failure::Machine(format!("cannot start a thread: {error}")))?;
        match receiver.recv_timeout(deadline.remaining() + GRACE) {
            Ok(done) => Ok(done),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                self.is_stuck = true;
                Err(Failure::Timeout)
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
            }
        }
    }

    pub fn has_pipeline(&self, key: Fingerprint) -> bool {
        self.pipelines.iter().any(|(known, _)| *known == key)
    }

    pub fn pipeline(
        &mut self,
        key: Fingerprint,
        deadline: Deadline,
        compile: impl FnOnce(&wgpu::Device) -> wgpu::ComputePipeline + Send + 'static,
    ) -> Result<wgpu::ComputePipeline, Failure> {
        let position = self.pipelines.iter().position(|(known, _)| *known == key);
        let pipeline = match position.and_then(|index| self.pipelines.remove(index)) {
            Some((_, pipeline)) => pipeline,
            None => self.in_time(deadline, compile)?,
        };
        self.check()?;
        if self.pipelines.len() == MOST_SHADERS {
            self.pipelines.pop_front();
        }
        self.pipelines.push_back((key, pipeline.clone()));
        Ok(pipeline)
    }

    pub fn shader(&mut self, plan: &Plan, deadline: Deadline) -> Result<Shader, Failure> {
        let known = self
            .shaders
            .iter()
            .position(|shader| shader.wgsl == plan.wgsl)
            .and_then(|index| self.shaders.remove(index));
        let shader = match known {
            Some(shader) => shader,
            None => {
                let plan = plan.clone();
                self.in_time(deadline, move |device| Self::compile(device, &plan))?
            }
        };
        self.check()?;
        if self.shaders.len() == MOST_SHADERS {
            self.shaders.pop_front();
        }
        self.shaders.push_back(shader.clone());
        Ok(shader)
    }

    fn compile(device: &wgpu::Device, plan: &Plan) -> Shader {
        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entry = |binding: &Binding| wgpu::BindGroupLayoutEntry {
            binding: binding.number,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: match binding.ty {
                BindingType::Uniform => buffer(wgpu::BufferBindingType::Uniform),
                BindingType::Storage => {
                    buffer(wgpu::BufferBindingType::Storage { read_only: false })
                }
                BindingType::ReadOnlyStorage => {
                    buffer(wgpu::BufferBindingType::Storage { read_only: true })
                }
                BindingType::StorageTexture => wgpu::BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::ReadWrite,
                    format: super::texture::FORMAT,
                    view_dimension: wgpu::TextureViewDimension::D2,
                },
            },
            count: None,
        };
        let entries: Vec<_> = plan.bindings.iter().map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let layouts = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        };
        let pipeline_layout = device.create_pipeline_layout(&layouts);
        let source = wgpu::ShaderSource::Wgsl((*plan.wgsl).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        });
        let mut pipelines = HashMap::new();
        for dispatch in [&plan.start, &plan.step, &plan.show]
            .into_iter()
            .flat_map(|routine| &routine.dispatches)
        {
            pipelines.entry(dispatch.entry.clone()).or_insert_with(|| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&pipeline_layout),
                    module: &module,
                    entry_point: Some(&dispatch.entry),
                    compilation_options: Default::default(),
                    cache: None,
                })
            });
        }
        Shader {
            wgsl: plan.wgsl.clone(),
            layout,
            pipelines: Arc::new(pipelines),
        }
    }
}

/// The contents of a buffer that has been mapped for reading.
pub fn mapped(buffer: &wgpu::Buffer) -> Result<wgpu::BufferView, Failure> {
    let view = buffer.get_mapped_range(..);
    view.map_err(|error| Failure::Machine(format!("the results could not be read back: {error}")))
}
