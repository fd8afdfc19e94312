//! Cross-validating recipes quickly, on a sample of the frames.

use covarium_core::View;
use covarium_core::classifier::ClassifierKind;

use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, TRIAL_FOLDS};
use crate::fit::{FittedDescriptor, HeldOut, Pool, gallery, head};
use crate::observer::Observer;
use crate::{Error, Progress, Recipe, TrainingSet};

/// Sampled pixels, over all frames, that a trial may take.
const TRIAL_SAMPLES: usize = 1_500_000;
/// A trial's time grows with the square of its classes, and this many tell settings apart as well.
const MOST_CLASSES: usize = 24;
const LEAST_FRAMES_PER_CLASS: usize = 20;
const TRIAL_COPIES: usize = 2000;
const TRIAL_CELLS: usize = 12_000;
const MOST_COPIES_EACH: usize = 10;
/// The largest dimension of a trial in small.
pub const TRIAL_DIM: usize = 32;

pub struct Trials {
    sample: TrainingSet,
    /// Those of the latest trial, as the next is likely to need them too.
    observed: Option<Observed>,
    /// Every trial so far.
    outcomes: Vec<(Recipe, Option<HeldOut>)>,
}

struct Observed {
    key: (View, bool),
    observer: Observer,
    pool: Pool,
    folds: Folds,
}

impl Trials {
    /// Takes an even spread of each class, so that every capture has its share.
    pub fn new(set: &TrainingSet, recipe: &Recipe) -> Self {
        let count = set.labels.len().min(MOST_CLASSES);
        let set =
            &set.of_classes(&Vec::from_iter((0..count).map(|at| at * set.labels.len() / count)));
        let samples = if recipe.view.features.has_boxes() { 0 } else { recipe.view.samples.area() };
        let quota =
            (TRIAL_SAMPLES / samples.max(1024) / set.labels.len()).max(LEAST_FRAMES_PER_CLASS);
        let (sizes, mut seen) = (set.class_sizes(), vec![0; set.labels.len()]);
        let mut is_due = |class: usize| {
            seen[class] += 1;
            seen[class] * quota % sizes[class] < quota
        };
        let kept: Vec<_> = set.frames().map(|(_, class)| is_due(class)).collect();
        Self { sample: set.filter(|index| kept[index]), observed: None, outcomes: Vec::new() }
    }

    /// With a modest dimension standing in for a large one. `None` if nothing can be held out.
    pub fn in_small(&mut self, wanted: &Recipe) -> Result<Option<HeldOut>, Error> {
        let dim = wanted.dim.min(TRIAL_DIM);
        let landmarks = wanted.landmarks.map(|count| count * dim / wanted.dim);
        self.in_full(&Recipe { dim, landmarks, ..*wanted })
    }

    pub fn in_full(&mut self, recipe: &Recipe) -> Result<Option<HeldOut>, Error> {
        if let Some((_, outcome)) = self.outcomes.iter().find(|(tried, _)| tried == recipe) {
            return Ok(*outcome);
        }
        let Observed { observer, pool, folds, .. } = self.observe(recipe);
        let (fitted, quiet) = (FittedDescriptor::from_pool(pool, recipe)?, Progress::hidden());
        let outcome = match recipe.classifier {
            ClassifierKind::Cdl => {
                let embedder = Embedder::fit(observer, recipe, &fitted)?;
                let embed = |matrix| embedder.embed(matrix);
                head::try_out(
                    observer.describe_all(fitted.descriptor(), folds.cells, embed, &quiet)?.0,
                    folds,
                )
            }
            ClassifierKind::AirmNearest => {
                let (matrices, _) =
                    observer.describe_all(fitted.descriptor(), 1, |matrix| matrix, &quiet)?;
                gallery::try_out(&matrices, folds, recipe.references, recipe.seed)?
            }
        };
        self.outcomes.push((*recipe, outcome));
        Ok(outcome)
    }

    fn observe(&mut self, recipe: &Recipe) -> &Observed {
        let key = (recipe.view, recipe.mirrors);
        self.observed.take_if(|observed| observed.key != key);
        self.observed.get_or_insert_with(|| {
            // Neither the copies nor the folds of the final estimate, which the choice would
            // flatter.
            let seed = !recipe.seed;
            let copies = recipe.copies(
                self.sample.count(),
                TRIAL_COPIES.min(MOST_COPIES_EACH * self.sample.count()),
            );
            let set = self.sample.with_copies(recipe, copies, seed);
            let observer = Observer::keeping(set, recipe.view);
            let folds = Folds::new(&observer.set, TRIAL_FOLDS, seed)
                .of_cells(observer.cells_taken(TRIAL_CELLS));
            Observed { key, pool: Pool::draw(&observer, recipe.seed), observer, folds }
        })
    }
}
