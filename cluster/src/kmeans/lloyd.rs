//! One run of Lloyd's algorithm. Each round assigns the points to their nearest centres, and then
//! moves the centres to their clusters' means.
//!
//! Only the points that move update the clusters' sums, so a late round touches few points.

use super::bounds::{Assignment, Round};
use super::centres::Centres;
use super::refill::Refills;
use super::sums::ClusterSums;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;
use crate::points::statistics::medians;

/// No run takes more rounds than this.
pub const MAX_ROUNDS: usize = 1000;

/// The clusters that `kmeans` found.
#[derive(Clone, Debug)]
pub struct KMeans {
    /// The centre of each cluster. No cluster is empty.
    pub centres: Points,
    /// The cluster of each point, which is that of its nearest centre.
    pub labels: Vec<u32>,
    /// The sum of the points' squared distances from their clusters' means.
    pub objective: f64,
    /// The number of rounds that the best start took.
    pub rounds: usize,
}

/// Runs from up to `k` starting positions until it converges. A cluster that has no position, or
/// becomes empty, restarts at an outlying point if there is one.
pub(super) fn run(
    points: &dyn Rows,
    mut positions: Points,
    k: usize,
    tolerance: f64,
    options: &Options,
) -> KMeans {
    let origin = medians(points);
    let mut has_position = Vec::from_iter((0..k).map(|cluster| cluster < positions.count()));
    positions.values.resize(k * points.width(), 0.0);

    let mut assignment = Assignment::unassigned(points, k, options);
    let mut sums = ClusterSums::empty(k, points.width());
    let mut refills = Refills::new(k);
    let mut drift: Option<Vec<f32>> = None;
    let mut travelled = vec![0.0; k];
    let mut objective = f64::INFINITY;
    let mut rounds = 0;
    loop {
        let mut centres = Centres::new(positions.clone(), origin.clone());
        (0..k)
            .filter(|&cluster| !has_position[cluster])
            .for_each(|cluster| centres.disable(cluster));
        let changes = assignment.update(&Round {
            points,
            positions: &positions,
            centres: &centres,
            drift: drift.as_deref(),
            travelled: &travelled,
        });
        changes.iter().for_each(|changes| sums.apply(changes));
        rounds += 1;

        let previous_objective = std::mem::replace(&mut objective, sums.objective());
        let has_converged = changes.iter().all(|changes| changes.moved == 0)
            || previous_objective - objective <= tolerance * objective.max(0.0);
        let restarts = refills.choose(points, &assignment.labels, &sums.sizes);
        if (has_converged && restarts.is_empty()) || rounds == MAX_ROUNDS {
            let result = KMeans {
                centres: positions,
                labels: assignment.labels,
                objective: objective.max(0.0),
                rounds,
            };
            return without_empty_clusters(result, &sums.sizes);
        }

        let distances = sums.move_to_means(&mut positions, &origin);
        travelled.iter_mut().zip(&distances).for_each(|(total, distance)| *total += distance);
        // A centre that restarts jumps, which makes every bound invalid.
        drift = restarts.is_empty().then_some(distances);
        for (cluster, row) in restarts {
            points.read(&[row], positions.row_mut(cluster));
            has_position[cluster] = true;
        }
    }
}

fn without_empty_clusters(mut result: KMeans, sizes: &[i64]) -> KMeans {
    let kept = Vec::from_iter((0..sizes.len()).filter(|&cluster| sizes[cluster] > 0));
    if kept.len() < sizes.len() {
        for label in &mut result.labels {
            *label = kept.partition_point(|&cluster| cluster < *label as usize) as u32;
        }
        result.centres = Points::gather(&result.centres, &kept);
    }
    result
}
