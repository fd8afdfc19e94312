//! Reading a picture as it looks.

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};

use covarium_core::limits::MAX_CAMERA_SIDE;
use covarium_core::{Camera, PixelFormat, Size, View};
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::allowance::Share;
use super::dump::SNIFFED_BYTES;
use super::formats::{
    StrictJpeg, apply_depth, decode_jpeg_strictly, is_heif, on_white, tiff_pixels,
};
use super::framing::{image_of, turn_of, upright_frame};
use super::text::is_text;
use crate::base::error::{DumpError, Error};
use crate::base::limits::MAX_FILE_BYTES;
use crate::io::input;

/// A picture's file, whatever its name says that it is. EXIF orientation is applied, and
/// transparent parts lie on white.
#[derive(Clone, Debug)]
pub struct Picture {
    path: PathBuf,
    size: Size,
    /// What decoding it takes at most.
    memory: u64,
    bits: Option<u8>,
}

impl Picture {
    /// Reads the header, and checks it against the limits.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            let cause =
                format!("it is a folder; for its pictures, write {}", path.join("*").display());
            return Err(Error::Picture { path: path.to_owned(), cause });
        }
        let (decoder, orientation) = decoder(path, BufReader::new(input::open(path)?))?;
        let (width, height) = decoder.dimensions();
        let size = turn_of(orientation).turn(Size::new(width as u16, height as u16));
        // The file, the pixels, and as much again for the decoder or else for a conversion.
        let conversion = if decoder.color_type().has_alpha() { 7 * size.area() as u64 } else { 0 };
        let file = path.metadata().map_err(Error::io(path))?.len();
        let memory = file + decoder.total_bytes() + decoder.total_bytes().max(conversion);
        Ok(Self { path: path.to_owned(), size, memory, bits: None })
    }

    /// Says how many bits the values use, if it is a 16-bit picture.
    pub(crate) fn with_bits(self, bits: Option<u8>) -> Self {
        Self { bits, ..self }
    }

    /// Columns and rows, once upright.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The picture as a model with this view sees it. A picture smaller than the view is enlarged.
    pub fn frame(&self, view: &View) -> Result<Vec<u8>, Error> {
        let _share =
            Share::take(self.memory).map_err(|cause| Error::io(&self.path)(cause.into()))?;
        let (mut image, mut orientation) = self.decode()?;
        if !self.size.covers(view.size) {
            image.apply_orientation(orientation);
            (image, orientation) = (enlarged(&image, view.size), Orientation::NoTransforms);
        }
        let has_colour = image.color().has_color();
        let format = if has_colour { PixelFormat::Rgb888 } else { PixelFormat::Grey8 };
        let camera = Camera::new(format, image.width() as u16, image.height() as u16)
            .with_orientation(turn_of(orientation));
        let own = View { colour: view.colour && has_colour, ..*view };
        let frame = upright_frame(&own, &camera, image.as_bytes())?;
        Ok(if own == *view { frame } else { image_of(frame, view.size).into_rgb8().into_raw() })
    }

    /// Opaque 8-bit grey or RGB pixels, as they are stored.
    fn decode(&self) -> Result<(DynamicImage, Orientation), Error> {
        let path = &self.path;
        let bytes = input::read(path)?;
        let (decoder, orientation) = decoder(path, Cursor::new(&bytes))?;
        if image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Jpeg) {
            match decode_jpeg_strictly(&bytes, decoder.color_type().has_color()) {
                StrictJpeg::Decoded(image) => return Ok((image, orientation)),
                StrictJpeg::CutShort => {
                    let cause = "the file is cut short".into();
                    return Err(Error::Picture { path: path.clone(), cause });
                }
                StrictJpeg::Irregular => {}
            }
        }
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable(path))?;
        apply_depth(&mut image, self.bits, path)?;
        let opaque = match image.color() {
            colour if colour.has_alpha() => on_white(image, &bytes).into(),
            colour if colour.has_color() => image.into_rgb8().into(),
            _ => image.into_luma8().into(),
        };
        Ok((opaque, orientation))
    }
}

/// Crops first, as a long thin picture could otherwise grow without bound.
fn enlarged(image: &DynamicImage, size: Size) -> DynamicImage {
    let (width, height) = (image.width(), image.height());
    let (wanted_width, wanted_height) = (u32::from(size.width), u32::from(size.height));
    let kept_width = width.min((height * wanted_width).div_ceil(wanted_height));
    let kept_height = height.min((width * wanted_height).div_ceil(wanted_width));
    let (left, top) = ((width - kept_width) / 2, (height - kept_height) / 2);
    let centre = image.crop_imm(left, top, kept_width, kept_height);
    centre.resize_exact(wanted_width, wanted_height, FilterType::CatmullRom)
}

fn unreadable(path: &Path) -> impl Fn(ImageError) -> Error {
    |error| {
        let cause = match (&error, tiff_pixels(path)) {
            (ImageError::Unsupported(_), Some(pixels)) => {
                format!("this kind of TIFF, with {pixels} pixels, is not supported. Save it as PNG")
            }
            (ImageError::Unsupported(_), None) => format!("{error}. Save it as PNG"),
            _ => error.to_string(),
        };
        Error::Picture { path: path.to_owned(), cause }
    }
}

fn decoder<'a>(
    path: &Path,
    source: impl BufRead + Seek + 'a,
) -> Result<(impl ImageDecoder + 'a, Orientation), Error> {
    let mut reader = ImageReader::new(source).with_guessed_format().map_err(Error::io(path))?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(2 * MAX_FILE_BYTES);
    reader.limits(limits);
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        if is_heif(path) {
            return Err(Error::Heif { path: path.to_owned() });
        }
        if is_text(&input::read_start(path, SNIFFED_BYTES)?) {
            return Err(Error::dump(path, DumpError::Text));
        }
        return Err(Error::NotAPicture { path: path.to_owned() });
    }
    let mut decoder = reader.into_decoder().map_err(unreadable(path))?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_CAMERA_SIDE.into() || decoder.total_bytes() > MAX_FILE_BYTES {
        return Err(Error::PictureTooLarge { path: path.to_owned(), width, height });
    }
    if width.min(height) == 0 {
        return Err(Error::Picture { path: path.to_owned(), cause: "it has no pixels".into() });
    }
    let orientation = decoder.orientation().map_err(unreadable(path))?;
    Ok((decoder, orientation))
}
