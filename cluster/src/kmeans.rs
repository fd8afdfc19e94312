//! k-means: Lloyd's algorithm from a k-means++ start.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rand::SeedableRng;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand_chacha::ChaCha8Rng;

use crate::Error;

const MAX_ROUNDS: usize = 50;

/// Groups of points.
#[derive(Clone, Debug)]
pub struct Clustering {
    /// The mean of each group, a row each. No group is empty.
    pub centres: Mat<f32>,
    /// The group of each point.
    pub assignments: Vec<usize>,
}

/// Splits the points into `k` groups, or fewer if there are not that many distinct points.
pub fn kmeans(points: MatRef<f32>, k: usize, seed: u64) -> Result<Clustering, Error> {
    crate::check(points)?;
    if k == 0 {
        return Err(Error::Empty);
    }
    let mut clustering =
        Clustering { centres: spread_out(points, k, seed), assignments: Vec::new() };
    for _ in 0..MAX_ROUNDS {
        let distances = squared_distances(clustering.centres.as_ref(), points);
        let nearest = |column: faer::ColRef<f32>| {
            (0..column.nrows()).min_by(|&a, &b| column[a].total_cmp(&column[b])).unwrap_or(0)
        };
        let assignments: Vec<_> = distances.col_iter().map(nearest).collect();
        if assignments == clustering.assignments {
            break;
        }
        clustering = with_means(points, assignments, clustering.centres.nrows());
    }
    Ok(clustering)
}

/// The squared distance from each row of `a`, down the result, to each row of `b`, across it.
pub fn squared_distances(a: MatRef<f32>, b: MatRef<f32>) -> Mat<f32> {
    let squares = |points: MatRef<f32>| {
        points.row_iter().map(|row| row.squared_norm_l2()).collect::<Vec<_>>()
    };
    let (of_a, of_b) = (squares(a), squares(b));
    let mut distances = Mat::from_fn(a.nrows(), b.nrows(), |i, j| of_a[i] + of_b[j]);
    matmul(&mut distances, Accum::Add, a, b.transpose(), -2.0, Par::Seq);
    faer::zip!(&mut distances).for_each(|faer::unzip!(distance)| *distance = distance.max(0.0));
    distances
}

/// k-means++: each start is drawn with a chance that grows as its squared distance from the others.
fn spread_out(points: MatRef<f32>, k: usize, seed: u64) -> Mat<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut chosen, mut weights) = (Vec::new(), vec![1.0; points.nrows()]);
    // Drawing fails once every point coincides with a start.
    while chosen.len() < k
        && let Ok(chances) = WeightedIndex::new(&weights)
    {
        let start = chances.sample(&mut rng);
        for (weight, point) in weights.iter_mut().zip(points.row_iter()) {
            let distance: f64 = point
                .iter()
                .zip(points.row(start).iter())
                .map(|(a, b)| f64::from(a - b).powi(2))
                .sum();
            *weight = if chosen.is_empty() { distance } else { distance.min(*weight) };
        }
        chosen.push(start);
    }
    Mat::from_fn(chosen.len(), points.ncols(), |row, column| points[(chosen[row], column)])
}

/// Drops empty groups, and renumbers the rest.
fn with_means(points: MatRef<f32>, mut assignments: Vec<usize>, groups: usize) -> Clustering {
    let mut sizes = vec![0; groups];
    assignments.iter().for_each(|&group| sizes[group] += 1);
    let kept: Vec<_> = (0..groups).filter(|&group| sizes[group] > 0).collect();
    let mut sums = Mat::<f32>::zeros(points.ncols(), kept.len());
    for (group, point) in assignments.iter_mut().zip(points.row_iter()) {
        let share = 1.0 / sizes[*group] as f32;
        *group = kept.partition_point(|earlier| earlier < group);
        faer::zip!(sums.col_mut(*group), point.transpose())
            .for_each(|faer::unzip!(sum, value)| *sum += share * value);
    }
    Clustering { centres: sums.transpose().to_owned(), assignments }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separate_blobs_are_found_with_their_means() {
        let points = Mat::from_fn(90, 2, |row, column| {
            (row % 3 * 10 * (column + 1)) as f32 + (row / 3 % 2) as f32
        });
        let Clustering { centres, assignments } = kmeans(points.as_ref(), 3, 0).unwrap();
        for (row, &group) in assignments.iter().enumerate() {
            assert!((centres[(group, 0)] - (row % 3 * 10) as f32 - 0.5).abs() < 1e-3);
        }
    }

    #[test]
    fn too_few_distinct_points_give_fewer_groups() {
        let points = Mat::from_fn(40, 3, |row, _| (row % 2) as f32);
        assert_eq!(kmeans(points.as_ref(), 7, 0).unwrap().centres.nrows(), 2);
    }

    #[test]
    fn a_nan_is_named() {
        let points =
            Mat::from_fn(5, 3, |row, column| if (row, column) == (3, 1) { f32::NAN } else { 0.0 });
        assert_eq!(
            kmeans(points.as_ref(), 2, 0).unwrap_err(),
            Error::NotFinite { row: 3, column: 1 }
        );
    }
}
