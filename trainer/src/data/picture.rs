//! Reading a picture as a viewer would show it: upright and opaque.

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};

use covarium_core::limits::MAX_CAMERA_SIDE;
use covarium_core::{Camera, PixelFormat, Size, View};
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits,
};

use super::allowance::Share;
use super::dump::SNIFFED_BYTES;
use super::formats::{
    StrictJpeg, apply_depth, decode_jpeg_strictly, is_heif, on_white, tiff_pixels,
};
use super::framing::{turn_of, upright_frame};
use super::text::is_text;
use crate::base::error::{DumpError, Error};
use crate::base::limits::MAX_FILE_BYTES;
use crate::io::input;

/// A picture's file. Its format is told from its contents, not its name. EXIF orientation is
/// applied, and transparent parts lie on white.
#[derive(Clone, Debug)]
pub struct Picture {
    path: PathBuf,
    size: Size,
    /// An upper bound on the bytes that decoding allocates.
    max_decoding_bytes: u64,
    /// The bits that the values use, if it is a 16-bit picture and the user has said.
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
        // Decoding holds the file, its pixels, and then either the decoder's buffers or, for
        // transparency, an RGBA and an RGB image.
        let conversion_bytes =
            if decoder.color_type().has_alpha() { (4 + 3) * size.area() as u64 } else { 0 };
        let file_bytes = path.metadata().map_err(Error::io(path))?.len();
        let max_decoding_bytes =
            file_bytes + decoder.total_bytes() + decoder.total_bytes().max(conversion_bytes);
        Ok(Self { path: path.to_owned(), size, max_decoding_bytes, bits: None })
    }

    /// Says how many bits the values use, if it is a 16-bit picture.
    pub(crate) fn with_bits(self, bits: Option<u8>) -> Self {
        Self { bits, ..self }
    }

    /// The picture's width and height, once it is upright.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The picture as a model with this view sees it. A picture smaller than the view is enlarged.
    pub fn frame(&self, view: &View) -> Result<Vec<u8>, Error> {
        let _share = Share::take(self.max_decoding_bytes)
            .map_err(|cause| Error::io(&self.path)(cause.into()))?;
        let (mut image, mut orientation) = self.decode()?;
        if !self.size.covers(view.size) {
            image.apply_orientation(orientation);
            image = enlarged(&image, view.size);
            orientation = Orientation::NoTransforms;
        }
        let has_colour = image.color().has_color();
        let format = if has_colour { PixelFormat::Rgb888 } else { PixelFormat::Grey8 };
        let camera = Camera::new(format, image.width() as u16, image.height() as u16)
            .with_orientation(turn_of(orientation));
        // A grey picture is framed in grey, and made RGB afterwards if the view has colour.
        let readable_view = View { colour: view.colour && has_colour, ..*view };
        let frame = upright_frame(&readable_view, &camera, image.as_bytes())?;
        let in_rgb =
            |frame: Vec<u8>| Vec::from_iter(frame.iter().map(|&it| [it; 3])).into_flattened();
        Ok(if readable_view == *view { frame } else { in_rgb(frame) })
    }

    /// Decodes to opaque 8-bit grey or RGB pixels. The orientation is returned, not applied.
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

/// Enlarges a picture's centre to `size`. Cropping comes first, as a long thin picture could
/// otherwise grow without bound.
fn enlarged(image: &DynamicImage, size: Size) -> DynamicImage {
    let (width, height) = image.dimensions();
    let [wanted_width, wanted_height] = [size.width, size.height].map(u32::from);
    let kept_width = width.min((height * wanted_width).div_ceil(wanted_height));
    let kept_height = height.min((width * wanted_height).div_ceil(wanted_width));
    let left = (width - kept_width) / 2;
    let top = (height - kept_height) / 2;
    let centre = image.crop_imm(left, top, kept_width, kept_height);
    centre.resize_exact(wanted_width, wanted_height, FilterType::CatmullRom)
}

/// Turns a decoder's error into one that names the file and, where it can, what to do.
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

/// Reads a picture's header, and refuses a file that is no picture or is past the limits.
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
