//! Measuring a model on labelled pictures.

use covarium_core::{Model, Prediction};

use super::predict::{classify_frame, classify_source};
use crate::base::error::Error;
use crate::base::evaluation::{Attempt, Evaluation};
use crate::base::names::is_same_name;
use crate::data::folder::{Folder, LabelledSource};
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Progress, map_parallel};

/// Classifies a folder's pictures. Classes are matched by name. A picture of a class that the model
/// lacks is right if it is not known. `max_novelty` is usually 1.
pub fn evaluate(
    model: &Model,
    folder: &Folder,
    max_novelty: f32,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    note_untaught_classes(model, folder, progress);
    let classify = |picture: usize| {
        let labelled @ LabelledSource { source, class, .. } = &folder.pictures[picture];
        let label = Some(&*folder.labels[*class]).filter(|_| !folder.is_unknown(labelled));
        let (answer, is_enlarged) = classify_source(model, source)?;
        let prediction = answer.frame.with_max_novelty(max_novelty);
        Ok((attempt(model, &prediction, picture, *class, label), is_enlarged))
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
        Ok(attempt(model, &prediction, index, example.class, Some(&set.labels[example.class])))
    };
    Ok(Evaluation { attempts: map_parallel(progress, "Classifying", indices, classify)? })
}

/// Judges the prediction for a picture whose class has this number and, if any, this label.
fn attempt(
    model: &Model,
    prediction: &Prediction,
    picture: usize,
    class: usize,
    label: Option<&str>,
) -> Attempt {
    let guess = prediction.best_guess();
    let is_known = prediction.is_known();
    let label = label.filter(|label| is_taught(model, label));
    Attempt {
        picture,
        class,
        guess: guess.class,
        confidence: guess.confidence,
        novelty: prediction.novelty(),
        is_known,
        is_taught: label.is_some(),
        is_right: match label {
            None => !is_known,
            Some(_) if model.header().is_one_class() => is_known,
            Some(label) => is_same_name(guess.label, label),
        },
    }
}

fn is_taught(model: &Model, label: &str) -> bool {
    model.labels().any(|own| is_same_name(own, label))
}

/// Names the folders that are no class of the model, as one may be a typing error.
fn note_untaught_classes(model: &Model, folder: &Folder, progress: &dyn Progress) {
    let labels = folder.class_labels();
    let untaught = Vec::from_iter(labels.iter().filter(|label| !is_taught(model, label)));
    if !untaught.is_empty() {
        let taught = Vec::from_iter(model.labels());
        progress.note(format!("the model has no class {untaught:?}, so those pictures count as right if they are unknown. Its classes are {taught:?}").into());
    }
}
