//! Checksums that tell whether two models are the same, or give a frame the same signature.

use postcard::ser_flavors::Flavor;

use super::header::CrcTable;
use super::{CRC, Model};
use crate::base::size::Size;
use crate::features::View;

/// Takes serialised bytes, and keeps only their checksum.
struct Checksum(crc::Digest<'static, u32, CrcTable>);

impl Flavor for Checksum {
    type Output = u32;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u32> {
        Ok(self.0.finalize())
    }
}

impl Model<'_> {
    /// A checksum of every number that decides a frame's signature. Enrolled classes are valid
    /// under every model with the same fingerprint. It is `None` if this model cannot enrol.
    ///
    /// ```no_run
    /// # use covarium_core::Model;
    /// # fn run(old: Model, new: Model) -> Result<(), Box<dyn core::error::Error>> {
    /// let classes_survive = old.fingerprint().is_some() && old.fingerprint() == new.fingerprint();
    /// # Ok(()) }
    /// ```
    pub fn fingerprint(&self) -> Option<u32> {
        let View { size, colour, features, samples, .. } = self.header.view;
        let body = &self.body;
        let cdl = body.enrolling_classifier(&self.header.view)?;
        let sides = |size: Size| (size.width, size.height);
        let view = (sides(size), sides(samples), colour, features as u8);
        let all = (view, &body.descriptor, &cdl.coordinates, &cdl.centre, &cdl.directions);
        postcard::serialize_with_flavor(&all, Checksum(CRC.digest())).ok()
    }

    /// The checksum that [`store`](Self::store) would write.
    pub(super) fn compute_checksum(&self) -> u32 {
        let mut digest = CRC.digest();
        digest.update(&(self.stored_len() as u32).to_le_bytes());
        let version = self.format_version();
        digest.update(bytemuck::must_cast_slice(&self.header.fields(version)));
        // Neither a body nor a checksum has any way to fail.
        postcard::serialize_with_flavor(&self.body.stored(version), Checksum(digest))
            .unwrap_or_default()
    }
}
