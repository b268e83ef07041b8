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
pub fn widened(bits: impl Iterator<Item = u32>, count: usize) -> Vec<f64> {
    let mut numbers = vec![0.0; count];
    vectorised(
        #[inline(always)]
        || {
            for (number, bits) in numbers.iter_mut().zip(bits) {
                *number = f64::from(f32::from_bits(bits));
            }
        },
    );
    numbers
}
