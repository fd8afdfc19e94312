//! From frames to a model's bytes.

use covarium_core::classifier::{ClassifierKind, Novelty};
use covarium_core::limits::MAX_REFERENCES;
use covarium_core::model::{Body, LABEL_SEPARATOR};
use covarium_core::{Model, spd};

use crate::cost::library_flash;
use crate::dataset::FLAT_CONTRAST;
use crate::evaluate::validate;
use crate::fit::cdl::FittedCdl;
use crate::fit::embedder::Embedder;
use crate::fit::folds::{Folds, INNER_FOLDS};
use crate::fit::gallery::FittedGallery;
use crate::fit::{Findings, FittedDescriptor};
use crate::observer::Observer;
use crate::{CrossValidation, Error, Options, Progress, Recipe, TrainingSet, search};

/// Distorted copies are added until there are about this many, within a limit for each frame.
const DISTORTED_FRAMES: usize = 12_000;
const MOST_COPIES: usize = 40;
/// A large matrix gets fewer, so that their embeddings hold at most this many values.
const DISTORTED_VALUES: usize = 50_000_000;
/// On so few frames, choosing settings flatters the score of the best, so the choice is
/// cross-validated too.
const FEW_FRAMES: usize = 60;
/// The least contrast asked of a known frame is at most this, which a covered lens's noise stays
/// under.
const NOISE_CONTRAST: u16 = 24;
/// Allows for the rounding of prototypes where all training frames are alike.
const LEAST_THRESHOLD: f32 = 0.25;
/// The header, and the body's lengths and single numbers, at most.
const FRAMING_BYTES: usize = 112;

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
    /// The PLS components of a CDL classifier.
    pub components: Option<usize>,
}

/// Chooses the settings that `options` leave open, and fits a model.
pub fn train(set: &TrainingSet, options: &Options, progress: &Progress) -> Result<Trained, Error> {
    let trained = fit(set, options, progress)?;
    if set.count() > FEW_FRAMES || trained.tested < 2 {
        return Ok(trained);
    }
    let CrossValidation { accuracy, images, .. } =
        validate(set, options, &Folds::new(set, INNER_FOLDS, options.seed), progress)?;
    Ok(Trained { accuracy: Some(accuracy as f32), tested: images, ..trained })
}

/// The same, with the accuracy that the final fit's own folds give.
pub(crate) fn fit(
    set: &TrainingSet,
    options: &Options,
    progress: &Progress,
) -> Result<Trained, Error> {
    let recipe = search::choose(set, options, progress)?;
    let room = DISTORTED_FRAMES.min(DISTORTED_VALUES / spd::triangle_len(recipe.dim + 1));
    let copies = if recipe.distorts { (room / set.count()).clamp(1, MOST_COPIES) } else { 0 };
    let set = &set.with_distortions(copies, recipe.seed);
    let fitted = FittedDescriptor::fit(set, &recipe)?;
    let per_class = references_per_class(set, &recipe, &fitted)?;
    let observer = Observer::new(set, recipe.view);
    let folds = Folds::new(set, INNER_FOLDS, recipe.seed);

    let labels = set.labels.join(&LABEL_SEPARATOR.to_string());

    let (embedder, cdl, gallery);
    let (classifier, findings, contrast) = match recipe.classifier {
        ClassifierKind::Cdl => {
            embedder = Embedder::fit(&observer, &recipe, &fitted)?;
            let (embeddings, contrast) =
                observer.describe_all(&fitted, |matrix| embedder.embed(matrix), progress)?;
            cdl = FittedCdl::fit(embeddings, &folds, per_class, recipe.seed)?;
            (cdl.classifier(embedder.coordinates()), cdl.findings, contrast)
        }
        ClassifierKind::AirmNearest => {
            let (matrices, contrast) = observer.describe_all(&fitted, |matrix| matrix, progress)?;
            gallery = FittedGallery::fit(&matrices, &folds, per_class, recipe.seed)?;
            (gallery.classifier(), gallery.findings, contrast)
        }
    };
    let Findings { held_out, max_distance, components, uncondensed_accuracy } = findings;
    let novelty = Novelty {
        max_distance: max_distance.max(LEAST_THRESHOLD),
        min_contrast: min_contrast(contrast),
    };
    let body = Body { labels: &labels, descriptor: fitted.descriptor(), classifier, novelty };
    let model = Model::new(recipe.view, body)?;
    let mut bytes = vec![0; model.stored_len()];
    model.store(&mut bytes)?;

    let accuracy = held_out.map(|held_out| held_out.accuracy);
    let tested = held_out.map_or(0, |held_out| held_out.tested);
    Ok(Trained { bytes, recipe, accuracy, tested, uncondensed_accuracy, components })
}

/// Half the least among the training frames, as exposure varies; but a flat frame is known only if
/// one of them was as flat.
fn min_contrast(least: u16) -> u8 {
    (least / 2).clamp(least.min(FLAT_CONTRAST), NOISE_CONTRAST) as u8
}

/// The most prototypes or gallery entries a class that the format and the flash have room for.
pub(crate) fn references_per_class(
    set: &TrainingSet,
    recipe: &Recipe,
    fitted: &FittedDescriptor,
) -> Result<usize, Error> {
    let (len, classes) = (spd::triangle_len(fitted.descriptor().shape().order()), set.labels.len());
    let (first, further) = match recipe.classifier {
        ClassifierKind::Cdl => FittedCdl::bytes(len, classes),
        ClassifierKind::AirmNearest => FittedGallery::bytes(len, classes),
    };
    let label_bytes: usize = set.labels.iter().map(|label| label.len() + 1).sum();
    let (needed, given) = (
        library_flash(recipe.parts()) + FRAMING_BYTES + label_bytes + fitted.bytes() + first,
        recipe.flash.unwrap_or(usize::MAX),
    );
    let spare = given.checked_sub(needed).ok_or(Error::FlashTooSmall { needed, given })?;
    Ok((1 + spare / further).min(MAX_REFERENCES / classes))
}
