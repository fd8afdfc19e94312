//! Kernels: similarities that are inner products in some larger space.

use faer::RowRef;
use serde::{Deserialize, Serialize};

/// A positive definite kernel.
///
/// ```
/// use covarium_cluster::{Kernel, Points};
///
/// let histograms = Points::new(vec![1.0, 3.0, 2.0, 2.0], 2);
/// let rows = histograms.matrix();
/// assert_eq!(Kernel::Intersection.between(rows.row(0), rows.row(1)), 3.0);
/// ```
// Saved clusterings hold a variant's index, so new variants go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the formulas name the fields")]
pub enum Kernel {
    /// `x . y`.
    Linear,
    /// `(x . y / sigma^2 + 1)^degree`. It is not shift-invariant, so it has no Fourier features.
    Polynomial { sigma: f64, degree: i32 },
    /// `exp(-|x - y|^2 / (2 sigma^2))`.
    Gaussian { sigma: f64 },
    /// The sum of `2 x y / (x + y)`, for histograms. The squared distance that it induces is the
    /// sum of `(x - y)^2 / (x + y)`. The usual chi-square kernel is the negative of that distance,
    /// which is only conditionally positive definite.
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

    /// Whether the kernel is for histograms, and so takes no negative values.
    pub fn is_for_histograms(&self) -> bool {
        matches!(self, Self::ChiSquare | Self::Intersection)
    }
}

/// A kind of [`Kernel`], without the bandwidth, which can be estimated from the points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants of Kernel describe these")]
pub enum KernelChoice {
    Linear,
    Polynomial { degree: u8 },
    Gaussian,
    ChiSquare,
    Intersection,
}

impl KernelChoice {
    pub(crate) fn with_sigma(self, sigma: f64) -> Kernel {
        match self {
            Self::Linear => Kernel::Linear,
            Self::Polynomial { degree } => Kernel::Polynomial { sigma, degree: degree.into() },
            Self::Gaussian => Kernel::Gaussian { sigma },
            Self::ChiSquare => Kernel::ChiSquare,
            Self::Intersection => Kernel::Intersection,
        }
    }
}
