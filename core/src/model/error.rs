//! Why bytes are not a model.

use serde::{Deserialize, Deserializer, de};

use super::header::FORMAT_VERSION;
use crate::limits::MAX_MAGNITUDE;
use crate::{Part, Parts};

/// The bytes are not a model that this version can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ModelError {
    #[error("the memory is erased: write a model to it")]
    Erased,
    #[error("this is not a Covarium model")]
    NotAModel,
    #[error("the model is cut short: it has {given} bytes and needs {needed}")]
    Truncated { needed: usize, given: usize },
    #[error("the model is damaged, as its checksum is wrong: write it again")]
    Damaged,
    #[error(
        "the model has format version {version} and this program reads up to {FORMAT_VERSION}: update Covarium"
    )]
    NewerVersion { version: u16 },
    #[error("the model's {0} is malformed or past a limit")]
    Invalid(Piece),
    #[error("the model needs the `{}` feature, which this build leaves out", .0.feature())]
    LeftOut(Part),
}

/// What is wrong in an [invalid](ModelError::Invalid) model. Its name takes flash only if it is
/// printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Piece {
    #[error("header")]
    Header,
    #[error("body")]
    Body,
    #[error("length")]
    Length,
    #[error("frame size")]
    FrameSize,
    #[error("grid")]
    Grid,
    #[error("map's size")]
    MapSize,
    #[error("map")]
    Map,
    #[error("regulariser")]
    Regulariser,
    #[error("number of classes")]
    ClassCount,
    #[error("number of references")]
    ReferenceCount,
    #[error("list of labels")]
    Labels,
    #[error("classifier")]
    Classifier,
    #[error("measure of novelty")]
    Novelty,
    #[error("pooling")]
    Pooling,
    #[error("list of enrolled classes")]
    Enrolled,
}

pub(crate) fn require(holds: bool, piece: Piece) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Invalid(piece)) }
}

pub(crate) fn require_built(parts: Parts) -> Result<(), ModelError> {
    parts.left_out().map_or(Ok(()), |part| Err(ModelError::LeftOut(part)))
}

/// Reads a variant only if its part is built, so that its parser can be
/// dropped. The header has named the part before the body is read.
pub(crate) fn if_built<'de, const IS_BUILT: bool, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    if IS_BUILT { T::deserialize(deserializer) } else { Err(de::Error::custom("left out")) }
}

/// Requires `len` floats, none NaN or large enough to overflow a score.
#[inline(always)]
pub(crate) fn require_floats(
    floats: super::Array<f32>,
    len: usize,
    piece: Piece,
) -> Result<(), ModelError> {
    require(are_moderate(floats, len), piece)
}

#[inline(never)]
pub(crate) fn are_moderate(floats: super::Array<f32>, len: usize) -> bool {
    // Floats arrive as bytes, so their bits take less code to compare. NaN's are the greatest.
    floats.len() == len
        && floats.iter().all(|value| value.to_bits() << 1 <= MAX_MAGNITUDE.to_bits() << 1)
}

/// Requires a number that is safe to divide by.
#[inline(always)]
pub(crate) fn require_positive(value: f32, piece: Piece) -> Result<(), ModelError> {
    // Positive floats are in the order of their bits, which take less code to compare.
    require(
        ((1.0 / MAX_MAGNITUDE).to_bits()..=MAX_MAGNITUDE.to_bits()).contains(&value.to_bits()),
        piece,
    )
}
