//! Stage 1: decodes the camera's format, crops to the model's aspect ratio and shrinks by area.
//!
//! The rows that come out have the model's size and are grey unless the model has colour.
//! They keep the sensor's order; the next stage accounts for the [`Orientation`].

mod bayer;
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
pub use row::Row;
pub use tone::Tone;

use crate::View;
use crate::slices::Slice;
use decode::Decoder;
pub(crate) use framing::Framing;
use rows::Rows;

/// This stage by itself, for trainers and for looking at what a model sees. Firmware uses a
/// [`Pipeline`](crate::Pipeline).
///
/// Every call of one frame takes the same `memory`, of at least [`words`](Self::words) words.
#[derive(Clone, Debug)]
pub struct Framer {
    rows: Rows,
    decoder: Decoder,
}

impl Framer {
    /// Checks that the camera can serve a [valid](View::is_valid) view.
    pub const fn new(view: &View, camera: &Camera) -> Result<Self, SetupError> {
        match Framing::new(view, camera) {
            Ok(framing) => Ok(Self::with_framing(&framing, view, camera)),
            Err(error) => Err(error),
        }
    }

    /// This cannot fail, so the compiler builds the result in place, with no copy on the stack.
    #[inline(never)]
    pub(crate) const fn with_framing(framing: &Framing, view: &View, camera: &Camera) -> Self {
        let decoder = Decoder::new(camera, *framing, view.colour);
        Self { rows: Rows::new(camera, decoder.wanted_bytes()), decoder }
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

    /// Takes one sensor row, and gives `sink` any model rows that it completes.
    pub fn push_row(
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

    /// Takes the frame's next bytes, and gives `sink` any model rows that they complete.
    pub fn push_bytes(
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
