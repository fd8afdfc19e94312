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

/// A kind of file that Covarium writes. It replaces only its own kind, or an empty file.
pub struct Kind {
    /// Such as "a model".
    pub name: &'static str,
    /// Tells one by its [`signature`].
    pub is_it: fn(&[u8]) -> bool,
}

impl Kind {
    /// Finds out now, before any work, whether [`write`](Self::write) would be refused.
    pub fn check_destination(&self, path: &Path) -> Result<(), Error> {
        self.check_replaces(path).and_then(|()| temporary_beside(path).map(drop))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.check_replaces(path).and_then(|()| write(path, bytes))
    }

    fn check_replaces(&self, path: &Path) -> Result<(), Error> {
        let start = if path.is_file() { signature(path)? } else { Vec::new() };
        if start.is_empty() || (self.is_it)(&start) {
            Ok(())
        } else {
            Err(Error::WouldOverwrite { path: path.to_owned(), kind: self.name })
        }
    }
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
