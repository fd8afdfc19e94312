//! Derivatives at several scales, from three by three boxes of pixels around the sample.
//!
//! The history holds a summed-area table, so a box costs the same at any scale. The table wraps at
//! 16 bits, which does no harm: every sum that is used fits in 16 bits.
//!
//! Derivatives are differences of the boxes' means, compressed by a signed square root so that
//! faint texture counts beside strong edges. All features lie within ±511.

use super::run::{History, Run};
use super::{MAGNITUDE_BITS, magnitude};
use crate::const_math::root;
use crate::kernels::{boxes_in_row, three_boxes};
use crate::pixels::brightness;

/// Brightness; gradient, Laplacian and anisotropy at box sizes 1, 3 and 5; the mean of 15 by 15.
pub(super) const INVARIANT_COUNT: usize = 11;
pub(super) const INVARIANT_REACH: usize = reach(5);
/// Brightness; dx, dy, dxx and dyy at box sizes 1 and 3; the mean of 9 by 9; x and y.
pub(super) const ORIENTED_COUNT: usize = 12;
pub(super) const ORIENTED_REACH: usize = reach(3);
/// Red against green, and blue against both.
pub(super) const COLOUR_COUNT: usize = 2;

const fn reach(box_size: usize) -> usize {
    box_size + box_size / 2
}

/// 255 times the square root of a fraction of 1,023.
static SQUARE_ROOT: [u8; 1024] = {
    let mut table = [0; 1024];
    let mut index = 0;
    while index < table.len() {
        table[index] = (255.0 * root(index as f64 / 1023.0, 2) + 0.5) as u8;
        index += 1;
    }
    table
};

/// Makes the table's next row. Its entry `x` sums the pixels before column `x`.
#[inline(never)]
pub(super) fn integrate(levels: &[u8], above: &[u16], row: &mut [u16]) {
    let mut along = 0u32;
    row[0] = 0;
    let (levels, above, row) =
        (levels.as_chunks::<4>().0, above[1..].as_chunks::<4>().0, row[1..].as_chunks_mut::<4>().0);
    for ((entries, above), levels) in row.iter_mut().zip(above).zip(levels) {
        let ([a, b, c, d], [p, q, r, s]) = (*levels, *above);
        let mut next = |level: u8, above: u16| {
            along += u32::from(level);
            above.wrapping_add(along as u16)
        };
        *entries = [next(a, p), next(b, q), next(c, r), next(d, s)];
    }
}

pub(super) fn describe_invariant(history: History, run: &mut Run) {
    describe_pixels::<INVARIANT_COUNT>(run);
    invariants::<1, 1>(history, run);
    invariants::<3, 4>(history, run);
    invariants::<5, 7>(history, run);
}

pub(super) fn describe_oriented(history: History, run: &mut Run) {
    describe_pixels::<ORIENTED_COUNT>(run);
    oriented::<1, 1>(history, run);
    oriented::<3, 5>(history, run);
    let [along, down] = run.grid.slots(10);
    for (sample, &column) in run.columns.iter().enumerate() {
        run.set(sample, along, run.grid.columns.offset_from_centre(column.into()));
        run.set(sample, down, run.grid.rows.offset_from_centre(run.row));
    }
}

#[inline(never)]
fn describe_pixels<const FIRST_OF_COLOUR: usize>(run: &mut Run) {
    if run.colour {
        let pixels = run.pixels.as_chunks().0;
        run.for_each(pixels, FIRST_OF_COLOUR + COLOUR_COUNT, |mut sample, &[red, green, blue]| {
            sample.set(0, brightness([red, green, blue]).into());
            sample.set(FIRST_OF_COLOUR, i32::from(red) - i32::from(green));
            sample.set(
                FIRST_OF_COLOUR + 1,
                i32::from(blue) - (i32::from(red) + i32::from(green)) / 2,
            );
        });
    } else {
        run.for_each(run.pixels, 1, |mut sample, &level| sample.set(0, level.into()));
    }
}

