//! Elementary functions for tables that are built at compile time, where `libm` cannot be called.
//! Each is within 1e-9 over the range that it states.

const TERMS: u32 = 60;

/// Sums some terms of the power series of `exp`: every `stride`th term from number `first` on. Each
/// term's sign is `sign_step` times that of the one before.
const fn series(x: f64, first: u32, stride: u32, sign_step: f64) -> f64 {
    let mut sum = 0.0;
    let mut term = 1.0;
    let mut sign = 1.0;
    let mut power = 0;
    while power < TERMS {
        if power >= first && (power - first).is_multiple_of(stride) {
            sum += sign * term;
            sign *= sign_step;
        }
        power += 1;
        term *= x / power as f64;
    }
    sum
}

/// The exponential, for `|x|` up to 10.
pub const fn exp(x: f64) -> f64 {
    series(x, 0, 1, 1.0)
}

/// The cosine, for `|x|` up to 10.
pub const fn cos(x: f64) -> f64 {
    series(x, 0, 2, -1.0)
}

/// The sine, for `|x|` up to 10.
pub const fn sin(x: f64) -> f64 {
    series(x, 1, 2, -1.0)
}

/// `x` to a whole power.
pub const fn power(x: f64, exponent: u32) -> f64 {
    if exponent == 0 { 1.0 } else { x * power(x, exponent - 1) }
}

/// The root of this degree, for `x` from 0 to 1, by bisection.
pub const fn root(x: f64, degree: u32) -> f64 {
    let mut low = 0.0;
    let mut step = 0.5;
    while step > 1e-10 {
        if power(low + step, degree) <= x {
            low += step;
        }
        step /= 2.0;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_agree_with_libm() {
        for x in (-100..=100).map(|tenths| f64::from(tenths) / 10.0) {
            assert!((exp(x) - libm::exp(x)).abs() < 1e-9);
            assert!((cos(x) - libm::cos(x)).abs() < 1e-9);
            assert!((sin(x) - libm::sin(x)).abs() < 1e-9);
            let unit = x.abs() / 10.0;
            assert!((root(unit, 12) - libm::pow(unit, 1.0 / 12.0)).abs() < 1e-9);
        }
    }
}
