//! From blocks of observations to the descriptor's matrix.

use super::moments::{Moments, Sums, to_float};
use super::{Descriptor, DescriptorShape};
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::{Slice, divisor};
use crate::kernels::float::dot;
use crate::kernels::{self, Lane, PairLane};
use crate::map::{Map, MapKind, Mapper, Nystrom};
use crate::spd::Matrix;

/// The share of the trace that is added to the diagonal, to bound the condition number.
const TRACE_SHARE: f32 = 1e-6;

/// Maps blocks of observations and sums their moments.
///
/// The caller gives it two pieces of memory. The sums last from the first block to
/// [`finish`](Self::finish). The scratch is laid out one way while blocks arrive, and another way
/// to finish.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    moments: Moments,
    mapper: Mapper,
    /// For a Nyström map: the lanes' mean and covariance before the basis is applied, and one row
    /// of that basis.
    unprojected: Buffer<f32>,
    /// Whether the scratch holds the map's tables.
    is_arranged: bool,
}

impl Stream {
    #[inline(never)]
    pub const fn new(shape: &DescriptorShape, observations: usize) -> Self {
        Self {
            moments: Moments::new(shape.lanes, shape.map.amplitude(), observations),
            mapper: Mapper::new(shape.map, shape.inputs, shape.lanes),
            is_arranged: false,
            unprojected: Buffer::new(
                if Part::Nystrom.is_built() && matches!(shape.map, MapKind::Nystrom) {
                    (shape.lanes + 1) * (shape.lanes + 2)
                } else {
                    0
                },
            ),
        }
    }

    /// The mapped values of one block, which the scratch starts with.
    pub const fn lanes(&self) -> Buffer<Lane> {
        Buffer::new(self.moments.lanes())
    }

    /// The memory for the sums.
    pub const fn sum_words(&self) -> usize {
        self.moments.words()
    }

    /// The scratch that [`add`](Self::add) needs.
    pub const fn streaming_words(&self) -> usize {
        self.lanes().words() + self.mapper.words()
    }

    /// The scratch that [`finish`](Self::finish) needs.
    pub const fn finishing_words(&self) -> usize {
        self.unprojected.words()
    }

    /// Notes that the scratch may have been overwritten.
    pub fn restart(&mut self) {
        self.is_arranged = false;
    }

    /// Adds the first `count` observations of a block. `index` is the number of blocks that `sums`
    /// already holds.
    pub fn add(
        &mut self,
        map: &Map,
        sums: &mut [u64],
        mut scratch: &mut [u64],
        pairs: &[PairLane],
        index: usize,
        count: usize,
    ) {
        let lanes = self.lanes().take(&mut scratch);
        self.mapper.apply(map, scratch, !self.is_arranged, pairs, lanes);
        self.is_arranged = true;
        self.moments.add(sums, lanes, index, count);
    }

    /// Writes the descriptor's matrix. The sums must hold at least one observation.
    pub fn finish(
        &mut self,
        descriptor: &Descriptor,
        sum_memory: &mut [u64],
        mut scratch: &mut [u64],
        matrix: &mut Matrix,
    ) {
        let sums = self.moments.sums(sum_memory);
        let unit = descriptor.map.lane_unit();
        let first = usize::from(descriptor.keeps_mean);
        self.restart();
        if Part::Nystrom.is_built()
            && let Map::Nystrom(map) = &descriptor.map
        {
            let landmarks = map.projection.biases.len();
            let (square, direction) =
                self.unprojected.take(&mut scratch).cut_mut((landmarks + 1).pow(2));
            let mut lane_moments = Matrix::with_order(square, landmarks + 1);
            mean_and_covariance(&sums, unit, 1, &mut lane_moments);
            // The sums have been read, so their memory is free.
            let products = bytemuck::must_cast_slice_mut(sum_memory.part_mut(..self.sum_words()));
            kernels::vectorised(
                #[inline(always)]
                || change_basis(map, &lane_moments, direction, products, first, matrix),
            );
            if descriptor.keeps_mean {
                restore_mean(matrix);
            }
        } else if descriptor.keeps_mean {
            second_moments(&sums, unit, matrix);
        } else if Part::Plain.is_built() {
            mean_and_covariance(&sums, unit, 0, matrix);
        }
        matrix.add_to_diagonal(descriptor.regulariser + TRACE_SHARE * matrix.trace());
    }
}

