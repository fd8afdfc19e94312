//! Two features that find small coloured spots: a sample's tint against that of its surround.
//!
//! The surround is only the four corners of a square around the sample. Those find spots as well as
//! the whole square does, and need no history of the frame's colour.

use super::jet::SIGNED_ROOT;
use super::run::Run;
use crate::base::part::Part;
use crate::kernels::{self, Lane};
use crate::pixels::Row;

pub(super) const COUNT: usize = 2;
/// The pair of features that the spots are. It follows the light and the tint.
const PAIR: usize = 2;

/// Adds the tints of the two corners that lie in this row to each sample's surround.
#[inline(always)]
pub(super) fn add_corners(row: Row, columns: &[u16], surrounds: &mut [[i16; 2]]) {
    match row {
        Row::Rgb(pixels) if Row::MAY_BE_RGB => kernels::add_corners_rgb(pixels, columns, surrounds),
        Row::Rgb565 { words, is_big_endian } if Part::Rgb565.is_built() => {
            kernels::add_corners_565(words, is_big_endian, columns, surrounds)
        }
        _ => {}
    }
}

#[inline(never)]
pub(super) fn describe(gains: &Lane, run: &mut Run) {
    let pixels = run.pixels.as_chunks().0;
    kernels::spots(pixels, run.surrounds, gains, &SIGNED_ROOT, run.pair(PAIR));
}
