// Buffers of every shape.
struct Header { origin: vec3f, limit: f32, depths: array<f32> }
struct Counted { used: atomic<u32>, turn: mat2x3f, slots: array<vec3f> }
struct Wide { head: u32, body: array<u32, 5000> }
struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u }

override WIDTH = 4u;
override SCALE: f32;
override LAST = WIDTH - 1u;

@group(0) @binding(0) var<storage, read> header: Header;
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(3) @binding(90) var<storage, read_write> counted: Counted;
@group(0) @binding(1) var<storage, read> older: array<i32>;
@group(0) @binding(2) var<storage, read_write> newer: array<i32>;
@group(0) @binding(3) var<storage, read_write> wide: Wide;
@group(0) @binding(4) var<storage, read_write> cells: array<atomic<i32>, 9>;
@group(0) @binding(5) var<uniform> steps: array<vec4f, 2>;
var<immediate> offset: f32;
var<workgroup> tile: array<f32, WIDTH>;
var<workgroup> chosen: f32;
var<private> calls = 10.0;

@compute @workgroup_size(1)
fn measure() {
  counted.slots[0] = header.origin + f32(arrayLength(&header.depths));
  counted.turn[1] = counted.turn * vec2f(1.0, 10.0);
  atomicStore(&counted.used, arrayLength(&counted.slots));
}

@compute @workgroup_size(WIDTH)
fn mirror(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  tile[lane] = data[id.x];
  if lane == 0u { chosen = SCALE; }
  let scale = workgroupUniformLoad(&chosen);
  data[id.x] = scale * tile[LAST - lane];
}

@compute @workgroup_size(2, 1, 2)
fn stamp(ids: Ids, @builtin(num_workgroups) groups: vec3u) {
  calls += 1.0;
  let id = ids.group * vec3u(2u, 1u, 2u) + ids.local;
  data[id.x + 2u * groups.x * (id.y + groups.y * id.z)] = f32(id.x + 10u * id.y + 100u * id.z) + calls * offset + steps[1].z;
}

@compute @workgroup_size(1)
fn fibonacci() { newer[0] = older[1]; newer[1] = older[0] + older[1]; }

@compute @workgroup_size(50)
fn widen(@builtin(global_invocation_id) id: vec3u) { wide.body[id.x] += wide.head * id.x; }

@compute @workgroup_size(8)
fn atomics(@builtin(local_invocation_index) lane: u32) {
  let n = i32(lane) + 1;
  atomicAdd(&cells[0], n);
  atomicSub(&cells[1], n);
  atomicMin(&cells[2], -n);
  atomicMax(&cells[3], n);
  atomicAnd(&cells[4], ~(1 << lane));
  atomicOr(&cells[5], 1 << lane);
  atomicXor(&cells[6], 3 << lane);
  if atomicCompareExchangeWeak(&cells[7], 99, 5).exchanged { atomicAdd(&cells[7], 1000); }
  if lane == 3u { atomicStore(&cells[8], atomicExchange(&cells[8], 1) * 2); }
}

fn depth_at(i: u32, scale: ptr<function, f32>) -> bool { *scale *= header.depths[i]; return *scale < header.limit; }
fn push(value: f32) -> u32 { let slot = atomicAdd(&counted.used, 1u); counted.slots[slot].x = value; return slot; }
fn put(i: u32, value: f32) { data[i] = value; }
