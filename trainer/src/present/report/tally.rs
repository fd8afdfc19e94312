//! Counting what was taken for what.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use covarium_core::Model;

use crate::apply::evaluate::is_one_class;
use crate::base::evaluation::Attempt;
use crate::base::names::is_same_name;
use crate::data::folder::Folder;

/// What a model of one class calls the rest.
const ANYTHING_ELSE: &str = "anything else";
/// A wrong guess may be a wrong label if it is as sure as this share of the right guesses of
/// that class, within these bounds.
const SUSPECT_QUANTILE: f32 = 0.25;
const SUSPECT_CONFIDENCE: [f32; 2] = [0.8, 0.95];
/// A model that is less accurate than this is no judge of labels.
const RELIABLE: f32 = 0.75;

/// An attempt, with the picture's own class. Classes are places in [`Tally::names`].
#[derive(Clone, Copy)]
pub struct Case {
    pub picture: usize,
    pub truth: usize,
    pub guess: usize,
    pub confidence: f32,
    pub is_known: bool,
}

pub struct Tally<'a> {
    /// The model's classes, then those that only the folder has.
    pub names: Vec<&'a str>,
    /// For each of the folder's classes, its place among those.
    pub places: Vec<usize>,
    pub cases: Vec<Case>,
    /// By true class, then by guess.
    pub counts: Vec<Vec<usize>>,
    /// Among the pictures of the classes that the model was taught.
    pub own_accuracy: Option<f32>,
    pub own_unknown_rate: Option<f32>,
    /// Wrong and yet sure: probably mislabelled. The surest come first.
    pub suspects: Vec<Case>,
    /// The other wrong guesses, the surest first.
    pub mistakes: Vec<Case>,
}

impl<'a> Tally<'a> {
    pub fn new(model: &Model<'a>, folder: &'a Folder, attempts: &[Attempt]) -> Self {
        let (mut names, detects) = (Vec::from_iter(model.labels()), is_one_class(model));
        let taught = names.len();
        let mut place_of = |label: &'a str| {
            names.iter().position(|name| is_same_name(name, label)).unwrap_or_else(|| {
                names.push(label);
                names.len() - 1
            })
        };
        let mut places = Vec::from_iter(folder.labels.iter().map(|label| place_of(label)));
        if detects {
            names.splice(1.., [ANYTHING_ELSE]);
            places.iter_mut().for_each(|place| *place = usize::from(*place > 0));
        }

        let case = |&Attempt { picture, class, guess, confidence, is_known, is_right }| {
            let truth = places[class];
            let guess = match (detects, is_right) {
                (false, _) => guess,
                (true, true) => truth,
                (true, false) => 1 - truth,
            };
            Case { picture, truth, guess, confidence, is_known }
        };
        let cases = Vec::from_iter(attempts.iter().map(case));
        let (mut counts, mut sureness) =
            (vec![vec![0; names.len()]; names.len()], vec![Vec::new(); names.len()]);
        for case in &cases {
            counts[case.truth][case.guess] += 1;
            sureness[case.guess].extend((case.truth == case.guess).then_some(case.confidence));
        }

        let own = || cases.iter().filter(|case| case.truth < taught);
        let own_share =
            |is_so: fn(&&Case) -> bool| share(own().filter(is_so).count(), own().count());
        let own_accuracy = own_share(|case| case.truth == case.guess);
        let own_unknown_rate = own_share(|case| !case.is_known);
        let is_reliable = own_accuracy >= Some(RELIABLE);
        let bars = Vec::from_iter(sureness.into_iter().map(suspect_bar));
        let mut wrong = Vec::from_iter(cases.iter().copied().filter(|it| it.truth != it.guess));
        wrong.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let (suspects, mistakes) = wrong.into_iter().partition(|case| {
            is_reliable
                && !detects
                && case.is_known
                && case.truth < taught
                && case.confidence >= bars[case.guess]
        });
        Self { names, places, cases, counts, own_accuracy, own_unknown_rate, suspects, mistakes }
    }

    /// Makes plain mistakes of the suspects that are not among these pictures.
    pub fn retain_suspects(&mut self, pictures: &HashSet<usize>) {
        self.mistakes
            .extend(self.suspects.extract_if(.., |case| !pictures.contains(&case.picture)));
        self.mistakes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    }

    /// The pictures that were guessed wrong.
    pub fn wrong(&self) -> HashSet<usize> {
        self.mistakes.iter().chain(&self.suspects).map(|case| case.picture).collect()
    }

    pub fn pictures(&self, class: usize) -> usize {
        self.counts[class].iter().sum()
    }

    pub fn guesses(&self, class: usize) -> usize {
        self.counts.iter().map(|row| row[class]).sum()
    }

    /// The share of a class's pictures that were called so.
    pub fn recall(&self, class: usize) -> Option<f32> {
        share(self.counts[class][class], self.pictures(class))
    }

    /// The share of the pictures that were called so that are of the class.
    pub fn precision(&self, class: usize) -> Option<f32> {
        share(self.counts[class][class], self.guesses(class))
    }

    pub fn accuracy(&self) -> Option<f32> {
        share(self.cases.len() - self.suspects.len() - self.mistakes.len(), self.cases.len())
    }

    pub fn unknown_rate(&self) -> Option<f32> {
        share(self.cases.iter().filter(|case| !case.is_known).count(), self.cases.len())
    }

    /// The classes that have pictures or were guessed.
    pub fn classes(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&class| self.pictures(class) + self.guesses(class) > 0)
    }

    /// Each pair of classes, and the mistakes between them either way, from the most down.
    pub fn confusions(&self) -> Vec<([usize; 2], usize)> {
        let mut pairs = HashMap::new();
        for Case { truth, guess, .. } in self.mistakes.iter().chain(&self.suspects) {
            *pairs.entry([*truth.min(guess), *truth.max(guess)]).or_insert(0) += 1;
        }
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_key(|&(pair, count)| (Reverse(count), pair));
        pairs
    }

    /// At most so many classes, in order, with those of the worst confusions among them.
    pub fn most_confused(&self, most: usize) -> Vec<usize> {
        let (confused, mut seen) =
            (self.confusions().into_iter().flat_map(|(pair, _)| pair), HashSet::new());
        let mut classes = Vec::from_iter(
            confused.chain(self.classes()).filter(|&class| seen.insert(class)).take(most),
        );
        classes.sort_unstable();
        classes
    }
}

fn suspect_bar(mut right: Vec<f32>) -> f32 {
    let [least, most] = SUSPECT_CONFIDENCE;
    right.sort_by(f32::total_cmp);
    let usual = right.get((SUSPECT_QUANTILE * right.len() as f32) as usize);
    usual.map_or(most, |usual| usual.clamp(least, most))
}

fn share(part: usize, whole: usize) -> Option<f32> {
    (whole > 0).then(|| part as f32 / whole as f32)
}
