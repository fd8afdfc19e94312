//! The tints of the pixels around each sample, and of the sample against them.

use super::compressed;
use crate::kernels::{Compressor, Lane, bytewise};

/// From a sample to its corners, in pixels along each axis.
pub const CORNER_REACH: usize = 3;
/// Each difference of tints, times four, is scaled by this power of two to fill 16 bits.
pub const SPOT_SHIFTS: [u32; 2] = [4, 3];

/// Red against green, and twice blue against both. Nothing is rounded, so that a turned camera,
/// which pairs the corners otherwise, gives the same sums.
#[inline(always)]
fn tint([red, green, blue]: [i32; 3]) -> [i32; 2] {
    [red - green, 2 * blue - red - green]
}

/// Adds to each surround the tint of two pixels together: those [`CORNER_REACH`] to the left and to
/// the right of its column, or else the row's ends.
#[inline(never)]
pub fn add_corners_rgb(pixels: &[[u8; 3]], columns: &[u16], surrounds: &mut [[i16; 2]]) {
    #[inline(always)]
    fn sum(left: &[u8; 3], right: &[u8; 3]) -> [i32; 3] {
        let [left, right] = [bytewise::read(left), bytewise::read(right)];
        let sum = |channel: usize| i32::from(left[channel]) + i32::from(right[channel]);
        [sum(0), sum(1), sum(2)]
    }
    add_corners(pixels, sum, columns, surrounds)
}

/// The same for RGB565, with each field's high bits repeated below it to fill a byte.
#[inline(never)]
pub fn add_corners_565(
    pixels: &[[u8; 2]],
    is_big_endian: bool,
    columns: &[u16],
    surrounds: &mut [[i16; 2]],
) {
    add_corners(
        pixels,
        #[inline(always)]
        |&left, &right| {
            let both =
                u32::from(u16::from_le_bytes(left)) | u32::from(u16::from_le_bytes(right)) << 16;
            let both = if is_big_endian { both.swap_bytes() } else { both };
            let sum = |fields: u32, bits: u32| {
                let levels = (fields << (8 - bits) | fields >> (2 * bits - 8)) & 0x00FF_00FF;
                (levels.wrapping_add(levels << 16) >> 16) as i32
            };
            [
                sum(both >> 11 & 0x001F_001F, 5),
                sum(both >> 5 & 0x003F_003F, 6),
                sum(both & 0x001F_001F, 5),
            ]
        },
        columns,
        surrounds,
    )
}

/// `sum` gives the red, green and blue of two pixels together.
#[inline(always)]
fn add_corners<T>(
    pixels: &[T],
    sum: impl Fn(&T, &T) -> [i32; 3],
    columns: &[u16],
    surrounds: &mut [[i16; 2]],
) {
    let Some(last) = pixels.len().checked_sub(1) else { return };
    for (surround, &column) in surrounds.iter_mut().zip(columns) {
        let column = usize::from(column);
        let left = &pixels[column.saturating_sub(CORNER_REACH).min(last)];
        let tint = tint(sum(left, &pixels[(column + CORNER_REACH).min(last)]));
        surround[0] += tint[0] as i16;
        surround[1] += tint[1] as i16;
    }
}

/// Compresses four times each pixel's tint less its surround, which is that of four corners.
#[inline(always)]
pub fn spots(
    pixels: &[[u8; 3]],
    surrounds: &[[i16; 2]],
    gains: &Lane,
    table: &Compressor,
    outputs: &mut [[i16; 2]],
) {
    let samples = pixels.iter().zip(surrounds).zip(&gains.0);
    for (output, ((pixel, surround), &gain)) in outputs.iter_mut().zip(samples) {
        let [red, green, blue] = bytewise::read(pixel);
        let own = tint([red.into(), green.into(), blue.into()]);
        let spot = |at: usize| {
            compressed((4 * own[at] - i32::from(surround[at])) << SPOT_SHIFTS[at], gain, table)
        };
        *output = [spot(0), spot(1)];
    }
}
