//! The framing rule: the largest central part of the window that has the model's aspect ratio.
//!
//! Lengths are in fixed-point *units*. A sensor pixel is a power of two of them and a model pixel,
//! a *cell*, at most 4,096. Rounding the cell down
//! to whole units loses less than a thousandth of the window.

use core::ops::Range;

use super::{Camera, SetupError};
use crate::kernels::FULL_WEIGHT;
use crate::slices::divisor;
use crate::{Part, Size, View};

const MAX_CELL: u32 = 1 << 12;

/// Where the cells lie along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The first sensor pixel that a cell touches.
    pub first: usize,
    /// Sensor pixels that cells touch.
    pub len: usize,
    /// Units of the first pixel that lie before the first cell.
    pub skip: u32,
    pub cells: usize,
    /// Whether the axis runs against the upright frame's.
    pub reversed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    /// Units in a sensor pixel, as a power of two.
    pub pixel_bits: u32,
    /// Units in a cell.
    pub cell: u32,
    pub columns: Extent,
    pub rows: Extent,
}

impl Framing {
    /// Checks that the camera can serve the view.
    #[inline(never)]
    pub const fn new(view: &View, camera: &Camera) -> Result<Self, SetupError> {
        if let Err(error) = camera.check() {
            return Err(error);
        }
        if view.colour && !camera.format.has_colour() {
            return Err(SetupError::ColourNeeded);
        }
        let (window, turn, model) = (camera.window, camera.orientation, view.size);
        let (available, cells) = (Size::new(window.width, window.height), turn.turn(model));
        if !available.covers(cells) {
            return Err(SetupError::WindowTooSmall { needed: model, window: turn.turn(available) });
        }

        let across = window.width as u32 * MAX_CELL / divisor(cells.width as usize) as u32;
        let down = window.height as u32 * MAX_CELL / divisor(cells.height as usize) as u32;
        let (mut cell, mut pixel_bits) =
            (if across < down { across } else { down }, MAX_CELL.ilog2());
        if !Part::Shrink.is_built() {
            if cell > MAX_CELL {
                return Err(SetupError::LeftOut(Part::Shrink));
            }
            // It is that already, but now the compiler knows.
            cell = MAX_CELL;
        }
        while cell > MAX_CELL {
            (cell, pixel_bits) = (cell / 2, pixel_bits - 1);
        }

        let unplaced = Extent { first: 0, len: 0, skip: 0, cells: 0, reversed: false };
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
        let len = (used + (1 << self.pixel_bits) - 1) >> self.pixel_bits;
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
            reversed,
        }
    }

    /// The pixels that a cell touches, counted from the extent's first.
    pub const fn pixels_of(&self, extent: &Extent, cell: usize) -> Range<usize> {
        let start = cell as u32 * self.cell + extent.skip;
        (start >> self.pixel_bits) as usize
            ..((start + self.cell - 1) >> self.pixel_bits) as usize + 1
    }

    /// The first cell that a pixel touches.
    pub const fn cell_of(&self, extent: &Extent, pixel: usize) -> usize {
        ((pixel as u32) << self.pixel_bits).saturating_sub(extent.skip) as usize
            / divisor(self.cell as usize)
    }

    /// A pixel's weight in a cell. Its edges are rounded along the upright axis, so that a turned
    /// camera gives it the same weight.
    #[inline(never)]
    pub fn weight(&self, extent: &Extent, cell: usize, pixel: usize) -> u16 {
        let start = cell as u32 * self.cell + extent.skip;
        let edge = |pixel: usize| {
            let units = ((pixel as u32) << self.pixel_bits).saturating_sub(start).min(self.cell);
            let units =
                if Part::Turned.is_built() && extent.reversed { self.cell - units } else { units };
            (units * FULL_WEIGHT + self.cell / 2) as usize / divisor(self.cell as usize)
        };
        edge(pixel + 1).abs_diff(edge(pixel)) as u16
    }

    pub const fn shrinks(&self) -> bool {
        self.cell > 1 << self.pixel_bits
    }
}
