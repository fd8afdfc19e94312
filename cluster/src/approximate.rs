//! Smaller stand-ins for a kernel matrix, or for points.

use faer::sparse::{SparseRowMat, Triplet};
use faer::{Mat, MatRef};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::eigen::{orthonormal, product};
use crate::landmarks::Landmarks;
use crate::map::{Map, gaussian_rows};
use crate::rows::{check, map_blocks};
use crate::{Error, Kernel, Points, Rows, gram, symmetric_eigen};

const SIZE: Error = Error::Option("an approximation's size must be from 1 up to the original's");

/// The whole matrix of a kernel's values. For the linear kernel, points are taken from their
/// middle.
pub fn kernel_matrix(points: &dyn Rows, kernel: Kernel) -> Result<Points, Error> {
    check(points, kernel.is_for_histograms())?;
    Ok(gram::matrix(&Landmarks::new(kernel, Points::all_of(points))?))
}

/// Features `Z` for which `Z Z^T` is the Nyström approximation of that matrix, `K_B K_A^-1 K_B^T`,
/// from `samples` random points.
pub fn nystrom(
    points: &dyn Rows,
    kernel: Kernel,
    samples: usize,
    seed: u64,
) -> Result<Points, Error> {
    check(points, kernel.is_for_histograms())?;
    (1..=points.count()).contains(&samples).then_some(()).ok_or(SIZE)?;
    let landmarks = Landmarks::new(
        kernel,
        Points::sample(points, samples, &mut ChaCha8Rng::seed_from_u64(seed)),
    )?;
    Ok(Points::all_of(&Map::nystrom(landmarks)?.of(points)))
}

/// The same for a Gaussian kernel, from the cosines and sines of this many random frequencies. Each
/// entry's error has a deviation of at most `1 / sqrt(2 frequencies)`.
pub fn fourier(
    points: &dyn Rows,
    sigma: f64,
    frequencies: usize,
    seed: u64,
) -> Result<Points, Error> {
    check(points, false)?;
    crate::Options { sigma: Some(sigma), samples: Some(frequencies), ..Default::default() }
        .check()?;
    let map = Map::fourier(points, sigma, frequencies, &mut ChaCha8Rng::seed_from_u64(seed));
    Ok(Points::all_of(&map.of(points)))
}

/// A matrix as `C U R`, where `C` is some of its columns and `R` some of its rows.
#[derive(Clone, Debug)]
pub struct Cur {
    /// The numbers of those columns.
    pub columns: Vec<usize>,
    /// The `U` with the least error for them, in the Frobenius norm.
    pub middle: Mat<f64>,
    /// The numbers of those rows.
    pub rows: Vec<usize>,
}

/// Picks `count` columns and rows of any matrix, with chances that grow as their squared lengths.
pub fn cur(matrix: MatRef<f32>, count: usize, seed: u64) -> Result<Cur, Error> {
    check(&matrix, false)?;
    (1..=matrix.nrows().min(matrix.ncols())).contains(&count).then_some(()).ok_or(SIZE)?;
    let (matrix, mut rng) =
        (matrix.map(|&value| f64::from(value)), ChaCha8Rng::seed_from_u64(seed));
    // Some columns' numbers, and their pseudo-inverse.
    let mut pick = |matrix: MatRef<f64>| {
        let weight = |column: usize| matrix.col(column).squared_norm_l2() + f64::MIN_POSITIVE;
        let chosen = index::sample_weighted(&mut rng, matrix.ncols(), weight, count)
            .map_err(|_| SIZE)?
            .into_vec();
        let part = Mat::from_fn(matrix.nrows(), count, |row, column| matrix[(row, chosen[column])]);
        let (values, vectors) = symmetric_eigen(product(part.transpose(), part.as_ref()).as_ref())
            .ok_or(Error::NoPositiveEigenvalue)?;
        let inverse =
            |at: usize| if values[at] > 1e-11 * values[0] { values[at].recip() } else { 0.0 };
        let scaled =
            Mat::from_fn(count, count, |row, column| vectors[(row, column)] * inverse(column));
        Ok((
            chosen,
            product(product(scaled.as_ref(), vectors.transpose()).as_ref(), part.transpose()),
        ))
    };
    let ((columns, left), (rows, right)) = (pick(matrix.as_ref())?, pick(matrix.transpose())?);
    Ok(Cur {
        columns,
        middle: product(product(left.as_ref(), matrix.as_ref()).as_ref(), right.transpose()),
        rows,
    })
}

/// A sparse, symmetric matrix whose expectation is this symmetric one, with at most about `share`
/// of its entries (Achlioptas and McSherry). An entry is kept with a chance that grows as its size,
/// and is divided by that chance.
pub fn sparse(
    matrix: MatRef<f32>,
    share: f64,
    seed: u64,
) -> Result<SparseRowMat<usize, f32>, Error> {
    check(&matrix, false)?;
    (share > 0.0 && share <= 1.0 && matrix.nrows() == matrix.ncols())
        .then_some(())
        .ok_or(Error::Option("the matrix must be square, and the share from 0 to 1"))?;
    let (order, mut rng) = (matrix.nrows(), ChaCha8Rng::seed_from_u64(seed));
    let (rate, mut entries) =
        (share * (order * order) as f64 / f64::from(matrix.norm_l1()).max(1e-300), Vec::new());
    for (row, column) in (0..order).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let chance = (rate * f64::from(matrix[(row, column)].abs())).min(1.0);
        if rng.random_bool(chance) {
            let value = matrix[(row, column)] / chance as f32;
            entries.push(Triplet::new(row, column, value));
            entries.extend((row != column).then(|| Triplet::new(column, row, value)));
        }
    }
    SparseRowMat::try_new_from_triplets(order, order, &entries).map_err(|_| SIZE)
}

/// The Johnson-Lindenstrauss projection onto `width` random orthonormal directions, scaled so that
/// squared distances are kept on average. Their relative error has a deviation under `sqrt(2 /
/// width)`.
pub fn project(points: &dyn Rows, width: usize, seed: u64) -> Result<Points, Error> {
    check(points, false)?;
    (1..=points.width()).contains(&width).then_some(()).ok_or(SIZE)?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let gaussian = gaussian_rows(width, points.width(), &mut rng)
        .matrix()
        .transpose()
        .map(|&value| f64::from(value));
    let scale = (points.width() as f64 / width as f64).sqrt();
    let directions = orthonormal(gaussian, Mat::zeros(points.width(), 0).as_ref(), &mut rng)
        .map(|value| (value * scale) as f32);
    let blocks: Vec<_> =
        map_blocks(points, |_, block| block.times(directions.transpose()).values).collect();
    Ok(Points::new(blocks.concat(), width))
}
