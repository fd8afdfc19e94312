//! Pictures that a training set has more than once.

use crate::TrainingSet;
use crate::dataset::twins;

pub struct Copies {
    /// For each class, its pictures without their exact copies.
    pub distinct: Vec<usize>,
    /// The same picture in two classes.
    pub twins: Vec<[usize; 2]>,
}

impl Copies {
    pub fn new(set: &TrainingSet) -> Self {
        let mut copies = Self { distinct: vec![0; set.labels.len()], twins: Vec::new() };
        let class = |picture: usize| set.examples[picture].class;
        for (picture, twin) in twins(set.frames().map(|(frame, _)| frame)).enumerate() {
            if twin.is_none_or(|twin| class(twin) != class(picture)) {
                copies.distinct[class(picture)] += 1;
                copies.twins.extend(twin.map(|twin| [twin, picture]));
            }
        }
        copies
    }
}
