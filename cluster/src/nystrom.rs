//! The Nyström approximation of a kernel.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Col, Mat, MatRef, Par};

use crate::{Error, Kernel};

/// The matrix `B` for which `z(x) = B k(x)`, with `k(x)` the kernel's values at the landmarks, has
/// `z(x) . z(y)` close to the kernel.
///
/// Its rows are the leading eigenvectors of the landmarks' kernel matrix, each divided by the
/// square root of its eigenvalue. There are `rank` of them, or fewer if eigenvalues are negative or
/// below
/// `cut_off` times the largest, as they are when landmarks repeat.
pub fn nystrom_basis(
    landmarks: MatRef<f32>,
    kernel: Kernel,
    rank: usize,
    cut_off: f64,
) -> Result<Mat<f32>, Error> {
    crate::check(landmarks)?;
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

/// The eigenvalues of a symmetric matrix from the largest down, and their vectors as columns. It
/// uses one thread, as the last bits of `faer`'s parallel solver depend on their number.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> Option<(Col<f64>, Mat<f64>)> {
    let order = matrix.nrows();
    let (mut values, mut vectors) = (Col::zeros(order), Mat::zeros(order, order));
    let mut memory = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        order,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    let (ascending, columns) = (values.as_diagonal_mut(), vectors.as_mut());
    self_adjoint_evd(
        matrix,
        ascending,
        Some(columns),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .ok()?;
    Some((values.reverse_rows().to_owned(), vectors.reverse_cols().to_owned()))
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
