//! `covarium-core`'s stages, one at a time and on the heap, as fitting needs them.

use covarium_core::classifier::Coordinates;
use covarium_core::descriptor::{Accumulator, Descriptor};
use covarium_core::features::{Extractor, PairLane};
use covarium_core::pixels::Framer;
use covarium_core::spd::{self, Matrix};
use covarium_core::{Camera, Orientation, View};

use crate::Error;

/// A camera's frame at the view's size.
pub fn frame(view: &View, camera: &Camera, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut framer = Framer::new(view, camera)?;
    let mut pixels = Vec::with_capacity(view.size.area() * view.channels());
    let mut memory = vec![0; framer.words()];
    framer.push_bytes(&mut memory, bytes, &mut |row| pixels.extend_from_slice(row))?;
    framer.end()?;
    Ok(pixels)
}

/// Returns the frame's contrast.
fn extract(view: &View, frame: &[u8], sink: &mut dyn FnMut(&[PairLane], usize)) -> u16 {
    let mut extractor = Extractor::new(view, Orientation::Upright);
    let mut memory = vec![0; extractor.words()];
    for row in frame.chunks_exact(usize::from(view.size.width) * view.channels()) {
        extractor.push_row(&mut memory, row, sink);
    }
    extractor.contrast()
}

/// The feature vectors of an upright frame's samples, one after another.
pub fn observations(view: &View, frame: &[u8]) -> Vec<i16> {
    let mut values = Vec::with_capacity(view.samples.area() * view.feature_count());
    extract(view, frame, &mut |block, count| {
        for sample in 0..count {
            values.extend(
                (0..view.feature_count()).map(|feature| block[feature / 2].0[sample][feature % 2]),
            );
        }
    });
    values
}

/// What the classifier is given of a frame.
#[derive(Clone, Debug)]
pub struct Description {
    /// The SPD matrix, row after row.
    pub matrix: Vec<f32>,
    /// The brightness levels that the samples span.
    pub contrast: u16,
}

/// Describes an upright frame of the view's size.
pub fn describe(view: &View, descriptor: Descriptor, frame: &[u8]) -> Result<Description, Error> {
    let (shape, samples) = (descriptor.shape(), view.samples.area());
    let mut workspace = vec![0; Accumulator::workspace_size(&shape, samples)];
    let mut accumulator = Accumulator::new(descriptor, samples, &mut workspace)?;
    let mut pushed = Ok(());
    let contrast = extract(view, frame, &mut |block, count| {
        pushed = pushed.and(accumulator.push_block(block, count))
    });
    pushed?;
    let mut matrix = vec![0.0; shape.order().pow(2)];
    accumulator.finish(Matrix::new(&mut matrix))?;
    Ok(Description { matrix, contrast })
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
