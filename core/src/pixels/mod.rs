//! Stage 1: decodes the camera's format, crops to the model's aspect ratio and shrinks.
//!
//! The rows that come out have the model's size and are grey unless the model has colour.
//! They keep the sensor's order; the next stage accounts for the [`Orientation`].

mod bayer;
mod bin;
mod camera;
mod decode;
mod error;
mod format;
mod framing;
mod row;
mod rows;
mod shrink;
mod tone;
mod yuv;

pub use bayer::BayerPattern;
pub use camera::{Camera, Orientation, Window};
pub use error::{FrameError, SetupError};
pub use format::{PixelFormat, YuvRange, brightness, expand_565, pack_565};
#[doc(hidden)]
pub use framing::FrameShape;
#[doc(hidden)]
pub use row::Row;
pub use tone::Tone;

use crate::base::slices::Slice;
use decode::Decoder;
pub(crate) use framing::Framing;
use rows::Rows;

/// This stage by itself, for trainers and for looking at what a model sees. Firmware uses a
/// `Pipeline`.
///
/// Every call of one frame takes the same `memory`, of at least [`words`](Self::words) words.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Framer {
    rows: Rows,
    decoder: Decoder,
}

impl Framer {
    /// Checks that the camera can supply the frame of a valid `View`.
    pub fn new(frame: impl Into<FrameShape>, camera: &Camera) -> Result<Self, SetupError> {
        let frame = frame.into();
        Ok(Self::with_framing(&Framing::new(&frame, camera)?, frame.colour, camera))
    }

    /// This cannot fail, so the compiler builds the result in place, with no copy on the stack.
    #[inline(never)]
    pub(crate) const fn with_framing(framing: &Framing, colour: bool, camera: &Camera) -> Self {
        let decoder = Decoder::new(camera, *framing, colour);
        Self { rows: Rows::new(camera, decoder.wanted_bytes(), decoder.alignment()), decoder }
    }

    /// The memory that this stage needs.
    pub const fn words(&self) -> usize {
        self.rows.words() + self.decoder.words()
    }

    /// The sensor's pixels that are used: the window, less what is cropped.
    pub const fn used(&self) -> Window {
        self.decoder.used()
    }

    /// Whether the [used](Self::used) pixels outnumber the model's.
    pub const fn shrinks(&self) -> bool {
        self.decoder.shrinks()
    }

    /// Whether the pixels are shrunk by binning, and not by area.
    pub const fn bins(&self) -> bool {
        self.decoder.binner().is_some()
    }

    /// Takes one sensor row, and gives `sink` any model rows that it completes.
    pub fn push_row(
        &mut self,
        memory: &mut [u64],
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) -> Result<(), FrameError> {
        self.check_memory(memory)?;
        self.decode_row(memory, bytes, sink)
    }

    /// Takes the frame's next bytes, and gives `sink` any model rows that they complete.
    pub fn push_bytes(
        &mut self,
        memory: &mut [u64],
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) -> Result<(), FrameError> {
        self.check_memory(memory)?;
        self.decode_bytes(memory, bytes, sink)
    }

    fn check_memory(&self, memory: &[u64]) -> Result<(), FrameError> {
        if memory.len() < self.words() {
            return Err(FrameError::MemoryTooSmall { needed: self.words(), given: memory.len() });
        }
        Ok(())
    }

    /// [`push_row`](Self::push_row), for memory that is known to be large enough.
    pub(crate) fn decode_row(
        &mut self,
        memory: &mut [u64],
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) -> Result<(), FrameError> {
        let (for_rows, for_decoder) = memory.cut_mut(self.rows.words());
        let (row, wanted) = self.rows.push_row(for_rows, bytes)?;
        self.decoder.push(for_decoder, row, wanted, sink);
        Ok(())
    }

    /// [`push_bytes`](Self::push_bytes), for memory that is known to be large enough.
    pub(crate) fn decode_bytes(
        &mut self,
        memory: &mut [u64],
        bytes: &[u8],
        sink: &mut dyn FnMut(Row),
    ) -> Result<(), FrameError> {
        let (for_rows, for_decoder) = memory.cut_mut(self.rows.words());
        self.rows.push_bytes(for_rows, bytes, |row, wanted| {
            self.decoder.push(for_decoder, row, wanted, sink)
        })
    }

    /// Says whether the frame was whole, and gets ready for the next.
    pub fn end(&mut self) -> Result<(), FrameError> {
        self.rows.end()
    }

    pub(crate) fn check_frame(&self, len: usize) -> Result<(), FrameError> {
        self.rows.check_frame(len)
    }
}
