//! From folders of pictures to labelled frames of one size.

mod folder;
mod picture;
mod training_set;

pub use folder::Folder;
pub use picture::Picture;
pub use training_set::TrainingSet;
