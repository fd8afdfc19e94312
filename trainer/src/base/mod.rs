//! What every other layer uses: errors, limits, the count of right answers, and shared arithmetic.

pub mod error;
pub mod evaluation;
pub mod limits;
pub mod names;
pub mod pca;
pub mod resources;
pub mod softmax;
pub mod subsample;
