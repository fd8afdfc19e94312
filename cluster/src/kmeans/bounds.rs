//! One round's assignment of a range of points. The triangle inequality spares most of the work.
//!
//! A point keeps its centre while an upper bound on its distance from it stays under a lower bound
//! on its distance from all others (Hamerly). Where distances are dear and memory allows, it also
//! has a bound for each centre (Elkan). The points that are left go through a matrix product.

use super::Centres;
use super::centres::Nearest;
use crate::rows::BLOCK;
use crate::simd::{squared_distance, vectorised};
use crate::{Points, Rows};

/// The label of a point before the first round.
pub const UNASSIGNED: u32 = u32::MAX;

/// What a round knows of the centres.
pub struct Round<'a> {
    pub points: &'a dyn Rows,
    /// As they are, and as the matrix product takes them.
    pub positions: &'a Points,
    pub centres: &'a Centres,
    /// How far each moved since the last round, or `None` if the bounds do not hold.
    pub drift: Option<&'a [f32]>,
    /// How far each has moved in all. Bounds for single centres are kept with this added, so that
    /// those of points that are passed over need no update.
    pub travelled: &'a [f32],
}

/// The state of some consecutive points.
pub struct Part<'a> {
    pub first: usize,
    pub labels: &'a mut [u32],
    pub upper: &'a mut [f32],
    pub lower: &'a mut [f32],
    /// Empty, or for each point and centre a lower bound, which is infinite for its own.
    pub each: &'a mut [f32],
}

/// What the points that moved add to each group. Coordinates are from the centres' origin.
pub struct Changes {
    pub sizes: Vec<i64>,
    /// Empty for a group that did not change.
    pub sums: Vec<Vec<f64>>,
    /// Of the points that had no group before.
    pub squares: f64,
    pub moved: usize,
}

impl Changes {
    #[inline(always)]
    fn add(&mut self, group: u32, sign: i64, point: impl ExactSizeIterator<Item = f32>) {
        let sums = &mut self.sums[group as usize];
        sums.resize(point.len(), 0.0);
        sums.iter_mut().zip(point).for_each(|(sum, value)| *sum += sign as f64 * f64::from(value));
        self.sizes[group as usize] += sign;
    }

    #[inline(always)]
    fn relabel(
        &mut self,
        label: &mut u32,
        new: u32,
        point: impl ExactSizeIterator<Item = f32> + Clone,
    ) {
        if *label != new {
            if *label != UNASSIGNED {
                self.add(*label, -1, point.clone());
            }
            self.add(new, 1, point);
            (*label, self.moved) = (new, self.moved + 1);
        }
    }
}

