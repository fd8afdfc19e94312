//! Enrolling classes into a model's file, with the code that a device enrols with.

use std::path::PathBuf;

use covarium_core::Model;
use covarium_core::enrol::{EnrolError, Enrolment, buffer_size};
use covarium_core::limits::MAX_LABEL_BYTES;
use covarium_core::model::Body;

use crate::model_file::to_bytes;
use crate::{Answer, Error, Progress, predict};

/// The model with these pictures as examples of `label`: a new class, or one that it has.
pub fn enrol(
    model: &Model,
    label: &str,
    pictures: &[PathBuf],
    progress: &Progress,
) -> Result<Vec<u8>, Error> {
    let label = label.trim();
    if let Some(alike) = model.labels().find(|own| own.to_lowercase() == label.to_lowercase())
        && model.labels().all(|own| own != label)
    {
        return Err(Error::Option(format!(
            "the model has a class {alike:?}: spell it so to adapt it, or choose another name than {label:?}"
        )));
    }
    edit(model, pictures.len(), |enrolment| {
        let learn = |(path, frame): (&PathBuf, Result<Answer, Error>)| match enrolment
            .learn(label, &frame?.frame)
        {
            Err(cause @ EnrolError::FlatFrame) => Err(Error::Example { path: path.clone(), cause }),
            learnt => Ok(learnt?),
        };
        pictures.iter().map(|path| (path, predict(model, path, progress))).try_for_each(learn)
    })
}

/// The model without what was enrolled under `label`.
pub fn forget(model: &Model, label: &str) -> Result<Vec<u8>, Error> {
    edit(model, 0, |enrolment| Ok(enrolment.forget(label.trim())?))
}

fn edit(
    model: &Model,
    more_frames: usize,
    change: impl FnOnce(&mut Enrolment) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let held = model.body().enrolled;
    let mut buffer = vec![0; held.stored_len() + buffer_size(1, more_frames, MAX_LABEL_BYTES)];
    let mut enrolment = Enrolment::of_model(model, &mut buffer)?;
    change(&mut enrolment)?;
    to_bytes(model.header().view, Body { enrolled: enrolment.enrolled(), ..*model.body() })
}
