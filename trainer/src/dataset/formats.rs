//! What the decoders leave out or keep quiet about.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, Rgb, RgbImage};
use tiff::tags::Tag;

use crate::input;

/// Whether a file is HEIC or AVIF by its contents, as a phone's picture may be under any name.
pub fn is_heif(path: &Path) -> bool {
    const BRANDS: [&[u8]; 6] = [b"heic", b"heix", b"hevc", b"mif1", b"msf1", b"avif"];
    let start = input::signature(path).unwrap_or_default();
    start.get(4..12).is_some_and(|it| it.starts_with(b"ftyp") && BRANDS.contains(&&it[4..]))
}

/// Whether a JPEG's markers lead to its end-of-image marker. The decoder fills what is missing with
/// grey and says nothing. Segments are stepped over, as a thumbnail has an end marker of its own.
pub fn reaches_its_end(mut jpeg: &[u8]) -> bool {
    while let Some(start) = jpeg.iter().position(|&byte| byte == 0xFF) {
        let skip = match jpeg[start + 1..] {
            [0xD9, ..] => return true,
            [0x00 | 0x01 | 0xD0..=0xD8 | 0xFF, ..] => 1,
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

/// An alpha that is 0 everywhere is padding, as frame grabbers write it.
pub fn on_white(image: DynamicImage, file: &[u8]) -> RgbImage {
    let (image, is_premultiplied) = (image.into_rgba8(), is_premultiplied(file));
    let is_padding = image.pixels().all(|pixel| pixel[3] == 0);
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        let alpha = if is_padding { 255 } else { alpha };
        let share = if is_premultiplied { 255 } else { alpha };
        Rgb([red, green, blue]
            .map(|level| ((level * share + 127) / 255 + 255 - alpha).min(255) as u8))
    })
}

/// The greatest level of a 16-bit picture, if that shows it to hold 12 bits or fewer, as microscopes
/// save them. The file does not say how many.
pub fn unscaled_peak(image: &DynamicImage) -> Option<u16> {
    image
        .as_flat_samples_u16()?
        .samples
        .iter()
        .copied()
        .max()
        .filter(|peak| (1..1 << 12).contains(peak))
}
