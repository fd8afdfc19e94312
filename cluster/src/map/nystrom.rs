//! The Nyström approximation: features whose dot products approximate a kernel, made from the
//! kernel's values at a few landmarks.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, MatRef, Par};

use super::feature_map::Map;
use crate::base::error::Error;
use crate::kernel::function::Kernel;
use crate::kernel::gram::gram_matrix;
use crate::kernel::landmarks::Landmarks;
use crate::numeric::eigen::symmetric_eigen;
use crate::points::check::check_points;
use crate::points::dense::Points;

/// Jitter is added to a kernel matrix's diagonal so that it stays positive definite under rounding.
/// These shares of the diagonal's mean are tried in turn.
const JITTER_SHARES: [f64; 5] = [1e-5, 1e-4, 1e-3, 1e-2, 0.1];
/// A landmark is kept if its squared distance from the subspace of the earlier landmarks is more
/// than this many times the jitter.
const MIN_RESIDUAL_IN_JITTERS: f64 = 4.0;

/// The matrix `B` that gives the Nyström features `z(x) = B k(x)`, where `k(x)` is the kernel's
/// values between `x` and the landmarks. Then `z(x) . z(y)` approximates the kernel.
///
/// Its rows are the leading eigenvectors of the landmarks' kernel matrix, each divided by the
/// square root of its eigenvalue. There are `rank` of them, or fewer if eigenvalues are negative or
/// below `cut_off` times the largest, as they are when landmarks repeat.
pub fn nystrom_basis(
    landmarks: MatRef<f32>,
    kernel: Kernel,
    rank: usize,
    cut_off: f64,
) -> Result<Mat<f32>, Error> {
    check_points(&landmarks, kernel.is_for_histograms())?;
    let count = landmarks.nrows();
    let gram =
        Mat::from_fn(count, count, |i, j| kernel.between(landmarks.row(i), landmarks.row(j)));
    let (values, vectors) = symmetric_eigen(gram.as_ref()).ok_or(Error::NoPositiveEigenvalue)?;
    let floor = (cut_off * values[0]).max(0.0);
    match values.iter().take(rank).take_while(|&&value| value > floor).count() {
        0 => Err(Error::NoPositiveEigenvalue),
        kept => Ok(Mat::from_fn(kept, count, |row, landmark| {
            (vectors[(landmark, row)] / values[row].sqrt()) as f32
        })),
    }
}

/// The map to the Nyström features of these landmarks.
pub fn nystrom_map(landmarks: Landmarks) -> Result<Map, Error> {
    let (landmarks, basis) = cholesky_basis(landmarks)?;
    Ok(Map::Kernel { landmarks, projection: Some(basis), normalises: false })
}

/// The landmarks that are linearly independent of those before them, and a Nyström basis for them.
///
/// The basis is the inverse of a Cholesky factor, which is quicker to find than eigenvectors and
/// takes half the work to apply. In few dimensions most landmarks are redundant, and leaving them
/// out saves most of the time.
pub(super) fn cholesky_basis(mut landmarks: Landmarks) -> Result<(Landmarks, Points), Error> {
    let count = landmarks.count();
    let gram = gram_matrix(&landmarks);
    let mean_diagonal =
        (0..count).map(|row| f64::from(landmarks.diagonal(row))).sum::<f64>() / count as f64;
    let factorise = |rows: &[usize]| {
        let mut jitters = JITTER_SHARES.into_iter().map(|share| share * mean_diagonal + 1e-30);
        jitters
            .find_map(|jitter| Some((cholesky_factor(&gram, rows, jitter)?, jitter)))
            .ok_or(Error::NoPositiveEigenvalue)
    };

    let (mut factor, jitter) = factorise(&Vec::from_iter(0..count))?;
    // A pivot's square is the landmark's squared distance from the subspace of the earlier ones.
    let is_independent =
        |&row: &usize| row == 0 || factor[(row, row)].powi(2) > MIN_RESIDUAL_IN_JITTERS * jitter;
    let kept = Vec::from_iter((0..count).filter(is_independent));
    if kept.len() < count {
        (factor, _) = factorise(&kept)?;
        landmarks = landmarks.select(&kept);
    }

    let mut inverse = Mat::zeros(kept.len(), kept.len());
    invert_lower_triangular(inverse.as_mut(), factor.as_ref(), Par::Seq);
    // Tiny entries become 0, as they would make subnormal products, which are slow.
    let entry =
        |&value: &f64| if value.abs() * mean_diagonal.sqrt() < 1e-15 { 0.0 } else { value as f32 };
    Ok((landmarks, Points::all_of(&inverse.map(entry).as_ref())))
}

/// The Cholesky factor of the kernel matrix among `rows`, with `jitter` added to its diagonal, or
/// `None` if that is not positive definite. Only the result's lower triangle has meaning.
fn cholesky_factor(gram: &Points, rows: &[usize], jitter: f64) -> Option<Mat<f64>> {
    let order = rows.len();
    let mut factor = Mat::from_fn(order, order, |i, j| f64::from(gram.row(rows[j])[rows[i]]));
    (0..order).for_each(|row| factor[(row, row)] += jitter);
    let mut buffer =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(order, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut buffer);
    cholesky_in_place(factor.as_mut(), Default::default(), Par::Seq, stack, Default::default())
        .ok()?;
    Some(factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    const KERNELS: [Kernel; 2] =
        [Kernel::Gaussian { sigma: 1.5 }, Kernel::Polynomial { sigma: 2.0, degree: 3 }];

    fn points(count: usize, distinct: usize) -> Mat<f32> {
        Mat::from_fn(count, 3, |row, column| (((row % distinct) * 3 + column) as f32).powi(2).sin())
    }

    #[test]
    fn full_rank_is_exact_at_the_landmarks() {
        let landmarks = points(12, 12);
        for kernel in KERNELS {
            let gram = Mat::from_fn(12, 12, |i, j| {
                kernel.between(landmarks.row(i), landmarks.row(j)) as f32
            });
            let mapped = nystrom_basis(landmarks.as_ref(), kernel, 12, 1e-9).unwrap() * &gram;
            assert!((mapped.transpose() * &mapped - &gram).norm_max() < 1e-3);
        }
    }

    #[test]
    fn repeated_landmarks_lower_the_rank() {
        for kernel in KERNELS {
            let basis = nystrom_basis(points(20, 4).as_ref(), kernel, 10, 1e-9).unwrap();
            assert_eq!(basis.nrows(), 4);
            assert!(basis.is_all_finite());
        }
    }
}
