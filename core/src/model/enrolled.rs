//! Enrolled classes as bytes. Each class is a record of its label's length, its number of frames,
//! the label, a NUL and the frames' signatures.

use serde::{Deserialize, Serialize};

use crate::base::limits::MAX_ENROLLED_CLASSES;
use crate::classifier::SIGNATURE_LEN;

/// Bytes that each enrolled frame takes.
pub const FRAME_BYTES: usize = SIGNATURE_LEN;
/// Bytes in a class's record besides its label and frames.
pub(crate) const RECORD_BYTES: usize = 3;

/// Enrolled classes, in a model or in an `Enrolment`.
///
/// ```no_run
/// # use covarium_core::enrol::Enrolment;
/// # fn run(enrolment: Enrolment) -> Result<(), Box<dyn core::error::Error>> {
/// for class in enrolment.enrolled().classes() {
///     println!("{} was taught from {} frames", class.label, class.frames.len());
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Enrolled<'a>(#[serde(serialize_with = "as_bytes")] pub(crate) &'a [u8]);

fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// One enrolled class.
#[derive(Clone, Copy, Debug)]
pub struct EnrolledClass<'a> {
    /// The class's name.
    pub label: &'a str,
    /// The signature of each frame that the class was taught from.
    pub frames: &'a [[u8; FRAME_BYTES]],
}

impl EnrolledClass<'_> {
    pub(crate) const fn stored_len(&self) -> usize {
        RECORD_BYTES + self.label.len() + self.frames.len() * FRAME_BYTES
    }
}

impl<'a> Enrolled<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Option<Self> {
        Some(Self(bytes)).filter(Self::is_valid)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let classes = self.classes().take(MAX_ENROLLED_CLASSES);
        let classes = classes.filter(|class| class.label.bytes().all(|byte| byte != 0));
        classes.map(|class| class.stored_len()).sum::<usize>() == self.0.len()
    }

    /// Whether no class is enrolled.
    pub const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The number of bytes that the classes take.
    pub const fn stored_len(&self) -> usize {
        self.0.len()
    }

    /// The classes, in the order in which they were first taught.
    pub fn classes(&self) -> impl Iterator<Item = EnrolledClass<'a>> + Clone + use<'a> {
        let mut bytes = self.0;
        core::iter::from_fn(move || {
            let (&[label_len @ 1..=u8::MAX, count @ 1..=u8::MAX], rest) =
                bytes.split_first_chunk()?
            else {
                return None;
            };
            let (label, [0, rest @ ..]) = rest.split_at_checked(label_len.into())? else {
                return None;
            };
            let (frames, rest) = rest.split_at_checked(usize::from(count) * FRAME_BYTES)?;
            bytes = rest;
            Some(EnrolledClass { label: str::from_utf8(label).ok()?, frames: frames.as_chunks().0 })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_records_are_valid() {
        let record = [&[3, 2], &b"oak\0"[..], &[7; 2 * FRAME_BYTES]].concat();
        let class = Enrolled::new(&record).unwrap().classes().next().unwrap();
        assert_eq!(class.label, "oak");
        assert_eq!(class.frames, [[7; FRAME_BYTES]; 2]);
        assert!((1..record.len()).all(|len| Enrolled::new(&record[..len]).is_none()));
    }
}
