// The inverse square root of a positive normal float, to 0.18%, with no division and no root.
// Source: the method and constant of Quake III Arena, as Ben Self describes them in
// "Efficiently Computing the Inverse Square Root Using Integer Operations" (2012).

// A first guess, to 3.5%. A float's bits are close to a scaled logarithm of it, so halving and
// negating them is close to raising it to the power -1/2.
fn rsqrt_guess(x: f32) -> f32 {
  return bitcast<f32>(0x5f3759dfu - (bitcast<u32>(x) >> 1u));
}

// The guess after one step of Newton's method.
fn fast_rsqrt(x: f32) -> f32 {
  let y = rsqrt_guess(x);
  return y * (1.5 - 0.5 * (x * y * y));
}
