//! Models on disk.

use std::path::{Path, PathBuf};

use covarium_core::enrol::EnrolledClass;
use covarium_core::model::Body;
use covarium_core::{Header, Model, ModelError, View};

use crate::dataset::is_same_name;
use crate::output;
use crate::{Error, input};

const KIND: output::Kind = output::Kind {
    name: "a model",
    is_it: |start| !matches!(Header::parse(start), Err(ModelError::NotAModel)),
};

/// The bytes of a model's file.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl ModelFile {
    /// Reads and checks a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::Option(format!(
                "{}: this is a folder; the model's file comes first",
                path.display()
            )));
        }
        let may_be_model = |start: &[u8]| {
            !matches!(Header::parse(start), Err(ModelError::NotAModel | ModelError::Erased))
        };
        let file = Self { path: path.to_owned(), bytes: input::read_if(path, may_be_model)? };
        file.model()?;
        Ok(file)
    }

    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The model.
    pub fn model(&self) -> Result<Model<'_>, Error> {
        Model::load(&self.bytes)
            .map_err(|cause| Error::ModelFile { path: self.path.clone(), cause })
    }

    /// Finds out now, before any training, whether [`write`](Self::write) would be refused.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        KIND.check_destination(path)
    }

    /// Refuses to let a new model replace one with enrolled classes, whose pictures may be long
    /// gone. Those that are carried over from `source`, and the one that is `changed`, are not
    /// lost.
    pub fn check_nothing_is_lost(
        path: &Path,
        source: Option<&Model>,
        changed: Option<&str>,
    ) -> Result<(), Error> {
        let old = path.is_file().then(|| Self::read(path).ok()).flatten();
        let Some(old) = old.as_ref().and_then(|old| old.model().ok()) else { return Ok(()) };
        let is_lost = |class: &EnrolledClass| {
            let mut carried = source.iter().flat_map(|source| source.body().enrolled.classes());
            !changed.is_some_and(|label| is_same_name(label, class.label))
                && !carried.any(|own| (own.label, own.frames) == (class.label, class.frames))
        };
        let lost = old.body().enrolled.classes().filter(is_lost);
        match Vec::from_iter(lost.map(|class| class.label.to_owned())) {
            labels if labels.is_empty() => Ok(()),
            labels => Err(Error::WouldLoseEnrolled { path: path.to_owned(), labels }),
        }
    }

    /// Writes atomically. Of files that are there already, only another model is replaced.
    pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
        input::check_length(path, bytes.len() as u64)?;
        KIND.write(path, bytes)
    }
}

/// Checks a model, and gives its file's contents.
pub(crate) fn to_bytes(view: View, body: Body) -> Result<Vec<u8>, Error> {
    let model = Model::new(view, body)?;
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes)?;
    Ok(bytes)
}
