//! Default bandwidths, estimated from the points. A kernel's bandwidth is its `sigma`.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::function::KernelChoice;
use super::landmarks::Landmarks;
use crate::numeric::simd::{dot, squared_distance};
use crate::points::dense::Points;
use crate::points::rows::{Rows, evenly_spaced};

/// A kernel's bandwidth comes from this many random draws among this many points.
const DRAWS: usize = 4000;
const SUBSET_SIZE: usize = 1000;

/// The distance to this neighbour, counting from the nearest, sets an affinity's bandwidth.
const NEIGHBOUR: usize = 10;
/// The bandwidth as a share of that distance. It is under 1, as a Gaussian reaches past its sigma.
const NEIGHBOUR_DISTANCE_SHARE: f64 = 0.6;
/// The number of points whose neighbours are measured.
const PROBES: usize = 256;

/// The default bandwidth of a kernel, or `None` if the kernel has no bandwidth.
pub fn default_sigma(choice: KernelChoice, points: &dyn Rows) -> Option<f64> {
    // The seed is fixed, so that runs with different seeds minimise the same objective.
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let subset = Points::sample(points, SUBSET_SIZE, &mut rng);
    let mut random_point = || subset.row(rng.random_range(0..subset.count()));
    match choice {
        KernelChoice::Gaussian => {
            Some(0.5 * clipped_root_mean(|| squared_distance(random_point(), random_point())))
        }
        KernelChoice::Polynomial { .. } => Some(clipped_root_mean(|| {
            let point = random_point();
            dot(point, point)
        })),
        KernelChoice::Linear | KernelChoice::ChiSquare | KernelChoice::Intersection => None,
    }
}

/// The square root of the mean of the drawn squares that are not 0, or 1 if all are 0.
///
/// A mean allows for small, distant clusters, which a median would ignore. Each square is clipped
/// so that one outlier cannot set the mean.
fn clipped_root_mean(mut draw_square: impl FnMut() -> f32) -> f64 {
    let mut squares = Vec::from_iter(
        (0..DRAWS).map(|_| f64::from(draw_square())).filter(|&square| square > 1e-30),
    );
    squares.sort_by(f64::total_cmp);
    let Some(median) = squares.get(squares.len() / 2) else { return 1.0 };
    (squares.iter().map(|square| square.min(200.0 * median)).sum::<f64>() / squares.len() as f64)
        .sqrt()
}

/// The default bandwidth of spectral clustering's affinity, for `k` clusters. `landmarks` must
/// measure squared distances.
///
/// It comes from the distance within which three points in four have ten distinct neighbours, or
/// fewer neighbours if the clusters are small.
pub fn affinity_sigma(landmarks: &Landmarks, k: usize) -> f64 {
    let count = landmarks.count();
    let rank = (count / k / 8).min(NEIGHBOUR - 1);
    let to_neighbour = |squared_distances: &[f32]| {
        let mut positive =
            Vec::from_iter(squared_distances.iter().copied().filter(|&square| square > 0.0));
        let rank = rank.min(positive.len().checked_sub(1)?);
        Some(*positive.select_nth_unstable_by(rank, f32::total_cmp).1)
    };
    let of_block = |rows: &[usize]| {
        Vec::from_iter(landmarks.submatrix(rows, 0..count).rows().filter_map(to_neighbour))
    };
    let probes = evenly_spaced(count, PROBES);
    let mut squares: Vec<_> = probes.par_chunks(PROBES / 4).flat_map_iter(of_block).collect();
    squares.sort_by(f32::total_cmp);
    let upper_quartile = squares.get(squares.len() * 3 / 4);
    upper_quartile.map_or(1.0, |&square| NEIGHBOUR_DISTANCE_SHARE * f64::from(square).sqrt())
}
