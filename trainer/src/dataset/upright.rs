//! Frames of a turned camera or picture. Only the small frame is turned, never the picture.

use covarium_core::{Camera, Orientation, View};
use image::metadata::Orientation as Exif;

use super::image_of;
use crate::{Error, stages};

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

pub fn turn_of(exif: Exif) -> Orientation {
    TURNS.iter().find(|(_, own)| *own == exif).map_or(Orientation::Upright, |(turn, _)| *turn)
}

/// The upright frame that a device with this camera gives a model with this view.
pub fn frame(view: &View, camera: &Camera, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let turn = camera.orientation();
    let mut image = image_of(stages::frame(view, camera, bytes)?, turn.turn(view.size));
    TURNS
        .iter()
        .filter(|(own, _)| *own == turn)
        .for_each(|(_, exif)| image.apply_orientation(*exif));
    Ok(image.into_bytes())
}
