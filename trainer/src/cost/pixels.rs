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
    /// Whether it shrinks by binning, and not by area.
    pub bins: bool,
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
    /// The cycles to take the brightness of one of the model's rows.
    pub fn brightness(&self, constants: &Constants) -> f64 {
        use PixelFormat::*;
        let per_pixel = match self.format {
            _ if !self.colour => GreyBrightness,
            Rgb565Le | Rgb565Be if !self.shrinks => Rgb565Brightness,
            _ => RgbBrightness,
        };
        constants[per_pixel] * f64::from(self.frame.width)
    }

    pub fn cycles(&self, constants: &Constants) -> RowCycles {
        if self.bins {
            self.binning(constants)
        } else if self.shrinks {
            self.shrinking_by_area(constants)
        } else {
            let per_window_row = self.decoding(constants) * f64::from(self.window.width);
            RowCycles { per_window_row, per_model_row: 0.0 }
        }
    }

    fn binning(&self, constants: &Constants) -> RowCycles {
        use PixelFormat::*;
        let (per_pixel, conversion) = match self.format {
            Rgb565Le | Rgb565Be => (constants[BinWord] / 2.0, 0.0),
            Yuyv(_) | Uyvy(_) => (constants[BinWord] / 2.0, constants[YuvToColour]),
            _ => (self.developing(constants) + constants[BinMosaicPair] / 2.0, 0.0),
        };
        let bins = f64::from(self.frame.width);
        RowCycles {
            per_window_row: constants[BinRow]
                + per_pixel * f64::from(self.window.width)
                + constants[BinAddition] * bins,
            per_model_row: (constants[BinAverage] + conversion) * bins,
        }
    }

    fn shrinking_by_area(&self, constants: &Constants) -> RowCycles {
        use PixelFormat::*;
        let window_width = f64::from(self.window.width);
        let frame_width = f64::from(self.frame.width);
        let decoding = self.decoding(constants);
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
            per_model_row: (averaging + late_decoding) * frame_width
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
            (Grey16Le { .. } | Grey16Be { .. }, _) => self.developing(constants),
            _ => self.developing(constants) + demosaicing,
        }
    }

    /// The cycles to make a level of one raw value.
    fn developing(&self, constants: &Constants) -> f64 {
        match self.format {
            PixelFormat::Bayer8(_) => {
                constants[Develop8Bit] + constants[Develop8BitTable] / self.window.area() as f64
            }
            _ => constants[Develop16Bit],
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
