//! The kernel matrix, or Gram matrix: a kernel's values between all pairs of some points.

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::landmarks::Landmarks;
use crate::numeric::product::multiply;
use crate::points::blocks::block_ranges;
use crate::points::dense::Points;
use crate::points::rows::BLOCK;

/// The number of columns that are computed together.
const TILE_WIDTH: usize = 4 * BLOCK;

/// The landmarks' whole kernel matrix. The lower triangle is computed, and copied to the upper.
pub fn gram_matrix(landmarks: &Landmarks) -> Points {
    let count = landmarks.count();
    let mut matrix = Points::zeros(count, count);
    let bands = matrix.values.par_chunks_mut(BLOCK * count).zip(block_ranges(count));
    // The last bands of a triangle are the longest, so they start first.
    bands.rev().for_each(|(band, range)| {
        let rows = Vec::from_iter(range.clone());
        for start in (0..range.end).step_by(TILE_WIDTH) {
            let tile = landmarks.submatrix(&rows, start..range.end.min(start + TILE_WIDTH));
            for (row, values) in band.chunks_exact_mut(count).zip(tile.rows()) {
                row[start..][..values.len()].copy_from_slice(values);
            }
        }
    });
    mirror(matrix.matrix_mut());
    matrix
}

/// Copies the lower triangle to the upper, in tiles that fit the cache.
fn mirror(mut square: MatMut<f32>) {
    let order = square.nrows();
    if order <= 32 {
        for row in 0..order {
            (0..row).for_each(|column| square[(column, row)] = square[(row, column)]);
        }
        return;
    }
    let (top_left, top_right, bottom_left, bottom_right) =
        square.split_at_mut(order / 2, order / 2);
    rayon::join(
        || rayon::join(|| mirror(top_left), || mirror(bottom_right)),
        || copy_in_bands(top_right, bottom_left.as_ref().transpose()),
    );
}

fn copy_in_bands(target: MatMut<f32>, source: MatRef<f32>) {
    target.par_row_chunks_mut(16).zip(source.par_row_chunks(16)).for_each(
        |(mut target, source)| {
            for column in 0..target.ncols() {
                (0..target.nrows()).for_each(|row| target[(row, column)] = source[(row, column)]);
            }
        },
    );
}

/// A square matrix times some columns, computed in parallel by blocks of rows.
pub fn gram_times(matrix: &Points, columns: MatRef<f32>) -> Mat<f32> {
    let mut product = Mat::zeros(matrix.width, columns.ncols());
    let blocks = product.par_row_chunks_mut(BLOCK).zip(matrix.matrix().par_row_chunks(BLOCK));
    blocks.for_each(|(product, rows)| multiply(product, rows, columns));
    product
}
