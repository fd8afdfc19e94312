//! Telling pure noise from the training frames.
//!
//! A sensor that has lost its clock or its light delivers noise, which can pass for the finest of
//! the textures. So the trainer makes some, and fits a function to find it.

use covarium_core::View;
use covarium_core::classifier::recentre;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::pls::Pls;
use super::table::OwnedTable;

const NOISE_FRAMES: usize = 48;
/// Training frames that are enough to fit against.
const ORDINARY_FRAMES: usize = 1000;
const COMPONENTS: usize = 16;
/// On a scale from 0 for training frames to 1 for noise, noise starts here at the earliest.
const LEAST_EDGE: f32 = 0.5;
/// It also starts this many times beyond the noisiest training frame, which may itself be noise.
const MARGIN: f32 = 1.1;

/// Frames of independent pixels, from faint noise to the full range.
pub fn frames(view: &View, seed: u64) -> Vec<Vec<u8>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let frame = |index: usize| {
        let reach: u8 = if index.is_multiple_of(3) { 127 } else { rng.random_range(24..=127) };
        let middle = rng.random_range(reach..=u8::MAX - reach);
        // Half of a colour model's frames have the same noise in every channel.
        let repeats = if index.is_multiple_of(2) { 1 } else { view.channels() };
        let levels = (0..view.size.area() * view.channels() / repeats)
            .map(|_| rng.random_range(middle - reach..=middle + reach));
        levels.flat_map(|level| std::iter::repeat_n(level, repeats)).collect()
    };
    (0..NOISE_FRAMES).map(frame).collect()
}

/// A function that is 0 where noise starts, and negative on every training frame. `embeddings` have
/// been moved to `centre`, and `noise` has not.
pub fn detector(embeddings: &[Vec<i16>], mut noise: Vec<Vec<i16>>, centre: &[i16]) -> OwnedTable {
    noise.iter_mut().for_each(|embedding| recentre(embedding, centre.iter().copied()));
    let mut points: Vec<_> =
        embeddings.iter().step_by(embeddings.len().div_ceil(ORDINARY_FRAMES)).cloned().collect();
    let counts = [points.len(), noise.len()];
    points.extend(noise);
    let classes: Vec<_> = (0..points.len()).map(|row| usize::from(row >= counts[0])).collect();
    // Most of the weight is on the training frames, which must all stay near 0.
    let weights = classes.iter().map(|&class| [0.9, 0.1][class] / counts[class] as f32).collect();
    let pls = &Pls::fit(&points, &classes, 2, &[weights], COMPONENTS)[0];
    let (weights, offsets) = pls.regressions(&[1e-3])[0].coefficients();
    let shifted = |by: f32| {
        OwnedTable::linear(weights.subrows(1, 1), &faer::col![offsets[1] - f64::from(by)])
    };

    let plain = shifted(0.0);
    let values = embeddings.iter().flat_map(|embedding| plain.table().evaluate(embedding).next());
    shifted(LEAST_EDGE.max(MARGIN * values.fold(0.0, f32::max)))
}
