//! A complete set of choices for one model.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;
use covarium_core::{Part, Size, View};

use crate::{Embedding, Error, Landmarks, NystromKernel, Options, Scale, TrainingSet};

/// With the mean's constant this makes 28 lanes, a whole number of the moment kernel's tiles.
const DEFAULT_DIM: usize = 27;
/// For a gallery under a flash budget: half the bytes an entry, and under half the cycles a distance.
const SMALL_GALLERY_DIM: usize = 19;
/// More add little on textures, and cycles grow in proportion.
const DEFAULT_SAMPLES: f32 = 1024.0;

/// Every setting of a model. The fields are those of [`Options`], settled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "see Options")]
pub struct Recipe {
    pub view: View,
    pub map: MapKind,
    pub dim: usize,
    pub classifier: ClassifierKind,
    pub embedding: Embedding,
    pub keeps_mean: bool,
    pub scale: Scale,
    pub bandwidth: f32,
    pub regulariser: f32,
    pub kernel: NystromKernel,
    pub landmarks: Option<usize>,
    pub landmark_choice: Landmarks,
    /// Whether distorted copies are trained on.
    pub distorts: bool,
    pub flash: Option<usize>,
    pub seed: u64,
}

impl Recipe {
    /// The options that were given, and a reasonable start for the others.
    pub fn starting_point(set: &TrainingSet, options: &Options) -> Result<Self, Error> {
        options.check()?;
        let features = options.features.unwrap_or(FeatureSet::Invariant);
        // The paper's features come with the paper's descriptor: the plain covariance of every
        // pixel, with features as they are.
        let as_published = !matches!(features, FeatureSet::Invariant | FeatureSet::Oriented);
        let samples =
            options.samples.unwrap_or(if as_published { set.size } else { sample_grid(set.size) });
        if !set.size.covers(samples) {
            return Err(Error::Option(format!(
                "--samples {samples} does not fit in the model's {} frame",
                set.size
            )));
        }
        let view = View { size: set.size, colour: set.colour, features, samples };
        let map = options.map.unwrap_or(if options.wants_landmarks() {
            MapKind::Nystrom
        } else if as_published && options.dim.is_none() && options.bandwidth.is_none() {
            MapKind::Identity
        } else {
            MapKind::Fourier
        });
        let classifier = options.classifier.unwrap_or(ClassifierKind::Cdl);
        let is_small_gallery = classifier == ClassifierKind::AirmNearest && options.flash.is_some();
        let dim = if is_small_gallery { SMALL_GALLERY_DIM } else { DEFAULT_DIM };
        Ok(Self {
            view,
            map,
            dim: options.dim.unwrap_or(dim.min(options.landmarks.unwrap_or(dim))),
            classifier,
            embedding: options.embedding.unwrap_or(if as_published {
                Embedding::Log
            } else {
                Embedding::LogCholesky
            }),
            keeps_mean: options.keep_mean.unwrap_or(!as_published),
            scale: options.scale.unwrap_or(if as_published {
                Scale::Natural
            } else {
                Scale::Standard
            }),
            bandwidth: options.bandwidth.unwrap_or(1.2),
            // Most of a Nyström map's directions have little variance, which the logarithm would
            // magnify.
            regulariser: options.regulariser.unwrap_or(if map == MapKind::Nystrom {
                6e-2
            } else {
                3e-3
            }),
            kernel: options.kernel.unwrap_or(NystromKernel::Rbf),
            landmarks: options.landmarks,
            landmark_choice: options.landmark_choice.unwrap_or(Landmarks::Kmeans),
            // A gallery would have to store the copies, and the paper has none.
            distorts: !options.fixed_lighting && !as_published && classifier == ClassifierKind::Cdl,
            flash: options.flash,
            seed: options.seed,
        })
    }
    /// The optional parts of the library that the model will need.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part> {
        let of_classifier = match self.classifier {
            ClassifierKind::Cdl => (self.embedding == Embedding::Log).then_some(Part::Logarithm),
            ClassifierKind::AirmNearest => Some(Part::Airm),
        };
        [self.view.features.part(), self.map.part(), of_classifier].into_iter().flatten()
    }
}

/// About as far apart across as down.
fn sample_grid(size: Size) -> Size {
    let density = (DEFAULT_SAMPLES / size.area() as f32).sqrt().min(1.0);
    let count = |side: u16| (f32::from(side) * density).round().max(1.0);
    let columns = count(size.width);
    Size::new(columns as u16, count(size.height).min((DEFAULT_SAMPLES / columns).floor()) as u16)
}
