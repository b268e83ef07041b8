// How bright a colour looks.
// Source: WCAG 2.2's definition of relative luminance [@wcag22].
#define_import_path colour::luminance
#import colour::srgb::decode

// The shares of red, green and blue in white.
const WEIGHTS: vec3f = vec3f(0.2126, 0.7152, 0.0722);

// Of a colour as an image stores it: 0 for black and 1 for white.
fn luminance(stored: vec3f) -> f32 {
  return dot(WEIGHTS, vec3f(decode(stored.r), decode(stored.g), decode(stored.b)));
}
