//! A square matrix in the caller's memory.

use core::slice::{ChunksExact, ChunksExactMut};

use crate::kernels::float::add_scaled;

/// A square matrix, row after row.
#[derive(Debug)]
pub struct Matrix<'a> {
    values: &'a mut [f32],
    order: usize,
}

/// Values in the upper triangle of a matrix, the diagonal included.
pub const fn triangle_len(order: usize) -> usize {
    order * (order + 1) / 2
}

impl<'a> Matrix<'a> {
    /// # Panics
    ///
    /// If the length is not a positive square.
    pub fn new(values: &'a mut [f32]) -> Self {
        let order = values.len().isqrt();
        assert!(order > 0 && order * order == values.len(), "not a square matrix");
        Self { values, order }
    }

    pub(crate) fn with_order(values: &'a mut [f32], order: usize) -> Self {
        Self { values: &mut values[..order * order], order }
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

    /// Becomes the upper triangular matrix with these values, row after row.
    #[inline(always)]
    pub fn set_upper(&mut self, mut values: impl Iterator<Item = f32>) {
        for (index, row) in self.rows_mut().enumerate() {
            row[..index].fill(0.0);
            row[index..].iter_mut().zip(&mut values).for_each(|(entry, value)| *entry = value);
        }
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.order)
    }

    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.order)
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.order..][..self.order]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.order..][..self.order]
    }

    /// Two rows, of which `first` is the earlier.
    #[inline(always)]
    pub(crate) fn two_rows(&mut self, first: usize, second: usize) -> (&mut [f32], &mut [f32]) {
        let (front, back) = self.values.split_at_mut(second * self.order);
        (&mut front[first * self.order..][..self.order], &mut back[..self.order])
    }

    #[inline(always)]
    pub(crate) fn set_symmetric(&mut self, row: usize, column: usize, value: f32) {
        self.values[row * self.order + column] = value;
        self.values[column * self.order + row] = value;
    }

    pub(crate) fn trace(&self) -> f32 {
        self.values.iter().step_by(self.order + 1).sum()
    }

    pub(crate) fn add_to_diagonal(&mut self, amount: f32) {
        self.values.iter_mut().step_by(self.order + 1).for_each(|value| *value += amount);
    }

    pub(crate) fn transpose(&mut self) {
        for row in 1..self.order {
            for column in 0..row {
                self.values.swap(row * self.order + column, column * self.order + row);
            }
        }
    }

    /// Becomes `left * self`, where both are upper triangular.
    pub fn premultiply_upper(&mut self, left: &Matrix) {
        crate::kernels::vectorised(
            #[inline(always)]
            || {
                // A row of the product needs only that row and later ones, so it can replace it.
                for (index, factors) in left.rows().enumerate() {
                    crate::kernels::float::scale(&mut self.row_mut(index)[index..], factors[index]);
                    for (later, &factor) in factors.iter().enumerate().skip(index + 1) {
                        let (row, source) = self.two_rows(index, later);
                        add_scaled(&mut row[later..], factor, &source[later..]);
                    }
                }
            },
        );
    }
}
