//! The checks that each stage makes on its own part of a model, once, as the model loads.

use serde::{Deserialize, Deserializer, de};

use super::{Array, ModelError, Piece};
use crate::base::limits::MAX_MAGNITUDE;
use crate::base::part::Parts;

/// Requires a condition, and otherwise names `piece` as invalid.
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
    floats: Array<f32>,
    len: usize,
    piece: Piece,
) -> Result<(), ModelError> {
    require(are_moderate(floats, len), piece)
}

#[inline(never)]
pub(crate) fn are_moderate(floats: Array<f32>, len: usize) -> bool {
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
