//! From BT.601's Y, U and V to levels.

use super::format::{Line, YuvRange};
use crate::Part;
use crate::kernels::{bytewise, unrolled};

/// Black, and the factors with 12 fractional bits.
#[derive(Clone, Copy)]
struct Factors(i32, [i32; 5]);

impl Factors {
    const fn new(range: YuvRange) -> Self {
        match range {
            YuvRange::Full => Self(0, [4096, 5743, 1410, 2925, 7258]),
            YuvRange::Limited => Self(16, [4769, 6537, 1605, 3330, 8263]),
        }
    }

    #[inline(always)]
    fn luma(self, y: u8) -> i32 {
        self.1[0] * (i32::from(y) - self.0)
    }

    #[inline(always)]
    fn tint(self, u: u8, v: u8) -> [i32; 3] {
        let (u, v, [_, v_red, u_green, v_green, u_blue]) =
            (i32::from(u) - 128, i32::from(v) - 128, self.1);
        [v_red * v, -u_green * u - v_green * v, u_blue * u]
    }

    #[inline(always)]
    fn rgb(self, y: u8, [red, green, blue]: [i32; 3]) -> [u8; 3] {
        let luma = self.luma(y);
        [level(luma + red), level(luma + green), level(luma + blue)]
    }
}

#[inline(always)]
fn level(fine: i32) -> u8 {
    ((fine + 2048) >> 12).clamp(0, 255) as u8
}

/// Of a sensor's row, in which two pixels share U and V.
pub(super) fn decode(bytes: &[u8], range: YuvRange, is_y_first: bool, line: Line) {
    let (factors, first_y) = (Factors::new(range), usize::from(!is_y_first));
    if !(Part::Colour.is_built() && line.colour) {
        for (out, half) in line.bytes.iter_mut().zip(bytes.as_chunks::<2>().0) {
            *out = level(factors.luma(half[first_y]));
        }
        return;
    }
    let pairs = line.bytes.as_chunks_mut::<3>().0.as_chunks_mut::<2>().0;
    for (out, pair) in pairs.iter_mut().zip(bytes.as_chunks::<4>().0) {
        let tint = factors.tint(pair[1 - first_y], pair[3 - first_y]);
        unrolled!(half < 2 => bytewise::write(&mut out[half], factors.rgb(pair[first_y + 2 * half], tint)));
    }
}

/// In place, of pixels that each have their own.
#[inline(never)]
pub(super) fn convert(pixels: &mut [[u8; 3]], range: YuvRange) {
    let factors = Factors::new(range);
    for pixel in pixels {
        let [y, u, v] = bytewise::read(pixel);
        bytewise::write(pixel, factors.rgb(y, factors.tint(u, v)));
    }
}
