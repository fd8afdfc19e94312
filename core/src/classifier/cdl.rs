//! Covariance discriminative learning (Wang and others): a linear classifier on the matrix
//! logarithm.

use serde::{Deserialize, Serialize};

use super::embedding::{self, Table, recentre};
use super::prediction::Verdict;
use crate::Part;
use crate::memory::Span;
use crate::model::{Array, ModelError, require, require_floats};
use crate::spd::{self, Matrix, Tolerance, triangle_len};

/// Classes differ by as little as 0.01 in an entry of the logarithm: ten times this costs accuracy.
const TOLERANCE: Tolerance = Tolerance { ignored: 1e-3, last_sweep: 0.01 };

/// How a matrix becomes a vector. Variants are only ever appended, as their places are stored.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Coordinates<'a> {
    /// The matrix logarithm.
    Logarithm,
    /// The log-Cholesky coordinates of `W^T A W`. If `W` whitens the training matrices they are as
    /// good as the logarithm, and need no eigendecomposition.
    LogCholesky {
        /// The upper triangle of `W`, row after row.
        #[serde(borrow)]
        whitener: Array<'a, f32>,
    },
}

impl Coordinates<'_> {
    /// Floats of scratch that [`embed`](Self::embed) needs.
    pub const fn scratch_len(order: usize) -> usize {
        order * order + spd::scratch_len(order)
    }

    /// Writes the embedding that CDL classifies, before it is recentred. This uses up the matrix.
    pub fn embed(&self, matrix: &mut Matrix, scratch: &mut [f32], embedding: &mut [i16]) {
        // A regularised matrix fails only under a senseless model, and the factor is usable even
        // then.
        let _ = spd::cholesky(matrix);
        match self {
            Self::Logarithm if !Part::Logarithm.is_built() => {}
            Self::Logarithm => embedding::embed(matrix, TOLERANCE, scratch, embedding),
            Self::LogCholesky { whitener } => {
                let (whitened, scratch) = scratch.split_at_mut(matrix.values().len());
                let mut whitened = Matrix::with_order(whitened, matrix.order());
                whitened.set_upper(whitener.iter());
                whitened.premultiply_upper(matrix);
                embedding::embed_factor(&whitened, scratch, embedding);
            }
        }
    }
}

/// A CDL classifier.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cdl<'a> {
    /// How the matrix becomes an embedding.
    #[serde(borrow)]
    pub coordinates: Coordinates<'a>,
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
    pub(super) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        let len = triangle_len(order);
        if let Coordinates::LogCholesky { whitener } = self.coordinates {
            require_floats(whitener, len, "whitener")?;
        }
        require(self.centre.len() == len, "centre")?;
        self.scores.check(classes, len, "weight matrix")?;
        self.prototypes.check(self.prototypes.rows(), len, "table of prototypes")
    }

    const fn layout(order: usize) -> (Span<f32>, Span<i16>) {
        (Span::new(Coordinates::scratch_len(order)), Span::new(triangle_len(order)))
    }

    pub(super) const fn words(order: usize) -> usize {
        let (scratch, embedding) = Self::layout(order);
        scratch.words() + embedding.words()
    }

    #[inline(never)]
    pub(super) fn classify(
        &self,
        matrix: &mut Matrix,
        mut memory: &mut [u64],
        scores: &mut [f32],
    ) -> Verdict {
        let (scratch, embedding) = Self::layout(matrix.order());
        let (scratch, embedding) = (scratch.take(&mut memory), embedding.take(&mut memory));
        self.coordinates.embed(matrix, scratch, embedding);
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
