//! What every head is given, and what it hands back.

use covarium_core::classifier::Cdl;
use covarium_core::model::Pooling;

use super::HeadSettings;
use crate::base::error::Error;
use crate::base::evaluation::{Attempt, Evaluation};
use crate::data::folds::{ByFold, Folds};
use crate::data::outliers::Outlier;
use crate::describe::describer::Describer;
use crate::describe::observations::Observations;
use crate::describe::observer::Observer;
use crate::io::progress::{Progress, map_parallel};

/// Everything that a head is fitted to.
pub struct Job<'a> {
    pub settings: HeadSettings,
    pub observer: &'a Observer,
    /// Each fold's has not seen the labels that the fold holds out.
    pub describers: ByFold<Describer<'a>>,
    /// The folds of the observer's examples, or of their cells.
    pub folds: &'a Folds,
    /// Whether the method trains on augmented images, even if this job happens to have none.
    pub allows_augmentation: bool,
    /// Whether the augmented images are distorted, and not merely shifted.
    pub has_distortions: bool,
    /// Whether made-up outliers show the head what is foreign.
    pub draws_outliers: bool,
    /// The user's pictures of what must be rejected, and their augmented images.
    pub unknown: Option<&'a Observer>,
    pub kept: Option<KeptSignatures<'a>>,
    pub seed: u64,
    pub progress: &'a dyn Progress,
}

impl Job<'_> {
    /// The number of training frames. Their augmented images follow them.
    pub fn frame_count(&self) -> usize {
        self.observer.set.examples.partition_point(|example| !example.is_augmented())
    }

    /// What `convert` makes of `count` made-up frames, or of a cell of each.
    pub fn map_outliers<T: Send>(
        &self,
        kind: Outlier,
        count: usize,
        convert: impl Fn(&Observations, usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let Observer { set, view, .. } = self.observer;
        map_parallel(self.progress, "Drawing outliers", 0..count, |index| {
            let observations = Observations::new(view, &kind.draw(view, set, self.seed, index));
            convert(&observations, index % view.cells.area())
        })
    }

    /// Completes held-out guesses with each frame's novelty, and adds an attempt for each unknown
    /// picture. Those are numbered after the frames, as a folder has them.
    pub fn with_novelties(
        &self,
        guesses: Evaluation,
        of_frame: impl Fn(usize) -> f32,
        of_unknown: impl IntoIterator<Item = f32>,
    ) -> Evaluation {
        let taught = guesses.attempts.into_iter().map(|guess| {
            let novelty = of_frame(guess.picture);
            Attempt { novelty, is_known: novelty <= 1.0, ..guess }
        });
        let untaught = (self.frame_count()..).zip(of_unknown).map(|(picture, novelty)| Attempt {
            picture,
            class: self.folds.class_count,
            guess: 0,
            confidence: 0.0,
            novelty,
            is_known: novelty <= 1.0,
            is_taught: false,
            is_right: novelty > 1.0,
        });
        taught.chain(untaught).collect()
    }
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
    /// The answers for the held-out frames and unknown pictures.
    pub estimate: Evaluation,
    /// How many independent frames the training frames are worth.
    pub independent_frames: f32,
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
    /// The Brier score, which tells settings apart better than accuracy does.
    pub loss: f32,
}
