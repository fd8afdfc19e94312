//! One run of kernel k-means, from a k-means++ start.

use rand::Rng;
use rayon::prelude::*;

use super::matrix::KernelMatrix;
use super::sums::{KernelSums, Means};
use crate::base::labels::{UNASSIGNED, cluster_sizes};
use crate::kmeans::lloyd::MAX_ROUNDS;
use crate::kmeans::seeding::kmeans_plus_plus;
use crate::points::rows::BLOCK;

pub struct Run {
    /// Each point's nearest mean.
    pub labels: Vec<u32>,
    /// The labels of the round before, from which `means` was computed.
    pub members: Vec<u32>,
    pub means: Means,
    pub rounds: usize,
}

pub fn run(
    matrix: &KernelMatrix,
    weights: &[f32],
    k: usize,
    tolerance: f64,
    rng: &mut impl Rng,
) -> Run {
    let count = weights.len();
    let seeds =
        kmeans_plus_plus(weights, k, rng, |candidates| matrix.squared_distances(candidates));
    let nearest_seed =
        |distances: &[f32]| minimum(distances.iter().map(|&distance| distance.into())).0 as u32;
    let mut labels = Vec::from_iter(matrix.squared_distances(&seeds).rows().map(nearest_seed));
    let mut members = vec![UNASSIGNED; count];
    let mut sums = KernelSums::empty(count, k);
    let mut previous_objective = f64::INFINITY;
    let mut rounds = 0;
    loop {
        sums.move_points(matrix, weights, &members, &labels);
        members = labels;
        let means = sums.means(matrix, weights, &members);
        let distances;
        (labels, distances) = nearest_means(matrix, &sums, &means, count);
        rounds += 1;

        let has_converged = labels == members
            || previous_objective - means.objective <= tolerance * means.objective;
        if has_converged || rounds == MAX_ROUNDS {
            return Run { labels, members, means, rounds };
        }
        previous_objective = means.objective;
        refill_empty_clusters(&mut labels, distances, seeds.len());
    }
}

/// Each point's nearest mean, and its squared distance from that mean.
fn nearest_means(
    matrix: &KernelMatrix,
    sums: &KernelSums,
    means: &Means,
    count: usize,
) -> (Vec<u32>, Vec<f64>) {
    let factors = Vec::from_iter(
        means.weights.iter().map(|&total| if total > 0.0 { 2.0 / total } else { 0.0 }),
    );
    let nearest = (0..count).into_par_iter().with_min_len(BLOCK).map(|row| {
        let score = |cluster: usize| {
            means.squared_norms[cluster] - factors[cluster] * sums.get(row, cluster)
        };
        let (cluster, best_score) = minimum((0..factors.len()).map(score));
        (cluster as u32, f64::from(matrix.diagonal(row)) + best_score)
    });
    nearest.unzip()
}

/// Gives each empty cluster among the first `k` the point that is farthest from its own mean.
fn refill_empty_clusters(labels: &mut [u32], mut distances: Vec<f64>, k: usize) {
    let sizes = cluster_sizes(labels, k);
    for cluster in (0..k).filter(|&cluster| sizes[cluster] == 0) {
        let (farthest, _) = minimum(distances.iter().map(|distance| -distance));
        labels[farthest] = cluster as u32;
        distances[farthest] = 0.0;
    }
}

/// The index and the value of the first minimum.
fn minimum(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::INFINITY), |least, next| if next.1 < least.1 { next } else { least })
}
