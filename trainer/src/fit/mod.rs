//! Fitting, in floats: each part of a model from examples, then rounded to what the device stores.

mod calibration;
pub(crate) mod cdl;
mod directions;
mod discriminant;
pub(crate) mod embedder;
mod entries;
pub(crate) mod folds;
pub(crate) mod gallery;
pub(crate) mod head;
mod map;
pub(crate) mod noise;
mod novelty;
mod nystrom;
pub mod pls;
mod points;
mod refinement;
mod table;
pub(crate) mod whitener;

pub use map::FittedDescriptor;
pub(crate) use map::Pool;

use covarium_cluster::product;
use covarium_core::model::Pooling;

use crate::Attempt;

/// What fitting a classifier finds out.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    pub held_out: Option<HeldOut>,
    pub attempts: Vec<Attempt>,
    /// The novelty threshold.
    pub max_distance: f32,
    pub penalty: Option<f64>,
    pub uncondensed_accuracy: Option<f32>,
    pub pooling: Pooling,
    /// With a grid, the accuracy of single cells.
    pub cell_accuracy: Option<f32>,
}

/// How a classifier did on frames that it was not fitted to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeldOut {
    pub accuracy: f32,
    pub tested: usize,
    /// The Brier score, with classes weighted equally. It tells settings apart better than
    /// accuracy.
    pub loss: f32,
    /// The factor that makes scores into log-probabilities.
    pub inverse_temperature: f32,
}
