//! Pixel formats, and the decoding of those whose rows do not depend on their neighbours.

use super::bayer::{BayerPattern, GREEN};
use super::shrink::Source;
use super::tone::Developer;
use super::{Row, yuv};
use crate::base::part::{Part, Parts};
use crate::kernels::{BRIGHTNESS, bytewise, fields_565, weighted_level};

/// How a camera lays out its pixels.
///
/// The raw formats, `Grey16*` and `Bayer*`, go through the camera's [`Tone`](super::Tone). Their
/// 16-bit words hold `bits` bits at the low end; for data at the high end, say 16.
///
/// ```
/// use covarium_core::pixels::YuvRange;
/// use covarium_core::{Camera, PixelFormat};
///
/// let format = PixelFormat::Yuyv(YuvRange::Full);
/// assert_eq!(format.name(), "yuyv"); // as in `covarium train --raw yuyv:320x240`
/// assert_eq!(Camera::new(format, 320, 240).row_bytes(), 640);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained above")]
pub enum PixelFormat {
    /// One byte of brightness.
    Grey8,
    /// Raw brightness, low byte first.
    Grey16Le { bits: u8 },
    /// Raw brightness, high byte first.
    Grey16Be { bits: u8 },
    /// RGB565, low byte first: pure red is `00 F8`.
    Rgb565Le,
    /// RGB565, high byte first: pure red is `F8 00`.
    Rgb565Be,
    /// Bytes of red, green, blue.
    Rgb888,
    /// Bytes of blue, green, red.
    Bgr888,
    /// Two pixels in the bytes Y, U, Y, V (BT.601).
    Yuyv(YuvRange),
    /// Two pixels in the bytes U, Y, V, Y (BT.601).
    Uyvy(YuvRange),
    /// A raw colour mosaic, one byte a pixel.
    Bayer8(BayerPattern),
    /// A raw colour mosaic, low byte first.
    Bayer16Le { pattern: BayerPattern, bits: u8 },
}

/// The part of a byte's range that YUV values use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum YuvRange {
    /// Black is 0 and white 255, as in JPEG.
    Full,
    /// Black is 16 and white 235, as in video.
    Limited,
}

impl PixelFormat {
    /// Every format, with 16 bits where it has a choice.
    pub const ALL: [Self; 19] = {
        use BayerPattern::*;
        [
            Self::Grey8,
            Self::Grey16Le { bits: 16 },
            Self::Grey16Be { bits: 16 },
            Self::Rgb565Le,
            Self::Rgb565Be,
            Self::Rgb888,
            Self::Bgr888,
            Self::Yuyv(YuvRange::Full),
            Self::Yuyv(YuvRange::Limited),
            Self::Uyvy(YuvRange::Full),
            Self::Uyvy(YuvRange::Limited),
            Self::Bayer8(Rggb),
            Self::Bayer8(Grbg),
            Self::Bayer8(Gbrg),
            Self::Bayer8(Bggr),
            Self::Bayer16Le { pattern: Rggb, bits: 16 },
            Self::Bayer16Le { pattern: Grbg, bits: 16 },
            Self::Bayer16Le { pattern: Gbrg, bits: 16 },
            Self::Bayer16Le { pattern: Bggr, bits: 16 },
        ]
    };