/// The coarsest scale also sets the mean of its boxes, after its derivatives.
#[inline(never)]
fn invariants<const BOX: usize, const FIRST: usize>(history: History, run: &mut Run) {
    let boxes = Boxes::<BOX>::new(history, INVARIANT_REACH);
    run.for_each(
        run.columns,
        INVARIANT_COUNT,
        #[inline(always)]
        |mut sample, &column| {
            let Some(Jet { dx, dy, dxx, dyy, dxy, mean }) = boxes.jet(column.into()) else {
                return;
            };
            if reach(BOX) == INVARIANT_REACH {
                sample.set(FIRST + 3, mean);
            }
            sample.set(FIRST, compress::<BOX, MAGNITUDE_BITS>(magnitude(dx, dy)));
            sample.set(FIRST + 1, compress_signed::<BOX>(dxx + dyy));
            sample.set(
                FIRST + 2,
                compress::<BOX, { MAGNITUDE_BITS + 1 }>(magnitude(2 * (dxx - dyy), dxy)),
            );
        },
    );
}

#[inline(never)]
fn oriented<const BOX: usize, const FIRST: usize>(history: History, run: &mut Run) {
    let (boxes, grid) = (Boxes::<BOX>::new(history, ORIENTED_REACH), *run.grid);
    run.for_each(
        run.columns,
        ORIENTED_COUNT,
        #[inline(always)]
        |mut sample, &column| {
            let Some(Jet { dx, dy, dxx, dyy, mean, .. }) = boxes.jet(column.into()) else { return };
            if reach(BOX) == ORIENTED_REACH {
                sample.set(FIRST + 4, mean);
            }
            let (dx, dy) = (dx * grid.columns.sign(), dy * grid.rows.sign());
            let (dx, dy, dxx, dyy) =
                if grid.transposed { (dy, dx, dyy, dxx) } else { (dx, dy, dxx, dyy) };
            sample.set(FIRST, compress_signed::<BOX>(dx));
            sample.set(FIRST + 1, compress_signed::<BOX>(dy));
            sample.set(FIRST + 2, compress_signed::<BOX>(dxx));
            sample.set(FIRST + 3, compress_signed::<BOX>(dyy));
        },
    );
}

/// Differences of box sums along the sensor's axes, and the mean level of all nine boxes.
struct Jet {
    dx: i32,
    dy: i32,
    dxx: i32,
    dyy: i32,
    dxy: i32,
    mean: i32,
}

/// The four rows of the table between which three rows of boxes lie.
struct Boxes<'a, const BOX: usize>([&'a [u16]; 4]);

impl<'a, const BOX: usize> Boxes<'a, BOX> {
    #[inline(always)]
    fn new(history: History<'a>, margin: usize) -> Self {
        // Rows of one length share one bounds check.
        let (skip, len) = (margin - reach(BOX), history.width - (margin - reach(BOX)));
        let row = |edge: usize| {
            &history.row((edge * BOX) as isize - reach(BOX) as isize - 1)[skip..][..len]
        };
        Self([row(0), row(1), row(2), row(3)])
    }

    #[inline(always)]
    fn jet(&self, column: usize) -> Option<Jet> {
        // Each is the middle box, the last less the first, and the total.
        let b = boxes_in_row::<BOX>(self.0[1], column)?;
        let c = boxes_in_row::<BOX>(self.0[2], column)?;
        let dxx = (c[2] - b[2]) - 3 * (c[0] - b[0]);
        let a = boxes_in_row::<BOX>(self.0[0], column)?;
        let d = boxes_in_row::<BOX>(self.0[3], column)?;
        let [centre, dy, down] = three_boxes([a[0], b[0], c[0], d[0]]);
        let [dx, dxy, _] = three_boxes([a[1], b[1], c[1], d[1]]);
        let mean =
            (i32::from((d[2] - a[2]) as u16) * const { 65_536 / (9 * BOX * BOX) as i32 }) >> 16;
        let unwrap = |sum: i32| i32::from(sum as i16);
        Some(Jet {
            dx: unwrap(dx),
            dy: unwrap(dy),
            dxx: unwrap(dxx),
            dyy: unwrap(down - 3 * centre),
            dxy: unwrap(dxy),
            mean,
        })
    }
}

/// The square root of a difference of box sums, which is given with `BITS` fractional bits and
/// taken in quarter levels of the boxes' means.
#[inline(always)]
fn compress<const BOX: usize, const BITS: u32>(difference: i32) -> i32 {
    let quarters = (difference * const { 1024 / (BOX * BOX) as i32 }) >> (8 + BITS);
    SQUARE_ROOT[quarters.clamp(0, 1023) as usize].into()
}

#[inline(always)]
fn compress_signed<const BOX: usize>(difference: i32) -> i32 {
    let size = compress::<BOX, 0>(difference.abs());
    if difference < 0 { -size } else { size }
}
