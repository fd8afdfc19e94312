//! From the user's [`options`] to the [recipes](recipe) that fit a [`budget`].
//!
//! A recipe is an [`architecture`], which decides what a model costs, and an augmentation, which
//! does not. Nothing here looks at a pixel.

pub mod architecture;
pub mod budget;
pub mod method;
pub mod options;
pub mod preset;
pub mod recipe;
mod sampling;
