//! The features of Faraki, Harandi and Porikli's Eq. 9: the pixel, the sizes of its first and
//! second differences, and the magnitudes of Gabor wavelets at four orientations a scale.
//!
//! A wavelet is a Gaussian times a wave, less the multiple of the Gaussian that makes it blind to
//! flat light. Both parts are separable, so columns are filtered first and rows after. Nothing is
//! rounded in between: with 11-bit taps a response is below 2^31. Features are in 1/8 levels.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use super::run::{History, Run};
use crate::base::const_math::{cos, exp, power, sin};
use crate::base::slices::{Slice, certain};
use crate::kernels;

/// The Gaussian's standard deviation, in radians of the wave.
const ENVELOPE: f64 = PI;
/// Where the Gaussian is cut off, in standard deviations.
const CUT_OFF: f64 = 2.4;
const TAP_BITS: u32 = 11;
const FRACTION_BITS: u32 = 3;
/// Fractional bits of a [`magnitude`].
const MAGNITUDE_BITS: u32 = 5;
const MAX_REACH: usize = cut_off(4);

/// The number of columns that are filtered side by side.
pub(super) const LANES: usize = 8;
/// The most columns that one pass covers.
const PASS: usize = 48;
const PASS_WIDTH: usize = PASS + (2 * MAX_REACH).next_multiple_of(LANES);

/// Columns filtered with the Gaussian and with the cosine and sine of both waves.
pub(super) type Scratch = [[i32; PASS_WIDTH]; 5];

pub(super) const fn count(scales: usize, colour: bool) -> usize {
    (if colour { 3 } else { 1 }) + 4 + 4 * scales
}

pub(super) const fn reach(scales: usize) -> usize {
    const REACHES: [usize; 6] = [1, cut_off(0), cut_off(1), cut_off(2), cut_off(3), cut_off(4)];
    REACHES[scales % REACHES.len()]
}

const fn cut_off(scale: usize) -> usize {
    (CUT_OFF * ENVELOPE / frequency(scale)) as usize + 1
}

/// A scale's frequency, in radians for each pixel. The wavelength starts at four pixels, and grows
/// by the square root of two with each scale.
const fn frequency(scale: usize) -> f64 {
    FRAC_PI_2 * power(FRAC_1_SQRT_2, scale as u32)
}

/// The filters of one scale. Each row of `taps` is for one distance from the centre, and holds five
/// filters: the Gaussian, the cosine and sine of a wave along an axis, and the cosine and sine of a
/// diagonal wave as one axis sees it.
struct Wavelets {
    reach: usize,
    taps: [[i32; 5]; MAX_REACH + 1],
    /// The responses of the axial and the diagonal wavelet to flat light, in 1/2048 of the
    /// Gaussian's response.
    flat_response: [i32; 2],
}

static WAVELETS: [Wavelets; 5] = [wavelets(0), wavelets(1), wavelets(2), wavelets(3), wavelets(4)];

const fn wavelets(scale: usize) -> Wavelets {
    let axial = frequency(scale);
    let reach = cut_off(scale);
    let gain = (1 << TAP_BITS) as f64 * axial / (ENVELOPE * 2.506_628);
    let mut taps = [[0; 5]; MAX_REACH + 1];
    let mut sums = [0.0; 5];
    let mut offset = 0;
    while offset <= reach {
        let phase = axial * offset as f64;
        let slant = axial * offset as f64 * FRAC_1_SQRT_2;
        let gaussian = gain * exp(-phase * phase / (2.0 * ENVELOPE * ENVELOPE));
        let waves = [1.0, cos(phase), sin(phase), cos(slant), sin(slant)];
        let mut filter = 0;
        while filter < waves.len() {
            let tap = gaussian * waves[filter];
            taps[offset][filter] = (tap + 0.5f64.copysign(tap)) as i32;
            sums[filter] += taps[offset][filter] as f64 * if offset == 0 { 1.0 } else { 2.0 };
            filter += 1;
        }
        offset += 1;
    }
    let axial = sums[1] / sums[0];
    let diagonal = power(sums[3] / sums[0], 2);
    Wavelets {
        reach,
        taps,
        flat_response: [(2048.0 * axial + 0.5) as i32, (2048.0 * diagonal + 0.5) as i32],
    }
}

