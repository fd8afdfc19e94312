//! Pictures that a training set has more than once.

use std::collections::HashMap;

use crate::TrainingSet;

pub struct Copies {
    /// For each class, its pictures without their exact copies.
    pub distinct: Vec<usize>,
    /// The same picture in two classes.
    pub twins: Vec<[usize; 2]>,
}

impl Copies {
    pub fn new(set: &TrainingSet) -> Self {
        let (mut latest, mut copies) =
            (HashMap::new(), Self { distinct: vec![0; set.labels.len()], twins: Vec::new() });
        for (picture, (frame, class)) in set.frames().enumerate() {
            let earlier = latest.insert(frame, (picture, class));
            if earlier.is_none_or(|(_, other)| other != class) {
                copies.distinct[class] += 1;
                copies.twins.extend(earlier.map(|(twin, _)| [twin, picture]));
            }
        }
        copies
    }
}
