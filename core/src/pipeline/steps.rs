//! The steps from a row of the model's frame to a verdict, in order.

use super::grid::Grid;
use super::layout::{Layout, Stages};
use crate::base::slices::Slice;
use crate::classifier::Verdict;
use crate::descriptor::Stream;
use crate::features::{Block, Extractor};
use crate::model::Model;
use crate::pixels::{Framer, Row};
use crate::spd::Matrix;

/// Stage 1, with its memory and with the stages that its rows go on to.
pub(super) struct PixelStep<'a> {
    pub framer: &'a mut Framer,
    pub memory: &'a mut [u64],
    pub next: FeatureStep<'a>,
}

impl<'a> PixelStep<'a> {
    /// Gives each stage its part of the workspace.
    #[inline(always)]
    pub fn new(
        model: &'a Model<'a>,
        stages: &'a mut Stages,
        layout: &'a Layout,
        contrast: &'a mut u16,
        mut workspace: &'a mut [u64],
    ) -> Self {
        let Stages { framer, extractor, stream } = stages;
        let records = layout.records.take(&mut workspace);
        let (sums, rest) = workspace.cut_mut(extractor.slots() * layout.cell_sum_words);
        let (for_framer, rest) = rest.cut_mut(layout.framer_words);
        let (for_extractor, scratch) = rest.cut_mut(layout.extractor_words);
        let moments = MomentStep { model, layout, stream, contrast, records, sums };
        let features = FeatureStep { extractor, memory: for_extractor, scratch, next: moments };
        Self { framer, memory: for_framer, next: features }
    }
}

/// Stage 2: from rows to blocks of feature vectors.
pub(super) struct FeatureStep<'a> {
    extractor: &'a mut Extractor,
    memory: &'a mut [u64],
    scratch: &'a mut [u64],
    next: MomentStep<'a>,
}

impl FeatureStep<'_> {
    #[inline(always)]
    pub fn push(&mut self, row: Row) {
        let sink = &mut |block: &Block, scratch: &mut [u64]| self.next.push(block, scratch);
        self.extractor.extract(self.memory, self.scratch, row, sink);
    }
}

/// Stages 3 and 4: maps each block, and adds it to the moments of its cell.
struct MomentStep<'a> {
    model: &'a Model<'a>,
    layout: &'a Layout,
    stream: &'a mut Stream,
    contrast: &'a mut u16,
    records: &'a mut [f32],
    sums: &'a mut [u64],
}

impl MomentStep<'_> {
    #[inline(always)]
    fn push(&mut self, block: &Block, scratch: &mut [u64]) {
        let map = &self.model.body().descriptor.map;
        let sums = self.sums.part_mut(block.slot * self.layout.cell_sum_words..);
        *self.contrast = block.contrast;
        let for_stream = scratch.part_mut(self.layout.spacer_words..);
        self.stream.add(map, sums, for_stream, block.pairs, block.index, block.count);

        // A cell is classified as soon as it is complete, as the cell below it needs its sums.
        if let Some(grid) = Grid::of(self.model.header())
            && block.is_last
        {
            let (verdict, scores) =
                classify(self.model, self.layout, self.stream, block.contrast, sums, scratch);
            grid.set(self.records, block.cell, &verdict, scores);
        }
    }
}

/// Stages 4 and 5: from the moments of a frame, or of one cell, to its verdict and scores.
#[inline(never)]
pub(super) fn classify<'w>(
    model: &Model,
    layout: &Layout,
    stream: &mut Stream,
    contrast: u16,
    sums: &mut [u64],
    mut scratch: &'w mut [u64],
) -> (Verdict, &'w [f32]) {
    let scores = layout.scores.take(&mut scratch);
    let order = model.header().descriptor.order();
    let mut matrix = Matrix::with_order(layout.matrix.take(&mut scratch), order);
    stream.finish(&model.body().descriptor, sums, scratch, &mut matrix);
    let mut verdict = model.body().classifier.classify(&mut matrix, scratch, scores);
    verdict.contrast = contrast.into();
    (verdict, scores)
}
