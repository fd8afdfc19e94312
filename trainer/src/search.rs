//! Choosing the settings that the user left open, by cross-validation on the training frames.
//!
//! One setting is varied at a time, keeping the best so far. Trials use a sample of the frames and
//! a modest dimension, so the search takes seconds whatever the size of the job.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;

use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, INNER_FOLDS};
use crate::fit::{FittedDescriptor, Pool, cdl, gallery};
use crate::observer::Observer;
use crate::train::references_per_class;
use crate::{Error, Options, Progress, Recipe, Scale, TrainingSet};

/// Sampled pixels, over all frames, that a trial may take.
const TRIAL_SAMPLES: usize = 1_200_000;
const LEAST_FRAMES_PER_CLASS: usize = 20;
const TRIAL_DISTORTED_FRAMES: usize = 2000;
const MOST_TRIAL_COPIES: usize = 10;
/// Beyond this many, features are extracted afresh for each trial and not kept in memory.
const MOST_KEPT_SAMPLES: usize = 4_000_000;
const TRIAL_DIM: usize = 32;
/// A change must lower the loss by this share and this much, or it is likely to be chance.
const RELATIVE_GAIN: f32 = 0.01;
const ABSOLUTE_GAIN: f32 = 0.001;

/// One setting's other value.
#[derive(Clone, Copy)]
enum Change {
    DimAtMost(usize),
    Features(FeatureSet),
    Scale(Scale),
    Bandwidth(f32),
    Regulariser(f32),
}

impl Change {
    fn applied_to(self, mut recipe: Recipe) -> Recipe {
        match self {
            Self::DimAtMost(dim) => recipe.dim = recipe.dim.min(dim),
            Self::Features(features) => recipe.view.features = features,
            Self::Scale(scale) => recipe.scale = scale,
            Self::Bandwidth(bandwidth) => recipe.bandwidth = bandwidth,
            Self::Regulariser(regulariser) => recipe.regulariser = regulariser,
        }
        recipe
    }
}

/// The recipe to train.
pub fn choose(set: &TrainingSet, options: &Options, progress: &Progress) -> Result<Recipe, Error> {
    let mut best = Recipe::starting_point(set, options)?;
    let changes = changes(&best, options);
    if changes.is_empty() {
        return Ok(best);
    }
    let bar = progress.bar("Choosing settings", changes.len() + 1);
    let sample = &trial_set(set, &best);
    // Not the folds of the final estimate, which would then be flattered by the choice.
    let mut trials =
        Trials { sample, folds: Folds::new(sample, INNER_FOLDS, !best.seed), views: Vec::new() };
    let mut least_loss = trials.loss(&best);
    for change in changes {
        bar.inc(1);
        let candidate = change.applied_to(best);
        if candidate == best {
            continue;
        }
        let loss = trials.loss(&candidate);
        let is_better = match (&loss, &least_loss) {
            (Ok(loss), Ok(least)) => *loss < least * (1.0 - RELATIVE_GAIN) - ABSOLUTE_GAIN,
            (
                Err(Error::FlashTooSmall { needed, .. }),
                Err(Error::FlashTooSmall { needed: least, .. }),
            ) => needed < least,
            (loss, _) => loss.is_ok(),
        };
        if is_better {
            (best, least_loss) = (candidate, loss);
        }
    }
    if best.map == MapKind::Nystrom && options.bandwidth.is_none() {
        // The trials' kernel is too wide to have more useful eigenvectors than they kept.
        best.bandwidth *= (TRIAL_DIM as f32 / best.dim as f32).min(1.0).sqrt();
    }
    least_loss.map(|_| best)
}

