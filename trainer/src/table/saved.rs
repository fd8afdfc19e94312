//! Fitted clusterings on disk.

use std::path::Path;

use covarium_cluster::Clustering;

use crate::{Error, input, output};

const KIND: output::FileKind =
    output::FileKind { name: "a clustering", recognises: Clustering::is_saved };

/// Refuses to replace a file that is not a saved clustering.
pub fn check_destination(path: &Path) -> Result<(), Error> {
    KIND.check_destination(path)
}

/// Writes atomically.
pub fn write_clustering(path: &Path, clustering: &Clustering) -> Result<(), Error> {
    let bytes = clustering.to_bytes();
    input::check_length(path, bytes.len() as u64)?;
    KIND.write(path, &bytes)
}

/// Reads and checks one.
pub fn read_clustering(path: &Path) -> Result<Clustering, Error> {
    let bytes = input::read_if(path, Clustering::is_saved)?;
    Clustering::from_bytes(&bytes)
        .map_err(|error| Error::Table { path: path.to_owned(), cause: error.to_string() })
}
