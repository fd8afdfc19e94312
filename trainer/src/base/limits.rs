//! The trainer's limits on its input, in addition to those of
//! [the runtime](covarium_core::limits). `docs/limits.md` lists them all.

use super::error::Error;

/// Bytes in the file of a picture, a dump, a model or a clustering, and in a decoded picture.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// Pictures in one command.
pub const MAX_PICTURES: usize = 500_000;
/// Bytes in the frames of all the pictures together, which training holds in memory.
pub const MAX_FRAMES_BYTES: u64 = 16 << 30;
/// Columns of a table.
pub const MAX_COLUMNS: usize = 100_000;
/// Bytes in the file of a table of text.
pub const MAX_TEXT_BYTES: u64 = 8 << 30;
/// Numbers in a table of text.
pub const MAX_TEXT_VALUES: usize = 1 << 30;

/// Refuses more than [`MAX_PICTURES`].
pub(crate) fn check_picture_count(pictures: usize) -> Result<(), Error> {
    if pictures > MAX_PICTURES { Err(Error::TooManyPictures(pictures)) } else { Ok(()) }
}
