//! Measuring a way of training, on pictures that each take a turn at being held out.

use covarium_core::Model;

use super::search::choose_and_fit;
use crate::apply::evaluate::evaluate_frames;
use crate::base::error::{Error, OptionError};
use crate::base::evaluation::Evaluation;
use crate::data::folds::Folds;
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Muted, Progress, Task};
use crate::plan::options::Options;

/// How a way of training did, over folds that each took a turn as the test.
#[derive(Clone, Debug)]
pub struct CrossValidation {
    /// The answers for the pictures of each fold.
    pub folds: Vec<Evaluation>,
}

impl CrossValidation {
    /// The answers of all the folds together.
    pub fn pooled(&self) -> Evaluation {
        self.folds.iter().flat_map(|fold| fold.attempts.iter().copied()).collect()
    }

    /// Each fold's accuracy.
    pub fn accuracies(&self) -> Vec<f64> {
        self.folds.iter().filter_map(Evaluation::accuracy).collect()
    }

    /// The standard deviation of the folds' accuracies.
    pub fn deviation(&self) -> f64 {
        let mean = self.pooled().accuracy().unwrap_or(0.0);
        let squares = self.accuracies().into_iter().map(|accuracy| (accuracy - mean).powi(2));
        (squares.sum::<f64>() / (self.folds.len() - 1) as f64).sqrt()
    }
}

/// Trains once for each of `count` folds, choosing settings afresh without it, and tests the
/// exported model on it.
pub fn cross_validate(
    set: &TrainingSet,
    options: &Options,
    count: usize,
    progress: &dyn Progress,
) -> Result<CrossValidation, Error> {
    if set.has_one_class() {
        return Err(Error::OneClass);
    }
    if count < 2 {
        return Err(OptionError::OutOfRange { option: "folds", range: "2 or more".into() }.into());
    }
    let folds = Folds::new(set, count.min(set.count().max(2)), options.seed);
    match folds.filled().len() {
        ..2 => Err(Error::NothingToHoldOut),
        possible if possible < count => Err(Error::TooManyFolds { wanted: count, possible }),
        _ => validate(set, options, &folds, progress),
    }
}

pub fn validate(
    set: &TrainingSet,
    options: &Options,
    folds: &Folds,
    progress: &dyn Progress,
) -> Result<CrossValidation, Error> {
    let filled = folds.filled();
    let task = Task::start(progress, "Cross-validating", Some(filled.len()))?;
    let test = |fold: usize| {
        let is_held_out = |index: usize| folds.of_example[index] == Some(fold);
        let evaluation = hold_out(set, options, is_held_out, &Muted(progress))?;
        task.step().map(|()| evaluation)
    };
    Ok(CrossValidation { folds: filled.into_iter().map(test).collect::<Result<_, _>>()? })
}

/// Trains without the frames whose indices `is_held_out` accepts, and classifies those.
pub fn hold_out(
    set: &TrainingSet,
    options: &Options,
    is_held_out: impl Fn(usize) -> bool,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    let trained = choose_and_fit(&set.filter(|index| !is_held_out(index)), options, progress)?;
    let held_out = Vec::from_iter((0..set.count()).filter(|&index| is_held_out(index)));
    evaluate_frames(&Model::load(&trained.bytes)?, set, held_out, progress)
}