pub(super) fn remember(levels: &[u8], row: &mut [u16]) {
    row.iter_mut().zip(levels).for_each(|(entry, &level)| *entry = level.into());
}

#[inline(never)]
pub(super) fn describe(scales: usize, history: History, scratch: &mut [Scratch], run: &mut Run) {
    let margin = reach(scales);
    let channels = if run.colour { 3 } else { 1 };
    let above = history.row(-1);
    let middle = history.row(0);
    let below = history.row(1);
    let [x, y] = run.lattice.upright_order(channels);
    let [xx, yy] = run.lattice.upright_order(channels + 2);
    for (sample, (&column, pixel)) in
        run.columns.iter().zip(run.pixels.pieces(channels)).enumerate()
    {
        let at = usize::from(column) + margin;
        let [west, centre, east, north, south] =
            [middle.at(at - 1), middle.at(at), middle.at(at + 1), above.at(at), below.at(at)]
                .map(i32::from);
        for (channel, &level) in pixel.iter().enumerate() {
            run.set(sample, channel, i32::from(level) << FRACTION_BITS);
        }
        run.set(sample, x, (east - west).abs() << (FRACTION_BITS - 1));
        run.set(sample, y, (south - north).abs() << (FRACTION_BITS - 1));
        run.set(sample, xx, (east + west - 2 * centre).abs() << FRACTION_BITS);
        run.set(sample, yy, (south + north - 2 * centre).abs() << FRACTION_BITS);
    }
    if let [scratch] = scratch {
        for (scale, wavelets) in WAVELETS.part(..scales).iter().enumerate() {
            kernels::vectorised(
                #[inline(always)]
                || wavelets.describe(history, margin, scratch, run, channels + 4 + 4 * scale),
            );
        }
    }
}

impl Wavelets {
    /// Sets four features from `first` on: waves along x, along y, and along the two diagonals.
    #[inline(always)]
    fn describe(
        &self,
        history: History,
        margin: usize,
        scratch: &mut Scratch,
        run: &mut Run,
        first: usize,
    ) {
        let [along, down] = run.lattice.upright_order(first);
        let mirrored = run.lattice.columns.reversed != run.lattice.rows.reversed;
        let slots =
            [along, down, first + 2 + usize::from(mirrored), first + 3 - usize::from(mirrored)];

        let mut sample = 0;
        while let Some(&left) = run.columns.get(sample) {
            let pass = run
                .columns
                .part(sample..)
                .partition_point(|&column| usize::from(column - left) < PASS);
            let end = sample + pass;
            let covered = usize::from(run.columns.at(sample + pass - 1) - left) + 1;
            self.filter_columns(
                history,
                usize::from(left) + margin - self.reach,
                covered + 2 * self.reach,
                scratch,
            );
            while sample < end {
                let group = usize::from(run.columns.at(sample) - left) / LANES * LANES;
                let magnitudes = self.filter_row(scratch, group);
                while sample < end
                    && let lane @ ..LANES = usize::from(run.columns.at(sample) - left) - group
                {
                    (0..4).for_each(|wave| run.set(sample, slots[wave], magnitudes[wave][lane]));
                    sample += 1;
                }
            }
        }
    }

    #[inline(always)]
    fn filter_columns(&self, history: History, left: usize, width: usize, scratch: &mut Scratch) {
        let mut rows = [(history.row(0), history.row(0)); MAX_REACH + 1];
        for (offset, pair) in (0..).zip(rows.part_mut(..=self.reach)) {
            *pair = (history.row(-offset).part(left..), history.row(offset).part(left..));
        }
        for group in (0..width).step_by(LANES) {
            let mut sums = [[0; LANES]; 5];
            for (offset, (taps, (above, below))) in
                self.taps.iter().zip(rows.part(..=self.reach)).enumerate()
            {
                let (even, odd) = fold(above, below, [group; 2], offset);
                for (filter, part) in [even, even, odd, even, odd].iter().enumerate() {
                    add_scaled(&mut sums[filter], taps[filter], part);
                }
            }
            for (filtered, sums) in scratch.iter_mut().zip(&sums) {
                filtered.part_mut(group..).copy_in(sums);
            }
        }
    }

