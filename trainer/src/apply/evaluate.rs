//! Measuring a model on labelled pictures.

use covarium_core::{Model, Prediction};

use super::predict::{classify_frame, classify_source};
use crate::base::error::Error;
use crate::base::evaluation::{Attempt, Evaluation};
use crate::base::names::is_same_name;
use crate::data::folder::Folder;
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Progress, map_parallel};

/// Classifies a folder's pictures. Classes are matched by name, and one that the model lacks counts
/// as wrong. `max_novelty` is usually 1.
pub fn evaluate(
    model: &Model,
    folder: &Folder,
    max_novelty: f32,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    check_labels(model, &folder.labels, progress)?;
    let classify = |picture: usize| {
        let class = folder.pictures[picture].class;
        let (answer, is_enlarged) = classify_source(model, &folder.pictures[picture].source)?;
        let prediction = answer.frame.with_max_novelty(max_novelty);
        Ok((attempt(model, &prediction, picture, class, &folder.labels[class]), is_enlarged))
    };
    let count = folder.pictures.len();
    let answers = map_parallel(progress, "Classifying", 0..count, classify)?;
    let enlarged = answers.iter().filter(|(_, is_enlarged)| *is_enlarged).count();
    if enlarged > 0 {
        let size = model.header().view.size;
        progress
            .note(format!("enlarged {enlarged} of {count} pictures to the model's {size}").into());
    }
    Ok(answers.into_iter().map(|(attempt, _)| attempt).collect())
}

/// Classifies the frames at some indices of a set that was loaded for the model.
pub fn evaluate_frames(
    model: &Model,
    set: &TrainingSet,
    indices: Vec<usize>,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    let classify = |index: usize| {
        let example = &set.examples[index];
        let prediction = classify_frame(model, &example.frame)?.frame;
        Ok(attempt(model, &prediction, index, example.class, &set.labels[example.class]))
    };
    Ok(Evaluation { attempts: map_parallel(progress, "Classifying", indices, classify)? })
}

/// Judges the prediction for a picture whose class has this number and label.
fn attempt(
    model: &Model,
    prediction: &Prediction,
    picture: usize,
    class: usize,
    label: &str,
) -> Attempt {
    let guess = prediction.best_guess();
    let is_known = prediction.is_known();
    let is_named = is_same_name(guess.label, label);
    let is_right = if model.header().is_one_class() { is_named == is_known } else { is_named };
    Attempt { picture, class, guess: guess.class, confidence: guess.confidence, is_known, is_right }
}

fn check_labels(model: &Model, labels: &[String], progress: &dyn Progress) -> Result<(), Error> {
    let is_untaught = |label: &&String| !model.labels().any(|own| is_same_name(own, label));
    let untaught = Vec::from_iter(labels.iter().filter(is_untaught));
    if untaught.len() == labels.len() {
        let known = model.labels().map(str::to_owned).collect();
        return Err(Error::NoCommonClass { found: labels.to_vec(), known });
    }
    if !untaught.is_empty() {
        let verdict =
            if model.header().is_one_class() { "right if they are unknown" } else { "wrong" };
        progress.note(
            format!("the model has no class {untaught:?}, so those pictures count as {verdict}")
                .into(),
        );
    }
    Ok(())
}
