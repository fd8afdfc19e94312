//! From folders of pictures to labelled frames of one size.

mod distortion;
mod folder;
mod groups;
mod picture;
mod training_set;
mod variation;

pub use distortion::Distortion;
pub use folder::Folder;
pub use picture::Picture;
pub(crate) use training_set::FLAT_CONTRAST;
pub use training_set::TrainingSet;
