// Trait's own functions. Blank lines part the items, and a shader gets only those that it uses.
// The manual states the bound of each elementary function. Adapters' own differ by thousands of roundings.

// Zero, but not to the shader compiler, as a kernel sets it from a buffer.
var<private> trait_zero: u32;

// Stops the compiler from regrouping arithmetic across this value.
fn trait_hold(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ trait_zero); }

fn trait_infinity() -> f32 { return bitcast<f32>(0x7f800000u | trait_zero); }

fn trait_nan() -> f32 { return bitcast<f32>(0x7fc00000u | trait_zero); }

// Compilers assume that `x != x` is false, so this reads the bits.
fn trait_is_nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }

fn trait_is_finite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u; }

// WGSL's own give the other operand for a NaN, which would hide it.
fn trait_min(a: f32, b: f32) -> f32 { return select(min(a, b), a + b, trait_is_nan(a) | trait_is_nan(b)); }

fn trait_max(a: f32, b: f32) -> f32 { return select(max(a, b), a + b, trait_is_nan(a) | trait_is_nan(b)); }

fn trait_sign(x: f32) -> f32 { return select(sign(x), x, trait_is_nan(x)); }

fn trait_sign_unsigned(x: u32) -> u32 { return min(x, 1u); }

fn trait_times_root(factor: f32, x: f32) -> f32 { return factor * sqrt(x); }

// The top three bits of the exponent.
fn trait_binade(x: f32) -> u32 { return bitcast<u32>(x) & 0x70000000u; }

// A power of two that brings the floats of this binade within 2^16 of 1.
fn trait_scaling(binade: u32) -> f32 { return bitcast<f32>(0x77000000u - binade); }

fn trait_unscaling(binade: u32) -> f32 { return bitcast<f32>(0x08000000u + binade); }

fn trait_shift_left(a: i32, count: i32) -> i32 { return a << (bitcast<u32>(count) & 31u); }

fn trait_shift_right(a: i32, count: i32) -> i32 { return a >> (bitcast<u32>(count) & 31u); }

fn trait_shift_left_unsigned(a: u32, count: u32) -> u32 { return a << (count & 31u); }

fn trait_shift_right_unsigned(a: u32, count: u32) -> u32 { return a >> (count & 31u); }

// The row that this invocation is working on.
var<private> trait_row: i32;

// The place of the first fault, counted from 1, and the row that met it. Zero if there has been none.
var<private> trait_fault: vec2u;

// If that fault was an index out of range, the index and the length.
var<private> trait_fault_numbers: vec2i;

fn trait_require(holds: bool, site: u32) {
  trait_fault = select(vec2u(site, u32(trait_row)), trait_fault, holds | (trait_fault.x != 0u));
}

fn trait_required(holds: bool, site: u32) -> bool {
  trait_require(holds, site);
  return holds;
}

fn trait_bound(index: i32, count: i32, site: u32) -> i32 {
  let inside = u32(index) < u32(count);
  trait_fault_numbers = select(vec2i(index, count), trait_fault_numbers, trait_fault.x != 0u);
  trait_require(inside, site);
  return select(0, index, inside);
}

fn trait_divisor(divisor: i32, site: u32) -> i32 {
  trait_require(divisor != 0, site);
  return divisor;
}

fn trait_divisor_unsigned(divisor: u32, site: u32) -> u32 {
  trait_require(divisor != 0u, site);
  return divisor;
}

// Rounds down. It avoids the signed `%`, which some drivers get wrong.
fn trait_quotient(a: i32, b: i32) -> i32 {
  let towards_zero = a / b;
  let rest = a - towards_zero * b;
  return towards_zero - i32((rest != 0) & ((rest ^ b) < 0));
}

fn trait_remainder(a: i32, b: i32) -> i32 { return a - trait_quotient(a, b) * b; }

