//! Exact streaming sums of z and z z^T.
//!
//! A lane of ones follows z, so one compute kernel sums both. That kernel's sums have 32 bits. A
//! stream that could overflow them gets 64-bit totals too, and spills the sums into the totals
//! before they overflow.

use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::{Slice, clear, divisor};
use crate::kernels::{self, BLOCK, Lane, Tile, tile_count};

/// Whether this build has any map whose sums may need the totals.
const SPILLS: bool = Part::any_is_built(&[Part::Wide, Part::Plain, Part::Nystrom]);

/// How many blocks can be summed in 32 bits, if no value is larger than `amplitude`.
pub const fn blocks_per_spill(amplitude: i16) -> usize {
    i32::MAX as usize / divisor(BLOCK * (amplitude as usize).pow(2))
}

/// The layout of the sums for one descriptor. The sums themselves lie in the caller's memory.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    dim: usize,
    blocks_per_spill: usize,
    tiles: Buffer<Tile>,
    totals: Buffer<i64>,
}

impl Moments {
    /// The sums for up to `samples` vectors of `dim` values, none larger than `amplitude`.
    pub const fn new(dim: usize, amplitude: i16, samples: usize) -> Self {
        let tiles = tile_count(dim + 1);
        let blocks_per_spill = blocks_per_spill(amplitude);
        let spills = SPILLS && samples > blocks_per_spill * BLOCK;
        let totals = if spills { tiles * size_of::<Tile>() / size_of::<i32>() } else { 0 };
        Self { dim, blocks_per_spill, tiles: Buffer::new(tiles), totals: Buffer::new(totals) }
    }

    /// Lanes in a block: the values, the ones, and padding to whole tiles.
    pub const fn lanes(&self) -> usize {
        (self.dim + 1).next_multiple_of(4)
    }

    pub const fn words(&self) -> usize {
        self.tiles.words() + self.totals.words()
    }

    /// Adds the first `count` samples of `lanes`, of which the caller has filled the first `dim`.
    /// `block` is the number of blocks that were added before, and 0 starts the sums afresh.
    pub fn add(&self, mut memory: &mut [u64], lanes: &mut [Lane], block: usize, count: usize) {
        let mut tiles = self.tiles.take(&mut memory);
        let totals = self.totals.take(&mut memory);
        if block == 0 {
            clear(tiles);
            if SPILLS {
                clear(totals);
            }
        } else if SPILLS && block.is_multiple_of(self.blocks_per_spill) {
            for (total, sum) in totals.iter_mut().zip(tiles.as_flattened_mut().as_flattened_mut()) {
                *total += i64::from(core::mem::take(sum));
            }
        }

        bytemuck::must_cast_slice_mut(lanes.part_mut(self.dim..)).fill([1i16; 2]);
        if count < BLOCK {
            for Lane(values) in &mut *lanes {
                values[count] = 0;
                clear(&mut values[count.next_multiple_of(2).min(BLOCK)..]);
            }
        }
        for (index, pair) in lanes.as_chunks().0.part(..=self.dim / 2).iter().enumerate() {
            let row;
            (row, tiles) = tiles.cut_mut(index / 2 + 1);
            kernels::add_products(pair, lanes.as_chunks().0, row);
        }
    }

    /// The sums so far.
    pub fn sums<'w>(&self, mut memory: &'w mut [u64]) -> Sums<'w> {
        let tiles = self.tiles.take(&mut memory).as_flattened().as_flattened();
        Sums { dim: self.dim, tiles, totals: self.totals.take(&mut memory) }
    }
}

/// A sum as a float. Converting 64 bits is done in software even with an FPU, so a build whose sums
/// fit in 32 bits avoids it.
#[inline(always)]
pub fn to_float(sum: i64) -> f32 {
    if SPILLS { sum as f32 } else { sum as i32 as f32 }
}

/// The finished sums, to be read.
pub struct Sums<'w> {
    dim: usize,
    tiles: &'w [i32],
    totals: &'w [i64],
}

/// The index of a sum among the tiles, which each hold two rows by four columns.
#[inline(always)]
const fn place(row: usize, column: usize) -> usize {
    (tile_count(row / 2 * 2) + column / 4) * 8 + row % 2 * 4 + column % 4
}

impl Sums<'_> {
    /// The sum of `z[row] * z[column]`, for `column <= row`.
    #[inline(always)]
    pub fn product(&self, row: usize, column: usize) -> i64 {
        let at = place(row, column);
        i64::from(self.tiles.at(at)) + self.totals.get(at).filter(|_| SPILLS).unwrap_or(&0)
    }

    /// Writes `scale` times the first [`product`](Self::product)s of a row.
    #[inline(never)]
    pub fn products(&self, row: usize, scale: f32, products: &mut [f32]) {
        let columns = products.iter_mut().enumerate();
        if !SPILLS || self.totals.is_empty() {
            columns.for_each(|(column, product)| {
                *product = scale * self.tiles.at(place(row, column)) as f32
            });
        } else {
            columns.for_each(|(column, product)| {
                *product = scale * to_float(self.product(row, column))
            });
        }
    }

    /// The sum of `z[index]`.
    #[inline(always)]
    pub fn value(&self, index: usize) -> i64 {
        self.product(self.dim, index)
    }

    /// The number of vectors that were added.
    pub fn count(&self) -> i64 {
        self.value(self.dim)
    }
}
