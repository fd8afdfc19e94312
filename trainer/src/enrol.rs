//! Enrolling classes into a model's file, with the code that a device enrols with.

use std::collections::HashSet;
use std::path::Path;

use covarium_core::Model;
use covarium_core::enrol::{EnrolError, Enrolment, buffer_size};
use covarium_core::limits::MAX_LABEL_BYTES;
use covarium_core::model::Body;

use crate::dataset::is_same_name;
use crate::model_file::to_bytes;
use crate::{Answer, Error, Progress, Source, predict};

/// With fewer pictures than this, a new class is seldom recognised.
const FEW_PICTURES: usize = 3;

/// The model with these pictures as examples of `label`: a new class, or one that it has. Space
/// around the label is dropped.
pub fn enrol(
    model: &Model,
    label: &str,
    pictures: &[Source],
    progress: &Progress,
) -> Result<Vec<u8>, Error> {
    let (label, mut seen) = (as_spelt_in(model, label), HashSet::new());
    let is_new = model.labels().all(|own| own != label);
    if is_new {
        check_new_label(model, label)?;
    }
    let answers = pictures.iter().map(|source| Ok((source, predict(model, source, progress)?)));
    let mut answers: Vec<(_, Answer)> = answers.collect::<Result<_, Error>>()?;
    answers.retain(|(source, answer)| {
        let is_first = seen.insert(answer.pixels.clone());
        if !is_first {
            progress.note(format_args!("{} repeats an earlier picture, and is left out", source));
        }
        is_first
    });

    if is_new && answers.len() < FEW_PICTURES {
        progress.note("a new class needs about five pictures that differ");
    }
    let is_taken_for = |own: &&str| {
        2 * answers.iter().filter(|(_, answer)| answer.frame.label() == Some(own)).count()
            > answers.len()
    };
    if let Some(rival) = model.labels().filter(|own| *own != label).find(is_taken_for) {
        progress.note(format_args!("the model took most of these for {rival:?}, so {label:?} may now take over some of that class"));
    }
    edit(model, answers.len(), |enrolment| {
        answers.iter().try_for_each(|(source, answer)| {
            match enrolment.learn(label, &answer.frame) {
                Err(cause @ EnrolError::FlatFrame) => {
                    Err(Error::Example { path: source.to_string().into(), cause })
                }
                learnt => Ok(learnt?),
            }
        })
    })
}

fn as_spelt_in<'a>(model: &Model<'a>, label: &'a str) -> &'a str {
    model.labels().find(|own| is_same_name(own, label.trim())).unwrap_or(label.trim())
}

fn check_new_label(model: &Model, label: &str) -> Result<(), Error> {
    let alike = model.labels().find(|own| own.to_lowercase() == label.to_lowercase());
    Err(Error::Option(match alike {
        Some(alike) => format!(
            "the model has a class {alike:?}: spell it so to adapt it, or choose another name than {label:?}"
        ),
        None if label.is_empty() => "the class's name is blank".into(),
        None if Path::new(label).is_file() => {
            format!("{label} is a file: give the class's name before the pictures")
        }
        None => return Ok(()),
    }))
}

/// The model without what was enrolled under `label`.
pub fn forget(model: &Model, label: &str) -> Result<Vec<u8>, Error> {
    let (label, enrolled) = (as_spelt_in(model, label), enrolled_labels(model));
    if !enrolled.iter().any(|own| own == label) {
        return Err(Error::Option(format!(
            "nothing is enrolled as {label:?}, only {enrolled:?}. To drop a trained class, train again without it"
        )));
    }
    edit(model, 0, |enrolment| Ok(enrolment.forget(label)?))
}

pub(crate) fn enrolled_labels(model: &Model) -> Vec<String> {
    model.body().enrolled.classes().map(|class| class.label.to_owned()).collect()
}

fn edit(
    model: &Model,
    more_frames: usize,
    change: impl FnOnce(&mut Enrolment) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let mut buffer =
        vec![0; model.body().enrolled.stored_len() + buffer_size(1, more_frames, MAX_LABEL_BYTES)];
    let mut enrolment = Enrolment::of_model(model, &mut buffer)?;
    change(&mut enrolment)?;
    to_bytes(model.header().view, Body { enrolled: enrolment.enrolled(), ..*model.body() })
}
