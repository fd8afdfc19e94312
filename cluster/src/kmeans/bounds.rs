//! Assigning the points to centres in one round. The triangle inequality spares most distances.
//!
//! A point keeps its centre while an upper bound on its distance from that centre stays under a
//! lower bound on its distance from all the others (Hamerly). Where distances are costly and memory
//! allows, a point also has a lower bound for each centre (Elkan). The points that the bounds leave
//! undecided go through a matrix product.

use rayon::prelude::*;

use super::centres::{Centres, Nearest};
use super::sums::Changes;
use crate::base::labels::UNASSIGNED;
use crate::numeric::simd::{squared_distance, vectorised};
use crate::options::settings::Options;
use crate::points::dense::Points;
use crate::points::rows::{BLOCK, Rows};

/// With fewer columns than this, a distance costs less than keeping a bound for each centre.
const MIN_WIDTH_FOR_CENTRE_BOUNDS: usize = 24;
/// The points are split into up to this many parts, however many threads there are.
const MAX_PARTS: usize = 64;
/// The parts' sums together hold no more values than this, unless there are only two parts.
const MAX_PART_SUM_VALUES: usize = 1 << 24;

/// The points and the centres of one round.
pub struct Round<'a> {
    pub points: &'a dyn Rows,
    /// The centres in the points' own coordinates.
    pub positions: &'a Points,
    /// The same centres, prepared for a matrix product.
    pub centres: &'a Centres,
    /// How far each centre has moved since the last round, or `None` if the bounds are not valid.
    pub drift: Option<&'a [f32]>,
    /// How far each centre has moved over all rounds. The bounds for single centres are stored with
    /// this distance added, so that the bounds of skipped points need no update.
    pub travelled: &'a [f32],
}

/// Each point's label, and bounds on its distances from the centres.
pub struct Assignment {
    pub labels: Vec<u32>,
    /// An upper bound on each point's distance from its own centre.
    upper: Vec<f32>,
    /// A lower bound on each point's distance from every other centre.
    lower: Vec<f32>,
    /// A lower bound for each point and each centre, which is infinite for the point's own centre.
    /// It is empty if such bounds are not kept.
    centre_bounds: Vec<f32>,
    part_len: usize,
}

impl Assignment {
    pub fn unassigned(points: &dyn Rows, k: usize, options: &Options) -> Self {
        let count = points.count();
        let has_centre_bounds = points.width() >= MIN_WIDTH_FOR_CENTRE_BOUNDS
            && points.stored().is_some()
            && options.fits_in_memory(count * k);
        let parts = (MAX_PART_SUM_VALUES / (k * points.width())).clamp(2, MAX_PARTS);
        Self {
            labels: vec![UNASSIGNED; count],
            upper: vec![0.0; count],
            lower: vec![0.0; count],
            centre_bounds: vec![0.0; if has_centre_bounds { count * k } else { 0 }],
            part_len: count.div_ceil(parts).max(4 * BLOCK),
        }
    }

    /// Gives every point its nearest centre, and returns the changes of each part in order.
    pub fn update(&mut self, round: &Round) -> Vec<Changes> {
        let len = self.part_len;
        let mut centre_bounds = self.centre_bounds.chunks_mut(len * round.travelled.len());
        let chunks = self
            .labels
            .chunks_mut(len)
            .zip(self.upper.chunks_mut(len))
            .zip(self.lower.chunks_mut(len));
        let mut parts =
            Vec::from_iter(chunks.enumerate().map(|(index, ((labels, upper), lower))| Part {
                first_row: index * len,
                labels,
                upper,
                lower,
                centre_bounds: centre_bounds.next().unwrap_or_default(),
            }));
        parts.par_iter_mut().with_max_len(1).map(|part| part.update(round)).collect()
    }
}

/// The share of an [`Assignment`] that one task updates: that of some consecutive rows.
struct Part<'a> {
    first_row: usize,
    labels: &'a mut [u32],
    upper: &'a mut [f32],
    lower: &'a mut [f32],
    centre_bounds: &'a mut [f32],
}

