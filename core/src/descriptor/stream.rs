//! Blocks of observations in, a matrix out.

use super::{Descriptor, DescriptorShape};
use crate::kernels::float::dot;
use crate::kernels::{self, Lane, PairLane};
use crate::map::{Map, MapKind, Mapper, Nystrom};
use crate::memory::Span;
use crate::moments::{Moments, Sums};
use crate::spd::Matrix;

const TRACE_SHARE: f32 = 1e-6;

/// It has two memories: the sums, which last from the first block to [`finish`](Self::finish), and
/// a scratch that is laid out one way while streaming and another to finish.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    moments: Moments,
    mapper: Mapper,
    lanes: Span<Lane>,
    /// The lanes' covariance and two vectors, where a basis has yet to be applied.
    unprojected: Span<f32>,
}

impl Stream {
    pub const fn new(shape: &DescriptorShape, observations: usize) -> Self {
        let moments = Moments::new(shape.lanes, shape.map.amplitude(), observations);
        Self {
            moments,
            mapper: Mapper::new(shape.map, shape.inputs, shape.lanes),
            lanes: Span::new(moments.lanes()),
            unprojected: Span::new(if matches!(shape.map, MapKind::Nystrom) {
                shape.lanes * (shape.lanes + 2)
            } else {
                0
            }),
        }
    }

    pub const fn sum_words(&self) -> usize {
        self.moments.words()
    }

    pub const fn streaming_words(&self) -> usize {
        self.lanes.words() + self.mapper.words()
    }

    pub const fn finishing_words(&self) -> usize {
        self.unprojected.words()
    }

    pub fn restart(&mut self) {
        self.moments.restart();
    }

    pub fn add(
        &mut self,
        map: &Map,
        sums: &mut [u64],
        mut scratch: &mut [u64],
        block: &[PairLane],
        count: usize,
    ) {
        let lanes = self.lanes.take(&mut scratch);
        self.mapper.apply(map, scratch, self.moments.is_empty(), block, lanes);
        self.moments.add(sums, lanes, count);
    }

    /// Needs at least one observation.
    pub fn finish(
        &mut self,
        descriptor: &Descriptor,
        sums: &mut [u64],
        mut scratch: &mut [u64],
        matrix: &mut Matrix,
    ) {
        let (sums, dim) = (self.moments.sums(sums), descriptor.shape().dim);
        self.restart();
        let unit = descriptor.map.lane_unit();
        if let Map::Nystrom(map) = &descriptor.map {
            let landmarks = map.projection.biases.len();
            let (square, vectors) =
                self.unprojected.take(&mut scratch).split_at_mut(landmarks * landmarks);
            let mut of_lanes = Matrix::with_order(square, landmarks);
            covariance(&sums, landmarks, unit, &mut of_lanes);
            kernels::vectorised(
                #[inline(always)]
                || change_basis(map, &sums, &of_lanes, vectors, matrix),
            );
        } else {
            covariance(&sums, dim, unit, matrix);
            if descriptor.keeps_mean {
                mean(&sums, unit, &mut matrix.row_mut(dim)[..dim]);
            }
        }
        if descriptor.keeps_mean {
            restore_mean(matrix);
        }
        matrix.add_to_diagonal(descriptor.regulariser + TRACE_SHARE * matrix.trace());
    }
}

/// The mean is taken out in integers, so nothing is lost to cancellation. The limit on observations
/// keeps both products below 2^62.
fn covariance(sums: &Sums, dim: usize, unit: f32, matrix: &mut Matrix) {
    let count = sums.count();
    let scale = (unit / count as f32) * (unit / count as f32);
    for row in 0..dim {
        let row_sum = sums.value(row);
        for column in 0..=row {
            let scatter = count * sums.product(row, column) - row_sum * sums.value(column);
            matrix.set_symmetric(row, column, scatter as f32 * scale);
        }
    }
}

fn mean(sums: &Sums, unit: f32, mean: &mut [f32]) {
    let scale = unit / sums.count() as f32;
    for (index, mean) in mean.iter_mut().enumerate() {
        *mean = sums.value(index) as f32 * scale;
    }
}

/// `B C B^T`, and `B` times the mean in the last row if the matrix has room for it.
#[inline(always)]
fn change_basis(
    map: &Nystrom,
    sums: &Sums,
    of_lanes: &Matrix,
    vectors: &mut [f32],
    matrix: &mut Matrix,
) {
    let landmarks = of_lanes.order();
    let (lane_mean, product) = vectors.split_at_mut(landmarks);
    mean(sums, 1.0, lane_mean);
    let dim = map.basis.len() / landmarks;
    for (row, direction) in map.basis.0.chunks_exact(landmarks).enumerate() {
        for (product, covariances) in product.iter_mut().zip(of_lanes.rows()) {
            *product = dot(covariances, direction);
        }
        for (column, other) in map.basis.0.chunks_exact(landmarks).enumerate().take(row + 1) {
            matrix.set_symmetric(row, column, dot(product, other));
        }
        if matrix.order() > dim {
            matrix.row_mut(dim)[row] = dot(lane_mean, direction);
        }
    }
}

/// From a covariance with the mean in the row below it, to the second moments of `(z, 1)`.
fn restore_mean(matrix: &mut Matrix) {
    let dim = matrix.order() - 1;
    for row in 0..dim {
        let (covariances, mean) = matrix.two_rows(row, dim);
        kernels::float::add_scaled(&mut covariances[..dim], mean[row], mean);
        covariances[dim] = mean[row];
    }
    matrix.row_mut(dim)[dim] = 1.0;
}
