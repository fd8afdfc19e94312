//! Choosing the first centres, by greedy k-means++ (Arthur and Vassilvitskii).

use rand::Rng;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rayon::prelude::*;

use crate::numeric::simd::squared_distance;
use crate::points::dense::Points;
use crate::points::distance::products_to_distances;
use crate::points::rows::{BLOCK, Rows};
use crate::points::statistics::medians;

/// The first centres are chosen from a coreset with this many points for each cluster.
const CORESET_POINTS_PER_CLUSTER: usize = 20;
const MIN_CORESET_POINTS: usize = 4096;

/// Chooses up to `k` of some weighted points. Each is the best of several candidates, which are
/// drawn with probabilities proportional to their squared distances from the points chosen so far.
///
/// `distances_from` returns a row for each point, with its squared distance from each candidate.
pub fn kmeans_plus_plus(
    weights: &[f32],
    k: usize,
    rng: &mut impl Rng,
    distances_from: impl Fn(&[usize]) -> Points,
) -> Vec<usize> {
    let mut chosen = Vec::new();
    // Each point's squared distance from the nearest chosen point.
    let mut nearest = vec![f32::MAX; weights.len()];
    let cost_of = |(&weight, &distance): (&f32, &f32)| f64::from(weight) * f64::from(distance);
    // There is no distribution to draw from once every point coincides with a chosen one.
    while chosen.len() < k
        && let Ok(distribution) = WeightedIndex::new(weights.iter().zip(&nearest).map(cost_of))
    {
        let tries = if chosen.is_empty() { 1 } else { 4 + 2 * k.ilog2() as usize };
        let candidates = Vec::from_iter(distribution.sample_iter(&mut *rng).take(tries));
        let distances = distances_from(&candidates);
        let mut costs = vec![0.0; tries];
        for ((row, weight), nearest) in distances.rows().zip(weights).zip(&nearest) {
            for (cost, distance) in costs.iter_mut().zip(row) {
                *cost += cost_of((weight, &distance.min(*nearest)));
            }
        }
        let best = (0..tries).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
        for (nearest, row) in nearest.iter_mut().zip(distances.rows()) {
            *nearest = nearest.min(row[best]);
        }
        chosen.push(candidates[best]);
    }
    chosen
}

/// Chooses up to `k` of the points as centres. The points must be stored in memory.
pub(super) fn initial_centres(points: &dyn Rows, k: usize, rng: &mut impl Rng) -> Points {
    let origin = medians(points);
    let size = (CORESET_POINTS_PER_CLUSTER * k).max(MIN_CORESET_POINTS);
    let (rows, weights) = coreset(points, &origin, size, rng);
    let source_rows = |indices: &[usize]| Vec::from_iter(indices.iter().map(|&index| rows[index]));
    let centred = |rows: &[usize]| {
        let mut block = Points::gather_block(points, rows);
        let squared_norms = block.recentre(&origin);
        (block, squared_norms)
    };
    let blocks: Vec<_> = rows.par_chunks(4 * BLOCK).map(centred).collect();
    let chosen = kmeans_plus_plus(&weights, k, rng, |candidates| {
        let (candidates, candidate_norms) = centred(&source_rows(candidates));
        let distances = blocks.par_iter().map(|(block, squared_norms)| {
            let mut products = block.times(candidates.matrix());
            for ((row, point), &norm) in products.rows_mut().zip(block.rows()).zip(squared_norms) {
                products_to_distances(row, point, norm, &candidate_norms, |index| {
                    candidates.row(index)
                });
            }
            products.values
        });
        Points::new(distances.collect::<Vec<_>>().concat(), candidates.count())
    });
    Points::gather_block(points, &source_rows(&chosen))
}

/// About `size` rows, with weights, that stand in for all the points: the lightweight coreset of
/// Bachem, Lucic and Krause. Half of the probability goes by the squared distance from `origin`, so
/// that a small, distant cluster is not missed.
fn coreset(
    points: &dyn Rows,
    origin: &[f32],
    size: usize,
    rng: &mut impl Rng,
) -> (Vec<usize>, Vec<f32>) {
    let count = points.count();
    if count <= size {
        return (Vec::from_iter(0..count), vec![1.0; count]);
    }
    let values = points.stored().unwrap_or_default();
    let squares: Vec<_> = values
        .par_chunks(origin.len())
        .with_min_len(BLOCK)
        .map(|row| squared_distance(row, origin))
        .collect();
    let mean_square = (squares.iter().map(|&square| f64::from(square)).sum::<f64>() / count as f64)
        .max(f64::MIN_POSITIVE);
    let drawn = squares.iter().enumerate().filter_map(|(row, &square)| {
        let probability =
            (0.5 * (1.0 + f64::from(square) / mean_square) * size as f64 / count as f64).min(1.0);
        let is_drawn = f64::from(rng.next_u32()) < probability * 2f64.powi(32);
        is_drawn.then_some((row, (1.0 / probability) as f32))
    });
    drawn.unzip()
}
