//! The words in front of stored classes, which say whether they are whole and whose they are.

use super::EnrolError;
use crate::base::slices::Slice;
use crate::model::{CRC, Enrolled};

/// The newest format of enrolled classes that this version reads.
pub const FORMAT_VERSION: u32 = 1;
pub(super) const MAGIC: u32 = u32::from_le_bytes(*b"COVE");
/// Words before the records: magic, checksum, length, version and the descriptor's fingerprint.
type Head = [[u8; 4]; 5];
pub(super) const HEAD_BYTES: usize = size_of::<Head>();
/// The checksum covers everything from here on.
pub(super) const CHECKED_FROM: usize = 8;

/// Writes the head at the start of `classes`, in front of the records that are already there.
pub(super) fn write(classes: &mut [u8], fingerprint: u32) {
    let len = classes.len() as u32;
    let head = |checksum| [MAGIC, checksum, len, FORMAT_VERSION, fingerprint];
    classes.copy_in(bytemuck::must_cast_slice(&head(0)));
    let checksum = CRC.checksum(classes.part(CHECKED_FROM..));
    classes.copy_in(bytemuck::must_cast_slice(&head(checksum)));
}

/// The stored classes at the start of `region`, if they are whole and were enrolled under this
/// fingerprint.
pub(super) fn checked(region: &[u8], fingerprint: u32) -> Result<&[u8], EnrolError> {
    let stored = Stored::parse(region)?;
    let bytes = region.get(..stored.len).ok_or(EnrolError::Damaged)?;
    stored.check(fingerprint, CRC.checksum(bytes.part(CHECKED_FROM..)))?;
    Enrolled::new(bytes.part(HEAD_BYTES..)).ok_or(EnrolError::Damaged)?;
    Ok(bytes)
}

/// What the head of stored classes says.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub checksum: u32,
    pub len: usize,
    version: u32,
    fingerprint: u32,
}

impl Stored {
    pub fn parse(bytes: &[u8]) -> Result<Self, EnrolError> {
        let head: Head =
            bytemuck::must_cast(*bytes.first_chunk::<HEAD_BYTES>().ok_or(EnrolError::Damaged)?);
        match head.map(u32::from_le_bytes) {
            [MAGIC, checksum, len, version @ 1..=u32::MAX, fingerprint]
                if len as usize >= HEAD_BYTES =>
            {
                Ok(Self { checksum, len: len as usize, version, fingerprint })
            }
            [0 | u32::MAX, ..] => Err(EnrolError::Erased),
            _ => Err(EnrolError::Damaged),
        }
    }

    /// The checksum comes first, so that damage does not pass for another version or descriptor.
    pub fn check(&self, fingerprint: u32, checksum: u32) -> Result<(), EnrolError> {
        if checksum != self.checksum {
            Err(EnrolError::Damaged)
        } else if self.version > FORMAT_VERSION {
            Err(EnrolError::NewerVersion { version: self.version })
        } else if self.fingerprint != fingerprint {
            Err(EnrolError::OtherDescriptor)
        } else {
            Ok(())
        }
    }
}
