//! `covarium-core`'s stages, one at a time and on the heap, as fitting needs them.

use covarium_core::classifier::Coordinates;
use covarium_core::descriptor::{Accumulator, Descriptor};
use covarium_core::features::{BLOCK, Extractor, PairLane};
use covarium_core::pixels::{Framer, Row};
use covarium_core::spd::{self, Matrix};
use covarium_core::{Camera, Orientation, View};

use crate::Error;

/// A camera's frame at the view's size.
pub fn frame(view: &View, camera: &Camera, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    frame_in_pieces(view, camera, [bytes])
}

/// The same for a frame that comes in pieces.
pub(crate) fn frame_in_pieces(
    view: &View,
    camera: &Camera,
    pieces: impl IntoIterator<Item: AsRef<[u8]>>,
) -> Result<Vec<u8>, Error> {
    let mut framer = Framer::new(view, camera)?;
    let mut pixels = Vec::with_capacity(view.size.area() * view.channels());
    let mut memory = vec![0; framer.words()];
    let columns = Vec::from_iter(0..camera.orientation().turn(view.size).width);
    for piece in pieces {
        framer.push_bytes(&mut memory, piece.as_ref(), &mut |row| {
            let start = pixels.len();
            pixels.resize(start + columns.len() * view.channels(), 0);
            row.pick(&columns, &mut pixels[start..]);
        })?;
    }
    framer.end()?;
    Ok(pixels)
}

/// The feature vectors of a frame's samples.
#[derive(Clone, Debug)]
pub struct Observations {
    /// The blocks of each cell, and the samples in one.
    cells: Vec<Vec<PairLane>>,
    samples: usize,
    features: usize,
    /// The brightness levels that the samples span, in the flattest cell.
    pub contrast: u16,
}

impl Observations {
    /// Of an upright frame of the view's size.
    pub fn new(view: &View, frame: &[u8]) -> Self {
        let (samples, features) = (view.samples_per_cell(), view.feature_count());
        let lanes = samples.div_ceil(BLOCK) * features.div_ceil(2);
        let mut cells = Vec::from_iter((0..view.cells.area()).map(|_| Vec::with_capacity(lanes)));
        let mut extractor = Extractor::new(view, Orientation::Upright);
        let (mut memory, mut contrast) = (vec![0; extractor.words()], u16::MAX);
        for row in frame.chunks_exact(usize::from(view.size.width) * view.channels()) {
            extractor.push_row(&mut memory, Row::new(row, view.colour), &mut |block| {
                cells[block.cell].extend_from_slice(block.pairs);
                if block.is_last {
                    contrast = contrast.min(block.contrast);
                }
            });
        }
        Self { cells, samples, features, contrast }
    }

    /// One sample's vector. Samples are counted row after row, and cell after cell.
    pub fn sample(&self, index: usize) -> Vec<i16> {
        let (cell, index) = (index / self.samples, index % self.samples);
        let block = &self.cells[cell][index / BLOCK * self.features.div_ceil(2)..];
        (0..self.features).map(|feature| block[feature / 2].0[index % BLOCK][feature % 2]).collect()
    }

    /// One cell's SPD matrix, row after row. Without a grid, the frame is cell 0.
    pub fn describe(&self, descriptor: Descriptor, cell: usize) -> Result<Vec<f32>, Error> {
        let shape = descriptor.shape();
        let mut workspace = vec![0; Accumulator::workspace_size(&shape, self.samples)];
        let mut accumulator = Accumulator::new(descriptor, self.samples, &mut workspace)?;
        for (index, block) in self.cells[cell].chunks(self.features.div_ceil(2)).enumerate() {
            accumulator.push_block(block, BLOCK.min(self.samples - index * BLOCK))?;
        }
        let mut matrix = vec![0.0; shape.order().pow(2)];
        accumulator.finish(Matrix::new(&mut matrix))?;
        Ok(matrix)
    }
}

/// The vector that CDL classifies, before it is recentred.
pub fn embed(coordinates: Coordinates, mut matrix: Vec<f32>) -> Vec<i16> {
    let mut matrix = Matrix::new(&mut matrix);
    let (mut scratch, mut embedding) = (
        vec![0.0; Coordinates::scratch_len(matrix.order())],
        vec![0; spd::triangle_len(matrix.order())],
    );
    coordinates.embed(&mut matrix, &mut scratch, &mut embedding);
    embedding
}
