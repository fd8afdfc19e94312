//! The framing rule: the largest central part of the window that has the model's aspect ratio.
//!
//! Lengths are in fixed-point *units*. A sensor pixel is a power of two of them and a model pixel,
//! a *cell*, at most 4,096, so that a cell's weighted sum of bytes fits in 32 bits. Rounding the
//! cell down to whole units loses less than a thousandth of the window.

use super::{Camera, SetupError};
use crate::Size;

const MAX_CELL: u32 = 1 << 12;

/// Where the cells lie along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// The first sensor pixel that a cell touches.
    pub first: usize,
    /// Sensor pixels that cells touch.
    pub len: usize,
    /// Units of the first pixel that lie before the first cell.
    pub skip: u32,
    pub cells: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Framing {
    /// Units in a sensor pixel, as a power of two.
    pub pixel_bits: u32,
    /// Units in a cell.
    pub cell: u32,
    pub columns: Extent,
    pub rows: Extent,
}

impl Framing {
    pub const fn new(camera: &Camera, model: Size) -> Result<Self, SetupError> {
        let (window, turn) = (camera.window, camera.orientation);
        let (available, cells) = (Size::new(window.width, window.height), turn.turn(model));
        if !available.covers(cells) {
            return Err(SetupError::WindowTooSmall { needed: model, window: turn.turn(available) });
        }

        let across = window.width as u32 * MAX_CELL / cells.width as u32;
        let down = window.height as u32 * MAX_CELL / cells.height as u32;
        let (mut cell, mut pixel_bits) =
            (if across < down { across } else { down }, MAX_CELL.ilog2());
        while cell > MAX_CELL {
            (cell, pixel_bits) = (cell / 2, pixel_bits - 1);
        }

        let unplaced = Extent { first: 0, len: 0, skip: 0, cells: 0 };
        let mut framing = Self { pixel_bits, cell, columns: unplaced, rows: unplaced };
        framing.columns =
            framing.centre(window.left, window.width, cells.width, turn.reverses_columns());
        framing.rows =
            framing.centre(window.top, window.height, cells.height, turn.reverses_rows());
        Ok(framing)
    }

    /// The upright frame's first cell starts on a whole pixel, so that a plain crop stays sharp.
    const fn centre(&self, start: u16, available: u16, cells: u16, reversed: bool) -> Extent {
        let used = cells as u32 * self.cell;
        let len = used.div_ceil(1 << self.pixel_bits);
        let spare = available as u32 - len;
        let (margin, skip) = if reversed {
            (spare - spare / 2, (len << self.pixel_bits) - used)
        } else {
            (spare / 2, 0)
        };
        Extent {
            first: start as usize + margin as usize,
            len: len as usize,
            skip,
            cells: cells as usize,
        }
    }

    pub const fn shrinks(&self) -> bool {
        self.cell > 1 << self.pixel_bits
    }
}
