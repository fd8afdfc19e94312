//! Covarium's own method or the paper's, and all that follows from that choice.

use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;

use crate::describe::settings::{Embedding, Scale};

/// The defaults and habits that come with a feature set.
#[derive(Debug)]
pub struct Method {
    pub map: MapKind,
    pub embedding: Embedding,
    pub keeps_mean: bool,
    pub scale: Scale,
    /// Whether every pixel is sampled, whatever that costs. No preset then applies by default.
    pub samples_every_pixel: bool,
    /// Whether a Fourier map's frequencies are fitted to the labels, given enough pictures.
    pub fits_frequencies: bool,
    pub augments: bool,
    /// Whether made-up outliers show the model what is foreign.
    pub draws_outliers: bool,
}

const OWN: Method = Method {
    map: MapKind::Fourier,
    embedding: Embedding::LogCholesky,
    keeps_mean: true,
    scale: Scale::Standard,
    samples_every_pixel: false,
    fits_frequencies: true,
    augments: true,
    draws_outliers: true,
};

/// The plain covariance of every pixel's features, taken as they are.
const PAPER: Method = Method {
    map: MapKind::Identity,
    embedding: Embedding::Log,
    keeps_mean: false,
    scale: Scale::Natural,
    samples_every_pixel: true,
    fits_frequencies: false,
    augments: false,
    draws_outliers: false,
};

impl Method {
    pub fn of(features: FeatureSet) -> &'static Self {
        if features.has_boxes() { &OWN } else { &PAPER }
    }
}

/// The sets that the trainer chooses among. It keeps the first unless another does clearly better.
pub const fn own_feature_sets(colour: bool) -> [FeatureSet; 3] {
    use FeatureSet::*;
    if colour { [FineSpots, InvariantSpots, OrientedSpots] } else { [Invariant, Fine, Oriented] }
}

/// The one of those that costs least.
pub const fn cheapest_feature_set(colour: bool) -> FeatureSet {
    if colour { FeatureSet::FineSpots } else { FeatureSet::Fine }
}
