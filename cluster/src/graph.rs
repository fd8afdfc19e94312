//! The graph of nearest neighbours.

use faer::{Mat, MatRef};
use rand::Rng;
use rayon::prelude::*;

use crate::landmarks::{Landmarks, Measure};
use crate::{Error, Kernel, Points, Rows, eigen, gram};

/// The eigensolver is given this power of a lazy walk, which spreads the leading eigenvalues apart.
const STEPS: i32 = 8;

/// Joins two points if either is among the other's nearest. Building it takes time n².
#[derive(Clone, Debug)]
pub struct Graph {
    neighbours: Vec<Vec<usize>>,
}

impl Graph {
    /// With this many nearest neighbours of each point, by Euclidean distance.
    pub fn new(points: &dyn Rows, nearest: usize) -> Result<Self, Error> {
        crate::rows::check(points, false)?;
        let landmarks = Landmarks::new(Kernel::Linear, Points::all_of(points))?
            .measuring(Measure::SquaredDistance);
        let (count, nearest) = (points.count(), nearest.min(points.count() - 1));
        let of_block = |rows: std::ops::Range<usize>| {
            let distances = landmarks.among(&Vec::from_iter(rows.clone()), 0..count);
            Vec::from_iter(rows.zip(distances.rows()).map(|(row, distances)| {
                // Ties go to the rows that follow, so that copies are joined in a ring and not to a
                // few hubs.
                let key = |step: usize| {
                    (u64::from(distances[(row + step) % count].to_bits()) << 32) | step as u64
                };
                let mut keys = Vec::from_iter((1..count).map(key));
                if nearest < keys.len() {
                    keys.select_nth_unstable(nearest);
                }
                Vec::from_iter(
                    keys[..nearest].iter().map(|&key| (row + key as u32 as usize) % count),
                )
            }))
        };
        let mut neighbours: Vec<Vec<usize>> = gram::blocks(count).flat_map_iter(of_block).collect();
        for (row, own) in neighbours.clone().into_iter().enumerate() {
            own.into_iter().for_each(|other| neighbours[other].push(row));
        }
        for own in &mut neighbours {
            own.sort_unstable();
            own.dedup();
        }
        Ok(Self { neighbours })
    }

    /// Of all `k` groups, the greatest share of one's edges that lead out of it.
    pub(crate) fn leak(&self, labels: &[u32], k: usize) -> f64 {
        let mut edges = vec![(0, 0); k];
        for (own, &label) in self.neighbours.iter().zip(labels) {
            let (out, all) = &mut edges[label as usize];
            (*out, *all) = (
                *out + own.iter().filter(|&&other| labels[other] != label).count(),
                *all + own.len(),
            );
        }
        edges.iter().map(|&(out, all)| out as f64 / all.max(1) as f64).fold(0.0, f64::max)
    }

    /// The `count` least eigenvalues of the Laplacian `I - D^-1/2 W D^-1/2`, and their vectors as
    /// columns.
    pub fn smoothest(
        &self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<(Vec<f64>, Mat<f32>), Error> {
        let order = self.neighbours.len();
        let scales = Vec::from_iter(
            self.neighbours.iter().map(|own| (own.len().max(1) as f32).sqrt().recip()),
        );
        let step = |values: Vec<f32>| {
            let spread = |own: &Vec<usize>| {
                own.iter().map(|&other| scales[other] * values[other]).sum::<f32>()
            };
            Vec::from_iter(
                (0..order)
                    .map(|row| 0.5 * (values[row] + scales[row] * spread(&self.neighbours[row]))),
            )
        };
        let walk = |columns: MatRef<f32>| {
            let walked: Vec<_> = columns
                .par_col_iter()
                .map(|column| {
                    (0..STEPS)
                        .fold(Vec::from_iter(column.iter().copied()), |values, _| step(values))
                })
                .collect();
            Mat::from_fn(order, walked.len(), |row, column| walked[column][row])
        };
        let (values, vectors) = eigen::leading(order, count.min(order), rng, walk)?;
        Ok((
            values
                .iter()
                .map(|value| 2.0 - 2.0 * value.clamp(0.0, 1.0).powf(f64::from(STEPS).recip()))
                .collect(),
            vectors,
        ))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use rand::SeedableRng;

    use super::*;

    #[test]
    fn two_cycles_have_the_spectrum_that_is_known_for_one_twice_over() {
        let on_circle = |at: usize| {
            [
                (at as f64 * TAU / 50.0).cos() + 9.0 * (at / 50) as f64,
                (at as f64 * TAU / 50.0).sin(),
            ]
        };
        let points =
            Points::new((0..100).flat_map(on_circle).map(|value| value as f32).collect(), 2);
        let (values, _) = Graph::new(&points, 2)
            .unwrap()
            .smoothest(7, &mut rand_chacha::ChaCha8Rng::seed_from_u64(0))
            .unwrap();
        for (value, harmonic) in values.iter().zip([0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0]) {
            assert!((value - (1.0 - (harmonic * TAU / 50.0).cos())).abs() < 1e-5, "{values:?}");
        }
    }
}