fn changes(start: &Recipe, options: &Options) -> Vec<Change> {
    let (mut changes, has_kernel) = (Vec::new(), start.map != MapKind::Identity);
    // Where flash is short, a smaller matrix leaves room for more references.
    if has_kernel && options.dim.is_none() && options.flash.is_some() {
        changes.extend([23, 19, 15, 11, 7].map(Change::DimAtMost));
    }
    if options.features.is_none() {
        changes.push(Change::Features(FeatureSet::Oriented));
    }
    if options.scale.is_none() {
        let other = if start.scale == Scale::Natural { Scale::Standard } else { Scale::Natural };
        changes.push(Change::Scale(other));
    }
    if has_kernel && options.bandwidth.is_none() {
        changes.extend([0.6, 0.85, 1.8].map(Change::Bandwidth));
    }
    if options.regulariser.is_none() {
        changes
            .extend([start.regulariser / 10.0, start.regulariser * 10.0].map(Change::Regulariser));
    }
    changes
}

/// An even spread of each class, so that every capture has its share, and distorted copies of it.
fn trial_set(set: &TrainingSet, recipe: &Recipe) -> TrainingSet {
    let quota = (TRIAL_SAMPLES / recipe.view.samples.area().max(1024) / set.labels.len())
        .max(LEAST_FRAMES_PER_CLASS);
    let (sizes, mut seen) = (set.class_sizes(), vec![0; set.labels.len()]);
    let mut is_due = |class: usize| {
        seen[class] += 1;
        seen[class] * quota % sizes[class] < quota
    };
    let kept: Vec<_> = set.frames().map(|(_, class)| is_due(class)).collect();
    let sample = set.filter(|index| kept[index]);
    let copies = if recipe.distorts {
        (TRIAL_DISTORTED_FRAMES / sample.count()).clamp(1, MOST_TRIAL_COPIES)
    } else {
        0
    };
    sample.with_distortions(copies, !recipe.seed)
}

struct Trials<'s> {
    sample: &'s TrainingSet,
    folds: Folds,
    views: Vec<(Observer<'s>, Pool)>,
}

impl Trials<'_> {
    /// Zero where nothing can be held out, so that the first recipe that fits is kept.
    fn loss(&mut self, wanted: &Recipe) -> Result<f32, Error> {
        let dim = wanted.dim.min(TRIAL_DIM);
        let recipe = Recipe {
            dim,
            landmarks: wanted.landmarks.map(|count| count * dim / wanted.dim),
            ..*wanted
        };
        let view = self
            .views
            .iter()
            .position(|(observer, _)| observer.view == recipe.view)
            .unwrap_or_else(|| {
                let is_small =
                    self.sample.count() * recipe.view.samples.area() <= MOST_KEPT_SAMPLES;
                let observer = if is_small {
                    Observer::keeping(self.sample, recipe.view)
                } else {
                    Observer::new(self.sample, recipe.view)
                };
                let pool = Pool::draw(&observer, recipe.seed);
                self.views.push((observer, pool));
                self.views.len() - 1
            });
        let ((observer, pool), quiet) = (&self.views[view], Progress::hidden());
        let fitted = FittedDescriptor::from_pool(pool, &recipe)?;
        let per_class = if wanted.flash.is_some() && dim < wanted.dim {
            references_per_class(self.sample, wanted, &FittedDescriptor::from_pool(pool, wanted)?)?
        } else {
            references_per_class(self.sample, &recipe, &fitted)?
        };

        let held_out = match recipe.classifier {
            ClassifierKind::Cdl => {
                let embedder = Embedder::fit(observer, &recipe, &fitted)?;
                cdl::try_out(
                    observer.describe_all(&fitted, |matrix| embedder.embed(matrix), &quiet)?.0,
                    &self.folds,
                )
            }
            ClassifierKind::AirmNearest => {
                let (matrices, _) = observer.describe_all(&fitted, |matrix| matrix, &quiet)?;
                gallery::try_out(&matrices, &self.folds, per_class, recipe.seed)?
            }
        };
        Ok(held_out.map_or(0.0, |held_out| held_out.loss))
    }
}
