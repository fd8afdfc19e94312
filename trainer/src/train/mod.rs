//! Training. Each file uses only those before it:
//!
//! 1. [`model`] fits one recipe, and gives its bytes.
//! 2. [`trials`] scores recipes quickly, on a sample of the frames.
//! 3. [`search`] chooses a recipe by those scores, and fits it within the budget.
//! 4. [`validation`] repeats all of that without some frames, to measure it on them.

pub mod model;
pub mod search;
mod trials;
pub mod validation;

use covarium_core::{Model, workspace_size};

use self::model::Trained;
use crate::base::error::{Error, Remedy};
use crate::base::names::is_same_name;
use crate::data::folds::{Folds, USUAL_FOLDS};
use crate::data::training_set::TrainingSet;
use crate::io::progress::{Note, Progress};
use crate::plan::architecture::Architecture;
use crate::plan::options::{Conditions, Options};
use crate::plan::recipe::Recipe;

/// On so few groups of frames, choosing settings flatters the score of the best, so the choice is
/// cross-validated too.
const FEW_GROUPS: usize = 60;
/// Few groups are mostly repeats, so that cross-validation need not train on more frames than this.
const MAX_NESTED_FRAMES: usize = 400;

/// Chooses the settings that `options` leave open, and fits a model.
pub fn train(
    set: &TrainingSet,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Trained, Error> {
    let mut trained = search::choose_and_fit(set, options, progress)?;
    if set.group_count() <= FEW_GROUPS && trained.accuracy().is_some() {
        let folds = Folds::new(set, USUAL_FOLDS, options.seed);
        let nested = validation::validate(set, options, &folds, MAX_NESTED_FRAMES, progress)?;
        trained.estimate.attempts.retain(|attempt| !attempt.is_taught);
        trained.estimate.attempts.extend(nested.pooled().attempts);
    }
    Ok(trained)
}

/// Fits a model that keeps the descriptor of `old`, so that classes enrolled under that stay valid.
/// Those that `old` itself holds are carried over.
///
/// A model in format 1 stays so, unless `set` has unknown frames.
///
/// `set` must have been [loaded](TrainingSet::load) for the old model's view.
pub fn retrain(
    set: &TrainingSet,
    old: &Model,
    conditions: &Conditions,
    progress: &dyn Progress,
) -> Result<Trained, Error> {
    let view = old.header().view;
    let Some(kept) = model::Kept::of(old) else {
        let cause =
            "it cannot have enrolled classes, as it has a grid, a gallery or only one class";
        return Err(Error::KeptDescriptor(cause));
    };
    if set.has_one_class() {
        return Err(Error::KeptDescriptor("that needs pictures of two or more classes"));
    }
    if set.size != view.size || set.colour != view.colour {
        return Err(Error::KeptDescriptor("the pictures were not loaded for its view"));
    }
    if let Some(camera) = &conditions.camera {
        workspace_size(old.header(), camera)?;
    }
    for class in old.body().enrolled.classes() {
        if !set.labels.iter().any(|label| is_same_name(label, class.label)) {
            let text = format!("{:?} stays as an enrolled class", class.label);
            progress.note(Note { text, remedy: Some(Remedy::Forget) });
        }
    }
    if !kept.has_rejectors() && set.unknown.is_some() {
        progress.note("the old model is in format 1, but unknown pictures need format 2: update the firmware's library before you send it the new model".into());
    }
    let recipe = Recipe::new(Architecture::of_model(old, set)?, conditions)?;
    model::fit(set, recipe, Some(kept), progress)
}
