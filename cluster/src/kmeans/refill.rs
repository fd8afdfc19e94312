//! Choosing outlying points at which empty clusters restart.

use rayon::prelude::*;

use crate::base::labels::first_rows;
use crate::numeric::simd::{dot, squared_distance};
use crate::points::blocks::map_blocks;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// A run's allowance of attempts to refill clusters. Each attempt reads all the points.
pub struct Refills {
    attempts_left: u32,
}

impl Refills {
    pub fn new(k: usize) -> Self {
        // One attempt can double the number of clusters that have points.
        Self { attempts_left: 2 * k.ilog2() + 8 }
    }

    /// Pairs of an empty cluster and the row at which it should restart.
    pub fn choose(
        &mut self,
        points: &dyn Rows,
        labels: &[u32],
        sizes: &[i64],
    ) -> Vec<(usize, usize)> {
        if self.attempts_left == 0 || !sizes.contains(&0) {
            return Vec::new();
        }
        let rows = outlying_rows(points, labels, sizes.len());
        self.attempts_left = if rows.is_empty() { 0 } else { self.attempts_left - 1 };
        (0..sizes.len()).filter(|&cluster| sizes[cluster] == 0).zip(rows).collect()
    }
}

/// For each cluster whose points are not all equal, the row farthest from the cluster's first
/// point. The rows are in order of that distance, from the greatest down.
fn outlying_rows(points: &dyn Rows, labels: &[u32], k: usize) -> Vec<usize> {
    let first_points = Points::gather(points, &first_rows(labels, k));
    let distances = map_blocks(points, |first_row, block| {
        let labelled = block.rows().zip(&labels[first_row..]);
        Vec::from_iter(
            labelled
                .map(|(point, &label)| squared_distance(point, first_points.row(label as usize))),
        )
    });
    let mut farthest = vec![(0.0, 0); k];
    for (row, distance) in distances.collect::<Vec<_>>().into_iter().flatten().enumerate() {
        let cluster = labels[row] as usize;
        let first = first_points.row(cluster);
        // Duplicates may differ by rounding if their rows are computed as they are read.
        let is_distinct = points.stored().is_some() || distance > 1e-9 * dot(first, first);
        if is_distinct && distance > farthest[cluster].0 {
            farthest[cluster] = (distance, row);
        }
    }
    farthest.retain(|&(distance, _)| distance > 0.0);
    farthest.sort_by(|a, b| b.0.total_cmp(&a.0));
    farthest.into_iter().map(|(_, row)| row).collect()
}
