//! Contact sheets on disk. Each carries a mark, so that a sheet is never read as a user's picture,
//! and a user's picture is never replaced by a sheet.

use std::path::Path;

use image::RgbImage;

use super::input;
use super::output::FileKind;
use crate::base::error::Error;

/// The PNG text chunk that marks a sheet.
const MARK_KEYWORD: &str = "Software";
const MARK_TEXT: &str = "Covarium sheet";
const KIND: FileKind = FileKind {
    name: "a sheet",
    // The chunk comes straight after the PNG's header.
    recognises: |start| {
        let chunk = format!("tEXt{MARK_KEYWORD}\0{MARK_TEXT}");
        start.windows(chunk.len()).any(|bytes| bytes == chunk.as_bytes())
    },
};

/// Writes a sheet atomically. An existing file is replaced only if it is another sheet.
pub fn write(path: &Path, image: &RgbImage) -> Result<(), Error> {
    let png = encode(image).map_err(|error| Error::io(path)(error.into()))?;
    KIND.write(path, &png)
}

/// Whether a file was made by [`write`].
pub fn is_sheet(path: &Path) -> bool {
    input::signature(path).is_ok_and(|start| (KIND.recognises)(&start))
}

fn encode(image: &RgbImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(MARK_KEYWORD.into(), MARK_TEXT.into())?;
    encoder.write_header()?.write_image_data(image)?;
    Ok(bytes)
}
