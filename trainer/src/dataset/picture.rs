//! Reading a picture as it looks.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use covarium_core::limits::MAX_CAMERA_SIDE;
use covarium_core::{Camera, PixelFormat, Size, View};
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{
    DynamicImage, GrayImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgb,
    RgbImage,
};

use crate::{Error, stages};

/// An upright, opaque picture with 8-bit grey or RGB pixels.
#[derive(Clone, Debug)]
pub struct Picture(DynamicImage);

impl Picture {
    /// Decodes a file, whatever its name says that it is. EXIF orientation is applied, and
    /// transparent parts lie on white.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            let cause =
                format!("it is a folder; for its pictures, write {}", path.join("*").display());
            return Err(Error::Picture { path: path.to_owned(), cause });
        }
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let (decoder, orientation) = decoder(path, Cursor::new(&bytes))?;
        Limits::default().reserve(decoder.total_bytes()).map_err(unreadable(path))?;
        if image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Jpeg)
            && !reaches_its_end(&bytes)
        {
            return Err(Error::Picture {
                path: path.to_owned(),
                cause: "the file is cut short".into(),
            });
        }
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable(path))?;
        image.apply_orientation(orientation);
        Ok(Self(match image.color() {
            colour if colour.has_alpha() => on_white(image).into(),
            colour if colour.has_color() => image.into_rgb8().into(),
            _ => image.into_luma8().into(),
        }))
    }

    /// The upright size of the picture in a file, from its header.
    pub(super) fn measure(path: &Path) -> Result<Size, Error> {
        let (decoder, orientation) =
            decoder(path, BufReader::new(File::open(path).map_err(Error::io(path))?))?;
        let (width, height) = decoder.dimensions();
        let upright = matches!(
            orientation,
            Orientation::NoTransforms
                | Orientation::FlipHorizontal
                | Orientation::FlipVertical
                | Orientation::Rotate180
        );
        Ok(if upright {
            Size::new(width as u16, height as u16)
        } else {
            Size::new(height as u16, width as u16)
        })
    }

    /// Columns and rows.
    pub fn size(&self) -> Size {
        Size::new(self.0.width() as u16, self.0.height() as u16)
    }

    /// The picture as a model with this view sees it. A picture smaller than the view is enlarged.
    pub fn frame(self, view: &View) -> Result<Vec<u8>, Error> {
        let Self(mut image) =
            if self.size().covers(view.size) { self } else { self.enlarged(view.size) };
        if view.colour {
            image = image.into_rgb8().into();
        }
        let format =
            if image.color().has_color() { PixelFormat::Rgb888 } else { PixelFormat::Grey8 };
        stages::frame(
            view,
            &Camera::new(format, image.width() as u16, image.height() as u16),
            image.as_bytes(),
        )
    }

    /// Crops first, as a long thin picture could otherwise grow without bound.
    fn enlarged(self, size: Size) -> Self {
        let (width, height) = (self.0.width(), self.0.height());
        let (wanted_width, wanted_height) = (u32::from(size.width), u32::from(size.height));
        let kept_width = width.min((height * wanted_width).div_ceil(wanted_height));
        let kept_height = height.min((width * wanted_height).div_ceil(wanted_width));
        let centre = self.0.crop_imm(
            (width - kept_width) / 2,
            (height - kept_height) / 2,
            kept_width,
            kept_height,
        );
        Self(centre.resize_exact(wanted_width, wanted_height, FilterType::CatmullRom))
    }
}

/// A frame of grey or RGB pixels.
pub(crate) fn image_of(pixels: Vec<u8>, size: Size) -> DynamicImage {
    let (width, height) = (size.width.into(), size.height.into());
    let image = if pixels.len() == size.area() {
        GrayImage::from_vec(width, height, pixels).map(Into::into)
    } else {
        RgbImage::from_vec(width, height, pixels).map(Into::into)
    };
    image.expect("the frame has that size")
}

fn unreadable(path: &Path) -> impl Fn(ImageError) -> Error {
    |cause| Error::Picture { path: path.to_owned(), cause: cause.to_string() }
}

fn decoder<'a>(
    path: &Path,
    source: impl BufRead + Seek + 'a,
) -> Result<(impl ImageDecoder + 'a, Orientation), Error> {
    let reader = ImageReader::new(source).with_guessed_format().map_err(Error::io(path))?;
    if reader.format().is_none() {
        let cause =
            "it is empty, damaged or of another format. For a sensor's dump, add --raw FORMAT:WxH"
                .into();
        return Err(Error::Picture { path: path.to_owned(), cause });
    }
    let mut decoder = reader.into_decoder().map_err(unreadable(path))?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_CAMERA_SIDE.into() {
        return Err(Error::PictureTooLarge { path: path.to_owned(), width, height });
    }
    if width.min(height) == 0 {
        return Err(Error::Picture { path: path.to_owned(), cause: "it has no pixels".into() });
    }
    let orientation = decoder.orientation().map_err(unreadable(path))?;
    Ok((decoder, orientation))
}

/// Whether a JPEG's markers lead to its end-of-image marker. The decoder fills what is missing with
/// grey and says nothing. Segments are stepped over, as a thumbnail has an end marker of its own.
fn reaches_its_end(mut jpeg: &[u8]) -> bool {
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

fn on_white(image: DynamicImage) -> RgbImage {
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|level| (255 - ((255 - level) * alpha + 127) / 255) as u8))
    })
}
