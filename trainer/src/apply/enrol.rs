//! Enrolling classes into a model's file, with the code that a device enrols with.

use std::collections::HashSet;
use std::path::Path;

use covarium_core::Model;
use covarium_core::enrol::{EnrolError, Enrolment, buffer_size};
use covarium_core::limits::MAX_LABEL_BYTES;
use covarium_core::model::Body;

use super::predict::{Answer, predict};
use crate::base::error::Error;
use crate::base::names::is_same_name;
use crate::data::source::Source;
use crate::io::model_file::to_bytes;
use crate::io::progress::Progress;

/// With fewer pictures than this, a new class is seldom recognised.
const FEW_PICTURES: usize = 3;

/// The model with these pictures as examples of `label`: a new class, or one that it has. Space
/// around the label is dropped.
pub fn enrol(
    model: &Model,
    label: &str,
    pictures: &[Source],
    progress: &dyn Progress,
) -> Result<Vec<u8>, Error> {
    let label = as_spelt_in(model, label);
    let is_new = model.labels().all(|own| own != label);
    if is_new {
        check_new_label(model, label)?;
    }
    let answers = classify_distinct(model, pictures, progress)?;
    if is_new && answers.len() < FEW_PICTURES {
        progress.note("a new class needs about five pictures that differ".into());
    }
    let takes_most = |rival: &&str| {
        let taken = answers.iter().filter(|(_, answer)| answer.frame.label() == Some(rival));
        2 * taken.count() > answers.len()
    };
    if let Some(rival) = model.labels().filter(|own| *own != label).find(takes_most) {
        progress.note(format!("the model took most of these pictures for {rival:?}, so {label:?} may now take over some of that class").into());
    }
    edit(model, answers.len(), |enrolment| {
        answers.iter().try_for_each(|(source, answer)| {
            match enrolment.learn(label, &answer.frame) {
                Err(cause @ EnrolError::FlatFrame) => {
                    Err(Error::Example { name: source.to_string(), cause })
                }
                learnt => Ok(learnt?),
            }
        })
    })
}

/// The model without what was enrolled under `label`.
pub fn forget(model: &Model, label: &str) -> Result<Vec<u8>, Error> {
    let label = as_spelt_in(model, label);
    let enrolled = Vec::from_iter(model.body().enrolled.classes().map(|class| class.label));
    if !enrolled.contains(&label) {
        return Err(Error::Label(format!(
            "nothing is enrolled as {label:?}, only {enrolled:?}. To drop a trained class, train again without it"
        )));
    }
    edit(model, 0, |enrolment| Ok(enrolment.forget(label)?))
}

/// The answer for each picture that does not repeat an earlier one.
fn classify_distinct<'s, 'm>(
    model: &Model<'m>,
    pictures: &'s [Source],
    progress: &dyn Progress,
) -> Result<Vec<(&'s Source, Answer<'m>)>, Error> {
    let mut seen = HashSet::new();
    let mut answers = Vec::new();
    for source in pictures {
        let answer = predict(model, source, progress)?;
        if seen.insert(answer.pixels.clone()) {
            answers.push((source, answer));
        } else {
            progress.note(format!("{source} repeats an earlier picture, and is left out").into());
        }
    }
    Ok(answers)
}

fn as_spelt_in<'a>(model: &Model<'a>, label: &'a str) -> &'a str {
    model.labels().find(|own| is_same_name(own, label.trim())).unwrap_or(label.trim())
}

fn check_new_label(model: &Model, label: &str) -> Result<(), Error> {
    let alike = model.labels().find(|own| own.to_lowercase() == label.to_lowercase());
    Err(Error::Label(match alike {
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

/// The bytes of the model, once `change` has been made to its enrolled classes.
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
