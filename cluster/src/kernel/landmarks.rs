//! A kernel's values between blocks of points and a fixed set of points, the landmarks.
//!
//! This is the fast form, in `f32`, of the formulas in [`Kernel::between`].

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::function::Kernel;
use crate::base::error::Error;
use crate::numeric::elementary::exp_minus;
use crate::numeric::simd::{dot, sum_pairs, term, vectorised};
use crate::points::dense::Points;
use crate::points::distance::{products_to_distances, squared_distance_from_product};
use crate::points::rows::Rows;
use crate::points::statistics::medians;

/// What is computed for a point and a landmark, in the feature space of the landmarks' kernel.
/// Saved clusterings hold a variant's index, so new variants go at the end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Measure {
    /// Their inner product, which is the kernel's value.
    Product,
    SquaredDistance,
    /// A Gaussian of their distance.
    Gaussian {
        sigma: f64,
    },
}

/// Points that are prepared for computing a kernel's values against them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmarks {
    /// Never the Gaussian kernel, which is held as the linear kernel with [`Measure::Gaussian`].
    kernel: Kernel,
    measure: Measure,
    /// Subtracted from every point. Under the linear kernel it is the landmarks' medians, which
    /// changes no distance and loses less to rounding. Under other kernels it is 0.
    origin: Vec<f32>,
    points: Points,
    /// Each landmark's inner product with itself, under the kernel.
    squared_norms: Vec<f32>,
}

impl Landmarks {
    pub fn new(kernel: Kernel, mut points: Points) -> Result<Self, Error> {
        let (kernel, measure) = match kernel {
            Kernel::Gaussian { sigma } => (Kernel::Linear, Measure::Gaussian { sigma }),
            other => (other, Measure::Product),
        };
        let origin =
            if kernel == Kernel::Linear { medians(&points) } else { vec![0.0; points.width] };
        let squared_norms = prepare(kernel, &origin, &mut points);
        // An inner product is at most the greater squared norm. The limit keeps sums of them
        // finite.
        if matches!(kernel, Kernel::Polynomial { .. })
            && squared_norms.iter().any(|&norm| norm > 1e25)
        {
            return Err(Error::Overflow);
        }
        Ok(Self { kernel, measure, origin, points, squared_norms })
    }

