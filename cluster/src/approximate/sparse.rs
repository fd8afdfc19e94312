//! Random sparsification of a symmetric matrix (Achlioptas and McSherry).

use faer::MatRef;
use faer::sparse::{SparseRowMat, Triplet};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::size::BAD_SIZE;
use crate::base::error::Error;
use crate::points::check::check_points;

/// A sparse, symmetric matrix whose expectation is the given symmetric matrix, with at most about
/// `share` of its entries. An entry is kept with a probability proportional to its magnitude, and
/// is divided by that probability.
pub fn sparse(
    matrix: MatRef<f32>,
    share: f64,
    seed: u64,
) -> Result<SparseRowMat<usize, f32>, Error> {
    check_points(&matrix, false)?;
    let order = matrix.nrows();
    if !(share > 0.0 && share <= 1.0 && matrix.ncols() == order) {
        return Err(Error::Option(
            "the matrix must be square, and the share above 0 and at most 1",
        ));
    }
    let rate = share * (order * order) as f64 / f64::from(matrix.norm_l1()).max(1e-300);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut entries = Vec::new();
    for (row, column) in (0..order).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let probability = (rate * f64::from(matrix[(row, column)].abs())).min(1.0);
        if rng.random_bool(probability) {
            let value = matrix[(row, column)] / probability as f32;
            entries.push(Triplet::new(row, column, value));
            entries.extend((row != column).then(|| Triplet::new(column, row, value)));
        }
    }
    SparseRowMat::try_new_from_triplets(order, order, &entries).map_err(|_| BAD_SIZE)
}
