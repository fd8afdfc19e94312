//! Bringing a camera's bytes to a model's size, with the device's own code.

use covarium_core::pixels::Framer;
use covarium_core::{Camera, Orientation, Size, View};
use image::metadata::Orientation as Exif;
use image::{DynamicImage, GrayImage, RgbImage};

use crate::base::error::Error;

/// The same eight turns, by their two names.
const TURNS: [(Orientation, Exif); 8] = [
    (Orientation::Upright, Exif::NoTransforms),
    (Orientation::Mirror, Exif::FlipHorizontal),
    (Orientation::Flip, Exif::FlipVertical),
    (Orientation::Rotate180, Exif::Rotate180),
    (Orientation::Rotate90, Exif::Rotate90),
    (Orientation::Rotate270, Exif::Rotate270),
    (Orientation::Rotate90Mirror, Exif::Rotate90FlipH),
    (Orientation::Rotate270Mirror, Exif::Rotate270FlipH),
];

/// A camera's frame at the view's size, in the sensor's own orientation.
pub fn frame(view: &View, camera: &Camera, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    frame_in_pieces(view, camera, [bytes])
}

/// Like [`frame`], for bytes that come in pieces.
pub fn frame_in_pieces(
    view: &View,
    camera: &Camera,
    pieces: impl IntoIterator<Item: AsRef<[u8]>>,
) -> Result<Vec<u8>, Error> {
    let mut framer = Framer::new(view, camera)?;
    let mut pixels = Vec::with_capacity(view.size.area() * view.channels());
    let mut memory = vec![0; framer.words()];
    let columns = Vec::from_iter(0..camera.orientation().turn(view.size).width);
    for piece in pieces {
        framer.push_bytes(&mut memory, piece.as_ref(), &mut |row| {
            let start = pixels.len();
            pixels.resize(start + columns.len() * view.channels(), 0);
            row.pick(&columns, &mut pixels[start..]);
        })?;
    }
    framer.end()?;
    Ok(pixels)
}

/// Like [`frame`], but upright. Only the small frame is turned, never the camera's large one.
pub fn upright_frame(view: &View, camera: &Camera, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let turn = camera.orientation();
    let mut image = image_of(frame(view, camera, bytes)?, turn.turn(view.size));
    if let Some((_, exif)) = TURNS.into_iter().find(|(own, _)| *own == turn) {
        image.apply_orientation(exif);
    }
    Ok(image.into_bytes())
}

/// The size of a camera's window, once upright.
pub fn upright_size(camera: &Camera) -> Size {
    camera.orientation().turn(Size::new(camera.window().width, camera.window().height))
}

/// The turn that an EXIF orientation asks for.
pub fn turn_of(exif: Exif) -> Orientation {
    TURNS.iter().find(|(_, own)| *own == exif).map_or(Orientation::Upright, |(turn, _)| *turn)
}

/// A frame of grey or RGB pixels, as an image.
pub fn image_of(pixels: Vec<u8>, size: Size) -> DynamicImage {
    let [width, height] = [size.width, size.height].map(u32::from);
    let image = if pixels.len() == size.area() {
        GrayImage::from_vec(width, height, pixels).map(Into::into)
    } else {
        RgbImage::from_vec(width, height, pixels).map(Into::into)
    };
    image.expect("the frame has that size")
}
