//! What every head is given, and what it hands back.

use covarium_core::classifier::Cdl;
use covarium_core::model::Pooling;

use super::HeadSettings;
use crate::base::evaluation::Evaluation;
use crate::data::folds::Folds;
use crate::describe::describer::Describer;
use crate::describe::observer::Observer;
use crate::io::progress::Progress;

/// Everything that a head is fitted to.
pub struct Job<'a> {
    pub settings: HeadSettings,
    pub observer: &'a Observer,
    pub describer: Describer<'a>,
    /// The folds of the observer's examples, or of their cells.
    pub folds: &'a Folds,
    /// Whether the method trains on augmented images, even if this job happens to have none.
    pub allows_augmentation: bool,
    /// Whether the augmented images are distorted, and not merely shifted.
    pub has_distortions: bool,
    pub kept: Option<KeptSignatures<'a>>,
    pub seed: u64,
    pub progress: &'a dyn Progress,
}

/// An earlier classifier whose signatures must stay as they are, for the sake of the classes that
/// were enrolled under it.
#[derive(Clone, Copy)]
pub struct KeptSignatures<'a> {
    pub cdl: &'a Cdl<'a>,
    /// Its novelty threshold.
    pub max_distance: f32,
}

/// What fitting a head finds out, besides the classifier.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The novelty threshold.
    pub max_distance: f32,
    /// The least contrast among the training frames.
    pub min_contrast: u16,
    pub pooling: Pooling,
    /// The AIRM distances that a search took on average. A head with no search takes none.
    pub mean_distances: f32,
    /// The answers for the held-out frames.
    pub estimate: Evaluation,
    pub details: Details,
}

/// Figures that only some heads have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    /// With a grid, the accuracy of single cells.
    pub cell_accuracy: Option<f64>,
    /// The accuracy of the whole gallery, if it was condensed to fit the flash.
    pub uncondensed_accuracy: Option<f64>,
    /// The ridge on the weights of a CDL classifier.
    pub penalty: Option<f64>,
}

/// How a head did in a trial.
#[derive(Clone, Copy, Debug)]
pub struct TrialScore {
    pub accuracy: f32,
    /// The examples that the accuracy was measured on.
    pub tested: usize,
    /// The Brier score, which tells settings apart better than accuracy does.
    pub loss: f32,
}
