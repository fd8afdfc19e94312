//! Approximate exponentials, cosines and sines. They have no calls or branches, so loops over them
//! vectorise.

/// Adding this constant rounds a float below 2^22 to an integer, which is left in the sum's low
/// bits.
const ROUNDER: f32 = 12_582_912.0;

/// `e^-x` for `x` from 0 up, to a few parts in ten million. The result is 0 from `x` = 40 on, so
/// that a product of two results is never a subnormal number, which would be slow.
#[inline(always)]
pub fn exp_minus(x: f32) -> f32 {
    // With `e^-x = 2^n e^remainder`, the integer `n` is added to the exponent bits of the series.
    let exponent = -x.min(41.0) * std::f32::consts::LOG2_E;
    let rounded = exponent + ROUNDER;
    let remainder = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        polynomial(remainder, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0]);
    if x < 40.0 {
        f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
    } else {
        0.0
    }
}

/// The cosine and the sine of an angle in turns, within 1e-5. From 2^22 turns on, the results are
/// meaningless but stay within ±1.
#[inline(always)]
pub fn cos_sin(turns: f32) -> (f32, f32) {
    // The series are for half the angle, where they converge sooner, and the angle is then doubled.
    let turns = turns.clamp(-4e6, 4e6);
    let half_angle = std::f32::consts::PI * (turns - ((turns + ROUNDER) - ROUNDER));
    let square = half_angle * half_angle;
    let sin = half_angle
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

/// Horner's rule. The constant coefficient comes first.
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
    fn the_approximations_are_within_their_stated_errors() {
        for x in (0..50_000).map(|step| step as f32 / 1000.0) {
            let exact = (-f64::from(x)).exp();
            let error = (f64::from(exp_minus(x)) - exact).abs();
            assert!(error < 3e-7 * exact * f64::from(1.0 + x) + 1e-17, "{x}");

            let turns = x - 25.0;
            let (cos, sin) = cos_sin(turns);
            let (exact_sin, exact_cos) = (std::f64::consts::TAU * f64::from(turns)).sin_cos();
            assert!((f64::from(cos) - exact_cos).hypot(f64::from(sin) - exact_sin) < 1e-5, "{x}");
        }
    }
}
