//! Brightness and shrinking.

use bytemuck::Pod;

use crate::base::slices::Slice;
use crate::kernels::{EMPTY_SUM, FULL_WEIGHT, Sums, Taps, bytewise, unrolled, vectorised};

/// BT.601's shares of red, green and blue, in 1/256 levels: for bytes, and for RGB565's fields.
pub const BRIGHTNESS: [u32; 3] = [77, 150, 29];
pub const BRIGHTNESS_565: [u32; 3] = [631, 608, 238];

/// The rounded sum of the channels, each times its share of 256.
#[inline(always)]
pub const fn weighted_level([red, green, blue]: [u8; 3], shares: [u32; 3]) -> u8 {
    ((shares[0] * red as u32 + shares[1] * green as u32 + shares[2] * blue as u32 + 128) >> 8) as u8
}

/// The red, green and blue fields of an RGB565 pixel.
#[inline(always)]
pub fn fields_565(pixel: [u8; 2], is_big_endian: bool) -> [u8; 3] {
    let twice = u32::from(u16::from_le_bytes(pixel)) * 0x1_0001;
    let word = twice >> (8 * u32::from(is_big_endian));
    [(word >> 11) as u8 & 31, (word >> 5) as u8 & 63, word as u8 & 31]
}

/// Writes each RGB888 pixel's brightness.
#[inline(always)]
pub fn brightness_rgb(pixels: &[[u8; 3]], levels: &mut [u8]) {
    levels
        .iter_mut()
        .zip(pixels)
        .for_each(|(level, pixel)| *level = weighted_level(bytewise::read(pixel), BRIGHTNESS));
}

/// Writes each RGB565 pixel's brightness, two to a word.
#[inline(never)]
pub fn brightness_565(pixels: &[[u8; 2]], is_big_endian: bool, levels: &mut [u8]) {
    let (head, words, tail) = bytemuck::pod_align_to::<_, u32>(pixels);
    let (for_head, rest) = levels.cut_mut(head.len());
    let (for_words, for_tail) = rest.cut_mut(2 * words.len());
    brightness_565_singly(head, is_big_endian, for_head);
    brightness_565_singly(tail, is_big_endian, for_tail);
    let [red, green, blue] = BRIGHTNESS_565;
    for (levels, &word) in for_words.as_chunks_mut().0.iter_mut().zip(words) {
        let word = if is_big_endian { word.swap_bytes().rotate_right(16) } else { word };
        // Each half's sum stays below 2^16, so the two do not mix.
        let sums = red * (word >> 11 & 0x001F_001F)
            + green * (word >> 5 & 0x003F_003F)
            + blue * (word & 0x001F_001F)
            + 0x0080_0080;
        bytewise::write(levels, [(sums >> 8) as u8, (sums >> 24) as u8]);
    }
}

/// The same, for a few pixels.
#[inline(never)]
pub fn brightness_565_singly(pixels: &[[u8; 2]], is_big_endian: bool, levels: &mut [u8]) {
    for (level, &pixel) in levels.iter_mut().zip(pixels) {
        *level = weighted_level(fields_565(pixel, is_big_endian), BRIGHTNESS_565);
    }
}

/// Adds `weight` times two pixels' channels to their columns' sums, which `starts` empties first.
#[inline(always)]
fn add_pair<const CHANNELS: usize>(
    [first, second]: [[u8; CHANNELS]; 2],
    weight: u16,
    starts: bool,
    sums: &mut Sums<CHANNELS>,
) {
    unrolled!(channel < CHANNELS => {
        let [a, b] = if starts { [EMPTY_SUM; 2] } else { sums[channel] };
        let with = |sum: i16, level: u8| sum.wrapping_add_unsigned(u16::from(level) * weight);
        sums[channel] = [with(a, first[channel]), with(b, second[channel])];
    });
}

/// Adds `weight` times a row of pixels to their columns' sums, which `starts` empties first.
#[inline(always)]
fn add_down<T: Pod, const CHANNELS: usize>(
    pixels: &[T],
    channels: impl Fn(T) -> [u8; CHANNELS],
    weight: u16,
    starts: bool,
    sums: &mut [Sums<CHANNELS>],
) {
    let add = |sums: &mut Sums<CHANNELS>, first: &T, second: &T| {
        let pair = [channels(bytewise::read(first)), channels(bytewise::read(second))];
        add_pair(pair, weight, starts, sums)
    };
    let (pairs, odd) = pixels.as_chunks();
    sums.iter_mut().zip(pairs).for_each(|(sums, [first, second])| add(sums, first, second));
    if let (Some(sums), [pixel]) = (sums.get_mut(pairs.len()), odd) {
        add(sums, pixel, pixel);
    }
}

/// [`add_down`] for YUV pairs. The sums' channels are Y, U and V.
#[inline(never)]
pub fn add_down_yuv(
    pairs: &[[u8; 4]],
    is_y_first: bool,
    weight: u16,
    starts: bool,
    sums: &mut [Sums<3>],
) {
    for (sums, &[a, b, c, d]) in sums.iter_mut().zip(pairs) {
        let pixels = if is_y_first { [[a, b, d], [c, b, d]] } else { [[b, a, c], [d, a, c]] };
        add_pair(pixels, weight, starts, sums);
    }
}

/// [`add_down`] for grey pixels.
#[inline(never)]
pub fn add_down_grey(levels: &[u8], weight: u16, starts: bool, sums: &mut [Sums<1>]) {
    vectorised(
        #[inline(always)]
        || add_down(levels, |level| [level], weight, starts, sums),
    )
}

/// [`add_down`] for pixels of three bytes.
#[inline(never)]
pub fn add_down_rgb(pixels: &[[u8; 3]], weight: u16, starts: bool, sums: &mut [Sums<3>]) {
    vectorised(
        #[inline(always)]
        || add_down(pixels, |pixel| pixel, weight, starts, sums),
    )
}

/// [`add_down`] for RGB565 pixels. The sums are of their 5- and 6-bit fields.
#[inline(never)]
pub fn add_down_565(
    pixels: &[[u8; 2]],
    is_big_endian: bool,
    weight: u16,
    starts: bool,
    sums: &mut [Sums<3>],
) {
    add_down(
        pixels,
        #[inline(always)]
        |pixel| fields_565(pixel, is_big_endian),
        weight,
        starts,
        sums,
    );
}

/// Sets each output pixel to the weighted sum of the columns that it covers. `gains` bring channels
/// to 1/256 levels: the second is for green, and the first for the rest.
#[inline(never)]
pub fn sum_across<const CHANNELS: usize>(
    sums: &[Sums<CHANNELS>],
    taps: Taps,
    gains: [u32; 2],
    outputs: &mut [[u8; CHANNELS]],
) {
    for (output, taps) in outputs.iter_mut().zip(taps.words.pieces(1 + taps.pairs)) {
        let mut totals = [-i32::from(EMPTY_SUM) * FULL_WEIGHT as i32; CHANNELS];
        for (sums, weights) in sums.part(taps.at(0)[0].into()..).iter().zip(taps.part(1..)) {
            unrolled!(channel < CHANNELS => {
                totals[channel] += i32::from(sums[channel][0]) * i32::from(weights[0])
                    + i32::from(sums[channel][1]) * i32::from(weights[1]);
            });
        }
        unrolled!(channel < CHANNELS => {
            output[channel] = ((totals[channel] as u32 * gains[channel % 2] + (1 << 23)) >> 24) as u8;
        });
    }
}
