//! The best assignment of rows to groups whose sizes are bounded: a minimum-cost flow.
//!
//! Each row starts in its best group. While a size is out of bounds, one row moves across each link
//! of the cheapest chain of groups. That keeps the assignment the best one for its sizes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use faer::MatRef;

/// Scores are rounded to this many steps either side of 0, so that their sums are exact.
const STEPS: f64 = (1u64 << 32) as f64;
/// The reward for bringing a size one nearer to its bounds. It exceeds the cost of any chain.
const REPAIR_REWARD: i64 = 1 << 56;

/// Rows of one group, by the score that each loses in moving to another. The least loss is on top.
type Moves = BinaryHeap<Reverse<(i64, usize)>>;

/// Gives each row of `scores` a column, its group, so that the sum of the chosen scores is greatest
/// and every group's size is within `allowed`. Such sizes must be possible.
pub fn assign_with_sizes(scores: MatRef<f32>, allowed: RangeInclusive<usize>) -> Vec<u32> {
    let k = scores.ncols();
    let scale = STEPS / f64::from(scores.norm_max()).max(1e-30);
    let score = |row: usize, group: usize| (f64::from(scores[(row, group)]) * scale) as i64;
    let best_group =
        |row| (0..k).max_by_key(|&group| (score(row, group), Reverse(group))).unwrap_or(0);
    let mut labels = Vec::from_iter((0..scores.nrows()).map(best_group));
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label] += 1);
    let is_balanced = |sizes: &[usize]| sizes.iter().all(|size| allowed.contains(size));

    // The moves between each pair of groups, at `from * k + to`.
    let mut moves = vec![Moves::new(); k * k];
    let list_moves = |moves: &mut [Moves], row: usize, from: usize| {
        for to in (0..k).filter(|&to| to != from) {
            moves[from * k + to].push(Reverse((score(row, from) - score(row, to), row)));
        }
    };
    if !is_balanced(&sizes) {
        labels.iter().enumerate().for_each(|(row, &label)| list_moves(&mut moves, row, label));
    }
    while !is_balanced(&sizes) {
        // A row that has left a group is dropped from its heaps only when it comes to the top.
        for (pair, heap) in moves.iter_mut().enumerate() {
            while heap.peek().is_some_and(|Reverse((_, row))| labels[*row] != pair / k) {
                heap.pop();
            }
        }
        let Some(chain) = cheapest_chain(&moves, &sizes, &allowed) else { break };
        let mut group = chain.last_group;
        sizes[group] += 1;
        while let Some(row) = chain.incoming_rows[group] {
            list_moves(&mut moves, row, group);
            group = std::mem::replace(&mut labels[row], group);
        }
        sizes[group] -= 1;
    }
    labels.into_iter().map(|label| label as u32).collect()
}

/// Moves that shrink one group by a row and grow another, to be followed back from the last group.
struct Chain {
    last_group: usize,
    /// The row that moves into each group. The chain's first group has none.
    incoming_rows: Vec<Option<usize>>,
}

/// The cheapest chain that brings a size nearer to its bounds, by the Bellman-Ford algorithm.
fn cheapest_chain(
    moves: &[Moves],
    sizes: &[usize],
    allowed: &RangeInclusive<usize>,
) -> Option<Chain> {
    let k = sizes.len();
    let end_cost = |is_repair: bool, is_allowed: bool| {
        is_allowed.then_some(-REPAIR_REWARD * i64::from(is_repair))
    };
    let shrinking_cost = |size: &usize| end_cost(size > allowed.end(), size > allowed.start());
    let growing_cost = |size: &usize| end_cost(size < allowed.start(), size < allowed.end());

    let mut costs = Vec::from_iter(sizes.iter().map(shrinking_cost));
    let mut incoming_rows = vec![None; k];
    let mut is_improving = true;
    while std::mem::take(&mut is_improving) {
        for (pair, heap) in moves.iter().enumerate() {
            let from = pair / k;
            let to = pair % k;
            if let Some(cost) = costs[from]
                && let Some(&Reverse((loss, row))) = heap.peek()
                && costs[to].is_none_or(|known| cost + loss < known)
            {
                costs[to] = Some(cost + loss);
                incoming_rows[to] = Some(row);
                is_improving = true;
            }
        }
    }
    let ending_in = |group: usize| Some((costs[group]? + growing_cost(&sizes[group])?, group));
    let (cost, last_group) = (0..k).filter_map(ending_in).min()?;
    (cost < -REPAIR_REWARD / 2).then_some(Chain { last_group, incoming_rows })
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_assignment_is_as_good_as_the_best_of_all_possible_ones() {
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
            assert_eq!(total(assign_with_sizes(scores.as_ref(), sizes.clone())), best);
        }
    }
}
