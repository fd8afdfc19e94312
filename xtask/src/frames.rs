//! Pictures as a camera would deliver them.

use std::path::Path;

use anyhow::{Result, ensure};
use covarium::Picture;
use covarium::cost::usual_camera;
use covarium_core::pixels::{Framer, brightness, pack_565};
use covarium_core::{Camera, Part, PixelFormat, View};
use rayon::prelude::*;

/// Frames of one camera.
#[derive(Clone, Debug)]
pub struct Frames {
    /// It has only a format and a size.
    pub camera: Camera,
    /// Each frame's bytes.
    pub frames: Vec<Vec<u8>>,
}

impl Frames {
    /// Shows the pictures to a camera, or else to the view's [usual one](usual_camera).
    pub fn capture(
        pictures: &[impl AsRef<Path> + Sync],
        view: &View,
        camera: Option<Camera>,
    ) -> Result<Self> {
        ensure!(
            pictures.len() <= u16::MAX.into(),
            "the emulated camera takes up to {} frames: give --limit",
            u16::MAX
        );
        let camera = camera.unwrap_or(usual_camera(view));
        Framer::new(view, &camera)?;
        ensure!(
            camera == Camera::new(camera.format(), camera.size().width, camera.size().height),
            "the emulated camera takes only FORMAT:WxH"
        );
        let view = View { size: camera.size(), colour: camera.format().has_colour(), ..*view };
        let capture = |path: &_| {
            let frame = Picture::open(AsRef::as_ref(path))?.frame(&view)?;
            let grey = || frame.iter().map(|&level| [level; 3]).collect();
            Ok(encode(&if view.colour { frame.as_chunks().0.to_vec() } else { grey() }, &camera))
        };
        Ok(Self { camera, frames: pictures.par_iter().map(capture).collect::<Result<_>>()? })
    }

    /// The file that the firmware's camera reads.
    pub(crate) fn file(&self) -> Vec<u8> {
        let mode = [
            format_number(&self.camera),
            self.camera.size().width,
            self.camera.size().height,
            self.frames.len() as u16,
        ];
        [mode.map(u16::to_le_bytes).concat(), self.frames.concat()].concat()
    }
}

/// The place of a camera's format in [`PixelFormat::ALL`], by which the firmware knows it.
pub fn format_number(camera: &Camera) -> u16 {
    PixelFormat::ALL.iter().take_while(|&&format| format != camera.format()).count() as u16
}

/// What a camera makes of a scene of its size.
pub fn encode(scene: &[[u8; 3]], camera: &Camera) -> Vec<u8> {
    let (width, mut bytes) = (usize::from(camera.size().width), Vec::new());
    for (y, row) in scene.chunks(width).enumerate() {
        // YUV rows are padded to whole pairs.
        let padding =
            row.last().filter(|_| camera.format().parts().contains(Part::Yuv) && width % 2 == 1);
        for (x, &pixel) in row.iter().chain(padding).enumerate() {
            let (level, site) = (brightness(pixel), pixel[site(camera.format(), x, y)]);
            let (channel, span) = [(2, 1.772), (0, 1.402)][x % 2];
            let (black, of_level, of_tint) = if camera.format().name().ends_with("limited") {
                (16.0, 219.0, 224.0)
            } else {
                (0.0, 255.0, 255.0)
            };
            let tint = (128.5
                + of_tint / 255.0 * (f32::from(pixel[channel]) - f32::from(level)) / span)
                as u8;
            let luma = (black + 0.5 + of_level / 255.0 * f32::from(level)) as u8;
            match camera.format() {
                PixelFormat::Grey16Le { .. } => bytes.extend(light(level).to_le_bytes()),
                PixelFormat::Grey16Be { .. } => bytes.extend(light(level).to_be_bytes()),
                PixelFormat::Rgb565Le => bytes.extend(pack_565(pixel).to_le_bytes()),
                PixelFormat::Rgb565Be => bytes.extend(pack_565(pixel).to_be_bytes()),
                PixelFormat::Rgb888 => bytes.extend(pixel),
                PixelFormat::Bgr888 => bytes.extend(pixel.iter().rev()),
                PixelFormat::Yuyv(_) => bytes.extend([luma, tint]),
                PixelFormat::Uyvy(_) => bytes.extend([tint, luma]),
                PixelFormat::Bayer8(_) => bytes.push(light(site).to_be_bytes()[0]),
                PixelFormat::Bayer16Le { .. } => bytes.extend(light(site).to_le_bytes()),
                _ => bytes.push(level),
            }
        }
    }
    bytes
}

/// The channel that a mosaic samples at a pixel. Its pattern is the end of its name.
fn site(format: PixelFormat, x: usize, y: usize) -> usize {
    let name = format.name().as_bytes();
    b"rgb"
        .iter()
        .position(|&channel| channel == name[name.len() - 4 + y % 2 * 2 + x % 2])
        .unwrap_or(0)
}

/// Roughly the linear light behind a picture's level.
fn light(level: u8) -> u16 {
    (65_535.0 * (f32::from(level) / 255.0).powf(2.2)) as u16
}

/// At most `limit` items, spread evenly so that every class has its share.
pub fn spread<T: Clone>(items: &[T], limit: Option<usize>) -> Vec<T> {
    let count = limit.unwrap_or(usize::MAX).min(items.len());
    (0..count).map(|index| items[index * items.len() / count].clone()).collect()
}
