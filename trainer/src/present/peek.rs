//! One sensor dump under every pixel format, for the user to see which is right.

use std::path::Path;

use covarium_core::limits::{MAX_CAMERA_SIDE, MIN_SIDE};
use covarium_core::{Camera, PixelFormat, Size, View};
use image::RgbImage;
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use serde::Serialize;

use super::sheet::{Section, Sheet, Tile};
use crate::base::error::{DumpError, Error, OptionError};
use crate::data::dump;
use crate::data::framing::{frame_in_pieces, image_of};
use crate::io::input;

/// The longer side of a tile, in pixels.
const TILE_SIDE: u16 = 320;
/// A narrower image is padded to this width, to leave room for its caption.
const MIN_TILE_WIDTH: u32 = 300;
const COLUMNS: usize = 4;

/// What [`peek`] found.
#[derive(Clone, Debug, Serialize)]
pub struct Peek {
    /// The cameras whose frames have the dump's length, in the form that
    /// [`parse_camera`](crate::parse::parse_camera) reads.
    pub fitting: Vec<String>,
    /// What may be wrong, if no camera fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

/// Draws a dump of a frame of this size under every format, into the PNG file `sheet`.
pub fn peek(dump: &Path, size: Size, sheet: &Path) -> Result<Peek, Error> {
    OptionError::check_sides("size", size, MIN_SIDE, MAX_CAMERA_SIDE)?;
    let bytes = input::read(dump)?;
    dump::check_contents(dump, &bytes)?;
    let advice = dump::advice(bytes.len(), size, &PixelFormat::ALL);
    if bytes.len() < size.area() / 4 {
        return Err(Error::dump(dump, DumpError::FarTooShort { len: bytes.len(), size, advice }));
    }

    let tiles = PixelFormat::ALL.par_iter().map(|&format| {
        let camera = likeliest_camera(format, size, &bytes);
        let fits = camera.check_frame(bytes.len()).is_ok();
        let length = camera.stride() * usize::from(size.height);
        let caption = if fits {
            spelling(&camera)
        } else {
            format!("{}\nwould have {length} bytes", format.name())
        };
        Ok((fits, Tile { image: draw(&camera, &bytes)?, caption }))
    });
    let mut fitting = Vec::new();
    let mut others = Vec::new();
    for (fits, tile) in tiles.collect::<Result<Vec<_>, Error>>()? {
        if fits {
            fitting.push(tile);
        } else {
            others.push(tile);
        }
    }
    let found = Peek {
        fitting: fitting.iter().map(|tile| tile.caption.clone()).collect(),
        advice: fitting.is_empty().then_some(advice),
    };
    let heading = match &found.advice {
        None => {
            format!("These fit the dump's {} bytes. Use the one that looks right.", bytes.len())
        }
        Some(advice) => format!("No format fits the dump's {} bytes. {advice}.", bytes.len()),
    };
    let sections = [
        Section { heading, tiles: fitting },
        Section { heading: "These do not fit.".into(), tiles: others },
    ];
    Sheet::new(&sections, COLUMNS).write(sheet)?;
    Ok(found)
}

/// A camera with the stride that the dump's length suggests, and with the smallest usual bit depth
/// that holds the dump's values.
fn likeliest_camera(format: PixelFormat, size: Size, bytes: &[u8]) -> Camera {
    let camera = Camera::new(format, size.width, size.height);
    let stride = dump::padded_stride(format, size, bytes.len()).unwrap_or(camera.stride());
    let camera = camera.with_stride(stride);
    if format.raw_bits() != Some(16) {
        return camera;
    }
    let high_byte = usize::from(!matches!(format, PixelFormat::Grey16Be { .. }));
    let (words, _) = bytes.as_chunks::<2>();
    let max_high_byte = words.iter().map(|word| word[high_byte]).max().unwrap_or(0);
    let used_bits = 16 - max_high_byte.leading_zeros() as u8;
    camera.with_bits(used_bits.next_multiple_of(2).max(10))
}

/// The camera as a user would type it.
fn spelling(camera: &Camera) -> String {
    let mut text = format!("{}:{}", camera.format().name(), camera.size());
    if let Some(bits) = camera.format().raw_bits().filter(|bits| bits % 8 != 0) {
        text += &format!(",bits={bits}");
    }
    if camera.stride() != camera.row_bytes() {
        text += &format!(",stride={}", camera.stride());
    }
    text
}

/// Decodes the dump as a device would. Missing bytes become zeros, and surplus bytes are ignored.
fn draw(camera: &Camera, bytes: &[u8]) -> Result<RgbImage, Error> {
    let size = camera.size();
    let colour = camera.format().has_colour();
    let longer = u32::from(size.width.max(size.height));
    let scaled = |side: u16, to: u32| (u32::from(side) * to / longer).max(1);
    let shrunk = |side: u16| scaled(side, longer.min(TILE_SIDE.into())) as u16;
    let view = View::whole(Size::new(shrunk(size.width), shrunk(size.height)), colour);
    let rows = (0..usize::from(size.height)).map(|row| {
        let mut row =
            Vec::from_iter(bytes.iter().skip(row * camera.stride()).take(camera.stride()).copied());
        row.resize(camera.stride(), 0);
        row
    });
    let pixels = frame_in_pieces(&view, camera, rows)?;

    let width = scaled(size.width, TILE_SIDE.into());
    let height = scaled(size.height, TILE_SIDE.into());
    let frame = image_of(pixels, view.size).into_rgb8();
    let image = imageops::resize(&frame, width, height, FilterType::Nearest);
    let mut tile = RgbImage::new(width.max(MIN_TILE_WIDTH), height);
    imageops::replace(&mut tile, &image, 0, 0);
    Ok(tile)
}
