//! Maps onto leading eigenvectors: those of spectral clustering, and of kernel PCA.
//!
//! Each is the kernel's values at some landmarks times a matrix, so it takes new points too.

use faer::{Mat, MatRef};
use rand::Rng;
use rayon::prelude::*;

use crate::eigen::{leading, product};
use crate::landmarks::{Landmarks, Measure};
use crate::map::Map;
use crate::rows::BLOCK;
use crate::simd::{dot, multiply};
use crate::{Error, Kernel, Points, Rows, gram, nystrom};

/// The neighbour whose distance sets the affinity's width.
const NEIGHBOUR: usize = 10;
/// That width, as a share of the distance. A Gaussian reaches well past its sigma.
const REACH: f64 = 0.6;
const PROBES: usize = 256;
/// The eigenvectors of a Nyström approximation come from this many points for each landmark.
const POINTS_PER_LANDMARK: usize = 20;

/// The Gaussian of a kernel's distances, which is never negative, and its width. Unless that is
/// given, three points in four have ten distinct neighbours within its reach, or fewer in a small
/// set.
pub fn affinity(
    kernel: Kernel,
    points: Points,
    sigma: Option<f64>,
    k: usize,
) -> Result<(Landmarks, f64), Error> {
    let landmarks = Landmarks::new(kernel, points)?.measuring(Measure::SquaredDistance);
    let sigma = sigma.unwrap_or_else(|| {
        let count = landmarks.count();
        let (probes, rank) = (
            Vec::from_iter((0..count).step_by(count.div_ceil(PROBES))),
            (count / k / 8).min(NEIGHBOUR - 1),
        );
        let reach = |row: &[f32]| {
            let mut apart = Vec::from_iter(row.iter().copied().filter(|&square| square > 0.0));
            let rank = rank.min(apart.len().checked_sub(1)?);
            Some(*apart.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        let of_block = |rows: &[usize]| {
            Vec::from_iter(landmarks.among(rows, 0..count).rows().filter_map(reach))
        };
        let mut squares: Vec<_> = probes.par_chunks(PROBES / 4).flat_map_iter(of_block).collect();
        squares.sort_by(f32::total_cmp);
        squares.get(squares.len() * 3 / 4).map_or(1.0, |&square| REACH * f64::from(square).sqrt())
    });
    Ok((landmarks.measuring(Measure::Gaussian { sigma }), sigma))
}

/// One over the root of each degree. A point with next to no neighbours counts as having some, or
/// it would be a perfect cluster by itself.
fn scales(degrees: &[f32]) -> Vec<f32> {
    let mut sorted = degrees.to_vec();
    let median = *sorted.select_nth_unstable_by(degrees.len() / 2, f32::total_cmp).1;
    degrees.iter().map(|degree| degree.max(0.5 * median.clamp(1e-6, 6.0)).sqrt().recip()).collect()
}

/// Exact spectral clustering's map, and the landmarks' own features under it.
pub fn exact(landmarks: Landmarks, k: usize, rng: &mut impl Rng) -> Result<(Map, Points), Error> {
    let (count, matrix) = (landmarks.count(), gram::matrix(&landmarks));
    let ones = vec![1.0; count];
    let degrees: Vec<_> = matrix.values.par_chunks(count).map(|row| dot(row, &ones)).collect();
    let scales = scales(&degrees);
    let scaled = |columns: MatRef<f32>| {
        Mat::from_fn(count, columns.ncols(), |row, column| scales[row] * columns[(row, column)])
    };
    let (values, vectors) = leading(count, k, rng, |columns| {
        scaled(gram::product(&matrix, scaled(columns).as_ref()).as_ref())
    })?;

    // A point's entry of an eigenvector is its affinities times the others' entries, over the
    // eigenvalue. Its own degree drops out when it is normalised.
    let kept = values.iter().take_while(|&&value| value > 1e-5).count().max(1);
    let projection = Mat::from_fn(count, kept, |row, column| {
        scales[row] * vectors[(row, column)] / values[column] as f32
    });
    let mut features = Points::all_of(&gram::product(&matrix, projection.as_ref()).as_ref());
    features.normalise();
    let projection = Some(Points::all_of(&projection.transpose()));
    Ok((Map::Kernel { landmarks, projection, normalises: true }, features))
}

/// The same from a Nyström approximation (Fowlkes and others).
pub fn approximate(
    landmarks: Landmarks,
    points: &dyn Rows,
    k: usize,
    rng: &mut impl Rng,
) -> Result<Map, Error> {
    onto_leading(landmarks, points, k, true, rng, |features| {
        let mean = features.mean();
        let count = features.count() as f32;
        let degrees = Vec::from_iter(features.rows().map(|row| count * dot(row, &mean)));
        features
            .rows_mut()
            .zip(scales(&degrees))
            .for_each(|(row, scale)| row.iter_mut().for_each(|value| *value *= scale));
    })
}

/// The kernel's leading principal components, but for a shift that k-means does not see.
pub fn principal(
    landmarks: Landmarks,
    points: &dyn Rows,
    components: usize,
    rng: &mut impl Rng,
) -> Result<Map, Error> {
    onto_leading(landmarks, points, components, false, rng, |features| {
        _ = features.recentre(&features.mean())
    })
}

/// Onto the leading right singular vectors of a sample's Nyström features, after `adjust`.
fn onto_leading(
    landmarks: Landmarks,
    points: &dyn Rows,
    count: usize,
    normalises: bool,
    rng: &mut impl Rng,
    adjust: impl Fn(&mut Points),
) -> Result<Map, Error> {
    let (landmarks, basis) = nystrom::basis(landmarks)?;
    let order = landmarks.count();
    let map = Map::Kernel {
        landmarks: landmarks.clone(),
        projection: Some(basis.clone()),
        normalises: false,
    };
    let sampled = (POINTS_PER_LANDMARK * order).clamp(10_000, 10_000.max((1 << 26) / order));
    let mut features = Points::sample(&map.of(points), sampled, rng);
    adjust(&mut features);

    let (mut scatter, features) = (Points::zeros(order, order), features.matrix());
    let bands = scatter
        .matrix_mut()
        .par_row_chunks_mut(BLOCK / 2)
        .zip(features.transpose().par_row_chunks(BLOCK / 2));
    bands.for_each(|(band, left)| multiply(band, left, features));
    let (values, mut vectors) =
        leading(order, count.min(order), rng, |columns| gram::product(&scatter, columns))?;
    if normalises {
        // Spectral clustering takes eigenvectors of one length, where PCA keeps their variances.
        for (mut vector, &value) in vectors.col_iter_mut().zip(&values) {
            vector *= faer::Scale(if value > 1e-5 { value.sqrt().recip() as f32 } else { 0.0 });
        }
    }
    let projection = Points::all_of(&product(vectors.transpose(), basis.matrix()).as_ref());
    Ok(Map::Kernel { landmarks, projection: Some(projection), normalises })
}
