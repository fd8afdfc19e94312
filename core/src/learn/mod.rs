//! Learning on the device, from the predictions of a pipeline.
//!
//! - [`enrol`] adds classes to a trained model, and keeps them in flash.
//! - [`normal`] makes a model of one class with no trainer at all.

pub mod enrol;
pub mod normal;
