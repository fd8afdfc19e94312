//! What a feature set works on: neighbouring samples of one row.

use super::grid::Grid;
use crate::kernels::{BLOCK, PairLane};

/// The last few rows of a frame, in a ring. Rows and columns are counted from the corner of the
/// frame's margin, which repeats the pixels at its edge.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub ring: &'a [u16],
    pub width: usize,
    pub depth: usize,
    /// The slot of the row on which the samples lie.
    pub centre: usize,
}

impl<'a> History<'a> {
    /// The row `offset` rows below the samples.
    pub fn row(&self, offset: isize) -> &'a [u16] {
        let slot = (self.centre + self.depth).wrapping_add_signed(offset) % self.depth;
        &self.ring[slot * self.width..][..self.width]
    }
}

/// Samples to be described, and the place for their features.
pub(super) struct Run<'a> {
    pub grid: &'a Grid,
    pub row: usize,
    pub columns: &'a [u16],
    /// The samples' own pixels: a byte each, or three in colour.
    pub pixels: &'a [u8],
    pub colour: bool,
    pub block: &'a mut [PairLane],
    /// The place of the first sample in the block.
    pub start: usize,
}

impl Run<'_> {
    /// Sets one feature of the `sample`th sample.
    #[inline(always)]
    pub fn set(&mut self, sample: usize, feature: usize, value: i32) {
        Sample { block: self.block, place: (self.start + sample) % BLOCK }.set(feature, value);
    }

    /// Visits each sample with its item. For a fixed feature below `features`, setting it then
    /// needs no bounds check.
    #[inline(always)]
    pub fn for_each<T>(&mut self, items: &[T], features: usize, mut visit: impl FnMut(Sample, &T)) {
        let block = &mut self.block[..features.div_ceil(2)];
        for (place, item) in (self.start..).zip(items) {
            visit(Sample { block, place: place % BLOCK }, item);
        }
    }
}

/// One sample's place in a block.
pub(super) struct Sample<'a> {
    block: &'a mut [PairLane],
    place: usize,
}

impl Sample<'_> {
    #[inline(always)]
    pub fn set(&mut self, feature: usize, value: i32) {
        self.block[feature / 2].0[self.place][feature % 2] = value as i16;
    }
}
