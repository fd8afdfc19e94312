//! Frames that differ from an earlier one by nothing but a sensor's noise. A camera that is left
//! running gives long runs of them, which would each be taken for a group.

use std::collections::{HashMap, VecDeque};

use rayon::prelude::*;

use crate::TrainingSet;

/// The latest different frames that a frame is compared with, in the order of names.
const REACH: usize = 8;
/// Noise averages out over a block of this many pixels a side, and an object does not.
const BLOCK: usize = 6;
/// No block's mean differs by more than this many of the deviations that noise would give it.
const DEVIATIONS: f32 = 6.0;
/// The difference's variance is under this share of the two frames' together. For unrelated frames
/// it is 1.
const MOST_NOISE: f32 = 0.7;

struct Summary<'a> {
    frame: &'a [u8],
    /// The mean of each block's channel.
    blocks: Vec<f32>,
    variance: f32,
}

impl<'a> Summary<'a> {
    fn new(frame: &'a [u8], set: &TrainingSet) -> Self {
        let (channels, width) = (frame.len() / set.size.area(), usize::from(set.size.width));
        let (mut blocks, mut variance) = (Vec::new(), 0.0);
        for band in frame.chunks_exact(BLOCK * width * channels) {
            for start in (0..width / BLOCK * channels)
                .map(|at| at / channels * BLOCK * channels + at % channels)
            {
                let rows = band.chunks_exact(width * channels);
                let levels = rows
                    .flat_map(|row| row[start..].iter().step_by(channels).take(BLOCK))
                    .map(|&level| f32::from(level));
                let (sum, squares) = levels.fold((0.0, 0.0), |(sum, squares), level| {
                    (sum + level, squares + level * level)
                });
                let mean = sum / (BLOCK * BLOCK) as f32;
                blocks.push(mean);
                variance += squares / (BLOCK * BLOCK) as f32 - mean * mean;
            }
        }
        Self { frame, variance: variance / blocks.len() as f32, blocks }
    }

    fn repeats(&self, other: &Self) -> bool {
        let widest =
            self.blocks.iter().zip(&other.blocks).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        let allows = |noise: f32| widest <= 1.0 + DEVIATIONS * noise.sqrt() / BLOCK as f32;
        let most = MOST_NOISE * (self.variance + other.variance);
        allows(most) && {
            let squares: u64 = self
                .frame
                .iter()
                .zip(other.frame)
                .map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2))
                .sum();
            let noise = squares as f32 / self.frame.len() as f32;
            noise <= most && allows(noise)
        }
    }
}

/// For each frame, the earlier one that it repeats, or else itself.
pub fn firsts(set: &TrainingSet) -> Vec<usize> {
    let summaries: Vec<_> =
        set.examples.par_iter().map(|example| Summary::new(&example.frame, set)).collect();
    let (mut recent, mut identical) = (VecDeque::<usize>::new(), HashMap::new());
    let first = |(index, own): (usize, &Summary<'_>)| {
        *identical.entry(set.examples[index].frame.clone()).or_insert_with(|| {
            recent.iter().copied().find(|&earlier| own.repeats(&summaries[earlier])).unwrap_or_else(
                || {
                    recent.push_front(index);
                    recent.truncate(REACH);
                    index
                },
            )
        })
    };
    summaries.iter().enumerate().map(first).collect()
}
