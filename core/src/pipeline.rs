//! The stages joined up, in one workspace.
//!
//! The moments stay at its start. The rest holds rows and blocks while a frame streams in, and then
//! the matrix and the classifier's vectors. A grid's cells are classified while the frame is still
//! streaming, so there those take the place of the blocks alone.

use crate::cells::Cells;
use crate::classifier::{Cdl, Verdict};
use crate::descriptor::Stream;
use crate::features::Extractor;
use crate::memory::{self, Span, larger};
use crate::pixels::{Framer, Framing, Row};
use crate::slices::Slice;
use crate::spd::Matrix;
use crate::{Camera, FrameError, Header, Model, Part, Prediction, SetupError};

/// The exact bytes of workspace that a model needs with a camera, at any alignment.
///
/// With the model built into the firmware, the compiler can work it out:
///
/// ```ignore
/// const MODEL: &[u8] = include_bytes!("model.cova");
/// const WORKSPACE: usize = match Header::parse(MODEL) {
///     Ok(header) => match workspace_size(&header, &CAMERA) {
///         Ok(size) => size,
///         Err(_) => panic!("the camera does not suit the model"),
///     },
///     Err(_) => panic!("not a model"),
/// };
/// ```
pub const fn workspace_size(header: &Header, camera: &Camera) -> Result<usize, SetupError> {
    match Framing::new(&header.view, camera) {
        Ok(framing) => Ok(memory::bytes_for(Stages::words(header, camera, &framing))),
        Err(error) => Err(error),
    }
}

#[derive(Debug)]
struct Stages {
    framer: Framer,
    extractor: Extractor,
    stream: Stream,
    cells: Cells,
}

impl Stages {
    #[inline(always)]
    const fn new(header: &Header, camera: &Camera, framing: &Framing) -> Self {
        Self {
            framer: Framer::with_framing(framing, &header.view, camera),
            extractor: Extractor::new(&header.view, camera.orientation()),
            stream: Stream::new(&header.descriptor, header.view.samples_per_cell()),
            cells: Cells::new(header),
        }
    }

    #[inline(never)]
    const fn words(header: &Header, camera: &Camera, framing: &Framing) -> usize {
        let Self { framer, extractor, stream, cells } = &Self::new(header, camera, framing);
        let ([scores, matrix], order) = (finishing_layout(header), header.descriptor.order());
        let finishing = scores.words()
            + matrix.words()
            + larger(stream.finishing_words(), header.classifier.words(order));
        let (rows, blocks) = (framer.words() + extractor.words(), stream.streaming_words());
        let shared = if Part::Grid.is_built() && header.view.has_grid() {
            larger(rows + larger(blocks, finishing), scores.words() + cells.span.words())
        } else {
            larger(rows + blocks, finishing)
        };
        cells.span.words() + extractor.slots() * stream.sum_words() + shared
    }
}

/// The scores and the matrix.
const fn finishing_layout(header: &Header) -> [Span<f32>; 2] {
    [Span::new(header.classifier.classes), Span::new(header.descriptor.order().pow(2))]
}

/// From one cell's sums to its verdict and scores.
#[inline(never)]
fn classify<'w>(
    model: &Model,
    stream: &mut Stream,
    contrast: u16,
    sums: &mut [u64],
    mut memory: &'w mut [u64],
) -> (Verdict, &'w [f32]) {
    let (body, [scores, matrix]) = (model.body(), finishing_layout(model.header()));
    let scores = scores.take(&mut memory);
    let mut matrix =
        Matrix::with_order(matrix.take(&mut memory), model.header().descriptor.order());
    stream.finish(&body.descriptor, sums, memory, &mut matrix);
    let mut verdict = body.classifier.classify(&mut matrix, memory, scores);
    verdict.contrast = contrast.into();
    (verdict, scores)
}

/// Classifies a camera's frames.
///
/// Give it a frame through [`push_row`](Self::push_row) or [`push_bytes`](Self::push_bytes) and
/// call [`finish`](Self::finish), or do both with [`classify`](Self::classify). After an error, the
/// frame stays failed until `finish` or [`restart`](Self::restart): it never gets an answer.
#[derive(Debug)]
pub struct Pipeline<'m, 'w> {
    model: &'w Model<'m>,
    stages: Stages,
    /// The memory of the framer and of the extractor.
    row_words: [usize; 2],
    /// That of the latest block.
    contrast: u16,
    /// Whether a frame has just been finished.
    is_finished: bool,
    memory: &'w mut [u64],
}

impl<'m, 'w> Pipeline<'m, 'w> {
    /// Checks that the camera suits the model and that the workspace has [`workspace_size`] bytes.
    /// What the workspace holds does not matter.
    #[inline(never)]
    pub fn new(
        model: &'w Model<'m>,
        camera: &Camera,
        workspace: &'w mut [u8],
    ) -> Result<Self, SetupError> {
        let framing = Framing::new(&model.header().view, camera)?;
        let memory = memory::align(workspace, Stages::words(model.header(), camera, &framing))?;
        Ok(Self::assemble(model, camera, &framing, memory))
    }

