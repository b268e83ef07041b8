// Running totals of a buffer of any length, in place. `scan_blocks` does each block of 64 items alone
// and keeps its total. Once those totals have been scanned in turn, `add_offsets` joins the blocks.
// Source: the scan by doubling that is named after Hillis and Steele.

const ROUNDS = 6u;
const LANES = 1u << ROUNDS;

@group(0) @binding(0) var<storage, read_write> items: array<u32>;
// One for each workgroup.
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;

var<workgroup> partial: array<u32, LANES>;

@compute @workgroup_size(LANES)
fn scan_blocks(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) lane: u32,
  @builtin(workgroup_id) block: vec3u,
) {
  // A lane past the end holds zero. It may not return, since every lane must reach the barriers.
  let has_item = id.x < arrayLength(&items);
  var sum = 0u;
  if has_item { sum = items[id.x]; }
  for (var round = 0u; round < ROUNDS; round++) {
    let reach = 1u << round;
    partial[lane] = sum;
    workgroupBarrier();
    if lane >= reach { sum += partial[lane - reach]; }
    workgroupBarrier();
  }
  if has_item { items[id.x] = sum; }
  if lane == LANES - 1u { totals[block.x] = sum; }
}

@compute @workgroup_size(LANES)
fn add_offsets(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) block: vec3u) {
  if id.x >= arrayLength(&items) { return; }
  if block.x > 0u { items[id.x] += totals[block.x - 1u]; }
}
