//! The best assignment of points to groups whose sizes are bounded: a minimum-cost flow.
//!
//! Each point starts in its best group. While a size is out of bounds, one point's worth is moved
//! along the cheapest chain of groups, which keeps the assignment the best for its sizes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use faer::MatRef;

/// Scores are rounded to this many steps either side of 0, so that sums of them are exact.
const STEPS: f64 = (1u64 << 32) as f64;
/// What putting one size right is worth: more than any chain costs.
const URGENCY: i64 = 1 << 56;

/// For each row of `scores`, a column, for the greatest sum under which each column has `sizes`
/// rows. The sizes must allow that.
pub fn assign(scores: MatRef<f32>, sizes: RangeInclusive<usize>) -> Vec<u32> {
    let (k, unit) = (scores.ncols(), STEPS / f64::from(scores.norm_max()).max(1e-30));
    let score = |row: usize, group: usize| (f64::from(scores[(row, group)]) * unit) as i64;
    let mut labels =
        Vec::from_iter((0..scores.nrows()).map(|row| {
            (0..k).max_by_key(|&group| (score(row, group), Reverse(group))).unwrap_or(0)
        }));

    // For each pair of groups, the first one's points by what moving to the second loses. Those
    // that have left are dropped when they come to the top.
    let (mut moves, mut counts) = (vec![BinaryHeap::new(); k * k], vec![0; k]);
    let enter = |moves: &mut [BinaryHeap<_>], row: usize, from: usize| {
        (0..k).filter(|&to| to != from).for_each(|to| {
            moves[from * k + to].push(Reverse((score(row, from) - score(row, to), row)))
        });
    };
    labels.iter().for_each(|&label| counts[label] += 1);
    if !counts.iter().all(|count| sizes.contains(count)) {
        labels.iter().enumerate().for_each(|(row, &label)| enter(&mut moves, row, label));
    }
    while !counts.iter().all(|count| sizes.contains(count)) {
        for (pair, heap) in moves.iter_mut().enumerate() {
            while heap.peek().is_some_and(|Reverse((_, row))| labels[*row] != pair / k) {
                heap.pop();
            }
        }
        let price = |is_urgent: bool, is_allowed: bool| {
            is_allowed.then_some(-URGENCY * i64::from(is_urgent))
        };
        let mut costs = Vec::from_iter(
            counts.iter().map(|count| price(count > sizes.end(), count > sizes.start())),
        );
        let (mut last_move, mut is_improving) = (vec![None; k], true);
        while std::mem::take(&mut is_improving) {
            for (pair, heap) in moves.iter().enumerate() {
                if let (Some(cost), Some(&Reverse((loss, row)))) = (costs[pair / k], heap.peek())
                    && costs[pair % k].is_none_or(|known| cost + loss < known)
                {
                    (costs[pair % k], last_move[pair % k], is_improving) =
                        (Some(cost + loss), Some(row), true);
                }
            }
        }
        let total = |group: usize| {
            Some((
                costs[group]?
                    + price(counts[group] < *sizes.start(), counts[group] < *sizes.end())?,
                group,
            ))
        };
        let Some((_, mut group)) =
            (0..k).filter_map(total).min().filter(|&(cost, _)| cost < -URGENCY / 2)
        else {
            break;
        };
        counts[group] += 1;
        while let Some(row) = last_move[group] {
            enter(&mut moves, row, group);
            group = std::mem::replace(&mut labels[row], group);
        }
        counts[group] -= 1;
    }
    labels.into_iter().map(|label| label as u32).collect()
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_is_as_good_as_trying_every_assignment() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for sizes in [2..=3, 0..=3, 2..=8, 1..=4].into_iter().cycle().take(60) {
            let scores = Mat::from_fn(8, 3, |_, group| rng.random_range(0..9 + 6 * group) as f32);
            let total = |labels: Vec<u32>| {
                let fits = (0..3).all(|group| {
                    sizes.contains(&labels.iter().filter(|&&label| label == group).count())
                });
                fits.then(|| {
                    (0..8).map(|row| scores[(row, labels[row] as usize)] as u32).sum::<u32>()
                })
            };
            let best = (0..3u32.pow(8))
                .filter_map(|code| total((0..8).map(|row| code / 3u32.pow(row) % 3).collect()))
                .max();
            assert_eq!(total(assign(scores.as_ref(), sizes.clone())), best);
        }
    }
}
