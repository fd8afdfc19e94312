//! Making held-out scores into confidences, and held-out distances into thresholds.

use covarium_core::classifier::best_of;

use super::job::TrialScore;
use crate::base::evaluation::{Attempt, Evaluation};
use crate::base::softmax::softmax;
use crate::data::folds::Folds;

/// The share of ordinary frames that count as known.
pub const KNOWN_SHARE: f32 = 0.965;
/// With too few frames to place a quantile, the farthest is stretched by this.
const SMALL_SAMPLE_STRETCH: f32 = 1.15;
/// The share of outliers that may fall short of where they are taken to start.
const STRAY_OUTLIER_SHARE: f32 = 0.05;
/// The range of the inverse temperature's logarithm, which is searched by bisection.
const LOG_INVERSE_TEMPERATURES: [f32; 2] = [-12.0, 8.0];
const BISECTIONS: usize = 10;
/// A class that a fold never saw scores far lower still, which would overflow.
const MIN_SCORE_GAP: f32 = -1e9;

/// A held-out example, as the fold that had not seen it scored it.
#[derive(Clone, Debug)]
pub struct Scored {
    /// Its index in the [`Folds`].
    pub example: usize,
    pub class: usize,
    /// The score of every class.
    pub scores: Vec<f32>,
    pub guess: usize,
}

impl Scored {
    /// An example whose guess is the class with the best score.
    pub fn new(example: usize, folds: &Folds, scores: Vec<f32>) -> Self {
        Self { example, class: folds.classes[example], guess: best_of(&scores), scores }
    }

    fn probabilities(&self, inverse_temperature: f32) -> Vec<f32> {
        let mut probabilities = self.scores.clone();
        softmax(&mut probabilities, inverse_temperature);
        probabilities
    }

    /// The derivative of the log-loss by the inverse temperature, where the runner-up is taken to
    /// be right with the probability `doubt`.
    fn log_loss_slope(&self, inverse_temperature: f32, doubt: f32) -> f32 {
        let own_score = self.scores[self.class];
        let gaps = || self.scores.iter().map(|score| (score - own_score).max(MIN_SCORE_GAP));
        let probabilities = self.probabilities(inverse_temperature).into_iter();
        let expected_gap: f32 = probabilities.zip(gaps()).map(|(chance, gap)| chance * gap).sum();
        let rivals = gaps().enumerate().filter(|(class, _)| *class != self.class);
        expected_gap - doubt * rivals.fold(MIN_SCORE_GAP, |best, (_, gap)| gap.max(best))
    }

    fn brier_score(&self, inverse_temperature: f32) -> f32 {
        let probabilities = self.probabilities(inverse_temperature).into_iter().enumerate();
        probabilities.map(|(class, chance)| (chance - f32::from(class == self.class)).powi(2)).sum()
    }
}

/// Held-out scores, and the inverse temperature that makes them into honest probabilities.
pub struct Calibrated {
    pub scored: Vec<Scored>,
    pub inverse_temperature: f32,
    /// The Brier score, with classes weighted equally.
    pub loss: f32,
}

impl Calibrated {
    /// Finds the inverse temperature with the least log-loss. `None` if nothing was held out.
    pub fn new(scored: Vec<Scored>) -> Option<Self> {
        let mut class_sizes = vec![0.0f32; scored.first()?.scores.len()];
        scored.iter().for_each(|example| class_sizes[example.class] += 1.0);
        let classes = class_sizes.iter().filter(|&&size| size > 0.0).count() as f32;
        let balanced_mean = |measure: &dyn Fn(&Scored) -> f32| -> f32 {
            scored.iter().map(|it| measure(it) / (class_sizes[it.class] * classes)).sum()
        };

        // No errors in n frames does not show that there are none: allow the runner-up one in n + 2.
        let doubt = 1.0 / (scored.len() + 2) as f32;
        let [mut low, mut high] = LOG_INVERSE_TEMPERATURES;
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            if balanced_mean(&|it| it.log_loss_slope(middle.exp(), doubt)) > 0.0 {
                high = middle;
            } else {
                low = middle;
            }
        }
        let inverse_temperature = low.exp();
        let loss = balanced_mean(&|it| it.brier_score(inverse_temperature));
        Some(Self { scored, inverse_temperature, loss })
    }

    /// The guesses for the examples that are not augmented images. Their novelty is left at 0.
    pub fn evaluation(&self, folds: &Folds) -> Evaluation {
        let attempt = |it: &Scored| Attempt {
            picture: it.example / folds.cells,
            class: it.class,
            guess: it.guess,
            confidence: it.probabilities(self.inverse_temperature).into_iter().fold(0.0, f32::max),
            novelty: 0.0,
            is_known: true,
            is_taught: true,
            is_right: it.guess == it.class,
        };
        self.scored.iter().filter(|it| !folds.is_augmented[it.example]).map(attempt).collect()
    }

    pub fn trial_score(&self, folds: &Folds) -> TrialScore {
        let accuracy = self.evaluation(folds).accuracy().unwrap_or(0.0) as f32;
        TrialScore { accuracy, loss: self.loss }
    }
}

/// The value that this share of new values is expected to stay within. `None` if there are none.
pub fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    let rank = (share * (values.len() + 1) as f32).ceil() as usize;
    let stretched = values.last().map(|largest| largest * SMALL_SAMPLE_STRETCH);
    values.get(rank - 1).copied().or(stretched)
}

/// The value that this share of the values themselves stays within. Unlike [`quantile`], it leaves
/// out the largest of a small sample, so that one stray does not set it.
pub fn nearest_rank(mut values: Vec<f32>, share: f32) -> Option<f32> {
    let rank = (share * values.len().checked_sub(1)? as f32) as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// A threshold halfway from where ordinary values end to where outliers start, or at the former if
/// the two overlap.
pub fn boundary(ordinary_end: f32, outliers: Vec<f32>) -> f32 {
    let outliers_start = nearest_rank(outliers, STRAY_OUTLIER_SHARE).unwrap_or(ordinary_end);
    ordinary_end.midpoint(outliers_start).max(ordinary_end)
}

/// The greatest of some novelties, such as those of a frame's cells.
pub fn worst(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}
