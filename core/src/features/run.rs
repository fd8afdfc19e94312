//! What a feature set works on: neighbouring samples of one row.

use super::lattice::Lattice;
use crate::base::part::Part;
use crate::base::slices::{Slice, certain, divisor};
use crate::kernels::{BLOCK, PairLane};

/// The last few rows of a frame, in a ring. Rows and columns are counted from the corner of the
/// frame's margin, which repeats the pixels at its edge.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub ring: &'a [u16],
    pub width: usize,
    pub depth: usize,
    /// The ring's index of the row on which the samples lie.
    pub centre: usize,
}

impl<'a> History<'a> {
    /// The row `offset` rows below the samples.
    #[inline(always)]
    pub fn row(&self, offset: isize) -> &'a [u16] {
        let slot = (self.centre + self.depth).wrapping_add_signed(offset) % divisor(self.depth);
        self.ring.part(slot * self.width..(slot + 1) * self.width)
    }

    /// Four rows that lie `step` apart, starting `above` rows above the samples. Each slice starts
    /// `skip` entries into its row, and runs on to the end of the ring.
    #[inline(never)]
    pub fn four_rows(&self, above: usize, step: usize, skip: usize) -> [&'a [u16]; 4] {
        let mut start = (self.centre + self.depth - above) * self.width + skip;
        let mut rows = [self.ring; 4];
        for row in &mut rows {
            start = start.checked_sub(self.ring.len()).unwrap_or(start);
            *row = self.ring.cut(start).1;
            start += step * self.width;
        }
        rows
    }
}

/// Samples to be described, and the place for their features.
pub(super) struct Run<'a> {
    pub lattice: &'a Lattice,
    pub row: usize,
    pub columns: &'a [u16],
    /// The samples' own pixels: a byte each, or three in colour.
    pub pixels: &'a [u8],
    pub colour: bool,
    /// For a set with spots, the summed tints around each sample. Otherwise it is empty.
    pub surrounds: &'a [[i16; 2]],
    pub block: &'a mut [PairLane],
    /// The index in the block of the first sample.
    pub start: usize,
}

impl Run<'_> {
    #[inline(always)]
    pub fn has_spots(&self) -> bool {
        Part::Colour.is_built() && !self.surrounds.is_empty()
    }

    /// Sets one feature of the `sample`th sample.
    #[inline(always)]
    pub fn set(&mut self, sample: usize, feature: usize, value: i32) {
        let place = (self.start + sample) % BLOCK;
        certain(
            self.block.get_mut(feature / 2).map(|pair| pair.0[place][feature % 2] = value as i16),
        )
    }

    /// Where the samples' features `2 * pair` and `2 * pair + 1` are written.
    #[inline(always)]
    pub fn pair(&mut self, pair: usize) -> &mut [[i16; 2]] {
        let places = self.start..self.start + self.columns.len();
        certain(self.block.get_mut(pair).and_then(|pair| pair.0.get_mut(places)))
    }

    /// [`pair`](Self::pair) for two pairs at once. `first` must be less than `second`.
    #[inline(always)]
    pub fn two_pairs(&mut self, first: usize, second: usize) -> [&mut [[i16; 2]]; 2] {
        let all: &mut [[i16; 2]] = bytemuck::must_cast_slice_mut(self.block);
        let (front, back) = all.cut_mut(second * BLOCK + self.start);
        let len = self.columns.len();
        [front.cut_mut(first * BLOCK + self.start).1.cut_mut(len).0, back.cut_mut(len).0]
    }
}
