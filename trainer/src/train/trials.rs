//! Cross-validating recipes quickly, on a sample of the frames.

use covarium_core::View;

use super::model::head_job;
use crate::base::error::Error;
use crate::base::subsample::spread;
use crate::data::augmentation::Augmentation;
use crate::data::folds::{ByFold, Folds};
use crate::data::training_set::TrainingSet;
use crate::describe::describer::FittedDescriber;
use crate::describe::observer::Observer;
use crate::heads;
use crate::heads::job::TrialScore;
use crate::io::progress::{Muted, Progress};
use crate::plan::architecture::Architecture;
use crate::plan::recipe::Recipe;

/// The most sampled pixels of a trial, over all its frames.
const MAX_SAMPLES: usize = 1_500_000;
/// A frame counts as at least this many samples, whatever size is tried.
const MIN_SAMPLES_PER_FRAME: usize = 1024;
/// A trial's time grows with the square of its classes, and this many tell settings apart as well.
const MAX_CLASSES: usize = 24;
/// A sample of the frames has at least this many of each class.
pub const MIN_FRAMES_PER_CLASS: usize = 20;
const MAX_AUGMENTED_IMAGES: usize = 2000;
const MAX_AUGMENTED_PER_FRAME: usize = 10;
const MAX_CELLS: usize = 12_000;
/// The largest dimension of a [scaled-down](Trials::score_scaled_down) trial.
pub const SCALED_DOWN_DIM: usize = 32;
/// Trials have another number of folds than the final fit, so that their runs end elsewhere.
const FOLDS: usize = 4;
/// A change must lower the loss by this share and this much, or its gain is likely to be chance.
const MIN_RELATIVE_GAIN: f32 = 0.01;
const MIN_ABSOLUTE_GAIN: f32 = 0.001;
/// On this few groups of frames chance does more, and the share is larger.
const FEW_GROUPS: usize = 100;
const MIN_RELATIVE_GAIN_ON_FEW: f32 = 0.06;

pub struct Trials<'p> {
    sample: TrainingSet,
    /// The features of the latest trial, as the next is likely to need them too.
    observed: Option<Observed>,
    /// Every trial so far.
    scores: Vec<(Recipe, Option<TrialScore>)>,
    progress: Muted<'p>,
}

struct Observed {
    view: View,
    augmentation: Augmentation,
    observer: Observer,
    folds: Folds,
}

impl<'p> Trials<'p> {
    pub fn new(set: &TrainingSet, start: &Architecture, progress: &'p dyn Progress) -> Self {
        let classes = spread(set.labels.len(), set.labels.len().min(MAX_CLASSES));
        let set = set.of_classes(&Vec::from_iter(classes));
        let samples =
            if start.method().samples_every_pixel { start.view.samples.area() } else { 0 };
        let frames = MAX_SAMPLES / samples.max(MIN_SAMPLES_PER_FRAME);
        let quota = (frames / set.labels.len()).max(MIN_FRAMES_PER_CLASS);
        let sample = set.sample(quota);
        Self { sample, observed: None, scores: Vec::new(), progress: Muted(progress) }
    }

    /// Whether a new score beats an old one by more than chance is likely to.
    pub fn is_better(&self, new: TrialScore, old: TrialScore) -> bool {
        let is_few = self.sample.group_count() <= FEW_GROUPS;
        let share = if is_few { MIN_RELATIVE_GAIN_ON_FEW } else { MIN_RELATIVE_GAIN };
        new.loss < old.loss * (1.0 - share) - MIN_ABSOLUTE_GAIN
    }

    /// Like [`score`](Self::score), with a modest dimension standing in for a large one.
    pub fn score_scaled_down(&mut self, mut recipe: Recipe) -> Result<Option<TrialScore>, Error> {
        let descriptor = &mut recipe.architecture.descriptor;
        let dim = descriptor.dim.min(SCALED_DOWN_DIM);
        descriptor.landmarks = descriptor.landmarks.map(|count| count * dim / descriptor.dim);
        descriptor.dim = dim;
        self.score(recipe)
    }

    /// `None` if nothing can be held out.
    pub fn score(&mut self, recipe: Recipe) -> Result<Option<TrialScore>, Error> {
        if let Some((_, score)) = self.scores.iter().find(|(tried, _)| *tried == recipe) {
            return Ok(*score);
        }
        self.observed.take_if(|observed| {
            observed.view != recipe.architecture.view
                || observed.augmentation != recipe.augmentation
        });
        let Observed { observer, folds, .. } =
            self.observed.get_or_insert_with(|| Observed::new(&self.sample, &recipe));
        let fitted = FittedDescriber::fit(observer, &recipe.architecture.descriptor, recipe.seed)?;
        let job =
            head_job(&recipe, observer, ByFold::shared(fitted.describer()), folds, &self.progress);
        let score = heads::try_out(&job)?;
        self.scores.push((recipe, score));
        Ok(score)
    }
}

impl Observed {
    fn new(sample: &TrainingSet, recipe: &Recipe) -> Self {
        // The final estimate must have other images and folds, or the choice would flatter it.
        let seed = !recipe.seed;
        let max_images = MAX_AUGMENTED_IMAGES.min(MAX_AUGMENTED_PER_FRAME * sample.count());
        let view = recipe.architecture.view;
        let observer = Observer::caching(recipe.augment(sample, max_images, seed), view);
        let folds =
            Folds::new(&observer.set, FOLDS, seed).of_cells(observer.cells_taken(MAX_CELLS));
        Self { view, augmentation: recipe.augmentation, observer, folds }
    }
}
