//! Fitted clusterings on disk.

use std::path::Path;

use covarium_cluster::Clustering;

use crate::base::error::{Error, TableError};
use crate::io::{input, output};

const KIND: output::FileKind =
    output::FileKind { name: "a clustering", recognises: Clustering::is_saved };

/// Refuses to replace a file that is not a saved clustering.
pub fn check_destination(path: &Path) -> Result<(), Error> {
    KIND.check_destination(path)
}

/// Writes a clustering atomically.
pub fn write_clustering(path: &Path, clustering: &Clustering) -> Result<(), Error> {
    let bytes = clustering.to_bytes();
    input::check_length(path, bytes.len() as u64)?;
    KIND.write(path, &bytes)
}

/// Reads and checks a saved clustering.
pub fn read_clustering(path: &Path) -> Result<Clustering, Error> {
    let bytes = input::read_if(path, Clustering::is_saved)?;
    Clustering::from_bytes(&bytes).map_err(|error| TableError::from(error).in_file(path))
}

/// Refuses a table whose headings are not those that a clustering was fitted to.
pub fn check_headings(clustering: &Clustering, headings: &[String]) -> Result<(), TableError> {
    // A stored clustering may hold the `#` of a commented header, alone or before a heading.
    let bare = |heading: &'_ String| heading.trim_start_matches(['#', ' ']).to_owned();
    let fitted = clustering.columns.iter().skip_while(|heading| *heading == "#").map(bare);
    let given = headings.iter().skip_while(|heading| *heading == "#").map(bare);
    match fitted.zip(given).find(|(fitted, given)| fitted != given) {
        Some((fitted, given)) => Err(TableError::NotTheFittedColumn { given, fitted }),
        None => Ok(()),
    }
}
