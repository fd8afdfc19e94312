//! Measuring a model on labelled pictures.

use covarium_core::{Guess, Model, Prediction};
use serde::Serialize;

use crate::dataset::is_same_name;
use crate::predict::classify_source;
use crate::{Error, Folder, Progress};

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
    /// The greatest novelty that counted as known.
    #[serde(skip)]
    pub max_novelty: f32,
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
    pub(crate) fn new<'a>(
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
            let is_named = is_same_name(prediction.best_guess().label, &score.label);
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
            max_novelty: 1.0,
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
    let foreign: Vec<_> = folder
        .labels
        .iter()
        .filter(|label| !model.labels().any(|own| is_same_name(own, label)))
        .collect();
    if foreign.len() == folder.labels.len() {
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
    let answers = progress.map("Classifying", &folder.pictures, |(source, _)| {
        classify_source(model, source)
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
    let evaluation = Evaluation::new(
        model,
        &folder.labels,
        folder
            .pictures
            .iter()
            .map(|(_, class)| *class)
            .enumerate()
            .zip(answers.iter().map(|(prediction, _)| prediction)),
    );
    Ok(Evaluation { max_novelty, ..evaluation })
}
