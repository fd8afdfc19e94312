//! Pictures as a camera would deliver them.

use std::path::Path;

use anyhow::{Result, ensure};
use covarium::Picture;
use covarium::cost::usual_camera;
use covarium::research::spread;
use covarium_core::pixels::{Framer, YuvRange, brightness, pack_565};
use covarium_core::{Camera, Part, PixelFormat, View};
use rayon::prelude::*;

/// Frames of one camera.
#[derive(Clone, Debug)]
pub struct Frames {
    /// The camera. The firmware is told only its format and its size.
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

    /// The contents of `frames.bin`, which the firmware's camera reads.
    pub(crate) fn file(&self) -> Vec<u8> {
        let header = [
            format_number(&self.camera),
            self.camera.size().width,
            self.camera.size().height,
            self.frames.len() as u16,
        ];
        [header.map(u16::to_le_bytes).concat(), self.frames.concat()].concat()
    }
}

/// The index of a camera's format in [`PixelFormat::ALL`], by which the firmware knows it.
pub fn format_number(camera: &Camera) -> u16 {
    PixelFormat::ALL.iter().take_while(|&&format| format != camera.format()).count() as u16
}

/// The bytes that a camera delivers for a scene of its size, given as RGB pixels.
pub fn encode(scene: &[[u8; 3]], camera: &Camera) -> Vec<u8> {
    let format = camera.format();
    let width = usize::from(camera.size().width);
    // YUV rows are padded to whole pairs.
    let needs_padding = format.parts().contains(Part::Yuv) && width % 2 == 1;
    let mut bytes = Vec::new();
    for (y, row) in scene.chunks(width).enumerate() {
        let padding = row.last().filter(|_| needs_padding);
        for (x, &pixel) in row.iter().chain(padding).enumerate() {
            let level = brightness(pixel);
            let bayer_light = || light(pixel[bayer_channel(format, x, y)]);
            match format {
                PixelFormat::Grey16Le { .. } => bytes.extend(light(level).to_le_bytes()),
                PixelFormat::Grey16Be { .. } => bytes.extend(light(level).to_be_bytes()),
                PixelFormat::Rgb565Le => bytes.extend(pack_565(pixel).to_le_bytes()),
                PixelFormat::Rgb565Be => bytes.extend(pack_565(pixel).to_be_bytes()),
                PixelFormat::Rgb888 => bytes.extend(pixel),
                PixelFormat::Bgr888 => bytes.extend(pixel.iter().rev()),
                PixelFormat::Yuyv(range) => bytes.extend(luma_and_chroma(pixel, x, range)),
                PixelFormat::Uyvy(range) => {
                    bytes.extend(luma_and_chroma(pixel, x, range).iter().rev())
                }
                PixelFormat::Bayer8(_) => bytes.push(bayer_light().to_be_bytes()[0]),
                PixelFormat::Bayer16Le { .. } => bytes.extend(bayer_light().to_le_bytes()),
                _ => bytes.push(level),
            }
        }
    }
    bytes
}

/// A pixel's Y, and then its U in an even column or its V in an odd one (BT.601).
fn luma_and_chroma(pixel: [u8; 3], x: usize, range: YuvRange) -> [u8; 2] {
    let (black, luma_range, chroma_range) = match range {
        YuvRange::Limited => (16.0, 219.0, 224.0),
        YuvRange::Full => (0.0, 255.0, 255.0),
    };
    let [red, _, blue] = pixel.map(f32::from);
    let (channel, divisor) = if x.is_multiple_of(2) { (blue, 1.772) } else { (red, 1.402) };
    let level = f32::from(brightness(pixel));
    let luma = black + 0.5 + luma_range / 255.0 * level;
    let chroma = 128.5 + chroma_range / 255.0 * (channel - level) / divisor;
    [luma as u8, chroma as u8]
}

/// The channel that a Bayer mosaic measures at a pixel. The format's name ends with its pattern.
fn bayer_channel(format: PixelFormat, x: usize, y: usize) -> usize {
    let name = format.name().as_bytes();
    let letter = name[name.len() - 4 + y % 2 * 2 + x % 2];
    b"rgb".iter().position(|&channel| channel == letter).unwrap_or(0)
}

/// Undoes a picture's gamma, roughly, to give the linear light that a raw sensor measures.
fn light(level: u8) -> u16 {
    (65_535.0 * (f32::from(level) / 255.0).powf(2.2)) as u16
}

/// At most `limit` of the items, evenly spread so that every class has its share.
pub fn at_most<T: Clone>(limit: usize, items: &[T]) -> Vec<T> {
    spread(items.len(), limit.min(items.len())).map(|index| items[index].clone()).collect()
}
