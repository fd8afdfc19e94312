//! Splitting examples for cross-validation.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::TrainingSet;

/// Folds of the search's trials.
pub const TRIAL_FOLDS: usize = 5;

/// The least say that the pictures as they were given have, however many distorted copies there
/// are.
const ORIGINAL_SHARE: f32 = 0.25;

/// Each example's class and fold.
#[derive(Clone, Debug)]
pub struct Folds {
    pub count: usize,
    pub class_count: usize,
    /// The examples in a row that are cells of one frame.
    pub cells: usize,
    pub classes: Vec<usize>,
    pub is_copy: Vec<bool>,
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
        let (mut of_example, mut totals) = (vec![None; set.count()], vec![0; count]);
        for groups in groups_of_class.into_iter().filter(|groups| groups.len() > 1) {
            let mut groups: Vec<_> = groups.into_values().collect();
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
        let is_copy = set.examples.iter().map(|example| example.is_copy()).collect();
        Self { count, cells: 1, class_count: set.labels.len(), classes, is_copy, of_example }
    }

    /// The same, with this many examples in place of each frame.
    pub fn of_cells(self, cells: usize) -> Self {
        fn repeated<T: Clone>(values: Vec<T>, times: usize) -> Vec<T> {
            values.into_iter().flat_map(|value| std::iter::repeat_n(value, times)).collect()
        }
        Self {
            cells,
            classes: repeated(self.classes, cells),
            is_copy: repeated(self.is_copy, cells),
            of_example: repeated(self.of_example, cells),
            ..self
        }
    }

    /// The examples that `fold` holds out. Past the last fold there are none.
    pub fn held_out(&self, fold: usize) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(move |&index| self.of_example[index] == Some(fold))
    }

    /// Those of every fold in turn.
    pub fn all_held_out(&self) -> impl Iterator<Item = usize> {
        (0..self.count).flat_map(|fold| self.held_out(fold))
    }

    /// For each class, the examples that `fold` trains on. Past the last fold, these are all.
    pub fn training(&self, fold: usize) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.class_count];
        for (index, &class) in self
            .classes
            .iter()
            .enumerate()
            .filter(|(index, _)| self.of_example[*index] != Some(fold))
        {
            members[class].push(index);
        }
        members
    }

    /// Weights that sum to 1 over what `fold` trains on, and give every class the same say.
    pub fn weights(&self, fold: usize) -> Vec<f32> {
        let (members, mut weights) = (self.training(fold), vec![0.0; self.classes.len()]);
        let present = members.iter().filter(|members| !members.is_empty()).count();
        for members in members {
            let distorted = members.iter().filter(|&&index| self.is_copy[index]).count() as f32;
            let originals = members.len() as f32 - distorted;
            let original_share = if distorted == 0.0 {
                1.0
            } else {
                (originals / members.len() as f32).clamp(ORIGINAL_SHARE, 0.5)
            };
            for index in members {
                let share = if self.is_copy[index] {
                    (1.0 - original_share) / distorted
                } else {
                    original_share / originals
                };
                weights[index] = share / present as f32;
            }
        }
        weights
    }
}
