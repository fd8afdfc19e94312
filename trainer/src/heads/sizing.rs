//! What a head tells the planner about itself, so that the planner need not know which head it is.

use covarium_core::classifier::ClassifierKind;

/// How a head is sized within a budget.
#[derive(Debug)]
pub struct Sizing {
    /// The kind of classifier that it is stored as.
    pub classifier: ClassifierKind,
    /// Whether it stores training frames. It then cannot use augmented images or an embedding of
    /// its choice, is as large as its set unless a limit is given, and has no preset by default.
    pub stores_frames: bool,
    /// What a budget is spent on once the dimension is chosen, the most useful first.
    pub growth: &'static [Growth],
    /// The largest dimension that is worth having under a flash limit, if there is one.
    pub max_dim_in_limited_flash: Option<usize>,
    /// Whether spare cycles should buy more than the usual number of samples.
    pub gains_from_samples: bool,
}

/// One setting that grows as far as the budget allows.
#[derive(Clone, Copy, Debug)]
pub enum Growth {
    /// The references of each class, up to this many.
    References(usize),
    /// The directions of the signature.
    Directions,
    /// The sampled pixels.
    Samples,
}
