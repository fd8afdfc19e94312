//! Weighing enrolled classes against a model's own.

use super::{Enrolled, EnrolledClass};
use crate::classifier::{Classifier, Ranking, Signature};
use crate::{Guess, Model, Part, Prediction};

/// A single frame lies farther from the rest of its class than a prototype does, by about this.
const HANDICAP: f32 = 1.15;
/// The lead of an ordinary frame, as a share of the most that counts.
const USUAL_LEAD: f32 = 0.75;
/// Frames nearer than this are the same but for rounding.
const LEAST_DISTANCE: f32 = 0.02;

impl EnrolledClass<'_> {
    /// To the nearest frame, made comparable with a distance to a prototype.
    fn distance(&self, signature: &Signature) -> f32 {
        let distances =
            self.frames.iter().map(|&frame| signature.distance_to(bytemuck::must_cast(frame)));
        distances.fold(f32::MAX, f32::min).max(LEAST_DISTANCE) / HANDICAP
    }
}

/// The odds of something at `distance` against something at `nearest`. They fall with the sixteenth
/// power, as distances in many dimensions differ little.
fn odds(distance: f32, nearest: f32) -> f32 {
    (0..4).fold(nearest / distance, |ratio, _| ratio * ratio)
}

impl<'a> Enrolled<'a> {
    /// `is_separate` says that these are not the classes that the model itself holds.
    #[inline(never)]
    pub(crate) fn revise(
        self,
        model: &Model<'a>,
        is_separate: bool,
        mut prediction: Prediction<'a>,
    ) -> Prediction<'a> {
        let (Some(signature), Classifier::Cdl(cdl), false) = (
            prediction.signature,
            &model.body().classifier,
            self.is_empty() || !Part::Enrolment.is_built(),
        ) else {
            return prediction;
        };
        let distances = || self.classes().map(|class| (class.label, class.distance(&signature)));
        // The odds are summed against the nearest so far, so that they cannot overflow.
        let known = signature.distance.max(LEAST_DISTANCE);
        let (mut nearest, mut total) = (known, 1.0);
        for (_, distance) in distances() {
            let nearer = nearest.min(distance);
            (total, nearest) = (total * odds(nearest, nearer) + odds(distance, nearer), nearer);
        }
        let (share, mut ranking) = (odds(known, nearest) / total, Ranking::default());

        for guess in prediction
            .guesses()
            .filter(|guess| self.classes().all(|class| class.label != guess.label))
        {
            ranking.offer(Guess { confidence: share * guess.confidence, ..guess });
        }
        let earlier = || {
            model.labels().take(if is_separate {
                usize::MAX
            } else {
                model.header().classifier.classes
            })
        };
        let mut next_class = earlier().count();
        for (label, distance) in distances() {
            let class = earlier().position(|own| own == label).unwrap_or(next_class);
            next_class += usize::from(class == next_class);
            let before =
                prediction.guesses().find(|guess| guess.label == label).unwrap_or_default();
            let confidence = (share * before.confidence + odds(distance, nearest) / total).min(1.0);
            ranking.offer(Guess { class, label, confidence });
        }

        if nearest < known {
            // An enrolled class has no score, and so is given the usual lead.
            let remoteness =
                cdl.remoteness.of(nearest, USUAL_LEAD * cdl.remoteness.max_margin, 0.0);
            prediction.novelty =
                prediction.novelty.min(remoteness / model.body().novelty.max_distance);
        }
        prediction.signature = Some(Signature { distance: nearest, ..signature });
        Prediction { ranking, ..prediction }
    }
}
