//! Writing files atomically: a failure leaves whatever was there.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;
use crate::input::signature;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = temporary_beside(path)?;
    file.as_file_mut()
        .write_all(bytes)
        .and_then(|()| file.as_file().sync_all())
        .map_err(Error::io(path))?;
    file.persist(path).map(drop).map_err(|failure| Error::io(path)(failure.error))
}

/// Finds out now whether [`write`] would fail, or replace a file that is not of this kind, as told
/// by its [`signature`].
pub fn check_replaces(
    path: &Path,
    kind: &'static str,
    is_of_kind: impl Fn(&[u8]) -> bool,
) -> Result<(), Error> {
    let start = if path.is_file() { signature(path)? } else { Vec::new() };
    if !start.is_empty() && !is_of_kind(&start) {
        return Err(Error::WouldOverwrite { path: path.to_owned(), kind });
    }
    temporary_beside(path).map(drop)
}

fn temporary_beside(path: &Path) -> Result<NamedTempFile, Error> {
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

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
