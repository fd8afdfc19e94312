//! Learning what is normal on the device itself, with no trained model.
//!
//! ```no_run
//! # use covarium_core::{Camera, Pipeline, PixelFormat, Size, normal::NormalLearner};
//! # fn run(rng: &mut impl rand_core::Rng, frames: &[&[u8]]) -> Result<(), Box<dyn core::error::Error>> {
//! const CAMERA: Camera = Camera::new(PixelFormat::Grey8, 160, 120);
//!
//! let mut learner = NormalLearner::new(rng, Size::new(96, 72), false)?;
//! let mut workspace = [0; 12 * 1024];
//! for frame in frames {
//!     learner.learn(&CAMERA, &mut workspace, |pipeline| pipeline.push_bytes(frame))?;
//! }
//! let model = learner.model()?;
//! let mut pipeline = Pipeline::new(&model, &CAMERA, &mut workspace)?;
//! let is_normal = pipeline.classify(frames[0])?.is_known();
//! # Ok(()) }
//! ```
//!
//! The first frames give a subspace: the ways in which a normal frame varies. A frame's novelty is
//! its distance from that subspace. The frames that follow show how far from it a normal frame may
//! lie.

use rand_core::Rng;

use crate::base::size::Size;
use crate::base::slices::Slice;
use crate::classifier::{
    Cdl, Classifier, Coordinates, EMBEDDING_UNIT, Novelty, Pooling, Remoteness, Table, length,
};
use crate::descriptor::Descriptor;
use crate::features::{FeatureSet, View};
use crate::kernels::float::{dot, exp, sqrt};
use crate::map::{Map, Projection, fourier};
use crate::model::{Body, Model};
use crate::pipeline::Pipeline;
use crate::pixels::{Camera, FrameError, SetupError};
use crate::spd::triangle_len;
use crate::stored::{Array, ModelError};

/// The fewest frames that make a model. More frames place its threshold better.
pub const LEAST_FRAMES: usize = 1 + DIRECTIONS + 8;

const FEATURES: FeatureSet = FeatureSet::Invariant;
/// Dimensions of the Fourier map.
const DIM: usize = 19;
/// Values in an embedding.
const LEN: usize = triangle_len(DIM + 1);
/// Dimensions of the subspace in which normal frames vary.
const DIRECTIONS: usize = 24;
/// The most columns, and the most rows, of samples.
const SAMPLES: u16 = 32;
/// The features are relative to the light, so one kernel width suits most scenes.
const BANDWIDTH: f32 = 100.0;
/// Weight of a distance within the subspace, relative to a distance from it.
const SUBSPACE_WEIGHT: f32 = 0.1;
/// The threshold lies this many standard deviations above the mean, in logarithms of the distance.
const DEVIATIONS: f32 = 2.5;
/// Smaller distances count as this one. That allows for rounding where all frames are alike.
const LEAST_DISTANCE: f32 = 0.1;
/// A frame whose samples have a smaller brightness range shows nothing.
const LEAST_CONTRAST: u8 = 8;

/// A frame could not be learnt from, or there is no model yet. Nothing has changed.
///
/// ```no_run
/// # use covarium_core::normal::{LearnError, NormalLearner};
/// # fn run(learner: NormalLearner) -> Result<(), Box<dyn core::error::Error>> {
/// match learner.model() {
///     Err(LearnError::TooFewFrames { seen }) => println!("still learning, after {seen} frames"),
///     model => println!("the model takes {} bytes", model?.stored_len()),
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum LearnError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Frame(#[from] FrameError),
    #[error("the frame is too flat to learn from: is the lens covered?")]
    FlatFrame,
    #[error("{seen} frames have been learnt from, and a model needs {LEAST_FRAMES}")]
    TooFewFrames { seen: usize },
}

/// Makes a model of one class, `normal`, from frames of nothing else. The learner takes about 6 KB.
/// The [module's example](self) shows it at work.
#[derive(Clone, Debug)]
pub struct NormalLearner {
    view: View,
    weights: [i16; DIM * FEATURES.count(true)],
    phases: [i32; DIM],
    /// The embedding of the first frame.
    centre: [i16; LEN],
    /// Orthogonal rows, which are a basis of the subspace.
    directions: [[i8; LEN]; DIRECTIONS],
    /// For each row, the factor that gives it the length [`SUBSPACE_WEIGHT`].
    scales: [f32; DIRECTIONS],
    frames: usize,
    /// The mean of the logarithms of the later frames' distances.
    mean: f32,
    /// The sum of those logarithms' squared differences from their mean.
    scatter: f32,
}

impl NormalLearner {
    /// Draws a Fourier map for frames of this size, which takes 4 KB of stack.
    pub fn new(rng: &mut impl Rng, size: Size, colour: bool) -> Result<Self, LearnError> {
        let samples = Size::new(size.width.min(SAMPLES), size.height.min(SAMPLES));
        let mut learner = Self {
            view: View { size, colour, features: FEATURES, samples, cells: Size::ONE },
            weights: [0; _],
            phases: [0; _],
            centre: [0; _],
            directions: [[0; _]; _],
            scales: [0.0; _],
            frames: 0,
            mean: 0.0,
            scatter: 0.0,
        };
        let bandwidths = [BANDWIDTH; FEATURES.count(true)];
        fourier::draw(
            rng,
            bandwidths.part(..FEATURES.count(colour)),
            &mut learner.weights,
            &mut learner.phases,
        );
        learner.with_threshold(1.0)?;
        Ok(learner)
    }

