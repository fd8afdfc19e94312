//! From one example's features to the coordinates of its descriptor, and a gradient back again.
//!
//! Let the whitened descriptor be `U D Uᵀ`, with a unit lower triangular `U`. The coordinates are
//! the entries of `U` below its diagonal and the logarithms of `D`. Near the identity they are the
//! device's log-Cholesky coordinates, each scaled by a constant.

use std::f32::consts::TAU;

use covarium_cluster::{cos_sin, multiply, product, vectorised};
use covarium_core::spd::{self, Matrix};
use faer::linalg::triangular_inverse::invert_unit_lower_triangular;
use faer::{Mat, MatMut, MatRef, Par, Scale};

/// One example on its way through a map. The matrices of samples have a row for each.
#[derive(Clone)]
pub struct Coordinates {
    /// The standardised features, which the caller writes, and a column of ones for the phases.
    pub features: Mat<f32>,
    /// A column of ones for the mean, and the cosines.
    cosines: Mat<f32>,
    sines: Mat<f32>,
    regulariser: f32,
    /// The descriptor, before it is whitened.
    pub moments: Mat<f32>,
    /// `U`, column after column.
    factors: Vec<f32>,
    /// `D`.
    diagonal: Vec<f32>,
    /// The coordinates: the lower triangle, column after column.
    pub values: Vec<f32>,
}

impl Coordinates {
    /// `map` has a column for each dimension: its frequencies, and then its phase.
    pub fn new(samples: usize, map: &Mat<f32>, regulariser: f32) -> Self {
        let order = map.ncols() + 1;
        Self {
            features: Mat::ones(samples, map.nrows()),
            cosines: Mat::ones(samples, order),
            sines: Mat::zeros(samples, map.ncols()),
            regulariser,
            moments: Mat::zeros(order, order),
            factors: vec![0.0; order * order],
            diagonal: vec![0.0; order],
            values: Vec::new(),
        }
    }

    /// Takes the features to their coordinates. `whitener` is lower triangular.
    pub fn compute(&mut self, map: MatRef<f32>, whitener: MatRef<f32>) {
        multiply(self.sines.as_mut(), self.features.as_ref(), map);
        for wave in 0..map.ncols() {
            let angles = self.sines.col_as_slice_mut(wave);
            let cosines = self.cosines.col_as_slice_mut(1 + wave);
            vectorised(
                #[inline(always)]
                || {
                    for (angle, cosine) in angles.iter_mut().zip(cosines) {
                        (*cosine, *angle) = cos_sin(*angle * (1.0 / TAU));
                    }
                },
            );
        }
        let order = self.cosines.ncols();
        multiply(self.moments.as_mut(), self.cosines.transpose(), self.cosines.as_ref());
        self.moments *= Scale(1.0 / self.cosines.nrows() as f32);
        (0..order).for_each(|index| self.moments[(index, index)] += self.regulariser);
        let half = product(whitener, self.moments.as_ref());
        let whitened = MatMut::from_column_major_slice_mut(&mut self.factors, order, order);
        multiply(whitened, half.as_ref(), whitener.transpose());
        // The factor is usable even if rounding has made the matrix singular.
        let _ = spd::cholesky(&mut Matrix::new(&mut self.factors));
        self.values.clear();
        for (index, column) in self.factors.chunks_exact_mut(order).enumerate() {
            let root = column[index];
            column.iter_mut().for_each(|entry| *entry /= root);
            self.diagonal[index] = root * root;
            self.values.push(self.diagonal[index].ln());
            self.values.extend(&column[index + 1..]);
        }
    }

    /// The gradient by the map, given that by the coordinates. This uses up the sines.
    pub fn map_gradient(&mut self, whitener: MatRef<f32>, mut slopes: &[f32]) -> Mat<f32> {
        let order = self.diagonal.len();
        let unit_lower = MatRef::from_column_major_slice(&self.factors, order, order);
        let mut by_factors = Mat::zeros(order, order);
        for index in 0..order {
            let column;
            (column, slopes) = slopes.split_at(order - index);
            by_factors.col_as_slice_mut(index)[index..].copy_from_slice(column);
        }
        let mut inverse = Mat::identity(order, order);
        invert_unit_lower_triangular(inverse.as_mut(), unit_lower, Par::Seq);

        // With `M = U⁻¹ dA U⁻ᵀ`, `dD` is the diagonal of `M`, and `U⁻¹ dU D` the part below it.
        // The gradient by `M` is doubled here, as each moment has two factors.
        let pulled = product(unit_lower.transpose(), by_factors.as_ref());
        let by_whitened = Mat::from_fn(order, order, |row, column| {
            let (row, column) = (row.max(column), row.min(column));
            let slope =
                if row == column { 2.0 * by_factors[(row, row)] } else { pulled[(row, column)] };
            slope / self.diagonal[column]
        });
        let inverse = product(inverse.as_ref(), whitener);
        let half = product(by_whitened.as_ref(), inverse.subcols(1, order - 1));
        let by_moments = product(inverse.transpose(), half.as_ref());

        let by_cosines = product(self.cosines.as_ref(), by_moments.as_ref());
        let share = 1.0 / self.cosines.nrows() as f32;
        for wave in 0..order - 1 {
            let pairs =
                self.sines.col_as_slice_mut(wave).iter_mut().zip(by_cosines.col_as_slice(wave));
            vectorised(
                #[inline(always)]
                || pairs.for_each(|(sine, slope)| *sine *= -share * slope),
            );
        }
        product(self.features.transpose(), self.sines.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut random =
            |rows, columns| Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0));
        let map = random(4, 5);
        let slopes = random(spd::triangle_len(6), 1);
        let whitener = Mat::from_fn(6, 6, |row, column| {
            f32::from(row >= column) / (1 + row - row.min(column)) as f32
        });
        let mut coordinates = Coordinates::new(50, &map, 0.05);
        coordinates.features.subcols_mut(0, 3).copy_from(random(50, 3));
        let mut loss = |map: Mat<f32>| {
            coordinates.compute(map.as_ref(), whitener.as_ref());
            coordinates.values.iter().zip(slopes.col(0).iter()).map(|(a, b)| a * b).sum::<f32>()
        };
        let measured = Mat::from_fn(4, 5, |row, column| {
            let nudge = Mat::from_fn(4, 5, |a, b| if (a, b) == (row, column) { 0.01 } else { 0.0 });
            (loss(&map + &nudge) - loss(&map - &nudge)) / 0.02
        });
        loss(map);
        let gradient = coordinates.map_gradient(whitener.as_ref(), slopes.col_as_slice(0));
        assert!(
            (&gradient - &measured).norm_max() < 0.01 * measured.norm_max(),
            "{gradient:?}, {measured:?}"
        );
    }
}
