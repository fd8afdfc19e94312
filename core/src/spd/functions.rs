//! Functions of matrices, and the geometry that they give.
//!
//! Every function overwrites its inputs, and takes a `scratch` of
//! [`scratch_len`](super::scratch_len) floats. A shorter scratch causes a panic, and so do matrices
//! of different orders.

use super::{Matrix, NotPositiveDefinite, Spectrum, Tolerance, cholesky, invert_upper};
use crate::kernels::float::{self, add_scaled, dot};

const MAX_MEAN_STEPS: usize = 64;
/// The mean has converged once its step is this short, in AIRM distance.
const MEAN_TOLERANCE: f32 = 1e-4;

/// Applies `function` to the eigenvalues of the matrix whose Cholesky factor is `factor`.
fn apply_to_factor(
    factor: &mut Matrix,
    function: impl Fn(f32) -> f32,
    result: &mut Matrix,
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    assert_eq!(factor.order(), result.order());
    Spectrum::of_factor(factor, scratch, Tolerance::FULL)
        .apply(function, |row, column, value| result.set_symmetric(row, column, value));
    if result.values().iter().all(|value| value.is_finite()) {
        Ok(())
    } else {
        Err(NotPositiveDefinite)
    }
}

/// The principal logarithm.
pub fn log(
    matrix: &mut Matrix,
    result: &mut Matrix,
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    cholesky(matrix)?;
    apply_to_factor(matrix, libm::logf, result, scratch)
}

/// The SPD square root.
pub fn sqrt(
    matrix: &mut Matrix,
    result: &mut Matrix,
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    cholesky(matrix)?;
    apply_to_factor(matrix, float::sqrt, result, scratch)
}

/// The exponential of any symmetric matrix. It fails only if the result does not fit in `f32`.
pub fn exp(
    matrix: &mut Matrix,
    result: &mut Matrix,
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    // No eigenvalue exceeds the Frobenius norm, so this shift makes all of them positive.
    let shift = 1.125 * float::sqrt(dot(matrix.values(), matrix.values())) + f32::EPSILON;
    matrix.add_to_diagonal(shift);
    cholesky(matrix)?;
    apply_to_factor(matrix, |value| float::exp(value - shift), result, scratch)
}

/// Replaces the Cholesky factor of `A` by that of `B` whitened by `A`.
fn whiten(a_factor: &mut Matrix, b_factor: &Matrix) {
    assert_eq!(a_factor.order(), b_factor.order());
    invert_upper(a_factor);
    a_factor.premultiply_upper(b_factor);
}

/// The affine-invariant Riemannian distance, `|log(A^-1/2 B A^-1/2)|` in the Frobenius norm.
///
/// ```
/// use covarium_core::spd::{self, Matrix};
///
/// let mut a = [1.0, 0.0, 0.0, 1.0];
/// let mut b = [4.0, 0.0, 0.0, 1.0];
/// let mut scratch = [0.0; spd::scratch_len(2)];
/// let distance = spd::airm_distance(&mut Matrix::new(&mut a), &mut Matrix::new(&mut b), &mut scratch)?;
/// assert!((distance - 4f32.ln()).abs() < 1e-5);
/// # Ok::<(), spd::NotPositiveDefinite>(())
/// ```
pub fn airm_distance(
    a: &mut Matrix,
    b: &mut Matrix,
    scratch: &mut [f32],
) -> Result<f32, NotPositiveDefinite> {
    cholesky(a)?;
    cholesky(b)?;
    whiten(a, b);
    Ok(Spectrum::of_factor(a, scratch, Tolerance::FULL).distance_from_identity())
}

/// `|log A - log B|` in the Frobenius norm. It never exceeds the AIRM distance.
pub fn log_euclidean_distance(
    a: &mut Matrix,
    b: &mut Matrix,
    spare: &mut Matrix,
    scratch: &mut [f32],
) -> Result<f32, NotPositiveDefinite> {
    log(a, spare, scratch)?;
    log(b, a, scratch)?;
    add_scaled(a.values_mut(), -1.0, spare.values());
    Ok(float::sqrt(dot(a.values(), a.values())))
}

/// Replaces `B` by the point a share `t` of the way from `A` to `B`:
/// `A^1/2 (A^-1/2 B A^-1/2)^t A^1/2`.
pub fn geodesic(
    a: &mut Matrix,
    b: &mut Matrix,
    t: f32,
    spare: &mut Matrix,
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    cholesky(a)?;
    cholesky(b)?;
    spare.values_mut().copy_from_slice(a.values());
    whiten(spare, b);
    apply_to_factor(spare, |value| libm::powf(value, t), b, scratch)?;
    unwhiten(b, a, spare);
    Ok(())
}

/// Replaces a symmetric `S` by `R^T S R`.
fn unwhiten(matrix: &mut Matrix, factor: &mut Matrix, spare: &mut Matrix) {
    factor.transpose();
    for (products, column) in spare.rows_mut().zip(factor.rows()) {
        products
            .iter_mut()
            .zip(matrix.rows())
            .for_each(|(product, row)| *product = dot(column, row));
    }
    for row in 0..matrix.order() {
        (0..=row).for_each(|column| {
            matrix.set_symmetric(row, column, dot(spare.row(row), factor.row(column)))
        });
    }
}

/// The Riemannian (Karcher) mean: the matrix with the least sum of squared AIRM distances to
/// `matrices`, each of which is given row after row. It fails if there are none.
///
/// It takes at most 64 steps, and fewer once a step is shorter than 1e-4.
pub fn mean<'i>(
    matrices: impl Iterator<Item = &'i [f32]> + Clone,
    result: &mut Matrix,
    spare: &mut [Matrix; 4],
    scratch: &mut [f32],
) -> Result<(), NotPositiveDefinite> {
    let [whitener, step, first, second] = spare;
    let share = 1.0 / matrices.clone().count() as f32;
    result.values_mut().fill(0.0);
    matrices.clone().for_each(|matrix| add_scaled(result.values_mut(), share, matrix));

    for _ in 0..MAX_MEAN_STEPS {
        whitener.values_mut().copy_from_slice(result.values());
        cholesky(whitener)?;
        invert_upper(whitener);
        step.values_mut().fill(0.0);
        let mut curvature = 0.0;
        for matrix in matrices.clone() {
            first.values_mut().copy_from_slice(matrix);
            cholesky(first)?;
            second.values_mut().copy_from_slice(whitener.values());
            second.premultiply_upper(first);
            let spectrum = Spectrum::of_factor(second, scratch, Tolerance::FULL);
            curvature += share * steepest_curvature(spectrum.values());
            spectrum
                .apply(libm::logf, |row, column, value| first.set_symmetric(row, column, value));
            add_scaled(step.values_mut(), share, first.values());
        }
        let length = float::sqrt(dot(step.values(), step.values()));
        // The flattest curvature is 1. A full step would overshoot when the matrices lie far apart.
        float::scale(step.values_mut(), 2.0 / (1.0 + curvature));
        first.values_mut().copy_from_slice(result.values());
        cholesky(first)?;
        exp(step, result, scratch)?;
        unwhiten(result, first, second);
        if length < MEAN_TOLERANCE {
            break;
        }
    }
    Ok(())
}

/// The largest curvature of half the squared distance to a matrix with these whitened eigenvalues.
fn steepest_curvature(values: &[f32]) -> f32 {
    let (least, most) = values
        .iter()
        .fold((f32::MAX, 0.0f32), |(least, most), &value| (least.min(value), most.max(value)));
    let spread = (0.5 * libm::logf(most / least)).max(1e-3);
    spread / libm::tanhf(spread)
}
