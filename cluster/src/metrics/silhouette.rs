//! Rousseeuw's silhouette, which measures how clearly points belong to their clusters.

use crate::base::labels::{cluster_count, cluster_sizes};
use crate::points::dense::Points;

/// The mean over the points of `(b - a) / max(a, b)`, from -1 to 1. `a` is a point's mean distance
/// from the rest of its cluster, and `b` its mean distance from the nearest other cluster.
///
/// `distances` is the square matrix of the distances between the points.
pub fn silhouette(distances: &Points, labels: &[u32]) -> f64 {
    let k = cluster_count(labels);
    let sizes = cluster_sizes(labels, k);
    let of_point = |(row, &label): (&[f32], &u32)| {
        let own = label as usize;
        let mut sums = vec![0.0; k];
        for (&distance, &label) in row.iter().zip(labels) {
            sums[label as usize] += f64::from(distance);
        }
        let to_own = sums[own] / (sizes[own] as f64 - 1.0);
        let to_next = (0..k)
            .filter(|&other| other != own)
            .map(|other| sums[other] / sizes[other] as f64)
            .fold(f64::INFINITY, f64::min);
        let score = (to_next - to_own) / to_next.max(to_own);
        if score.is_finite() { score } else { 0.0 }
    };
    distances.rows().zip(labels).map(of_point).sum::<f64>() / labels.len() as f64
}
