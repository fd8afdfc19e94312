//! Covariance discriminative learning (Wang and others): a linear classifier on the matrix logarithm.

use serde::{Deserialize, Serialize};

use super::embedding::{self, Table, recentre};
use super::prediction::Verdict;
use crate::memory::Span;
use crate::model::{Array, ModelError, require};
use crate::spd::{self, Matrix, Tolerance, triangle_len};

/// Errors of this size in the logarithm are far below the differences between pictures of one class,
/// and the trainer meets the same ones.
const TOLERANCE: Tolerance = Tolerance { ignored: 0.02, last_sweep: 0.15 };

/// A CDL classifier.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cdl<'a> {
    /// The origin of both tables.
    #[serde(borrow)]
    pub centre: Array<'a, i16>,
    /// A row a class: its log-probability, up to a constant.
    #[serde(borrow)]
    pub scores: Table<'a>,
    /// Typical points of the classes, from which novelty is measured.
    #[serde(borrow)]
    pub prototypes: Table<'a>,
}

impl Cdl<'_> {
    /// The embedding that CDL classifies, before it is recentred. This uses up the matrix.
    pub fn embed(matrix: &mut Matrix, scratch: &mut [f32], embedding: &mut [i16]) {
        // A regularised matrix fails only under a senseless model, and the factor is usable even then.
        let _ = spd::cholesky(matrix);
        embedding::embed(matrix, TOLERANCE, scratch, embedding);
    }

    pub(super) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        let len = triangle_len(order);
        require(self.centre.len() == len, "centre")?;
        self.scores.check(classes, len, "weight matrix")?;
        self.prototypes.check(self.prototypes.rows(), len, "table of prototypes")
    }

    const fn layout(order: usize) -> (Span<f32>, Span<i16>) {
        (Span::new(spd::scratch_len(order)), Span::new(triangle_len(order)))
    }

    pub(super) const fn words(order: usize) -> usize {
        let (scratch, embedding) = Self::layout(order);
        scratch.words() + embedding.words()
    }

    pub(super) fn classify(
        &self,
        matrix: &mut Matrix,
        mut memory: &mut [u64],
        scores: &mut [f32],
    ) -> Verdict {
        let (scratch, embedding) = Self::layout(matrix.order());
        let (scratch, embedding) = (scratch.take(&mut memory), embedding.take(&mut memory));
        Self::embed(matrix, scratch, embedding);
        recentre(embedding, self.centre.iter());
        scores
            .iter_mut()
            .zip(self.scores.evaluate(embedding))
            .for_each(|(score, value)| *score = value);
        Verdict {
            class: None,
            distance: self.prototypes.distances(embedding).fold(f32::MAX, f32::min),
        }
    }
}
