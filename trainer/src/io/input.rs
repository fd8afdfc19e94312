//! Reading files, with a bound on the memory that they can take.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::error::Error;
use crate::base::limits::MAX_FILE_BYTES;

const SIGNATURE_BYTES: u64 = 128;

/// Opens a file, unless it is past the limit.
pub fn open(path: &Path) -> Result<File, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    check_length(path, file.metadata().map_err(Error::io(path))?.len()).map(|()| file)
}

/// A whole file. A pipe or a device has no length, and is read as far as the limit.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_if(path, |_| true)
}

/// The same, or only its [`signature`] if that shows that it is not wanted.
pub fn read_if(path: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>, Error> {
    let (mut file, mut bytes) = (open(path)?.take(SIGNATURE_BYTES), Vec::new());
    file.read_to_end(&mut bytes).map_err(Error::io(path))?;
    if is_wanted(&bytes) {
        file.set_limit(MAX_FILE_BYTES);
        file.read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    check_length(path, bytes.len() as u64).map(|()| bytes)
}

pub fn check_length(path: &Path, len: u64) -> Result<(), Error> {
    if len <= MAX_FILE_BYTES { Ok(()) } else { Err(Error::FileTooLarge { path: path.to_owned() }) }
}

/// Enough of a file's start to tell what it is.
pub fn signature(path: &Path) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut start))
        .map_err(Error::io(path))?;
    Ok(start)
}

/// The first `len` bytes of a file that is within the limit.
pub fn read_start(path: &Path, len: usize) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    open(path)?.take(len as u64).read_to_end(&mut start).map_err(Error::io(path))?;
    Ok(start)
}