    /// The number of frames that have been learnt from.
    pub const fn frames(&self) -> usize {
        self.frames
    }

    /// Learns from the frame that `feed` gives to the pipeline. Even the first frames should differ
    /// as much as normal ones do, as a burst of one scene teaches only that scene.
    pub fn learn(
        &mut self,
        camera: &Camera,
        workspace: &mut [u8],
        feed: impl FnOnce(&mut Pipeline) -> Result<(), FrameError>,
    ) -> Result<(), LearnError> {
        let model = self.with_threshold(1.0)?;
        let mut embedding = [0; LEN];
        let mut pipeline = Pipeline::new(&model, camera, workspace)?;
        feed(&mut pipeline)?;
        let prediction = pipeline.finish()?;
        if prediction.is_flat {
            return Err(LearnError::FlatFrame);
        }
        let distance = prediction.novelty();
        drop(prediction);
        embedding.copy_in(pipeline.embedding());
        match self.frames {
            0 => self.centre = embedding,
            1..=DIRECTIONS => self.widen_subspace(&embedding),
            _ => {
                let logarithm = libm::logf(distance.max(LEAST_DISTANCE));
                let before = self.mean;
                self.mean += (logarithm - before) / (self.frames - DIRECTIONS) as f32;
                self.scatter += (logarithm - before) * (logarithm - self.mean);
            }
        }
        self.frames += 1;
        Ok(())
    }

    /// The model so far. [`Model::store`] writes it out, to be loaded like a trained one.
    pub fn model(&self) -> Result<Model<'_>, LearnError> {
        if self.frames < LEAST_FRAMES {
            return Err(LearnError::TooFewFrames { seen: self.frames });
        }
        let deviation = sqrt(self.scatter.max(0.0) / (self.frames - DIRECTIONS - 2) as f32);
        Ok(self.with_threshold(exp(self.mean + DEVIATIONS * deviation))?)
    }

    /// Adds to the basis the part of `embedding` that lies outside the subspace: a step of the
    /// Gram-Schmidt process.
    fn widen_subspace(&mut self, embedding: &[i16]) {
        let mut residual = [0.0; LEN];
        residual.iter_mut().zip(embedding).for_each(|(residual, &entry)| *residual = entry.into());
        for (row, scale) in self.directions.iter().zip(self.scales) {
            let inverse_length = scale * EMBEDDING_UNIT / SUBSPACE_WEIGHT;
            let share = dot(&residual, row) * inverse_length * inverse_length;
            residual
                .iter_mut()
                .zip(row)
                .for_each(|(residual, &entry)| *residual -= share * f32::from(entry));
        }
        // If the subspace already holds the frame, the residual is only rounding error.
        let is_new = sqrt(dot(&residual, &residual)) / EMBEDDING_UNIT
            > LEAST_DISTANCE.max(0.02 * length(embedding));
        if let Some(row) = self.directions.get_mut(self.frames - 1).filter(|_| is_new) {
            let step =
                residual.iter().fold(0.0, |most, value| value.abs().max(most)) / f32::from(i8::MAX);
            row.iter_mut()
                .zip(residual)
                .for_each(|(entry, value)| *entry = libm::roundf(value / step) as i8);
            let square: i32 = row.iter().map(|&entry| i32::from(entry).pow(2)).sum();
            self.scales
                .put(self.frames - 1, SUBSPACE_WEIGHT / EMBEDDING_UNIT / sqrt(square as f32));
        }
    }

    /// The model so far, in which a frame is normal up to `max_distance`.
    fn with_threshold(&self, max_distance: f32) -> Result<Model<'_>, ModelError> {
        static ZEROS: [f32; LEN] = [0.0; LEN];
        let zeros = |len: usize| Array::new(ZEROS.part(..len));
        let zero_row = |len: usize| Table {
            bytes: Array::new(bytemuck::must_cast_slice(&ZEROS).part(..len)),
            scales: zeros(1),
            offsets: zeros(1),
        };
        let projection = Projection {
            weights: Array::new(self.weights.part(..DIM * self.view.feature_count())),
            biases: Array::new(&self.phases),
        };
        let cdl = Cdl {
            coordinates: Coordinates::Logarithm,
            centre: Array::new(&self.centre),
            scores: zero_row(LEN),
            directions: Table {
                bytes: Array::new(self.directions.as_flattened()),
                scales: Array::new(&self.scales),
                offsets: zeros(DIRECTIONS),
            },
            prototypes: zero_row(DIRECTIONS),
            exclusions: Table { bytes: Array::new(&[]), scales: zeros(0), offsets: zeros(0) },
            rejectors: 0,
            remoteness: Remoteness { subspace_scale: SUBSPACE_WEIGHT, ..Remoteness::default() },
        };
        let body = Body {
            labels: "normal\0",
            descriptor: Descriptor {
                map: Map::Fourier(projection),
                keeps_mean: true,
                regulariser: 3e-3 / DIM as f32,
            },
            classifier: Classifier::Cdl(cdl),
            novelty: Novelty { max_distance, min_contrast: LEAST_CONTRAST },
            pooling: Pooling::NONE,
            enrolled: Default::default(),
        };
        Model::without_checksum(self.view, body)
    }
}
