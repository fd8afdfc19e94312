//! Kernels: similarities that are inner products in some larger space.

use faer::RowRef;
use serde::{Deserialize, Serialize};

/// A positive definite kernel. Variants are only ever appended, as their places are saved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the formulas name the fields")]
pub enum Kernel {
    /// `x . y`.
    Linear,
    /// `(x . y / sigma^2 + 1)^degree`. It changes when both points move, so it has no Fourier map.
    Polynomial { sigma: f64, degree: i32 },
    /// `exp(-|x - y|^2 / (2 sigma^2))`.
    Gaussian { sigma: f64 },
    /// The sum of `2 x y / (x + y)`, for histograms. Its squared distance is the sum of
    /// `(x - y)^2 / (x + y)`, whose negative is the usual form and only conditionally positive
    /// definite.
    ChiSquare,
    /// The sum of `min(x, y)`, for histograms.
    Intersection,
}

impl Kernel {
    /// The kernel's value for two points, as its formula gives it.
    pub fn between(&self, x: RowRef<f32>, y: RowRef<f32>) -> f64 {
        let pairs = x.iter().zip(y.iter()).map(|(&x, &y)| (f64::from(x), f64::from(y)));
        self.profile(match self {
            Self::Gaussian { .. } => pairs.map(|(x, y)| (x - y).powi(2)).sum(),
            Self::Linear | Self::Polynomial { .. } => pairs.map(|(x, y)| x * y).sum(),
            Self::ChiSquare => {
                pairs.map(|(x, y)| 2.0 * x * y / (x + y).max(f64::MIN_POSITIVE)).sum()
            }
            Self::Intersection => pairs.map(|(x, y)| x.min(y)).sum(),
        })
    }

    /// The kernel as a function of the one sum in its formula, such as `|x - y|^2` or `x . y`.
    pub fn profile(&self, argument: f64) -> f64 {
        match *self {
            Self::Gaussian { sigma } => (-argument / (2.0 * sigma * sigma)).exp(),
            Self::Polynomial { sigma, degree } => (argument / (sigma * sigma) + 1.0).powi(degree),
            Self::Linear | Self::ChiSquare | Self::Intersection => argument,
        }
    }

    /// Whether it takes only values that are not negative.
    pub fn is_for_histograms(&self) -> bool {
        matches!(self, Self::ChiSquare | Self::Intersection)
    }
}
