//! Points in memory, as a dense row-major matrix.

use faer::{MatMut, MatRef};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::rows::{BLOCK, Rows};
use crate::numeric::product::multiply;
use crate::numeric::simd::{dot, vectorised};

/// Points in memory, one after another.
///
/// ```
/// use covarium_cluster::{Points, Rows};
///
/// let points = Points::new(vec![1.0, 2.0, 3.0, 6.0], 2);
/// assert_eq!(points.count(), 2);
/// assert_eq!(points.row(1), [3.0, 6.0]);
/// assert_eq!(points.mean(), [2.0, 4.0]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// The values of the first point, then those of the second, and so on.
    pub values: Vec<f32>,
    /// The number of values in each point.
    pub width: usize,
}

impl Points {
    /// Points of `width` values each. Values after the last whole row are not used.
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        Self { values, width }
    }

    pub(crate) fn zeros(count: usize, width: usize) -> Self {
        Self::new(vec![0.0; count * width], width)
    }

    /// Whether there are one or more whole rows of this width. Loaded points may not be so.
    pub(crate) fn has_width(&self, width: usize) -> bool {
        self.width == width && !self.values.is_empty() && self.values.len().is_multiple_of(width)
    }

    /// Whether there are exactly `count` rows of this width, and neither number is 0.
    pub(crate) fn has_shape(&self, count: usize, width: usize) -> bool {
        self.has_width(width) && self.count() == count
    }

    /// Copies the rows with these numbers from a source.
    pub fn gather(source: &dyn Rows, rows: &[usize]) -> Self {
        let mut points = Self::zeros(rows.len(), source.width());
        let blocks =
            points.values.par_chunks_mut(BLOCK * source.width()).zip(rows.par_chunks(BLOCK));
        blocks.for_each(|(values, rows)| source.read(rows, values));
        points
    }

    /// Does the work of [`Self::gather`] on the calling thread.
    pub(crate) fn gather_block(source: &dyn Rows, rows: &[usize]) -> Self {
        let mut points = Self::zeros(rows.len(), source.width());
        source.read(rows, &mut points.values);
        points
    }

    /// Copies all the rows of a source.
    pub fn all_of(source: &dyn Rows) -> Self {
        Self::gather(source, &Vec::from_iter(0..source.count()))
    }

    /// Copies `count` rows drawn at random, in the source's order. A source with no more than
    /// `count` rows is copied whole.
    pub fn sample(source: &dyn Rows, count: usize, rng: &mut impl Rng) -> Self {
        let mut rows =
            rand::seq::index::sample(rng, source.count(), count.min(source.count())).into_vec();
        rows.sort_unstable();
        Self::gather(source, &rows)
    }

    /// The points as a matrix, with one point in each row.
    pub fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(
            &self.values[..self.count() * self.width],
            self.count(),
            self.width,
        )
    }

    pub(crate) fn matrix_mut(&mut self) -> MatMut<'_, f32> {
        let count = self.count();
        MatMut::from_row_major_slice_mut(&mut self.values, count, self.width)
    }

    /// The point in row `index`.
    #[inline]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// Iterates over the points.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// Iterates over the points, which may be changed.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// The mean of each column.
    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.width];
        for row in self.rows() {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums.iter().map(|sum| (sum / self.count() as f64) as f32).collect()
    }

    /// Subtracts `origin` from each point, and returns each point's squared length after that.
    pub fn recentre(&mut self, origin: &[f32]) -> Vec<f32> {
        let mut squared_norms = vec![0.0; self.count()];
        vectorised(
            #[inline(always)]
            || {
                for (row, squared_norm) in self.rows_mut().zip(&mut squared_norms) {
                    row.iter_mut().zip(origin).for_each(|(value, origin)| *value -= origin);
                    *squared_norm = dot(row, row);
                }
            },
        );
        squared_norms
    }

    /// Scales each point that is not at the origin to a length of 1.
    pub fn normalise(&mut self) {
        for row in self.rows_mut() {
            let length = row
                .iter()
                .map(|&value| f64::from(value).powi(2))
                .sum::<f64>()
                .sqrt()
                .max(f64::MIN_POSITIVE);
            row.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
        }
    }

    /// A row for each point, with its dot product with each row of `others`.
    pub fn times(&self, others: MatRef<f32>) -> Self {
        let mut products = Self::zeros(self.count(), others.nrows());
        multiply(products.matrix_mut().transpose_mut(), others, self.matrix().transpose());
        products
    }
}

impl Rows for Points {
    fn count(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    fn width(&self) -> usize {
        self.width
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        values
            .chunks_exact_mut(self.width)
            .zip(rows)
            .for_each(|(values, &row)| values.copy_from_slice(self.row(row)));
    }

    fn stored(&self) -> Option<&[f32]> {
        Some(&self.values[..self.count() * self.width])
    }
}
