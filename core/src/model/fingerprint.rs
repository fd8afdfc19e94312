//! Telling whether two models give a frame the same signature.

use postcard::ser_flavors::Flavor;

use super::{CRC, Model};
use crate::classifier::Classifier;
use crate::{Size, View};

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
        let (view @ View { size, colour, features, samples, .. }, body) =
            (self.header.view, &self.body);
        let (Classifier::Cdl(cdl), true) = (&body.classifier, body.can_enrol(&view)) else {
            return None;
        };
        let sides = |size: Size| (size.width, size.height);
        let view = (sides(size), sides(samples), colour, features as u8);
        let all = (view, &body.descriptor, &cdl.coordinates, &cdl.centre, &cdl.directions);
        postcard::serialize_with_flavor(&all, Checksum(CRC.digest())).ok()
    }
}
