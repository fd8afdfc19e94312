//! NOR flash whose power can be cut.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

/// Bytes in an erase page.
pub const PAGE: u32 = 512;

/// It holds its users to the rules: aligned access, and one write between erases.
#[derive(Clone, Debug)]
pub struct Flash {
    bytes: Vec<u8>,
    /// The bytes that can still be changed before the power fails.
    power: usize,
}

impl Flash {
    /// Erased.
    pub fn new(pages: usize) -> Self {
        Self { bytes: vec![0xFF; pages * PAGE as usize], power: usize::MAX }
    }

    /// What it holds, to be read or damaged.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// A copy that changes this many bytes, leaves the next half changed, and then fails.
    pub fn cut_after(&self, power: usize) -> Self {
        Self { power, ..self.clone() }
    }

    /// A copy with the power back on.
    pub fn restarted(&self) -> Self {
        self.cut_after(usize::MAX)
    }

    fn set(&mut self, at: usize, value: u8) -> Result<(), NorFlashErrorKind> {
        let whole =
            self.power.checked_sub(1).map(|left| self.power = left).ok_or(NorFlashErrorKind::Other);
        let changed = if whole.is_ok() { 0xFF } else { 0x5A };
        self.bytes[at] = (self.bytes[at] & !changed) | (value & changed);
        whole
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 16;
    const ERASE_SIZE: usize = PAGE as usize;

    /// From the end, so that what marks a half as whole is the last to go.
    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        (from..to).rev().try_for_each(|at| self.set(at as usize, 0xFF))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        assert!(self.bytes[offset as usize..][..bytes.len()].iter().all(|&byte| byte == 0xFF));
        (offset as usize..).zip(bytes).try_for_each(|(at, &byte)| self.set(at, byte))
    }
}
