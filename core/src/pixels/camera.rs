//! The description of a camera.

use super::rows::Rows;
use super::{FrameError, PixelFormat, SetupError, Tone};
use crate::base::limits::MAX_CAMERA_SIDE;
use crate::base::part::{Part, Parts};
use crate::base::size::Size;

/// What a camera delivers, and how it is mounted.
///
/// ```
/// use covarium_core::{Camera, Orientation, PixelFormat, Window};
///
/// // A sensor that pads 320 columns to 324, mounted on its head.
/// const CAMERA: Camera = Camera::new(PixelFormat::Grey8, 324, 244)
///     .with_window(Window { left: 2, top: 2, width: 320, height: 240 })
///     .with_orientation(Orientation::Rotate180);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Camera {
    pub(super) format: PixelFormat,
    pub(super) size: Size,
    pub(super) stride: usize,
    pub(super) window: Window,
    pub(super) orientation: Orientation,
    pub(super) tone: Tone,
}

impl Camera {
    /// An upright camera with unpadded rows, whose whole frame is used.
    pub const fn new(format: PixelFormat, width: u16, height: u16) -> Self {
        Self {
            format,
            size: Size::new(width, height),
            stride: format.bytes_before(width as usize + format.group() - 1),
            window: Window { left: 0, top: 0, width, height },
            orientation: Orientation::Upright,
            tone: Tone::LINEAR,
        }
    }

    /// Sets the bytes from the start of one row to the start of the next.
    pub const fn with_stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Sets the bits in each 16-bit word of a raw format. Other formats are left as they are.
    pub const fn with_bits(mut self, depth: u8) -> Self {
        use PixelFormat::*;
        if let Grey16Le { bits } | Grey16Be { bits } | Bayer16Le { bits, .. } = &mut self.format {
            *bits = depth;
        }
        self
    }

    /// Uses only a part of the frame.
    pub const fn with_window(self, window: Window) -> Self {
        Self { window, ..self }
    }

    /// Says how the frame must be turned to look like the training pictures.
    pub const fn with_orientation(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Says how raw values become picture levels. Only raw formats use it.
    pub const fn with_tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    /// The frame's size, in pixels.
    pub const fn size(&self) -> Size {
        self.size
    }

    /// How the pixels are laid out.
    pub const fn format(&self) -> PixelFormat {
        self.format
    }

    /// How the camera is mounted.
    pub const fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// Bytes from the start of one row to the start of the next.
    pub const fn stride(&self) -> usize {
        self.stride
    }

    /// The part of the frame that is used.
    pub const fn window(&self) -> Window {
        self.window
    }

    /// How raw values become picture levels.
    pub const fn tone(&self) -> Tone {
        self.tone
    }

    /// Bytes of pixels in a row, without padding.
    pub const fn row_bytes(&self) -> usize {
        Self::new(self.format, self.size.width, 1).stride
    }

    /// The optional parts of the library that the camera needs, except [`Part::Shrink`], which
    /// depends on the model.
    pub const fn parts(&self) -> Parts {
        self.format.parts().with_if(!matches!(self.orientation, Orientation::Upright), Part::Turned)
    }

    /// Checks the length of a whole frame, whose last row may lack its padding.
    pub fn check_frame(&self, len: usize) -> Result<(), FrameError> {
        Rows::new(self, 0..0, 1).check_frame(len)
    }

    /// Checks everything about the camera that does not depend on a model.
    pub const fn check(&self) -> Result<(), SetupError> {
        let Window { left, top, width, height } = self.window;
        let corner = Size::new(left.saturating_add(width), top.saturating_add(height));
        if let Some(part) = self.parts().left_out() {
            Err(SetupError::LeftOut(part))
        } else if !Size::new(MAX_CAMERA_SIDE, MAX_CAMERA_SIDE).covers(self.size) {
            Err(SetupError::CameraTooLarge { size: self.size })
        } else if !self.size.covers(corner) {
            Err(SetupError::WindowOutsideFrame { corner, frame: self.size })
        } else if self.stride < self.row_bytes() {
            Err(SetupError::StrideTooShort { needed: self.row_bytes(), given: self.stride })
        } else {
            match self.format.raw_bits() {
                _ if !Part::Raw.is_built() => Ok(()),
                Some(bits) if bits < 8 || bits > 16 => Err(SetupError::BitDepth { bits }),
                Some(bits) if self.tone.black_level as u32 >= 1 << (bits - 1) => {
                    Err(SetupError::BlackLevel { level: self.tone.black_level, bits })
                }
                _ => Ok(()),
            }
        }
    }
}

/// A part of the frame, in the sensor's own columns and rows: before any turn.
///
/// ```
/// use covarium_core::{Camera, PixelFormat, SetupError, Window};
///
/// let camera = Camera::new(PixelFormat::Grey8, 320, 240);
/// let right_half = Window { left: 160, top: 0, width: 160, height: 240 };
/// assert_eq!(camera.with_window(right_half).check(), Ok(()));
///
/// let too_wide = camera.with_window(Window { width: 161, ..right_half });
/// assert!(matches!(too_wide.check(), Err(SetupError::WindowOutsideFrame { .. })));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Window {
    /// First column.
    pub left: u16,
    /// First row.
    pub top: u16,
    /// Columns.
    pub width: u16,
    /// Rows.
    pub height: u16,
}

