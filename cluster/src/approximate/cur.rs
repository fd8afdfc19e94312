//! The CUR decomposition, which approximates a matrix from some of its own columns and rows.

use faer::{Mat, MatRef};
use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::size::{BAD_SIZE, check_size};
use crate::base::error::Error;
use crate::numeric::eigen::symmetric_eigen;
use crate::numeric::product::product;
use crate::points::check::check_points;

/// A matrix as `C U R`, where `C` is some of its columns and `R` some of its rows.
#[derive(Clone, Debug)]
pub struct Cur {
    /// The numbers of the columns that make up `C`.
    pub columns: Vec<usize>,
    /// The `U` that gives the least error in the Frobenius norm.
    pub middle: Mat<f64>,
    /// The numbers of the rows that make up `R`.
    pub rows: Vec<usize>,
}

/// The CUR decomposition of any matrix, from `count` columns and `count` rows. They are drawn with
/// probabilities proportional to their squared lengths.
pub fn cur(matrix: MatRef<f32>, count: usize, seed: u64) -> Result<Cur, Error> {
    check_points(&matrix, false)?;
    check_size(count, matrix.nrows().min(matrix.ncols()))?;
    let matrix = matrix.map(|&value| f64::from(value));
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let columns = draw_columns(matrix.as_ref(), count, &mut rng)?;
    let rows = draw_columns(matrix.transpose(), count, &mut rng)?;
    let left = pseudo_inverse_of_columns(matrix.as_ref(), &columns)?;
    let right = pseudo_inverse_of_columns(matrix.transpose(), &rows)?;
    let middle = product(product(left.as_ref(), matrix.as_ref()).as_ref(), right.transpose());
    Ok(Cur { columns, middle, rows })
}

fn draw_columns(
    matrix: MatRef<f64>,
    count: usize,
    rng: &mut impl Rng,
) -> Result<Vec<usize>, Error> {
    let weight = |column: usize| matrix.col(column).squared_norm_l2() + f64::MIN_POSITIVE;
    Ok(index::sample_weighted(rng, matrix.ncols(), weight, count).map_err(|_| BAD_SIZE)?.into_vec())
}

/// `(C^T C)^+ C^T`, where `C` is these columns of the matrix.
fn pseudo_inverse_of_columns(matrix: MatRef<f64>, columns: &[usize]) -> Result<Mat<f64>, Error> {
    let count = columns.len();
    let chosen = Mat::from_fn(matrix.nrows(), count, |row, index| matrix[(row, columns[index])]);
    let gram = product(chosen.transpose(), chosen.as_ref());
    let (values, vectors) = symmetric_eigen(gram.as_ref()).ok_or(Error::NoPositiveEigenvalue)?;
    let inverse =
        |index: usize| if values[index] > 1e-11 * values[0] { values[index].recip() } else { 0.0 };
    let scaled = Mat::from_fn(count, count, |row, column| vectors[(row, column)] * inverse(column));
    Ok(product(product(scaled.as_ref(), vectors.transpose()).as_ref(), chosen.transpose()))
}