/// Writes the mean of `y y^T`, where `y` is `z` after a leading 1.
#[inline(never)]
fn second_moments(sums: &Sums, unit: f32, matrix: &mut Matrix) {
    let dim = matrix.order() - 1;
    let scale = unit / to_float(sums.count());
    for row in 0..dim {
        sums.products(row, unit * scale, matrix.row_mut(1 + row).part_mut(1..=1 + row));
        matrix.row_mut(1 + row).put(0, scale * to_float(sums.value(row)));
    }
    matrix.row_mut(0).put(0, 1.0);
    matrix.mirror_lower();
}

/// Writes the covariance from row and column `first` on, and the mean above it if `first` is 1.
///
/// The mean is taken out in integers, so nothing is lost to cancellation. The limit on observations
/// keeps both products below 2^62.
#[inline(never)]
fn mean_and_covariance(sums: &Sums, unit: f32, first: usize, matrix: &mut Matrix) {
    let count = sums.count();
    let scale = unit / count as f32;
    for row in 0..matrix.order() - first {
        let row_sum = sums.value(row);
        if first == 1 {
            matrix.set_symmetric(0, 1 + row, row_sum as f32 * scale);
        }
        for column in 0..=row {
            let scatter = count * sums.product(row, column) - row_sum * sums.value(column);
            matrix.set_symmetric(first + row, first + column, scatter as f32 * (scale * scale));
        }
    }
}

/// Writes the mean and covariance of `z = B k`, from those of `k` in `lane_moments`.
///
/// A row of `B` must be read from the model a byte at a time, into `direction`. To do that seldom,
/// rows are taken in batches. A batch has as many rows as `products` has room for, each multiplied
/// by `lane_moments`.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn change_basis(
    map: &Nystrom,
    lane_moments: &Matrix,
    direction: &mut [f32],
    products: &mut [f32],
    first: usize,
    matrix: &mut Matrix,
) {
    let order = lane_moments.order();
    let dim = matrix.order() - first;
    let direction = direction.part_mut(..order - 1);
    let batch_len = divisor(products.len() / divisor(order));
    for batch_start in (0..dim).step_by(batch_len) {
        let batch = batch_start..dim.min(batch_start + batch_len);
        // Backwards, so that a row's product is there before the earlier columns need it.
        for column in (0..batch.end).rev() {
            let stored = map.basis.row(column, direction.len());
            direction.iter_mut().zip(stored.iter()).for_each(|(entry, value)| *entry = value);
            for (row, product) in batch.clone().zip(products.pieces_mut(order)) {
                if row == column {
                    for (entry, moments) in product.iter_mut().zip(lane_moments.rows()) {
                        *entry = dot(moments.part(1..), direction);
                    }
                    if first == 1 {
                        matrix.set_symmetric(0, 1 + row, product.at(0));
                    }
                }
                if row >= column {
                    let covariance = dot(product.part(1..), direction);
                    matrix.set_symmetric(first + row, first + column, covariance);
                }
            }
        }
    }
}

/// From a mean and a covariance to the second moments of `(1, z)`.
fn restore_mean(matrix: &mut Matrix) {
    matrix.row_mut(0).put(0, 1.0);
    for row in 1..matrix.order() {
        let (mean, covariances) = matrix.two_rows(0, row);
        kernels::float::add_scaled(covariances.part_mut(1..), mean.at(row), mean.part(1..));
    }
}
