//! A plan's buffers on a device, and single submissions to them.

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::Failure;
use super::device::{Device, Shader, mapped};
use super::texture::StateTexture;
use crate::deadline::Deadline;
use crate::plan::{Binding, PAGE_WORDS, Plan, Role, Routine, TEXTURE_WIDTH, control};

pub struct Session<'a> {
    device: &'a mut Device,
    plan: &'a Plan,
    deadline: Deadline,
    shader: Shader,
    bindings: wgpu::BindGroup,
    control: Buffer,
    status: Buffer,
    record: Buffer,
    before: Buffer,
    state: Vec<Buffer>,
    /// Where the plan binds one, `state` follows it only when it is read.
    texture: Option<StateTexture>,
    backup: Vec<Buffer>,
}

#[derive(Clone, Copy)]
pub struct Submission {
    pub steps: usize,
    pub every: usize,
    pub since: usize,
    /// Keep a copy of the state as it was before, for [`Session::restore`].
    pub backs_up: bool,
    pub reads_state: bool,
}

#[derive(Default)]
pub struct Readings {
    pub status: Vec<u32>,
    /// As many frames as the submission would record if it finished every step.
    pub frames: Vec<u32>,
}

fn bytes(words: usize) -> u64 {
    4 * words as u64
}

fn buffer(device: &Device, words: usize, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes(words.max(1)),
        usage,
        mapped_at_creation: false,
    })
}

/// It holds `start`, and zeros after that.
fn storage(device: &Device, words: usize, start: &[u32]) -> Result<Buffer, Failure> {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let start: &[u8] = bytemuck::cast_slice(start);
    let features = device.device.features();
    if !features.contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS) {
        let made = buffer(device, words, usage);
        device.check()?;
        device.queue.write_buffer(&made, 0, start);
        return Ok(made);
    }
    // Mapping clears it on the host, far faster than a software driver would, and the queue need keep no copy of `start`.
    let made = device.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes(words.max(1)),
        usage: usage | BufferUsages::COPY_DST | BufferUsages::MAP_READ | BufferUsages::MAP_WRITE,
        mapped_at_creation: true,
    });
    device.check()?;
    made.get_mapped_range_mut(..)
        .map_err(|error| Failure::Machine(format!("a buffer could not be filled: {error}")))?
        .slice(..start.len())
        .copy_from_slice(start);
    made.unmap();
    Ok(made)
}