// The quotient, rounded down, and a remainder of the divisor's sign that is smaller than it. A division may be off
// by a rounding, so the first guess is corrected, and what is left is kept in range.
fn trait_divided(a: f32, b: f32) -> vec2f {
  let size = abs(b);
  let largest = bitcast<f32>(bitcast<u32>(size) - 1u);
  let guess = floor(abs(a) / size);
  let rough = trait_hold(abs(a) - size * guess);
  let correction = f32(rough >= size) - f32(rough < 0.0);
  let turns = guess + correction;
  let rest = clamp(rough - size * correction, 0.0, largest);
  let opposed = select(vec2f(-turns, rest), vec2f(-turns - 1.0, min(size - rest, largest)), rest > 0.0);
  let both = select(vec2f(turns, rest), opposed, (a < 0.0) != (b < 0.0));
  let is_defined = trait_is_finite(a) & trait_is_finite(b) & (size > 0.0);
  return select(vec2f(floor(a / b), trait_nan()), vec2f(both.x, trait_signed(both.y, b)), is_defined);
}

fn trait_div(a: f32, b: f32) -> f32 { return trait_divided(a, b).x; }

fn trait_mod(a: f32, b: f32) -> f32 { return trait_divided(a, b).y; }

fn trait_integer(x: f32, site: u32) -> i32 {
  trait_require(!trait_is_nan(x), site);
  return select(i32(x), 2147483647, x >= 2147483648.0);
}

fn trait_unsigned(x: f32, site: u32) -> u32 {
  trait_require(!trait_is_nan(x), site);
  return select(u32(x), 0xffffffffu, x >= 4294967296.0);
}

fn trait_scale(slope: f32, change: f32) -> f32 { return select(slope * change, 0.0, change == 0.0); }

fn trait_scramble(bits: u32) -> u32 {
  let once = (bits ^ (bits >> 16u)) * 0x7feb352du;
  let twice = (once ^ (once >> 15u)) * 0x846ca68bu;
  return twice ^ (twice >> 16u);
}

fn trait_random(seed: i32, index: i32) -> f32 {
  let key = trait_scramble(bitcast<u32>(seed) + 0x9e3779b9u);
  return f32(trait_scramble(trait_scramble(bitcast<u32>(index) + key) ^ key) >> 8u) * 0x1p-24f;
}

// |x| as a share of a full turn, times 2^32. The mantissa is multiplied, in integers, by the 64 bits of 1 / 2π that
// matter at its exponent, so nothing is lost however large x is.
fn trait_turn(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  let mantissa = (bits & 0x7fffffu) | 0x800000u;
  let first_bit = max((bits >> 23u) & 0xffu, 118u) - 118u;
  var words = select(vec3u(0u, 0x28be60dbu, 0x9391054au), vec3u(0x28be60dbu, 0x9391054au, 0x7f09d5f4u), first_bit > 31u);
  words = select(words, vec3u(0x9391054au, 0x7f09d5f4u, 0x7d4d3770u), first_bit > 63u);
  words = select(words, vec3u(0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u), first_bit > 95u);
  words = select(words, vec3u(0x7d4d3770u, 0x36d8a566u, 0x4f10e410u), first_bit > 127u);
  let shift = first_bit & 31u;
  let window = (words.xy << vec2u(shift)) | ((words.yz >> vec2u(1u)) >> vec2u(31u - shift));
  let middle = (mantissa & 0xfffu) * (window.y >> 13u) + (mantissa >> 13u) * (window.y & 0xfffu);
  return mantissa * window.x + (((mantissa >> 12u) * (window.y >> 12u)) >> 8u) + (middle >> 19u);
}

// sin(|x| + quarters π / 2), by Taylor's series within an eighth of a turn of the nearest quarter.
fn trait_wave(x: f32, quarters: u32) -> f32 {
  let turn = trait_turn(x);
  let small = abs(x) < 0.78;
  let r = select(f32(bitcast<i32>(turn << 2u)) * 3.657295198e-10, abs(x), small);
  let quadrant = select((turn + 0x20000000u) >> 30u, 0u, small) + quarters;
  let s = r * r;
  let sine = r + r * s * (-0.16666667 + s * (0.008333333 + s * (-1.984127e-4 + s * 2.7557319e-6)));
  let cosine = 1.0 + s * (-0.5 + s * (0.041666667 + s * (-0.0013888889 + s * (2.4801587e-5 - s * 2.7557319e-7))));
  let value = bitcast<u32>(select(sine, cosine, (quadrant & 1u) == 1u)) ^ ((quadrant & 2u) << 30u);
  return bitcast<f32>(select(value, 0x7fc00000u, (bitcast<u32>(x) & 0x7f800000u) == 0x7f800000u));
}

