//! The sums from which distances to the clusters' means follow.
//!
//! Each `f` is updated from the kernel matrix's rows of the points that moved, a block at a time
//! (Zhang and Rudnicky's reordered scheme), so the matrix is never needed whole.

use rayon::prelude::*;

use super::matrix::KernelMatrix;
use crate::base::labels::UNASSIGNED;
use crate::numeric::simd::vectorised;
use crate::points::blocks::block_ranges;
use crate::points::rows::BLOCK;

/// The `f` of every point and cluster.
pub struct KernelSums {
    /// For each block of points, their sums for the first cluster, then the second, and so on.
    values: Vec<f64>,
    k: usize,
}

/// The clusters' means in feature space, as far as distances need them.
pub struct Means {
    /// Each cluster's total weight, `W`.
    pub weights: Vec<f64>,
    /// Each mean's squared norm, `g / W^2`. It is infinite for an empty cluster.
    pub squared_norms: Vec<f64>,
    /// The weighted sum of the points' squared distances from their means.
    pub objective: f64,
}

impl KernelSums {
    /// The sums for `k` empty clusters.
    pub fn empty(count: usize, k: usize) -> Self {
        Self { values: vec![0.0; count.next_multiple_of(BLOCK) * k], k }
    }

    #[inline(always)]
    pub fn get(&self, row: usize, cluster: usize) -> f64 {
        self.values[(row / BLOCK * self.k + cluster) * BLOCK + row % BLOCK]
    }

    /// Updates every sum for the points whose `new` labels differ from their `old` ones.
    pub fn move_points(
        &mut self,
        matrix: &KernelMatrix,
        weights: &[f32],
        old: &[u32],
        new: &[u32],
    ) {
        let moved = Vec::from_iter((0..new.len()).filter(|&row| old[row] != new[row]));
        let blocks = self.values.par_chunks_mut(BLOCK * self.k).zip(block_ranges(new.len()));
        blocks.for_each(|(sums, columns)| {
            vectorised(
                #[inline(always)]
                || {
                    matrix.for_each_row(
                        &moved,
                        columns,
                        #[inline(always)]
                        |index, values| {
                            let row = moved[index];
                            let weight = f64::from(weights[row]);
                            if old[row] != UNASSIGNED {
                                add_to_cluster(sums, old[row], -weight, values);
                            }
                            add_to_cluster(sums, new[row], weight, values);
                        },
                    )
                },
            )
        });
    }

    /// The means of the clusters, given the labels that the sums were last updated to.
    pub fn means(&self, matrix: &KernelMatrix, weights: &[f32], labels: &[u32]) -> Means {
        let mut totals = vec![0.0; self.k];
        let mut member_sums = vec![0.0; self.k];
        let mut trace = 0.0;
        for (row, (&label, &weight)) in labels.iter().zip(weights).enumerate() {
            let cluster = label as usize;
            let weight = f64::from(weight);
            totals[cluster] += weight;
            member_sums[cluster] += weight * self.get(row, cluster);
            trace += weight * f64::from(matrix.diagonal(row));
        }
        let clusters = member_sums.iter().zip(&totals);
        let explained: f64 = clusters
            .clone()
            .filter(|(_, total)| **total > 0.0)
            .map(|(sum, total)| sum / total)
            .sum();
        let squared_norms = clusters
            .map(|(sum, &total)| if total > 0.0 { sum / (total * total) } else { f64::INFINITY })
            .collect();
        Means { weights: totals, squared_norms, objective: (trace - explained).max(0.0) }
    }
}

/// Adds one point's weighted kernel values to a block's sums for one cluster.
#[inline(always)]
fn add_to_cluster(block_sums: &mut [f64], cluster: u32, weight: f64, values: &[f32]) {
    for (sum, &value) in block_sums[cluster as usize * BLOCK..].iter_mut().zip(values) {
        *sum += weight * f64::from(value);
    }
}
