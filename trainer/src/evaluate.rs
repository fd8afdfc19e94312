//! Running exported models on pictures, through the device's own pipeline.

use std::path::Path;

use covarium_core::{Camera, Guess, Model, Pipeline, PixelFormat, Prediction, workspace_size};
use serde::Serialize;

use crate::dataset::Dump;
use crate::fit::folds::Folds;
use crate::train::fit;
use crate::{Error, Folder, Options, Picture, Progress, TrainingSet};

/// What a model makes of a picture.
#[derive(Clone, Debug)]
pub struct Answer<'m> {
    /// For the whole frame.
    pub frame: Prediction<'m>,
    /// For each cell of the model's grid, row after row. Without a grid there are none.
    pub cells: Vec<Prediction<'m>>,
    /// The frame as the model saw it.
    pub pixels: Vec<u8>,
}

impl Answer<'_> {
    /// See [`Prediction::with_max_novelty`].
    pub fn with_max_novelty(self, max_novelty: f32) -> Self {
        let cells = self.cells.into_iter().map(|cell| cell.with_max_novelty(max_novelty)).collect();
        Self { frame: self.frame.with_max_novelty(max_novelty), cells, ..self }
    }
}

/// Classifies the picture in a file or, given a camera, its dump, exactly as the device would. A
/// note says so if it had to be enlarged.
pub fn predict<'m>(
    model: &Model<'m>,
    path: &Path,
    raw: Option<&Camera>,
    progress: &Progress,
) -> Result<Answer<'m>, Error> {
    let (answer, enlarged) = classify_file(model, path, raw)?;
    if enlarged {
        progress.note(format_args!(
            "enlarged {} to the model's {}",
            path.display(),
            model.header().view.size
        ));
    }
    Ok(answer)
}

fn classify_file<'m>(
    model: &Model<'m>,
    path: &Path,
    raw: Option<&Camera>,
) -> Result<(Answer<'m>, bool), Error> {
    if let Some(camera) = raw {
        let dump = Dump::open(path, camera)?;
        return Ok((
            classify(model, camera, &dump.bytes, dump.frame(&model.header().view)?)?,
            false,
        ));
    }
    let (picture, view) = (Picture::open(path)?, model.header().view);
    let enlarged = !picture.size().covers(view.size);
    Ok((classify_frame(model, &picture.frame(&view)?)?, enlarged))
}

/// Classifies an upright grey or RGB frame of the model's size.
pub fn classify_frame<'m>(model: &Model<'m>, frame: &[u8]) -> Result<Answer<'m>, Error> {
    let view = model.header().view;
    let format = if view.colour { PixelFormat::Rgb888 } else { PixelFormat::Grey8 };
    classify(model, &Camera::new(format, view.size.width, view.size.height), frame, frame.to_vec())
}

fn classify<'m>(
    model: &Model<'m>,
    camera: &Camera,
    frame: &[u8],
    pixels: Vec<u8>,
) -> Result<Answer<'m>, Error> {
    let mut workspace = vec![0; workspace_size(model.header(), camera)?];
    let mut pipeline = Pipeline::new(model, camera, &mut workspace)?;
    Ok(Answer { frame: pipeline.classify(frame)?, cells: pipeline.cells().collect(), pixels })
}

/// What a model made of a picture that it was not trained on.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// The picture's place in its folder.
    pub picture: usize,
    /// The number of the model's best guess.
    pub guess: usize,
    /// Its confidence.
    pub confidence: f32,
    /// Whether the picture was known. Training's own folds do not ask, and say that it was.
    pub is_known: bool,
}

/// How a model did on labelled pictures.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The share whose best guess was right, known or not. A model of one class is right where it
    /// knows that class and no other.
    pub accuracy: f64,
    /// The share that was not known.
    pub unknown_rate: f64,
    /// The number of pictures.
    pub images: usize,
    /// The same for each class.
    pub classes: Vec<ClassScore>,
    /// The answer for each picture.
    #[serde(skip)]
    pub attempts: Vec<Attempt>,
}

