//! From frames to a model's bytes.

use covarium_core::classifier::{Classifier, ClassifierKind, Novelty};
use covarium_core::model::{Body, LABEL_END};
use covarium_core::{Model, spd, workspace_size};
use rayon::prelude::*;

use crate::budget::Budget;
use crate::dataset::FLAT_CONTRAST;
use crate::enrol::enrolled_labels;
use crate::fit::cdl::{FittedCdl, Kept};
use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, TRIAL_FOLDS};
use crate::fit::gallery::FittedGallery;
use crate::fit::{Findings, FittedDescriptor, Pool, noise};
use crate::model_file::to_bytes;
use crate::observer::Observer;
use crate::search::{self, Alternative, Choice};
use crate::stages::Observations;
use crate::validation::validate;
use crate::{Attempt, CrossValidation, Error, Options, Progress, Recipe, TrainingSet, stages};

/// The most copies of the frames, except that a large set gets one for every other frame.
const COPIES: usize = 12_000;
/// A large matrix gets fewer, so that their embeddings hold at most this many values.
const COPIED_VALUES: usize = 40_000_000;
/// With a grid, the most cells that are trained on.
const MOST_CELLS: usize = 100_000;
/// Below this many frames, leaving out a fifth would understate the accuracy, so there are ten
/// folds.
const MANY_FRAMES: usize = 2000;
/// From this many on, three folds are as good, and take less memory.
const VERY_MANY_FRAMES: usize = 20_000;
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
    /// The cross-validated accuracy, from 0 to 1. `None` if there is only one class, or no class
    /// had two different pictures.
    pub accuracy: Option<f32>,
    /// The pictures that it was measured on.
    pub tested: usize,
    /// The answer for each of them.
    pub attempts: Vec<Attempt>,
    /// With a grid, the accuracy of single cells.
    pub cell_accuracy: Option<f32>,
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
    let CrossValidation { accuracy, images, attempts, .. } =
        validate(set, options, &Folds::new(set, TRIAL_FOLDS, options.seed), progress)?;
    Ok(Trained { accuracy: Some(accuracy as f32), tested: images, attempts, ..trained })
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
        let trained = fit_recipe(set, recipe, None, progress)?;
        // A gallery's searches may turn out longer than was planned for.
        if budget.check(&trained.recipe).is_ok() {
            if let Some(exceeded) = budget.overrun(&trained.recipe)? {
                progress.note(format_args!("this takes more than the preset's {exceeded}, which are for a camera of the model's size, 96x96 pixels and 16 classes at most; --cycles, --ram and --flash set limits for any job"));
            }
            return Ok(Trained { trade_off, ..trained });
        }
        budget.check(&budget.least(&trained.recipe))?;
        recipe = budget.balanced(&trained.recipe).unwrap_or(trained.recipe);
    }
}

/// Fits a model whose frames get the signatures that `old` gives them, so that classes enrolled
/// under that stay valid. Those that `old` itself holds are carried over.
///
/// `set` is [loaded for](TrainingSet::load_for) the old model. Of the options, only the seed, the
/// camera and those of lighting and copies count.
pub fn retrain(
    set: &TrainingSet,
    old: &Model,
    options: &Options,
    progress: &Progress,
) -> Result<Trained, Error> {
    let view = old.header().view;
    if old.fingerprint().is_none() {
        return Err(Error::Option("--keep-descriptor: the old model cannot have enrolled classes, as it has a grid, a gallery or only one class".into()));
    } else if set.labels.len() == 1 {
        return Err(Error::Option(
            "--keep-descriptor needs pictures of two or more classes".into(),
        ));
    } else if (set.size, set.colour) != (view.size, view.colour) {
        return Err(Error::Option("the pictures were not loaded for the old model".into()));
    }
    if let Some(camera) = &options.camera {
        workspace_size(old.header(), camera)?;
    }
    for label in enrolled_labels(old).iter().filter(|label| !set.labels.contains(label)) {
        progress
            .note(format_args!("{label:?} stays as an enrolled class; `covarium forget` drops it"));
    }
    fit_recipe(set, Recipe::keeping(old, set, options)?, Some(old.body()), progress)
}

