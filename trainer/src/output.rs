//! Writing files atomically: a failure leaves whatever was there.

use std::fs::File;
use std::io::Write;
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
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Created like any file, so that it gets the user's usual permissions.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(Error::io(path))
}
