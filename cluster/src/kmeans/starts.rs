//! Planning k-means: how many starts to make, and how much to do on a subset first.

use super::lloyd::{self, KMeans};
use super::seeding::initial_centres;
use super::swaps::refine_on_subset;
use crate::base::error::Error;
use crate::options::settings::Options;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// If the points are very many, or do not fit in memory, the early rounds, in which the centres
/// move far, run on a subset with this many points for each cluster.
const WARM_UP_POINTS_PER_CLUSTER: usize = 1000;
const MIN_WARM_UP_POINTS: usize = 50_000;
/// A start on many points is first improved by this many swaps, on a subset of about this many
/// values.
const SWAPS: usize = 8;
const SWAP_SUBSET_VALUES: usize = 1 << 18;
/// The default tolerance. It is looser for streamed points, which each round must read again.
const STORED_TOLERANCE: f64 = 1e-6;
const STREAMED_TOLERANCE: f64 = 1e-4;

/// Splits the points into `k` clusters, or fewer if there are not that many distinct points.
///
/// It uses only the options `starts`, `tolerance`, `memory` and `seed`.
///
/// ```
/// use covarium_cluster::{Options, Points, kmeans};
///
/// let points = Points::new(vec![0.0, 2.0, 10.0, 12.0], 1);
/// let result = kmeans(&points, 2, &Options::default())?;
/// assert_eq!(result.centres.row(result.labels[0] as usize), [1.0]);
/// assert_eq!(result.objective, 4.0);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
pub fn kmeans(points: &dyn Rows, k: usize, options: &Options) -> Result<KMeans, Error> {
    check_points(points, false)?;
    options.check()?;
    if k == 0 {
        return Err(Error::ClusterCount(k));
    }
    Ok(run_kmeans(points, k.min(points.count()), options))
}

/// Does the work of [`kmeans`], for arguments that have been checked.
pub fn run_kmeans(points: &dyn Rows, k: usize, options: &Options) -> KMeans {
    let values = points.count() * points.width();
    if points.stored().is_some() {
        best_of_starts(points, k, options)
    } else if options.fits_in_memory(values) {
        best_of_starts(&Points::all_of(points), k, &options.after_holding(values))
    } else {
        run_streamed(points, k, options)
    }
}

/// k-means on points that are stored in memory.
fn best_of_starts(points: &dyn Rows, k: usize, options: &Options) -> KMeans {
    let count = points.count();
    let width = points.width();
    let tolerance = options.tolerance.unwrap_or(STORED_TOLERANCE);
    let swap_size = (SWAP_SUBSET_VALUES / width).clamp(4096, 32_768).max(40 * k);
    let warm_up_size = warm_up_size(width, k, options);
    // With few centres or columns, keeping the bounds costs more than the distances do.
    let operations = count * k.max(8) * width.max(16);
    let mut rng = options.rng();
    let runs = (0..options.starts_for(operations)).map(|_| {
        let mut centres = initial_centres(points, k, &mut rng);
        if count > 4 * swap_size {
            centres = refine_on_subset(points, swap_size, centres, SWAPS, &mut rng, options);
        }
        if count > 10 * warm_up_size {
            centres = refine_on_subset(points, warm_up_size, centres, 0, &mut rng, options);
        }
        lloyd::run(points, centres, k, tolerance, options)
    });
    runs.min_by(|a, b| a.objective.total_cmp(&b.objective)).expect("there is at least one start")
}

/// k-means on points that do not fit in memory: one run, from the centres of a subset that fits.
fn run_streamed(points: &dyn Rows, k: usize, options: &Options) -> KMeans {
    let size = warm_up_size(points.width(), k, options);
    let centres = {
        let subset = Points::sample(points, size, &mut options.rng());
        best_of_starts(&subset, k, &options.after_holding(size * points.width())).centres
    };
    lloyd::run(points, centres, k, options.tolerance.unwrap_or(STREAMED_TOLERANCE), options)
}

fn warm_up_size(width: usize, k: usize, options: &Options) -> usize {
    (WARM_UP_POINTS_PER_CLUSTER * k)
        .max(MIN_WARM_UP_POINTS)
        .min(options.max_floats() / width)
        .max(k)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cluster_stays_empty_while_a_point_could_fill_it() {
        // The subset that the start comes from has almost none of the rare points.
        let mut points = Points::new(vec![1.0; 200_000], 1);
        (1..10).for_each(|rare| points.values[rare * 19_999] = 1.0 + rare as f32);
        let result =
            kmeans(&points.matrix(), 10, &Options { memory: 4000, ..Options::default() }).unwrap();
        assert!(result.centres.count() == 10 && result.objective < 1e-6);
    }
}
