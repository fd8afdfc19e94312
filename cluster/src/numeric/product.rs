//! Matrix products on one thread. The last bits of `faer`'s parallel product depend on the number
//! of threads, so callers that want threads share out blocks of a fixed size themselves.

use faer::linalg::matmul::matmul;
use faer::traits::RealField;
use faer::traits::math_utils::one;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// The matrix product `left right`, computed on one thread so that its last bits do not depend on
/// the number of threads.
pub fn product<T: RealField>(left: MatRef<T>, right: MatRef<T>) -> Mat<T> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    multiply(result.as_mut(), left, right);
    result
}

/// Writes the matrix product `left right` into `result`.
pub fn multiply<T: RealField>(result: MatMut<T>, left: MatRef<T>, right: MatRef<T>) {
    matmul(result, Accum::Replace, left, right, one::<T>(), Par::Seq);
}
