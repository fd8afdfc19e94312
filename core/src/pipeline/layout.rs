//! Where each stage's memory lies in the workspace. This is the only place that works it out.
//!
//! ```text
//! While rows arrive    | records | sums | framer | extractor | blocks    |
//! To classify a frame            | sums | scores | matrix | scratch      |
//! To classify a cell   | records | sums | framer | extractor | scores | matrix | scratch |
//! To pool a grid       | records | scores | probabilities    |
//! ```
//!
//! Only a grid has records. Its cells are classified while later rows are still arriving, so there
//! the classifier can reuse only the memory of the blocks. The extractor borrows that memory too.

use super::grid::Grid;
use crate::base::memory::{self, Buffer, larger};
use crate::descriptor::Stream;
use crate::features::{Extractor, JETS};
use crate::model::Header;
use crate::pixels::{Camera, Framer, Framing, SetupError};

/// The exact bytes of workspace that a model needs with a camera, at any alignment.
///
/// With the model built into the firmware, the compiler can work it out:
///
/// ```
/// use covarium_core::{Camera, Header, PixelFormat, workspace_size};
///
/// # macro_rules! include_bytes { ($_:tt) => { core::include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored/1/default.cova")) } }
/// const MODEL: &[u8] = include_bytes!("model.cova");
/// const CAMERA: Camera = Camera::new(PixelFormat::Rgb565Be, 320, 240);
/// const WORKSPACE_BYTES: usize = match Header::parse(MODEL) {
///     Ok(header) => match workspace_size(&header, &CAMERA) {
///         Ok(size) => size,
///         Err(_) => panic!("the camera does not suit the model"),
///     },
///     Err(_) => panic!("not a model"),
/// };
/// let workspace = [0u8; WORKSPACE_BYTES];
/// ```
pub const fn workspace_size(header: &Header, camera: &Camera) -> Result<usize, SetupError> {
    match Framing::new(&header.view.frame(), camera) {
        Ok(framing) => Ok(memory::bytes_for(Layout::new(header, camera, &framing).1)),
        Err(error) => Err(error),
    }
}

/// The stages that keep state from one row to the next.
#[derive(Debug)]
pub(super) struct Stages {
    pub framer: Framer,
    pub extractor: Extractor,
    pub stream: Stream,
}

impl Stages {
    #[inline(always)]
    pub const fn new(header: &Header, camera: &Camera, framing: &Framing) -> Self {
        Self {
            framer: Framer::with_framing(framing, header.view.colour, camera),
            extractor: Extractor::new(&header.view, camera.orientation()),
            stream: Stream::new(&header.descriptor, header.view.samples_per_cell()),
        }
    }
}

/// The buffers of the workspace. The module's diagram shows their order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// The verdict and scores of each cell of a grid.
    pub records: Buffer<f32>,
    /// Words of moment sums for one cell. Without a grid, the frame is the only cell.
    pub cell_sum_words: usize,
    pub framer_words: usize,
    pub extractor_words: usize,
    /// Words before the stream's scratch, so that the extractor's jets cover no more of that than
    /// the lanes, which need not last from one block to the next.
    pub spacer_words: usize,
    /// One score for each class.
    pub scores: Buffer<f32>,
    /// The descriptor.
    pub matrix: Buffer<f32>,
}

impl Layout {
    /// The layout, and the number of words in the whole workspace.
    #[inline(never)]
    pub const fn new(header: &Header, camera: &Camera, framing: &Framing) -> (Self, usize) {
        let Stages { framer, extractor, stream } = &Stages::new(header, camera, framing);
        let order = header.descriptor.order();
        let jet_words = if header.view.features.has_boxes() { JETS.words() } else { 0 };
        let mut layout = Self {
            records: Buffer::new(0),
            cell_sum_words: stream.sum_words(),
            framer_words: framer.words(),
            extractor_words: extractor.lasting_words(),
            spacer_words: jet_words.saturating_sub(stream.lanes().words()),
            scores: Buffer::new(header.classifier.classes),
            matrix: Buffer::new(order * order),
        };
        let rows = layout.framer_words + layout.extractor_words;
        let blocks = layout.spacer_words + stream.streaming_words();
        let scratch = larger(stream.finishing_words(), header.classifier.words(order));
        let classifying = layout.scores.words() + layout.matrix.words() + scratch;
        let reused = if let Some(grid) = Grid::of(header) {
            layout.records = Buffer::new(header.view.cells.area() * grid.record_len());
            let pooling = layout.scores.words() + layout.records.words();
            larger(rows + larger(blocks, classifying), pooling)
        } else {
            larger(rows + blocks, classifying)
        };
        let sums = extractor.slots() * layout.cell_sum_words;
        (layout, layout.records.words() + sums + reused)
    }

    /// The word at which the classifier's scratch starts, in a model without a grid.
    pub const fn scratch_start(&self) -> usize {
        self.cell_sum_words + self.scores.words() + self.matrix.words()
    }
}
