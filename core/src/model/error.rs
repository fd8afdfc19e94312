//! Why bytes are not a model.

use super::header::FORMAT_VERSION;
use crate::Part;
use crate::limits::MAX_MAGNITUDE;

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
    #[error("the model's {part} is malformed or past a limit")]
    Invalid { part: &'static str },
    #[error("the model needs covarium-core's `{}` feature, which this build leaves out", .0.feature())]
    LeftOut(Part),
}

pub(crate) fn require(holds: bool, part: &'static str) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Invalid { part }) }
}

pub(crate) fn require_built(part: Option<Part>) -> Result<(), ModelError> {
    part.filter(|part| !part.is_built()).map_or(Ok(()), |part| Err(ModelError::LeftOut(part)))
}

/// Requires `len` floats, none NaN or large enough to overflow a score.
#[inline(never)]
pub(crate) fn require_floats(
    floats: super::Array<f32>,
    len: usize,
    part: &'static str,
) -> Result<(), ModelError> {
    require(floats.len() == len && floats.iter().all(|value| value.abs() <= MAX_MAGNITUDE), part)
}

/// Requires a number that is safe to divide by.
pub(crate) fn require_positive(value: f32, part: &'static str) -> Result<(), ModelError> {
    require((1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&value), part)
}
