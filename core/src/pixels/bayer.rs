//! Bilinear demosaicing.

use core::ops::Range;

use super::PixelFormat;
use super::format::Line;
use super::tone::Developer;
use crate::base::memory::Buffer;
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::kernels::{BRIGHTNESS, bytewise, weighted_level};

pub(super) const RED: usize = 0;
pub(super) const GREEN: usize = 1;
pub(super) const BLUE: usize = 2;

/// The colours of the frame's top-left two by two pixels, row by row. It describes the whole frame,
/// wherever the window starts.
///
/// ```
/// use covarium_core::PixelFormat;
/// use covarium_core::pixels::BayerPattern;
///
/// // The first row starts with blue and green, and the second with green and red.
/// assert_eq!(PixelFormat::Bayer8(BayerPattern::Bggr).name(), "bayer8-bggr");
/// ```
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

/// Turns a mosaic's rows into rows of pixels. A row is ready once the row below it has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demosaicer {
    /// For an 8-bit mosaic, each channel's level for every raw value.
    tables: Buffer<[u8; 256]>,
    /// The last three rows, as picture levels.
    rows: Buffer<u8>,
}

impl Demosaicer {
    pub const NONE: Self = Self { tables: Buffer::new(0), rows: Buffer::new(0) };

    pub const fn new(format: PixelFormat, columns: usize) -> Self {
        let tables = if matches!(format, PixelFormat::Bayer8(_)) { 3 } else { 0 };
        Self { tables: Buffer::new(tables), rows: Buffer::new(3 * (columns + 2 * MARGIN)) }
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

    /// Keeps a row of raw values as levels, with its margins.
    #[inline(never)]
    pub fn push(&mut self, row: usize, sites: [usize; 2], developer: &Developer, bytes: &[u8]) {
        let slot = self.slot(row);
        let end = slot.len() - MARGIN;
        let padded = self.rows.part_mut(slot);
        if row == 0 {
            developer.tabulate(self.tables);
        }
        if let Some(even) = self.tables.get(sites[0])
            && let Some(odd) = self.tables.get(sites[1])
        {
            let (pairs, last) = bytes.as_chunks();
            let levels = padded.part_mut(MARGIN..);
            for (levels, &[first, second]) in levels.as_chunks_mut().0.iter_mut().zip(pairs) {
                bytewise::write(levels, [even[usize::from(first)], odd[usize::from(second)]]);
            }
            last.iter().for_each(|&raw| padded.put(end - 1, even[usize::from(raw)]));
        } else {
            developer.develop(bytes.as_chunks().0, false, sites, padded.part_mut(MARGIN..));
        }
        padded.put(MARGIN - 1, padded.at(MARGIN + 1));
        padded.put(end, padded.at(end - 2));
    }

    /// The levels of a row that was pushed, in pairs. The row's length must be even.
    pub fn levels(&self, row: usize) -> &[u16] {
        let padded = self.rows.part(self.slot(row));
        bytemuck::pod_align_to(padded.part(MARGIN..padded.len() - MARGIN)).1
    }

    /// Fills in the two missing colours of each pixel of the middle one of three rows. The line may
    /// start a pixel early, and the result says by how many.
    #[inline(never)]
    pub fn interpolate(&self, rows: [usize; 3], sites: [usize; 2], line: Line) -> usize {
        let early = usize::from(sites[0] == GREEN);
        let row = |at: usize| self.rows.part(self.slot(rows[at])).part(MARGIN - 1 - early..);
        let rows = [row(0).as_chunks().0, row(1).as_chunks().0, row(2).as_chunks().0];
        let is_red = sites[early] == RED;
        if Part::Colour.is_built() && line.colour {
            // Two pixels are three half-words, and a line starts on a word.
            let pairs = bytemuck::pod_align_to_mut::<_, [u16; 3]>(line.bytes).1;
            let join = |low: u32, high: u32| (low | high << 8) as u16;
            if is_red {
                interpolate(
                    rows,
                    pairs,
                    #[inline(always)]
                    |[r, g, b], [r2, g2, b2]| [join(r, g), join(b, r2), join(g2, b2)],
                );
            } else {
                interpolate(
                    rows,
                    pairs,
                    #[inline(always)]
                    |[b, g, r], [b2, g2, r2]| [join(r, g), join(b, r2), join(g2, b2)],
                );
            }
        } else {
            let [red, green, blue] = BRIGHTNESS;
            let shares = if is_red { BRIGHTNESS } else { [blue, green, red] };
            let level = |[a, b, c]: [u32; 3]| weighted_level([a as u8, b as u8, c as u8], shares);
            interpolate(
                rows,
                line.bytes.as_chunks_mut().0,
                #[inline(always)]
                |first, second| [level(first), level(second)],
            );
        }
        early
    }
}

/// A column of three rows of a mosaic.
#[derive(Clone, Copy)]
struct Column {
    middle: u32,
    /// The sum of the levels above and below.
    outer: u32,
}

impl Column {
    #[inline(always)]
    fn new(above: u8, middle: u8, below: u8) -> Self {
        Self { middle: middle.into(), outer: u32::from(above) + u32::from(below) }
    }
}

/// Each pair of the middle row is a green and then that row's own colour. The first pixel to be
/// made is the second of the first pair. `encode` gets two pixels, each as that colour, green, and
/// the other rows' colour.
#[inline(never)]
fn interpolate<T>(
    [above, middle, below]: [&[[u8; 2]]; 3],
    pairs: &mut [T],
    encode: impl Fn([u32; 3], [u32; 3]) -> T,
) {
    let half = |sum: u32| (sum + 1) >> 1;
    let quarter = |sum: u32| (sum + 2) >> 2;
    let column = |at: usize| {
        let level = |row: &[[u8; 2]]| row.as_flattened().at(at);
        Column::new(level(above), level(middle), level(below))
    };
    let mut green = column(0);
    let mut colour = column(1);
    let rows = above.part(1..).iter().zip(middle.part(1..)).zip(below.part(1..));
    for (pair, ((above, middle), below)) in pairs.iter_mut().zip(rows) {
        let next_green = Column::new(above[0], middle[0], below[0]);
        let around = green.middle + next_green.middle + colour.outer;
        let diagonal = green.outer + next_green.outer;
        let first = [colour.middle, quarter(around), quarter(diagonal)];
        let next_colour = Column::new(above[1], middle[1], below[1]);
        let beside = colour.middle + next_colour.middle;
        *pair = encode(first, [half(beside), next_green.middle, half(next_green.outer)]);
        green = next_green;
        colour = next_colour;
    }
}