    /// Apart from the checks, so that its stack does not add to theirs.
    #[inline(never)]
    fn assemble(
        model: &'w Model<'m>,
        camera: &Camera,
        framing: &Framing,
        memory: &'w mut [u64],
    ) -> Self {
        let stages = Stages::new(model.header(), camera, framing);
        let row_words = [stages.framer.words(), stages.extractor.words()];
        Self { model, stages, row_words, contrast: 0, is_finished: false, memory }
    }

    /// Takes the frame's next row, with or without the padding of its stride. Rows outside the
    /// window count too.
    pub fn push_row(&mut self, row: &[u8]) -> Result<(), FrameError> {
        self.push(Framer::push_row, row)
    }

    /// Takes the frame's next bytes, padding included, cut anywhere.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<(), FrameError> {
        self.push(Framer::push_bytes, bytes)
    }

    fn push(&mut self, into_framer: FramerInput, bytes: &[u8]) -> Result<(), FrameError> {
        let (model, Stages { framer, extractor, stream, cells }) = (self.model, &mut self.stages);
        let [framer_words, extractor_words] = &self.row_words;
        let (mut memory, has_grid) =
            (&mut *self.memory, Part::Grid.is_built() && model.header().view.has_grid());
        let (of_cells, sum_words) = (cells.span.take(&mut memory), stream.sum_words());
        let (sums, shared) = memory.cut_mut(extractor.slots() * sum_words);
        let (for_framer, rest) = shared.cut_mut(*framer_words);
        let (for_extractor, for_stream) = rest.cut_mut(*extractor_words);
        self.is_finished = false;
        into_framer(framer, for_framer, bytes, &mut |row| {
            extractor.push_row(for_extractor, row, &mut |block| {
                let (map, sums) =
                    (&model.body().descriptor.map, sums.part_mut(block.slot * sum_words..));
                self.contrast = block.contrast;
                stream.add(map, sums, for_stream, block.pairs, block.index, block.count);
                if Part::Grid.is_built() && has_grid && block.is_last {
                    let (verdict, scores) =
                        classify(model, stream, block.contrast, sums, for_stream);
                    cells.set(of_cells, block.cell, &verdict, scores);
                }
            });
        })
    }

    /// Ends the frame and classifies it. Whatever the result, the next frame starts afresh.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<Prediction<'m>, FrameError> {
        let (model, Stages { framer, extractor, stream, cells }) = (self.model, &mut self.stages);
        let mut memory = &mut *self.memory;
        extractor.restart();
        stream.restart();
        self.is_finished = false;
        framer.end()?;
        self.is_finished = true;

        let of_cells = cells.span.take(&mut memory);
        let (verdict, scores) = if Part::Grid.is_built() && model.header().view.has_grid() {
            let scores = finishing_layout(model.header())[0].take(&mut memory);
            let verdict = cells.pool(of_cells, model.body().pooling, scores);
            cells.consult_neighbours(
                of_cells,
                model.header().view.cells.width.into(),
                cells.span.take(&mut memory),
            );
            (verdict, &*scores)
        } else {
            let (sums, memory) = memory.cut_mut(stream.sum_words());
            classify(model, stream, self.contrast, sums, memory)
        };
        let prediction = Prediction::new(model, verdict, scores);
        Ok(if Part::Enrolment.is_built() {
            model.body().enrolled.revise(model, false, prediction)
        } else {
            prediction
        })
    }

    /// After [`finish`](Self::finish), the answer for each cell of the model's grid, row after row
    /// of the upright frame. There are none without a grid, or once the next frame has begun.
    pub fn cells(&self) -> impl Iterator<Item = Prediction<'m>> {
        (0..).map_while(|index| self.cell(index))
    }

    /// One of the [`cells`](Self::cells).
    pub fn cell(&self, index: usize) -> Option<Prediction<'m>> {
        if !(Part::Grid.is_built() && self.is_finished) {
            return None;
        }
        let cells = &self.stages.cells;
        let (verdict, scores) = cells.get(cells.span.view(self.memory), index)?;
        Some(Prediction::new(self.model, verdict, scores))
    }

    /// After `finish`, the frame's embedding under a CDL model without a grid.
    pub(crate) fn embedding(&mut self) -> &[i16] {
        let ([scores, matrix], order) =
            (finishing_layout(self.model.header()), self.model.header().descriptor.order());
        let start = self.stages.stream.sum_words() + scores.words() + matrix.words();
        Cdl::embedding(order, self.memory.part_mut(start..))
    }

    /// Drops what has come of the current frame.
    pub fn restart(&mut self) {
        let _incomplete = self.stages.framer.end();
        self.is_finished = false;
        self.stages.extractor.restart();
        self.stages.stream.restart();
    }

    /// Classifies a whole frame, dropping any that was under way.
    pub fn classify(&mut self, frame: &[u8]) -> Result<Prediction<'m>, FrameError> {
        self.restart();
        self.stages.framer.check_frame(frame.len())?;
        self.push_bytes(frame)?;
        self.finish()
    }
}

type FramerInput =
    fn(&mut Framer, &mut [u64], &[u8], &mut dyn FnMut(Row)) -> Result<(), FrameError>;
