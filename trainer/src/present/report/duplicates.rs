//! Pictures that a training set has more than once.

use crate::data::duplicates::exact_duplicates;
use crate::data::training_set::TrainingSet;

pub struct Duplicates {
    /// For each class, its pictures without their exact duplicates.
    pub distinct: Vec<usize>,
    /// The same picture in two classes.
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
