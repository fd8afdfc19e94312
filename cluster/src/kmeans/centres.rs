//! Finding the nearest centres for a block of points.

use faer::MatMut;
use serde::{Deserialize, Serialize};

use crate::rows::CANCELLED;
use crate::simd::{multiply, squared_distance, vectorised};
use crate::{Points, Rows};

/// A point `x` belongs to the centre for which `offset - 2 direction . (x - origin)` is least. With
/// an origin among the points, that loses little to rounding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Centres {
    pub origin: Vec<f32>,
    pub directions: Points,
    pub offsets: Vec<f32>,
    /// Whether the directions are centres and the offsets their squared lengths, or infinite.
    pub is_euclidean: bool,
}

/// For each point of a block. Add its base to a score to get a squared distance.
#[derive(Default)]
pub struct Nearest {
    pub labels: Vec<u32>,
    pub best: Vec<f32>,
    pub second: Vec<f32>,
    pub squares: Vec<f32>,
    pub bases: Vec<f32>,
    /// Every score, centre after centre.
    pub scores: Vec<f32>,
}

impl Centres {
    pub fn new(mut centres: Points, origin: Vec<f32>) -> Self {
        Self { offsets: centres.recentre(&origin), directions: centres, origin, is_euclidean: true }
    }

    pub fn is_consistent(&self) -> bool {
        let (count, width) = (self.offsets.len(), self.origin.len());
        count > 0
            && width > 0
            && self.directions.width == width
            && self.directions.values.len() == count * width
    }

    /// This moves the block's origin to ours. A point that is far from it and close to a centre has
    /// its distances summed afresh.
    pub fn find(&self, block: &mut Points, found: &mut Nearest) {
        let (count, Nearest { labels, best, second, squares, bases, scores }) =
            (block.count(), found);
        *squares = block.recentre(&self.origin);
        scores.resize(count * self.offsets.len(), 0.0);
        let products = MatMut::from_column_major_slice_mut(scores, count, self.offsets.len());
        multiply(products, block.matrix(), self.directions.matrix().transpose());
        (*labels, *best, *second) =
            (vec![0; count], vec![f32::INFINITY; count], vec![f32::INFINITY; count]);
        vectorised(
            #[inline(always)]
            || {
                for ((centre, offset), scores) in
                    (0..).zip(&self.offsets).zip(scores.chunks_exact_mut(count))
                {
                    rank(centre, *offset, scores, labels, best, second);
                }
            },
        );
        bases.clone_from(squares);
        for (at, point) in block.rows().enumerate().filter(|_| self.is_euclidean) {
            if squares[at] + best[at] < CANCELLED * squares[at] {
                (bases[at], best[at], second[at]) = (0.0, f32::INFINITY, f32::INFINITY);
                for (centre, position) in self
                    .directions
                    .rows()
                    .enumerate()
                    .filter(|&(centre, _)| self.offsets[centre].is_finite())
                {
                    let (score, own) = (&mut scores[centre * count + at..][..1], at..=at);
                    score[0] = 0.0;
                    rank(
                        centre as u32,
                        squared_distance(point, position),
                        score,
                        &mut labels[own.clone()],
                        &mut best[own.clone()],
                        &mut second[own],
                    );
                }
            }
        }
    }
}

/// Turns one centre's products into scores, and keeps each point's best two.
#[inline(always)]
fn rank(
    centre: u32,
    offset: f32,
    scores: &mut [f32],
    labels: &mut [u32],
    best: &mut [f32],
    second: &mut [f32],
) {
    for (((score, label), best), second) in scores.iter_mut().zip(labels).zip(best).zip(second) {
        *score = offset - 2.0 * *score;
        let is_best = *score < *best;
        let loser = if is_best { *best } else { *score };
        *second = if loser < *second { loser } else { *second };
        *best = if is_best { *score } else { *best };
        *label = if is_best { centre } else { *label };
    }
}
