//! Models on disk.

use std::path::{Path, PathBuf};

use covarium_core::enrol::EnrolledClass;
use covarium_core::model::Body;
use covarium_core::{Header, Model, ModelError, View};

use super::{input, output};
use crate::base::error::Error;
use crate::base::names::is_same_name;

const KIND: output::FileKind = output::FileKind {
    name: "a model",
    recognises: |start| !matches!(Header::parse(start), Err(ModelError::NotAModel)),
};

/// The bytes of a model's file.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl ModelFile {
    /// Reads a file that starts as a model does. [`model`](Self::model) checks the rest of it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::ModelIsFolder { path: path.to_owned() });
        }
        let bytes = input::read_if(path, |start| why_not_a_model(start).is_none())?;
        match why_not_a_model(&bytes) {
            Some(cause) => Err(Error::ModelFile { path: path.to_owned(), cause }),
            None => Ok(Self { path: path.to_owned(), bytes }),
        }
    }

    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Loads the model, and checks all of it.
    pub fn model(&self) -> Result<Model<'_>, Error> {
        Model::load(&self.bytes)
            .map_err(|cause| Error::ModelFile { path: self.path.clone(), cause })
    }
}

/// The error for a file whose first bytes already show that it holds no model.
fn why_not_a_model(start: &[u8]) -> Option<ModelError> {
    let error = Header::parse(start).err();
    error.filter(|error| matches!(error, ModelError::NotAModel | ModelError::Erased))
}

/// The file that a new model will be written to.
///
/// Open it before reading the model that the new one is made from. Then a change that another
/// program makes to the file in between is an error, and is not lost.
#[derive(Clone, Debug)]
pub struct ModelOutput {
    path: PathBuf,
    held_before: Vec<u8>,
}

impl ModelOutput {
    /// Finds out now, before any work, whether the file can be written. An existing file is
    /// replaced only if it is a model.
    pub fn open(path: &Path) -> Result<Self, Error> {
        KIND.check_destination(path)?;
        let held_before = if path.exists() { input::read(path)? } else { Vec::new() };
        // Such a model may hold enrolled classes that this program cannot see.
        if let Err(cause @ ModelError::NewerVersion { .. }) = Header::parse(&held_before) {
            return Err(Error::ModelFile { path: path.to_owned(), cause });
        }
        Ok(Self { path: path.to_owned(), held_before })
    }

    /// Refuses to replace enrolled frames, whose pictures may be long gone, unless one of `models`
    /// holds them too.
    pub fn check_enrolled_frames_are_in(&self, models: &[&Model]) -> Result<(), Error> {
        let Ok(old) = Model::load(&self.held_before) else { return Ok(()) };
        let same_descriptor =
            models.iter().filter(|model| model.fingerprint() == old.fingerprint());
        let kept =
            Vec::from_iter(same_descriptor.flat_map(|model| model.body().enrolled.classes()));
        let is_lost = |class: &EnrolledClass| {
            let namesakes = || kept.iter().filter(|other| is_same_name(other.label, class.label));
            let is_kept = |frame| namesakes().any(|other| other.frames.contains(frame));
            !class.frames.iter().all(is_kept)
        };
        let lost = old.body().enrolled.classes().filter(is_lost);
        let labels = Vec::from_iter(lost.map(|class| class.label.to_owned()));
        if labels.is_empty() {
            Ok(())
        } else {
            Err(Error::WouldLoseEnrolled { path: self.path.clone(), labels })
        }
    }

    /// Writes the model atomically, unless the file has changed since it was opened.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        input::check_length(&self.path, bytes.len() as u64)?;
        KIND.write_if_unchanged(&self.path, &self.held_before, bytes)
    }
}

/// Checks a model, and gives its file's contents.
pub(crate) fn to_bytes(view: View, body: Body) -> Result<Vec<u8>, Error> {
    let model = Model::new(view, body)?;
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes)?;
    Ok(bytes)
}
