//! Finding frames that show the same thing. There are three degrees:
//!
//! - *exact duplicates* have the same pixels;
//! - *near-duplicates* differ only by a sensor's noise, as when a camera is left running;
//! - frames of a *burst* differ by far less than unrelated frames do, though something may move.
//!
//! The last two are looked for among recent frames, in the order of capture.

use std::collections::{HashMap, VecDeque};

use covarium_core::Size;
use rayon::prelude::*;

/// How many frames back a burst is looked for.
const BURST_REACH: usize = 24;
/// Frames are one burst if their squared difference is under this share of their variance. For
/// unrelated frames the share is about 2.
const BURST_DIFFERENCE: f32 = 0.1;
/// Every so many bytes are enough to find a burst. Being prime, it favours no channel or column.
const BURST_STRIDE: usize = 7;

/// How many different frames back a near-duplicate is looked for.
const NEAR_DUPLICATE_REACH: usize = 8;
/// Noise averages out over a block of this many pixels a side, and an object does not.
const BLOCK_SIDE: usize = 6;
/// No block's mean differs by more than this many of the deviations that noise would give it.
const MAX_DEVIATIONS: f32 = 6.0;
/// The variance of the difference is under this share of the two frames' variances together. For
/// unrelated frames the share is 1.
const MAX_NOISE_SHARE: f32 = 0.7;

/// The indices `[earlier, later]` of each frame that repeats an earlier one exactly, paired with
/// the latest such.
pub fn exact_duplicates<'a>(
    frames: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = [usize; 2]> {
    let mut latest = HashMap::new();
    frames.enumerate().filter_map(move |(index, frame)| Some([latest.insert(frame, index)?, index]))
}

/// The indices `[earlier, later]` of frames that are in one burst.
pub fn bursts(frames: &[&[u8]]) -> Vec<[usize; 2]> {
    let pairs_ending_at = |later: usize| {
        let limit = burst_limit(frames[later]);
        let is_close = move |&earlier: &usize| {
            (squared_difference(frames[later], frames[earlier], BURST_STRIDE) as f32) < limit
        };
        let recent = later.saturating_sub(BURST_REACH)..later;
        recent.filter(is_close).map(move |earlier| [earlier, later])
    };
    (0..frames.len()).into_par_iter().flat_map_iter(pairs_ending_at).collect()
}

/// For each frame, the index of the first frame that it is an exact or near-duplicate of. That is
/// its own index if it repeats none.
pub fn originals(frames: &[&[u8]], size: Size) -> Vec<usize> {
    let summaries: Vec<_> = frames.par_iter().map(|frame| Blocks::new(frame, size)).collect();
    let mut originals = Vec::from_iter(0..frames.len());
    for [earlier, later] in exact_duplicates(frames.iter().copied()) {
        originals[later] = originals[earlier];
    }
    let mut recent = VecDeque::<usize>::new();
    for (index, own) in summaries.iter().enumerate() {
        if originals[index] != index {
            originals[index] = originals[originals[index]];
        } else if let Some(&earlier) =
            recent.iter().find(|&&it| own.differs_by_noise(&summaries[it]))
        {
            originals[index] = earlier;
        } else {
            recent.push_front(index);
            recent.truncate(NEAR_DUPLICATE_REACH);
        }
    }
    originals
}

/// The sum of the squared differences of every `stride`th byte.
fn squared_difference(a: &[u8], b: &[u8], stride: usize) -> i64 {
    a.iter().zip(b).step_by(stride).map(|(&a, &b)| i64::from(a.abs_diff(b)).pow(2)).sum()
}

/// The squared difference under which another frame is in this one's burst.
fn burst_limit(frame: &[u8]) -> f32 {
    let levels = frame.iter().step_by(BURST_STRIDE).map(|&level| i64::from(level));
    let count = levels.len() as i64;
    let sum: i64 = levels.clone().sum();
    let scatter = levels.map(|level| level * level).sum::<i64>() - sum * sum / count;
    // The differences of neighbouring samples leave out a tint or a slope, which unrelated frames
    // may share.
    let texture = squared_difference(frame, &frame[3 * BURST_STRIDE..], BURST_STRIDE);
    BURST_DIFFERENCE * scatter.min(texture / 2) as f32
}

/// A frame, summed up over square blocks.
struct Blocks<'a> {
    frame: &'a [u8],
    /// The mean of each channel of each block.
    means: Vec<f32>,
    /// The mean variance within a block.
    variance: f32,
}

impl<'a> Blocks<'a> {
    fn new(frame: &'a [u8], size: Size) -> Self {
        const AREA: f32 = (BLOCK_SIDE * BLOCK_SIDE) as f32;
        let channels = frame.len() / size.area();
        let row_len = usize::from(size.width) * channels;
        let block_starts = (0..=row_len - BLOCK_SIDE * channels).step_by(BLOCK_SIDE * channels);
        let mut means = Vec::new();
        let mut variance = 0.0;
        for band in frame.chunks_exact(BLOCK_SIDE * row_len) {
            for start in block_starts.clone().flat_map(|block| block..block + channels) {
                let rows = band.chunks_exact(row_len);
                let levels =
                    rows.flat_map(|row| row[start..].iter().step_by(channels).take(BLOCK_SIDE));
                let levels = levels.map(|&level| f32::from(level));
                let mean = levels.clone().sum::<f32>() / AREA;
                variance += levels.map(|level| level * level).sum::<f32>() / AREA - mean * mean;
                means.push(mean);
            }
        }
        Self { frame, variance: variance / means.len() as f32, means }
    }

    fn differs_by_noise(&self, other: &Self) -> bool {
        let gaps = self.means.iter().zip(&other.means).map(|(a, b)| (a - b).abs());
        let widest_gap = gaps.fold(0.0, f32::max);
        let explains_gaps = |noise_variance: f32| {
            widest_gap <= 1.0 + MAX_DEVIATIONS * noise_variance.sqrt() / BLOCK_SIDE as f32
        };
        let max_noise = MAX_NOISE_SHARE * (self.variance + other.variance);
        // Most pairs fail on their blocks, before their pixels are compared.
        if !explains_gaps(max_noise) {
            return false;
        }
        let noise = squared_difference(self.frame, other.frame, 1) as f32 / self.frame.len() as f32;
        noise <= max_noise && explains_gaps(noise)
    }
}
