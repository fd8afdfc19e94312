//! From frames to a model's bytes.

use covarium_core::classifier::{ClassifierKind, Novelty};
use covarium_core::model::{Body, LABEL_SEPARATOR};
use covarium_core::{Model, spd};

use crate::budget::Budget;
use crate::dataset::FLAT_CONTRAST;
use crate::evaluate::validate;
use crate::fit::cdl::FittedCdl;
use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, TRIAL_FOLDS};
use crate::fit::gallery::FittedGallery;
use crate::fit::{Findings, FittedDescriptor, Pool};
use crate::observer::Observer;
use crate::search::{self, Alternative, Choice};
use crate::{CrossValidation, Error, Options, Progress, Recipe, TrainingSet};

/// The most copies of the frames, except that a large set gets one for every other frame.
const COPIES: usize = 12_000;
/// A large matrix gets fewer, so that their embeddings hold at most this many values.
const COPIED_VALUES: usize = 50_000_000;
/// Below this many frames, leaving out a fifth would understate the accuracy, so there are ten folds.
const MANY_FRAMES: usize = 2000;
/// On so few frames, choosing settings flatters the score of the best, so the choice is
/// cross-validated too.
const FEW_FRAMES: usize = 60;
/// The least contrast asked of a known frame is at most this, which a covered lens's noise stays
/// under.
const NOISE_CONTRAST: u16 = 24;

/// A model, and what training found out about it.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, for [`Model::load`].
    pub bytes: Vec<u8>,
    /// Its settings.
    pub recipe: Recipe,
    /// The cross-validated accuracy, from 0 to 1. `None` if no class had two different pictures.
    pub accuracy: Option<f32>,
    /// The pictures that it was measured on.
    pub tested: usize,
    /// The accuracy of the whole gallery, if it was condensed to fit the flash.
    pub uncondensed_accuracy: Option<f32>,
    /// The ridge on the weights of a CDL classifier.
    pub penalty: Option<f64>,
    /// The sizes of model that the search tried, from the cheapest up.
    pub trade_off: Vec<Alternative>,
}

/// Chooses the settings that `options` leave open, and fits a model.
pub fn train(set: &TrainingSet, options: &Options, progress: &Progress) -> Result<Trained, Error> {
    let trained = fit(set, options, progress)?;
    if set.count() > FEW_FRAMES || trained.tested < 2 {
        return Ok(trained);
    }
    let CrossValidation { accuracy, images, .. } =
        validate(set, options, &Folds::new(set, TRIAL_FOLDS, options.seed), progress)?;
    Ok(Trained { accuracy: Some(accuracy as f32), tested: images, ..trained })
}

/// The same, with the accuracy that the final fit's own folds give.
pub(crate) fn fit(
    set: &TrainingSet,
    options: &Options,
    progress: &Progress,
) -> Result<Trained, Error> {
    let Choice { mut recipe, trade_off } = search::choose(set, options, progress)?;
    let budget = Budget::new(set, options, &recipe);
    loop {
        let trained = fit_recipe(set, recipe, progress)?;
        // A gallery's searches may turn out longer than was planned for.
        if budget.check(&trained.recipe).is_ok() {
            return Ok(Trained { trade_off, ..trained });
        }
        budget.check(&budget.least(&trained.recipe))?;
        recipe = budget.balanced(&trained.recipe).unwrap_or(trained.recipe);
    }
}

fn fit_recipe(
    set: &TrainingSet,
    mut recipe: Recipe,
    progress: &Progress,
) -> Result<Trained, Error> {
    let copies = recipe.copies(set.count(), COPIES.max(set.count() / 2));
    let copies = copies.min(COPIED_VALUES / spd::triangle_len(recipe.dim + 1));
    let fold_count = if set.count() < MANY_FRAMES && recipe.view.features.has_boxes() {
        2 * TRIAL_FOLDS
    } else {
        TRIAL_FOLDS
    };
    let observer = Observer::new(set.with_copies(&recipe, copies, recipe.seed), recipe.view);
    let fitted = FittedDescriptor::from_pool(&Pool::draw(&observer, recipe.seed), &recipe)?;
    let folds = Folds::new(&observer.set, fold_count, recipe.seed);
    let labels = set.labels.join(&LABEL_SEPARATOR.to_string());

    let (embedder, cdl, gallery);
    let (classifier, findings, contrast) = match recipe.classifier {
        ClassifierKind::Cdl => {
            embedder = Embedder::fit(&observer, &recipe, &fitted)?;
            let (embeddings, contrast) =
                observer.describe_all(&fitted, |matrix| embedder.embed(matrix), progress)?;
            cdl = FittedCdl::fit(embeddings, &folds, &recipe)?;
            (cdl.classifier(embedder.coordinates()), cdl.findings, contrast)
        }
        ClassifierKind::AirmNearest => {
            let (matrices, contrast) = observer.describe_all(&fitted, |matrix| matrix, progress)?;
            gallery = FittedGallery::fit(&matrices, &folds, recipe.references, recipe.seed)?;
            recipe.effort = recipe.effort.max(gallery.effort.mean);
            (gallery.classifier(), gallery.findings, contrast)
        }
    };
    let Findings { held_out, max_distance, penalty, uncondensed_accuracy } = findings;
    let novelty = Novelty { max_distance, min_contrast: min_contrast(contrast) };
    let body = Body { labels: &labels, descriptor: fitted.descriptor(), classifier, novelty };
    let model = Model::new(recipe.view, body)?;
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes)?;

    let accuracy = held_out.map(|held_out| held_out.accuracy);
    let tested = held_out.map_or(0, |held_out| held_out.tested);
    Ok(Trained {
        bytes,
        recipe,
        accuracy,
        tested,
        uncondensed_accuracy,
        penalty,
        trade_off: Vec::new(),
    })
}

/// Half the least among the training frames, as exposure varies; but a flat frame is known only if
/// one of them was as flat.
fn min_contrast(least: u16) -> u8 {
    (least / 2).clamp(least.min(FLAT_CONTRAST), NOISE_CONTRAST) as u8
}
