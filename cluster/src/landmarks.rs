//! A kernel's values between blocks of points and a fixed set of them, quickly.

use std::ops::Range;

use faer::MatMut;
use serde::{Deserialize, Serialize};

use crate::rows::{apart, middle, products_to_distances};
use crate::simd::{decay, dot, multiply, sum_pairs, term, vectorised};
use crate::{Error, Kernel, Points, Rows};

/// What is computed for two points. Every kernel is its inner product, or a Gaussian of its
/// distance. Variants are only ever appended, as their places are saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Measure {
    Product,
    SquaredDistance,
    Gaussian { sigma: f64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmarks {
    /// Never the Gaussian. If it is linear, points are taken from the landmarks' middle, which
    /// changes no distance and loses less to rounding.
    kernel: Kernel,
    pub measure: Measure,
    origin: Vec<f32>,
    points: Points,
    /// Each one's product with itself.
    squares: Vec<f32>,
}

impl Landmarks {
    pub fn new(kernel: Kernel, mut points: Points) -> Result<Self, Error> {
        let (kernel, measure) = match kernel {
            Kernel::Gaussian { sigma } => (Kernel::Linear, Measure::Gaussian { sigma }),
            other => (other, Measure::Product),
        };
        let origin =
            if kernel == Kernel::Linear { middle(&points) } else { vec![0.0; points.width] };
        let squares = prepare(kernel, &origin, &mut points);
        // A product is at most the greater square, and sums of products must be finite too.
        if matches!(kernel, Kernel::Polynomial { .. })
            && squares.iter().any(|&square| square > 1e25)
        {
            return Err(Error::Overflow);
        }
        Ok(Self { kernel, measure, origin, points, squares })
    }

    /// The same points under the kernel's own distance; under the Euclidean one for a Gaussian.
    pub fn measuring(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    pub fn only(self, rows: &[usize]) -> Self {
        let squares = rows.iter().map(|&row| self.squares[row]).collect();
        Self { points: Points::gather(&self.points, rows), squares, ..self }
    }

    pub fn count(&self) -> usize {
        self.squares.len()
    }

    pub fn width(&self) -> usize {
        self.origin.len()
    }

    pub fn is_for_histograms(&self) -> bool {
        self.kernel.is_for_histograms()
    }

    pub fn is_consistent(&self) -> bool {
        let (count, width) = (self.count(), self.width());
        count > 0
            && width > 0
            && self.points.width == width
            && self.points.values.len() == count * width
            && !matches!(self.kernel, Kernel::Polynomial { degree: ..1 | 11.., .. })
    }

    /// A landmark's value with itself.
    pub fn own_value(&self, index: usize) -> f32 {
        match self.measure {
            Measure::Product => self.squares[index],
            Measure::SquaredDistance => 0.0,
            Measure::Gaussian { .. } => 1.0,
        }
    }

    /// A row for each point of the block, with its value at each landmark.
    /// `is_relative` allows a factor on each row, with which a Gaussian's values do not all vanish
    /// far away.
    pub fn values(&self, mut block: Points, is_relative: bool) -> Points {
        let squares = prepare(self.kernel, &self.origin, &mut block);
        self.of_prepared(&block, &squares, 0..self.count(), is_relative)
    }

    /// The same for some of the landmarks themselves, at a range of them.
    pub fn among(&self, rows: &[usize], columns: Range<usize>) -> Points {
        let squares = Vec::from_iter(rows.iter().map(|&row| self.squares[row]));
        self.of_prepared(&crate::rows::block_of(&self.points, rows), &squares, columns, false)
    }

    fn of_prepared(
        &self,
        block: &Points,
        squares: &[f32],
        columns: Range<usize>,
        is_relative: bool,
    ) -> Points {
        let measure = self.measure;
        let mut values = Points::zeros(block.count(), columns.len());
        if !self.is_for_histograms() {
            let products = MatMut::from_column_major_slice_mut(
                &mut values.values,
                columns.len(),
                block.count(),
            );
            multiply(
                products,
                self.points.matrix().subrows(columns.start, columns.len()),
                block.matrix().transpose(),
            );
        }
        vectorised(
            #[inline(always)]
            || {
                for ((row, point), &square) in values.rows_mut().zip(block.rows()).zip(squares) {
                    if self.is_for_histograms() {
                        for (value, column) in row.iter_mut().zip(columns.clone()) {
                            *value = sum(self.kernel, point, self.points.row(column));
                        }
                    }
                    raise(self.kernel, row);
                    let others = &self.squares[columns.clone()];
                    match measure {
                        Measure::Product => continue,
                        _ if self.kernel == Kernel::Linear => {
                            products_to_distances(row, point, square, others, |at| {
                                self.points.row(columns.start + at)
                            })
                        }
                        _ => row
                            .iter_mut()
                            .zip(others)
                            .for_each(|(value, &other)| *value = apart(square, other, *value)),
                    }
                    measure.finish(row, is_relative);
                }
            },
        );
        values
    }
}

impl Measure {
    /// From one point's squared distances.
    #[inline(always)]
    fn finish(self, distances: &mut [f32], is_relative: bool) {
        let Self::Gaussian { sigma } = self else { return };
        let rate = (0.5 / (sigma * sigma)) as f32;
        let least =
            if is_relative { distances.iter().copied().fold(f32::MAX, f32::min) } else { 0.0 };
        for value in distances {
            *value = decay(rate * (*value - least));
        }
    }
}

/// Moves the points' origin, and gives each one's product with itself.
fn prepare(kernel: Kernel, origin: &[f32], points: &mut Points) -> Vec<f32> {
    let mut squares = points.recentre(origin);
    if kernel.is_for_histograms() {
        squares = points.rows().map(|point| sum(kernel, point, point)).collect();
    }
    raise(kernel, &mut squares);
    squares
}

#[inline(always)]
fn sum(kernel: Kernel, a: &[f32], b: &[f32]) -> f32 {
    match kernel {
        Kernel::ChiSquare => sum_pairs::<{ term::HARMONIC_MEAN }>(a, b),
        Kernel::Intersection => sum_pairs::<{ term::LESSER }>(a, b),
        _ => dot(a, b),
    }
}

/// From dot products to a polynomial kernel's values.
#[inline(always)]
fn raise(kernel: Kernel, products: &mut [f32]) {
    let Kernel::Polynomial { sigma, degree } = kernel else { return };
    let scale = sigma.powi(-2) as f32;
    for value in products {
        let (base, mut power) = (*value * scale + 1.0, 1.0);
        // A fixed number of steps vectorises.
        for bit in (0..4).rev() {
            power *= power;
            power *= if degree >> bit & 1 == 1 { base } else { 1.0 };
        }
        *value = power.clamp(-1e30, 1e30);
    }
}
