//! NOR flash for QEMU, in the host's file `storage.bin`. On a board, use its HAL's driver, and
//! check that driver against what `FlashStore`'s documentation asks of it.

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use semihosting::fs::{File, OpenOptions};
use semihosting::io::{self, Read, Seek, SeekFrom, Write};

/// The size of the flash.
pub const BYTES: u32 = 4096;

/// The emulated flash.
pub struct Storage(File);

impl Storage {
    /// Opens the file, which must exist and have [`BYTES`] bytes.
    pub fn open() -> io::Result<Self> {
        OpenOptions::new().read(true).write(true).open(c"storage.bin").map(Self)
    }

    /// Runs `work` with the file positioned at `offset`.
    fn at(
        &mut self,
        offset: u32,
        work: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), NorFlashErrorKind> {
        let result = self.0.seek(SeekFrom::Start(offset.into())).and_then(|_| work(&mut self.0));
        result.map_err(|_| NorFlashErrorKind::Other)
    }
}

impl ErrorType for Storage {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Storage {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.at(offset, |file| file.read_exact(bytes))
    }

    fn capacity(&self) -> usize {
        BYTES as usize
    }
}

impl NorFlash for Storage {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        (from..to).step_by(64).try_for_each(|offset| self.write(offset, &[0xFF; 64]))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.at(offset, |file| file.write_all(bytes))
    }
}
