//! The description of a camera. The constants are in the order of `PixelFormat::ALL` and
//! `Orientation::ALL`, and are taken as plain numbers, as C may pass any.

use covarium_core::{Orientation, PixelFormat, pixels};

use crate::status::Error;

/// How a camera lays out its pixels. `covarium peek` shows which one a dump is in.
#[repr(u32)]
#[allow(missing_docs, reason = "the names are the patterns")]
pub enum Format {
    /// One byte of brightness.
    COVARIUM_FORMAT_GREY8 = 1,
    /// Raw brightness, low byte first.
    COVARIUM_FORMAT_GREY16LE = 2,
    /// Raw brightness, high byte first.
    COVARIUM_FORMAT_GREY16BE = 3,
    /// Pure red is the bytes 00 F8.
    COVARIUM_FORMAT_RGB565LE = 4,
    /// Pure red is the bytes F8 00.
    COVARIUM_FORMAT_RGB565BE = 5,
    /// Bytes of red, green, blue.
    COVARIUM_FORMAT_RGB888 = 6,
    /// Bytes of blue, green, red.
    COVARIUM_FORMAT_BGR888 = 7,
    /// Two pixels in the bytes Y, U, Y, V. Black is 0.
    COVARIUM_FORMAT_YUYV = 8,
    /// As YUYV, but black is 16 and white 235.
    COVARIUM_FORMAT_YUYV_LIMITED = 9,
    /// Two pixels in the bytes U, Y, V, Y. Black is 0.
    COVARIUM_FORMAT_UYVY = 10,
    /// As UYVY, but black is 16 and white 235.
    COVARIUM_FORMAT_UYVY_LIMITED = 11,
    /// A raw mosaic of bytes, named for the frame's top-left two by two pixels.
    COVARIUM_FORMAT_BAYER8_RGGB = 12,
    COVARIUM_FORMAT_BAYER8_GRBG = 13,
    COVARIUM_FORMAT_BAYER8_GBRG = 14,
    COVARIUM_FORMAT_BAYER8_BGGR = 15,
    /// A raw mosaic of 16-bit words, low byte first.
    COVARIUM_FORMAT_BAYER16LE_RGGB = 16,
    COVARIUM_FORMAT_BAYER16LE_GRBG = 17,
    COVARIUM_FORMAT_BAYER16LE_GBRG = 18,
    COVARIUM_FORMAT_BAYER16LE_BGGR = 19,
}

/// What must be done to the camera's frame to make it look like the training pictures.
#[repr(u32)]
pub enum Turn {
    /// Leave the frame as it is.
    COVARIUM_TURN_UPRIGHT = 0,
    /// Swap left and right.
    COVARIUM_TURN_MIRROR = 1,
    /// Swap top and bottom.
    COVARIUM_TURN_FLIP = 2,
    /// Turn it half round.
    COVARIUM_TURN_ROTATE180 = 3,
    /// Turn it a quarter clockwise.
    COVARIUM_TURN_ROTATE90 = 4,
    /// Turn it a quarter anticlockwise.
    COVARIUM_TURN_ROTATE270 = 5,
    /// A quarter clockwise, then swap left and right.
    COVARIUM_TURN_ROTATE90_MIRROR = 6,
    /// A quarter anticlockwise, then swap left and right.
    COVARIUM_TURN_ROTATE270_MIRROR = 7,
}

/// A part of the frame, in the sensor's own columns and rows: before any turn.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Window {
    pub left: u16,
    pub top: u16,
    pub width: u16,
    pub height: u16,
}

/// How the raw values of the GREY16 and BAYER formats become levels of brightness and colour.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Tone {
    /// The number of bits, at the low end of each 16-bit word, that hold the value. 0 means 16.
    pub bits: u8,
    /// What the sensor reads in the dark.
    pub black_level: u16,
    /// The gains of red, green and blue, where 256 is a gain of 1. 0 also means a gain of 1.
    pub white_balance: [u16; 3],
    /// Set this to 1 if the values already have a picture's gamma curve, and to 0 for linear light.
    pub encoded: u8,
}

/// What a camera delivers, and how it is mounted. Set the first three fields; any other may be 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Camera {
    /// A covarium_format_t.
    pub format: u32,
    /// The columns that the sensor delivers.
    pub width: u16,
    /// The rows that the sensor delivers.
    pub height: u16,
    /// Bytes from the start of one row to the start of the next. 0 means no padding.
    pub stride: u32,
    /// The part of the frame to use. All 0 means the whole.
    pub window: Window,
    /// A covarium_turn_t.
    pub turn: u32,
    /// Only the GREY16 and BAYER formats use this.
    pub tone: Tone,
}

impl Camera {
    pub(crate) fn to_core(self) -> Result<covarium_core::Camera, Error> {
        let format = PixelFormat::ALL.get((self.format as usize).wrapping_sub(1));
        let format =
            *format.ok_or(Error::Argument("the camera's format is not a COVARIUM_FORMAT"))?;
        let turn = *Orientation::ALL
            .get(self.turn as usize)
            .ok_or(Error::Argument("the camera's turn is not a COVARIUM_TURN"))?;
        let Window { left, top, width, height } = self.window;
        let Tone { bits, black_level, white_balance, encoded } = self.tone;
        let white_balance = white_balance.map(|gain| if gain == 0 { 256 } else { gain });

        let mut camera = covarium_core::Camera::new(format, self.width, self.height)
            .with_orientation(turn)
            .with_bits(if bits == 0 { 16 } else { bits })
            .with_tone(pixels::Tone { black_level, white_balance, linear: encoded == 0 });
        if self.stride != 0 {
            camera = camera.with_stride(self.stride as usize);
        }
        if self.window != Window::default() {
            camera = camera.with_window(pixels::Window { left, top, width, height });
        }
        Ok(camera)
    }
}