    #[inline(always)]
    fn filter_row(&self, scratch: &Scratch, group: usize) -> [[i32; LANES]; 4] {
        let mut sums = [[0; LANES]; 9];
        for (offset, &[gaussian, cosine, sine, slant_cosine, slant_sine]) in
            self.taps.part(..=self.reach).iter().enumerate()
        {
            let starts = [group + self.reach - offset, group + self.reach + offset];

            let smooth = fold(&scratch[0], &scratch[0], starts, offset);
            add_scaled(&mut sums[0], gaussian, &smooth.0);
            add_scaled(&mut sums[1], cosine, &smooth.0);
            add_scaled(&mut sums[2], sine, &smooth.1);
            for part in 0..2 {
                let (even, _) = fold(&scratch[1 + part], &scratch[1 + part], starts, offset);
                add_scaled(&mut sums[3 + part], gaussian, &even);
                let (even, odd) = fold(&scratch[3 + part], &scratch[3 + part], starts, offset);
                add_scaled(&mut sums[5 + 2 * part], slant_cosine, &even);
                add_scaled(&mut sums[6 + 2 * part], slant_sine, &odd);
            }
        }
        let [smooth, along_cos, along_sin, down_cos, down_sin, cos_cos, sin_cos, cos_sin, sin_sin] =
            sums;
        const SHIFT: u32 = 2 * TAP_BITS - 8 + MAGNITUDE_BITS - FRACTION_BITS;
        // Division, unlike a shift, treats a mirrored frame's negated responses alike.
        let size = |real: i32, imaginary: i32| {
            (magnitude(real / 256, imaginary / 256) + (1 << (SHIFT - 1))) >> SHIFT
        };
        let mut magnitudes = [[0; LANES]; 4];
        for lane in 0..LANES {
            let [axial, diagonal] = self.flat_response.map(|share| (smooth[lane] >> 11) * share);
            magnitudes[0][lane] = size(along_cos[lane] - axial, along_sin[lane]);
            magnitudes[1][lane] = size(down_cos[lane] - axial, down_sin[lane]);
            magnitudes[2][lane] =
                size(cos_cos[lane] - sin_sin[lane] - diagonal, sin_cos[lane] + cos_sin[lane]);
            magnitudes[3][lane] =
                size(cos_cos[lane] + sin_sin[lane] - diagonal, sin_cos[lane] - cos_sin[lane]);
        }
        magnitudes
    }
}

/// The length of `(x, y)` within about 5%, as 0.97 of the longer side and 0.41 of the shorter, with
/// no branch.
#[inline(always)]
fn magnitude(x: i32, y: i32) -> i32 {
    22 * (x.abs() + y.abs()) + 9 * (x.abs() - y.abs()).abs()
}

/// The sum and difference of values `offset` before and after a centre, for even and odd filters.
#[inline(always)]
fn fold<T: Copy + Into<i32>>(
    before: &[T],
    after: &[T],
    starts: [usize; 2],
    offset: usize,
) -> ([i32; LANES], [i32; LANES]) {
    let (Some(before), Some(after)) = (
        before.part(starts[0]..).first_chunk::<LANES>(),
        after.part(starts[1]..).first_chunk::<LANES>(),
    ) else {
        return certain(None);
    };
    let counted = if offset == 0 { 0 } else { -1 };
    let mut even = [0; LANES];
    let mut odd = [0; LANES];
    for lane in 0..LANES {
        even[lane] = after[lane].into() + (before[lane].into() & counted);
        odd[lane] = after[lane].into() - before[lane].into();
    }
    (even, odd)
}

#[inline(always)]
fn add_scaled(sums: &mut [i32; LANES], tap: i32, values: &[i32; LANES]) {
    for lane in 0..LANES {
        sums[lane] += tap * values[lane];
    }
}
