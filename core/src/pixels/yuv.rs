//! From BT.601's Y, U and V to levels.

use super::format::{Line, YuvRange};
use crate::base::part::Part;
use crate::kernels::{bytewise, unrolled};

/// The conversion for one range. Its factors have 12 fractional bits.
#[derive(Clone, Copy)]
struct Factors {
    black: i32,
    y: i32,
    v_red: i32,
    u_green: i32,
    v_green: i32,
    u_blue: i32,
}

impl Factors {
    const fn new(range: YuvRange) -> Self {
        match range {
            YuvRange::Full => {
                Self { black: 0, y: 4096, v_red: 5743, u_green: 1410, v_green: 2925, u_blue: 7258 }
            }
            YuvRange::Limited => {
                Self { black: 16, y: 4769, v_red: 6537, u_green: 1605, v_green: 3330, u_blue: 8263 }
            }
        }
    }

    #[inline(always)]
    fn luma(self, y: u8) -> i32 {
        self.y * (i32::from(y) - self.black)
    }

    /// What U and V add to red, green and blue.
    #[inline(always)]
    fn tint(self, u: u8, v: u8) -> [i32; 3] {
        let u = i32::from(u) - 128;
        let v = i32::from(v) - 128;
        [self.v_red * v, -self.u_green * u - self.v_green * v, self.u_blue * u]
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

/// Decodes a sensor's row, in which two pixels share U and V.
pub(super) fn decode(bytes: &[u8], range: YuvRange, is_y_first: bool, line: Line) {
    let factors = Factors::new(range);
    let first_y = usize::from(!is_y_first);
    if !(Part::Colour.is_built() && line.colour) {
        for (out, half) in line.bytes.iter_mut().zip(bytes.as_chunks::<2>().0) {
            *out = level(factors.luma(half[first_y]));
        }
        return;
    }
    let pairs = line.bytes.as_chunks_mut::<3>().0.as_chunks_mut::<2>().0;
    for (out, pair) in pairs.iter_mut().zip(bytes.as_chunks::<4>().0) {
        let tint = factors.tint(pair[1 - first_y], pair[3 - first_y]);
        unrolled!(half < 2 => {
            bytewise::write(&mut out[half], factors.rgb(pair[first_y + 2 * half], tint));
        });
    }
}

/// Converts pixels to RGB in place. Each has its own Y, U and V.
#[inline(never)]
pub(super) fn convert(pixels: &mut [[u8; 3]], range: YuvRange) {
    let factors = Factors::new(range);
    for pixel in pixels {
        let [y, u, v] = bytewise::read(pixel);
        bytewise::write(pixel, factors.rgb(y, factors.tint(u, v)));
    }
}
