//! Textbook functions of symmetric positive definite (SPD) matrices, in `f64` on `nalgebra`'s
//! eigensolver. They share no code with the core.

use nalgebra::DMatrix;
use rand::{Rng, RngExt};

/// A square matrix.
pub type Square = DMatrix<f64>;

/// Converts a matrix from the core's flat `f32` values.
pub fn widen(values: &[f32]) -> Square {
    let order = values.len().isqrt();
    Square::from_iterator(order, order, values.iter().map(|&value| value.into()))
}

/// Applies a function to the eigenvalues.
pub fn apply(matrix: &Square, function: impl Fn(f64) -> f64) -> Square {
    let mut eigen = matrix.clone().symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = function(*value));
    eigen.recompose()
}

/// `log(A^-1/2 B A^-1/2)`, whose Frobenius norm is the affine-invariant (AIRM) distance.
pub fn tangent(a: &Square, b: &Square) -> Square {
    let whitener = apply(a, |value| value.powf(-0.5));
    apply(&(&whitener * b * &whitener), f64::ln)
}

/// The point a fraction `t` of the way along the geodesic from `a` to `b`.
pub fn geodesic(a: &Square, b: &Square, t: f64) -> Square {
    let root = apply(a, f64::sqrt);
    &root * apply(&tangent(a, b), |value| (t * value).exp()) * &root
}

/// An SPD matrix with random eigenvectors, whose eigenvalues fall geometrically from 1 to
/// `1 / condition`.
pub fn random_spd(rng: &mut impl Rng, order: usize, condition: f64) -> Square {
    let vectors = Square::from_fn(order, order, |_, _| rng.random_range(-1.0..1.0)).qr().q();
    let values = nalgebra::DVector::from_fn(order, |index, _| {
        condition.powf(-(index as f64) / (order - 1).max(1) as f64)
    });
    let matrix = &vectors * Square::from_diagonal(&values) * vectors.transpose();
    (&matrix + matrix.transpose()) / 2.0
}
