//! Telling whether two models give a frame the same signature.

use postcard::ser_flavors::Flavor;

use super::{CRC, Model};
use crate::base::size::Size;
use crate::features::View;

struct Checksum(crc::Digest<'static, u32>);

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
    /// A checksum of all that lies between a frame and its signature's coordinates. Enrolled classes are valid
    /// under every model with the same one. `None` if this model cannot have any.
    pub fn fingerprint(&self) -> Option<u32> {
        let View { size, colour, features, samples, .. } = self.header.view;
        let body = &self.body;
        let cdl = body.enrolling_head(&self.header.view)?;
        let sides = |size: Size| (size.width, size.height);
        let view = (sides(size), sides(samples), colour, features as u8);
        let all = (view, &body.descriptor, &cdl.coordinates, &cdl.centre, &cdl.directions);
        postcard::serialize_with_flavor(&all, Checksum(CRC.digest())).ok()
    }

    /// The checksum that [`store`](Self::store) would write.
    pub(super) fn compute_checksum(&self) -> u32 {
        let mut digest = CRC.digest();
        digest.update(&(self.stored_len() as u32).to_le_bytes());
        digest.update(bytemuck::must_cast_slice(&self.header.fields()));
        // Neither a body nor a checksum has any way to fail.
        postcard::serialize_with_flavor(&self.body, Checksum(digest)).unwrap_or_default()
    }
}
