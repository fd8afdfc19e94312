//! Vector instructions. Sums over two vectors are written out here. The compiler vectorises other
//! loops by itself, once they are inlined into a closure of [`vectorised`].

use pulp::{Arch, Scalar, Simd, WithSimd};

/// Vectors shorter than this are summed one value at a time.
const LANES: usize = 8;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

/// What [`sum_pairs`] adds up for each pair of values `a` and `b`. Every term is 0 for two zeros,
/// so the last vector register can be padded with zeros.
pub mod term {
    /// `a b`.
    pub const PRODUCT: u8 = 0;
    /// `(a - b)^2`.
    pub const SQUARED_DIFFERENCE: u8 = 1;
    /// `2 a b / (a + b)`.
    pub const HARMONIC_MEAN: u8 = 2;
    /// `min(a, b)`.
    pub const MINIMUM: u8 = 3;
}

/// The sum of a [`term`] over the pairs of values. The compiler cannot vectorise this loop well by
/// itself, because it may not reorder a sum of floats.
#[inline(always)]
pub fn sum_pairs<const TERM: u8>(a: &[f32], b: &[f32]) -> f32 {
    if a.len() < LANES {
        a.iter().zip(b).fold(0.0, |sum, (&a, &b)| add_term::<TERM, _>(Scalar::new(), a, b, sum))
    } else {
        Arch::new().dispatch(Pairs::<TERM>(a, b))
    }
}

#[inline(always)]
fn add_term<const TERM: u8, S: Simd>(simd: S, a: S::f32s, b: S::f32s, sum: S::f32s) -> S::f32s {
    match TERM {
        term::PRODUCT => simd.mul_add_e_f32s(a, b, sum),
        term::SQUARED_DIFFERENCE => {
            simd.mul_add_e_f32s(simd.sub_f32s(a, b), simd.sub_f32s(a, b), sum)
        }
        term::HARMONIC_MEAN => {
            let total = simd.add_f32s(simd.add_f32s(a, b), simd.splat_f32s(f32::MIN_POSITIVE));
            simd.mul_add_e_f32s(simd.add_f32s(a, a), simd.div_f32s(b, total), sum)
        }
        _ => simd.add_f32s(simd.min_f32s(a, b), sum),
    }
}

struct Pairs<'a, const TERM: u8>(&'a [f32], &'a [f32]);

impl<const TERM: u8> WithSimd for Pairs<'_, TERM> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (a, a_tail) = S::as_simd_f32s(self.0);
        let (b, b_tail) = S::as_simd_f32s(self.1);
        // Four separate sums keep the processor from waiting on each addition.
        let (a_quads, a_rest) = a.as_chunks::<4>();
        let (b_quads, b_rest) = b.as_chunks::<4>();
        let mut sums = [simd.splat_f32s(0.0); 4];
        for (a, b) in a_quads.iter().zip(b_quads) {
            for index in 0..4 {
                sums[index] = add_term::<TERM, S>(simd, a[index], b[index], sums[index]);
            }
        }
        let mut sum =
            simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
        for (&a, &b) in a_rest.iter().zip(b_rest) {
            sum = add_term::<TERM, S>(simd, a, b, sum);
        }
        if !a_tail.is_empty() {
            sum = add_term::<TERM, S>(
                simd,
                simd.partial_load_f32s(a_tail),
                simd.partial_load_f32s(b_tail),
                sum,
            );
        }
        simd.reduce_sum_f32s(sum)
    }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs::<{ term::PRODUCT }>(a, b)
}

#[inline(always)]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs::<{ term::SQUARED_DIFFERENCE }>(a, b)
}
