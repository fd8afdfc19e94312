//! The nearest-neighbour graph, and the spectrum of its Laplacian.

use std::ops::Range;

use faer::{Mat, MatRef};
use rand::Rng;
use rayon::prelude::*;

use super::function::Kernel;
use super::landmarks::{Landmarks, Measure};
use crate::base::error::Error;
use crate::numeric::krylov::leading_eigenvectors;
use crate::points::blocks::block_ranges;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The eigensolver is given this many steps of a lazy random walk, and not the Laplacian itself,
/// because that spreads the wanted eigenvalues apart.
const WALK_STEPS: i32 = 8;

/// Joins two points if either is among the other's nearest neighbours. Building it takes time n².
#[derive(Clone, Debug)]
pub struct Graph {
    neighbours: Vec<Vec<usize>>,
}

/// The smallest eigenvalues of a graph's normalised Laplacian, `I - D^-1/2 W D^-1/2`.
pub struct Spectrum {
    /// The eigenvalues from the smallest up. Each connected component of the graph gives one 0.
    pub values: Vec<f64>,
    /// The eigenvectors as columns, with a row for each point.
    pub vectors: Mat<f32>,
}

impl Graph {
    /// Joins each point to its `nearest` neighbours by Euclidean distance.
    pub fn new(points: &dyn Rows, nearest: usize) -> Result<Self, Error> {
        check_points(points, false)?;
        let landmarks = Landmarks::new(Kernel::Linear, Points::all_of(points))?
            .with_measure(Measure::SquaredDistance);
        let count = points.count();
        let nearest = nearest.min(count - 1);
        let of_block = |rows: Range<usize>| {
            let distances = landmarks.submatrix(&Vec::from_iter(rows.clone()), 0..count);
            Vec::from_iter(
                rows.zip(distances.rows())
                    .map(|(row, distances)| nearest_rows(row, distances, nearest)),
            )
        };
        let mut neighbours: Vec<Vec<usize>> = block_ranges(count).flat_map_iter(of_block).collect();
        // Every edge goes both ways.
        for (row, others) in neighbours.clone().into_iter().enumerate() {
            others.into_iter().for_each(|other| neighbours[other].push(row));
        }
        for others in &mut neighbours {
            others.sort_unstable();
            others.dedup();
        }
        Ok(Self { neighbours })
    }

    /// The greatest conductance among `k` clusters: the share of a cluster's edges that leave it.
    pub fn worst_conductance(&self, labels: &[u32], k: usize) -> f64 {
        let mut leaving = vec![0; k];
        let mut totals = vec![0; k];
        for (others, &label) in self.neighbours.iter().zip(labels) {
            leaving[label as usize] +=
                others.iter().filter(|&&other| labels[other] != label).count();
            totals[label as usize] += others.len();
        }
        leaving
            .into_iter()
            .zip(totals)
            .map(|(leaving, total)| leaving as f64 / total.max(1) as f64)
            .fold(0.0, f64::max)
    }

    /// The Laplacian's `count` smallest eigenvalues, and their eigenvectors.
    pub fn spectrum(&self, count: usize, rng: &mut impl Rng) -> Result<Spectrum, Error> {
        let order = self.neighbours.len();
        let scales = Vec::from_iter(
            self.neighbours.iter().map(|others| (others.len().max(1) as f32).sqrt().recip()),
        );
        // One step multiplies by `I - L / 2`, where `L` is the Laplacian.
        let step = |mut values: Vec<f32>| {
            let scaled =
                Vec::from_iter(scales.iter().zip(&values).map(|(scale, value)| scale * value));
            for ((value, scale), others) in values.iter_mut().zip(&scales).zip(&self.neighbours) {
                let inflow: f32 = others.iter().map(|&other| scaled[other]).sum();
                *value = 0.5 * (*value + scale * inflow);
            }
            values
        };
        let walk = |columns: MatRef<f32>| {
            let walked: Vec<_> = columns
                .par_col_iter()
                .map(|column| {
                    (0..WALK_STEPS)
                        .fold(Vec::from_iter(column.iter().copied()), |values, _| step(values))
                })
                .collect();
            Mat::from_fn(order, walked.len(), |row, column| walked[column][row])
        };
        let (walk_values, vectors) = leading_eigenvectors(order, count.min(order), rng, walk)?;
        let laplacian_value =
            |value: f64| 2.0 - 2.0 * value.clamp(0.0, 1.0).powf(f64::from(WALK_STEPS).recip());
        Ok(Spectrum { values: walk_values.into_iter().map(laplacian_value).collect(), vectors })
    }
}

impl Spectrum {
    /// The spectral embedding: each point's entries in the first `k` eigenvectors, at unit length.
    pub fn embedding(&self, k: usize) -> Points {
        let mut embedding = Points::all_of(&self.vectors.subcols(0, k));
        embedding.normalise();
        embedding
    }
}

/// The `nearest` other rows that are closest to `row`, given its distances from all rows.
///
/// Ties go to the rows that follow it, so that duplicates are joined in a ring and not to a few
/// hubs.
fn nearest_rows(row: usize, distances: &[f32], nearest: usize) -> Vec<usize> {
    let count = distances.len();
    // A key orders by the distance's bits, and then by the offset from `row` in its low half.
    let key = |offset: usize| {
        (u64::from(distances[(row + offset) % count].to_bits()) << 32) | offset as u64
    };
    let mut keys = Vec::from_iter((1..count).map(key));
    if nearest < keys.len() {
        keys.select_nth_unstable(nearest);
    }
    keys[..nearest].iter().map(|&key| (row + key as u32 as usize) % count).collect()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use rand::SeedableRng;

    use super::*;

    #[test]
    fn two_separate_cycles_have_each_eigenvalue_of_one_cycle_twice() {
        let on_circle = |row: usize| {
            let (sin, cos) = (row as f64 * TAU / 50.0).sin_cos();
            [cos + 9.0 * (row / 50) as f64, sin]
        };
        let points =
            Points::new((0..100).flat_map(on_circle).map(|value| value as f32).collect(), 2);
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let values = Graph::new(&points, 2).unwrap().spectrum(7, &mut rng).unwrap().values;
        for (value, harmonic) in values.iter().zip([0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0]) {
            assert!((value - (1.0 - (harmonic * TAU / 50.0).cos())).abs() < 1e-5, "{values:?}");
        }
    }
}
