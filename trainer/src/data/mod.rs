//! From files to labelled frames of one size.
//!
//! A [`folder`] lists [sources](source): [pictures](picture), or the frames of [dumps](dump).
//! [`loading`] reads them into a [training set](training_set), whose frames fall into [`groups`]
//! that stay together in the [`folds`] of cross-validation. [`augmentation`] adds varied images.
//! A new kind of file is a variant of the content of a `Source`.

mod allowance;
pub mod augmentation;
pub mod distortion;
pub mod dump;
pub mod duplicates;
pub mod files;
pub mod folder;
pub mod folds;
mod formats;
mod frame_size;
pub mod framing;
mod groups;
pub mod listing;
pub mod loading;
pub mod outliers;
pub mod picture;
pub mod source;
mod text;
pub mod training_set;
