//! Derivatives at several scales, from three by three boxes of pixels around the sample.
//!
//! The history holds a summed-area table, so a box costs the same at any scale. The table wraps at
//! 16 bits, which does no harm: every sum that is used fits in 16 bits.
//!
//! Differences are divided by the mean of the coarsest boxes, so that exposure and vignetting
//! change only that mean. A signed square root then lets faint texture count beside strong edges.

use super::run::{History, Run};
use crate::base::const_math::root;
use crate::base::part::Part;
use crate::base::slices::divisor;
use crate::kernels::{self, BLOCK, COMPRESSOR_LEN, Compressor, Jets, Lane, bytewise};
use crate::pixels::brightness;

/// The features that colour adds: red against green, and blue against both. They follow the two
/// that every set starts with, which are the root of the mean brightness and the pixel against that
/// mean. The counts below include those first two.
pub(super) const COLOUR_COUNT: usize = 2;
/// The `fine` set adds the gradient and the Laplacian at box sizes 1 and 3, and the anisotropy at
/// both.
pub(super) const FINE_COUNT: usize = 8;
/// The `invariant` set adds to `fine` the same three at box size 5.
pub(super) const INVARIANT_COUNT: usize = 11;
/// The `oriented` set adds dx, dy, dxx and dyy at box sizes 1 and 3, and the position x and y.
pub(super) const ORIENTED_COUNT: usize = 12;

/// Added to the mean before dividing by it, so that the noise of a black frame stays small.
const DARK_LEVEL: u32 = 8;

pub(super) const fn reach(box_size: usize) -> usize {
    box_size + box_size / 2
}

pub(super) static SIGNED_ROOT: Compressor = {
    let mut table = [0; COMPRESSOR_LEN];
    let half = COMPRESSOR_LEN / 2;
    let mut index = 0;
    while index < table.len() {
        let size = (127.0 * root(index.abs_diff(half) as f64 / half as f64, 2) + 0.5) as i8;
        table[index] = if index < half { -size } else { size };
        index += 1;
    }
    table
};

#[inline(never)]
pub(super) fn describe_invariant(is_fine: bool, history: &History, jets: &mut Jets, run: &mut Run) {
    let largest = if is_fine { 3 } else { 5 };

    if is_fine {
        differentiate::<3>(history, largest, run, jets);
        measure_light(largest, jets, run);
    } else {
        differentiate::<5>(history, largest, run, jets);
        measure_light(largest, jets, run);
        invariants(3, 8, jets, run);
        differentiate::<3>(history, largest, run, jets);
    }
    invariants(1, 5, jets, run);
    differentiate::<1>(history, largest, run, jets);
    invariants(0, 4, jets, run);
}

/// Writes the gradient and the Laplacian to pair number `pair`, and the anisotropy to feature
/// number `anisotropy`. Both numbers count from the first derivative.
#[inline(never)]
fn invariants(pair: usize, anisotropy: usize, jets: &mut Jets, run: &mut Run) {
    let first = first_pair(run);
    let [pair, other] = run.two_pairs(first + pair, first + anisotropy / 2);
    kernels::invariants(jets, &SIGNED_ROOT, pair, other, anisotropy % 2);
}

pub(super) fn describe_oriented(history: &History, jets: &mut Jets, run: &mut Run) {
    let first = first_pair(run);
    differentiate::<3>(history, 3, run, jets);
    measure_light(3, jets, run);
    oriented(first + 2, jets, run);
    differentiate::<1>(history, 3, run, jets);
    oriented(first, jets, run);

    let lattice = *run.lattice;
    let y = lattice.rows.offset_from_centre(run.row);
    let columns = run.columns;
    let [along, down] = lattice.upright_order(0);
    for (place, &column) in run.pair(first + 4).iter_mut().zip(columns) {
        place[along] = lattice.columns.offset_from_centre(column.into()) as i16;
        place[down] = y as i16;
    }
}

/// The pair of features at which the derivatives start.
fn first_pair(run: &Run) -> usize {
    1 + usize::from(Part::Colour.is_built() && run.colour) + usize::from(run.has_spots())
}

/// Writes the derivatives at one box size to `jets`. `largest` is the box size for which the
/// history has margins.
#[inline(always)]
fn differentiate<const BOX: usize>(history: &History, largest: usize, run: &Run, jets: &mut Jets) {
    let rows = history.four_rows(reach(BOX) + 1, BOX, reach(largest) - reach(BOX));
    kernels::differentiate::<BOX>(rows, run.columns, jets);
}

#[inline(never)]
fn oriented(first: usize, jets: &mut Jets, run: &mut Run) {
    for (slope, axis) in [(&mut jets.dx, run.lattice.columns), (&mut jets.dy, run.lattice.rows)] {
        if axis.is_reversed() {
            slope.0.iter_mut().for_each(|value| *value = value.wrapping_neg());
        }
    }
    let [along, down] = run.lattice.upright_order(0);
    for (pair, [first, second]) in (first..).zip([[&jets.dx, &jets.dy], [&jets.dxx, &jets.dyy]]) {
        kernels::compress(first, &jets.gain, &SIGNED_ROOT, run.pair(pair), along);
        kernels::compress(second, &jets.gain, &SIGNED_ROOT, run.pair(pair), down);
    }
}

/// From the jets of the largest boxes, sets the gains and the features before the derivatives.
#[inline(never)]
fn measure_light(box_size: usize, jets: &mut Jets, run: &mut Run) {
    let per_pixel = (65_536 / divisor(9 * box_size * box_size)) as u32;
    let pixels = run.pixels;
    let Jets { total: Lane(totals), gain: Lane(gains), .. } = jets;
    if Part::Colour.is_built() && run.colour {
        let [lights, tints] = run.two_pairs(0, 1);
        let pixels = pixels.as_chunks().0;
        for at in 0..pixels.len().min(lights.len()).min(tints.len()).min(BLOCK) {
            let pixel = bytewise::read(&pixels[at]);
            (gains[at], lights[at]) = light(totals[at], per_pixel, brightness(pixel));
            let [red, green, blue] = [pixel[0], pixel[1], pixel[2]].map(i32::from);
            let tint = [red - green, blue - ((red + green) >> 1)];
            tints[at] = [relative(tint[0], gains[at]), relative(tint[1], gains[at])];
        }
    } else {
        let lights = run.pair(0);
        for at in 0..pixels.len().min(lights.len()).min(BLOCK) {
            (gains[at], lights[at]) = light(totals[at], per_pixel, pixels[at]);
        }
    }
}

/// A sample's gain and its first two features, from its boxes' `total` and its own `level`.
///
/// It must be inlined, as a call would return the features in a stack slot that lies off a word.
#[cfg_attr(small, inline(always))]
fn light(total: i16, per_pixel: u32, level: u8) -> (i16, [i16; 2]) {
    let mean = ((u32::from(total as u16) * per_pixel) >> 16) as u8;
    let gain = (65_536 / (u32::from(mean) + DARK_LEVEL)) as i16;
    let root = SIGNED_ROOT[COMPRESSOR_LEN / 2 + 2 * usize::from(mean)].into();
    (gain, [root, relative(i32::from(level) - i32::from(mean), gain)])
}

#[inline(always)]
fn relative(difference: i32, gain: i16) -> i16 {
    ((difference * i32::from(gain)) >> 9) as i16
}
