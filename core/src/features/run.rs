//! What a feature set works on: neighbouring samples of one row.

use super::lattice::Lattice;
use crate::base::slices::{Slice, certain, divisor};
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
    #[inline(always)]
    pub fn row(&self, offset: isize) -> &'a [u16] {
        let slot = (self.centre + self.depth).wrapping_add_signed(offset) % divisor(self.depth);
        self.ring.part(slot * self.width..(slot + 1) * self.width)
    }

    /// Rows `step` apart, from the one `above` rows above the samples, without their first `skip`
    /// entries. Each runs on to the end of the ring.
    #[inline(never)]
    pub fn four_rows(&self, above: usize, step: usize, skip: usize) -> [&'a [u16]; 4] {
        let (mut start, mut rows) =
            ((self.centre + self.depth - above) * self.width + skip, [self.ring; 4]);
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
    pub block: &'a mut [PairLane],
    /// The place of the first sample in the block.
    pub start: usize,
}

impl Run<'_> {
    /// Sets one feature of the `sample`th sample.
    #[inline(always)]
    pub fn set(&mut self, sample: usize, feature: usize, value: i32) {
        let place = (self.start + sample) % BLOCK;
        certain(
            self.block.get_mut(feature / 2).map(|pair| pair.0[place][feature % 2] = value as i16),
        )
    }

    /// The samples' places for features `2 * pair` and the next.
    #[inline(always)]
    pub fn pair(&mut self, pair: usize) -> &mut [[i16; 2]] {
        let places = self.start..self.start + self.columns.len();
        certain(self.block.get_mut(pair).and_then(|pair| pair.0.get_mut(places)))
    }

    /// Those of two pairs, of which `first` is the earlier.
    #[inline(always)]
    pub fn two_pairs(&mut self, first: usize, second: usize) -> [&mut [[i16; 2]]; 2] {
        let all: &mut [[i16; 2]] = bytemuck::must_cast_slice_mut(self.block);
        let (front, back) = all.cut_mut(second * BLOCK + self.start);
        let len = self.columns.len();
        [front.cut_mut(first * BLOCK + self.start).1.cut_mut(len).0, back.cut_mut(len).0]
    }
}
