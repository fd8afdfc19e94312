//! The trainer's inner steps, one at a time, for experiments and for tests against other
//! implementations. Training and using a model need none of this.

pub use crate::base::subsample::spread;
pub use crate::data::framing::frame;
use crate::data::training_set::TrainingSet;
pub use crate::describe::describer::embed;
pub use crate::describe::map::FittedDescriptor;
pub use crate::describe::observations::Observations;
pub use crate::heads::pls::{Pls, Regression};
pub use crate::train::validation::hold_out;

/// A set's frames in two classes: this one, and all the others under the name `rest`.
pub fn one_against_rest(set: TrainingSet, class: usize, rest: &str) -> TrainingSet {
    let labels = vec![set.labels[class].clone(), rest.to_owned()];
    let classes = Vec::from_iter(set.frames().map(|(_, own)| usize::from(own != class)));
    set.relabelled(labels, classes)
}
