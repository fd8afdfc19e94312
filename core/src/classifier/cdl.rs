//! Covariance discriminative learning (Wang and others): a linear classifier on the matrix
//! logarithm.

use serde::{Deserialize, Serialize};

use super::embedding::{self, Table, recentre};
use super::{Signature, Verdict, margin};
use crate::base::limits::{MAX_DIRECTIONS, MAX_EXCLUSIONS, MAX_MAGNITUDE};
use crate::base::memory::{Buffer, assert_room};
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels::float::{exp, sqrt};
use crate::spd::{self, Matrix, Tolerance, triangle_len};
use crate::stored::{Array, ModelError, Piece, require, require_floats};

/// Classes differ by as little as 0.01 in an entry of the logarithm. A tolerance ten times as loose
/// as this one loses accuracy.
const TOLERANCE: Tolerance = Tolerance { ignored: 1e-3, last_sweep: 0.01 };

/// How a matrix becomes a vector, its embedding. Variants are only ever appended, as a model stores
/// their indices.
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
    /// The number of floats of scratch that [`embed`](Self::embed) needs.
    pub const fn scratch_len(order: usize) -> usize {
        spd::scratch_len(order)
    }

    /// Writes the embedding that CDL classifies, before it is recentred. This overwrites the
    /// matrix.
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
        // A regularised matrix fails only if the model's numbers are nonsense, and the factor is
        // usable even then.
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
    /// The embedding that is subtracted before `scores` and `directions` are applied.
    #[serde(borrow)]
    pub centre: Array<'a, i16>,
    /// One row for each class, which gives its log-probability up to a constant.
    #[serde(borrow)]
    pub scores: Table<'a>,
    /// A row for each coordinate of a frame's *signature*: the few directions along which the
    /// classes differ, scaled so that frames of one class vary alike along each.
    #[serde(borrow)]
    pub directions: Table<'a>,
    /// Typical signatures of the classes, from which novelty is measured.
    #[serde(borrow)]
    pub prototypes: Table<'a>,
    /// Functions that find frames that are never known. The last `rejectors` rows are rejectors.
    /// Each of the others is positive on such frames, as on pure noise.
    #[serde(borrow)]
    pub exclusions: Table<'a>,
    /// The number of *rejectors*: functions that are high on foreign frames, and that a frame's
    /// remoteness is never less than. They stay out of the signature, so that an enrolled class may
    /// look foreign. Format 2 stores this number after the body.
    #[serde(skip)]
    pub rejectors: u8,
    /// The weights of the other signs of novelty.
    pub remoteness: Remoteness,
}

/// How to measure a frame's remoteness: how far it is from what the model was taught.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Remoteness {
    /// Weight of the score [`margin`] in novelty, as a clear winner is a sign of a known frame. The
    /// logarithm of the distance falls by this for each unit of margin.
    pub margin_weight: f32,
    /// The largest margin that counts, as very strange frames get very large scores.
    pub max_margin: f32,
    /// Weight of the embedding's length. A frame may be strange in directions that the signature
    /// leaves out, so its remoteness is at least this times that length.
    pub length_weight: f32,
    /// In a model of one class, the directions are an orthogonal basis of the subspace in which
    /// that class varies, and this is the length of each. In any other model it is 0. Ask
    /// [`has_subspace`](Self::has_subspace) to tell the two apart.
    pub subspace_scale: f32,
}

impl Remoteness {
    /// Whether novelty includes the distance from a subspace, as it does in a model of one class.
    /// Format 1 has no flag for this: it stores a scale of 0 to mean that there is no subspace.
    pub const fn has_subspace(&self) -> bool {
        self.subspace_scale != 0.0
    }

    /// Combines the `distance` from the nearest prototype with the distance from the subspace, if
    /// there is one.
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

    /// A frame's remoteness, from its distance to the nearest prototype, the margin of its scores
    /// and the length of its embedding.
    pub fn of(&self, distance: f32, margin: f32, length: f32) -> f32 {
        let discount = exp(-self.margin_weight * margin.min(self.max_margin));
        (discount * distance).max(self.length_weight * length)
    }
}

impl Cdl<'_> {
    pub(super) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        let len = triangle_len(order);
        let directions = self.directions.rows();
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
        require(usize::from(self.rejectors) <= exclusions, Piece::Classifier)?;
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
        let scratch = scratch.take(&mut memory);
        let embedding = embedding.take(&mut memory);
        let (embedding, signature) = embedding.cut_mut(triangle_len(matrix.order()));

        self.coordinates.write_embedding(matrix, scratch, embedding);
        recentre(embedding, self.centre.iter());
        scores
            .iter_mut()
            .zip(self.scores.evaluate(embedding))
            .for_each(|(score, value)| *score = value);
        let signature = self.directions.write_signature(embedding, signature);
        let distance = self.prototypes.distances(signature).fold(f32::MAX, f32::min);
        let length = embedding::length(embedding);
        let mut excess = 0.0f32;
        let mut rejection = 0.0f32;
        let first_rejector = self.exclusions.rows().wrapping_sub(self.rejectors.into());
        for (row, value) in self.exclusions.evaluate(embedding).enumerate() {
            let greatest = if row < first_rejector { &mut excess } else { &mut rejection };
            *greatest = greatest.max(value);
        }
        let with_subspace =
            self.remoteness.with_subspace(distance, length, embedding::length(signature));
        Verdict {
            class: None,
            distance: self.remoteness.of(with_subspace, margin(scores), length).max(rejection),
            excess,
            signature: Part::Enrolment
                .is_built()
                .then(|| Signature::new(signature, excess, distance)),
            ..Verdict::default()
        }
    }
}
