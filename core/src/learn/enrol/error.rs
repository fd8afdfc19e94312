//! What can go wrong with enrolled classes.

use super::FORMAT_VERSION;
use crate::base::limits::{MAX_ENROLLED_CLASSES, MAX_LABEL_BYTES};

/// Enrolled classes could not be opened or changed. The call has changed nothing.
///
/// ```no_run
/// # use covarium_core::{Prediction, enrol::{EnrolError, Enrolment}};
/// # fn run(mut enrolment: Enrolment, frame: Prediction) -> Result<&'static str, EnrolError> {
/// let prompt = match enrolment.learn("cork", &frame) {
///     Ok(()) => "learnt",
///     Err(EnrolError::FlatFrame) => "uncover the lens",
///     Err(EnrolError::Full { .. }) => "forget a class first",
///     Err(other) => return Err(other),
/// };
/// # Ok(prompt) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum EnrolError {
    #[error("enrolling needs a CDL model of two or more classes, without a grid")]
    UnsuitableModel,
    #[error("the store is full: it has {given} bytes and would need {needed}")]
    Full { needed: usize, given: usize },
    #[error("a class holds at most {} enrolled frames", u8::MAX)]
    TooManyFrames,
    #[error("at most {MAX_ENROLLED_CLASSES} classes can be enrolled")]
    TooManyClasses,
    #[error("a label must have 1 to {MAX_LABEL_BYTES} bytes, and no NUL")]
    Label,
    #[error("the frame is too flat to learn from: is the lens covered?")]
    FlatFrame,
    #[error("nothing is enrolled under that label")]
    NotEnrolled,
    #[error("nothing has been stored here yet")]
    Erased,
    #[error("the enrolled classes are damaged or cut short")]
    Damaged,
    #[error(
        "the enrolled classes have format version {version} and this program reads up to {FORMAT_VERSION}: update Covarium"
    )]
    NewerVersion { version: u32 },
    #[error(
        "the classes were enrolled under another descriptor: train the new model with the old one's descriptor"
    )]
    OtherDescriptor,
    #[error(
        "saving would replace stored classes that were never read: restore or erase them first"
    )]
    NotRestored,
    #[error("enrolling needs the `enrolment` feature, which this build leaves out")]
    LeftOut,
    #[error("another model classified the frame: classify it with the model that is enrolling")]
    OtherModel,
}
