//! Improving a start on a sample. Lloyd's rounds cannot move a centre from where there are too many
//! to where there are too few, and a swap can.

use rand::Rng;
use rand::distr::{Distribution, weighted::WeightedIndex};

use super::lloyd;
use crate::found::sizes;
use crate::simd::squared_distance;
use crate::{Options, Points, Rows};

/// The start need not be settled to the last point.
const TOLERANCE: f64 = 1e-5;
/// Among more centres, a few swaps change little.
const MOST_CENTRES: usize = 256;

/// Runs Lloyd's rounds on `size` of the points. Then, `swaps` times, it joins two groups that cost
/// little to join, gives the spare centre a far point, and keeps the result if that is better.
pub fn on_sample(
    points: &dyn Rows,
    size: usize,
    start: Points,
    swaps: usize,
    rng: &mut impl Rng,
    options: &Options,
) -> Points {
    let (mut sample, k) = (Points::sample(points, size, rng), start.count());
    // With the seeds among it, so that one in a rare, far group stays there.
    sample.values.extend(&start.values);
    let (mut best, mut failures) = (lloyd::run(&sample, start, k, TOLERANCE, options), 0);
    for _ in (0..swaps).filter(|_| k <= MOST_CENTRES) {
        let (centres, sizes) = (&best.centres, sizes(&best.labels, k));
        // Ward's measure: what joining two groups adds to the objective.
        let cost = |(a, b): (usize, usize)| {
            (sizes[a] * sizes[b]) as f32 / (sizes[a] + sizes[b]) as f32
                * squared_distance(centres.row(a), centres.row(b))
        };
        let mut pairs = Vec::from_iter(
            (0..centres.count()).flat_map(|a| (0..a).map(move |b| (cost((a, b)), a, b))),
        );
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let distances = sample
            .rows()
            .zip(&best.labels)
            .map(|(point, &label)| f64::from(squared_distance(point, centres.row(label as usize))));
        let (Some(&(_, a, b)), Ok(chances)) = (pairs.get(failures), WeightedIndex::new(distances))
        else {
            break;
        };

        let mut swapped = centres.clone();
        let spare = if sizes[a] < sizes[b] { a } else { b };
        sample.read(
            &[chances.sample(rng)],
            &mut swapped.values[spare * sample.width..][..sample.width],
        );
        let tried = lloyd::run(&sample, swapped, k, TOLERANCE, options);
        (best, failures) = if tried.objective < (1.0 - 10.0 * TOLERANCE) * best.objective {
            (tried, 0)
        } else {
            (best, failures + 1)
        };
    }
    best.centres
}
