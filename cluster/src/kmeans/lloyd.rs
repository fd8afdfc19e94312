//! Lloyd's rounds. The groups' sums are kept up to date by the points that move, so a late round
//! touches few points.

use rayon::prelude::*;

use super::bounds::{Changes, Part, Round, UNASSIGNED};
use super::{Centres, KMeans, MAX_ROUNDS};
use crate::rows::{BLOCK, map_blocks, middle};
use crate::simd::squared_distance;
use crate::{Options, Points, Rows};

/// Below this width, a distance costs less than keeping a bound on it.
const WIDE: usize = 24;
const MOST_PARTS: usize = 64;
/// The parts' sums together hold no more values than this, unless there are only two.
const MOST_PART_SUMS: usize = 1 << 24;

/// Each group's size, and its sum from the origin.
struct Groups {
    sizes: Vec<i64>,
    sums: Vec<Vec<f64>>,
    squares: f64,
}

impl Groups {
    fn apply(&mut self, changes: &Changes) {
        self.squares += changes.squares;
        self.sizes.iter_mut().zip(&changes.sizes).for_each(|(size, change)| *size += change);
        for (sums, change) in self.sums.iter_mut().zip(&changes.sums) {
            sums.iter_mut().zip(change).for_each(|(sum, change)| *sum += change);
        }
    }

    fn objective(&self) -> f64 {
        let filled = self.sizes.iter().zip(&self.sums).filter(|(size, _)| **size > 0);
        self.squares
            - filled
                .map(|(&size, sums)| sums.iter().map(|sum| sum * sum).sum::<f64>() / size as f64)
                .sum::<f64>()
    }

    /// Moves each centre that has points to their mean, and gives the distances moved.
    fn update(&self, positions: &mut Points, origin: &[f32]) -> Vec<f32> {
        let groups = positions.rows_mut().zip(&self.sums).zip(&self.sizes);
        let moved = groups.map(|((position, sums), &size)| {
            if size == 0 {
                return 0.0;
            }
            let share = 1.0 / size as f64;
            let mean = Vec::from_iter(
                sums.iter()
                    .zip(origin)
                    .map(|(sum, &origin)| (f64::from(origin) + sum * share) as f32),
            );
            let distance = squared_distance(position, &mean).sqrt();
            position.copy_from_slice(&mean);
            distance
        });
        moved.collect()
    }
}

/// Starts from up to `k` centres. A group that is or becomes empty gets a far point, while there is
/// one.
pub fn run(
    points: &dyn Rows,
    mut positions: Points,
    k: usize,
    tolerance: f64,
    options: &Options,
) -> KMeans {
    let (count, width, origin) = (points.count(), points.width(), middle(points));
    let mut is_vacant = Vec::from_iter((0..k).map(|group| group >= positions.count()));
    positions.values.resize(k * width, 0.0);

    let has_each = width >= WIDE && points.stored().is_some() && options.fits(count * k);
    let part_len =
        count.div_ceil((MOST_PART_SUMS / (k * width)).clamp(2, MOST_PARTS)).max(4 * BLOCK);
    let (mut labels, mut upper, mut lower) =
        (vec![UNASSIGNED; count], vec![0.0; count], vec![0.0; count]);
    let mut each = vec![0.0; if has_each { count * k } else { 0 }];
    let mut groups = Groups { sizes: vec![0; k], sums: vec![vec![0.0; width]; k], squares: 0.0 };
    let (mut drift, mut travelled) = (None::<Vec<f32>>, vec![0.0; k]);
    let (mut objective, mut rounds, mut refills_left) = (f64::INFINITY, 0, 2 * k.ilog2() + 8);
    loop {
        let mut centres = Centres::new(positions.clone(), origin.clone());
        (0..k)
            .filter(|&group| is_vacant[group])
            .for_each(|group| centres.offsets[group] = f32::INFINITY);
        let round = Round {
            points,
            positions: &positions,
            centres: &centres,
            drift: drift.as_deref(),
            travelled: &travelled,
        };
        let (states, mut each) = (
            labels
                .chunks_mut(part_len)
                .zip(upper.chunks_mut(part_len))
                .zip(lower.chunks_mut(part_len)),
            each.chunks_mut(part_len * k),
        );
        let mut parts =
            Vec::from_iter(states.enumerate().map(|(index, ((labels, upper), lower))| Part {
                first: index * part_len,
                labels,
                upper,
                lower,
                each: each.next().unwrap_or_default(),
            }));
        let changes: Vec<_> =
            parts.par_iter_mut().with_max_len(1).map(|part| part.assign(&round)).collect();
        changes.iter().for_each(|changes| groups.apply(changes));

        let before = std::mem::replace(&mut objective, groups.objective());
        rounds += 1;
        let is_settled = changes.iter().all(|changes| changes.moved == 0)
            || before - objective <= tolerance * objective.max(0.0);
        let empty = Vec::from_iter((0..k).filter(|&group| groups.sizes[group] == 0));
        let far = if empty.is_empty() || refills_left == 0 {
            Vec::new()
        } else {
            far_points(points, &labels, k)
        };
        if !empty.is_empty() {
            refills_left = if far.is_empty() { 0 } else { refills_left - 1 };
        }
        if (is_settled && far.is_empty()) || rounds == MAX_ROUNDS {
            return without_empty_groups(
                KMeans { centres: positions, labels, objective: objective.max(0.0), rounds },
                &groups.sizes,
            );
        }

        let moved = groups.update(&mut positions, &origin);
        travelled.iter_mut().zip(&moved).for_each(|(travelled, moved)| *travelled += moved);
        drift = far.is_empty().then_some(moved);
        for (&group, row) in empty.iter().zip(far) {
            points.read(&[row], &mut positions.values[group * width..][..width]);
            is_vacant[group] = false;
        }
    }
}

/// For each group whose points are not all alike, the one farthest from its first. The farthest
/// come first.
fn far_points(points: &dyn Rows, labels: &[u32], k: usize) -> Vec<usize> {
    let mut firsts = vec![0; k];
    labels.iter().enumerate().rev().for_each(|(row, &label)| firsts[label as usize] = row);
    let firsts = Points::gather(points, &firsts);
    let distances = map_blocks(points, |first, block| {
        Vec::from_iter(
            block
                .rows()
                .zip(&labels[first..])
                .map(|(point, &label)| squared_distance(point, firsts.row(label as usize))),
        )
    });
    let mut farthest = vec![(0.0, 0); k];
    for (row, distance) in distances.collect::<Vec<_>>().into_iter().flatten().enumerate() {
        // Rows that are computed may differ from their copies by rounding.
        let own = firsts.row(labels[row] as usize);
        let is_distinct = points.stored().is_some() || distance > 1e-9 * crate::simd::dot(own, own);
        if is_distinct && distance > farthest[labels[row] as usize].0 {
            farthest[labels[row] as usize] = (distance, row);
        }
    }
    farthest.retain(|&(distance, _)| distance > 0.0);
    farthest.sort_by(|a, b| b.0.total_cmp(&a.0));
    farthest.into_iter().map(|(_, row)| row).collect()
}

fn without_empty_groups(mut found: KMeans, sizes: &[i64]) -> KMeans {
    let kept = Vec::from_iter((0..sizes.len()).filter(|&group| sizes[group] > 0));
    if kept.len() < sizes.len() {
        found.labels.iter_mut().for_each(|label| {
            *label = kept.partition_point(|&group| group < *label as usize) as u32
        });
        found.centres = Points::gather(&found.centres, &kept);
    }
    found
}
