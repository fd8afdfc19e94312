//! Checking the job, making its runs, and turning the best run into a solution.

use super::matrix::KernelMatrix;
use super::rounds::{Run, run};
use crate::base::error::Error;
use crate::fitted::clustering::Clustering;
use crate::fitted::solution::Solution;
use crate::kernel::function::Kernel;
use crate::kernel::landmarks::Landmarks;
use crate::kmeans::centres::Centres;
use crate::map::feature_map::Map;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// More points than this would take hours.
const MAX_POINTS: usize = 500_000;

pub fn cluster(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<Solution, Error> {
    let count = points.count();
    let weights = options.weights.clone().unwrap_or_else(|| vec![1.0; count]);
    if weights.len() != count || !weights.iter().all(|weight| (1e-15..=1e15).contains(weight)) {
        return Err(Error::Option("each point needs one weight, from 1e-15 to 1e15"));
    } else if count > MAX_POINTS {
        return Err(Error::TooManyPoints { points: count, most: MAX_POINTS });
    }
    // Each point and cluster has a sum in `f64` and a direction's entry in `f32`.
    options.require_working_memory(
        3 * count * k,
        "ask for fewer clusters, or use the Nyström method",
    )?;

    let landmarks = Landmarks::new(kernel, Points::all_of(points))?;
    let matrix = KernelMatrix::new(&landmarks, options);
    let tolerance = options.tolerance.unwrap_or(0.0);
    let mut rng = options.rng();
    let runs = (0..options.starts_for(matrix.operations()))
        .map(|_| run(&matrix, &weights, k, tolerance, &mut rng));
    let best = runs
        .min_by(|a, b| a.means.objective.total_cmp(&b.means.objective))
        .expect("there is at least one start");

    let map = Map::Kernel { landmarks, projection: None, normalises: false };
    let clustering =
        Clustering::new(map, centres_of(&best, &weights, k), Vec::from_iter(0..k as u32));
    Ok(Solution {
        clustering,
        labels: best.labels,
        objective: best.means.objective,
        rounds: best.rounds,
    })
}

/// A run's means, as scores on a point's kernel values with all the points.
fn centres_of(Run { members, means, .. }: &Run, weights: &[f32], k: usize) -> Centres {
    let mut directions = Points::zeros(k, weights.len());
    for (row, (&label, &weight)) in members.iter().zip(weights).enumerate() {
        let cluster = label as usize;
        directions.row_mut(cluster)[row] = (f64::from(weight) / means.weights[cluster]) as f32;
    }
    let offsets = means.squared_norms.iter().map(|&norm| norm as f32).collect();
    Centres { origin: vec![0.0; weights.len()], directions, offsets, is_euclidean: false }
}
