//! The settings that decide what a model computes on the device, and so what it costs.

use covarium_core::classifier::{ClassifierKind, Effort};
use covarium_core::map::MapKind;
use covarium_core::{Header, Model, Size, View};

use super::method::{Method, own_feature_sets};
use super::options::Options;
use crate::base::error::{Error, OptionError};
use crate::cost::Dimensions;
use crate::data::training_set::TrainingSet;
use crate::describe::settings::{
    DescriptorSettings, Embedding, Frequencies, Landmarks, NystromKernel,
};
use crate::heads::{HeadKind, HeadSettings, rejector_count};

/// The dimension where no budget settles it.
pub const USUAL_DIM: usize = 27;
const USUAL_BANDWIDTH: f32 = 1.2;
const USUAL_REGULARISER: f32 = 3e-3;
/// Most of a Nyström map's directions have little variance, which the logarithm would magnify.
const NYSTROM_REGULARISER: f32 = 6e-2;
/// On fewer groups of frames, fitted frequencies do no better than random ones on new frames.
const MIN_GROUPS_TO_FIT: usize = 200;
/// The fewest pixels along a side of a grid's cell.
const MIN_CELL_SIDE: u16 = 8;

/// What a model computes, before any of it is fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Architecture {
    /// The frame, and what is measured where in it.
    pub view: View,
    /// From features to an embedding.
    pub descriptor: DescriptorSettings,
    /// From that to a label.
    pub head: HeadSettings,
}

impl Architecture {
    /// The options that were given, and a reasonable start for the others. A budget then sets the
    /// sizes.
    pub fn starting_point(set: &TrainingSet, options: &Options) -> Result<Self, Error> {
        options.check()?;
        let view = view(set, options)?;
        let method = Method::of(view.features);
        let kind = HeadKind::choose(options.classifier.unwrap_or(ClassifierKind::Cdl), set);
        let map = options.implied_map().unwrap_or(method.map);
        let usual_regulariser =
            if map == MapKind::Nystrom { NYSTROM_REGULARISER } else { USUAL_REGULARISER };
        let usual_embedding =
            if kind.sizing().stores_frames { Embedding::Log } else { method.embedding };
        // A bandwidth that the user gives names a kernel, which only random frequencies approximate.
        let is_worth_fitting = method.fits_frequencies
            && map == MapKind::Fourier
            && kind == HeadKind::Cdl
            && options.bandwidth.is_none()
            && set.group_count() >= MIN_GROUPS_TO_FIT;
        let usual_frequencies =
            if is_worth_fitting { Frequencies::Fitted } else { Frequencies::Random };
        let descriptor = DescriptorSettings {
            map,
            frequencies: options.frequencies.unwrap_or(usual_frequencies),
            dim: options.dim.unwrap_or(USUAL_DIM.min(options.landmarks.unwrap_or(USUAL_DIM))),
            keeps_mean: options.keep_mean.unwrap_or(method.keeps_mean),
            scale: options.scale.unwrap_or(method.scale),
            bandwidth: options.bandwidth.unwrap_or(USUAL_BANDWIDTH),
            regulariser: options.regulariser.unwrap_or(usual_regulariser),
            embedding: options.embedding.unwrap_or(usual_embedding),
            kernel: options.kernel.unwrap_or(NystromKernel::Rbf),
            landmarks: options.landmarks,
            landmark_choice: options.landmark_choice.unwrap_or(Landmarks::Kmeans),
        };
        Ok(Self { view, descriptor, head: HeadSettings { kind, directions: 1, references: 1 } })
    }

    /// The architecture of a CDL model. Settings that only fitting its descriptor needed are not
    /// stored, and have their usual values.
    pub(crate) fn of_model(model: &Model, set: &TrainingSet) -> Result<Self, Error> {
        let Dimensions { header, embedding, directions, .. } = Dimensions::of(model);
        let Header { view, descriptor, classifier } = header;
        let usual = Options { features: Some(view.features), ..Options::default() };
        let usual = Self::starting_point(set, &usual)?;
        Ok(Self {
            view,
            descriptor: DescriptorSettings {
                map: descriptor.map,
                dim: descriptor.dim,
                keeps_mean: descriptor.keeps_mean,
                embedding,
                ..usual.descriptor
            },
            head: HeadSettings {
                directions,
                references: classifier.references.div_ceil(classifier.classes),
                ..usual.head
            },
        })
    }

    pub(crate) fn method(&self) -> &'static Method {
        Method::of(self.view.features)
    }

    pub(crate) fn allows_augmentation(&self) -> bool {
        self.method().augments && !self.head.kind.sizing().stores_frames
    }

    /// The same architecture with another dimension.
    pub(crate) fn with_dim(mut self, dim: usize) -> Self {
        self.descriptor.dim = dim;
        self
    }

    /// The dimensions of the largest model that it can give for a set, if a gallery's searches take
    /// `mean_distances` AIRM distances.
    pub(super) fn dimensions(&self, set: &TrainingSet, mean_distances: f32) -> Dimensions {
        Dimensions {
            header: Header {
                view: self.view,
                descriptor: self.descriptor.shape(self.view.feature_count()),
                classifier: self.head.shape(set),
            },
            embedding: self.descriptor.embedding,
            directions: self.head.directions,
            rejectors: rejector_count(self.method().draws_outliers, set.unknown.is_some()),
            effort: Effort { mean: mean_distances, most: mean_distances.ceil() as u16 },
            enrolled_bytes: 0,
            label_bytes: set.labels.iter().map(|label| label.len() + 1).sum(),
        }
    }
}

/// A view that samples every pixel of every cell, unless the options set the samples.
fn view(set: &TrainingSet, options: &Options) -> Result<View, OptionError> {
    let frame = set.size;
    let cells = options.grid.unwrap_or(Size::ONE);
    if !frame.covers(Size::new(MIN_CELL_SIDE * cells.width, MIN_CELL_SIDE * cells.height)) {
        return Err(OptionError::GridTooFine { grid: cells, frame, min_cell_side: MIN_CELL_SIDE });
    }
    let every_pixel = Size::new(
        frame.width / cells.width * cells.width,
        frame.height / cells.height * cells.height,
    );
    let samples = options.samples.unwrap_or(every_pixel);
    let features = options.features.unwrap_or(own_feature_sets(set.colour)[0]);
    let view = View { size: frame, colour: set.colour, features, samples, cells };
    if view.is_valid() { Ok(view) } else { Err(OptionError::SamplesDoNotFit { samples, frame }) }
}
