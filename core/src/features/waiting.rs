//! What is kept of each sample while the rows below it are still to come.

use core::ops::Range;

use super::lattice::{Cursor, Lattice};
use super::{View, spots};
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::{Slice, clear, divisor};
use crate::kernels::CORNER_REACH;
use crate::pixels::Row;

/// The samples' own pixels and their surrounds, each in a ring of rows.
#[derive(Clone, Debug)]
pub(super) struct Waiting {
    layout: Layout,
    channels: usize,
    /// The next samples whose pixels are to be kept.
    own_row: Cursor,
    /// The next whose upper corners are to be added, and the next whose lower ones are.
    corner_rows: [Cursor; 2],
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    columns: Buffer<u16>,
    pixels: Buffer<u8>,
    surrounds: Buffer<[i16; 2]>,
    ranges: Buffer<[u8; 2]>,
}

/// A [`Waiting`]'s memory.
pub(super) struct Samples<'w> {
    /// The sampled columns.
    pub columns: &'w mut [u16],
    pub pixels: &'w mut [u8],
    /// Empty unless the set has spots.
    pub surrounds: &'w mut [[i16; 2]],
    /// The darkest and the brightest sample of each cell.
    pub ranges: &'w mut [[u8; 2]],
}

impl Waiting {
    pub const fn new(view: &View, lattice: &Lattice) -> Self {
        let Lattice { columns, rows, .. } = lattice;
        let wait = view.features.reach() + 1;
        let surround_rows =
            if view.has_spots() { rows.most_within(CORNER_REACH + wait) } else { 0 };
        let layout = Layout {
            columns: Buffer::new(columns.count),
            pixels: Buffer::new(rows.most_within(wait) * columns.count * view.channels()),
            surrounds: Buffer::new(surround_rows * columns.count),
            ranges: Buffer::new(view.cells.area()),
        };
        Self {
            layout,
            channels: view.channels(),
            own_row: Cursor::NONE,
            corner_rows: [Cursor::NONE; 2],
        }
    }

    pub const fn words(&self) -> usize {
        let Layout { columns, pixels, surrounds, ranges } = self.layout;
        columns.words() + pixels.words() + surrounds.words() + ranges.words()
    }

    #[inline(never)]
    pub fn take<'w>(&self, mut memory: &'w mut [u64]) -> Samples<'w> {
        Samples {
            columns: self.layout.columns.take(&mut memory),
            pixels: self.layout.pixels.take(&mut memory),
            surrounds: self.layout.surrounds.take(&mut memory),
            ranges: self.layout.ranges.take(&mut memory),
        }
    }

    /// Gets ready for a frame's first row.
    pub fn start(&mut self, lattice: &Lattice, memory: &mut [u64]) {
        let samples = self.take(memory);
        for (index, column) in samples.columns.iter_mut().enumerate() {
            *column = lattice.columns.position(index) as u16;
        }
        samples.ranges.fill([u8::MAX, 0]);
        self.own_row = Cursor::new(&lattice.rows, 0);
        if Part::Colour.is_built() && !samples.surrounds.is_empty() {
            self.corner_rows = [self.own_row; 2];
        }
    }

    /// Keeps what samples need of the frame's row number `row`, whose brightness is `levels`.
    #[inline(always)]
    pub fn keep(
        &mut self,
        lattice: &Lattice,
        memory: &mut [u64],
        row: usize,
        pixels: Row,
        levels: &[u8],
    ) {
        let rows = &lattice.rows;
        if let Some(index) = self.own_row.next_before(rows, row + 1) {
            self.keep_pixels(lattice, memory, index, pixels, levels);
        }
        if Part::Colour.is_built() {
            // The first row and the last stand in for those beyond them.
            while let Some(index) = self.corner_rows[0].next_before(rows, row + 1 + CORNER_REACH) {
                self.add_corners(memory, index, true, pixels);
            }
            let end =
                if row + 1 == rows.len { rows.len } else { (row + 1).saturating_sub(CORNER_REACH) };
            while let Some(index) = self.corner_rows[1].next_before(rows, end) {
                self.add_corners(memory, index, false, pixels);
            }
        }
    }

    pub fn channels(&self) -> usize {
        if Part::Colour.is_built() { self.channels } else { 1 }
    }

    #[inline(never)]
    fn keep_pixels(
        &self,
        lattice: &Lattice,
        memory: &mut [u64],
        index: usize,
        pixels: Row,
        levels: &[u8],
    ) {
        let samples = self.take(memory);
        let slot = slot(samples.pixels.len(), index, samples.columns.len() * self.channels());
        pixels.copy_columns(samples.columns, samples.pixels.part_mut(slot));

        let cell_row = index / divisor(lattice.rows.per_cell());
        for (across, columns) in samples.columns.pieces(lattice.columns.per_cell()).enumerate() {
            let cell = lattice.upright_cell(across, cell_row);
            let [mut darkest, mut brightest] = samples.ranges.at(cell);
            for level in columns.iter().map(|&column| levels.at(column.into())) {
                darkest = darkest.min(level);
                brightest = brightest.max(level);
            }
            samples.ranges.put(cell, [darkest, brightest]);
        }
    }

    #[inline(never)]
    fn add_corners(&self, memory: &mut [u64], index: usize, are_first: bool, pixels: Row) {
        let Samples { columns, surrounds, .. } = self.take(memory);
        let surrounds = surrounds.part_mut(slot(surrounds.len(), index, columns.len()));
        if are_first {
            clear(surrounds);
        }
        spots::add_corners(pixels, columns, surrounds);
    }
}

/// Where row `index` lies in a ring of `ring_len` values, whose rows have `len`.
pub(super) fn slot(ring_len: usize, index: usize, len: usize) -> Range<usize> {
    let start = (index * len).checked_rem(ring_len).unwrap_or(0);
    start..start + len.min(ring_len)
}
