//! The points' kernel matrix, stored if it fits in memory.
//!
//! Otherwise its blocks are computed when they are needed, which is quicker than reading them from
//! a disk.

use std::ops::Range;

use rayon::prelude::*;

use crate::kernel::gram::gram_matrix;
use crate::kernel::landmarks::Landmarks;
use crate::options::settings::Options;
use crate::points::blocks::block_ranges;
use crate::points::dense::Points;
use crate::points::distance::squared_distance_from_product;
use crate::points::rows::BLOCK;

pub struct KernelMatrix<'a> {
    landmarks: &'a Landmarks,
    stored: Option<Points>,
}

impl<'a> KernelMatrix<'a> {
    pub fn new(landmarks: &'a Landmarks, options: &Options) -> Self {
        let stored =
            options.fits_in_memory(landmarks.count().pow(2)).then(|| gram_matrix(landmarks));
        Self { landmarks, stored }
    }

    /// About how many operations it takes to read the whole matrix.
    pub fn operations(&self) -> usize {
        self.landmarks.count().pow(2)
            * if self.stored.is_some() { 1 } else { self.landmarks.width() }
    }

    #[inline(always)]
    pub fn diagonal(&self, row: usize) -> f32 {
        self.landmarks.diagonal(row)
    }

    /// Calls `visit` with each index into `rows`, and that row's values in a range of columns.
    #[inline(always)]
    pub fn for_each_row(
        &self,
        rows: &[usize],
        columns: Range<usize>,
        mut visit: impl FnMut(usize, &[f32]),
    ) {
        if let Some(matrix) = &self.stored {
            for (index, &row) in rows.iter().enumerate() {
                visit(index, &matrix.row(row)[columns.clone()]);
            }
        } else {
            for (block, rows) in rows.chunks(BLOCK).enumerate() {
                let submatrix = self.landmarks.submatrix(rows, columns.clone());
                for (in_block, values) in submatrix.rows().enumerate() {
                    visit(block * BLOCK + in_block, values);
                }
            }
        }
    }

    /// A row for each point, with its squared distances from the points `from`, in feature space.
    pub fn squared_distances(&self, from: &[usize]) -> Points {
        let count = self.landmarks.count();
        let mut distances = Points::zeros(count, from.len());
        let blocks = distances.values.par_chunks_mut(BLOCK * from.len()).zip(block_ranges(count));
        blocks.for_each(|(block, points)| {
            self.for_each_row(from, points.clone(), |index, values| {
                let from_norm = self.diagonal(from[index]);
                let rows = block.chunks_exact_mut(from.len());
                for ((row, &value), point) in rows.zip(values).zip(points.clone()) {
                    row[index] =
                        squared_distance_from_product(from_norm, self.diagonal(point), value);
                }
            })
        });
        distances
    }
}
