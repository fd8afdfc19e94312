//! The Nyström approximation of a kernel.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, MatRef, Par};

use crate::landmarks::Landmarks;
use crate::{Error, Kernel, Points, gram, symmetric_eigen};

/// The least of these shares of the diagonal's mean that outweighs rounding is added to it.
const JITTERS: [f64; 5] = [1e-5, 1e-4, 1e-3, 1e-2, 0.1];
/// A landmark must add this many times as much.
const LEAST_GAIN: f64 = 4.0;

/// The matrix `B` for which `z(x) = B k(x)`, with `k(x)` the kernel's values at the landmarks, has
/// `z(x) . z(y)` close to the kernel.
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
    crate::rows::check(&landmarks, kernel.is_for_histograms())?;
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

/// The landmarks that add something to those before them, and a basis for them: the inverse of a
/// Cholesky factor, which is quicker to find than eigenvectors and takes half the work to apply.
///
/// In few dimensions most landmarks add nothing, and leaving them out saves most of the time.
pub(crate) fn basis(mut landmarks: Landmarks) -> Result<(Landmarks, Points), Error> {
    let (count, gram) = (landmarks.count(), gram::matrix(&landmarks));
    let mean = (0..count).map(|at| f64::from(landmarks.own_value(at))).sum::<f64>() / count as f64;

    let factor_of = |rows: &[usize]| {
        let factor = JITTERS.into_iter().map(|share| share * mean + 1e-30).find_map(|jitter| {
            let mut factor =
                Mat::from_fn(rows.len(), rows.len(), |i, j| f64::from(gram.row(rows[j])[rows[i]]));
            (0..rows.len()).for_each(|at| factor[(at, at)] += jitter);
            let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(
                rows.len(),
                Par::Seq,
                Default::default(),
            ));
            cholesky_in_place(
                factor.as_mut(),
                Default::default(),
                Par::Seq,
                MemStack::new(&mut memory),
                Default::default(),
            )
            .ok()
            .map(|_| (factor, jitter))
        });
        factor.ok_or(Error::NoPositiveEigenvalue)
    };
    let (mut factor, jitter) = factor_of(&Vec::from_iter(0..count))?;
    // A pivot's square is the landmark's squared distance from the span of the earlier ones.
    let useful = Vec::from_iter(
        (0..count).filter(|&at| at == 0 || factor[(at, at)].powi(2) > LEAST_GAIN * jitter),
    );
    if useful.len() < count {
        (factor, landmarks) = (factor_of(&useful)?.0, landmarks.only(&useful));
    }
    let count = useful.len();
    let mut inverse = Mat::zeros(count, count);
    invert_lower_triangular(inverse.as_mut(), factor.as_ref(), Par::Seq);
    // Tiny entries would make subnormal products, which are slow.
    let entry = |&value: &f64| if value.abs() * mean.sqrt() < 1e-15 { 0.0 } else { value as f32 };
    Ok((landmarks, Points::all_of(&inverse.map(entry).as_ref())))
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
