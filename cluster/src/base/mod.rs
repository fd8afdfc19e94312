//! What every layer shares: the public limits, the error type and small functions of labels.
//!
//! A new way to refuse input is a variant in `error`.

pub mod error;
pub mod labels;
pub mod limits;
