//! A dispatch through docsite against the same through bare calls of wgpu. Both times include starting the device,
//! compiling, and the data's way there and back.

use std::time::Instant;

use wgpu::util::DeviceExt;

use super::{Cost, Project, compare};

const ELEMENTS: usize = 1 << 22;
const STEPS: usize = 100;
const LANES: usize = 256;
const ROUNDS: usize = 7;

const SHADER: &str = "@group(0) @binding(0) var<storage, read> before: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;
@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let last = arrayLength(&before) - 1u;
  BODY
}";
const STRAIGHT: &str = "next[id.x] = (before[max(id.x, 1u) - 1u] + before[id.x] + before[min(id.x + 1u, last)]) / 3.0;";
/// docsite adds a check for a loop that the driver cut short.
const LOOPED: &str = "var sum = 0.0;
  for (var k = 0u; k < 3u; k++) { sum += before[clamp(id.x + k, 1u, last + 1u) - 1u]; }
  next[id.x] = sum / 3.0;";

const PAGE: &str = "## Invariant: the mean is kept
```proof
let after = dispatch(main, workgroups = div(ELEMENTS, LANES), before = linspace(0, 1, ELEMENTS), next = buffer(ELEMENTS),
                     steps = STEPS, swap = (before, next));
expect mean(after.next) == 0.5 within 0.01%;
```";

pub fn dispatch() {
    for (what, body) in [("with no loop", STRAIGHT), ("with a loop", LOOPED)] {
        let wgsl = SHADER
            .replace("BODY", body)
            .replace("LANES", &LANES.to_string());
        let project = Project::new();
        project.write("laws/smooth.wgsl", &wgsl, &[]);
        project.write(
            "laws/smooth.md",
            PAGE,
            &[("ELEMENTS", ELEMENTS), ("STEPS", STEPS), ("LANES", LANES)],
        );
        // The two take turns, since a machine's speed drifts, and the round with the median ratio is shown.
        let mut rounds = [(); ROUNDS].map(|()| {
            let ours = project.run(&["check", "--no-cache"]).seconds;
            let began = Instant::now();
            assert!((mean_after_bare_calls(&wgsl) - 0.5).abs() < 1e-4);
            [ours, began.elapsed().as_secs_f64()]
        });
        rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let [ours, bare] = rounds[ROUNDS / 2].map(|seconds| Cost {
            seconds,
            mebibytes: 0.0,
        });
        let what = format!("2^22 elements for 100 steps, {what}, against bare wgpu");
        compare(&what, ours, bare);
    }
}

fn mean_after_bare_calls(wgsl: &str) -> f64 {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let adapter =
        pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))
            .unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let ramp: Vec<f32> = (0..ELEMENTS)
        .map(|index| index as f32 / (ELEMENTS - 1) as f32)
        .collect();
    let filled = |usage| {
        let contents = bytemuck::cast_slice(&ramp);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let buffers =
        [(); 2].map(|()| filled(wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC));
    let staging = filled(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let groups = [[0, 1], [1, 0]].map(|order: [u32; 2]| {
        let entry = |index: usize| wgpu::BindGroupEntry {
            binding: order[index],
            resource: buffers[index].as_entire_binding(),
        };
        let layout = &pipeline.get_bind_group_layout(0);
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &[0, 1].map(entry),
        })
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for step in 0..STEPS {
        pass.set_bind_group(0, &groups[step % 2], &[]);
        pass.dispatch_workgroups((ELEMENTS / LANES) as u32, 1, 1);
    }
    drop(pass);
    encoder.copy_buffer_to_buffer(&buffers[STEPS % 2], 0, &staging, 0, staging.size());
    queue.submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = staging.get_mapped_range(..).unwrap();
    let numbers: &[f32] = bytemuck::cast_slice(&bytes);
    numbers.iter().map(|number| f64::from(*number)).sum::<f64>() / ELEMENTS as f64
}
