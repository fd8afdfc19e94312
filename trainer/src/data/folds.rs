//! Splitting examples for cross-validation.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::training_set::TrainingSet;

/// The number of folds, unless a job has a reason for another.
pub const USUAL_FOLDS: usize = 5;

/// The least weight of the frames as they were given, however many augmented images there are.
const MIN_ORIGINAL_SHARE: f32 = 0.25;

/// Each example's class and fold.
///
/// Fold number `count`, one past the last, holds nothing out: it is the final fit.
#[derive(Clone, Debug)]
pub struct Folds {
    pub count: usize,
    pub class_count: usize,
    /// How many consecutive examples are cells of one frame.
    pub cells: usize,
    pub classes: Vec<usize>,
    pub is_augmented: Vec<bool>,
    /// `None` for the only group of a class, which is always trained on.
    pub of_example: Vec<Option<usize>>,
}

impl Folds {
    /// Deals out whole groups, so that each fold gets its share of every class.
    pub fn new(set: &TrainingSet, count: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut groups_of_class = vec![BTreeMap::<usize, Vec<usize>>::new(); set.labels.len()];
        for (index, example) in set.examples.iter().enumerate() {
            groups_of_class[example.class].entry(example.group).or_default().push(index);
        }
        let mut of_example = vec![None; set.count()];
        let mut totals = vec![0; count];
        for groups in groups_of_class.into_iter().filter(|groups| groups.len() > 1) {
            let mut groups = Vec::from_iter(groups.into_values());
            groups.shuffle(&mut rng);
            let mut sizes = vec![0; count];
            for members in groups {
                let fold = (0..count).min_by_key(|&fold| (sizes[fold], totals[fold])).unwrap_or(0);
                sizes[fold] += members.len();
                totals[fold] += members.len();
                members.into_iter().for_each(|index| of_example[index] = Some(fold));
            }
        }
        let classes = set.examples.iter().map(|example| example.class).collect();
        let is_augmented = set.examples.iter().map(|example| example.is_augmented()).collect();
        Self { count, cells: 1, class_count: set.labels.len(), classes, is_augmented, of_example }
    }

    /// The same folds, with this many examples in place of each frame.
    pub fn of_cells(self, cells: usize) -> Self {
        fn repeated<T: Clone>(values: Vec<T>, times: usize) -> Vec<T> {
            values.into_iter().flat_map(|value| std::iter::repeat_n(value, times)).collect()
        }
        Self {
            cells,
            classes: repeated(self.classes, cells),
            is_augmented: repeated(self.is_augmented, cells),
            of_example: repeated(self.of_example, cells),
            ..self
        }
    }

    /// The folds that hold something out.
    pub fn filled(&self) -> Vec<usize> {
        (0..self.count).filter(|&fold| !self.held_out(fold).is_empty()).collect()
    }

    /// The examples that `fold` holds out.
    pub fn held_out(&self, fold: usize) -> Vec<usize> {
        (0..self.classes.len()).filter(|&index| self.of_example[index] == Some(fold)).collect()
    }

    /// For each class, the examples that `fold` trains on.
    pub fn training(&self, fold: usize) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.class_count];
        for (index, &class) in self.classes.iter().enumerate() {
            if self.of_example[index] != Some(fold) {
                members[class].push(index);
            }
        }
        members
    }

    /// A weight for each example, summing to 1 over what `fold` trains on. Classes are weighted
    /// equally, so a small class is not ignored.
    pub fn weights(&self, fold: usize) -> Vec<f32> {
        let members = self.training(fold);
        let present_classes = members.iter().filter(|members| !members.is_empty()).count();
        let mut weights = vec![0.0; self.classes.len()];
        for members in members {
            let augmented =
                members.iter().filter(|&&index| self.is_augmented[index]).count() as f32;
            let originals = members.len() as f32 - augmented;
            let original_share = if augmented == 0.0 {
                1.0
            } else {
                (originals / members.len() as f32).clamp(MIN_ORIGINAL_SHARE, 0.5)
            };
            for index in members {
                let share = if self.is_augmented[index] {
                    (1.0 - original_share) / augmented
                } else {
                    original_share / originals
                };
                weights[index] = share / present_classes as f32;
            }
        }
        weights
    }
}
