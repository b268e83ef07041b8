// Guesses an inverse square root by halving the exponent, and refines it once by Newton's method.
fn inverse_root(square: f32) -> f32 {
    let guess = bitcast<f32>(0x5f3759dfu - bitcast<u32>(square) / 2u);
    return guess * (1.5 - 0.5 * square * guess * guess);
}
