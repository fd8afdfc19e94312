//! Reading files, with a bound on the memory that they can take.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;
use crate::limits::MAX_FILE_BYTES;

/// Opens a file, unless it is past the limit.
pub fn open(path: &Path) -> Result<File, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let is_within = file.metadata().map_err(Error::io(path))?.len() <= MAX_FILE_BYTES;
    if is_within { Ok(file) } else { Err(Error::FileTooLarge { path: path.to_owned() }) }
}

/// A whole file. A pipe or a device has no length, and is read as far as the limit.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    let is_within = bytes.len() as u64 <= MAX_FILE_BYTES;
    if is_within { Ok(bytes) } else { Err(Error::FileTooLarge { path: path.to_owned() }) }
}

/// Enough of a file's start to tell what it is.
pub fn signature(path: &Path) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(128).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    Ok(start)
}
