//! Finding frames that show the same thing, whatever the order of their names.

use std::collections::HashMap;

use covarium_core::Size;
use rayon::prelude::*;

/// How many frames back a near-duplicate is looked for, which keeps the time linear.
const REACH: usize = 2048;
/// Of those, this many with the most similar thumbnails are examined.
const CANDIDATES: usize = 4;
/// A thumbnail has this many pixels a side.
const THUMBNAIL_SIDE: usize = 8;

/// Noise averages out over a block of this many pixels a side, and an object does not.
const BLOCK_SIDE: usize = 6;
/// No block's mean differs by more than this many of the deviations that noise would give it.
const MAX_DEVIATIONS: f32 = 6.0;
/// The variance of the difference is under this share of the two frames' variances together. For
/// unrelated frames the share is 1.
const MAX_NOISE_SHARE: f32 = 0.7;

/// A shaking camera moves a frame by up to this many pixels.
const MAX_SHAKE: usize = 2;
/// Shaken frames differ, once aligned, by under this share of what a frame differs from itself
/// when it is moved well out of line. For unrelated frames the share is 1 or more.
const MAX_SHAKE_SHARE: f32 = 0.15;

/// How alike two frames must be to count as near-duplicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// They differ only by a sensor's noise, as when a camera is left running.
    Noise,
    /// They may also be shifted a little, as in a burst from a hand-held camera.
    Shake,
}

/// The indices `[earlier, later]` of each frame that repeats an earlier one exactly, paired with
/// the latest such.
pub fn exact_duplicates<'a>(
    frames: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = [usize; 2]> {
    let mut latest = HashMap::new();
    frames.enumerate().filter_map(move |(index, frame)| Some([latest.insert(frame, index)?, index]))
}

/// For each frame, the index of the earlier frame that it is an exact or near-duplicate of, or else
/// its own.
///
/// A frame is compared with the original and not with its duplicates. A slow video would otherwise
/// be one chain, though its ends show different things.
pub fn originals(frames: &[&[u8]], size: Size, tolerance: Tolerance) -> Vec<usize> {
    let summaries: Vec<_> = frames.par_iter().map(|frame| Summary::new(frame, size)).collect();
    let candidates: Vec<_> =
        (0..frames.len()).into_par_iter().map(|index| nearest_earlier(&summaries, index)).collect();
    let exact = HashMap::<_, _>::from_iter(
        exact_duplicates(frames.iter().copied()).map(|[earlier, later]| (later, earlier)),
    );
    let mut originals: Vec<usize> = Vec::with_capacity(frames.len());
    for (index, own) in summaries.iter().enumerate() {
        let is_alike = |&earlier: &usize| {
            own.differs_by_noise(&summaries[earlier])
                || (tolerance == Tolerance::Shake && own.is_shaken(&summaries[earlier]))
        };
        let original = match exact.get(&index) {
            Some(&earlier) => Some(originals[earlier]),
            None => candidates[index].iter().map(|&earlier| originals[earlier]).find(is_alike),
        };
        originals.push(original.unwrap_or(index));
    }
    originals
}

/// The earlier frames whose thumbnails are nearest to this one's, the nearest first.
fn nearest_earlier(summaries: &[Summary], index: usize) -> Vec<usize> {
    let own = &summaries[index].thumbnail;
    let distance =
        |earlier: usize| (squared_difference(own, &summaries[earlier].thumbnail), earlier);
    let mut earlier = Vec::from_iter((index.saturating_sub(REACH)..index).map(distance));
    if earlier.len() > CANDIDATES {
        earlier.select_nth_unstable(CANDIDATES);
        earlier.truncate(CANDIDATES);
    }
    earlier.sort_unstable();
    earlier.into_iter().map(|(_, earlier)| earlier).collect()
}

/// Of rows no longer than a model's frame has, so that the sum cannot overflow.
fn squared_difference(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

/// A frame, with the figures that it is compared by.
struct Summary<'a> {
    frame: &'a [u8],
    size: Size,
    thumbnail: Vec<u8>,
    /// The mean of each channel of each block.
    block_means: Vec<f32>,
    /// The mean variance within a block.
    variance: f32,
}

impl<'a> Summary<'a> {
    fn new(frame: &'a [u8], size: Size) -> Self {
        let [width, height] = [size.width, size.height].map(usize::from);
        let channels = frame.len() / size.area();
        // The mean and the variance of each channel of each tile.
        let tiles = |tile_width: usize, tile_height: usize| {
            let bands = frame.chunks_exact(tile_height * width * channels);
            bands.flat_map(move |band| {
                let tiles = (0..width / tile_width).map(move |tile| tile * tile_width * channels);
                tiles.flat_map(move |start| start..start + channels).map(move |start| {
                    let rows = band.chunks_exact(width * channels);
                    let levels =
                        rows.flat_map(|row| row[start..].iter().step_by(channels).take(tile_width));
                    mean_and_variance(levels.copied(), tile_width * tile_height)
                })
            })
        };
        let thumbnail = tiles(width / THUMBNAIL_SIDE, height / THUMBNAIL_SIDE);
        let (block_means, variances): (Vec<_>, Vec<_>) = tiles(BLOCK_SIDE, BLOCK_SIDE).unzip();
        Self {
            frame,
            size,
            thumbnail: thumbnail.map(|(mean, _)| mean.round() as u8).collect(),
            variance: variances.iter().sum::<f32>() / variances.len() as f32,
            block_means,
        }
    }

