//! Adding a row's whole pixels to their bins, two pixels at a time. A bin's word holds the sums of
//! several channels side by side. `pairs` is the number of pairs of pixels across a bin: 1, 2 or 4.

use crate::kernels::unrolled;

/// Of a word of two RGB565 pixels, the first's red and blue and the second's green. The gaps above
/// those fields have room for the sum of 32 pixels.
const SPACED_FIELDS: u32 = 0x07E0_F81F;
const EVEN_BYTES: u32 = 0x00FF_00FF;

/// Adds RGB565 pixels to bins, which [`sums_in_565_bins`] reads.
#[inline(never)]
pub fn bin_565(row: &[u32], is_big_endian: bool, pairs: usize, bins: &mut [u32]) {
    // Turning a big-endian word by a byte joins each pixel's low byte to the other's high byte,
    // which leaves the sums as they were.
    #[inline(always)]
    fn add<const TURN: u32>(bin: u32, word: u32) -> u32 {
        bin + (word.rotate_right(TURN) & SPACED_FIELDS)
            + (word.rotate_right(TURN + 16) & SPACED_FIELDS)
    }
    if is_big_endian {
        add_row(row, pairs, bins, add::<8>)
    } else {
        add_row(row, pairs, bins, add::<0>)
    }
}

/// The sums of the red, green and blue fields in two bins together.
#[inline(always)]
pub fn sums_in_565_bins(first: u32, second: u32) -> [u32; 3] {
    let sum = |shift: u32, mask: u32| (first >> shift & mask) + (second >> shift & mask);
    [sum(11, 0x3FF), sum(21, 0x7FF), sum(0, 0x7FF)]
}

/// Adds each word's even bytes to the halves of a bin's first word, and its odd bytes to those of
/// the second.
#[inline(never)]
pub fn bin_words(row: &[u32], pairs: usize, bins: &mut [[u32; 2]]) {
    #[inline(always)]
    fn add([even, odd]: [u32; 2], word: u32) -> [u32; 2] {
        [even + (word & EVEN_BYTES), odd + (word >> 8 & EVEN_BYTES)]
    }
    add_row(row, pairs, bins, add)
}

/// Adds each pair's two bytes to the halves of a bin.
#[inline(never)]
pub fn bin_bytes(row: &[u16], pairs: usize, bins: &mut [u32]) {
    #[inline(always)]
    fn add(bin: u32, pair: u16) -> u32 {
        bin + (u32::from(pair) & 0xFF) + (u32::from(pair >> 8) << 16)
    }
    add_row(row, pairs, bins, add)
}

#[inline(always)]
fn add_row<P: Copy, B: Copy>(row: &[P], pairs: usize, bins: &mut [B], add: impl Fn(B, P) -> B) {
    match pairs {
        1 => add_groups::<1, _, _>(row, bins, add),
        2 => add_groups::<2, _, _>(row, bins, add),
        _ => add_groups::<4, _, _>(row, bins, add),
    }
}

/// Takes two bins a turn. Their loads come first, as loads in a row are pipelined.
#[inline(always)]
fn add_groups<const PAIRS: usize, P: Copy, B: Copy>(
    row: &[P],
    bins: &mut [B],
    add: impl Fn(B, P) -> B,
) {
    let (groups, last_group) = row.as_chunks::<PAIRS>().0.as_chunks::<2>();
    let (twos, last_bin) = bins.as_chunks_mut::<2>();
    for (bins, &[left, right]) in twos.iter_mut().zip(groups) {
        let mut sums = *bins;
        unrolled!(at < PAIRS => sums = [add(sums[0], left[at]), add(sums[1], right[at])]);
        *bins = sums;
    }
    if let ([bin], [group]) = (last_bin, last_group) {
        *bin = group.iter().fold(*bin, |sum, &pair| add(sum, pair));
    }
}
