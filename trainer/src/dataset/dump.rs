//! A frame as a sensor delivered it, saved to a file.

use std::path::Path;

use covarium_core::{Camera, PixelFormat, Size, View};

use super::upright;
use crate::{Error, input};

/// Rows with more padding than this are more likely another format's.
const MOST_PADDING: usize = 64;

/// The bytes of exactly one frame of a camera.
#[derive(Clone, Debug)]
pub struct Dump {
    pub(crate) camera: Camera,
    pub(crate) bytes: Vec<u8>,
}

impl Dump {
    /// Reads a file that must hold one frame. Its last row may lack its padding.
    pub fn open(path: &Path, camera: &Camera) -> Result<Self, Error> {
        let bytes = input::read(path)?;
        let Err(cause) = camera.check_frame(bytes.len()) else {
            return Ok(Self { camera: *camera, bytes });
        };
        let advice = advice(&bytes, camera.size(), &[camera.format()]);
        Err(Error::Dump { path: path.to_owned(), cause: format!("{cause}. {advice}") })
    }

    /// The size of its window, once upright.
    pub(crate) fn upright_size(camera: &Camera) -> Size {
        camera.orientation().turn(Size::new(camera.window().width, camera.window().height))
    }

    /// The upright frame that a device with this camera gives a model with this view.
    pub fn frame(&self, view: &View) -> Result<Vec<u8>, Error> {
        upright::frame(view, &self.camera, &self.bytes)
    }
}

/// What bytes that are not the expected frame in one of `formats` may be.
pub(crate) fn advice(bytes: &[u8], size: Size, formats: &[PixelFormat]) -> String {
    let (len, height) = (bytes.len(), usize::from(size.height));
    let row_bytes = |format| Camera::new(format, size.width, 1).row_bytes();
    let fitting = PixelFormat::ALL.into_iter().filter(|&format| row_bytes(format) * height == len);
    let fitting = Vec::from_iter(fitting.map(PixelFormat::name));
    let is_hex = |byte: &u8| byte.is_ascii_hexdigit() || b"xX, \t\r\n".contains(byte);

    if bytes.is_empty() {
        "The file is empty".into()
    } else if let Ok(format) = image::guess_format(bytes)
        && fitting.is_empty()
    {
        format!(
            "It looks like a {} picture, which is read without --raw",
            format.extensions_str()[0]
        )
    } else if bytes.iter().all(is_hex) {
        "It looks like hexadecimal text; `xxd -r -p` turns that into bytes".into()
    } else if !fitting.is_empty() {
        format!("At {size}, that length suits {}; or it is not one whole frame", fitting.join(", "))
    } else if let Some(stride) = formats.iter().find_map(|&format| padded_stride(format, size, len))
    {
        format!("If its rows are padded, add `,stride={stride}`")
    } else if let Some(frame) = formats
        .iter()
        .map(|&format| row_bytes(format) * height)
        .rfind(|&frame| len.is_multiple_of(frame))
    {
        format!("It may hold several frames; `split -b {frame}` would part them")
    } else {
        "It may have been cut short or added to on its way from the device, or the size is wrong"
            .into()
    }
}

/// The stride at which a frame has `len` bytes, if that is a row and a little padding.
pub(crate) fn padded_stride(format: PixelFormat, size: Size, len: usize) -> Option<usize> {
    let (row, height) = (Camera::new(format, size.width, 1).row_bytes(), usize::from(size.height));
    let most = MOST_PADDING.min(usize::from(size.width / 4));
    Some(len / height)
        .filter(|stride| len.is_multiple_of(height) && (row..=row + most).contains(stride))
}
