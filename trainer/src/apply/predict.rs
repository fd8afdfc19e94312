//! Running a model on pictures and dumps, through the device's own pipeline.

use covarium_core::{Camera, Model, Pipeline, PixelFormat, Prediction, workspace_size};

use crate::base::error::Error;
use crate::data::source::Source;
use crate::io::progress::Progress;

/// What a model makes of a picture.
#[derive(Clone, Debug)]
pub struct Answer<'m> {
    /// The prediction for the whole frame.
    pub frame: Prediction<'m>,
    /// The prediction for each cell of the model's grid, row after row. Without a grid there are
    /// none.
    pub cells: Vec<Prediction<'m>>,
    /// The frame as the model saw it.
    pub pixels: Vec<u8>,
}

impl Answer<'_> {
    /// See [`Prediction::with_max_novelty`].
    pub fn with_max_novelty(self, max_novelty: f32) -> Self {
        let cells = self.cells.into_iter().map(|cell| cell.with_max_novelty(max_novelty)).collect();
        Self { frame: self.frame.with_max_novelty(max_novelty), cells, ..self }
    }
}

/// Classifies a picture or a dump's frame exactly as the device would. A note says so if the
/// picture had to be enlarged.
pub fn predict<'m>(
    model: &Model<'m>,
    source: &Source,
    progress: &dyn Progress,
) -> Result<Answer<'m>, Error> {
    let (answer, is_enlarged) = classify_source(model, source)?;
    if is_enlarged {
        let size = model.header().view.size;
        progress.note(format!("enlarged {source} to the model's {size}").into());
    }
    Ok(answer)
}

/// The answer, and whether the picture had to be enlarged.
pub(super) fn classify_source<'m>(
    model: &Model<'m>,
    source: &Source,
) -> Result<(Answer<'m>, bool), Error> {
    let read = source.read(&model.header().view)?;
    let answer = match &read.dump {
        Some((camera, bytes)) => classify(model, camera, bytes, read.pixels)?,
        None => classify_frame(model, &read.pixels)?,
    };
    Ok((answer, read.is_enlarged))
}

/// Classifies an upright grey or RGB frame of the model's size.
pub fn classify_frame<'m>(model: &Model<'m>, frame: &[u8]) -> Result<Answer<'m>, Error> {
    let view = model.header().view;
    let format = if view.colour { PixelFormat::Rgb888 } else { PixelFormat::Grey8 };
    classify(model, &Camera::new(format, view.size.width, view.size.height), frame, frame.to_vec())
}

fn classify<'m>(
    model: &Model<'m>,
    camera: &Camera,
    bytes: &[u8],
    pixels: Vec<u8>,
) -> Result<Answer<'m>, Error> {
    let mut workspace = vec![0; workspace_size(model.header(), camera)?];
    let mut pipeline = Pipeline::new(model, camera, &mut workspace)?;
    Ok(Answer { frame: pipeline.classify(bytes)?, cells: pipeline.cells().collect(), pixels })
}
