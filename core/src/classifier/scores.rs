//! From the classes' scores to the best class, its margin and the classes' probabilities.
//!
//! A score is a log-probability, up to a constant that all classes share.

use crate::base::slices::Slice;
use crate::kernels::float::{exp, scale};

/// Far enough below 1 to stay below it after a division.
const BELOW_ONE: f32 = 1.0 - 4.0 * f32::EPSILON;

/// The index of the largest score, or of the first of several equally large.
#[inline(never)]
pub fn best_of(scores: &[f32]) -> usize {
    (1..scores.len())
        .fold(0, |best, class| if scores.at(class) > scores.at(best) { class } else { best })
}

/// By how much the best of some scores exceeds the second best.
pub fn margin(scores: &[f32]) -> f32 {
    let top_two = |(best, second): (f32, f32), &score: &f32| {
        if score > best { (score, best) } else { (best, second.max(score)) }
    };
    let (best, second) = scores.iter().fold((f32::MIN, f32::MIN), top_two);
    if scores.len() > 1 { best - second } else { 0.0 }
}

/// The softmax of some scores. The best score is subtracted from each, so that nothing overflows.
pub(crate) struct Softmax<'s> {
    scores: &'s [f32],
    top: usize,
}

impl<'s> Softmax<'s> {
    pub fn new(scores: &'s [f32]) -> Self {
        Self { scores, top: best_of(scores) }
    }

    /// A class's probability, divided by that of the class with the best score.
    #[inline(always)]
    fn odds(&self, class: usize) -> f32 {
        exp(self.scores.at(class) - self.scores.at(self.top))
    }

    /// Writes each class's probability.
    pub fn write(&self, probabilities: &mut [f32]) {
        for (class, probability) in probabilities.iter_mut().enumerate() {
            *probability = self.odds(class);
        }
        scale(probabilities, 1.0 / probabilities.iter().sum::<f32>());
    }

    /// A function from a class to its probability, in which `winner` is strictly the likeliest. A
    /// gallery's exact search names a winner, which overrules near ties among its approximate
    /// scores. Otherwise the winner is the class with the best score.
    #[inline(always)]
    pub fn confidences(&self, winner: Option<usize>) -> impl Fn(usize) -> f32 {
        let winner = winner.unwrap_or(self.top);
        let odds = move |class| if class == winner { 1.0 } else { self.odds(class).min(BELOW_ONE) };
        let total: f32 = (0..self.scores.len()).map(odds).sum();
        move |class| odds(class) / total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_of_equal_scores_is_best_and_has_no_margin() {
        assert_eq!(best_of(&[1.0, 3.0, 3.0]), 1);
        assert_eq!(margin(&[1.0, 3.0, 3.0]), 0.0);
        assert_eq!(margin(&[2.5, -1.0, 4.0]), 1.5);
        assert_eq!(margin(&[4.0]), 0.0);
    }

    #[test]
    fn softmax_agrees_with_its_definition_even_where_that_overflows_f32() {
        let scores = [200.0, 202.5, 199.0];
        let powers = scores.map(|score| libm::exp(f64::from(score)));
        let softmax = Softmax::new(&scores);
        let mut written = [0.0; 3];
        softmax.write(&mut written);
        for class in 0..scores.len() {
            let expected = (powers[class] / powers.iter().sum::<f64>()) as f32;
            assert!((written[class] - expected).abs() < 1e-6);
            assert!((softmax.confidences(None)(class) - expected).abs() < 1e-6);
        }
    }

    #[test]
    fn a_named_winner_is_strictly_the_likeliest() {
        let softmax = Softmax::new(&[1.0, 0.99]);
        let confidence_of = softmax.confidences(Some(1));
        assert!(confidence_of(1) > confidence_of(0));
    }
}
