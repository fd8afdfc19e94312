//! Pictures as a camera would deliver them.

use std::path::Path;

use anyhow::Result;
use covarium::Picture;
use covarium::cost::usual_camera;
use covarium_core::pixels::pack_565;
use covarium_core::{Camera, Size, View};
use rayon::prelude::*;

/// Frames of one camera.
#[derive(Clone, Debug)]
pub struct Frames {
    /// RGB565 for a colour model, and otherwise grey.
    pub camera: Camera,
    /// Each frame's bytes.
    pub frames: Vec<Vec<u8>>,
}

impl Frames {
    /// Shows the pictures to a camera of size `sensor`, or else of the model's size.
    pub fn capture(
        pictures: &[impl AsRef<Path> + Sync],
        view: &View,
        sensor: Option<Size>,
    ) -> Result<Self> {
        let view = View { size: sensor.unwrap_or(view.size), ..*view };
        let pixels: Result<Vec<_>, covarium::Error> =
            pictures.par_iter().map(|path| Picture::open(path.as_ref())?.frame(&view)).collect();
        Ok(Self::from_pixels(pixels?, &view))
    }

    /// From grey or RGB frames of the view's size.
    pub fn from_pixels(mut frames: Vec<Vec<u8>>, view: &View) -> Self {
        if view.colour {
            frames.iter_mut().for_each(|frame| {
                *frame = frame.as_chunks().0.iter().flat_map(to_rgb565).collect()
            });
        }
        Self { camera: usual_camera(view), frames }
    }

    /// The file that the firmware's camera reads.
    pub(crate) fn file(&self) -> Vec<u8> {
        let mode = [
            self.camera.format().has_colour().into(),
            self.camera.size().width,
            self.camera.size().height,
        ];
        [mode.map(u16::to_le_bytes).concat(), self.frames.concat()].concat()
    }
}

fn to_rgb565(pixel: &[u8; 3]) -> [u8; 2] {
    pack_565(*pixel).to_be_bytes()
}

/// At most `limit` items, spread evenly so that every class has its share.
pub fn spread<T: Clone>(items: &[T], limit: Option<usize>) -> Vec<T> {
    let count = limit.unwrap_or(usize::MAX).min(items.len());
    (0..count).map(|index| items[index * items.len() / count].clone()).collect()
}
