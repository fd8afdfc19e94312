//! The answer for a frame.

use serde::{Deserialize, Serialize};

use crate::Model;
use crate::model::{ModelError, require_positive};
use crate::slices::Slice;

/// The most guesses in a [`Prediction`].
pub const MAX_GUESSES: usize = 3;

/// When a frame is unknown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Novelty {
    /// The greatest distance from the nearest prototype or gallery entry that a known frame has.
    pub max_distance: f32,
    /// The fewest brightness levels that a known frame's samples span.
    pub min_contrast: u8,
}

impl Novelty {
    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.max_distance, "novelty threshold")
    }

    fn score(&self, distance: f32, contrast: u16) -> f32 {
        let (remoteness, flatness) =
            (distance / self.max_distance, f32::from(self.min_contrast) / f32::from(contrast));
        if flatness > 1.0 { remoteness.max(flatness) } else { remoteness }
    }
}

/// What a classifier finds, besides its scores.
pub(crate) struct Verdict {
    /// The best class, where that need not be the one with the best score.
    pub class: Option<usize>,
    pub distance: f32,
}

/// One class that a frame may show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guess<'m> {
    /// The class's number.
    pub class: usize,
    /// Its name.
    pub label: &'m str,
    /// The chance, from 0 to 1, that it is right, given that the frame shows one of the classes.
    pub confidence: f32,
}

/// What a model makes of a frame.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Prediction<'m> {
    best: Guess<'m>,
    others: heapless::Vec<Guess<'m>, { MAX_GUESSES - 1 }>,
    novelty: f32,
}

impl<'m> Prediction<'m> {
    pub(crate) fn new(
        model: &Model<'m>,
        verdict: Verdict,
        scores: &mut [f32],
        contrast: u16,
    ) -> Self {
        let top = best_of(scores);
        let (class, top_score) = (verdict.class.unwrap_or(top), scores.at(top));
        // The exact search overrules the scores' near ties.
        scores.put(class, top_score);
        scores.iter_mut().for_each(|score| *score = libm::expf(*score - top_score));
        let total: f32 = scores.iter().sum();

        let take = |class: usize, scores: &mut [f32]| {
            let confidence = scores.at(class) / total;
            scores.put(class, -1.0);
            Guess { class, label: model.labels().nth(class).unwrap_or_default(), confidence }
        };
        let (best, mut others) = (take(class, scores), heapless::Vec::new());
        for _ in 1..scores.len().min(MAX_GUESSES) {
            let _never_full = others.push(take(best_of(scores), scores));
        }
        Self { best, others, novelty: model.body().novelty.score(verdict.distance, contrast) }
    }

    /// The frame's class, or `None` if the frame is not [known](Self::is_known).
    pub fn label(&self) -> Option<&'m str> {
        self.is_known().then_some(self.best.label)
    }

    /// Whether the frame is like those that the model was taught: its novelty is at most 1.
    pub fn is_known(&self) -> bool {
        self.novelty <= 1.0
    }

    /// How strange the frame is, from 0 up.
    pub fn novelty(&self) -> f32 {
        self.novelty
    }

    /// The likeliest class, whether or not the frame is known.
    pub fn best_guess(&self) -> Guess<'m> {
        self.best
    }

    /// The likeliest classes, best first: at most [`MAX_GUESSES`].
    pub fn guesses(&self) -> impl Iterator<Item = Guess<'m>> {
        core::iter::once(self.best).chain(self.others.iter().copied())
    }
}

/// The place of the first of the largest scores.
pub fn best_of(scores: &[f32]) -> usize {
    (1..scores.len())
        .fold(0, |best, class| if scores.at(class) > scores.at(best) { class } else { best })
}
