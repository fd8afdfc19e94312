//! Measuring a way of training, on pictures that each take a turn at being held out.

use covarium_core::Model;

use super::search::choose_and_fit;
use super::trials::MIN_FRAMES_PER_CLASS;
use crate::apply::evaluate::evaluate_frames;
use crate::base::error::{Error, OptionError};
use crate::base::evaluation::Evaluation;
use crate::data::folds::Folds;
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Muted, Progress, Task};
use crate::plan::options::Options;

/// How frames are dealt into folds. Captures, bursts and duplicates stay together either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// Each fold is a run of consecutive frames, as a deployed model sees only later ones.
    #[default]
    Runs,
    /// At random, as papers do. This flatters unless the pictures are independent of each other.
    Shuffled,
}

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
    split: Split,
    progress: &dyn Progress,
) -> Result<CrossValidation, Error> {
    if set.has_one_class() {
        return Err(Error::OneClass);
    }
    if count < 2 {
        return Err(OptionError::OutOfRange { option: "folds", range: "2 or more".into() }.into());
    }
    let make_folds = match split {
        Split::Runs => Folds::new,
        Split::Shuffled => Folds::shuffled,
    };
    let folds = make_folds(set, count.min(set.count().max(2)), options.seed);
    match folds.filled().len() {
        ..2 => Err(Error::NothingToHoldOut),
        possible if possible < count => Err(Error::TooManyFolds { wanted: count, possible }),
        _ => validate(set, options, &folds, usize::MAX, progress),
    }
}

/// Trains without each fold in turn, on at most about `max_frames` of the other frames.
pub fn validate(
    set: &TrainingSet,
    options: &Options,
    folds: &Folds,
    max_frames: usize,
    progress: &dyn Progress,
) -> Result<CrossValidation, Error> {
    let filled = folds.filled();
    let task = Task::start(progress, "Cross-validating", Some(filled.len()))?;
    let test = |fold: usize| {
        let is_held_out = |index: usize| folds.of_example[index] == Some(fold);
        let quota = (max_frames / set.labels.len()).max(MIN_FRAMES_PER_CLASS);
        let training = set.filter(|index| !is_held_out(index)).sample(quota);
        let held_out = folds.held_out(fold);
        let evaluation = train_and_test(&training, options, set, held_out, &Muted(progress))?;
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
    let held_out = Vec::from_iter((0..set.count()).filter(|&index| is_held_out(index)));
    train_and_test(&set.filter(|index| !is_held_out(index)), options, set, held_out, progress)
}

fn train_and_test(
    training: &TrainingSet,
    options: &Options,
    all: &TrainingSet,
    held_out: Vec<usize>,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    let trained = choose_and_fit(training, options, progress)?;
    evaluate_frames(&Model::load(&trained.bytes)?, all, held_out, progress)
}
