//! What a classifier finds besides its scores, and how that becomes a frame's novelty.

use serde::{Deserialize, Serialize};

use super::Signature;
use crate::stored::{ModelError, Piece, require_positive};

/// The thresholds beyond which a frame is unknown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Novelty {
    /// The greatest remoteness of a known frame, or with a grid of a known cell. See also
    /// [`Pooling`](super::Pooling).
    pub max_distance: f32,
    /// The least brightness range of the samples in a known frame or cell.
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
    /// The winning class, from a classifier whose winner need not have the best score.
    pub class: Option<usize>,
    /// The remoteness: how far the frame is from what the model was taught.
    pub distance: f32,
    /// The greatest value of an exclusion. It is positive if the frame is of a kind that is never
    /// known, such as pure noise.
    pub excess: f32,
    /// Brightness range of the samples, which the pipeline fills in.
    pub contrast: f32,
    /// What enrolled classes are compared with, if this classifier and this build have that.
    pub signature: Option<Signature>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_novel_if_it_is_remote_flat_or_like_noise() {
        let thresholds = Novelty { max_distance: 4.0, min_contrast: 8 };
        let ordinary = || Verdict { distance: 1.0, contrast: 8.0, ..Verdict::default() };
        assert_eq!(thresholds.of(&ordinary()), 0.25);
        assert_eq!(thresholds.of(&Verdict { distance: 12.0, ..ordinary() }), 3.0);
        assert_eq!(thresholds.of(&Verdict { contrast: 2.0, ..ordinary() }), 4.0);
        assert_eq!(thresholds.of(&Verdict { excess: 0.5, ..ordinary() }), 1.5);
    }
}
