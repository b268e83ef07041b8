// The share of light that a smooth boundary between two clear materials reflects: exactly, and by
// Schlick's approximation. `cosine` is that of the angle between the ray and the normal, and `eta`
// is the refractive index beyond the boundary over the index before it.
// Source: Fresnel's equations for a dielectric; the approximation of @schlick1994 as presented in the
// Graphics Compendium, "Fresnel and Beer's Law".

// For light polarised across the plane of incidence (x) and in it (y).
fn fresnel_polarised(cosine: f32, eta: f32) -> vec2<f32> {
  let c = clamp(cosine, 0.0, 1.0);
  // By Snell's law, g is eta times the cosine of the refracted ray's angle.
  let g_squared = (eta - 1.0) * (eta + 1.0) + c * c;
  if g_squared <= 0.0 {
    // There is no refracted ray, so all the light is reflected.
    return vec2(1.0);
  }
  let g = sqrt(g_squared);
  let incident = vec2(c, eta * eta * c);
  let amplitude = (incident - g) / (incident + g);
  return amplitude * amplitude;
}

// For unpolarised light.
fn fresnel_dielectric(cosine: f32, eta: f32) -> f32 {
  return dot(fresnel_polarised(cosine, eta), vec2(0.5));
}

// For light that meets the boundary head on.
fn fresnel_head_on(eta: f32) -> f32 {
  let amplitude = (eta - 1.0) / (eta + 1.0);
  return amplitude * amplitude;
}

// For unpolarised light that enters the denser material. `head_on` is from `fresnel_head_on`.
fn fresnel_schlick(cosine: f32, head_on: f32) -> f32 {
  let x = 1.0 - clamp(cosine, 0.0, 1.0);
  let x_squared = x * x;
  return head_on + (1.0 - head_on) * x_squared * x_squared * x;
}