impl<'a> Session<'a> {
    /// The record buffer has room for `frames`.
    pub fn new(
        device: &'a mut Device,
        plan: &'a Plan,
        initial: &[u32],
        frames: usize,
        deadline: Deadline,
    ) -> Result<Self, Failure> {
        let shader = device.shader(plan, deadline)?;
        let control = buffer(device, plan.control.len(), BufferUsages::UNIFORM);
        let status = storage(device, plan.status_words, &[])?;
        let record = storage(device, frames * plan.frame_words, &[])?;
        let before = storage(device, plan.before_words, &[])?;
        let binds_texture = plan
            .bindings
            .iter()
            .any(|binding| binding.role == Role::Texture);
        let texture = binds_texture.then(|| StateTexture::new(device, plan.state_words));
        let whole = if binds_texture { TEXTURE_WIDTH } else { 1 };
        let mut starts = initial.chunks(PAGE_WORDS);
        let state: Vec<Buffer> = (0..plan.state_words)
            .step_by(PAGE_WORDS)
            .map(|at| {
                PAGE_WORDS
                    .min(plan.state_words - at)
                    .next_multiple_of(whole)
            })
            .map(|words| storage(device, words, starts.next().unwrap_or_default()))
            .collect::<Result<_, _>>()?;
        let mut pages = state.iter();
        let entry = |binding: &Binding| {
            let resource = match binding.role {
                Role::Control => control.as_entire_binding(),
                Role::Status => status.as_entire_binding(),
                Role::Record => record.as_entire_binding(),
                Role::Before => before.as_entire_binding(),
                Role::State => pages
                    .next()
                    .expect("a plan binds as many pages as its state has")
                    .as_entire_binding(),
                Role::Texture => wgpu::BindingResource::TextureView(
                    &texture.as_ref().expect("it was made above").view,
                ),
            };
            wgpu::BindGroupEntry {
                binding: binding.number,
                resource,
            }
        };
        let entries: Vec<_> = plan.bindings.iter().map(entry).collect();
        let bindings = device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &shader.layout,
            entries: &entries,
        });
        device.check()?;
        let mut session = Self {
            device,
            plan,
            deadline,
            shader,
            bindings,
            control,
            status,
            record,
            before,
            state,
            texture,
            backup: Vec::new(),
        };
        if let Some(texture) = &session.texture {
            let mut encoder = session.encoder();
            texture.fill(&mut encoder, &session.state[0]);
            session.finish(encoder)?;
        }
        Ok(session)
    }

    /// If the submission reads the state, that replaces `state` in place, so that the host never holds two.
    pub fn submit(
        &mut self,
        routine: &Routine,
        submission: Submission,
        state: &mut Vec<u32>,
    ) -> Result<Readings, Failure> {
        let Submission {
            steps,
            every,
            since,
            backs_up,
            reads_state,
        } = submission;
        let mut words = self.plan.control.clone();
        words[control::Word::Steps as usize] = steps as u32;
        words[control::Word::Every as usize] = every as u32;
        words[control::Word::Since as usize] = since as u32;
        self.device
            .queue
            .write_buffer(&self.control, 0, bytemuck::cast_slice(&words));
        let mut encoder = self.encoder();
        if backs_up {
            if self.backup.is_empty() {
                self.backup = self
                    .state
                    .iter()
                    .map(|page| storage(self.device, page.size() as usize / 4, &[]))
                    .collect::<Result<_, _>>()?;
            }
            copy_pages(&mut encoder, &self.state, &self.backup);
        }
        encoder.clear_buffer(&self.status, 0, None);
        encoder.copy_buffer_to_buffer(&self.state[0], 0, &self.before, 0, self.before.size());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bindings, &[]);
        for dispatch in
            std::iter::repeat_n(&routine.dispatches, if routine.repeats { steps } else { 1 })
                .flatten()
        {
            pass.set_pipeline(&self.shader.pipelines[&dispatch.entry]);
            pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
        }
        drop(pass);
        if let Some(texture) = self.texture.as_ref().filter(|_| reads_state) {
            texture.copy_out(&mut encoder, &self.state[0]);
        }
        let recorded =
            bytes((since + steps) / every * self.plan.frame_words).min(self.record.size());
        let mut stage = |from: &Buffer, size: u64| {
            (size > 0).then(|| {
                if size == from.size() && from.usage().contains(BufferUsages::MAP_READ) {
                    return from.clone();
                }
                let staging = buffer(self.device, size as usize / 4, BufferUsages::MAP_READ);
                encoder.copy_buffer_to_buffer(from, 0, &staging, 0, size);
                staging
            })
        };
        let staged: [Vec<Buffer>; 3] = [
            stage(&self.status, self.status.size())
                .into_iter()
                .collect(),
            stage(&self.record, recorded).into_iter().collect(),
            self.state
                .iter()
                .filter(|_| reads_state)
                .filter_map(|page| stage(page, page.size()))
                .collect(),
        ];
        self.finish(encoder)?;
        staged
            .iter()
            .flatten()
            .for_each(|staging| staging.map_async(wgpu::MapMode::Read, .., drop));
        self.device.wait(self.deadline)?;
        let mut readings = Readings::default();
        let [status, frames, pages] = &staged;
        read(status, &mut readings.status)?;
        read(frames, &mut readings.frames)?;
        if reads_state {
            read(pages, state)?;
            state.truncate(self.plan.state_words);
        }
        Ok(readings)
    }

    /// Undoes the last submission that backed the state up.
    pub fn restore(&mut self) -> Result<(), Failure> {
        let mut encoder = self.encoder();
        copy_pages(&mut encoder, &self.backup, &self.state);
        self.finish(encoder)
    }

    fn encoder(&self) -> CommandEncoder {
        self.device
            .device
            .create_command_encoder(&Default::default())
    }

    fn finish(&mut self, encoder: CommandEncoder) -> Result<(), Failure> {
        let commands = encoder.finish();
        self.device.check()?;
        self.device.queue.submit([commands]);
        self.device.check()
    }
}

fn copy_pages(encoder: &mut CommandEncoder, from: &[Buffer], to: &[Buffer]) {
    from.iter()
        .zip(to)
        .for_each(|(from, to)| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()));
}

fn read(buffers: &[Buffer], words: &mut Vec<u32>) -> Result<(), Failure> {
    words.clear();
    for buffer in buffers {
        words.extend_from_slice(bytemuck::cast_slice(&mapped(buffer)?));
        buffer.unmap();
    }
    Ok(())
}
