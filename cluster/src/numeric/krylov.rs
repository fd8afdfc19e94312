//! The leading eigenvectors of a large symmetric matrix, by a restarted block Krylov method.
//!
//! A block method also finds repeated eigenvalues, such as those of a disconnected graph.

use faer::{Mat, MatRef};
use rand::{Rng, RngExt};

use super::eigen::symmetric_eigen;
use super::orthonormal::orthonormalise;
use super::product::product;
use crate::base::error::Error;

/// The Krylov subspace grows by up to this many blocks between restarts.
const BLOCKS_PER_RESTART: usize = 10;
const MAX_RESTARTS: usize = 60;
/// An eigenvector has converged when its residual is this share of the largest eigenvalue.
const TOLERANCE: f64 = 2e-5;

/// The `count` largest eigenvalues of a symmetric matrix, and their eigenvectors as columns.
/// `times` multiplies the matrix by some columns. If the vectors have not converged by the last
/// restart, the best so far are returned.
pub fn leading_eigenvectors(
    order: usize,
    count: usize,
    rng: &mut impl Rng,
    times: impl Fn(MatRef<f32>) -> Mat<f32>,
) -> Result<(Vec<f64>, Mat<f32>), Error> {
    let times = |columns: MatRef<f64>| {
        times(columns.map(|&value| value as f32).as_ref()).map(|&value| f64::from(value))
    };
    let block_width = (count + 6).min(order);
    let capacity = (BLOCKS_PER_RESTART * block_width).min(1000.max(3 * block_width)).min(order);
    let mut next = Mat::from_fn(order, block_width, |_, _| rng.random_range(-1.0..1.0));
    let mut basis = Mat::zeros(order, capacity);
    // The matrix times each column of the basis.
    let mut images = Mat::zeros(order, capacity);
    for restart in 1.. {
        for start in (0..capacity).step_by(block_width) {
            let width = block_width.min(capacity - start);
            let block =
                orthonormalise(next.subcols(0, width).to_owned(), basis.subcols(0, start), rng);
            next = times(block.as_ref());
            basis.subcols_mut(start, width).copy_from(&block);
            images.subcols_mut(start, width).copy_from(&next);

            // A test of convergence costs an eigendecomposition, so it is made only when the basis
            // is full, and halfway through the first pass.
            let used = start + width;
            if used < capacity && (restart > 1 || start / block_width != BLOCKS_PER_RESTART / 2) {
                continue;
            }
            let ritz =
                RitzPairs::new(basis.subcols(0, used), images.subcols(0, used), block_width)?;
            if (0..count).all(|index| ritz.has_converged(index))
                || used == order
                || restart == MAX_RESTARTS
            {
                let vectors = ritz.vectors.subcols(0, count).map(|&value| value as f32);
                return Ok((ritz.values[..count].to_vec(), vectors));
            } else if used == capacity {
                next = ritz.vectors;
            }
        }
    }
    unreachable!("the restarts are bounded")
}

/// The best estimates of the leading eigenvalues and eigenvectors within a subspace.
struct RitzPairs {
    values: Vec<f64>,
    vectors: Mat<f64>,
    /// The matrix times each vector.
    images: Mat<f64>,
}

impl RitzPairs {
    fn new(basis: MatRef<f64>, images: MatRef<f64>, count: usize) -> Result<Self, Error> {
        let projected = product(basis.transpose(), images);
        let (values, coefficients) =
            symmetric_eigen(projected.as_ref()).ok_or(Error::NoPositiveEigenvalue)?;
        let coefficients = coefficients.subcols(0, count);
        Ok(Self {
            values: values.iter().copied().collect(),
            vectors: product(basis, coefficients),
            images: product(images, coefficients),
        })
    }

    fn has_converged(&self, index: usize) -> bool {
        let residual =
            self.images.col(index) - faer::Scale(self.values[index]) * self.vectors.col(index);
        residual.norm_l2() <= TOLERANCE * self.values[0].abs()
    }
}
