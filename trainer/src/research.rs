//! The trainer's inner steps, one at a time, for experiments and for tests against other
//! implementations. Training and using a model need none of this.

use crate::TrainingSet;
pub use crate::dataset::Distortion;
pub use crate::fit::FittedDescriptor;
pub use crate::fit::pls::{Pls, Regression};
pub use crate::stages::{Observations, embed, frame};
pub use crate::validation::hold_out;

/// A set's frames in two classes: this one, and all the others under the name `rest`.
pub fn one_against_rest(mut set: TrainingSet, class: usize, rest: &str) -> TrainingSet {
    set.examples.iter_mut().for_each(|example| example.class = usize::from(example.class != class));
    TrainingSet { labels: vec![set.labels[class].clone(), rest.to_owned()], ..set }
}
