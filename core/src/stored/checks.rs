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

/// Reads a variant of an enum only if this build has its part, so that the compiler can drop the
/// variant's parser. A missing part is reported by name from the header, before this is reached.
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
    // Comparing bits takes less code than comparing floats. The shift drops the sign, and NaN has
    // the greatest bits of all.
    floats.len() == len
        && floats.iter().all(|value| value.to_bits() << 1 <= MAX_MAGNITUDE.to_bits() << 1)
}

/// Requires a number that is safe to divide by.
#[inline(always)]
pub(crate) fn require_positive(value: f32, piece: Piece) -> Result<(), ModelError> {
    // Positive floats have the same order as their bits, which take less code to compare.
    require(
        ((1.0 / MAX_MAGNITUDE).to_bits()..=MAX_MAGNITUDE.to_bits()).contains(&value.to_bits()),
        piece,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparing_bits_agrees_with_comparing_floats() {
        let sizes = [0.0, 1e-13, 1e-12, 1.0, 1e12, 1.1e12, f32::INFINITY, f32::NAN];
        for value in sizes.into_iter().flat_map(|size| [size, -size]) {
            assert_eq!(are_moderate(Array::new(&[value]), 1), value.abs() <= 1e12, "{value}");
            let is_positive = require_positive(value, Piece::Map).is_ok();
            assert_eq!(is_positive, (1.0 / 1e12..=1e12).contains(&value), "{value}");
        }
        assert!(!are_moderate(Array::new(&[1.0]), 2));
    }
}
