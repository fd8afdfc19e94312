//! Models on disk.

use std::fs;
use std::path::{Path, PathBuf};

use covarium_core::model::Body;
use covarium_core::{Header, Model, ModelError, View};

use crate::Error;
use crate::enrol::enrolled_labels;
use crate::output::{self, signature};

/// The bytes of a model's file.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl ModelFile {
    /// Reads a file, unless its start shows that it is no model.
    pub fn read(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::Option(format!(
                "{}: this is a folder; the model's file comes first",
                path.display()
            )));
        }
        if let Err(cause @ (ModelError::NotAModel | ModelError::Erased)) =
            Header::parse(&signature(path)?)
        {
            return Err(Error::ModelFile { path: path.to_owned(), cause });
        }
        Ok(Self { path: path.to_owned(), bytes: fs::read(path).map_err(Error::io(path))? })
    }

    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Checks the model.
    pub fn model(&self) -> Result<Model<'_>, Error> {
        Model::load(&self.bytes)
            .map_err(|cause| Error::ModelFile { path: self.path.clone(), cause })
    }

    /// Finds out now, before any training, whether [`write`](Self::write) would be refused.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        // A sensor's dump cannot be told by its contents, so only models are replaced.
        if path.is_file() && matches!(Header::parse(&signature(path)?), Err(ModelError::NotAModel))
        {
            check_is_no_picture(path)?;
            return Err(Error::WouldOverwrite { path: path.to_owned(), kind: "a model" });
        }
        output::temporary_beside(path).map(drop)
    }

    /// Refuses to let a newly trained model replace one that holds enrolled classes, unless it is
    /// to carry them over from `kept`. Their pictures may be long gone.
    pub fn check_nothing_is_lost(path: &Path, kept: Option<&Self>) -> Result<(), Error> {
        let old =
            Self::read(path).ok().filter(|old| kept.is_none_or(|kept| kept.bytes != old.bytes));
        match old.and_then(|old| Some(enrolled_labels(&old.model().ok()?))) {
            Some(labels) if !labels.is_empty() => {
                Err(Error::WouldLoseEnrolled { path: path.to_owned(), labels })
            }
            _ => Ok(()),
        }
    }

    /// Writes a model atomically: a failure leaves whatever was there.
    pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
        check_is_no_picture(path)?;
        output::write(path, bytes)
    }
}

/// Checks a model, and gives its file's contents.
pub(crate) fn to_bytes(view: View, body: Body) -> Result<Vec<u8>, Error> {
    let model = Model::new(view, body)?;
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes)?;
    Ok(bytes)
}

fn check_is_no_picture(path: &Path) -> Result<(), Error> {
    if path.is_file() && image::guess_format(&signature(path)?).is_ok() {
        return Err(Error::WouldOverwritePicture { path: path.to_owned() });
    }
    Ok(())
}
