//! What a classifier finds besides its scores, and how that becomes a frame's novelty.

use serde::{Deserialize, Serialize};

use super::Signature;
use crate::stored::{ModelError, Piece, require_positive};

/// When a frame is unknown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Novelty {
    /// The greatest remoteness that a known frame has, or with a grid a known cell; see also
    /// [`Pooling`](super::Pooling).
    pub max_distance: f32,
    /// The fewest brightness levels that the samples of a known frame or cell span.
    pub min_contrast: u8,
}

impl Novelty {
    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.max_distance, Piece::Novelty)
    }

    /// How many times too low a frame's contrast is. Above 1, the frame is flat.
    #[inline(always)]
    pub(crate) fn flatness(&self, verdict: &Verdict) -> f32 {
        f32::from(self.min_contrast) / verdict.contrast.max(1.0)
    }

    /// A frame's novelty. Above 1, the frame is unknown: it is remote, flat or like noise.
    #[inline(always)]
    pub(crate) fn of(&self, verdict: &Verdict) -> f32 {
        let remoteness = verdict.distance / self.max_distance;
        let emptiness = self.flatness(verdict).max(1.0 + verdict.excess);
        if emptiness > 1.0 { remoteness.max(emptiness) } else { remoteness }
    }
}

/// What a classifier finds, besides its scores.
#[derive(Default)]
pub(crate) struct Verdict {
    /// The best class, where that need not be the one with the best score.
    pub class: Option<usize>,
    pub distance: f32,
    /// Positive if the frame is of a kind that is never known.
    pub excess: f32,
    /// The brightness levels that the samples span, which the pipeline fills in.
    pub contrast: f32,
    pub signature: Option<Signature>,
}
