//! Derivatives at several scales, from three by three boxes of pixels around the sample.
//!
//! The history holds a summed-area table, so a box costs the same at any scale. The table wraps at
//! 16 bits, which does no harm: every sum that is used fits in 16 bits.
//!
//! Derivatives are differences of the boxes' means, compressed by a signed square root so that faint
//! texture counts beside strong edges. All features lie within ±511.

use super::magnitude;
use super::run::{History, Run};
use crate::const_math::root;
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
pub(super) fn integrate(levels: &[u8], above: &[u16], row: &mut [u16]) {
    let mut along = 0u16;
    row[0] = 0;
    for ((entry, above), &level) in row[1..].iter_mut().zip(&above[1..]).zip(levels) {
        along = along.wrapping_add(level.into());
        *entry = above.wrapping_add(along);
    }
}

pub(super) fn describe_invariant(history: History, run: &mut Run) {
    describe_pixels(run, INVARIANT_COUNT);
    invariants::<1>(history, run, 1);
    invariants::<3>(history, run, 4);
    invariants::<5>(history, run, 7);
    surrounding_mean::<5>(history, run, INVARIANT_REACH, 10);
}

pub(super) fn describe_oriented(history: History, run: &mut Run) {
    describe_pixels(run, ORIENTED_COUNT);
    oriented::<1>(history, run, 1);
    oriented::<3>(history, run, 5);
    surrounding_mean::<3>(history, run, ORIENTED_REACH, 9);
    let [along, down] = run.grid.slots(10);
    for (sample, &column) in run.columns.iter().enumerate() {
        run.set(sample, along, run.grid.columns.offset_from_centre(column.into()));
        run.set(sample, down, run.grid.rows.offset_from_centre(run.row));
    }
}

fn describe_pixels(run: &mut Run, first_of_colour: usize) {
    if run.colour {
        for (sample, &pixel) in run.pixels.as_chunks().0.iter().enumerate() {
            let [red, green, blue] = pixel.map(i32::from);
            run.set(sample, 0, brightness(pixel).into());
            run.set(sample, first_of_colour, red - green);
            run.set(sample, first_of_colour + 1, blue - (red + green) / 2);
        }
    } else {
        for (sample, &level) in run.pixels.iter().enumerate() {
            run.set(sample, 0, level.into());
        }
    }
}

#[inline(always)]
fn invariants<const BOX: usize>(history: History, run: &mut Run, first: usize) {
    let boxes = Boxes::<BOX>::new(history, INVARIANT_REACH);
    for (sample, &column) in run.columns.iter().enumerate() {
        let Derivatives { dx, dy, dxx, dyy, dxy } = boxes.derivatives(column.into());
        run.set(sample, first, compress::<BOX>(magnitude(dx, dy)));
        run.set(sample, first + 1, compress_signed::<BOX>(dxx + dyy));
        run.set(sample, first + 2, compress::<BOX>(magnitude(dxx - dyy, dxy / 2)));
    }
}

#[inline(always)]
fn oriented<const BOX: usize>(history: History, run: &mut Run, first: usize) {
    let boxes = Boxes::<BOX>::new(history, ORIENTED_REACH);
    let ([x, y], [xx, yy]) = (run.grid.slots(first), run.grid.slots(first + 2));
    for (sample, &column) in run.columns.iter().enumerate() {
        let Derivatives { dx, dy, dxx, dyy, .. } = boxes.derivatives(column.into());
        run.set(sample, x, compress_signed::<BOX>(dx * run.grid.columns.sign()));
        run.set(sample, y, compress_signed::<BOX>(dy * run.grid.rows.sign()));
        run.set(sample, xx, compress_signed::<BOX>(dxx));
        run.set(sample, yy, compress_signed::<BOX>(dyy));
    }
}

#[inline(always)]
fn surrounding_mean<const BOX: usize>(
    history: History,
    run: &mut Run,
    margin: usize,
    feature: usize,
) {
    let boxes = Boxes::<BOX>::new(history, margin);
    for (sample, &column) in run.columns.iter().enumerate() {
        let [top, _, _, bottom] = boxes.corners(column.into());
        let sum = (bottom[3] - bottom[0] - top[3] + top[0]) as u16;
        run.set(
            sample,
            feature,
            (i32::from(sum) * const { 65_536 / (9 * BOX * BOX) as i32 }) >> 16,
        );
    }
}

/// Differences of box sums, along the sensor's axes.
struct Derivatives {
    dx: i32,
    dy: i32,
    dxx: i32,
    dyy: i32,
    dxy: i32,
}

/// The four rows of the table between which three rows of boxes lie.
struct Boxes<'a, const BOX: usize>([&'a [u16]; 4]);

impl<'a, const BOX: usize> Boxes<'a, BOX> {
    #[inline(always)]
    fn new(history: History<'a>, margin: usize) -> Self {
        let row = |edge: usize| {
            let offset = (edge * BOX) as isize - reach(BOX) as isize - 1;
            &history.row(offset)[margin - reach(BOX)..]
        };
        Self([row(0), row(1), row(2), row(3)])
    }

    #[inline(always)]
    fn corners(&self, column: usize) -> [[i32; 4]; 4] {
        let edges = |row: &[u16]| {
            let row = &row[column..column + 3 * BOX + 1];
            [row[0].into(), row[BOX].into(), row[2 * BOX].into(), row[3 * BOX].into()]
        };
        [edges(self.0[0]), edges(self.0[1]), edges(self.0[2]), edges(self.0[3])]
    }

    #[inline(always)]
    fn derivatives(&self, column: usize) -> Derivatives {
        // Of three boxes in a line: the middle one, the first difference and the second.
        #[inline(always)]
        fn differences([a, b, c, d]: [i32; 4]) -> [i32; 3] {
            let (before, middle, after) = (b - a, c - b, d - c);
            [middle, after - before, after + before - 2 * middle]
        }
        let [a, b, c, d] = self.corners(column);
        let [a, b, c, d] = [differences(a), differences(b), differences(c), differences(d)];
        let [_, dy, dyy] = differences([a[0], b[0], c[0], d[0]]);
        let [dx, dxy, _] = differences([a[1], b[1], c[1], d[1]]);
        let unwrap = |sum: i32| i32::from(sum as i16);
        Derivatives {
            dx: unwrap(dx),
            dy: unwrap(dy),
            dxx: unwrap(c[2] - b[2]),
            dyy: unwrap(dyy),
            dxy: unwrap(dxy),
        }
    }
}

/// The square root of a difference of box sums, taken in quarter levels of the boxes' means.
#[inline(always)]
fn compress<const BOX: usize>(difference: i32) -> i32 {
    let quarters = (difference * const { 4096 / (BOX * BOX) as i32 }) >> 10;
    SQUARE_ROOT[quarters.clamp(0, 1023) as usize].into()
}

#[inline(always)]
fn compress_signed<const BOX: usize>(difference: i32) -> i32 {
    let size = compress::<BOX>(difference.abs());
    if difference < 0 { -size } else { size }
}
