//! Lets a short loop use the processor's wider vectors, which a portable build may not assume.

/// The results are the same on every processor: Rust fuses and regroups no arithmetic.
#[inline(always)]
#[allow(unsafe_code)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has just been found to have AVX2, which is all that the function needs.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Binary32 numbers, given by their bits, as binary64.
#[inline(always)]
#[allow(unsafe_code)]
pub fn widened(bits: impl ExactSizeIterator<Item = u32>) -> Vec<f64> {
    // `collect` would not be vectorised, and filling with zeros first takes half as long again.
    let mut numbers = Vec::with_capacity(bits.len());
    let room = numbers.spare_capacity_mut();
    let written = vectorised(
        #[inline(always)]
        || {
            let mut written = 0;
            for (number, bits) in room.iter_mut().zip(bits) {
                number.write(f64::from(f32::from_bits(bits)));
                written += 1;
            }
            written
        },
    );
    // SAFETY: the loop has written that many elements, from the first on.
    unsafe { numbers.set_len(written) };
    numbers
}
