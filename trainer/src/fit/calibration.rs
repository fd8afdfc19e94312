//! Making held-out scores into confidences and thresholds.

use covarium_core::classifier::best_of;

use super::HeldOut;
use crate::Attempt;

/// The share of ordinary frames that count as known.
pub const KNOWN_SHARE: f32 = 0.965;
/// With too few frames to place that quantile, the farthest is stretched by this.
const SMALL_SAMPLE_MARGIN: f32 = 1.15;

/// A held-out example's class, and the score of every class.
pub type Scored = (usize, Vec<f32>);

/// Finds the inverse_temperature with the least log-loss, and the figures that it gives. `None` if nothing
/// was held out.
pub fn assess(scored: &[Scored]) -> Option<HeldOut> {
    let mut sizes = vec![0.0f32; scored.first()?.1.len()];
    scored.iter().for_each(|(class, _)| sizes[*class] += 1.0);
    let present = sizes.iter().filter(|&&size| size > 0.0).count() as f32;
    let weighted_mean = |measure: &dyn Fn(usize, &[f32]) -> f32| -> f32 {
        scored
            .iter()
            .map(|(class, scores)| measure(*class, scores) / (sizes[*class] * present))
            .sum()
    };

    // No errors in n frames does not show that there are none: allow the runner-up one in n + 2.
    let doubt = 1.0 / (scored.len() + 2) as f32;
    let (mut low, mut high) = (-12.0f32, 8.0f32);
    for _ in 0..10 {
        let middle = (low + high) / 2.0;
        let slope = weighted_mean(&|class, scores| {
            let gaps = || scores.iter().map(|score| (score - scores[class]).max(-1e9));
            let expected: f32 = probabilities(scores, middle.exp())
                .zip(gaps())
                .map(|(chance, gap)| chance * gap)
                .sum();
            let rival = gaps()
                .enumerate()
                .filter(|(other, _)| *other != class)
                .fold(-1e9, |best, (_, gap)| gap.max(best));
            expected - doubt * rival
        });
        *(if slope > 0.0 { &mut high } else { &mut low }) = middle;
    }

    let inverse_temperature = low.exp();
    let loss = weighted_mean(&|class, scores| {
        probabilities(scores, inverse_temperature)
            .enumerate()
            .map(|(other, chance)| (chance - f32::from(other == class)).powi(2))
            .sum()
    });
    let right = scored.iter().filter(|(class, scores)| best_of(scores) == *class).count();
    Some(HeldOut {
        accuracy: right as f32 / scored.len() as f32,
        tested: scored.len(),
        loss,
        inverse_temperature,
    })
}

/// A held-out picture's guess, with the confidence that these scores give it.
pub fn attempt(picture: usize, guess: usize, scores: &[f32], inverse_temperature: f32) -> Attempt {
    let confidence = probabilities(scores, inverse_temperature).fold(0.0, f32::max);
    Attempt { picture, guess, confidence, is_known: true }
}

fn probabilities(scores: &[f32], inverse_temperature: f32) -> impl Iterator<Item = f32> {
    let top = scores[best_of(scores)];
    let odds: Vec<_> =
        scores.iter().map(|score| ((score - top) * inverse_temperature).max(-60.0).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(move |odds| odds / total)
}

/// The distance within which this share of held-out frames lies. `None` if nothing was held out.
pub fn threshold(mut distances: Vec<f32>, share: f32) -> Option<f32> {
    distances.sort_by(f32::total_cmp);
    let rank = (share * (distances.len() + 1) as f32).ceil() as usize;
    distances
        .get(rank - 1)
        .copied()
        .or(distances.last().map(|farthest| farthest * SMALL_SAMPLE_MARGIN))
}
