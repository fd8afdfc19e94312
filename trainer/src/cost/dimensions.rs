//! What a model's costs depend on. All of it is known before the model is fitted.

use covarium_core::Header;
use covarium_core::classifier::Effort;

use crate::describe::settings::Embedding;

/// A model's sizes, without its contents.
#[derive(Clone, Copy, Debug)]
pub struct Dimensions {
    /// The sizes that set the workspace.
    pub header: Header,
    /// The coordinates of a CDL classifier.
    pub embedding: Embedding,
    /// The length of a CDL classifier's signature.
    pub directions: usize,
    /// The rejectors of a CDL classifier.
    pub rejectors: usize,
    /// The AIRM distances that a gallery's searches take.
    pub effort: Effort,
    /// Bytes of labels.
    pub label_bytes: usize,
    /// Bytes of enrolled classes.
    pub enrolled_bytes: usize,
}
