//! Suggesting the number of clusters.

use rayon::prelude::*;

use super::shapes::{ShapeSearch, kmeans_agreement};
use crate::base::error::Error;
use crate::kernel::bandwidth::default_sigma;
use crate::kernel::function::{Kernel, KernelChoice};
use crate::kernel::gram::gram_matrix;
use crate::kernel::landmarks::Landmarks;
use crate::kmeans::starts::run_kmeans;
use crate::metrics::silhouette::silhouette;
use crate::options::settings::Options;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

const SUBSET_SIZE: usize = 2000;
const MAX_SUGGESTION: usize = 30;
const NEIGHBOURS: usize = 10;
/// If k-means agrees with the neighbour graph's clusters on less than this share of the points,
/// those clusters are not convex, and silhouettes would miss them.
const MIN_CONVEX_AGREEMENT: f64 = 0.9;

/// A silhouette of at least this shows clear convex clusters.
const CLEAR_SILHOUETTE: f64 = 0.45;
/// A silhouette under this shows no convex clusters.
const WEAK_SILHOUETTE: f64 = 0.15;
/// An [`eigengap`] of at least this shows clear clusters.
const CLEAR_EIGENGAP: f64 = 0.2;

/// The number of clusters that [`suggest_count`] suggests.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The best number of clusters.
    pub count: usize,
    /// The next best numbers, in order.
    pub others: Vec<usize>,
    /// Whether the points clearly fall into clusters. If not, the number means little.
    pub is_clear: bool,
}

/// Suggests from 2 to 30 clusters, judging by a random subset of the points. If all the points are
/// equal, it suggests 1.
///
/// Convex clusters show in the silhouettes of k-means, other shapes as components of the neighbour
/// graph, and clusters in many dimensions as a gap in that graph's eigenvalues.
///
/// It uses only the options `seed` and `standardises`.
///
/// ```
/// use covarium_cluster::{Options, Points, suggest_count};
///
/// // Readings that lie close to 0, 10 and 20.
/// let readings = (0..90).map(|row| 10.0 * (row % 3) as f32 + 0.01 * row as f32);
/// let suggestion = suggest_count(&Points::new(readings.collect(), 1), &Options::default())?;
/// assert_eq!(suggestion.count, 3);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
pub fn suggest_count(points: &dyn Rows, options: &Options) -> Result<Suggestion, Error> {
    check_points(points, false)?;
    let scaling = options.scaling_for(points);
    let subset = scaling
        .with_scaled(points, |points| Points::sample(points, SUBSET_SIZE, &mut options.rng()));
    let options = Options { starts: Some(3), seed: options.seed, ..Options::default() };

    let silhouettes = kmeans_silhouettes(&subset, &options)?;
    let Some(&(max_clusters, _)) = silhouettes.last() else {
        return Ok(Suggestion { count: 1, others: Vec::new(), is_clear: false });
    };
    let (by_silhouette, best_silhouette) = highest_scoring(silhouettes, WEAK_SILHOUETTE);

    let neighbours = NEIGHBOURS.min(subset.count() / 4).max(1);
    let search = ShapeSearch::new(&subset, neighbours, max_clusters, &mut options.rng())?;
    let values = &search.spectrum.values;
    let gaps = (2..=max_clusters).map(|k| (k, eigengap(values[k - 1], values[k])));
    let (by_gap, widest_gap) = highest_scoring(gaps.collect(), CLEAR_EIGENGAP);

    let has_non_convex_clusters = |&k: &usize| {
        search.separate(k, &options).is_some_and(|shapes| {
            kmeans_agreement(&subset, k, &shapes.labels, &options) < MIN_CONVEX_AGREEMENT
        })
    };
    let may_have_shapes = widest_gap < 2.0 * CLEAR_EIGENGAP && best_silhouette >= WEAK_SILHOUETTE;
    let is_silhouette_clear = best_silhouette >= CLEAR_SILHOUETTE;
    if may_have_shapes && let Some(count) = (2..by_silhouette.count).find(has_non_convex_clusters) {
        Ok(Suggestion { count, others: vec![by_silhouette.count], is_clear: true })
    } else if is_silhouette_clear || (by_silhouette.is_clear && !by_gap.is_clear) {
        // A lower silhouette is not clear, as points with no clusters reach it in few dimensions.
        Ok(Suggestion { is_clear: is_silhouette_clear, ..by_silhouette })
    } else {
        Ok(by_gap)
    }
}

/// Each number of clusters that k-means can fill, in order, with the silhouette of its labels.
fn kmeans_silhouettes(points: &Points, options: &Options) -> Result<Vec<(usize, f64)>, Error> {
    // A Gaussian kernel's distances level off, so that one distant cluster does not hide the gaps
    // among the rest.
    let sigma = 2.0 * default_sigma(KernelChoice::Gaussian, points).unwrap_or(1.0);
    let mut distances = gram_matrix(&Landmarks::new(Kernel::Gaussian { sigma }, points.clone())?);
    distances.values.iter_mut().for_each(|value| *value = (1.0 - *value).max(0.0).sqrt());

    let counts = 2..=MAX_SUGGESTION.min(points.count().div_ceil(2));
    let scores = counts.into_par_iter().filter_map(|k| {
        let clusters = run_kmeans(points, k, options);
        (clusters.centres.count() == k).then(|| (k, silhouette(&distances, &clusters.labels)))
    });
    Ok(scores.collect())
}

/// The best of one or more numbers of clusters, and its score. It is clear from `clear_score` on.
fn highest_scoring(mut scores: Vec<(usize, f64)>, clear_score: f64) -> (Suggestion, f64) {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (count, score) = scores[0];
    let others = scores.iter().skip(1).take(3).map(|&(k, _)| k).collect();
    (Suggestion { count, others, is_clear: score >= clear_score }, score)
}

/// The gap between two consecutive eigenvalues. It is a compromise between their difference, which
/// favours many clusters, and their ratio, which favours two.
fn eigengap(lower: f64, upper: f64) -> f64 {
    (upper - lower) / (upper + 0.01).powf(0.75)
}
