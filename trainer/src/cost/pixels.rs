//! The cycles from the camera's bytes to the rows of the model's frame.

use covarium_core::{PixelFormat, Size};

use super::constants::Constant::*;
use super::constants::Constants;

/// The share of the model's rows that end inside a sensor row, unless none or half of them do.
const USUAL_STRADDLING_SHARE: f64 = 0.9;

/// How a camera's window becomes the model's frame.
pub(super) struct Framing {
    pub format: PixelFormat,
    /// Whether the model uses colour.
    pub colour: bool,
    pub shrinks: bool,
    /// The size of the window that is used.
    pub window: Size,
    /// The size of the model's frame, as the sensor sees it.
    pub frame: Size,
}

/// The cycles of a [`Framing`].
pub(super) struct RowCycles {
    pub per_window_row: f64,
    pub per_model_row: f64,
}

impl Framing {
    pub fn cycles(&self, constants: &Constants) -> RowCycles {
        use PixelFormat::*;
        let window_width = f64::from(self.window.width);
        let frame_width = f64::from(self.frame.width);
        let decoding = self.decoding(constants);
        let brightness = constants[match self.format {
            _ if !self.colour => GreyBrightness,
            Rgb565Le | Rgb565Be if !self.shrinks => Rgb565Brightness,
            _ => RgbBrightness,
        }];
        if !self.shrinks {
            return RowCycles {
                per_window_row: decoding * window_width,
                per_model_row: brightness * frame_width,
            };
        }

        let summing = constants[match self.format {
            _ if !self.colour => SumGrey,
            Rgb565Le | Rgb565Be => SumRgb565,
            Yuyv(_) | Uyvy(_) => SumYuv,
            _ => SumRgb,
        }];
        let summing_row = constants[SumRow] + summing * window_width;
        let column_pairs = ((window_width / frame_width + 0.5) / 2.0).ceil().max(2.0);
        let averaging = if self.colour {
            constants[AverageColourPixel] + constants[AverageColourPair] * column_pairs
        } else {
            constants[AverageGreyPair] * column_pairs
        };
        // These formats are summed as they come, and only the shrunk pixels are decoded.
        let decodes_late = self.colour && matches!(self.format, Bgr888 | Yuyv(_) | Uyvy(_));
        let early_decoding = if decodes_late { 0.0 } else { decoding };
        let late_decoding = if decodes_late { decoding } else { 0.0 };
        RowCycles {
            per_window_row: early_decoding * window_width + summing_row,
            per_model_row: (averaging + brightness + late_decoding) * frame_width
                + self.straddling_share() * summing_row,
        }
    }

    /// The cycles to decode one pixel.
    fn decoding(&self, constants: &Constants) -> f64 {
        use PixelFormat::*;
        let demosaicing = constants[if self.colour { DemosaicToColour } else { DemosaicToGrey }];
        match (self.format, self.colour) {
            (Grey8, _) | (Rgb565Le | Rgb565Be | Rgb888, true) => 0.0,
            (Rgb565Le | Rgb565Be, false) => constants[Rgb565ToGrey],
            (Rgb888 | Yuyv(_) | Uyvy(_), false) => constants[Rgb888OrYuvToGrey],
            (Yuyv(_) | Uyvy(_), true) => constants[YuvToColour],
            (Bgr888, true) if self.shrinks => constants[ShrunkBgr888ToColour],
            (Bgr888, true) => constants[Bgr888ToColour],
            (Bgr888, false) => constants[Bgr888ToGrey],
            (Grey16Le { .. } | Grey16Be { .. }, _) => constants[Develop16Bit],
            (Bayer8(_), _) => {
                let share_of_table = constants[Develop8BitTable] / self.window.area() as f64;
                constants[Develop8Bit] + share_of_table + demosaicing
            }
            _ => constants[Develop16Bit] + demosaicing,
        }
    }

    /// The share of the model's rows that end inside a sensor row, which is then summed twice.
    fn straddling_share(&self) -> f64 {
        if self.window.height.is_multiple_of(self.frame.height) {
            0.0
        } else if (2 * self.window.height).is_multiple_of(self.frame.height) {
            0.5
        } else {
            USUAL_STRADDLING_SHARE
        }
    }
}