impl Part<'_> {
    fn update(&mut self, round: &Round) -> Changes {
        let width = round.points.width();
        let mut changes = Changes::none(round.travelled.len());
        let mut undecided = match round.drift {
            Some(drift) => self.loosen_bounds(drift),
            None => Vec::from_iter(self.first_row..self.first_row + self.labels.len()),
        };
        if round.drift.is_some()
            && !self.centre_bounds.is_empty()
            && let Some(values) = round.points.stored()
        {
            let mut remaining = Vec::new();
            vectorised(
                #[inline(always)]
                || {
                    for &row in &undecided {
                        let point = &values[row * width..][..width];
                        if !self.decide_by_centre_bounds(
                            row - self.first_row,
                            point,
                            round,
                            &mut changes,
                        ) {
                            remaining.push(row);
                        }
                    }
                },
            );
            undecided = remaining;
        }
        let mut block = Points::zeros(0, width);
        let mut nearest = Nearest::default();
        for rows in undecided.chunks(BLOCK) {
            block.values.resize(rows.len() * width, 0.0);
            round.points.read(rows, &mut block.values);
            round.centres.find_nearest(&mut block, &mut nearest);
            vectorised(
                #[inline(always)]
                || self.adopt_nearest(rows, &block, &nearest, round.travelled, &mut changes),
            );
        }
        changes
    }

    /// Loosens the bounds by the centres' moves, and returns the rows whose bounds then overlap.
    fn loosen_bounds(&mut self, drift: &[f32]) -> Vec<usize> {
        let centres = 0..drift.len();
        let fastest = centres.clone().max_by(|&a, &b| drift[a].total_cmp(&drift[b])).unwrap_or(0);
        let second_drift = centres
            .clone()
            .filter(|&centre| centre != fastest)
            .map(|centre| drift[centre])
            .fold(0.0, f32::max);
        // For each centre: its own drift, and the greatest drift of any other.
        let drifts = Vec::from_iter(centres.map(|centre| {
            (drift[centre], if centre == fastest { second_drift } else { drift[fastest] })
        }));

        // The loop has no branch, as the processor could not predict one.
        let mut undecided = vec![0; self.labels.len()];
        let mut count = 0;
        let bounds = self.upper.iter_mut().zip(&mut *self.lower);
        for ((row, &label), (upper, lower)) in (self.first_row..).zip(&*self.labels).zip(bounds) {
            let (own_drift, other_drift) = drifts[label as usize];
            *upper += own_drift;
            *lower -= other_drift;
            undecided[count] = row;
            count += usize::from(*upper > *lower);
        }
        undecided.truncate(count);
        undecided
    }

    /// Assigns the part's point `index` by measuring only the centres that its bounds do not rule
    /// out. If those are so many that a matrix product is quicker, it returns `false` instead.
    #[inline(always)]
    fn decide_by_centre_bounds(
        &mut self,
        index: usize,
        point: &[f32],
        round: &Round,
        changes: &mut Changes,
    ) -> bool {
        let travelled = round.travelled;
        let k = travelled.len();
        let bounds = &mut self.centre_bounds[index * k..][..k];
        let mut lower = least_bound(bounds, travelled);
        if self.upper[index] > lower {
            let old_label = self.labels[index] as usize;
            let mut upper = squared_distance(point, round.positions.row(old_label)).sqrt();
            if upper > lower {
                let candidates = bounds
                    .iter()
                    .zip(travelled)
                    .filter(|&(bound, travelled)| bound - travelled < upper)
                    .count();
                if candidates > 8.max(k / 4) {
                    return false;
                }
                let mut label = old_label;
                for centre in 0..k {
                    if bounds[centre] - travelled[centre] < upper && centre != old_label {
                        let distance = squared_distance(point, round.positions.row(centre)).sqrt();
                        bounds[centre] = distance + travelled[centre];
                        if distance < upper {
                            bounds[label] = upper + travelled[label];
                            bounds[centre] = f32::INFINITY;
                            label = centre;
                            upper = distance;
                        }
                    }
                }
                lower = least_bound(bounds, travelled);
                let shifted =
                    point.iter().zip(&round.centres.origin).map(|(value, origin)| value - origin);
                changes.relabel(&mut self.labels[index], label as u32, shifted);
            }
            self.upper[index] = upper;
        }
        self.lower[index] = lower;
        true
    }

    /// Sets the labels and the bounds of a block's points from their distances to all the centres.
    #[inline(always)]
    fn adopt_nearest(
        &mut self,
        rows: &[usize],
        block: &Points,
        nearest: &Nearest,
        travelled: &[f32],
        changes: &mut Changes,
    ) {
        let k = travelled.len();
        for (in_block, (row, point)) in rows.iter().zip(block.rows()).enumerate() {
            let index = row - self.first_row;
            let label = nearest.labels[in_block];
            let distance = |score: f32| (nearest.score_offsets[in_block] + score).max(0.0).sqrt();
            self.upper[index] = distance(nearest.best[in_block]);
            self.lower[index] = distance(nearest.second[in_block]);
            if self.labels[index] == UNASSIGNED {
                changes.squared_norms += f64::from(nearest.squared_norms[in_block]);
            }
            changes.relabel(&mut self.labels[index], label, point.iter().copied());
            if let Some(bounds) = self.centre_bounds.get_mut(index * k..(index + 1) * k) {
                for (centre, (bound, travelled)) in bounds.iter_mut().zip(travelled).enumerate() {
                    *bound = distance(nearest.scores[centre * rows.len() + in_block]) + travelled;
                }
                bounds[label as usize] = f32::INFINITY;
            }
        }
    }
}

/// The least of one point's bounds for single centres, or 0 if that is negative.
#[inline(always)]
fn least_bound(bounds: &[f32], travelled: &[f32]) -> f32 {
    // Floats that are not negative have the same order as their bits, whose minimum vectorises.
    let bits =
        bounds.iter().zip(travelled).map(|(bound, travelled)| (bound - travelled).to_bits() as i32);
    f32::from_bits(bits.fold(i32::MAX, i32::min).max(0) as u32)
}
