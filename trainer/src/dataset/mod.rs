//! From folders of pictures to labelled frames of one size.

mod allowance;
mod distortion;
pub(crate) mod dump;
mod files;
mod folder;
mod formats;
mod groups;
pub(crate) mod listing;
mod picture;
mod source;
mod text;
mod training_set;
mod upright;
mod variation;

pub use distortion::Distortion;
pub use dump::DumpError;
pub use files::is_picture;
pub use folder::Folder;
pub(crate) use folder::{check_count, is_same_name};
pub(crate) use groups::twins;
pub use picture::Picture;
pub(crate) use picture::image_of;
pub use source::{Decoding, Source};
pub(crate) use training_set::FLAT_CONTRAST;
pub use training_set::TrainingSet;
