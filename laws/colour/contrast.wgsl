// The contrast between two colours, as accessibility guidelines measure it.
// Source: the contrast ratio of the Web Content Accessibility Guidelines [@wcag22].
#import colour::luminance::luminance

// Light from the room that the screen reflects, as a share of its white.
const FLARE: f32 = 0.05;

// From 1 for equal colours to 21 for black and white. Their order does not matter.
fn contrast(one: vec3f, other: vec3f) -> f32 {
  let first = luminance(one);
  let second = luminance(other);
  return (max(first, second) + FLARE) / (min(first, second) + FLARE);
}
