//! Points, wherever they are kept.

use faer::{Mat, MatMut, MatRef};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::simd::{dot, multiply, squared_distance, vectorised};

/// The largest size of a value, so that sums of squares stay finite.
pub const MAX_MAGNITUDE: f32 = 1e15;
/// Rows that are worked on together.
pub(crate) const BLOCK: usize = 256;

/// A source of points, such as a memory-mapped file.
pub trait Rows: Sync {
    /// The number of points.
    fn count(&self) -> usize;
    /// The values in each.
    fn width(&self) -> usize;
    /// Writes these rows into `values`, one after another.
    fn read(&self, rows: &[usize], values: &mut [f32]);
    /// All rows one after another, if that is how they lie in memory.
    fn stored(&self) -> Option<&[f32]> {
        None
    }
}

/// Points in memory, one after another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// Their values.
    pub values: Vec<f32>,
    /// The values in each.
    pub width: usize,
}

impl Points {
    /// Whether these are one or more whole rows of this width, as loaded ones may not be.
    pub(crate) fn has_width(&self, width: usize) -> bool {
        self.width == width && !self.values.is_empty() && self.values.len().is_multiple_of(width)
    }

    /// Values after the last whole row are not used.
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        Self { values, width }
    }

    pub(crate) fn zeros(count: usize, width: usize) -> Self {
        Self::new(vec![0.0; count * width], width)
    }

    /// A copy of some of a source's rows.
    pub fn gather(source: &dyn Rows, rows: &[usize]) -> Self {
        let mut points = Self::zeros(rows.len(), source.width());
        let blocks =
            points.values.par_chunks_mut(BLOCK * source.width()).zip(rows.par_chunks(BLOCK));
        blocks.for_each(|(values, rows)| source.read(rows, values));
        points
    }

    /// A copy of all of them.
    pub fn all_of(source: &dyn Rows) -> Self {
        Self::gather(source, &Vec::from_iter(0..source.count()))
    }

    /// A copy of `count` of them, drawn at random and in their order, or of all if there are no
    /// more.
    pub fn sample(source: &dyn Rows, count: usize, rng: &mut impl Rng) -> Self {
        let mut rows =
            rand::seq::index::sample(rng, source.count(), count.min(source.count())).into_vec();
        rows.sort_unstable();
        Self::gather(source, &rows)
    }

    /// As a matrix with a row a point.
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

    /// One point.
    #[inline]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    /// Each point.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// The same, to be changed.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// Their mean.
    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.width];
        self.rows().for_each(|row| {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value))
        });
        sums.iter().map(|sum| (sum / self.count() as f64) as f32).collect()
    }

    /// Moves the origin, and gives each point's squared distance from it.
    pub fn recentre(&mut self, origin: &[f32]) -> Vec<f32> {
        let mut squares = vec![0.0; self.count()];
        vectorised(
            #[inline(always)]
            || {
                for (row, square) in self.rows_mut().zip(&mut squares) {
                    row.iter_mut().zip(origin).for_each(|(value, origin)| *value -= origin);
                    *square = dot(row, row);
                }
            },
        );
        squares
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

    /// Each point's dot product with each row of `others`.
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

impl Rows for MatRef<'_, f32> {
    fn count(&self) -> usize {
        self.nrows()
    }

    fn width(&self) -> usize {
        self.ncols()
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        values
            .iter_mut()
            .zip(rows.iter().flat_map(|&row| self.row(row).iter()))
            .for_each(|(value, own)| *value = *own);
    }
}

/// What `work` makes of each block of rows, given the number of its first. It runs in parallel.
pub(crate) fn map_blocks<'a, T: Send>(
    source: &'a dyn Rows,
    work: impl Fn(usize, Points) -> T + Sync + Send + 'a,
) -> impl IndexedParallelIterator<Item = T> {
    (0..source.count().div_ceil(BLOCK)).into_par_iter().map(move |block| {
        let rows = Vec::from_iter(block * BLOCK..source.count().min((block + 1) * BLOCK));
        work(block * BLOCK, block_of(source, &rows))
    })
}

