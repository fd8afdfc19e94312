//! The framing rule: the largest central part of the window that has the model's aspect ratio.
//!
//! Lengths are in fixed-point *units*. A sensor pixel is a power of two of them, and a model pixel
//! at most 4,096. Rounding a model pixel down to whole units loses less than a thousandth of the
//! window.

use core::ops::Range;

use super::{Camera, SetupError};
use crate::base::part::Part;
use crate::base::size::Size;
use crate::base::slices::divisor;
use crate::kernels::FULL_WEIGHT;

/// The frame that this stage must deliver. A model's `View` converts into one.
#[derive(Clone, Copy, Debug)]
pub struct FrameShape {
    /// The size of the upright frame, in pixels.
    pub size: Size,
    /// Whether the frame has colour, and not only brightness.
    pub colour: bool,
    /// Whether a window may be shrunk by binning. That rounds differently and does not demosaic, so
    /// it is only for models that were trained to expect it.
    pub may_bin: bool,
}

/// The most units in a model pixel.
const MAX_STEP: u32 = 1 << 12;

/// Where the model pixels lie along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The first sensor pixel that a model pixel touches.
    pub first: usize,
    /// Sensor pixels that model pixels touch.
    pub len: usize,
    /// Units of the first pixel that lie before the first model pixel.
    pub skip: u32,
    /// Model pixels along the axis.
    pub model_len: usize,
    /// Whether the axis runs against the upright frame's.
    pub reversed: bool,
}

/// Where the model's pixels lie on the sensor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    /// Units in a sensor pixel, as a power of two.
    pub pixel_bits: u32,
    /// Units from one model pixel to the next.
    pub step: u32,
    /// See [`FrameShape::may_bin`].
    pub may_bin: bool,
    pub columns: Extent,
    pub rows: Extent,
}

impl Framing {
    /// Checks that the camera can supply the frame.
    #[inline(never)]
    pub const fn new(frame: &FrameShape, camera: &Camera) -> Result<Self, SetupError> {
        if let Err(error) = camera.check() {
            return Err(error);
        }
        if frame.colour && !camera.format.has_colour() {
            return Err(SetupError::ColourNeeded);
        }
        let window = camera.window;
        let turn = camera.orientation;
        let available = Size::new(window.width, window.height);
        let needed = turn.turn(frame.size);
        if !available.covers(needed) {
            return Err(SetupError::WindowTooSmall {
                needed: frame.size,
                window: turn.turn(available),
            });
        }

        let across = window.width as u32 * MAX_STEP / divisor(needed.width as usize) as u32;
        let down = window.height as u32 * MAX_STEP / divisor(needed.height as usize) as u32;
        let mut step = if across < down { across } else { down };
        let mut pixel_bits = MAX_STEP.ilog2();
        if !Part::Shrink.is_built() {
            if step > MAX_STEP {
                return Err(SetupError::LeftOut(Part::Shrink));
            }
            // The step has this value already. Saying so lets the compiler drop the general case.
            step = MAX_STEP;
        }
        while step > MAX_STEP {
            step /= 2;
            pixel_bits -= 1;
        }

        let unplaced = Extent { first: 0, len: 0, skip: 0, model_len: 0, reversed: false };
        let mut framing =
            Self { pixel_bits, step, may_bin: frame.may_bin, columns: unplaced, rows: unplaced };
        framing.columns =
            framing.centre(window.left, window.width, needed.width, turn.reverses_columns());
        framing.rows =
            framing.centre(window.top, window.height, needed.height, turn.reverses_rows());

        Ok(framing)
    }

    /// Centres the model along one axis. The upright frame's first model pixel starts on a whole
    /// sensor pixel, so that a plain crop stays sharp.
    const fn centre(&self, start: u16, available: u16, model_len: u16, reversed: bool) -> Extent {
        let used = model_len as u32 * self.step;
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
            model_len: model_len as usize,
            reversed,
        }
    }

    /// The sensor pixels that a model pixel touches, counted from the extent's first.
    pub const fn sensor_pixels_of(&self, extent: &Extent, model_pixel: usize) -> Range<usize> {
        let start = model_pixel as u32 * self.step + extent.skip;
        (start >> self.pixel_bits) as usize
            ..((start + self.step - 1) >> self.pixel_bits) as usize + 1
    }

    /// The first model pixel that a sensor pixel touches.
    pub const fn model_pixel_of(&self, extent: &Extent, pixel: usize) -> usize {
        ((pixel as u32) << self.pixel_bits).saturating_sub(extent.skip) as usize
            / divisor(self.step as usize)
    }

    /// A sensor pixel's weight in a model pixel. Its edges are rounded along the upright axis, so
    /// that a turned camera gives it the same weight.
    #[inline(never)]
    pub fn weight(&self, extent: &Extent, model_pixel: usize, pixel: usize) -> u16 {
        let start = model_pixel as u32 * self.step + extent.skip;
        let edge = |pixel: usize| {
            let units = ((pixel as u32) << self.pixel_bits).saturating_sub(start).min(self.step);
            let units =
                if Part::Turned.is_built() && extent.reversed { self.step - units } else { units };
            (units * FULL_WEIGHT + self.step / 2) as usize / divisor(self.step as usize)
        };
        edge(pixel + 1).abs_diff(edge(pixel)) as u16
    }

    pub const fn shrinks(&self) -> bool {
        self.step > 1 << self.pixel_bits
    }
}
