//! Moving matrices to the neighbourhood of the identity, where their geometry is nearly flat.

use std::f32::consts::SQRT_2;

use covarium_cluster::{Points, product};
use covarium_core::spd::{self, Matrix, Spectrum, Tolerance};
use faer::MatRef;
use rayon::prelude::*;

use crate::base::error::Error;
use crate::base::subsample::thinned;

/// This many matrices are enough to place their mean.
pub const MEAN_MATRICES: usize = 64;
/// Points only have to be good enough to compare.
const POINT_TOLERANCE: Tolerance = Tolerance { ignored: 5e-3, last_sweep: 0.05 };

/// The inverse Cholesky factor of some matrices' log-Euclidean mean, row after row.
#[derive(Clone, Debug)]
pub struct Whitener(Vec<f32>);

impl Whitener {
    pub fn fit(matrices: &[Vec<f32>]) -> Result<Self, Error> {
        let len = matrices[0].len();
        let logarithm = |mut matrix: Vec<f32>| {
            let mut result = matrix.clone();
            spd::log(
                &mut Matrix::new(&mut matrix),
                &mut Matrix::new(&mut result),
                &mut scratch(len),
            )
            .map(|()| result)
        };
        let sample = thinned(matrices, MEAN_MATRICES).into_par_iter();
        let logarithms: Vec<_> = sample.map(logarithm).collect::<Result<_, _>>()?;
        let mean_entry = |at: usize| {
            logarithms.iter().map(|values| values[at]).sum::<f32>() / logarithms.len() as f32
        };
        let mut values = exponential((0..len).map(mean_entry).collect())?;
        let mut mean = Matrix::new(&mut values);
        spd::cholesky(&mut mean)?;
        spd::invert_upper(&mut mean);
        Ok(Self(values))
    }

    /// The upper triangle, as a model stores it.
    pub fn upper(&self) -> Vec<f32> {
        Matrix::new(&mut self.0.clone()).upper().collect()
    }

    /// The Cholesky factor of a matrix, once whitened.
    pub fn factor(&self, matrix: &[f32]) -> Result<Vec<f32>, Error> {
        let mut factor = matrix.to_vec();
        spd::cholesky(&mut Matrix::new(&mut factor))?;
        let mut whitened = self.0.clone();
        Matrix::new(&mut whitened).premultiply_upper(&Matrix::new(&mut factor));
        Ok(whitened)
    }

    /// The logarithms of the whitened matrices, as points with Euclidean distances.
    pub fn points(&self, matrices: &[Vec<f32>]) -> Result<Points, Error> {
        let point = |matrix: &Vec<f32>| Ok(logarithm_point(self.factor(matrix)?, POINT_TOLERANCE));
        let rows: Vec<_> = matrices.par_iter().map(point).collect::<Result<_, Error>>()?;
        Ok(Points::new(rows.concat(), rows[0].len()))
    }

    /// The inverse of [`points`](Self::points).
    pub fn matrices(&self, points: &Points) -> Result<Vec<Vec<f32>>, Error> {
        let order = self.0.len().isqrt();
        let mut inverse = self.0.clone();
        spd::invert_upper(&mut Matrix::new(&mut inverse));
        let inverse = MatRef::from_row_major_slice(&inverse, order, order);
        let restore = |point: &[f32]| {
            let mut logarithm = vec![0.0; order * order];
            let upper = (0..order).flat_map(|row| (row..order).map(move |column| (row, column)));
            for ((row, column), value) in upper.zip(point) {
                let entry = if row == column { *value } else { value / SQRT_2 };
                logarithm[row * order + column] = entry;
                logarithm[column * order + row] = entry;
            }
            let whitened = exponential(logarithm)?;
            let half = product(MatRef::from_row_major_slice(&whitened, order, order), inverse);
            let matrix = product(inverse.transpose(), half.as_ref());
            Ok(matrix.row_iter().flat_map(|row| row.iter().copied()).collect())
        };
        points.values.par_chunks(points.width).map(restore).collect()
    }
}

/// The logarithm of `R^T R` for a factor `R`, laid out as an embedding is.
pub fn logarithm_point(mut factor: Vec<f32>, tolerance: Tolerance) -> Vec<f32> {
    let mut scratch = scratch(factor.len());
    let mut factor = Matrix::new(&mut factor);
    let mut point = Vec::new();
    Spectrum::of_factor(&mut factor, &mut scratch, tolerance).apply(
        f32::ln,
        |row, column, value| {
            point.push(if row == column { value } else { SQRT_2 * value });
        },
    );
    point
}

fn exponential(mut matrix: Vec<f32>) -> Result<Vec<f32>, Error> {
    let mut result = matrix.clone();
    let mut scratch = scratch(matrix.len());
    spd::exp(&mut Matrix::new(&mut matrix), &mut Matrix::new(&mut result), &mut scratch)?;
    Ok(result)
}

/// Scratch for the functions of a matrix with `len` entries.
pub fn scratch(len: usize) -> Vec<f32> {
    vec![0.0; spd::scratch_len(len.isqrt())]
}
