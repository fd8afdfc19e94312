//! Shrinking by area, a row at a time.
//!
//! Sums are exact and rounded once, so the result does not depend on which way the rows run.

use super::framing::Framing;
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
    fn add<const CHANNELS: usize>(
        &self,
        line: &[u8],
        sums: &mut [u32],
        output: &mut [u8],
        height: u32,
        spill: Option<u32>,
    ) {
        let Framing { pixel_bits, cell, columns, .. } = self.framing;
        let mut pixels = line.as_chunks::<CHANNELS>().0.iter();
        let cells =
            sums.as_chunks_mut::<CHANNELS>().0.iter_mut().zip(output.as_chunks_mut::<CHANNELS>().0);

        // What the pixels read so far hold beyond the cells finished so far, and over how many units.
        let mut surplus = [0; CHANNELS];
        let mut surplus_units = 0;
        if columns.skip > 0
            && let Some(first) = pixels.next()
        {
            surplus_units = (1 << pixel_bits) - columns.skip;
            surplus = first.map(|level| u32::from(level) * surplus_units);
        }
        for (sum, out) in cells {
            let (mut whole, mut last) = ([0; CHANNELS], [0; CHANNELS]);
            while surplus_units < cell
                && let Some(pixel) = pixels.next()
            {
                last = pixel.map(u32::from);
                (0..CHANNELS).for_each(|channel| whole[channel] += last[channel]);
                surplus_units += 1 << pixel_bits;
            }
            surplus_units -= cell;
            for channel in 0..CHANNELS {
                let beyond = last[channel] * surplus_units;
                let across = surplus[channel] + (whole[channel] << pixel_bits) - beyond;
                surplus[channel] = beyond;
                match spill {
                    None => sum[channel] += across * height,
                    Some(spill) => {
                        out[channel] = self.mean(sum[channel] + across * (height - spill));
                        sum[channel] = across * spill;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn mean(&self, sum: u32) -> u8 {
        let high = ((u64::from(sum) * u64::from(self.reciprocal_area)) >> 32) as u32;
        ((high + (1 << (RECIPROCAL_BITS - 33))) >> (RECIPROCAL_BITS - 32)) as u8
    }
}