impl Part<'_> {
    pub fn assign(&mut self, round: &Round) -> Changes {
        let k = round.travelled.len();
        let mut changes =
            Changes { sizes: vec![0; k], sums: vec![Vec::new(); k], squares: 0.0, moved: 0 };
        let mut doubtful = match round.drift {
            Some(drift) => self.loosen(drift),
            None => Vec::from_iter(self.first..self.first + self.labels.len()),
        };
        if let (Some(_), Some(values), false) =
            (round.drift, round.points.stored(), self.each.is_empty())
        {
            let (width, mut left) = (round.points.width(), Vec::new());
            vectorised(
                #[inline(always)]
                || {
                    for &row in &doubtful {
                        if !self.settle(
                            row - self.first,
                            &values[row * width..][..width],
                            round,
                            &mut changes,
                        ) {
                            left.push(row);
                        }
                    }
                },
            );
            doubtful = left;
        }
        let (mut block, mut found) = (Points::zeros(0, round.points.width()), Nearest::default());
        for rows in doubtful.chunks(BLOCK) {
            block.values.resize(rows.len() * block.width, 0.0);
            round.points.read(rows, &mut block.values);
            round.centres.find(&mut block, &mut found);
            vectorised(
                #[inline(always)]
                || self.adopt(rows, &block, &found, round.travelled, &mut changes),
            );
        }
        changes
    }

    /// Allows for the centres' moves, and gives the rows whose bounds no longer decide.
    fn loosen(&mut self, drift: &[f32]) -> Vec<usize> {
        let fastest = (0..drift.len()).max_by(|&a, &b| drift[a].total_cmp(&drift[b])).unwrap_or(0);
        let of_others = |own| {
            (0..drift.len())
                .filter(|&other| other != own)
                .map(|other| drift[other])
                .fold(0.0, f32::max)
        };
        let (most, next) = (drift[fastest], of_others(fastest));
        let steps = Vec::from_iter(
            (0..drift.len()).map(|own| (drift[own], if own == fastest { next } else { most })),
        );

        // Without a branch, as the outcome cannot be predicted.
        let (mut doubtful, mut count) = (vec![0; self.labels.len()], 0);
        let bounds = self.upper.iter_mut().zip(&mut *self.lower);
        for ((row, &label), (upper, lower)) in (self.first..).zip(&*self.labels).zip(bounds) {
            let (own, others) = steps[label as usize];
            (*upper, *lower) = (*upper + own, *lower - others);
            doubtful[count] = row;
            count += usize::from(*upper > *lower);
        }
        doubtful.truncate(count);
        doubtful
    }

    /// Decides by the bounds for single centres, unless too many centres are left.
    #[inline(always)]
    fn settle(&mut self, at: usize, point: &[f32], round: &Round, changes: &mut Changes) -> bool {
        let (k, travelled) = (round.travelled.len(), round.travelled);
        let each = &mut self.each[at * k..][..k];
        let mut lower = least_bound(each, travelled);
        if self.upper[at] > lower {
            let mut label = self.labels[at] as usize;
            let mut upper = squared_distance(point, round.positions.row(label)).sqrt();
            if upper > lower {
                let rivals = each
                    .iter()
                    .zip(travelled)
                    .filter(|&(bound, travelled)| bound - travelled < upper)
                    .count();
                if rivals > 8.max(k / 4) {
                    return false;
                }
                let own = label;
                for centre in 0..k {
                    if each[centre] - travelled[centre] < upper && centre != own {
                        let distance = squared_distance(point, round.positions.row(centre)).sqrt();
                        each[centre] = distance + travelled[centre];
                        if distance < upper {
                            (each[label], each[centre]) = (upper + travelled[label], f32::INFINITY);
                            (label, upper) = (centre, distance);
                        }
                    }
                }
                lower = least_bound(each, travelled);
                let shifted =
                    point.iter().zip(&round.centres.origin).map(|(value, origin)| value - origin);
                changes.relabel(&mut self.labels[at], label as u32, shifted);
            }
            self.upper[at] = upper;
        }
        self.lower[at] = lower;
        true
    }

    /// Takes the labels and the bounds that all distances give.
    #[inline(always)]
    fn adopt(
        &mut self,
        rows: &[usize],
        block: &Points,
        found: &Nearest,
        travelled: &[f32],
        changes: &mut Changes,
    ) {
        for (place, (row, point)) in rows.iter().zip(block.rows()).enumerate() {
            let (at, label, square) = (row - self.first, found.labels[place], found.squares[place]);
            let distance = |score: f32| (found.bases[place] + score).max(0.0).sqrt();
            (self.upper[at], self.lower[at]) =
                (distance(found.best[place]), distance(found.second[place]));
            if self.labels[at] == UNASSIGNED {
                changes.squares += f64::from(square);
            }
            changes.relabel(&mut self.labels[at], label, point.iter().copied());
            if let Some(each) = self.each.get_mut(at * travelled.len()..(at + 1) * travelled.len())
            {
                for (centre, (bound, travelled)) in each.iter_mut().zip(travelled).enumerate() {
                    *bound = distance(found.scores[centre * rows.len() + place]) + travelled;
                }
                each[label as usize] = f32::INFINITY;
            }
        }
    }
}

#[inline(always)]
fn least_bound(each: &[f32], travelled: &[f32]) -> f32 {
    // Floats that are not negative are in the order of their bits, whose minimum vectorises.
    let bits =
        each.iter().zip(travelled).map(|(bound, travelled)| (bound - travelled).to_bits() as i32);
    f32::from_bits(bits.fold(i32::MAX, i32::min).max(0) as u32)
}
