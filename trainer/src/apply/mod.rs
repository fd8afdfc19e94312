//! Using a finished model, through the device's own code: predicting, evaluating and enrolling.

pub mod enrol;
pub mod evaluate;
pub mod predict;