    /// The name that the trainer uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Grey8 => "grey8",
            Self::Grey16Le { .. } => "grey16le",
            Self::Grey16Be { .. } => "grey16be",
            Self::Rgb565Le => "rgb565le",
            Self::Rgb565Be => "rgb565be",
            Self::Rgb888 => "rgb888",
            Self::Bgr888 => "bgr888",
            Self::Yuyv(range) => ["yuyv", "yuyv-limited"][range as usize],
            Self::Uyvy(range) => ["uyvy", "uyvy-limited"][range as usize],
            Self::Bayer8(pattern) => {
                ["bayer8-rggb", "bayer8-grbg", "bayer8-gbrg", "bayer8-bggr"][pattern as usize]
            }
            Self::Bayer16Le { pattern, .. } => {
                ["bayer16le-rggb", "bayer16le-grbg", "bayer16le-gbrg", "bayer16le-bggr"]
                    [pattern as usize]
            }
        }
    }

    /// Whether the format has colour.
    pub const fn has_colour(self) -> bool {
        !matches!(self, Self::Grey8 | Self::Grey16Le { .. } | Self::Grey16Be { .. })
    }

    /// The optional parts of the library that the format needs.
    pub const fn parts(self) -> Parts {
        Parts::NONE.with(match self {
            Self::Grey8 => return Parts::NONE,
            Self::Rgb565Le | Self::Rgb565Be => Part::Rgb565,
            Self::Rgb888 | Self::Bgr888 => Part::Rgb888,
            Self::Yuyv(_) | Self::Uyvy(_) => Part::Yuv,
            _ => Part::Raw,
        })
    }

    /// The number of pixels in a group, which share bytes: two in YUV, and otherwise one.
    pub(super) const fn group(self) -> usize {
        if matches!(self, Self::Yuyv(_) | Self::Uyvy(_)) { 2 } else { 1 }
    }

    /// Bytes of a row before the group that holds `column`.
    pub(super) const fn bytes_before(self, column: usize) -> usize {
        match self {
            Self::Grey8 | Self::Bayer8(_) => column,
            Self::Rgb888 | Self::Bgr888 => 3 * column,
            Self::Yuyv(_) | Self::Uyvy(_) => column / 2 * 4,
            _ => 2 * column,
        }
    }

    /// The widest load that decoding makes, in bytes. A row's address must be a multiple of it.
    pub(super) const fn alignment(self) -> usize {
        match self {
            Self::Grey8 | Self::Bayer8(_) | Self::Rgb888 | Self::Bgr888 => 1,
            Self::Yuyv(_) | Self::Uyvy(_) => 4,
            _ => 2,
        }
    }

    /// The bits in a value of a raw format.
    pub const fn raw_bits(self) -> Option<u8> {
        match self {
            Self::Bayer8(_) => Some(8),
            Self::Grey16Le { bits } | Self::Grey16Be { bits } | Self::Bayer16Le { bits, .. } => {
                Some(bits)
            }
            _ => None,
        }
    }

    pub(super) const fn mosaic(self) -> Option<BayerPattern> {
        match self {
            Self::Bayer8(pattern) | Self::Bayer16Le { pattern, .. } => Some(pattern),
            _ => None,
        }
    }

    /// The bytes as a row, if they need no decoding.
    pub(super) const fn as_row(self, bytes: &[u8]) -> Option<Row<'_>> {
        match self {
            Self::Grey8 => Some(Row::Grey(bytes)),
            Self::Rgb888 if Part::Rgb888.is_built() => Some(Row::Rgb(bytes.as_chunks().0)),
            Self::Rgb565Le | Self::Rgb565Be if Part::Rgb565.is_built() => Some(Row::Rgb565 {
                words: bytes.as_chunks().0,
                is_big_endian: matches!(self, Self::Rgb565Be),
            }),
            _ => None,
        }
    }

    /// The bytes as a row that can be shrunk first, and converted when it has fewer pixels.
    pub(super) const fn as_unconverted(self, bytes: &[u8]) -> Option<Source<'_>> {
        match self {
            Self::Bgr888 if Part::Rgb888.is_built() => Some(Source::Bgr(bytes.as_chunks().0)),
            Self::Yuyv(range) | Self::Uyvy(range) if Part::Yuv.is_built() => Some(Source::Yuv {
                pairs: bytes.as_chunks().0,
                is_y_first: matches!(self, Self::Yuyv(_)),
                range,
            }),
            _ => None,
        }
    }

    /// Decodes whole groups into `line`, which is grey for the formats that are [`Row`]s. A mosaic
    /// needs its neighbouring rows, and is not decoded here.
    pub(super) fn decode(self, bytes: &[u8], developer: &Developer, line: Line) {
        match self {
            Self::Grey8 | Self::Rgb888 | Self::Rgb565Le | Self::Rgb565Be => {
                self.as_row(bytes).into_iter().for_each(|row| row.brightness(line.bytes))
            }
            Self::Bgr888 if !Part::Rgb888.is_built() => {}
            Self::Bgr888 => decode_bgr(bytes.as_chunks().0, line),
            Self::Yuyv(_) | Self::Uyvy(_) if !Part::Yuv.is_built() => {}
            Self::Yuyv(range) | Self::Uyvy(range) => {
                yuv::decode(bytes, range, matches!(self, Self::Yuyv(_)), line)
            }
            Self::Grey16Le { .. } | Self::Grey16Be { .. } if Part::Raw.is_built() => {
                let is_big_endian = matches!(self, Self::Grey16Be { .. });
                developer.develop(bytes.as_chunks().0, is_big_endian, [GREEN; 2], line.bytes)
            }
            _ => {}
        }
    }
}

/// BT.601 brightness, which is also what grey and YUV cameras deliver.
#[inline(always)]
pub const fn brightness(rgb: [u8; 3]) -> u8 {
    weighted_level(rgb, BRIGHTNESS)
}

/// A row of decoded pixels, waiting to be filled.
pub(super) struct Line<'a> {
    pub bytes: &'a mut [u8],
    pub colour: bool,
}

#[inline(never)]
fn decode_bgr(pixels: &[[u8; 3]], line: Line) {
    if Part::Colour.is_built() && line.colour {
        for (decoded, pixel) in line.bytes.as_chunks_mut().0.iter_mut().zip(pixels) {
            let [blue, green, red] = bytewise::read(pixel);
            bytewise::write(decoded, [red, green, blue]);
        }
    } else {
        for (level, pixel) in line.bytes.iter_mut().zip(pixels) {
            let [blue, green, red] = bytewise::read(pixel);
            *level = brightness([red, green, blue]);
        }
    }
}

/// Packs a pixel as RGB565, dropping each channel's low bits as a sensor does.
pub fn pack_565(rgb: [u8; 3]) -> u16 {
    let [red, green, blue] = rgb.map(u16::from);
    ((red >> 3) << 11) | ((green >> 2) << 5) | (blue >> 3)
}

/// Unpacks an RGB565 pixel. Each field's high bits are repeated below it, so full scale is 255.
pub fn expand_565(word: u16) -> [u8; 3] {
    expand_fields(fields_565(word.to_le_bytes(), false))
}

#[inline(always)]
pub(super) fn expand_fields([red, green, blue]: [u8; 3]) -> [u8; 3] {
    [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
}
