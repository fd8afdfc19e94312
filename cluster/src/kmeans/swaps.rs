//! Improving the first centres on a subset of the points.
//!
//! Lloyd's algorithm cannot move a centre from a region that has too many to one that has too few.
//! A swap can: it removes one centre, and adds one at an outlying point.

use rand::Rng;
use rand::distr::{Distribution, weighted::WeightedIndex};

use super::lloyd::{self, KMeans};
use crate::base::labels::cluster_sizes;
use crate::numeric::simd::squared_distance;
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// Runs on the subset need not converge to the last point.
const TOLERANCE: f64 = 1e-5;
/// With more centres than this, a few swaps change little, so none are tried.
const MAX_CENTRES: usize = 256;

/// Runs Lloyd's algorithm on `size` random points. Then it tries up to `swaps` swaps, and keeps
/// each one that lowers the objective.
pub fn refine_on_subset(
    points: &dyn Rows,
    size: usize,
    centres: Points,
    swaps: usize,
    rng: &mut impl Rng,
    options: &Options,
) -> Points {
    let k = centres.count();
    let mut subset = Points::sample(points, size, rng);
    // The centres join the subset, so that a centre in a rare, distant cluster stays there.
    subset.values.extend(&centres.values);
    let mut best = lloyd::run(&subset, centres, k, TOLERANCE, options);
    if k > MAX_CENTRES {
        return best.centres;
    }
    let mut failures = 0;
    for _ in 0..swaps {
        let Some(centre) = redundant_centre(&best, failures) else { break };
        let Some(row) = draw_outlying_row(&subset, &best, rng) else { break };
        let mut swapped = best.centres.clone();
        swapped.row_mut(centre).copy_from_slice(subset.row(row));
        let tried = lloyd::run(&subset, swapped, k, TOLERANCE, options);
        if tried.objective < (1.0 - 10.0 * TOLERANCE) * best.objective {
            best = tried;
            failures = 0;
        } else {
            failures += 1;
        }
    }
    best.centres
}

/// The smaller cluster of the pair that costs least to merge, after skipping the `skipped` cheapest
/// pairs. The cost is Ward's: what the merge adds to the objective.
fn redundant_centre(KMeans { centres, labels, .. }: &KMeans, skipped: usize) -> Option<usize> {
    let sizes = cluster_sizes(labels, centres.count());
    let cost = |a: usize, b: usize| {
        (sizes[a] * sizes[b]) as f32 / (sizes[a] + sizes[b]) as f32
            * squared_distance(centres.row(a), centres.row(b))
    };
    let mut pairs =
        Vec::from_iter((0..centres.count()).flat_map(|a| (0..a).map(move |b| (cost(a, b), a, b))));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.get(skipped).map(|&(_, a, b)| if sizes[a] < sizes[b] { a } else { b })
}

/// Draws a row with a probability proportional to its squared distance from its centre. There is
/// none if every point lies on its centre.
fn draw_outlying_row(
    points: &Points,
    KMeans { centres, labels, .. }: &KMeans,
    rng: &mut impl Rng,
) -> Option<usize> {
    let distances = points
        .rows()
        .zip(labels)
        .map(|(point, &label)| f64::from(squared_distance(point, centres.row(label as usize))));
    Some(WeightedIndex::new(distances).ok()?.sample(rng))
}
