//! Reading files, with a bound on the memory that they can take.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::error::Error;
use crate::base::limits::MAX_FILE_BYTES;

/// This many bytes at a file's start are enough to tell its kind.
const SIGNATURE_BYTES: u64 = 128;

/// Opens a file, unless it is longer than [`MAX_FILE_BYTES`].
pub fn open(path: &Path) -> Result<File, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let metadata = file.metadata().map_err(Error::io(path))?;
    check_length(path, metadata.len())?;
    Ok(file)
}

/// Reads a whole file. A pipe or a device has no length, and is read as far as the limit.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_if(path, |_| true)
}

/// Reads a whole file if `is_wanted` accepts its [`signature`], and otherwise only the signature.
pub fn read_if(path: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>, Error> {
    let mut file = open(path)?.take(SIGNATURE_BYTES);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(Error::io(path))?;
    if is_wanted(&bytes) {
        file.set_limit(MAX_FILE_BYTES);
        file.read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    check_length(path, bytes.len() as u64)?;
    Ok(bytes)
}

/// Refuses a file of more than [`MAX_FILE_BYTES`].
pub fn check_length(path: &Path, len: u64) -> Result<(), Error> {
    if len <= MAX_FILE_BYTES { Ok(()) } else { Err(Error::FileTooLarge { path: path.to_owned() }) }
}

/// Enough of a file's start to tell its kind.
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
