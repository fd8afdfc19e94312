//! A square matrix in the caller's memory.

use core::slice::{ChunksExact, ChunksExactMut};

use crate::base::slices::Slice;
use crate::kernels::float::add_scaled;
use crate::stored::Array;

/// A square matrix, row after row.
///
/// ```
/// use covarium_core::spd::Matrix;
///
/// let mut values = [2.0, 1.0, 1.0, 3.0];
/// let matrix = Matrix::new(&mut values);
/// assert!(matrix.upper().eq([2.0, 1.0, 3.0]));
/// ```
#[derive(Debug)]
pub struct Matrix<'a> {
    values: &'a mut [f32],
    order: usize,
}

/// The number of values in the upper triangle of a matrix, the diagonal included.
pub const fn triangle_len(order: usize) -> usize {
    order * (order + 1) / 2
}

impl<'a> Matrix<'a> {
    /// A matrix over `values`, row after row.
    ///
    /// # Panics
    ///
    /// If the length is not a positive square.
    pub fn new(values: &'a mut [f32]) -> Self {
        let order = values.len().isqrt();
        assert!(order > 0 && order * order == values.len(), "not a square matrix");
        Self { values, order }
    }

    pub(crate) fn with_order(values: &'a mut [f32], order: usize) -> Self {
        Self { values: values.part_mut(..order * order), order }
    }

    /// The number of rows.
    pub const fn order(&self) -> usize {
        self.order
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f32] {
        self.values
    }

    /// The upper triangle, row after row.
    pub fn upper(&self) -> impl Iterator<Item = f32> {
        self.rows().enumerate().flat_map(|(index, row)| &row[index..]).copied()
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        self.values
    }

    /// Sets the upper triangle to `values`, row after row, and the rest to zero.
    #[inline(always)]
    #[doc(hidden)]
    pub fn set_upper(&mut self, mut values: impl Iterator<Item = f32>) {
        for (index, row) in self.rows_mut().enumerate() {
            row.part_mut(..index).fill(0.0);
            row.part_mut(index..)
                .iter_mut()
                .zip(&mut values)
                .for_each(|(entry, value)| *entry = value);
        }
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.pieces(self.order)
    }

    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.pieces_mut(self.order)
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &[f32] {
        self.values.part(index * self.order..(index + 1) * self.order)
    }

    #[cfg_attr(small, inline(never))]
    #[cfg_attr(not(small), inline(always))]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [f32] {
        self.values.part_mut(index * self.order..(index + 1) * self.order)
    }

    /// Two rows at once. `first` must be less than `second`.
    #[inline(always)]
    pub(crate) fn two_rows(&mut self, first: usize, second: usize) -> (&mut [f32], &mut [f32]) {
        let (front, back) = self.values.cut_mut(second * self.order);
        (front.part_mut(first * self.order..(first + 1) * self.order), back.part_mut(..self.order))
    }

    #[inline(always)]
    pub(crate) fn set_symmetric(&mut self, row: usize, column: usize, value: f32) {
        self.values.put(row * self.order + column, value);
        self.values.put(column * self.order + row, value);
    }

    pub(crate) fn trace(&self) -> f32 {
        (0..self.order).map(|index| self.values.at(index * (self.order + 1))).sum()
    }

    pub(crate) fn add_to_diagonal(&mut self, amount: f32) {
        for at in (0..self.order).map(|index| index * (self.order + 1)) {
            self.values.put(at, self.values.at(at) + amount);
        }
    }

    /// Copies the lower triangle to the upper.
    pub(crate) fn mirror_lower(&mut self) {
        for row in 1..self.order {
            let (above, own) = self.values.cut_mut(row * self.order);
            for (above, &value) in above.pieces_mut(self.order).zip(&*own) {
                above.put(row, value);
            }
        }
    }

    pub(crate) fn transpose(&mut self) {
        for row in 1..self.order {
            for column in 0..row {
                self.values.exchange(row * self.order + column, column * self.order + row);
            }
        }
    }

    /// Replaces this matrix by `self * right`. Both are upper triangular, and `right` is stored as
    /// [`upper`](Self::upper) gives it. `scratch` holds a row.
    pub(crate) fn postmultiply_upper(&mut self, right: Array<f32>, scratch: &mut [f32]) {
        crate::kernels::vectorised(
            #[inline(always)]
            || {
                // Going from the last column back, each entry is read before any sum is added to
                // it.
                let mut stored = right.iter().rev();
                for column in (0..self.order).rev() {
                    let source = scratch.part_mut(column..self.order);
                    source
                        .iter_mut()
                        .rev()
                        .zip(&mut stored)
                        .for_each(|(entry, value)| *entry = value);
                    let mut rows = self.values.part_mut(..(column + 1) * self.order);
                    while let Some((row, later)) = rows.split_at_mut_checked(self.order) {
                        let Some(row @ [_, ..]) = row.get_mut(column..) else { break };
                        let factor = core::mem::take(&mut row[0]);
                        add_scaled(row, factor, source);
                        rows = later;
                    }
                }
            },
        );
    }

    /// Replaces this matrix by `left * self`. Both are upper triangular.
    #[doc(hidden)]
    pub fn premultiply_upper(&mut self, left: &Matrix) {
        crate::kernels::vectorised(
            #[inline(always)]
            || {
                // A row of the product needs only the same row of `self` and later rows, so it can
                // be written in place.
                for (index, factors) in left.rows().enumerate() {
                    crate::kernels::float::scale(
                        self.row_mut(index).part_mut(index..),
                        factors.at(index),
                    );
                    for (later, &factor) in factors.iter().enumerate().skip(index + 1) {
                        let (row, source) = self.two_rows(index, later);
                        add_scaled(row.part_mut(later..), factor, source.part(later..));
                    }
                }
            },
        );
    }
}
