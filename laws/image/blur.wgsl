// A Gaussian blur along one axis of a texture. Two passes, across and then down, blur it in the plane.
// Past an edge, the texel at the edge stands in.
// Source: the separability of the Gaussian, derived on this page.

struct Blur {
  // One texel along the axis: (1, 0) or (0, 1).
  axis: vec2i,
  // In texels.
  deviation: f32,
  // How many texels are read on each side.
  radius: i32,
}

@group(0) @binding(0) var<uniform> blur: Blur;
@group(0) @binding(1) var sharp: texture_2d<f32>;
@group(0) @binding(2) var soft: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn blur_along(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(sharp);
  if id.x >= size.x { return; }
  if id.y >= size.y { return; }
  var sum = vec4f();
  var weights = 0.0;
  for (var k = -blur.radius; k <= blur.radius; k++) {
    let z = f32(k) / blur.deviation;
    let weight = exp(-0.5 * z * z);
    let tap = vec2i(id.xy) + k * blur.axis; // equivalent: the bell is symmetric
    let place = clamp(tap, vec2i(), vec2i(size) - 1);
    sum += weight * textureLoad(sharp, place, 0);
    weights += weight;
  }
  textureStore(soft, id.xy, sum / weights);
}
