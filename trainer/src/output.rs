//! Writing files atomically: a failure leaves whatever was there.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = temporary_beside(path)?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_all()).map_err(Error::io(path))?;
    file.persist(path).map(drop).map_err(|failure| Error::io(path)(failure.error))
}

pub fn temporary_beside(path: &Path) -> Result<NamedTempFile, Error> {
    if path.exists() && !path.is_file() {
        return Err(Error::Option(format!(
            "{}: not a regular file; name the file to write",
            path.display()
        )));
    }

    // Created like any file, so that it gets the user's usual permissions.
    tempfile::Builder::new()
        .make_in(folder_of(path), |path| File::create_new(path))
        .map_err(Error::io(path))
}

/// Enough of a file's start to tell what it is.
pub fn signature(path: &Path) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(128).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    Ok(start)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
