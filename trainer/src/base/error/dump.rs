//! What is wrong with a dump.

use covarium_core::{FrameError, Size};

/// Why a file is not a camera's dump.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum DumpError {
    #[error(
        "it is text, not a sensor's bytes. Keep only the frame's own lines, and convert them: hexadecimal with `xxd -r -p`, a C array with `grep -o '0x..' | xxd -r -p`, base64 with `base64 -d`"
    )]
    Text,
    #[error("it is a {format} picture")]
    Picture { format: &'static str },
    #[error("{cause}. {advice}")]
    Length { cause: FrameError, advice: String },
    #[error(
        "its length fits {frames} frames of {format}, but also one frame of {}",
        .other_formats.join(", ")
    )]
    Ambiguous { frames: usize, format: &'static str, other_formats: Vec<&'static str> },
    #[error("{len} bytes are far too few for {size}. {advice}")]
    FarTooShort { len: usize, size: Size, advice: String },
}
