//! The feature vectors of one frame.

use covarium_core::descriptor::{Accumulator, Descriptor};
use covarium_core::features::{BLOCK, Extractor, PairLane};
use covarium_core::pixels::Row;
use covarium_core::spd::Matrix;
use covarium_core::{Orientation, View};

use crate::base::error::Error;

/// The feature vectors of a frame's samples, in the blocks that the device makes of them.
#[derive(Clone, Debug)]
pub struct Observations {
    blocks_of_cell: Vec<Vec<PairLane>>,
    samples_per_cell: usize,
    feature_count: usize,
    /// The brightness levels that the samples span, in the flattest cell.
    pub contrast: u16,
}

impl Observations {
    /// Extracts the features of an upright frame of the view's size.
    pub fn new(view: &View, frame: &[u8]) -> Self {
        let samples_per_cell = view.samples_per_cell();
        let feature_count = view.feature_count();
        let lanes = samples_per_cell.div_ceil(BLOCK) * feature_count.div_ceil(2);
        let mut blocks_of_cell =
            Vec::from_iter((0..view.cells.area()).map(|_| Vec::with_capacity(lanes)));
        let mut extractor = Extractor::new(view, Orientation::Upright);
        let mut memory = vec![0; extractor.words()];
        let mut contrast = u16::MAX;
        for row in frame.chunks_exact(usize::from(view.size.width) * view.channels()) {
            extractor.push_row(&mut memory, Row::new(row, view.colour), &mut |block| {
                blocks_of_cell[block.cell].extend_from_slice(block.pairs);
                if block.is_last {
                    contrast = contrast.min(block.contrast);
                }
            });
        }
        Self { blocks_of_cell, samples_per_cell, feature_count, contrast }
    }

    /// One sample's vector. Samples are counted row after row, and cell after cell.
    pub fn sample(&self, index: usize) -> Vec<i16> {
        self.by_feature(index / self.samples_per_cell, &[index % self.samples_per_cell])
    }

    /// The first feature of some of a cell's samples, then their second, and so on.
    pub(super) fn by_feature(&self, cell: usize, samples: &[usize]) -> Vec<i16> {
        let mut values = Vec::with_capacity(self.feature_count * samples.len());
        for feature in 0..self.feature_count {
            let lanes = &self.blocks_of_cell[cell][feature / 2..];
            let lane = |sample: usize| &lanes[sample / BLOCK * self.lanes_per_block()];
            values.extend(samples.iter().map(|&it| lane(it).0[it % BLOCK][feature % 2]));
        }
        values
    }

    /// One cell's SPD matrix, row after row. Without a grid, the frame is cell 0.
    pub fn describe(&self, descriptor: Descriptor, cell: usize) -> Result<Vec<f32>, Error> {
        let shape = descriptor.shape();
        let samples = self.samples_per_cell;
        let mut workspace = vec![0; Accumulator::workspace_size(&shape, samples)];
        let mut accumulator = Accumulator::new(descriptor, samples, &mut workspace)?;
        for (index, block) in self.blocks_of_cell[cell].chunks(self.lanes_per_block()).enumerate() {
            accumulator.push_block(block, BLOCK.min(samples - index * BLOCK))?;
        }
        let mut matrix = vec![0.0; shape.order().pow(2)];
        accumulator.finish(Matrix::new(&mut matrix))?;
        Ok(matrix)
    }

    /// A lane holds two features of every sample in a block.
    fn lanes_per_block(&self) -> usize {
        self.feature_count.div_ceil(2)
    }
}
