//! The stages joined up in one workspace: from a camera's bytes to a [`Prediction`].
//!
//! - `layout` says where each stage's memory lies.
//! - `steps` passes each row through the stages in order, and classifies the result.
//! - `grid` keeps the answers for the cells of a grid, if the model has one.
//! - `prediction` is the answer, which `revision` weighs against enrolled classes.
//! - `smoother` steadies the answers over several frames.

mod grid;
mod layout;
mod prediction;
mod revision;
mod smoother;
mod steps;

pub use layout::workspace_size;
pub use prediction::Prediction;
pub use smoother::Smoother;

pub(crate) use revision::Home;

use crate::base::memory;
use crate::base::part::Part;
use crate::base::slices::Slice;
use crate::classifier::Cdl;
use crate::model::Model;
use crate::pixels::{Camera, FrameError, Framing, SetupError};
use grid::Grid;
use layout::{Layout, Stages};
use steps::PixelStep;

/// Classifies a camera's frames.
///
/// Give it a frame through [`push_row`](Self::push_row) or [`push_bytes`](Self::push_bytes) and
/// call [`finish`](Self::finish), or do both with [`classify`](Self::classify). After an error, the
/// frame stays failed until `finish` or [`restart`](Self::restart): it never gets an answer.
///
/// ```no_run
/// # use covarium_core::{Camera, Model, Pipeline, PixelFormat};
/// # fn run(model: Model, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
/// let camera = Camera::new(PixelFormat::Grey8, 160, 120);
/// let mut workspace = [0; 12 * 1024];
/// let mut pipeline = Pipeline::new(&model, &camera, &mut workspace)?;
/// let label = pipeline.classify(frame)?.label();
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Pipeline<'m, 'w> {
    model: &'w Model<'m>,
    stages: Stages,
    layout: Layout,
    workspace: &'w mut [u64],
    /// Brightness range of the samples, as of the latest block.
    contrast: u16,
    /// Whether a frame has been finished, and the next has not begun.
    is_finished: bool,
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
        let framing = Framing::new(&model.header().view.frame(), camera)?;
        let (layout, words) = &Layout::new(model.header(), camera, &framing);
        let workspace = memory::align(workspace, *words)?;
        Ok(Self::assemble(model, camera, &framing, layout, workspace))
    }

    /// This is separate from the checks, so that its stack does not add to theirs.
    #[inline(never)]
    fn assemble(
        model: &'w Model<'m>,
        camera: &Camera,
        framing: &Framing,
        layout: &Layout,
        workspace: &'w mut [u64],
    ) -> Self {
        let stages = Stages::new(model.header(), camera, framing);
        Self { model, stages, layout: *layout, workspace, contrast: 0, is_finished: false }
    }

    /// Takes the frame's next row, with or without the padding of its stride. Rows outside the
    /// window count too.
    ///
    /// ```no_run
    /// # use covarium_core::Pipeline;
    /// # fn run(mut pipeline: Pipeline, rows: &[[u8; 640]]) -> Result<(), Box<dyn core::error::Error>> {
    /// for row in rows {
    ///     pipeline.push_row(row)?;
    /// }
    /// let prediction = pipeline.finish()?;
    /// # Ok(()) }
    /// ```
    pub fn push_row(&mut self, row: &[u8]) -> Result<(), FrameError> {
        let PixelStep { framer, memory, next } = &mut self.continue_frame();
        framer.decode_row(memory, row, &mut |row| next.push(row))
    }

    /// Takes the frame's next bytes, padding included. They may start and end anywhere in a row.
    ///
    /// ```no_run
    /// # use covarium_core::Pipeline;
    /// # fn run(mut pipeline: Pipeline, dma_transfers: &[[u8; 512]]) -> Result<(), Box<dyn core::error::Error>> {
    /// for transfer in dma_transfers {
    ///     pipeline.push_bytes(transfer)?;
    /// }
    /// let prediction = pipeline.finish()?;
    /// # Ok(()) }
    /// ```
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<(), FrameError> {
        let PixelStep { framer, memory, next } = &mut self.continue_frame();
        framer.decode_bytes(memory, bytes, &mut |row| next.push(row))
    }

    /// Notes that a frame is under way, and returns the first of the steps that its bytes take.
    fn continue_frame(&mut self) -> PixelStep<'_> {
        self.is_finished = false;
        let Self { model, stages, layout, contrast, workspace, .. } = self;
        PixelStep::new(model, stages, layout, contrast, workspace)
    }

    /// Ends the frame and classifies it. Whatever the result, the next frame starts afresh.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<Prediction<'m>, FrameError> {
        self.end_frame()?;
        self.is_finished = true;

        let Self { model, ref layout, contrast, .. } = *self;
        let mut workspace = &mut *self.workspace;
        let (verdict, scores) = if let Some(grid) = Grid::of(model.header()) {
            let records = layout.records.take(&mut workspace);
            let scores = layout.scores.take(&mut workspace);
            let verdict = grid.pool(records, model.body().pooling, scores);
            let columns = model.header().view.cells.width.into();
            grid.consult_neighbours(records, columns, layout.records.take(&mut workspace));
            (verdict, &*scores)
        } else {
            let (sums, scratch) = workspace.cut_mut(layout.cell_sum_words);
            steps::classify(model, layout, &mut self.stages.stream, contrast, sums, scratch)
        };
        let prediction = Prediction::new(model, verdict, scores);
        Ok(if Part::Enrolment.is_built() {
            prediction.revised(model, model.body().enrolled, Home::Model)
        } else {
            prediction
        })
    }

    /// Gets every stage ready for the next frame, and says whether this frame was whole.
    #[inline(always)]
    fn end_frame(&mut self) -> Result<(), FrameError> {
        self.is_finished = false;
        self.stages.extractor.restart();
        self.stages.stream.restart();
        self.stages.framer.end()
    }

    /// After [`finish`](Self::finish), the answer for each cell of the model's grid, row after row
    /// of the upright frame. There are none without a grid, or once the next frame has begun.
    ///
    /// ```no_run
    /// # use covarium_core::{Model, Pipeline};
    /// # fn run(model: Model, mut pipeline: Pipeline, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let _whole_frame = pipeline.classify(frame)?;
    /// let columns = usize::from(model.header().view.cells.width);
    /// for (index, cell) in pipeline.cells().enumerate() {
    ///     println!("column {}, row {}: {:?}", index % columns, index / columns, cell.label());
    /// }
    /// # Ok(()) }
    /// ```
    pub fn cells(&self) -> impl Iterator<Item = Prediction<'m>> {
        (0..).map_while(|index| self.cell(index))
    }

    /// The answer for one of the [`cells`](Self::cells).
    pub fn cell(&self, index: usize) -> Option<Prediction<'m>> {
        let grid = Grid::of(self.model.header()).filter(|_| self.is_finished)?;
        let (verdict, scores) = grid.get(self.layout.records.view(self.workspace), index)?;
        Some(Prediction::new(self.model, verdict, scores))
    }

    /// After `finish`, the frame's embedding under a CDL model without a grid.
    pub(crate) fn embedding(&mut self) -> &[i16] {
        let scratch = self.workspace.part_mut(self.layout.scratch_start()..);
        Cdl::embedding(self.model.header().descriptor.order(), scratch)
    }

    /// Drops the part of the current frame that has arrived.
    ///
    /// ```no_run
    /// # use covarium_core::Pipeline;
    /// # fn run(mut pipeline: Pipeline, rows_were_lost: bool) -> Result<(), Box<dyn core::error::Error>> {
    /// if rows_were_lost {
    ///     pipeline.restart(); // Go on with the next frame's first row.
    /// }
    /// # Ok(()) }
    /// ```
    pub fn restart(&mut self) {
        let _incomplete = self.end_frame();
    }

    /// Classifies a whole frame, dropping any that was under way.
    pub fn classify(&mut self, frame: &[u8]) -> Result<Prediction<'m>, FrameError> {
        self.restart();
        self.stages.framer.check_frame(frame.len())?;
        self.push_bytes(frame)?;
        self.finish()
    }
}
