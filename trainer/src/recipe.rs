//! A complete set of choices for one model.

use covarium_core::classifier::{ClassifierKind, ClassifierShape, Effort};
use covarium_core::descriptor::DescriptorShape;
use covarium_core::features::FeatureSet;
use covarium_core::limits::MAX_LANDMARKS;
use covarium_core::map::MapKind;
use covarium_core::{Header, Model, PixelFormat, Size, View};

use crate::cost::Dimensions;
use crate::{Embedding, Error, Landmarks, NystromKernel, Options, Scale, TrainingSet};

/// The dimension and the samples where no budget settles them.
pub(crate) const USUAL_DIM: usize = 27;
pub(crate) const USUAL_SAMPLES: usize = 1024;
/// The fewest pixels along a side of a grid's cell.
const LEAST_CELL: u16 = 8;
/// The most copies of one frame, where they are distorted and where they are only moved.
const DISTORTED_COPIES: usize = 40;
const SHIFTED_COPIES: usize = 4;
/// The AIRM distances that a gallery's searches are planned to take, on average.
const USUAL_EFFORT: f32 = 2.5;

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
    /// Whether mirrored ones are.
    pub mirrors: bool,
    /// The share of undistorted copies that pass through RGB565.
    pub rounded_share: f64,
    pub most_copies: Option<usize>,
    /// The most directions of CDL's signature.
    pub directions: usize,
    /// The most prototypes or gallery entries a class.
    pub references: usize,
    /// The AIRM distances that a search takes, on average.
    pub effort: f32,
    pub seed: u64,
}

impl Recipe {
    /// The options that were given, and a reasonable start for the others. A budget then sets the
    /// sizes.
    pub fn starting_point(set: &TrainingSet, options: &Options) -> Result<Self, Error> {
        options.check()?;
        let features = options.features.unwrap_or(FeatureSet::Invariant);
        // The paper's features come with the paper's descriptor: the plain covariance of every
        // pixel, with features as they are.
        let as_published = !features.has_boxes();
        let cells = options.grid.unwrap_or(Size::ONE);
        let every_pixel = Size::new(
            set.size.width / cells.width * cells.width,
            set.size.height / cells.height * cells.height,
        );
        let view = View {
            size: set.size,
            colour: set.colour,
            features,
            samples: options.samples.unwrap_or(every_pixel),
            cells,
        };
        if !set.size.covers(Size::new(LEAST_CELL * cells.width, LEAST_CELL * cells.height)) {
            return Err(Error::Option(format!(
                "--grid {cells} is too fine for the model's {} frame: a cell needs {LEAST_CELL} pixels a side, so give a larger --size",
                set.size
            )));
        } else if !view.is_valid() {
            return Err(Error::Option(format!(
                "--samples {} must fit in the model's {} frame, and be a multiple of any grid",
                view.samples, set.size
            )));
        }
        let map = options.map.unwrap_or(if options.wants_landmarks() {
            MapKind::Nystrom
        } else if as_published && options.dim.is_none() && options.bandwidth.is_none() {
            MapKind::Identity
        } else {
            MapKind::Fourier
        });
        let classifier = options.classifier.unwrap_or(ClassifierKind::Cdl);

        let recipe = Self {
            view,
            map,
            dim: options.dim.unwrap_or(USUAL_DIM.min(options.landmarks.unwrap_or(USUAL_DIM))),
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
            distorts: false,
            mirrors: false,
            rounded_share: match options.camera.map(|camera| camera.format()) {
                Some(PixelFormat::Rgb565Le | PixelFormat::Rgb565Be) => 1.0,
                // It is the commonest colour format, and costs a model that has never seen it some
                // points.
                None if set.colour => 0.25,
                _ => 0.0,
            },
            most_copies: options.copies,
            directions: 1,
            references: 1,
            effort: USUAL_EFFORT,
            seed: options.seed,
        };
        if options.copies.is_some_and(|copies| copies > 0) && !recipe.can_copy() {
            return Err(Error::Option(
                "--copies needs --classifier cdl, and invariant, fine or oriented features".into(),
            ));
        }
        Ok(Self {
            distorts: options.copies != Some(0) && !options.fixed_lighting && recipe.can_copy(),
            ..recipe
        })
    }

    /// That of a new model with an old one's descriptor.
    pub(crate) fn keeping(
        old: &Model,
        set: &TrainingSet,
        options: &Options,
    ) -> Result<Self, Error> {
        let Dimensions { header, embedding, directions, .. } = Dimensions::of(old);
        let Header { view, descriptor, classifier } = header;
        let start = Self::starting_point(
            set,
            &Options { features: Some(view.features), ..options.clone() },
        )?;
        let DescriptorShape { map, dim, keeps_mean, .. } = descriptor;
        let references = classifier.references.div_ceil(classifier.classes);
        Ok(Self { view, map, dim, keeps_mean, embedding, directions, references, ..start })
    }

    /// A gallery would have to store the copies, and the paper has none.
    pub(crate) fn can_copy(&self) -> bool {
        self.view.features.has_boxes() && self.classifier == ClassifierKind::Cdl
    }

    /// The copies to train on beside this many frames, at most `limit`.
    pub(crate) fn copies(&self, frames: usize, limit: usize) -> usize {
        // Where every pixel is sampled, a copy that is only moved shows nothing new.
        let varies = self.mirrors
            || self.rounded_share > 0.0
            || self.view.has_grid()
            || self.view.samples != self.view.size;
        let usual = if self.distorts {
            DISTORTED_COPIES
        } else {
            SHIFTED_COPIES * usize::from(varies && self.can_copy())
        };
        limit.min(self.most_copies.unwrap_or(usual).saturating_mul(frames))
    }

    /// The landmarks of a Nyström map.
    pub(crate) fn landmark_count(&self) -> usize {
        self.landmarks.unwrap_or(3 * self.dim / 2).min(MAX_LANDMARKS)
    }

    /// Those of the largest model that it can give.
    pub(crate) fn dimensions(&self, set: &TrainingSet) -> Dimensions {
        let (inputs, classes) = (self.view.feature_count(), set.labels.len());
        let (lanes, dim) = match self.map {
            MapKind::Identity => (inputs, inputs),
            MapKind::Fourier => (self.dim, self.dim),
            MapKind::Nystrom => (self.landmark_count(), self.dim),
        };
        let references = match self.classifier {
            ClassifierKind::Cdl => self.references * classes,
            ClassifierKind::AirmNearest => set.count().min(self.references * classes),
        };
        Dimensions {
            header: Header {
                view: self.view,
                descriptor: DescriptorShape {
                    map: self.map,
                    inputs,
                    lanes,
                    dim,
                    keeps_mean: self.keeps_mean,
                },
                classifier: ClassifierShape { kind: self.classifier, classes, references },
            },
            embedding: self.embedding,
            directions: self.directions,
            effort: Effort { mean: self.effort, most: self.effort.ceil() as u16 },
            enrolled_bytes: 0,
            label_bytes: set.labels.iter().map(|label| label.len() + 1).sum(),
        }
    }
}
