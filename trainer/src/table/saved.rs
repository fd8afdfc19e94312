//! Fitted clusterings on disk.

use std::path::Path;

use covarium_cluster::Clustering;

use crate::{Error, input, output};

/// Refuses to replace a file that is not a saved clustering.
pub fn check_destination(path: &Path) -> Result<(), Error> {
    output::check_replaces(path, "a clustering", Clustering::is_saved)
}

/// Writes atomically.
pub fn write_clustering(path: &Path, clustering: &Clustering) -> Result<(), Error> {
    check_destination(path).and_then(|()| output::write(path, &clustering.to_bytes()))
}

/// Reads and checks one.
pub fn read_clustering(path: &Path) -> Result<Clustering, Error> {
    let bytes = if Clustering::is_saved(&input::signature(path)?) {
        input::read(path)?
    } else {
        Vec::new()
    };
    Clustering::from_bytes(&bytes)
        .map_err(|error| Error::Table { path: path.to_owned(), cause: error.to_string() })
}
