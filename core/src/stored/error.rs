//! Why bytes are not a model.

use crate::base::part::Part;

/// The newest format of a model that this version reads.
pub const FORMAT_VERSION: u16 = 2;

/// The bytes are not a model that this version can run.
///
/// ```
/// use covarium_core::{Model, ModelError};
///
/// let blank_flash = [0xFF; 256];
/// assert_eq!(Model::load(&blank_flash).unwrap_err(), ModelError::Erased);
/// ```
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

/// The piece of an [invalid](ModelError::Invalid) model that is wrong. The pieces' names take flash
/// only in a firmware that prints them.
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