fn fit_recipe(
    set: &TrainingSet,
    mut recipe: Recipe,
    old: Option<&Body>,
    progress: &Progress,
) -> Result<Trained, Error> {
    let (view, values) = (recipe.view, spd::triangle_len(recipe.dim + 1));
    let most_copies =
        COPIES.max(set.count() / 2).min(COPIED_VALUES / values) / view.cells.area().isqrt();
    let copies = recipe.copies(set.count(), most_copies);
    let is_small = set.count() * view.cells.area() < MANY_FRAMES && view.features.has_boxes();
    let fold_count = match set.count() {
        _ if is_small => 2 * TRIAL_FOLDS,
        ..VERY_MANY_FRAMES => TRIAL_FOLDS,
        _ => 3,
    };
    let observer = Observer::new(set.with_copies(&recipe, copies, recipe.seed), view);
    let folds = Folds::new(&observer.set, fold_count, recipe.seed)
        .of_cells(observer.cells_taken(MOST_CELLS));

    let (fitted, embedder, cdl, gallery);
    let (descriptor, coordinates, kept) = match old {
        Some(Body { descriptor, classifier: Classifier::Cdl(cdl), novelty, .. }) => {
            (*descriptor, cdl.coordinates, Some(Kept { cdl, max_distance: novelty.max_distance }))
        }
        _ => {
            fitted = FittedDescriptor::from_pool(&Pool::draw(&observer, recipe.seed), &recipe)?;
            embedder = Embedder::fit(&observer, &recipe, &fitted)?;
            (fitted.descriptor(), embedder.coordinates(), None)
        }
    };
    let (classifier, findings, contrast) = match recipe.classifier {
        ClassifierKind::Cdl => {
            let embed = |matrix| stages::embed(coordinates, matrix);
            let (embeddings, contrast) =
                observer.describe_all(descriptor, folds.cells, embed, progress)?;
            let noise = noise::frames(&view, recipe.seed).into_par_iter().enumerate().map(
                |(index, frame)| {
                    Observations::new(&view, &frame)
                        .describe(descriptor, index % view.cells.area())
                        .map(embed)
                },
            );
            cdl = FittedCdl::fit(
                embeddings,
                noise.collect::<Result<_, _>>()?,
                &folds,
                &recipe,
                kept,
            )?;
            (cdl.classifier(coordinates), cdl.findings.clone(), contrast)
        }
        ClassifierKind::AirmNearest => {
            let (matrices, contrast) =
                observer.describe_all(descriptor, 1, |matrix| matrix, progress)?;
            gallery = FittedGallery::fit(&matrices, &folds, recipe.references, recipe.seed)?;
            recipe.effort = recipe.effort.max(gallery.effort.mean);
            (gallery.classifier(), gallery.findings.clone(), contrast)
        }
    };
    let Findings {
        held_out,
        attempts,
        max_distance,
        penalty,
        uncondensed_accuracy,
        pooling,
        cell_accuracy,
    } = findings;
    let body = Body {
        labels: &set.labels.iter().map(|label| format!("{label}{LABEL_END}")).collect::<String>(),
        descriptor,
        classifier,
        novelty: Novelty { max_distance, min_contrast: min_contrast(contrast) },
        pooling,
        enrolled: old.map(|old| old.enrolled).unwrap_or_default(),
    };
    let held_out = held_out.filter(|_| set.labels.len() > 1);
    Ok(Trained {
        bytes: to_bytes(view, body)?,
        recipe,
        accuracy: held_out.map(|held_out| held_out.accuracy),
        tested: held_out.map_or(0, |held_out| held_out.tested),
        attempts: if held_out.is_some() { attempts } else { Vec::new() },
        cell_accuracy,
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
