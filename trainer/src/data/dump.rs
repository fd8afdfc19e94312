//! Dumps: frames as a sensor delivered them, saved to a file.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use covarium_core::{Camera, PixelFormat, Size};

use super::formats::picture_format;
use super::text::is_text;
use crate::base::error::{DumpError, Error};
use crate::base::limits::check_picture_count;
use crate::io::input;

/// If a row would need more bytes of padding than this, the format is probably wrong.
const MAX_PADDING: usize = 64;
/// This much of a file's start shows whether it is text.
pub(super) const SNIFFED_BYTES: usize = 1 << 16;

/// One frame of a dump.
#[derive(Clone, Debug)]
pub(super) enum StoredFrame {
    /// The frame's byte range in a regular file.
    InFile(Range<usize>),
    /// The frame's bytes, which are kept because a pipe can be read only once.
    Piped(Arc<[u8]>),
}

impl StoredFrame {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let range = match self {
            Self::InFile(range) => range,
            Self::Piped(bytes) => return Ok(bytes.to_vec()),
        };
        let mut file = input::open(path)?;
        let mut bytes = vec![0; range.len()];
        file.seek(SeekFrom::Start(range.start as u64)).map_err(Error::io(path))?;
        file.read_exact(&mut bytes).map_err(Error::io(path))?;
        Ok(bytes)
    }
}

/// Finds the frames of a dump. The file's contents are checked first, and then its length.
///
/// `is_multi_frame` settles a length that fits both several of the camera's frames and one frame
/// of another format.
pub(super) fn find_frames(
    path: &Path,
    camera: &Camera,
    is_multi_frame: bool,
) -> Result<Vec<StoredFrame>, Error> {
    let metadata = path.metadata().map_err(Error::io(path))?;
    if metadata.is_file() {
        check_contents(path, &input::read_start(path, SNIFFED_BYTES)?)?;
        let ranges = frame_ranges(path, metadata.len() as usize, camera, is_multi_frame)?;
        Ok(ranges.map(StoredFrame::InFile).collect())
    } else {
        let bytes = input::read(path)?;
        check_contents(path, &bytes)?;
        let ranges = frame_ranges(path, bytes.len(), camera, is_multi_frame)?;
        Ok(ranges.map(|range| StoredFrame::Piped(bytes[range].into())).collect())
    }
}

/// Refuses a file that starts as text or a picture does, whatever its name and length.
pub(crate) fn check_contents(path: &Path, start: &[u8]) -> Result<(), Error> {
    let start = &start[..start.len().min(SNIFFED_BYTES)];
    match picture_format(path, start) {
        Some(format) => Err(Error::dump(path, DumpError::Picture { format })),
        None if is_text(start) => Err(Error::dump(path, DumpError::Text)),
        None => Ok(()),
    }
}

/// Where each frame lies in a dump of `len` bytes.
fn frame_ranges(
    path: &Path,
    len: usize,
    camera: &Camera,
    is_multi_frame: bool,
) -> Result<impl Iterator<Item = Range<usize>> + use<>, Error> {
    let frame_len = match camera.check_frame(len) {
        Ok(()) => len,
        Err(cause) => frame_spacing(len, camera).ok_or_else(|| {
            let advice = advice(len, camera.size(), &[camera.format()]);
            Error::dump(path, DumpError::Length { cause, advice })
        })?,
    };
    let frames = len.div_ceil(frame_len);
    let other_formats = formats_with_length(len, camera.size());
    if frames > 1 && !is_multi_frame && !other_formats.is_empty() {
        let format = camera.format().name();
        return Err(Error::dump(path, DumpError::Ambiguous { frames, format, other_formats }));
    }
    check_picture_count(frames)?;
    Ok((0..len).step_by(frame_len).map(move |start| start..len.min(start + frame_len)))
}

/// The distance between frames, if `len` bytes are whole frames. The padding of a frame's last row
/// may be missing from the last frame, or from all.
fn frame_spacing(len: usize, camera: &Camera) -> Option<usize> {
    let padded = camera.stride().saturating_mul(camera.size().height.into());
    let trimmed = padded - (camera.stride() - camera.row_bytes());
    if len == 0 {
        None
    } else if len.is_multiple_of(padded) || len % padded == trimmed {
        Some(padded)
    } else {
        len.is_multiple_of(trimmed).then_some(trimmed)
    }
}

/// The bytes of one frame whose rows have no padding.
fn frame_len(format: PixelFormat, size: Size) -> usize {
    Camera::new(format, size.width, 1).row_bytes() * usize::from(size.height)
}

/// The names of the formats in which one frame has exactly `len` bytes.
fn formats_with_length(len: usize, size: Size) -> Vec<&'static str> {
    let fitting = PixelFormat::ALL.into_iter().filter(|&format| frame_len(format, size) == len);
    fitting.map(PixelFormat::name).collect()
}

/// Tells the user what a file of `len` bytes may be, if it is not one frame in one of `formats`.
pub(crate) fn advice(len: usize, size: Size, formats: &[PixelFormat]) -> String {
    let fitting = formats_with_length(len, size);
    let stride = formats.iter().find_map(|&format| padded_stride(format, size, len));
    let is_whole_frames = formats.iter().any(|&format| len.is_multiple_of(frame_len(format, size)));
    if len == 0 {
        "The file is empty".into()
    } else if !fitting.is_empty() {
        format!("At {size}, that length suits {}; or it is not one whole frame", fitting.join(", "))
    } else if let Some(stride) = stride {
        format!("If its rows are padded, add `,stride={stride}`")
    } else if is_whole_frames {
        "It may hold several frames, of which the first is drawn".into()
    } else {
        "It may have been cut short or added to on its way from the device, or the size is wrong"
            .into()
    }
}

/// The stride at which a frame has `len` bytes, if that is a row and a little padding.
pub(crate) fn padded_stride(format: PixelFormat, size: Size, len: usize) -> Option<usize> {
    let row_bytes = Camera::new(format, size.width, 1).row_bytes();
    let height = usize::from(size.height);
    let max_padding = MAX_PADDING.min(usize::from(size.width / 4));
    let stride = len / height;
    let is_plausible = (row_bytes..=row_bytes + max_padding).contains(&stride);
    (len.is_multiple_of(height) && is_plausible).then_some(stride)
}
