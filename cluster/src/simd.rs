//! The innermost loops, written so that the compiler vectorises them. They are inlined into a
//! closure of [`vectorised`].

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

const LANES: usize = 8;
/// Adding this rounds a float below 2^22 to a whole number, and leaves that in the sum's low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Runs `work`, compiled for the best vector instructions that the processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// A product on one thread. Callers share out blocks of a fixed size, so that the last bits do not
/// depend on the number of threads.
pub fn multiply(result: MatMut<f32>, left: MatRef<f32>, right: MatRef<f32>) {
    matmul(result, Accum::Replace, left, right, 1.0, Par::Seq);
}

/// The sum of `term` over the pairs of two rows' values.
#[inline(always)]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a_runs, a_rest), (b_runs, b_rest)) =
        (a.as_chunks::<{ 4 * LANES }>(), b.as_chunks::<{ 4 * LANES }>());
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    if a_runs.is_empty() {
        return rest;
    }
    let mut sums = [0.0; 4 * LANES];
    for (a, b) in a_runs.iter().zip(b_runs) {
        for lane in 0..4 * LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut folded = [0.0; LANES];
    for lane in 0..LANES {
        folded[lane] =
            (sums[lane] + sums[lane + LANES]) + (sums[lane + 2 * LANES] + sums[lane + 3 * LANES]);
    }
    rest + folded.iter().sum::<f32>()
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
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