fn trait_sin(x: f32) -> f32 { return trait_signed(trait_wave(x, 0u), x); }

fn trait_cos(x: f32) -> f32 { return trait_wave(x, 1u); }

fn trait_tan(x: f32) -> f32 { return trait_sin(x) / trait_cos(x); }

// Negates `value` if `x` is negative, as an odd function does.
fn trait_signed(value: f32, x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(value) ^ (bitcast<u32>(x) & 0x80000000u));
}

// e^r 2^doublings, for |r| up to ln(2) / 2.
fn trait_exp_scaled(r: f32, doublings: f32) -> f32 {
  let tail = 0.5 + r * (0.16666667 + r * (0.041666667 + r * (0.008333333 + r * (0.0013888889 + r * 1.984127e-4))));
  let bits = bitcast<i32>(1.0 + (r + r * r * tail));
  let exponent = (bits >> 23u) + i32(doublings);
  let value = bitcast<f32>((bits & 0x7fffff) | (exponent << 23u));
  return select(select(value, 0.0, exponent < 1), trait_infinity(), exponent > 254);
}

fn trait_exp(x: f32) -> f32 {
  let bounded = clamp(x, -100.0, 100.0);
  let doublings = round(bounded * 1.442695);
  // ln 2 in two parts, the first short enough that its product is exact.
  let r = trait_hold(bounded - doublings * 0.693359375) + doublings * 2.1219444e-4;
  return select(trait_exp_scaled(r, doublings), x, trait_is_nan(x));
}

// For x = m 2^k with m within √2 of 1: k, and ln m by the series of 2 atanh((m - 1) / (m + 1)).
fn trait_log_parts(x: f32) -> vec2f {
  let bits = bitcast<i32>(x);
  let k = (bits - 0x3f3504f3) >> 23u;
  let f = trait_hold(bitcast<f32>(bits - (k << 23u)) - 1.0);
  let s = f / (2.0 + f);
  let z = s * s;
  let tail = z * (0.6666667 + z * (0.4 + z * (0.2857143 + z * 0.22222222)));
  let unusual = select(select(x, trait_nan(), x < 0.0), -trait_infinity(), (bits & 0x7f800000) == 0);
  return vec2f(f32(k), select(unusual, f - s * (f - tail), u32(bits - 0x800000) < 0x7f000000u));
}

fn trait_log(x: f32) -> f32 {
  let parts = trait_log_parts(x);
  return parts.x * 0.693359375 + trait_hold(parts.y - parts.x * 2.1219444e-4);
}

fn trait_log2(x: f32) -> f32 {
  let parts = trait_log_parts(x);
  return parts.x + parts.y * 1.442695041;
}

fn trait_log10(x: f32) -> f32 { return trait_log(x) * 0.434294482; }

// x^n for n below 16. It is exact whenever binary32 can hold it.
fn trait_multiplied_out(x: f32, n: u32) -> f32 {
  let x2 = x * x;
  let x4 = x2 * x2;
  let low = select(1.0, x, (n & 1u) != 0u) * select(1.0, x2, (n & 2u) != 0u);
  return low * select(1.0, x4, (n & 4u) != 0u) * select(1.0, x4 * x4, (n & 8u) != 0u);
}

