//! Finding the nearest centre for each point of a block, by a matrix product.

use faer::MatMut;
use serde::{Deserialize, Serialize};

use crate::numeric::product::multiply;
use crate::numeric::simd::{squared_distance, vectorised};
use crate::points::dense::Points;
use crate::points::distance::CANCELLATION_SHARE;
use crate::points::rows::Rows;

/// Centres as linear scores. A point `x` belongs to the centre whose score,
/// `offset - 2 direction . (x - origin)`, is least. An origin among the points keeps the rounding
/// error small.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Centres {
    pub origin: Vec<f32>,
    pub directions: Points,
    pub offsets: Vec<f32>,
    /// Whether each direction is a centre's position, and each finite offset its squared norm.
    pub is_euclidean: bool,
}

/// How the points of a block score against the centres. Except for `scores`, each field has one
/// entry for each point.
#[derive(Default)]
pub struct Nearest {
    /// The nearest centre.
    pub labels: Vec<u32>,
    /// The score of the nearest centre.
    pub best: Vec<f32>,
    /// The score of the second nearest centre.
    pub second: Vec<f32>,
    /// The point's squared distance from the centres' origin.
    pub squared_norms: Vec<f32>,
    /// What to add to any of the point's scores to get a squared distance.
    pub score_offsets: Vec<f32>,
    /// Every point's score for the first centre, then for the second, and so on.
    pub scores: Vec<f32>,
}

impl Centres {
    pub fn new(mut positions: Points, origin: Vec<f32>) -> Self {
        Self {
            offsets: positions.recentre(&origin),
            directions: positions,
            origin,
            is_euclidean: true,
        }
    }

    pub fn count(&self) -> usize {
        self.offsets.len()
    }

    /// Keeps every point from choosing this centre.
    pub fn disable(&mut self, centre: usize) {
        self.offsets[centre] = f32::INFINITY;
    }

    /// Whether loaded centres can be used without a panic.
    pub fn is_consistent(&self) -> bool {
        self.directions.has_shape(self.count(), self.origin.len())
    }

    /// Fills `nearest` for the block's points, and leaves those points relative to the origin.
    pub fn find_nearest(&self, block: &mut Points, nearest: &mut Nearest) {
        let count = block.count();
        let Nearest { labels, best, second, squared_norms, score_offsets, scores } = nearest;
        *squared_norms = block.recentre(&self.origin);
        score_offsets.clone_from(squared_norms);
        scores.resize(count * self.count(), 0.0);
        let products = MatMut::from_column_major_slice_mut(scores, count, self.count());
        multiply(products, block.matrix(), self.directions.matrix().transpose());
        *labels = vec![0; count];
        *best = vec![f32::INFINITY; count];
        *second = vec![f32::INFINITY; count];
        vectorised(
            #[inline(always)]
            || {
                for ((centre, offset), scores) in
                    (0..).zip(&self.offsets).zip(scores.chunks_exact_mut(count))
                {
                    score_centre(centre, *offset, scores, labels, best, second);
                }
            },
        );
        if self.is_euclidean {
            for (index, point) in block.rows().enumerate() {
                let squared_norm = nearest.squared_norms[index];
                if squared_norm + nearest.best[index] < CANCELLATION_SHARE * squared_norm {
                    self.score_directly(index, point, nearest);
                }
            }
        }
    }

    /// Replaces one point's scores with directly computed squared distances. A point that is far
    /// from the origin and close to a centre needs this, as its scores have lost their digits.
    fn score_directly(&self, index: usize, point: &[f32], nearest: &mut Nearest) {
        let count = nearest.labels.len();
        nearest.score_offsets[index] = 0.0;
        nearest.best[index] = f32::INFINITY;
        nearest.second[index] = f32::INFINITY;
        for (centre, position) in self.directions.rows().enumerate() {
            if self.offsets[centre].is_finite() {
                let score = squared_distance(point, position);
                nearest.scores[centre * count + index] = score;
                keep_best_two(
                    centre as u32,
                    score,
                    &mut nearest.labels[index],
                    &mut nearest.best[index],
                    &mut nearest.second[index],
                );
            }
        }
    }
}

/// Turns the points' dot products with one centre into scores, and keeps each point's best two.
#[inline(always)]
fn score_centre(
    centre: u32,
    offset: f32,
    scores: &mut [f32],
    labels: &mut [u32],
    best: &mut [f32],
    second: &mut [f32],
) {
    for (((score, label), best), second) in scores.iter_mut().zip(labels).zip(best).zip(second) {
        *score = offset - 2.0 * *score;
        keep_best_two(centre, *score, label, best, second);
    }
}

/// Offers one centre's score to one point. It always stores, so that loops over it vectorise.
#[inline(always)]
fn keep_best_two(centre: u32, score: f32, label: &mut u32, best: &mut f32, second: &mut f32) {
    let is_best = score < *best;
    let loser = if is_best { *best } else { score };
    *second = if loser < *second { loser } else { *second };
    *best = if is_best { score } else { *best };
    *label = if is_best { centre } else { *label };
}
