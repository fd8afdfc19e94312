//! The stages joined up, in one workspace.
//!
//! The moments stay at its start. The rest holds rows and blocks while a frame streams in, and then
//! the matrix and the classifier's vectors.

use crate::descriptor::Stream;
use crate::features::Extractor;
use crate::memory::{self, Span, larger};
use crate::pixels::{Framer, Framing, Row};
use crate::slices::Slice;
use crate::spd::Matrix;
use crate::{Camera, FrameError, Header, Model, Prediction, SetupError};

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
    matrix: Span<f32>,
    scores: Span<f32>,
}

impl Stages {
    #[inline(always)]
    const fn new(header: &Header, camera: &Camera, framing: &Framing) -> Self {
        Self {
            framer: Framer::with_framing(framing, &header.view, camera),
            extractor: Extractor::new(&header.view, camera.orientation()),
            stream: Stream::new(&header.descriptor, header.view.samples.area()),
            matrix: Span::new(header.descriptor.order().pow(2)),
            scores: Span::new(header.classifier.classes),
        }
    }

    #[inline(never)]
    const fn words(header: &Header, camera: &Camera, framing: &Framing) -> usize {
        let Self { framer, extractor, stream, matrix, scores } =
            &Self::new(header, camera, framing);
        let classifying = scores.words() + header.classifier.words(header.descriptor.order());
        let streaming = framer.words() + extractor.words() + stream.streaming_words();
        let finishing = matrix.words() + larger(stream.finishing_words(), classifying);
        stream.sum_words() + larger(streaming, finishing)
    }
}

/// Classifies a camera's frames.
///
/// Give it a frame through [`push_row`](Self::push_row) or [`push_bytes`](Self::push_bytes) and
/// call [`finish`](Self::finish), or do both with [`classify`](Self::classify). After an error, the
/// frame stays failed until `finish` or [`restart`](Self::restart): it never gets an answer.
#[derive(Debug)]
pub struct Pipeline<'m, 'w> {
    model: Model<'m>,
    stages: Stages,
    memory: &'w mut [u64],
}

impl<'m, 'w> Pipeline<'m, 'w> {
    /// Checks that the camera suits the model and that the workspace has [`workspace_size`] bytes.
    /// What the workspace holds does not matter.
    #[inline(never)]
    pub fn new(
        model: &Model<'m>,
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
        model: &Model<'m>,
        camera: &Camera,
        framing: &Framing,
        memory: &'w mut [u64],
    ) -> Self {
        Self { model: *model, stages: Stages::new(model.header(), camera, framing), memory }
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
        let Stages { framer, extractor, stream, .. } = &mut self.stages;
        let (sums, shared) = self.memory.cut_mut(stream.sum_words());
        let (for_framer, rest) = shared.cut_mut(framer.words());
        let (for_extractor, for_stream) = rest.cut_mut(extractor.words());
        let map = &self.model.body().descriptor.map;
        into_framer(framer, for_framer, bytes, &mut |row| {
            extractor.push_row(for_extractor, row, &mut |block, count| {
                stream.add(map, sums, for_stream, block, count)
            });
        })
    }

    /// Ends the frame and classifies it. Whatever the result, the next frame starts afresh.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<Prediction<'m>, FrameError> {
        let Stages { framer, extractor, stream, matrix, scores, .. } = &mut self.stages;
        let contrast = extractor.contrast();
        extractor.restart();
        framer.end().inspect_err(|_| stream.restart())?;

        let (body, (sums, mut memory)) =
            (self.model.body(), self.memory.cut_mut(stream.sum_words()));
        let mut matrix =
            Matrix::with_order(matrix.take(&mut memory), self.model.header().descriptor.order());
        stream.finish(&body.descriptor, sums, memory, &mut matrix);
        let scores = scores.take(&mut memory);
        let verdict = body.classifier.classify(&mut matrix, memory, scores);
        Ok(Prediction::new(&self.model, verdict, scores, contrast))
    }

    /// Drops what has come of the current frame.
    pub fn restart(&mut self) {
        let _incomplete = self.stages.framer.end();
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