/// [`Points::gather`] on this thread.
pub(crate) fn block_of(source: &dyn Rows, rows: &[usize]) -> Points {
    let mut points = Points::zeros(rows.len(), source.width());
    source.read(rows, &mut points.values);
    points
}

/// Finds the first value that is not an ordinary number, or that is negative in a histogram.
pub(crate) fn check(source: &dyn Rows, is_histogram: bool) -> Result<(), Error> {
    if source.count() == 0 || source.width() == 0 {
        return Err(Error::Empty);
    }
    let (least, width) = (if is_histogram { 0.0 } else { -MAX_MAGNITUDE }, source.width());
    let is_good = |value: f32| (value >= least) & (value <= MAX_MAGNITUDE);
    let first_bad = |first: usize, values: &[f32]| {
        if values.iter().fold(true, |all, &value| all & is_good(value)) {
            return None;
        }
        let at = values.iter().position(|&value| !is_good(value))?;
        let (row, column) = (first + at / width, at % width);
        Some(if values[at].abs() <= MAX_MAGNITUDE {
            Error::Negative { row, column }
        } else {
            Error::NotFinite { row, column }
        })
    };
    match source.stored() {
        Some(values) => values
            .par_chunks(BLOCK * width)
            .enumerate()
            .find_map_first(|(block, values)| first_bad(block * BLOCK, values)),
        None => map_blocks(source, |first, block| first_bad(first, &block.values))
            .find_map_first(|bad| bad),
    }
    .map_or(Ok(()), Err)
}

/// The squared distance from each row of `a`, down the result, to each row of `b`, across it.
pub fn squared_distances(a: MatRef<f32>, b: MatRef<f32>) -> Mat<f32> {
    let squares =
        |points: MatRef<f32>| Vec::from_iter(points.row_iter().map(|row| row.squared_norm_l2()));
    let (of_a, of_b, mut products) = (squares(a), squares(b), Mat::zeros(a.nrows(), b.nrows()));
    multiply(products.as_mut(), a, b.transpose());
    for (column, of_b) in of_b.into_iter().enumerate() {
        products
            .col_as_slice_mut(column)
            .iter_mut()
            .zip(&of_a)
            .for_each(|(value, &of_a)| *value = apart(of_a, of_b, *value));
    }
    products
}

/// A squared distance from two squared lengths and a dot product. What is within their rounding is
/// 0, so that copies of a point coincide.
#[inline(always)]
pub(crate) fn apart(a_square: f32, b_square: f32, product: f32) -> f32 {
    let distance = a_square + b_square - 2.0 * product;
    if distance > 1e-6 * (a_square + b_square) { distance } else { 0.0 }
}

/// Each column's median over some rows from all over the source: an origin among the points that no
/// outlier can drag away.
pub(crate) fn middle(points: &dyn Rows) -> Vec<f32> {
    let rows =
        block_of(points, &Vec::from_iter((0..points.count()).step_by(points.count().div_ceil(63))));
    let median = |column: faer::ColRef<f32>| {
        *Vec::from_iter(column.iter().copied())
            .select_nth_unstable_by(rows.count() / 2, f32::total_cmp)
            .1
    };
    rows.matrix().col_iter().map(median).collect()
}

/// Under this share of a point's squared length, a squared distance by way of a dot product has
/// lost most of its digits.
pub(crate) const CANCELLED: f32 = 1e-4;

/// Turns a point's dot products with some others into its squared distances from them. `other`
/// gives one of those, for the few distances that must be summed afresh.
#[inline(always)]
pub(crate) fn products_to_distances<'a>(
    products: &mut [f32],
    point: &[f32],
    square: f32,
    other_squares: &[f32],
    other: impl Fn(usize) -> &'a [f32],
) {
    let mut is_sound = true;
    for (value, &other_square) in products.iter_mut().zip(other_squares) {
        *value = square + other_square - 2.0 * *value;
        is_sound &= *value >= CANCELLED * square;
    }
    if !is_sound {
        for (at, value) in
            products.iter_mut().enumerate().filter(|(_, value)| **value < CANCELLED * square)
        {
            *value = squared_distance(point, other(at));
        }
    }
}