/// What must be done to the camera's frame to make it upright.
///
/// Nothing is moved in memory: the stages run in the sensor's order and account for the turn, and
/// the answer is the upright frame's, bit for bit.
///
/// ```
/// use covarium_core::{Camera, Orientation, PixelFormat, Size};
///
/// // A sensor on its side: its frames must be turned a quarter clockwise.
/// let camera = Camera::new(PixelFormat::Grey8, 320, 240).with_orientation(Orientation::Rotate90);
/// assert_eq!(camera.orientation().turn(camera.size()), Size::new(240, 320));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Orientation {
    /// Leave the frame as it is.
    Upright,
    /// Swap left and right.
    Mirror,
    /// Swap top and bottom.
    Flip,
    /// Turn it half round.
    Rotate180,
    /// Turn it a quarter clockwise.
    Rotate90,
    /// Turn it a quarter anticlockwise.
    Rotate270,
    /// Turn it a quarter clockwise, then swap left and right.
    Rotate90Mirror,
    /// Turn it a quarter anticlockwise, then swap left and right.
    Rotate270Mirror,
}

impl Orientation {
    /// Every orientation.
    pub const ALL: [Self; 8] = {
        use Orientation::*;
        [Upright, Mirror, Flip, Rotate180, Rotate90, Rotate270, Rotate90Mirror, Rotate270Mirror]
    };

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        [
            "upright",
            "mirror",
            "flip",
            "rotate180",
            "rotate90",
            "rotate270",
            "rotate90-mirror",
            "rotate270-mirror",
        ][self as usize]
    }

    /// Whether the sensor's rows are the upright frame's columns.
    pub(crate) const fn transposes(self) -> bool {
        use Orientation::*;
        Part::Turned.is_built()
            && matches!(self, Rotate90 | Rotate270 | Rotate90Mirror | Rotate270Mirror)
    }

    /// Whether the sensor's columns are counted against the upright axis that they lie along.
    pub(crate) const fn reverses_columns(self) -> bool {
        use Orientation::*;
        Part::Turned.is_built() && matches!(self, Mirror | Rotate180 | Rotate270 | Rotate270Mirror)
    }

    /// Whether the sensor's rows are counted against the upright axis that they lie along.
    pub(crate) const fn reverses_rows(self) -> bool {
        use Orientation::*;
        Part::Turned.is_built() && matches!(self, Flip | Rotate180 | Rotate90 | Rotate270Mirror)
    }

    /// Converts an upright size to the size that the sensor sees, or the other way round.
    pub const fn turn(self, size: Size) -> Size {
        if self.transposes() { Size::new(size.height, size.width) } else { size }
    }
}
