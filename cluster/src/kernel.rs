//! Kernels: similarities that are inner products in some larger space.

use faer::RowRef;

/// A positive definite kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the formulas name the fields")]
pub enum Kernel {
    /// `exp(-|x - y|^2 / (2 sigma^2))`.
    Gaussian { sigma: f64 },
    /// `(x . y / sigma^2 + 1)^degree`. It changes when both points move, so it has no Fourier map.
    Polynomial { sigma: f64, degree: i32 },
}

impl Kernel {
    /// The kernel's value for two points.
    pub fn between(&self, x: RowRef<f32>, y: RowRef<f32>) -> f64 {
        let pairs = x.iter().zip(y.iter()).map(|(&x, &y)| (f64::from(x), f64::from(y)));
        self.profile(match self {
            Self::Gaussian { .. } => pairs.map(|(x, y)| (x - y).powi(2)).sum(),
            Self::Polynomial { .. } => pairs.map(|(x, y)| x * y).sum(),
        })
    }

    /// The kernel as a function of one number: `|x - y|^2` or `x . y`, whichever its formula has.
    pub fn profile(&self, argument: f64) -> f64 {
        match *self {
            Self::Gaussian { sigma } => (-argument / (2.0 * sigma * sigma)).exp(),
            Self::Polynomial { sigma, degree } => (argument / (sigma * sigma) + 1.0).powi(degree),
        }
    }
}
