//! Each cluster's size and sum of points, from which its mean and the objective follow.
//!
//! Sums are additive: each share of the points records what its moves change, and the changes are
//! then added up. All coordinates are relative to the origin of the round's centres.

use crate::base::labels::UNASSIGNED;
use crate::numeric::simd::squared_distance;
use crate::points::dense::Points;

/// The totals over all the points.
pub struct ClusterSums {
    pub sizes: Vec<i64>,
    sums: Vec<Vec<f64>>,
    /// The sum of every point's squared norm.
    squared_norms: f64,
}

/// What some points changed in one round.
pub struct Changes {
    sizes: Vec<i64>,
    /// A cluster that did not change has an empty vector.
    sums: Vec<Vec<f64>>,
    /// The sum of the squared norms of the points that were assigned for the first time.
    pub squared_norms: f64,
    /// The number of points whose label changed.
    pub moved: usize,
}

impl ClusterSums {
    pub fn empty(k: usize, width: usize) -> Self {
        Self { sizes: vec![0; k], sums: vec![vec![0.0; width]; k], squared_norms: 0.0 }
    }

    pub fn apply(&mut self, changes: &Changes) {
        self.squared_norms += changes.squared_norms;
        self.sizes.iter_mut().zip(&changes.sizes).for_each(|(size, change)| *size += change);
        for (sums, change) in self.sums.iter_mut().zip(&changes.sums) {
            sums.iter_mut().zip(change).for_each(|(sum, change)| *sum += change);
        }
    }

    /// The sum of the points' squared distances from their clusters' means.
    pub fn objective(&self) -> f64 {
        let filled = self.sizes.iter().zip(&self.sums).filter(|(size, _)| **size > 0);
        let explained =
            filled.map(|(&size, sums)| sums.iter().map(|sum| sum * sum).sum::<f64>() / size as f64);
        self.squared_norms - explained.sum::<f64>()
    }

    /// Moves each centre that has points to their mean, and returns how far each centre moved.
    pub fn move_to_means(&self, positions: &mut Points, origin: &[f32]) -> Vec<f32> {
        let clusters = positions.rows_mut().zip(&self.sums).zip(&self.sizes);
        let distances = clusters.map(|((position, sums), &size)| {
            if size == 0 {
                return 0.0;
            }
            let share = 1.0 / size as f64;
            let mean = Vec::from_iter(
                sums.iter()
                    .zip(origin)
                    .map(|(sum, &origin)| (f64::from(origin) + sum * share) as f32),
            );
            let distance = squared_distance(position, &mean).sqrt();
            position.copy_from_slice(&mean);
            distance
        });
        distances.collect()
    }
}

impl Changes {
    pub fn none(k: usize) -> Self {
        Self { sizes: vec![0; k], sums: vec![Vec::new(); k], squared_norms: 0.0, moved: 0 }
    }

    /// Sets a point's label, and records the move if the label changes.
    #[inline(always)]
    pub fn relabel(
        &mut self,
        label: &mut u32,
        new: u32,
        point: impl ExactSizeIterator<Item = f32> + Clone,
    ) {
        if *label != new {
            if *label != UNASSIGNED {
                self.add(*label, -1, point.clone());
            }
            self.add(new, 1, point);
            *label = new;
            self.moved += 1;
        }
    }

    #[inline(always)]
    fn add(&mut self, cluster: u32, sign: i64, point: impl ExactSizeIterator<Item = f32>) {
        let sums = &mut self.sums[cluster as usize];
        sums.resize(point.len(), 0.0);
        sums.iter_mut().zip(point).for_each(|(sum, value)| *sum += sign as f64 * f64::from(value));
        self.sizes[cluster as usize] += sign;
    }
}
