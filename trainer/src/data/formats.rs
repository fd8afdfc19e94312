//! Details of picture formats that the decoders do not handle: truncation, transparency and depth.

use std::io::{BufReader, Cursor};
use std::path::Path;

use covarium_core::Size;
use image::{DynamicImage, ImageReader, Rgb, RgbImage};
use tiff::tags::Tag;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::framing::image_of;
use crate::base::error::Error;
use crate::io::input;

/// Whether a file is HEIC or AVIF by its contents, as a phone's picture may be under any name.
pub fn is_heif(path: &Path) -> bool {
    const BRANDS: [&[u8]; 6] = [b"heic", b"heix", b"hevc", b"mif1", b"msf1", b"avif"];
    let start = input::signature(path).unwrap_or_default();
    start.get(4..8) == Some(b"ftyp")
        && start.get(8..12).is_some_and(|brand| BRANDS.contains(&brand))
}

/// Whether a file starts with a picture's header that a decoder accepts.
pub fn has_picture_header(path: &Path) -> bool {
    let Ok(file) = input::open(path) else { return false };
    let reader = ImageReader::new(BufReader::new(file)).with_guessed_format();
    reader.is_ok_and(|reader| reader.into_dimensions().is_ok())
}

/// The usual extension of a picture's format, if the file that has this `start` is a picture.
pub fn picture_format(path: &Path, start: &[u8]) -> Option<&'static str> {
    let format = image::guess_format(start).ok()?;
    // A frame's first pixels may spell a signature by chance.
    (path.is_file() && has_picture_header(path)).then(|| format.extensions_str()[0])
}

/// What a strict decoder makes of a JPEG.
pub enum StrictJpeg {
    Decoded(DynamicImage),
    /// The file ends before its pixels do. A lenient decoder silently fills the rest with grey.
    CutShort,
    /// The file breaks the standard in some other way, which a lenient decoder may pass over.
    Irregular,
}

/// Decodes a JPEG, in colour or grey as its header says.
pub fn decode_jpeg_strictly(jpeg: &[u8], has_colour: bool) -> StrictJpeg {
    if !reaches_its_end(jpeg) {
        return StrictJpeg::CutShort;
    }
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .jpeg_set_out_colorspace(if has_colour { ColorSpace::RGB } else { ColorSpace::Luma });
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(jpeg), options);
    match (decoder.decode(), decoder.info()) {
        (Ok(pixels), Some(info)) => {
            StrictJpeg::Decoded(image_of(pixels, Size::new(info.width, info.height)))
        }
        (Err(DecodeErrors::ExhaustedData), _) => StrictJpeg::CutShort,
        _ => StrictJpeg::Irregular,
    }
}

/// Whether a JPEG's markers lead to its end-of-image marker. Segments are stepped over, as a
/// thumbnail has an end marker of its own.
fn reaches_its_end(mut jpeg: &[u8]) -> bool {
    const MARKER_PREFIX: u8 = 0xFF;
    const END_OF_IMAGE: u8 = 0xD9;
    while let Some(start) = jpeg.iter().position(|&byte| byte == MARKER_PREFIX) {
        let skip = match jpeg[start + 1..] {
            [END_OF_IMAGE, ..] => return true,
            // Stuffing, fill bytes and the markers that have no segment.
            [0x00 | 0x01 | 0xD0..=0xD8 | 0xFF, ..] => 1,
            // Any other marker is followed by its segment's length.
            [_, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => return false,
        };
        jpeg = jpeg.get(start + skip..).unwrap_or_default();
    }
    false
}

/// What sort of pixels a TIFF file has, for a message.
pub fn tiff_pixels(path: &Path) -> Option<String> {
    let mut decoder = tiff::decoder::Decoder::new(input::open(path).ok()?).ok()?;
    Some(format!("{:?}", decoder.colortype().ok()?))
}

/// Whether a file is a TIFF whose colours are already multiplied by their alpha.
fn is_premultiplied(file: &[u8]) -> bool {
    const ASSOCIATED_ALPHA: u16 = 1;
    let decoder = tiff::decoder::Decoder::new(Cursor::new(file));
    let extra = decoder.and_then(|mut decoder| decoder.find_tag_unsigned_vec(Tag::ExtraSamples));
    extra.is_ok_and(|extra| extra.is_some_and(|kinds| kinds.contains(&ASSOCIATED_ALPHA)))
}

/// Lays a transparent picture on white. An alpha that is 0 everywhere is ignored, as frame grabbers
/// write it as padding.
pub fn on_white(image: DynamicImage, file: &[u8]) -> RgbImage {
    let image = image.into_rgba8();
    let is_premultiplied = is_premultiplied(file);
    let is_padding = image.pixels().all(|pixel| pixel[3] == 0);
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        let alpha = if is_padding { 255 } else { alpha };
        let colour_weight = if is_premultiplied { 255 } else { alpha };
        let blend = |level: u32| ((level * colour_weight + 127) / 255 + 255 - alpha).min(255) as u8;
        Rgb([red, green, blue].map(blend))
    })
}

/// Reduces a 16-bit picture whose values hold only `bits` bits to the levels of an 8-bit one.
///
/// The file does not say how many bits it uses. Without `bits`, a picture that stays within 12 is
/// refused: it is more likely from a 10- or 12-bit camera than nearly black.
pub fn apply_depth(image: &mut DynamicImage, bits: Option<u8>, path: &Path) -> Result<(), Error> {
    let channels = usize::from(image.color().channel_count());
    let colours = channels - usize::from(image.color().has_alpha());
    let values: &mut [u16] = match image {
        DynamicImage::ImageLuma16(image) => image,
        DynamicImage::ImageLumaA16(image) => image,
        DynamicImage::ImageRgb16(image) => image,
        DynamicImage::ImageRgba16(image) => image,
        _ => return Ok(()),
    };
    let levels = values.chunks_exact(channels).flat_map(|pixel| &pixel[..colours]);
    let peak = levels.copied().max().unwrap_or(0);
    let path = path.to_owned();
    match bits {
        None if (1..1 << 12).contains(&peak) => Err(Error::UnknownDepth { path, peak }),
        None | Some(16..) => Ok(()),
        Some(bits) if peak >> bits > 0 => Err(Error::DepthExceeded { path, peak, bits }),
        Some(bits) => {
            for level in values.chunks_exact_mut(channels).flat_map(|pixel| &mut pixel[..colours]) {
                let byte = (u32::from(*level) << 8 >> bits) as u8;
                *level = u16::from_be_bytes([byte, byte]);
            }
            Ok(())
        }
    }
}
