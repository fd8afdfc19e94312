//! What can be wrong with a camera's description or with its frames.

use crate::base::limits::MAX_CAMERA_SIDE;
use crate::base::memory::Shortage;
use crate::base::part::Part;
use crate::base::size::Size;

/// The model, the camera and the workspace do not go together.
///
/// ```
/// use covarium_core::{Camera, PixelFormat, SetupError};
///
/// // A stride is in bytes, not in pixels.
/// let camera = Camera::new(PixelFormat::Rgb565Be, 320, 240).with_stride(320);
/// assert_eq!(camera.check(), Err(SetupError::StrideTooShort { needed: 640, given: 320 }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SetupError {
    #[error("the workspace has {given} bytes and needs {needed}")]
    WorkspaceTooSmall { needed: usize, given: usize },
    #[error("the model needs colour and the camera is grey: train a grey model")]
    ColourNeeded,
    #[error(
        "the upright window is {window} and the model needs {needed}: train a smaller model size"
    )]
    WindowTooSmall { needed: Size, window: Size },
    #[error("the window reaches to {corner}, outside the {frame} frame")]
    WindowOutsideFrame { corner: Size, frame: Size },
    #[error("the stride is {given} bytes and a row takes {needed}")]
    StrideTooShort { needed: usize, given: usize },
    #[error("the frame is {size} and no side may exceed {MAX_CAMERA_SIDE}")]
    CameraTooLarge { size: Size },
    #[error("raw samples have 8 to 16 bits, not {bits}")]
    BitDepth { bits: u8 },
    #[error("a black level of {level} is not in the lower half of {bits}-bit samples")]
    BlackLevel { level: u16, bits: u8 },
    #[error("the camera needs the `{}` feature, which this build leaves out", .0.feature())]
    LeftOut(Part),
}

impl From<Shortage> for SetupError {
    fn from(Shortage { needed, given }: Shortage) -> Self {
        Self::WorkspaceTooSmall { needed, given }
    }
}

/// The bytes do not make up the frame that the [`Camera`](super::Camera) describes. That frame
/// gets no answer; the next one is not affected.
///
/// ```
/// use covarium_core::{Camera, FrameError, PixelFormat};
///
/// let camera = Camera::new(PixelFormat::Grey8, 96, 96);
/// let error = FrameError::FrameLength { expected: 9216, actual: 9120 };
/// assert_eq!(camera.check_frame(95 * 96), Err(error));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FrameError {
    #[error("a row has {actual} bytes where {expected} were expected")]
    RowLength { expected: usize, actual: usize },
    #[error("the frame has {actual} rows where {expected} were expected")]
    RowCount { expected: usize, actual: usize },
    #[error("the frame has {actual} bytes where {expected} were expected")]
    FrameLength { expected: usize, actual: usize },
    /// Only a `Framer` that is used by itself gives this. A pipeline checks its workspace first.
    #[doc(hidden)]
    #[error("the memory has {given} words and needs {needed}")]
    MemoryTooSmall { needed: usize, given: usize },
}