    /// The same landmarks with another measure. Distances are those that the kernel induces, except
    /// that a Gaussian kernel's are Euclidean.
    pub fn with_measure(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    /// Keeps only the landmarks with these numbers.
    pub fn select(self, rows: &[usize]) -> Self {
        Self {
            points: Points::gather(&self.points, rows),
            squared_norms: self.squared_norms_of(rows),
            ..self
        }
    }

    pub fn count(&self) -> usize {
        self.squared_norms.len()
    }

    pub fn width(&self) -> usize {
        self.origin.len()
    }

    pub fn is_for_histograms(&self) -> bool {
        self.kernel.is_for_histograms()
    }

    /// Whether loaded landmarks can be used without a panic.
    pub fn is_consistent(&self) -> bool {
        self.points.has_shape(self.count(), self.width())
            && !matches!(self.kernel, Kernel::Polynomial { degree: ..1 | 11.., .. })
    }

    /// The value between a landmark and itself: a diagonal entry of the kernel matrix.
    pub fn diagonal(&self, index: usize) -> f32 {
        match self.measure {
            Measure::Product => self.squared_norms[index],
            Measure::SquaredDistance => 0.0,
            Measure::Gaussian { .. } => 1.0,
        }
    }

    /// A row for each point of the block, with its value at each landmark.
    ///
    /// If `may_rescale_rows`, a Gaussian's values are divided by the largest in their row, so that
    /// those of a distant point do not all vanish.
    pub fn values(&self, mut block: Points, may_rescale_rows: bool) -> Points {
        let squared_norms = prepare(self.kernel, &self.origin, &mut block);
        self.values_of_prepared(&block, &squared_norms, 0..self.count(), may_rescale_rows)
    }

    /// Some rows and a range of columns of the landmarks' own kernel matrix.
    pub fn submatrix(&self, rows: &[usize], columns: Range<usize>) -> Points {
        let block = Points::gather_block(&self.points, rows);
        self.values_of_prepared(&block, &self.squared_norms_of(rows), columns, false)
    }

    fn squared_norms_of(&self, rows: &[usize]) -> Vec<f32> {
        rows.iter().map(|&row| self.squared_norms[row]).collect()
    }

    fn values_of_prepared(
        &self,
        block: &Points,
        squared_norms: &[f32],
        columns: Range<usize>,
        may_rescale_rows: bool,
    ) -> Points {
        let measure = self.measure;
        let mut values = if self.is_for_histograms() {
            Points::zeros(block.count(), columns.len())
        } else {
            block.times(self.points.matrix().subrows(columns.start, columns.len()))
        };
        let landmark_norms = &self.squared_norms[columns.clone()];
        vectorised(
            #[inline(always)]
            || {
                for ((row, point), &norm) in values.rows_mut().zip(block.rows()).zip(squared_norms)
                {
                    if self.is_for_histograms() {
                        for (value, column) in row.iter_mut().zip(columns.clone()) {
                            *value = kernel_sum(self.kernel, point, self.points.row(column));
                        }
                    }
                    apply_polynomial(self.kernel, row);
                    if matches!(measure, Measure::Product) {
                        continue;
                    }
                    if self.kernel == Kernel::Linear {
                        products_to_distances(row, point, norm, landmark_norms, |index| {
                            self.points.row(columns.start + index)
                        });
                    } else {
                        for (value, &landmark_norm) in row.iter_mut().zip(landmark_norms) {
                            *value = squared_distance_from_product(norm, landmark_norm, *value);
                        }
                    }
                    if let Measure::Gaussian { sigma } = measure {
                        apply_gaussian(sigma, row, may_rescale_rows);
                    }
                }
            },
        );
        values
    }
}

/// Subtracts `origin` from the points, and returns each point's squared norm under the kernel.
fn prepare(kernel: Kernel, origin: &[f32], points: &mut Points) -> Vec<f32> {
    let mut squared_norms = points.recentre(origin);
    if kernel.is_for_histograms() {
        squared_norms = points.rows().map(|point| kernel_sum(kernel, point, point)).collect();
    }
    apply_polynomial(kernel, &mut squared_norms);
    squared_norms
}

/// The sum over columns in the kernel's formula.
#[inline(always)]
fn kernel_sum(kernel: Kernel, a: &[f32], b: &[f32]) -> f32 {
    match kernel {
        Kernel::ChiSquare => sum_pairs::<{ term::HARMONIC_MEAN }>(a, b),
        Kernel::Intersection => sum_pairs::<{ term::MINIMUM }>(a, b),
        _ => dot(a, b),
    }
}

/// Turns one point's squared distances into a Gaussian's values.
#[inline(always)]
fn apply_gaussian(sigma: f64, squared_distances: &mut [f32], rescales: bool) {
    let rate = (0.5 / (sigma * sigma)) as f32;
    let nearest =
        if rescales { squared_distances.iter().copied().fold(f32::MAX, f32::min) } else { 0.0 };
    for value in squared_distances {
        *value = exp_minus(rate * (*value - nearest));
    }
}

/// Turns dot products into the kernel's values if it is polynomial, and otherwise leaves them.
#[inline(always)]
fn apply_polynomial(kernel: Kernel, products: &mut [f32]) {
    let Kernel::Polynomial { sigma, degree } = kernel else { return };
    let scale = sigma.powi(-2) as f32;
    for value in products {
        let base = *value * scale + 1.0;
        let mut power = 1.0;
        // Exponentiation by squaring, in a fixed number of steps so that the loop vectorises.
        for bit in (0..4).rev() {
            power *= power;
            power *= if degree >> bit & 1 == 1 { base } else { 1.0 };
        }
        *value = power.clamp(-1e30, 1e30);
    }
}