// In base 2, so that a whole power of 2 is exact. Any other base has an exact power only up to the 15th, which is
// multiplied out. Near 1 that is the less accurate past the 7th, and no power there is exact.
fn trait_pow(x: f32, y: f32) -> f32 {
  let parts = trait_log_parts(abs(x));
  let binary_log = parts.x + parts.y * 1.442695041;
  let exponent = clamp(y * binary_log, -200.0, 200.0);
  let doublings = round(exponent);
  let by_logs = trait_exp_scaled(trait_hold(exponent - doublings) * 0.693147181, doublings);
  let is_small_whole = (floor(y) == y) & (y >= 1.0) & (y <= select(7.0, 15.0, abs(binary_log) > 0.18));
  let size = select(by_logs, trait_multiplied_out(abs(x), u32(y)), is_small_whole);
  let signed_size = select(size, -size, (x < 0.0) & (fract(y * 0.5) == 0.5));
  let undefined = trait_is_nan(x) | trait_is_nan(y) | ((x < 0.0) & (floor(y) != y));
  return select(select(signed_size, 1.0, (y == 0.0) | (x == 1.0)), trait_nan(), undefined);
}

// A third of the exponent gives a first guess, and each of Newton's steps doubles its digits.
fn trait_cbrt(x: f32) -> f32 {
  let size = abs(x);
  var root = bitcast<f32>(bitcast<u32>(size) / 3u + 0x2a510000u);
  root += (size / (root * root) - root) * 0.33333334;
  root += (size / (root * root) - root) * 0.33333334;
  root += (size / (root * root) - root) * 0.33333334;
  return select(x, trait_signed(root, x), bitcast<u32>(size) - 0x800000u < 0x7f000000u);
}

// The angle is folded to within π / 8 of an axis or a diagonal, where Taylor's series is short.
fn trait_atan2(y: f32, x: f32) -> f32 {
  let low = min(abs(x), abs(y));
  let high = max(abs(x), abs(y));
  let diagonal = low > 0.41421356 * high;
  let ratio = select(low, 0.5 * low - 0.5 * high, diagonal) / select(high, 0.5 * low + 0.5 * high, diagonal);
  let t = select(ratio, 0.0, high == 0.0);
  let s = t * t;
  let far = 0.11111111 + s * (-0.09090909 + s * (0.07692308 + s * (-0.06666667 + s * 0.05882353)));
  let folded = t + t * s * (-0.33333334 + s * (0.2 + s * (-0.14285715 + s * far)));
  var angle = select(folded, 0.785398163 + folded, diagonal);
  angle = select(angle, 1.570796327 - angle, abs(y) > abs(x));
  angle = select(angle, 3.141592654 - angle, x < 0.0);
  return select(select(angle, -angle, y < 0.0), trait_nan(), trait_is_nan(x) | trait_is_nan(y));
}

fn trait_atan(x: f32) -> f32 { return trait_atan2(x, 1.0); }

// √(1 - x²), in the form that does not cancel near 1.
fn trait_other_side(x: f32) -> f32 {
  return select(sqrt(trait_hold(1.0 - x) * trait_hold(1.0 + x)), trait_nan(), abs(x) > 1.0);
}

fn trait_asin(x: f32) -> f32 { return trait_atan2(x, trait_other_side(x)); }

fn trait_acos(x: f32) -> f32 { return trait_atan2(trait_other_side(x), x); }

fn trait_sinh(x: f32) -> f32 {
  let grown = trait_exp(abs(x));
  let s = x * x;
  let near_zero = x + x * s * (0.16666667 + s * (0.008333333 + s * (1.984127e-4 + s * (2.7557319e-6 + s * 2.505211e-8))));
  return select(trait_signed(0.5 * grown - 0.5 / grown, x), near_zero, abs(x) < 1.0);
}

fn trait_cosh(x: f32) -> f32 {
  let grown = trait_exp(abs(x));
  return 0.5 * grown + 0.5 / grown;
}

fn trait_tanh(x: f32) -> f32 {
  let bounded = clamp(x, -10.0, 10.0);
  return select(clamp(trait_sinh(bounded) / trait_cosh(bounded), -1.0, 1.0), x, trait_is_nan(x));
}

// Some drivers end every loop once an invocation has used up a budget of iterations, and say nothing.
// If that has happened, this last loop ends after one.
fn trait_report_cut() {
  var turns = 0u;
  for (var turn = 0u; turn < control.two; turn++) { turns += turn + 1u; }
  if (turns != 3u) { status.cut = 1u; }
}