/// How a model did on one class.
#[derive(Clone, Debug, Serialize)]
pub struct ClassScore {
    /// The class.
    pub label: String,
    /// Its pictures.
    pub images: usize,
    /// Those whose best guess was right.
    pub right: usize,
    /// Those that were not known.
    pub unknown: usize,
}

impl Evaluation {
    /// Each answer comes with its picture's place and class.
    fn new<'a>(
        model: &Model,
        labels: &[String],
        answers: impl Iterator<Item = ((usize, usize), &'a Prediction<'a>)>,
    ) -> Self {
        let mut classes: Vec<_> = labels
            .iter()
            .map(|label| ClassScore { label: label.clone(), images: 0, right: 0, unknown: 0 })
            .collect();
        let mut attempts = Vec::new();
        for ((picture, class), prediction) in answers {
            let (Guess { class: guess, confidence, .. }, is_known) =
                (prediction.best_guess(), prediction.is_known());
            attempts.push(Attempt { picture, guess, confidence, is_known });
            let score = &mut classes[class];
            score.images += 1;
            let is_named = prediction.best_guess().label == score.label;
            score.right += usize::from(if is_detector(model) {
                is_named == prediction.is_known()
            } else {
                is_named
            });
            score.unknown += usize::from(!prediction.is_known());
        }
        let images = classes.iter().map(|score| score.images).sum();
        let share = |count: fn(&ClassScore) -> usize| {
            classes.iter().map(count).sum::<usize>() as f64 / images as f64
        };
        Self {
            accuracy: share(|score| score.right),
            unknown_rate: share(|score| score.unknown),
            images,
            classes,
            attempts,
        }
    }
}

pub(crate) fn is_detector(model: &Model) -> bool {
    model.header().classifier.classes == 1
}

/// Classifies a folder's pictures. Classes are matched by name; one that the model lacks counts as
/// wrong. `max_novelty` is usually 1.
pub fn evaluate(
    model: &Model,
    folder: &Folder,
    max_novelty: f32,
    progress: &Progress,
) -> Result<Evaluation, Error> {
    let foreign: Vec<_> =
        folder.labels.iter().filter(|label| !model.labels().any(|own| own == *label)).collect();
    if foreign.len() == folder.labels.len() && !is_detector(model) {
        return Err(Error::NoCommonClass {
            found: folder.labels.clone(),
            known: model.labels().map(str::to_owned).collect(),
        });
    } else if !foreign.is_empty() {
        let verdict = if is_detector(model) { "right if they are unknown" } else { "wrong" };
        progress.note(format_args!(
            "the model has no class {foreign:?}, so those pictures count as {verdict}"
        ));
    }
    let answers = progress.map("Classifying", &folder.pictures, |(path, _)| {
        classify_file(model, path, folder.raw.as_ref())
            .map(|(answer, enlarged)| (answer.frame.with_max_novelty(max_novelty), enlarged))
    })?;
    let enlarged = answers.iter().filter(|(_, enlarged)| *enlarged).count();
    if enlarged > 0 {
        progress.note(format_args!(
            "enlarged {enlarged} of {} pictures to the model's {}",
            answers.len(),
            model.header().view.size
        ));
    }
    Ok(Evaluation::new(
        model,
        &folder.labels,
        folder
            .pictures
            .iter()
            .map(|(_, class)| *class)
            .enumerate()
            .zip(answers.iter().map(|(prediction, _)| prediction)),
    ))
}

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
        return Err(Error::Option(
            "there is only one class, so there is no accuracy to measure".into(),
        ));
    }
    let folds = Folds::new(set, count.clamp(2, set.count().max(2)), options.seed);
    match filled(&folds).count() {
        ..2 => Err(Error::Option(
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
