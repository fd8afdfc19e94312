//! Pictures that a training set has more than once.

use crate::data::duplicates::exact_duplicates;
use crate::data::training_set::TrainingSet;

pub struct Duplicates {
    /// For each class, the number of its pictures, not counting exact duplicates.
    pub distinct: Vec<usize>,
    /// Pairs of pictures that are identical but lie in different classes.
    pub conflicts: Vec<[usize; 2]>,
}

impl Duplicates {
    pub fn new(set: &TrainingSet) -> Self {
        let mut duplicates = Self { distinct: set.class_sizes(), conflicts: Vec::new() };
        for pair in exact_duplicates(set.frames().map(|(frame, _)| frame)) {
            match pair.map(|picture| set.examples[picture].class) {
                [earlier, later] if earlier == later => duplicates.distinct[later] -= 1,
                _ => duplicates.conflicts.push(pair),
            }
        }
        duplicates
    }
}
