//! Bilinear demosaicing.

use super::format::Line;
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

/// Fills in the two missing colours of each pixel of the middle row. The ends are reflected, which
/// keeps the mosaic's pattern and reads nothing outside the window.
pub(super) fn interpolate([above, middle, below]: [&[u8]; 3], sites: [usize; 2], mut line: Line) {
    let last = middle.len() - 1;
    let row_has_red = sites.contains(&RED);
    for x in 0..middle.len() {
        let (left, right) = (x.abs_diff(1), if x == last { x - 1 } else { x + 1 });
        let beside = |row: &[u8]| u32::from(row.at(left)) + u32::from(row.at(right));
        let (across, down) = (beside(middle), u32::from(above.at(x)) + u32::from(below.at(x)));
        let own = 4 * u32::from(middle[x]);
        // Four times the colour that this row samples, green, and the colour of the other rows.
        let quadrupled = if sites[x % 2] == GREEN {
            [2 * across, own, 2 * down]
        } else {
            [own, across + down, beside(above) + beside(below)]
        };
        let level = |at: usize| ((quadrupled[at] + 2) / 4) as u8;
        let [this_row, green, other_rows] = [level(0), level(1), level(2)];
        line.set(
            x,
            if row_has_red { [this_row, green, other_rows] } else { [other_rows, green, this_row] },
        );
    }
}
