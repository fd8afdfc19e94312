//! Bilinear demosaicing.

use core::ops::Range;

use super::PixelFormat;
use super::format::Line;
use super::tone::Developer;
use crate::Part;
use crate::kernels::{BRIGHTNESS, weighted_level};
use crate::memory::Span;
use crate::slices::Slice;

const RED: usize = 0;
pub(super) const GREEN: usize = 1;
const BLUE: usize = 2;

/// The colours of the frame's top-left two by two pixels, row by row. It describes the whole frame,
/// wherever the window starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs, reason = "the names are the patterns")]
pub enum BayerPattern {
    Rggb,
    Grbg,
    Gbrg,
    Bggr,
}

impl BayerPattern {
    /// The channels of the pixel at `column` of `row`, and of the next one.
    pub(super) const fn sites(self, column: usize, row: usize) -> [usize; 2] {
        let (red_column, red_row) = match self {
            Self::Rggb => (0, 0),
            Self::Grbg => (1, 0),
            Self::Gbrg => (0, 1),
            Self::Bggr => (1, 1),
        };
        match (row % 2 == red_row, column % 2 == red_column) {
            (true, true) => [RED, GREEN],
            (true, false) => [GREEN, RED],
            (false, true) => [GREEN, BLUE],
            (false, false) => [BLUE, GREEN],
        }
    }
}

/// Levels before and after each row of a mosaic. The inner one is a reflection, which keeps the
/// pattern and reads nothing outside the window. The outer one lets a row be taken in pairs.
const MARGIN: usize = 2;

/// Makes rows of pixels of a mosaic's rows, each of which is finished by the one below it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demosaicer {
    /// For samples of a byte, each channel's levels.
    tables: Span<[u8; 256]>,
    /// The last three rows, developed.
    rows: Span<u8>,
}

impl Demosaicer {
    pub const NONE: Self = Self { tables: Span::new(0), rows: Span::new(0) };

    pub const fn new(format: PixelFormat, columns: usize) -> Self {
        let tables = if matches!(format, PixelFormat::Bayer8(_)) { 3 } else { 0 };
        Self { tables: Span::new(tables), rows: Span::new(3 * (columns + 2 * MARGIN)) }
    }

    pub const fn words(&self) -> usize {
        self.tables.words() + self.rows.words()
    }

    pub fn take<'w>(&self, memory: &mut &'w mut [u64]) -> Mosaic<'w> {
        Mosaic { tables: self.tables.take(memory), rows: self.rows.take(memory) }
    }
}

/// A [`Demosaicer`]'s memory. Rows are counted from the crop's first.
pub(super) struct Mosaic<'w> {
    tables: &'w mut [[u8; 256]],
    rows: &'w mut [u8],
}

impl Mosaic<'_> {
    fn slot(&self, row: usize) -> Range<usize> {
        let len = self.rows.len() / 3;
        row % 3 * len..(row % 3 + 1) * len
    }

    #[inline(never)]
    pub fn push(&mut self, row: usize, sites: [usize; 2], developer: &Developer, bytes: &[u8]) {
        let slot = self.slot(row);
        let (end, padded) = (slot.len() - MARGIN, self.rows.part_mut(slot));
        if row == 0 {
            developer.tabulate(self.tables);
        }
        if let (Some(even), Some(odd)) = (self.tables.get(sites[0]), self.tables.get(sites[1])) {
            let ((pairs, last), levels) = (bytes.as_chunks(), padded.part_mut(MARGIN..));
            for (levels, &[first, second]) in levels.as_chunks_mut().0.iter_mut().zip(pairs) {
                *levels = [even[usize::from(first)], odd[usize::from(second)]];
            }
            last.iter().for_each(|&sample| padded.put(end - 1, even[usize::from(sample)]));
        } else {
            developer.develop(bytes.as_chunks().0, false, sites, padded.part_mut(MARGIN..));
        }
        padded.put(MARGIN - 1, padded.at(MARGIN + 1));
        padded.put(end, padded.at(end - 2));
    }

    /// Fills in the two missing colours of each pixel of the middle one of three rows. The line may
    /// start a pixel early, and the result says by how many.
    #[inline(never)]
    pub fn interpolate(&self, rows: [usize; 3], sites: [usize; 2], line: Line) -> usize {
        let early = usize::from(sites[0] == GREEN);
        let row = |at: usize| self.rows.part(self.slot(rows[at])).part(MARGIN - 1 - early..);
        let rows = [row(0).as_chunks().0, row(1).as_chunks().0, row(2).as_chunks().0];
        match (Part::Colour.is_built() && line.colour, sites[early] == RED) {
            (true, true) => interpolate(rows, line.bytes.as_chunks_mut().0, |rgb| rgb),
            (true, false) => interpolate(rows, line.bytes.as_chunks_mut().0, |[b, g, r]| [r, g, b]),
            (false, is_red) => {
                let [red, green, blue] = BRIGHTNESS;
                let shares = if is_red { BRIGHTNESS } else { [blue, green, red] };
                interpolate(rows, line.bytes, |colours| weighted_level(colours, shares))
            }
        }
        early
    }
}

/// The middle row's pairs are a green and then its other colour, and the first pixel to be made is
/// the second of the first pair. `pixel` gets that colour, green, and the other rows' colour.
#[inline(never)]
fn interpolate<T>(
    [above, middle, below]: [&[[u8; 2]]; 3],
    pixels: &mut [T],
    pixel: impl Fn([u8; 3]) -> T,
) {
    // A column's own level, and the sum of those above and below it.
    let column =
        |above: u8, own: u8, below: u8| (u32::from(own), u32::from(above) + u32::from(below));
    let first = |at: usize| column(above.at(0)[at], middle.at(0)[at], below.at(0)[at]);
    let (mut green, mut colour) = (first(0), first(1));
    let rows = above.part(1..).iter().zip(middle.part(1..)).zip(below.part(1..));
    let (half, quarter) = (|sum: u32| ((sum + 1) >> 1) as u8, |sum: u32| ((sum + 2) >> 2) as u8);
    for (pair, ((above, middle), below)) in pixels.as_chunks_mut::<2>().0.iter_mut().zip(rows) {
        let next_green = column(above[0], middle[0], below[0]);
        let around = green.0 + next_green.0 + colour.1;
        pair[0] = pixel([colour.0 as u8, quarter(around), quarter(green.1 + next_green.1)]);
        let next_colour = column(above[1], middle[1], below[1]);
        pair[1] = pixel([half(colour.0 + next_colour.0), next_green.0 as u8, half(next_green.1)]);
        (green, colour) = (next_green, next_colour);
    }
}
