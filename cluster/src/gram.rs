//! The matrix of a kernel's values among some points.

use std::ops::Range;

use faer::{Mat, MatMut};
use rayon::prelude::*;

use crate::Points;
use crate::landmarks::Landmarks;
use crate::rows::BLOCK;
use crate::simd::multiply;

/// The ranges of `BLOCK` that cover `count`.
pub fn blocks(count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..count.div_ceil(BLOCK))
        .into_par_iter()
        .with_max_len(1)
        .map(move |block| block * BLOCK..count.min((block + 1) * BLOCK))
}

/// The whole matrix. Only its lower triangle is computed.
pub fn matrix(landmarks: &Landmarks) -> Points {
    let count = landmarks.count();
    let mut matrix = Points::zeros(count, count);
    matrix.values.par_chunks_mut(BLOCK * count).zip(blocks(count)).rev().for_each(
        |(rows, range)| {
            let indices = Vec::from_iter(range.clone());
            for start in (0..range.end).step_by(4 * BLOCK) {
                let values = landmarks.among(&indices, start..range.end.min(start + 4 * BLOCK));
                rows.chunks_exact_mut(count)
                    .zip(values.rows())
                    .for_each(|(row, values)| row[start..][..values.len()].copy_from_slice(values));
            }
        },
    );
    mirror(matrix.matrix_mut());
    matrix
}

/// Copies the lower triangle to the upper.
fn mirror(mut square: MatMut<f32>) {
    let order = square.nrows();
    if order <= 32 {
        return (0..order).for_each(|row| {
            (0..row).for_each(|column| square[(column, row)] = square[(row, column)])
        });
    }
    let (top_left, top_right, bottom_left, bottom_right) =
        square.split_at_mut(order / 2, order / 2);
    rayon::join(
        || rayon::join(|| mirror(top_left), || mirror(bottom_right)),
        || {
            top_right
                .par_row_chunks_mut(16)
                .zip(bottom_left.as_ref().transpose().par_row_chunks(16))
                .for_each(|(mut target, source)| {
                    for column in 0..target.ncols() {
                        (0..target.nrows())
                            .for_each(|row| target[(row, column)] = source[(row, column)]);
                    }
                })
        },
    );
}

/// A symmetric matrix times some columns.
pub fn product(matrix: &Points, columns: faer::MatRef<f32>) -> Mat<f32> {
    let mut product = Mat::zeros(matrix.width, columns.ncols());
    let blocks = product.par_row_chunks_mut(BLOCK).zip(matrix.matrix().par_row_chunks(BLOCK));
    blocks.for_each(|(product, rows)| multiply(product, rows, columns));
    product
}
