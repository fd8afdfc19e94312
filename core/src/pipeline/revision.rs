//! Weighing enrolled classes against the classes that a model was trained on.

use super::Prediction;
use crate::base::part::Part;
use crate::classifier::{Classifier, Guess, Ranking, Signature};
use crate::model::{Enrolled, EnrolledClass, Model};

/// A single frame lies about this many times as far from the rest of its class as a prototype does.
const HANDICAP: f32 = 1.15;
/// The margin of an ordinary frame, as a share of the largest margin that counts.
const USUAL_MARGIN: f32 = 0.75;
/// Frames nearer than this are the same but for rounding.
const LEAST_DISTANCE: f32 = 0.02;
/// The distances of this many classes are kept on the stack between the two passes. Those of any
/// further classes are computed twice, as keeping all 256 would take a kilobyte.
const KEPT_DISTANCES: usize = 16;

/// Where enrolled classes are kept, which decides their numbers.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// In the model. They are numbered after the trained classes.
    Model,
    /// In a buffer beside the model. They are numbered after all of the model's classes.
    Buffer,
}

/// The distance to a class's nearest frame, made comparable with a distance to a prototype.
fn distance_to(class: &EnrolledClass, signature: &Signature) -> f32 {
    let distances =
        class.frames.iter().map(|&frame| signature.distance_to(bytemuck::must_cast(frame)));
    distances.fold(f32::MAX, f32::min).max(LEAST_DISTANCE) / HANDICAP
}

/// The odds of a class at `distance` against one at `nearest`. They fall with the sixteenth power,
/// as distances in many dimensions differ little.
fn odds(distance: f32, nearest: f32) -> f32 {
    (0..4).fold(nearest / distance, |ratio, _| ratio * ratio)
}

impl<'a> Prediction<'a> {
    /// This prediction of `model`, with the `enrolled` classes taken into account.
    #[inline(never)]
    pub(crate) fn revised(mut self, model: &Model<'a>, enrolled: Enrolled<'a>, home: Home) -> Self {
        if !Part::Enrolment.is_built() || enrolled.is_empty() {
            return self;
        }
        let Some(signature) = self.signature else { return self };
        let Classifier::Cdl(cdl) = &model.body().classifier else { return self };

        // The odds are summed against the nearest class so far, so that they cannot overflow.
        let to_trained = signature.distance.max(LEAST_DISTANCE);
        let mut nearest = to_trained;
        let mut total_odds = 1.0;
        let mut kept = [0.0; KEPT_DISTANCES];
        for (index, class) in enrolled.classes().enumerate() {
            let distance = distance_to(&class, &signature);
            if let Some(place) = kept.get_mut(index) {
                *place = distance;
            }
            let nearer = nearest.min(distance);
            total_odds = total_odds * odds(nearest, nearer) + odds(distance, nearer);
            nearest = nearer;
        }

        let trained_share = odds(to_trained, nearest) / total_odds;
        let mut ranking = Ranking::default();
        for guess in self.guesses() {
            if enrolled.classes().all(|class| class.label != guess.label) {
                ranking.offer(Guess { confidence: trained_share * guess.confidence, ..guess });
            }
        }

        let earlier_labels = || {
            model.labels().take(match home {
                Home::Model => model.header().classifier.classes,
                Home::Buffer => usize::MAX,
            })
        };
        let mut next_number = earlier_labels().count();
        for (index, class) in enrolled.classes().enumerate() {
            let label = class.label;
            let number = earlier_labels().position(|own| own == label).unwrap_or(next_number);
            next_number += usize::from(number == next_number);
            let distance =
                kept.get(index).copied().unwrap_or_else(|| distance_to(&class, &signature));
            let before = self.guesses().find(|guess| guess.label == label).unwrap_or_default();
            let confidence =
                trained_share * before.confidence + odds(distance, nearest) / total_odds;
            ranking.offer(Guess { class: number, label, confidence: confidence.min(1.0) });
        }

        if nearest < to_trained {
            // An enrolled class has no score, and so is given the usual margin.
            let margin = USUAL_MARGIN * cdl.remoteness.max_margin;
            let remoteness = cdl.remoteness.of(nearest, margin, 0.0);
            self.novelty = self.novelty.min(remoteness / model.body().novelty.max_distance);
        }
        self.signature = Some(Signature { distance: nearest, ..signature });
        Self { ranking, ..self }
    }
}
