//! The confusion matrix, and which wrong guesses may really be wrong labels.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use covarium_core::Model;

use crate::base::evaluation::{Attempt, Evaluation};
use crate::base::names::is_same_name;
use crate::data::folder::Folder;

/// For a model of one class, all other classes are joined into one with this number and name.
const OTHER_CLASS: usize = 1;
const OTHER_CLASS_NAME: &str = "anything else";
/// A wrong guess casts doubt on the label if its confidence reaches this quantile of the right
/// guesses of the same class. The threshold is kept within the two bounds below.
const SUSPECT_QUANTILE: f32 = 0.25;
const MIN_SUSPECT_THRESHOLD: f32 = 0.8;
const MAX_SUSPECT_THRESHOLD: f32 = 0.95;
/// A model that is less accurate than this cannot judge labels.
const MIN_ACCURACY_TO_JUDGE: f64 = 0.75;

/// An evaluation, counted by class. Every class number here is an index into `names`.
pub struct Tally<'a> {
    /// The model's classes, then those that only the folder has.
    pub names: Vec<&'a str>,
    /// The number of classes that the model has, which come first in `names`.
    pub taught_classes: usize,
    /// Whether the model only tells its one class from [`OTHER_CLASS`].
    pub is_one_class: bool,
    /// The class number of each of the folder's classes.
    pub class_numbers: Vec<usize>,
    /// Every attempt, renumbered so that its class and its guess can be compared.
    pub all: Evaluation,
    /// The attempts at pictures of the model's own classes.
    pub taught: Evaluation,
    /// The confusion matrix: a row for each true class, and a column for each guess.
    pub counts: Vec<Vec<usize>>,
    /// Wrong guesses so confident that the label is probably at fault, the most confident first.
    pub suspects: Vec<Attempt>,
    /// The other wrong guesses, the most confident first.
    pub mistakes: Vec<Attempt>,
}

impl<'a> Tally<'a> {
    pub fn new(model: &Model<'a>, folder: &'a Folder, evaluation: &Evaluation) -> Self {
        let is_one_class = model.header().is_one_class();
        let mut names = Vec::from_iter(model.labels());
        let taught_classes = names.len();
        let mut class_numbers =
            Vec::from_iter(folder.labels.iter().map(|label| find_or_add(&mut names, label)));
        if is_one_class {
            names.splice(OTHER_CLASS.., [OTHER_CLASS_NAME]);
            class_numbers.iter_mut().for_each(|class| *class = OTHER_CLASS.min(*class));
        }

        let renumbered = |attempt: &Attempt| {
            let class = class_numbers[attempt.class];
            // An untaught picture that is rightly unknown goes on the diagonal.
            let guess = match attempt.is_right {
                true => class,
                false if is_one_class => OTHER_CLASS - class,
                false => attempt.guess,
            };
            Attempt { class, guess, ..*attempt }
        };
        let all = Evaluation::from_iter(evaluation.attempts.iter().map(renumbered));
        let taught = all.filter(|attempt| attempt.class < taught_classes);
        let mut counts = vec![vec![0; names.len()]; names.len()];
        for attempt in &all.attempts {
            counts[attempt.class][attempt.guess] += 1;
        }

        let can_judge_labels = !is_one_class && taught.accuracy() >= Some(MIN_ACCURACY_TO_JUDGE);
        let thresholds = suspect_thresholds(&all, names.len());
        let mut wrong = all.filter(|attempt| !attempt.is_right).attempts;
        sort_most_confident_first(&mut wrong);
        let (suspects, mistakes) = wrong.into_iter().partition(|attempt| {
            can_judge_labels
                && attempt.is_known
                && attempt.class < taught_classes
                && attempt.confidence >= thresholds[attempt.guess]
        });
        Self {
            names,
            taught_classes,
            is_one_class,
            class_numbers,
            all,
            taught,
            counts,
            suspects,
            mistakes,
        }
    }

    /// Keeps only these pictures as suspects. The other suspects become ordinary mistakes.
    pub fn retain_suspects(&mut self, pictures: &HashSet<usize>) {
        let cleared = self.suspects.extract_if(.., |attempt| !pictures.contains(&attempt.picture));
        self.mistakes.extend(cleared);
        sort_most_confident_first(&mut self.mistakes);
    }

    fn wrong_attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.mistakes.iter().chain(&self.suspects)
    }

    /// The pictures that were guessed wrong.
    pub fn wrong_pictures(&self) -> HashSet<usize> {
        self.wrong_attempts().map(|attempt| attempt.picture).collect()
    }

    /// The number of pictures of a class.
    pub fn pictures(&self, class: usize) -> usize {
        self.counts[class].iter().sum()
    }

    /// The number of pictures that were taken for a class.
    fn guesses(&self, class: usize) -> usize {
        self.counts.iter().map(|row| row[class]).sum()
    }

    /// The share of a class's pictures that were guessed right.
    pub fn recall(&self, class: usize) -> Option<f32> {
        share(self.counts[class][class], self.pictures(class))
    }

    /// The share of the guesses of a class that were right.
    pub fn precision(&self, class: usize) -> Option<f32> {
        share(self.counts[class][class], self.guesses(class))
    }

    /// The classes that have pictures or were guessed.
    pub fn classes(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&class| self.pictures(class) + self.guesses(class) > 0)
    }

    /// Each pair of classes with the number of mistakes between them, the most confused first.
    pub fn confusions(&self) -> Vec<([usize; 2], usize)> {
        let mut pairs = HashMap::new();
        for &Attempt { class, guess, .. } in self.wrong_attempts() {
            *pairs.entry([class.min(guess), class.max(guess)]).or_insert(0) += 1;
        }
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_key(|&(pair, count)| (Reverse(count), pair));
        pairs
    }

    /// Up to `max` classes in numerical order, chosen from the most confused down.
    pub fn most_confused(&self, max: usize) -> Vec<usize> {
        let confused = self.confusions().into_iter().flat_map(|(pair, _)| pair);
        let mut seen = HashSet::new();
        let distinct = confused.chain(self.classes()).filter(|&class| seen.insert(class));
        let mut classes = Vec::from_iter(distinct.take(max));
        classes.sort_unstable();
        classes
    }
}

/// The index of `label` in `names`, to which it is added if it is missing.
fn find_or_add<'a>(names: &mut Vec<&'a str>, label: &'a str) -> usize {
    names.iter().position(|name| is_same_name(name, label)).unwrap_or_else(|| {
        names.push(label);
        names.len() - 1
    })
}

fn sort_most_confident_first(attempts: &mut [Attempt]) {
    attempts.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
}

/// For each class, the confidence from which a wrong guess of that class casts doubt on the label.
fn suspect_thresholds(evaluation: &Evaluation, classes: usize) -> Vec<f32> {
    let mut right_confidences = vec![Vec::new(); classes];
    for attempt in evaluation.attempts.iter().filter(|attempt| attempt.is_right) {
        right_confidences[attempt.class].push(attempt.confidence);
    }
    let threshold = |mut confidences: Vec<f32>| {
        confidences.sort_by(f32::total_cmp);
        match confidences.get((SUSPECT_QUANTILE * confidences.len() as f32) as usize) {
            Some(quantile) => quantile.clamp(MIN_SUSPECT_THRESHOLD, MAX_SUSPECT_THRESHOLD),
            None => MAX_SUSPECT_THRESHOLD,
        }
    };
    right_confidences.into_iter().map(threshold).collect()
}

fn share(part: usize, whole: usize) -> Option<f32> {
    (whole > 0).then(|| part as f32 / whole as f32)
}
