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
    /// `None` for a spare example, or for the only group of a class. Those are always trained on.
    pub of_example: Vec<Option<usize>>,
    /// Whether each example is set aside to fit a map to, and so says nothing about later frames.
    pub is_spare: Vec<bool>,
}

impl Folds {
    /// Cuts each class into runs of consecutive groups, one for each fold.
    ///
    /// Frames that were taken one after another are alike, while a deployed model sees only later
    /// ones. So a frame is held out together with its neighbours.
    pub fn new(set: &TrainingSet, count: usize, seed: u64) -> Self {
        Self::dealing(set, count, seed, |groups| runs(groups, count))
    }

    /// Deals out groups at random, as is right only if they are independent of each other.
    pub fn shuffled(set: &TrainingSet, count: usize, seed: u64) -> Self {
        Self::dealing(set, count, seed, |groups| groups)
    }

    /// Deals out the batches that `join` makes of each class's groups, so that each fold gets its
    /// share of every class.
    fn dealing(
        set: &TrainingSet,
        count: usize,
        seed: u64,
        join: impl Fn(Vec<Vec<usize>>) -> Vec<Vec<usize>>,
    ) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut groups_of_class = vec![BTreeMap::<usize, Vec<usize>>::new(); set.labels.len()];
        for (index, example) in set.examples.iter().enumerate() {
            groups_of_class[example.class].entry(example.group).or_default().push(index);
        }
        let mut of_example = vec![None; set.count()];
        let mut totals = vec![0; count];
        for groups in groups_of_class.into_iter().filter(|groups| groups.len() > 1) {
            let mut batches = join(groups.into_values().collect());
            batches.shuffle(&mut rng);
            let mut sizes = vec![0; count];
            for members in batches {
                let fold = (0..count).min_by_key(|&fold| (sizes[fold], totals[fold])).unwrap_or(0);
                sizes[fold] += members.len();
                totals[fold] += members.len();
                members.into_iter().for_each(|index| of_example[index] = Some(fold));
            }
        }
        let classes = set.examples.iter().map(|example| example.class).collect();
        let is_augmented = set.examples.iter().map(|example| example.is_augmented()).collect();
        Self {
            count,
            cells: 1,
            class_count: set.labels.len(),
            classes,
            is_augmented,
            of_example,
            is_spare: vec![false; set.count()],
        }
    }

    /// The folds of `examples` independent examples of one class.
    pub fn of_independent(examples: usize, count: usize) -> Self {
        Self {
            count,
            class_count: 1,
            cells: 1,
            classes: vec![0; examples],
            is_augmented: vec![false; examples],
            of_example: (0..examples).map(|example| Some(example % count)).collect(),
            is_spare: vec![false; examples],
        }
    }

    /// The folds of some of the examples.
    pub fn select(&self, examples: &[usize]) -> Self {
        Self {
            cells: 1,
            classes: examples.iter().map(|&it| self.classes[it]).collect(),
            is_augmented: examples.iter().map(|&it| self.is_augmented[it]).collect(),
            of_example: examples.iter().map(|&it| self.of_example[it]).collect(),
            is_spare: examples.iter().map(|&it| self.is_spare[it]).collect(),
            ..*self
        }
    }

    /// Whether an example can stand for a later frame: it is neither augmented nor spare.
    pub fn is_frame(&self, example: usize) -> bool {
        !self.is_augmented[example] && !self.is_spare[example]
    }

    /// Of a value for each example, those of the examples that stand for later frames.
    pub fn of_frames(&self, values: &[f32]) -> Vec<f32> {
        (0..values.len()).filter(|&it| self.is_frame(it)).map(|it| values[it]).collect()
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
            is_spare: repeated(self.is_spare, cells),
            ..self
        }
    }

    /// The same folds but the last, whose examples become spare.
    pub fn sparing_last(mut self) -> Self {
        self.count -= 1;
        self.is_spare = self.of_example.iter().map(|&fold| fold == Some(self.count)).collect();
        self.of_example.iter_mut().for_each(|fold| *fold = fold.filter(|&fold| fold < self.count));
        self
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
            let original_share = if augmented == 0.0 || originals == 0.0 {
                originals.min(1.0)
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

/// A value for each fold and last for the final fit, or one value that serves them all.
#[derive(Clone, Debug)]
pub struct ByFold<T>(Vec<T>);

impl<T> ByFold<T> {
    pub fn shared(value: T) -> Self {
        Self(vec![value])
    }

    pub fn is_shared(&self) -> bool {
        self.0.len() == 1
    }

    pub fn of(&self, fold: usize) -> &T {
        self.0.get(fold).unwrap_or(self.of_final_fit())
    }

    pub fn of_final_fit(&self) -> &T {
        &self.0[self.0.len() - 1]
    }

    /// The distinct values.
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub fn map<'s, U>(&'s self, convert: impl FnMut(&'s T) -> U) -> ByFold<U> {
        ByFold(self.0.iter().map(convert).collect())
    }
}

/// The values must be one for each fold and one more, or else only one.
impl<T> From<Vec<T>> for ByFold<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

/// Joins consecutive groups into `count` runs of about equal size, or leaves fewer groups as they
/// are.
fn runs(groups: Vec<Vec<usize>>, count: usize) -> Vec<Vec<usize>> {
    let mut examples_left: usize = groups.iter().map(Vec::len).sum();
    let mut groups = groups.into_iter().peekable();
    let mut runs = Vec::new();
    for runs_left in (1..=count.min(groups.len())).rev() {
        let mut run = groups.next().unwrap_or_default();
        // A group joins the run if most of it falls within the run's share.
        let fits = |run: &[usize], next: &[usize]| {
            (2 * run.len() + next.len()) * runs_left <= 2 * examples_left
        };
        while groups.len() >= runs_left
            && let Some(next) = groups.next_if(|next| fits(&run, next))
        {
            run.extend(next);
        }
        examples_left -= run.len();
        runs.push(run);
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::runs;

    fn sizes_of_runs(group_sizes: &[usize], count: usize) -> Vec<usize> {
        let mut examples = 0..;
        let groups = group_sizes.iter().map(|&size| examples.by_ref().take(size).collect());
        let runs = runs(groups.collect(), count);
        assert!(runs.concat().into_iter().eq(0..group_sizes.iter().sum()));
        runs.iter().map(Vec::len).collect()
    }

    #[test]
    fn runs_are_consecutive_and_as_even_as_the_groups_allow() {
        assert_eq!(sizes_of_runs(&[1; 20], 5), [4; 5]);
        assert_eq!(sizes_of_runs(&[30, 1, 1, 1, 1], 3), [30, 2, 2]);
        assert_eq!(sizes_of_runs(&[1, 1, 1, 30], 3), [2, 1, 30]);
        assert_eq!(sizes_of_runs(&[7, 2], 5), [7, 2]);
    }
}
