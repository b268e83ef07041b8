// Textures of every kind.
@group(0) @binding(0) var taps: sampler;
@group(0) @binding(1) var shadow_taps: sampler_comparison;
@group(0) @binding(2) var older: texture_2d<f32>;
@group(0) @binding(3) var newer: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var bytes: texture_storage_2d_array<rgba8snorm, write>;
@group(0) @binding(5) var counts: texture_storage_3d<r32uint, read_write>;

fn flat(t: texture_2d<f32>, uv: vec2f) -> vec4f { return textureSample(t, taps, uv); }
fn shifted(t: texture_2d<f32>, uv: vec2f) -> f32 { return textureSampleLevel(t, taps, uv, 0.0, vec2i(1, -1)).r; }
fn gathered(t: texture_2d<f32>, uv: vec2f) -> vec4f { return textureGather(1, t, taps, uv); }
fn row(t: texture_1d<i32>, x: i32) -> vec4i { return textureLoad(t, x, 0); }
fn solid(t: texture_3d<f32>, at: vec3f) -> f32 { return textureSampleLevel(t, taps, at, 0.0).r; }
fn layered(t: texture_2d_array<f32>, uv: vec2f, layer: i32) -> f32 { return textureSampleLevel(t, taps, uv, layer, 0.0).r; }
fn sky(t: texture_cube<f32>, to: vec3f) -> f32 { return textureSampleLevel(t, taps, to, 0.0).r; }
fn skies(t: texture_cube_array<f32>, to: vec3f, layer: i32) -> vec2f {
  return vec2f(textureSampleLevel(t, taps, to, layer, 0.0).r, f32(textureNumLayers(t)));
}
fn depth(t: texture_depth_2d, at: vec2i) -> f32 { return textureLoad(t, at, 0); }
fn lit(t: texture_depth_2d_array, uv: vec2f, layer: i32, own: f32) -> f32 {
  return textureSampleCompareLevel(t, shadow_taps, uv, layer, own);
}
fn size(t: texture_3d<u32>) -> vec4u { return vec4u(textureDimensions(t), textureLoad(t, vec3u(1u), 0).a); }

@compute @workgroup_size(3)
fn halve(@builtin(global_invocation_id) id: vec3u) { textureStore(newer, id.xy, 0.5 * textureLoad(older, id.xy, 0)); }

@compute @workgroup_size(1)
fn paint(@builtin(global_invocation_id) id: vec3u) {
  textureStore(bytes, id.xy, id.z, vec4f(f32(id.x) / 5.0, -f32(id.z), 3.0, 0.0));
  textureStore(counts, id, textureLoad(counts, id) + id.x + 10u * id.z);
}
