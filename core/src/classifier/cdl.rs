//! Covariance discriminative learning (Wang and others): a linear classifier on the matrix
//! logarithm.

use serde::{Deserialize, Serialize};

use super::embedding::{self, Table, recentre};
use super::{Signature, Verdict, margin};
use crate::base::limits::{MAX_DIRECTIONS, MAX_EXCLUSIONS, MAX_MAGNITUDE};
use crate::base::memory::{Buffer, assert_room};
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels::float::sqrt;
use crate::spd::{self, Matrix, Tolerance, triangle_len};
use crate::stored::{Array, ModelError, Piece, require, require_floats};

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
        spd::scratch_len(order)
    }

    /// Writes the embedding that CDL classifies, before it is recentred. This uses up the matrix.
    ///
    /// # Panics
    ///
    /// If `scratch` is too short, or if `embedding` cannot hold the matrix's upper triangle.
    pub fn embed(&self, matrix: &mut Matrix, scratch: &mut [f32], embedding: &mut [i16]) {
        assert_room("scratch", scratch, Self::scratch_len(matrix.order()));
        assert_room("embedding", embedding, triangle_len(matrix.order()));
        self.write_embedding(matrix, scratch, embedding);
    }

    /// [`embed`](Self::embed), for slices that are known to be long enough.
    fn write_embedding(&self, matrix: &mut Matrix, scratch: &mut [f32], embedding: &mut [i16]) {
        // A regularised matrix fails only under a senseless model, and the factor is usable even
        // then.
        let _ = spd::cholesky(matrix);
        match self {
            Self::Logarithm if !Part::Logarithm.is_built() => {}
            Self::Logarithm => embedding::embed(matrix, TOLERANCE, scratch, embedding),
            Self::LogCholesky { .. } if !Part::LogCholesky.is_built() => {}
            Self::LogCholesky { whitener } => {
                matrix.postmultiply_upper(*whitener, scratch);
                embedding::embed_factor(matrix, scratch, embedding);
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
    /// The origin of `scores` and `directions`.
    #[serde(borrow)]
    pub centre: Array<'a, i16>,
    /// A row a class: its log-probability, up to a constant.
    #[serde(borrow)]
    pub scores: Table<'a>,
    /// A row for each coordinate of a frame's *signature*: the few directions along which the
    /// classes differ, scaled so that frames of one class vary alike along each.
    #[serde(borrow)]
    pub directions: Table<'a>,
    /// Typical signatures of the classes, from which novelty is measured.
    #[serde(borrow)]
    pub prototypes: Table<'a>,
    /// Functions that are positive on frames that are never known, such as pure noise.
    #[serde(borrow)]
    pub exclusions: Table<'a>,
    /// What else bears on novelty.
    pub remoteness: Remoteness,
}

/// How far a frame is from what was taught.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Remoteness {
    /// A clear winner is a sign of a known frame: the logarithm of the distance falls by this for
    /// each unit of the best score's [`margin`].
    pub margin_weight: f32,
    /// A greater lead counts for no more, as very strange frames get very large scores.
    pub max_margin: f32,
    /// A frame may be strange in directions that the signature leaves out, so it is at least this
    /// many times as remote as its embedding is long.
    pub length_weight: f32,
    /// For a model of one class, whose directions are orthogonal and span the ways in which that
    /// class varies: their length. The distance from that span then counts too. Otherwise 0.
    pub subspace_scale: f32,
}

impl Remoteness {
    /// Whether novelty includes the distance from a subspace, as it does in a model of one class.
    /// Format 1 has no flag for this: it stores a scale of 0 to mean that there is no subspace.
    pub const fn has_subspace(&self) -> bool {
        self.subspace_scale != 0.0
    }

    /// Adds the distance from the span, if it counts, to that from the nearest prototype.
    pub fn with_subspace(
        &self,
        distance: f32,
        embedding_length: f32,
        signature_length: f32,
    ) -> f32 {
        if !self.has_subspace() {
            return distance;
        }
        let along = signature_length / self.subspace_scale;
        sqrt(distance * distance + (embedding_length * embedding_length - along * along).max(0.0))
    }

    /// From the distance to the nearest prototype, the scores' lead and the embedding's length.
    pub fn of(&self, distance: f32, lead: f32, length: f32) -> f32 {
        let discount = libm::expf(-self.margin_weight * lead.min(self.max_margin));
        (discount * distance).max(self.length_weight * length)
    }
}

impl Cdl<'_> {
    pub(super) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        let (len, directions) = (triangle_len(order), self.directions.rows());
        if let Coordinates::LogCholesky { whitener } = self.coordinates {
            require_floats(whitener, len, Piece::Classifier)?;
        }
        require(self.centre.len() == len, Piece::Classifier)?;
        require(self.scores.is_valid(classes, len), Piece::Classifier)?;
        require((1..=MAX_DIRECTIONS).contains(&directions), Piece::Classifier)?;
        require(self.directions.is_valid(directions, len), Piece::Classifier)?;
        require(self.prototypes.is_valid(self.prototypes.rows(), directions), Piece::Classifier)?;
        let exclusions = self.exclusions.rows().min(MAX_EXCLUSIONS);
        require(self.exclusions.is_valid(exclusions, len), Piece::Classifier)?;
        let Remoteness { margin_weight, max_margin, length_weight, subspace_scale } =
            self.remoteness;
        let in_range = |value: &f32| value.to_bits() <= MAX_MAGNITUDE.to_bits();
        require(
            [margin_weight, max_margin, length_weight, subspace_scale].iter().all(in_range),
            Piece::Novelty,
        )
    }

    const fn layout(order: usize) -> (Buffer<f32>, Buffer<i16>) {
        (
            Buffer::new(Coordinates::scratch_len(order)),
            Buffer::new(triangle_len(order) + MAX_DIRECTIONS),
        )
    }

    pub(super) const fn words(order: usize) -> usize {
        let (scratch, embedding) = Self::layout(order);
        scratch.words() + embedding.words()
    }

    /// The recentred embedding that [`classify`](Self::classify) left in `memory`.
    pub(crate) fn embedding(order: usize, mut memory: &mut [u64]) -> &[i16] {
        let (scratch, embedding) = Self::layout(order);
        scratch.take(&mut memory);
        embedding.take(&mut memory).part(..triangle_len(order))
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
        let (embedding, signature) = embedding.cut_mut(triangle_len(matrix.order()));

        self.coordinates.write_embedding(matrix, scratch, embedding);
        recentre(embedding, self.centre.iter());
        scores
            .iter_mut()
            .zip(self.scores.evaluate(embedding))
            .for_each(|(score, value)| *score = value);
        let signature = self.directions.write_signature(embedding, signature);
        let distance = self.prototypes.distances(signature).fold(f32::MAX, f32::min);
        let (length, excess) =
            (embedding::length(embedding), self.exclusions.evaluate(embedding).fold(0.0, f32::max));
        let whole = self.remoteness.with_subspace(distance, length, embedding::length(signature));
        Verdict {
            class: None,
            distance: self.remoteness.of(whole, margin(scores), length),
            excess,
            signature: Part::Enrolment
                .is_built()
                .then(|| Signature::new(signature, excess, distance)),
            ..Verdict::default()
        }
    }
}
