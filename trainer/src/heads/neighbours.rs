//! Distances between two sets of points.

use covarium_cluster::{Points, squared_distances};
use faer::Mat;

/// The distance from each of `points`, down the result, to each of `others`, across it.
pub fn distances(points: &Points, others: &Points) -> Mat<f32> {
    squared_distances(points.matrix(), others.matrix()).map(|square| square.sqrt())
}

/// Half the greatest distance between two of the points. With nothing held out to set a novelty
/// threshold, known frames reach that far: halfway to the next class.
pub fn half_diameter(points: &Points) -> f32 {
    distances(points, points).norm_max() / 2.0
}
