//! Errors, as codes and as text.

use core::ffi::{CStr, c_char};

use covarium_core::enrol::EnrolError;
use covarium_core::{FrameError, ModelError, SetupError};

/// The result of a call. covarium_status_message() says what each code means.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each code's message describes it")]
pub enum Status {
    COVARIUM_OK = 0,
    COVARIUM_ERROR_NULL = 1,
    COVARIUM_ERROR_MISALIGNED = 2,
    COVARIUM_ERROR_ARGUMENT = 3,
    COVARIUM_ERROR_ORDER = 4,
    COVARIUM_ERROR_TOO_SMALL = 5,
    COVARIUM_ERROR_ERASED = 6,
    COVARIUM_ERROR_NOT_A_MODEL = 7,
    COVARIUM_ERROR_TRUNCATED = 8,
    COVARIUM_ERROR_DAMAGED = 9,
    COVARIUM_ERROR_NEWER_VERSION = 10,
    COVARIUM_ERROR_LEFT_OUT = 11,
    COVARIUM_ERROR_CAMERA = 12,
    COVARIUM_ERROR_FRAME = 13,
    COVARIUM_ERROR_CANNOT_ENROL = 14,
    COVARIUM_ERROR_FLAT_FRAME = 15,
    COVARIUM_ERROR_NOT_ENROLLED = 16,
    COVARIUM_ERROR_OTHER_DESCRIPTOR = 17,
    COVARIUM_ERROR_FLASH = 18,
}

const MESSAGES: [&CStr; Status::COVARIUM_ERROR_FLASH as usize + 1] = [
    c"no error",
    c"a pointer is null",
    c"a pointer to a struct or a number is not aligned for its type",
    c"an argument is out of range",
    c"an earlier call is missing, or it failed",
    c"a buffer is too small, or a limit is reached",
    c"the memory is erased",
    c"the bytes are not a valid Covarium model",
    c"the model is cut short",
    c"the stored bytes are damaged",
    c"the stored bytes are from a newer version of Covarium",
    c"this build of the library lacks a feature that is needed",
    c"the camera's description is impossible, or does not suit the model",
    c"the bytes do not make up the camera's frame",
    c"enrolling needs a CDL model of two or more classes, without a grid",
    c"the frame is too flat to learn from",
    c"nothing is enrolled under that label",
    c"the classes were enrolled under another model's descriptor",
    c"a flash callback failed",
];

/// An error with its details, which the classifier keeps for `covarium_explain`.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Error {
    #[error("a pointer is null")]
    Null,
    #[error("a pointer is not aligned for its type")]
    Misaligned,
    #[error("{0}")]
    Argument(&'static str),
    #[error("{0}() must succeed first")]
    Order(&'static str),
    #[error("the buffer has {given} bytes and needs {needed}")]
    TooSmall { needed: usize, given: usize },
    #[error("a flash callback returned {0}")]
    Flash(i32),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Frame(#[from] FrameError),
    #[error(transparent)]
    Enrol(#[from] EnrolError),
}

impl Error {
    pub fn status(&self) -> Status {
        use Status::*;
        match self {
            Self::Null => COVARIUM_ERROR_NULL,
            Self::Misaligned => COVARIUM_ERROR_MISALIGNED,
            Self::Order(_) | Self::Enrol(EnrolError::NotRestored) => COVARIUM_ERROR_ORDER,
            Self::Argument(_) | Self::Enrol(EnrolError::Label | EnrolError::OtherModel) => {
                COVARIUM_ERROR_ARGUMENT
            }
            Self::Model(ModelError::Erased) | Self::Enrol(EnrolError::Erased) => {
                COVARIUM_ERROR_ERASED
            }
            Self::Model(ModelError::Truncated { .. }) => COVARIUM_ERROR_TRUNCATED,
            Self::Model(ModelError::Damaged) | Self::Enrol(EnrolError::Damaged) => {
                COVARIUM_ERROR_DAMAGED
            }
            Self::Model(ModelError::NewerVersion { .. })
            | Self::Enrol(EnrolError::NewerVersion { .. }) => COVARIUM_ERROR_NEWER_VERSION,
            Self::Model(ModelError::LeftOut(_))
            | Self::Setup(SetupError::LeftOut(_))
            | Self::Enrol(EnrolError::LeftOut) => COVARIUM_ERROR_LEFT_OUT,
            Self::Model(_) => COVARIUM_ERROR_NOT_A_MODEL,
            Self::Enrol(EnrolError::UnsuitableModel) => COVARIUM_ERROR_CANNOT_ENROL,
            Self::Enrol(EnrolError::FlatFrame) => COVARIUM_ERROR_FLAT_FRAME,
            Self::Enrol(EnrolError::NotEnrolled) => COVARIUM_ERROR_NOT_ENROLLED,
            Self::Enrol(EnrolError::OtherDescriptor) => COVARIUM_ERROR_OTHER_DESCRIPTOR,
            Self::TooSmall { .. }
            | Self::Setup(SetupError::WorkspaceTooSmall { .. })
            | Self::Enrol(_) => COVARIUM_ERROR_TOO_SMALL,
            Self::Setup(_) => COVARIUM_ERROR_CAMERA,
            Self::Frame(_) => COVARIUM_ERROR_FRAME,
            Self::Flash(_) => COVARIUM_ERROR_FLASH,
        }
    }
}

/// What a covarium_status_t means, as a constant string.
#[unsafe(no_mangle)]
pub extern "C" fn covarium_status_message(status: u32) -> *const c_char {
    MESSAGES.get(status as usize).unwrap_or(&c"not a Covarium status").as_ptr()
}
