//! What a stage needs to keep its trained numbers in a model: [`Array`]s that are read in place,
//! the checks on them, and the [`ModelError`] that a failed check gives.
//!
//! Each stage defines and checks its own part of a model. The `model` module joins those parts.

mod array;
mod checks;
mod error;

pub use array::Array;
pub(crate) use checks::{
    are_moderate, if_built, require, require_built, require_floats, require_positive,
};
pub use error::{FORMAT_VERSION, ModelError, Piece};
