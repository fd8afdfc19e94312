//! The innermost loops. Most are left to the compiler, inlined into a closure of [`vectorised`].

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use pulp::{Arch, Scalar, Simd, WithSimd};

const LANES: usize = 8;
/// Adding this rounds a float below 2^22 to a whole number, and leaves that in the sum's low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

/// A product on one thread. Callers share out blocks of a fixed size, so that the last bits do not
/// depend on the number of threads.
pub fn multiply(result: MatMut<f32>, left: MatRef<f32>, right: MatRef<f32>) {
    matmul(result, Accum::Replace, left, right, 1.0, Par::Seq);
}

/// What [`sum_pairs`] adds up for each pair of values. All are 0 for two zeros.
pub mod term {
    pub const PRODUCT: u8 = 0;
    pub const SQUARED_DIFFERENCE: u8 = 1;
    /// `2 a b / (a + b)`.
    pub const HARMONIC_MEAN: u8 = 2;
    pub const LESSER: u8 = 3;
}

/// The compiler does not vectorise this well by itself, as it may not reorder the sum.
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
        let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(self.0), S::as_simd_f32s(self.1));
        let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        let mut sums = [simd.splat_f32s(0.0); 4];
        for (a, b) in a_runs.iter().zip(b_runs) {
            for at in 0..4 {
                sums[at] = add_term::<TERM, S>(simd, a[at], b[at], sums[at]);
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

/// `e^-x` for `x` from 0 up, to a few parts in ten million. It is 0 from 40 on, so that products of
/// two stay clear of subnormal numbers, which are slow.
#[inline(always)]
pub fn decay(x: f32) -> f32 {
    let exponent = -x.min(41.0) * std::f32::consts::LOG2_E;
    let rounded = exponent + ROUNDER;
    let rest = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = polynomial(rest, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0]);
    if x < 40.0 {
        f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
    } else {
        0.0
    }
}

/// The cosine and the sine of so many turns, within 1e-5. From 2^22 turns on they mean nothing, but
/// stay within ±1.
#[inline(always)]
pub fn cos_sin(turns: f32) -> (f32, f32) {
    let turns = turns.clamp(-4e6, 4e6);
    let half = std::f32::consts::PI * (turns - ((turns + ROUNDER) - ROUNDER));
    let square = half * half;
    let sin = half
        * polynomial(
            square,
            [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0],
        );
    let cos = polynomial(
        square,
        [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0],
    );
    (cos * cos - sin * sin, 2.0 * sin * cos)
}

#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    for index in (0..N - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_are_as_close_as_they_say() {
        for x in (0..50_000).map(|step| step as f32 / 1000.0) {
            let exact = (-f64::from(x)).exp();
            assert!(
                (f64::from(decay(x)) - exact).abs() < 3e-7 * exact * f64::from(1.0 + x) + 1e-17,
                "{x}"
            );
            let (turns, (cos, sin)) = (f64::from(x - 25.0), cos_sin(x - 25.0));
            let (exact_sin, exact_cos) = (std::f64::consts::TAU * turns).sin_cos();
            assert!((f64::from(cos) - exact_cos).hypot(f64::from(sin) - exact_sin) < 1e-5, "{x}");
        }
    }
}
