//! The answer for a frame.

use serde::{Deserialize, Serialize};

use super::Signature;
use crate::model::{ModelError, Piece, require_positive};
use crate::slices::Slice;
use crate::{Model, Part};

/// The most guesses in a [`Prediction`].
pub const MAX_GUESSES: usize = 3;

/// When a frame is unknown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Novelty {
    /// The greatest remoteness that a known frame has, or with a grid a known cell; see also
    /// [`Pooling`](crate::model::Pooling).
    pub max_distance: f32,
    /// The fewest brightness levels that the samples of a known frame or cell span.
    pub min_contrast: u8,
}

impl Novelty {
    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.max_distance, Piece::Novelty)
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

/// One class that a frame may show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guess<'m> {
    /// The class's number.
    pub class: usize,
    /// Its name.
    pub label: &'m str,
    /// The chance, from 0 to 1, that it is right, given that the frame shows one of the classes.
    pub confidence: f32,
}

/// The likeliest guesses that were offered, best first. Of equals, the earlier stays ahead.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Ranking<'m>(heapless::Vec<Guess<'m>, MAX_GUESSES>);

impl<'m> Ranking<'m> {
    #[inline(never)]
    pub fn offer(&mut self, mut guess: Guess<'m>) {
        let mut has_place = false;
        for ranked in &mut self.0 {
            has_place |= guess.confidence > ranked.confidence;
            if has_place {
                core::mem::swap(ranked, &mut guess);
            }
        }
        let _outranked = self.0.push(guess);
    }
}

/// What a model makes of a frame, or of one cell of it.
///
/// A camera will see things that the model was never taught, and every frame has a best guess all
/// the same. So act on [`label`](Self::label) or [`class`](Self::class), which are `None` then.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Prediction<'m> {
    pub(crate) ranking: Ranking<'m>,
    pub(crate) novelty: f32,
    pub(crate) max_novelty: f32,
    pub(crate) is_flat: bool,
    /// What enrolled classes are compared with. A flat frame has none.
    pub(crate) signature: Option<Signature>,
}

impl<'m> Prediction<'m> {
    #[inline(never)]
    pub(crate) fn new(model: &Model<'m>, verdict: Verdict, scores: &[f32]) -> Self {
        let (top, Novelty { max_distance, min_contrast }) = (best_of(scores), model.body().novelty);
        let best = verdict.class.unwrap_or(top);
        // The exact search overrules the scores' near ties.
        let odds = |class: usize| {
            if class == best {
                1.0
            } else {
                libm::expf(scores.at(class) - scores.at(top)).min(BELOW_ONE)
            }
        };
        let (total, mut ranking) = ((0..scores.len()).map(odds).sum::<f32>(), Ranking::default());
        for (class, label) in model.body().labels().enumerate() {
            ranking.offer(Guess { class, label, confidence: odds(class) / total });
        }
        let (remoteness, flatness) =
            (verdict.distance / max_distance, f32::from(min_contrast) / verdict.contrast.max(1.0));
        let emptiness = flatness.max(1.0 + verdict.excess);
        let novelty = if emptiness > 1.0 { remoteness.max(emptiness) } else { remoteness };
        let is_flat = flatness > 1.0;
        let signature = verdict.signature.filter(|_| Part::Enrolment.is_built() && !is_flat);
        Self { ranking, novelty, max_novelty: 1.0, is_flat, signature }
    }

    /// Moves the threshold of [`is_known`](Self::is_known) from 1: down to let fewer strange frames
    /// pass, or up to reject fewer ordinary ones.
    pub fn with_max_novelty(self, max_novelty: f32) -> Self {
        Self { max_novelty, ..self }
    }

    /// The name of the frame's class, or `None` if the frame is not [known](Self::is_known).
    #[must_use]
    pub fn label(&self) -> Option<&'m str> {
        self.is_known().then_some(self.best_guess().label)
    }

    /// The same class's number.
    #[must_use]
    pub fn class(&self) -> Option<usize> {
        self.is_known().then_some(self.best_guess().class)
    }

    /// Whether the frame is like those that the model was taught.
    #[must_use]
    pub fn is_known(&self) -> bool {
        self.novelty <= self.max_novelty
    }

    /// How strange the frame is, from 0 up. About 96% of ordinary frames stay within 1.
    pub fn novelty(&self) -> f32 {
        self.novelty
    }

    /// Whether the frame can be [enrolled](crate::enrol) under a model that allows it: it is
    /// not flat.
    pub fn has_signature(&self) -> bool {
        self.signature.is_some()
    }

    /// The likeliest class, even if the frame is not known.
    pub fn best_guess(&self) -> Guess<'m> {
        self.guesses().next().unwrap_or_default()
    }

    /// The likeliest classes, best first: at most [`MAX_GUESSES`].
    pub fn guesses(&self) -> impl Iterator<Item = Guess<'m>> {
        self.ranking.0.iter().copied()
    }
}

/// Far enough below to stay so after a division.
const BELOW_ONE: f32 = 1.0 - 4.0 * f32::EPSILON;

/// The place of the first of the largest scores.
#[inline(never)]
pub fn best_of(scores: &[f32]) -> usize {
    (1..scores.len())
        .fold(0, |best, class| if scores.at(class) > scores.at(best) { class } else { best })
}
