//! How many independent frames a capture is worth.
//!
//! A hundred frames of one sitting show far less than a hundred unrelated pictures do. That decides
//! how far an estimate can be trusted, and how much stranger tomorrow's frames may be.

use std::collections::HashSet;

use crate::base::evaluation::wilson_interval;
use crate::data::training_set::TrainingSet;

/// With this many independent frames, later ones may lie twice as far out as the held-out ones.
const FRAMES_FOR_DOUBLE: f32 = 60.0;
const MAX_ALLOWANCE: f32 = 2.2;

/// The effective number of frames, given a description of each example of the set.
///
/// Within a class, consecutive frames are taken for an autoregressive series, of which `n` with
/// correlation `r` are worth `n (1 - r) / (1 + r)`. No class is worth more than its groups.
pub fn independent_frames<'a, T: Copy + Into<f32> + 'a>(
    set: &TrainingSet,
    description: impl Fn(usize) -> &'a [T],
) -> f32 {
    let mut frames_of_class = vec![Vec::new(); set.labels.len()];
    for (index, example) in set.examples.iter().enumerate().filter(|(_, it)| !it.is_augmented()) {
        frames_of_class[example.class].push(index);
    }
    let worth = |frames: &Vec<usize>| {
        let groups = HashSet::<_>::from_iter(frames.iter().map(|&index| set.examples[index].group));
        let correlation =
            serial_correlation(&Vec::from_iter(frames.iter().map(|&it| description(it))));
        let worth = frames.len() as f32 * (1.0 - correlation) / (1.0 + correlation);
        worth.max(1.0).min(groups.len() as f32)
    };
    frames_of_class.iter().map(worth).sum()
}

/// The range in which the accuracy on another capture of the same size is likely to fall.
pub fn accuracy_range(accuracy: f64, independent_frames: f32) -> [f64; 2] {
    // Both captures are samples, so their difference has twice the variance of one.
    wilson_interval(accuracy, f64::from(independent_frames) / 2.0)
}

/// The factor by which a novelty threshold is widened, for what the capture did not show.
pub fn drift_allowance(independent_frames: f32) -> f32 {
    (1.0 + FRAMES_FOR_DOUBLE / independent_frames).min(MAX_ALLOWANCE)
}

/// The correlation of consecutive vectors, from 0 to 1: one less the ratio of the squared distance
/// between neighbours to that between any two.
fn serial_correlation<T: Copy + Into<f32>>(series: &[&[T]]) -> f32 {
    let count = series.len() as f64;
    let mut of_neighbours = 0.0;
    let mut scatter = 0.0;
    let mut sums = vec![0.0; series.first().map_or(0, |first| first.len())];
    for (index, vector) in series.iter().enumerate() {
        let previous = series[index.saturating_sub(1)];
        for ((sum, &value), &previous) in sums.iter_mut().zip(*vector).zip(previous) {
            let [value, previous] = [value, previous].map(|it| f64::from(it.into()));
            of_neighbours += (value - previous).powi(2);
            scatter += value * value;
            *sum += value;
        }
    }
    scatter -= sums.iter().map(|sum| sum * sum).sum::<f64>() / count;
    if scatter > 0.0 { (1.0 - of_neighbours / (2.0 * scatter)).clamp(0.0, 1.0) as f32 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    #[test]
    fn the_correlation_of_an_autoregressive_series_is_recovered() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for expected in [0.0, 0.5, 0.9] {
            let mut state = [0.0f32; 8];
            let series = Vec::from_iter((0..2000).map(|_| {
                state = state.map(|value| expected * value + rng.random_range(-1.0..1.0));
                state.map(|value| value + 100.0)
            }));
            let found = super::serial_correlation(&Vec::from_iter(series.iter().map(|it| &it[..])));
            assert!((found - expected).abs() < 0.03, "{found} for {expected}");
        }
    }
}
