//! Measuring a way of training, on pictures that each take a turn at being held out.

use covarium_core::Model;
use serde::Serialize;

use crate::fit::folds::Folds;
use crate::train::fit;
use crate::{Attempt, Error, Evaluation, Options, Progress, TrainingSet, classify_frame};

/// Trains without the frames whose places `is_held_out` accepts, and classifies those.
pub fn hold_out(
    set: &TrainingSet,
    options: &Options,
    is_held_out: impl Fn(usize) -> bool,
) -> Result<Evaluation, Error> {
    let (quiet, test) = (Progress::hidden(), set.filter(&is_held_out));
    let trained = fit(&set.filter(|index| !is_held_out(index)), options, &quiet)?;
    let model = Model::load(&trained.bytes)?;
    let predictions = quiet.map("Classifying", &test.examples, |example| {
        Ok(classify_frame(&model, &example.frame)?.frame)
    })?;
    Ok(Evaluation::new(
        &model,
        &set.labels,
        set.frames()
            .map(|(_, class)| class)
            .enumerate()
            .filter(|(index, _)| is_held_out(*index))
            .zip(&predictions),
    ))
}

/// How a way of training did, over folds that each took a turn as the test.
#[derive(Clone, Debug, Serialize)]
pub struct CrossValidation {
    /// The share of all tested pictures whose best guess was right.
    pub accuracy: f64,
    /// The standard deviation of the folds' accuracies.
    pub deviation: f64,
    /// The number of pictures tested.
    pub images: usize,
    /// Each fold's accuracy.
    pub folds: Vec<f64>,
    /// The answer for each tested picture.
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
}

impl CrossValidation {
    /// Sums up two or more tests.
    pub fn new(tests: &[Evaluation]) -> Self {
        let (folds, images): (Vec<_>, usize) = (
            tests.iter().map(|test| test.accuracy).collect(),
            tests.iter().map(|test| test.images).sum(),
        );
        let accuracy = tests.iter().map(|test| test.accuracy * test.images as f64).sum::<f64>()
            / images as f64;
        let variance = folds.iter().map(|fold| (fold - accuracy).powi(2)).sum::<f64>()
            / (folds.len() - 1) as f64;
        let attempts = tests.iter().flat_map(|test| test.attempts.iter().copied()).collect();
        Self { accuracy, deviation: variance.sqrt(), images, folds, attempts }
    }
}

/// Trains once for each fold, choosing settings afresh without it, and tests the exported model on
/// it.
pub fn cross_validate(
    set: &TrainingSet,
    options: &Options,
    count: usize,
    progress: &Progress,
) -> Result<CrossValidation, Error> {
    if set.labels.len() == 1 {
        return Err(Error::TooFewPictures(
            "there is only one class, so there is no accuracy to measure".into(),
        ));
    }
    let folds = Folds::new(set, count.clamp(2, set.count().max(2)), options.seed);
    match filled(&folds).count() {
        ..2 => Err(Error::TooFewPictures(
            "no class has two different pictures, so none can be held out".into(),
        )),
        _ if count < 2 => Err(Error::Option("--folds must be 2 or more".into())),
        most if most < count => Err(Error::Option(format!(
            "cannot make {count} folds of these pictures and captures: use --folds {most} or fewer"
        ))),
        _ => validate(set, options, &folds, progress),
    }
}

fn filled(folds: &Folds) -> impl Iterator<Item = usize> {
    (0..folds.count).filter(|&fold| folds.held_out(fold).next().is_some())
}

pub(crate) fn validate(
    set: &TrainingSet,
    options: &Options,
    folds: &Folds,
    progress: &Progress,
) -> Result<CrossValidation, Error> {
    let bar = progress.bar("Cross-validating", filled(folds).count());
    let tests = bar
        .wrap_iter(filled(folds))
        .map(|fold| hold_out(set, options, |index| folds.of_example[index] == Some(fold)));
    Ok(CrossValidation::new(&tests.collect::<Result<Vec<_>, _>>()?))
}
