//! The SPD functions on `nalgebra` matrices. They work on copies on the stack: two or three
//! matrices, and five for the mean.
//!
//! ```
//! use covarium_core::spd::typed::{airm_distance, geodesic};
//! use nalgebra::Matrix2;
//!
//! let a = Matrix2::new(2.0, 1.0, 1.0, 2.0);
//! let b = Matrix2::new(5.0, 0.0, 0.0, 0.5);
//! let middle = geodesic(&a, &b, 0.5)?;
//! assert!((2.0 * airm_distance(&a, &middle)? - airm_distance(&a, &b)?).abs() < 1e-5);
//! # Ok::<(), covarium_core::spd::NotPositiveDefinite>(())
//! ```

use nalgebra::SMatrix;

use super::{Matrix, NotPositiveDefinite};

/// A symmetric matrix, so that `nalgebra`'s order of columns is also an order of rows.
pub type Symmetric<const N: usize> = SMatrix<f32, N, N>;

type Result<T> = core::result::Result<T, NotPositiveDefinite>;
type Function = fn(&mut Matrix, &mut Matrix, &mut [f32]) -> Result<()>;

impl<'a, const N: usize> From<&'a mut Symmetric<N>> for Matrix<'a> {
    fn from(matrix: &'a mut Symmetric<N>) -> Self {
        Self::new(matrix.as_mut_slice())
    }
}

/// A temporary [`Matrix`] over a copy of a value.
macro_rules! copy {
    ($matrix:expr) => {
        &mut Matrix::from(&mut Symmetric::<N>::clone($matrix))
    };
}

fn apply<const N: usize>(function: Function, matrix: &Symmetric<N>) -> Result<Symmetric<N>> {
    let mut result = Symmetric::zeros();
    function(copy!(matrix), &mut Matrix::from(&mut result), [[0.0; N]; 2].as_flattened_mut())?;
    Ok(result)
}

/// See [`log`](super::log).
pub fn log<const N: usize>(matrix: &Symmetric<N>) -> Result<Symmetric<N>> {
    apply(super::log, matrix)
}

/// See [`exp`](super::exp).
pub fn exp<const N: usize>(matrix: &Symmetric<N>) -> Result<Symmetric<N>> {
    apply(super::exp, matrix)
}

/// See [`sqrt`](super::sqrt).
pub fn sqrt<const N: usize>(matrix: &Symmetric<N>) -> Result<Symmetric<N>> {
    apply(super::sqrt, matrix)
}

/// See [`airm_distance`](super::airm_distance).
pub fn airm_distance<const N: usize>(a: &Symmetric<N>, b: &Symmetric<N>) -> Result<f32> {
    super::airm_distance(copy!(a), copy!(b), [[0.0; N]; 2].as_flattened_mut())
}

/// See [`log_euclidean_distance`](super::log_euclidean_distance).
pub fn log_euclidean_distance<const N: usize>(a: &Symmetric<N>, b: &Symmetric<N>) -> Result<f32> {
    super::log_euclidean_distance(copy!(a), copy!(b), copy!(a), [[0.0; N]; 2].as_flattened_mut())
}

/// See [`geodesic`](super::geodesic).
pub fn geodesic<const N: usize>(
    a: &Symmetric<N>,
    b: &Symmetric<N>,
    t: f32,
) -> Result<Symmetric<N>> {
    let mut result = *b;
    super::geodesic(
        copy!(a),
        &mut Matrix::from(&mut result),
        t,
        copy!(a),
        [[0.0; N]; 2].as_flattened_mut(),
    )?;
    Ok(result)
}

/// See [`mean`](super::mean).
pub fn mean<const N: usize>(matrices: &[Symmetric<N>]) -> Result<Symmetric<N>> {
    let mut result = Symmetric::zeros();
    let mut spare = [Symmetric::<N>::zeros(); 4];
    let matrices = matrices.iter().map(Symmetric::as_slice);
    super::mean(
        matrices,
        &mut Matrix::from(&mut result),
        &mut spare.each_mut().map(Matrix::from),
        [[0.0; N]; 2].as_flattened_mut(),
    )?;
    Ok(result)
}
