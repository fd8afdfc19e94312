//! Choosing the settings that the user left open, by cross-validation on the training frames.
//!
//! One setting is varied at a time, keeping the best so far. Trials use a sample of the frames and a
//! modest dimension, so the search takes seconds whatever the size of the job.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;

use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, INNER_FOLDS};
use crate::fit::{FittedDescriptor, Pool, cdl, gallery};
use crate::train::{describe_all, references_per_class};
use crate::{Error, Options, Progress, Recipe, Scale, TrainingSet};

/// Sampled pixels, over all frames, that a trial may take.
const TRIAL_SAMPLES: usize = 1_200_000;
const LEAST_FRAMES_PER_CLASS: usize = 20;
const TRIAL_DISTORTED_FRAMES: usize = 2000;
const MOST_TRIAL_COPIES: usize = 10;
const TRIAL_DIM: usize = 32;
/// A change must lower the loss by this share and this much, or it is likely to be chance.
const RELATIVE_GAIN: f32 = 0.01;
const ABSOLUTE_GAIN: f32 = 0.001;

type Change = Box<dyn Fn(&mut Recipe)>;

/// The recipe to train.
pub fn choose(set: &TrainingSet, options: &Options, progress: &Progress) -> Result<Recipe, Error> {
    let mut best = Recipe::starting_point(set, options)?;
    let changes = changes(&best, options);
    if changes.is_empty() {
        return Ok(best);
    }
    let bar = progress.bar("Choosing settings", changes.len() + 1);
    let mut trials = Trials::new(set, &best);
    let mut least_loss = trials.loss(&best);
    for change in changes {
        bar.inc(1);
        let mut candidate = best;
        change(&mut candidate);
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
    least_loss.map(|_| best)
}

fn changes(start: &Recipe, options: &Options) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut vary = |is_open: bool, values: &[f32], set: fn(&mut Recipe, f32)| {
        changes.extend(
            values
                .iter()
                .filter(|_| is_open)
                .map(|&value| Box::new(move |recipe: &mut Recipe| set(recipe, value)) as Change),
        );
    };
    let has_kernel = start.map != MapKind::Identity;
    // Where flash is short, a smaller matrix leaves room for more references.
    vary(
        has_kernel && options.dim.is_none() && options.flash.is_some(),
        &[23.0, 19.0, 15.0, 11.0, 7.0],
        |recipe, dim| recipe.dim = recipe.dim.min(dim as usize),
    );
    vary(options.features.is_none(), &[0.0], |recipe, _| {
        recipe.view.features = FeatureSet::Oriented
    });
    vary(options.scale.is_none(), &[0.0], |recipe, _| recipe.scale = Scale::Natural);
    vary(has_kernel && options.bandwidth.is_none(), &[0.6, 0.85, 1.8], |recipe, bandwidth| {
        recipe.bandwidth = bandwidth
    });
    vary(options.regulariser.is_none(), &[3e-4, 3e-2], |recipe, regulariser| {
        recipe.regulariser = regulariser
    });
    changes
}

struct Trials {
    sample: TrainingSet,
    folds: Folds,
    pools: Vec<(FeatureSet, Pool)>,
}

impl Trials {
    fn new(set: &TrainingSet, recipe: &Recipe) -> Self {
        let quota = (TRIAL_SAMPLES / recipe.view.samples.area().max(1024) / set.labels.len())
            .max(LEAST_FRAMES_PER_CLASS);
        let (sizes, mut credit) = (set.class_sizes(), vec![0; set.labels.len()]);
        // Spread evenly through each class, so that every capture has its share.
        let mut is_due = |class: usize| {
            credit[class] += quota;
            let due = credit[class] >= sizes[class];
            credit[class] -= if due { sizes[class] } else { 0 };
            due
        };
        let kept: Vec<_> = set.frames().map(|(_, class)| is_due(class)).collect();
        let sample = set.filter(|index| kept[index]);
        let copies = if recipe.distorts {
            (TRIAL_DISTORTED_FRAMES / sample.count()).clamp(1, MOST_TRIAL_COPIES)
        } else {
            0
        };
        let sample = sample.with_distortions(copies, !recipe.seed);
        // Not the folds of the final estimate, which would then be flattered by the choice.
        let folds = Folds::new(&sample, INNER_FOLDS, !recipe.seed);
        Self { sample, folds, pools: Vec::new() }
    }

    /// Zero where nothing can be held out, so that the first recipe that fits is kept.
    fn loss(&mut self, recipe: &Recipe) -> Result<f32, Error> {
        let dim = recipe.dim.min(TRIAL_DIM);
        let recipe = Recipe {
            dim,
            landmarks: recipe.landmarks.map(|count| count * dim / recipe.dim),
            ..*recipe
        };
        let features = recipe.view.features;
        let pool = self.pools.iter().position(|(own, _)| *own == features).unwrap_or_else(|| {
            self.pools.push((features, Pool::draw(&self.sample, &recipe.view, recipe.seed)));
            self.pools.len() - 1
        });
        let fitted = FittedDescriptor::from_pool(&self.pools[pool].1, &recipe)?;
        let per_class = references_per_class(&self.sample, &recipe, &fitted)?;

        let quiet = Progress::hidden();
        let held_out = match recipe.classifier {
            ClassifierKind::Cdl => {
                let embedder = Embedder::fit(&self.sample, &recipe, &fitted)?;
                cdl::try_out(
                    describe_all(
                        &self.sample,
                        &recipe,
                        &fitted,
                        |matrix| embedder.embed(matrix),
                        &quiet,
                    )?
                    .0,
                    &self.folds,
                )
            }
            ClassifierKind::AirmNearest => gallery::try_out(
                &describe_all(&self.sample, &recipe, &fitted, |matrix| matrix, &quiet)?.0,
                &self.folds,
                per_class,
                recipe.seed,
            )?,
        };
        Ok(held_out.map_or(0.0, |held_out| held_out.loss))
    }
}
