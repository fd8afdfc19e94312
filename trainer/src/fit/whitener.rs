//! Moving matrices to the neighbourhood of the identity, where their geometry is nearly flat.

use std::f32::consts::SQRT_2;

use covarium_cluster::Points;
use covarium_core::spd::{self, Matrix, Spectrum, Tolerance};
use faer::MatRef;
use rayon::prelude::*;

use super::product;
use crate::Error;

/// Matrices that are enough to place the mean.
pub const SAMPLE: usize = 64;

/// The inverse Cholesky factor of the matrices' log-Euclidean mean, row after row.
#[derive(Clone, Debug)]
pub struct Whitener(Vec<f32>);

impl Whitener {
    pub fn fit(matrices: &[Vec<f32>]) -> Result<Self, Error> {
        let scratch = || vec![0.0; spd::scratch_len(matrices[0].len().isqrt())];
        let logarithm = |matrix: &Vec<f32>| {
            let mut result = matrix.clone();
            spd::log(
                &mut Matrix::new(&mut matrix.clone()),
                &mut Matrix::new(&mut result),
                &mut scratch(),
            )
            .map(|()| result)
        };
        let logarithms: Vec<_> = matrices
            .par_iter()
            .step_by(matrices.len().div_ceil(SAMPLE))
            .map(logarithm)
            .collect::<Result<_, _>>()?;
        let mut average: Vec<_> = (0..matrices[0].len())
            .map(|at| {
                logarithms.iter().map(|values| values[at]).sum::<f32>() / logarithms.len() as f32
            })
            .collect();
        let mut values = average.clone();
        let mut mean = Matrix::new(&mut values);
        spd::exp(&mut Matrix::new(&mut average), &mut mean, &mut scratch())?;
        spd::cholesky(&mut mean)?;
        spd::invert_upper(&mut mean);
        Ok(Self(values))
    }

    /// As a model stores it.
    pub fn upper(&self) -> Vec<f32> {
        Matrix::new(&mut self.0.clone()).upper().collect()
    }

    /// The Cholesky factor of a whitened matrix.
    pub fn factor(&self, matrix: &[f32]) -> Result<Vec<f32>, Error> {
        let (mut own, mut whitened) = (matrix.to_vec(), self.0.clone());
        spd::cholesky(&mut Matrix::new(&mut own))?;
        Matrix::new(&mut whitened).premultiply_upper(&Matrix::new(&mut own));
        Ok(whitened)
    }

    /// The inverse of [`points`](Self::points).
    pub fn matrices(&self, points: &Points) -> Result<Vec<Vec<f32>>, Error> {
        let (order, mut colouring) = (self.0.len().isqrt(), self.0.clone());
        spd::invert_upper(&mut Matrix::new(&mut colouring));
        let colouring = MatRef::from_row_major_slice(&colouring, order, order);
        let restore = |point: &[f32]| {
            let (mut logarithm, mut whitened) =
                (vec![0.0; order * order], vec![0.0; order * order]);
            for ((row, column), value) in
                (0..order).flat_map(|row| (row..order).map(move |column| (row, column))).zip(point)
            {
                let entry = if row == column { *value } else { value / SQRT_2 };
                (logarithm[row * order + column], logarithm[column * order + row]) = (entry, entry);
            }
            spd::exp(
                &mut Matrix::new(&mut logarithm),
                &mut Matrix::new(&mut whitened),
                &mut vec![0.0; spd::scratch_len(order)],
            )?;
            let half = product(MatRef::from_row_major_slice(&whitened, order, order), colouring);
            Ok(product(colouring.transpose(), half.as_ref())
                .row_iter()
                .flat_map(|row| row.iter().copied())
                .collect())
        };
        points.values.par_chunks(points.width).map(restore).collect()
    }

    /// The logarithms of the whitened matrices.
    pub fn points(&self, matrices: &[Vec<f32>]) -> Result<Points, Error> {
        let rough = Tolerance { ignored: 5e-3, last_sweep: 0.05 };
        let rows: Vec<_> = matrices
            .par_iter()
            .map(|matrix| Ok(logarithm_point(self.factor(matrix)?, rough)))
            .collect::<Result<_, Error>>()?;
        Ok(Points { width: rows[0].len(), values: rows.concat() })
    }
}

/// The logarithm of `R^T R`, laid out as an embedding is.
pub fn logarithm_point(mut factor: Vec<f32>, tolerance: Tolerance) -> Vec<f32> {
    let mut factor = Matrix::new(&mut factor);
    let (mut scratch, mut point) = (vec![0.0; spd::scratch_len(factor.order())], Vec::new());
    Spectrum::of_factor(&mut factor, &mut scratch, tolerance)
        .apply(f32::ln, |row, column, value| {
            point.push(if row == column { value } else { SQRT_2 * value })
        });
    point
}
