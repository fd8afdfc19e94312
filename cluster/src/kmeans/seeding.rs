//! Greedy k-means++ (Arthur and Vassilvitskii).

use rand::Rng;
use rand::distr::{Distribution, weighted::WeightedIndex};
use rayon::prelude::*;

use crate::rows::{BLOCK, block_of, middle, products_to_distances};
use crate::simd::squared_distance;
use crate::{Points, Rows};

/// The fewest points that stand in for a larger set, and the fewest for each cluster.
const LEAST_SAMPLE: usize = 4096;
const SAMPLE_PER_CLUSTER: usize = 20;

/// Chooses up to `k` of some weighted points. Each is the best of several that are drawn with
/// chances that grow as their squared distances from those before.
///
/// `distances` gives a row for each point, with its squared distance from each of some candidates.
pub fn spread_out(
    weights: &[f32],
    k: usize,
    rng: &mut impl Rng,
    distances: impl Fn(&[usize]) -> Points,
) -> Vec<usize> {
    let (mut chosen, mut nearest) = (Vec::new(), vec![f32::MAX; weights.len()]);
    let chance = |(&weight, &nearest): (&f32, &f32)| f64::from(weight) * f64::from(nearest);
    // Drawing fails once every point coincides with one that was chosen.
    while chosen.len() < k
        && let Ok(chances) = WeightedIndex::new(weights.iter().zip(&nearest).map(chance))
    {
        let tries = if chosen.is_empty() { 1 } else { 4 + 2 * k.ilog2() as usize };
        let candidates = Vec::from_iter(chances.sample_iter(&mut *rng).take(tries));
        let (distances, mut costs) = (distances(&candidates), vec![0.0; tries]);
        for ((row, weight), nearest) in distances.rows().zip(weights).zip(&nearest) {
            costs
                .iter_mut()
                .zip(row)
                .for_each(|(cost, distance)| *cost += chance((weight, &distance.min(*nearest))));
        }
        let best = (0..tries).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
        nearest
            .iter_mut()
            .zip(distances.rows())
            .for_each(|(nearest, row)| *nearest = nearest.min(row[best]));
        chosen.push(candidates[best]);
    }
    chosen
}

/// Up to `k` of the points, which must be stored.
pub(super) fn centres(points: &dyn Rows, k: usize, rng: &mut impl Rng) -> Points {
    let origin = middle(points);
    let (rows, weights) = coreset(points, &origin, LEAST_SAMPLE.max(SAMPLE_PER_CLUSTER * k), rng);
    let centred = |rows: &[usize]| {
        let mut block = block_of(points, rows);
        let squares = block.recentre(&origin);
        (block, squares)
    };
    let blocks: Vec<_> = rows.par_chunks(4 * BLOCK).map(centred).collect();
    let chosen = spread_out(&weights, k, rng, |candidates| {
        let (candidates, of_candidates) =
            centred(&Vec::from_iter(candidates.iter().map(|&at| rows[at])));
        let distances = blocks.par_iter().map(|(block, squares)| {
            let mut products = block.times(candidates.matrix());
            for ((row, point), &square) in products.rows_mut().zip(block.rows()).zip(squares) {
                products_to_distances(row, point, square, &of_candidates, |at| candidates.row(at));
            }
            products.values
        });
        Points::new(distances.collect::<Vec<_>>().concat(), of_candidates.len())
    });
    block_of(points, &Vec::from_iter(chosen.into_iter().map(|at| rows[at])))
}

/// Rows and their weights that stand in for all (Bachem, Lucic and Krause's lightweight coreset).
/// Half the chances go by the squared distance from the middle, so that a small, far group is not
/// missed.
fn coreset(
    points: &dyn Rows,
    origin: &[f32],
    size: usize,
    rng: &mut impl Rng,
) -> (Vec<usize>, Vec<f32>) {
    let (count, values) = (points.count(), points.stored().unwrap_or_default());
    if count <= size {
        return (Vec::from_iter(0..count), vec![1.0; count]);
    }
    let squares: Vec<_> = values
        .par_chunks(origin.len())
        .with_min_len(BLOCK)
        .map(|row| squared_distance(row, origin))
        .collect();
    let usual = (squares.iter().map(|&square| f64::from(square)).sum::<f64>() / count as f64)
        .max(f64::MIN_POSITIVE);
    let drawn = squares.iter().enumerate().filter_map(|(row, &square)| {
        let chance =
            (0.5 * (1.0 + f64::from(square) / usual) * size as f64 / count as f64).min(1.0);
        (f64::from(rng.next_u32()) < chance * 2f64.powi(32)).then_some((row, (1.0 / chance) as f32))
    });
    drawn.unzip()
}
