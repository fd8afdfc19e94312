//! Shrinking by area, a row at a time.
//!
//! Sums are exact and rounded once, so the result does not depend on which way the rows run.

use super::framing::Framing;
use crate::kernels::unrolled;
use crate::memory::Span;

/// Fractional bits of the reciprocal of a cell's area.
const RECIPROCAL_BITS: u32 = 53;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shrinker {
    framing: Framing,
    colour: bool,
    reciprocal_area: u32,
    sums: Span<u32>,
    output: Span<u8>,
}

impl Shrinker {
    pub const fn new(framing: Framing, colour: bool) -> Self {
        let len =
            if framing.shrinks() { framing.columns.cells * if colour { 3 } else { 1 } } else { 0 };
        // A cell has 2^11 to 2^12 units a side, so this takes 29 to 31 bits. A 64-bit division
        // would link in more code than this whole stage.
        let reciprocal_area =
            ((1u64 << RECIPROCAL_BITS) as f32 / (framing.cell * framing.cell) as f32) as u32;
        Self { framing, colour, reciprocal_area, sums: Span::new(len), output: Span::new(len) }
    }

    pub const fn words(&self) -> usize {
        self.sums.words() + self.output.words()
    }

    /// Takes the cropped row number `row`, and returns a model's row if this completes one.
    pub fn push<'a>(
        &self,
        mut memory: &'a mut [u64],
        row: usize,
        line: &'a [u8],
    ) -> Option<&'a [u8]> {
        let Framing { pixel_bits, cell, rows, .. } = self.framing;
        if !self.framing.shrinks() {
            return Some(line);
        }
        let (sums, output) = (self.sums.take(&mut memory), self.output.take(&mut memory));
        if row == 0 {
            sums.fill(0);
        }
        let top = ((row as u32) << pixel_bits).saturating_sub(rows.skip);
        let height = ((row as u32 + 1) << pixel_bits) - rows.skip - top;
        let to_cell_bottom = cell - top % cell;
        let spill = height.checked_sub(to_cell_bottom);
        if self.colour {
            self.add::<3>(line, sums, output, height, spill);
        } else {
            self.add::<1>(line, sums, output, height, spill);
        }
        spill.map(|_| &*output)
    }

    /// Adds `height` units of a row. If it ends the cells, `spill` of them go to the next ones.
    #[inline(always)]
    fn add<const CHANNELS: usize>(
        &self,
        line: &[u8],
        sums: &mut [u32],
        output: &mut [u8],
        height: u32,
        spill: Option<u32>,
    ) {
        let (pixels, sums) = (line.as_chunks::<CHANNELS>().0, sums.as_chunks_mut::<CHANNELS>().0);
        match spill {
            None => self.across(
                pixels,
                sums.iter_mut(),
                #[inline(always)]
                move |sum, channel, across| sum[channel] += across * height,
            ),
            Some(spill) => {
                let (cells, this) =
                    (sums.iter_mut().zip(output.as_chunks_mut::<CHANNELS>().0), *self);
                self.across(
                    pixels,
                    cells,
                    #[inline(always)]
                    move |(sum, out), channel, across| {
                        out[channel] = this.mean(sum[channel] + across * (height - spill));
                        sum[channel] = across * spill;
                    },
                );
            }
        }
    }

    /// Gives `sink` each cell, each channel, and the row's sum across that cell.
    #[inline(never)]
    fn across<const CHANNELS: usize, Cell>(
        &self,
        pixels: &[[u8; CHANNELS]],
        mut cells: impl Iterator<Item = Cell>,
        sink: impl Fn(&mut Cell, usize, u32),
    ) {
        let Framing { pixel_bits, cell: cell_units, columns, .. } = self.framing;
        let (unit, Some(first)) = (1 << pixel_bits, pixels.first()) else { return };
        // Sums since the cell's left edge, and the units still to go to its right one.
        let mut sums = [0u32; CHANNELS];
        let mut to_go = (cell_units + columns.skip) as i32;
        unrolled!(channel < CHANNELS => {
            sums[channel] = (u32::from(first[channel]) * columns.skip).wrapping_neg();
        });
        for pixel in pixels {
            unrolled!(channel < CHANNELS => {
                sums[channel] = sums[channel].wrapping_add(u32::from(pixel[channel]) * unit);
            });
            to_go -= unit as i32;
            if to_go <= 0 {
                let Some(mut cell) = cells.next() else { return };
                unrolled!(channel < CHANNELS => {
                    let beyond = u32::from(pixel[channel]) * to_go.wrapping_neg() as u32;
                    sink(&mut cell, channel, sums[channel] - beyond);
                    sums[channel] = beyond;
                });
                to_go += cell_units as i32;
            }
        }
    }

    #[inline(always)]
    fn mean(&self, sum: u32) -> u8 {
        let high = ((u64::from(sum) * u64::from(self.reciprocal_area)) >> 32) as u32;
        ((high + (1 << (RECIPROCAL_BITS - 33))) >> (RECIPROCAL_BITS - 32)) as u8
    }
}
