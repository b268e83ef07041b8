// Turns the values that an sRGB image stores into linear light, and back.
// Source: the transfer function in WCAG 2.2's definition of relative luminance [@wcag22].
#define_import_path colour::srgb

// The stored value at which the straight part of the curve ends.
const KNEE: f32 = 0.04045;
// How steep the straight part is.
const SLOPE: f32 = 12.92;

// The light of a stored value. Both run from 0 to 1.
fn decode(stored: f32) -> f32 {
  if stored <= KNEE {
    return stored / SLOPE;
  }
  return pow((stored + 0.055) / 1.055, 2.4);
}

// The value to store for an amount of light: the inverse of [`decode`](#fn.decode).
fn encode(light: f32) -> f32 {
  if light <= KNEE / SLOPE {
    return light * SLOPE;
  }
  return 1.055 * pow(light, 1.0 / 2.4) - 0.055;
}