    fn differs_by_noise(&self, other: &Self) -> bool {
        let gaps = self.block_means.iter().zip(&other.block_means).map(|(a, b)| (a - b).abs());
        let widest_gap = gaps.fold(0.0, f32::max);
        let explains_gaps = |noise_variance: f32| {
            widest_gap <= 1.0 + MAX_DEVIATIONS * noise_variance.sqrt() / BLOCK_SIDE as f32
        };
        let max_noise = MAX_NOISE_SHARE * (self.variance + other.variance);
        // Most pairs fail on their blocks, before their pixels are compared.
        if !explains_gaps(max_noise) {
            return false;
        }
        let noise = self.difference(other, [0, 0], [0, 0], 1, max_noise);
        noise <= max_noise && explains_gaps(noise)
    }

    fn is_shaken(&self, other: &Self) -> bool {
        // Every third row is enough.
        const ROW_STEP: usize = 3;
        let out_of_line = self.difference(self, [0, 0], [2 * MAX_SHAKE + 1; 2], ROW_STEP, f32::MAX);
        let limit = MAX_SHAKE_SHARE * out_of_line;
        let mut shifts = (0..=2 * MAX_SHAKE).flat_map(|x| (0..=2 * MAX_SHAKE).map(move |y| [x, y]));
        shifts.any(|shift| self.difference(other, [MAX_SHAKE; 2], shift, ROW_STEP, limit) < limit)
    }

    /// The mean squared difference of two frames, each from a corner `[x, y]` of its own. Once that
    /// is sure to exceed `limit`, any value above the limit is returned.
    fn difference(
        &self,
        other: &Self,
        own: [usize; 2],
        others: [usize; 2],
        step: usize,
        limit: f32,
    ) -> f32 {
        let channels = self.frame.len() / self.size.area();
        let row_len = usize::from(self.size.width) * channels;
        let rows = |frame: &'a [u8], [x, y]: [usize; 2]| {
            frame.chunks_exact(row_len).skip(y).step_by(step).map(move |row| &row[x * channels..])
        };
        let pairs = rows(self.frame, own).zip(rows(other.frame, others));
        let count = (pairs.len() * (row_len - channels * own[0].max(others[0]))) as f32;
        let mut sum = 0.0;
        for (a, b) in pairs {
            sum += squared_difference(a, b) as f32;
            if sum / count > limit {
                break;
            }
        }
        sum / count
    }
}

fn mean_and_variance(levels: impl Iterator<Item = u8>, count: usize) -> (f32, f32) {
    let add = |[sum, squares]: [u32; 2], level: u32| [sum + level, squares + level * level];
    let [mean, mean_square] =
        levels.map(u32::from).fold([0; 2], add).map(|total| total as f32 / count as f32);
    (mean, mean_square - mean * mean)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const SIZE: Size = Size::new(32, 24);

    /// A noisy window into the scene that has this seed.
    fn shot(scene: u64, [left, top]: [usize; 2], noise: &mut ChaCha8Rng) -> Vec<u8> {
        let mut rng = ChaCha8Rng::seed_from_u64(scene);
        let scene = Vec::from_iter((0..64 * 64).map(|_| rng.random_range(20..230)));
        let pixels = (0..SIZE.area()).map(|at| scene[(top + at / 32) * 64 + left + at % 32]);
        pixels.map(|level: u8| level + noise.random_range(0..6)).collect()
    }

    fn originals_of(shots: &[(u64, [usize; 2])], tolerance: Tolerance) -> Vec<usize> {
        let mut noise = ChaCha8Rng::seed_from_u64(99);
        let frames = Vec::from_iter(shots.iter().map(|&(scene, at)| shot(scene, at, &mut noise)));
        originals(&Vec::from_iter(frames.iter().map(Vec::as_slice)), SIZE, tolerance)
    }

    #[test]
    fn noisy_and_shaken_frames_are_found_in_any_order() {
        let shots = [(1, [5, 5]), (2, [5, 5]), (3, [5, 5]), (2, [6, 4]), (1, [5, 5]), (1, [3, 6])];
        assert_eq!(originals_of(&shots, Tolerance::Noise), [0, 1, 2, 3, 0, 5]);
        assert_eq!(originals_of(&shots, Tolerance::Shake), [0, 1, 2, 1, 0, 0]);
    }

    #[test]
    fn a_slow_pan_is_not_one_chain() {
        let pan = Vec::from_iter((0..9).map(|left| (1, [left, 0])));
        assert_eq!(originals_of(&pan, Tolerance::Shake), [0, 0, 0, 3, 3, 3, 6, 6, 6]);
    }
}
