//! A clustering as bytes: four magic bytes, a CRC-32 of the rest, a 16-bit version, and the fields
//! in postcard's encoding. `docs/model-format.md` has the specification.

use super::clustering::Clustering;
use crate::base::error::Error;

const MAGIC: &[u8; 4] = b"COVC";
const VERSION: u16 = 1;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

impl Clustering {
    /// The bytes to save, which [`Self::from_bytes`] reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let fields = (&self.columns, &self.scaling, &self.map, &self.centres, &self.centre_labels);
        let payload = postcard::to_extend(&fields, VERSION.to_le_bytes().to_vec())
            .expect("a vector grows as needed");
        [MAGIC, &CRC.checksum(&payload).to_le_bytes(), &payload[..]].concat()
    }

    /// Whether a file that starts with these bytes claims to be a saved clustering.
    pub fn is_saved(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// Checks and reads the bytes of a saved clustering.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (checksum, payload) =
            bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(Error::Damaged)?;
        if CRC.checksum(payload).to_le_bytes() != *checksum {
            return Err(Error::Damaged);
        }
        let (&version, body) = payload.split_first_chunk().ok_or(Error::Damaged)?;
        match u16::from_le_bytes(version) {
            0 => Err(Error::Damaged),
            1..=VERSION => Self::from_body(body).ok_or(Error::Damaged),
            _ => Err(Error::NewerVersion),
        }
    }

    fn from_body(body: &[u8]) -> Option<Self> {
        let (fields, unread) = postcard::take_from_bytes(body).ok()?;
        let (columns, scaling, map, centres, centre_labels) = fields;
        let clustering = Self { columns, scaling, map, centres, centre_labels };
        (unread.is_empty() && clustering.is_consistent()).then_some(clustering)
    }

    /// Whether the loaded parts fit together, so that assigning points cannot panic.
    fn is_consistent(&self) -> bool {
        self.map.is_consistent()
            && self.scaling.suits_width(self.map.input_width())
            && self.centres.is_consistent()
            && self.map.output_width() == self.centres.origin.len()
            && self.centre_labels.len() == self.centres.count()
            && self.count() <= self.centre_labels.len()
    }
}
