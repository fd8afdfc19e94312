//! From scores to probabilities.

use covarium_cluster::exp_minus;

/// Replaces scores by probabilities in proportion to `exp(inverse_temperature * score)`. With a
/// negative inverse temperature the scores are distances, and the nearest is the likeliest.
pub fn softmax(scores: &mut [f32], inverse_temperature: f32) {
    let likelier = if inverse_temperature < 0.0 { f32::min } else { f32::max };
    let best = scores.iter().copied().reduce(likelier).unwrap_or(0.0);
    for score in &mut *scores {
        *score = exp_minus((best - *score) * inverse_temperature);
    }
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|odds| *odds /= total);
}

#[cfg(test)]
mod tests {
    #[test]
    fn odds_are_exponential_in_the_difference_of_scores_however_large_they_are() {
        for (inverse_temperature, expected) in [(1.0, [0.2, 0.8]), (-0.5, [2.0 / 3.0, 1.0 / 3.0])] {
            let mut scores = [1000.0, 1000.0 + f32::ln(4.0)];
            super::softmax(&mut scores, inverse_temperature);
            assert!(
                scores.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-4)
            );
        }
    }
}
