//! The trainer's inner steps, one at a time, for experiments and for tests against other
//! implementations. Training and using a model need none of this.

pub use crate::dataset::Distortion;
pub use crate::evaluate::hold_out;
pub use crate::fit::FittedDescriptor;
pub use crate::fit::pls::{Pls, Regression};
pub use crate::stages::{Observations, embed, frame};
