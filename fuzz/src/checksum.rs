//! Repairs the checksum of changed bytes, so that they reach the checks that follow it.

/// Rewrites the length and the checksum of a model or of enrolled classes, at the places that
/// `docs/model-format.md` specifies.
pub fn repair_length_and_checksum(bytes: &mut [u8]) {
    if let len @ 12.. = bytes.len() {
        bytes[8..12].copy_from_slice(&(len as u32).to_le_bytes());
        repair_checksum(bytes);
    }
}

/// Rewrites only the checksum, which a stored clustering has in the same place as a model.
pub fn repair_checksum(bytes: &mut [u8]) {
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes[8..]);
    bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
}
