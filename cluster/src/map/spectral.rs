//! The maps of spectral clustering, onto the leading eigenvectors of a normalised affinity matrix.
//!
//! Each map is a point's affinities to the landmarks times a matrix, so it takes new points too.

use faer::{Mat, MatRef};
use rand::Rng;
use rayon::prelude::*;

use super::feature_map::Map;
use super::pca::PrincipalAxes;
use crate::base::error::Error;
use crate::kernel::bandwidth::affinity_sigma;
use crate::kernel::function::Kernel;
use crate::kernel::gram::{gram_matrix, gram_times};
use crate::kernel::landmarks::{Landmarks, Measure};
use crate::numeric::krylov::leading_eigenvectors;
use crate::numeric::simd::dot;
use crate::points::dense::Points;
use crate::points::rows::Rows;
use crate::points::statistics::median;

/// An eigenvalue up to this size is rounding error, and its eigenvector is not used.
const NEGLIGIBLE_EIGENVALUE: f64 = 1e-5;

/// Landmarks that measure affinity, and the affinity's bandwidth. Affinity is a Gaussian of the
/// kernel's distance, so unlike some kernels it is never negative.
pub fn affinity_landmarks(
    kernel: Kernel,
    points: Points,
    sigma: Option<f64>,
    k: usize,
) -> Result<(Landmarks, f64), Error> {
    let landmarks = Landmarks::new(kernel, points)?.with_measure(Measure::SquaredDistance);
    let sigma = sigma.unwrap_or_else(|| affinity_sigma(&landmarks, k));
    Ok((landmarks.with_measure(Measure::Gaussian { sigma }), sigma))
}

/// The map of exact spectral clustering, and the landmarks' own features under that map.
pub fn exact_spectral_map(
    landmarks: Landmarks,
    k: usize,
    rng: &mut impl Rng,
) -> Result<(Map, Points), Error> {
    let count = landmarks.count();
    let affinities = gram_matrix(&landmarks);
    let ones = vec![1.0; count];
    let degrees: Vec<_> = affinities.values.par_chunks(count).map(|row| dot(row, &ones)).collect();
    let scales = inverse_root_degrees(&degrees);
    let scaled = |columns: MatRef<f32>| {
        Mat::from_fn(count, columns.ncols(), |row, column| scales[row] * columns[(row, column)])
    };
    let (values, vectors) = leading_eigenvectors(count, k, rng, |columns| {
        scaled(gram_times(&affinities, scaled(columns).as_ref()).as_ref())
    })?;

    // A point's entry in an eigenvector is the sum of its affinities times the other points'
    // entries, divided by the eigenvalue. Its own degree cancels when its features are normalised.
    let kept = values.iter().take_while(|&&value| value > NEGLIGIBLE_EIGENVALUE).count().max(1);
    let projection = Mat::from_fn(count, kept, |row, column| {
        scales[row] * vectors[(row, column)] / values[column] as f32
    });
    let mut features = Points::all_of(&gram_times(&affinities, projection.as_ref()).as_ref());
    features.normalise();
    let projection = Some(Points::all_of(&projection.transpose()));
    Ok((Map::Kernel { landmarks, projection, normalises: true }, features))
}

/// The map of spectral clustering on a Nyström approximation of the affinities (Fowlkes and
/// others).
pub fn nystrom_spectral_map(
    landmarks: Landmarks,
    points: &dyn Rows,
    k: usize,
    rng: &mut impl Rng,
) -> Result<Map, Error> {
    let mut principal = PrincipalAxes::fit(landmarks, points, k, rng, divide_by_root_degrees)?;
    // Spectral clustering takes eigenvectors of equal length, where PCA keeps their variances.
    for (mut axis, &value) in principal.axes.col_iter_mut().zip(&principal.eigenvalues) {
        axis *= faer::Scale(if value > NEGLIGIBLE_EIGENVALUE {
            value.sqrt().recip() as f32
        } else {
            0.0
        });
    }
    Ok(principal.into_map(true))
}

/// Scales Nyström features so that their dot products are the normalised affinities.
fn divide_by_root_degrees(features: &mut Points) {
    let mean = features.mean();
    let count = features.count() as f32;
    let degrees = Vec::from_iter(features.rows().map(|row| count * dot(row, &mean)));
    for (row, scale) in features.rows_mut().zip(inverse_root_degrees(&degrees)) {
        row.iter_mut().for_each(|value| *value *= scale);
    }
}

/// `1 / sqrt(degree)` for each point, whose degree is the sum of its affinities. Degrees have a
/// floor, or an isolated point would be a perfect cluster by itself.
fn inverse_root_degrees(degrees: &[f32]) -> Vec<f32> {
    let floor = 0.5 * median(&mut degrees.to_vec()).clamp(1e-6, 6.0);
    degrees.iter().map(|degree| degree.max(floor).sqrt().recip()).collect()
}
